"""Playing a round on the evaluator, with the draws that machine code makes from the same generator.

The random numbers must be used exactly as in the draws of `compiler.translation.translator`.
"""

import math
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import accumulate
from operator import getitem

from oddsmith.compiler.runtime.crowds import share_out
from oddsmith.compiler.runtime.equipment import full_stock
from oddsmith.compiler.runtime.randomness import below, digit, next_word
from oddsmith.compiler.translation.digits import Digits
from oddsmith.compiler.translation.plays import AT_RISK, FATE, NET, STAKES_RISKED, STAKES_WON
from oddsmith.compiler.translation.screens import batches
from oddsmith.compiler.words import MOST, Words
from oddsmith.errors import Fault
from oddsmith.limits import meter, metered
from oddsmith.model.dealers import Dealer, Dealt, tell
from oddsmith.model.evaluator import action, compiled, count_of, evaluate, faces_of
from oddsmith.model.nodes import Chance, Draw, Equipment, Pick, Source, Spin
from oddsmith.model.reels import Reels
from oddsmith.model.screens import Screen
from oddsmith.model.stakings import PLAYED, RESULT
from oddsmith.model.values import Names, Value
from oddsmith.probability.numbers import tidy
from oddsmith.sampling.scripts import RoundScript

_STEPS_IN_A_CELL, _STEPS_IN_A_WALK = 100, 20


@dataclass
class _Counted(Dealt):
    """What has gone from a deck that is not refilled for each round. `left` is its counted stock."""

    left: list[int] = field(default_factory=list)


class Replayer(Dealer):
    """A dealer for the evaluator that draws from the runtime's generator."""

    def __init__(self, script: RoundScript) -> None:
        super().__init__()
        self._limits = replace(script.game.limits, loop_states=script.game.limits.steps)
        self._play = action(script.body, self.draw)
        self._answers = list(map(compiled, script.answers))
        self._digits = Digits.of(script.body)
        self._script = play = script.play
        self._refills = {refill.deck.stock: refill for refill in (play.refills if play else ())}
        self._follow = action(play.body if play else ())
        self._numbered: dict[str, tuple[list[Value], list[int]]] = {}
        self._ends: dict[Reels, list[list[int]]] = {}

    def answers(self, random: Words, names: Names) -> list[Value]:
        """Play one round, and return each observable's value. The game's limits apply to this round alone.

        `names` starts as what the player has kept, and is changed in place.
        """
        self.start_round()
        self._random = random
        for stock, (deck, fewest) in self._refills.items():
            left = names[stock]
            names[stock] = None if left[0] < fewest else _Counted(deck.size - left[0], left=list(left))
        with metered(self._limits):
            try:
                self._play(names)
                return [answer(names) for answer in self._answers]
            except Fault as fault:
                tell(fault, self.story())
                raise

    def follow(self, names: Names, outcome: Value, played: int, fate: int) -> None:
        """Run the play's script on the `names` that a round has left, given its wager's `outcome`."""
        assert self._script
        for stock, (deck, _) in self._refills.items():
            names[stock] = tuple(names[stock].left) if names[stock] else full_stock(deck.faces.values())
        won, risked = (tidy(Fraction(outcome[at], self._script.stake)) for at in (NET, AT_RISK))
        names |= {RESULT: outcome[NET], STAKES_WON: won, STAKES_RISKED: risked, PLAYED: played, FATE: fate}
        self._follow(names)

    def draw(self, draw: Draw, names: Names) -> Value:
        if (deck := draw.deck) and deck.stock in self._refills and not names[deck.stock]:
            names[deck.stock] = _Counted(left=list(full_stock(deck.faces.values())))
        if not draw.by_face:
            return super().draw(draw, names)
        source = draw.source
        assert isinstance(source, Equipment | Chance)
        count, faces = count_of(draw, names, "crowd"), faces_of(source, names)
        weights = [faces.get(face, 0) for face in ((True, False) if isinstance(source, Chance) else faces)]
        copies = [0] * len(weights)
        steps = share_out(
            self._random, lambda _, bound: self._below(bound), count, weights, len(weights), copies
        )
        meter().spend(_STEPS_IN_A_WALK * steps)
        return tuple(copies)

    def faces(self, draw: Draw, count: int, names: Names) -> list[Value]:
        source = draw.source
        if isinstance(source, Spin):
            return [self._screen(source.reels) for _ in range(count)]
        if isinstance(source, Pick):
            options = evaluate(source.options, names) or faces_of(source, names)
            return [options[self._below(len(options))] for _ in range(count)]
        if isinstance(source, Chance):
            faces, ends = _numbered(faces_of(source, names))
        elif isinstance(source, Equipment):
            faces, ends = self._numbered.get(source.name) or self._numbered.setdefault(
                source.name, _numbered(source.faces)
            )
        dealt = names[draw.deck.stock] if draw.deck else None
        if isinstance(dealt, _Counted):
            return [faces[self._counted(dealt.left)] for _ in range(count)]
        return [faces[bisect_right(ends, self._item(source, ends[-1], dealt))] for _ in range(count)]

    def _screen(self, reels: Reels) -> Screen:
        """A spin. The work of paying it is charged now, so that endless spins stop in good time."""
        meter().spend(_STEPS_IN_A_CELL * len(reels.strips) * len(reels.lines or reels.paying))
        items: list[int] = []
        for lengths in batches(reels):
            number = self._below(cases := math.prod(lengths))
            items += [number // (cases := cases // length) % length for length in lengths]
        if reels not in self._ends:
            self._ends[reels] = [list(accumulate(x.weight for x in own)) for own in reels.landings]
        places = map(bisect_right, self._ends[reels], items)
        return Screen.of(reels, list(map(getitem, reels.landings, places)))

    def _item(self, source: Source, size: int, dealt: Dealt | None) -> int:
        """A random item's number. From a deck, it draws again until the item is one not yet dealt."""
        each = self._digits.for_each_item(source)
        while True:
            item = digit(self._random, *self._digits.arguments) // each if each else self._below(size)
            if not dealt:
                return item
            if item not in dealt.copies:
                dealt.copies[item] = 1
                return item

    def _counted(self, left: list[int]) -> int:
        """The position of a face that is dealt from a counted stock, as in `runtime.equipment`."""
        position = bisect_right(list(accumulate(left[1:])), self._below(left[0]))
        left[0] -= 1
        left[1 + position] -= 1
        return position

    def _below(self, bound: int) -> int:
        """A uniform integer below `bound`. One too large for a word takes several, by rejection."""
        if bound <= MOST:
            return below(self._random, bound)
        bits = bound.bit_length()
        while True:
            words = (next_word(self._random) % 2**64 << at for at in range(0, bits, 64))
            if (number := sum(words) % (1 << bits)) < bound:
                return number


def _numbered(weights: Mapping[Value, int]) -> tuple[list[Value], list[int]]:
    """The faces, and their cumulative weights."""
    return list(weights), list(accumulate(weights.values()))
