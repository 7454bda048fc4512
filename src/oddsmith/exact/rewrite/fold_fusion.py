"""Making one fold of a fold of a fold, so that the groups in between are never made."""

from dataclasses import replace
from functools import cache
from itertools import chain, islice
from typing import Any, TypeGuard

from oddsmith.exact.rewrite.definitions import Definitions
from oddsmith.model import operators as op
from oddsmith.model import reducers
from oddsmith.model.nodes import Apply, Body, Cond, Const, Expr, Fold, Name, Node
from oddsmith.model.traversal import can_fail, substitute, with_member

_LARGEST_MOVED = 200


def with_folds_composed(body: Body) -> Body:
    return tuple(map(_Composer(Definitions(body)).rewrite, body))


class _Composer:
    def __init__(self, definitions: Definitions) -> None:
        self._definitions = definitions
        self._meaning = cache(self._find_meaning)

    def rewrite(self, node: Any) -> Any:
        match node := node.map(self.rewrite):
            case Apply(op.CATEGORY, (hand,)) if _is_poker(hand := self._resolved(hand)):
                return replace(hand, reducer=reducers.POKER_CATEGORY)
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
        """In place of a name for a group or hand, the expression that makes it, where that helps."""
        if not self._definitions.is_set_once(name.name):
            return name
        value = self._definitions.lets[name.name][0].value
        if not value.reads or not self._definitions.are_settled_by(name.name, value.reads):
            return name
        value = self._resolved(self.rewrite(value))
        is_small = next(islice(value.walk(), _LARGEST_MOVED, None), None) is None
        return value if is_small and self._is_worth_moving(value) else name

    def _is_worth_moving(self, value: Expr) -> bool:
        """Working a group out later keeps what it is made of alive. That pays only if it can be fused."""
        match value:
            case Name() | Apply(op.JOIN) | Fold(reducers.POKER):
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


def _is_group(node: Node) -> TypeGuard[Fold]:
    return isinstance(node, Fold) and node.reducer is reducers.GROUP


def _is_poker(node: Node) -> TypeGuard[Fold]:
    return isinstance(node, Fold) and node.reducer is reducers.POKER


def composed(outer: Fold) -> Fold:
    inner, member = outer.source, outer.member
    if not _is_group(inner) or member in inner.reads:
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
    if isinstance(expr, Apply):
        return any(_always_reads(argument, name) for argument in expr.arguments)
    if isinstance(expr, Cond):
        return _always_reads((*expr.tests, *expr.values)[0], name)
    return expr == Name(name)
