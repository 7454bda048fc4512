"""Running one pass from endlessly many states at once, with some names held as intervals.

The abstract interpreter of `exact.bounds` does the work. If it decides every test, then all those states
behave alike, however the script is spelled. If it does not, its results still cover theirs, so repeating it
gives the range of each name.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from oddsmith.errors import Fault
from oddsmith.exact.bounds.affine_forms import (
    ANYTHING,
    AffineForm,
    are_numbers,
    as_form,
    hull,
    interval,
    is_abstract,
    linear,
    ray,
)
from oddsmith.exact.loops.passes import LoopState, Passes
from oddsmith.exact.states import ABSTRACT, DOUBTFUL, GRADE, Key, States
from oddsmith.model.values import Names, Value
from oddsmith.probability.numbers import Number, is_number


class Ending(NamedTuple):
    """One way for a pass to end. `label` is the block that it leaves, or None if the loop goes on."""

    label: int | None
    names: Names


def decided_endings(passes: Passes, names: Names) -> list[Ending] | None:
    """The endings of a pass from these carried names, some of which are a `ray`.

    None unless all the states that they stand for take the same branches with the same chances, and hand on
    values that are linear in the rays.
    """
    rays = {
        variable for value in names.values() if isinstance(value, AffineForm) for variable, _ in value.terms
    }

    def is_followed(value: Value) -> bool:
        return rays.issuperset(dict(value.terms)) if isinstance(value, AffineForm) else not is_abstract(value)

    try:
        endings = _endings(passes, names | dict.fromkeys(passes.accumulators, 0), ABSTRACT)
    except Fault:  # Play may never reach these states.
        return None
    handed_on = (after.get(name) for label, after in endings if label is None for name in passes.carried)
    is_decided = all(after[GRADE] != DOUBTFUL for _, after in endings) and all(map(is_followed, handed_on))
    return endings if is_decided else None


def moves_of_count(passes: Passes, values: Key, column: int, sign: int) -> set[tuple[Number, Key]] | None:
    """What a pass does from the state `values`, and from each whose count is higher. None unless they agree.

    The count is the value in `column`, times `sign`. A move is its change, with the other values after it.
    It is None too if some pass ends the loop, or gains an amount whose moments are not known.
    """
    name, counts = passes.carried[column], ray(values[column], sign)
    if (endings := decided_endings(passes, passes.names(LoopState(values, 0)) | {name: counts})) is None:
        return None
    moves = set()
    for label, after in endings:
        if label is not None or not isinstance(after.get(name), AffineForm):
            return None
        change = linear((sign, after[name]), (-sign, counts))
        others = tuple(after.get(other) for other in passes.carried if other != name)
        gain = passes.gain_of(tuple(after.get(accumulator, 0) for accumulator in passes.accumulators))
        if not gain or is_abstract((change, others)):
            return None
        moves.add((change, others))
    return moves


def rays_past_records(names: Iterable[str], states: Sequence[Key], earlier: int) -> Names:
    """For each number that has gone higher or lower than in the first `earlier` states, a ray from there."""
    rays = Names()
    for name, column in zip(names, zip(*states, strict=True), strict=True):
        for sign, best in ((-1, min), (1, max)) if all(map(is_number, set(column))) else ():
            if best(column) != (record := best(column[:earlier])):
                rays[name] = ray(record, sign)
    return rays


def _endings(passes: Passes, names: Names, grade: int) -> list[Ending]:
    start = States((GRADE, *names), {(grade, *names.values()): {0: 1}}, 1)
    leaving = passes.run(passes.loop.body, start)
    return [Ending(label, after) for label, states in leaving.items() for after, _ in states]


def ranges_at_exits(passes: Passes, start: Names) -> dict[int, Names]:
    """By each label that the loop can leave by, values that cover its names there.

    `start` covers the carried names and the accumulators at the top of some pass.
    """
    endings: list[Ending] = []

    def step(names: Names) -> list[Names]:
        endings[:] = _endings(passes, names, DOUBTFUL)
        return [after for label, after in endings if label is None]

    invariant(start, step)
    labels = {label for label, _ in endings if label is not None}
    return {label: covering(after for own, after in endings if own == label) for label in sorted(labels)}


def covering(states: Iterable[Mapping[str, Value]]) -> Names:
    """For each name, one value that covers those in all these states. Nothing is kept but their ranges."""
    columns: dict[str, dict[Value, None]] = {}
    for names in states:
        for name, value in names.items():
            columns.setdefault(name, {})[value] = None
    return {name: _range(hull(list(values))) for name, values in columns.items() if name != GRADE}


def _range(value: Value) -> Value:
    if isinstance(value, AffineForm):
        return interval(value.low, value.high)
    return ANYTHING if is_abstract(value) else value


def invariant(start: Names, step: Callable[[Names], Iterable[Names]]) -> Names:
    """Ranges that cover `start`, and all that any number of steps can make of it: a fixed point, by widening.

    An end of a range that keeps moving goes to 0 if it has not passed that, and else to infinity. So a name
    at least keeps its sign, if no step can change that.

    >>> triples_or_resets = lambda names: [{"x": linear((by, names["x"]))} for by in (3, 0)]
    >>> found = invariant({"x": 5}, triples_or_resets)["x"]
    >>> found.low, found.high
    (0, inf)
    """
    names, is_first = start, True
    while True:
        after = covering([names, *step(names)])
        moved = {name: after[name] for name in names if _ends(after[name]) != _ends(names[name])}
        if not moved:
            return names
        names = names | (moved if is_first else {name: _widened(names[name], moved[name]) for name in moved})
        is_first = False


def _ends(value: Value) -> Value:
    return (as_form(value).low, as_form(value).high) if are_numbers(value) else value


def _widened(old: Value, new: Value) -> Value:
    if not are_numbers(old, new):
        return ANYTHING
    (low, high), (least, most) = _ends(old), _ends(new)
    return interval(
        low if least == low else 0 if least >= 0 else -math.inf,
        high if most == high else 0 if most <= 0 else math.inf,
    )
