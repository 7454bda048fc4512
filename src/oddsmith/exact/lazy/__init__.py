"""Lazy draws: counting a stretch of the script by revealing only as much of its draws as it asks about.

Two pools of eight dice have 1.7 million pairs of groups, but comparing them takes a few hundred states:

    a = sorted(roll(d6, 8))
    b = sorted(roll(d6, 8))
    wins = sum(a[i] > b[i] for i in range(8))

1. `exact.rewrite.lazy_blocks` marks the stretch from such draws to the last statement that reads them.
2. `symbolic` runs it once without drawing (symbolic execution). A single draw gives an **unknown**, and a
   group gives one unknown for each face: how many members show it. The results are expressions in those.
3. `reveals` gives the unknowns their values one at a time, each with its binomial or hypergeometric weight.
   `groups` go through the faces together: the sixes of `a`, the sixes of `b`, the fives of `a`, ...
4. What is left of the results after each is a **residual** (partial evaluation). `residuals` simplifies it:
   if `a` has two sixes and `b` none, two comparisons are won, whatever the other dice show. Cases with equal
   residuals merge, so the sixes are forgotten. Once a residual is a constant, nothing more is drawn.

`lists` has the operations on lists and groups of unknowns, and `step` applies a stretch to a table of states.
Nothing here is needed for a right answer: a stretch that it cannot follow, or whose residuals do not merge,
is counted by listing, like any other block.
"""
