"""The whole distribution at the end of play, as rows."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import localcontext
from typing import TYPE_CHECKING, Any

import numpy as np

from oddsmith.analysis.encoding import Json, JsonRows, flat
from oddsmith.errors import LimitError
from oddsmith.forecasting.endings import Ending, Exact
from oddsmith.forecasting.outlooks import ADVICE
from oddsmith.forecasting.scales import Amount, Linear, Scale
from oddsmith.limits import meter, metered
from oddsmith.numerics.estimates import FAINT, TOLERANCE, WIDE, real
from oddsmith.numerics.listings import Listing, shifted
from oddsmith.probability.distribution import Distribution
from oddsmith.probability.numbers import Bound

if TYPE_CHECKING:
    from oddsmith.analysis.forecasts.results import Forecast

_ROW_BYTES = 1_200
_CLEAR_OF_FUZZ = 100


@contextmanager
def ending_of(forecast: Forecast) -> Iterator[Ending]:
    """How play ends, with all set for more work on it."""
    if forecast._ending is None:
        raise LimitError(f"the distribution is {forecast.player.notes['p_ahead']}")
    with metered(forecast._limits), localcontext(WIDE):
        yield forecast._ending


def heard(ending: Ending) -> Listing:
    """The listing, less the rows that rounding may have made up."""
    listing = ending.total.listing
    if listing.doubt > TOLERANCE:
        raise LimitError("the distribution is out of reach within the limit on steps", ADVICE)
    return listing.only(listing.chances > max(_CLEAR_OF_FUZZ * listing.fuzz, float(FAINT)))


def rows_of(forecast: Forecast) -> list[dict[str, Any]]:
    with ending_of(forecast) as ending:
        amounts = ["net"] if forecast.bankroll is None else ["net", "wealth"]
        if forecast._exact and isinstance(ending.total, Exact) and isinstance(ending.scale, Linear):
            rows = _exact_rows(ending.total.distribution, ending.scale, amounts)
        else:
            rows = _float_rows(heard(ending), ending.scale, amounts)
    return flat((({}, row) for row in rows), exact=forecast._exact)


def _exact_rows(points: Distribution, scale: Linear, amounts: list[str]) -> list[Json]:
    meter().reserve(len(points.values) * (_ROW_BYTES + 2 * points.denominator.bit_length()), "these rows")
    values, *shares = zip(*points.ladder(), strict=True)
    rows = JsonRows(len(values), exact=True)
    for name in amounts:
        rows.put_values(name, [getattr(scale, name)(value) for value in values])
    for name, column in zip(("probability", "at_least", "at_most"), shares, strict=True):
        rows.put_shares(name, column, points.denominator)
    return rows.done()


def _float_rows(listing: Listing, scale: Scale, amounts: list[str]) -> list[Json]:
    """A row that stands for a range of results, rounded or lumped, has that range as its bounds."""
    meter().reserve(len(listing) * _ROW_BYTES, "the rows of this distribution")
    slack = listing.slack
    ranges: list[tuple[Bound, Bound, Bound | None, float]] = [
        (point - slack, point + slack, point, chance)
        for point, chance in zip(listing.values(), listing.chances.tolist(), strict=True)
    ]
    ranges += [
        (x.low, x.high, x.low if x.low == x.high else None, x.chance) for x in listing.lumps if x.chance
    ]
    ranges.sort(key=lambda row: row[0])
    chances = np.array([row[3] for row in ranges])
    running = np.minimum([np.cumsum(chances[::-1])[::-1], np.cumsum(chances)], 1).T.tolist()
    rows = []
    for (low, high, point, chance), (at_least, at_most) in zip(ranges, running, strict=True):
        row: Json = {}
        for name in amounts:
            money = getattr(scale, name)
            _put(row, name, None if point is None else money(point))
            if low != high:
                ends = max(low, listing.least), min(shifted(high, 0), listing.most)
                row.setdefault("bounds", {})[name] = [_finite(money(end)) for end in ends]
        rows.append(row | {"probability": chance, "at_least": at_least, "at_most": at_most})
    return rows


def _put(row: Json, name: str, amount: Amount | None) -> None:
    row[name] = number = None if amount is None else _finite(amount)
    if amount and (number is None or abs(number) < FAINT):
        row[name] = number and 0
        row.setdefault("notes", {})[name] = f"{real(amount):.2e}".replace("+", "").lower()


def _finite(amount: Amount) -> float | None:
    try:
        number = float(amount)
    except OverflowError:
        return None
    return (
        None if math.isinf(number) else int(number) if number.is_integer() and abs(number) < 2**53 else number
    )
