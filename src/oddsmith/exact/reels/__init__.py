"""Counting the screens of a slot machine by dynamic programming over the reels (a transfer-matrix method).

Each line, or each symbol's ways, is a finite automaton that reads the reels from left to right. A table of
their joint states is carried across one reel at a time, and equal rows merge. So the cost follows the number
of states, and not the number of screens.

- `views`: what the script reads of each spin.
- `screens`: the outcomes of a spin, as `exact.draws.rolls` needs them.
- `automata`: lines and ways as automata.
- `screen_counts`: the table, and carrying it across the reels.
- `transitions`: where the windows of one reel take each state.
- `row_groups`: finding equal rows with NumPy.
"""
