"""Following what a player has seen and chosen, and solving only what can come after it."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

import numpy as np

from oddsmith.errors import UsageError, listed
from oddsmith.exact.choices.play import Spot
from oddsmith.exact.hands.branches import Branches, branches_of, grown, options_for
from oddsmith.exact.hands.masks import Deck, cards_in, mask_of, with_jokers_from
from oddsmith.exact.hands.passes import Backward
from oddsmith.exact.hands.plan import Layout
from oddsmith.exact.hands.play import goal_plan, spots
from oddsmith.exact.hands.reading import Choose, Deal, Reading, Roll, Step
from oddsmith.exact.hands.rows import Rows
from oddsmith.exact.hands.sights import choices_end
from oddsmith.exact.hands.terms import UnfitError
from oddsmith.model.choices import members_written, option_text
from oddsmith.model.nodes import Body, Equipment, Expr
from oddsmith.model.values import Value, group


def spot(round_: Body, deck: Equipment, texts: Sequence[str]) -> Spot:
    """The choice that comes after these texts, each of which is a draw's result, a sight or an option."""
    reading = Reading(round_, Deck(deck))
    backward = Backward(goal_plan(reading)[0])
    history, rows, steps = _History(texts), reading.start, reading.steps
    if any(step.is_hidden != step.draw.is_hidden for step in steps):
        raise UnfitError("cards are turned over")
    for step in (step for step in steps[: choices_end(steps)] if not step.is_hidden):
        if not _value(rows, step.guard):
            rows = _after(step, rows, 0)
            continue
        if isinstance(step, Choose):
            for shown in step.choice.seeing:
                history.one_of([_value(rows, shown.value)], shown.of_cards, "sees")
            if history.is_over:
                return next(spots(backward, step, rows))[1]
        rows = _after(step, rows, history.drawn(step, rows))
    raise UsageError(
        f"a choice cannot happen after {history.said}", "The player has no choice to make after that."
    )


def _value(row: Rows, term: Expr) -> Value:
    codes, values = row.column(term).settled()
    return values[codes[0]]


def _after(step: Step, row: Rows, drawn: int) -> Rows:
    """The row after a step that gives this mask or code. It forgets nothing."""
    variables = [] if isinstance(step, Deal) else [step.variable if isinstance(step, Choose) else step.name]
    layout = Layout((*row.piles, frozenset([step.name])), (*row.known, *variables))
    return grown(step, row, Branches(np.array([0]), np.array([[drawn]]), np.array([1])), layout)


class _History:
    def __init__(self, texts: Sequence[str]) -> None:
        self._texts, self._read = texts, 0

    @property
    def is_over(self) -> bool:
        return self._read == len(self._texts)

    @property
    def said(self) -> str:
        return ", then ".join(f'"{text}"' for text in self._texts[: self._read]) or "the start"

    def drawn(self, step: Step, row: Rows) -> int:
        """The mask or code that the next text stands for."""
        if isinstance(step, Roll):
            if any(isinstance(face, tuple) for face in step.faces):
                raise UnfitError("a face is a list")
            return self.one_of(step.faces, False, "sees")
        if isinstance(step, Choose):
            drawn = next(branches_of(step, row, ())).drawn[0]
            return int(drawn[self.one_of(options_for(step, drawn), step.choice.keeps, "chooses")])
        count, left = int(_value(row, step.count)), row.deck.mask & ~row.gone
        cards = cards_in(int(left[0]))
        text = self._next("sees", examples := [cards[len(cards) - count :]], True)
        for written in members_written(text, True):
            if len(written) == count and all(written.count(card) <= cards.count(card) for card in written):
                return int(with_jokers_from(left, np.array([mask_of(written)]))[0])
        wanted = "1 card" if count == 1 else f"{count} cards"
        hint = f"There the player sees {wanted} of those left, such as {_examples(examples, True)}."
        raise UsageError(f'"{text}" cannot happen', hint)

    def one_of(self, values: Iterable[Value], of_cards: bool, does: str) -> int:
        """The position of the value that the next text stands for."""
        values = list(values)
        text = self._next(does, values, of_cards)
        as_typed = list(members_written(text, of_cards))
        for readings in (as_typed, list(map(group, as_typed))):  # Lists may differ only in their order.
            for position, value in enumerate(values):
                if (value if isinstance(value, tuple) else (value,)) in readings:
                    return position
        raise UsageError(f'"{text}" cannot happen', f"There the player {does} {_examples(values, of_cards)}.")

    def _next(self, does: str, values: list[Value], of_cards: bool) -> str:
        if self.is_over:
            hint = f"Add an --after, such as {_examples(values, of_cards)}."
            raise UsageError(f"say what the player {does} next", hint)
        self._read += 1
        return self._texts[self._read - 1]


def _examples(values: list[Value], of_cards: bool) -> str:
    return listed(dict.fromkeys(f'"{option_text(value, of_cards)}"' for value in values), "or", most=8)
