"""Running one pass from endlessly many states at once, with some names held as intervals.

The abstract interpreter of `exact.bounds` does the work. If it decides every test, then all those states
behave alike, however the script is spelled. If it does not, its results still cover theirs, so repeating it
gives the range of each name.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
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
)
from oddsmith.exact.loops.passes import Passes
from oddsmith.exact.states import ABSTRACT, DOUBTFUL, GRADE, States
from oddsmith.model.values import Names, Value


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

    >>> from oddsmith.exact.bounds.affine_forms import linear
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
