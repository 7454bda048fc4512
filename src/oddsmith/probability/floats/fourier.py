"""The sum of many copies of a value, by the fast Fourier transform (FFT).

If one copy has the characteristic function φ, the sum of n has φⁿ. `by_transform` inverts that on the
value's own lattice. Where that would have too many points, `by_blurring` uses a coarser grid.
"""

import math
from fractions import Fraction
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from oddsmith.limits import meter
from oddsmith.probability.floats.bands import make_room
from oddsmith.probability.floats.estimates import EPSILON
from oddsmith.probability.floats.listings import FloatDistribution, Floats
from oddsmith.probability.floats.tails import steps_of, width, window

Spectrum: TypeAlias = NDArray[np.complex128]

WRAPPED = 1e-22
"""The chance of each tail that lies outside the transform's window, and so wraps round into it."""

_NEGLIGIBLE = -70.0
_MOST_TO_REFINE = 4_000_000


def quick_length(least: int) -> int:
    """A length of at least this, and not much more, whose factors are small so that it transforms quickly."""
    return min(odd << (-(-least // odd) - 1).bit_length() for odd in (1, 3, 5, 9, 15, 25, 27))


def by_transform(step: FloatDistribution, copies: int) -> FloatDistribution:
    """The sum of `copies` places of `step`, over a window that holds all but `WRAPPED` of each tail."""
    make_room(width(totals := window(step, copies, WRAPPED)))
    size = 1 << (len(totals) - 1).bit_length()
    meter().spend(size)
    mode = int(step.places[step.chances.argmax()])
    places = ((step.places - mode) % size).astype(np.int64)
    spectrum, fft_error = _power(places, step.chances / step.chances.sum(), copies, size)
    chances = np.roll(np.fft.irfft(spectrum, size), (copies * mode - totals.start) % size)[: len(totals)]
    return FloatDistribution(
        np.arange(len(totals)),
        np.maximum(chances, 0),
        totals.start,
        absolute_error=4 * WRAPPED,
        fft_error=fft_error,
    )


def _power(places: NDArray[np.int64], chances: Floats, copies: int, size: int) -> tuple[Spectrum, float]:
    """φ^copies, and the root sum of squares of the errors that it leaves in the chances."""
    spectrum = np.fft.rfft(np.bincount(places, chances, size))
    grain = EPSILON * (4 + math.log2(size))
    kept = np.flatnonzero(np.abs(spectrum) + grain > math.exp(_NEGLIGIBLE / copies) - EPSILON)
    if copies > 16 and len(kept) * len(places) <= _MOST_TO_REFINE:
        logs, errors = _logs(kept, places, chances, size)
        powers = np.exp(float(copies) * logs)
        errors *= float(copies) * np.abs(powers)
    else:
        powers, errors = raised(spectrum[kept], copies, grain)
    spectrum[:] = 0
    spectrum[kept] = powers
    fft_error = float(np.linalg.norm(errors + grain * np.abs(powers))) * math.sqrt(2 / size)
    return spectrum, fft_error + math.exp(_NEGLIGIBLE)


def raised(spectrum: Spectrum, copies: int, error: Floats | float) -> tuple[Spectrum, Floats]:
    """φ^copies and its error at each frequency, given the `error` of φ. Negligible powers become 0."""
    largest = np.minimum(np.abs(spectrum) + error, 1) ** float(copies - 1)
    powers = np.zeros_like(spectrum)
    kept = largest > math.exp(_NEGLIGIBLE)
    powers[kept] = spectrum[kept] ** float(copies)
    return powers, np.where(kept, error * float(copies), 1) * largest


def _logs(
    frequencies: NDArray[np.int64], places: NDArray[np.int64], chances: Floats, size: int
) -> tuple[Spectrum, Floats]:
    """log φ and its error, found from φ − 1, so that the error does not grow with the copies."""
    meter().spend(len(frequencies) * len(places))
    angles = -2 * np.pi / size * ((np.outer(frequencies, places) + size // 2) % size - size // 2)
    along, across = -2 * np.sin(angles / 2) ** 2 @ chances, np.sin(angles) @ chances
    squares = np.maximum(2 * along + along**2 + across**2, EPSILON - 1)
    logs = np.log1p(squares) / 2 + 1j * np.arctan2(across, 1 + along)
    return logs, 8 * EPSILON * (np.abs(angles) @ chances) / (1 + squares)


_GRID_WRAPPED = 1e-9
_BLUR, _BLURRED_BY, _STRAYS = 1.8, 10, 3e-7
"""A normal blur with an sd of `_BLUR` cells moves a total by over `_BLURRED_BY` with this chance at most."""
_FEW = 2 * _BLURRED_BY


def by_blurring(step: FloatDistribution, copies: int, size: int) -> FloatDistribution:
    """The sum of `copies` places of `step`, on a grid of `size` cells.

    With few copies, each is rounded to a cell. With more, those roundings would add up. So what was rounded
    off is put back into the transform as a Taylor series, and only the total is smoothed, with a Gaussian.
    The error in its values then does not grow with the copies.
    """
    make_room(size)
    totals, mode = window(step, copies, _GRID_WRAPPED), int(step.places[step.chances.argmax()])
    cell = Fraction(width(totals), size - 4 * _BLURRED_BY)
    first = math.floor((totals.start - copies * mode) / cell) - 2 * _BLURRED_BY
    steps = steps_of(step, mode)
    positions = steps.sizes * float(step.span / cell)
    whole = np.rint(positions)
    places, rests = (whole % size).astype(np.int64), positions - whole
    angles = 2 * np.pi / size * np.arange(size // 2 + 1)
    damping = np.exp(-((_BLUR * angles) ** 2) / 2) if copies > _FEW else np.ones(len(angles))

    spectrum, weights, factors = np.zeros(len(angles), complex), steps.chances, np.ones(len(angles))
    for order in range(1, 40):
        meter().spend(size // 3 + len(step) // 10)
        spectrum += np.fft.rfft(np.bincount(places, weights, size)) * (factors * (-1j) ** (order - 1))
        weights, factors = weights * rests, factors * angles / order
        unsummed = factors * float(np.abs(weights).sum()) * (copies > _FEW)
        if copies * (unsummed * damping).max() < _STRAYS / 100:
            break
    powers, errors = raised(spectrum, copies, unsummed + 4 * EPSILON * (4 + math.log2(size)))
    chances = np.roll(np.fft.irfft(powers * damping, size), -first % size)
    cells = _BLURRED_BY if copies > _FEW else copies / 2
    cells += 8 * EPSILON * (copies * float(np.abs(positions) @ steps.chances) + size)
    return FloatDistribution(
        np.arange(size),
        np.maximum(chances, 0),
        copies * mode + first * cell,
        cell,
        absolute_error=4 * _GRID_WRAPPED + _STRAYS * (copies > _FEW),
        fft_error=float(np.linalg.norm(errors * damping)) * math.sqrt(2 / size),
        value_error=Fraction(cells) * cell,
    )
