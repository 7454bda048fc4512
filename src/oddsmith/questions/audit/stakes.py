"""A wager with its stake as a free variable, so that it can be evaluated at any stake that a log has.

Most wagers are proportional: k times the stake gives k times the net. That is shown from the form of the
rules, as homogeneity of degree 1. It includes wagers with plain prizes, such as `prize = 50`, which are for
the file's own stake.

Any other wager is taken as it is written, except that money which the round works out, such as a slot's win,
still grows with the stake. The round cannot read the stake, so that money is always for the file's own.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Any

from oddsmith.advice import Option, Text
from oddsmith.errors import GameError, UsageError
from oddsmith.language.loader import lowered, source_of
from oddsmith.model import operators as op
from oddsmith.model.game import Game, Program, Rule, Wager, program_of
from oddsmith.model.nodes import OPEN, Apply, Cond, Const, Expr, Name
from oddsmith.model.strategies import steers_play
from oddsmith.model.traversal import substitute
from oddsmith.probability.numbers import tidy

STAKE = Name(f"{OPEN}stake")

_SAME_UNIT = (op.ADD, op.SUBTRACT, op.LEAST, op.GREATEST, op.ABS)
_COMPARISONS = (op.EQUAL, op.LESS, op.AT_MOST)


def with_open_stake(game: Game, name: str) -> Program | None:
    """The game with only this wager, whose rules read `STAKE`. None if the wager is proportional."""
    if program_of(game).wagers[name].members:
        return None  # Another stake scales the whole set.
    program, own = _reloaded(game, name)
    wager = program.wagers[name]
    bet = Apply(op.DIVIDE, (STAKE, Const(tidy(wager.stake))))
    lost = replace(wager.rules[-1], net=Apply(op.SUBTRACT, (Const(0), STAKE)))
    wager = _changed(replace(wager, rules=(*wager.rules[:-1], lost)), lambda x: substitute(x, own, STAKE))
    rules = tuple(
        replace(
            rule,
            when=rule.when and _in_test(rule.when, bet),
            net=_in_money(rule.net, bet),
            wagered=rule.wagered and _in_money(rule.wagered, bet),
            by=None,
        )
        for rule in wager.rules
    )
    wager = replace(wager, rules=rules)
    if all(map(_is_proportional, wager.open_rules)):
        return None
    if steers_play(program_of(game), name):
        raise UsageError(
            f'the log has other stakes than the game, and the best strategy for "{name}" may differ at each',
            Text(
                "Its pays are not in proportion to its stake. Audit each stake on its own, or name a "
                "strategy that leaves no choice open with ",
                Option("strategy"),
                ".",
            ),
        )
    # The original round is kept, since a goal in the reloaded one would read the open stake.
    return replace(program, script=program_of(game).round, wagers={name: wager})


def at_stake(wager: Wager, stake: Fraction) -> Wager:
    """A wager from `with_open_stake`, with a number in place of `STAKE`."""
    return _changed(replace(wager, stake=stake), lambda x: substitute(x, STAKE.name, Const(tidy(stake))))


def _reloaded(game: Game, name: str) -> tuple[Program, str]:
    """The game read again with a new param for the stake, and the name by which the rules read that."""
    source, wager = source_of(game), program_of(game).wagers[name]
    data, param = dict(source.document.data), "stake_"
    while param in str(data):
        param += "_"
    data["params"] = {**data.get("params", {}), param: str(wager.stake)}
    section = data["wagers"][wager.family]
    if (alias := str(section.get("stake", 1)).strip("() ")).isidentifier():
        section = {**_renamed(section, alias), "pays": [_renamed(rule, alias) for rule in section["pays"]]}
    data["wagers"] = {**data["wagers"], wager.family: {**section, "stake": param}}
    try:
        opened = lowered(replace(source, document=replace(source.document, data=data)), [param])[0]
    except GameError as error:
        error.hint = "The log has other stakes than the game, and the wager cannot be worked out at them."
        raise
    return program_of(opened), OPEN + param


def _renamed(table: dict[str, Any], alias: str) -> dict[str, Any]:
    """A wager's or rule's table, with `stake` written for the param `alias`, as when `stake = "price"`.

    A formula that divides by the param, as `50 * stake / price` does, uses it as a fixed unit, and is kept.
    """
    name = re.compile(rf"""('[^']*'|"[^"]*")|(?<![\w.]){alias}\b(?!\s*=[^=])""")
    return table | {
        key: name.sub(lambda found: found[1] or "stake", text)
        for key in ("when", "odds", "prize", "net", "wagered")
        if isinstance(text := table.get(key), str) and not re.search(rf"/[\s(]*{alias}\b", text)
    }


