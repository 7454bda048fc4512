"""Folding a drawn group value by value, choosing at each how many members show it."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from functools import cache
from typing import TypeAlias

from oddsmith.exact.draws.methods import Codes, Pool, check_size
from oddsmith.exact.draws.packed_sums import SKIPPED
from oddsmith.exact.states import Weights, add_into
from oddsmith.model.reducers import Reducer
from oddsmith.model.values import Value
from oddsmith.probability.numbers import in_order

_Table: TypeAlias = dict[int, dict[Value, Weights]]
"""By the number of members left and the state of the fold, the weight of each total of codes."""


def visit(pool: Pool, reducer: Reducer, by_value: Mapping[Value, Codes]) -> dict[Value, Weights]:
    """The weight of each final state of `reducer`, by the total of the members' codes."""
    values = in_order([value for value in by_value if value is not SKIPPED])[:: -1 if reducer.falling else 1]
    has_codes = any(map(any, by_value.values()))
    table: _Table = {pool.count: {reducer.start: {0: 1}}}
    others = sum(sum(codes.values()) for codes in by_value.values())
    for value in values + [SKIPPED] * (SKIPPED in by_value):
        others -= sum(by_value[value].values())
        table = _one_value(pool, reducer, table, value, by_value[value], others, can_stop=not has_codes)
    return table[0]


def _one_value(
    pool: Pool, reducer: Reducer, table: _Table, value: Value, codes: Codes, others: int, *, can_stop: bool
) -> _Table:
    """A fold that is done takes whatever the members left may show, all at once."""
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
    check_size(totals for states in following.values() for totals in states.values())
    return following


def _totals_of_codes(pool: Pool, codes: Codes) -> Callable[[int], Weights]:
    """The ways for so many members, that all show one value, to make each total of codes."""
    if len(codes) > 1:
        return pool.spread(codes, whole=False).__getitem__
    ((code, weight),) = codes.items()
    return cache(lambda copies: {code * copies: pool.counting.ways(weight, copies)})
