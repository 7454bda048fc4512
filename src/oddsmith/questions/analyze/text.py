"""An analysis as a document: each answer first, then its working.

The sentences come from `verdicts.py`, a wager's tables from `working.py`, and a slot's from `slots/text.py`.
A measure's table, with a bar for each value, is made here.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from fractions import Fraction

from oddsmith.advice import ChooseWager, SeeTable, Text, Tip
from oddsmith.model.values import spelling
from oddsmith.presentation.document import Answer, Bar, Column, Grid, Note, Sheet, SheetBlock, bounds_note
from oddsmith.presentation.numbers import (
    COUNTABLE,
    MOST_ROWS,
    Money,
    chance,
    clipped,
    decimal,
    fraction,
)
from oddsmith.presentation.rows import Row, Rows, distribution_of
from oddsmith.probability.figures import enclosure
from oddsmith.questions.analyze import bettors, verdicts
from oddsmith.questions.analyze.measures import OF_A_TALLY, in_written_order
from oddsmith.questions.analyze.results import AnalysisFigures, MeasureResult
from oddsmith.questions.analyze.slots import text as slots
from oddsmith.questions.analyze.working import summary, working

_LONG = 120
_FAR_TAIL = Fraction(1, 10**6)
_BRIEF = 40
_LANDMARKS = [Fraction(1, n) for n in (2, 5, 10, 20, 50, *(10**power for power in range(2, 7)))]
_FEW_WAGERS = 3


def explain(analysis: AnalysisFigures, exact: bool) -> Sheet:
    """The wagers, then the measures, then the reels. With `exact`, long fractions are written in full."""
    name, money = analysis.name, Money(analysis.currency)
    sheet = list(_of_wagers(analysis, money, exact))
    sheet += bettors.of_removal(list(analysis.wagers.values()), analysis._removed, money, exact)
    for key, measure in analysis.measures.items():
        title = key if analysis.wagers or name in (key, "Dice") else f"{name}, {key}"
        sheet.append(Answer(verdicts.of_measure(title, measure)))
        if key in analysis.readings:
            sheet.append(Note(f"Read as: {analysis.readings[key]}"))
        if measure.notes.get("mean") != OF_A_TALLY.reason:
            sheet += bars(measure, exact, brief=bool(analysis.reels))
    return [*sheet, *slots.of_reels(analysis.reels, money, names_wager=len(analysis.wagers) > 1)]


def _of_wagers(analysis: AnalysisFigures, money: Money, exact: bool) -> Iterator[SheetBlock]:
    """A summary if there are several wagers, and the working of each unless there are many."""
    wagers = analysis.wagers
    if len(wagers) > 1:
        yield Answer(verdicts.of_many(analysis.name, list(wagers.values())))
        yield summary(list(wagers.values()), money, exact)
    if len(wagers) > _FEW_WAGERS:
        for wager in [wager for wager in wagers.values() if wager.members][:_FEW_WAGERS]:
            yield Answer(verdicts.of_wager(wager.label, wager, money))
            yield from bettors.of_set(wager, money)
        yield from bounds_note(*wagers.values())
        yield Note(Text(ChooseWager("working")))
        return
    for key, wager in wagers.items():
        title = wager.label if len(wagers) > 1 else analysis.name
        if key in analysis.slots and wager.rtp is not None:
            yield from slots.of_wager(title, wager, analysis.slots[key], money, exact)
            yield from bettors.of_set(wager, money)
        else:
            yield Answer(verdicts.of_wager(title, wager, money))
            yield from working(wager, money, exact)
            yield from bettors.of_set(wager, money)
            yield from bounds_note(wager, *wager.pays, *wager.parts.values())


def bars(measure: MeasureResult, exact: bool, *, brief: bool = False) -> Iterator[SheetBlock]:
    """A measure's distribution as a table with bars. With `brief`, a long one shows only its `landmarks`."""
    everything, outcomes = measure.distribution, measure.outcomes or COUNTABLE
    if everything._is_pending:
        yield from (Note(Text(Tip.SEE_THE_LONG_DISTRIBUTION)), *bounds_note(measure))
        return
    is_abridged = brief and is_too_long_for_a_slot(everything)
    rows = landmarks(everything, has_end=not measure.unresolved) if is_abridged else rows_to_show(measure)
    # Text has no running totals. It goes in the order of the script, or else from the likeliest down.
    by_text = {
        row.value: row for row in sorted(rows, key=_height, reverse=True) if isinstance(row.value, str)
    }
    texts = [by_text[text] for text in in_written_order(list(by_text), [measure])]
    ordered = [row for row in rows if not isinstance(row.value, str)]
    rows, blanks = ordered + texts, [""] * len(texts)
    tallest = max(map(_height, rows), default=1)
    yield Grid.of(
        Column(
            "Value", [clipped(spelling(row.value, measure.is_truth)) for row in rows], ">" if ordered else "<"
        ),
        *[Column(f"Ways in {decimal(outcomes)}", [decimal(row.ways) for row in rows])]
        * (outcomes < COUNTABLE),
        Column("Chance", [chance(row.probability) for row in rows]),
        Column("Exactly", [fraction(row.probability, long=True) if exact else "" for row in rows]),
        Column("At least", [chance(row.at_least) if not texts else "" for row in ordered] + blanks),
        Column("At most", [chance(row.at_most) for row in ordered] + blanks),
        Column("", [] if is_abridged else [Bar(float(_height(row) / tallest)) for row in rows], "<"),
    )
    if len(rows) < len(everything):
        yield Note(Text(f"These are {len(rows):,} of {len(everything):,} values. ", SeeTable("distribution")))
    yield from endless_note(measure)
    yield from bounds_note(measure, *rows)


