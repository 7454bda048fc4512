"""What the player knows at each choice, which here must be just the draws that came openly before it.

A shuffled deck's order does not matter. So hidden cards that a choice turns over, with `seeing` or by
offering them to `keep`, may as well be dealt openly just before it. A round in which the player could learn
anything else of a hidden draw is left to `exact.choices`, which keeps beliefs.
"""

from collections.abc import Sequence
from dataclasses import replace

from oddsmith.exact.hands.reading import Choose, Deal, Reading, Step
from oddsmith.exact.hands.terms import FALSE, UnfitError
from oddsmith.model import operators as op
from oddsmith.model.nodes import Choice, Const, Expr, Shown


def choices_end(steps: Sequence[Step]) -> int:
    """The position after the last choice."""
    return max((position + 1 for position, step in enumerate(steps) if isinstance(step, Choose)), default=0)


def as_the_player_sees(reading: Reading, goal: Expr) -> list[Step]:
    """The round's steps, with each hidden deal that is shown made where it is shown, and open."""
    steps = list(reading.steps)
    for choice in (step for step in reading.steps if isinstance(step, Choose)):
        for shown in _shown(choice.choice):
            for deal in _turned_over(reading, steps, choice, shown.value, goal):
                steps.remove(deal)
                steps.insert(steps.index(choice), replace(deal, is_hidden=False))
    unseen = {step.name for step in steps if step.is_hidden or step not in reading.steps}
    for step in (step for step in steps[: choices_end(steps)] if not step.is_hidden):
        unseen.discard(step.name)
        seeing = [shown.value for shown in step.choice.seeing] if isinstance(step, Choose) else []
        if unseen & reading.terms.draws_in(step.guard, *step.reads, *seeing):
            raise UnfitError("the player can infer something of a hidden draw")
    return steps


def _shown(choice: Choice) -> tuple[Shown, ...]:
    """What a choice shows whole. The options of a `keep` give away its group, unless it keeps none."""
    is_whole = choice.size is None or (isinstance(choice.size, Const) and choice.size.value > 0)
    return (choice.offered, *choice.seeing) if choice.keeps and is_whole else choice.seeing


def _turned_over(reading: Reading, steps: list[Step], choice: Choose, shown: Expr, goal: Expr) -> list[Deal]:
    """The hidden deals whose cards a choice shows, if from then on they are as good as open."""
    terms = reading.terms
    if not (cards := terms.drawn_cards(shown) or terms.around(shown)):
        return []
    deals = [step for step in steps if isinstance(step, Deal) and step.is_hidden and step.name in cards.draws]
    # Cards that are shown as one group do not say which deal gave which, so that must not matter.
    sources = terms.sources(goal, *(term for step in steps for term in step.reads))
    are_alike = len({terms.readers(deal.name, sources) for deal in deals}) == 1
    is_in_loop = any(step.draw is deal.draw and step not in deals for deal in deals for step in steps)
    later = (step for step in steps[steps.index(choice) :] if isinstance(step, Choose))
    is_skipped = terms.apply(op.NOT, choice.guard)
    is_sure = all(
        step.guard == choice.guard or reading.never(terms.either(step.guard, is_skipped, FALSE))
        for step in later
    )
    return deals if are_alike and is_sure and not is_in_loop else []
