"""The choice of a method for the sum of many copies of a value.

If the likely totals fit in one array, it is direct convolution or an FFT. Otherwise it is the first that
will do of multinomial counts, the normal curve, and an FFT on a coarser grid.
"""

import math
from contextlib import suppress
from dataclasses import replace

from oddsmith.errors import LimitError
from oddsmith.limits import meter
from oddsmith.probability.floats.bands import Convolver, DensePmf
from oddsmith.probability.floats.estimates import EPSILON
from oddsmith.probability.floats.fourier import WRAPPED, by_blurring, by_transform
from oddsmith.probability.floats.listings import DEEP, FloatDistribution
from oddsmith.probability.floats.multinomial import by_counts, has_few_counts
from oddsmith.probability.floats.normal import by_normal_curve, distance_from_normal
from oddsmith.probability.floats.tails import width, window

_QUICKLY_CONVOLVED = 12_000
_MOST_CONVOLVED = 2_000_000
"""Past so many copies, the rounding in a convolution could reach the ninth digit."""
_SHALLOW = 1e-22
_CELLS = 2**16
_NEARLY_NORMAL = 1e-5
_COUNTING_SHARE = 0.2


def listed_sum(
    step: FloatDistribution, copies: int, *, deep: bool = False, finer: float = 1
) -> FloatDistribution:
    """The sum of `copies` of the listed values, whose chances are scaled to add up to 1.

    `deep` asks for a method that keeps the far tails. If a coarser grid has to be used, `finer` multiplies
    the number of its cells.
    """
    total = _of_places(step, copies, deep, finer)
    return replace(
        total,
        origin=copies * step.origin + step.step * total.origin,
        step=step.step * total.step,
        value_error=step.step * total.value_error + copies * step.value_error,
        least=copies * (step.value(0) - step.value_error),
        most=copies * (step.value(-1) + step.value_error),
    )


def fits(step: FloatDistribution, copies: int) -> bool:
    """Whether the likely totals are few enough for one array, with an entry for each lattice point."""
    return width(window(step, copies, WRAPPED)) <= (_CELLS if step.value_error else meter().limits.totals)


def _of_places(step: FloatDistribution, copies: int, deep: bool, finer: float) -> FloatDistribution:
    """The sum in lattice places, which `listed_sum` turns back into values."""
    if copies == 1 or len(step) == 1:
        first = int(step.places[0])
        return FloatDistribution(step.places - first, step.chances / step.chances.sum(), copies * first)
    if fits(step, copies):
        is_quick = max(step.span, width(window(step, copies, DEEP))) <= _QUICKLY_CONVOLVED
        if copies <= _MOST_CONVOLVED and (deep or is_quick):
            return _by_convolving(step, copies)
        return by_transform(step, copies)
    if finer == 1 and not step.value_error and has_few_counts(step, copies):
        # SciPy's binomial overflows on a chance near the smallest float.
        with suppress(LimitError, OverflowError), meter().on_the_side(_COUNTING_SHARE):
            return by_counts(step, copies, DEEP if deep else _SHALLOW)
    if distance_from_normal(step, copies) <= _NEARLY_NORMAL:
        return by_normal_curve(step, copies)
    bits = min(math.ceil(math.log2(_CELLS * finer)), meter().limits.totals.bit_length() - 1)
    return by_blurring(step, copies, 2 ** max(bits, 6))


def _by_convolving(step: FloatDistribution, copies: int) -> FloatDistribution:
    once = DensePmf.of(step.places.tolist(), step.chances / step.chances.sum())
    total, absolute_error = Convolver(once, DEEP).power(copies)
    listing = DensePmf(total.start, total.chances / total.mass).listing()
    return replace(
        listing,
        absolute_error=absolute_error,
        relative_error=EPSILON * (2 * copies + 200 + math.sqrt(len(total))),
    )
