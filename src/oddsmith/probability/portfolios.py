"""Several bets at once: their covariance, and the Kelly shares, which make E log(wealth) greatest.

Cash and each bet is an **asset**: a column with what 1 put into it becomes in each outcome. Cash is the
first. The shares x maximise E log(Ax) − Σx over x ≥ 0, and at that maximum they total 1 by themselves. So
there an asset's **slope**, E[asset / wealth] − 1, is 0 if it is held, and at most 0 if it is not.

The method is an active set. The **basis** is some assets that are linearly independent, which is decided
exactly. Newton's method finds their best shares, to some hundreds of bits, and drops any that falls to 0.
Then the asset with the greatest slope enters, until none has a slope above 0.

The best wealth in each outcome is unique, but several mixes may give it. The simplex method then moves to
the one with the most cash, and after that the most on the earliest bets.

That search proves nothing. Its result is checked afterwards: exactly, if the shares are short fractions, and
otherwise in ball arithmetic, which gives their bounds.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import TypeAlias

from flint import arb, arb_mat, fmpq, fmpq_mat

from oddsmith.limits import meter
from oddsmith.probability.balls import figure, fraction, middle, precisely, real
from oddsmith.probability.figures import Approximate, between, enclosure

Joint: TypeAlias = Mapping[tuple[Fraction, ...], Fraction]
"""The chance of each list of nets, which has one for each bet."""

_SPARE_BITS = 100
_SHORT = 10**12
"""Shares are tried as fractions with denominators up to this."""


def means_and_covariance(chances: Joint) -> tuple[list[Fraction], list[list[Fraction]]]:
    size = len(next(iter(chances)))
    meter().spend(size * (len(chances) + size) * (20 + size // 10))
    nets, weighted = _matrix(chances), _matrix([p * net for net in row] for row, p in chances.items())
    means = _matrix([chances.values()]) * nets
    return _fractions(means)[0], _fractions(weighted.transpose() * nets - means.transpose() * means)


def kelly_shares(chances: Joint) -> tuple[list[Fraction | Approximate], Fraction | Approximate]:
    """The best share for each bet, and the mean logarithm of the factor by which they multiply the wealth.

    The nets are for 1 staked. The shares are exact if they are short fractions.

    >>> one = Fraction(1)
    >>> kelly_shares({(one, -one): Fraction(3, 5), (-one, one): Fraction(2, 5)})[0]
    [Fraction(1, 5), Fraction(0, 1)]
    """
    rows = [[Fraction(1), *(1 + net for net in nets)] for nets in chances]
    longest = max(part for row in rows for cell in row for part in map(abs, cell.as_integer_ratio()))
    bits = _SPARE_BITS + 2 * (longest * int(1 / min(chances.values()))).bit_length()
    with precisely(4 * bits):
        portfolio = _Portfolio(rows, list(chances.values()), bits)
        portfolio.grow()
        portfolio.break_ties()
        return portfolio.shares()[1:], portfolio.rate()


class _Portfolio:
    """Shares of the assets, which start as all cash. A slope within 2^−`bits` of 0 counts as 0."""

    def __init__(self, rows: Sequence[Sequence[Fraction]], chances: Sequence[Fraction], bits: int) -> None:
        self._size = len(rows[0])
        self._cost = (len(rows) + self._size) * (1 + bits // 100)
        meter().spend(self._cost * self._size * (10 + self._size // 10))
        self._exact = _matrix(rows)
        self._products = self._exact.transpose() * self._exact
        self._chances = _matrix([chances]).entries()
        self._assets = arb_mat(self._exact)
        self._rows, self._tiny = self._assets.tolist(), arb(2) ** -bits
        self._basis = {0: arb(1)}
        """The share of each asset in the basis."""

    def grow(self) -> None:
        """Move to shares with the greatest growth."""
        while max(slopes := self._slopes()) > self._tiny:
            self._enter(slopes.index(max(slopes)))
            while self._newton_step() > self._tiny**4:
                pass

    def break_ties(self) -> None:
        """Trade for assets that leave every outcome as it is, while that favours an earlier one.

        Taking the first such trade each time is Bland's rule, which cannot go round in a circle.
        """
        tied = [asset for asset, slope in enumerate(self._slopes()) if slope > -self._tiny]
        while (asset := next(filter(self._is_preferred, tied), None)) is not None:
            self._enter(asset)

    def shares(self) -> list[Fraction | Approximate]:
        found = [middle(self._basis.get(asset, arb(0))) for asset in range(self._size)]
        short, error = [share.limit_denominator(_SHORT) for share in found], middle(self._tiny)
        if all(abs(a - b) < error for a, b in zip(found, short, strict=True)) and self._is_best(short):
            return [*short]
        balls = (enclosure(figure(ball)).clipped(0, 1) for ball in self._best_shares())
        return [between(ball.low, ball.high, share) for ball, share in zip(balls, found, strict=True)]

    def rate(self) -> Fraction | Approximate:
        wealths, gap = self._wealths_and_gap()
        rate = sum(chance * wealth.log() for chance, wealth in zip(self._chances, wealths, strict=True))
        return figure(rate + gap.union(0))

    def _wealths_and_gap(self) -> tuple[list[arb], arb]:
        """The wealths that these shares give, and the **gap**: how far their rate may be from the best.

        As log t ≤ t − 1, that is at most E[best / wealth] − 1, and so at most the greatest slope.
        """
        shares = arb_mat([[self._basis.get(asset, 0)] for asset in range(self._size)])
        wealths = (self._assets * shares / sum(self._basis.values())).entries()
        return wealths, max(slope.upper() for slope in self._slopes_at(wealths))

    def _best_shares(self) -> list[arb]:
        """Balls that hold the shares of the best mix.

        With t = wealth / best wealth, E[t − 1 − log t] is at most the gap. So in each outcome both t and 1/t
        are at least 1 − √(2 gap / chance). The basis is solved for those wealths, and no asset is held whose
        slope there is below 0. The basis is then the best mix if no trade for another asset improves on it.

        A share of 0 may be just below 0 in its ball. The best mix of n assets then differs by at most nΔ
        times as much, where Δ bounds the subdeterminants of the trades (Cook, Gerards, Schrijver and Tardos,
        1986).
        """
        (wealths, gap), basis, unknown = self._wealths_and_gap(), list(self._basis), arb(0).union(1)
        ratios = [1 - (2 * gap / chance).sqrt() for chance in self._chances]
        best = [(wealth * t).union(wealth / t) for wealth, t in zip(wealths, ratios, strict=True)]
        others = [x for x, slope in enumerate(self._slopes_at(best)) if not (slope < 0 or x in basis)]
        trades = [self._trade(asset) or {} for asset in others]
        is_best = all(trade and (sum(trade.values()), -trade[min(trade)]) > (0, 0) for trade in trades)
        if not (is_best and all(t > 0 for t in ratios)):
            return [unknown] * self._size
        inverse = arb_mat(self._products_of(basis, basis).inv())
        columns = arb_mat([[row[asset] for row in self._rows] for asset in basis])
        shares = dict(zip(basis, (inverse * (columns * arb_mat([best]).transpose())).entries(), strict=True))
        shortfall = max(arb(0), *(-share.lower() for share in shares.values()))
        error = arb(0, shortfall * self._size * math.prod(map(_height, trades)))
        return [shares.get(x, arb(0)) + error * (x in basis or x in others) for x in range(self._size)]

    def _wealths(self) -> list[arb]:
        shares = arb_mat([[self._basis.get(asset, 0)] for asset in range(self._size)])
        return [wealth.mid() for wealth in (self._assets * shares).entries()]

    def _slopes(self) -> list[arb]:
        return [slope.mid() for slope in self._slopes_at(self._wealths())]

    def _slopes_at(self, wealths: Sequence[arb]) -> list[arb]:
        meter().spend(self._cost * (self._size + 10))
        weights = [chance / wealth for chance, wealth in zip(self._chances, wealths, strict=True)]
        return [mean - 1 for mean in (arb_mat([weights]) * self._assets).entries()]

    def _newton_step(self) -> arb:
        """Step towards the best shares of the basis. The result is the squared Newton decrement before it.

        No wealth may fall by more than half. Within that range the logarithm is near enough to its parabola
        that every step gains.
        """
        basis, slopes = list(self._basis), self._slopes()
        meter().spend(self._cost * len(basis) * (10 + len(basis) // 2))
        outcomes = zip(self._rows, self._wealths(), strict=True)
        ratios = [[row[asset] / wealth for asset in basis] for row, wealth in outcomes]
        weighted = [
            [chance * ratio for ratio in row] for chance, row in zip(self._chances, ratios, strict=True)
        ]
        slope = arb_mat([[slopes[asset]] for asset in basis])
        step = (arb_mat(weighted).transpose() * arb_mat(ratios)).solve(slope, algorithm="approx")
        fall = max(-change.mid() for change in (arb_mat(ratios) * step).entries())
        self._move(dict(zip(basis, step.entries(), strict=True)), (1 / max(2 * fall, arb(1))).mid())
        return (slope.transpose() * step)[0, 0].mid()

    def _move(self, direction: Mapping[int, arb], length: arb) -> None:
        """Go so far in this direction, or only until a share reaches 0. That asset then leaves the basis."""
        room = {x: (self._basis[x] / -change).mid() for x, change in sorted(direction.items()) if change < 0}
        length = min([length, *room.values()])
        for asset, change in direction.items():
            self._basis[asset] = (self._basis[asset] + length * change).mid()
        if emptied := [asset for asset in room if self._basis[asset] < self._tiny**2]:
            self._basis |= dict.fromkeys(emptied, arb(0))
            del self._basis[emptied[0]]

    def _enter(self, asset: int) -> None:
        """Add an asset to the basis. If it is a mix of those there, it takes the place of one."""
        trade = self._trade(asset)
        self._basis[asset] = arb(0)
        if trade:
            self._move({own: arb(change) for own, change in trade.items()}, arb.pos_inf())

    def _trade(self, asset: int) -> dict[int, fmpq] | None:
        """The changes of share that buy 1 of `asset` and alter no outcome. None if there are none."""
        basis, products = list(self._basis), self._products
        meter().spend(len(basis) ** 2 * (10 + len(basis)))
        against = self._products_of(basis, [asset])
        mix = self._products_of(basis, basis).solve(against)
        if (against.transpose() * mix)[0, 0] != products[asset, asset]:  # Its projection is shorter than it.
            return None
        return {asset: fmpq(1)} | {own: -part for own, part in zip(basis, mix.entries(), strict=True) if part}

    def _products_of(self, rows: Sequence[int], columns: Sequence[int]) -> fmpq_mat:
        return fmpq_mat([[self._products[row, column] for column in columns] for row in rows])

    def _is_preferred(self, asset: int) -> bool:
        if asset in self._basis:
            return False
        return (trade := self._trade(asset)) is None or bool(trade[min(trade)] > 0)

    def _is_best(self, shares: Sequence[Fraction]) -> bool:
        """Whether these shares meet the conditions for a maximum exactly."""
        wealths = (self._exact * _matrix([shares]).transpose()).entries()
        if sum(shares) != 1 or min(wealths) <= 0:
            return False
        weights = fmpq_mat([[chance / wealth for chance, wealth in zip(self._chances, wealths, strict=True)]])
        return all(mean <= 1 for mean in (weights * self._exact).entries())


def _matrix(rows: Iterable[Iterable[Fraction]]) -> fmpq_mat:
    return fmpq_mat([list(map(real, row)) for row in rows])


def _fractions(matrix: fmpq_mat) -> list[list[Fraction]]:
    return [list(map(fraction, row)) for row in matrix.tolist()]


def _height(trade: Mapping[int, fmpq]) -> int:
    """The sum of a trade's sizes, once they are scaled to whole numbers. By Hadamard's inequality, the
    product of these bounds every subdeterminant.
    """
    return int(sum(map(abs, trade.values())) * math.lcm(*(int(part.q) for part in trade.values())))
