"""Fitting the models on the past, and measuring them on what followed."""
