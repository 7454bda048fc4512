"""The ways of one symbol as a machine that reads the screen reel by reel."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TypeAlias

from oddsmith.limits import meter
from oddsmith.model.line_states import OVER, TrackMove
from oddsmith.model.reels import Reels, Symbol, Window
from oddsmith.probability.numbers import Number

Ways: TypeAlias = tuple[tuple[Number, Number], ...]
"""Multipliers, each with the number of ways that have gathered it."""
Matches: TypeAlias = tuple[Number, ...]
"""The multiplier of each cell of a window that carries a run on."""

START = 1
"""The state before the first reel."""
_STEPS_PER_MOVE = 10


def ways_states(
    reels: Reels, symbol: Symbol, windows: Sequence[Iterable[Window]]
) -> Iterator[tuple[list[list[TrackMove]], list[int]]]:
    """For each reel, each state's move for each kind of window, and the kind of each of `windows`."""
    arriving: list[Ways] = [(), ((1, 1),)]
    for reel, shown in enumerate(windows):
        kinds, inputs = _kinds(reels, symbol, shown)
        meter().spend(len(inputs) * 2 + _STEPS_PER_MOVE * len(arriving) * len(kinds))
        moves, arriving = _moves(reels, symbol, reel, arriving, kinds)
        yield moves, inputs


def _moves(
    reels: Reels, symbol: Symbol, reel: int, arriving: list[Ways], kinds: list[Matches]
) -> tuple[list[list[TrackMove]], list[Ways]]:
    """The moves on one reel, and the states that they lead to. A run is paid when it ends."""
    pay, longer_pay = reels.pay(symbol, reel), reels.pay(symbol, reel + 1)
    states: dict[Ways, int] = {(): OVER}

    def move(ways: Ways, matches: Matches) -> TrackMove:
        if not matches:
            return TrackMove(pay * _worth(ways), OVER)
        longer = _longer(ways, matches, reels.multiplies_all)
        if reel == len(reels.strips) - 1:
            return TrackMove(longer_pay * _worth(longer), OVER)
        return TrackMove(0, states.setdefault(longer, len(states)))

    return [[move(ways, matches) for matches in kinds] for ways in arriving], list(states)


def _kinds(reels: Reels, symbol: Symbol, windows: Iterable[Window]) -> tuple[list[Matches], list[int]]:
    worth = {cell: m for cell in (symbol, *reels.wilds) if (m := reels.extended(symbol, 1, cell))}
    kinds: dict[Matches, int] = {}
    matches = (tuple(sorted([worth[cell] for cell in window if cell in worth])) for window in windows)
    inputs = [kinds.setdefault(kind, len(kinds)) for kind in matches]
    return list(kinds), inputs


def _worth(ways: Ways) -> Number:
    return sum(multiplier * count for multiplier, count in ways)


def _longer(ways: Ways, matches: Matches, multiplies_all: bool) -> Ways:
    """Where multipliers are multiplied together, a way that is doubled is just two ways."""
    if multiplies_all:
        return tuple((1, count * sum(matches)) for _, count in ways)
    longer: dict[Number, Number] = {}
    for multiplier, count in ways:
        for match in matches:
            highest = max(multiplier, match)
            longer[highest] = longer.get(highest, 0) + count
    return tuple(sorted(longer.items()))
