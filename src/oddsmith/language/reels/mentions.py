"""The symbols that a game names outside its reels. Reels are read first, so this scans the text."""

import re
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from oddsmith.language.literals import scalar, spelled
from oddsmith.model.reels import Symbol
from oddsmith.probability.numbers import is_number

_TEXT = r""""[^"\n]*"|'[^'\n]*'"""
_NUMBER = r"-?[0-9]+(?:\.[0-9]+)?"
_TEXT_OR_COMMENT = re.compile(rf"({_TEXT})|#.*")
_COUNT = re.compile(r"\bcount\s*\(")
_COUNT_OF_LITERAL = re.compile(rf"{_COUNT.pattern}(?:[^()]|\([^()]*\))*,\s*({_TEXT}|{_NUMBER})\s*\)")
_NUMBER_IN_BRACKETS = re.compile(rf"(?<=[\[({{,])\s*({_NUMBER})\s*(?=[\]),:])")


class Mentions(NamedTuple):
    counted: set[Symbol]
    """What `count` may be asked for, which is the only way that a script can see a symbol."""
    named: set[Symbol]
    """Those, and every other text in the script, the wagers, the params and the faces."""


def mentions_in(game: Mapping[str, Any]) -> Mentions:
    """Where a count takes a name, it may be of any text or listed number. But 0 and -1 are too common."""
    pieces = map(str, _leaves([game.get(key) for key in ("round", "wagers", "measures")]))
    code = "\n".join(_TEXT_OR_COMMENT.sub(r"\1", piece) for piece in pieces)
    literals = _COUNT_OF_LITERAL.findall(code)
    counted = set(map(_unquoted, literals))
    values = {*_values(game), *map(_unquoted, re.findall(_TEXT, code) + _NUMBER_IN_BRACKETS.findall(code))}
    texts = {value for value in values if isinstance(value, str)}
    if len(literals) < len(_COUNT.findall(code)):
        counted |= texts | {value for value in values if is_number(value) and value > 0}
    return Mentions(counted, counted | texts)


def _unquoted(literal: str) -> Symbol:
    return spelled(literal[1:-1] if literal[0] in "\"'" else literal)


def _values(game: Mapping[str, Any]) -> Iterator[Symbol]:
    """A param that holds strips is left out, since it would vouch for every slip in them."""
    equipment = game["equipment"].values()
    expressions = (section["reels"] for section in equipment if isinstance(section.get("reels"), str))
    read_for_strips = set(re.findall(r"\w+", " ".join(expressions)))
    params = [
        raw
        for name, raw in game.get("params", {}).items()
        if name not in read_for_strips or not isinstance(raw, Mapping | list | tuple)
    ]
    faces = [section.get("faces") for section in equipment]
    each = [wager.get("each") for wager in game.get("wagers", {}).values()]
    leaves = _leaves([params, faces, each])
    return (scalar(leaf) for leaf in leaves if isinstance(leaf, str) or type(leaf) is int)


def _leaves(raw: Any) -> Iterator[Any]:
    if isinstance(raw, Mapping | list | tuple):
        for item in [*raw, *raw.values()] if isinstance(raw, Mapping) else raw:
            yield from _leaves(item)
    elif raw is not None:
        yield raw
