"""The table `distribution` of a forecast: each net at the end of play, with its chance."""

from __future__ import annotations

import math
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from decimal import localcontext
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from oddsmith.advice import advice_in, joined, worded
from oddsmith.errors import LimitError
from oddsmith.forecasting import players
from oddsmith.forecasting.endings import ExactTotal, PlayEnding, UnlistedTotal
from oddsmith.forecasting.outlooks import ADVICE, Outlook
from oddsmith.forecasting.plans import Plan
from oddsmith.forecasting.scales import Amount, LinearScale, Listing, PointScale
from oddsmith.limits import meter, metered
from oddsmith.presentation.bounds import SizeNote
from oddsmith.presentation.json_form import Json, JsonRows, flat, put
from oddsmith.probability.distribution import Distribution
from oddsmith.probability.floats.estimates import EPSILON, FAINT, TOLERANCE
from oddsmith.probability.floats.listings import FloatDistribution
from oddsmith.probability.numbers import WIDE, Bound, real, significant
from oddsmith.probability.sampled import Sampled
from oddsmith.questions.forecast.sampled import chances_up_to, roughly

if TYPE_CHECKING:
    from oddsmith.questions.forecast.results import ForecastFigures
    from oddsmith.questions.nets.sampled import SampledNet

_ROW_BYTES = 1_200
_CLEAR_OF_FFT_ERROR = 100


@contextmanager
def ending_of(forecast: ForecastFigures) -> Iterator[PlayEnding]:
    """The forecast's ending, inside the limits and the decimal context that more work on it needs."""
    if forecast._ending is None or isinstance(forecast._ending.total, UnlistedTotal):
        note = forecast.player.notes["p_ahead"]
        cause = worded(note, lambda _: "").removesuffix(".")
        raise LimitError(f"the distribution is {cause}", joined("\n", advice_in(note)))
    with metered(forecast._limits), localcontext(WIDE):
        yield forecast._ending


def listing_of(ending: PlayEnding) -> FloatDistribution:
    """The distribution in floats. It is refused if its error is over the tolerance."""
    if (listing := ending.total.listing).absolute_error > TOLERANCE:
        raise LimitError("the distribution is out of reach within the limit on steps", ADVICE)
    return listing


def significant_rows(listing: FloatDistribution) -> NDArray[np.bool_]:
    """Which rows have a chance too large to be mere rounding error."""
    return listing.chances > max(_CLEAR_OF_FFT_ERROR * listing.fft_error, float(FAINT))


def rows_of(forecast: ForecastFigures) -> list[dict[str, Any]]:
    """The table's rows: in fractions if the forecast is exact, and otherwise in floats."""
    with ending_of(forecast) as ending:
        amounts = ["net"] if forecast.bankroll is None else ["net", "wealth"]
        if forecast._exact and isinstance(ending.total, ExactTotal) and isinstance(ending.scale, LinearScale):
            rows = _exact_rows(ending.total.distribution, ending.scale, amounts)
        else:
            rows = _float_rows(listing_of(ending), ending.scale, amounts, forecast)
    return flat((({}, row) for row in rows), exact=forecast._exact)


def _exact_rows(points: Distribution, scale: LinearScale, amounts: list[str]) -> list[Json]:
    meter().reserve(len(points.values) * (_ROW_BYTES + 2 * points.denominator.bit_length()), "these rows")
    values, *shares = zip(*points.ladder(), strict=True)
    rows = JsonRows(len(values), exact=True)
    for name in amounts:
        rows.put_values(name, [getattr(scale, name)(value) for value in values])
    for name, column in zip(("probability", "at_least", "at_most"), shares, strict=True):
        rows.put_shares(name, column, points.denominator)
    return rows.done()


