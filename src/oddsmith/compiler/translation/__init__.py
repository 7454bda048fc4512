"""The compiler's front end: from the core's nodes to the source of one function that plays a round.

The source is in the subset of `compiler.words`, and is only parsed, never run by Python. It holds none of the
user's text: names are numbered, and texts are codes. By convention, `to` is the `Writer` that takes the
lines.

- `rounds`: the entry point, `translate`.
- `forms`: the types of values, which say how each is held in one word.
- `constants`: encoding values as words, and decoding them.
- `code`, `operands`: writing lines of source, and typed values within them.
- `translator`: statements, expressions, draws and folds.
- `digits`: which draws share a random word.
- `operators`, `arithmetic`, `reducers`: the core's operators, and its functions of a group.
- `screens`, `reel_tables`: slot machines whose screens are only spun and paid.
- `boards`, `grids`, `grid_pays`: those whose cells are seen or changed, or whose reels are not plain.
- `visits`: what a script does with one spin, for a count of every stop.
- `outcomes`: recording what the round came to.
- `plays`, `kept`: the staking, stops and tracks, and what a player keeps from round to round.
- `selects`: a staking without branches.
"""
