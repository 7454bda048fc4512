"""Finding every situation that any allowed play can reach, and the moves between them.

All the situations that are waiting with one layout are taken up together. Where a place only works something
out, they pass through it. Otherwise equal ones are merged, and they are kept as a layer.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from oddsmith.errors import pointing_at
from oddsmith.exact.arrays import Array, numbered
from oddsmith.exact.choices.arrays import Numbering, narrowed
from oddsmith.exact.choices.knowledge import Belief, Knowledge
from oddsmith.exact.choices.layers import NOWHERE, Ending, Layer, Layers, moves_of, sizes_of
from oddsmith.exact.choices.places import DONE
from oddsmith.exact.choices.shoes import Cards
from oddsmith.exact.choices.steps import Codebook, Columns, Fork, Layout, Outcome, Step, touched
from oddsmith.limits import meter
from oddsmith.model.values import Names

_BYTES_KEPT, _BYTES_A_SITUATION, _BYTES_AT_WORK = 6, 50, 80
"""About the memory that a move and a situation keep to the end, and that a row takes while in hand."""
_MANY = 100_000
_OVERHEAD = 1_000
"""The steps that some work on columns costs, however short they are."""


class Situation(NamedTuple):
    """One situation, written out in full, from which a search can start. See `knowledge`."""

    places: frozenset[int]
    known: Names
    beliefs: Sequence[Belief]
    shoe: int = 0
    is_asked: bool = False


class _Arrivals(NamedTuple):
    """Situations that have been reached, each with the number of the arrival that led to it."""

    situations: Columns
    entries: Array


def explored(knowledge: Knowledge, first: Situation) -> Layers:
    """All that can follow one situation."""
    return _Search(knowledge).layers_from(first)


class _Search:
    """A search of the graph, which takes up the waiting situations a layout at a time, earliest first."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._knowledge, self._codebook = knowledge, Codebook()
        self._layers: list[Layer | Ending] = []
        self._size, self._arrivals, self._moves = NOWHERE + 1, 1, 0
        """How many situations, arrivals and moves there are so far. The first arrival is at the start."""
        self._steps: dict[Layout, tuple[Step, list[int]]] = {}
        self._own_steps: dict[Layout, Step] = {}
        self._at_heads: dict[Layout, dict[bytes, int]] = defaultdict(dict)
        self._passes = Counter[int]()
        self._waiting: dict[Layout, list[_Arrivals]] = defaultdict(list)
        self._found: list[tuple[Array, Array]] = []
        """Arrivals, each with the situation that it has turned out to lead to."""

    def layers_from(self, first: Situation) -> Layers:
        known = {name: _column(self._codebook.values[name][value]) for name, value in first.known.items()}
        beliefs = [(belief.names, _column(self._codebook.beliefs[belief])) for belief in first.beliefs]
        start = Layout(first.places, (), (), first.is_asked)
        self._wait(start, known, beliefs, np.array([first.shoe], dtype=np.int32), np.array([0]))
        while self._waiting:
            layout = max(self._waiting, key=lambda x: (max(x.places), not x.is_asked, len(x.beliefs)))
            self._take_up(layout, self._waiting.pop(layout))
        targets = np.full(self._arrivals, NOWHERE, dtype=np.int32)
        while self._found:
            np.put(targets, *self._found.pop())
        for layer in self._layers:
            if isinstance(layer, Layer):
                layer.targets = targets[layer.arrivals]
        return Layers(self._layers, int(targets[0]), self._knowledge, self._codebook)

    def _take_up(self, layout: Layout, parts: list[_Arrivals]) -> None:
        """Run the next place on all the situations that wait with one layout."""
        situations, entries = parts[0]
        self._reserve(sum(len(part.entries) for part in parts))
        if len(parts) > 1:
            situations = Columns.joined([part.situations for part in parts])
            entries = np.concatenate([part.entries for part in parts])
            parts.clear()
        meter().spend(_OVERHEAD + len(entries) // 8)
        if DONE in layout.places:
            self._layers.append(Ending(*self._numbered(layout, situations, entries)[:2], self._codebook))
            return
        step, read = self._step(layout)
        forks, fork_of = step.forks(situations._replace(beliefs=[situations.beliefs[i] for i in read]))
        unread = [i for i in range(len(layout.beliefs)) if i not in read]
        if not self._is_head(layout) and all(fork.is_certain for fork in forks):
            outcomes = [step.outcomes.things[fork.outcomes[0]] for fork in forks]
            self._lead_on(layout, situations, unread, outcomes, fork_of, entries)
            return
        numbers, situations, rows = self._numbered(layout, situations, entries)
        if len(rows):
            self._layers.append(self._layer(layout, numbers, situations, step, unread, forks, fork_of[rows]))

    def _reserve(self, rows: int) -> None:
        """Refuse before work on so many rows, if that would not fit beside what is kept and what waits."""
        waiting = (
            column for parts in self._waiting.values() for part in parts for column in part.situations.flat()
        )
        size = self._moves * _BYTES_KEPT + self._size * _BYTES_A_SITUATION + rows * _BYTES_AT_WORK
        meter().reserve(
            size + (sum(column.nbytes for column in waiting) if rows > _MANY else 0),
            "the player's situations",
        )

    def _step(self, layout: Layout) -> tuple[Step, list[int]]:
        """The step that a layout takes next, and the positions of the beliefs that it reads."""
        if layout not in self._steps:
            known, read = touched(self._knowledge, layout)
            own = layout._replace(known=tuple(sorted(known)), beliefs=tuple(layout.beliefs[i] for i in read))
            if own not in self._own_steps:
                self._own_steps[own] = Step(self._knowledge, self._codebook, own)
            self._steps[layout] = self._own_steps[own], read
        return self._steps[layout]

    def _is_head(self, layout: Layout) -> bool:
        return any(self._knowledge.chart.places[number].is_head for number in layout.places)

    def _numbered(self, layout: Layout, situations: Columns, entries: Array) -> tuple[slice, Columns, Array]:
        """Merge equal situations and number them. It gives those that are new, and their rows."""
        meter().spend(_OVERHEAD + len(entries) * len(situations.flat()) // 8)
        positions, rows = numbered(*situations.flat())
        numbers = np.arange(self._size, self._size + len(rows), dtype=np.int32)
        if self._is_head(layout):
            numbers = self._as_met_before(layout, situations.at(rows))
            rows = rows[numbers >= self._size]
        self._found.append((entries, numbers[positions]))
        start, self._size = self._size, self._size + len(rows)
        meter().grown = f"the player's situations had grown to {self._size:,}"
        return slice(start, self._size), situations.at(rows), rows

    def _as_met_before(self, layout: Layout, situations: Columns) -> Array:
        """The numbers of situations at the head of a loop, to which play may come back."""
        head, met = max(layout.places), self._at_heads[layout]
        self._passes = Counter(
            {outer: n for outer, n in self._passes.items() if outer <= head} | {head: self._passes[head] + 1}
        )
        with pointing_at(self._knowledge.chart.places[head].body[0].span):
            hint = "Check that what the loop changes has a limit, as in min(pot, 100)."
            meter().check(
                "cycle", self._passes[head], "the player's situations are still new after {} passes", hint
            )
            least = max(len(met), len(situations.shoes))
            meter().check("states", least, "the player can be in {} situations at the top of one loop")
        table, first = np.column_stack(situations.flat()).astype(np.int32), self._size - len(met)
        keys = table.view(f"V{table[0].nbytes}").ravel().tolist()
        meter().spend(3 * len(keys))
        return np.array([met.setdefault(key, first + len(met)) for key in keys], dtype=np.int32)

    def _layer(
        self,
        layout: Layout,
        numbers: slice,
        situations: Columns,
        step: Step,
        unread: list[int],
        forks: list[Fork],
        fork_of: Array,
    ) -> Layer:
        """The layer of some new situations. Where their moves lead is left waiting.

        `unread` has the positions of the beliefs that the step leaves as they are.
        """
        sizes = sizes_of(forks)[fork_of]
        moves = int(sizes.sum())
        self._moves += moves
        self._reserve(moves)
        meter().spend(_OVERHEAD + moves // 4)
        meter().expect(self._moves // 2)
        used, all_outcomes = Numbering[int](), chain(*(fork.outcomes for fork in forks))
        local = np.array([used[number] for number in all_outcomes], dtype=np.int32)
        outcomes = [step.outcomes.things[number] for number in used]
        rows = np.repeat(np.arange(len(sizes), dtype=np.int32), sizes)
        outcome_of = local[moves_of(forks, fork_of)]
        arrival_of = np.arange(len(rows), dtype=np.int32)
        if 2 * len(outcomes) < len(local):
            kept = frozenset().union(*map(self._kept, {outcome.change for outcome in outcomes}))
            carried = [column for name, column in situations.known.items() if name in kept]
            carried += [situations.shoes, *(situations.beliefs[i] for i in unread)]
            arrival_of, firsts = numbered(numbered(*carried)[0][rows], outcome_of)
            rows, outcome_of = rows[firsts], outcome_of[firsts]
        deals = Numbering[Cards]()
        deal_of = np.array([deals[outcome.cards] for outcome in outcomes])
        if any(map(any, deals)) and not self._knowledge.chart.ahead.isdisjoint(layout.places):
            # Each arrival needs a shoe of its own, so this is the last moment at which a refusal is quick.
            with pointing_at(self._knowledge.chart.places[max(layout.places)].body[0].span):
                meter().check("states", len(rows), "the cards dealt here lead the player to {} situations")
        start, self._arrivals = self._arrivals, self._arrivals + len(rows)
        is_gain = np.array([outcome.is_gain for outcome in outcomes])[outcome_of]
        arrived, entries, ways = situations.at(rows), np.arange(start, self._arrivals, dtype=np.int32), None
        if any(map(any, deals)):
            shoes, ways = self._knowledge.shoes.after(arrived.shoes, deals.things, deal_of[outcome_of])
            arrived = arrived._replace(shoes=shoes)
            if len(possible := np.flatnonzero(ways)) < len(ways):
                arrived, outcome_of, entries = arrived.at(possible), outcome_of[possible], entries[possible]
        self._lead_on(layout, arrived, unread, outcomes, outcome_of, entries)
        arrivals = slice(start, self._arrivals)
        return Layer(numbers, step, forks, fork_of, *situations[1:], arrival_of, arrivals, ways, is_gain)

    def _kept(self, change: Layout) -> frozenset[str]:
        """The live names that an outcome leaves as they were."""
        return self._knowledge.chart.live_at(change.places).difference(change.known, *change.beliefs)

    def _lead_on(
        self,
        layout: Layout,
        situations: Columns,
        unread: list[int],
        outcomes: list[Outcome],
        outcome_of: Array,
        entries: Array,
    ) -> None:
        """Apply to each situation its outcome, and leave the result waiting at its new places."""
        changes = Numbering[Layout]()
        change_of = np.array([changes[outcome.change] for outcome in outcomes], dtype=np.int32)
        of_rows = change_of[outcome_of]
        for change, number in changes.items():
            rows = np.flatnonzero(of_rows == number) if len(changes) > 1 else slice(None)
            if not len(own := outcome_of[rows]):
                continue
            blank = (0,) * (len(change.known) + len(change.beliefs))
            table = np.array([x.numbers if x.change == change else blank for x in outcomes], dtype=np.int32)
            given, kept = [narrowed(column)[own] for column in table.T], self._kept(change)
            known = {name: column[rows] for name, column in situations.known.items() if name in kept}
            known |= zip(change.known, given, strict=False)
            beliefs = [(layout.beliefs[i], situations.beliefs[i][rows]) for i in unread]
            beliefs += zip(change.beliefs, given[len(change.known) :], strict=True)
            self._wait(change, known, beliefs, situations.shoes[rows], entries[rows])

    def _wait(
        self,
        at: Layout,
        known: dict[str, Array],
        beliefs: list[tuple[tuple[str, ...], Array]],
        shoes: Array,
        entries: Array,
    ) -> None:
        """Queue situations under their layout, without the names that are no longer needed."""
        known = {
            name: known[name] for name in sorted(self._knowledge.chart.live_at(at.places) & known.keys())
        }
        beliefs.sort(key=lambda belief: belief[0])
        layout = at._replace(known=tuple(known), beliefs=tuple(names for names, _ in beliefs))
        self._waiting[layout].append(_Arrivals(Columns(known, [x for _, x in beliefs], shoes), entries))


def _column(number: int) -> Array:
    return narrowed(np.array([number]))
