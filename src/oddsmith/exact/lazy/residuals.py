"""Residuals: expressions in unknowns, which simplify as the unknowns are given values.

Equal residuals are one object (hash-consing), so they are quick to compare, and what one becomes is worked
out once. A value with no unknown in it is just that value. Where an operator faults, the value is a
`Failure`. Simplifying may drop it, so whoever builds a residual must keep its own check for faults.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from fractions import Fraction
from typing import Any, TypeAlias

from oddsmith.exact.draws.pools import attempt
from oddsmith.model import operators as op
from oddsmith.model.operators import Failure, Operator
from oddsmith.model.reducers import ALL, ANY, GROUP, LIST, MAX, MIN, SUM, Reducer
from oddsmith.model.values import Value, group
from oddsmith.probability.numbers import Number

ValueRange: TypeAlias = tuple[Number, Number] | None
"""The least and the most that a value can be. None if that is not known, or it need not be a number."""
FoldEntry: TypeAlias = tuple[Value, Value]
"""An item of a fold, and its number of copies. Either may be a residual."""

_NUMBERS = (int, bool, Fraction)
_TESTS = (op.EQUAL, op.LESS, op.AT_MOST, op.NOT, op.CONTAINS)
_BITS_PER_STEP = 100
"""Each residual has a bit for every unknown, which is costly where there are very many."""


class Construct(Enum):
    """What a residual is, if it is not an operator or a reducer applied to its parts."""

    UNKNOWN = "an unknown, with no parts"
    CHOICE = "the second part if the first holds, and otherwise the third"
    TOGETHER = "a tuple of the parts, any of which may fail without spoiling the others"
    PENDING = "the entries that a fold has yet to take: its reducer, and then items and copies in turn"


class Residual:
    """An expression with at least one unknown. `unknowns` has a bit set for each.

    If its `form` is a reducer, its parts are the fold's state so far and its `PENDING` entries.
    """

    __slots__ = ("form", "parts", "range", "unknowns")

    def __init__(
        self, form: Construct | Operator | Reducer, parts: Any, unknowns: int, range_: ValueRange
    ) -> None:
        self.form, self.parts, self.unknowns, self.range = form, parts, unknowns, range_


class NotLazy(Exception):  # noqa: N818
    """This stretch cannot be counted with lazy draws, or would be counted sooner by listing."""


def range_of(value: Value) -> ValueRange:
    if type(value) is Residual:
        return value.range
    return (value, value) if type(value) in _NUMBERS else None


def is_known(value: Value) -> bool:
    return type(value) is not Residual and type(value) is not Failure


def has_form(value: Value, *forms: Construct | Operator | Reducer) -> bool:
    return type(value) is Residual and value.form in forms


def pending_of(fold: Residual) -> Iterator[FoldEntry]:
    parts = fold.parts[1].parts
    return zip(parts[1::2], parts[2::2], strict=True)


def unknowns_of(*values: Value) -> int:
    unknowns = 0
    for value in values:
        if type(value) is Residual:
            unknowns |= value.unknowns
    return unknowns


def views(whole: Value, unknowns: int) -> tuple[Residual, ...]:
    """The largest parts of `whole` that have only these unknowns: all that it reads of them."""
    return tuple(
        _outermost(whole, unknowns, lambda p: p.form is not Construct.PENDING and not p.unknowns & ~unknowns)
    )


def alternatives(value: Value) -> Iterator[Value]:
    """All that `value` may turn out to be, by the choices at its top."""
    seen, waiting = set(), [value]
    while waiting:
        if not has_form(part := waiting.pop(), Construct.CHOICE):
            yield part
        elif part not in seen:
            seen.add(part)
            waiting += part.parts[1:]


def reads_only(whole: Value, unknowns: int, parts: tuple[Residual, ...]) -> bool:
    """Whether `whole` has these unknowns nowhere but in `parts`."""
    return all(part in parts for part in _outermost(whole, unknowns, lambda p: p in parts or not p.parts))


def _outermost(whole: Value, unknowns: int, is_wanted: Callable[[Residual], bool]) -> Iterator[Residual]:
    seen, waiting = set(), [whole]
    while waiting:
        if type(part := waiting.pop()) is Residual and part.unknowns & unknowns and part not in seen:
            seen.add(part)
            if is_wanted(part):
                yield part
            else:
                waiting += part.parts


class Algebra:
    """Makes residuals in their simplest form, and tells `spend` of the steps that it takes.

    >>> algebra = Algebra(spend=lambda steps: None)
    >>> x, y = algebra.unknown((1, 6)), algebra.unknown((1, 6))
    >>> is_high = algebra.apply(op.LESS, 6, algebra.fold(SUM, [(x, 1), (y, 1)]))
    >>> algebra.given(x, 6)[is_high], algebra.given(y, 2)[algebra.given(x, 3)[is_high]]
    (True, False)
    """

    def __init__(self, spend: Callable[[int], None]) -> None:
        self.spend = spend
        self._residuals: dict[tuple[Any, ...], Residual] = {}
        self._given: dict[tuple[tuple[Residual, ...], tuple[Value, ...]], _Given] = {}
        self._bits = 0

    def unknown(self, range_: ValueRange) -> Residual:
        self._bits += 1
        self.spend(25 + self._bits // _BITS_PER_STEP)
        return Residual(Construct.UNKNOWN, (), 1 << self._bits, range_)

    def given(self, unknown: Residual, value: Value) -> dict[Value, Value]:
        """A table of what any residual or value becomes once `unknown` is `value`. It fills itself in."""
        return self.given_all((unknown,), (value,))

    def given_all(self, parts: tuple[Residual, ...], values: tuple[Value, ...]) -> dict[Value, Value]:
        """The same for several unknowns, or for all the `views` of some."""
        if (table := self._given.get((parts, values))) is None:
            table = self._given[parts, values] = _Given(self, parts, values)
        return table

    def together(self, *parts: Value) -> Value:
        return self._interned(Construct.TOGETHER, parts, None) if Residual in map(type, parts) else parts

    def apply(self, operator: Operator, *operands: Value) -> Value:
        kinds = list(map(type, operands))
        if Failure in kinds:
            return operands[kinds.index(Failure)]
        if Residual not in kinds:
            return attempt(operator.apply, *operands)
        if operator is op.MULTIPLY and kinds != [Residual, Residual]:
            item, times = operands if kinds[0] is Residual else operands[::-1]
            return self.fold(SUM, [(item, times)])
        return self._made(operator, operands, _truths(operator, operands) if operator in _TESTS else None)

    def choice(self, test: Value, yes: Value, no: Value) -> Value:
        if type(test) is not Residual:
            return test if type(test) is Failure else yes if test else no
        if yes == no:
            return yes
        one, other = range_of(yes), range_of(no)
        return self._made(Construct.CHOICE, (test, yes, no), one and other and _hull((one, other)))

    def fold(self, reducer: Reducer, entries: Iterable[FoldEntry]) -> Value:
        """The fold of these entries.

        For a sum the copies must be known: they are its coefficients. For a reducer that is `in_order` the
        items must be known, different and sorted.
        """
        return self.resumed(reducer, reducer.start, self.sorted_out(reducer, entries))

    def sorted_out(
        self, reducer: Reducer, entries: Iterable[FoldEntry]
    ) -> tuple[list[FoldEntry], Residual | None]:
        """The entries that the fold can take now, and the rest as `PENDING`."""
        ready: list[FoldEntry] = []
        pending: list[FoldEntry] = []
        is_ordered = reducer.in_order or reducer is LIST
        for item, copies in _flattened(reducer, entries):
            if type(copies) is Residual or type(item) is Residual:
                pending.append((item, copies))
            else:
                (pending if is_ordered and pending else ready).append((item, copies))
        if reducer is SUM:
            pending = _collected(pending)
        if not pending:
            return ready, None
        parts = (reducer, *[part for entry in pending for part in entry])
        self.spend(4 * len(parts))
        return ready, self._interned(Construct.PENDING, parts, _range_of_pending(reducer, pending))

    def resumed(
        self, reducer: Reducer, state: Value, entries: tuple[list[FoldEntry], Residual | None]
    ) -> Value:
        """A fold that has reached `state`, with `entries`, as `sorted_out` gives them, still to take."""
        ready, pending = entries
        for item, copies in ready:
            if type(item) is Failure or type(copies) is Failure:
                return item if type(item) is Failure else copies
            state = reducer.step(state, item, copies)
        if pending is None:
            return attempt(reducer.finish, state)
        if reducer is SUM and not state and pending.parts[2:] == (1,):
            return pending.parts[1]
        parts = (group(state) if reducer is GROUP else state, pending)
        return self._made(reducer, parts, _range_of_fold(reducer, state, pending.range))

    def _made(
        self, form: Construct | Operator | Reducer, parts: tuple[Value, ...], range_: ValueRange
    ) -> Value:
        """The residual with this form and these parts or, if its range leaves just one value, that value."""
        return range_[0] if range_ and range_[0] == range_[1] else self._interned(form, parts, range_)

    def _interned(
        self, form: Construct | Operator | Reducer, parts: tuple[Value, ...], range_: ValueRange
    ) -> Residual:
        if (residual := self._residuals.get((form, parts))) is None:
            self.spend(self._bits // _BITS_PER_STEP)
            residual = self._residuals[form, parts] = Residual(form, parts, unknowns_of(*parts), range_)
        return residual


class _Given(dict[Value, Value]):
    """What each residual becomes when some of its parts get values."""

    def __init__(self, algebra: Algebra, parts: tuple[Residual, ...], values: tuple[Value, ...]) -> None:
        super().__init__(zip(parts, values, strict=True))
        self._algebra, self._unknowns = algebra, unknowns_of(*parts)

    def __missing__(self, old: Value) -> Value:
        if type(old) is not Residual or not old.unknowns & self._unknowns:
            return old
        algebra, form, bits = self._algebra, old.form, self._unknowns
        algebra.spend(30)
        if form is Construct.CHOICE and is_known(test := self[old.parts[0]]):
            new = self[old.parts[1 if test else 2]]
        else:
            parts = [self[p] if type(p) is Residual and p.unknowns & bits else p for p in old.parts]
            if type(form) is Operator:
                new = algebra.apply(form, *parts)
            elif type(form) is Reducer:
                new = algebra.resumed(form, *parts)
            elif form is Construct.CHOICE:
                new = algebra.choice(*parts)
            elif form is Construct.TOGETHER:
                new = algebra.together(*parts)
            else:
                new = algebra.sorted_out(parts[0], zip(parts[1::2], parts[2::2], strict=True))
        self[old] = new
        return new


def _flattened(reducer: Reducer, entries: Iterable[FoldEntry]) -> Iterator[FoldEntry]:
    """The entries that can matter. A sum within a sum is taken apart, as is a `max` within a `max`."""
    for item, copies in entries:
        if copies == 0 or (reducer is ANY and item == 0) or (reducer is ALL and item == 1):
            continue
        if reducer in (SUM, MIN, MAX) and has_form(item, reducer) and is_known(copies):
            if item.parts[0] is not None:
                yield item.parts[0], copies
            for inner, times in pending_of(item):
                yield inner, times * copies if reducer is SUM else times
        else:
            yield item, copies


def _collected(entries: list[FoldEntry]) -> list[FoldEntry]:
    """The terms of a sum, with like terms added up."""
    times: dict[Value, Value] = {}
    for item, copies in entries:
        times[item] = times.get(item, 0) + copies
    return [entry for entry in times.items() if entry[1]]


def _truths(test: Operator, operands: tuple[Value, ...]) -> ValueRange:
    """The range of a test, as far as the ranges of its operands decide it."""
    left, right = range_of(operands[0]), (0, 0) if test is op.NOT else range_of(operands[1])
    if not left or not right:
        return False, True
    if test is op.EQUAL or test is op.NOT:
        return False, left[0] <= right[1] and right[0] <= left[1]
    return test.apply(left[1], right[0]), test.apply(left[0], right[1])


def _hull(ranges: Iterable[tuple[Number, Number]]) -> ValueRange:
    lows, highs = zip(*ranges, strict=True)
    return min(lows), max(highs)


def _range_of_pending(reducer: Reducer, entries: list[FoldEntry]) -> ValueRange:
    """The range of the sum of the entries or, for `min` and `max`, of their items."""
    if reducer not in (SUM, MIN, MAX):
        return None
    ranges = [range_ for item, _ in entries if (range_ := range_of(item))]
    if len(ranges) < len(entries):
        return None
    if reducer is not SUM:
        return _hull(ranges)
    low: Number = 0
    high: Number = 0
    for (least, most), (_, times) in zip(ranges, entries, strict=True):
        low += (least if times > 0 else most) * times
        high += (most if times > 0 else least) * times
    return low, high


def _range_of_fold(reducer: Reducer, state: Value, pending: ValueRange) -> ValueRange:
    if reducer is ANY or reducer is ALL:
        return (state, True) if reducer is ANY else (False, state)
    if not pending:
        return None
    if reducer is SUM:
        return state + pending[0], state + pending[1]
    if state is None:
        return pending
    return (state, max(state, pending[1])) if reducer is MAX else (min(state, pending[0]), state)
