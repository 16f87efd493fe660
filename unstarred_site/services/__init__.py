"""The processes of a running site: the web server, the workers, and what supervises them."""
