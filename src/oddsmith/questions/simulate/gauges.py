"""Showing a mean, and the figure that it is compared with, as finely as the sample can tell them apart."""

from __future__ import annotations

import math
from dataclasses import dataclass
from fractions import Fraction

from oddsmith.presentation.charts.units import in_currency
from oddsmith.presentation.numbers import Money, Shown, percent, read
from oddsmith.presentation.records import Record
from oddsmith.probability.figures import Approximate

_FINEST = 1e-13


@dataclass(frozen=True)
class Gauge:
    """It writes figures to the second digit of a standard error, where that is finer than usual."""

    error: Shown
    money: Money
    stake: Fraction = Fraction(1)

    @classmethod
    def of(cls, record: Record, money: Money, stake: Fraction = Fraction(1)) -> Gauge:
        return cls(read(record, "standard_error"), money, stake)

    def amount(self, figure: Shown, *, signed: bool = False) -> str:
        if isinstance(figure, Approximate):
            return f"≈{self.amount(figure.value, signed=signed)}"
        if not isinstance(figure, float | Fraction) or not (text := self._digits(figure, Fraction(1))):
            return self.money(figure, signed=signed)
        return ("−" if figure < 0 else "+" * (signed and figure > 0)) + in_currency(self.money.currency, text)

    def share(self, figure: Shown) -> str:
        """A figure that is an amount over the stake, as a percentage."""
        if isinstance(figure, Approximate):
            return f"≈{self.share(figure.value)}"
        if not isinstance(figure, float | Fraction) or not (
            text := self._digits(100 * figure, 100 / self.stake)
        ):
            return percent(figure)
        return f"{'−' * (figure < 0)}{text}%"

    def _digits(self, figure: float | Fraction, scale: Fraction) -> str:
        if not isinstance(self.error, float | Fraction):
            return ""
        error, size = Fraction(self.error) * scale, abs(Fraction(figure))
        if not max(size, Fraction(1)) * Fraction(_FINEST) < error < min(size / 10, Fraction(1)):
            return ""
        return f"{float(size):,.{1 - math.floor(math.log10(error))}f}"
