"""Reading the reels of a slot machine from `[equipment]`. Start with `sets`, which assembles them.

sections         which equipment is reels, and the keys that each inherits through `like`
layout           strips and paylines
symbols          symbols, wilds, scatters and pays
strip_files      finding and opening a CSV or .xlsx file of strips
grids, columns   from that file's cells to strips
strays           symbols with no pay or role: blanks, other spellings and mistakes
lookalikes       whether one name looks like a mistake for another
counted_symbols  the symbols that the script counts, which gives them a role
strip_copies     copying the files of strips when a game is saved elsewhere
"""
