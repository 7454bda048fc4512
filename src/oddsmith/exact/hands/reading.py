"""Reading a round as a straight list of draws, and a term for each name (symbolic execution).

Tests vanish. A name that is set on two paths becomes a conditional term. A draw inside a test is always made,
but where its **guard** is false it deals no cards, or has one option. Functions are inlined, and a loop that
deals is unrolled. Whatever could fail leaves a **check**, which is a term that fails where it does.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Any, NamedTuple, TypeAlias, assert_never

import numpy as np

from oddsmith.exact.hands.masks import Deck, cards_in
from oddsmith.exact.hands.rows import Column, Rows, cards_ranked_by
from oddsmith.exact.hands.symmetry import could_be_cards
from oddsmith.exact.hands.terms import (
    CHECK,
    FALSE,
    NOTHING,
    TRUE,
    Group,
    Term,
    Terms,
    UnfitError,
)
from oddsmith.model import operators as op
from oddsmith.model import reducers
from oddsmith.model.evaluator import faces_of
from oddsmith.model.nodes import (
    DRAWN,
    Apply,
    Block,
    Body,
    Chance,
    Choice,
    Cond,
    Const,
    Do,
    Draw,
    Equipment,
    Exit,
    Expr,
    Fold,
    If,
    Let,
    Loop,
    Name,
    Pick,
    Shown,
    Statement,
    writes,
)
from oddsmith.model.traversal import can_fail, draws, shuffles
from oddsmith.model.values import Value, group

_MOST_PASSES = 16
_MOST_CASES = 10_000


@dataclass(frozen=True, eq=False)
class _Step:
    """One draw. Its `name` stands for what it gives."""

    name: str
    draw: Draw
    guard: Term
    is_hidden: bool


@dataclass(frozen=True, eq=False)
class Deal(_Step):
    """A draw of cards from the deck."""

    count: Term
    """How many cards it deals, which is 0 where its guard is false."""
    most: int

    @property
    def reads(self) -> list[Expr]:
        return [self.count]


@dataclass(frozen=True, eq=False)
class Roll(_Step):
    """A draw of one face with fixed chances."""

    faces: Mapping[Value, int]

    @property
    def reads(self) -> list[Expr]:
        return []


@dataclass(frozen=True, eq=False)
class Choose(_Step):
    """A `choose` or a `keep`."""

    choice: Choice
    """The choice, with a term for each of its expressions."""
    codes: dict[Value, int] = field(default_factory=dict)
    """A number for each option that has been met. The first is what it gives where its guard is false."""

    @property
    def variable(self) -> str:
        """The name of what was chosen or, for a `keep`, of how many."""
        return f"{self.name} size" if self.choice.keeps else self.name

    @property
    def reads(self) -> list[Expr]:
        choice = self.choice
        return [self.guard, choice.offered.value, *filter(None, (choice.size, choice.allowed))]


Step: TypeAlias = Deal | Roll | Choose


class _Path(NamedTuple):
    """Some ways through the script, merged: the test that one is taken, the names, and the draws made."""

    guard: Term
    names: Mapping[str, Term]
    drawn: frozenset[str] = frozenset()


class Reading:
    """A round that deals from `deck`, as `steps` and terms. It raises `UnfitError` if that cannot be done."""

    def __init__(self, round_: Body, deck: Deck) -> None:
        self.terms, self.deck = Terms(cards_in(deck.mask)), deck
        self.steps: list[Step] = []
        self.checks: dict[Term, None] = {}
        self.start = Rows(self.terms, deck, np.zeros(1, np.int64))
        self._values: dict[str, Sequence[Value]] = {}
        """All that each variable could be, where that is known."""
        self._exits: dict[int, list[_Path]] = defaultdict(list)
        end = self._run(round_, _Path(TRUE, {}))
        assert end
        self._end = end
        if sum(step.most for step in self.steps if isinstance(step, Deal)) > deck.size:
            raise UnfitError("the deck may run out")

    def at_the_end(self, expr: Expr) -> tuple[Term, list[Term]]:
        """The term for an expression that is read when the round is over, and its checks."""
        before, self.checks = self.checks, {}
        try:
            term = self._term(expr, self._end)
            return term, list(self.checks)
        finally:
            self.checks = before

    def never(self, test: Term) -> bool:
        """Whether a test is false whatever is rolled and chosen. It errs towards no."""
        return self._possible(test) == {False}

    # Statements

    def _run(self, body: Body, path: _Path | None) -> _Path | None:
        for statement in body:
            path = path and self._after(statement, path)
        return path

    def _after(self, statement: Statement, path: _Path) -> _Path | None:
        match statement:
            case Let() if statement.shuffles:
                if any(isinstance(step, Deal) for step in self.steps):
                    raise UnfitError("it puts cards back")
                return path
            case Let(name, value):
                return path._replace(names={**path.names, name: self._term(value, path)})
            case Draw(lets=lets):
                name = f"#draw {len(self.steps)}"
                names = {**path.names, DRAWN: self._drawn(name, statement, path)}
                return self._run(lets, _Path(path.guard, names, path.drawn | {name}))
            case If(test, then, otherwise):
                holds = self._term(test, path)
                yes, no = map(self._run, (then, otherwise), self._split(path, holds))
                if yes and no and not statement.exits:
                    return self._merged(yes, no, holds)._replace(guard=path.guard)
                return self._met([yes, no])
            case Block(_, body) if _loops(body) and not (statement.exits or draws(body) or shuffles(body)):
                return self._as_it_is(statement, path)
            case Block(label, body):
                end = self._met([self._run(body, path), *self._exits.pop(label, ())])
                return end if statement.exits or not end else end._replace(guard=path.guard)
            case Exit(label):
                self._exits[label].append(path)
                return None
            case Loop(body):
                for _ in range(_MOST_PASSES):
                    if not (following := self._run(body, path)):
                        return None
                    path = following
                raise UnfitError("a loop that deals may run long")
            case _:
                assert_never(statement)

    def _split(self, path: _Path, holds: Term) -> list[_Path | None]:
        """The path on which a test holds, and that on which it does not. None if there is none."""
        sides = [holds, self.terms.apply(op.NOT, holds)]
        guards = [self.terms.either(path.guard, side, FALSE) for side in sides]
        return [None if self.never(guard) else path._replace(guard=guard) for guard in guards]

    def _met(self, paths: Sequence[_Path | None]) -> _Path | None:
        taken = [path for path in paths if path]
        return reduce(lambda no, yes: self._merged(yes, no, yes.guard), taken) if taken else None

    def _merged(self, yes: _Path, no: _Path, test: Term) -> _Path:
        terms, names = self.terms, {**no.names, **yes.names}

        def shared(a: Group | None, b: Group | None) -> Term | None:
            """One group for both paths, if they differ only in draws that give nothing on the other."""
            if not (a and b and a.named == b.named and (a.draws or b.draws)):
                return None
            if (a.draws - b.draws) & no.drawn or (b.draws - a.draws) & yes.drawn:
                return None
            return terms.group(Group(a.draws | b.draws, a.named))

        for name in yes.names.keys() & no.names.keys():
            if (a := yes.names[name]) == (b := no.names[name]):
                continue
            if card := shared(terms.around(a), terms.around(b)):
                names[name] = terms.apply(op.INDEX, card, Const(0))
            else:
                are_groups = not any(isinstance(terms.defined(side), Apply) for side in (a, b))
                cards = shared(terms.as_group(a), terms.as_group(b)) if are_groups else None
                names[name] = cards or terms.either(test, a, b)
        return _Path(terms.either(yes.guard, TRUE, no.guard), names, yes.drawn | no.drawn)

    def _as_it_is(self, block: Block, path: _Path) -> _Path:
        """A loop that does not draw is left to the evaluator, once for each name that it sets."""
        starts = [Let(name, path.names[name]) for name in sorted(block.writes & path.names.keys())]
        body = (*starts, self._hoisted(block, block.writes, path))
        self._check(self.terms.of(Do(body, TRUE)), path)
        ends = {name: self.terms.of(Do(body, Name(name))) for name in sorted(block.writes)}
        return path._replace(names={**path.names, **ends})

    # Draws

    def _drawn(self, name: str, draw: Draw, path: _Path) -> Term:
        if draw.deck:
            return self._dealt(name, draw, path)
        if any(step.draw is draw for step in self.steps) or draw.count:
            raise UnfitError("it rolls or chooses again and again")
        if isinstance(draw.source, Choice):
            return self._chosen(name, draw, draw.source, path)
        match source := draw.source:
            case Pick(Const(options)) if options and not could_be_cards(group(options)):
                pass
            case Chance(Const(chance)) if 0 <= chance <= 1:
                pass
            case Equipment(is_cards=False):
                pass
            case _:
                raise UnfitError("it draws from something that is not fixed")
        self.steps.append(roll := Roll(name, draw, path.guard, draw.is_hidden, faces_of(source, {})))
        self._values[name] = list(roll.faces)
        return Name(name)

    def _dealt(self, name: str, draw: Draw, path: _Path) -> Term:
        wanted = self._term(draw.count or Const(1), path)
        count = self.terms.either(path.guard, wanted, Const(0))
        counts = self._possible(count) or self._possible(wanted)
        if not counts or not all(each in range(self.deck.size + 1) for each in counts):
            raise UnfitError("the number of cards is not known to be sound")
        self.steps.append(Deal(name, draw, path.guard, draw.is_hidden, count, int(max(counts))))
        cards = self.terms.cards_drawn(name, count) if max(counts) else NOTHING
        return cards if draw.count else self.terms.apply(op.INDEX, cards, Const(0))

    def _chosen(self, name: str, draw: Draw, written: Choice, path: _Path) -> Term:
        def read(part: Any) -> Any:
            return (
                part.map(read) if isinstance(part, Shown) else replace(self._term(part, path), span=part.span)
            )

        choice = written.map(read)
        if choice.keeps != choice.offered.of_cards:
            raise UnfitError("it keeps what is not cards, or chooses one card")
        self.steps.append(step := Choose(name, draw, path.guard, False, choice))
        offered = choice.offered.value
        if not choice.keeps:
            options = offered.value if isinstance(offered, Const) else ()
            step.codes[options[0] if options else 0] = 0
            if options:
                self._values[name] = options
            return Name(name)
        if not (cards := self.terms.as_group(offered)):
            raise UnfitError("it keeps from cards that were picked out")
        sizes = self._possible(choice.size or self.terms.size_of(cards))
        if not sizes or not all(each in range(self.deck.size + 1) for each in sizes):
            raise UnfitError("the number of cards is not known to be sound")
        is_fixed = choice.size and path.guard == TRUE
        self._values[step.variable] = list(sizes) if is_fixed else range(int(max(sizes)) + 1)
        return self.terms.cards_drawn(name, Name(step.variable), cards)

    def _possible(self, term: Expr) -> set[Value] | None:
        """All that a term could be, if it reads only variables and those have few values."""
        if isinstance(term, Const):
            return {term.value}
        names = sorted(self.terms.sources(term))
        sizes = [len(self._values.get(name, ())) for name in names]
        if not 0 < (cases := math.prod(sizes)) <= _MOST_CASES:
            return None
        codes = np.indices(sizes).reshape(len(names), cases)
        known = {name: Column(each, self._values[name]) for name, each in zip(names, codes, strict=True)}
        return set(self.start.knowing(cases, known).column(term).values)

    # Expressions

    def _term(self, expr: Expr, path: _Path) -> Term:
        match expr:
            case Const():
                return expr
            case Name(name):
                return path.names.get(name, NOTHING)
            case Apply(operator, arguments):
                operands = tuple(self._term(argument, path) for argument in arguments)
                term = self.terms.of(replace(expr, arguments=operands))
                # An item that is picked from a list that is written out was checked when it was made.
                is_new = operator.can_fail and term not in (
                    operands[0],
                    *(self.terms.items_of(operands[0]) or ()),
                )
                return self._check(term, path) if is_new else term
            case Cond(tests, values):
                return self._first_that_holds(tests, values, path)
            case Fold(source=source, member=member, item=item, where=where, best=best):
                fold = replace(
                    expr,
                    source=self._term(source, path),
                    item=self._hoisted(item, frozenset([member]), path),
                    where=where and self._hoisted(where, frozenset([member]), path),
                    best=best and self._term(best, path),
                )
                term = self.terms.of(fold)
                is_safe = not can_fail(replace(expr, source=NOTHING)) or self._has_enough_cards(fold, path)
                return term if is_safe else self._check(term, path)
            case Do(body, result):
                end = self._run(body, path)
                assert end
                return self._term(result, end)

    def _first_that_holds(self, tests: Sequence[Expr], values: Sequence[Expr], path: _Path) -> Term:
        cases: list[tuple[Term, Term]] = []
        for test, value in zip((*tests, TRUE), values, strict=True):
            yes, no = self._split(path, holds := self._term(test, path))
            cases += [(holds, self._term(value, yes))] if yes else []
            if not no:
                break
            path = no
        term = cases.pop()[1]
        for holds, value in reversed(cases):
            term = self.terms.either(holds, value, term)
        return term

    def _has_enough_cards(self, fold: Fold, path: _Path) -> bool:
        """Whether this is a poker hand, of a group that is never too small. Then it cannot fail."""
        if fold.reducer not in reducers.OF_CARDS or not (cards := self.terms.drawn_cards(fold.source)):
            return False
        is_short = self.terms.apply(op.LESS, self.terms.size_of(cards), Const(cards_ranked_by(fold)))
        return self.never(is_short) or self.never(self.terms.either(path.guard, is_short, FALSE))

    def _check(self, term: Term, path: _Path) -> Term:
        check = self.terms.either(path.guard, self.terms.apply(CHECK, term), Const(None))
        if isinstance(check, Name):
            self.checks[check] = None
        return term

    def _hoisted(self, node: Any, bound: frozenset[str], path: _Path) -> Any:
        """`node`, with a term for each part that reads none of the `bound` names. Those leave no checks."""
        if isinstance(node, Expr) and node.reads.isdisjoint(bound):
            before, self.checks = self.checks, {}
            term = self._term(node, path._replace(guard=TRUE))
            checks, self.checks = self.checks, before
            return self.terms.after(checks, term)
        inner = {node.member} if isinstance(node, Fold) else writes(node.body) if isinstance(node, Do) else ()
        return node.map(lambda child: self._hoisted(child, bound.union(inner), path))


def _loops(body: Body) -> bool:
    """Whether there is a loop here that is not within a block which nothing leaves early."""
    around = (each for each in body if isinstance(each, If) or each.exits)
    return any(isinstance(each, Loop) for each in body) or any(_loops(each.inner) for each in around)
