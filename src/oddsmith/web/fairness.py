"""The ways to make a wager fair by changing one number. Each is solved before it is offered."""

from __future__ import annotations

import time
from decimal import Context
from fractions import Fraction

from oddsmith import api
from oddsmith.errors import OddsmithError
from oddsmith.model.game import Game, program_of
from oddsmith.presentation.json_form import Json
from oddsmith.presentation.numbers import general
from oddsmith.probability.numbers import Number
from oddsmith.questions.pricing.influence import influence
from oddsmith.questions.pricing.params import Param
from oddsmith.questions.wager_choice import one_wager
from oddsmith.web.controls import Control, controls_of, written
from oddsmith.web.source import HeldGame

_NEAR_ENOUGH = Context(prec=10)
_MOST_OFFERS, _SECONDS, _LONGEST = 8, 1, 8


def offers(source: HeldGame, wager: str | None, first: str | None = None, tried: int = 0) -> Json:
    """Numbers, each with the value that makes the wager fair. `first` names the one to try first.

    It stops after about a second if it has found some, or after several if not, and says how many were
    `tried`. Asking again with that count goes on from there.
    """
    game = source.game()
    wager = one_wager(program_of(game), [wager] if wager else [], [])
    if api.analyze(game, wager=wager).wagers[wager].expected_value == 0:
        return {"is_fair": True, "offers": [], "tried": None}
    candidates = _candidates(game, wager, controls_of(source.document()), first)
    found: list[Json] = []
    start = time.monotonic()
    for position, control in list(enumerate(candidates))[tried:]:
        if len(found) == _MOST_OFFERS or time.monotonic() - start > (_SECONDS if found else _LONGEST):
            return {"is_fair": False, "offers": found, "tried": position}
        if offer := _offer(game, wager, control):
            found.append(offer)
    return {"is_fair": False, "offers": found, "tried": None}


def _candidates(game: Game, wager: str, controls: list[Control], first: str | None) -> list[Control]:
    """Those that the wager depends on, with stakes and pays first.

    A whole number that shapes the chances is a count, such as of decks, and hardly ever has a fair value.
    """
    effect = influence(game, wager, [Param(control.keys, control.value) for control in controls])
    counts = {x.name for x in controls if x.name in effect.of_chances and x.value.denominator == 1}
    used = [control for control in controls if control.name not in effect.unused | counts]
    return sorted(used, key=lambda x: (x.name != first, x.name in effect.of_chances, x.is_in_the_round))


def _offer(game: Game, wager: str, control: Control) -> Json | None:
    """None if no value works, or if the one that does would turn a price or a prize negative."""
    try:
        solved = api.solve(game, control.name, wager=wager).value
    except OddsmithError:
        return None
    if solved is None:  # It is known too roughly to use.
        return None
    is_exact = isinstance(solved, Fraction)
    value: Number = (
        solved if isinstance(solved, Fraction) else Fraction(_NEAR_ENOUGH.create_decimal(float(solved)))
    )
    if value < 0 <= control.value:
        return None
    about = None if "/" not in written(value) else general(float(value), 6, grouped=True)
    return {"name": control.name, "value": written(value), "about": about, "is_exact": is_exact}
