"""Following what a player has seen and chosen, to the situation that they are then in."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeAlias

import numpy as np

from oddsmith.errors import UsageError, listed
from oddsmith.exact.choices.graph import Situation
from oddsmith.exact.choices.knowledge import Asking, Knowledge, Move, Sight
from oddsmith.exact.choices.plain_parts import averages, is_plain_part
from oddsmith.exact.choices.script import Script, unshuffled_decks
from oddsmith.exact.choices.steps import Layout, touched
from oddsmith.model.cards import card_text, cards_of_rank
from oddsmith.model.choices import members_written, option_text
from oddsmith.model.nodes import Body, Choice
from oddsmith.model.traversal import statements
from oddsmith.model.values import Value, group

Askings: TypeAlias = Mapping[int, Asking]
"""How each choice was put, by the number of texts before it. Then no text need give its name or options."""


class History:
    """Follows the texts of `strategy --after`. Each is a draw's result, a `seeing` value or an option."""

    def __init__(
        self, round_: Body, script: Script, knowledge: Knowledge, texts: Sequence[str], askings: Askings
    ) -> None:
        self._askings = askings
        if askings and any(part.has_pin for part in statements(round_) if is_plain_part(part)):
            raise UsageError("a choice cannot be valued after reels, a great many dice or a long loop")
        self._script, self._knowledge, self._texts, self._read = script, knowledge, texts, 0
        self._left = {stock: Counter(deck.faces) for stock, deck in unshuffled_decks(round_).items()}
        """The very faces that may be left in each deck, which its classes do not tell."""

    def followed(self) -> Situation:
        """The situation at the choice that comes after the last text."""
        chart, shoes = self._knowledge.chart, self._knowledge.shoes
        at = Situation(frozenset([chart.start]), {}, ())
        while not chart.ahead.isdisjoint(at.places):
            layout = Layout(
                at.places, tuple(at.known), tuple(belief.names for belief in at.beliefs), at.is_asked
            )
            if any(averages(chart.places[number].body) for number in at.places):
                hint = "Use --by, to chart the choice by what the player knows."
                raise UsageError(
                    "a history cannot follow what is won on reels or in a long loop before a choice", hint
                )
            _, read = touched(self._knowledge, layout)
            if at.is_asked and self._read == len(self._texts):
                return at
            with self._knowledge.within(lambda: np.array([at.shoe])):  # noqa: B023
                moves = self._knowledge.moves(
                    at.places, at.known, [at.beliefs[i] for i in read], at.is_asked, False
                )
            if not at.is_asked:
                moves = [move for move in moves if not chart.ahead.isdisjoint(move.places)] or moves
            move = self._chosen(at, moves) if at.is_asked else self._seen(at, moves)
            shoe, ways = shoes.after(np.array([at.shoe]), [move.cards], np.array([0]))
            if not ways[0]:
                raise self.impossible("The deck does not have those cards.")
            stale = {name for belief in move.beliefs for name in belief.names}
            known = {name: value for name, value in at.known.items() if name not in stale} | move.known
            beliefs = [belief for i, belief in enumerate(at.beliefs) if i not in read]
            at = Situation(move.places, known, [*beliefs, *move.beliefs], int(shoe[0]), move.is_asked)
        raise self.impossible("The player has no choice to make after that.")

    def impossible(self, why: str) -> UsageError:
        said = ", then ".join(f'"{text}"' for text in self._texts[: self._read])
        return UsageError(f"a choice cannot happen after {said}" if said else "a choice cannot happen", why)

    def _choice(self, places: Iterable[int]) -> Choice:
        return next(choice for number in places if (choice := self._knowledge.chart.places[number].choice))

    def _chosen(self, at: Situation, moves: list[Move]) -> Move:
        of_cards = self._choice(at.places).offered.of_cards
        return self._matching(moves, [(move.label, of_cards) for move in moves], "chooses")[0]

    def _seen(self, at: Situation, moves: list[Move]) -> Move:
        if moves[0].label is None:
            return moves[0]
        moves = [move for move in moves if move.label == self._askings.get(self._read)] or moves
        if all(isinstance(move.label, Asking) for move in moves):
            return self._asked(moves)
        # A draw may look like one of several things, of which a choice with no sights is known by its name.
        sights = [
            (x.value, x.of_cards) if isinstance(x := move.label, Sight) else (x.name, False) for move in moves
        ]
        dealt = (self._knowledge.chart.places[number].seen for number in at.places)
        stocks = {draw.deck.stock if draw and draw.deck else "" for draw in dealt}
        moves = self._matching(moves, sights, "sees", stocks.pop() if len(stocks) == 1 else "")
        return self._asked(moves) if isinstance(moves[0].label, Asking) else moves[0]

    def _asked(self, moves: list[Move]) -> Move:
        """Read a choice's `seeing` values, and its name and options where those could have been others."""
        if len({move.label.name for move in moves}) > 1:
            moves = self._matching(moves, [(move.label.name, False) for move in moves], "is asked")
        choice = self._choice(moves[0].places)
        for i, shown in enumerate(choice.seeing):
            moves = [move for move in moves if len(move.label.seeing) > i]
            moves = self._matching(moves, [(move.label.seeing[i], shown.of_cards) for move in moves], "sees")
        if len(moves) > 1:
            offers = [
                (x.label.options[0] if choice.keeps else x.label.options, choice.offered.of_cards)
                for x in moves
            ]
            moves = self._matching(moves, offers, "is offered")
        return moves[0]

    def _matching(
        self, moves: list[Move], values: list[tuple[Value, bool]], does: str, stock: str = ""
    ) -> list[Move]:
        """The moves whose values, which may be of cards, are what the next text says."""
        written = _written(values)
        examples = listed(dict.fromkeys(f'"{each}"' for each in written), "or", most=8)
        if self._read == len(self._texts):
            raise UsageError(f"say what the player {does} next", f"Add an --after, such as {examples}.")
        text, self._read = self._texts[self._read], self._read + 1
        alike, found = self._script.classes.get(stock, {}), {}
        in_full = _with_suits(text, alike, self._left.get(stock, Counter())) if values[0][1] else text
        for position, (value, of_cards) in enumerate(values):
            wanted = value if isinstance(value, tuple) else (value,)
            is_as_written = text in (written[position], option_text(value, of_cards))
            for members in [*members_written(in_full, of_cards), *[wanted] * is_as_written]:
                if Counter(alike.get(member, member) for member in members) == Counter(wanted):
                    found[position] = members, of_cards
        if not found:
            hint = f"There the player {does} something such as {examples}."
            raise UsageError(f'"{text}" cannot happen', "\n".join([hint, *_slips(text, values)]))
        if len({written[position] for position in found}) > 1:  # They are lists, which differ in their order.
            found = {position: said for position, said in found.items() if written[position] == text}
        if len({values[position] for position in found}) != 1:
            raise UsageError(f'"{text}" could mean several things', f"Write one such as {examples}.")
        if stock in self._left:
            members, of_cards = found[min(found)]
            self._left[stock].subtract(members)
            for face in -self._left[stock]:
                raise UsageError(f'"{text}" cannot happen', f"No {option_text(face, of_cards)} is left.")
        return [moves[position] for position in found]


