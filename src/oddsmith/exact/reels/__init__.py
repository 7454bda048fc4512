"""Counting the screens of a slot machine, one reel at a time."""
