"""Proven bounds for the cases of an endless loop that were not listed."""
