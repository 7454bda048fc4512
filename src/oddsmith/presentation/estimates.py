"""Estimated figures as users get them: floats if right to nine digits, and otherwise with bounds."""

from __future__ import annotations

import math
import sys
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from oddsmith.model.values import Table
from oddsmith.presentation.bounds import Bounds, SizeNote, is_rough
from oddsmith.presentation.kinds import FigureKind, kind_of
from oddsmith.probability.figures import Approximate, Missing
from oddsmith.probability.floats.estimates import FAINT, TOLERANCE, Estimate, Known, Tie, real

_LARGEST = Decimal(sys.float_info.max)
_WIDEST, _LAST_DIGITS = Decimal("0.05"), Decimal("1e-15")


@dataclass(frozen=True)
class _TooRough(Missing):
    bounds: Bounds | None
    """None if a float cannot hold them."""


def is_chance(name: str) -> bool:
    return kind_of(name) is FigureKind.CHANCE


def within_tolerance(figures: Mapping[str, Known | Missing], advice: str) -> dict[str, Known | Missing]:
    """Leave out each chance that may be too far off, and each amount whose bounds say too little.

    An amount is measured against the largest that is beside it, since one near 0 has no size of its own.
    """
    estimates = {name: x for name, x in figures.items() if isinstance(x, Estimate)}
    sizes = [max(x.low, -x.high) for name, x in estimates.items() if not is_chance(name)]
    sizes += [abs(real(x)) for x in figures.values() if isinstance(x, Fraction)]
    kept = dict(figures)
    for name, figure in estimates.items():
        widest = TOLERANCE if is_chance(name) else max(_WIDEST * max(sizes), FAINT)
        if figure.error > widest and not isinstance(figure, Tie):
            bounds = _bounds(name, figure) if max(-figure.low, figure.high) <= _LARGEST else None
            lies = f"out of reach: it lies between {figure.low:.4g} and {figure.high:.4g}"
            kept[name] = _TooRough(f"{lies}. " + advice, bounds)
    return kept


def floated(
    figures: Mapping[str, Known | Missing], *, exact: bool = False, judged: bool = False
) -> dict[str, Any]:
    """The arguments for a `Record`. Fractions stay as they are if `exact`.

    A figure that is too rough to use is None. They are `judged` if `within_tolerance` has seen to that.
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


def _bounds(name: str, estimate: Estimate) -> Bounds:
    """As floats that do not cut into the range."""
    low = max(math.nextafter(estimate.low, -math.inf), -sys.float_info.max) if estimate.low else 0.0
    high = min(math.nextafter(estimate.high, math.inf), sys.float_info.max) if estimate.high else 0.0
    return Bounds(*map(Fraction, (max(low, 0.0), min(high, 1.0)) if is_chance(name) else (low, high)))


def _public(figure: Known | Missing, exact: bool, name: str) -> tuple[Any, str]:
    is_a_chance, is_a_quantile = is_chance(name), _is_quantile(name)
    if isinstance(figure, Missing):
        return None, figure.reason
    if exact and isinstance(figure, Fraction):
        return figure, ""
    estimate = Estimate.of(figure)
    size = max(-estimate.low, estimate.high)
    if size > _LARGEST:
        return None, SizeNote(estimate.value)
    if 0 < size < FAINT:
        has_three_digits = estimate.error < abs(estimate.value) / 1_000
        return 0.0, SizeNote(estimate.value if has_three_digits else None)
    if not estimate.is_sharp or (is_a_quantile and estimate.error > _LAST_DIGITS * size):
        return Approximate(Fraction(float(estimate.value)), *_bounds(name, estimate)), ""
    is_in_doubt = is_a_chance and (figure < 1 if isinstance(figure, Fraction) else figure.low < 1)
    return min(float(estimate.value), math.nextafter(1, 0) if is_in_doubt else math.inf) + 0.0, ""


def size_note(figure: Decimal) -> str:
    """What stands for a figure outside a float's range: "1.13e579"."""
    return SizeNote(figure)
