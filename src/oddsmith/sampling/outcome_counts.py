"""Python's side of the counts that machine code counts in."""

from collections import Counter

import numpy as np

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
from oddsmith.compiler.translation.outcomes import Outcome
from oddsmith.compiler.translation.rounds import Translation
from oddsmith.compiler.words import fits
from oddsmith.sampling.bankrolls import Bankrolls
from oddsmith.sampling.scripts import NET


class OutcomeCounts:
    """Its slots cannot be more than a third full, since each entry takes more than `KEY` words."""

    def __init__(self, translation: Translation, bankrolls: Bankrolls, room: int = 2**15) -> None:
        self._translation, self._bankrolls, self._room = translation, bankrolls, room
        self._outcomes: list[Outcome] = []
        self._entries: list[int] = []
        fixed = translation.outcomes.fixed
        self._unread = ENTRIES + KEY * len(fixed)
        self.words = np.zeros(self._unread + room + room // 4, np.int64)
        self.words[[FREE, SLOTS, SLOT_COUNT]] = self._unread, self._unread + room, room // 4
        for position, outcome in enumerate(fixed):
            self._enter(ENTRIES + KEY * position, outcome)

    def enlarged(self) -> "OutcomeCounts":
        """An empty one with more room."""
        return OutcomeCounts(self._translation, self._bankrolls, 4 * self._room)

    def read_new_outcome(self) -> None:
        entry, self._unread = self._unread, int(self.words[FREE])
        key = iter(self.words[entry + KEY : self._unread].tolist())
        self._enter(entry, self._translation.outcomes.read(key, self._translation.constants))

    def _enter(self, entry: int, outcome: Outcome) -> None:
        self._outcomes.append(outcome)
        self._entries.append(entry)
        observable, answer = outcome
        if observable == 0 and all(map(fits, step := self._bankrolls.step(answer[NET]))):
            self.words[entry + STEP : entry + LENGTH] = step

    def empty_into(self, total: Counter[Outcome]) -> None:
        places = np.array(self._entries, np.int64) + COUNT
        counts, self.words[places] = self.words[places], 0
        seen = np.flatnonzero(counts)
        for position, count in zip(seen.tolist(), counts[seen].tolist(), strict=True):
            outcome = self._outcomes[position]
            total[outcome] = total.get(outcome, 0) + count
