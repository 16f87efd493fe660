"""Asking GitHub about repos by name, and storing its answers."""
