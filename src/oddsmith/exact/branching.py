"""Loops whose count of passes left can rise without limit, such as free spins that retrigger."""

from oddsmith.errors import Fault
from oddsmith.exact import summing, wide_tallies
from oddsmith.exact.endings import Depth, Ending, with_remainders
from oddsmith.exact.listing import Gain, follow, gain_of
from oddsmith.exact.loop_shapes import Countdown
from oddsmith.exact.open_values import is_open
from oddsmith.exact.passes import End, Going, Passes, Run
from oddsmith.exact.states import DOUBTFUL, GRADE, States
from oddsmith.model.evaluator import evaluate
from oddsmith.model.values import Names, Value, brief
from oddsmith.probability.chain import Move, Node, State
from oddsmith.probability.moments import Moments, branching_total
from oddsmith.probability.numbers import is_number


def branching_endings(
    passes: Passes, shape: Countdown, going: Going, run: Run, depth: Depth
) -> list[Ending] | None:
    """None unless the count can rise, and falls by at most one a pass. They add to `shape.kept` too."""
    before = passes.names(going)
    left = _count(shape, before)
    if left <= 0 or not all(evaluate(test, before) for test in shape.provided):
        return None
    after = run(shape.one_pass, States.of(before | dict.fromkeys(passes.tallies, 0)))[None]
    gains = []
    for names, weights in after:
        if names[GRADE] == DOUBTFUL or any(is_open(names[counter]) for counter in shape.counters):
            return None
        added = [*(names[tally] for tally in passes.tallies), *(names[c] - before[c] for c in shape.kept)]
        if (gain := gain_of([_count(shape, before | names) - left, *added])) is None:
            return None
        gains.append((weights[0], gain))
    changes = [gain.first[0] for _, gain in gains]
    if all(change <= 0 for change in changes):
        return None
    one_pass = Moments.total(gains, len(gains[0][1].first), after.denominator)
    _check_ends(one_pass)
    if min(changes) < -1 or any(number.denominator != 1 for number in (left, *changes)):
        depth.unsolved.setdefault(passes.loop, None)
        return None
    if len(shape.counters) == 1:
        before[min(shape.counters)] += -left if shape.counters <= shape.above.reads else left
    end = passes.number(End(shape.label, tuple(before.items()), 0))
    return [
        ending._replace(end=end) for ending in _from(int(left), gains, after.denominator, one_pass, depth)
    ]


def _count(shape: Countdown, names: Names) -> Value:
    above, below = evaluate(shape.above, names), evaluate(shape.below, names)
    return above - below + shape.slack if is_number(above) and is_number(below) else 0


def _check_ends(one_pass: Moments) -> None:
    if (drift := one_pass.first[0]) >= 0:
        raise Fault(
            "this loop may never end" if drift else "this loop never ends on average",
            f"What is left to go changes by {brief(drift)} a pass on average. It must fall.",
        )


def _from(
    left: int, gains: list[tuple[int, Gain]], over: int, one_pass: Moments, depth: Depth
) -> list[Ending]:
    """The first of each pass's gains is the change in the count, which is the state. State 0 is the end."""
    if not (size := len(one_pass.first) - 1):
        return [Ending(0, (), 1, 1)]
    steps = [
        (int(g.first[0]), weight, Gain(1, g.first[1:], (), g.forms[1:], g.is_open)) for weight, g in gains
    ]

    total = branching_total(one_pass).summed(left)
    if depth.sums and summing.can_be_summed(gain for *_, gain in steps):
        return [Ending(0, (summing.total_of_branching(steps, left, total),), 1, 1)]

    def node_of(due: State) -> Node | None:
        assert isinstance(due, int)
        return (
            Node(over, [Move(due + change, weight, gain) for change, weight, gain in steps]) if due else None
        )

    rises = wide_tallies.only_rises([gain for *_, gain in steps])
    listing = follow({left: 1}, node_of, size, depth.cutoff, briefly=rises)
    if listing.gave_up and rises:
        listing = wide_tallies.of_branching(steps, left, depth.cutoff)
    depth.gave_up |= listing.gave_up
    return with_remainders(listing, {0: total}, {gain for *_, gain in steps})
