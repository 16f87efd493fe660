"""A sample catalogue of real repos and simulated people, so that a new site has something to show."""
