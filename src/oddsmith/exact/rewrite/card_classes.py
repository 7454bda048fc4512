"""Equivalence classes of cards: those that a script cannot tell apart are dealt as one kind (lumping).

The engine tracks how many of each kind have been dealt, so fewer kinds make far fewer states. If only a
card's points matter, as in baccarat, 52 kinds become 10. One card of each class is its **representative**,
and takes the weight of them all.

`with_card_classes` does this for a whole slice. `LoopSpecializer` does it again inside a loop, using the
names that stay fixed there. "Deal until a card matches the first" must keep 13 ranks apart, but once the
first card is known there are only two classes: those that match it, and those that do not.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, TypeAlias

from oddsmith.errors import OddsmithError
from oddsmith.exact.bounds.affine_forms import is_abstract
from oddsmith.exact.draws.dealt_counts import Shoe, Shoes
from oddsmith.exact.states import Key, States, Weights
from oddsmith.limits import meter
from oddsmith.model.evaluator import Compiled, compiled
from oddsmith.model.nodes import Body, Draw, Equipment, Expr, Fold, Let, Loop, Node, Statement
from oddsmith.model.slices import RESULT
from oddsmith.model.traversal import draws, faces_alike
from oddsmith.model.values import Names, Table, Value

Representatives: TypeAlias = dict[Value, Value]
"""For each face, the representative of its class."""

_DEEPEST = 20


def with_card_classes(body: Body) -> Body:
    """`body`, dealing from decks that have one face for each equivalence class."""
    return with_representatives(body, card_classes(body))


def card_classes(body: Body) -> dict[Equipment, Representatives]:
    """The classes of each deck that a slice deals from."""
    coarse = {deck: faces_alike(deck, body) for deck in decks_of(body)}
    body = with_representatives(body, coarse)
    classifier = CardClassifier(body, seen_later={RESULT}, known={})
    fine = {deck.stock: classifier.representatives(deck) for deck in decks_of(body)}
    return {
        deck: {x: fine[deck.stock][like] for x, like in chosen.items()} for deck, chosen in coarse.items()
    }


def decks_of(body: Body) -> set[Equipment]:
    return {draw.deck for draw in draws(body) if draw.deck}


def with_representatives(body: Body, representatives: Mapping[Equipment, Representatives]) -> Body:
    """`body`, dealing from decks in which each representative has the weight of its whole class."""
    decks = {}
    for deck, chosen in representatives.items():
        weights: Counter[Value] = Counter()
        for face, weight in deck.faces.items():
            weights[chosen[face]] += weight
        decks[deck] = replace(deck, faces=Table(weights))

    def rewrite(node: Any) -> Any:
        if isinstance(node, Draw) and node.deck in decks:
            return replace(node, source=decks[node.deck])
        return node.map(rewrite) if isinstance(node, Statement) and node.inner else node

    return tuple(map(rewrite, body)) if decks else body


def _representatives(deck: Equipment, looks: Callable[[Value], Hashable]) -> Representatives:
    """Put faces for which `looks` gives the same in one class, with the first as its representative."""
    first: dict[Hashable, Value] = {}
    return {face: first.setdefault(looks(face), face) for face in deck.faces}


class CardClassifier:
    """Finds the faces that `body` cannot tell apart, by evaluating all that it can observe of each.

    A **view** of a name is a largest expression that reads only that name and the `known` ones. Two faces are
    equivalent if every view gives the same for both. A view that is just stored in another name is followed
    to the views of that name. The names in `seen_later` are read after `body`, and so are observed whole.
    """

    def __init__(self, body: Body, seen_later: Collection[str], known: Names) -> None:
        self._body, self._seen_later, self._known = body, seen_later, known
        self._views_of: dict[str, list[tuple[Compiled, str | None]]] = {}
        self._seen: dict[tuple[str, Value], Hashable] = {}
        self._numbers: dict[Hashable, int] = {}
        """A number for each key that `_of` makes, since nested keys would take exponentially long to hash."""

    def representatives(self, deck: Equipment, deals: Iterable[Draw] = ()) -> Representatives:
        """The classes that these `deals` tell apart, or else all the deals from `deck`."""
        lets = [let for draw in deals or draws(self._body) if draw.deck == deck for let in draw.lets]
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

        return _representatives(deck, looks)

    def _of(self, name: str, value: Value, depth: int = 0) -> Hashable:
        """A key for all that can be observed of `value` once `name` holds it, through other names too."""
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
        """What `view` gives when `name` holds `value`."""
        try:
            return view(self._known | {name: value})
        except (OddsmithError, TypeError, KeyError, AttributeError):
            # A view may belong to another path, on which the name holds text or another deck's card.
            return _Unseeable(value)


@dataclass(frozen=True)
class _Unseeable:
    """The result of a view that fails on a face. It equals no other face's, so that face stays apart."""

    value: Value


