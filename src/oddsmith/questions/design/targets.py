"""The targets for a new pay table, read from the options of `design`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any

from oddsmith.advice import Text, Tip
from oddsmith.errors import UsageError
from oddsmith.model.values import show
from oddsmith.presentation.records import quantity
from oddsmith.probability.figures import Missing, enclosure
from oddsmith.questions.analyze.results import WagerResult
from oddsmith.questions.options import Written, amount_of, number_of
from oddsmith.questions.pricing.params import MEANT_AS_PERCENT

_EXAMPLE = Text(Tip.FORMS_OF_AN_RTP)
_FOREVER = Fraction(10**9)


@dataclass(frozen=True)
class Targets:
    """What the new table must achieve, the step of its pays, and how long to search."""

    low: Fraction
    high: Fraction
    """`low` and `high` are the ends of the range of RTP, and are included in it."""
    step: Fraction
    max_sd: Fraction | None
    required: Sequence[str]
    seconds: float

    @classmethod
    def of(
        cls, rtp: Any, step: Written, max_sd: Written, required: Sequence[str], seconds: Written
    ) -> Targets:
        written = rtp.split("..") if isinstance(rtp, str) else rtp if isinstance(rtp, Sequence) else [rtp]
        if len(written) not in (1, 2):
            raise UsageError(f"rtp must be a range with two ends, not {rtp}", _EXAMPLE)
        low, high = _share(written[0]), _share(written[-1])
        if low > high:
            raise UsageError(f"the range of rtp, {rtp}, is empty", "Put the lower end first.")
        cap = None if max_sd is None else _positive(max_sd, "max-sd")
        return cls(
            low,
            high,
            amount_of(step, "step"),
            cap,
            required,
            float(min(_positive(seconds, "time-limit"), _FOREVER)),
        )

    @property
    def range(self) -> str:
        return " to ".join(dict.fromkeys(f"{show(end * 100)}%" for end in (self.low, self.high)))

    def are_met_by(self, wager: WagerResult) -> bool:
        """Whether the return and the standard deviation are on target.

        One with bounds must be so all through them.
        """
        rtp, variance = quantity(wager, "rtp"), quantity(wager, "variance")
        if isinstance(rtp, Missing) or not self.low <= enclosure(rtp).low <= enclosure(rtp).high <= self.high:
            return False
        return self.max_sd is None or (
            not isinstance(variance, Missing) and enclosure(variance).high <= (self.max_sd * wager.stake) ** 2
        )


def _share(raw: Any) -> Fraction:
    if (share := number_of(text := raw.strip() if isinstance(raw, str) else raw)) is None:
        raise UsageError(f'"{text}" is not a return to player', _EXAMPLE)
    if share >= MEANT_AS_PERCENT and not str(text).endswith("%"):
        raise UsageError(
            f"a return to player of {text} would be {show(share * 100)}%",
            f"Write {text}%, or {show(share * 100)}% if you mean that.",
        )
    return share


def _positive(raw: Any, what: str) -> Fraction:
    if (number := number_of(raw)) is None or number <= 0:
        raise UsageError(f"{what} must be a number above 0, not {raw}")
    return number
