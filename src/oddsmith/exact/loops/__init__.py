"""Counting loops, as Markov chains and branching processes."""
