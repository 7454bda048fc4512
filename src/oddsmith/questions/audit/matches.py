"""Finding the prize behind each payout in a log, and the rounds that the game cannot make.

A payout may have been rounded, so it stands for a range of nets. A binary search of the sorted prizes finds
those in the range, which may be none or several. The money wagered must also be an amount that can go with
the net, which for a wager with raises is checked against the joint distribution of the two.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, fields
from fractions import Fraction
from functools import cached_property
from itertools import compress
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from oddsmith.errors import LimitError, pointing_at
from oddsmith.exact.engine import Engine
from oddsmith.limits import meter
from oddsmith.model import operators as op
from oddsmith.model.game import Program, Wager
from oddsmith.model.nodes import Apply, Const
from oddsmith.probability.distribution import Distribution
from oddsmith.probability.floats.listings import Floats
from oddsmith.probability.numbers import is_number
from oddsmith.questions.analyze.measures import is_listed_enough
from oddsmith.questions.audit.logs import LogEntry
from oddsmith.questions.audit.prizes import Flags, Prizes, Ranges, may_be_unlisted
from oddsmith.questions.nets.counts import expressions

Counts: TypeAlias = NDArray[np.int64]

UNLISTED, NO_PRIZE = -1, -2
"""The positions given to a net that is no listed prize: if it may be an unlisted one, and if it cannot."""
_NOISE = 1e-13
"""How far the floats of whoever wrote the log may have moved an amount, as a share of it."""


@dataclass(frozen=True)
class MatchedLog:
    """The entries of a log that have a bet, each with the prizes that it could be.

    Each array has an item for each entry, even for one whose payout is impossible.
    """

    counts: Counts
    bets: Floats
    """The stake as a multiple of the game's own."""
    nets: Floats
    """As logged, but at the game's own stake."""
    first: Counts
    last: Counts
    nearest: Counts
    """Positions among the prizes: the first, the last and the nearest that it could be."""
    rounding: Floats
    """What the player gained in each round by rounding, if the payout was the nearest prize."""

    @cached_property
    def rounds(self) -> int:
        return int(self.counts.sum())

    @cached_property
    def rounding_gain(self) -> float:
        return float(self.counts @ self.rounding)

    def only(self, rows: Flags) -> MatchedLog:
        return MatchedLog(*(getattr(self, own.name)[rows] for own in fields(self)))


class LoggedAmounts(NamedTuple):
    """The money in each entry of a log, and what it may have been before rounding."""

    stakes: Floats
    nets: Floats
    noise: Floats
    """The most that floating-point error may have moved each net."""
    near: Ranges
    """What each net may have been."""
    wagered: Ranges

    @classmethod
    def of(cls, log: Sequence[LogEntry], coin: Fraction) -> LoggedAmounts:
        stakes, wagered, payouts = (np.array([float(entry[i]) for entry in log]) for i in range(3))
        nets, noise = payouts - wagered, _NOISE * (np.abs(payouts) + wagered)

        def before_rounding(amounts: Floats, logged: Floats) -> Ranges:
            slack = np.maximum(_coins(stakes, logged, float(coin)) * (1 - 1e-9) - noise, noise)
            return Ranges(amounts - slack, amounts + slack)

        return cls(stakes, nets, noise, before_rounding(nets, payouts), before_rounding(wagered, wagered))


