"""Noticing a cascade that can never end: a loop that tumbles a screen, and comes round to where it has been.

The names that **steer** a loop are those on which its end depends. If no draw sets one, then once they
repeat they repeat for ever. Brent's algorithm finds the repeat while it remembers only one earlier state.
A cascade that is steered by a growing number never repeats, and is stopped by the limit `tumbles`.
"""

from __future__ import annotations

from collections.abc import Iterator

from oddsmith.errors import Fault, listed
from oddsmith.limits import meter
from oddsmith.model import operators as op
from oddsmith.model.nodes import Apply, Draw, If, Let, Loop, Spin
from oddsmith.model.screens import Screen
from oddsmith.model.traversal import statements
from oddsmith.model.values import Names, Value

_CHANGES = (op.TUMBLE, op.PUT, op.COPY, op.READ)


def is_cascade(loop: Loop) -> bool:
    """Whether `loop` goes on changing a screen that was spun before it."""
    nodes = list(loop.walk())
    changes = any(isinstance(node, Apply) and node.operator in _CHANGES for node in nodes)
    return changes and not any(isinstance(node, Spin) for node in nodes)


def steering(loop: Loop) -> tuple[str, ...] | None:
    """The names that steer `loop`, or None if its draws do."""
    names, known = set[str](), -1
    while known < (known := len(names)):
        for statement in statements(loop.body):
            if isinstance(statement, If) and (statement.exits or statement.writes & names):
                names |= statement.test.reads
            elif isinstance(statement, Let) and statement.name in names:
                names |= statement.reads
            elif isinstance(statement, Draw) and statement.writes & names:
                return None
    return tuple(sorted(names))


class Cascade:
    """Watches one run of a cascade, from the names as they are before it."""

    def __init__(self, loop: Loop, steering: tuple[str, ...] | None, names: Names) -> None:
        self._steering, self._passes = steering, 0
        self._first = tuple(map(names.get, steering or sorted(loop.reads)))
        self._marked: tuple[Value, ...] | None = None

    def check(self, names: Names) -> None:
        """Take note of one more pass. It raises a fault if the loop can never end, or refuses a long one."""
        self._passes += 1
        if self._steering is not None:
            if (state := tuple(map(names.get, self._steering))) == self._marked:
                raise never_ending(*_screens_in(self._first))
            self._marked = state if self._passes.bit_count() == 1 else self._marked
        if self._passes >= meter().limits.tumbles:
            what = f"this cascade may never end{_from(*_screens_in(self._first))}: it makes more passes"
            raise meter().refusal("tumbles", what, "Check that a screen can lose, or limit the tumbles.")


def never_ending(*screens: Screen) -> Fault:
    """The fault for a cascade that starts from these screens."""
    return Fault(
        f"this cascade can never end{_from(*screens)}",
        "It comes round to a screen that it has shown before. Change the strips, or limit the tumbles.",
    )


def _from(*screens: Screen) -> str:
    """Words that name the stops of these screens, numbered from 1."""
    starts = dict.fromkeys(
        f'the stops {", ".join(str(stop + 1) for stop in screen.stops)} of "{screen.spun.name}"'
        for screen in screens
    )
    return f" from {listed(starts, 'and')}" if starts else ""


def _screens_in(value: Value) -> Iterator[Screen]:
    if isinstance(value, Screen):
        yield value
    elif isinstance(value, tuple):
        for item in value:
            yield from _screens_in(item)
