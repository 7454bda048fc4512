"""Variants as a document: one table for all the wagers, and one for each measure.

A measure's table has a column for each variant: its mean and spread, and then its chance of each value.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

from oddsmith.advice import SeeTable, Text
from oddsmith.errors import listed
from oddsmith.model.values import Value, spelling
from oddsmith.presentation.document import Answer, Column, Grid, Note, Sheet, SheetBlock, bounds_note
from oddsmith.presentation.numbers import (
    MOST_ROWS,
    Money,
    Shown,
    central,
    chance,
    clipped,
    decimal,
    fraction,
    percent,
    read,
    with_fraction,
)
from oddsmith.presentation.rows import Row, distribution_of
from oddsmith.probability.figures import Approximate
from oddsmith.probability.numbers import in_order
from oddsmith.questions.analyze import verdicts
from oddsmith.questions.analyze.measures import in_written_order
from oddsmith.questions.analyze.results import MeasureResult
from oddsmith.questions.analyze.text import is_too_long_for_a_slot, rows_to_show
from oddsmith.questions.points import label, point_text
from oddsmith.questions.side_by_side.results import SideBySideFigures, Variant, by_name

_MOST_COLUMNS, _MOST_REASONS = 12, 3

_Measured: TypeAlias = Sequence[tuple[Variant, MeasureResult]]


def explain(whole: SideBySideFigures) -> Sheet:
    """The wagers, then the measures, then why any variant is missing."""
    sheet = list(_of_wagers(whole))
    has_wagers = bool(sheet)
    for name, measured in by_name(whole, lambda analysis: analysis.measures).items():
        title = name if has_wagers or name == whole.name else f"{whole.name}, {name}"
        sheet += [Answer(_verdict(title, measured)), *_of_measure(whole, measured)]
    return [*sheet, *_missing(whole.variants)]


def _of_wagers(whole: SideBySideFigures) -> Iterator[SheetBlock]:
    """A row for each variant of each wager."""
    if not (named := by_name(whole, lambda analysis: analysis.wagers)):
        return
    pairs, has_many = [pair for own in named.values() for pair in own], len(named) > 1
    labels = (f"{wager.label} at " * has_many + point_text(variant.at) for variant, wager in pairs)
    labelled = [replace(wager, label=text) for text, (_, wager) in zip(labels, pairs, strict=True)]
    variants, wagers = zip(*pairs[:MOST_ROWS], strict=True)
    money, has_reels = Money(whole.currency), any(x.analysis.slots for x in variants)
    if len(labelled) == 1:
        yield Answer(verdicts.of_wager(f"{whole.name}, at {labelled[0].label}", labelled[0], money))
    else:
        yield Answer(verdicts.of_many(whole.name, labelled, "wager" if has_many else "variant"))

    def column(heading: str, name: str, write: Callable[[Shown], str], is_wanted: bool = True) -> Column:
        figures = [read(wager, name) for wager in wagers if is_wanted]
        return Column(heading, list(map(write, figures)) if any(x is not None for x in figures) else [])

    yield Grid.of(
        Column("Wager", [clipped(wager.label) for wager in wagers if has_many], "<"),
        *_varied_columns(variants),
        column("P(win)", "p_win", chance, not has_reels),
        column("P(push)", "p_push", chance, not has_reels and any(wager.p_push for wager in wagers)),
        column("Hit frequency", "hit_frequency", chance, has_reels),
        column("Expectation", "expected_value", lambda mean: money(mean, signed=True)),
        column("Exactly", "expected_value", _exactly, whole._exact),
        column("House edge", "house_edge", percent),
        column("RTP", "rtp", percent),
        column("Standard deviation", "sd", money),
    )
    if len(pairs) > MOST_ROWS:
        yield Note(Text(f"These are {MOST_ROWS:,} of {len(pairs):,} rows. ", SeeTable("wagers")))
    yield from bounds_note(*wagers)


def _exactly(figure: Shown) -> str:
    return fraction(figure, long=True)


def _varied_columns(variants: Sequence[Variant]) -> list[Column]:
    return [Column(name, [label(variant.at[name]) for variant in variants]) for name in variants[0].at]


def _verdict(title: str, measured: _Measured) -> str:
    if len(measured) > 1:
        return f"{title}: {_extremes(measured)}."
    [(variant, measure)] = measured
    return verdicts.of_measure(f"{title}, at {point_text(variant.at)}", measure)


def _extremes(measured: _Measured) -> str:
    """The least and greatest mean or, if a variant has none, median."""
    is_truth = _are_truths(measured)
    for name in ("mean", "median"):
        figures = [(read(measure, name), variant) for variant, measure in measured]
        if all(figure is not None for figure, _ in figures):
            what, write = ("chance that it is true", chance) if is_truth else (name, decimal)
            least, most = (end(figures, key=lambda pair: central(pair[0])) for end in (min, max))
            if least is most:
                return f"the {what} is {write(least[0])} throughout"
            low, high = (f"{write(figure)} ({point_text(variant.at)})" for figure, variant in (least, most))
            return f"the {what} runs from {low} to {high}"
    return "the chance of each value"


def _are_truths(measured: _Measured) -> bool:
    return all(measure.is_truth for _, measure in measured)


def _of_measure(whole: SideBySideFigures, measured: _Measured) -> Iterator[SheetBlock]:
    """A column for each variant. If there are too many, or no values to list, a row for each."""
    variants, measures = zip(*measured[:MOST_ROWS], strict=True)

    def figure(heading: str, name: str, write: Callable[[Shown], str] = decimal) -> Column:
        figures = [read(measure, name) for measure in measures]
        cells = [with_fraction(write(x), x, long=True) if whole._exact else write(x) for x in figures]
        return Column(heading, cells if any(x is not None for x in figures) else [])

    if _are_truths(measured):
        summary = [figure("Chance", "mean", chance)]
    else:
        summary = [figure("Mean", "mean"), figure("Median", "median"), figure("Standard deviation", "sd")]
    is_listed = len(measured) <= _MOST_COLUMNS and not _are_truths(measured)
    if is_listed and all(map(_can_be_listed, measured)):
        yield from _distributions(variants, measures, summary, whole._exact)
        return
    yield Grid.of(*_varied_columns(variants), *summary)
    if len(measured) > MOST_ROWS:
        yield Note(Text(f"These are {MOST_ROWS:,} of {len(measured):,} rows. ", SeeTable("measures")))
    if not _are_truths(measured):
        yield Note(
            Text("The chances of each value are too many to set side by side. ", SeeTable("distribution"))
        )
    yield from bounds_note(*measures)


def _can_be_listed(pair: tuple[Variant, MeasureResult]) -> bool:
    variant, rows = pair[0], pair[1].distribution
    has_reels = variant.analysis is not None and bool(variant.analysis.reels)
    return not rows._is_pending and not (has_reels and is_too_long_for_a_slot(rows))


def _distributions(
    variants: Sequence[Variant], measures: Sequence[MeasureResult], summary: Sequence[Column], exact: bool
) -> Iterator[SheetBlock]:
    """The summary, and under it a row for each value that `analyze` would show of any variant."""
    wholes = [distribution_of(measure.distribution) for measure in measures]
    values = _values(measures)
    chances = [[own.probability(own.at(value)) for own in wholes] for value in values]

    def cell(share: Shown) -> str:
        return "" if share == 0 else with_fraction(chance(share), share if exact else None, long=True)

    names = list(variants[0].at)
    heading, *top = ([name, *(label(variant.at[name]) for variant in variants)] for name in names)
    top += [[column.heading, *map(str, column.cells)] for column in summary if column.cells]
    rows = [[clipped(spelling(v)), *map(cell, shares)] for v, shares in zip(values, chances, strict=True)]
    top.append(["Chance of", *[""] * len(variants)])
    yield Grid(heading, [*top, *rows], ">" * len(heading))
    if len(values) < (everything := len({value for own in wholes for value in own.shown})):
        yield Note(Text(f"These are {len(values):,} of {everything:,} values. ", SeeTable("distribution")))
    if left_out := max(measure.unresolved for measure in measures):
        most = decimal(left_out, digits=2)
        yield Note(f"The full list leaves out a chance of up to {most}.")
    bounded = (x for shares in chances for x in shares if isinstance(x, Approximate))
    yield from bounds_note(*measures, *(Row(None, x, None, None, None) for x in bounded))


def _values(measures: Sequence[MeasureResult]) -> list[Value]:
    """The values to show, or the likeliest of too many. Numbers rise, and text is as `analyze` has it."""
    totals = defaultdict[Value, float](float)
    for measure in measures:
        for row in rows_to_show(measure):
            totals[row.value] += float(central(row.probability))
    kept = sorted(totals, key=totals.__getitem__, reverse=True)[:MOST_ROWS]
    texts = in_written_order([x for x in kept if isinstance(x, str)], measures)
    return [*in_order(x for x in kept if not isinstance(x, str)), *texts]


def _missing(variants: Sequence[Variant]) -> Iterator[Note]:
    points = defaultdict(list)
    for variant in variants:
        if variant.analysis is None:
            points[variant.notes["analysis"].removesuffix(".")].append(point_text(variant.at))
    for why, texts in list(points.items())[:_MOST_REASONS]:
        yield Note(f"No figures at {listed(texts, 'or', most=5)}: {why}.")
    if others := [text for texts in list(points.values())[_MOST_REASONS:] for text in texts]:
        yield Note(f"For other reasons, none at {listed(others, 'or', most=5)}.")
