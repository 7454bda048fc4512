"""A distribution as rows. Lowest terms are costly, so each row is made when it is asked for."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import overload

from oddsmith.limits import meter
from oddsmith.model.values import Value
from oddsmith.presentation.json_form import Json, JsonRows
from oddsmith.presentation.records import Figure, Record, settled
from oddsmith.probability.distribution import Distribution, Share
from oddsmith.probability.figures import Missing, enclosure
from oddsmith.probability.numbers import is_number

_ENDLESS = Missing("the outcomes are endless")
_UNLISTED = Missing("out of reach: not every outcome was listed")

_ROW_BYTES = 2_500
_LONG = 10**100
"""Past this denominator, JSON has the rows' fractions only if they are asked for."""


@dataclass(frozen=True)
class Row(Record):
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
        """A distribution that is long, and slow to list, may be left until it is read."""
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
        figures = settled(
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
        """About the bytes that the rows take as objects and then as text, together."""
        bits = 6 * self._distribution.denominator.bit_length() + (self._outcomes or 0).bit_length()
        return len(self) * (_ROW_BYTES + bits * self._has_fractions(exact) + bits // 8)

    def _to_json(self, key: str, exact: bool) -> list[Json]:
        """Works by columns of whole weights, which is far quicker than making each `Row`."""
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
    @property
    def count(self) -> int:
        """The rounds in which it came up."""
        return enclosure(self.ways or 0).value.numerator


class ObservedRows(Rows):
    """Of a distribution whose weights count rounds."""

    _row, _ways = ObservedRow, "count"

    def __init__(self, counts: Distribution) -> None:
        super().__init__(counts, counts.denominator)

    def _has_fractions(self, exact: bool) -> bool:
        return exact


def why_uncounted(values: Distribution) -> Missing:
    """For a distribution that has no number of outcomes."""
    return _ENDLESS if values.is_endless else _UNLISTED


def distribution_of(rows: Rows) -> Distribution:
    return rows._distribution
