"""Why machine code hands over to Python. `native.words.OVERFLOW` is one more reason."""

DONE = 0
PAUSED = 1
NEW_OUTCOME = 2
COUNTS_FULL = 3
FAULT = 4
"""Something went wrong in the game. The evaluator will find it again, and say what."""
NO_ROOM = 5
ENDLESS = 6
"""Plus the number of the loop."""