def match(
    log: Sequence[LogEntry], prizes: Prizes, coin: Fraction, go_together: Callable[[Ranges, Ranges], Flags]
) -> tuple[MatchedLog, list[LogEntry]]:
    """The entries to test, and those that the game cannot make, for a wager that scales with its stake.

    `go_together` says in which rounds the money wagered can go with the net. Impossible payouts are tested
    too. Without them, the other prizes would seem too common.
    """
    logged = LoggedAmounts.of(log, coin)
    is_bet = logged.stakes > 0 if prizes.stake else np.ones(len(log), bool)
    bets = np.where(logged.stakes > 0, logged.stakes / float(prizes.stake or 1), 1.0)
    nets, noise, near = logged.nets / bets, logged.noise / bets, logged.near.over(bets)
    first, stop = prizes.sizes.searchsorted(near.lows), prizes.sizes.searchsorted(near.highs, "right")
    is_listed, nearest = first < stop, prizes.nearest(nets)
    otherwise = np.where(may_be_unlisted(prizes.net, near), UNLISTED, NO_PRIZE)
    off = nets - prizes.sizes[nearest]
    every = MatchedLog(
        counts=np.array([entry.rounds for entry in log]),
        bets=bets,
        nets=nets,
        first=np.where(is_listed, first, otherwise),
        last=np.where(is_listed, stop - 1, otherwise),
        nearest=np.where(is_listed, nearest, otherwise),
        rounding=np.where(is_listed & (np.abs(off) > noise), off * bets, 0.0),
    )
    is_possible = is_bet & (every.first != NO_PRIZE)
    at_risk = logged.wagered.over(bets)
    is_possible[np.flatnonzero(is_possible)] = go_together(at_risk.only(is_possible), near.only(is_possible))
    return every.only(is_bet), list(compress(log, ~is_possible))


def _coins(stakes: Floats, payouts: Floats, coin: float) -> Floats:
    """The unit that each payout may have been rounded to.

    It is the coin, unless the payout is no multiple of that or the stake is smaller. Then it is the row's
    last decimal place, if that is finer.
    """
    if not coin:
        return np.zeros(len(stakes))
    is_in_coins = _is_multiple(payouts, coin) & ((stakes >= coin) | (stakes == 0))
    return np.where(
        is_in_coins, coin, np.minimum(np.minimum(_last_place(stakes), _last_place(payouts)), coin)
    )


def _last_place(amounts: Floats) -> Floats:
    """The place value of each amount's last digit, and at most 1: it is 0.01 for 2.75."""
    places = np.zeros(len(amounts))
    for place in 10.0 ** np.arange(-20, 1):
        places[_is_multiple(amounts, place)] = place
    return places


def _is_multiple(amounts: Floats, unit: float) -> Flags:
    return np.isclose(amounts / unit, np.rint(amounts / unit), rtol=_NOISE, atol=0)


def check_raises(
    program: Program, wager: Wager, net: Distribution, wagered: Ranges, nets: Ranges, warnings: list[str]
) -> Flags:
    """For each round, whether its money wagered can go with its net.

    Where that cannot be known the round passes, and a warning says so.
    """
    every = np.ones(len(nets.lows), bool)
    if not wager.has_raises:
        is_stake = wagered.hold([wager.stake])
        if is_stake.all() or not net.below(-wager.stake)[1]:
            return is_stake
        warnings.append(only_the_net('this wager can lose more than its stake, but has no "wagered"'))
        return every
    with suppress(LimitError), meter().on_the_side(1):
        is_listed, is_unlisted = _paired(program, wager, wagered, nets)
        if (is_unlisted & ~is_listed).any():
            warnings.append(only_the_net("some rounds lie past the raises that could be listed"))
        return is_listed | is_unlisted
    warnings.append(only_the_net("this wager's raises are too many to count"))
    return every


def _paired(program: Program, wager: Wager, wagered: Ranges, nets: Ranges) -> tuple[Flags, Flags]:
    """The rounds whose (money wagered, net) is a listed outcome, and those that could be an unlisted one."""
    engine, outcome = Engine(program.round), Apply(op.LIST, (Const(0), expressions(wager)[1], wager.net))
    with pointing_at(wager.rules[0].span):
        counted = engine.count(
            engine.question(outcome), lambda counted: is_listed_enough(counted.by_rule(1)[0])
        )
    is_listed, is_unlisted = np.zeros((2, len(nets.lows)), bool)
    for (_, amount), part in counted.by_rule(1)[1].items():
        meter().spend(100 + len(is_listed) // 10)
        rows = wagered.hold([amount]) if is_number(amount) else ~is_listed
        is_listed[rows] |= nets.only(rows).hold([net for net in part.values if part.weights[net]])
        is_unlisted[rows] |= may_be_unlisted(part, nets.only(rows))
    return is_listed, is_unlisted


def only_the_net(why: str) -> str:
    return f"{why}, so the net was checked but not the money wagered."
