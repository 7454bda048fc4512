"""Reading dice notation into a tree, by recursive descent.

    comparison = sum [test sum]
    sum        = product {("+" | "-") product}
    product    = signed {("*" | "/" | "%") signed}
    signed     = ("-" | "+") signed | operand ["^" signed]
    operand    = number | "(" comparison ")" | function | pool {modifier} | group {modifier}

A test with a number, straight after a pool or a group, is one of its modifiers, and counts what passes.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from oddsmith.errors import GameError, Place, listed, pointing_at
from oddsmith.language.document import FixedSpan
from oddsmith.language.notation import checks
from oddsmith.language.notation.tree import (
    Constant,
    DiceNode,
    DicePool,
    Explosion,
    Group,
    KeepOrDrop,
    Notation,
    Operation,
    Reroll,
    Roll,
    Test,
    constant,
    has_dice,
    is_single,
)
from oddsmith.limits import meter
from oddsmith.probability.numbers import Number, tidy

EXAMPLES = "Some that work: 3d6, d%, 4dF, 4d6kh3, 3d6!, 2d6ro<=2, 6d6>=5, 1d20+5>=15, {1d8,1d6}kh1."
LABEL = r"\[[^\[\]]*\]|/\*(?s:.*?)\*/"

_TYPESET = str.maketrans("−–×÷\xa0", "--*/ ")
_SPELLINGS = {"=": "==", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">=", "**": "^", "pow": "^"}
_COMPARE = r"(<=|>=|<>|!=|==?|[<>≤≥≠])"
_DIGITS = r"\d{1,99}+(?!\d)"
_UNSIGNED = rf"(?:{_DIGITS}(?:\.{_DIGITS})?+|\.{_DIGITS})"
_NUMBER = rf"(-?{_UNSIGNED})"
_SIDES = r"d(?=[\d%f({])"
_NOT_DICE = rf"(?!{_SIDES}(?!1(?!\d)))"
"""After a test's number, d8 makes it a number of dice, but d1 drops a die."""
_CUTS = {"k": "kh", "d": "dl"}
_FUNCTIONS = {
    "floor": 1,
    "ceil": 1,
    "round": 1,
    "trunc": 1,
    "abs": 1,
    "sign": 1,
    "pow": 2,
    "min": 0,
    "max": 0,
}
"""How many values each takes. 0 is two or more."""
_IRRATIONAL = ("sqrt", "exp", "log", "sin", "cos", "tan")


def parse(text: str) -> Notation:
    parser = _Parser(text)
    root = parser.comparison()
    if comment := parser.take(rf"(?:#|//(?!\s*(?:[\d(.-]|{_SIDES}))).*"):
        parser.set_aside(comment)
    if parser.sees("//"):
        raise parser.stuck("this could start a comment or divide", "Write floor(3d6/2), or # for a comment.")
    if not parser.take(r"\Z"):
        raise parser.stuck("this is not dice notation")
    return Notation(root, parser.span(0, len(text)), tuple(parser.asides.values()))


