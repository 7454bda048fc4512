"""Playing a chunk on one thread: in machine code where possible, and otherwise on the evaluator.

The method is halt and replay, a kind of deoptimisation. Machine code handles only the usual case. For
anything else it halts, leaving the player as before the round. Python then either mends the cause and
resumes, or plays that round on the evaluator with the same draws, which gives the exact result or the game's
error.
"""

from __future__ import annotations

from array import array
from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache
from time import perf_counter
from typing import Any

import numpy as np

from oddsmith.compiler.linker import CompiledFunction
from oddsmith.compiler.runtime import halts
from oddsmith.compiler.runtime.bankrolls import BET, FATE, MONEY, PLAYED, SEAT, in_ticks, side_of
from oddsmith.compiler.runtime.outcome_counts import (
    COUNT,
    ENTRIES,
    FREE,
    KEY,
    LENGTH,
    SLOT_COUNT,
    SLOTS,
    STEP,
)
from oddsmith.compiler.runtime.seats import (
    BUDGET,
    CURSOR,
    MARK,
    MARKS,
    MOST_MARKS,
    Settle,
    end_round,
    no_stretch,
    play_seat,
)
from oddsmith.compiler.translation.outcomes import Outcome
from oddsmith.compiler.translation.plays import TICKS
from oddsmith.compiler.translation.rounds import Translation
from oddsmith.compiler.words import Words, fits
from oddsmith.errors import Fault, pointing_at
from oddsmith.limits import meter, metered
from oddsmith.model.evaluator import evaluate
from oddsmith.model.values import Names
from oddsmith.probability.numbers import Number
from oddsmith.sampling.arrays import ExactArray, exact
from oddsmith.sampling.automata import Automaton
from oddsmith.sampling.bankrolls import Bankrolls
from oddsmith.sampling.batches import RunningSums
from oddsmith.sampling.jobs import Chunk, Job
from oddsmith.sampling.replay import Replayer
from oddsmith.sampling.scripts import NET

_SECONDS_BETWEEN_PAUSES = 0.02
_RESULTS_TO_TELL = 200
_REASONS = {
    halts.NO_ROOM: "its lists took too much room",
    halts.NEW_SYMBOL: "it placed a symbol that could not be foreseen",
}
_ASIDE = -1
"""The `FATE` that makes machine code skip a seat that does not fit in words, while Python holds it."""


class EvaluatorMachine:
    """Plays on the evaluator alone. Its counts and marks build up until they are collected."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.counts, self.replayed = Counter[Outcome](), set[str]()
        self.marks: list[ExactArray] = []
        self.kept: Names = {}
        """What the last player to play has kept for the next round."""
        self._result: Number = 0
        self._sums = RunningSums(job.script.observables if job.batches else [])
        self._replayer = Replayer(job.script)
        self._step = lru_cache(maxsize=1_024)(job.bankrolls.step)

    def collect(self) -> tuple[Counter[Outcome], set[str], ExactArray]:
        """Hand over and reset the outcome counts, the reasons for replays, and the marks."""
        found = self.counts, self.replayed, np.concatenate([exact([]), *self.marks]).reshape(-1, MARK)
        self.counts, self.replayed, self.marks = Counter(), set(), []
        return found

    def take_sums(self) -> dict[int | None, Number]:
        """Hand over and reset the totals that batch means need."""
        return self._sums.take()

    def play(self, chunk: Chunk, seats: ExactArray, is_over: Callable[[], bool]) -> ExactArray:
        """Play until the chunk is finished or `is_over()`, and return the seats."""
        rows = seats.tolist()
        for position, seat in enumerate(rows):
            while _goes_on(seat, chunk) and not is_over():
                self.play_round(chunk.first + position, seat)
        return exact([word for seat in rows for word in seat]).reshape(-1, SEAT)

    def orders(self, first: int, seats: int, stop: int) -> list[int]:
        """The orders for `runtime.seats`, with a budget of one round."""
        job = self.job
        return [job.seed, job.horizon, job.followed, job.detail, first, seats, stop, 0, 1, 0]

    def play_round(self, player: int, seat: Words) -> None:
        self._play_round(player, seat)
        if self.job.script.sets_bets and seat[MONEY + BET] < 0:
            raise self._negative_bet(player, seat)

    def _negative_bet(self, player: int, seat: Words) -> Fault:
        """The fault for a seat's bet. The player's first results are found by playing them again."""
        terms, staking = self.job.bankrolls.terms, self.job.script.options.staking
        assert staking
        again, results = list(self.job.seat), []
        for _ in range(min(seat[PLAYED], _RESULTS_TO_TELL)):
            self._play_round(player, again)
            results.append(self._result)
        return staking.negative_bet(seat[MONEY + BET] * terms.chip * terms.stake, results)

    def _play_round(self, player: int, seat: Words) -> None:
        """Play one round, by running the runtime's own `play_seat` in Python."""
        orders, trail, unused = self.orders(player, 1, seat[PLAYED] + 1), [0] * MARK, list[int]()
        rules, settle = self.job.bankrolls.rules, self.job.bankrolls.settle
        play_seat(unused, unused, seat, orders, trail, unused, rules, self._round, no_stretch, settle)
        if orders[MARKS]:
            self.marks.append(exact(trail))

    def _round(self, _: Words, __: Words, random: Words, seat: Any, rules: Words, settle: Settle) -> None:
        play = self.job.script.play
        names = dict(self.kept if seat[PLAYED] else play.start) if play else {}
        answers = self._replayer.answers(random, names)
        self._result = answers[0][NET]
        end_round(seat, self._step(self._result), rules, settle)
        if play:
            names |= {name: side_of(seat, level) for name, level in play.levels.items()}
            names |= {TICKS: in_ticks(seat, play.ticks)} if play.ticks else {}
            with metered(self.job.script.game.limits):
                self._replayer.follow(names, answers[0], seat[PLAYED], seat[FATE])
                self.job.update(seat, names)
                if seat[FATE] or seat[PLAYED] == play.rounds:
                    answers += [evaluate(track, names) for track in play.tracks]
            self.kept = {name: names[name] for name in play.start}
        self.counts.update(enumerate(answers))
        self._sums.add((outcome, 1) for outcome in enumerate(answers))


