"""From a request for a new pay table to one that the exact engine has checked.

The return is modelled as a linear form in the free entries, `search` finds the nearest table under that
model, and the game is counted again with it. Where the net is not linear in the pays, the table may miss the
targets. The model is then measured again at that table, and the search repeated (successive linearization).
A request to change strips goes to the package `strips`.
"""

from __future__ import annotations

import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import islice, permutations
from typing import NamedTuple

from oddsmith.advice import Option, Text
from oddsmith.errors import GameError, UsageError, keeping, listed
from oddsmith.files import Destination
from oddsmith.language import edits
from oddsmith.language.loader import source_of
from oddsmith.language.params import dotted
from oddsmith.limits import meter
from oddsmith.model.game import Game, program_of
from oddsmith.model.strategies import reads_choices, steers_play
from oddsmith.model.values import Table, show
from oddsmith.presentation.records import Computed
from oddsmith.questions.analyze.results import WagerResult
from oddsmith.questions.design.algebra import AnyOf, Point, elsewhere
from oddsmith.questions.design.answer import Design
from oddsmith.questions.design.constraints import Constraint
from oddsmith.questions.design.infeasibility import aims_missed, either_side, no_table
from oddsmith.questions.design.preferences import most_acceptable, overtaken
from oddsmith.questions.design.request import DesignRequest, request_for
from oddsmith.questions.design.results import Change
from oddsmith.questions.design.search import distance, search
from oddsmith.questions.design.strips.method import design_strips
from oddsmith.questions.design.targets import Targets
from oddsmith.questions.knowledge import FOUND_AGAIN, choices_of, long_run_of
from oddsmith.questions.pricing.params import settable
from oddsmith.questions.wager_choice import one_wager

_MOST_RECOUNTS = 12
_CHORDS = 4
"""The slopes of a slot's return are measured again at only one miss in so many."""
_ROUND_NUMBERS = "round numbers and the order of the pays come first"


def design_game(
    game: Game, free: Sequence[str], chosen: Sequence[str], targets: Targets, out: Destination | None
) -> Design:
    """The pay table or the strips, whichever are `free`, that are nearest to the present and meet `targets`.

    The new game is saved to `out`, if given.
    """
    warnings = list(game.warnings)
    name = one_wager(program_of(game), chosen, warnings)
    if not program_of(game).wagers[name].stake:
        raise UsageError(
            f'the wager "{name}" has no stake, and so no return to player', "Use solve to make it fair."
        )
    names = [part.strip() for written in free for part in written.split(",") if part.strip()]
    if any(f"{reels}.reels" in names for reels in program_of(game).reels):
        return design_strips(game, name, names, targets, out, warnings)
    return _design_table(request_for(game, name, names, targets), out, warnings)


def _design_table(request: DesignRequest, out: Destination | None, warnings: Sequence[str]) -> Design:
    game, targets = request.space.game, request.targets
    with meter().anew():
        before = request.gauge.read(game)
    point, made, new, after, caveat = _nearest(request)
    old = request.repricer.figures(game)
    own = targets.all_aims[: len(targets.all_aims) - len(targets.aims)]
    aims = (
        *(x.result(getattr(old, x.figure), getattr(new, x.figure)) for x in own),
        *request.gauge.results(before, after),
    )
    space = request.space
    changes = [
        Change(param=param.name, old=Fraction(param.value), new=Fraction(value))
        for param, value in zip(space.free, space.values(point), strict=True)
    ]
    design = Design(
        name=game.name,
        currency=game.currency,
        wager_name=request.repricer.wager,
        params=Table(settable(made)),
        changes=tuple(changes),
        aims=aims,
        distance=Fraction(distance(space.present, point)),
        is_nearest=not caveat,
        wager=new,
        old_wager=old,
        choices=choices_of(made, FOUND_AGAIN),
        long_run=long_run_of(made),
        warnings=(*warnings, *request.idle(), *_side_effects(request, point, made, changes)),
        _game=made,
        _targets=targets,
        _caveat=caveat,
    )
    if out is None:
        return design
    with keeping(design):
        edits.save(source_of(game).document, settable(made), out)
    return replace(design, _out=out.path)


