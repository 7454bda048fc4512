"""Reading the options of an audit: the layout of the logs, the confidence, and the rounding of payouts."""

from fractions import Fraction
from os import PathLike
from typing import Any, NamedTuple, TypeAlias

from oddsmith.errors import UsageError
from oddsmith.language.literals import scalar
from oddsmith.probability.numbers import is_number
from oddsmith.questions.options import amount_of
from oddsmith.tables.amounts import MARKS
from oddsmith.tables.frames import DataFrame
from oddsmith.tables.totals import LAST_ROWS

LogSource: TypeAlias = str | PathLike[str] | DataFrame

_LEAST_RISK = Fraction(1, 10**12)


class LogLayout(NamedTuple):
    """How the logs are written, as the user gave it."""

    stake_column: str
    payout_column: str
    net_column: str | None
    wagered_column: str | None
    decimal: str | None
    sheets: list[str]
    last_row: str | None

    @property
    def mark(self) -> str | None:
        """The decimal mark, if one was given."""
        if self.decimal not in (None, *MARKS, *MARKS.values()):
            raise UsageError(f'decimal must be "point" or "comma", not "{self.decimal}"')
        return self.decimal and MARKS.get(self.decimal, self.decimal)

    @property
    def ending(self) -> str | None:
        """What a last row is, if it could be a total or a round."""
        if (ending := self.last_row and str(self.last_row).lower()) not in (None, *LAST_ROWS):
            raise UsageError(f'the last row must be "total" or "round", not "{self.last_row}"')
        return ending


def confidence_of(raw: Any) -> Fraction:
    """The confidence level as a fraction.

    >>> confidence_of("99%")
    Fraction(99, 100)
    """
    if not is_number(share := scalar(raw)) or not Fraction(1, 2) <= share <= 1 - _LEAST_RISK:
        raise UsageError(
            f"confidence must be a share from 50% to just under 100%, not {raw}", "For example: 0.99 or 99%."
        )
    return Fraction(share)


def rounding_of(raw: Any) -> Fraction:
    """The coin: the amount to which payouts may have been rounded. 0 means that they were not."""
    if not 0 <= (coin := amount_of(raw, "rounding", positive=False)) <= 10**9:
        raise UsageError(f"rounding must be from 0 to 1e9, not {raw}", "For example: 0.01, 0.25 or 1.")
    return coin
