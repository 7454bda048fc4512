"""Playing one round of a game with choices, and learning what each choice cost.

A page keeps a seed and the options taken so far, and has the round played again from them as far as the next
choice. Until the round is over it is sent only what the player may see.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, reduce
from operator import or_

from oddsmith.errors import Fault, UsageError, listed
from oddsmith.exact.choices.knowledge import Asking, asking
from oddsmith.exact.choices.sights import shows_cards
from oddsmith.exact.engine import spot_after
from oddsmith.language.loader import source_of
from oddsmith.model.choices import chosen_text, option_text
from oddsmith.model.dealers import tell
from oddsmith.model.evaluator import action, evaluate
from oddsmith.model.game import Game, Goal, program_of
from oddsmith.model.nodes import GOAL, Choice, Const, Draw, Shown
from oddsmith.model.screens import Screen
from oddsmith.model.secrecy import secrets_at
from oddsmith.model.values import Names, Value, group, spelling
from oddsmith.presentation.document import Answer, Grid, Note, SheetBlock
from oddsmith.presentation.json_form import Json, as_float
from oddsmith.presentation.numbers import Money
from oddsmith.questions.knowledge import purposes
from oddsmith.questions.strategy.landmarks import landmarks
from oddsmith.questions.strategy.method import valued
from oddsmith.questions.strategy.text import amounts, goal_text, options_grid
from oddsmith.questions.strategy.values import plain, text_of
from oddsmith.web.dealer import SeededDealer
from oddsmith.web.replies import reply
from oddsmith.web.source import HeldGame

_MOST_ROWS = 12


@dataclass(frozen=True)
class _Event:
    """A draw, a choice, or a value that is shown at a choice."""

    draw: Draw
    value: Value
    of_cards: bool
    shown: Shown | None = None

    @property
    def text(self) -> str:
        if isinstance(choice := self.draw.source, Choice) and not self.shown:
            return chosen_text(self.value, choice)
        return option_text(self.value, self.of_cards)


class _UndecidedError(Exception):
    """Stops the round at the first choice that has not been made."""


class _Round(SeededDealer):
    """A round, played as far as the options that were `chosen` take it."""

    def __init__(self, game: Game, seed: int, chosen: Sequence[str]) -> None:
        super().__init__(seed)
        self._chosen, self._depth = list(reversed(chosen)), 0
        self.events: list[_Event] = []
        self.askings: dict[int, Asking] = {}
        self.waiting: tuple[Choice, Asking] | None = None
        """The choice that is still to be made, unless the round is over."""
        self.names = Names()
        try:
            with suppress(_UndecidedError):
                action(program_of(game).round, self.draw)(self.names)
        except Fault as fault:
            tell(fault, self.story())
            raise
        if self._chosen:
            raise UsageError("that round is over", "Deal again.")

    @property
    def seen(self) -> list[_Event]:
        return [event for event in self.events if not event.draw.is_hidden]

    def draw(self, draw: Draw, names: Names) -> Value:
        if isinstance(draw.source, Choice):
            return self._taken(draw, draw.source, names)
        self._depth += 1  # The draws inside a function that is rolled are no events of their own.
        value = super().draw(draw, names)
        self._depth -= 1
        if not self._depth:
            self.events.append(_Event(draw, value, shows_cards(draw)))
        return value

    def _taken(self, draw: Draw, choice: Choice, names: Names) -> Value:
        asked = self.askings[len(self.seen)] = asking(choice, names)
        shown = zip(choice.seeing, asked.seeing, strict=True)
        self.events += (_Event(draw, value, each.of_cards, each) for each, value in shown)
        if not self._chosen:
            self.waiting = choice, asked
            raise _UndecidedError
        text, of_cards = self._chosen.pop(), choice.offered.of_cards
        for option in asked.options:
            if chosen_text(option, choice) == text:
                self.events.append(_Event(draw, option, of_cards))
                return option
        raise UsageError("that is not one of the options", "Deal again.")


def hand(source: HeldGame, seed: int, chosen: list[str]) -> Json:
    """What has happened, and then either the next choice or how the round came out."""
    game = _with_choices(source)
    played = _Round(game, seed, chosen)
    if not played.waiting:
        hidden_last = sorted(played.events, key=lambda event: event.draw.is_hidden)
        return {"events": _told(game, hidden_last, is_over=True), "ending": _ending(game, played.names)}
    choice, asked = played.waiting
    charted, texts = _with_landmarks(game, choice.name)
    again = _Round(charted, seed, chosen)
    by = again.waiting[0].by if again.waiting else ()
    known = [text_of(plain(evaluate(shown.value, again.names), shown)) for shown in by]
    question = {"name": choice.name, "known": list(zip(texts, known, strict=True))} | _offer(choice, asked)
    return {"events": _told(game, played.seen, is_over=False), "question": question}


def _with_choices(source: HeldGame) -> Game:
    """The game with every option open, whichever strategy the page has picked."""
    game = source.model_copy(update={"strategy": None}).game()
    if program_of(game).goal is None:
        raise UsageError("this game has no choices")
    return game


@lru_cache(maxsize=8)
def _with_landmarks(game: Game, choice: str) -> tuple[Game, list[str]]:
    texts = list(landmarks(game, choice))
    return source_of(game).charted(choice, texts), texts


def _told(game: Game, events: Sequence[_Event], *, is_over: bool) -> list[Json]:
    """The events for a page. A draw is named only if that cannot tell the player which line drew it."""
    round_ = program_of(game).round
    names = purposes(round_) if is_over or secrets_at(round_) is not None else {}

    def named(event: _Event) -> str:
        if event.shown:
            return event.shown.span.quote() if names and event.shown.span else ""
        source = event.draw.source
        return source.name if isinstance(source, Choice) else names.get(id(event.draw), "")

    def kind(event: _Event) -> str:
        is_chosen = isinstance(event.draw.source, Choice) and not event.shown
        return "chosen" if is_chosen else "hidden" if event.draw.is_hidden else "seen"

    return [
        {
            "kind": kind(event),
            "name": named(event),
            "faces": [text_of(plain(event.value, event.shown))]
            if event.shown and not event.of_cards
            else _members(event.value, event.of_cards),
            "of_cards": event.of_cards,
        }
        for event in events
    ]


def _members(value: Value, of_cards: bool) -> list[str]:
    """The text of each member, in the order of `option_text`. A screen has one for each reel."""
    if isinstance(value, Screen):
        return ["\n".join(map(str, reel)) for reel in value.cells]
    return [option_text(member, of_cards) for member in (value[::-1] if type(value) is tuple else [value])]


def _offer(choice: Choice, asked: Asking) -> Json:
    """The options or, for a keep, the members to pick from and how many may be kept."""
    of_cards = choice.offered.of_cards
    if not choice.keeps:
        return {"options": [chosen_text(option, choice) for option in asked.options], "of_cards": of_cards}
    members = group(reduce(or_, map(Counter, asked.options)).elements())
    size = None if choice.size is None else len(asked.options[0])
    return {"members": _members(members, of_cards), "size": size, "of_cards": of_cards}


def _ending(game: Game, names: Names) -> Json:
    """How the round came out, with the goal's value for the page to add up."""
    program = program_of(game)
    goal = program.goal
    assert goal
    score, _ = as_float(*(-names[GOAL] if goal.minimizes else names[GOAL]).as_integer_ratio())
    is_truth = not goal.is_wager and program.measures[goal.name].is_truth
    about = {"name": goal.name, "mean": goal_text(goal), "is_truth": is_truth}
    return reply(_outcome(game, goal, names)) | {"score": score, "goal": about}


