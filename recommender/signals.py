from django.dispatch import Signal

# Sent with `progress` whenever a refresh or a switch of version has brought the served snapshot up to date.
refreshed = Signal()