_MOST_VERSIONS = 1_000


@dataclass(frozen=True, eq=False)
class LoopVersion:
    """A loop with the coarser decks that are enough for some values of its fixed names."""

    loop: Loop
    shoes: Shoes
    representatives: Mapping[Equipment, Representatives]


class LoopSpecializer:
    """Makes a version of a loop for each value of the names that it reads but never sets."""

    def __init__(self, loop: Loop, shoes: Shoes, seen_later: frozenset[str]) -> None:
        self._whole = LoopVersion(loop, shoes, {})
        self._seen_later, self._decks = seen_later, decks_of(loop.body)
        self._fixed = sorted(loop.keep & loop.reads - loop.writes - shoes.keys())
        self._versions: dict[Key, LoopVersion] = {}

    def split(self, states: States) -> list[tuple[LoopVersion, States]]:
        """The states that take each version of the loop, with dealt counts in that version's classes."""
        # Merging cards loses which ones were dealt, so it is safe only if nothing deals from
        # these decks after the loop.
        if not self._fixed or not self._decks or any(deck.stock in self._seen_later for deck in self._decks):
            return [(self._whole, states)]
        columns = [states.names.index(name) for name in self._fixed]
        fixed = {key: tuple(key[column] for column in columns) for key in states.rows}
        if len(set(fixed.values())) > _MOST_VERSIONS:
            return [(self._whole, states)]
        parts: dict[LoopVersion, dict[Key, Weights]] = defaultdict(dict)
        for key, weights in states.rows.items():
            version = self._version(fixed[key])
            parts[version][key] = self._translated(weights, version)
        return [(version, replace(states, rows=rows)) for version, rows in parts.items()]

    def _version(self, values: Key) -> LoopVersion:
        if values not in self._versions:
            self._versions[values] = self._whole if is_abstract(values) else self._specialized(values)
        return self._versions[values]

    def _specialized(self, values: Key) -> LoopVersion:
        loop, shoes = self._whole.loop, self._whole.shoes
        classifier = CardClassifier(loop.body, self._seen_later, dict(zip(self._fixed, values, strict=True)))
        representatives = {deck: classifier.representatives(deck) for deck in self._decks}
        if all(len(set(chosen.values())) == len(chosen) for chosen in representatives.values()):
            return self._whole
        body = with_representatives(loop.body, representatives)
        narrower = {deck.stock: Shoe(deck, shoes[deck.stock].shift) for deck in decks_of(body)}
        return LoopVersion(replace(loop, body=body), Shoes(shoes | narrower), representatives)

    def _translated(self, weights: Weights, version: LoopVersion) -> Weights:
        """`weights`, with the dealt counts of each class added up under its representative."""
        for deck, chosen in version.representatives.items():
            old, new = self._whole.shoes[deck.stock], version.shoes[deck.stock]
            units = {field.face: field.unit for field in new.fields(tracked=True)}
            moves = [(field.shift, units[chosen[field.face]]) for field in old.fields(tracked=True)]
            translated: Weights = defaultdict(int)
            for before, weight in weights.items():
                dealt = sum((before >> shift & old.mask) * unit for shift, unit in moves)
                translated[before & ~old.bits | dealt] += weight
            weights = translated
        return weights
