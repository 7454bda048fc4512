"""Whether recorded play agrees with the game."""
