"""A `Band` is one row of the table of wins by size."""

from dataclasses import dataclass
from fractions import Fraction

from oddsmith.presentation.records import Figure, Record


@dataclass(frozen=True, kw_only=True)
class Band(Record):
    """The rounds that return from `low` up to, but not including, `high` times the stake."""

    low: Fraction
    high: Fraction | None
    probability: Figure
    one_in: Figure
    rtp: Figure
