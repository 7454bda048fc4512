"""Analysing one round of a game."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Any

from oddsmith.advice import Text, Tip
from oddsmith.errors import Diagnostic, LimitError, as_warning, pointing_at
from oddsmith.exact.engine import Engine
from oddsmith.limits import Meter, meter, metered
from oddsmith.model.game import Game, Program, program_of
from oddsmith.model.nodes import Expr
from oddsmith.model.values import Table
from oddsmith.presentation.answers import Result, check_table
from oddsmith.presentation.charts.chart import Chart, File, check_plot, plotted
from oddsmith.presentation.document import Sheet
from oddsmith.presentation.json_form import Json, flat
from oddsmith.presentation.numbers import decimal
from oddsmith.presentation.records import Record, figures_json, to_json
from oddsmith.probability.distribution import LEFT_OUT
from oddsmith.questions.analyze.idle_rules import idle_rules
from oddsmith.questions.analyze.measures import analyze_measure
from oddsmith.questions.analyze.nets import expressions
from oddsmith.questions.analyze.results import MeasureResult, WagerResult
from oddsmith.questions.analyze.slots import tables as slot_tables
from oddsmith.questions.analyze.slots.doubts import doubts
from oddsmith.questions.analyze.slots.method import analyze_slots
from oddsmith.questions.analyze.slots.results import ReelsResult, SlotResult
from oddsmith.questions.analyze.text import explain
from oddsmith.questions.analyze.wagers import analyze_wager
from oddsmith.questions.wager_choice import select_wagers

TABLES = ("wagers", "pays", "parts", "measures", "distribution")
"""Those that a simulation has too."""
ALL_TABLES = (*TABLES, *slot_tables.TABLES)
CHARTS = ("exactly", "at_least", "at_most", "grid")
_BYSTANDER_SHARE = 0.1


@dataclass(frozen=True, kw_only=True)
class Analysis(Result):
    """The exact figures of one round. `print()` it for the answer and its working."""

    name: str
    currency: str
    wagers: Mapping[str, WagerResult]
    measures: Mapping[str, MeasureResult]
    slots: Mapping[str, SlotResult]
    """More about each wager that depends on a spin."""
    reels: Mapping[str, ReelsResult]
    readings: Mapping[str, str] = field(default_factory=Table)
    """For dice, how each notation was read, in plain words."""
    warnings: tuple[str, ...]
    _exact: bool = field(repr=False)
    _game: Game = field(repr=False, compare=False)

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        results: list[WagerResult | MeasureResult] = [*self.wagers.values(), *self.measures.values()]
        size = sum(result.distribution._json_size(self._exact) for result in results)
        Meter(self._game.limits).reserve(size, "writing out the rows of these distributions")
        return {
            "name": self.name,
            "currency": self.currency,
            "wagers": self._each(self.wagers),
            "measures": self._each(self.measures),
            **({"slots": self._each(self.slots), "reels": self._each(self.reels)} if self.reels else {}),
            **({"readings": dict(self.readings)} if self.readings else {}),
            "warnings": list(dict.fromkeys([*self.warnings, *_cut_short(self.wagers)])),
        }

    def _each(self, records: Mapping[str, Record]) -> Json:
        return {name: to_json(record, self._exact) for name, record in records.items()}

    def table(self, name: str) -> list[dict[str, Any]]:
        """What `--csv` prints: wagers, pays, parts, measures, distribution, or one of a slot's tables."""
        check_table(name, ALL_TABLES)
        if name in slot_tables.TABLES:
            return flat(slot_tables.objects(name, self.slots, self.reels), exact=self._exact)
        if name == "distribution":
            return flat(objects(name, self.to_dict()), exact=self._exact)
        whole = {"wagers": _unlisted(self.wagers), "measures": _unlisted(self.measures)}
        for notation, reading in self.readings.items():
            whole["measures"][notation]["reading"] = reading
        return flat(objects(name, whole), exact=self._exact)

    def plot(self, file: File | None = None, *, chart: str | None = None) -> Chart:
        """What `--plot` draws: exactly, at_least, at_most or grid. It is saved if there is a `file`."""
        from oddsmith.questions.analyze import charts  # An analysis alone does not pay for the import.

        check_plot(file, chart, CHARTS)
        with metered(self._game.limits):
            description = charts.BY_NAME[chart or CHARTS[0]](self._game, self.wagers, self.measures)
        return plotted(description, file)

    def _sheet(self) -> Sheet:
        return explain(self, self._exact)


