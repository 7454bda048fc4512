"""The functions of a list or group, as code. To add one, add a row to one of the two tables."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING

from oddsmith.compiler.runtime import cards, lists
from oddsmith.compiler.runtime.halts import FAULT
from oddsmith.compiler.translation.forms import HAND, NEVER, WHOLE, Items, UncompilableError
from oddsmith.compiler.translation.operands import NOTHING, Operand, Writer, constant, item_form
from oddsmith.compiler.translation.operators import OPERATORS, loose
from oddsmith.model import operators as op
from oddsmith.model import reducers
from oddsmith.model.nodes import Fold, Name

if TYPE_CHECKING:
    from oddsmith.compiler.translation.translator import Translator


def fold(within: Translator, node: Fold) -> Operand:
    to = within.to
    if node.reducer in _RUNNING:
        return _running(within, node)
    if node.best is None:
        return _OF_ALL[node.reducer](to, _collected(within, node))
    rising, count = to.sorted(_collected(within, node)), to.whole(within.value(node.best))
    best = to.call(lists.best_of, "memory", to.word(rising), to.length(rising), count, int(node.highest))
    return to.made(Items(item_form(rising)), best)


def _stages(node: Fold) -> list[Fold]:
    """The fold, after the comprehensions that only feed it. Their items need never be stored."""
    match node.source:
        case Fold(reducers.LIST | reducers.GROUP, best=None) as inner:
            return [*_stages(inner), node]
    return [node]


@contextmanager
def _items(within: Translator, stages: list[Fold], members: Operand) -> Iterator[Operand]:
    """The lines written inside run for each item that passes every stage."""
    to = within.to
    with to.each(members) as (_, item), ExitStack() as filters:
        for stage in stages:
            inside = within.seeing(stage.member, item)
            if stage.where:
                filters.enter_context(to.under(f"if {to.truth(inside.value(stage.where))}"))
            item = inside.value(stage.item)
        yield item


def _running(within: Translator, node: Fold) -> Operand:
    to, stages, key = within.to, _stages(node), id(node)
    members, start = within.value(stages[0].source), node.reducer.start
    is_first = to.let(str(int(start is None)))
    to.store(key, NOTHING if start is None else constant(start))
    with _items(within, stages, members) as item:
        if start is None:
            with to.under(f"if {is_first}"):
                to.store(key, item)
                to.line(f"{is_first} = 0")
        if item.form != NEVER:
            to.store(key, _RUNNING[node.reducer](to, to.load(key), item))
    to.halt(FAULT, when=is_first)
    return to.load(key)


def _collected(within: Translator, node: Fold) -> Operand:
    to, stages = within.to, _stages(node)
    members = within.value(stages[0].source)
    is_filtered = any(stage.where for stage in stages)
    if not is_filtered and all(stage.item == Name(stage.member) for stage in stages):
        return to.made(Items(item_form(members), getattr(members.form, "length", None)), to.word(members))
    made, count = to.let(to.call(lists.new_list, "memory", to.length(members))), to.let("0")
    with _items(within, stages, members) as item:
        item = to.settled(item)
        to.line(f"memory[{made} + 1 + {count}] = {to.word(item)}")
        to.line(f"{count} += 1")
    to.line(f"memory[{made}] = {count}")
    return Operand(Items(item.form, None if is_filtered else getattr(members.form, "length", None)), made)


def _of_sorted(
    function: Callable[..., int], form: Items | None = None
) -> Callable[[Writer, Operand], Operand]:
    def write(to: Writer, items: Operand) -> Operand:
        rising, order = to.word(to.sorted(items)), to.order(item_form(items))
        return to.made(form or WHOLE, to.call(function, "memory", rising, to.length(items), order))

    return write


def _longest_run(to: Writer, items: Operand) -> Operand:
    last, run, longest = to.let("0"), to.let("0"), to.let("0")
    with to.each(to.sorted(items)) as (_, item):
        top, bottom = to.parts(item)
        with to.under(f"if {top} % {bottom} == 0"):
            gap = to.let(f"{top} // {bottom} - {last} if {run} else 2")
            to.line(f"{last}, {run} = {top} // {bottom}, {run} + {gap} if {gap} < 2 else 1")
            to.line(f"{longest} = max({longest}, {run})")
    return Operand(WHOLE, longest)


def _flattened(to: Writer, parts: Operand) -> Operand:
    form = Items(item_form(Operand(item_form(parts))))
    return to.made(form, to.call(lists.flattened, "memory", to.word(parts)))


def _poker(to: Writer, held: Operand) -> Operand:
    if item_form(held) not in (WHOLE, NEVER):
        raise UncompilableError("it keeps cards and other values in one name or list")
    return to.made(HAND, to.call(cards.best_hand, "memory", to.word(held)))


_RUNNING: dict[reducers.Reducer, Callable[[Writer, Operand, Operand], Operand]] = {
    reducers.SUM: OPERATORS[op.ADD],
    reducers.PRODUCT: OPERATORS[op.MULTIPLY],
    reducers.MIN: OPERATORS[op.LEAST],
    reducers.MAX: OPERATORS[op.GREATEST],
    reducers.ANY: lambda to, found, item: to.made(WHOLE, f"{found.name} | ({to.truth(item)} != 0)"),
    reducers.ALL: lambda to, holds, item: to.made(WHOLE, f"{holds.name} & ({to.truth(item)} != 0)"),
}
"""From the result so far and one more item."""
_OF_ALL: dict[reducers.Reducer, Callable[[Writer, Operand], Operand]] = {
    reducers.LIST: lambda _, items: items,
    reducers.GROUP: lambda _, items: loose(items),
    reducers.SORTED: Writer.sorted,
    reducers.FLATTEN: _flattened,
    reducers.DISTINCT: _of_sorted(lists.distinct),
    reducers.PATTERN: _of_sorted(lists.pattern, Items(WHOLE)),
    reducers.LONGEST_RUN: _longest_run,
    reducers.POKER: _poker,
}
"""From the list of all the items."""
