"""The front end: it reads a game file, checks it, and lowers it to the core nodes of `model/nodes.py`.

"Lowering" is translating into that smaller language. One pass checks kinds (static types), folds
constants, inlines functions and moves draws out of expressions. Start with `loader`, which calls the rest.

The file:
    document      its TOML, and the place of each key and value
    schema        the keys that it may have
    literals      written numbers and text, as exact values
    params        `[params]`, and the settings that replace them
    table_params  `[tables]`, whose params are in files; `data_files` finds those, and files of strips
    reader        one entry, as an expression, a number or a list
    equipment     dice, wheels, urns and decks; `faces` checks their faces, and `reels/` reads slots
    wagers, play  `[wagers]` and `[measures]`, with `odds` for a rule's odds; `[play]`
    bets          a wager that is a set of others
    state         `[state]` and `refill_below`
    stakings      `[stakings]`, stops and tracks
    goals         `maximize`, `minimize` and `[strategies]`
    requirements  conditions on the params

The round's script:
    syntax        parsing, with Python's `ast`
    kinds, terms  static types; a lowered expression with its type
    scope         the symbol table
    expressions   lowering expressions, with `operations`, `functions`, `draws` and `comprehensions`
    statements    lowering statements, loops and calls
    choices       lowering `choose`, `keep` and `hidden`
    screens       lowering what is done with a slot's screens
    taken_cards   what `take` leaves in a deck for later deals
    aliases       lists that Python would change under another name
    lint          comparisons that can never be true

`edits` and `toml_writer` write a game back with new params, `strip_edits` and `table_edits` with new data
files, and `data_copies` puts those beside it. `notation/` turns dice notation into a game.
"""