def _float_rows(
    whole: FloatDistribution, scale: PointScale, amounts: list[str], forecast: ForecastFigures
) -> list[Json]:
    """The rows in floats. One that stands for a rounded value or a tail mass has its range as bounds."""
    rows, tail_masses = (
        np.flatnonzero(significant_rows(whole)).tolist(),
        [tail for tail in whole.tail_masses if tail.chance],
    )
    meter().reserve(len(rows) * _ROW_BYTES * (4 if forecast.sample else 1), "the rows of this distribution")
    # Each tail mass takes its place among the rows by its lowest value.
    tail_masses.sort(key=lambda tail: tail.low)
    places = [whole.rows_to(tail.low, inclusive=False) for tail in tail_masses]
    chances = np.insert(whole.chances, places, [tail.chance for tail in tail_masses])
    at_least, at_most = np.minimum([np.cumsum(chances[::-1])[::-1], np.cumsum(chances)], 1)
    ranges: dict[int, tuple[Bound, Bound]] = {place + i: tail_masses[i][1:] for i, place in enumerate(places)}
    points: dict[int, Bound] = {i: low for i, (low, high) in ranges.items() if low == high}
    for row in rows:
        points[position := row + bisect_right(places, row)] = point = whole.value(row)
        ranges[position] = (
            max(point - whole.value_error, whole.least),
            min(point + whole.value_error, whole.most),
        )
    error = max(whole.error + whole.relative_error, EPSILON * len(whole))
    error_bound = float(significant(1.1 * error, 2))
    found = []
    for position, (low, high) in sorted(ranges.items()):
        made: Json = {}
        for name in amounts:
            money = getattr(scale, name)
            _put(made, name, money(points[position]) if position in points else None)
            if low != high:
                made.setdefault("bounds", {})[name] = [_finite(money(low)), _finite(money(high))]
        made |= {"probability": float(chances[position]), "at_least": float(at_least[position])}
        found.append(made | {"at_most": float(at_most[position]), "error_bound": error_bound})
    if forecast._sampled and forecast._plan:
        tops = [scale.wealth(points.get(row, ranges[row][0])) for row in sorted(ranges)]
        _mark_as_sampled(found, tops, forecast._sampled, forecast._plan)
    return found


def _mark_as_sampled(rows: list[Json], tops: list[Amount], net: SampledNet, plan: Plan) -> None:
    """Give each chance its interval, in place of an error bound. `tops` has the wealth of each row."""
    at_most = np.array(
        [
            list(chances_up_to(_listing_under(replace(plan, net=x), net), tops))
            for x in net.rivals.distributions
        ]
    )
    chances = np.diff(at_most, prepend=0)
    for name, column in {
        "probability": chances,
        "at_least": 1 - at_most + chances,
        "at_most": at_most,
    }.items():
        lows, highs = net.rivals.interval([row[name] for row in rows], list(column), is_chance=True)
        for row, low, high in zip(rows, lows.tolist(), highs.tolist(), strict=True):
            put(row, name, Sampled(row[name], low, high, net.sampling))
    for row in rows:
        del row["error_bound"]


def _listing_under(plan: Plan, net: SampledNet) -> Listing:
    with roughly(net, is_rival=True):
        players.chances(outlook := Outlook(plan))
        if outlook.ending is None:
            raise LimitError("the distribution is out of reach within the limit on steps", ADVICE)
        return listing_of(outlook.ending), outlook.ending.scale.wealth


def _put(row: Json, name: str, amount: Amount | None) -> None:
    """Set an amount in a row, with a note of its size if a float cannot hold it."""
    row[name] = number = None if amount is None else _finite(amount)
    if amount and (number is None or abs(number) < FAINT):
        row[name] = number and 0
        size = real(amount)
        row.setdefault("notes", {})[name] = (
            SizeNote(size) if size.is_finite() else "-" * (size < 0) + "infinity"
        )


def _finite(amount: Amount) -> float | None:
    """The amount as a JSON number, or None if it is too large for a float."""
    try:
        number = float(amount)
    except OverflowError:
        return None
    return (
        None if math.isinf(number) else int(number) if number.is_integer() and abs(number) < 2**53 else number
    )
