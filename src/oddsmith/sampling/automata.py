"""A round as a finite automaton, whose table machine code can play without branches (partial evaluation).

A **state** is a place where the script waits for a die or a card, with all that it may still read there.
Craps on the pass line has about fifty: before either die of a throw, with each point. They are found by
running the script on the evaluator, once for each state and face. No chance is worked out, and the table
plays the same rounds from the same draws as the compiled script does. `compiler.runtime.automata` walks it.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, islice, product
from typing import Any, NamedTuple, TypeAlias, cast

from oddsmith.compiler.codegen import specialised
from oddsmith.compiler.runtime import automata as runtime
from oddsmith.compiler.runtime.seats import STRETCH, no_stretch
from oddsmith.compiler.translation.digits import Digits
from oddsmith.compiler.translation.outcomes import Outcome
from oddsmith.compiler.words import fits, signed
from oddsmith.errors import Fault, LimitError
from oddsmith.limits import briefly, meter
from oddsmith.model.dealers import Dealer, Dealt
from oddsmith.model.evaluator import action, compiled, faces_of
from oddsmith.model.nodes import Chance, Draw, Equipment, Let
from oddsmith.model.slices import RESULT
from oddsmith.model.traversal import draws, faces_alike, shuffles, walk
from oddsmith.model.values import Names, Value, group
from oddsmith.sampling.arrays import ExactArray
from oddsmith.sampling.bankrolls import Bankrolls
from oddsmith.sampling.scripts import NET, RoundScript

Answers: TypeAlias = tuple[Value, ...]
"""The value of each observable in one round."""
Run: TypeAlias = tuple[int, ...]
"""The digits that one move takes."""

_MOST_MOVES, _MOST_OUTCOMES = 2**13, 64
"""A larger automaton would not fit in the processor's cache."""
_MOST_LONG_MOVES, _WIDEST = 2**12, 2**8
"""The most moves of several digits at once, in all and in one row."""
_SHARE_OF_STEPS, _STEPS_IN_A_DRAW = 0.02, 100
"""The search for states is given up after this share of the limit on steps."""
_START, _FAILED = 0, -1
"""The state in which a round starts, and one that is never left, for a round that has met a fault."""


@dataclass(frozen=True)
class Automaton:
    """The words of an automaton, with the function that plays them. The default plays nothing."""

    words: Sequence[int] = ()
    play_stretch: Any = no_stretch
    outcomes: Mapping[int, Answers] = field(default_factory=dict)
    """By the address of their counts."""

    def take_counts(self, words: ExactArray) -> Counter[Outcome]:
        """What has been counted in a copy of the words. Its counts start again from 0."""
        found = Counter[Outcome]()
        for address, answers in self.outcomes.items():
            found.update(dict.fromkeys(enumerate(answers), int(words[address])))
            words[address] = 0
        return found


def automaton_of(script: RoundScript, bankrolls: Bankrolls, horizon: int) -> Automaton:
    """The automaton of a small round that only rolls, or only deals from one deck, if the order of its nets
    does not matter to the bankroll. For any other round it is one that plays nothing.

    A stretch is settled once for each outcome, so a play with fewer rounds than that would only be slowed.
    """
    digits, made = Digits.of(script.body), draws(script.body)
    decks = {draw.deck for draw in made}
    is_plain = all(digits.for_each_item(draw.source) and not draw.by_face for draw in made)
    reshuffles = shuffles(tuple(dropwhile(lambda x: isinstance(x, Let) and x.shuffles, script.body)))
    if is_plain and len(decks) == 1 and not reshuffles and not script.play and bankrolls.is_commutative:
        with briefly(_SHARE_OF_STEPS):
            rows = _Explorer(script, digits, min(_MOST_OUTCOMES, horizon)).rows()
            return _in_words(rows, digits, bankrolls, deals=None not in decks)
    return Automaton()


# Finding the states


class _Move(NamedTuple):
    """The state that a face leads to, and the round's answers if it ends with that face."""

    state: int
    ended: Answers | None = None


class _Row(NamedTuple):
    """The face that each digit stands for in one state, and the move for each face."""

    faces: Sequence[Value]
    moves: Mapping[Value, _Move]


class _Waiting(Exception):  # noqa: N818
    """Stops the evaluator at a draw for which no face was given. It holds the state, and its faces."""