def is_too_long_for_a_slot(rows: Rows) -> bool:
    """Whether it has more numbers than the answer for a game with reels has room for."""
    return len(rows) > _BRIEF and distribution_of(rows).numeric


def rows_to_show(measure: MeasureResult) -> list[Row]:
    """All of a short distribution, or the middle of a long or endless one."""
    rows = measure.distribution
    return _without_far_tails(rows) if measure.unresolved or len(rows) > _LONG else rows[:]


def endless_note(measure: MeasureResult) -> Iterator[Note]:
    """A note of the chance that is left out, if any is."""
    if measure.unresolved:
        left_out, rows = decimal(measure.unresolved, digits=2), measure.distribution
        values = None if rows._is_pending else distribution_of(rows)
        is_finite = values is not None and (values.is_rounded or values.has_ends)
        cause = (
            "The rarest values were not followed. The" if is_finite else "The distribution is endless. Its"
        )
        cause = "It has too many values to follow. The" if is_finite and not rows else cause
        yield Note(f"{cause} full list leaves out a chance of {left_out}.")


def _height(row: Row) -> Fraction:
    return enclosure(row.probability or 0).value


def landmarks(rows: Sequence[Row], has_end: bool) -> list[Row]:
    """A few quantiles: the greatest value that is reached once in 2 rounds, in 5, in 10 and so on.

    The first row is always among them, and so is the last if the distribution `has_end`.
    """
    passed = (
        bisect_right(rows, -level, key=lambda row: -enclosure(row.at_least or 0).high) for level in _LANDMARKS
    )
    chosen = {0, (len(rows) - 1) * has_end, *(max(index - 1, 0) for index in passed)}
    return [rows[index] for index in sorted(chosen)]


def _without_far_tails(rows: Sequence[Row]) -> list[Row]:
    """The middle of a long distribution, cut short if it is still long."""
    first = bisect_left(rows, True, key=lambda row: enclosure(row.at_most or 0).high >= _FAR_TAIL)
    last = bisect_left(rows, True, key=lambda row: enclosure(row.at_least or 0).low < _FAR_TAIL)
    if first:  # It rises from a far tail, so its likeliest values are not its first.
        middle = bisect_left(rows, True, key=lambda row: enclosure(row.at_most or 0).high >= Fraction(1, 2))
        first = max(first, min(middle - MOST_ROWS // 2, last - MOST_ROWS))
    return list(rows[first : min(last, first + MOST_ROWS)])
