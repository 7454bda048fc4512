"""`simulate`: many rounds, played."""
