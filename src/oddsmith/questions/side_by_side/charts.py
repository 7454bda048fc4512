"""One chart of all the variants: a panel for each wager and measure, with a series for each variant.

The panels are those that `analyze` draws for several distributions, as for several dice notations. Measures
that are true or false share one panel instead, with a line for each along the varied values.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from typing import TypeAlias

from oddsmith.advice import Text, Tip
from oddsmith.errors import UsageError, listed
from oddsmith.presentation.charts.description import Axis, Description, Line, Panel
from oddsmith.presentation.charts.palette import MOST_SERIES
from oddsmith.presentation.charts.text_fit import fitted
from oddsmith.presentation.numbers import PERCENT
from oddsmith.presentation.rows import distribution_of
from oddsmith.questions.analyze.charts.chances import chance_chart, chart_title
from oddsmith.questions.analyze.charts.series import note_of_error
from oddsmith.questions.analyze.results import MeasureResult, WagerResult
from oddsmith.questions.points import label
from oddsmith.questions.side_by_side.results import SideBySideFigures, Variant, by_name
from oddsmith.questions.sweep.charts import varied_axis

_MOST_PANELS = 4
_NAME_ROOM = 20

_Results: TypeAlias = Sequence[tuple[Variant, WagerResult | MeasureResult]]


def variants_chart(whole: SideBySideFigures, chart: str) -> Description:
    wagers = by_name(whole, lambda analysis: analysis.wagers)
    measures = by_name(whole, lambda analysis: analysis.measures)
    subjects: list[tuple[str, _Results]] = [(own[0][1].label, own) for own in wagers.values()]
    truths = {name: own for name, own in measures.items() if chart == "exactly" and _are_truths(own)}
    subjects += [(name, own) for name, own in measures.items() if name not in truths]
    if len(subjects) > _MOST_PANELS:
        subjects.sort(key=lambda subject: _look_alike(subject[1]))
    names = _series_names(whole.variants)
    titles = set[str]()
    panels, notes, crowded_out, errors = list[Panel](), list[str](), list[str](), list[UsageError]()
    said_of: dict[str, list[str]] = defaultdict(list)
    if truths:
        panel, notes = _chances_of_truths(whole, truths)
        panels.append(panel)
        titles.add(f"{fitted(whole.name, 38)}: the chance that each is true")
    for subject, results in subjects:
        subject_text = fitted(subject, 40)
        if len(panels) >= _MOST_PANELS:
            crowded_out.append(subject_text)
            continue
        named = [(names[id(variant)], result) for variant, result in results]
        try:
            own = chance_chart(whole._game, named, chart, measure=subject)
        except UsageError as error:
            errors.append(error)
            notes.append(f"Left out: {subject_text}, as its values cannot be drawn in this chart.")
            continue
        titles.add(own.title)
        panels += [replace(x, title=", ".join(filter(None, [subject_text, x.title]))) for x in own.panels]
        for note in own.notes:
            said_of[note].append(subject_text)
    for note, own_subjects in said_of.items():
        is_of_all = len(own_subjects) == len(panels) or note in notes
        notes.append(note if is_of_all else f"{listed(own_subjects)}. {note}")
    if not panels:
        raise errors[0]
    if crowded_out:
        left_out = f"Left out: {listed(crowded_out, most=5)}, as there is no more room. "
        notes.append(Text(left_out, Tip.CHOOSE_WHAT_TO_DRAW))
    if missing := [names[id(variant)] for variant in whole.variants if variant.analysis is None]:
        notes.append(f"There are no figures at {listed([fitted(x, _NAME_ROOM) for x in missing], 'or', 5)}.")
    title = titles.pop() if len(titles) == 1 else chart_title(whole._game, chart, "result")
    return Description(title, panels, f"By {listed(whole.vary)}", list(dict.fromkeys(notes)))


def _are_truths(results: Sequence[tuple[Variant, MeasureResult]]) -> bool:
    return all(x.is_truth for _, x in results) and any(x.distribution for _, x in results)


def _chances_of_truths(whole: SideBySideFigures, truths: Mapping[str, _Results]) -> tuple[Panel, list[str]]:
    """A line along the first varied name for each measure, and each value of any second. With its notes."""
    first, *others = whole.vary
    values = list(dict.fromkeys(variant.at[first] for variant in whole.variants))
    along = varied_axis(first, values)
    lines: dict[str, list[float | None]] = defaultdict(lambda: [None] * len(values))
    error = Fraction(0)
    for name, results in truths.items():
        for variant, result in (pair for pair in results if pair[1].distribution):
            words = [fitted(name, _NAME_ROOM)] * (len(truths) > 1 or not others)
            words += [f"{other} = {label(variant.at[other])}" for other in others]
            listing = distribution_of(result.distribution)
            least, most = listing.at(1)
            lines[", ".join(words)][along.values.index(variant.at[first])] = least / listing.denominator
            error = max(error, Fraction(most - least, listing.denominator))
    marks = [Line(name, along.places, ys) for name, ys in list(lines.items())[:MOST_SERIES]]
    notes = list(note_of_error(error))
    if rest := list(lines)[MOST_SERIES:]:
        notes.append(f"Left out: {listed(rest, most=5)}, as only {MOST_SERIES} lines can be told apart.")
    title = fitted(next(iter(truths)), 40) * (len(truths) == 1)
    return Panel(
        along.axis, Axis("Chance that it is true", PERCENT, from_zero=True), marks, title=title
    ), notes


def _look_alike(results: _Results) -> bool:
    """Whether every variant has the same mean and variance, so that the panel would show little."""
    means = (x.expected_value if isinstance(x, WagerResult) else x.mean for _, x in results)
    moments = [(mean, x.variance) for mean, (_, x) in zip(means, results, strict=True)]
    return all(pair == moments[0] and None not in pair for pair in moments)


def _series_names(variants: Sequence[Variant]) -> dict[int, str]:
    """By each variant's id, "dice = 2". If that is too long for a legend, the values alone."""
    full = {id(x): ", ".join(f"{name} = {label(value)}" for name, value in x.at.items()) for x in variants}
    if all(fitted(text, _NAME_ROOM) == text for text in full.values()):
        return full
    return {id(x): ", ".join(map(label, x.at.values())) for x in variants}
