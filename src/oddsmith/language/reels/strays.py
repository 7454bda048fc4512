"""Cells of a file of strips that are read as stops, but are more likely headings, totals or padding."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from oddsmith.errors import describe, listed
from oddsmith.language.literals import spelled
from oddsmith.language.reels.sections import Section
from oddsmith.model.reels import Reels, Symbol
from oddsmith.model.values import brief, spelling

_QUOTED = re.compile(r""""([^"\n]*)"|'([^'\n]*)'""")
_COUNTED_NUMBER = re.compile(r"\bcount\((?:[^()]|\([^()]*\))*,\s*([0-9]+)\s*\)")


def strays(sections: Sequence[Section], sets: Mapping[str, Reels]) -> Iterator[str]:
    """Warn of symbols that the game has no use for, and that lie only at the ends of strips.

    A real blank has no use either, but some strip has it between other symbols.
    """
    used = {symbol for reels in sets.values() for symbol in (*reels.pays, *reels.wilds, *reels.scatters)}
    used |= _mentioned(sections[0].entry.document.data)
    real = used.union(*(_middle(strip, used) for reels in sets.values() for strip in reels.strips))
    for section in sections:
        strips = sets[section.name].strips
        if found := dict.fromkeys(symbol for strip in strips for symbol in strip if symbol not in real):
            yield _warning(list(found), strips, section)


def _middle(strip: Sequence[Symbol], used: Collection[Symbol]) -> Sequence[Symbol]:
    places = [place for place, symbol in enumerate(strip) if symbol in used]
    return strip[places[0] : places[-1]] if places else strip[1:-1]


def _mentioned(data: Mapping[str, Any]) -> set[Symbol]:
    """What the script may count. A number is too common to be a mention, except in a count."""
    faces = [section.get("faces") for section in data["equipment"].values()]
    code = "\n".join(map(str, _leaves([data.get(key) for key in ("round", "wagers", "measures")])))
    written = [*("".join(text) for text in _QUOTED.findall(code)), *_COUNTED_NUMBER.findall(code)]
    texts = (leaf for leaf in _leaves([data.get("params"), faces]) if isinstance(leaf, str))
    return {*map(spelled, written), *texts}


def _leaves(raw: Any) -> Iterator[Any]:
    if isinstance(raw, Mapping | list | tuple):
        for item in [*raw, *raw.values()] if isinstance(raw, Mapping) else raw:
            yield from _leaves(item)
    elif raw is not None:
        yield raw


def _warning(found: list[Symbol], strips: Sequence[Sequence[Symbol]], section: Section) -> str:
    ends = [
        f"the {name} of reel{'s' * (len(reels) > 1)} {listed(reels, most=8)}"
        for name, end in (("top", 0), ("bottom", -1))
        if (reels := [str(reel) for reel, strip in enumerate(strips, 1) if strip[end] in found])
    ]
    verb, noun = ("are", "stops") if found[1:] else ("is", "a stop")
    return describe(
        f"{listed(map(brief, found), most=6)} {verb} read as {noun}, with no pay or role, "
        f"and {verb} only at {' and '.join(ends)}",
        "Remove any heading, total or padding from the file: a shorter reel ends in empty cells.\n"
        f'To keep a blank stop, add it to the pays: "{spelling(found[0])}" = {{}}.',
        section.keys["reels"],
    )
