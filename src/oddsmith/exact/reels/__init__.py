"""Counting the screens of a slot machine.

First each spin is rewritten as a `Look`, which gives only what the script needs of it:

- `spins`: the entry point, which chooses how.
- `looks`: that node, and the summaries that stand for screens.
- `views`: what the script will read of each screen.
- `reelwise`: changes that act on each reel alone, such as expanding wilds. `drafts` gathers them.
- `cascades`: statements that look across the screen, such as tumbles.
- `sharing`: one visit of the stops for several spins that tumble alike.
- `rerolls`: rerolled cells, which are kept only as counts where that is all that is seen.

A reelwise look is **folded**, by dynamic programming over the reels (a transfer-matrix method). Each line, or
each symbol's ways, is a finite automaton that reads the reels from left to right. A table of their joint
states is carried across one reel at a time, and equal rows merge. So the cost follows the number of states,
and not the number of screens. Any other look is counted by **visiting** the stops.

- `outcomes`: the entry point, for `exact.draws.rolls`, which chooses the method.
- `memory`: the counts that were made last.
- `windows`: what a look sees of each window of each reel.
- `automata`, `ways`: lines and ways as automata.
- `screen_counts`: the table, and carrying it across the reels.
- `transitions`: where the windows of one reel take each state.
- `row_groups`: finding equal rows with NumPy.
- `moments`: only the mean and variance, of ways that have too many states.
- `visits`, `scans`: every stop, on the evaluator or in machine code.
- `sums`: leaving the wins unlisted, in a round that adds up several spins.
"""
