"""Checks for faces that do not mean what they seem to.

"1-36" looks like a range but is one face of text. "1/1" and "2/2" look like two labels but are both the
number 1. Either may be harmless, so most refusals are handed to the `Lint`, which sees how the faces are
used.
"""

import ast
import re
from collections.abc import Iterable, Mapping
from fractions import Fraction
from typing import Any

from oddsmith.errors import GameError, Span
from oddsmith.language.document import Document
from oddsmith.language.lint import Lint
from oddsmith.language.literals import spelled
from oddsmith.model.values import Value, brief
from oddsmith.probability.numbers import is_number

_SPAN = re.compile(r"\s*(-?\d{1,18})\s*(?:[-\u2010-\u2015\u2212~…]|\.\.\.|to|(:))\s*(-?\d{1,18})\s*")
_SEVERAL = re.compile(r"(?![1-9]\d{0,2},\d{3}$)\s*\d+(?:[,;\s]+\d+)+\s*")


def merged_spellings(written: Iterable[Any], span: Span) -> GameError | None:
    """The refusal for two faces that are written differently, and are the same number."""
    first: dict[Value, str] = {}
    for raw in written:
        if not isinstance(raw, str | int) or isinstance(number := spelled(text := str(raw)), str):
            continue
        if first.setdefault(number, text) != text:
            return GameError(
                f'"{first[number]}" and "{text}" would be one face, the number {brief(number)}',
                'If they are labels, write them so that they spell no number, as in "1:1". '
                "If they are numbers, spell them alike.",
                span,
            )
    return None


def check_drawn(node: ast.expr, document: Document, span: Span, lint: Lint, origin: str) -> None:
    """Tell the lint of `merged_spellings` in an expression that lists faces, itself or through a param."""
    params = document.data.get("params", {})
    match node:
        case ast.List(items) | ast.Tuple(items):
            written = (item.value for item in items if isinstance(item, ast.Constant))
            lint.require_numeric(origin, merged_spellings(written, span))
        case ast.Name(name) if isinstance(params.get(name), list | tuple):
            lint.require_numeric(origin, merged_spellings(params[name], span))
        case ast.BinOp(left, _, right) | ast.IfExp(_, left, right):
            check_drawn(left, document, span, lint, origin)
            check_drawn(right, document, span, lint, origin)


def check_ranges(
    weights: Mapping[Value, int | Fraction], span: Span, lint: Lint, *, is_weighted: bool
) -> None:
    """Refuse a face of text that looks like a range ("1-36") or like several numbers ("1,2,3").

    Such text is allowed if the faces look like scores ("2-1", "1-1"), or if their weights or the game's tests
    show that they are meant as labels.
    """
    texts = [face for face in weights if isinstance(face, str)]
    # Away from numbers, "10:30" and "1,2" are ordinary labels.
    is_numeric = len(weights) == 1 or any(map(is_number, weights)) or any(map(str.isdigit, texts))
    for face in filter(_SEVERAL.fullmatch, texts if is_numeric else ()):
        if weights[face] == 1:
            hint = "Give each number as a face of its own, as in [1, 2, 3]. A decimal takes a point: 1.5."
            message = f"{brief(face)} is one face of text, but looks like several numbers"
            lint.require_named([face], GameError(message, hint, span))
    matches = (match for match in map(_SPAN.fullmatch, texts) if match and (is_numeric or not match[2]))
    ends = {match.string: (int(match[1]), int(match[3])) for match in matches}
    lows, highs = ({pair[side] for pair in ends.values()} for side in (0, 1))
    are_scores = any(low >= high for low, high in ends.values()) or min(len(lows), len(highs)) < len(ends)
    if are_scores or all(weights[face] == high - low + 1 for face, (low, high) in ends.items()):
        return
    face, (low, high) = next(iter(ends.items()))
    refusal = GameError(
        f"{brief(face)} is one face of text, but looks like a range",
        f'For the numbers, write "{low}..{high}". For one face, give it a weight, as in '
        f"{{ {brief(face)} = 1 }}, and test for it as text.",
        span,
    )
    if not is_weighted and any(map(is_number, weights)) and all(weights[face] == 1 for face in ends):
        raise refusal
    if len(set(weights.values())) == 1 or all(weights[face] == 1 for face in ends):
        lint.require_named(ends, refusal)