def _unlisted(results: Mapping[str, WagerResult | MeasureResult]) -> Json:
    """Their JSON, less the distributions and whatever would have to list one."""
    return {
        name: figures_json(
            result, without=("distribution", *["unresolved"] * result.distribution._is_pending)
        )
        for name, result in results.items()
    }


def objects(table: str, whole: Json) -> Iterator[tuple[Json, Json]]:
    """The JSON object behind each row of a table, and the cells that say whose it is."""
    owners = {"wager": whole["wagers"], "measure": whole["measures"]}
    if table == "distribution":
        present = {kind: found for kind, found in owners.items() if found}
        blank = dict.fromkeys([*present, *({"wager": "net", "measure": "value"}[kind] for kind in present)])
        for kind, found in present.items():
            yield from ((blank | {kind: name}, row) for name, owner in found.items() for row in owner[table])
    elif table == "measures":
        yield from (({"measure": name}, measure) for name, measure in owners["measure"].items())
    for name, wager in owners["wager"].items():
        if table == "wagers":
            yield {"wager": name}, {key: value for key, value in wager.items() if key != "sides"}
        elif table == "pays":
            yield from (({"wager": name}, row) for row in wager["pays"])
        elif table == "parts":
            yield from (({"wager": name, "part": part}, row) for part, row in wager["parts"].items())


def analyze_round(game: Game, chosen: Sequence[str], out_of: int | None, exact: bool) -> Analysis:
    program, warnings = program_of(game), list(game.warnings)
    names, engine = select_wagers(program, chosen), Engine(program.round)
    try:
        engine.check_the_rest(_all_expressions(program))
    except LimitError as error:
        warnings.append(
            as_warning(error, "a part of the round that nothing depends on was too large to check:")
        )
    wagers, applied = {}, {}
    for name in names:
        with pointing_at(program.wagers[name].rules[0].span):
            wagers[name], applied[name] = analyze_wager(program.wagers[name], engine, out_of)
    measures = {}
    for name, measure in program.measures.items():
        try:
            # Whoever asks for certain wagers should get them, however large the measures are.
            with (
                pointing_at(measure.span),
                meter().on_the_side(_BYSTANDER_SHARE) if chosen else nullcontext(),
            ):
                measures[name] = analyze_measure(measure, engine, out_of)
        except LimitError as error:
            if not chosen:
                raise
            warnings.append(as_warning(error, f'the measure "{name}" is left out:'))
    warnings += [*engine.warnings(), *idle_rules(game, applied), *_cut_short(wagers), *_cut_short(measures)]
    slots, reels = analyze_slots(program, wagers)
    warnings += [warning for name, slot in slots.items() for warning in doubts(name, wagers[name], slot)]
    return Analysis(
        name=game.name,
        currency=game.currency,
        wagers=Table(wagers),
        measures=Table(measures),
        slots=Table(slots),
        reels=Table(reels),
        warnings=tuple(warnings),
        _exact=exact,
        _game=game,
    )


def _cut_short(results: Mapping[str, WagerResult | MeasureResult]) -> Iterator[str]:
    for name, result in results.items():
        if not result.distribution._is_pending and result.unresolved >= LEFT_OUT:
            left_out = decimal(result.unresolved, digits=2)
            yield Diagnostic(
                f'the distribution of "{name}" leaves out a chance of {left_out}, so its bounds are wide.',
                Text(Tip.RAISE_THE_LIMITS_ON_LISTING),
            )


def _all_expressions(program: Program) -> Iterator[Expr]:
    yield from (measure.value for measure in program.measures.values())
    for wager in program.wagers.values():
        yield from (*expressions(wager), *wager.parts.values())
