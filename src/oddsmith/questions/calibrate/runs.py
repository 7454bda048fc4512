"""The chance that a player wins more than a given share of the settled rounds in a run: a trinomial tail.

A round is settled if it is won or lost, and otherwise is a push. At odds of x to 1 the house is behind when x
× wins > losses, which is when that share passes 1 / (1 + x). A short run is counted in fractions. For a long
one, a binomial tail is summed over each likely number of settled rounds, with a bound on the error.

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
from oddsmith.probability.figures import Approximate
from oddsmith.probability.floats.estimates import FAINT, Known, around, has_nine_digits
from oddsmith.probability.numbers import real
from oddsmith.questions.calibrate import binomial

NEGLIGIBLE = Decimal("1e-15")
"""Numbers of pushes are left out if together they are this much rarer than the chance that is sought."""

_EXACT_DIGITS = 100
_STEPS_PER_COUNT = 40
_TOO_SMALL = Approximate(Decimal(0), Decimal(0), FAINT / 2)


class WinCutoff(NamedTuple):
    """For one number of settled rounds, the most wins that do not pass a share."""

    wins: int
    settled: int
    p_settled: Decimal
    """The chance of this number of settled rounds."""
    p_at: Decimal
    p_above: Decimal
    """Given that number, `p_at` is the chance of exactly `wins`, and this is the chance of more."""


@dataclass(frozen=True)
class RunOfRounds:
    """Some independent rounds, each won, lost or pushed with the same chances."""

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
        """The common denominator of one round's chances."""
        return math.lcm(self.p_win.denominator, self.p_lose.denominator)

    @property
    def is_short(self) -> bool:
        """Whether its chances make fractions that are worth writing out."""
        return self.rounds * math.log10(self.cases) < _EXACT_DIGITS

    def chance_above(self, share: Fraction) -> Known:
        """The chance that the wins are more than this share of the settled rounds."""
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
        return found if has_nine_digits(found) else self.estimate_above(share, FAINT * NEGLIGIBLE)

    def estimate_above(self, share: Fraction, rare: Decimal) -> Approximate[Decimal]:
        """The same chance with error bounds, summed over `cutoffs`.

        Each cutoff's chance is derived from the one before, so its error is relative to the largest so far.
        """
        total = largest = scale = Decimal(0)
        for _, _, p_settled, _, p_above in self.cutoffs(share, rare):
            largest = max(largest, p_above)
            total += p_settled * p_above
            scale += p_settled * largest
        return around(total, scale * binomial.ERROR + self.left_out(rare)).clipped(0, 1)

    def left_out(self, rare: Decimal) -> Decimal:
        """A bound on the total chance of the numbers of settled rounds that `cutoffs` skips."""
        return rare * (self.p_settled < 1)

    def cutoffs(self, share: Fraction, rare: Decimal) -> Iterator[WinCutoff]:
        """The cutoff for each number of settled rounds, but for some whose total chance is under `rare`.

        Each comes from the last by a recurrence. They go from the most settled rounds to the fewest, so that
        a far tail grows along the way and does not lose its digits by cancellation.
        """
        usual, p = binomial.usual_wins(self.rounds, self.p_settled, rare), self.mean_share
        _afford(len(usual) * _STEPS_PER_COUNT, "allowing for the pushes in so many rounds", times=4)
        top, bottom = share.as_integer_ratio()
        wins = usual[-1] * top // bottom
        p_at, p_above = binomial.exactly(wins, usual[-1], p), binomial.more_than(wins, usual[-1], p)
        p_settled = binomial.exactly(usual[-1], self.rounds, self.p_settled) if usual[1:] else Decimal(1)
        win, lose, push_odds = real(p), real(1 - p), real(1 / self.p_settled - 1)
        for settled in reversed(usual[1:]):
            yield WinCutoff(wins, settled, p_settled, p_at, p_above)
            p_settled *= push_odds * settled / (self.rounds - settled + 1)
            p_at_by_a_loss = p_at * (settled - wins) / settled
            if wins * bottom > (settled - 1) * top:
                p_at, p_above, wins = p_at * wins / (win * settled), p_above + p_at_by_a_loss, wins - 1
            else:
                p_at = p_at_by_a_loss / lose
                p_above -= win * p_at
        yield WinCutoff(wins, usual[0], p_settled, p_at, p_above)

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
    """Charge `steps` to the meter. Refuse at once if doing that work so many `times` would pass the limit."""
    meter().check("steps", steps * times, what + " takes {} steps of work", "Ask for fewer rounds.")
    meter().spend(steps)
