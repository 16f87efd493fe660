"""The co-star graph of Map of GitHub."""

from datetime import date

GRAPH_DATE = date(2025, 6, 1)  # It knows the stars until May 2025, so nothing before this day may use it.
