"""A random walk between barriers, by the renewal equation.

A **free** walk has no barriers. The walk with barriers is the free one, less a free walk from each place and
time at which it stopped.

Say that no step falls by more than d. Then the walk stops at the lower barrier on one of d positions, a
strip. One that has passed the upper barrier cannot come back without landing on a strip of d positions too.
So it is enough to take away whatever lands on the strips, however far a step can rise. To be on a strip, a
free walk must have been taken away there then or at some time before, which gives the renewal equation

    arrivals[t] = Σ returns[t − s] × taken[s], over s ≤ t.

Arrivals and returns are chances of the free walk. Once that is solved for `taken`, the end is the free
walk's, less a free walk from each thing taken. The work grows with the steps times d, and hardly at all with
the length of the upper tail. A walk whose rises are the shorter is turned upside down.

An error in the equation is chance left on a strip, and walking on cannot enlarge it. So the errors only add.
They are absolute, near 1e-11 in all, and a chance that is not far above that needs `walks`.
"""

from __future__ import annotations

import math
from functools import reduce

import numpy as np

from oddsmith.limits import meter
from oddsmith.probability.floats.bands import NOTHING, DensePmf
from oddsmith.probability.floats.envelopes import Envelope
from oddsmith.probability.floats.estimates import EPSILON
from oddsmith.probability.floats.fourier import WRAPPED, Spectrum, quick_length
from oddsmith.probability.floats.free_walks import FreeWalk
from oddsmith.probability.floats.listings import FloatDistribution, Floats, gathered, shifted
from oddsmith.probability.floats.products import norm, product
from oddsmith.probability.floats.walks import WalkEnd
from oddsmith.probability.numbers import Bound

_UNTIMELY = 1e-14
"""The chance of coming to a strip before the times that are followed, or after them."""
_UNKNOWNS = 400
"""The most unknowns that are solved for at once, by the inverse of a matrix."""
_BYTES = {0: 0, 1: 80, 2: 220}
"""The memory for each time and each position in a strip, by the number of strips."""


