"""What each section of a PAR sheet says, as blocks of a document.

In the order of the sheet: `summary`, `rules`, `wagers` (with its return table in `returns`), `reels`,
`measures`, `charts`, `simulation` and `method`.
"""
