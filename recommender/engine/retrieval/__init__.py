"""The corpus arranged for queries, and the sources that draw candidates from it."""
