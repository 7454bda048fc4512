"""Chances in floating point, each with a bound on its error. It knows nothing of games."""
