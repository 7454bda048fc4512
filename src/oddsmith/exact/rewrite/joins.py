"""Getting rid of `join`, which would need each of its parts to be listed."""

from collections import Counter
from dataclasses import replace
from functools import reduce
from typing import Any

from oddsmith.exact.rewrite.definitions import Definitions
from oddsmith.exact.rewrite.fold_fusion import composed, is_join
from oddsmith.model import operators as op
from oddsmith.model import reducers
from oddsmith.model.nodes import Apply, Body, Const, Draw, Equipment, Expr, Fold, Let, Name, drawn_group
from oddsmith.model.traversal import walk

_COMBINE = {reducers.SUM: op.ADD, reducers.ANY: op.GREATEST, reducers.ALL: op.LEAST}


def without_joins(body: Body) -> Body:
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
    name = Name(draw.lets[0].name)
    return name if draw.count else Apply(op.LIST, (name,))


def _merged(body: Body, join: Apply, parts: list[Draw]) -> Body:
    first = next(statement for statement in body if statement in parts)
    name, count = parts[0].lets[0].name, Const(sum(map(_count, parts)))
    pinned = any(part.pinned for part in parts)
    whole = replace(parts[0], count=count, lets=(Let(name, drawn_group()),), pinned=pinned)

    def rewrite(node: Any) -> Any:
        return Name(name) if node == join else node.map(rewrite)

    return tuple(whole if s is first else rewrite(s) for s in body if s is first or s not in parts)


def _split(node: Any) -> Any:
    """The sum of a join is the sum of the sums of its parts."""
    match node := node.map(_split):
        case Fold(reducer, Apply(op.JOIN, parts), best=None) if reducer in _COMBINE and parts:
            folds: list[Expr] = [composed(replace(node, source=part)) for part in parts]
            return reduce(lambda a, b: Apply(_COMBINE[reducer], (a, b)), folds)
    return node
