"""Histograms merge to the same bins, in whatever parts their values come."""

import random
from collections import Counter

import pytest

from oddsmith.sampling.arrays import exact
from oddsmith.sampling.histograms import Histogram


@pytest.mark.parametrize("bits", [3, 20, 90])
def test_merged_parts_have_the_narrowest_bins_that_fit(bits, monkeypatch):
    monkeypatch.setattr("oddsmith.sampling.histograms.MOST_BINS", 20)
    pick = random.Random(bits)
    parts = [[pick.randrange(-(2**size), 2**size) for _ in range(30)] for size in (2, bits, 0, bits, 3)]
    first, *rest = (Histogram.of(exact(part)) for part in parts)
    merged = Histogram.merged([Histogram.merged([Histogram(), first, rest[0]]), *rest[1:]])
    widths = (Counter(x >> power << power for part in parts for x in part) for power in range(100))
    expected = next(bins for bins in widths if len(bins) <= 20)
    assert list(zip(merged.values.tolist(), merged.counts.tolist(), strict=True)) == sorted(expected.items())
