"""`design`: the nearest pay table that meets some targets."""
