"""Reading `[wagers]` and `[measures]`.

A wager is a list of rules. Each has a condition, and `odds`, `prize` or `net`, all of which are lowered to
an expression for the net. A last rule is added that loses the stake.
"""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction

from oddsmith.errors import GameError, listed, pointing_at
from oddsmith.language.document import Entry
from oddsmith.language.kinds import AREA, Shape
from oddsmith.language.literals import spelled
from oddsmith.language.odds import read_odds
from oddsmith.language.operations import arithmetic
from oddsmith.language.params import script_name
from oddsmith.language.reader import Reader
from oddsmith.language.schema import RuleSection, WagerSection
from oddsmith.language.terms import Term, constant, expect, number, param, truth, visible
from oddsmith.limits import meter
from oddsmith.model.game import Measure, Rule, Wager
from oddsmith.model.nodes import Const, Expr
from oddsmith.model.values import Value, brief, spelling
from oddsmith.probability.numbers import is_number, tidy


def read_measure(entry: Entry, reader: Reader) -> Measure:
    shapes = (Shape.PLAIN, Shape.LIST, Shape.GROUP, Shape.HAND, Shape.HAND_OF_THREE)
    value = expect(visible(reader.term(entry), "listed"), "a measure, or by,", *shapes)
    if AREA in value.kind.within():
        raise GameError("areas themselves cannot be listed", "Count the cells of each, with len().", entry)
    reader.scope.lint.note_labels(value.kind)
    return Measure(value.expr, value.kind.is_truth, entry)


def read_family(
    family: str, section: WagerSection, entry: Entry, before: Reader, after: Reader
) -> Iterator[tuple[str, Wager]]:
    """The wagers of one section: just one, or one for each value of `each`.

    `before` reads with only the params in sight, and `after` with the round's names too.
    """
    if "pays" not in entry.value:
        raise GameError(
            f'"{family}" has no "pays"', 'Add pays = [{ when = "...", odds = "1 to 1" }].', entry.key
        )
    if section.each is None:
        yield family, _WagerReader(family, section, entry, {}).wager(family, before, after)
        return
    each = entry / "each"
    if len(section.each) != 1:
        raise GameError("each takes exactly one name", 'For example: each = { n = "1..6" }.', each)
    each /= next(iter(section.each))
    name, values = script_name(each), before.values(each, "each")
    if after.scope.holds_value(name) or name in after.scope.functions or name in after.scope.shared.equipment:
        raise GameError(f'the name "{name}" is already in use', "Choose another for each.", each.key)
    if not values:
        raise GameError("each has no values", "Give it at least one.", each)
    with pointing_at(each):
        meter().check("wagers", len(values), "this makes {} wagers")
    for value in values:
        member, known = f"{family}_{_spelling(value, '_')}", {name: param(value)}
        reader = _WagerReader(family, section, entry, {f"{{{name}}}": _spelling(value, ", ")})
        yield member, reader.wager(member, before.seeing(known), after.seeing(known))


def _spelling(value: Value, between: str) -> str:
    if isinstance(value, tuple):
        return between.join(_spelling(item, between) for item in value)
    return spelling(value, isinstance(value, bool))


@dataclass(frozen=True)
class _WagerReader:
    """Reads one wager of a section."""

    family: str
    section: WagerSection
    entry: Entry
    blanks: dict[str, str]
    """Each placeholder that a label may have, such as "{n}", and its text for this wager."""

    def wager(self, name: str, before: Reader, after: Reader) -> Wager:
        section, entry = self.section, self.entry
        stake = Fraction(1) if section.stake is None else before.number(entry / "stake", "a stake")
        if stake < 0:
            raise GameError(
                f"a stake cannot be negative, and this is {brief(stake)}",
                "Make it 0 or more.",
                entry / "stake",
            )
        if not section.pays:
            raise GameError(
                "pays has no rules", 'Add one: { when = "...", odds = "1 to 1" }.', entry / "pays"
            )
        if section.sides is not None and not len(section.sides) == len(set(section.sides)) == 2:
            raise GameError("sides needs two different names", "The player's comes first.", entry / "sides")
        written = constant(1) if section.stake is None else number(before.term(entry / "stake"), "a stake")
        reader = after.seeing({"stake": written if written.expr.reads else constant(tidy(stake))})
        wagered = None if section.wagered is None else _wagered(reader, entry / "wagered")
        rules = [self._rule(rule, entry / "pays" / i, reader, wagered) for i, rule in enumerate(section.pays)]
        has_default = any(rule.when is None for rule in rules)
        rules.append(
            Rule("no rule holds" if has_default else "otherwise", Const(tidy(-stake)), wagered=wagered)
        )
        return Wager(
            family=self.family,
            label=self._filled(section.label or name),
            stake=stake,
            rules=tuple(rules),
            parts={part: _money(reader, entry / "parts" / part) for part in section.parts},
            sides=(section.sides[0], section.sides[1]) if section.sides else None,
        )

    def _rule(self, rule: RuleSection, entry: Entry, reader: Reader, wagered: Expr | None) -> Rule:
        unnamed = "always" if len(self.section.pays) == 1 else "otherwise"
        if isinstance(rule.when, str):
            unnamed = " ".join(rule.when.split())
            if is_number(value := spelled(unnamed)) and value not in (0, 1):
                hint = f"Say what must be {unnamed}, as in x == {unnamed}."
                raise GameError("this is a value, not a test", hint, entry / "when")
        return Rule(
            label=self._filled(rule.label or rule.by or unnamed),
            when=None if rule.when is None else truth(reader.term(entry / "when")).expr,
            by=None if rule.by is None else read_measure(entry / "by", reader),
            net=_net(rule, entry, reader).expr,
            wagered=wagered if rule.wagered is None else _wagered(reader, entry / "wagered"),
            span=entry if rule.when is None else entry / "when",
        )

    def _filled(self, label: str) -> str:
        for blank, value in self.blanks.items():
            label = label.replace(blank, value)
        return label


def _money(reader: Reader, entry: Entry) -> Expr:
    return number(reader.term(entry), "an amount of money").expr


def _wagered(reader: Reader, entry: Entry) -> Expr:
    if isinstance(amount := _money(reader, entry), Const) and amount.value < 0:
        raise GameError(
            "the money wagered cannot be negative", "Give all that is put at risk, stake included.", entry
        )
    return amount


def _net(rule: RuleSection, entry: Entry, reader: Reader) -> Term:
    """The player's net under a rule, from its `odds`, `prize` or `net`."""
    given = [key for key in ("odds", "prize", "net") if getattr(rule, key) is not None]
    if len(given) != 1:
        raise GameError(
            "a rule needs exactly one of odds, prize and net"
            + (f", and this has {listed(given)}" if given else ""),
            'odds = "3 to 1" keeps the stake, prize = 50 does not, and net is the gain itself.',
            (entry / given[1]).key if given else entry,
        )
    entry /= given[0]
    stake = reader.scope.read("stake", entry)
    if given == ["odds"]:
        return read_odds(entry, reader, stake)
    amount = number(reader.term(entry), given[0])
    return amount if given == ["net"] else arithmetic(ast.Sub(), amount, stake, entry)
