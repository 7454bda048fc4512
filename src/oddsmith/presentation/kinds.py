"""The kind of each figure that is not a plain amount, which decides how its error is judged and shown.

A figure goes by the name of its field, which is also its key in JSON and means the same in every result.
A new chance, share or quantile must be listed here.
"""

from enum import Enum, auto


class FigureKind(Enum):
    CHANCE = auto()
    """The probability of a named event. Its error is judged absolutely, and its bounds lie within 0 to 1."""
    SHARE = auto()
    """A share of the stake, or of the rounds. Its error is judged absolutely, but it is not held to 0 to 1.

    The `probability` of a row is one, since `calibrate` moves it by some σ, which can take it past 1.
    """
    QUANTILE = auto()
    """A value that can really occur. If it may be one of several, it is always shown with its bounds."""
    AMOUNT = auto()
    """Anything else. Its error is judged against its size."""


_NAMES = {
    FigureKind.CHANCE: (
        *("p_win", "p_push", "p_lose", "p_value", "p_mistake", "implied", "fair"),
        *("p_ahead", "p_even", "p_behind", "p_ruin", "p_target", "p_stop", "p_beats_pool"),
        *("p_loses", "p_all_players_lose", "p_any_beats_pool", "p_house_behind", "p_beyond"),
    ),
    FigureKind.SHARE: (
        *("probability", "at_least", "at_most", "hit_frequency", "top_award_probability"),
        *("rtp", "observed_rtp", "expected_rtp"),
        *("edge", "house_edge", "house_edge_resolved", "element_of_risk"),
    ),
    FigureKind.QUANTILE: ("median", "median_net", "median_wealth", "quantiles", "wealth_quantiles"),
}
KINDS = {name: kind for kind, names in _NAMES.items() for name in names}


def kind_of(name: str) -> FigureKind:
    """The kind of a figure. One inside a table, such as "quantiles.0.05", has the kind of the table."""
    return KINDS.get(name.partition(".")[0], FigureKind.AMOUNT)
