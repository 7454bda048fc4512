"""Analysing each variant of a game in turn.

As in a sweep, each has the limit on steps to itself. One that fails gets a note in place of its figures,
unless the fault would be the same in every variant or none has figures.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from oddsmith.errors import Diagnostic, OddsmithError, UnmetError, as_warning
from oddsmith.model.game import Game, program_of
from oddsmith.model.values import Table, Value
from oddsmith.presentation.numbers import counted
from oddsmith.questions.analyze.method import analyze_only, analyze_round
from oddsmith.questions.knowledge import FOUND_AGAIN, choices_of, long_run_of
from oddsmith.questions.nets.idle_rules import IdleRuleError
from oddsmith.questions.points import budget_of_a_point, check_key, first_warnings, point_text
from oddsmith.questions.ranges import Vary, varied
from oddsmith.questions.side_by_side.answer import SideBySide
from oddsmith.questions.side_by_side.results import Variant


def analyze_variants(
    game: Game, vary: Vary, wagers: Sequence[str], measures: Sequence[str], out_of: int | None, exact: bool
) -> SideBySide:
    """An analysis at every combination of the values in `vary`.

    It is of the `wagers` and `measures` that are named, or of everything if none is.
    """
    params = varied(game, vary, params_only=True)
    if len(params) == 1:
        check_key(game, params[0])
    values = Table({param.name: tuple(dict.fromkeys(param.values)) for param in params})
    errors: list[tuple[Table, OddsmithError]] = []

    def variant(point: Sequence[Value]) -> Variant:
        at = Table(zip(values, point, strict=True))
        try:
            with budget_of_a_point():
                changed = program_of(game).reload(dict(at))
                if wagers or measures:
                    return Variant(at=at, analysis=analyze_only(changed, wagers, measures, out_of, exact))
                return Variant(at=at, analysis=analyze_round(changed, (), out_of, exact))
        except IdleRuleError:
            raise
        except OddsmithError as error:
            errors.append((at, error.with_traceback(None)))  # Its frames would keep the engine's tables.
            return Variant(at=at, analysis=None, notes=Table(analysis=error.message))

    variants = tuple(map(variant, product(*values.values())))
    failures = [(at, error) for at, error in errors if not isinstance(error, UnmetError)]
    if len(errors) == len(variants):
        raise (failures or errors)[0][1]
    warnings = first_warnings(game, list(_warnings(variants)))
    if failures:
        (at, first), others = failures[0], len(failures) - 1
        lead = f"there are no figures at {point_text(at)}{_and_others(others)}:"
        warnings.append(as_warning(first, lead))
    return SideBySide(
        name=game.name,
        currency=game.currency,
        vary=values,
        variants=variants,
        choices=choices_of(game, FOUND_AGAIN),
        long_run=long_run_of(game),
        warnings=tuple(warnings),
        _exact=exact,
        _game=game,
    )


def _warnings(variants: Sequence[Variant]) -> Iterator[str]:
    """Each warning once. One that holds for only some of the variants says for which."""
    analysed = [(variant.at, variant.analysis) for variant in variants if variant.analysis]
    points = defaultdict(list)
    for at, analysis in analysed:
        for warning in dict.fromkeys(analysis.warnings):
            points[warning].append(at)
    for warning, (first, *others) in points.items():
        if len(others) + 1 == len(analysed):
            yield warning
        else:
            said = warning if isinstance(warning, Diagnostic) else Diagnostic(warning)
            lead = f"at {point_text(first)}{_and_others(len(others))}:"
            yield Diagnostic(said.message, said.hint, said.place, lead)


def _and_others(count: int) -> str:
    return f" and in {counted(count, 'other variant')}" if count else ""
