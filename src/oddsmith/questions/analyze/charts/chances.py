"""The charts `exactly`, `at_least` and `at_most`: the probability mass function and its two running totals.

Distributions whose values are of one kind share a panel. Whatever cannot be drawn is named in a note.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from oddsmith.errors import UsageError, listed
from oddsmith.model.game import Game, program_of
from oddsmith.presentation.charts.description import Description
from oddsmith.presentation.charts.palette import MOST_SERIES
from oddsmith.presentation.charts.text_fit import fitted
from oddsmith.presentation.numbers import Money
from oddsmith.presentation.rows import Rows
from oddsmith.questions.analyze.charts.overlays import Overlay, ValueKind
from oddsmith.questions.analyze.charts.pairs import PairTable, are_pairs
from oddsmith.questions.analyze.charts.series import (
    MOST_NAMED,
    ChanceSeries,
    distinct_distributions,
    is_prize_table,
)
from oddsmith.questions.analyze.charts.sizes import SizeSeries, sizes_panel
from oddsmith.questions.analyze.results import MeasureResult, WagerResult

_TITLES = {
    "exactly": "the chance of each {}",
    "at_least": "the chance of at least each {}",
    "at_most": "the chance of at most each {}",
}
_TOO_MANY = f"only {MOST_SERIES} distributions can be told apart"
_MOST_HEATMAPS = 4
_MOST_PRIZES = 500
"""A longer prize table is drawn in bands, as a slot's wins are."""


def analysis_chart(
    game: Game, wagers: Mapping[str, WagerResult], measures: Mapping[str, MeasureResult], chart: str
) -> Description:
    return chance_chart(
        game, [*((wager.label, wager) for wager in wagers.values()), *measures.items()], chart
    )


def chance_chart(
    game: Game, results: Sequence[tuple[str, WagerResult | MeasureResult]], chart: str, measure: str = ""
) -> Description:
    """A series for each named result. If they are all of one `measure`, their names may be anything."""
    kinds: dict[ValueKind, list[tuple[str, Rows]]] = defaultdict(list)
    sized: dict[ValueKind, list[SizeSeries]] = defaultdict(list)
    pairs: list[PairTable] = []
    left_out: dict[str, list[str]] = defaultdict(list)
    for name, result in results:
        kind = _kind(result)
        if not result.distribution:
            left_out["no value could be listed"].append(name)
        elif chart != "exactly" and not kind.is_ordered:
            left_out["the values are not numbers"].append(name)
        elif kind is ValueKind.TEXT and are_pairs(result.distribution):
            if len(pairs) < _MOST_HEATMAPS:
                written = program_of(game).measures[measure or name].value
                pairs.append(PairTable.of(name, result.distribution, written))
            else:
                left_out[f"a chart holds {_MOST_HEATMAPS} heatmaps"].append(name)
        elif _suits_bands(game, result.distribution) and (sizes := SizeSeries.of(name, result)):
            sized[kind].append(sizes)
        else:
            kinds[kind].append((name, result.distribution))
    if not (kinds or sized or pairs):
        hint = "" if chart == "exactly" else 'Try the chart "exactly".'
        raise UsageError(f'cannot draw the chart "{chart}": {listed(left_out)}', hint)
    panels, notes = [], list[str]()
    for series in sized.values():
        panels.append(sizes_panel(series[:MOST_SERIES], chart))
        notes += [note for one in series[:MOST_SERIES] for note in one.notes(chart)]
        for one in series[MOST_SERIES:]:
            left_out[_TOO_MANY].append(one.name)
    for kind, named in kinds.items():
        different = distinct_distributions(named)
        drawn = _series(different[:MOST_SERIES], chart)
        overlay = Overlay(kind, drawn, chart, Money(game.currency), [result for _, result in results])
        panels.append(overlay.panel())
        notes += overlay.notes()
        for names, _ in different[MOST_SERIES:]:
            left_out[_TOO_MANY] += names
    for table in pairs:
        panels.append(table.panel())
        notes += table.notes()
    notes += [
        f"Left out: {listed([fitted(name, 20) for name in names], most=5)}, as {why}."
        for why, names in left_out.items()
    ]
    what = "value" if ValueKind.NET not in kinds else "net" if len(kinds) == 1 and not pairs else "result"
    if sized:
        what = "result" if kinds or pairs else "size of win" if ValueKind.NET in sized else "size"
    return Description(chart_title(game, chart, what), panels, notes=list(dict.fromkeys(notes)))


def chart_title(game: Game, chart: str, what: str) -> str:
    return f"{fitted(game.name, 38)}: {_TITLES[chart].format(what)}"


def _suits_bands(game: Game, rows: Rows) -> bool:
    """Whether to try drawing a distribution by size of win: the game has reels, or a long table of prizes."""
    return bool(program_of(game).reels) or (len(rows) > _MOST_PRIZES and is_prize_table(rows._distribution))


def _series(different: Sequence[tuple[list[str], Rows]], chart: str) -> list[ChanceSeries]:
    values = {value for _, rows in different for value in rows._distribution.shown}
    quota = MOST_NAMED if len(values) <= MOST_NAMED else MOST_NAMED // len(different)
    return [ChanceSeries.of(names, rows, chart, quota) for names, rows in different]


def _kind(result: WagerResult | MeasureResult) -> ValueKind:
    if isinstance(result, WagerResult):
        return ValueKind.NET
    if result.is_truth:
        return ValueKind.TRUTH
    return ValueKind.NUMBER if result.distribution._distribution.numeric else ValueKind.TEXT
