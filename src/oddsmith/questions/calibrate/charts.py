"""The chart of `calibrate`: the distribution of the share of wins, over a normal curve with σ bands."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import localcontext
from fractions import Fraction
from functools import cached_property

from oddsmith.advice import Text, Tip
from oddsmith.errors import UsageError
from oddsmith.presentation.charts.description import (
    Axis,
    ChartMark,
    Description,
    Guide,
    Panel,
    Reference,
    Ribbon,
    Stems,
)
from oddsmith.presentation.charts.palette import BLUE, GREEN, INK, ORANGE, VERMILION
from oddsmith.presentation.numbers import PERCENT, chance, counted, read
from oddsmith.probability.figures import enclosure
from oddsmith.probability.numbers import WIDE, real
from oddsmith.questions.calibrate import binomial
from oddsmith.questions.calibrate.phrases import kinds, safe_odds, setting, to_one
from oddsmith.questions.calibrate.results import CalibratedWager, CalibrationFigures

_MOST_PANELS, _MOST_STEMS, _MOST_POINTS = 4, 70, 120
_REACH, _POINTS_PER_SD = 4, 20
_VISIBLE = 5e-4
"""A number of wins past the reach of the curve is drawn if it has this share of the greatest chance."""
_BAND_COLOURS = (GREEN, ORANGE, VERMILION)


@dataclass(frozen=True)
class _Bell:
    """The number of wins, and the normal curve with the same mean and sd."""

    rounds: int
    p: Fraction

    @cached_property
    def sd(self) -> float:
        return float(real(self.rounds * self.p * (1 - self.p)).sqrt())

    @property
    def is_to_scale(self) -> bool:
        """Whether the curve can be drawn at its true height.

        A very narrow one would rise above a chance of 1.
        """
        return self.sd * math.sqrt(math.tau) >= 1

    def share_at(self, sds: float) -> float:
        """The share of wins that is this many standard deviations above the mean."""
        return float(self.p) + sds * self.sd / self.rounds

    def curve(self, start: int, stop: int) -> tuple[list[float], list[float]]:
        """The xs and heights of the normal curve, from `start` to `stop` standard deviations."""
        peak = 1 / (self.sd * math.sqrt(math.tau)) if self.is_to_scale else 1
        sds = [i / _POINTS_PER_SD for i in range(start * _POINTS_PER_SD, stop * _POINTS_PER_SD + 1)]
        return [*map(self.share_at, sds)], [peak * math.exp(-z * z / 2) for z in sds]

    def chance_of(self, wins: int) -> float:
        return float(binomial.exactly(wins, self.rounds, self.p))

    @cached_property
    def counts(self) -> range:
        """The numbers of wins to draw: those under the curve, and any in a long tail that would show."""
        mean, reach = self.rounds * self.p, Fraction(_REACH * self.sd)
        low, high = max(math.ceil(mean - reach), 0), min(math.floor(mean + reach), self.rounds)
        if high - low < _MOST_POINTS:
            least = _VISIBLE * self.chance_of(round(mean))
            while low > 0 and self.chance_of(low - 1) > least:
                low -= 1
            while high < self.rounds and self.chance_of(high + 1) > least:
                high += 1
        return range(low, high + 1)


def bell_chart(calibration: CalibrationFigures) -> Description:
    shown, rounds = kinds(calibration, room=1), calibration.rounds
    with localcontext(WIDE):
        panels = [_panel(name, wager, rounds) for name, wager in shown[:_MOST_PANELS]]
        notes = [*_notes([wager for _, wager in shown[:_MOST_PANELS]], rounds)]
    if len(shown) > _MOST_PANELS:
        notes.append(Text(f"These are {_MOST_PANELS} of {len(shown)} different wagers. ", Tip.CHOOSE_A_WAGER))
    subtitle = f"The break-even odds at each σ, and what the house can afford {setting(calibration)}"
    return Description(f"{calibration.name}: the player's share of wins", panels, subtitle, notes)


def _bell_of(wager: CalibratedWager, rounds: int) -> _Bell:
    if wager.p_win is None:
        raise UsageError(f"there is no bell to draw: the chance of a win is {wager.notes['p_win']}")
    return _Bell(rounds, enclosure(wager.p_win).value)


def _panel(name: str, wager: CalibratedWager, rounds: int) -> Panel:
    bell = _bell_of(wager, rounds)
    label = "Normal curve" + " (not to scale)" * (not bell.is_to_scale)
    curve = Guide(label, *bell.curve(-_REACH, _REACH), colour=INK, dash="dash")
    return Panel(
        Axis(f"Share of wins in {counted(rounds, 'round')}", PERCENT),
        Axis("Chance of each number of wins", PERCENT, from_zero=True),
        [*_bands(bell), _true_chances(bell), curve, *_lines(bell, wager)],
        title=f"{name}: pays {to_one(wager.odds, rounds)}; the house can afford {safe_odds(wager, rounds)}",
    )


def _true_chances(bell: _Bell) -> ChartMark:
    """A stem for each number of wins, or a line if they are many."""
    counts = bell.counts[:: math.ceil(len(bell.counts) / _MOST_POINTS)]
    kind = Stems if len(bell.counts) <= _MOST_STEMS else Guide
    shares = [wins / bell.rounds for wins in counts]
    return kind("True chance (binomial)", shares, [*map(bell.chance_of, counts)], colour=BLUE)


def _bands(bell: _Bell) -> Iterator[Ribbon]:
    for k, colour in enumerate(_BAND_COLOURS, 1):
        stretches = [("Within 1σ", -1, 1)] if k == 1 else [(f"{k - 1}σ to {k}σ", k - 1, k), ("", -k, 1 - k)]
        for label, start, stop in stretches:
            xs, heights = bell.curve(start, stop)
            yield Ribbon(label, xs, [0] * len(xs), heights, colour)


def _lines(bell: _Bell, wager: CalibratedWager) -> Iterator[Reference]:
    """Vertical lines at the mean and at each σ, labelled with the odds that break even there."""
    yield Reference(f"Average: {to_one(wager.break_even_odds, bell.rounds)}", bell.share_at(0))
    for row in wager.sigma:
        odds = to_one(read(row, "break_even_odds"), bell.rounds) if row.valid else "not a probability"
        beyond = f", {chance(read(row, 'p_beyond'))} beyond" * row.valid
        yield Reference(f"+{row.k}σ: {odds}{beyond}", bell.share_at(row.k), is_faint=not row.valid)


def _notes(wagers: list[CalibratedWager], rounds: int) -> Iterator[str]:
    bells = [_bell_of(wager, rounds) for wager in wagers]
    yield "Beyond is the true chance of a higher share of wins."
    if any(bell.share_at(-3) < 0 or bell.share_at(3) > 1 for bell in bells):
        yield (
            "No share can be under 0% or over 100%, so the normal curve fits badly over so few rounds. "
            "The swing shrinks as 1/√N."
        )
    if any(len(bell.counts) == 1 for bell in bells):
        yield "Where there is one stem, any other number of wins is too rare to show."
