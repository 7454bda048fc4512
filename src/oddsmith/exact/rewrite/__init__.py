"""Rewrites of a round that leave its result the same, and make it cheaper to count."""
