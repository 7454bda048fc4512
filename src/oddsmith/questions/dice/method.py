"""Analysing dice notation, by way of the game that it stands for."""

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
    """The figures of each notation, and the game that gives them, shaped like its file."""
    dice = dice_of(notations)
    try:
        analysis = analyze_round(dice.game(), [], out_of, exact)
    except OddsmithError as error:
        raise dice.restated(error) from None
    return replace(analysis, readings=Table(dice.readings)), dice.written
