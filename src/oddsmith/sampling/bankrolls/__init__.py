"""Players' money in the form that `runtime.purses` works on, and back again."""

from collections.abc import Sequence
from fractions import Fraction

from oddsmith.probability.numbers import Number, common_step, magnitude
from oddsmith.sampling.bankrolls.points import Points
from oddsmith.sampling.bankrolls.reals import Reals
from oddsmith.sampling.bankrolls.terms import BettingTerms, Purse, Standing

__all__ = ["BettingTerms", "Points", "Purse", "Reals", "Standing"]


_USUAL_DENOMINATORS = 720_720
"""All from 1 to 16."""
_MOST_POINTS = 2**40


def purse_for(terms: BettingTerms, nets: Sequence[Number] | None) -> Purse:
    """Every net is a sum of whole multiples of `nets`, if such are known."""
    if terms.share is not None:
        return Reals(terms)
    if nets is not None:
        unit = common_step(*nets) or 1
        if (
            unit.denominator <= _USUAL_DENOMINATORS
            or max(map(magnitude, [*nets, terms.stake])) <= _MOST_POINTS * unit
        ):
            return Points(terms, unit, has_fine=False)
    return Points(terms, Fraction(common_step(terms.stake, 1), _USUAL_DENOMINATORS), has_fine=True)
