"""Reading the reels of a slot machine from `[equipment]`. Start with `sets`, which assembles them.

sections         which equipment is reels, and the keys that each inherits through `like`
layout           strips and paylines
heights          the rows that each reel shows, and the weights of its stops
symbols          symbols, wilds, scatters and groups
pays             the pay table
grids, columns   from the cells of a CSV or .xlsx file to strips
pay_files        from those cells to a pay table
strays           symbols with no pay or role: blanks, other spellings and mistakes
lookalikes       whether one name looks like a mistake for another
counted_symbols  the symbols that the script counts, which gives them a role
symbol_uses      the symbols that the script looks for and places, checked once it is lowered
"""