class CompiledMachine(EvaluatorMachine):
    """Plays in machine code, with its own memory, and replays on the evaluator the rounds that need it."""

    def __init__(
        self, job: Job, translation: Translation, program: CompiledFunction, automaton: Automaton
    ) -> None:
        super().__init__(job)
        self._translation, self._program = translation, program
        self._automaton, self._moves = automaton, np.array(automaton.words, np.int64)
        self._memory = translation.constants.memory()
        self._table = OutcomeCounts(translation, job.bankrolls)
        self._trail, self._budget = np.zeros(MARK * MOST_MARKS, np.int64), 1

    def collect(self) -> tuple[Counter[Outcome], set[str], ExactArray]:
        self._empty_the_table()
        self.counts += self._automaton.take_counts(self._moves)
        return super().collect()

    def take_sums(self) -> dict[int | None, Number]:
        self._sums.add(self._table.latest())
        return super().take_sums()

    def _empty_the_table(self) -> None:
        self._sums.add(self._table.latest())
        self._table.empty_into(self.counts)

    def play(self, chunk: Chunk, seats: ExactArray, is_over: Callable[[], bool]) -> ExactArray:
        aside: dict[int, list[Any]] = {}
        all_fit = seats.dtype != object
        words = np.asfortranarray(seats) if all_fit else np.zeros(seats.shape, np.int64, order="F")

        def go_on(position: int, seat: list[Any]) -> None:
            """With the evaluator, while the seat, or what the player keeps, does not fit in words."""
            while not (has_fitted := self._fit(seat)) and _goes_on(seat, chunk) and not is_over():
                self.play_round(chunk.first + position, seat)
            if has_fitted:
                words[position] = seat
            else:
                aside[position], words[position, FATE] = seat, _ASIDE

        doubtful = np.flatnonzero(self._is_midway(seats.T)) if all_fit else np.arange(len(seats))
        for position in doubtful.tolist():
            go_on(position, seats[position].tolist())
        orders = exact(self.orders(chunk.first, len(seats), chunk.stop))
        arrays = [each.ctypes.data for each in (words, orders, self._trail, self._moves)]
        while not is_over() and (halt := self._run(orders, arrays)) != halts.DONE:
            if not self._attend_to(halt):
                position = int(orders[CURSOR])
                self._read_kept()
                self.play_round(chunk.first + position, seat := words[position].tolist())
                self.replayed.add(_REASONS.get(halt, "a number passed 64 bits"))
                go_on(position, seat)
        if not any(map(self._is_midway, aside.values())):
            self._read_kept()
        seats = words.astype(object) if aside else words
        for position, seat in aside.items():
            seats[position] = seat
        return seats

    def _is_midway(self, seat: Any) -> Any:
        """Whether a seat, or each in a table of columns, has kept something for a round still to come."""
        if not self._translation.kept:
            return False
        return (seat[FATE] == 0) & (seat[PLAYED] > 0) & (seat[PLAYED] < self.job.horizon)

    def _fit(self, seat: Words) -> bool:
        """Whether machine code can take a seat over. If so, what its player keeps is put into memory."""
        if not all(map(fits, seat)):
            return False
        if not (kept := self._translation.kept) or not self._is_midway(seat):
            return True
        if (words := kept.words_for(self.kept, self._translation.constants)) is not None:
            self._memory[kept.address : kept.address + len(words)] = words
        return words is not None

    def _read_kept(self) -> None:
        if kept := self._translation.kept:
            self.kept = kept.read(self._memory.data, self._translation.constants)

    def _run(self, orders: ExactArray, arrays: list[int]) -> int:
        """Run until the next halt. The budget of rounds doubles while pauses come too often."""
        orders[BUDGET], started = self._budget, perf_counter()
        halt = self._program.run(self._memory.ctypes.data, self._table.words.ctypes.data, *arrays)
        if orders[BUDGET] <= 0 and perf_counter() - started < _SECONDS_BETWEEN_PAUSES:
            self._budget *= 2
        if orders[MARKS]:
            self.marks.append(self._trail[: MARK * orders[MARKS]].copy())
            orders[MARKS] = 0
        return halt

    def _attend_to(self, halt: int) -> bool:
        """Deal with a halt. Return whether machine code can resume, or else the round must be replayed."""
        if halt == halts.NEW_OUTCOME:
            self._table.read_new_outcome()
        elif halt == halts.COUNTS_FULL:
            self._empty_the_table()
            self.job.check_size(self.counts)
            self._table = self._table.enlarged()
        elif halt >= halts.ENDLESS:
            with pointing_at(self._translation.loops[halt - halts.ENDLESS].span):
                raise meter().refusal(
                    "steps", "this loop may never end, or is too long: one round took more passes and draws"
                )
        return halt in (halts.PAUSED, halts.NEW_OUTCOME, halts.COUNTS_FULL)


