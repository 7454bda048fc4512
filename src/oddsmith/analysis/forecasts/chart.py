"""The chart of how play ends."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import TYPE_CHECKING

import numpy as np

from oddsmith.analysis.forecasts.distribution import ending_of, heard
from oddsmith.analysis.forecasts.sentences import setting
from oddsmith.analysis.wording import Money, Shown, central, chance, counted, read
from oddsmith.charts.description import Axis, Bars, Description, Mark, Panel, Reference, Stems
from oddsmith.charts.palette import BLUE, GREY, VERMILION
from oddsmith.charts.units import PERCENT, Unit
from oddsmith.errors import UsageError
from oddsmith.forecasting.scales import Linear, Scale
from oddsmith.numerics.estimates import real
from oddsmith.numerics.listings import Floats, Listing
from oddsmith.probability.numbers import magnitude

if TYPE_CHECKING:
    from oddsmith.analysis.forecasts.results import Forecast

_TAIL, _LONG_TAIL = 1e-5, 5e-3
_MOST_BARS, _FEW = 120, 40
_FURTHEST_MARK = 2
"""A line further from the bars than this many times their width would squash them."""
_SIDES = (("behind", VERMILION), ("even", GREY), ("ahead", BLUE))


@dataclass(frozen=True)
class _Shown:
    """The rows that are drawn."""

    xs: Floats
    chances: Floats
    sides: Floats
    """0 for behind, 1 for even and 2 for ahead."""
    even_at: float


def distribution_chart(forecast: Forecast) -> Description:
    is_log, money = forecast.share is not None, Money(forecast.currency)
    with ending_of(forecast) as ending:
        shown = _shown(heard(ending), ending.scale, is_log)
        lines = list(_lines(forecast, shown.even_at, is_log, money))
    if not len(shown.xs):
        raise UsageError("there is nothing to draw: no player ends with an amount that the axis can show")
    reach = _FURTHEST_MARK * np.ptp(shown.xs) or math.inf
    near = [line for line in lines if shown.xs[0] - reach <= line.x <= shown.xs[-1] + reach]
    notes = [f"{line.label} is off the scale." for line in lines if line not in near]
    if (left_out := 1 - float(shown.chances.sum())) > 10 * _TAIL:
        example = ", such as ruin," * (is_log and bool(forecast.player.p_ruin))
        notes.append(f"Results off the scale{example} have a chance of {chance(left_out)}.")
    marks, width = _bars(shown, forecast)
    if width:
        notes.append(f"Each bar covers {_factor(width) if is_log else money(float(f'{width:.4g}'))}.")
    unit = f" ({forecast.currency})" if forecast.currency else ""
    x = Axis(
        f"Wealth at the end{unit}, log scale" if is_log else f"Net at the end{unit}",
        Unit(forecast.currency),
        log=is_log,
    )
    when = f"after {counted(forecast.rounds, 'round')}" if forecast.rounds else "in the end"
    panel = Panel(x, Axis("Chance", PERCENT), [*marks, *near])
    return Description(f"{forecast._title}: where a player stands {when}", [panel], setting(forecast), notes)


def _factor(decades: float) -> str:
    return f"a factor of {10**decades:.4g}" if decades < 4 else f"about {decades:,.0f} powers of ten"


def _shown(listing: Listing, scale: Scale, is_log: bool) -> _Shown:
    """All but the far tails, and all but the near ones too where they would take up most of the chart."""

    def within(tail: float) -> tuple[int, int]:
        first, last = listing.running.searchsorted([tail, listing.running[-1] - tail])
        return int(min(first, last)), int(max(first, min(last, len(listing) - 1)))

    if len(listing) > _FEW:
        wide, narrow = within(_TAIL), within(_LONG_TAIL)
        spread = listing.value(narrow[1]) - listing.value(narrow[0])
        ends = [
            w if magnitude(listing.value(w) - listing.value(n)) <= spread else n
            for w, n in zip(wide, narrow, strict=True)
        ]
        listing = listing.only(slice(ends[0], ends[1] + 1))
    behind, even = (listing.rows_to(0, inclusive=inclusive) for inclusive in (False, True))
    sides = np.repeat([0.0, 1.0, 2.0], [behind, even - behind, len(listing) - even])
    if is_log:
        xs, even_at = scale.log_wealths(listing) / math.log(10), float(real(scale.bankroll).log10())
    else:
        assert isinstance(scale, Linear)
        xs, even_at = listing.offsets(listing.place_of(0), 1 / Fraction(scale.unit * listing.step)), 0.0
    drawable = np.isfinite(xs)
    return _Shown(xs[drawable], listing.chances[drawable], sides[drawable], even_at)


def _bars(shown: _Shown, forecast: Forecast) -> tuple[list[Mark], float]:
    """The marks, and the width of a bar if several results share one."""
    xs, gaps = shown.xs, np.diff(shown.xs)
    finest = float(gaps[gaps > 0].min()) if gaps.any() else math.inf
    span = float(xs[-1] - xs[0])
    is_regular = (
        bool(np.allclose(gaps / finest, np.rint(gaps / finest), atol=1e-3, rtol=0)) and span / finest < 1e9
    )
    together = math.ceil(span / finest / _MOST_BARS) if span else 0
    width = 0.0
    if len(xs) > _FEW and together > 1:
        width = together * finest if is_regular else span / _MOST_BARS
    marks: list[Mark] = []
    for side, (name, colour) in enumerate(_SIDES):
        own, chances = xs[shown.sides == side], shown.chances[shown.sides == side]
        if not len(own):
            continue
        label = f"{name.capitalize()}: {chance(read(forecast.player, f'p_{name}'))}"
        if width and side != 1:
            # Bars run outwards from break-even, so that none mixes winners with losers.
            edge = own[-1 if side == 0 else 0] - (side - 1) * finest / 2 if is_regular else shown.even_at
            bars, rows = np.unique(np.floor((own - edge) / width), return_inverse=True)
            centres, heights = edge + (bars + 0.5) * width, np.bincount(rows, chances)
            marks.append(Bars(label, centres.tolist(), heights.tolist(), width, colour=colour))
        elif width or together != 1 or len(xs) < 4:
            marks.append(Stems(label, own.tolist(), chances.tolist(), colour=colour))
        else:
            marks.append(Bars(label, own.tolist(), chances.tolist(), 0.85 * finest, colour=colour))
    return marks, width


def _lines(forecast: Forecast, even_at: float, is_log: bool, money: Money) -> Iterator[Reference]:
    def place(amount: Shown) -> float:
        number = real(central(amount))
        return float(number.log10() if is_log else number)

    for name in ("mean", "median"):
        if (amount := read(forecast.player, f"{name}_{'wealth' if is_log else 'net'}")) is not None:
            yield Reference(f"{name.capitalize()} {money(amount, signed=not is_log)}", place(amount))
    yield Reference(f"Break-even {money(forecast.bankroll)}" if is_log else "Break-even", even_at)
