"""The surrogate: a model of the aimed figures, by Bayesian linear regression on the strips counted so far.

Its inputs are the sketches, which explain most of a figure, and each reel's counts and pairs of neighbours,
which take up what the sketches miss. There are far more inputs than counted strips, so each figure's model
first finds which kinds of input matter to it (automatic relevance determination). That is how it learns that
order moves the return of a game with tumbles, and not that of a plain one.

It predicts changes from one counted set of strips, the **anchor**, and trusts the others less the further
they are from that. So it sharpens as the search closes in.
"""

from __future__ import annotations

import numpy as np

from oddsmith.questions.design.strips.sketches import Floats, Tally

_COUNT, _PAIR = 0.01, 0.001
"""How much one stop of a symbol, and one pair of neighbours, matter at first guess. A sketch has 1."""
_LINEAR_NOISE, _QUADRATIC_NOISE = 0.03, 0.05
"""What no input explains is taken to grow with the distance from the anchor, and with its square."""
_JITTER = 1e-10
"""Added to the diagonal, so that the matrices can be inverted."""
_TURNS, _LEAST_RELEVANCE = 20, 1e-3

COUNTS, PAIRS = -1, -2
"""Two kinds of input. Each sketch is a kind by itself."""


def details(tally: Tally) -> Floats:
    """The inputs that one reel gives by itself, for each strip of a batch."""
    return np.hstack([_COUNT * tally.counts, _PAIR * tally.pairs])


def kinds_of_details(tally: Tally) -> list[int]:
    return [COUNTS] * tally.counts.shape[1] + [PAIRS] * tally.pairs.shape[1]


class Surrogate:
    """`inputs` and `figures` have a row for each counted set of strips, and the anchor's comes first.

    A figure that has always been above 0 is modelled by its logarithm, as the sketches are.
    """

    def __init__(self, inputs: Floats, kinds: list[int], figures: Floats) -> None:
        self._inputs, self._anchor, self._is_log = inputs - inputs[0], figures[0], (figures > 0).all(axis=0)
        levels = np.where(self._is_log, np.log(np.where(self._is_log, figures, 1)), figures)
        distinct, kind = np.unique(kinds, return_inverse=True)
        parts = (self._inputs[:, kind == i] for i in range(len(distinct)))
        kernels = [part @ part.T for part in parts]
        reach = np.sum(kernels, axis=0).diagonal()
        self._kernels = np.array(
            [*kernels, np.diag(_LINEAR_NOISE**2 * reach), np.diag((_QUADRATIC_NOISE * reach) ** 2)]
        )
        self._noise = _JITTER * np.eye(len(reach))
        fits = map(self._fit, (levels - levels[0]).T)
        self.slopes = np.column_stack(
            [relevance[kind] * (weights @ self._inputs) for relevance, weights in fits]
        )

    def predicted(self, effects: Floats) -> Floats:
        """The figures, from the products of a change in the inputs with the `slopes`."""
        scaled: Floats = self._anchor * np.exp(effects.clip(-20, 20))
        return np.where(self._is_log, scaled, self._anchor + effects)

    def doubt(self, changes: Floats, columns: list[int]) -> Floats:
        """How much is still unknown of the effect of each change in these inputs (its posterior variance)."""
        seen = changes @ self._inputs[:, columns].T
        explained = np.linalg.solve(self._kernels.sum(axis=0) + self._noise, seen.T).T * seen
        unknown: Floats = (changes**2).sum(axis=1) - explained.sum(axis=1)
        return unknown

    def _fit(self, rises: Floats) -> tuple[Floats, Floats]:
        """The relevance of each kind of input to one figure, and the weight of each counted set of strips.

        Each turn raises the likelihood of the `rises`, by scaling a kind's variance towards what they show.
        """
        scale = np.sqrt((rises**2).sum() / (self._kernels.sum(axis=0).trace() + _JITTER)) or 1
        relevance = np.ones(len(self._kernels))
        for _ in range(_TURNS):
            precision = np.linalg.inv(np.tensordot(relevance, self._kernels, 1) + self._noise)
            weights = precision @ rises / scale
            shown, expected = self._kernels @ weights @ weights, np.tensordot(self._kernels, precision)
            fitted = relevance, weights * scale
            ratio = (abs(shown) + _JITTER) / (abs(expected) + _JITTER)
            relevance = np.maximum(relevance * np.sqrt(ratio), _LEAST_RELEVANCE)
        return fitted
