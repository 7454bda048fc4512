"""Saying in plain words how a notation was read. Dice rollers differ, so every answer shows this."""

from collections.abc import Iterable, Iterator

from oddsmith.errors import listed
from oddsmith.language.notation.tree import (
    Constant,
    DiceNode,
    DicePool,
    Group,
    Notation,
    Operation,
    Roll,
    Test,
    is_single,
)
from oddsmith.model.values import show

_TESTS = {
    "==": "{}",
    "!=": "not {}",
    "<": "below {}",
    "<=": "{} or less",
    ">": "above {}",
    ">=": "{} or more",
}
_COMPARISONS = {
    "==": "equal to",
    "!=": "not equal to",
    "<": "below",
    "<=": "at most",
    ">": "above",
    ">=": "at least",
}
_OPERATIONS = {
    **{symbol: f"whether the total of {{}} is {words} {{}}" for symbol, words in _COMPARISONS.items()},
    "+": "{} plus {}",
    "-": "{} minus {}",
    "*": "{} times {}",
    "/": "{} divided exactly by {}",
    "%": "{} modulo {}",
    "^": "{} to the power of {}",
    "negative": "minus {}",
    "floor": "{} rounded down",
    "ceil": "{} rounded up",
    "round": "{} rounded to the nearest whole number, with halves away from 0",
    "trunc": "{} rounded towards 0",
    "abs": "the absolute value of {}",
    "sign": "the sign of {}",
}
_EXTREMES = {"min": "lowest", "max": "highest"}
_CUTS = {"kh": "keep the highest", "kl": "keep the lowest", "dh": "drop the highest", "dl": "drop the lowest"}


def reading_of(notation: Notation) -> str:
    """The whole in one sentence, and then a sentence for each roll in it."""
    root = notation.root
    whole = _steps(root) if isinstance(root, Roll) else f"work out {_phrase(root)}"
    rolls = {roll.span.quote(): _steps(roll) for roll in _rolls_in(root)}
    sentences = [whole[0].upper() + whole[1:], *(f"For {typed}, {steps}" for typed, steps in rolls.items())]
    if notation.asides:
        sentences.append(f"The result is the same without {listed(dict.fromkeys(notation.asides))}")
    return " ".join(f"{sentence}." for sentence in sentences)


def _rolls_in(node: DiceNode) -> Iterator[Roll]:
    parts: Iterable[object] = ()
    match node:
        case Operation(operands=parts) | Group(members=parts):
            pass
        case DicePool():
            parts = (node.count, node.sides)
    for part in parts:
        if isinstance(part, Roll):
            yield part
        if isinstance(part, DiceNode):
            yield from _rolls_in(part)


def _phrase(node: DiceNode) -> str:
    if isinstance(node, Constant):
        return show(node.value)
    if not isinstance(node, Operation):
        assert isinstance(node, Roll)
        return f"the count of {node.span.quote()}" if node.success else node.span.quote()
    parts, first = list(map(_enclosed, node.operands)), node.operands[0]
    if node.name in _EXTREMES:
        return f"the {_EXTREMES[node.name]} of {listed(parts, most=len(parts))}"
    if node.name in ("+", "-") and isinstance(first, Operation) and first.name in ("+", "-"):
        parts[0] = parts[0][1:-1]
    return _OPERATIONS[node.name].format(*parts)


def _enclosed(node: DiceNode) -> str:
    return f"({_phrase(node)})" if isinstance(node, Operation) else _phrase(node)


def _steps(roll: Roll) -> str:
    """What is done to get a roll's result, in order."""
    if isinstance(roll, DicePool):
        steps, things = list(_throws(roll)), "dice"
    else:
        assert isinstance(roll, Group)
        members = listed(map(_enclosed, roll.members), most=len(roll.members))
        steps, things = [f"take the total{'s' * (len(roll.members) > 1)} of {members}"], "totals"
    among = " of its single dice" if isinstance(roll, Group) and len(roll.members) == 1 else ""
    steps += [f"{_CUTS[cut.rule]}{f' {cut.number}' * (cut.number != 1)}{among}" for cut in roll.cuts]
    if roll.success and is_single(roll):
        failure = f", or else -1 if it is {_tests([roll.failure])}" if roll.failure else ""
        steps.append(f"count 1 if {'the total' if among else 'it'} is {_tests([roll.success])}{failure}")
    elif roll.success:
        failure = f", less any others that are {_tests([roll.failure])}" if roll.failure else ""
        steps.append(f"count the {things} that are {_tests([roll.success])}{failure}")
    elif not is_single(roll):
        steps.append("add them up")
    return "; ".join(steps)


def _throws(pool: DicePool) -> Iterator[str]:
    """The steps for a pool up to its keeps and drops: the throw, min and max, explosions and rerolls."""
    dice = "die" if pool.count == 1 else "dice"
    if pool.sides:
        kind = f"as many sides as {_enclosed(pool.sides)}"
    elif isinstance(pool.faces, range):
        kind = f"{len(pool.faces):,} side{'s' * (len(pool.faces) > 1)}"
    else:
        kind = f"the face{'s' * (len(pool.faces) > 1)} {listed(map(show, pool.faces), most=len(pool.faces))}"
    if isinstance(pool.count, int):
        yield f"throw {pool.count:,} {dice} with {kind}"
    else:
        yield f"throw as many dice as {_enclosed(pool.count)}, with {kind}"
    first = "first " * bool(pool.explosion or pool.reroll or pool.unique)
    if pool.least is not None:
        yield f"raise any {first}throw below {show(pool.least)} to that"
    if pool.most is not None:
        yield f"lower any {first}throw above {show(pool.most)} to that"
    if explosion := pool.explosion:
        extra = "throw again and add it to the same die" if explosion.compounds else "throw an extra die"
        less = ", counting the new throw as 1 less" * explosion.penetrates
        yield f"whenever a throw is {_tests([explosion.test])}, {extra}{less}"
    if reroll := pool.reroll:
        late = ", with no more explosions" * bool(explosion)
        yield f"reroll any die that is {_tests(reroll.tests)}, {_how_often(reroll.once)}{late}"
    if unique := pool.unique:
        which = f" and is {_tests(unique.tests)}" if unique.tests else ""
        yield f"reroll any die that repeats an earlier one{which}, {_how_often(unique.once)}"


def _how_often(once: bool) -> str:
    return "just once" if once else "as often as it takes"


def _tests(tests: Iterable[Test]) -> str:
    return ", or ".join(_TESTS[test.symbol].format(show(test.number)) for test in tests)
