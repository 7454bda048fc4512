"""`calibrate`: the odds that the house can afford."""
