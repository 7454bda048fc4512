"""The exact engine: the distribution of an expression over one round, by dynamic programming.

It carries a table of **states**, each the values of the live names with a whole weight, through the round's
statements. A draw splits a state into many. When a name is no longer needed it is dropped, and states that
are then equal merge, which is what keeps the table small.

Read in this order:

- `engine`: the entry point, which prepares the round and decides how hard to try.
- `states`: the table.
- `transitions`: what each statement does to it.
- `steps`: from a state to its weighted successors, for draws and for the passes of loops.
- `stretches`: several statements as one such step, where a loop has many states but few different passes.
- `columns`: running the statements that do not draw, on many states at once.
- `pace`: refusing early what plainly cannot fit.
- `factors`: keeping independent names in separate tables.
- `results`: reading distributions from the last table.
- `rewrite/`: changes to the round, made beforehand, that make it cheaper to count.
- `draws/`, `reels/` and `loops/`: how dice and cards, slot screens, and loops are counted.
- `lazy/`: draws that are revealed only as far as the script asks about them.
- `hands/`: rounds that deal several groups for poker hands, which are listed in `arrays`.
- `choices/`: rounds in which the player chooses, which are solved by backward induction.
- `state/`: games that remember, whose rounds are the steps of a Markov chain.
- `bounds/`: the cases of an endless loop that are not listed.

Four files stand aside from the count. `checks` finds statements that no figure needs but that could fail,
`witness` finds draws that lead to a fault, `cases` counts equally likely cases, and `pairs` plays out the
grid of two dice.
"""