def _goes_on(seat: Words, chunk: Chunk) -> bool:
    return not seat[FATE] and seat[PLAYED] < chunk.stop


class OutcomeCounts:
    """Python's side of the hash table of `runtime.outcome_counts`: its memory, and each entry's outcome.

    Its slots cannot be more than a third full, since each entry takes more than `KEY` words.
    """

    def __init__(self, translation: Translation, bankrolls: Bankrolls, room: int = 2**15) -> None:
        self._translation, self._bankrolls, self._room = translation, bankrolls, room
        self._outcomes: list[Outcome] = []
        self._entries = array("q")
        self._told = np.zeros(0, np.int64)
        """The counts as `latest` last saw them."""
        fixed = translation.outcomes.fixed
        self._unread = ENTRIES + KEY * len(fixed)
        self.words = np.zeros(self._unread + room + room // 4, np.int64)
        self.words[[FREE, SLOTS, SLOT_COUNT]] = self._unread, self._unread + room, room // 4
        for position, outcome in enumerate(fixed):
            self._enter(ENTRIES + KEY * position, outcome)

    def enlarged(self) -> OutcomeCounts:
        """An empty table with four times the room."""
        return OutcomeCounts(self._translation, self._bankrolls, 4 * self._room)

    def read_new_outcome(self) -> None:
        """Decode the entry that machine code has just added and, for the staked wager, fill in its step."""
        entry, self._unread = self._unread, int(self.words[FREE])
        key = iter(self.words[entry + KEY : self._unread].tolist())
        self._enter(entry, self._translation.outcomes.read(key, self._translation.constants))

    def _enter(self, entry: int, outcome: Outcome) -> None:
        self._outcomes.append(outcome)
        self._entries.append(entry)
        observable, answer = outcome
        if observable == 0 and all(map(fits, step := self._bankrolls.step(answer[NET]))):
            self.words[entry + STEP : entry + LENGTH] = step

    def latest(self) -> Iterator[tuple[Outcome, int]]:
        """The outcomes that have come up since this was last asked, and how often. The counts stay."""
        counts = self.words[np.array(self._entries, np.int64) + COUNT]
        gains, self._told = counts - np.pad(self._told, (0, len(counts) - len(self._told))), counts
        seen = np.flatnonzero(gains)
        return zip(map(self._outcomes.__getitem__, seen.tolist()), gains[seen].tolist(), strict=True)

    def empty_into(self, total: Counter[Outcome]) -> None:
        """Add the counts to `total`, and reset them to 0. The entries stay."""
        places = np.array(self._entries, np.int64) + COUNT
        counts, self.words[places] = self.words[places], 0
        self._told = self._told[:0]
        seen = np.flatnonzero(counts)
        for position, count in zip(seen.tolist(), counts[seen].tolist(), strict=True):
            outcome = self._outcomes[position]
            total[outcome] = total.get(outcome, 0) + count