def _written(values: list[tuple[Value, bool]]) -> list[str]:
    """The text of each value. Groups are written falling, and lists in their own order."""
    if all(value == group(value) for value, _ in values if type(value) is tuple):
        return [option_text(*value) for value in values]
    lists = ((value if type(value) is tuple else (value,), of_cards) for value, of_cards in values)
    return [" ".join(option_text(x, of_cards) for x in items) or "nothing" for items, of_cards in lists]


def _with_suits(text: str, alike: Mapping[Value, Value], left: Counter[Value]) -> str:
    """`text`, with a suit for each bare rank whose cards are all `alike`. It is the suit with most `left`."""
    words, left = text.replace(",", " ").split(), left.copy()
    for position, word in sorted(enumerate(words), key=lambda pair: bool(cards_of_rank(pair[1]))):
        if (cards := cards_of_rank(word)) and len({alike.get(card, card) for card in cards}) == 1:
            words[position] = card_text(max(cards, key=left.__getitem__))
        left.subtract(next(members_written(words[position], of_cards=True), ()))
    return " ".join(words)


def _slips(text: str, values: list[tuple[Value, bool]]) -> Iterator[str]:
    """Advice on the likely slips in a text that is none of these values."""
    if all(of_cards for _, of_cards in values) and not [*members_written(text, of_cards=True)]:
        yield "A card is a rank (2 to 9, T, J, Q, K or A) and a suit (s, h, d or c)."
    if any(type(value) is tuple and len(value) > 1 for value, _ in values):
        yield "A whole group goes in one --after, in quotes."
