"""Rewriting a round so that a **crowd**, a very large rolled group, is played without drawing each member.

The draw gives only the number of copies of each face (see `compiler.runtime.crowds`). The crowd, and each
group that is made from it, is then held as a list of (value, copies) pairs, and each fold of one is rewritten
to read those. A group that is used in any other way, as by `sorted`, is drawn a member at a time.

Machine code and the evaluator both play the rewritten round, so they still agree draw for draw.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from oddsmith.model import operators as op
from oddsmith.model import reducers
from oddsmith.model.evaluator import compiled
from oddsmith.model.nodes import (
    DRAWN,
    Apply,
    Body,
    Chance,
    Cond,
    Const,
    Do,
    Draw,
    Equipment,
    Expr,
    Fold,
    Let,
    Name,
    Node,
    Pick,
    Trial,
)
from oddsmith.model.traversal import can_fail, substitute, walk_with_trials
from oddsmith.model.values import Table, Value
from oddsmith.probability.numbers import Number, is_number

_FEWEST, _FEWEST_A_FACE = 1_000, 100
"""With fewer members than this, in all or for each face, it is quicker to draw them one by one."""
_BY_VALUE = (reducers.ANY, reducers.ALL, reducers.MIN, reducers.MAX, reducers.DISTINCT, reducers.LONGEST_RUN)
"""The reducers to which one copy of a value is as good as many."""
_WEIGHED = {reducers.SUM: op.MULTIPLY, reducers.PRODUCT: op.POWER}
_PAIR = "#pair"
_VALUE = Apply(op.INDEX, (Name(_PAIR), Const(0)))
_COPIES = Apply(op.NUMBERS, (Apply(op.INDEX, (Name(_PAIR), Const(1))),))


def with_crowds(body: Body) -> Body:
    """`body`, with each large roll that is only summarised drawn by face."""
    nodes = list(walk_with_trials(body))
    draws = {id(node): own for node in nodes if isinstance(node, Draw) and (own := _by_face(node, nodes))}
    able = {key: draw for key, draw in draws.items() if _Rewriter({key: draw}, nodes).rewritten(body)}
    return (able and _Rewriter(able, nodes).rewritten(body)) or body


def _by_face(draw: Draw, nodes: list[Node]) -> Draw | None:
    """`draw` as one that sets its name to (value, copies) pairs, if it can be and is large enough."""
    if draw.deals or draw.count is None or (size := _size(draw.count, nodes)) < _FEWEST:
        return None
    source, name = draw.source, draw.lets[0].name
    face: Expr = Name("#face")
    value = face
    match source:
        case Trial([Draw(source, None, _, [Let(drawn)])], result):
            value = substitute(result, drawn, face)
    faces: Mapping[Value, int]
    match source:
        case Equipment(faces=weights) | Pick(Const([_, *_] as weights)):
            faces = _merged(Counter(weights), name, nodes) if value is face else Counter(weights)
            source = Equipment(f"#{id(draw)}", Table(faces))
        case Chance():
            faces = {True: 1, False: 1}
        case _:
            return None
    copies = Apply(op.INDEX, (Name(DRAWN), Name("#at")))
    value = substitute(value, "#face", Apply(op.INDEX, (Const(tuple(faces)), Name("#at"))))
    pairs = Fold(reducers.LIST, Const(tuple(range(len(faces)))), "#at", _pair(value, copies), copies)
    is_large = size >= _FEWEST_A_FACE * len(faces)
    return replace(draw, source=source, lets=(Let(name, pairs),), by_face=True) if is_large else None


def _size(count: Expr, nodes: list[Node]) -> Number:
    """A guess at how large `count` can be: the largest number that goes into it."""
    sources: list[Node] = [count]
    names: set[str] = set()
    while more := {name for source in sources for name in source.reads} - names - {DRAWN}:
        names |= more
        sources += [node for node in nodes if isinstance(node, Let | Draw) and node.writes & more]
    parts = [part for source in sources for part in source.walk()]
    values = [part.value for part in parts if isinstance(part, Const)]
    values += [
        tuple(x.source.faces) for x in parts if isinstance(x, Draw) and isinstance(x.source, Equipment)
    ]
    return max(_numbers_in(tuple(values)), default=0)


def _numbers_in(value: Value) -> Iterator[Number]:
    if isinstance(value, tuple | dict):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _numbers_in(item)
    elif is_number(value):
        yield value


def _merged(faces: Counter[Value], name: str, nodes: list[Node]) -> Counter[Value]:
    """One face in place of each set of faces that the folds of the group `name` cannot tell apart."""
    folds = [node for node in nodes if isinstance(node, Fold) and node.source == Name(name)]
    views = [(fold.member, part) for fold in folds for part in (fold.where, fold.item) if part]
    if len(folds) < nodes.count(Name(name)) or any(x.reads - {member} or can_fail(x) for member, x in views):
        return faces
    looks = [(member, compiled(part)) for member, part in views]
    first: dict[Value, Value] = {}
    merged = Counter[Value]()
    for face, weight in faces.items():
        merged[first.setdefault(tuple([look({member: face}) for member, look in looks]), face)] += weight
    return merged


def _pair(value: Expr, copies: Expr) -> Expr:
    return Apply(op.LIST, (value, copies))


class _ListedError(Exception):
    """A crowd is used in a way that needs each of its members."""


class _Rewriter:
    """Puts in the new `draws`, by the ids of the old, and rewrites all that reads their groups."""

    def __init__(self, draws: Mapping[int, Draw], nodes: list[Node]) -> None:
        self._draws, lets = draws, [node for node in nodes if isinstance(node, Let)]
        self._names = {draw.lets[0].name for draw in draws.values()}
        """The names that hold pairs."""
        while more := {let.name for let in lets if self._is_crowd(let.value)} - self._names:
            self._names |= more

    def rewritten(self, body: Body) -> Body | None:
        try:
            return tuple(map(self._plain, body))
        except _ListedError:
            return None

    def _is_crowd(self, node: Node) -> bool:
        match node:
            case Name(name):
                return name in self._names
            case Fold(reducers.GROUP, part, best=None) | Do(_, part):
                return self._is_crowd(part)
            case Apply(op.JOIN, parts) | Cond(_, parts):
                return any(map(self._is_crowd, parts))
        return False

    def _plain(self, node: Any) -> Any:
        """A statement, or an expression whose value must stay as it is."""
        if self._is_crowd(node):
            raise _ListedError
        match node:
            case Draw(source, count) if id(node) in self._draws:
                new = self._draws[id(node)]
                source = self._plain(new.source) if isinstance(new.source, Chance) else new.source
                return replace(new, source=source, count=self._plain(count))
            case Draw(Trial(body, result)):
                trial = Trial(tuple(map(self._plain, body)), self._plain(result))
                return replace(node.map(self._plain), source=trial)
            case Draw(count=None) if node.writes & self._names:
                raise _ListedError
            case Let(name, value) if name in self._names:
                return replace(node, value=self._pairs(value))
            case Fold(source=source) if self._is_crowd(source):
                return self._summary(node)
        return node.map(self._plain)

    def _pairs(self, group: Expr) -> Expr:
        """A list or group, as (value, copies) pairs."""
        match group:
            case _ if not self._is_crowd(group):
                return Fold(reducers.LIST, self._plain(group), "#one", _pair(Name("#one"), Const(1)))
            case Fold():
                fold = self._over_pairs(group)
                return replace(fold, reducer=reducers.LIST, item=_pair(fold.item, _COPIES))
            case Apply(_, parts):
                return Apply(op.CONCATENATE, tuple(map(self._pairs, parts)), span=group.span)
            case Cond(tests, values):
                return replace(
                    group, tests=tuple(map(self._plain, tests)), values=tuple(map(self._pairs, values))
                )
            case Do(body, result):
                return replace(group, body=tuple(map(self._plain, body)), result=self._pairs(result))
        return group

    def _over_pairs(self, fold: Fold) -> Fold:
        """The same fold, taking each value of a crowd once."""
        item = substitute(self._plain(fold.item), fold.member, _VALUE)
        where = fold.where and substitute(self._plain(fold.where), fold.member, _VALUE)
        return replace(fold, source=self._pairs(fold.source), member=_PAIR, item=item, where=where)

    def _summary(self, fold: Fold) -> Fold:
        once = self._over_pairs(fold)
        if fold.best:  # No value can be kept more often than there are places to keep.
            best = self._plain(fold.best)
            times = Apply(op.RANGE, (Apply(op.LEAST, (_COPIES, best)),), span=fold.span)
            copies = Fold(reducers.LIST, times, "#copy", once.item)
            members = replace(once, reducer=reducers.FLATTEN, item=copies, best=None)
            return replace(fold, source=members, item=Name(fold.member), where=None, best=best)
        if fold.reducer in _WEIGHED:
            return replace(once, item=Apply(_WEIGHED[fold.reducer], (once.item, _COPIES), span=fold.span))
        if fold.reducer in _BY_VALUE:
            return once
        raise _ListedError
