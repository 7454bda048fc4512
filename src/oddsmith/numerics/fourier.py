"""The sum of many copies of a value, as a power of its Fourier transform."""

import math
from dataclasses import replace
from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from oddsmith.limits import meter
from oddsmith.numerics.bands import make_room
from oddsmith.numerics.estimates import EPSILON
from oddsmith.numerics.listings import Floats, Listing, gathered
from oddsmith.numerics.tails import steps_of, width, window

WRAPPED = 1e-22
"""The chance of each tail that lies outside the transform's window, and so wraps round into it."""

_NEGLIGIBLE = -70.0
_MOST_TO_REFINE = 4_000_000
_STRAYS = 1e-7
_LATTICES_TRIED = 200_000


def by_transform(step: Listing, copies: int, wrapped: float = WRAPPED) -> Listing:
    """The sum of `copies` places."""
    make_room(width(totals := window(step, copies, wrapped)))
    size = 1 << (len(totals) - 1).bit_length()
    meter().spend(size)
    mode = int(step.places[step.chances.argmax()])
    places = ((step.places - mode) % size).astype(np.int64)
    spectrum, fuzz = _power(places, step.chances / step.chances.sum(), copies, size)
    chances = np.roll(np.fft.irfft(spectrum, size), (copies * mode - totals.start) % size)[: len(totals)]
    return Listing(np.arange(len(totals)), np.maximum(chances, 0), totals.start, doubt=4 * wrapped, fuzz=fuzz)


def _power(
    places: NDArray[np.int64], chances: Floats, copies: int, size: int
) -> tuple[NDArray[np.complex128], float]:
    """φ^copies, and the fuzz that its errors leave in the chances."""
    spectrum = np.fft.rfft(np.bincount(places, chances, size))
    grain = EPSILON * (4 + math.log2(size))
    heard = np.flatnonzero(np.abs(spectrum) + grain > math.exp(_NEGLIGIBLE / copies) - EPSILON)
    if copies > 16 and len(heard) * len(places) <= _MOST_TO_REFINE:
        logs, errors = _logs(heard, places, chances, size)
        powers = np.exp(float(copies) * logs)
        errors *= copies * np.abs(powers)
    else:
        powers = spectrum[heard] ** float(copies)
        errors = grain * copies * np.minimum(np.abs(spectrum[heard]) + grain, 1) ** float(copies - 1)
    spectrum[:] = 0
    spectrum[heard] = powers
    fuzz = float(np.linalg.norm(errors + grain * np.abs(powers))) * math.sqrt(2 / size)
    return spectrum, fuzz + math.exp(_NEGLIGIBLE)


def _logs(
    frequencies: NDArray[np.int64], places: NDArray[np.int64], chances: Floats, size: int
) -> tuple[NDArray[np.complex128], Floats]:
    """log φ and its error, found from φ − 1, so that the error does not grow with the copies."""
    meter().spend(len(frequencies) * len(places))
    angles = -2 * np.pi / size * ((np.outer(frequencies, places) + size // 2) % size - size // 2)
    along, across = -2 * np.sin(angles / 2) ** 2 @ chances, np.sin(angles) @ chances
    squares = np.maximum(2 * along + along**2 + across**2, EPSILON - 1)
    logs = np.log1p(squares) / 2 + 1j * np.arctan2(across, 1 + along)
    return logs, 8 * EPSILON * (np.abs(angles) @ chances) / (1 + squares)


def by_rounding(step: Listing, copies: int, size: int) -> Listing:
    """The same for places too scattered for that, which are first rounded to about `size` totals.

    The mean of the rounding is put back. The rest of it is bounded by Bernstein's inequality.
    """
    steps = steps_of(step, int(step.places[0]))
    finest = min(size * step.span // width(window(step, copies, _STRAYS**2)), 2**50)
    meter().check("totals", 0 if finest else 2 * size * copies, "this sum needs a table of {} totals")
    lattices = np.arange(max(finest - _LATTICES_TRIED // len(step), 1), finest + 1)[:, None]
    errors = steps.sizes - np.rint(steps.sizes * lattices) / lattices
    means = errors @ steps.chances
    variances = (errors - means[:, None]) ** 2 @ steps.chances
    best = int(variances.argmin())
    parts, farthest = int(lattices[best, 0]), float(np.abs(errors[best] - means[best]).max())
    rarity = math.log(2 / _STRAYS)
    likely = 2 * farthest * rarity / 3 + math.sqrt(2 * copies * variances[best] * rarity)
    slack = min(likely, copies * farthest) + 8 * EPSILON * copies

    rounded = Listing(*gathered(np.rint(steps.sizes * parts).astype(np.int64), steps.chances))
    total = by_transform(rounded, copies, _STRAYS**2)
    cell, shift = Fraction(step.span, parts), int(step.places[0]) + Fraction(float(means[best])) * step.span
    return replace(
        total,
        origin=copies * shift + cell * total.origin,
        step=cell,
        slack=Fraction(slack) * step.span,
        doubt=total.doubt + 2 * _STRAYS * (likely < copies * farthest),
    )
