"""Turns figures that were computed in floating point, each with an error bound, into a record's fields.

A figure that is right to nine digits becomes a float, and a rougher one an `Approximate`. One that is too
rough to use becomes None with its bounds. One that no float can hold becomes None or 0, with a `SizeNote`.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal, localcontext
from fractions import Fraction
from typing import Any

from oddsmith.advice import OutOfReach
from oddsmith.model.values import Table
from oddsmith.presentation.bounds import Bounds, SizeNote, is_rough
from oddsmith.presentation.kinds import FigureKind, kind_of
from oddsmith.presentation.numbers import general
from oddsmith.probability.figures import Approximate, Missing, Quantity
from oddsmith.probability.floats.estimates import FAINT, Known, Tie, has_nine_digits, in_decimals, tolerance
from oddsmith.probability.numbers import WIDE, real

_LARGEST = Decimal(sys.float_info.max)
_WIDEST, _LAST_DIGITS = Decimal("0.05"), Decimal("1e-15")
"""An amount may be off by 5% of the largest beside it. A quantile off by more than rounding has bounds."""


@dataclass(frozen=True)
class _TooRough(Missing):
    """A figure that is left out because its error may be too large."""

    bounds: Bounds | None
    """None if a float cannot hold them."""


def is_chance(name: str) -> bool:
    """Whether the figure of this name is the probability of an event. See `kinds`."""
    return kind_of(name) is FigureKind.CHANCE


def within_tolerance(figures: Mapping[str, Known | Missing], advice: str) -> dict[str, Known | Missing]:
    """The figures, with each that may be too far off replaced by a `Missing` that ends in `advice`.

    A chance may be off by `tolerance()`. An amount may be off by a share of the largest amount among the
    figures, since a relative error means nothing for one that is near 0.
    """
    estimates = {name: x for name, x in figures.items() if isinstance(x, Approximate)}
    sizes = [max(x.low, -x.high) for name, x in estimates.items() if not is_chance(name)]
    sizes += [abs(real(x)) for x in figures.values() if isinstance(x, Fraction)]
    kept = dict(figures)
    for name, figure in estimates.items():
        widest = tolerance() if is_chance(name) else max(_WIDEST * max(sizes), FAINT)
        if figure.max_error > widest and not isinstance(figure, Tie):
            bounds = _bounds(name, figure) if max(-figure.low, figure.high) <= _LARGEST else None
            low, high = _end(figure.low, ROUND_FLOOR), _end(figure.high, ROUND_CEILING)
            lies = f"out of reach: it lies between {low} and {high}"
            kept[name] = _TooRough(OutOfReach(f"{lies}. " + advice), bounds)
    return kept


def _end(bound: Decimal, outwards: str) -> str:
    """One end of a range, to four digits. It is rounded `outwards`, so that it is still a bound."""
    with localcontext(WIDE, rounding=outwards):
        return general(bound, 4)


def float_fields(
    figures: Mapping[str, Quantity | Known | Decimal], *, exact: bool = False, judged: bool = False
) -> dict[str, Any]:
    """The keyword arguments of a `Record` that holds these figures. With `exact`, fractions are kept.

    A figure that is too rough to use (see `is_rough`) becomes None, unless it is a quantile. Pass `judged`
    to skip that test for figures that have been through `within_tolerance`.
    """
    made, notes, bounds = {}, {}, {}
    for name, known in figures.items():
        figure, note = _public(known, exact, name)
        if isinstance(known, _TooRough) and known.bounds:
            bounds[name] = known.bounds
        elif (
            isinstance(figure, Approximate) and not (judged or _is_quantile(name)) and is_rough(name, figure)
        ):
            bounds[name] = Bounds(figure.low, figure.high)
            figure, note = None, bounds[name].note
        made[name] = figure
        if note:
            notes[name] = note
    return made | {"notes": Table(notes), "bounds": Table(bounds)}


def _is_quantile(name: str) -> bool:
    return kind_of(name) is FigureKind.QUANTILE


def _bounds(name: str, estimate: Approximate[Decimal]) -> Bounds:
    """An estimate's bounds, rounded outwards to floats. Those of a chance are kept within 0 to 1."""
    low = max(math.nextafter(estimate.low, -math.inf), -sys.float_info.max) if estimate.low else 0.0
    high = min(math.nextafter(estimate.high, math.inf), sys.float_info.max) if estimate.high else 0.0
    return Bounds(*map(Fraction, (max(low, 0.0), min(high, 1.0)) if is_chance(name) else (low, high)))


def _public(figure: Quantity | Known | Decimal, exact: bool, name: str) -> tuple[Any, str]:
    """A figure as users get it, and its note or "". A chance that may be under 1 is never rounded to 1."""
    is_a_chance, is_a_quantile = is_chance(name), _is_quantile(name)
    if isinstance(figure, Missing):
        return None, figure.reason
    if exact and isinstance(figure, Fraction):
        return figure, ""
    estimate = in_decimals(figure)
    size = max(-estimate.low, estimate.high)
    if size > _LARGEST:
        return None, SizeNote(estimate.value)
    if 0 < size < FAINT:
        has_three_digits = estimate.max_error < abs(estimate.value) / 1_000
        return 0.0, SizeNote(estimate.value if has_three_digits else None)
    if not has_nine_digits(estimate) or (is_a_quantile and estimate.max_error > _LAST_DIGITS * size):
        return Approximate(Fraction(float(estimate.value)), *_bounds(name, estimate)), ""
    is_in_doubt = is_a_chance and (figure < 1 if isinstance(figure, Fraction) else estimate.low < 1)
    return min(float(estimate.value), math.nextafter(1, 0) if is_in_doubt else math.inf) + 0.0, ""
