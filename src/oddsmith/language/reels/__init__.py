"""Reading the reels of a slot machine from `[equipment]`."""
