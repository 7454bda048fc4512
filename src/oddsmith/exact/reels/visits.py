"""Running the body of a `Look` for every stop: on the evaluator if they are few, or else compiled."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from itertools import chain, product, repeat

from oddsmith.exact.reels.looks import SPUN, Look
from oddsmith.exact.states import Key
from oddsmith.limits import meter
from oddsmith.model.evaluator import action, compiled
from oddsmith.model.nodes import Const, Let, Name
from oddsmith.model.paying import paying_of
from oddsmith.model.reels import Landing
from oddsmith.model.screens import Screen
from oddsmith.model.values import Value
from oddsmith.probability.numbers import is_number

_STEPS_PER_SCREEN = 300
_WORTH_COMPILING = 3_000_000
"""In steps on the evaluator."""


def every_stop(look: Look) -> Mapping[Key, int]:
    """The weight of the screens that give each list of the views of `look`, which has no arguments."""
    screens = math.prod(map(len, look.reels.landings))
    steps, why = screens * (_STEPS_PER_SCREEN + paying_of(look.reels).cost), ""
    if Name(SPUN) in look.views:
        why = "Each must be listed, since the script goes on to draw while it still needs their cells."
    elif steps > _WORTH_COMPILING:
        from oddsmith.compiler.translation.forms import UncompilableError

        try:
            return in_machine_code(look)
        except UncompilableError as error:
            why = f"Machine code cannot do it: {error}."
    what = f'visiting the screens of "{look.reels.name}" one by one would take {{}} steps'
    meter().check("steps", steps, what, why)
    meter().expect(steps)
    return on_the_evaluator(look)


def on_the_evaluator(look: Look) -> Mapping[Key, int]:
    outcome, found = _outcome(look), Counter[Key]()
    for landings in product(*look.reels.landings):
        found[outcome(landings)] += math.prod([landing.weight for landing in landings])
    return found


def in_machine_code(look: Look) -> Mapping[Key, int]:
    """`every_stop`, compiled.

    All the visits of a request share one allowance, so a spin in a loop can be as large as any other.
    Where machine code halts, the evaluator plays that screen, to raise the game's fault if it has one.
    """
    from oddsmith.compiler.translation.forms import UncompilableError  # Only a large game pays for LLVM.
    from oddsmith.exact.reels.scans import HaltError, scanned

    starts = (x.value for x in look.body if isinstance(x, Let))
    if not all(_is_constant(start.value) for start in starts if isinstance(start, Const)):
        raise UncompilableError("it meets an earlier screen, or a poker hand")
    start = meter().steps
    try:
        with meter().on_the_side(1 - meter().steps_of_visits / meter().limits.steps):
            return scanned(look.reels, look.body, look.views)
    except HaltError as halt:
        numbers = chain(halt.args[0], repeat(0))
        _outcome(look)([own[i] for own, i in zip(look.reels.landings, numbers, strict=False)])
        raise UncompilableError("a number or a list grows too large for it") from None
    finally:
        meter().steps_of_visits += meter().steps - start


def _is_constant(value: Value) -> bool:
    """Whether a game's file could hold this value."""
    if isinstance(value, tuple | dict):
        return all(map(_is_constant, value.items() if isinstance(value, dict) else value))
    return isinstance(value, str) or is_number(value)


def _outcome(look: Look) -> Callable[[Sequence[Landing]], Key]:
    """A function that gives the values of the views for one screen."""
    run, values = action(look.body), list(map(compiled, look.views))

    def outcome(landings: Sequence[Landing]) -> Key:
        meter().spend(_STEPS_PER_SCREEN)
        run(names := {SPUN: Screen.of(look.reels, landings)})
        return tuple([value(names) for value in values])

    return outcome
