"""The checked game, in the small core language that every engine works from.

- `game`: a game, with its wagers, rules and measures.
- `nodes`: the core's syntax tree, and `values`: what its names can hold.
- `operators` and `reducers`: the built-in functions of single values, and of lists and groups.
- `evaluator`: the interpreter, and `dealers`: the base of the classes that make its draws.
- `traversal`: searching and rewriting trees.
- `dataflow`: the driver for backward analyses, and `slices`: program slicing, which is one of them.
- `cards`, `poker`: playing cards and how they are written; poker hands.
- `reels`: a slot machine, `screens`: what a spin shows, and `areas`: sets of positions on that.
- `paying`: the wins on a screen, and `line_states`: a pay line as an automaton.
- `cascades`: noticing tumbles that can never end.
- `choices`: what a choice offers, `strategies`: a round with a named one written in, and `secrecy`: the proof
  that it reads nothing hidden.
- `state`: what a game remembers, `round_tables`: its rounds as a table.
- `stakings`: rules for the next bet, and `prices`: odds as bookmakers write them.
"""
