"""Effects of removal: how each wager's mean net changes when one item is dealt before the round.

The round is counted again with the item taken from its deck, just as `take` would do it. So a shuffle puts
the item back, and any choices are solved again by a player who knows of it. Items that the round cannot
tell apart share one count.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import reduce

from oddsmith.advice import Option, Text
from oddsmith.errors import Fault, UsageError, listed, pointing_at, suggest
from oddsmith.exact.choices.sights import classes_seen, with_sights_pinned
from oddsmith.exact.engine import Engine
from oddsmith.exact.rewrite.card_classes import Representatives, card_classes, decks_of
from oddsmith.exact.rewrite.fusion import fused
from oddsmith.language.taken_cards import with_takes_resolved
from oddsmith.model import operators as op
from oddsmith.model.cards import card_text
from oddsmith.model.game import Game, Program, program_of
from oddsmith.model.nodes import GOAL, Apply, Const, Equipment, Let, Name
from oddsmith.model.slices import RESULT, sliced
from oddsmith.model.strategies import reads_choices
from oddsmith.model.traversal import choices
from oddsmith.model.values import Table, Value, brief
from oddsmith.presentation.records import quantity, record_fields
from oddsmith.probability.figures import Quantity, minus, plus, times
from oddsmith.probability.numbers import in_order
from oddsmith.questions.analyze.answer import Analysis
from oddsmith.questions.analyze.measures import count_moments
from oddsmith.questions.analyze.results import RemovalResult
from oddsmith.questions.knowledge import FOUND_FOR_EACH_REMOVAL, choices_of
from oddsmith.questions.points import budget_of_a_point, expect_points


@dataclass(frozen=True)
class Removal:
    """A deck to remove items from, and the value that each of its faces is listed under."""

    written: str
    deck: Equipment
    values: Mapping[Value, Value]

    @classmethod
    def of(cls, game: Game, written: str) -> Removal:
        """From "urn", or from "shoe.rank"."""
        if (program := program_of(game)).state:
            raise program.state.refusal("finding effects of removal")
        name, dot, attribute = (part.strip() for part in written.partition("."))
        deck = _deck(program, name)
        if not dot:
            return cls(written, deck, {x: card_text(x) if deck.is_cards else x for x in deck.faces})
        if attribute not in (attributes := deck.attributes or {}):
            known = f"It has {listed(attributes)}." if attributes else f"It has none, so write just {name}."
            raise UsageError(
                f'"{name}" has no attribute "{attribute}"', suggest(attribute, attributes, known)
            )
        return cls(written, deck, attributes[attribute])


def _deck(program: Program, name: str) -> Equipment:
    dealt = sorted({deck.section for deck in decks_of(program.round)})
    match [deck for deck in decks_of(program.round) if deck.section == name]:
        case []:
            known = (
                f"It deals from {listed(dealt)}." if dealt else "Only deal() uses items up, and it has none."
            )
            problem = f'"{name}" is never dealt in this game, so nothing can be removed from it'
            raise UsageError(problem, suggest(name, dealt, known))
        case [deck] if deck.size > 1:
            return deck
        case [_]:
            raise UsageError(f'"{name}" has only one item, so a removal would leave nothing to deal')
        case _:
            hint = "An item that is removed might be one that it needs. Deal only after one take."
            raise UsageError(f'take leaves "{name}" with different cards at different deals', hint)


def with_removal(analysis: Analysis, removal: Removal) -> Analysis:
    """The analysis, with the effects of removal on each of its wagers."""
    if not (names := list(analysis.wagers)):
        hint = "Give the game a wager, or name one."
        raise UsageError(Text(Option("removal"), " is for wagers, and there is none here"), hint)
    program, deck, warnings = program_of(analysis._game), removal.deck, list(analysis.warnings)
    classes = _classes(program, names, deck)
    faces, means = list(dict.fromkeys(classes.values())), {}
    for place, face in enumerate(faces, 1):
        with expect_points(len(faces) - place, f"removing each of {len(faces):,} items"), budget_of_a_point():
            means[face] = _means_without(face, deck, program, names, warnings)
    counts = defaultdict[Value, Counter[Value]](Counter)
    for face, count in deck.faces.items():
        counts[removal.values[face]][classes[face]] += count

    def rows(name: str) -> Iterator[RemovalResult]:
        whole = quantity(analysis.wagers[name], "expected_value")
        for value in in_order(counts):
            size = counts[value].total()
            mean = reduce(plus, (times(means[x][name], Fraction(n, size)) for x, n in counts[value].items()))
            figures = record_fields(expected_value=mean, effect=minus(mean, whole))
            yield RemovalResult(**figures, value=Fraction(value) if type(value) is int else value, count=size)

    return replace(
        analysis,
        wagers=Table({name: replace(x, removal=tuple(rows(name))) for name, x in analysis.wagers.items()}),
        choices=choices_of(analysis._game, FOUND_FOR_EACH_REMOVAL),
        warnings=tuple(dict.fromkeys(warnings)),
        _removed=removal.written,
    )


def _classes(program: Program, names: Sequence[str], deck: Equipment) -> Representatives:
    """For each face, one whose removal has the same effect on all these wagers."""
    nets = [program.wagers[name].net for name in names]
    goal = program.goal if reads_choices(program.round, nets) else None
    round_ = with_sights_pinned(program.round) if goal else program.round
    body = sliced((*round_, Let(RESULT, Apply(op.LIST, (*nets, *[Name(GOAL)] * bool(goal))))))
    # A tie goes to the first option, so a wager other than the goal can depend on a card's place in order.
    minds_ties = goal is not None and not (goal.is_wager and names == [goal.name])
    if minds_ties and any(choice.offered.of_cards for choice in choices(body)):
        return {face: face for face in deck.faces}
    unseen = dict.fromkeys(deck.faces, next(iter(deck.faces)))
    classes = (classes_seen(body) if goal else card_classes(fused(body))).get(deck, unseen)
    if minds_ties or not deck.is_cards or len(set(classes.values())) <= len(deck.faces) // 4:
        return classes
    from oddsmith.exact.hands.symmetry import suit_classes  # Only games that read suits pay for NumPy.

    suits = suit_classes(body, deck)
    return {face: classes[suits[face]] for face in deck.faces}


def _means_without(
    face: Value, deck: Equipment, program: Program, names: Sequence[str], warnings: list[str]
) -> dict[str, Quantity]:
    engine, means = Engine(with_takes_resolved((Let(deck.stock, Const((face,))), *program.round), deck)), {}
    try:
        for name in names:
            with pointing_at((wager := program.wagers[name]).rules[0].span):
                means[name] = count_moments(engine.question(wager.net), engine).mean
    except Fault as fault:
        shown = card_text(face) if deck.is_cards else brief(face)
        fault.hint = Text(f'It happens once {shown} is removed from "{deck.section}".\n', fault.hint)
        raise
    warnings += engine.warnings()
    return means
