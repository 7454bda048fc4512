"""The grid of two dice: a round played once for each pair of faces, by plain enumeration."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from oddsmith.errors import UsageError
from oddsmith.exact.cases import equally_likely_cases
from oddsmith.limits import meter
from oddsmith.model.evaluator import action, count_of
from oddsmith.model.nodes import Body, Choice, Const, Draw, Equipment, Expr, Let, Pick
from oddsmith.model.slices import RESULT, sliced
from oddsmith.model.traversal import draws, walk
from oddsmith.model.values import Names, Value, group

MOST_FACES = 100


@dataclass(frozen=True)
class Die:
    """One axis of the grid."""

    name: str
    faces: Sequence[Value]
    """Equally likely, so a face may be there more than once."""


@dataclass(frozen=True)
class Pairs:
    """An expression's value in each cell of the grid."""

    first: Die
    second: Die
    results: Sequence[Value]
    """The expression's value for each pair. The first die changes fastest."""
    names: Sequence[Names]
    """For each pair, the names that the expression depends on, as the round leaves them."""


def play_pairs(round_: Body, expr: Expr) -> Pairs:
    """Evaluate `expr` for each pair of faces, or raise a `UsageError` that says why there is no grid.

    The dice are the whole round's if it rolls just two, and otherwise those that `expr` depends on.
    """
    whole = (*round_, Let(RESULT, expr, span=expr.span))
    body = needed = sliced(whole)
    with suppress(UsageError):
        _two_dice(whole)
        body = whole
    first, second = _two_dice(body)
    thrown: Iterator[Value]

    def drawer(draw: Draw, names: Names) -> Value:
        return next(thrown) if draw.count is None else group(islice(thrown, count_of(draw, names)))

    play, cost = action(body, drawer), sum(1 for _ in walk(body))
    wanted, results, names = set().union(*(statement.writes for statement in needed)), [], []
    for b in second.faces:
        for a in first.faces:
            meter().spend(cost)
            thrown, state = iter((a, b)), Names()
            play(state)
            results.append(state[RESULT])
            names.append({name: value for name, value in state.items() if name in wanted})
    return Pairs(first, second, results, names)


def _two_dice(body: Body) -> list[Die]:
    """The two dice that `body` rolls. A `UsageError` says why, if there are not two plain ones."""
    made = draws(body)
    dice = list(map(_die, made))
    if equally_likely_cases(body) is None:
        raise UsageError("the number of its rolls is not fixed")
    counts = [count_of(draw, {}) for draw in made]
    if (total := sum(counts)) != 2:
        raise UsageError(f"it depends on {total:,} {'die' if total == 1 else 'dice'}")
    return [die for die, count in zip(dice, counts, strict=True) for _ in range(count)]


def _die(draw: Draw) -> Die:
    match draw.source:
        case Equipment() if draw.deals:
            raise UsageError("it deals, so that one draw depends on another")
        case Equipment(name, faces, countable=True, is_cards=False):
            _check_size(draw.source.size)
            return Die(name, [face for face, copies in faces.items() for _ in range(copies)])
        case Equipment(name, is_cards=False):
            raise UsageError(f'the faces of "{name}" have shares, and so are not equally likely cases')
        case Choice():
            raise UsageError("it depends on what the player chooses")
        case Pick(Const(options)):
            _check_size(len(options))
            return Die("", options)
    raise UsageError("it draws from something other than a plain die")


def _check_size(faces: int) -> None:
    if faces > MOST_FACES:
        raise UsageError(f"it rolls a die with {faces:,} faces, and a grid's limit is {MOST_FACES}")
