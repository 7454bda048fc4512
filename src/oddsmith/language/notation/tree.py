"""The syntax tree of dice notation, and what can be known of it before any die is thrown."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from operator import eq, ge, gt, le, lt, ne
from typing import NamedTuple

from oddsmith.errors import pointing_at
from oddsmith.language.document import FixedSpan
from oddsmith.model import operators as op
from oddsmith.probability.numbers import Bound, Number

COMPARISONS = {"==": eq, "!=": ne, "<": lt, "<=": le, ">": gt, ">=": ge}
_ARITHMETIC = {
    "+": op.ADD,
    "-": op.SUBTRACT,
    "*": op.MULTIPLY,
    "/": op.DIVIDE,
    "%": op.MODULO,
    "^": op.POWER,
    "floor": op.FLOOR,
    "ceil": op.CEIL,
    "abs": op.ABS,
}
_UNBOUNDED = (-math.inf, math.inf)


@dataclass(frozen=True)
class Test:
    """A comparison of one value with a number, such as >=5."""

    symbol: str
    number: Number
    span: FixedSpan

    def passes(self, value: Bound) -> bool:
        return bool(COMPARISONS[self.symbol](value, self.number))


class Explosion(NamedTuple):
    """The modifier `!`: a throw that passes the test earns another."""

    test: Test
    compounds: bool
    """Whether the extra throws add to the die, and are not dice of their own."""
    penetrates: bool
    """Whether each extra throw counts one less."""


class Reroll(NamedTuple):
    """The modifiers `r` and `ro`: a die that passes any of the tests is thrown again."""

    tests: tuple[Test, ...]
    once: bool

    def applies(self, value: Bound) -> bool:
        return any(test.passes(value) for test in self.tests)


class KeepOrDrop(NamedTuple):
    """A modifier that keeps or drops the highest or lowest dice, a "cut". `rule` is kh, kl, dh or dl."""

    rule: str
    number: int
    span: FixedSpan

    def of(self, ranks: range) -> range:
        """What it leaves of these ranks, where rank 0 is the highest die."""
        others = max(len(ranks) - self.number, 0)
        edge = self.number if self.rule[1] == "h" else others
        return ranks[:edge] if self.rule in ("kh", "dl") else ranks[edge:]


@dataclass(kw_only=True)
class DiceNode:
    span: FixedSpan


@dataclass(kw_only=True)
class Constant(DiceNode):
    value: Number


@dataclass(kw_only=True)
class Operation(DiceNode):
    """Arithmetic, a function, or a comparison of totals."""

    name: str
    operands: tuple[DiceNode, ...]


@dataclass(kw_only=True)
class Roll(DiceNode):
    """Several values, of which some are kept. Those are added up or, if there is a `success`, counted."""

    cuts: tuple[KeepOrDrop, ...] = ()
    success: Test | None = None
    failure: Test | None = None

    def kept(self, count: int) -> range:
        """The ranks that are kept of this many values."""
        ranks = range(count)
        for cut in self.cuts:
            ranks = cut.of(ranks)
        return ranks


@dataclass(kw_only=True)
class DicePool(Roll):
    """Dice of one kind. Its modifiers apply in the order of these fields, and then those of a `Roll`."""

    count: int | DiceNode
    faces: Sequence[Number]
    sides: DiceNode | None = None
    """Set if the number of sides is itself a roll, as in 2d(1d6). There are then no `faces`."""
    least: Number | None = None
    most: Number | None = None
    explosion: Explosion | None = None
    reroll: Reroll | None = None
    unique: Reroll | None = None
    """Rerolls dice that repeat an earlier one and pass a test. With no tests, it rerolls every repeat."""

    @property
    def grows(self) -> bool:
        """Whether explosions add dice of their own."""
        return bool(self.explosion and not self.explosion.compounds)

    @property
    def is_clamped(self) -> bool:
        return self.least is not None or self.most is not None

    @property
    def fewest(self) -> Bound:
        """No fewer dice than this are thrown."""
        return self.count if isinstance(self.count, int) else bounds(self.count)[0]

    def clamped(self, face: Bound) -> Bound:
        face = face if self.least is None else max(face, self.least)
        return face if self.most is None else min(face, self.most)

    def first_throws(self) -> Sequence[Bound]:
        return list(map(self.clamped, self.faces)) if self.is_clamped else self.faces

    def before_rerolls(self) -> Sequence[Bound] | None:
        """The values that a die can have after min, max and explosions, or None if they cannot be listed."""
        if self.sides or (self.explosion and self.explosion.compounds):
            return None
        if not self.explosion:
            return self.first_throws()
        return [*self.first_throws(), *(face - self.explosion.penetrates for face in self.faces)]

    def values(self) -> Sequence[Bound] | None:
        """The values that one die can have after all its modifiers, or None if they cannot be listed."""
        values, reroll = self.before_rerolls(), self.reroll
        if values is not None and reroll:
            values = [v for v in (*values, *self.faces) if reroll.once or not reroll.applies(v)]
        return [*values, *self.faces] if values is not None and self.unique else values

    def die_bounds(self) -> tuple[Bound, Bound]:
        if values := self.values():
            return min(values), max(values)
        if self.sides:
            return self.clamped(1), self.clamped(bounds(self.sides)[1])
        lowest = min(*self.first_throws(), *self.faces)
        return (lowest if lowest >= 1 else -math.inf), math.inf


@dataclass(kw_only=True)
class Group(Roll):
    """Rolls in braces. With just one, `cuts` choose among its dice, and a test is of its total."""

    members: tuple[DiceNode, ...]


class Notation(NamedTuple):
    """One whole notation, parsed."""

    root: DiceNode
    span: FixedSpan
    asides: tuple[str, ...]
    """Labels, sorting and marks, as typed. None changes the result."""


def constant(node: DiceNode) -> Number | None:
    """Its value, where it is plain arithmetic."""
    if isinstance(node, Operation) and node.name in (*_ARITHMETIC, "negative"):
        values = [value for operand in node.operands if (value := constant(operand)) is not None]
        if len(values) < len(node.operands):
            return None
        with pointing_at(node.span):
            result: Number = -values[0] if node.name == "negative" else _ARITHMETIC[node.name].apply(*values)
        return result
    return node.value if isinstance(node, Constant) else None


def has_dice(node: DiceNode) -> bool:
    return any(map(has_dice, node.operands)) if isinstance(node, Operation) else isinstance(node, Roll)


def addends(node: DiceNode) -> list[DiceNode]:
    """The terms of a sum. A number that is taken away is a negative term."""
    match node:
        case Operation(name="+", operands=(left, right)):
            return addends(left) + addends(right)
        case Operation(name="-", operands=(left, right)) if not has_dice(right):
            return [*addends(left), Operation(name="negative", operands=(right,), span=right.span)]
    return [node]


def bounds(node: DiceNode) -> tuple[Bound, Bound]:
    """An interval that holds all its values. It is tight for sums of plain dice, and may be infinite."""
    match node:
        case Constant(value=value):
            return value, value
        case Operation(name="+" | "-" as name, operands=(left, right)):
            (a, b), (c, d) = bounds(left), bounds(right)
            return (a + c, b + d) if name == "+" else (a - d, b - c)
        case DicePool(count=int(count), success=None) if not node.grows:
            (low, high), kept = node.die_bounds(), len(node.kept(count))
            return (kept * low, kept * high) if kept else (0, 0)
        case DicePool() if not node.failure and node.die_bounds()[0] >= 0:
            return 0, math.inf
    return _UNBOUNDED


def verdicts(roll: Roll, test: Test) -> set[bool]:
    """The results that the test can have, True, False or both, for one die of a pool or member of a group."""
    if isinstance(roll, DicePool):
        values, ranges = roll.values(), [roll.die_bounds()]
    else:
        assert isinstance(roll, Group)
        is_recounted = len(roll.members) == 1 and roll.cuts
        values, ranges = None, [bounds(node) for node in ([roll] if is_recounted else roll.members)]
    if values is None:
        values = [x for low, high in ranges for x in (low, high, max(low, min(test.number, high)))]
    return set(map(test.passes, values))


def is_single(roll: Roll) -> bool:
    """Whether it keeps just one value, so that to count it is to compare its total."""
    if isinstance(roll, Group):
        return len(roll.members) == 1 or len(roll.kept(len(roll.members))) == 1
    assert isinstance(roll, DicePool)
    if isinstance(roll.count, int) and not roll.grows:
        return len(roll.kept(roll.count)) == 1
    return any(cut.rule[0] == "k" and cut.number == 1 for cut in roll.cuts)
