"""`report`: a PAR sheet (probability accounting report), the document by which a game's maths is approved.

It sets the figures of `analyze` beside a simulation, and adds what the trade expects. In the order to read:

- `results`, `options`: what it finds, and what it is asked.
- `method`: gathers the figures, from `many_rounds` (confidence and ruin), `cross_check` (the simulation
  against the exact figures), `requirements` (the user's limits) and `provenance` (hash and settings).
- `outline`, `sections/`, `formats`: what the sheet says, as a document for `presentation.writers` to write.
- `files`: saving it as .html or .xlsx.
- `answer`: the public `Report`.
"""
