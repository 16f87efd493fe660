"""A sample catalogue of real repos and simulated readers, so that a new site has something to show."""

from catalog.starter.interests import INTERESTS
from catalog.starter.store import load, loaded, remove

__all__ = ["INTERESTS", "load", "loaded", "remove"]
