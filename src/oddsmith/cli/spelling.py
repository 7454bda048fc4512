"""Spelling out what a console cannot print."""

import codecs
import unicodedata
from dataclasses import replace

from oddsmith.presentation.document import Block, Grid

ERRORS = "oddsmith-spelling"
"""The name of our handler, for the `errors` of a stream or of `str.encode`."""
_SIGNS = {
    "−": "-", "–": "-", "—": "-", "≈": "~", "×": "x", "÷": "/", "·": "*", "±": "+/-", "≤": "<=", "≥": ">=",
    "√": "sqrt", "σ": "sigma", "²": "^2", "³": "^3", "“": '"', "”": '"', "‘": "'", "’": "'",
}  # fmt: skip
_IN_ASCII = str.maketrans(_SIGNS)


def _spelled_out(error: UnicodeError) -> tuple[str, int]:
    """One character in ASCII: "EUR" for "€", "e" for "é", and its escape if there is nothing better."""
    from oddsmith.tables.currencies import code_of

    assert isinstance(error, UnicodeEncodeError)
    letter, end = error.object[error.start], error.start + 1
    if unicodedata.category(letter) == "Sc" and (code := code_of(letter)):
        return code + " " * error.object[end : end + 1].isdigit(), end
    bare = unicodedata.normalize("NFKD", letter).encode("ascii", "ignore")
    return _SIGNS.get(letter) or (bare or letter.encode("ascii", "backslashreplace")).decode(), end


def as_printed(block: Block, encoding: str) -> Block:
    """Spelling changes the width of a cell, so it comes before the columns are lined up."""

    def printed(text: str) -> str:
        return text.translate(_IN_ASCII).encode(encoding, ERRORS).decode(encoding)

    if not isinstance(block, Grid):
        return replace(block, text=printed(block.text))
    rows = [[printed(cell) if isinstance(cell, str) else cell for cell in row] for row in block.rows]
    return replace(block, heading=list(map(printed, block.heading)), rows=rows)


codecs.register_error(ERRORS, _spelled_out)
