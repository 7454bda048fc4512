"""The sum of many copies of a value, as a power of its Fourier transform."""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from oddsmith.limits import meter
from oddsmith.probability.floats.bands import make_room
from oddsmith.probability.floats.estimates import EPSILON
from oddsmith.probability.floats.listings import Floats, Listing
from oddsmith.probability.floats.tails import width, window

Spectrum: TypeAlias = NDArray[np.complex128]

WRAPPED = 1e-22
"""The chance of each tail that lies outside the transform's window, and so wraps round into it."""

_NEGLIGIBLE = -70.0
_MOST_TO_REFINE = 4_000_000


def by_transform(step: Listing, copies: int) -> Listing:
    """The sum of `copies` places."""
    make_room(width(totals := window(step, copies, WRAPPED)))
    size = 1 << (len(totals) - 1).bit_length()
    meter().spend(size)
    mode = int(step.places[step.chances.argmax()])
    places = ((step.places - mode) % size).astype(np.int64)
    spectrum, fuzz = _power(places, step.chances / step.chances.sum(), copies, size)
    chances = np.roll(np.fft.irfft(spectrum, size), (copies * mode - totals.start) % size)[: len(totals)]
    return Listing(np.arange(len(totals)), np.maximum(chances, 0), totals.start, doubt=4 * WRAPPED, fuzz=fuzz)


def _power(places: NDArray[np.int64], chances: Floats, copies: int, size: int) -> tuple[Spectrum, float]:
    """φ^copies, and the fuzz that its errors leave in the chances."""
    spectrum = np.fft.rfft(np.bincount(places, chances, size))
    grain = EPSILON * (4 + math.log2(size))
    heard = np.flatnonzero(np.abs(spectrum) + grain > math.exp(_NEGLIGIBLE / copies) - EPSILON)
    if copies > 16 and len(heard) * len(places) <= _MOST_TO_REFINE:
        logs, errors = _logs(heard, places, chances, size)
        powers = np.exp(float(copies) * logs)
        errors *= float(copies) * np.abs(powers)
    else:
        powers, errors = raised(spectrum[heard], copies, grain)
    spectrum[:] = 0
    spectrum[heard] = powers
    fuzz = float(np.linalg.norm(errors + grain * np.abs(powers))) * math.sqrt(2 / size)
    return spectrum, fuzz + math.exp(_NEGLIGIBLE)


def raised(spectrum: Spectrum, copies: int, error: Floats | float) -> tuple[Spectrum, Floats]:
    """φ^copies and its errors, where φ has these errors."""
    largest = np.minimum(np.abs(spectrum) + error, 1) ** float(copies - 1)
    powers = np.zeros_like(spectrum)
    heard = largest > math.exp(_NEGLIGIBLE)
    powers[heard] = spectrum[heard] ** float(copies)
    return powers, np.where(heard, error * float(copies), 1) * largest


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
