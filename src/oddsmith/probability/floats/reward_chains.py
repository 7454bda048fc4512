"""Absorbing Markov chains in floats, whose moves earn rewards and whose chances differ from state to state.

States are explored only as play reaches them. The total reward is no part of a state. It is carried beside
each, as its first two moments (`after`, `at_the_end`) or value by value (`totals`).

A chance is only ever multiplied and added, so after n roundings it is within a factor (1 ± ε)ⁿ of the truth
(Higham, Accuracy and Stability of Numerical Algorithms, chapter 3). A moment of rewards with both signs is
off by no more than that share of the same moment of their sizes, which is carried too.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Sequence
from itertools import count, islice
from typing import Any, Generic, NamedTuple, Protocol, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from oddsmith.errors import LimitError
from oddsmith.limits import meter
from oddsmith.probability.floats.chains import MOST_RELATIVE_ERROR, TOO_LONG, visits_from
from oddsmith.probability.floats.estimates import EPSILON
from oddsmith.probability.floats.listings import Floats, Wholes, gathered
from oddsmith.probability.numbers import Number, common_step


class Lottery(Protocol):
    """The results of one round. Many states may share one."""

    @property
    def chances(self) -> Sequence[float]: ...

    @property
    def leak(self) -> float:
        """What the chances lack of 1. It leaves the chain, and is lost."""


State = TypeVar("State", bound=Hashable)
AnyLottery = TypeVar("AnyLottery", bound=Lottery)
Reward: TypeAlias = Callable[[AnyLottery], Sequence[Number]]
"""Gives what each result of a lottery earns."""

LEAST_FLOOR, LARGEST = 1e-290, 10**140
"""The least chance that keeps all its digits, and the largest amount whose square a float surely holds."""
_ENDED, _UNEXPLORED = -1, -2
_ROUND_STEPS = 700
_PILE, _MOST_ROUNDS = 1_000_000, 10**9
_LEFT_GOING = 1e-13


class Arrivals(NamedTuple):
    """The `states` in which play is left, with five partial moments for each.

    The rows of `moments` are the chance, E[total], E[total²], and the last two again for the rewards' sizes.
    """

    states: Wholes
    moments: Floats
    relative_error: float
    lost: float
    """The chance that was dropped as too small, or that leaked."""
    loads: Sequence[int] = ()
    """How many states were in play in each round."""


class Totals(NamedTuple):
    """The chance of each kind of end with each total, which is a whole number of `unit`."""

    kinds: Wholes
    wholes: Wholes
    chances: Floats
    unit: Number
    relative_error: float
    lost: float
    going: float
    """With no horizon, the chance that play had not ended when listing stopped."""
    least_going: Number | None
    """The least total that such play can end with, if no reward is negative."""


def with_reward(moments: Floats, rewards: Floats) -> Floats:
    """The five moments after a reward is added. The arrays broadcast against each other."""
    chance, first, second, first_size, second_size = moments
    sizes = np.abs(rewards)
    later, later_size = first + rewards * chance, first_size + sizes * chance
    after = np.empty((5, *later.shape))
    after[0], after[1], after[3] = chance, later, later_size
    after[2], after[4] = second + rewards * (first + later), second_size + sizes * (first_size + later_size)
    return after


class RewardChain(Generic[State, AnyLottery]):
    """`moves` gives a state's lottery and the state after each result of it, or None at an end.

    States are numbered as they are found. Arrays have a row for each result, padded with chances of 0.
    """

    def __init__(
        self, start: State, moves: Callable[[State], tuple[AnyLottery, Sequence[State]] | None]
    ) -> None:
        self.states, self._numbers, self._moves = [start], {start: 0}, moves
        self._lotteries: dict[AnyLottery, int] = {}
        self._lottery_of = np.full(1, _UNEXPLORED)
        self._targets = np.zeros((1, 1), np.intp)
        self._chances, self._leaks = np.zeros((1, 0)), np.zeros(0)
        self._can_leak = False

    @property
    def lotteries(self) -> list[AnyLottery]:
        return list(self._lotteries)

    @property
    def unexplored(self) -> Wholes:
        return np.flatnonzero(self._lottery_of[: len(self.states)] == _UNEXPLORED)

    @property
    def ends(self) -> int:
        """How many ends have been found."""
        return int((self._lottery_of == _ENDED).sum())

    # Exploring

    def explore(self, rounds: float = math.inf, states: float = math.inf) -> None:
        """Find every state that so many rounds can reach, but stop once so many states have been seen."""
        seen, latest = {0}, [0]
        for played in count():
            if played >= rounds or len(seen) >= states or not latest:
                return
            self._explore(numbers := np.array(latest))
            numbers = numbers[self._lottery_of[numbers] >= 0]
            latest = sorted(set(self._targets[:, numbers].ravel().tolist()) - seen)
            seen.update(latest)
            meter().spend(300 + numbers.size * len(self._targets))

    def _explore(self, numbers: Wholes) -> None:
        """Find the moves of any of these states that are new, and number the states that they lead to."""
        if not len(fresh := numbers[self._lottery_of[numbers] == _UNEXPLORED]):
            return
        found = [self._moves(self.states[number]) for number in fresh.tolist()]
        width = max([len(self._targets), *(len(moves[1]) for moves in found if moves)])
        meter().check("totals", len(self.states) * width, "play can make {} moves")
        targets, lotteries, known, known_as = [], [], len(self._lotteries), self._numbers
        for number, moves in zip(fresh.tolist(), found, strict=True):
            following = [known_as.setdefault(state, len(known_as)) for state in moves[1]] if moves else []
            targets.append(following + [number] * (width - len(following)))
            lotteries.append(self._lotteries.setdefault(moves[0], len(self._lotteries)) if moves else _ENDED)
        self.states += list(islice(reversed(known_as), len(known_as) - len(self.states)))[::-1]
        self._make_room(width)
        self._targets[:, fresh], self._lottery_of[fresh] = np.transpose(targets), lotteries
        if len(self._lotteries) > known:
            added = self.lotteries[known:]
            self._chances = self._extended(self._chances, [lottery.chances for lottery in added])
            self._leaks = np.append(self._leaks, [lottery.leak for lottery in added])
            self._can_leak = bool(self._leaks.any())
        meter().check("states", len(self.states), "play can reach {} states")

    def _make_room(self, width: int) -> None:
        if len(self.states) > (room := len(self._lottery_of)):
            more = 2 * len(self.states) - room
            self._lottery_of = np.append(self._lottery_of, np.full(more, _UNEXPLORED))
            self._targets = np.pad(self._targets, [(0, 0), (0, more)])
        if (more := width - len(self._targets)) > 0:
            self._targets = np.vstack([self._targets, np.tile(np.arange(len(self._lottery_of)), (more, 1))])

    def _extended(self, table: NDArray[Any], columns: Sequence[Sequence[object]]) -> NDArray[Any]:
        """A table that has a column for each lottery, with more columns."""
        longer = np.zeros((len(self._targets), table.shape[1] + len(columns)), table.dtype)
        longer[: len(table), : table.shape[1]] = table
        meter().spend(longer.size // 50 + 2 * sum(map(len, columns)))
        for place, column in enumerate(columns, table.shape[1]):
            longer[: len(column), place] = column
        return longer

    def _rewards(self, reward: Reward[AnyLottery], known: Floats) -> Floats:
        """The table of rewards in floats, brought up to date."""
        if known.shape == self._chances.shape:
            return known
        columns = [reward(lottery) for lottery in self.lotteries[known.shape[1] :]]
        if not all(-LARGEST < amount < LARGEST for column in columns for amount in column):
            raise LimitError("the amounts pass the limit of what floats can hold")
        return self._extended(known, [list(map(float, column)) for column in columns])

    def _leaked(self, lotteries: Wholes, chances: Floats) -> float:
        return float((self._leaks[lotteries] * chances).sum()) if self._can_leak else 0.0

    def _error_after(self, rounds: int) -> float:
        """A round adds at most one term for each move that leads to a state, and has a few more roundings."""
        terms = np.bincount(self._targets[:, self._lottery_of >= 0].ravel()).max(initial=0)
        return 1.01 * EPSILON * (200 + rounds * (int(terms) + 8))

    # Moments

    def after(self, rounds: int, floor: float, reward: Reward[AnyLottery] | None, *, lasts: bool) -> Arrivals:
        """Where it is after so many rounds. States whose chance is `floor` or less are dropped on the way.

        If it is known that play `lasts` for all the rounds, too much work is refused early.
        """
        going: Wholes = np.zeros(1, np.intp)
        moments: Floats = np.eye(5 if reward else 1, 1)
        ended, rewards, lost, loads = np.zeros((len(moments), 1)), np.zeros((1, 0)), 0.0, []
        for played in range(rounds):
            self._explore(going)
            if ended.shape[1] < len(self._lottery_of):
                ended = np.pad(ended, [(0, 0), (0, len(self._lottery_of) - ended.shape[1])])
            if (ends := (lotteries := self._lottery_of[going]) == _ENDED).any():
                ended[:, going[ends]] += moments[:, ends]
                going, moments, lotteries = going[~ends], moments[:, ~ends], lotteries[~ends]
            if not len(going):
                break
            loads.append(len(going))
            lost += self._leaked(lotteries, moments[0])
            flows: Floats = moments[:, None]
            if reward:
                flows = with_reward(
                    flows, (rewards := self._rewards(reward, rewards)).take(lotteries, axis=1)
                )
            flows = flows * self._chances.take(lotteries, axis=1)
            targets = self._targets.take(going, axis=1).ravel()
            places = targets - (first := targets.min())
            arrived = np.array([np.bincount(places, flow.ravel()) for flow in flows], float)
            is_kept = arrived[0] > floor
            lost += float(arrived[0].sum(where=~is_kept))
            going, moments = first + (kept := is_kept.nonzero()[0]), arrived.take(kept, axis=1)
            meter().spend(work := _ROUND_STEPS + flows.size // 7 + arrived.size // 40)
            if lasts:
                meter().expect(work * (rounds - played) / 2)
        ended = np.pad(ended, [(0, 0), (0, len(self._lottery_of) - ended.shape[1])])
        ended[:, going] += moments
        states = np.flatnonzero(ended[0])
        lost += self._underflow(floor, sum(loads))
        return Arrivals(states, _five(ended[:, states]), self._error_after(len(loads)), 1.01 * lost, loads)

    def _underflow(self, floor: float, cells: int) -> float:
        """A bound on the chance that products too small for a float have lost."""
        rarest = min((chance for lottery in self._lotteries for chance in lottery.chances), default=1)
        return math.ulp(0) * cells * len(self._targets) if floor * rarest < 1e-307 else 0.0

    def at_the_end(self, reward: Reward[AnyLottery] | None) -> Arrivals:
        """Where play with no horizon ends, or reaches a state that is not explored or has no way to an end.

        With v the expected visits, each moment m solves m = mP + what the lower moments earn in one move.
        """
        size = len(self.states)
        inner = np.flatnonzero((self._lottery_of[:size] >= 0) & ~self.stuck())
        if not len(inner) or inner[0]:
            return Arrivals(np.zeros(1, np.intp), np.eye(5, 1), 0.0, 0.0)
        ranks, lotteries, targets = np.full(size, -1), self._lottery_of[inner], self._targets[:, inner]
        ranks[inner] = np.arange(len(inner))
        chances, leaks = self._chances[:, lotteries], self._leaks[lotteries]
        rewards = self._rewards(reward, np.zeros((1, 0)))[:, lotteries] if reward else np.zeros_like(chances)
        solve = visits_from(np.where(chances > 0, ranks[targets], -1).T, chances.T, leaks)
        meter().spend(chances.size * (30 if reward else 12))

        def sent(moments: Floats) -> Floats:
            flows = with_reward(moments[:, None], rewards) * chances
            return np.array([np.bincount(targets.ravel(), flow.ravel(), size) for flow in flows])

        moments = np.zeros((5, len(inner)))
        moments[0], error = solve(np.eye(1, len(inner))[0])
        for rows in ([1, 3], [2, 4]) if reward else ():
            inflows, errors = sent(moments)[:, inner], [0.0]
            for row in rows:
                for sign in (sign for sign in (1, -1) if (sign * inflows[row] > 0).any()):
                    part, own = solve(np.maximum(sign * inflows[row], 0))
                    moments[row] += sign * part
                    errors.append(own)
            error += max(errors) + self._error_after(1)
        ended, lost = sent(moments) * (ranks < 0), self._leaked(lotteries, moments[0])
        if (
            not abs(1 - ended[0].sum()) - lost
            <= (error := error + self._error_after(1))
            < MOST_RELATIVE_ERROR
        ):
            raise LimitError(TOO_LONG)
        states = np.flatnonzero(ended[0])
        return Arrivals(states, ended[:, states], error, lost)

    def stuck(self) -> NDArray[np.bool_]:
        """The states from which play goes on for ever: they lead to no end, and to nothing unexplored."""
        from scipy import sparse
        from scipy.sparse.csgraph import dijkstra

        size = len(self.states)
        inner = np.flatnonzero(is_inner := self._lottery_of[:size] >= 0)
        targets = self._targets[:, inner].ravel()
        back = sparse.csr_array(
            (np.ones(len(targets)), (targets, np.resize(inner, len(targets)))), (size, size)
        )
        if is_inner.all():
            return is_inner
        return np.asarray(np.isinf(dijkstra(back, indices=np.flatnonzero(~is_inner), min_only=True)))

    # Totals

    def totals(
        self,
        rounds: int | None,
        floor: float,
        reward: Reward[AnyLottery],
        kinds: Wholes,
        loads: Sequence[int],
    ) -> Totals:
        """The distribution of the total, among the states that are explored. A cell is a state with a total.

        `kinds` numbers each state in which play can be left, and has -1 for the others. The `loads` of
        `after` let too much work be refused early. With no horizon, listing stops when the steps run short.
        """
        rewards = [reward(lottery) for lottery in self._lotteries]
        unit = common_step(0, *(amount for column in rewards for amount in column)) or 1
        columns = [[amount // unit for amount in column] for column in rewards]
        # After n rounds a total is n × origin + stride × place, and places lie close together.
        origin = min(map(min, columns), default=0)
        stride = math.gcd(*(whole - origin for column in columns for whole in column)) or 1
        largest = max((abs(whole) for column in columns for whole in column), default=0)
        kind = np.int64 if 4 * largest * (rounds or _MOST_ROUNDS) < 2**62 else object
        gains = self._extended(
            np.zeros((1, 0), kind), [[(x - origin) // stride for x in each] for each in columns]
        )
        is_left = (self._lottery_of[: len(kinds)] < 0) | ((kinds >= 0) & (rounds is None))
        has_exits = is_left.any()
        early_kinds = np.where(self._lottery_of[: len(kinds)] == _UNEXPLORED, -1, kinds)
        loads_left = np.cumsum(loads[::-1])[::-1].tolist()

        states, places, chances = np.zeros(1, np.intp), np.zeros(1, kind), np.ones(1)
        pile, piled, lost, cells = [(states[:0], places[:0], chances[:0])], 0, 0.0, 0
        for played in count():
            if (has_exits or played == rounds) and (ends := is_left[states] | (played == rounds)).any():
                left = (kinds if played == rounds else early_kinds)[states[ends]]
                pile.append((left, played * origin + stride * places[ends], chances[ends]))
                states, places, chances = states[~ends], places[~ends], chances[~ends]
                if (piled := piled + len(left)) % _PILE < len(left):
                    pile = [_merged_pile(pile)]
            is_over = rounds is None and (
                chances.sum() < _LEFT_GOING or meter().steps_left < meter().limits.steps / 100
            )
            if not len(states) or is_over:
                break
            lotteries, before = self._lottery_of[states], meter().steps
            meter().check("totals", len(states) * len(gains), "play can reach {} totals")
            lost, cells = lost + self._leaked(lotteries, chances), cells + len(states)
            targets, reached = self._targets.take(states, axis=1), gains.take(lotteries, axis=1)
            flows = self._chances.take(lotteries, axis=1)
            reached += places
            flows *= chances
            states, places, chances, dropped = _merged(targets.ravel(), reached.ravel(), flows.ravel(), floor)
            lost += dropped
            if played < len(loads):
                meter().expect(
                    (meter().steps - before - _ROUND_STEPS) * loads_left[played] / loads[played] / 2
                )
        ended, wholes, found = _merged_pile(pile)
        lost += float(found[ended < 0].sum()) + self._underflow(floor, cells)
        error = self._error_after(played) + EPSILON * piled
        least = (played * origin + stride * int(places.min())) * unit if len(places) and origin >= 0 else None
        kept = ended >= 0
        return Totals(
            ended[kept], wholes[kept], found[kept], unit, error, 1.01 * lost, float(chances.sum()), least
        )


def _five(moments: Floats) -> Floats:
    return np.pad(moments, [(0, 5 - len(moments)), (0, 0)])


def _merged_pile(pile: Sequence[tuple[Wholes, Wholes, Floats]]) -> tuple[Wholes, Wholes, Floats]:
    kinds, places, chances = map(np.concatenate, zip(*pile, strict=True))
    return _merged(kinds, places, chances, 0)[:3] if len(kinds) else (kinds, places, chances)


def _merged(
    states: Wholes, places: Wholes, chances: Floats, floor: float
) -> tuple[Wholes, Wholes, Floats, float]:
    """The distinct pairs of a state and a place, each with the sum of its chances if that is above `floor`.

    The last item is the chance of the others. `states` is used up.
    """
    first, low = int(states.min()), int(places.min())
    width = int(places.max()) - low + 1
    size = (int(states.max()) - first + 1) * width
    is_long = places.dtype == object or (abs(first) + 1) * width + size >= 2**61
    keys = states.astype(object if is_long else np.int64, copy=False)
    keys *= width
    keys += places
    keys -= first * width + low
    if size < 10 * len(keys) + 5_000 and not is_long:
        meter().spend(_ROUND_STEPS + len(keys) // 6 + size // 40)
        sums = np.bincount(keys, chances).astype(float, copy=False)
        keys = kept = (sums > floor).nonzero()[0]
    else:
        meter().spend(_ROUND_STEPS + len(keys) * (30 if is_long else 3))
        keys, sums = gathered(keys, chances)
        keys = keys[kept := np.flatnonzero(sums > floor)]
    chances, rows = sums[kept], keys // width
    sums[kept] = 0
    places = (keys - rows * width + low).astype(places.dtype, copy=False)
    return first + rows.astype(np.intp, copy=False), places, chances, float(sums.sum())
