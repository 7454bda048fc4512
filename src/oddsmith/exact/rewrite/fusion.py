"""Fusion (deforestation): rewriting a slice so that a group which is only summarised is never listed.

`dice = roll(d6, 10)` has 3,003 groups, but `sum(dice)` has only 51 values. `fused` makes four passes:

1. `with_folds_composed` makes one fold of a fold over a fold, so that the group in between is never made.
2. `growing_lists` keeps only what is read of a list that is added to.
3. `without_joins` gets rid of `join` where it can, since that needs each of its parts to be listed.
4. Each fold of a drawn group, a **summary**, moves into the draw, where `exact.draws.pools` counts it.
"""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache, reduce
from itertools import chain, islice
from typing import Any, TypeGuard

from oddsmith.exact.draws.pools import attempt
from oddsmith.exact.rewrite.growing_lists import with_like_draws_pooled, with_lists_digested
from oddsmith.model import operators as op
from oddsmith.model import reducers
from oddsmith.model.evaluator import evaluate
from oddsmith.model.nodes import (
    DRAWN,
    NO_EXITS,
    Apply,
    Block,
    Body,
    Cond,
    Const,
    Draw,
    Equipment,
    Expr,
    Fold,
    Let,
    Name,
    Node,
    drawn_group,
)
from oddsmith.model.slices import sliced
from oddsmith.model.traversal import can_fail, substitute, walk, with_member, with_part_replaced


def fused(body: Body) -> Body:
    """The slice `body` after all four passes. The result is a slice too."""
    if not any(isinstance(node, Fold) or _is_append(node) for node in walk(body)):
        return body
    body = sliced(with_folds_composed(body))
    if (digested := with_lists_digested(with_like_draws_pooled(body))) is not body:
        body = sliced(with_folds_composed(digested))
    if any(map(is_join, walk(body))):
        body = sliced(without_joins(body))
    return sliced(_moved_into_draws(body, _summaries(body)))


def _summaries(body: Body) -> dict[str, dict[Fold, str]]:
    """For each group that is only ever summarised, a name for each of its summaries."""
    definitions = Definitions(body)
    groups = {
        name
        for name, lets in definitions.lets.items()
        if any(let.value == drawn_group() for let in lets)
        if all(let.value == drawn_group() or let.value == Const(()) for let in lets)
    }
    reads = Counter[str]()
    found: dict[str, list[Fold]] = defaultdict(list)
    for node in walk(body):
        match node:
            case Name(name):
                reads[name] += 1
            case Fold(source=Name(name)) if name in groups:
                summary = _summary(node)
                found[name] += [summary] * definitions.are_settled_by(name, summary.reads - {DRAWN})
    return {
        name: {summary: f"{name}#{i}" for i, summary in enumerate(dict.fromkeys(summaries))}
        for name, summaries in found.items()
        if len(summaries) == reads[name]
    }


def _summary(fold: Fold) -> Fold:
    """`fold` in a normal form that reads `DRAWN`, so that two spellings of one summary are equal."""
    fold = replace(with_member(fold, "#member"), source=Name(DRAWN))
    if fold.where and fold.reducer is reducers.SUM and fold.best is None:
        return replace(fold, item=Cond((fold.where,), (fold.item, Const(0))), where=None)
    return fold


def _moved_into_draws(body: Body, summaries: dict[str, dict[Fold, str]]) -> Body:
    """Make each draw set its group's summaries in place of the group, and each fold read its summary.

    A summary that can fail is read through `SETTLE`, so that it fails only if play reaches the fold.
    """

    def rewrite(node: Any) -> Any:
        match node:
            case Fold(source=Name(name)) if name in summaries:
                read = Name(summaries[name][_summary(node)])
                return Apply(op.SETTLE, (read,), span=node.span) if can_fail(node) else read
            case Draw(lets=(Let(name),)) if name in summaries:
                lets = (Let(target, rewrite(summary)) for summary, target in summaries[name].items())
                return replace(node.map(rewrite), lets=tuple(lets))
            case Let(name, Const(members)) if name in summaries:
                known = {
                    to: attempt(evaluate, fold, {DRAWN: members}) for fold, to in summaries[name].items()
                }
                return Block(NO_EXITS, tuple(Let(to, Const(value)) for to, value in known.items()))
        return node.map(rewrite)

    return tuple(map(rewrite, body))


