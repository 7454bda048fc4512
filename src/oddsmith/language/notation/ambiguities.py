"""What a test is about: each die, an explosion or a total. Where that is in doubt, a refusal spells each."""

from dataclasses import replace

from oddsmith.errors import GameError
from oddsmith.language.document import Fixed
from oddsmith.language.notation.tree import Node, Operation, Pool, Roll, Test, has_dice, is_single, verdicts

EACH_OR_TOTAL = "this could test each die or the total"


def either(message: str, left: str, test: Fixed, otherwise: str) -> GameError:
    """A refusal that shows how to compare the total of `left`, and then the other meanings."""
    return GameError(
        message, f"To compare the total, write ({left.strip()}){test.quote()}.\n{otherwise}", test
    )


def is_of_total(roll: Roll, whole: Node, written: Fixed) -> bool:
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
        one, many = ("face", "dice") if isinstance(roll, Pool) else ("roll", "rolls")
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


def check_explosion(pool: Pool) -> None:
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
    """For a test that a space parts from a modifier, as in 3d6! >= 5."""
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


def _up_to(test: Test, end: int) -> Fixed:
    return Fixed(replace(test.span.known, end=end))


def _has_other_dice(node: Node, roll: Roll) -> bool:
    if isinstance(node, Operation):
        return any(_has_other_dice(operand, roll) for operand in node.operands)
    return node is not roll and has_dice(node)
