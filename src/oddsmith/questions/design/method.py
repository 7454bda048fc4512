"""From a request for a new pay table to one that the exact engine has checked.

The return is modelled as a linear form in the free entries, `search` finds the nearest table under that
model, and the game is counted again with it. Where the net is not linear in the pays, the table may miss the
targets. The model is then measured again at that table, and the search repeated (successive linearization).
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import permutations

from oddsmith.errors import GameError, UsageError, keeping, listed
from oddsmith.files import Destination
from oddsmith.language import edits
from oddsmith.language.loader import source_of
from oddsmith.model.game import Game, program_of
from oddsmith.model.values import Table, show
from oddsmith.questions.analyze.results import WagerResult
from oddsmith.questions.design.algebra import Point, Some, elsewhere
from oddsmith.questions.design.answer import Design
from oddsmith.questions.design.brief import Brief, brief_for
from oddsmith.questions.design.conditions import Condition
from oddsmith.questions.design.results import Change
from oddsmith.questions.design.search import distance, search
from oddsmith.questions.design.shortfalls import either_side, no_table
from oddsmith.questions.design.targets import Targets
from oddsmith.questions.pricing.params import settable
from oddsmith.questions.wager_choice import one_wager

_MOST_RECOUNTS = 12


def design_table(
    game: Game, free: Sequence[str], chosen: Sequence[str], targets: Targets, out: Destination | None
) -> Design:
    """The table nearest to the present one that meets `targets`.

    The game with it is saved to `out`, if given.
    """
    warnings = list(game.warnings)
    name = one_wager(program_of(game), chosen, warnings)
    if not program_of(game).wagers[name].stake:
        raise UsageError(
            f'the wager "{name}" has no stake, and so no return to player', "Use solve to make it fair."
        )
    brief = brief_for(game, name, free, targets)
    old = brief.repricer.figures(game)
    point, made, new, doubt = _nearest(brief)
    tables = brief.tables
    changes = [
        Change(param=param.name, old=Fraction(param.value), new=Fraction(value))
        for param, value in zip(tables.free, tables.values(point), strict=True)
    ]
    design = Design(
        name=game.name,
        currency=game.currency,
        wager_name=name,
        params=Table(settable(made)),
        changes=tuple(changes),
        distance=Fraction(distance(tables.present, point)),
        is_nearest=not doubt,
        wager=new,
        old_wager=old,
        warnings=(*warnings, *brief.idle(), *_side_effects(brief, made, changes)),
        _game=made,
        _targets=targets,
        _doubt=doubt,
        _out=None,
    )
    if out is None:
        return design
    with keeping(design):
        edits.save(source_of(game).document, settable(made), out)
    return replace(design, _out=out.path)


def _nearest(brief: Brief) -> tuple[Point, Game, WagerResult, str]:
    """The table, the game with it, the wager's figures, and any reason why it may not be the nearest."""
    moments, deadline = brief.moments, time.monotonic() + brief.targets.seconds
    misses: dict[Point, Condition] = {}
    while True:
        found = search(problem := brief.problem(moments, misses.values()), deadline - time.monotonic())
        point = found.point
        if point is None and brief.doubt and found.is_proven:
            point = next((x.point for x in either_side(brief, moments, problem) if x.point), None)
        if point is None or point in misses or (brief.doubt and len(misses) > _MOST_RECOUNTS):
            raise no_table(brief, moments, is_proven=found.is_proven)
        misses[point] = Condition.of("", Some(elsewhere(point, range(len(point)))))
        with suppress(GameError):  # Another wager may divide by a pay that is now 0.
            game, figures = brief.counted(point)
            if brief.targets.are_met_by(figures):
                unfinished = "" if found.is_proven else "the search stopped at its time limit"
                is_unchanged = list(point) == brief.tables.present
                return point, game, figures, "" if is_unchanged else brief.doubt or unfinished
            moments = brief.moments_near(point)


def _side_effects(brief: Brief, made: Game, changes: Sequence[Change]) -> Iterator[str]:
    """Warnings of what else changes: other wagers, the order of separate params, and suggested ranges."""
    before, after = program_of(brief.tables.game).wagers, program_of(made).wagers
    if others := [
        name for name in before if name != brief.repricer.wager and before[name] != after.get(name)
    ]:
        yield f"the new table also changes what is paid on {listed(others, most=6)}"
    separate = [change for change in changes if change.param in made.params]
    if turned := [
        (a.param, b.param) for a, b in permutations(separate, 2) if a.old < b.old and a.new > b.new
    ]:
        low, high = turned[0]
        yield f"{high} is now less than {low}. To keep their order, add --require '{low} <= {high}'."
    for param, change in zip(brief.tables.free, changes, strict=True):
        if (span := param.range) and change.new != change.old and not span.low <= change.new <= span.high:
            limits = f"{show(span.low)} <= {param.name} <= {show(span.high)}"
            yield f"{param.name} leaves its suggested range. To keep it in, add --require '{limits}'."
