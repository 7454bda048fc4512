"""Subset tables: counting the hands that a deal can complete, without listing them.

Hands of one size are sorted into **kinds**. A table counts, for each subset of the deck, the hands of each
kind that contain it. Those that contain the cards held, and none of the other cards that are out, follow by
inclusion and exclusion. For a hold of A and B that discards C and D:

    T[AB] − T[ABC] − T[ABD] + T[ABCD]

Where hands are to be compared with an opponent's, those that contain a subset are also put in order of
strength, with running totals (a sweep). The same sum then counts those that are weaker than the opponent's,
and those that are no stronger.

Subsets that differ only by renaming suits have the same counts, so the tables have one row for each orbit.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from oddsmith.exact.arrays import Array, charge, numbered
from oddsmith.exact.hands.arrays import alike
from oddsmith.exact.hands.masks import Deck, Swaps, renamings
from oddsmith.limits import meter

SEARCHING = 40
"""The simple operations that finding one place in a sweep is worth."""
_MOST_HANDS = 25_000_000
_BYTES_PER_ENTRY = 12


def can_be_listed(deck: Deck, size: int, swaps: Swaps) -> bool:
    """Whether there is room for the hands of this size, and for the orbit of each of their subsets."""
    hands = math.comb(deck.size, size)
    return hands < _MOST_HANDS and meter().has_room_for(_BYTES_PER_ENTRY * hands // renamings(swaps) << size)


class SubsetTables:
    """`kinds`, and `strengths` from 0 up, have an entry for each of the deck's sorted hands of this size."""

    def __init__(self, deck: Deck, size: int, swaps: Swaps, kinds: Array, strengths: Array | None) -> None:
        self._deck, self._size, self._swaps, self._kinds = deck, size, swaps, kinds
        orbits = deck.own_orbits(size, swaps)
        # A hand stands for its renamings, whose subsets are shared evenly among the members of each orbit.
        members = np.concatenate([deck.sorted_hands(cards, swaps)[1] for cards in range(size + 1)])
        self.containing = self._tallied(orbits, len(members)) // members[:, None]
        """For each orbit and kind, the hands that contain one subset in the orbit."""
        if strengths is None:
            return
        meter().reserve(5 * 8 * orbits.size, "sorting the parts of these hands")
        self._span = span = int(strengths.max()) + 2
        keys = np.append(np.arange(len(members)) * span, orbits.astype(np.int64) * span + strengths + 1)
        places, examples = numbered(keys)
        self._keys = keys[examples]
        """Rising: an orbit times `span`, plus the number of strengths that have been passed."""
        running = self._tallied(places[len(members) :].reshape(orbits.shape), len(examples)).cumsum(axis=0)
        orbit = self._keys // span
        self._passed = (running - running[places[orbit]]) // members[orbit, None]
        """Like `containing` for each key, but of only the hands that have one of those strengths."""

    def _tallied(self, places: Array, rows: int) -> Array:
        """A table in which each hand is added, under its kind, to the row that each of its subsets has."""
        weights, kinds = self._deck.sorted_hands(self._size, self._swaps)[1], int(self._kinds.max()) + 1
        meter().reserve(3 * 8 * rows * kinds, "counting these hands by all that is read of them")
        charge(3 * (places.size + rows * kinds))
        table = np.zeros(rows * kinds, np.int64)
        for each in places:
            np.add.at(table, each.astype(np.int64) * kinds + self._kinds, weights)
        return table.reshape(rows, kinds)

    def completions(self, gone: Array, held: Array, opponents: Sequence[Array], table: Array) -> Array:
        """Sum `table` over the hands that have, of the cards that are `gone`, just those that are `held`.

        `table` is `containing`, or some sums of its columns. Every row has as many cards gone. `opponents` is
        empty, or says how many strengths are below each row's opponent, and how many are not above it. The
        result's axes are the row, the side of the opponent (weaker, equal or stronger), and the column.
        """
        sides, columns = len(opponents) + 1, table.shape[1]
        meter().reserve(3 * 8 * len(gone) * sides * columns, "the counts of these hands")
        counts = np.zeros((len(gone), sides, columns), table.dtype)
        out, (numbers, examples) = int(gone[0]).bit_count(), numbered(gone)
        orbits = self._deck.orbits(gone[examples], out, self._size, self._swaps)
        patterns = _patterns(held, gone, out)
        for rows in alike(patterns):
            pattern, own = int(patterns[rows[0]]), numbers[rows]
            sums = np.zeros((sides, len(rows), columns), table.dtype)
            for subset in range(1 << out):
                if subset & pattern == pattern and subset.bit_count() <= self._size:
                    charge(len(rows) * ((2 + columns) * sides + SEARCHING * len(opponents)))
                    orbit = orbits[subset].take(own)
                    terms = [
                        *(self._below(orbit, opponent[rows]) for opponent in opponents),
                        table.take(orbit, axis=0),
                    ]
                    add = np.subtract if (subset ^ pattern).bit_count() % 2 else np.add
                    for total, term in zip(sums, terms, strict=True):
                        add(total, term, out=total)
            counts[rows] = (np.diff(sums, axis=0, prepend=0) if opponents else sums).swapaxes(0, 1)
        return counts

    def _below(self, orbits: Array, strengths: Array) -> Array:
        """For each orbit, the hands of each kind that contain a subset in it and are below a strength."""
        keys = orbits.astype(np.int64) * self._span + strengths
        passed: Array = self._passed.take(np.searchsorted(self._keys, keys, "right") - 1, axis=0)
        return passed


def _patterns(held: Array, gone: Array, out: int) -> Array:
    """For each row, a bit for each of the `out` cards that are gone, which says whether it is held."""
    charge(8 * out * len(gone))
    patterns = np.zeros(len(gone), np.int64)
    for place in range(out):
        patterns |= (held & gone & -gone != 0).astype(np.int64) << place
        gone = gone & gone - 1
    return patterns
