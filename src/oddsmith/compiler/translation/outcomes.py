"""Translating the end of a round: finding the entry in `runtime.outcome_counts` for each observable's value.

An **observable** is an expression whose values are counted, such as a wager's result or a measure.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple, cast

from oddsmith.compiler.runtime import outcome_counts
from oddsmith.compiler.runtime.lists import TOP
from oddsmith.compiler.translation.constants import Constants
from oddsmith.compiler.translation.forms import (
    WHOLE,
    Fields,
    Form,
    Items,
    Lookup,
    UncompilableError,
    is_one_word,
)
from oddsmith.compiler.translation.operands import Operand, Writer
from oddsmith.compiler.translation.translator import Translator
from oddsmith.compiler.words import scratch
from oddsmith.model import operators as op
from oddsmith.model.nodes import Apply, Cond, Const, Expr
from oddsmith.model.values import Value

Outcome = tuple[int, Value]
"""The position of an observable, and a value that it took."""


class Site(NamedTuple):
    """A branch of an observable that is partly computed at run time. A key's first word is its site's number.

    Each of `parts` is a constant, which the key leaves out, or the form of a value that the key holds.
    """

    observable: int
    parts: Sequence[Const | Form]
    is_list: bool


@dataclass
class Outcomes:
    """The outcomes that the compiled round can record, and how to decode their keys."""

    fixed: list[Outcome] = field(default_factory=list)
    """Those of observables with only constant branches. They have the first entries, and need no key."""
    sites: list[Site] = field(default_factory=list)

    def entry(
        self,
        within: Translator,
        observable: int,
        expr: Expr,
        note: Callable[[Sequence[Const | Operand]], None] = lambda _: None,
    ) -> Operand:
        """Write the code that evaluates `expr`. The result is the offset of that outcome's entry.

        In each branch, `note` is shown the parts of the outcome. If any is computed, the branches only fill
        in one key, which is looked up after them. That leaves LLVM free to replace them with selects.
        """
        to, width = within.to, 1 + _most_computed(expr)
        key = to.let(to.call(scratch, width))

        def entry(expr: Expr) -> Operand:
            if isinstance(expr, Cond):
                return within.first_that_holds(expr, entry)
            parts, is_list = _parts(expr)
            note(values := [x if isinstance(x, Const) else to.settled(within.value(x)) for x in parts])
            if width == 1:
                known = tuple(cast(Const, part).value for part in parts)
                self.fixed.append((observable, known if is_list else known[0]))
                return Operand(
                    WHOLE, str(outcome_counts.ENTRIES + (len(self.fixed) - 1) * outcome_counts.KEY)
                )
            words = [Operand(WHOLE, str(len(self.sites))), *(x for x in values if isinstance(x, Operand))]
            self.sites.append(Site(observable, [getattr(value, "form", value) for value in values], is_list))
            if not all(is_one_word(word.form) for word in words):
                start, length = spelled(to, words)
                return to.made(WHOLE, to.call(outcome_counts.entry_of, "counts", f"memory[{start}:]", length))
            for position, word in zip_longest(range(width), map(to.word, words), fillvalue=0):
                to.line(f"{key}[{position}] = {word}")
            return Operand(WHOLE, "0")

        found = entry(expr).name
        looked_up = to.call(outcome_counts.entry_of, "counts", key, width)
        return to.made(WHOLE, found if width == 1 else f"{found} if {found} else {looked_up}")

    def read(self, key: Iterator[int], constants: Constants) -> Outcome:
        """Decode the key of an entry."""
        observable, parts, is_list = self.sites[next(key)]
        values = [part.value if isinstance(part, Const) else constants.read(key, part) for part in parts]
        return observable, tuple(values) if is_list else values[0]


def _parts(expr: Expr) -> tuple[Sequence[Expr], bool]:
    """The parts of an outcome, and whether they make a list."""
    return (
        (expr.arguments, True) if isinstance(expr, Apply) and expr.operator is op.LIST else ((expr,), False)
    )


def _most_computed(expr: Expr) -> int:
    """The most parts that are not constants, in any branch."""
    if isinstance(expr, Cond):
        return max(map(_most_computed, expr.values))
    return sum(not isinstance(part, Const) for part in _parts(expr)[0])


def spelled(to: Writer, values: Sequence[Operand]) -> tuple[str, str]:
    """Write these values out in memory, and give code for the address and the number of their words.

    One list of one-word items is already so laid out, and is left where it is.
    """
    match values:
        case [Operand(Items(item)) as items] if is_one_word(item):
            return items.name, to.let(f"1 + {to.length(items)}")
    start = to.let(f"memory[{TOP}]")
    for value in values:
        _spell(to, value)
    return start, to.let(f"memory[{TOP}] - {start}")


def _spell(to: Writer, value: Operand) -> None:
    """Add a value at the top of the arena. Lists and fractions are written out, not their addresses."""
    match value.form:
        case Lookup() | Fields(keys=tuple()):
            raise UncompilableError("it measures whole tables")
        case Items():
            to.line(to.call(outcome_counts.push, "memory", to.length(value)))
            with to.each(value) as (_, item):
                _spell(to, item)
        case Fields():
            for part in to.fields(value):
                _spell(to, part)
        case _:
            numerator, denominator = to.parts(value)
            for word in [numerator, denominator] if isinstance(denominator, str) else [numerator]:
                to.line(to.call(outcome_counts.push, "memory", word))