class Definitions:
    """Where each name of a slice is set, which says where an expression can safely be moved."""

    def __init__(self, body: Body) -> None:
        self.lets: dict[str, list[Let]] = defaultdict(list)
        self._last: dict[str, int] = {}
        for position, node in enumerate(walk(body)):
            if isinstance(node, Let):
                self.lets[node.name].append(node)
                self._last[node.name] = position

    def is_set_once(self, name: str) -> bool:
        return len(self.lets[name]) == 1

    def are_settled_by(self, name: str, others: frozenset[str]) -> bool:
        """Whether `others` cannot change between the setting of `name` and any read of it.

        A name is set on every path that reads it. So if it is set in one place, and the others only
        above that, no path from there to a read can set one of them without setting it again.
        """
        here = self._last[name]
        return all(self.is_set_once(name) and self._last.get(other, here) < here for other in others)


_LARGEST_MOVED = 200
"""The most nodes in an expression that is copied to where its name is read."""


def with_folds_composed(body: Body) -> Body:
    """`body`, with the definitions of groups inlined into the folds that read them, and those composed."""
    return tuple(map(_Composer(Definitions(body)).rewrite, body))


class _Composer:
    """Rewrites each fold over a named group as a fold over that group's own source."""

    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions
        self._meaning = cache(self._find_meaning)

    def rewrite(self, node: Any) -> Any:
        match node := node.map(self.rewrite):
            case Apply(op.CATEGORY, (hand,)) if _is_poker(hand := self._resolved(hand)):
                return replace(hand, reducer=reducers.CATEGORY_OF[hand.reducer])
            case Apply(op.LENGTH, (Fold() as items,)) if _is_collection(items):
                return composed(Fold(reducers.SUM, items, "#counted", Const(1), span=node.span))
            case Apply(op.LENGTH | op.INDEX | op.CONTAINS, (Name() as items, *others)):
                if isinstance(original := self._meaning(items), Name):
                    return replace(node, arguments=(original, *others))
            case Apply(op.JOIN, parts):
                return replace(
                    node, arguments=tuple(chain(*(_joined(self._resolved(part)) for part in parts)))
                )
            case Fold(reducer, source) if reducer not in (reducers.LIST, reducers.FLATTEN):
                source = self._resolved(source)
                if isinstance(source, Apply) and source.operator is op.LIST:
                    source = Apply(op.JOIN, _joined(source))
                return composed(replace(node, source=source))
        return node

    def _resolved(self, source: Expr) -> Expr:
        return self._meaning(source) if isinstance(source, Name) else source

    def _find_meaning(self, name: Name) -> Expr:
        """The expression that defines a group or hand, if it is safe and useful to inline. Else `name`."""
        if not self._definitions.is_set_once(name.name):
            return name
        value = self._definitions.lets[name.name][0].value
        if not value.reads or not self._definitions.are_settled_by(name.name, value.reads):
            return name
        value = self._resolved(self.rewrite(value))
        is_small = next(islice(value.walk(), _LARGEST_MOVED, None), None) is None
        return value if is_small and self._is_worth_moving(value) else name

    def _is_worth_moving(self, value: Expr) -> bool:
        """Inlining keeps the names in `value` live for longer. That pays only if it can then be fused."""
        match value:
            case Name() | Apply(op.JOIN) | Fold(reducers.POKER | reducers.POKER3):
                return True
            case Apply(op.LIST, items):
                return all(isinstance(item, Name) for item in items)
            case Fold(reducers.GROUP, Name(source)):
                return self._definitions.are_settled_by(source, value.reads - {source})
        return False


def _joined(part: Expr) -> tuple[Expr, ...]:
    """The smallest parts that join to make this one."""
    match part:
        case Apply(op.JOIN, parts):
            return parts
        case Apply(op.LIST, items):
            return tuple(Apply(op.LIST, (item,)) for item in items)
    return (part,)


def is_join(node: Node) -> TypeGuard[Apply]:
    return isinstance(node, Apply) and node.operator is op.JOIN


def _is_append(node: Node) -> bool:
    return isinstance(node, Apply) and node.operator in (op.CONCATENATE, op.JOIN)


