"""The core language: the syntax tree that every script is lowered to.

There are six expressions (`Const`, `Name`, `Apply`, `Cond`, `Fold`, `Do`) and six statements (`Let`, `Draw`,
`If`, `Block`, `Loop`, `Exit`). Expressions are pure, and only a `Draw` is random. A player's choice is a
`Draw` too, from a `Choice`.

Names that a user cannot write have a mark: "#" for the engines' own, and "·" or "name·" for temporaries and a
function's locals. Nodes compare by their structure, and their places in the file are left out of that.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from operator import is_not
from typing import Any, ClassVar, Self, TypeAlias

from oddsmith.errors import Span
from oddsmith.model.operators import Operator
from oddsmith.model.reducers import GROUP, Reducer
from oddsmith.model.reels import Reels
from oddsmith.model.values import Table, Value

DRAWN = "#drawn"
"""What a draw gave, as its `lets` see it."""
GOAL = "#goal"
"""The name that a round with choices sets last. Best play gives it the greatest mean."""
OPEN = "?"
"""Starts the name of a param that was left as a name, with no value put in, to see what depends on it."""
_STOCK = "#stock "
NO_EXITS = -1
"""The label of a block that only holds statements together."""


@dataclass(frozen=True)
class Node:
    span: Span | None = field(default=None, compare=False, repr=False, kw_only=True)
    _parts: ClassVar[tuple[str, ...]] = ()
    """The fields that hold nodes, in the order in which they run."""

    @cached_property
    def children(self) -> tuple[Node, ...]:
        held = [getattr(self, part) for part in self._parts]
        nodes = [node for item in held for node in (item if isinstance(item, tuple) else (item,))]
        return tuple([node for node in nodes if isinstance(node, Node)])

    def map(self, change: Callable[[Any], Any]) -> Self:
        """This node with `change` applied to each child. It is the same object if none changes."""
        changes: dict[str, Any] = {}
        for part in self._parts:
            held = getattr(self, part)
            if isinstance(held, tuple):
                if any(map(is_not, changed := tuple(map(change, held)), held)):
                    changes[part] = changed
            elif isinstance(held, Node) and (child := change(held)) is not held:
                changes[part] = child
        return replace(self, **changes) if changes else self

    def walk(self) -> Iterator[Node]:
        """This node and all below it, in the order in which they are written."""
        waiting: list[Node] = [self]
        while waiting:
            yield (node := waiting.pop())
            waiting += reversed(node.children)

    @cached_property
    def reads(self) -> frozenset[str]:
        """The names that it reads from outside itself. For a statement, that may include some that it also
        sets.
        """
        return frozenset().union(*(child.reads for child in self.children))


# Expressions


@dataclass(frozen=True)
class Const(Node):
    value: Value


@dataclass(frozen=True)
class Name(Node):
    name: str

    @cached_property
    def reads(self) -> frozenset[str]:
        return frozenset([self.name])


@dataclass(frozen=True)
class Apply(Node):
    """An operator applied to its arguments, all of which are evaluated."""

    operator: Operator
    arguments: tuple[Expr, ...]
    _parts = ("arguments",)


@dataclass(frozen=True)
class Cond(Node):
    """The value beside the first test that holds. The last value has no test."""

    tests: tuple[Expr, ...]
    values: tuple[Expr, ...]
    _parts = ("tests", "values")

    @property
    def otherwise(self) -> Expr:
        """What it gives if its first test fails."""
        return Cond(self.tests[1:], self.values[1:]) if self.tests[1:] else self.values[-1]


@dataclass(frozen=True)
class Fold(Node):
    """`reducer` of `item`, for each `member` of `source` for which `where` holds.

    With `best`, only that many of the highest (or lowest) items count.
    """

    reducer: Reducer
    source: Expr
    member: str
    item: Expr
    where: Expr | None = None
    best: Expr | None = None
    highest: bool = True
    _parts = ("source", "where", "item", "best")

    @cached_property
    def reads(self) -> frozenset[str]:
        inner = self.item.reads | (self.where.reads if self.where else frozenset())
        outer = self.source.reads | (self.best.reads if self.best else frozenset())
        return inner - {self.member} | outer


@dataclass(frozen=True)
class Do(Node):
    """A call of a function that does not draw: run `body`, whose names are its own, then `result`."""

    body: Body
    result: Expr
    _parts = ("body", "result")

    @cached_property
    def reads(self) -> frozenset[str]:
        return frozenset().union(*(child.reads for child in self.children)) - writes(self.body)


Expr: TypeAlias = Const | Name | Apply | Cond | Fold | Do


# What can be drawn from


@dataclass(frozen=True)
class Equipment:
    """A die, wheel, urn or deck: each face with a whole weight."""

    name: str
    faces: Table
    countable: bool = True
    """Whether the weights count equally likely items, and are not only in proportion."""
    attributes: Mapping[str, Table] | None = field(default=None, compare=False)
    """Each attribute of each face, if it has any."""
    is_cards: bool = False
    """Whether its faces are playing cards, which a script sees only through their attributes."""
    wilds: frozenset[Value] = frozenset()
    """The cards that are wild in a poker hand."""
    rest_of: str = ""
    """If it is what `take` has left of a deck, the name of that deck."""
    is_kept: bool = False
    """Whether what is dealt stays out in later rounds, as it does with `refill_below`."""

    @property
    def section(self) -> str:
        """Its name under `[equipment]`."""
        return self.rest_of or self.name

    @cached_property
    def size(self) -> int:
        return sum(self.faces.values())

    @property
    def stock(self) -> str:
        """A made-up name that stands for what has been dealt from this deck.

        Every deal reads it, and a shuffle sets it. So where it is not live, what was dealt can be forgotten.
        """
        return _STOCK + self.name


@dataclass(frozen=True)
class Pick(Node):
    """A draw from the members of a list or group, each as likely as any other."""

    options: Expr
    of_cards: bool = False
    _parts = ("options",)


@dataclass(frozen=True)
class Chance(Node):
    """A draw that is true with this probability, and otherwise false."""

    probability: Expr
    _parts = ("probability",)


@dataclass(frozen=True)
class Spin(Node):
    """A draw of one screen."""

    reels: Reels


@dataclass(frozen=True)
class Reroll(Node):
    """A draw of `screen` with a face of `die` in each of its cells in `area`, reel by reel from the top."""

    screen: Expr
    die: Equipment | Pick
    area: Expr
    _parts: ClassVar[tuple[str, ...]] = ("screen", "die", "area")


@dataclass(frozen=True)
class Trial:
    """A function that is rolled like a die: it takes nothing, does not deal, and is played afresh for each
    face.
    """

    body: Body
    result: Expr


@dataclass(frozen=True)
class Shown(Node):
    """An expression that is read at a choice, for the player's eyes."""

    value: Expr
    of_cards: bool = False
    """Whether it is a card, or a list or group of cards."""
    is_group: bool = False
    is_truth: bool = False
    _parts = ("value",)


