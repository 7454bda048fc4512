"""How `strategy` is answered: by valuing the options of one spot, or by sorting all spots into a chart."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import Any

from oddsmith.advice import Text, Tip, joined
from oddsmith.errors import GameError, LimitError, UsageError, listed, suggest
from oddsmith.exact.choices.play import Spot
from oddsmith.exact.engine import best_play, pointing_to_simulate, spot_after
from oddsmith.language.loader import source_of
from oddsmith.model.game import Game, program_of
from oddsmith.model.nodes import Choice
from oddsmith.model.traversal import choices
from oddsmith.questions.knowledge import choices_of
from oddsmith.questions.strategy.answer import Strategy
from oddsmith.questions.strategy.cells import Cells
from oddsmith.questions.strategy.landmarks import landmarks
from oddsmith.questions.strategy.results import ValuedOption
from oddsmith.questions.strategy.values import plain_option

_MOST_BY = 3
_HEADED = re.compile(r"(\w+) *=(?!=)(.*)", re.DOTALL)
"""An expression with a heading of its own, as in "dealer = up + 1"."""


def find_strategy(game: Game, after: Sequence[str], by: Sequence[str], choice: str | None) -> Strategy:
    """With nothing asked, it is the first choice if the player sees nothing before that, or else a chart."""
    names = choice_names(game)
    if not names:
        hint = 'A choice is written in the round, as in move = choose(["stand", "hit"]) or held = keep(dice).'
        raise UsageError("this game has no choices, so it has no strategy", hint)
    if choice is not None and choice not in names:
        hint = suggest(choice, names, f"Choose {listed(names, 'or')}.")
        raise UsageError(f'there is no choice "{choice}"', hint)
    if after and by:
        raise UsageError("--after and --by cannot be used together", Text(Tip.SPOT_OR_CHART))
    if after:
        return _of_spot(game, after, choice)
    if not by and choice in (None, names[0]) and _starts_unseen(game):
        return _of_spot(game, (), None)
    return _of_chart(game, by, choice)


def choice_names(game: Game) -> list[str]:
    return list(dict.fromkeys(choice.name for choice in choices(program_of(game).script)))


def _starts_unseen(game: Game) -> bool:
    """Whether the player makes the first choice before seeing anything."""
    told = choices_of(game)
    return bool(told and not told.knowledge[0].sees and not told.knowledge[0].is_shown)


def _of_spot(game: Game, after: Sequence[str], wanted: str | None) -> Strategy:
    with pointing_to_simulate(Tip.SIMULATE_A_STRATEGY):
        spot = spot_after(program_of(source_of(game).face_by_face()).round, after)
    if wanted not in (None, spot.choice.name):
        raise UsageError(
            f'the choice that comes next is "{spot.choice.name}", not "{wanted}"',
            "Give each thing that the player saw or chose before it, in order, with an --after of its own.",
        )
    return Strategy(**_about(game, spot.choice), after=tuple(after), options=valued(game, spot))


def valued(game: Game, spot: Spot) -> tuple[ValuedOption, ...]:
    """A spot's options, the best first. Their means have the sign that the user gave the goal."""
    goal, best = program_of(game).goal, spot.means[spot.best]
    sign = -1 if goal and goal.minimizes else 1
    return tuple(
        ValuedOption(option=plain_option(option, spot.choice), mean=sign * mean, cost=best - mean)
        for option, mean in sorted(spot.means.items(), key=lambda pair: -pair[1])
    )


def _of_chart(game: Game, by: Sequence[str], name: str | None) -> Strategy:
    """The chart of the choice with this name. Without `by`, it is sorted by that choice's landmarks."""
    headed, remarks = dict(map(_headed, by)), []
    if len(by) > _MOST_BY or len(headed) < len(by):
        raise UsageError("a chart is sorted by one to three different expressions", Text(Tip.SORT_A_CHART))
    name = name or _choice_that_reads(game, list(headed.values()))
    if not headed:
        headed, remarks = {text: text for text in usual_by(game, name)}, [Text(Tip.SORT_ANOTHER_WAY)]
    if not headed:
        raise _ask_for_by(game, name)
    round_ = program_of(source_of(game).charted(name, list(headed.values()))).round
    choice = next(choice for choice in choices(round_) if choice.name == name)
    try:
        found = tuple(cells := Cells(choice, list(headed), best_play(round_).meetings(name)))
    except LimitError as error:
        error.hint = joined("\n", [Tip.VALUE_A_SPOT, error.hint])
        raise
    if not found:
        raise UsageError(f'the best play never comes to the choice "{name}"', Text(Tip.VALUE_A_SPOT))
    played = {option for cell in found for option in cell.plays}
    return Strategy(
        **_about(game, choice),
        by=tuple(headed),
        cells=found,
        _order=tuple(option for option in dict.fromkeys(cells.order) if option in played),
        _remarks=(*cells.remarks, *remarks),
    )


def _headed(text: str) -> tuple[str, str]:
    """The heading and the expression of one `--by`. An expression with no heading is its own."""
    match = _HEADED.fullmatch(text := text.strip())
    return (match[1], match[2].strip()) if match else (text, text)


def _choice_that_reads(game: Game, by: Sequence[str]) -> str:
    """The one choice at which all of `by` can be read. Without any `by`, it is the first."""
    names, fitting, errors = choice_names(game), [], []
    if not by or len(names) == 1:
        return names[0]
    for name in names:
        try:
            source_of(game).charted(name, by)
            fitting.append(name)
        except GameError as error:
            errors.append(error)
    if not fitting:
        raise errors[-1]
    if fitting[1:]:
        raise UsageError("say which choice the chart is of", f"Add --choice with {listed(fitting, 'or')}.")
    return fitting[0]


def usual_by(game: Game, name: str) -> list[str]:
    """A choice's landmarks, if they make a chart. Whole cards would make one far too long to read."""
    found = landmarks(game, name)
    return [] if len(found) > _MOST_BY or any(shown.of_cards for shown in found.values()) else list(found)


def _ask_for_by(game: Game, name: str) -> UsageError:
    """The error for a chart that has nothing to be sorted by."""
    found = landmarks(game, name)
    known = f"There the player knows {listed(found)}.\n" if found else ""
    cards = [text for text, shown in found.items() if shown.of_cards and shown.is_group]
    example = f"For cards, try pattern({cards[0]}.rank) or pattern({cards[0]}.suit).\n" if cards else ""
    hint = Text(known, example, Tip.SORT_A_CHART, "\n", Tip.VALUE_A_SPOT)
    return UsageError(f'say what to sort the chart of "{name}" by', hint)


def _about(game: Game, choice: Choice) -> dict[str, Any]:
    """The fields that a spot and a chart share."""
    return {
        "name": game.name,
        "currency": game.currency,
        "choice": choice.name,
        "warnings": game.warnings,
        "choices": choices_of(game),
        "_goal": program_of(game).goal,
        "_is_bound": choice.allowed is not None,
    }
