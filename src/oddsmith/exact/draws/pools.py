"""Counting the summaries of a drawn group (a dice pool or a hand) without listing the groups.

Two methods work together:

- **Packing.** A summary that adds up member by member is a digit of one mixed-radix integer. Each face has a
  **code**, and the codes of the members are added, which updates all such summaries at once. A sum takes one
  digit. Any other summary can be read from how many members show each value, at a digit for each value. For
  dice, the distribution of the total is a power of a polynomial. So are the parts of a sum of the best.
- **Folding by value**, a dynamic programme. `visit` takes the values in order, and chooses at each how many
  of the remaining members show it. It keeps only the reducer's state and the number of members left.

Summaries other than sums are folded if they are among those whose items tell the most faces apart. The rest
are packed.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from operator import itemgetter
from typing import NamedTuple, TypeAlias

from oddsmith.errors import Fault
from oddsmith.exact.draws.methods import ROLLED, SMALLER, Codes, DrawnPool, check_size
from oddsmith.exact.pace import check_stages
from oddsmith.exact.states import Key, Weights, add_into
from oddsmith.limits import meter
from oddsmith.model.operators import Failure
from oddsmith.model.reducers import SUM, Reducer
from oddsmith.model.values import Value
from oddsmith.probability.numbers import common_step, in_order, tidy
from oddsmith.probability.sums import sum_of_copies, sum_of_highest


class Summary(NamedTuple):
    """One fold of a drawn group."""

    reducer: Reducer | Failure
    items: tuple[Value, ...]
    """What it takes from each face."""

    @property
    def sound_reducer(self) -> Reducer | None:
        """Its reducer, if nothing that it needs has failed."""
        fails = any(isinstance(item, Failure) for item in self.items)
        return None if fails or isinstance(self.reducer, Failure) else self.reducer


def summarise(
    pool: DrawnPool, summaries: Sequence[Summary], weights: Sequence[int], units: Sequence[int]
) -> dict[Key, Weights]:
    """The weight of each joint result of the summaries, by the total of the members' `units`.

    `weights` and `units` have an entry for each face. The sum of two dice with the faces 1, 2 and 3:

    >>> rows = summarise(DrawnPool(2, ROLLED, 3), [Summary(SUM, (1, 2, 3))], [1, 1, 1], [0, 0, 0])
    >>> sorted((total, ways[0]) for (total,), ways in rows.items())
    [(2, 1), (3, 2), (4, 3), (5, 2), (6, 1)]
    """
    for summary in summaries:
        _foresee(pool, summary)
    if (
        len(summaries) == 1
        and pool.counting is ROLLED
        and (rows := _sum_of_best(pool, summaries[0], weights))
    ):
        return rows
    folded = _folded(summaries, pool.count)
    fields, packed = _fields(pool.count, summaries, folded)
    codes = list(units)
    for field in reversed(fields):
        codes = [code * field.radix + own for code, own in zip(codes, field.codes, strict=True)]
    by_value: dict[Value, Counter[int]] = defaultdict(Counter)
    values = summaries[min(folded)].items if folded else [SKIPPED] * len(codes)
    for value, code, weight in zip(values, codes, weights, strict=True):
        by_value[value][code] += weight
    if folded:
        reducer = _together(list(folded.values()))
        table = [(reducer.finish(state), totals) for state, totals in visit(pool, reducer, by_value).items()]
    else:
        power = sum_of_copies(by_value[SKIPPED], pool.count) if pool.counting is ROLLED else None
        table = [((), power or pool.spread(by_value[SKIPPED], whole=True)[pool.count])]
    return _unpacked(table, fields, order=[*folded, *packed])


def _sum_of_best(pool: DrawnPool, summary: Summary, weights: Sequence[int]) -> dict[Key, Weights] | None:
    """If the summary is the sum of the highest or lowest whole numbers rolled, its weights by polynomials."""
    reducer = summary.sound_reducer
    if not (reducer and reducer.best and reducer.best[0] is SUM and set(map(type, summary.items)) == {int}):
        return None
    sign, by_value = 1 if reducer.falling else -1, Counter[int]()
    for item, weight in zip(summary.items, weights, strict=True):
        by_value[sign * item] += weight
    totals = sum_of_highest(by_value, pool.count, reducer.best[1]) or {}
    return {(sign * total,): {0: weight} for total, weight in totals.items()}


def _foresee(pool: DrawnPool, summary: Summary) -> None:
    """Refuse early if a summary needs the whole group, and there are too many groups."""
    if isinstance(summary.reducer, Reducer) and summary.reducer.collects:
        kinds = len(set(summary.items)) + (0 if pool.counting.runs_out else pool.count - 1)
        groups = math.comb(max(kinds, pool.count), pool.count)
        meter().check("states", groups, "this draw must be listed, and has at least {} results", SMALLER)


def _folded(summaries: Sequence[Summary], count: int) -> dict[int, Reducer]:
    """The summaries to fold by value, by position. They share one visit, so must share items and order."""
    able = {i: r for i, summary in enumerate(summaries) if (r := summary.sound_reducer) and r is not SUM}
    finest = max((summaries[i].items for i in able), key=lambda items: len(set(items)), default=())
    able = {i: reducer for i, reducer in able.items() if summaries[i].items == finest}
    falling = _direction(list(able.values()))
    against = {
        i for i, reducer in able.items() if reducer.in_order and reducer.falling not in (None, falling)
    }
    turned = {i: turn(count) for i in against if (turn := able[i].turned) and SKIPPED not in finest}
    return {i: reducer for i, reducer in able.items() if i not in against} | turned


def _direction(reducers: list[Reducer]) -> bool | None:
    """Whether to visit values falling. A reducer that needs a direction outranks one that prefers it."""
    wishes = sorted(reducers, key=lambda reducer: not reducer.in_order)
    return next((reducer.falling for reducer in wishes if reducer.falling is not None), None)


def _together(reducers: list[Reducer]) -> Reducer:
    """One reducer that gives the tuple of the results of these, or failures in their place."""
    if len(reducers) == 1:
        return replace(only := reducers[0], finish=lambda state: (attempt(only.finish, state),))
    falling = _direction(reducers)
    can_be_done = all(reducer.falling == falling for reducer in reducers)

    def each(states: Key) -> Iterator[tuple[Reducer, Value]]:
        return zip(reducers, states, strict=True)

    return Reducer(
        "together",
        tuple(reducer.start for reducer in reducers),
        lambda states, value, copies: tuple([r.step(state, value, copies) for r, state in each(states)]),
        lambda states: tuple([attempt(r.finish, state) for r, state in each(states)]),
        falling=falling,
        done=lambda states: can_be_done and all(r.done(state) for r, state in each(states)),
    )


def _fields(
    count: int, summaries: Sequence[Summary], folded: Mapping[int, Reducer]
) -> tuple[list[PackedField], list[int]]:
    """The fields for the summaries that are not folded, and those summaries in the order read."""
    sums = [i for i, summary in enumerate(summaries) if summary.sound_reducer is SUM]
    fields = [sum_field(summaries[i].items, count) for i in sums]
    sharing = defaultdict(list)
    for i, summary in enumerate(summaries):
        if i not in sums and i not in folded:
            sharing[summary.items].append(i)
    for items, indices in sharing.items():
        meter().reserve(len(items) * len(set(items)) * count.bit_length() // 8, "counting this draw")
        fields.append(copies_field(items, count, [summaries[i].reducer for i in indices]))
    return fields, [*sums, *(i for indices in sharing.values() for i in indices)]


def _unpacked(
    table: list[tuple[Key, Weights]], fields: list[PackedField], order: list[int]
) -> dict[Key, Weights]:
    """Read the fields, and put the results in the summaries' order. What is left over is the units."""
    results: dict[Key, Weights] = defaultdict(dict)
    for folded, totals in table:
        meter().spend(len(totals) * 8)
        for total, weight in totals.items():
            values, units = folded, total
            for field in fields:
                units, own = divmod(units, field.radix)
                values += field.read(own)
            row = results[values]
            row[units] = row.get(units, 0) + weight
    if order == sorted(order):
        return results
    reordered = itemgetter(*sorted(range(len(order)), key=order.__getitem__))
    return {reordered(values): row for values, row in results.items()}


