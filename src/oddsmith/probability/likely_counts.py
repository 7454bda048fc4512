"""Lower bounds on binomial and multinomial chances, for too many trials to count in full.

Only the counts near the mean are listed. Each gets a whole weight out of 2**bits that is never more than its
true share, so all that is lost to rounding, and all that is not listed, is in what the weights leave over.
"""

import math
from collections.abc import Iterator, Sequence
from functools import cache

from oddsmith.limits import meter


def likely_counts(trials: int, weights: Sequence[int], bits: int) -> dict[tuple[int, ...], int]:
    """The weight of each way of sharing the trials among results with these `weights`.

    Each result in turn takes a binomial share of the trials that are left.

    >>> likely_counts(2, [1, 2], bits=10)  # Under 1024 × 4/9, 4/9 and 1/9.
    {(1, 1): 455, (2, 0): 113, (0, 2): 455}
    """
    found: dict[tuple[int, ...], int] = {(): 1 << bits}
    binomial = cache(_binomial)
    for at, weight in enumerate(weights[:-1]):
        before, found, others = found, {}, sum(weights[at + 1 :])
        for counts, so_far in before.items():
            chances = binomial(trials - sum(counts), weight, others, bits)
            meter().spend(3 * len(chances))
            found |= {
                (*counts, k): both for k, chance in chances.items() if (both := so_far * chance >> bits)
            }
    return {(*counts, trials - sum(counts)): weight for counts, weight in found.items()}


def number_listed(trials: int, weights: Sequence[int], bits: int) -> float:
    """About how many ways `likely_counts` would list, at most. It is least with the heaviest result last."""
    total = sum(weights)
    variances = (trials * weight * (total - weight) / total**2 for weight in weights[:-1])
    return math.prod(min(math.sqrt(5.6 * bits * variance) + bits / 5, trials + 1.0) for variance in variances)


def _binomial(trials: int, hit: int, miss: int, bits: int) -> dict[int, int]:
    """The weight of each number of hits, for trials that hit and miss in this proportion.

    Heights are found in proportion to the mode's, and rounded down, until one is 0. Each step loses under 1
    and shrinks what was lost before, so no height, listed or not, is short by more than the number of steps.
    That bounds the true total from above, and no factorial or power is needed.
    """
    mode, top = (trials + 1) * hit // (hit + miss), (trials + 1) ** 2 << bits + 8
    heights = dict(_falling(trials, hit, miss, mode, top))
    heights |= {trials - k: height for k, height in _falling(trials, miss, hit, trials - mode, top)}
    meter().spend(6 * len(heights))
    most = sum(heights.values()) + (trials + 1) * len(heights)
    return {k: weight for k, height in heights.items() if (weight := (height << bits) // most)}


def _falling(trials: int, hit: int, miss: int, hits: int, height: int) -> Iterator[tuple[int, int]]:
    """Each number of hits from a mode upwards, with its height."""
    while height:
        yield hits, height
        height = height * (trials - hits) * hit // ((hits + 1) * miss)
        hits += 1
