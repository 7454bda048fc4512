"""Translating the core's reducers, such as `sum` and `poker`. To add one, add a row to a table at the end."""

from collections.abc import Callable

from oddsmith.compiler.runtime import cards, lists
from oddsmith.compiler.translation.forms import HAND, NEVER, WHOLE, Items, UncompilableError
from oddsmith.compiler.translation.operands import Operand, Writer, item_form
from oddsmith.compiler.translation.operators import OPERATORS, as_group
from oddsmith.model import operators as op
from oddsmith.model import reducers


def _of_sorted(
    function: Callable[..., int], form: Items | None = None
) -> Callable[[Writer, Operand], Operand]:
    """The translation of a reducer whose runtime function takes a sorted list."""

    def write(to: Writer, items: Operand) -> Operand:
        rising, order = to.word(to.sorted(items)), to.order(item_form(items))
        return to.made(form or WHOLE, to.call(function, "memory", rising, to.length(items), order))

    return write


def _longest_run(to: Writer, items: Operand) -> Operand:
    last, run, longest = to.let("0"), to.let("0"), to.let("0")
    with to.each(to.sorted(items)) as (_, item):
        numerator, denominator = to.parts(item)
        with to.under(f"if {numerator} % {denominator} == 0"):
            gap = to.let(f"{numerator} // {denominator} - {last} if {run} else 2")
            to.line(f"{last}, {run} = {numerator} // {denominator}, {run} + {gap} if {gap} < 2 else 1")
            to.line(f"{longest} = max({longest}, {run})")
    return Operand(WHOLE, longest)


def _flattened(to: Writer, parts: Operand) -> Operand:
    form = Items(item_form(Operand(item_form(parts))))
    return to.made(form, to.call(lists.flattened, "memory", to.word(parts)))


def _poker(best: Callable[..., int]) -> Callable[[Writer, Operand], Operand]:
    def write(to: Writer, held: Operand) -> Operand:
        if item_form(held) not in (WHOLE, NEVER):
            raise UncompilableError("it keeps cards and other values in one name or list")
        return to.made(HAND, to.call(best, "memory", to.word(held)))

    return write


RUNNING: dict[reducers.Reducer, Callable[[Writer, Operand, Operand], Operand]] = {
    reducers.SUM: OPERATORS[op.ADD],
    reducers.PRODUCT: OPERATORS[op.MULTIPLY],
    reducers.MIN: OPERATORS[op.LEAST],
    reducers.MAX: OPERATORS[op.GREATEST],
    reducers.ANY: lambda to, found, item: to.made(WHOLE, f"{found.name} | ({to.truth(item)} != 0)"),
    reducers.ALL: lambda to, holds, item: to.made(WHOLE, f"{holds.name} & ({to.truth(item)} != 0)"),
}
"""Reducers with an accumulator. Each writes the next result from the result so far and one more item."""
OF_ALL: dict[reducers.Reducer, Callable[[Writer, Operand], Operand]] = {
    reducers.LIST: lambda _, items: items,
    reducers.GROUP: lambda _, items: as_group(items),
    reducers.SORTED: Writer.sorted,
    reducers.FLATTEN: _flattened,
    reducers.DISTINCT: _of_sorted(lists.distinct),
    reducers.PATTERN: _of_sorted(lists.pattern, Items(WHOLE)),
    reducers.LONGEST_RUN: _longest_run,
    reducers.POKER: _poker(cards.best_hand),
    reducers.POKER3: _poker(cards.best_of_three),
}
"""The other reducers. Each writes its result from the list of all the items."""
