"""Counting the summaries of a drawn group without listing the groups.

The summaries that share the finest view of the faces are folded value by value. All the others are
packed into one number, to which each member adds its face's code.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from operator import itemgetter
from typing import NamedTuple

from oddsmith.exact.draws.methods import ROLLED, SMALLER, Pool
from oddsmith.exact.draws.packed_sums import SKIPPED, PackedField, attempt, copies_field, sum_field
from oddsmith.exact.draws.pool_folds import visit
from oddsmith.exact.states import Key, Weights
from oddsmith.limits import meter
from oddsmith.model.operators import Failure
from oddsmith.model.reducers import SUM, Reducer
from oddsmith.model.values import Value
from oddsmith.probability.sums import sum_of_copies


class Summary(NamedTuple):
    reducer: Reducer | Failure
    items: tuple[Value, ...]
    """What it takes from each face."""

    @property
    def sound_reducer(self) -> Reducer | None:
        """Its reducer, if nothing that it needs has failed."""
        fails = any(isinstance(item, Failure) for item in self.items)
        return None if fails or isinstance(self.reducer, Failure) else self.reducer


def summarise(
    pool: Pool, summaries: Sequence[Summary], weights: Sequence[int], units: Sequence[int]
) -> dict[Key, Weights]:
    """The weight of each joint result of the summaries, by the total of the faces' `units`."""
    for summary in summaries:
        _foresee(pool, summary)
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


def _foresee(pool: Pool, summary: Summary) -> None:
    if isinstance(summary.reducer, Reducer) and summary.reducer.collects:
        kinds = len(set(summary.items)) + (0 if pool.counting.runs_out else pool.count - 1)
        groups = math.comb(max(kinds, pool.count), pool.count)
        meter().check("states", groups, "this draw must be listed, and has at least {} results", SMALLER)


def _folded(summaries: Sequence[Summary], count: int) -> dict[int, Reducer]:
    """The summaries to fold. One order of visiting has to suit them all, so they share their items."""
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
    """A reducer that needs a direction gets its way before one that is only quicker in it."""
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
