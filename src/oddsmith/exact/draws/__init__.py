"""Counting what one draw can give."""