_Table: TypeAlias = dict[int, dict[Value, Weights]]
"""By the number of members left and the state of the fold, the weight of each total of codes."""
_TOO_MANY = "the summaries of this draw take so many values that it needs at least {} steps"


def visit(pool: DrawnPool, reducer: Reducer, by_value: Mapping[Value, Codes]) -> dict[Value, Weights]:
    """The weight of each final state of `reducer`, by the total of the members' codes."""
    values = in_order([value for value in by_value if value is not SKIPPED])[:: -1 if reducer.falling else 1]
    has_codes = any(map(any, by_value.values()))
    table: _Table = {pool.count: {reducer.start: {0: 1}}}
    others = sum(sum(codes.values()) for codes in by_value.values())
    for done, value in enumerate(values + [SKIPPED] * (SKIPPED in by_value), 1):
        others -= sum(by_value[value].values())
        # The table only grows, until the last value or until a deck runs short.
        alike = (len(by_value) - done) // (2 if pool.counting.runs_out else 1)
        watch = partial(check_stages, meter().steps, alike, _TOO_MANY, SMALLER)
        table = _one_value(
            pool, reducer, table, value, by_value[value], others, watch, can_stop=not has_codes
        )
    return table[0]


def _one_value(
    pool: DrawnPool,
    reducer: Reducer,
    table: _Table,
    value: Value,
    codes: Codes,
    others: int,
    watch: Callable[[], None],
    *,
    can_stop: bool,
) -> _Table:
    """The table after choosing how many members show `value`. `others` is the weight of the values to come.

    With `can_stop`, a fold that is `done` takes whatever the remaining members may show, all at once.
    `watch` is called now and then, and may refuse to go on.
    """
    step, done, weight = reducer.step, reducer.done, sum(codes.values())
    following: _Table = defaultdict(lambda: defaultdict(dict))
    following[0] = finished = defaultdict(dict, table.pop(0, {}))
    totals_for = _totals_of_codes(pool, codes)
    for left, states in table.items():
        going = list(states.items())
        for copies in pool.counting.copies(left, weight, others):
            if not going:
                break
            after = going
            if copies and value is not SKIPPED:
                after = [(step(state, value, copies), totals) for state, totals in going]
            if can_stop and any(stops := [done(state) for state, _ in after]):
                ways = pool.counting.at_least(left, copies, weight, others)
                for state, totals in (pair for pair, stop in zip(after, stops, strict=True) if stop):
                    add_into(finished[state], totals, ways)
                going, after = (
                    [pair for pair, stop in zip(p, stops, strict=True) if not stop] for p in (going, after)
                )
            places, into = pool.counting.places(left, copies), following[left - copies]
            for code, ways in totals_for(copies).items():
                pool.spend(sum(len(totals) + 6 for _, totals in after))
                for state, totals in after:
                    add_into(into[state], totals, ways * places, code)
        check_size(following[left].values())
        watch()
    check_size(totals for states in following.values() for totals in states.values())
    return following


