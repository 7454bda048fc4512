"""Treating the cards that a script cannot tell apart as one kind, which keeps a shoe's states few."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from oddsmith.errors import OddsmithError
from oddsmith.limits import meter
from oddsmith.model import operators as op
from oddsmith.model import reducers
from oddsmith.model.evaluator import Compiled, compiled
from oddsmith.model.nodes import Apply, Body, Const, Draw, Equipment, Expr, Fold, Let, Node, Statement
from oddsmith.model.slicing import RESULT
from oddsmith.model.values import Names, Table, Value
from oddsmith.model.walking import draws, walk

StandIns: TypeAlias = dict[Value, Value]
"""For each face, the one that stands for all that are like it."""

_DEEPEST = 20


def with_alike_merged(body: Body) -> Body:
    """`body`, dealing from decks that have one face of each kind."""
    body = with_stand_ins(body, {deck: _by_attributes(deck, body) for deck in decks_of(body)})
    sight = Sight(body, seen_later={RESULT}, known={})
    return with_stand_ins(body, {deck: sight.stand_ins(deck) for deck in decks_of(body)})


def decks_of(body: Body) -> set[Equipment]:
    return {draw.deck for draw in draws(body) if draw.deck}


def with_stand_ins(body: Body, stand_ins: Mapping[Equipment, StandIns]) -> Body:
    decks = {}
    for deck, standing in stand_ins.items():
        weights: Counter[Value] = Counter()
        for face, weight in deck.faces.items():
            weights[standing[face]] += weight
        decks[deck] = replace(deck, faces=Table(weights))

    def rewrite(node: Any) -> Any:
        if isinstance(node, Draw) and node.deck:
            return replace(node, source=decks[node.deck])
        return node.map(rewrite) if isinstance(node, Statement) and node.inner else node

    return tuple(map(rewrite, body)) if decks else body


def _stand_ins(deck: Equipment, looks: Callable[[Value], Hashable]) -> StandIns:
    first: dict[Hashable, Value] = {}
    return {face: first.setdefault(looks(face), face) for face in deck.faces}


def _by_attributes(deck: Equipment, body: Body) -> StandIns:
    """Wherever a card goes, only its attributes and `poker` can look at it."""
    tables, is_seen_whole = set(), deck.attributes is None
    for node in walk(body):
        match node:
            case Apply(op.ATTRIBUTE, (Const(table), _)):
                tables.add(table)
            case Fold(reducers.POKER | reducers.POKER_CATEGORY):
                is_seen_whole = True
    return _stand_ins(
        deck, lambda face: face if is_seen_whole else tuple(table.get(face) for table in tables)
    )


class Sight:
    """What `body` can see of a face: each largest expression that reads only it and `known` names."""

    def __init__(self, body: Body, seen_later: Collection[str], known: Names) -> None:
        self._body, self._seen_later, self._known = body, seen_later, known
        self._views_of: dict[str, list[tuple[Compiled, str | None]]] = {}
        self._seen: dict[tuple[str, Value], Hashable] = {}
        self._numbers: dict[Hashable, int] = {}
        """Looks are numbered, since nested ones would take exponentially long to hash."""

    def stand_ins(self, deck: Equipment) -> StandIns:
        lets = [let for draw in draws(self._body) if draw.deck == deck for let in draw.lets]
        singles = [let.name for let in lets if not isinstance(let.value, Fold)]
        of_members = [
            (fold.member, compiled(view))
            for fold in (let.value for let in lets if isinstance(let.value, Fold))
            for part in filter(None, (fold.where, fold.item))
            for view, _ in self._views(part, fold.member)
        ]
        meter().spend(len(deck.faces) * 10 * len(lets))

        def looks(face: Value) -> Hashable:
            in_groups = (self._look(view, member, face) for member, view in of_members)
            return *in_groups, *(self._of(name, face) for name in singles)

        return _stand_ins(deck, looks)

    def _of(self, name: str, value: Value, depth: int = 0) -> Hashable:
        """All that can be seen of `value` once `name` holds it, through other names too."""
        if name in self._seen_later or depth > _DEEPEST:
            return "itself", value
        if name not in self._views_of:
            found = (view for statement in self._body for view in self._views(statement, name))
            self._views_of[name] = [(compiled(view), target) for view, target in dict.fromkeys(found)]
        if (name, value) not in self._seen:
            self._seen[name, value] = "itself", value
            looks = [(self._look(view, name, value), target) for view, target in self._views_of[name]]
            seen = tuple(
                self._of(target, look, depth + 1) if target and not isinstance(look, _Unseeable) else look
                for look, target in looks
            )
            self._seen[name, value] = self._numbers.setdefault(seen, len(self._numbers))
        return self._seen[name, value]

    def _views(self, node: Node, name: str) -> Iterator[tuple[Expr, str | None]]:
        """Each view of `name`, with the name that is set to just that view, if one is."""
        expr, target = (node.value, node.name) if isinstance(node, Let) else (node, None)
        if isinstance(expr, Expr) and expr.reads - self._known.keys() == {name}:
            yield expr, target
            return
        is_hidden = isinstance(node, Fold) and node.member == name
        for child in (
            filter(None, (node.source, node.best)) if isinstance(node, Fold) and is_hidden else node.children
        ):
            yield from self._views(child, name)

    def _look(self, view: Compiled, name: str, value: Value) -> Value:
        try:
            return view(self._known | {name: value})
        except (OddsmithError, TypeError, KeyError, AttributeError):
            # A view may belong to another path, on which the name holds text or another deck's card.
            return _Unseeable(value)


@dataclass(frozen=True)
class _Unseeable:
    """The look of a face that a view fails on. It is like no other face's."""

    value: Value