class _Table(NamedTuple):
    """A table that meets the targets, with its game, the wager's figures and those of the aims."""

    point: Point
    game: Game
    wager: WagerResult
    aimed: Sequence[Computed]
    caveat: str
    """Any reason why it may not be the nearest."""


def _nearest(request: DesignRequest) -> _Table:
    """Search for a table, count the game with it, and go on until one meets every target.

    The aims other than the return and the cap are left out of the search until a table misses one.
    """
    moments, deadline = request.moments, time.monotonic() + request.targets.seconds
    misses: dict[Point, Constraint] = {}
    aims: list[Constraint] = []
    aimed: Sequence[Computed] = ()
    while True:
        problem, seconds = request.problem(moments, [*misses.values(), *aims]), deadline - time.monotonic()
        found = (
            most_acceptable(problem, request.space, seconds) if request.is_slot else search(problem, seconds)
        )
        point, caveat = found.point, "the aims may not be linear in the pays" if aims else request.caveat
        if point is None and request.caveat and found.is_proven and not aims:
            point = next((x.point for x in either_side(request, moments, problem) if x.point), None)
        if point is None or point in misses or (caveat and len(misses) > _MOST_RECOUNTS):
            raise (
                aims_missed(request, aimed) if aims else no_table(request, moments, is_proven=found.is_proven)
            )
        misses[point] = Constraint.of("", AnyOf(elsewhere(point, range(len(point)))))
        started = time.monotonic()
        with suppress(GameError), meter().anew():  # Another wager may divide by a pay that is now 0.
            game, figures = request.counted(point)
            if not request.targets.are_met_by(figures):
                moments = request.corrected(moments, point, figures, afresh=len(misses) % _CHORDS == 0)
            elif not request.gauge.is_met_by(aimed := request.gauge.read(game)):
                aims = list(request.aims_near(point, aimed))
            else:
                unfinished = "" if found.is_proven else "the search stopped at its time limit"
                caveat = _ROUND_NUMBERS if request.is_slot else caveat or unfinished
                return _Table(point, game, figures, aimed, caveat * (list(point) != request.space.present))
        deadline += time.monotonic() - started


def _side_effects(
    request: DesignRequest, point: Point, made: Game, changes: Sequence[Change]
) -> Iterator[str]:
    """Warnings of what else changes: other wagers, the order of separate params, and suggested ranges."""
    before, after = program_of(request.space.game).wagers, program_of(made).wagers
    if others := [
        name for name in before if name != request.repricer.wager and before[name] != after.get(name)
    ]:
        yield f"the new table also changes what is paid on {listed(others, most=6)}"
    program, own = program_of(made), request.repricer.wager
    steered = [
        name for name, other in after.items() if name != own and reads_choices(program.script, [other.net])
    ]
    if steered and steers_play(program, own):
        yield f"the new table may change the best strategy, and so the figures of {listed(steered, most=6)}"
    separate = [change for change in changes if change.param in made.params]
    if turned := [
        (a.param, b.param) for a, b in permutations(separate, 2) if a.old < b.old and a.new > b.new
    ]:
        low, high = turned[0]
        order = Option("require", f"'{low} <= {high}'")
        yield Text(f"{high} is now less than {low}. To keep their order, add ", order, ".")
    for lower, higher in islice(overtaken(request.space, point), request.is_slot):
        yield f"{dotted(higher)} is now less than {dotted(lower)}, as no table kept them in order"
    for param, change in zip(request.space.free, changes, strict=True):
        if (span := param.range) and change.new != change.old and not span.low <= change.new <= span.high:
            limits = Option("require", f"'{show(span.low)} <= {param.name} <= {show(span.high)}'")
            yield Text(f"{param.name} leaves its suggested range. To keep it in, add ", limits, ".")
