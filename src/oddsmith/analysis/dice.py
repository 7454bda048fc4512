"""Analysing dice notation, by way of the game that it stands for."""

from collections.abc import Sequence
from typing import Any

from oddsmith.analysis.one_round import Analysis, analyze_round
from oddsmith.language import notation
from oddsmith.language.document import Document
from oddsmith.language.loader import build


def analyze_dice(
    notations: Sequence[str], out_of: int | None, exact: bool
) -> tuple[Analysis, dict[str, Any]]:
    """The figures of each notation, and the game that gives them, shaped like its file."""
    written = notation.game_of(notations)
    return analyze_round(build(Document("dice", written), {}), [], out_of, exact), written
