"""The sum of many copies of a value whose totals are too scattered to hold, on a coarser lattice."""

import math
from fractions import Fraction

import numpy as np

from oddsmith.limits import meter
from oddsmith.probability.floats.bands import make_room
from oddsmith.probability.floats.estimates import EPSILON
from oddsmith.probability.floats.fourier import raised
from oddsmith.probability.floats.listings import Listing
from oddsmith.probability.floats.tails import steps_of, width, window

_WRAPPED = 1e-9
_BLUR, _BLURRED_BY, _STRAYS = 1.8, 10, 3e-7
"""A normal blur with this sd, in cells, moves a total by no more than so many, but for this chance."""
_FEW = 2 * _BLURRED_BY


def by_blurring(step: Listing, copies: int, size: int) -> Listing:
    """The sum of `copies` places, in `size` cells.

    A few copies are each rounded to a cell. For more, what was rounded off is put back into the
    transform as a Taylor series, and only the total is blurred. So its error does not grow with the copies.
    """
    make_room(size)
    totals, mode = window(step, copies, _WRAPPED), int(step.places[step.chances.argmax()])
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
    return Listing(
        np.arange(size),
        np.maximum(chances, 0),
        copies * mode + first * cell,
        cell,
        doubt=4 * _WRAPPED + _STRAYS * (copies > _FEW),
        fuzz=float(np.linalg.norm(errors * damping)) * math.sqrt(2 / size),
        slack=Fraction(cells) * cell,
    )
