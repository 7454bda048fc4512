"""Wagers side by side, by average and by risk."""
