"""`analyze`: the exact figures of one round."""
