"""Finding which suits a round treats alike.

A script cannot put cards or texts in order, and sees a card only through its attributes and in poker hands.
So exchanging two suits changes nothing if it leaves the deck and every constant as they were. Named cards,
the name of a suit, an attribute such as `color`, and one-eyed jacks that are wild each rule out some swaps.
"""

from collections import Counter
from collections.abc import Iterable, Iterator

from oddsmith.exact.hands.masks import ALL_SWAPS, BIT_OF, Deck, Swaps, cards_in
from oddsmith.exact.hands.rows import COMPARISONS, played_by
from oddsmith.exact.hands.terms import CHECK, IN_ORDER, Terms
from oddsmith.model import operators as op
from oddsmith.model import reducers
from oddsmith.model.cards import JOKER, SUITS
from oddsmith.model.nodes import Apply, Body, Choice, Const, Equipment, Expr, Fold, Name, Node
from oddsmith.model.traversal import draws
from oddsmith.model.values import Table, Value

_TESTS = (*COMPARISONS, op.CONTAINS, op.LENGTH, CHECK)
"""Operators whose result shows no card and no suit, whatever they are given."""
_OF_PLAIN_VALUES = (*COMPARISONS, op.CONTAINS, op.ADD, op.SUBTRACT, op.MULTIPLY, op.LOOK_UP)


def swaps_of(terms: Terms, deck: Deck, read: Iterable[Expr]) -> Swaps:
    """The exchanges of suits that leave the deck, and all the constants in these terms, as they were."""
    read = list(read)
    names = list(terms.below(*read))
    groups = [cards_in(deck.mask), *(terms.groups[name].named for name in names if name in terms.groups)]
    nodes = [*read, *(terms.definitions[name] for name in names if name in terms.definitions)]
    swaps = map(_Swap, ALL_SWAPS)
    return tuple(x.suits for x in swaps if all(map(x.keeps_cards, groups)) and all(map(x.keeps, nodes)))


def suit_classes(body: Body, deck: Equipment) -> dict[Value, Value]:
    """For each card, the first of its rank that `body` treats alike. Any other equipment keeps them apart."""
    classes = {card: card for card in deck.faces}
    if all(draw.deck == deck or isinstance(draw.source, Choice) for draw in draws(body)):
        for swap in map(_Swap, ALL_SWAPS):
            is_even = all(deck.faces.get(x) == deck.faces.get(other) for x, other in swap.cards.items())
            if is_even and all(map(swap.keeps, body)):
                classes = {card: min(first, swap.cards.get(first, first)) for card, first in classes.items()}
    return classes


def could_be_cards(value: Value) -> bool:
    """Whether a constant might be a group of named cards. The core does not know them from numbers."""
    if type(value) is not tuple or not all(type(x) is int and (x in BIT_OF or x == JOKER) for x in value):
        return False
    return any(value) and list(value) == sorted(value)


class _Swap:
    """An exchange of two suits."""

    def __init__(self, suits: tuple[int, int]) -> None:
        self.suits = a, b = suits
        self.cards = {card: card ^ a ^ b for card in BIT_OF if card % 4 in suits}
        self._texts = {SUITS[a]: SUITS[b], SUITS[b]: SUITS[a]}

    def keeps_cards(self, cards: Iterable[int]) -> bool:
        held = Counter(cards)
        return all(held[self.cards.get(card, card)] == copies for card, copies in held.items())

    def keeps(self, node: Node) -> bool:
        """Whether the constants in a node are the same to it after the exchange."""
        parts = list(node.children)
        match node:
            case Const(value):
                return self._keeps_texts(value) and all(map(self.keeps_cards, _groups_in(value)))
            case Fold(reducer, source) if reducer in reducers.OF_CARDS:
                return self.keeps(source) and self.keeps_cards(
                    x for x in BIT_OF if played_by(node)(x) == JOKER
                )
            case Apply(op.ATTRIBUTE, (Const(table), card)):
                is_even = all(table.get(x) == table.get(other) for x, other in self.cards.items())
                return (_is_suit(table) or (is_even and self._keeps_texts(table))) and self.keeps(card)
            case Fold(reducer, Const(tuple(members)), member):
                is_plain = any(_is_plain(member, part) for part in parts[1:])
                if not (is_plain or all(map(self.keeps_cards, _groups_in(members)))):
                    return False
                is_kept = self._keeps_texts(members) or (reducer not in IN_ORDER and self._keeps_set(members))
                return is_kept and all(map(self.keeps, parts[1:]))
            case Apply(op.CONTAINS, (Const(members), member)):
                return self._keeps_set(members) and self.keeps(member)
            case Apply(operator) if operator in (*COMPARISONS, op.INDEX):
                parts = [
                    part for part in parts if not (isinstance(part, Const) and could_be_cards(part.value))
                ]
        return all(map(self.keeps, parts))

    def _keeps_texts(self, value: Value) -> bool:
        return self._texts.keys().isdisjoint(_texts_in(value))

    def _keeps_set(self, members: Iterable[Value]) -> bool:
        """Whether the members are the same, in some order."""
        copies = Counter(list(members))
        first, second = (copies.pop(text, 0) for text in self._texts)
        return first == second and self._keeps_texts(tuple(copies))


def _is_plain(member: str, node: Node) -> bool:
    """Whether a fold's member is compared or reckoned with somewhere in `node`, which a card never is."""
    if isinstance(node, Apply) and node.operator in _OF_PLAIN_VALUES and Name(member) in node.arguments:
        return True
    parts = [node.source] if isinstance(node, Fold) and node.member == member else node.children
    return any(_is_plain(member, part) for part in parts if member in part.reads)


def _is_suit(table: Table) -> bool:
    return all(
        text == SUITS[card % 4] if card in BIT_OF else text not in SUITS for card, text in table.items()
    )


def _texts_in(value: Value) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, tuple | dict):
        for item in value.items() if isinstance(value, dict) else value:
            yield from _texts_in(item)


def _groups_in(value: Value) -> Iterator[tuple[int, ...]]:
    if could_be_cards(value):
        yield value
    elif type(value) is tuple:
        for item in value:
            yield from _groups_in(item)


def shows_suits(terms: Terms, read: Iterable[Expr]) -> bool:
    """Whether the value of one of these terms might hold a card or a suit, and so change when suits do."""
    read = list(read)
    telling = set(terms.groups)
    needed = set(terms.below(*read))
    for name, expr in terms.definitions.items():
        if name in needed and _tells(expr, telling):
            telling.add(name)
    return any(_tells(term, telling) for term in read)


def _tells(node: Node, telling: set[str]) -> bool:
    """Whether a node's value might hold a card or a suit, given the names that might."""
    match node:
        case Const(value):
            return not set(SUITS).isdisjoint(_texts_in(value)) or any(_groups_in(value))
        case Name(name):
            return name in telling
        case Apply(op.ATTRIBUTE, (Const(table), _)):
            return not set(SUITS).isdisjoint(_texts_in(table))
        case Apply(operator) if operator in _TESTS:
            return False
        case Fold(reducer) if reducer in reducers.OF_CARDS or not reducer.collects:
            return False
        case Fold(_, source, member, item):
            return _tells(item, telling | {member} if _tells(source, telling) else telling - {member})
    return any(_tells(child, telling) for child in node.children)
