"""Analysing dice notation: it is translated into a game with a measure for each notation, for `analyze`."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from oddsmith.errors import OddsmithError
from oddsmith.language.notation import dice_of
from oddsmith.model.values import Table
from oddsmith.questions.analyze.answer import Analysis
from oddsmith.questions.analyze.method import analyze_round


def analyze_dice(
    notations: Sequence[str], out_of: int | None, exact: bool
) -> tuple[Analysis, dict[str, Any]]:
    """The figures of each notation, and the game that gives them, as the contents of a game file.

    An error in that game is restated in terms of the notation that the user typed.

    >>> analysis, _ = analyze_dice(["2d6"], None, False)
    >>> analysis.measures["2d6"].mean
    Fraction(7, 1)
    """
    dice = dice_of(notations)
    try:
        analysis = analyze_round(dice.game(), [], out_of, exact)
    except OddsmithError as error:
        raise dice.restated(error) from None
    return replace(analysis, readings=Table(dice.readings)), dice.written
