"""One figure over a range of values of one or two names."""