def _outcome(game: Game, goal: Goal, names: Names) -> Iterator[SheetBlock]:
    """The goal's result, and then that of the other wagers and measures."""
    program, money, nets = program_of(game), Money(game.currency), {}
    for name, wager in program.wagers.items():
        position = evaluate(wager.first_that_holds(list(map(Const, range(len(wager.rules))))), names)
        rule, net = wager.rules[position], evaluate(wager.net, names)
        label = spelling(evaluate(rule.by.value, names), rule.by.is_truth) if rule.by else rule.label
        nets[name] = net, f" ({label})" * bool(rule.when)
    values = {name: spelling(evaluate(x.value, names), x.is_truth) for name, x in program.measures.items()}
    if goal.is_wager:
        net, label = nets.pop(goal.name)
        yield Answer(
            f"You {'win' if net > 0 else 'lose'} {money(abs(net))}{label}."
            if net
            else f"You break even{label}."
        )
    else:
        yield Answer(f'The round is over, and "{goal.name}" is {values.pop(goal.name)}.')
    others = [
        [program.wagers[name].label, money(net, signed=True) + label] for name, (net, label) in nets.items()
    ]
    if others := [*others, *map(list, values.items())]:
        yield Grid.of_facts(others[:_MOST_ROWS])


def cost(source: HeldGame, seed: int, chosen: list[str]) -> Json:
    """What the last of the options that were `chosen` cost. It is judged by what the player knew then."""
    program = program_of(game := _with_choices(source))
    if not (before := _Round(game, seed, chosen[:-1])).waiting:
        raise UsageError("that round is over", "Deal again.")
    options = valued(game, spot_after(program.round, [event.text for event in before.seen], before.askings))
    rank = next((i for i, each in enumerate(options) if [text_of(each.option)] == chosen[-1:]), None)
    if rank is None or program.goal is None:
        raise UsageError("that is not one of the options", "Deal again.")
    lost, best = options[rank].cost, [text_of(each.option) for each in options if not each.cost]
    if lost:
        amount = amounts(program.goal, game.currency)
        verdict = f"That cost {amount(lost)}. The best was {listed(best, 'or', most=3)}."
    else:
        verdict = "No option was better or worse." if len(best) == len(options) else "That was the best."
    shown = tuple(each for i, each in enumerate(options) if i < _MOST_ROWS or i == rank)
    note = Note(f"Each is the {goal_text(program.goal)}, given what you knew, with the best play afterwards.")
    return reply([options_grid(shown, program.goal, game.currency), note]) | {
        "verdict": verdict,
        "is_best": not lost,
    }
