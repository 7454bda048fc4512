"""Estimated figures as users get them: floats if right to nine digits, and otherwise with bounds."""

from __future__ import annotations

import math
import sys
from collections.abc import Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from oddsmith.model.values import Table
from oddsmith.numerics.estimates import FAINT, TOLERANCE, Estimate, Known, Tie, real
from oddsmith.probability.figures import Approximate, Missing

_LARGEST = Decimal(sys.float_info.max)
_WIDEST, _LAST_DIGITS = Decimal("0.05"), Decimal("1e-15")


def is_chance(name: str) -> bool:
    return name.startswith("p_")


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
            kept[name] = Missing(
                f"out of reach: it lies between {figure.low:.4g} and {figure.high:.4g}. {advice}"
            )
    return kept


def floated(figures: Mapping[str, Known | Missing], *, exact: bool = False) -> dict[str, Any]:
    """The arguments for a `Record`. Fractions stay as they are if `exact`."""
    pairs = {name: _public(figure, exact, name) for name, figure in figures.items()}
    notes = Table({name: note for name, (_, note) in pairs.items() if note})
    return {name: figure for name, (figure, _) in pairs.items()} | {"notes": notes}


def _public(figure: Known | Missing, exact: bool, name: str) -> tuple[Any, str]:
    is_a_chance, is_a_quantile = is_chance(name), "quantiles" in name or name.startswith("median")
    if isinstance(figure, Missing):
        return None, figure.reason
    if exact and isinstance(figure, Fraction):
        return figure, ""
    estimate = Estimate.of(figure)
    size = max(-estimate.low, estimate.high)
    if size > _LARGEST:
        return None, size_note(estimate.value)
    if 0 < size < FAINT:
        return 0.0, size_note(estimate.value) if estimate.error < abs(
            estimate.value
        ) / 1_000 else "under 1e-300"
    if not estimate.is_sharp or (is_a_quantile and estimate.error > _LAST_DIGITS * size):
        low = math.nextafter(estimate.low, -math.inf) if estimate.low else 0.0
        high = math.nextafter(estimate.high, math.inf) if estimate.high else 0.0
        ends = (max(low, 0.0), min(high, 1.0)) if is_a_chance else (low, high)
        return Approximate(*map(Fraction, (float(estimate.value), *ends))), ""
    is_in_doubt = is_a_chance and (figure < 1 if isinstance(figure, Fraction) else figure.low < 1)
    return min(float(estimate.value), math.nextafter(1, 0) if is_in_doubt else math.inf) + 0.0, ""


def size_note(figure: Decimal) -> str:
    """What stands for a figure outside a float's range: "1.13e579"."""
    return f"{figure:.2e}".replace("+", "")