def _totals_of_codes(pool: DrawnPool, codes: Codes) -> Callable[[int], Weights]:
    """The ways for so many members, that all show one value, to make each total of codes."""
    if len(codes) > 1:
        return pool.spread(codes, whole=False).__getitem__
    ((code, weight),) = codes.items()
    return cache(lambda copies: {code * copies: pool.counting.ways(weight, copies)})


SKIPPED = object()
"""The item of a member that a comprehension's `if` leaves out."""


@dataclass(frozen=True)
class PackedField:
    """One digit of the packed total, which is always below `radix`."""

    codes: Sequence[int]
    """What one member adds, for each face."""
    radix: int
    read: Callable[[int], tuple[Value, ...]]
    """From the total over all members to the summaries."""


def sum_field(items: Sequence[Value], count: int) -> PackedField:
    """The digit for the sum of `count` members, counted in steps above the least that it can be."""
    low = min(items)
    step = common_step(*{item - low for item in items}) or 1
    codes = [(item - low) // step for item in items]
    return PackedField(codes, max(codes) * count + 1, lambda total: (tidy(low * count + total * step),))


def copies_field(items: Sequence[Value], count: int, reducers: Sequence[Reducer | Failure]) -> PackedField:
    """The digit that holds how many members show each value, from which any of `reducers` can be worked out.

    The first value is not counted, since it takes all the members that are left.
    """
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
    """A reducer's result for these members, or the first `Failure` among the things that it needs."""
    if isinstance(reducer, Failure):
        return reducer
    failure = next((member for member in members if isinstance(member, Failure)), None)
    return failure or attempt(reducer.of, [member for member in members if member is not SKIPPED])


def attempt(function: Callable[..., Value], *arguments: Value) -> Value:
    """The function's result, or its fault as a `Failure`, which is raised only if play ever reads it."""
    try:
        return function(*arguments)
    except Fault as fault:
        return Failure(fault)
