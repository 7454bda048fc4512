"""A distribution as a lazy sequence of records, one for each value.

Reducing a fraction to lowest terms is costly, so each row is made only when it is asked for.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import overload

from oddsmith.limits import meter
from oddsmith.model.values import Value
from oddsmith.presentation.json_form import Json, JsonRows
from oddsmith.presentation.records import Figure, Record, record_fields
from oddsmith.probability.distribution import Distribution, Share
from oddsmith.probability.figures import Missing, enclosure
from oddsmith.probability.numbers import is_number

_ENDLESS = Missing("the outcomes are endless")
_UNLISTED = Missing.out_of_reach("not every outcome was listed")
_ROUNDED = Missing.out_of_reach("the chances were counted in floating point")

_ROW_BYTES = 2_500
"""About the memory that a row of JSON takes, apart from its fractions."""
_LONG = 10**100
"""Past this denominator, JSON has the rows' fractions only if they are asked for."""


@dataclass(frozen=True)
class Row(Record):
    """One value of a distribution, with the chances of it, of at least it and of at most it."""

    value: Value
    """A measure's value, or a wager's net."""
    probability: Figure
    ways: Figure
    at_least: Figure
    at_most: Figure

    @property
    def net(self) -> Value:
        return self.value


class Rows(Sequence[Row]):
    """The values that something can take, rising, with numbers before text."""

    _row, _ways = Row, "ways"

    def __init__(self, distribution: Distribution | Callable[[], Distribution], outcomes: int | None) -> None:
        """`outcomes` is the number of equally likely cases, if known, of which a row's `ways` are counted.

        `distribution` may be a function that lists it, which is called when the rows are first read.
        """
        self._source, self._outcomes = distribution, outcomes
        if not callable(distribution):
            meter().check("rows", len(distribution.shown), "this distribution has {} values")

    @property
    def _is_pending(self) -> bool:
        return callable(self._source)

    @property
    def _distribution(self) -> Distribution:
        if callable(self._source):
            self._source = self._source()
        return self._source

    def __getstate__(self) -> dict[str, object]:
        return {"_source": self._distribution, "_outcomes": self._outcomes}

    @cached_property
    def _ladder(self) -> list[tuple[Value, Share, Share, Share]]:
        """Each value, with bounds on the weight at it, at or above it, and at or below it."""
        return self._distribution.ladder()

    def __len__(self) -> int:
        return len(self._distribution.shown)

    @overload
    def __getitem__(self, index: int) -> Row: ...
    @overload
    def __getitem__(self, index: slice) -> list[Row]: ...
    def __getitem__(self, index: int | slice) -> Row | list[Row]:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        (value, at, at_least, at_most), probability = self._ladder[index], self._distribution.probability
        figures = record_fields(
            probability=probability(at),
            ways=None if self._outcomes is None else probability(at, self._outcomes),
            at_least=probability(at_least),
            at_most=probability(at_most),
        )
        return self._row(value=Fraction(value) if is_number(value) else value, **figures)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Rows) and list(self) == list(other)

    def __hash__(self) -> int:
        return len(self)

    def __repr__(self) -> str:
        return "<rows, not yet listed>" if self._is_pending else f"<{len(self):,} rows>"

    def _has_fractions(self, exact: bool) -> bool:
        return exact or self._distribution.least_denominator < _LONG

    def _json_size(self, exact: bool) -> int:
        """About the bytes that the JSON of the rows needs, as Python objects and as text together."""
        bits = 6 * self._distribution.denominator.bit_length() + (self._outcomes or 0).bit_length()
        return len(self) * (_ROW_BYTES + bits * self._has_fractions(exact) + bits // 8)

    def _to_json(self, key: str, exact: bool) -> list[Json]:
        """The rows as JSON, built by columns from whole weights: far quicker than making each `Row`."""
        outcomes, whole = self._outcomes, self._distribution.denominator
        values, at, at_least, at_most = zip(*self._ladder, strict=True) if self else ((),) * 4
        rows = JsonRows(len(self), exact=self._has_fractions(exact))
        rows.put_values(key, values)
        rows.put_shares("probability", at, whole)
        if outcomes:
            times, over = Fraction(outcomes, whole).as_integer_ratio()
            rows.put_shares(self._ways, [(low * times, high * times) for low, high in at], over)
        else:
            rows.put_missing(self._ways, why_uncounted(self._distribution).reason)
        rows.put_shares("at_least", at_least, whole)
        rows.put_shares("at_most", at_most, whole)
        return rows.done()


@dataclass(frozen=True)
class ObservedRow(Row):
    """One value that came up in a simulation."""

    @property
    def count(self) -> int:
        """The rounds in which it came up."""
        return enclosure(self.ways or 0).value.numerator


class ObservedRows(Rows):
    """The rows of a simulation, from a distribution whose weights are counts of rounds."""

    _row, _ways = ObservedRow, "count"

    def __init__(self, counts: Distribution) -> None:
        super().__init__(counts, counts.denominator)

    def _has_fractions(self, exact: bool) -> bool:
        return exact


def why_uncounted(values: Distribution) -> Missing:
    """The reason that a distribution has no number of outcomes, and so no ways."""
    return _ENDLESS if values.is_endless else _ROUNDED if values.is_rounded else _UNLISTED


def distribution_of(rows: Rows) -> Distribution:
    """The distribution behind the rows, which is listed now if it has not been."""
    return rows._distribution
