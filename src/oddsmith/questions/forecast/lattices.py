"""The spacing of a histogram's values, found by autocorrelation, for choosing the width of its bars.

If the width is not a multiple of the spacing, some bars hold more values than others, and the chart shows
spikes that are not there.
"""

import math

import numpy as np

from oddsmith.probability.floats.listings import Floats

_MOST_PLACES = 10**6
_AS_GOOD = 0.98
_LUCK = 3
"""The allowance for sampling noise, in standard deviations of a count."""


def spacing(xs: Floats) -> tuple[float, bool]:
    """The least gap between these values, and whether every gap is a multiple of it."""
    if not len(gaps := np.diff(np.unique(xs))):
        return 1.0, True
    finest = float(gaps.min())
    is_coarse = float(np.ptp(xs)) < 1e9 * finest
    return finest, is_coarse and np.allclose(gaps / finest, np.rint(gaps / finest), atol=1e-3, rtol=0)


def usual_step(xs: Floats, weights: Floats, finest: float, width: float, *, is_sample: bool = False) -> float:
    """The spacing at which most of the weight lies: a multiple of `finest`, up to twice `width`.

    One rare prize of 50 among multiples of 3 makes the finest gap 1, yet the usual step is still 3. It is
    the least lag at which the autocorrelation of the weights is about as high as at any.
    """
    places = np.rint((xs - xs.min()) / finest).astype(int)
    if (most := int(2 * width / finest)) < 2 or places.max() > _MOST_PLACES:
        return finest
    spectrum = np.fft.rfft(np.bincount(places, weights), size := 1 << int(places.max() + most).bit_length())
    matches = np.fft.irfft(np.abs(spectrum) ** 2, size)[1 : most + 1]
    best = max(float(matches.max()), 0.0)
    enough = _AS_GOOD * best - _LUCK * math.sqrt(best) * is_sample
    return finest * (1 + int(np.argmax(matches >= enough)))