def _changed(wager: Wager, change: Callable[[Expr], Expr]) -> Wager:
    """The wager with `change` applied to each rule's condition, net and money wagered."""
    rules = (
        replace(x, when=x.when and change(x.when), net=change(x.net), wagered=x.wagered and change(x.wagered))
        for x in wager.rules
    )
    return replace(wager, rules=tuple(rules))


def _reads_stake(expr: Expr) -> bool:
    return STAKE.name in expr.reads


# Money that the round works out


def _in_money(expr: Expr, bet: Expr) -> Expr:
    """An amount, with any money that the round works out multiplied by `bet`."""
    match expr:
        case _ if not _reads_stake(expr):
            return expr if _is_written(expr) else Apply(op.MULTIPLY, (expr, bet))
        case Apply(operator) if operator in (*_SAME_UNIT, op.FLOOR, op.CEIL):
            return expr.map(lambda own: _in_money(own, bet))
        case Apply(op.MULTIPLY | op.DIVIDE, (amount, factor)) if not _reads_stake(factor):
            return replace(expr, arguments=(_in_money(amount, bet), factor))
        case Apply(op.MULTIPLY, (factor, amount)) if not _reads_stake(factor):
            return replace(expr, arguments=(factor, _in_money(amount, bet)))
        case Cond(tests, values):
            tests = tuple(_in_test(test, bet) for test in tests)
            return replace(expr, tests=tests, values=tuple(_in_money(value, bet) for value in values))
    return expr


def _in_test(expr: Expr, bet: Expr) -> Expr:
    """A condition, with whatever it compares with the stake treated as money, as in `_in_money`."""
    match expr:
        case Apply(operator, sides) if operator in _COMPARISONS and any(map(_is_in_stakes, sides)):
            return expr.map(lambda own: _in_money(own, bet))
        case Apply() | Cond() if _reads_stake(expr):
            return expr.map(lambda own: _in_test(own, bet))
    return expr


def _is_in_stakes(expr: Expr) -> bool:
    return _reads_stake(expr) and _has_degree(expr, 1)


def _is_written(expr: Expr) -> bool:
    """Whether it is a number in the file, or one of several that the round only chooses between."""
    match expr:
        case Apply(op.INDEX | op.LOOK_UP | op.GET | op.NUMBERS, (table, *_)):
            return _is_written(table)
        case Cond(_, values):
            return all(map(_is_written, values))
    return isinstance(expr, Const)


# Proportion


def _is_proportional(rule: Rule) -> bool:
    """Whether a rule applies alike at every stake, and its amounts are plain or multiples of the stake.

    A prize that is written as a gain with the stake back, `40 + stake`, is as plain as `net = 40`.
    """
    amount = _without_stake(rule.net, op.SUBTRACT)
    if amount is not rule.net and not _reads_stake(gain := _without_stake(amount, op.ADD)):
        amount = gain
    return _has_degree(rule.when or Const(True), 0) and _grows(amount) and _grows(rule.wagered or STAKE)


def _without_stake(expr: Expr, operator: op.Operator) -> Expr:
    """The x of x − stake, or of x + stake in either order. Anything else stays as it is."""
    if isinstance(expr, Apply) and expr.operator is operator:
        left, right = expr.arguments
        return left if right == STAKE else right if left == STAKE and operator is op.ADD else expr
    return expr


def _grows(amount: Expr) -> bool:
    """Whether it is a plain amount, or a multiple of the stake."""
    if isinstance(amount, Cond):
        return all(_has_degree(test, 0) for test in amount.tests) and all(map(_grows, amount.values))
    return not _reads_stake(amount) or _has_degree(amount, 1)


def _has_degree(expr: Expr, degree: int) -> bool:
    """Whether k times the stake is sure to give k**degree times the value, for a degree of 0 or 1."""

    def all_have(exprs: tuple[Expr, ...], own: int) -> bool:
        return all(_has_degree(x, own) for x in exprs)

    match expr:
        case _ if not _reads_stake(expr):
            return degree == 0 or expr == Const(0)
        case Name():
            return degree == 1
        case Cond(tests, values):
            return all_have(tests, 0) and all_have(values, degree)
        case Apply(operator, arguments) if operator in _SAME_UNIT:
            return all_have(arguments, degree)
        case Apply(operator, arguments) if degree == 0:
            is_ratio = operator in (*_COMPARISONS, op.DIVIDE) and all_have(arguments, 1)
            return is_ratio or all_have(arguments, 0)
        case Apply(op.MULTIPLY, (left, right)) if _has_degree(left, 0):
            return _has_degree(right, 1)
        case Apply(op.MULTIPLY | op.DIVIDE, (left, right)):
            return _has_degree(left, 1) and _has_degree(right, 0)
    return False
