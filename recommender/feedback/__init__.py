"""What people tell the site and what it has shown them. All of it is private."""
