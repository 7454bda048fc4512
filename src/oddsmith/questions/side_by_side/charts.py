"""One chart of all the variants: a panel for each wager and measure, with a series for each variant.

The panels are those that `analyze` draws for several distributions, as for several dice notations.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeAlias

from oddsmith.advice import Text, Tip
from oddsmith.errors import UsageError, listed
from oddsmith.presentation.charts.description import Description, Panel
from oddsmith.presentation.charts.text_fit import fitted
from oddsmith.questions.analyze.charts.chances import chance_chart, chart_title
from oddsmith.questions.analyze.results import MeasureResult, WagerResult
from oddsmith.questions.points import label
from oddsmith.questions.side_by_side.results import SideBySideFigures, Variant, by_name

_MOST_PANELS = 4
_NAME_ROOM = 20

_Results: TypeAlias = Sequence[tuple[Variant, WagerResult | MeasureResult]]


def variants_chart(whole: SideBySideFigures, chart: str) -> Description:
    wagers = by_name(whole, lambda analysis: analysis.wagers)
    measures = by_name(whole, lambda analysis: analysis.measures)
    subjects: list[tuple[str, _Results]] = [(own[0][1].label, own) for own in wagers.values()]
    subjects += measures.items()
    if len(subjects) > _MOST_PANELS:
        subjects.sort(key=lambda subject: _look_alike(subject[1]))
    names = _series_names(whole.variants)
    titles = set[str]()
    panels, notes, crowded_out, errors = list[Panel](), list[str](), list[str](), list[UsageError]()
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
        notes += [f"{subject_text}. " * (len(subjects) > 1) + note for note in own.notes]
    if not panels:
        raise errors[0]
    if crowded_out:
        left_out = f"Left out: {listed(crowded_out, most=5)}, as there is no more room. "
        notes.append(Text(left_out, Tip.CHOOSE_WHAT_TO_DRAW))
    if missing := [names[id(variant)] for variant in whole.variants if variant.analysis is None]:
        notes.append(f"There are no figures at {listed([fitted(x, _NAME_ROOM) for x in missing], 'or', 5)}.")
    title = titles.pop() if len(titles) == 1 else chart_title(whole._game, chart, "result")
    return Description(title, panels, f"By {listed(whole.vary)}", notes)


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
