"""The warning for a slot whose figures could not all be pinned down."""

from collections.abc import Iterator
from fractions import Fraction

from oddsmith.advice import Text, Tip
from oddsmith.errors import Diagnostic, listed
from oddsmith.presentation.records import Figure
from oddsmith.probability.figures import Approximate
from oddsmith.questions.analyze.results import WagerResult
from oddsmith.questions.analyze.slots.results import SlotResult

_GOOD_ENOUGH = Fraction(1, 10**6)
"""The width of a bound, as a share of its figure or of 1."""
_ADVICE = Text(
    "A large feature is exact if it only adds up its wins, and any multiplier stops changing.\n",
    Tip.SIMULATE,
)


def doubts(name: str, wager: WagerResult, slot: SlotResult) -> Iterator[str]:
    figures = {
        "the RTP" if wager.stake else "the mean": [wager.expected_value],
        "the variance": [wager.variance],
        "the chances": [wager.hit_frequency, wager.p_win, *(pay.probability for pay in wager.pays)],
        "the top award": [] if slot.top_award is None else [slot.top_award_probability],
        "the bands": [figure for band in slot.bands for figure in (band.probability, band.rtp)],
        **{f'the part "{key}"': [part.mean, part.hit_frequency] for key, part in wager.parts.items()},
    }
    if vague := [what for what, found in figures.items() if any(map(_is_vague, found))]:
        yield Diagnostic(f'the wager "{name}" has wide bounds, or none, on {listed(vague)}.', _ADVICE)


def _is_vague(figure: Figure) -> bool:
    if isinstance(figure, Approximate):
        return figure.high - figure.low > _GOOD_ENOUGH * max(figure.high, -figure.low, Fraction(1))
    return figure is None
