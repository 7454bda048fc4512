"""The words and the unit for a figure, from its dotted name (`show`), such as "player.p_ahead"."""

from __future__ import annotations

import re
from collections.abc import Callable
from fractions import Fraction
from typing import Literal, TypeAlias

from oddsmith.presentation.numbers import (
    Money,
    Shown,
    chance_numeral,
    decimal_numeral,
    percent,
    percent_numeral,
)
from oddsmith.presentation.numerals import Numeral
from oddsmith.questions.forecast.tracks import MONEY

FigureUnit: TypeAlias = Literal["share", "money", "number"]

_CHANCES = {
    "p_ahead": "chance of ending ahead",
    "p_even": "chance of ending even",
    "p_behind": "chance of ending behind",
    "p_ruin": "chance of ruin",
    "p_target": "chance of reaching the target",
    "p_stop": "chance that a stop ends the play",
    "p_beats_pool": "chance of beating the pool",
    "p_loses": "chance that the house loses",
    "p_all_players_lose": "chance that every player loses",
    "p_any_beats_pool": "chance that someone beats the pool",
    "p_win": "chance of a win",
    "p_push": "chance of a push",
    "p_lose": "chance of a loss",
    "top_award_probability": "chance of the top award",
    "at_least": "chance of at least the value",
    "at_most": "chance of at most the value",
}
_SHARES = _CHANCES | {
    "house_edge": "house edge",
    "house_edge_resolved": "house edge without pushes",
    "rtp": "return to player",
    "element_of_risk": "element of risk",
    "hit_frequency": "hit frequency",
    "kelly_fraction": "Kelly fraction",
    "probability": "probability",
}
_CHANCE_OF_A_VALUE = r"(.*)distribution\.(probability|at_least|at_most)\.(.+)"
TRACK_FIGURE = re.compile(
    r"tracks\.(.+?)\.(mean|median|variance|sd|quantiles\.0\.\d+|distribution\.(?:probability|at_least|at_most)\..+)"
)
"""Its groups are the track's text and the figure."""
_RELATIONS = {"probability": "", "at_least": "at least ", "at_most": "at most "}
_MONEY = {
    *("mean_net", "median_net", "sd_net", "mean_wealth", "median_wealth", "expected_value", "stake"),
    *("best_net", "worst_net", "net", "prize", "total", "contribution", "sd", "long_run_sd", "mean"),
    *("top_award", "pay"),
}
_WORDS = {
    "sd": "standard deviation",
    "long_run_sd": "long-run standard deviation",
    "sd_net": "standard deviation of the net",
    "rate": "mean log growth in a round",
    "geometric_mean": "geometric mean growth in a round",
    "arithmetic_mean": "mean growth in a round",
    "kelly_rate": "log growth at the Kelly fraction",
    "hit_one_in": "number of rounds for each hit",
    "top_award_one_in": "number of rounds for each top award",
    "hits": "number of hits",
    "one_in": "1-in figure",
    "mean_wins": "mean number of wins",
    "sd_wins": "standard deviation of the wins",
    "wins_to_be_ahead": "number of wins to be ahead",
    "wins_to_beat_pool": "number of wins to beat the pool",
    "ahead": "bound on the wins to be ahead",
    "beats_pool": "bound on the wins to beat the pool",
}


def described(show: str) -> tuple[str, FigureUnit]:
    """The figure's name in words, and whether it is a share, money or a plain number.

    >>> described("player.p_ahead")
    ('chance of ending ahead', 'share')
    >>> described("measures.total.mean")
    ('mean of total', 'number')
    """
    section, key = show.partition(".")[0], show.rpartition(".")[2]
    if asked := re.fullmatch(_CHANCE_OF_A_VALUE, show):
        what = asked[1].partition(".")[2].rstrip(".") if section in ("measures", "tracks") else "the net"
        return f"chance that {what} is {_RELATIONS[asked[2]]}{asked[3]}", "share"
    if tracked := TRACK_FIGURE.fullmatch(show):
        level = tracked[2].partition("quantiles.")[2]
        words = f"{percent(Fraction(level))} quantile" if level else _WORDS.get(key, key)
        return f"{words} of {tracked[1]}", "money" if tracked[1] in MONEY and key != "variance" else "number"
    kind: FigureUnit = (
        "share" if key in _SHARES else "money" if key in _MONEY and section != "measures" else "number"
    )
    words = _SHARES.get(key) or _WORDS.get(key) or key.replace("_", " ")
    if section in ("player", "house") and (level := show.partition("quantiles.")[2]):
        words = f"{percent(Fraction(level))} quantile of the {'wealth' if 'wealth' in show else 'net'}"
        kind = "money"
    if row := re.search(r"\bdistribution\.(-?\d+)\.", show):
        return f"{words} in row {row[1]} of the distribution (the first is row 0)", kind
    if section == "measures":
        return f"{words} of {show.removeprefix('measures.').rpartition('.')[0]}", kind
    if section == "reels":
        return (f"entry {show}" if key.isdecimal() else f"{words} of {show.rpartition('.')[0]}"), kind
    if section == "house" and kind == "money":
        return f"house's {words}", kind
    if row := re.search(r"\b((?:pays|parts|bands)\..+)\.", show):
        return f"{words} of {row[1]}", kind
    return f"{words} (normal approximation)" if section == "normal" and kind == "share" else words, kind


def is_chance(show: str) -> bool:
    """Whether the figure is presented as a chance: on an axis from 0, and as "1 in N" if it is small."""
    return show.rpartition(".")[2] in _CHANCES or re.fullmatch(_CHANCE_OF_A_VALUE, show) is not None


def writer(show: str, currency: str) -> Callable[[Shown], Numeral]:
    """How to write this figure for people."""
    _, kind = described(show)
    if kind == "share":
        return chance_numeral if is_chance(show) else percent_numeral
    return Money(currency).numeral if kind == "money" else decimal_numeral
