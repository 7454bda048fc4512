"""Working out a sweep, point by point."""

from __future__ import annotations

import math
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import product

from oddsmith.analysis.forecasts.options import AMOUNTS, Options
from oddsmith.analysis.forecasts.planning import ROUNDS, staking_for
from oddsmith.analysis.sweeps.figures import Finder, UnknownFigureError, wanted_by
from oddsmith.analysis.sweeps.ranges import Vary, varied
from oddsmith.analysis.sweeps.results import Sweep, SweepRow
from oddsmith.analysis.wording import Money, counted, decimal, percent
from oddsmith.errors import OddsmithError, UnmetError, UsageError, listed
from oddsmith.limits import meter
from oddsmith.model.game import Game, Play, program_of
from oddsmith.model.values import Table, Value
from oddsmith.probability.figures import enclosure

_ALL_POINTS = 10
"""All the points together get this many times the limit on steps."""
_MOST_WARNINGS = 5


def sweep_over(
    game: Game, vary: Vary, show: str, chosen: Sequence[str], options: Options, exact: bool
) -> Sweep:
    program, warnings, names = program_of(game), list(game.warnings), varied(game, vary)
    play = options.over(program.play)
    wanted = wanted_by(show, game, chosen, warnings)
    played = [name.option for name in names if name.option]
    if played and wanted.is_of_one_round:
        message = f'"{show}" is a figure of one round, so {played[0]} does not affect it'
        raise UsageError(message, "Show one of forecast, such as player.p_ahead.")
    if twice := [name for name in played if getattr(options, name) is not None]:
        raise UsageError(f"{twice[0]} is both varied and given a value", "Leave out one of them.")

    @lru_cache(maxsize=1_000)
    def finder(settings: tuple[tuple[str, Value], ...]) -> Finder:
        changed = program.reload(dict(settings)) if settings else game
        warnings.extend(changed.warnings)
        return Finder(changed, wanted, warnings)

    def row(values: Sequence[Value]) -> SweepRow:
        pairs = list(zip(names, values, strict=True))
        at, mean = Table({name.name: value for name, value in pairs}), None
        try:
            if meter().steps > _ALL_POINTS * game.limits.steps:
                raise meter().refusal("steps", "the points before this one took ten times the steps")
            with meter().on_the_side(1):
                found = finder(tuple((name.name, value) for name, value in pairs if not name.option))
                here = options._replace(**{name.option: value for name, value in pairs if name.option})
                mean = found.expected_value
                value, note = found.figure(here.over(found.play), exact=exact)
        except UnknownFigureError:
            raise
        except OddsmithError as error:
            value, note = None, error.message
            if not isinstance(error, UnmetError):
                failures.append(error)
        notes = Table({"value": note} if note else {})
        return SweepRow(
            at=at, value=value, notes=notes, _expected_value=None if mean is None else enclosure(mean).value
        )

    failures: list[OddsmithError] = []
    rows = tuple(map(row, product(*(name.values for name in names))))
    if failures and all(row.value is None for row in rows):
        raise failures[0]
    said = list(dict.fromkeys(warnings))[: len(game.warnings) + _MOST_WARNINGS]
    if failures:
        said.append(f"there is no value at {counted(len(failures), 'point')}. At the first:\n{failures[0]}")
    wager = None if wanted.section == "measures" else wanted.owner
    return Sweep(
        name=game.name,
        currency=game.currency,
        wager=wager,
        show=show,
        vary=Table({name.name: name.values for name in names}),
        rows=rows,
        warnings=tuple(said),
        _title=f"{game.name}, {program.wagers[wager].label}" if wager and len(game.wagers) > 1 else game.name,
        _held=""
        if wanted.is_of_one_round
        else _held(play, program.wagers[str(wager)].stake, played, Money(game.currency)),
        _money=frozenset(name.name for name in names if name.option in AMOUNTS),
        _exact=exact,
    )


def _held(play: Play, stake: Fraction, played: Sequence[str], money: Money) -> str:
    staking = staking_for(play, stake)
    held = {
        "rounds": "inf" if play.rounds == math.inf else decimal(play.rounds or ROUNDS),
        "players": decimal(play.players or 1),
        "staking": staking if isinstance(staking, str) else percent(staking),
        **{name: money(amount) for name in AMOUNTS if (amount := getattr(play, name)) is not None},
    }
    return f"With {listed(f'{name} = {text}' for name, text in held.items() if name not in played)}."
