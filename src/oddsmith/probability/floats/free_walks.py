"""A random walk with no barrier, at many times at once, from the powers of its characteristic function φ.

After t steps the walk's transform is φᵗ. The larger t is, the fewer frequencies matter, until they are a few
dozen however long the tail of the step. So the times are taken in epochs, each twice as long as the last,
and each epoch has a window of positions and a list of frequencies of its own.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from oddsmith.limits import meter
from oddsmith.probability.floats.bands import NOTHING, DensePmf, make_room
from oddsmith.probability.floats.envelopes import Envelope
from oddsmith.probability.floats.estimates import EPSILON
from oddsmith.probability.floats.fourier import WRAPPED, Spectrum, quick_length
from oddsmith.probability.floats.listings import Floats
from oddsmith.probability.floats.products import norm, product

_NEGLIGIBLE = 1e-19
_BITS = 9
"""A root of unity is a product from two short tables, one of them for this many low bits of its index."""
_ENTRIES = 100_000
"""About how many complex numbers are worked on at once."""


class FreeWalk:
    """A walk from 0 by steps of these whole, rising `sizes`. In each step it vanishes with the chance `leak`.

    No question may be about more than `breadth` neighbouring positions. Each answer comes with a bound on
    the sum of the errors in it.
    """

    def __init__(self, sizes: NDArray[np.int64], chances: Floats, leak: float, breadth: int) -> None:
        self._envelope = Envelope(sizes.astype(float), chances, WRAPPED)
        step = _Step(sizes, chances / chances.sum(), leak)
        self._epoch = cache(lambda times, positions: _Epoch(step, times, positions, breadth))

    def positions(self, first: int, last: int) -> range:
        """Where it can be from one time to another, but for a chance of `WRAPPED` on each side."""
        return self._envelope.positions(first, last)

    def chances(self, times: range, places: range) -> tuple[Floats, float]:
        """The chance of being at each of these places, with a row for each time."""
        found, error = np.zeros((len(times), len(places))), 4 * WRAPPED * len(times)
        for own, rows, positions in self._epochs(times):
            if near := range(max(places.start, positions.start), min(places.stop, positions.stop)):
                epoch = self._epoch(own, positions)
                found[rows, near.start - places.start : near.stop - places.start] = epoch.chances(near)
                error += len(own) * epoch.error(len(near))
        return found, error

    def spread(self, times: range, start: int, weights: Floats, counted: float) -> tuple[DensePmf, float]:
        """The sum of many walks. One that weighs `weights[i, j]` takes `times[i]` steps from `start + j`.

        The error is that of any `counted` entries of the sum.
        """
        total, error = NOTHING, 0.0
        for own, rows, positions in self._epochs(times):
            if weight := float(np.abs(weights[rows]).sum()):
                part = (epoch := self._epoch(own, positions)).spread(weights[rows])
                total += DensePmf(start + positions.start, part)
                error += weight * (epoch.error(min(len(part), counted)) + 4 * WRAPPED)
        return total, error

    def _epochs(self, times: range) -> Iterator[tuple[range, slice, range]]:
        """The times cut at each power of 2. Each piece comes with its rows and its likely positions."""
        first = times.start
        while first < times.stop:
            stop = min(1 << first.bit_length(), times.stop)
            rows = slice(first - times.start, stop - times.start)
            yield range(first, stop), rows, self.positions(first, stop - 1)
            first = stop


class _Step:
    """One step, measured from its commonest size, `mode`, on the coarsest lattice that holds it."""

    def __init__(self, sizes: NDArray[np.int64], chances: Floats, leak: float) -> None:
        self.mode, self._leak = int(sizes[chances.argmax()]), leak
        self._spacing = int(np.gcd.reduce(sizes - self.mode)) or 1
        dense = DensePmf.of(((sizes - self.mode) // self._spacing).tolist(), chances)
        self._places, self._chances = np.arange(dense.start, dense.stop) * self._spacing, dense.chances
        under = np.cumsum(dense.chances[: -dense.start], dtype=np.longdouble)
        over = np.cumsum(dense.chances[: -dense.start : -1], dtype=np.longdouble)
        self._tails = np.concatenate([-under, over[::-1], [0]]).astype(float)

    def logs(self, size: int, steps: int) -> tuple[NDArray[np.int64], Spectrum, Floats]:
        """The frequencies that matter after so many steps, with log φ and the error of φ at each.

        Where φ is near 1, φ − 1 comes from the transform of the tails (summation by parts). Its error
        shrinks with the frequency, and so does not add up over many steps.
        """
        make_room(size)
        meter().spend(300 + size // 4 + len(self._places) // 10)
        folded, grain = self._places % size, EPSILON * (4 + math.log2(size))
        spectrum = np.fft.rfft(np.bincount(folded, self._chances, size))
        kept = np.flatnonzero(np.abs(spectrum) + grain > _NEGLIGIBLE ** (1 / max(steps, 1)))
        logs, errors = np.log(spectrum[kept] + 1e-300).astype(complex), np.full(len(kept), grain)
        angles = -2 * np.pi / size * ((kept * self._spacing + size // 2) % size - size // 2)
        distances = np.abs(angles) * np.abs(self._tails).sum()
        near = distances < 0.5
        turns = -2 * np.sin(angles[near] / 2) ** 2 + 1j * np.sin(angles[near])
        gaps = turns * np.fft.rfft(np.bincount(folded, self._tails, size))[kept[near]]
        logs[near] = np.log1p(2 * gaps.real + np.abs(gaps) ** 2) / 2 + 1j * np.angle(1 + gaps)
        errors[near] *= distances[near]
        return kept, logs + math.log1p(-self._leak), errors


class _Epoch:
    """The walk at some `times`, none more than twice another, at which it stays within `positions`."""

    def __init__(self, step: _Step, times: range, positions: range, breadth: int) -> None:
        self._times, self._positions, self._mode = times, positions, step.mode
        self._size = size = quick_length(len(positions) + breadth)
        self._frequencies, self._logs, errors = step.logs(size, times.start)
        self._fine_turns, self._coarse_turns = (
            np.exp(-2j * np.pi / size * turns)
            for turns in (np.arange(2**_BITS), np.arange(0, size, 2**_BITS))
        )
        # A frequency stands for its negative too, unless it is its own.
        self._shares = np.where(2 * self._frequencies % size, 2, 1) / size
        moduli = np.minimum(np.exp(self._logs.real) + errors, 1)
        rounding = EPSILON * (8 + 2 * math.log2(size * len(times) * breadth))
        errors = (times[-1] * errors + rounding * moduli) * moduli ** float(max(times.start - 1, 0))
        self._largest_error = float((self._shares * errors).sum()) + _NEGLIGIBLE
        self._root_square_error = norm(np.sqrt(self._shares) * errors) + _NEGLIGIBLE

    def error(self, entries: float) -> float:
        """The most that the errors in so many of the chances at one time can add up to."""
        return min(entries * self._largest_error, math.sqrt(entries) * self._root_square_error)

    def chances(self, places: range) -> Floats:
        """The chance of each place, with a row for each time."""
        if self._is_crowded(len(places)):
            columns = np.arange(places.start, places.stop) % self._size
            return np.array([self._inverted(powers)[columns] for powers in self._each_power()])
        height, starts = self._blocks(len(places))
        found = np.zeros((height, len(starts) * len(places)))
        for part, fine, coarse in self._factors(range(-places.start, -places.stop, -1)):
            found += product((fine * self._shares[part]).conj().view(float), coarse.view(float).T)
        by_time = found.reshape(height, len(starts), -1).swapaxes(0, 1)
        return by_time.reshape(-1, len(places))[: len(self._times)]

    def spread(self, weights: Floats) -> Floats:
        """The sum of walks from 0, 1 and so on, with a row of weights for each time."""
        breadth, total = weights.shape[1], np.zeros(len(self._frequencies), complex)
        if self._is_crowded(breadth):
            for row, powers in zip(weights, self._each_power(), strict=True):
                total += np.fft.rfft(row, self._size)[self._frequencies] * powers
        else:
            height, starts = self._blocks(breadth)
            padded = np.pad(weights, [(0, height * len(starts) - len(weights)), (0, 0)])
            blocks = padded.reshape(len(starts), height, breadth).swapaxes(0, 1).reshape(height, -1)
            for part, fine, coarse in self._factors(range(breadth)):
                total[part] = np.einsum("tf,tf->f", product(blocks, coarse.view(float)).view(complex), fine)
        chances = np.roll(self._inverted(total), -self._positions.start % self._size)
        return chances[: len(self._positions) + breadth - 1]

    def _is_crowded(self, places: int) -> bool:
        """Whether a transform for each time is less work than products of matrices. Charges the less."""
        terms, times = len(self._times) * places, len(self._times)
        by_products = len(self._frequencies) * (3 + math.sqrt(terms) / 20 + terms / 1_500) + terms / 20
        by_transforms = times * (500 + self._size / 15 + len(self._frequencies))
        meter().spend(3_000 + int(min(by_products, by_transforms)))
        return by_transforms < by_products

    def _blocks(self, places: int) -> tuple[int, range]:
        """The times as blocks of one length: that length, and the first time of each."""
        height = min(math.isqrt(len(self._times) * places), len(self._times))
        return height, self._times[::height]

    def _factors(self, shifts: range) -> Iterator[tuple[slice, Spectrum, Spectrum]]:
        """The transform for every time and shift, as the products of the rows of two small tables.

        The first has a row for each time within a block, and the second for each block and shift. They come
        for a part of the frequencies at once.
        """
        height, starts = self._blocks(len(shifts))
        width = max(_ENTRIES // (height + len(starts) * len(shifts)), 64)
        for first in range(0, len(self._frequencies), width):
            part = slice(first, first + width)
            fine, coarse = (_table(times, partial(self._power, part)) for times in (range(height), starts))
            moved = _table(shifts, partial(self._shift, part))
            yield part, fine, (coarse[:, None] * moved).reshape(-1, moved.shape[1])

    def _each_power(self) -> Iterator[Spectrum]:
        return (self._power(slice(None), time) for time in self._times)

    def _power(self, part: slice, time: int) -> Spectrum:
        """φᵗ, at a part of the frequencies."""
        return np.exp(time * self._logs[part]) * self._shift(part, time * self._mode)

    def _shift(self, part: slice, by: int) -> Spectrum:
        """The transform of a certain move. Whole turns come off in whole numbers, and so cost no digits."""
        turns = by % self._size * self._frequencies[part] % self._size
        return np.asarray(self._coarse_turns[turns >> _BITS] * self._fine_turns[turns % 2**_BITS], complex)

    def _inverted(self, powers: Spectrum) -> Floats:
        spectrum = np.zeros(self._size // 2 + 1, complex)
        spectrum[self._frequencies] = powers
        return np.fft.irfft(spectrum, self._size)


def _table(exponents: range, power: Callable[[int], Spectrum]) -> Spectrum:
    """A row of powers for each exponent. Each call of `power` doubles the rows, by one multiplication."""
    rows = power(exponents.start)[None]
    while len(rows) < len(exponents):
        rows = np.concatenate([rows, rows[: len(exponents) - len(rows)] * power(len(rows) * exponents.step)])
    return rows
