"""One cheap real call for each thing that the site assumes of the world outside."""
