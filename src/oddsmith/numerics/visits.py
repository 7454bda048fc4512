"""How often an absorbing chain is expected to visit each state, by a sparse linear system."""

import math

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.sparse.linalg import splu

from oddsmith.limits import meter
from oddsmith.numerics.estimates import EPSILON
from oddsmith.numerics.listings import Floats, Wholes

_TOTALS_PER_ENTRY = 0.15
"""Each entry that solving could fill counts as this many totals, since few of them are filled."""


def expected_visits(targets: Wholes, chances: Floats, leak: float, start: int) -> tuple[Floats, float]:
    """The v for which v = start + vP, and its noise, which is infinite if floats cannot find it.

    `targets` has a row for each state, and in it the state after each result, or −1 for an end.
    """
    size, (sources, results) = len(targets), np.nonzero(targets >= 0)
    inside = targets[sources, results]
    moves = sparse.csc_array((chances[results], (inside, sources)), (size, size))
    cycle = int(np.bincount(connected_components(moves, connection="strong")[1]).max())
    entries = cycle * min(cycle, int(np.abs(inside - sources).max(initial=0)))
    meter().check("totals", math.ceil(entries * _TOTALS_PER_ENTRY), "solving this needs room for {} totals")
    try:
        solve = splu(sparse.eye_array(size, format="csc") - moves, diag_pivot_thresh=0).solve
    except RuntimeError:
        return np.zeros(size), math.inf
    first = np.eye(1, size, start)[0]
    visits = solve(first)

    # Rounding acts like a leak in every round. The flows that it leaves unbalanced put that right.
    flows = np.outer(visits.astype(np.longdouble), chances)
    unbalanced = first - flows.sum(axis=1) - visits * leak
    np.add.at(unbalanced, inside, flows[sources, results])
    visits = np.maximum(visits + solve(unbalanced.astype(float)), 0)

    seen = visits > 1e-290
    longest = float((solve(visits)[seen] / visits[seen]).max(initial=0))
    left_over = (8 * EPSILON * longest) ** 2 + 2 * float(np.finfo(np.longdouble).eps) * longest
    return visits, EPSILON * (200 + 4 * size + len(chances)) + left_over