@dataclass(frozen=True)
class Choice(Node):
    """A draw that the player makes: one of the list `offered` or, if it `keeps`, a part of that group."""

    name: str
    """The name that it sets, as written. Choices with one name are one question to the player."""
    offered: Shown
    keeps: bool = False
    size: Expr | None = None
    """How many members must be kept, if that is not free."""
    seeing: tuple[Shown, ...] = ()
    allowed: Expr | None = None
    """The list of the options that a named strategy leaves open. The player is not shown it."""
    strategy: str = ""
    """The name of that strategy."""
    by: tuple[Shown, ...] = ()
    """What a chart of the best play sorts this choice's situations by."""
    _parts = ("offered", "size", "seeing", "allowed", "by")


Source: TypeAlias = Equipment | Pick | Chance | Spin | Reroll | Trial | Choice


# Statements


@dataclass(frozen=True)
class _Statement(Node):
    """What all statements have."""

    keep: frozenset[str] = field(default=frozenset(), repr=False, kw_only=True)
    """The names still needed wherever play goes next. Slicing fills it in."""
    pinned: bool = field(default=False, repr=False, kw_only=True)
    """Whether it must run even if nothing needs it, to find out whether it fails."""

    @cached_property
    def inner(self) -> Body:
        """The statements directly inside it."""
        return tuple(child for child in self.children if isinstance(child, Statement))

    @cached_property
    def has_pin(self) -> bool:
        return self.pinned or any(statement.has_pin for statement in self.inner)

    @cached_property
    def writes(self) -> frozenset[str]:
        """The names that it may set."""
        return writes(self.inner)

    @cached_property
    def exits(self) -> frozenset[int]:
        """The labels of the blocks around it that it may leave."""
        return frozenset().union(*(statement.exits for statement in self.inner))


@dataclass(frozen=True)
class Let(_Statement):
    name: str
    value: Expr
    _parts = ("value",)

    @property
    def shuffles(self) -> bool:
        """Whether it sets a deck's `stock`, which puts back all that was dealt from that deck."""
        return self.name.startswith(_STOCK)

    @cached_property
    def writes(self) -> frozenset[str]:
        return frozenset([self.name])


@dataclass(frozen=True)
class Draw(_Statement):
    """Draw one face, or a group of `count`, and run `lets`, which read it as `DRAWN`.

    If it `deals`, what is drawn is not put back.
    """

    source: Source
    count: Expr | None
    deals: bool
    lets: tuple[Let, ...]
    by_face: bool = field(default=False, kw_only=True)
    """Whether `DRAWN` is only a list of how many show each face. Only `sampling.crowds` makes such draws."""
    is_hidden: bool = field(default=False, kw_only=True)
    """Whether the player does not see what it gives."""
    _parts = ("source", "count", "lets")

    @cached_property
    def reads(self) -> frozenset[str]:
        names = frozenset().union(*(child.reads for child in self.children)) - {DRAWN}
        return names | {self.deck.stock} if self.deck else names

    @property
    def deck(self) -> Equipment | None:
        """What it deals from, if it deals."""
        return self.source if self.deals and isinstance(self.source, Equipment) else None


@dataclass(frozen=True)
class If(_Statement):
    test: Expr
    then: Body
    otherwise: Body
    _parts = ("test", "then", "otherwise")


@dataclass(frozen=True)
class Block(_Statement):
    """Statements that an `Exit` can leave early: `break`, `continue` and `return` all do that."""

    label: int
    body: Body
    _parts = ("body",)

    @cached_property
    def exits(self) -> frozenset[int]:
        return frozenset().union(*(statement.exits for statement in self.body)) - {self.label}


@dataclass(frozen=True)
class Loop(_Statement):
    """Run `body` again and again, until it takes an `Exit`."""

    body: Body
    _parts = ("body",)


@dataclass(frozen=True)
class Exit(_Statement):
    """Jump to just after the enclosing `Block` that has this label."""

    label: int

    @cached_property
    def exits(self) -> frozenset[int]:
        return frozenset([self.label])


Statement: TypeAlias = Let | Draw | If | Block | Loop | Exit
"""A `match` over these ends with `assert_never`, so that mypy finds each one that a new statement needs."""
Body: TypeAlias = tuple[Statement, ...]


@cache
def drawn_group() -> Fold:
    """The whole of what a draw with a count gave."""
    return Fold(GROUP, Name(DRAWN), "·face", Name("·face"))


def writes(body: Body) -> frozenset[str]:
    return frozenset().union(*(statement.writes for statement in body))