class _Explorer(Dealer):
    """Finds a round's states, breadth first. To reach one again, it gives the faces that first led there.

    A state does not say which cards have gone, so every face is tried at every deal, even one that cannot
    come. Such a round may fail, or be missing from a strategy's tables, but machine code never plays it.
    """

    def __init__(self, script: RoundScript, digits: Digits, most_outcomes: int) -> None:
        super().__init__()
        self._digits, self._whole = digits, (*script.body, *(Let(RESULT, x) for x in script.answers))
        self._play, self._answers = action(script.body, self.draw), list(map(compiled, script.answers))
        self._by_digit: dict[int, list[Value]] = {}
        self._numbers: dict[Hashable, int] = {}
        self._found: list[tuple[tuple[Value, ...], list[Value]]] = []
        """For each state, the faces that led to it, and the face of each digit there."""
        self._moves, self._outcomes, self._most_outcomes = 0, set[Answers](), most_outcomes
        self._steps_in_a_run = sum(1 for _ in walk(self._whole))

    def rows(self) -> list[_Row]:
        self._after(())
        rows = [
            _Row(faces, {face: self._after((*path, face)) for face in dict.fromkeys(faces)})
            for path, faces in self._found  # It grows on the way.
        ]
        return [*rows, _Row([None] * self._digits.base, {None: _Move(_FAILED)})]

    def _after(self, path: tuple[Value, ...]) -> _Move:
        """The move that the last of these faces makes, in a round that is given them all."""
        meter().spend(self._steps_in_a_run)
        self.start_round()
        self._given, names = iter(path), Names()
        try:
            self._play(names)
            self._outcomes.add(answers := tuple(answer(names) for answer in self._answers))
        except (Fault, KeyError):
            return _Move(_FAILED)
        except _Waiting as waiting:
            return _Move(self._number(path, *waiting.args))
        if len(self._outcomes) > self._most_outcomes:
            raise LimitError("the round has too many outcomes for a table")
        return _Move(_START, answers)

    def _number(self, path: tuple[Value, ...], state: Hashable, faces: list[Value]) -> int:
        if state not in self._numbers:
            self._numbers[state] = len(self._found)
            self._found.append((path, faces))
            self._moves += len(set(faces))
            if self._moves > _MOST_MOVES:
                raise LimitError("the round has too many states for a table")
        return self._numbers[state]

    def faces(self, draw: Draw, count: int, names: Names) -> list[Value]:
        meter().spend(_STEPS_IN_A_DRAW)
        if id(draw) not in self._by_digit:
            self._by_digit[id(draw)] = self._faces_by_digit(cast(Equipment | Chance, draw.source))
        if len(faces := list(islice(self._given, count))) == count:
            return faces
        live = map(names.get, sorted(draw.keep - draw.writes | draw.reads))
        state = id(draw), group(faces), *(x.count if isinstance(x, Dealt) else x for x in live)
        raise _Waiting(state, self._by_digit[id(draw)])

    def _faces_by_digit(self, source: Equipment | Chance) -> list[Value]:
        alike = faces_alike(source, self._whole) if isinstance(source, Equipment) else {}
        each, weights = self._digits.for_each_item(source), faces_of(source, {})
        return [alike.get(face, face) for face, weight in weights.items() for _ in range(weight * each)]


# Laying them out


def _in_words(rows: Sequence[_Row], digits: Digits, bankrolls: Bankrolls, *, deals: bool) -> Automaton:
    """The automaton as `runtime.automata` reads it, unless it is too large."""
    ended = dict.fromkeys(move.ended for row in rows for move in row.moves.values())
    outcomes = sorted(filter(None, ended), key=lambda answers: answers[0][NET])
    stride = 1 if deals else _stride(len(rows), digits)
    runs = [run for length in sorted({1, stride}) for run in product(range(digits.base), repeat=length)]
    columns, column_of = _columns(rows, runs)
    size = math.ceil((8 + 8 * len(outcomes) + runtime.STATE_BITS) / 64)
    if not outcomes or len(rows) * len(columns) * size > 2**runtime.STATE_BITS:
        return Automaton()
    tallies = {answers: 1 + 256**byte for byte, answers in enumerate(outcomes, 1)}
    words: list[int] = []

    def placed(more: Iterable[int]) -> int:
        address = len(words)
        words.extend(more)
        return address

    for state, run in product(range(len(rows)), columns):
        state, answers = _followed(rows, state, run)
        move = state % len(rows) * len(columns) * size << 64 * size - runtime.STATE_BITS
        move += sum(map(tallies.__getitem__, answers))
        placed(signed(move >> 64 * word) for word in range(size))
    steps = {
        net: placed(word for times in range(STRETCH + 1) for word in bankrolls.step(net, times))
        for net in dict.fromkeys(answers[0][NET] for answers in outcomes)
    }
    addresses = {
        "COUNTS": placed([0] * len(outcomes)),
        "STEPS": placed(steps[answers[0][NET]] for answers in outcomes),
        "COLUMNS": placed(column * size for column in column_of),
        "STRETCHES": placed([0]),
        "STAMPS": placed([0] * digits.base),
    }
    if not all(map(fits, words)):
        return Automaton()
    shape = dict(zip(("BASE", "DIGITS", "CASES"), digits.arguments, strict=True))
    shape |= {"STRIDE": stride, "LONG_BASE": digits.base**stride, "OUTCOMES": len(outcomes), "MOVE": size}
    has_states = any(move.state for move in rows[_START].moves.values())
    routines = specialised(runtime, **shape, **addresses, DEALS=deals, HAS_STATES=has_states)
    return Automaton(words, routines[runtime.play_stretch], dict(enumerate(outcomes, addresses["COUNTS"])))


def _stride(states: int, digits: Digits) -> int:
    """How many digits a long move should take, so that a word needs the fewest moves."""
    widest = min(_WIDEST, _MOST_LONG_MOVES // states)
    fitting = [1, *(stride for stride in range(2, digits.count) if digits.base**stride <= widest)]
    return min(fitting, key=lambda stride: sum(divmod(digits.count, stride)))


def _columns(rows: Sequence[_Row], runs: Sequence[Run]) -> tuple[list[Run], list[int]]:
    """One of each kind of run that the script can tell apart, and the position among them of every run."""
    looks = list(zip(*{id(row.faces): row.faces for row in rows}.values(), strict=True))
    kinds = [tuple(looks[digit] for digit in run) for run in runs]
    examples = dict(zip(kinds, runs, strict=True))
    positions = {kind: position for position, kind in enumerate(examples)}
    return list(examples.values()), [positions[kind] for kind in kinds]


def _followed(rows: Sequence[_Row], state: int, run: Run) -> tuple[int, list[Answers]]:
    """The state that a run of digits leads to, and the answers of the rounds that end on the way."""
    ended = []
    for digit in run:
        state, answers = rows[state].moves[rows[state].faces[digit]]
        ended += [answers] if answers else []
    return state, ended
