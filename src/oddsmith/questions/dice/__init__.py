"""`dice`: the exact figures of dice notation."""
