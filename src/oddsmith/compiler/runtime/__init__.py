"""The runtime library of compiled games, written in the subset of Python that `compiler.words` describes.

These functions are compiled from their source. They have no objects: a record is an array of words, and the
upper-case constants are the offsets of its fields. Python also runs the generator, `bankrolls` and
`play_seat`, so a round on the evaluator draws and settles with the same code.

- `halts`: the reasons why machine code returns to Python.
- `randomness`: the random number generator.
- `lists`, `numbers`, `tables`: lists and their memory, fractions, and hash tables.
- `equipment`, `cards`, `reels`: dealing without replacement, poker hands, and slot machines.
- `grids`: screens as bitboards, for slots that see or change their cells.
- `crowds`: how many of millions of dice show each face.
- `bankrolls`: what a round does to a player's money.
- `outcome_counts`: the hash table in which outcomes are counted.
- `visits`: the main loop of a count that tries every stop of the reels.
- `seats`: the main loop, over players and rounds.
- `automata`: playing many rounds at once, from a table.
"""
