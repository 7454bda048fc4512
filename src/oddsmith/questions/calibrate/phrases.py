"""Phrases that the text and the chart of `calibrate` share."""

from __future__ import annotations

import math
from collections import defaultdict
from fractions import Fraction

from oddsmith.errors import listed
from oddsmith.presentation.numbers import Shown, central, clipped, counted, decimal, percent, read
from oddsmith.probability.figures import Approximate
from oddsmith.questions.calibrate.results import CalibratedWager, CalibrationFigures


def kinds(calibration: CalibrationFigures, room: int) -> list[tuple[str, CalibratedWager]]:
    """The wagers to show, each with a name.

    If they are more than `room`, one stands for all on the same terms.
    """
    if len(wagers := calibration.wagers.values()) <= room:
        return [(clipped(wager.label), wager) for wager in wagers]
    alike = defaultdict(list)
    for wager in wagers:
        alike[wager.p_win, wager.p_lose, wager.winning_net, wager.losing_net].append(wager)
    return [(listed((clipped(w.label) for w in same), most=2), same[0]) for same in alike.values()]


def setting(calibration: CalibrationFigures) -> str:
    return f"over {counted(calibration.rounds, 'round')} with a risk of {percent(calibration.risk)}"


def digits_for(rounds: int) -> int:
    """Enough significant digits to show one standard deviation, which shrinks as 1/√N."""
    return max(4, len(str(rounds)) // 2 + 2)


def to_one(odds: Shown, rounds: int) -> str:
    return "–" if odds is None else f"{decimal(odds, digits_for(rounds))} to 1"


def safe_odds(wager: CalibratedWager, rounds: int) -> str:
    """The safe odds in words. They are rounded down, so that the odds as printed are safe too."""
    odds = wager.safe_odds
    if odds is None:
        return "any odds" if any_odds_are_safe(wager) else "unknown odds"
    if not (least := odds if isinstance(odds, Fraction) else odds.low):
        return "no odds"
    unit = Fraction(10) ** min(math.floor(math.log10(least)) + 1 - digits_for(rounds), -2)
    return to_one(least // unit * unit, rounds)


def any_odds_are_safe(wager: CalibratedWager) -> bool:
    return wager._any_odds_are_safe


def is_affordable(wager: CalibratedWager, risk: Fraction) -> bool:
    """Whether the odds that it pays now are safe."""
    if isinstance(wager.safe_odds, Fraction):
        return wager.odds <= wager.safe_odds
    behind = read(wager, "p_house_behind")
    return (behind.high if isinstance(behind, Approximate) else central(behind)) <= risk
