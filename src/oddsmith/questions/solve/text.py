"""The text of `solve`: the value that gives an edge, or an error that says why there is none."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction

from oddsmith.advice import SetParam, Text, joined
from oddsmith.errors import LimitError, OddsmithError, UsageError, listed
from oddsmith.presentation.document import Answer, Column, Grid, Note, Sheet
from oddsmith.presentation.numbers import Money, counted, decimal, percent, rounded_up, with_fraction
from oddsmith.probability.figures import Approximate, enclosure, has_ten_digits
from oddsmith.probability.numbers import decimal_text, number_text
from oddsmith.questions.solve.edge_function import EdgeFunction, practical_values
from oddsmith.questions.solve.guesses import near
from oddsmith.questions.solve.roots import Root, RootSearch
from oddsmith.questions.solve.subintervals import COARSE, TINY
from oddsmith.questions.wager_choice import title_of

_PLACES = 12
_LONGEST = 20
_MOST_OTHERS = 4
_ROUND = 1_000
"""A fraction with no larger a denominator is a round one."""


class EdgeExplainer:
    """Words the outcome of one search.

    `answer` gives a sheet, and the other public methods give errors to raise.
    """

    def __init__(self, function: EdgeFunction) -> None:
        self._function, self._name, self._money = function, function.param.name, Money(function.game.currency)
        self._figure_name = "house edge" if function.is_staked else "expected value"
        self._is_one_of_many = len(function.game.wagers) > 1
        it = f'the wager "{function.wager}"' if self._is_one_of_many else "it"
        self._goal = (
            f"gives {it} a house edge of {percent(function.aim)}" if function.aim else f"makes {it} fair"
        )

    def answer(self, value: Root, nearby: Sequence[Fraction], search: RootSearch | None) -> Sheet:
        function, game = self._function, self._function.game
        title = title_of(game, function.wager)
        state = f"the house edge is {percent(function.aim)}" if function.aim else "it is fair"
        sheet: Sheet = [Answer(f"{title}: {state} at {self._name} = {self._value(value)}.")]
        if value == function.start:
            sheet.append(Answer("That is the present value."))
        elif function.allows(function.start):
            now = f"At present it is {self._value(function.start)}"
            sheet.append(Answer(f"{now}, and the {self._figure_name} is {self._figure(function.start)}."))
        if nearby and value not in nearby:
            values = Column(self._name, [self._value(x) for x in nearby])
            sheet.append(
                Grid.of(values, Column(self._figure_name.capitalize(), [*map(self._figure, nearby)]))
            )
        return [*sheet, *map(Note, self._notes(value, search))]

    def level(self, x: Fraction) -> OddsmithError:
        """The error for a param that is proven not to change the figure.

        `x` is any value that the game allows.
        """
        return self._none(f"The {self._figure_name} is {self._figure(x)}, whatever {self._name} is.")

    def ruled_out(self, search: RootSearch, root: Fraction | None) -> OddsmithError:
        """The error for a linear equation that has no root, or whose root the game does not allow."""
        if root is None or not isinstance(refusal := self._function.at(root), OddsmithError):
            return self._none(*self._nearest(search))
        if isinstance(refusal, LimitError):
            return refusal
        reason = f"It would have to be {self._value(root)}, but then {refusal.message}."
        return self._none(reason, *self._nearest(search))

    def not_found(self, search: RootSearch) -> OddsmithError:
        """The error for a search that found nothing, which proves nothing of the values not tried."""
        message = f"no value of {self._name} was found that {self._goal}"
        if not search.samples:
            return UsageError(
                message, "At every value that was tried, the stake is 0 or the game is refused."
            )
        ends = (self._place(sample.x) for sample in (search.samples[0], search.samples[-1]))
        lines = [*self._nearest(search), f"The values that were counted run from {' to '.join(ends)}."]
        if search.grain:
            lines.append(f"It seems to take only {_multiples(search.grain)}.")
        if search.is_complete:
            return UsageError(message, "\n".join(lines))
        why = "The search reached a limit on work."
        if search.is_sparse:
            why = (
                f"This game is slow to count, so the search kept to {counted(len(search.samples), 'value')}."
            )
        advice = Text(f"{why} ", SetParam(self._name, has_searched=True))
        return LimitError(message, joined("\n", [*lines, advice]))

    def _none(self, *lines: str) -> OddsmithError:
        return UsageError(f"no value of {self._name} {self._goal}", "\n".join(lines))

    def _nearest(self, search: RootSearch) -> Iterator[str]:
        """Sentences on how close the search came."""
        if not search.samples:
            return
        closest, the_figure = search.closest(), f"{self._figure_name} is"
        if len({sample.y for sample in search.samples}) == 1:
            yield f"The {the_figure} {self._figure(closest)} at every value that was counted."
            return
        change = search.nearest_change_of_sign()
        sides = practical_values(self._function, *change) if change else []
        if sides:
            edges = (f"{self._figure(x)} at {self._name} = {self._value(x)}" for x in sides)
            yield f"The {the_figure} {listed(edges)}."
        if self._function.figure(closest) not in map(self._function.figure, sides):
            where = f"where {self._name} is {self._place(closest)}"
            yield f"The closest {self._figure_name} found is {self._figure(closest)}, {where}."

    def _notes(self, value: Root, search: RootSearch | None) -> Iterator[str]:
        estimate, suggested = enclosure(value).value, self._function.param.range
        if isinstance(value, Approximate):
            error = rounded_up(value.high - value.low)
            closely = decimal(value, digits=_PLACES)
            yield f"More closely it is {closely}. Before rounding, that is off by at most {error}."
        if suggested and not suggested.low <= estimate <= suggested.high:
            ends = " to ".join(self._value(Fraction(end)) for end in (suggested.low, suggested.high))
            yield f"That is outside the range that the file suggests, {ends}."
        elif estimate < 0 <= self._function.start:
            yield f"That is negative. If {self._name} cannot be, say so under require."
        if search is None:
            return
        if search.is_flat:
            yield "Other values close to it do the same."
        if others := [self._value(root) for root in search.roots()[1:] if has_ten_digits(root)]:
            yield f"Further from the present value, the search also found {listed(others[:_MOST_OTHERS])}."

    def _figure(self, x: Fraction) -> str:
        figure = self._function.figure(x)
        return percent(figure) if self._function.is_staked else self._money(figure, signed=True)

    def _value(self, x: Root) -> str:
        """A value of the param, rounded, with its fraction unless the decimal is exact."""
        is_money = bool(self._money.currency) and self._function.is_money
        if isinstance(x, Approximate):
            return self._money(x) if is_money else decimal(x)
        if x.denominator == 1 or decimal_text(x, 4 if is_money else _PLACES):
            return self._money(x) if is_money else decimal(x, places=_PLACES)
        rounded = self._money(x) if is_money else decimal(x)
        return with_fraction(rounded, x, long=True) if len(number_text(x)) <= _LONGEST else f"about {rounded}"

    def _place(self, x: Fraction) -> str:
        """A sample's position.

        One that is a hair from a round number, as at a jump, is "just above" or "just under" it.
        """
        border = near(x, max(2 * COARSE * abs(x), 2 * TINY))
        if border != x and border.denominator <= _ROUND < x.denominator:
            return f"just {'above' if x > border else 'under'} {self._value(border)}"
        return self._value(x if x.denominator <= _ROUND else Approximate(x, x, x))


def _multiples(grain: Fraction) -> str:
    return "whole numbers" if grain == 1 else f"multiples of {number_text(grain)}"
