"""Many situations at once, by column, and the values of terms in them.

No rule of any game is written here. A term is worked out by the one evaluator, once for each different input,
and arrays only find which rows have the same input. Of a group of cards, that is only what the term can see:
for a poker hand, the ranks and any suit that is long enough for a flush.

Both sides of a test are worked out in every row. A fault is held as a `Failure`, until it is read.
"""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Rational
from typing import NamedTuple, TypeAlias

import numpy as np

from oddsmith.errors import LimitError, OddsmithError
from oddsmith.exact.arrays import Array, charge, numbered
from oddsmith.exact.hands import masks
from oddsmith.exact.hands.terms import IN_ORDER, Terms
from oddsmith.limits import meter
from oddsmith.model import operators as op
from oddsmith.model import reducers
from oddsmith.model.cards import JOKER
from oddsmith.model.evaluator import Compiled, compiled
from oddsmith.model.nodes import Apply, Const, Expr, Fold, Name, Node
from oddsmith.model.operators import Failure
from oddsmith.model.poker import Hand
from oddsmith.model.values import Names, Value

Pile: TypeAlias = frozenset[str]
"""Draws whose cards are held in one mask, because nothing that is still to come tells them apart."""

COMPARISONS = (op.LESS, op.AT_MOST, op.EQUAL)
_EVALUATION, _RANKING = 8, 50
"""The steps that it takes to evaluate a small node, and a poker hand."""
_MANY_PAIRS = 1_000


class Column(NamedTuple):
    """A value for each row: `values[codes[row]]`."""

    codes: Array
    values: Sequence[Value]

    @classmethod
    def of(cls, codes: Array, values: Iterable[Value]) -> Column:
        """The same, with each value listed once."""
        listed: dict[Value, int] = {}
        new = [listed.setdefault(value, len(listed)) for value in values]
        if len(listed) == 1:
            return cls(np.broadcast_to(np.uint8(0), len(codes)), list(listed))
        charge(len(codes))
        return cls(np.array(new, np.min_scalar_type(len(listed))).take(codes), list(listed))

    def at(self, rows: Array) -> Column:
        return Column(self.codes[rows], self.values)

    def failures(self) -> Array:
        """Whether each of its values is a failure."""
        return np.array([isinstance(value, Failure) for value in self.values])

    def settled(self) -> Column:
        """The same, with 0 for failures that no row has. If a row has one, its fault is raised."""
        if not (failed := self.failures()).any():
            return self
        for code in self.codes[failed[self.codes]][:1]:
            raise self.values[code].fault
        return Column(self.codes, self.without_failures())

    def without_failures(self) -> list[Value]:
        return [0 if isinstance(value, Failure) else value for value in self.values]

    def wholes(self) -> Array:
        """The values, which are small whole numbers, as an array."""
        return np.array(list(map(int, self.settled().values)))[self.codes]


