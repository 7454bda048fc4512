"""What the lessons share."""

from collections.abc import Iterable, Sequence
from fractions import Fraction

from oddsmith.presentation.document import Grid
from oddsmith.presentation.numbers import Money, Shown, decimal
from oddsmith.questions.analyze.results import WagerResult
from oddsmith.web.lessons.lesson import Part, Section

SEED = 1
"""Every reader sees the same simulated players."""

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


def prose(text: str) -> str:
    """Each paragraph on one line, so that Markdown takes no indent for code and no figure for a list."""
    return "\n\n".join(" ".join(paragraph.split()) for paragraph in text.strip().split("\n\n"))


def section(title: str, *parts: Part) -> Section:
    return Section(title, [prose(part) if isinstance(part, str) else part for part in parts])


def table(heading: Sequence[str], rows: Sequence[Sequence[str]]) -> Grid:
    """A column of names, then columns of figures."""
    return Grid(heading, rows, "<".ljust(len(heading), ">"))


def exact(figure: object) -> Fraction:
    """A param, or a figure that is known to be exact, for doing sums with."""
    assert isinstance(figure, int | Fraction), figure
    return Fraction(figure)


def estimate(figure: Shown) -> float:
    """Any figure, for doing sums with."""
    assert figure is not None
    return float(figure)


def nearest(choices: Sequence[Shown], truth: Shown) -> int:
    """The place of the choice that comes closest."""
    misses = [abs(estimate(choice) - estimate(truth)) for choice in choices]
    return misses.index(min(misses))


def side_of(mark: Fraction | int, truth: Fraction) -> int:
    """The right one of three choices: below the mark, at it, or above it."""
    return (truth >= mark) + (truth > mark)


def raised(power: int) -> str:
    return str(power).translate(_SUPERSCRIPTS)


def times(factors: Iterable[Shown]) -> str:
    return " × ".join(map(decimal, factors))


def on_paper(wager: WagerResult, money: Money) -> Grid:
    """Every way for a round to fall, once each, with the totals."""
    rows = [
        [pay.label, decimal(pay.ways), money(pay.net, signed=True), money(pay.total, signed=True)]
        for pay in wager.pays
        if pay.ways
    ]
    total = ["in all", decimal(wager.outcomes), "", money(paper_total(wager), signed=True)]
    return table(["Result", "Games", "Net", "Total"], [*rows, total])


def paper_total(wager: WagerResult) -> Fraction:
    return exact(wager.expected_value) * exact(wager.outcomes)
