"""Terms: a round's values as formulas in its draws, with each different formula held once.

A term is a constant, or the name of one of three things:

- a **variable**: what a roll or a `choose` gave, or the size of what was kept;
- a **group**: the cards of some deals and keeps together, and perhaps some named cards;
- a **definition**: one node of the core, whose operands are terms.

Groups have one form however they were put together, which is why the spelling of a script does not matter.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Container, Iterable, Iterator
from dataclasses import replace
from functools import partial, reduce
from typing import NamedTuple, TypeAlias

from oddsmith.errors import Fault
from oddsmith.limits import meter
from oddsmith.model import operators as op
from oddsmith.model import reducers
from oddsmith.model.cards import JOKER, RANKS, cards_of
from oddsmith.model.evaluator import evaluate
from oddsmith.model.nodes import Apply, Cond, Const, Expr, Fold, Name
from oddsmith.model.traversal import substitute

Term: TypeAlias = Const | Name

MOST_JOKERS = 4
"""How many jokers a mask has room for in the deck, and again among the named cards."""
TRUE, FALSE, NOTHING = Const(True), Const(False), Const(())
CHECK = op.Operator("check", lambda _: None)
"""Forgets a value, so that all that is left is whether working it out failed."""
LAST = op.Operator("last", lambda *values: values[-1])
"""Gives its last argument, unless one of them fails."""
IN_ORDER = (reducers.LIST, reducers.FLATTEN)
"""The reducers to which the order of the members matters."""
_NODE_COST = 100


class UnfitError(Exception):
    """The round is not of the shape that these methods count."""


class Group(NamedTuple):
    """The cards that these draws gave, with these named cards. No card is in it twice."""

    draws: frozenset[str]
    named: tuple[int, ...] = ()


class Terms:
    """Makes terms, in their simplest form, and knows what each name stands for."""

    def __init__(self, in_deck: Container[int]) -> None:
        others = (card for rank in RANKS for card in cards_of(rank) if card not in in_deck)
        self._room = Counter([*others, *[JOKER] * MOST_JOKERS])
        """The named cards that a mask can hold beside the deck's. It has just one bit for each card."""
        self.definitions: dict[str, Expr] = {}
        self.groups: dict[str, Group] = {}
        self._names: dict[Expr | Group, Name] = {}
        self._sources: dict[str, frozenset[str]] = {}
        self._forks: dict[str, tuple[Expr, Expr, Expr]] = {}
        """The test and the two sides of each conditional term that picks between cards, or between hands."""
        self._sizes: dict[str, Term] = {}
        self._origins: dict[str, frozenset[str | int]] = {}
        """For each draw of cards, the deals and the named cards that its own come from."""

    def sources(self, *terms: Expr) -> frozenset[str]:
        """The groups and variables that these terms depend on."""
        return frozenset().union(*(self._sources.get(name, {name}) for term in terms for name in term.reads))

    def draws_in(self, *terms: Expr) -> frozenset[str]:
        """The names of the draws of cards, and of the variables, that these terms depend on."""
        groups = self.groups
        return frozenset().union(*(groups[x].draws if x in groups else {x} for x in self.sources(*terms)))

    def readers(self, draw: str, sources: Iterable[str]) -> frozenset[str]:
        """The groups among `sources` that hold the cards of this draw."""
        return frozenset(name for name in sources if name in self.groups and draw in self.groups[name].draws)

    def below(self, *terms: Expr) -> Iterator[str]:
        """Each name that these terms depend on."""
        waiting = [name for term in terms for name in term.reads]
        seen = set(waiting)
        while waiting:
            yield (name := waiting.pop())
            fresh = self.definitions.get(name, TRUE).reads - seen
            seen |= fresh
            waiting += fresh

    def defined(self, term: Expr) -> Expr:
        return self.definitions.get(term.name, term) if isinstance(term, Name) else term

    def of(self, expr: Expr) -> Term:
        """The term for a node whose operands are terms."""
        meter().spend(_NODE_COST)
        expr = self._simplified(expr)
        if isinstance(expr, Term):
            return expr
        if not expr.reads:
            try:
                return Const(evaluate(expr, {}))
            except (Fault, TypeError, KeyError, AttributeError):
                pass  # It is an error only if play gets there.
        if expr not in self._names:
            self._names[expr] = name = Name(f"#{len(self._names)}")
            self.definitions[name.name], self._sources[name.name] = expr, self.sources(expr)
        return self._names[expr]

    def apply(self, operator: op.Operator, *arguments: Expr) -> Term:
        return self.of(Apply(operator, arguments))

    def either(self, test: Expr, yes: Expr, no: Expr) -> Term:
        if isinstance(test, Const) or yes == no:
            return self.of(no if isinstance(test, Const) and not test.value else yes)
        term = self.of(Cond((test,), (yes, no)))
        if isinstance(term, Name) and (self._is_of_cards(yes) or self._is_of_cards(no)):
            self._forks[term.name] = test, yes, no
        return term

    def _is_of_cards(self, term: Expr) -> bool:
        match self.defined(term):
            case Fold(reducer) if reducer in reducers.OF_CARDS:
                return True
            case Apply(op.RANKS):
                return True
        return bool(self.drawn_cards(term) or term.reads & self._forks.keys())

    def after(self, checks: Iterable[Term], term: Term) -> Term:
        """`term`, but failing wherever one of the checks does."""
        others = [check for check in checks if self.defined(check) != Apply(CHECK, (term,))]
        return self.apply(LAST, *others, term) if others else term

    def _simplified(self, expr: Expr) -> Expr:
        if isinstance(expr, Apply | Fold) and (forks := expr.reads & self._forks.keys()):
            # Reading each side apart keeps a hand's cards and kickers out of what the test has to meet.
            test, yes, no = self._forks[fork := min(forks)]
            return self.either(test, *(self.of(substitute(expr, fork, side)) for side in (yes, no)))
        match expr:
            case Apply(op.JOIN, parts):
                return self._joined(parts) or expr
            case Apply(op.CONCATENATE, parts) if None not in (lists := list(map(self.items_of, parts))):
                return Apply(op.LIST, tuple(item for each in lists for item in each or ()))
            case Apply(op.GREATEST | op.LEAST as operator, (a, b)) if self._is_of_cards(a):
                return self.either(
                    self.apply(op.LESS, a, b), *((b, a) if operator is op.GREATEST else (a, b))
                )
            case Fold(reducers.MAX | reducers.MIN as reducer, source, member, Name(item), None, None) if (
                item == member and (hands := self.items_of(source)) and self._is_of_cards(hands[0])
            ):
                return reduce(
                    partial(self.apply, op.GREATEST if reducer is reducers.MAX else op.LEAST), hands
                )
            case Apply(op.LENGTH, (cards,)) if group := self.drawn_cards(cards):
                return self.size_of(group)
            case Apply(op.INDEX | op.UNPACK as operator, (items, Const(int(number)))):
                each = self.items_of(items) or ()
                if operator is op.UNPACK and number == len(each) > 0:
                    return items
                if operator is op.INDEX and -len(each) <= number < len(each):
                    return each[number]
            case Fold(reducer, source, member, item, where, best) if reducer not in IN_ORDER:
                expr = replace(expr, source=(source := self._unordered(source)))
                if isinstance(source, Name) and source.name in self.groups and not (where or best):
                    if reducer is reducers.GROUP and item == Name(member):
                        return source
                    if reducer is reducers.SUM and item == Const(1):
                        return self.size_of(self.groups[source.name])
        return expr

    def items_of(self, items: Expr) -> tuple[Expr, ...] | None:
        """The terms in a list that is written out."""
        match self.defined(items):
            case Apply(op.LIST, each):
                return each
            case Const(()):
                return ()
        return None

    def _unordered(self, items: Expr) -> Expr:
        """The same members, for a reader to which their order does not matter."""
        if group := self.drawn_cards(items):
            return self.group(group)
        if isinstance(made := self.defined(items), Fold) and made.reducer is reducers.LIST:
            return self.of(replace(made, reducer=reducers.GROUP))
        return items

    # Groups

    def cards_drawn(self, name: str, size: Term, out_of: Group | None = None) -> Term:
        """The group for a new deal, or for a part that is kept `out_of` another group."""
        self._sizes[name] = size
        self._origins[name] = frozenset([name] if out_of is None else self._origins_of(out_of))
        return self.group(Group(frozenset([name])))

    def group(self, group: Group) -> Term:
        if not group.draws:
            return Const(group.named)
        if group not in self._names:
            self._names[group] = name = Name(f"#{len(self._names)}")
            self.groups[name.name] = group
        return self._names[group]

    def size_of(self, group: Group) -> Term:
        return self.total([Const(len(group.named)), *(self._sizes[name] for name in sorted(group.draws))])

    def total(self, numbers: Iterable[Term]) -> Term:
        return reduce(lambda a, b: self.apply(op.ADD, a, b), numbers)

    def as_group(self, term: Expr) -> Group | None:
        """`term` as a group, if it is a list or group that could be one. A constant is taken to be cards."""
        match self.defined(term):
            case Const(tuple(named)) if Counter(named) <= self._room:
                return Group(frozenset(), tuple(sorted(named)))
            case Name(name):
                return self.groups.get(name)
            case Apply(op.CONCATENATE, parts):
                return self._union(map(self.as_group, parts))
            case Apply(op.LIST, cards):
                return self._union(map(self.around, cards))
        return None

    def around(self, card: Expr) -> Group | None:
        """For a term that is a single dealt card, the group that holds just that card."""
        match self.defined(card):
            case Apply(op.INDEX, (Name(name), Const(0))):
                return self.groups.get(name)
        return None

    def drawn_cards(self, term: Expr) -> Group | None:
        """`term` as a group, if it holds cards that were drawn."""
        group = self.as_group(term)
        return group if group and group.draws else None

    def _joined(self, parts: Iterable[Expr]) -> Term | None:
        group = self._union(map(self.as_group, parts))
        return self.group(group) if group and group.draws else None

    def _union(self, parts: Iterable[Group | None]) -> Group | None:
        """The groups together, or None if one is missing or they could share a card."""
        union = Group(frozenset())
        for part in parts:
            if part is None or self._origins_of(union) & self._origins_of(part):
                return None
            union = Group(union.draws | part.draws, tuple(sorted(union.named + part.named)))
        return union

    def _origins_of(self, group: Group) -> set[str | int]:
        return {*group.named}.union(*(self._origins[name] for name in group.draws))
