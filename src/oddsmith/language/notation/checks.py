"""Refusing dice that parse, but never stop, cannot mean what they say, or differ between dice rollers."""

from collections.abc import Iterable, Sequence

from oddsmith.errors import GameError
from oddsmith.language.notation.tree import Group, Node, Pool, Roll, Test, addends, has_dice
from oddsmith.probability.numbers import Bound


def check_pool(pool: Pool) -> None:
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


def _endless(pool: Pool) -> GameError:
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


def _check_unique(pool: Pool) -> None:
    assert pool.unique
    if pool.explosion or not isinstance(pool.count, int):
        raise GameError("unique dice need a fixed number of dice, which do not explode", "", pool.span)
    _check_reachable(pool.unique.tests, pool.values() or (), "be made unique")
    covers_all = not pool.unique.tests or all(map(pool.unique.applies, pool.faces))
    if not pool.unique.once and covers_all and pool.count > len(set(pool.faces)):
        raise _endless(pool)


def _dice_in(term: Node) -> int:
    """How many dice a term brings to a group that keeps some of them."""
    match term:
        case Pool(count=int(count), grows=False, cuts=(), success=None):
            return count
    raise GameError(
        "braces round one roll keep or drop single dice, so these must be plain dice that are added",
        "To choose between totals, put commas between them: {2d6!, 1d8*2}kh1.",
        term.span,
    )


def _check_cuts(roll: Roll, count: int, things: str) -> None:
    for cut in roll.cuts:
        if cut.number > count:
            raise GameError(
                f"there are only {count} {things} to choose from", "Keep or drop fewer.", cut.span
            )
    if (together := _kept_together(roll, count)) != (in_turn := roll.kept(count)):
        first, second = (_as_drops(ranks, count) for ranks in (in_turn, together))
        raise _order_matters(roll, f"For one after the other, write {first}. For each from all, {second}.")


def _check_cuts_of_any_count(pool: Pool) -> None:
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
