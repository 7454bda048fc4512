"""Writing a tree of dice notation as a round's script, in the forms that the exact engine counts best.

Dice are drawn as one group and only summarised, so their throws are never listed. Each step of arithmetic
has its own line, so that a long sum is carried as one total.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from oddsmith.errors import Span
from oddsmith.language.notation.tree import (
    COMPARISONS,
    Constant,
    DiceNode,
    DicePool,
    Group,
    Operation,
    Reroll,
    Roll,
    Test,
    addends,
    has_dice,
)
from oddsmith.probability.numbers import Number

_OPERATIONS = {
    **{symbol: f"{{0}} {symbol} {{1}}" for symbol in (*"+-*/%", *COMPARISONS)},
    "^": "{0} ** {1}",
    "negative": "-{0}",
    "round": "floor({0} + 0.5) if {0} >= 0 else ceil({0} - 0.5)",
    "trunc": "floor({0}) if {0} >= 0 else ceil({0})",
    "sign": "({0} > 0) - ({0} < 0)",
}
"""The script for each operation. Any other is a built-in function of the same name."""
_ENDS = {"h": "highest", "l": "lowest"}


class ScriptWriter:
    """Collects the lines of the script, and any equipment that they need."""

    def __init__(self) -> None:
        self.equipment: dict[str, Any] = {}
        self._functions: list[tuple[str, Span]] = []
        self._statements: list[tuple[str, Span]] = []
        self._names = Counter[str]()

    def lines(self) -> list[tuple[str, Span]]:
        """Each line of the script, with the part of the notation that it stands for."""
        return self._functions + self._statements

    def total(self, node: DiceNode) -> str:
        """Write whatever works `node` out, and give the name or number that holds its value."""
        match node:
            case Constant():
                return _number(node.value)
            case Operation(name=name, operands=operands):
                values = list(map(self.total, operands))
                value = _OPERATIONS.get(name, f"{name}({', '.join(values)})").format(*values)
            case Group():
                value = self._group(node)
            case _:
                assert isinstance(node, DicePool)
                value = self._pool(node)
        return self._let("total", value, node)

    def _name(self, stem: str) -> str:
        self._names[stem] += 1
        return f"{stem}_{self._names[stem]}"

    def _let(self, stem: str, value: str, node: DiceNode) -> str:
        """Write an assignment to a new name, and return the name."""
        self._statements.append((f"{(name := self._name(stem))} = {value}", node.span))
        return name

    def _define(self, stem: str, argument: str, body: Iterable[str], node: DiceNode) -> str:
        """Write a function with a new name, and return the name."""
        lines = [f"def {(name := self._name(stem))}({argument}):", *_indented(body), ""]
        self._functions += [(line, node.span) for line in lines]
        return name

    # Groups

    def _group(self, group: Group) -> str:
        members = group.members
        if len(members) > 1 or not group.cuts:
            return self._kept(group, len(members), (f"[{self.total(member)}]" for member in members))
        terms = addends(members[0])
        pools = [term for term in terms if isinstance(term, DicePool)]
        count = sum(pool.count for pool in pools if isinstance(pool.count, int))
        dice = (self._let("dice", self._dice(pool, str(pool.count)), pool) for pool in pools if pool.count)
        kept = self._kept(replace(group, success=None), count, dice)
        numbers = [self.total(term) for term in terms if not has_dice(term)]
        return _score(group, self._let("total", " + ".join([kept, *numbers]), group))

    def _kept(self, group: Group, count: int, parts: Iterable[str]) -> str:
        """The score of what a group keeps of these lists of values.

        It remembers only the values that it may keep or, if they are fewer, those that it may drop.
        """
        ranks = group.kept(count)
        end, size = ("lowest", len(ranks)) if ranks.stop == count else ("highest", ranks.stop)
        subtracts = count - len(ranks) < size
        sizes = {"highest": ranks.start, "lowest": count - ranks.stop} if subtracts else {end: size}
        total, best = "0", {end: "" for end in sizes if sizes[end]}
        for part in parts:
            if subtracts:
                total = self._let("total", f"{total} + {_scored(group, part)}", group)
            for side, before in best.items():
                best[side] = self._let("kept", _best(side, sizes[side], before, part), group)
        if subtracts:
            return " - ".join([total, *(_scored(group, values) for values in best.values())])
        if not ranks:
            return "0"
        return _scored(group, best[end] if size == len(ranks) else f"lowest({best[end]}, {len(ranks)})")

    # Pools

    def _pool(self, pool: DicePool) -> str:
        count = str(pool.count) if isinstance(pool.count, int) else self.total(pool.count)
        if pool.grows and pool.cuts:
            body = _with_high_explosions(pool) or self._throw_by_throw(pool)
            return f"{self._define('pool', 'count', body, pool)}({count})"
        if pool.grows:
            return f"sum({self._dice(pool, count)})"
        dice = self._dice(pool, count)
        if not isinstance(pool.count, int):
            for cut in pool.cuts:
                count = (
                    f"min({count}, {cut.number})" if cut.rule[0] == "k" else f"max({count} - {cut.number}, 0)"
                )
                count = self._let("count", count, pool)
                dice = f"{'highest' if cut.rule in ('kh', 'dl') else 'lowest'}({dice}, {count})"
            return _scored(pool, dice)
        ranks = pool.kept(pool.count)
        if ranks.stop == pool.count:
            return _scored(pool, f"lowest({dice}, {len(ranks)})" if ranks.start else dice)
        if not ranks.start:
            return _scored(pool, f"highest({dice}, {ranks.stop})")
        if pool.success:
            return _scored(pool, f"lowest(highest({dice}, {ranks.stop}), {len(ranks)})")
        dice = self._let("dice", dice, pool)
        return f"sum(highest({dice}, {ranks.stop})) - sum(highest({dice}, {ranks.start}))"

    def _dice(self, pool: DicePool, count: str) -> str:
        """The expression for a pool's dice before any are dropped.

        Where explosions add dice, each member is the score of one die and of all that it sets off.
        """
        if pool.sides:
            dice = f"roll(range(1, {self.total(pool.sides)} + 1), {count})"
            return f"[{_clamped(pool, 'face')} for face in {dice}]" if pool.is_clamped else dice
        die = self._die(pool)
        if not pool.unique:
            return f"roll({die}, {count})"
        if pool.unique == Reroll((), once=False) and die == f"d{len(pool.faces)}":
            self.equipment[name := self._name("faces")] = {"faces": f"1..{len(pool.faces)}"}
            return f"deal({name}, {count})"
        repeats = "face in dice" + (f" and {_any(pool.unique.tests, 'face')}" if pool.unique.tests else "")
        each = [
            f"face = roll({die})",
            f"{'if' if pool.unique.once else 'while'} {repeats}:",
            f"    face = roll({_faces(pool.faces)})",
            "dice = join(dice, face)",
        ]
        body = ["dice = join()", "for _ in range(count):", *_indented(each), "return dice"]
        return f"{self._define('pool', 'count', body, pool)}({count})"

    def _die(self, pool: DicePool) -> str:
        """What to roll for one die, with its limits, explosions and rerolls."""
        if not (pool.is_clamped or pool.explosion or pool.reroll):
            return _faces(pool.faces)
        if pool.grows:
            body = [
                "total = 0",
                *_with_explosions(pool, [*_rerolled(pool), f"total += {_score(pool, 'value')}"]),
                "return total",
            ]
        elif pool.explosion:
            body = [
                "total = 0",
                *_with_explosions(pool, ["total += value"]),
                "value = total",
                *_rerolled(pool),
                "return value",
            ]
        else:
            body = [
                f"value = {_clamped(pool, f'roll({_faces(pool.faces)})')}",
                *_rerolled(pool),
                "return value",
            ]
        return self._define("die", "", body, pool)

    def _throw_by_throw(self, pool: DicePool) -> list[str]:
        """The body of a function for a pool that explodes and keeps or drops, one throw at a time.

        It remembers only the highest or lowest dice that a keep or drop needs.
        """
        assert pool.explosion
        ends = {cut: _ENDS[cut.rule[1]] for cut in pool.cuts}
        each = [f"{end}_dice = {end}(join({end}_dice, value), {cut.number})" for cut, end in ends.items()]
        scores = [_scored(pool, f"{end}_dice") for end in ends.values()]
        if pool.cuts[0].rule[0] == "d":
            each, scores = [*each, f"total += {_score(pool, 'value')}"], ["total", *scores]
        return [
            "total = 0",
            *(f"{end}_dice = join()" for end in ends.values()),
            "left = len(range(count))",
            "is_first = True",
            "while left > 0:",
            f"    face = roll({_faces(pool.faces)})",
            f"    face = {_clamped(pool, 'face')} if is_first else face",
            f"    value = face if is_first else face - {int(pool.explosion.penetrates)}",
            *_indented([*_rerolled(pool), *each]),
            f"    is_first = not {_any([pool.explosion.test], 'face')}",
            "    left -= is_first",
            f"return {' - '.join(scores)}",
        ]


def _with_high_explosions(pool: DicePool) -> list[str] | None:
    """A far quicker `_throw_by_throw`, for when the faces that explode are the highest. Otherwise None.

    Each die's run of throws ends in just one that does not explode, whose face is independent of what came
    before. So the loop follows only the throws that explode, and the others are one plain draw that ranks
    below.
    """
    assert pool.explosion
    test, cuts = pool.explosion.test, {cut.rule: cut.number for cut in pool.cuts}
    final_faces = [face for face in pool.faces if not test.passes(face)]
    is_plain = not (pool.is_clamped or pool.reroll or pool.explosion.penetrates)
    if not is_plain or max(final_faces) > min(filter(test.passes, pool.faces)):
        return None
    if "kh" not in cuts and sum(cuts.values()) > pool.fewest:
        return None
    final_die = _faces(range(1, len(final_faces) + 1) if isinstance(pool.faces, range) else final_faces)
    others = f"roll({final_die}, count)"
    if "kl" in cuts:
        return [f"return {_scored(pool, f'lowest({others}, {cuts[pool.cuts[0].rule]})')}"]
    size = cuts.get("kh", cuts.get("dh", 0))
    top = [_scored(pool, "top"), _scored(pool, "highest(others, short)")]
    rest = _scored(pool, "highest(others, standing)")
    return [
        "total = 0",
        "top = join()",
        "left = count",
        "while left > 0:",
        f"    face = roll({_faces(pool.faces)})",
        f"    if {_any([test], 'face')}:",
        f"        total += {_score(pool, 'face')}",
        f"        top = highest(join(top, face), {size})",
        "    else:",
        "        left -= 1",
        f"short = {size} - len(top)",
        f"standing = count - {cuts.get('dl', 0)}",
        f"others = {others}",
        f"return {' + '.join(top) if 'kh' in cuts else ' - '.join([f'total + {rest}', *top])}",
    ]


def _with_explosions(pool: DicePool, each: list[str]) -> list[str]:
    """One die and the throws that it sets off. The lines in `each` see every throw, as `value`."""
    assert pool.explosion
    throw = f"roll({_faces(pool.faces)})"
    again = [f"face = {throw}", f"value = face{' - 1' * pool.explosion.penetrates}", *each]
    return [
        f"face = {_clamped(pool, throw)}",
        "value = face",
        *each,
        f"while {_any([pool.explosion.test], 'face')}:",
        *_indented(again),
    ]


def _rerolled(pool: DicePool) -> list[str]:
    """Lines that reroll `value`. Rerolling until a face stands is one throw among the faces that stand."""
    if not pool.reroll:
        return []
    faces = _faces(pool.faces)
    if not pool.reroll.once:
        listed = f"range(1, {len(pool.faces) + 1})" if isinstance(pool.faces, range) else faces
        faces = f"[side for side in {listed} if not ({_any(pool.reroll.tests, 'side')})]"
    return [f"if {_any(pool.reroll.tests, 'value')}:", f"    value = roll({faces})"]


def _best(end: str, size: int, before: str, more: str) -> str:
    """The highest or lowest of two groups together. For just one, max and min are quicker."""
    if size == 1:
        extreme = "max" if end == "highest" else "min"
        return f"[{extreme}({before}[0], {extreme}({more}))]" if before else f"[{extreme}({more})]"
    own = f"{end}({more}, {size})"
    return f"{end}(join({before}, {own}), {size})" if before else own


def _clamped(pool: DicePool, face: str) -> str:
    face = face if pool.least is None else f"max({face}, {_number(pool.least)})"
    return face if pool.most is None else f"min({face}, {_number(pool.most)})"


def _score(roll: Roll, value: str) -> str:
    """What one value adds to the result."""
    if not roll.success:
        return value
    otherwise = f"-1 if {_any([roll.failure], value)} else 0" if roll.failure else "0"
    return f"1 if {_any([roll.success], value)} else {otherwise}"


def _scored(roll: Roll, values: str) -> str:
    """The expression for the total of `values`, or for their count of successes."""
    return f"sum({_score(roll, 'each')} for each in {values})" if roll.success else f"sum({values})"


def _any(tests: Iterable[Test], value: str) -> str:
    return " or ".join(f"{value} {test.symbol} {_number(test.number)}" for test in tests)


def _faces(faces: Sequence[Number]) -> str:
    return f"d{len(faces)}" if isinstance(faces, range) else f"[{', '.join(map(_number, faces))}]"


def _number(value: Number) -> str:
    return str(value) if value == int(value) else f"({value})"


def _indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" for line in lines]
