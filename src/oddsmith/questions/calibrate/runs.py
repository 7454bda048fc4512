"""A run of rounds, and the chance that the player wins more than a given share of those that are settled.

At odds of x to 1 the house is behind when x × wins > losses, which is when that share passes 1 / (1 + x).
It must run under `decimal.localcontext(WIDE)`.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import NamedTuple

from oddsmith.limits import meter
from oddsmith.probability.floats.estimates import FAINT, Estimate, Known, real
from oddsmith.questions.calibrate import binomial

NEGLIGIBLE = Decimal("1e-15")
"""Numbers of pushes are left out if together they are this much rarer than the chance that is sought."""

_EXACT_DIGITS = 100
_STEPS_PER_COUNT = 40
_TOO_SMALL = Estimate(Decimal(0), Decimal(0), FAINT / 2)


class Edge(NamedTuple):
    """For one number of settled rounds, the most wins that do not pass a share."""

    wins: int
    settled: int
    p_settled: Decimal
    p_at: Decimal
    p_above: Decimal
    """The chances of just those wins and of more, given that number."""


@dataclass(frozen=True)
class Run:
    """A round that is neither won nor lost is a push. The others are settled."""

    rounds: int
    p_win: Fraction
    p_lose: Fraction

    @property
    def p_settled(self) -> Fraction:
        return self.p_win + self.p_lose

    @property
    def mean_share(self) -> Fraction:
        return self.p_win / self.p_settled

    @property
    def cases(self) -> int:
        """Of one round."""
        return math.lcm(self.p_win.denominator, self.p_lose.denominator)

    @property
    def is_short(self) -> bool:
        """Whether its chances make fractions that are worth writing out."""
        return self.rounds * math.log10(self.cases) < _EXACT_DIGITS

    def chance_above(self, share: Fraction) -> Known:
        if share >= 1:
            return Fraction(0)
        if self.is_short:
            above = (ways for wins, settled, ways in self.results() if wins > share * settled)
            return Fraction(sum(above), self.cases**self.rounds)
        if self.p_settled == 1:
            found = self.estimate_above(share, FAINT)
            return found if found.high else _TOO_SMALL
        if (most := self._at_most(share)) < FAINT:
            return _TOO_SMALL
        found = self.estimate_above(share, most * NEGLIGIBLE)
        return found if found.is_sharp else self.estimate_above(share, FAINT * NEGLIGIBLE)

    def estimate_above(self, share: Fraction, rare: Decimal) -> Estimate:
        """Each edge's chance comes from those before it, so its error is a share of the largest so far."""
        total = largest = scale = Decimal(0)
        for _, _, p_settled, _, p_above in self.edges(share, rare):
            largest = max(largest, p_above)
            total += p_settled * p_above
            scale += p_settled * largest
        return Estimate.around(total, scale * binomial.ERROR + self.left_out(rare)).clipped(0, 1)

    def left_out(self, rare: Decimal) -> Decimal:
        """The most that the numbers of settled rounds with no edge can come to."""
        return rare * (self.p_settled < 1)

    def edges(self, share: Fraction, rare: Decimal) -> Iterator[Edge]:
        """For all but the `rare` numbers of settled rounds. They fall, so that a far tail grows."""
        usual, p = binomial.usual_wins(self.rounds, self.p_settled, rare), self.mean_share
        _afford(len(usual) * _STEPS_PER_COUNT, "allowing for the pushes in so many rounds", times=4)
        top, bottom = share.as_integer_ratio()
        wins = usual[-1] * top // bottom
        p_at, p_above = binomial.exactly(wins, usual[-1], p), binomial.more_than(wins, usual[-1], p)
        p_settled = binomial.exactly(usual[-1], self.rounds, self.p_settled) if usual[1:] else Decimal(1)
        win, lose, push_odds = real(p), real(1 - p), real(1 / self.p_settled - 1)
        for settled in reversed(usual[1:]):
            yield Edge(wins, settled, p_settled, p_at, p_above)
            p_settled *= push_odds * settled / (self.rounds - settled + 1)
            p_at_by_a_loss = p_at * (settled - wins) / settled
            if wins * bottom > (settled - 1) * top:
                p_at, p_above, wins = p_at * wins / (win * settled), p_above + p_at_by_a_loss, wins - 1
            else:
                p_at = p_at_by_a_loss / lose
                p_above -= win * p_at
        yield Edge(wins, usual[0], p_settled, p_at, p_above)

    def results(self) -> Iterator[tuple[int, int, int]]:
        """Every number of wins and of settled rounds, with its ways in `cases ** rounds`."""
        rounds = self.rounds
        win, lose, push = (int(p * self.cases) for p in (self.p_win, self.p_lose, 1 - self.p_settled))
        size = (rounds + 1) * (rounds // 2 + 1 if push else 1) * (40 + rounds * self.cases.bit_length() // 16)
        _afford(size, "the risk is too near the true chance to tell them apart except by counting, which")
        for settled in range(0 if push else rounds, rounds + 1):
            ways = math.comb(rounds, settled) * push ** (rounds - settled) * win**settled
            for wins in range(settled, -1, -1):
                yield wins, settled, ways
                ways = ways * wins * lose // ((settled - wins + 1) * win)

    def _at_most(self, share: Fraction) -> Decimal:
        """Chernoff's bound on the chance of passing a share."""
        if share <= (mean := self.mean_share):
            return Decimal(1)
        divergence = sum(real(s) * real(s / p).ln() for s, p in ((share, mean), (1 - share, 1 - mean)))
        return (real(1 - self.p_settled) + real(self.p_settled) * Decimal(-divergence).exp()) ** self.rounds


def _afford(steps: int, what: str, times: int = 1) -> None:
    """Refuse at once if work that will be done so many `times` is past the limit."""
    meter().check("steps", steps * times, what + " takes {} steps of work", "Ask for fewer rounds.")
    meter().spend(steps)