class RenewalWalk:
    """A walk of so many `steps` that starts at 0, and stops at or below `low`, and at or above `high`."""

    def __init__(self, step: FloatDistribution, low: Bound, high: Bound, steps: int) -> None:
        sizes, chances = np.array(step.values(), np.int64), step.chances
        leak = math.fsum(tail.chance for tail in step.tail_masses)
        self._is_upside_down = not leak and sizes[-1] < -sizes[0]
        if self._is_upside_down:
            sizes, chances, low, high = -sizes[::-1], chances[::-1], -high, -low
        self._sizes, self._chances, self._low, self._high, self._steps = sizes, chances, low, high, steps
        self._depth = depth = max(-int(sizes[0]), 1)
        # All steps that leap the whole room end the walk alike, so the free walk can do with the shortest.
        sizes, chances = gathered(np.minimum(sizes, int(min(shifted(high, -low), int(sizes[-1])))), chances)
        self._span = int(sizes[-1] - sizes[0])
        self._free = FreeWalk(sizes, chances, leak, depth)
        envelope = Envelope(sizes.astype(float), chances, _UNTIMELY)
        self._last = envelope.lifetime(low, high, steps)
        """It is followed until this time. If that is early, whatever is still going counts as error."""
        starts = [int(start) for start in (low + 1 - depth, high) if not isinstance(start, float)]
        self._strips = {x: when for x in starts if (when := envelope.times(x, x + depth - 1, self._last))}
        """The first position of each strip that it can reach, and when."""
        first = min((when.start for when in self._strips.values()), default=0)
        self._times = range(first, max((when.stop for when in self._strips.values()), default=0))
        self._can_pass = high < self._free.positions(0, self._last).stop

    def cost(self) -> float:
        """An estimate of the work of `run`."""
        unknowns = self._depth * len(self._strips)
        followed = 3 * len(self._times) + self._can_pass * self._last
        return _cost(len(self._times), unknowns) + followed * (1 + unknowns) / 4 + 50 * self._span

    def memory(self) -> int:
        """The bytes that `run` needs."""
        return _BYTES[len(self._strips)] * len(self._times) * self._depth

    def run(self) -> WalkEnd:
        meter().expect(self.cost())
        end = self._end()
        if self._is_upside_down:
            return WalkEnd(-end.ended, end.stops[:0], end.dropped, end.blur, (-end.likely[1], -end.likely[0]))
        return end

    def _end(self) -> WalkEnd:
        low, steps = self._low, self._steps
        taken, unsolved = self._taken()
        ended, error = self._going(taken)
        if self._last < steps:
            ended, error = NOTHING, 2 * (error + abs(ended.mass))
        stops = np.zeros((0, 3))
        if (start := low + 1 - self._depth) in taken:
            ended += DensePmf(int(start), (below := taken[int(start)]).sum(axis=0))
            left = steps - np.array(self._times)
            stops = np.column_stack(
                [left, below.sum(axis=1), (below * np.arange(int(start), int(low) + 1)).sum(axis=1)]
            )
        visits = None
        if self._can_pass:
            visits, over, rounding = self._passing(taken)
            ended, error = ended + over, error + rounding
        error += 2 * unsolved + 10 * _UNTIMELY
        # A chance under its share of the error may be mere rounding, at a position that cannot be reached.
        kept = np.where(ended.chances * len(ended) > error, ended.chances, 0)
        error += float(np.maximum(ended.chances - kept, 0).sum())
        return WalkEnd(DensePmf(ended.start, kept), stops, 2 * WRAPPED, error, self._likely(), visits)

    def _likely(self) -> tuple[Bound, Bound]:
        """Where it can end: at a barrier, or else where the free walk does."""
        low, high, free = self._low, self._high, self._free.positions(self._steps, self._steps)
        path = self._free.positions(0, self._steps)
        least = low + 1 - self._depth if path.start <= low else min(free.start, high - 1)
        most = high - 1 + int(self._sizes[-1]) if path.stop > high else max(free.stop, low + 1)
        return least, most

    def _taken(self) -> tuple[dict[int, Floats], float]:
        """For each strip, the chance taken from each position at each time, and the error in the equation."""
        times, depth, strips = self._times, self._depth, list(self._strips)
        if not strips:
            return {}, 0.0
        meter().reserve(self.memory(), "following this walk")
        arrivals = [self._free.chances(times, range(start, start + depth)) for start in strips]
        returns = {
            gap: self._free.chances(range(len(times)), range(gap + 1 - depth, gap + depth))
            for gap in {end - start for end in strips for start in strips}
        }
        error = sum(error for _, error in (*arrivals, *returns.values()))
        equation = _Equation([[returns[end - start][0] for start in strips] for end in strips])
        taken = np.array([chances.T for chances, _ in arrivals])
        del arrivals
        rounding = equation.solve(taken)
        return {start: taken[strip].T for strip, start in enumerate(strips)}, error + rounding

    def _going(self, taken: dict[int, Floats]) -> tuple[DensePmf, float]:
        """Where it is at the last time, if it has not stopped."""
        steps, times = self._last, self._times
        total, error = self._free.spread(range(steps, steps + 1), 0, np.ones((1, 1)), math.inf)
        left = range(steps + 1 - times.stop, steps + 1 - times.start)
        for start, weights in taken.items():
            part, rounding = self._free.spread(left, start, -weights[::-1], math.inf)
            total, error = total + part, error + rounding
        return total.part(self._low + 1, self._high), error

    def _passing(self, taken: dict[int, Floats]) -> tuple[DensePmf, DensePmf, float]:
        """The expected steps from each position, where those that pass the upper barrier land, and the error.

        An error in the steps from a position counts only by the chance of passing from there. Those chances
        add up to the mean rise at most.
        """
        times, rise = self._times, float((np.maximum(self._sizes, 0) * self._chances).sum())
        total, error = self._free.spread(range(self._last), 0, np.ones((self._last, 1)), max(rise, 1))
        for start, weights in taken.items():
            so_far = np.cumsum(weights, axis=0)[
                np.minimum(np.arange(self._last - times.start), len(times) - 1)
            ]
            part, rounding = self._free.spread(range(len(so_far)), start, -so_far[::-1], max(rise, 1))
            total, error = total + part, error + rounding
        visits = total.part(self._low + 1, self._high)
        rising = self._sizes > 0
        near = visits.part(self._high - int(self._sizes[-1]), math.inf)
        if not near:
            return visits, NOTHING, error
        once = DensePmf.of(self._sizes[rising].tolist(), self._chances[rising])
        size = quick_length(len(near) + len(once))
        meter().spend(size // 2)
        landed = np.fft.irfft(np.fft.rfft(near.chances, size) * np.fft.rfft(once.chances, size), size)
        error += EPSILON * math.log2(size) * math.sqrt(len(once)) * norm(near.chances)
        over = DensePmf(near.start + once.start, landed[: len(near) + len(once) - 1])
        return visits, over.part(self._high, math.inf), error


class _Equation:
    """The renewal equation, solved by divide and conquer (relaxed convolution).

    The first half of the times is solved, and what it sends into the second is taken off by one FFT over time
    and position. `returns[i][j][t]` has the chances of going from strip j to strip i in t steps, by how much
    deeper or shallower in its strip the walk ends.
    """

    def __init__(self, returns: list[list[Floats]]) -> None:
        self._returns, self._strips = returns, len(returns)
        self._depth = (returns[0][0].shape[1] + 1) // 2
        self._breadth = quick_length(2 * self._depth - 1)
        self._spectra: dict[int, tuple[list[list[Spectrum]], float]] = {}

    def solve(self, chances: Floats) -> float:
        """Turn the arrivals, by strip, position and time, into what is taken. Gives the error left in it."""
        times, unknowns = chances.shape[-1], self._strips * self._depth
        block = _block(times, unknowns)
        meter().spend(int(_cost(times, unknowns)))
        inverse, error = self._inverse(block), 0.0
        for stop in range(block, times + block, block):
            if inverse is not None:
                own = chances[..., stop - block : stop].T
                error += EPSILON * (8 + math.sqrt(own.size)) * block * float(np.abs(own).sum())
                own[:] = (inverse[: own.size, : own.size] @ own.ravel()).reshape(own.shape)
            if stop < times:
                span = block * (stop // block & -(stop // block))
                sent, rounding = self._sent(chances[..., stop - span : stop])
                chances[..., stop : stop + span] -= sent[..., : times - stop]
                error += rounding
                if stop + 2 * span >= times:
                    del self._spectra[span]
        return error

    def _inverse(self, block: int) -> Floats | None:
        """The matrix that solves a block of times, by forward substitution. One time alone needs none."""
        if block == 1:
            return None
        time, place, end = (x.ravel() for x in np.indices((block, self._depth, self._strips)))
        early = np.array([[part[:block] for part in row] for row in self._returns])
        lags, gaps = time[:, None] - time, place[:, None] - place + self._depth - 1
        returns, inverse, each = early[end[:, None], end, lags, gaps], np.eye(len(time)), len(time) // block
        for done in range(each, len(time), each):
            inverse[done : done + each, :done] = -product(
                returns[done : done + each, :done], inverse[:done, :done]
            )
        return inverse

    def _sent(self, taken: Floats) -> tuple[Floats, float]:
        """What returns to the strips from these times in as many again, and the error of that."""
        span, depth = taken.shape[-1], self._depth
        if span not in self._spectra:
            returns = [[part[: 2 * span] for part in row] for row in self._returns]
            spectra = [[self._transform(part.T, span) for part in row] for row in returns]
            self._spectra[span] = spectra, math.hypot(*(norm(x) for row in returns for x in row))
        spectra, size = self._spectra[span]
        sources, sent = [self._transform(strip, span) for strip in taken], np.empty_like(taken)
        for row, strip in zip(spectra, sent, strict=True):
            total = reduce(np.add, map(np.multiply, row, sources))
            np.fft.ifft(total, axis=0, out=total)
            strip[:] = np.fft.irfft(total[depth - 1 : 2 * depth - 1])[:, span:]
        grain = EPSILON * math.log2(2 * span * self._breadth)
        return sent, grain * size * math.sqrt(sent.size) * float(np.abs(taken).sum())

    def _transform(self, chances: Floats, span: int) -> Spectrum:
        """The transform over position and twice `span` times. NumPy is quicker if it has no padding to do."""
        padded, spectrum = np.zeros((len(chances), 2 * span)), np.zeros((self._breadth, span + 1), complex)
        padded[:, : chances.shape[1]] = chances
        np.fft.rfft(padded, out=spectrum[: len(chances)])
        return np.fft.fft(spectrum, axis=0, out=spectrum)


def _block(times: int, unknowns: int) -> int:
    """How many times to solve at once. Doubling it over and over comes to just over `times`."""
    halvings = (-(-times // max(_UNKNOWNS // unknowns, 1)) - 1).bit_length()
    return min(quick_length(-(-times >> halvings)), times)


def _cost(times: int, unknowns: int) -> float:
    """The work of solving the equation, in steps."""
    if not times:
        return 0
    blocks = times / _block(times, unknowns)
    return 1_000 * blocks + times * unknowns * math.log2(2 * blocks) / 4
