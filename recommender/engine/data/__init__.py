"""Who starred what, which stars count, and ways to hide some of them."""
