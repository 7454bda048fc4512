"""The search for strips: count, fit the surrogate, plan the next strips on it, and count again.

It starts with a few **probes**, which are the moves that the surrogate knows least about. After that each
plan starts from the nearest strips so far, and takes moves two at a time: the pair that closes most of the
gap to the aims for what it adds to the distance from the draft. A pair can mend one figure and leave the
others, and its many sums are fine enough for a narrow range.

The search depends only on the seed, and not on the clock, unless it is given a deadline.
"""

from __future__ import annotations

import math
import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from heapq import nsmallest
from itertools import accumulate, pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from oddsmith.limits import meter
from oddsmith.presentation.records import Computed
from oddsmith.questions.design.aims import Aim
from oddsmith.questions.design.strips.rules import Strip, StripRules
from oddsmith.questions.design.strips.sketches import Floats, Sketcher, Tally
from oddsmith.questions.design.strips.surrogate import Surrogate, details, kinds_of_details

Strips: TypeAlias = tuple[Strip, ...]
"""A strip for every free reel, of all the sets in turn."""

_PROBES = 4
"""The first counts, which only explore."""
_STUCK, _PATIENCE, _PATIENCE_IF_CHEAP = 6, 40, 150
"""After so many counts in a row that come no nearer, the search looks further afield, and then gives up."""
_CHEAP = 5_000_000
"""Such a run of counts is cheap while it has taken fewer steps than this."""
_MOST_COUNTS = 400
_MOST_FITTED = 60
"""The surrogate is fitted to so many of the trials, which are those nearest to its anchor."""
_PROGRESS = 0.97
"""A count or a move has come nearer if it leaves less than this share of the gap."""
_TRIES = 400
"""The random moves that are tried at each step of a plan."""
_MOST_STEPS, _MOST_STALLS = 16, 4
"""A plan ends after so many steps, or after so many at which no move helped."""
_MARGIN, _WIDEST_MARGIN = 0.25, 0.005
"""A plan aims inside each range: by this share of its width, or of the figure if that is less."""
_LEAST_COST = 0.1
"""The least that a pair of moves is taken to add to the distance from the draft."""
_FAULT = 100
"""Breaking a rule of stacks or spacing by one stop counts as this much distance."""
_TRIES_IF_SOUND, _TRIES_IF_FAULTY = 5, 100
"""How many batches of moves may fail in a row to improve a strip that keeps its rules, or that does not."""