@dataclass(frozen=True)
class Rows:
    """Situations: in each, the cards that have gone from the deck, the piles, and some known terms."""

    terms: Terms
    deck: masks.Deck
    gone: Array
    piles: Mapping[Pile, Array] = field(default_factory=dict)
    known: Mapping[str, Column] = field(default_factory=dict)
    _found: dict[str, Column] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.gone)

    def at(self, rows: Array) -> Rows:
        charge(len(rows) * (1 + len(self.piles) + len(self.known)))
        piles = {pile: cards[rows] for pile, cards in self.piles.items()}
        return Rows(
            self.terms, self.deck, self.gone[rows], piles, {x: c.at(rows) for x, c in self.known.items()}
        )

    def knowing(self, size: int, known: Mapping[str, Column]) -> Rows:
        """So many other rows, in which there are no cards and only these terms are known."""
        return Rows(self.terms, self.deck, np.zeros(size, np.int64), {}, known)

    def cards_of(self, draws: frozenset[str]) -> Array:
        """The mask of what these draws have given so far."""
        held = [cards for pile, cards in self.piles.items() if pile & draws]
        return held[0] if len(held) == 1 else np.bitwise_or.reduce([np.zeros_like(self.gone), *held])

    def masks(self, term: Expr) -> Array:
        """The cards of a term that is a group."""
        group = self.terms.as_group(term)
        assert group
        return self.cards_of(group.draws) | masks.mask_of(group.named)

    def column(self, term: Expr) -> Column:
        if isinstance(term, Const):
            return Column.of(self.gone, [term.value])
        assert isinstance(term, Name)
        if (name := term.name) in self.known:
            return self.known[name]
        if name not in self._found:
            for inner in self._to_find(name):
                self._found[inner] = self._evaluated(self.terms.definitions.get(inner, Name(inner)))
        return self._found[name]

    def _to_find(self, name: str) -> list[str]:
        """This name after the definitions that it still needs, oldest first. A chain of them may be long."""
        definitions, wanted, waiting = self.terms.definitions, {name}, [name]
        while waiting:
            reads = definitions[last].reads if (last := waiting.pop()) in definitions else frozenset()
            fresh = {
                x for x in reads - wanted if x in definitions and x not in self.known and x not in self._found
            }
            wanted |= fresh
            waiting += fresh
        return sorted(wanted, key=lambda each: int(each[1:]))

    def inputs(self, node: Node) -> tuple[Array, Iterator[Names]]:
        """Number the rows by what `node` can see in them, and give the names of one row with each number."""
        cards = {name: self.masks(Name(name)) for name in node.reads if name in self.terms.groups}
        columns = {name: self.column(Name(name)) for name in node.reads - cards.keys()}
        varying = [name for name, column in columns.items() if len(column.values) > 1]
        same = {name: column.values[0] for name, column in columns.items()}
        if not cards and len(varying) < 2:
            codes, values = columns[varying[0]] if varying else self.column(Const(0))
            return codes, (same | dict.fromkeys(varying, value) for value in values)
        seen = [_seen_by(node, name, held) for name, held in cards.items()]
        codes, examples = numbered(*seen, *(columns[name].codes for name in varying))
        meter().spend(len(examples) * _EVALUATION * (1 + 2 * len(cards)))
        each = [
            *(map(masks.cards_in, held[examples].tolist()) for held in cards.values()),
            *(map(columns[x].values.__getitem__, columns[x].codes[examples].tolist()) for x in varying),
        ]
        names = [*cards, *varying]
        return codes, (same | dict(zip(names, row, strict=True)) for row in zip(*each, strict=True))

    def _evaluated(self, expr: Expr) -> Column:
        match expr:
            case Fold(reducer, Name(name)) if reducer in reducers.OF_CARDS and name in self.terms.groups:
                return self._ranked(expr)
            case Apply(operator, (Name(), Name()) as sides) if operator in COMPARISONS:
                left, right = map(self.column, sides)
                is_sound = not (left.failures().any() or right.failures().any())
                if (
                    len(left.values) * len(right.values) > _MANY_PAIRS
                    and is_sound
                    and is_ordered(left, right)
                ):
                    place, (weaker, no_stronger) = standings(right, right)[0], standings(right, left)
                    side = (weaker > place).astype(np.uint8) + (no_stronger > place)
                    return Column.of(side, [operator.apply(x, 1) for x in range(3)])
        codes, inputs = self.inputs(expr)
        function = compiled(expr)
        values = [attempt(function, names) for names in inputs]
        meter().spend(len(values) * _EVALUATION)
        return Column.of(codes, values)

    def _ranked(self, fold: Fold) -> Column:
        """The poker hand in each row. Those with the same ranks, and the same long suits, are ranked once."""
        cards, plays_as = self.masks(fold.source), played_by(fold)
        wild = sum(1 << bit for bit, card in enumerate(masks.CARD_AT) if plays_as(card) == JOKER)
        length, wilds = cards_ranked_by(fold), np.bitwise_count(cards & wild)
        suits = [
            ranks * (np.bitwise_count(ranks) + wilds >= length) for ranks in masks.fields_of(cards & ~wild)
        ]
        keys = [
            masks.class_counts(cards, lambda card: plays_as(card) // 4),
            masks.packed(suits, masks.ALL_SWAPS),
        ]
        if length == 5 and not wilds.any() and np.bitwise_count(cards).max() <= 7:
            keys[0] *= keys[1] == 0  # Beside a flush, two more cards can make nothing better.
        codes, examples = numbered(*keys)
        ranked, function, values = self.deck.ranked.setdefault((fold.reducer, wild), {}), compiled(fold), []
        for mask, *key in zip(*(each[examples].tolist() for each in (cards, *keys)), strict=True):
            if (hand := ranked.get(tuple(key))) is None:
                meter().spend(_RANKING)
                hand = attempt(function, dict.fromkeys(fold.reads, masks.cards_in(mask)))
                if not isinstance(hand, Failure):
                    ranked[tuple(key)] = hand
            values.append(hand)
        return Column.of(codes, values)


def attempt(function: Compiled, names: Names) -> Value:
    """The function's value, or its failure. A name that holds a failure passes it on only if it is read."""
    failed = {name: value for name, value in names.items() if isinstance(value, Failure)}
    try:
        return function({name: names[name] for name in names.keys() - failed} if failed else names)
    except LimitError as error:
        if error.limit in ("steps", "memory"):
            raise
        return Failure(error)
    except KeyError as error:
        return failed.get(error.args[0]) or _MEANINGLESS
    except OddsmithError as error:
        return Failure(error.with_traceback(None))
    except (TypeError, AttributeError, IndexError):
        return _MEANINGLESS


_MEANINGLESS = Failure(OddsmithError("a value was read on a path that does not set it"))
"""What a term gives in a row that takes another path, where its operands may be of other kinds."""


def cards_ranked_by(poker: Fold) -> int:
    return 3 if poker.reducer in (reducers.POKER3, reducers.POKER3_CATEGORY) else 5


def played_by(poker: Fold) -> Callable[[int], int]:
    """What each card is to a poker hand: itself, or a joker if it is wild."""
    match poker.item:
        case Apply(op.ATTRIBUTE, (Const(table), _)):
            return lambda card: int(table.get(card, card))
    return int


def _seen_by(node: Node, name: str, cards: Array) -> Array:
    """For each mask, a number that is the same if `node` cannot tell them apart as the group `name`."""
    if not isinstance(node, Fold) or node.source != Name(name) or node.reducer in IN_ORDER:
        return cards
    parts = [part for part in (node.where, node.item, node.best) if part]
    if any(name in part.reads for part in parts):
        return cards
    views = [compiled(view) for part in parts for view in _views(part, node.member)]
    meter().spend(len(masks.CARD_AT) * len(views) * _EVALUATION)
    return masks.class_counts(cards, lambda card: tuple(attempt(view, {node.member: card}) for view in views))


def _views(node: Node, member: str) -> Iterator[Expr]:
    """The largest expressions in `node` that read this member of a group and nothing else."""
    if isinstance(node, Expr) and node.reads == {member}:
        yield node
    elif member in node.reads:
        for child in node.children:
            yield from _views(child, member)


def is_ordered(*columns: Column) -> bool:
    """Whether their values, but for failures, are all poker hands or all numbers."""
    values = [value for column in columns for value in column.values]
    return any(all(isinstance(value, kind | Failure) for value in values) for kind in (Hand, Rational))


def standings(field: Column, opponents: Column) -> list[Array]:
    """For each row of `opponents`, how many values of `field` are weaker, and how many are no stronger.

    A failure counts as the weakest.
    """
    rising = sorted(value for value in field.values if not isinstance(value, Failure))
    meter().spend((len(rising) + len(opponents.values)) * _EVALUATION)
    charge(6 * len(opponents.codes))
    counts = (
        [0 if isinstance(value, Failure) else search(rising, value) for value in opponents.values]
        for search in (bisect_left, bisect_right)
    )
    return [np.array(each, np.int32)[opponents.codes] for each in counts]
