"""Summaries that add up member by member, packed side by side in one whole number.

A sum is one field. Any other summary can be had from how many members show each value, which is
a field for each value. Adding a member to all of them at once is then one addition.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from oddsmith.errors import Fault
from oddsmith.model.operators import Failure
from oddsmith.model.reducers import Reducer
from oddsmith.model.values import Value
from oddsmith.probability.numbers import common_step, tidy

SKIPPED = object()
"""The item of a member that a comprehension's `if` leaves out."""


@dataclass(frozen=True)
class PackedField:
    codes: Sequence[int]
    """What one member adds, for each face."""
    radix: int
    read: Callable[[int], tuple[Value, ...]]
    """From the total over all members to the summaries."""


def sum_field(items: Sequence[Value], count: int) -> PackedField:
    low = min(items)
    step = common_step(*{item - low for item in items}) or 1
    codes = [(item - low) // step for item in items]
    return PackedField(codes, max(codes) * count + 1, lambda total: (tidy(low * count + total * step),))


def copies_field(items: Sequence[Value], count: int, reducers: Sequence[Reducer | Failure]) -> PackedField:
    """The first value has no field of its own, since it takes all the members that are left."""
    first, *others = dict.fromkeys(items)
    places = {first: 0} | {value: (count + 1) ** i for i, value in enumerate(others)}

    @cache
    def read(total: int) -> tuple[Value, ...]:
        members = []
        for value in others:
            total, copies = divmod(total, count + 1)
            members += [value] * copies
        members += [first] * (count - len(members))
        return tuple(summary_of(reducer, members) for reducer in reducers)

    return PackedField([places[item] for item in items], (count + 1) ** len(others), read)


def summary_of(reducer: Reducer | Failure, members: list[Value]) -> Value:
    if isinstance(reducer, Failure):
        return reducer
    failure = next((member for member in members if isinstance(member, Failure)), None)
    return failure or attempt(reducer.of, [member for member in members if member is not SKIPPED])


def attempt(function: Callable[..., Value], *arguments: Value) -> Value:
    """The result, or a failure that waits to see whether play ever reads it."""
    try:
        return function(*arguments)
    except Fault as fault:
        return Failure(fault)
