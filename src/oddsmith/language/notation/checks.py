"""Refusing dice notation that parses but has no single meaning.

Some dice never stop, ask for the impossible, or are read differently by different dice rollers. And a test
such as >=5 may be about each die, an explosion or the total. Where that is in doubt, the error shows how to
write each meaning.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from oddsmith.errors import GameError
from oddsmith.language.document import FixedSpan
from oddsmith.language.notation.tree import (
    DiceNode,
    DicePool,
    Group,
    Operation,
    Roll,
    Test,
    addends,
    has_dice,
    is_single,
    verdicts,
)
from oddsmith.probability.numbers import Bound


def check_pool(pool: DicePool) -> None:
    """Refuse dice that are thrown again for ever, or whose rerolls, keeps or drops cannot work."""
    if pool.explosion and all(map(pool.explosion.test.passes, pool.faces)):
        raise _endless(pool)
    if pool.reroll and not pool.reroll.once and all(map(pool.reroll.applies, pool.faces)):
        raise _endless(pool)
    if pool.reroll and (values := pool.before_rerolls()):
        _check_reachable(pool.reroll.tests, values, "be thrown again")
    if pool.unique:
        _check_unique(pool)
    if isinstance(pool.count, int) and not pool.grows:
        _check_cuts(pool, pool.count, "dice")
    elif pool.cuts:
        _check_cuts_of_any_count(pool)


def check_group(group: Group) -> None:
    if len(group.members) > 1:
        _check_cuts(group, len(group.members), "rolls")
    elif group.cuts:
        _check_cuts(group, sum(map(_dice_in, filter(has_dice, addends(group.members[0])))), "dice")


def _endless(pool: DicePool) -> GameError:
    message = "this die would be thrown again for ever, in an endless loop"
    return GameError(message, "Leave it a face to stop on.", pool.span)


def _check_reachable(tests: Iterable[Test], values: Sequence[Bound], outcome: str) -> None:
    for test in tests:
        if not any(map(test.passes, values)):
            raise GameError(
                f"no face passes this test, so no die would {outcome}",
                "Give a number that a die can show, once min and max have applied.\n"
                "To compare a total, put the dice in brackets: (2d6r1)>=7.",
                test.span,
            )


def _check_unique(pool: DicePool) -> None:
    assert pool.unique
    if pool.explosion or not isinstance(pool.count, int):
        raise GameError("unique dice need a fixed number of dice, which do not explode", "", pool.span)
    _check_reachable(pool.unique.tests, pool.values() or (), "be made unique")
    covers_all = not pool.unique.tests or all(map(pool.unique.applies, pool.faces))
    if not pool.unique.once and covers_all and pool.count > len(set(pool.faces)):
        raise _endless(pool)


def _dice_in(term: DiceNode) -> int:
    """How many dice a term brings to a group that keeps some of them."""
    match term:
        case DicePool(count=int(count), grows=False, cuts=(), success=None):
            return count
    raise GameError(
        "braces round one roll keep or drop single dice, so these must be plain dice that are added",
        "To choose between totals, put commas between them: {2d6!, 1d8*2}kh1.",
        term.span,
    )


def _check_cuts(roll: Roll, count: int, things: str) -> None:
    """Refuse keeping or dropping more than there are, or several keeps and drops whose order matters."""
    for cut in roll.cuts:
        if cut.number > count:
            raise GameError(
                f"there are only {count} {things} to choose from", "Keep or drop fewer.", cut.span
            )
    if (together := _kept_together(roll, count)) != (in_turn := roll.kept(count)):
        first, second = (_as_drops(ranks, count) for ranks in (in_turn, together))
        raise _order_matters(roll, f"For one after the other, write {first}. For each from all, {second}.")


def _check_cuts_of_any_count(pool: DicePool) -> None:
    """Check the keeps and drops of a pool whose number of dice varies."""
    rules, needed = sorted(cut.rule for cut in pool.cuts), sum(cut.number for cut in pool.cuts)
    if len(rules) > 1 and rules != ["dh", "dl"]:
        raise _order_matters(pool, "Where the number of dice varies, use one of them, or dh with dl.")
    if pool.grows and pool.fewest < (needed if rules[1:] else 0):
        raise GameError("there may be too few dice to choose from", "Throw more, or drop fewer.", pool.span)


def _kept_together(roll: Roll, count: int) -> range:
    """The ranks that are left if each keep and drop chooses from all the dice."""
    each = [range(count), *(cut.of(range(count)) for cut in roll.cuts)]
    return range(max(ranks.start for ranks in each), min(ranks.stop for ranks in each))


def _as_drops(ranks: range, count: int) -> str:
    drops = {"dh": ranks.start, "dl": count - ranks.stop} if ranks else {"dl": count}
    return "".join(f"{rule}{number}" for rule, number in drops.items() if number)


def _order_matters(roll: Roll, hint: str) -> GameError:
    return GameError(
        "dice rollers differ on whether this chooses from all the dice or from those left",
        hint,
        roll.cuts[-1].span,
    )


EACH_OR_TOTAL = "this could test each die or the total"


def either(message: str, left: str, test: FixedSpan, otherwise: str) -> GameError:
    """A refusal that shows how to compare the total of `left`, and then the other meanings."""
    return GameError(
        message, f"To compare the total, write ({left.strip()}){test.quote()}.\n{otherwise}", test
    )


def is_of_total(roll: Roll, whole: DiceNode, written: FixedSpan) -> bool:
    """Whether the one test in the sum `whole` is about the total, although it follows `roll`.

    It is in 1d20+1d4>=15, since it would say nothing of the d4. In 1d4+1d6>3 it could be either.
    """
    assert roll.success
    test, own, outer = roll.success.span.known, roll.span.known, written.known
    if roll.failure or test.end < own.end or whole is roll:
        return False
    before, after = outer.text[outer.start : own.start], outer.text[own.end : outer.end]
    if before and len(verdicts(roll, roll.success)) == 1:
        return True
    if before or is_single(roll) or _has_other_dice(whole, roll):
        count = f"To count dice, write {before}({roll.span.quote()}){after}."
        raise either(
            EACH_OR_TOTAL, outer.text[outer.start : test.start], _up_to(roll.success, outer.end), count
        )
    return False


def check_count(roll: Roll) -> None:
    """Refuse a count whose answer is known beforehand, such as 2d6>=7. A total was probably meant."""
    assert roll.success
    test, possible = roll.success, verdicts(roll, roll.success)
    if possible == {False} or (possible == {True} and not is_single(roll)):
        one, many = ("face", "dice") if isinstance(roll, DicePool) else ("roll", "rolls")
        before, after = _around(test, roll)
        raise either(
            f"{'every' if True in possible else 'no'} {one} passes this test, which counts {many} one by one",
            before if roll.failure else before + after,
            test.span,
            f"To count {many}, write {before}{test.symbol.replace('==', '=')}N, "
            f"with an N that only some {one}s pass.",
        )
    if roll.failure and True not in verdicts(roll, roll.failure):
        raise GameError("nothing can fail this way", "Give a number that can come up.", roll.failure.span)


def check_explosion(pool: DicePool) -> None:
    """Refuse an explosion that cannot happen, such as 3d6!>=10."""
    if not pool.explosion or any(map((test := pool.explosion.test).passes, pool.first_throws())):
        return
    message, typed = "no face passes this test, so no die would explode", test.span.quote()
    if pool.is_clamped:
        raise GameError(message, "min and max apply first.", test.span)
    before, top = _around(test, pool)[0], max(pool.faces)
    dice, is_not_equal = before.rstrip("!pP"), typed.startswith("=") and not pool.explosion.compounds
    hint = f"To explode, give a face, as in {before}={top}."
    if is_not_equal and before.endswith("!"):
        raise GameError(message, f"To compare the total, write ({dice})!{typed}.\n{hint}", test.span)
    count = f"To count the dice that add up to that, write {dice}!!={top}{typed}."
    raise either(message, before, test.span, f"{hint}\n{count}")


def stray_test(dice: str, modifier: str, test: Test) -> GameError:
    """The error for a test that a space separates from a modifier, as in 3d6! >= 5."""
    typed = test.span.quote().replace(" ", "")
    return either(
        f"this test could belong to {modifier}, count dice, or compare the total",
        dice + modifier,
        test.span,
        f"To say when {modifier} applies, write {dice}{modifier}{typed}.\n"
        f"To count dice, write {dice}{typed}{modifier}.",
    )


def _around(test: Test, roll: Roll) -> tuple[str, str]:
    """What is written of a roll before one of its tests, and after it."""
    inner, outer = test.span.known, roll.span.known
    return outer.text[outer.start : inner.start].rstrip(), outer.text[inner.end : outer.end]


def _up_to(test: Test, end: int) -> FixedSpan:
    return FixedSpan(replace(test.span.known, end=end))


def _has_other_dice(node: DiceNode, roll: Roll) -> bool:
    if isinstance(node, Operation):
        return any(_has_other_dice(operand, roll) for operand in node.operands)
    return node is not roll and has_dice(node)