class FreeReel(NamedTuple):
    """A reel whose strip may change, and its position in its set."""

    sketcher: Sketcher
    position: int
    rules: StripRules

    def tally(self, strips: Sequence[Strip]) -> Tally:
        return self.sketcher.tally(self.position, strips)

    def distances(self, tally: Tally) -> Floats:
        return self.sketcher.distances(self.position, tally)

    def conformed(self, rng: random.Random) -> Strip | None:
        """A strip near the draft that keeps the rules, by local descent. None if none is found."""
        rules, strip = self.rules, self.rules.draft
        cost, failures = float(_FAULT * rules.faults(strip)), 0
        while cost and failures < (_TRIES_IF_FAULTY if rules.faults(strip) else _TRIES_IF_SOUND):
            may_resize = failures > _TRIES_IF_FAULTY / 2
            near = [strip, *rules.neighbours(strip, _TRIES // 2, rng, may_resize=may_resize)]
            costs = self.distances(self.tally(near)) + [_FAULT * rules.faults(x) for x in near]
            failures = 0 if costs.min() < cost - 1e-9 else failures + 1
            strip, cost = near[costs.argmin()], costs.min()
        return None if rules.faults(strip) else strip


@dataclass(frozen=True)
class Trial:
    """Strips that the exact engine has counted."""

    strips: Strips
    figures: Sequence[Computed]
    is_met: bool
    gap: float
    """How far the figures are from their ranges, each as a share of its aim."""
    distance: float
    inputs: Floats

    @property
    def rank(self) -> tuple[bool, float, float]:
        return not self.is_met, self.gap, self.distance


class _Moves(NamedTuple):
    """The moves of one reel: the strips that they lead to, and what each adds to the inputs and distance."""

    reel: int
    strips: list[Strip]
    tally: Tally
    columns: list[int]
    changes: Floats
    """In the inputs of those `columns`."""
    costs: Floats


class _Candidate:
    """Strips that are being changed move by move before they are counted, with the surrogate's inputs."""

    def __init__(self, reels: Sequence[FreeReel], strips: Strips) -> None:
        self._reels, self.strips = reels, list(strips)
        self._tallies = [reel.tally([strip]) for reel, strip in zip(reels, strips, strict=True)]
        self._sets = list(dict.fromkeys(reel.sketcher for reel in reels))
        ends = accumulate((part.shape[1] for part in self._parts()), initial=0)
        self._columns = [list(range(*span)) for span in pairwise(ends)]

    @property
    def inputs(self) -> Floats:
        """The details of each reel, and then the sketches of each set."""
        return np.hstack(self._parts()).ravel()

    @property
    def kinds(self) -> list[int]:
        """The kind of each input, as the surrogate groups them."""
        of_details = [kind for tally in self._tallies for kind in kinds_of_details(tally)]
        return [*of_details, *range(len(self.inputs) - len(of_details))]

    @property
    def distance(self) -> float:
        return float(np.sum(list(map(FreeReel.distances, self._reels, self._tallies))))

    def moves(self, rng: random.Random, *, may_resize: bool) -> Iterator[_Moves]:
        """Some random moves of each reel that keep its rules."""
        for i, (reel, strip) in enumerate(zip(self._reels, self.strips, strict=True)):
            near = reel.rules.neighbours(strip, 1 + _TRIES // len(self._reels), rng, may_resize=may_resize)
            if near := [x for x in near if not reel.rules.faults(x)]:
                tally = reel.tally([strip, *near])
                sketches = self._sketches(reel.sketcher, [*self._tallies[:i], tally, *self._tallies[i + 1 :]])
                inputs, costs = np.hstack([details(tally), sketches]), reel.distances(tally)
                columns = self._columns[i] + self._columns[len(self._reels) + self._sets.index(reel.sketcher)]
                yield _Moves(i, [strip, *near], tally, columns, inputs - inputs[0], costs - costs[0])

    def take(self, moves: _Moves, position: int) -> None:
        self.strips[moves.reel], self._tallies[moves.reel] = moves.strips[position], moves.tally.one(position)

    def _parts(self) -> list[Floats]:
        return [*map(details, self._tallies), *(self._sketches(x, self._tallies) for x in self._sets)]

    def _sketches(self, sketcher: Sketcher, tallies: Sequence[Tally]) -> Floats:
        return sketcher.sketches(
            [x for reel, x in zip(self._reels, tallies, strict=True) if reel.sketcher is sketcher]
        )


class StripSearch:
    """One search. `count` gives the aimed figures of some strips, or None if the game cannot have them."""

    def __init__(
        self,
        reels: Sequence[FreeReel],
        aims: Sequence[Aim],
        count: Callable[[Strips], Sequence[Computed] | None],
        rng: random.Random,
    ) -> None:
        self._reels, self._aims, self._count, self._rng = reels, aims, count, rng
        self._low = np.array([-math.inf if aim.low is None else float(aim.low) for aim in aims])
        self._high = np.array([math.inf if aim.high is None else float(aim.high) for aim in aims])
        self._units = np.array(
            [max(abs(float(end or 0)) for end in (aim.low, aim.high)) or 1 for aim in aims]
        )
        self._margins = np.minimum(_MARGIN * (self._high - self._low), _WIDEST_MARGIN * self._units)
        self._tried: dict[Strips, Trial | None] = {}

    @property
    def counts(self) -> int:
        return len(self._tried)

    def nearest(self, start: Strips, deadline: float) -> Trial | None:
        """The strips that meet the aims, or else come nearest. None if the game refused them all."""
        best, steps, failures, work = self._trial(start), _MOST_STEPS, 0, meter().steps
        for turn in range(_MOST_COUNTS):
            patience = _PATIENCE if meter().steps - work > _CHEAP else _PATIENCE_IF_CHEAP
            if (best and best.is_met) or failures >= patience or time.monotonic() > deadline:
                break
            if best is None:
                best, failures = self._trial(self._moved_at_random(start)), failures + 1
            elif turn < _PROBES:
                self._trial(self._probe(best))
            else:
                trial = self._trial(self._next(best, steps, failures)) or best
                if trial.gap < _PROGRESS * best.gap:
                    steps, failures, work = min(2 * steps, _MOST_STEPS), 0, meter().steps
                else:
                    steps, failures = max(steps // 2, 2), failures + 1
                best = min(best, trial, key=lambda x: x.rank)
        return next(iter(self._ranked()), None)

    def _ranked(self) -> list[Trial]:
        return sorted(filter(None, self._tried.values()), key=lambda trial: trial.rank)

    def _next(self, best: Trial, steps: int, failures: int) -> Strips:
        """The strips to count next. The longer the search has been stuck, the further afield it starts."""
        is_stuck = failures >= _STUCK
        anchor = self._rng.choice(self._ranked()[:failures]) if is_stuck else best
        planned = self._plan(anchor, steps, may_resize=failures >= 2 * _STUCK)
        return self._moved_at_random(planned) if planned in self._tried else planned

    def _trial(self, strips: Strips) -> Trial | None:
        if strips not in self._tried:
            self._tried[strips] = None
            if (figures := self._count(strips)) is not None:
                candidate = _Candidate(self._reels, strips)
                is_met = all(map(Aim.is_met_by, self._aims, figures))
                gap = float(np.linalg.norm(self._misses(np.array(figures, float), 0)))
                self._tried[strips] = Trial(
                    strips, figures, is_met, gap, candidate.distance, candidate.inputs
                )
        return self._tried[strips]

    def _misses(self, figures: Floats, margins: Floats | float) -> Floats:
        """How far each figure is outside its range, when that is narrowed by the margins."""
        inside = np.clip(figures, self._low + margins, self._high - margins)
        misses: Floats = (figures - inside) / self._units
        return misses

    def _surrogate(self, anchor: Trial, candidate: _Candidate) -> Surrogate:
        others = (trial for trial in self._tried.values() if trial and trial is not anchor)
        trials = [
            anchor,
            *nsmallest(_MOST_FITTED, others, lambda x: float(np.linalg.norm(x.inputs - anchor.inputs))),
        ]
        figures = np.array([trial.figures for trial in trials], float)
        return Surrogate(np.array([trial.inputs for trial in trials]), candidate.kinds, figures)

    def _moved_at_random(self, strips: Strips) -> Strips:
        """These strips after one move at random."""
        candidate = _Candidate(self._reels, strips)
        if options := list(candidate.moves(self._rng, may_resize=False)):
            moves = self._rng.choice(options)
            candidate.take(moves, self._rng.randrange(1, len(moves.strips)))
        return tuple(candidate.strips)

    def _probe(self, anchor: Trial) -> Strips:
        surrogate = self._surrogate(anchor, candidate := _Candidate(self._reels, anchor.strips))
        options = [
            (x, surrogate.doubt(x.changes, x.columns)) for x in candidate.moves(self._rng, may_resize=False)
        ]
        if options:
            moves, doubts = max(options, key=lambda option: option[1].max())
            candidate.take(moves, int(doubts.argmax()))
        return tuple(candidate.strips)

    def _plan(self, anchor: Trial, steps: int, *, may_resize: bool) -> Strips:
        """The strips that the surrogate leads to, in at most so many steps.

        When no pair of moves helps, the strips may change their lengths, and the aim that is furthest off
        gets twice the weight, so that another may give way to it for a while (the breakout method).
        """
        surrogate = self._surrogate(anchor, candidate := _Candidate(self._reels, anchor.strips))
        weights, stalls, reached = np.ones(len(self._aims)), 0, []
        while True:
            so_far = (candidate.inputs - anchor.inputs) @ surrogate.slopes
            misses = self._misses(surrogate.predicted(so_far), self._margins)
            reached.append((float(np.linalg.norm(misses)), tuple(candidate.strips)))
            if not misses.any() or len(reached) > steps + stalls or stalls > _MOST_STALLS:
                return min(reached, key=lambda pair: pair[0])[1]
            options = list(candidate.moves(self._rng, may_resize=may_resize or stalls > 0))
            if not (chosen := self._best_pair(options, surrogate, so_far, weights)):
                weights[abs(misses).argmax()] *= 2
                stalls += 1
            for moves, place in chosen:
                candidate.take(moves, place)

    def _best_pair(
        self, options: Sequence[_Moves], surrogate: Surrogate, so_far: Floats, weights: Floats
    ) -> list[tuple[_Moves, int]]:
        """The moves of two reels that gain most for their cost, or none if no pair gains enough.

        A reel's first move leaves it as it is, so a pair may be one move.
        """
        if not options:
            return []
        places = [(moves, i) for moves in options for i in range(len(moves.strips))]
        effects = np.vstack([moves.changes @ surrogate.slopes[moves.columns] for moves in options])
        costs, reels = np.concatenate([x.costs for x in options]), np.array([x.reel for x, _ in places])
        first, second = np.nonzero((reels[:, None] < reels) | (np.arange(len(places)) == 0)[:, None])
        gap = np.linalg.norm(weights * self._misses(surrogate.predicted(so_far), self._margins))
        after = self._misses(surrogate.predicted(so_far + effects[first] + effects[second]), self._margins)
        gains = gap - np.sqrt(after**2 @ weights**2)
        if gains.max() < (1 - _PROGRESS) * gap:
            return []
        value = gains / np.maximum(costs[first] + costs[second], _LEAST_COST)
        best = np.where(gains > gains.max() / 4, value, 0).argmax()
        return [places[first[best]], places[second[best]]]
