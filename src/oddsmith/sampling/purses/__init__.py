"""Players' money in the form that `runtime.purses` works on, and back again."""

from oddsmith.probability.numbers import Number
from oddsmith.sampling.purses.points import Points
from oddsmith.sampling.purses.reals import Reals
from oddsmith.sampling.purses.terms import Purse, Standing, Terms

__all__ = ["Points", "Purse", "Reals", "Standing", "Terms"]


def purse_for(terms: Terms, unit: Number) -> Purse:
    """`unit` is what the nets are expected to be whole multiples of."""
    return Points(terms, unit) if terms.share is None else Reals(terms)
