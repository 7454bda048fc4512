"""A sweep as a document: a sentence with the least and greatest values, then the table of points."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING

from oddsmith.advice import SeeTable, Text
from oddsmith.presentation.document import Answer, Column, Grid, Note, Sheet
from oddsmith.presentation.numbers import MOST_ROWS, Shown, central, counted, fraction, read
from oddsmith.presentation.numerals import Numeral
from oddsmith.questions.points import label, point_text
from oddsmith.questions.sweep.figure_names import described, writer

if TYPE_CHECKING:
    from oddsmith.questions.sweep.results import SweepFigures, SweepRow

_MOST_COLUMNS = 12


def explain(sweep: SweepFigures) -> Sheet:
    """Two names get a two-way table if it fits and no fractions are wanted. Otherwise a point is a row."""
    words, show = described(sweep.show)[0], writer(sweep.show, sweep.currency)
    rows = sweep.rows[:MOST_ROWS]
    cells = [str(show(read(row, "value"))) for row in rows]
    (first, downs), *others = sweep.vary.items()
    if others and len(others[0][1]) <= _MOST_COLUMNS and len(rows) == len(sweep.rows) and not sweep._exact:
        (second, acrosses), size = others[0], len(others[0][1])
        lines = [[label(down), *cells[i * size : (i + 1) * size]] for i, down in enumerate(downs)]
        grid = Grid([f"{first} \\ {second}", *map(label, acrosses)], lines, ">" * (size + 1))
    else:
        grid = Grid.of(
            *(Column(name, [label(row.at[name]) for row in rows]) for name in sweep.vary),
            Column(words[0].upper() + words[1:], cells),
            Column("Exactly", [fraction(row.value, long=True) if sweep._exact else "" for row in rows]),
        )
    reasons = Counter(row.notes["value"] for row in sweep.rows if read(row, "value") is None)
    notes = [
        f"No value at {counted(n, 'point')}: {why.removesuffix('.')}." for why, n in reasons.most_common(3)
    ]
    if len(rows) < len(sweep.rows):
        notes.append(Text(f"These are {len(rows):,} of {len(sweep.rows):,} points. ", SeeTable("rows")))
    return [
        Answer(f"{sweep._title}: the {words} {_range(sweep, show)}."),
        grid,
        *map(Note, filter(None, [sweep._held, *notes])),
    ]


def _range(sweep: SweepFigures, show: Callable[[Shown], Numeral]) -> str:
    def at(figure: Shown, row: SweepRow) -> str:
        return f"{show(figure)} ({point_text(row.at)})"

    if not (known := [(figure, row) for row in sweep.rows if (figure := read(row, "value")) is not None]):
        return "has no value at any point"
    least, most = (extreme(known, key=lambda pair: central(pair[0])) for extreme in (min, max))
    gaps = "" if len(known) == len(sweep.rows) else ", where it has a value"
    if least is most:
        return f"is {show(least[0])}{gaps or ' throughout'}"
    return f"runs from {at(*least)} to {at(*most)}{gaps}"
