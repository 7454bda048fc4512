"""Rewrites of a sliced round that leave its result the same, and make it cheaper to count.

- `fusion` moves the folds of a drawn group into the draw, so that the group is never listed.
- `card_classes` merges the cards that the script cannot tell apart.
"""