def _is_collection(node: Node) -> TypeGuard[Fold]:
    return isinstance(node, Fold) and node.reducer in (reducers.GROUP, reducers.LIST, reducers.SORTED)


def _is_poker(node: Node) -> TypeGuard[Fold]:
    return isinstance(node, Fold) and node.reducer in reducers.CATEGORY_OF


def composed(outer: Fold) -> Fold:
    """One fold in place of a fold over a comprehension, or `outer` itself if they would differ."""
    inner, member = outer.source, outer.member
    if not _is_collection(inner) or member in inner.reads:
        return outer
    if inner.best is not None:
        as_they_are = outer.item == Name(member) and outer.where is None and outer.best is None
        return replace(inner, reducer=outer.reducer, span=outer.span) if as_they_are else outer
    if can_fail(inner.item) and not _always_reads(outer.where or outer.item, member):
        return outer
    inner = with_member(inner, member)
    where = inner.where
    if outer.where:
        wanted = substitute(outer.where, member, inner.item)
        where = Cond((where,), (wanted, Const(False))) if where else wanted
    return replace(outer, source=inner.source, item=substitute(outer.item, member, inner.item), where=where)


def _always_reads(expr: Expr, name: str) -> bool:
    """Whether `expr` is sure to read `name`, whichever way its conditions go."""
    if isinstance(expr, Apply):
        return any(_always_reads(argument, name) for argument in expr.arguments)
    if isinstance(expr, Cond):
        return _always_reads((*expr.tests, *expr.values)[0], name)
    return expr == Name(name)


_COMBINE = {reducers.SUM: op.ADD, reducers.ANY: op.GREATEST, reducers.ALL: op.LEAST}


def without_joins(body: Body) -> Body:
    """`body`, with joined draws merged, and `sum`, `any` and `all` of a join taken part by part."""
    return tuple(map(_split, _with_draws_merged(body)))


def _with_draws_merged(body: Body) -> Body:
    """Draws from one piece of equipment that are seen only joined together become one draw."""
    definitions = Definitions(body)
    uses = Counter(node for node in walk(body) if isinstance(node, Name) or is_join(node))
    fixed = {
        let.name: draw
        for draw in body
        if isinstance(draw, Draw) and isinstance(draw.source, Equipment) and _count(draw) >= 0
        for let in draw.lets
        if definitions.is_set_once(let.name)
        if not draw.deck or definitions.is_set_once(draw.deck.stock)  # No shuffle comes between its deals.
    }
    for join in filter(is_join, uses):
        parts = [fixed[name] for name in sorted(join.reads & fixed.keys()) if uses[Name(name)] == uses[join]]
        from_one = len({(draw.source, draw.deals) for draw in parts}) == 1
        if from_one and Counter(map(_as_joined, parts)) == Counter(join.arguments):
            return _with_draws_merged(_merged(body, join, parts))
    return body


def _count(draw: Draw) -> int:
    """How many it draws, or -1 if that is not fixed."""
    count = draw.count or Const(1)
    return count.value if isinstance(count, Const) and type(count.value) is int else -1


def _as_joined(draw: Draw) -> Expr:
    """How a draw's result would appear among the arguments of a join."""
    name = Name(draw.lets[0].name)
    return name if draw.count else Apply(op.LIST, (name,))


def _merged(body: Body, join: Apply, parts: list[Draw]) -> Body:
    """`body`, with one draw in place of `parts`, and its group in place of `join`."""
    first = next(statement for statement in body if statement in parts)
    name, count = parts[0].lets[0].name, Const(sum(map(_count, parts)))
    pinned = any(part.pinned for part in parts)
    whole = replace(parts[0], count=count, lets=(Let(name, drawn_group()),), pinned=pinned)
    kept = (whole if s is first else s for s in body if s is first or s not in parts)
    return tuple(with_part_replaced(statement, join, Name(name)) for statement in kept)


def _split(node: Any) -> Any:
    """The sum of a join is the sum of the sums of its parts."""
    match node := node.map(_split):
        case Fold(reducer, Apply(op.JOIN, parts), best=None) if reducer in _COMBINE and parts:
            folds: list[Expr] = [composed(replace(node, source=part)) for part in parts]
            return reduce(lambda a, b: Apply(_COMBINE[reducer], (a, b)), folds)
    return node
