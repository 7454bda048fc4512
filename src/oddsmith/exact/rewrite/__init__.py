"""Rewrites of a sliced round that leave its result the same, and make it cheaper to count.

- `short_lists` gives each item of a short list that is set a name of its own.
- `fusion` moves the folds of a drawn group into the draw, so that the group is never listed.
- `growing_lists` keeps only what is read of a list that is added to.
- `card_classes` merges the cards that the script cannot tell apart.
- `lazy_blocks` marks the stretches that would still list too much, for `exact.lazy` to count.
"""