@dataclass
class _Parser:
    """A position in the text, with a method for each rule of the grammar."""

    text: str
    position: int = 0
    depth: int = 0
    asides: dict[int, str] = field(default_factory=dict)
    counted: list[Roll] = field(default_factory=list)
    """The rolls with a test of their own, inside the innermost brackets."""
    of_totals: set[int] = field(default_factory=set)
    """The positions of tests that follow a roll, but were found to be about a total."""

    def __post_init__(self) -> None:
        self._plain = self.text.translate(_TYPESET)

    # Text

    def sees(self, pattern: str, *, spaced: bool = True) -> re.Match[str] | None:
        """Match `pattern` against what is next, without moving. If `spaced`, spaces are skipped first."""
        start = self._next() if spaced else self.position
        return re.compile(pattern, re.IGNORECASE | re.ASCII).match(self._plain, start)

    def take(self, pattern: str, *, spaced: bool = True) -> re.Match[str] | None:
        """Like `sees`, and move past the match."""
        if match := self.sees(pattern, spaced=spaced):
            self.position = match.end()
        return match

    def _next(self) -> int:
        return len(self._plain) - len(self._plain[self.position :].lstrip())

    def span(self, start: int, end: int | None = None) -> FixedSpan:
        return FixedSpan(Place("dice", None, self.text, start, self.position if end is None else end))

    def stuck(self, message: str, hint: str = EXAMPLES) -> GameError:
        """An error at the next character."""
        return GameError(message, hint, self.span(self._next(), self._next()))

    def set_aside(self, match: re.Match[str]) -> None:
        """Record a label, comment or sort, which does not change the result."""
        self.asides[match.start()] = self.text[match.start() : match.end()]

    def _labels(self) -> None:
        while label := self.take(LABEL):
            self.set_aside(label)

    def _close(self, bracket: str) -> None:
        if not self.take(re.escape(bracket)):
            raise self.stuck("a bracket is not closed")

    # Arithmetic

    def comparison(self) -> DiceNode:
        """Parse a comparison. If a roll's test turns out to be about the total, the sum is parsed again."""
        start, outer, self.counted = self._next(), self.counted, []
        node = self._sum()
        if len(self.counted) == 1 and not self.sees(_COMPARE):
            (roll,) = self.counted
            if roll.success and checks.is_of_total(roll, node, self.span(start)):
                self.of_totals.add(roll.success.span.known.start)
                self.position, self.counted = start, []
                node = self._sum()
        if symbol := self.take(_COMPARE):
            node = self._compared(node, symbol, start)
        for roll in self.counted:
            checks.check_count(roll)
        self.counted = outer
        return node

    def _compared(self, left: DiceNode, symbol: re.Match[str], start: int) -> DiceNode:
        before = len(self.counted)
        right = self._sum()
        if self.sees(_COMPARE) or len(self.counted) > before:
            raise GameError("there are two tests in a row", "Put one in brackets.", self.span(symbol.start()))
        is_bare = left.span.known.start == start
        if isinstance(left, Roll) and is_bare and not is_single(left) and not has_dice(right):
            count = f"To count what passes, give a plain number, as in {left.span.quote()}{symbol[0]}5."
            raise checks.either(checks.EACH_OR_TOTAL, left.span.quote(), self.span(symbol.start()), count)
        return Operation(name=_spelt(symbol[0]), operands=(left, right), span=self.span(start))

    def _sum(self) -> DiceNode:
        return self._chain(r"[-+]", lambda: self._chain(r"[*%]|/(?!/)", self._signed))

    def _chain(self, symbols: str, operand: Callable[[], DiceNode]) -> DiceNode:
        start, node = self._next(), operand()
        while symbol := self.take(symbols):
            node = Operation(name=symbol[0], operands=(node, operand()), span=self.span(start))
        return node

    def _signed(self) -> DiceNode:
        start = self._next()
        with pointing_at(self.span(start, start)):
            meter().check("nesting", self.depth, "this is nested {} deep")
        self.depth += 1
        if self.take("-"):
            node: DiceNode = Operation(name="negative", operands=(self._signed(),), span=self.span(start))
        elif self.take(r"\+"):
            node = self._signed()
        else:
            node = self._operand()
            self._labels()
            if self.take(r"\^|\*\*"):
                node = Operation(name="^", operands=(node, self._signed()), span=self.span(start))
        self.depth -= 1
        return node

    def _operand(self) -> DiceNode:
        start = self._next()
        if self.take(r"\{"):
            group = Group(members=self._list("}"), span=self.span(start))
            self._modifiers(group)
            checks.check_group(group)
            return group
        if self.sees(_SIDES):
            return self._pool(Constant(value=1, span=self.span(start)), start)
        if name := self.take(r"([a-z]+)\s*\("):
            return self._function(name)
        if self.take(r"\("):
            node = self.comparison()
            self._close(")")
        elif number := self.take(rf"{_UNSIGNED}(?!d(?![\d%f({{]))"):
            node = Constant(value=_number(number[0]), span=self.span(start))
        else:
            raise self.stuck("a number or some dice should come here")
        return self._pool(node, start) if self.sees(_SIDES, spaced=False) else node

    def _list(self, bracket: str) -> tuple[DiceNode, ...]:
        nodes = [self.comparison()]
        while self.take(","):
            nodes.append(self.comparison())
        self._close(bracket)
        return tuple(nodes)

    def _function(self, call: re.Match[str]) -> DiceNode:
        name, span = call[1].lower(), self.span(*call.span(1))
        if name not in _FUNCTIONS:
            cause = f"{name} has no exact values" if name in _IRRATIONAL else f'unknown function "{name}"'
            raise GameError(cause, f"The functions are {listed(_FUNCTIONS)}.", span)
        operands, wanted = self._list(")"), _FUNCTIONS[name]
        if len(operands) != (wanted or max(len(operands), 2)):
            hint = "" if wanted else "For the highest or lowest die of one roll, write 2d20kh1 or 2d20kl1."
            raise GameError(
                f"{name} takes {('two values or more', 'one value', 'two values')[wanted]}", hint, span
            )
        return Operation(name=_spelt(name), operands=operands, span=self.span(call.start()))

    # Dice

    def _pool(self, count: DiceNode, start: int) -> DicePool:
        self.take("d")
        faces: Sequence[Number] = ()
        sides = None
        if fudge := self.take(r"f(?:\.([12]))?"):
            faces = (-1, 0, 0, 0, 0, 1) if fudge[1] == "1" else (-1, 0, 1)
        elif self.take(r"\{"):
            faces = tuple(map(_face, self._list("}")))
        elif self.take(r"\("):
            sides = self.comparison()
            self._close(")")
        elif plain := self.take(rf"%|{_DIGITS}"):
            sides = Constant(value=100 if plain[0] == "%" else int(plain[0]), span=self.span(start))
        else:
            raise self.stuck("this number is too long")
        with pointing_at(span := self.span(start)):
            if sides and (size := _whole(sides, "sides")) is not None:
                if not size:
                    raise GameError("a die needs at least one side", EXAMPLES)
                meter().check("items", size, "this die has {} faces")
                faces, sides = range(1, size + 1), None
            fixed = _whole(count, "dice")
            meter().check("dice", fixed or 0, "this draws {} at once")
        pool = DicePool(count=count if fixed is None else fixed, faces=faces, sides=sides, span=span)
        self._modifiers(pool)
        checks.check_pool(pool)
        checks.check_explosion(pool)
        return pool

    def _modifiers(self, roll: Roll) -> None:
        start = roll.span.known.start
        while self._of_roll(roll) or (isinstance(roll, DicePool) and self._of_dice(roll)):
            roll.span = self.span(start)
        if roll.success:
            self.counted.append(roll)

    def _of_roll(self, roll: Roll) -> bool:
        """Take one modifier that a group may have too, if one comes next."""
        self._labels()
        if sort := self.take(r"s(?:a|d(?![\dhl]))?"):
            self.set_aside(sort)
        elif cut := self.take(rf"(k[hl]?|d[hl]|(?<!\s)d(?=\d))({_DIGITS})?"):
            rule, span = cut[1].lower(), self.span(cut.start())
            with pointing_at(span):
                meter().check("dice", number := int(cut[2] or 1), "this chooses {} dice")
            roll.cuts += (KeepOrDrop(_CUTS.get(rule, rule), number, span),)
        elif self._next() in self.of_totals or (isinstance(roll, DicePool) and self.sees("!")):
            return False
        elif test := self._test(spaced=True):
            if roll.success:
                hint = f"To compare the count, write ({roll.span.quote()}){test.span.quote()}."
                raise GameError("there are two tests in a row", hint, test.span)
            roll.success = test
            if self.take("f"):
                roll.failure = self._point(spaced=True, signed=True)
                if not roll.failure:
                    raise self.stuck("a test for failures should come here", "For example: 5d10>=8f=1.")
        elif self.sees("f"):
            raise self.stuck("failures must follow a test for successes", "For example: 5d10>=8f=1.")
        else:
            return False
        return True

    def _of_dice(self, pool: DicePool) -> bool:
        """Take one modifier that only dice may have, if one comes next."""
        if mark := self.take("c[sf]"):
            self._point()
            self.asides[mark.start()] = self.text[mark.start() : self.position]
        elif limit := self.take(f"(min|max){_NUMBER}"):
            name = "least" if limit[1].lower() == "min" else "most"
            self._check_first(getattr(pool, name), limit)
            setattr(pool, name, _number(limit[2]))
        elif again := self.take("!!?p?|r[or]?|uo?"):
            if pool.sides:
                raise GameError(
                    "dice that are thrown again need a fixed number of sides", "", self.span(again.start())
                )
            {"!": self._explosion, "r": self._reroll, "u": self._unique}[again[0][0].lower()](pool, again)
        else:
            return False
        return True

    def _check_first(self, earlier: object, modifier: re.Match[str]) -> None:
        if earlier is not None:
            raise GameError(
                "these dice already have such a rule", "Give it once.", self.span(*modifier.span())
            )

    def _explosion(self, pool: DicePool, mark: re.Match[str]) -> None:
        self._check_first(pool.explosion, mark)
        dice, start = pool.span.quote(), pool.span.known.start
        if number := self.sees(_DIGITS, spaced=False):
            hint = f"To explode on that face, write {dice}{mark[0]}={number[0]}."
            raise self.stuck("this could be a face or a number of explosions", hint)
        is_apart = self.text[mark.start() - 1].isspace()
        if (
            mark[0] == "!"
            and self.sees("=", spaced=False)
            and (is_apart or not self.sees(rf"==?\s*{_NUMBER}{_NOT_DICE}"))
        ):
            raise GameError(
                'this could be an explosion or "not equal"',
                f"To explode on 6, write {dice}!=6. To compare totals, use <>, as in ({dice})<>6.",
                self.span(mark.start(), mark.end() + 1),
            )
        test = self._test(spaced=False) or self._on(max(pool.faces), mark)
        pool.explosion = Explosion(test, mark[0].startswith("!!"), mark[0].lower().endswith("p"))
        if self.position == mark.end():
            self._check_no_stray_test(pool, mark)
            drop = self.sees(rf"{_COMPARE}{_NUMBER}d({_DIGITS})", spaced=False)
            if drop and int(drop[3]) < pool.fewest:
                count = f"To explode and drop, write {self.text[start : drop.end(2)]}dl{drop[3]}."
                left, right = self.text[start : drop.start()], self.span(*drop.span())
                raise checks.either("this could be other dice or a drop", left, right, count)

    def _reroll(self, pool: DicePool, mark: re.Match[str]) -> None:
        test, once = self._point(signed=min(pool.faces) < 0), mark[0].lower() == "ro"
        if not test:
            self._check_no_stray_test(pool, mark)
        if pool.reroll and pool.reroll.once != once:
            raise GameError("these dice have both r and ro", "Use one or the other.", self.span(mark.start()))
        earlier = pool.reroll.tests if pool.reroll else ()
        pool.reroll = Reroll((*earlier, test or self._on(min(pool.faces), mark)), once)

    def _unique(self, pool: DicePool, mark: re.Match[str]) -> None:
        self._check_first(pool.unique, mark)
        if not (test := self._test(spaced=False)):
            self._check_no_stray_test(pool, mark)
        pool.unique = Reroll((test,) if test else (), mark[0].lower() == "uo")

    # Tests

    def _test(self, *, spaced: bool) -> Test | None:
        """A comparison with a number, which is not the start of other dice."""
        found = self.take(rf"{_COMPARE}\s*{_NUMBER}{_NOT_DICE}", spaced=spaced)
        return found and Test(_spelt(found[1]), _number(found[2]), self.span(found.start()))

    def _point(self, *, spaced: bool = False, signed: bool = False) -> Test | None:
        """A modifier's compare point, such as the <=2 of r<=2. A bare number means that face.

        Unless it is `signed`, a bare -1 is left to be read as a subtraction.
        """
        found = self.take(rf"(?:{_COMPARE}\s*|{'' if signed else '(?!-)'}){_NUMBER}", spaced=spaced)
        return found and Test(_spelt(found[1] or "="), _number(found[2]), self.span(found.start()))

    def _on(self, face: Number, mark: re.Match[str]) -> Test:
        return Test("==", face, self.span(*mark.span()))

    def _check_no_stray_test(self, pool: DicePool, mark: re.Match[str]) -> None:
        """A test that a space parts from a modifier may or may not belong to it."""
        if test := self._test(spaced=True):
            raise checks.stray_test(pool.span.quote(), mark[0], test)


def _spelt(symbol: str) -> str:
    return _SPELLINGS.get(symbol, symbol)


def _number(text: str) -> Number:
    return tidy(Fraction(text))


def _face(node: DiceNode) -> Number:
    if (value := constant(node)) is None:
        raise GameError("a face must be a number", "For example: d{0,0,1,2}.", node.span)
    return value


def _whole(node: DiceNode, things: str) -> int | None:
    """The number of dice or of sides, unless it is thrown for."""
    value = constant(node)
    if value is not None and (value < 0 or value != int(value)):
        raise GameError(f"the number of {things} must be a whole number, and not negative", "", node.span)
    return None if value is None else int(value)
