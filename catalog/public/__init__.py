"""The co-star graph and the trending lists: what is public about all of GitHub."""
