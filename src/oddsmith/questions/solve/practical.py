"""The values beside an answer that a person could use: Rs 8.33 cannot be charged in coins."""

import math
from fractions import Fraction

from oddsmith.questions.solve.trials import Trials

_MOST_PLACES, _USUAL_PLACES = 6, 2
_TENTH = Fraction(1, 10)


def practical_values(trials: Trials, low: Fraction, high: Fraction) -> list[Fraction]:
    """Round values at or below `low` and at or above `high`, if the game allows them.

    They are what a person could use in place of the answer: Rs 8.33 cannot be charged in coins.
    """
    if (suggested := trials.param.range) and suggested.step:
        steps = [Fraction(suggested.step)]
    else:
        steps = [_decimal_step(trials.start, max(abs(low), abs(high))) * _TENTH**finer for finer in range(4)]
    pairs = [sorted({step * math.floor(low / step), step * math.ceil(high / step)}) for step in steps]
    both = (pair for pair in pairs if all(map(trials.allows, pair)))
    return next(both, None) or [x for x in pairs[0] if trials.allows(x)]


def _decimal_step(present: Fraction, size: Fraction) -> Fraction:
    """The unit of the present value's last decimal place, or less, to give an answer under 1 two digits."""
    places = (n for n in range(_MOST_PLACES + 1) if (present * 10**n).denominator == 1)
    step = _TENTH ** next(places, _USUAL_PLACES)
    while 0 < size < 1 and size < 10 * step:
        step *= _TENTH
    return step
