"""Whether the parts of a set of reels fit each other."""

import unicodedata
from collections.abc import Collection, Iterator, Mapping
from itertools import chain

from oddsmith.errors import GameError, describe, listed, suggest
from oddsmith.language.document import Entry
from oddsmith.language.literals import spelled
from oddsmith.language.reels.layout import names_a_file
from oddsmith.language.reels.sections import Section
from oddsmith.language.reels.strays import strays
from oddsmith.language.reels.symbols import read_symbols
from oddsmith.model.reels import Reels, Symbol
from oddsmith.model.values import brief, spelling

_TRIMMINGS = "\"'“”‘’[],;\ufe0e\ufe0f"
"""What is left round a name that was copied from a list, and the marks that choose an emoji's style."""


def check_counts(reels: Reels, pays: Entry) -> None:
    """No count may be more than a line, or the screen, has room for."""
    for symbol, by_count in reels.pays.items():
        is_scatter = symbol in reels.scatters
        most = len(reels.strips) * (reels.rows if is_scatter else 1)
        if (count := max(by_count, default=0)) > most:
            room = f"the screen has room for {most}" if is_scatter else f"the number of reels is {most}"
            raise GameError(
                f"{count} of {brief(symbol)} can never show: {room}",
                "Remove this count." if is_scatter else "Remove this count, or make the symbol a scatter.",
                pays.nearest(symbol, count).key,
            )


def check_ways(reels: Reels, section: Section, pays: Entry) -> None:
    for wild in reels.wilds if reels.lines is None else ():
        if wild in reels.paying:
            raise GameError(
                f'"{reels.name}" pays by ways, so the wild {brief(wild)} cannot have pays of its own',
                "Remove them, or use lines.",
                pays.nearest(wild).key,
            )
        if wild in reels.strips[0]:
            raise GameError(
                f'"{reels.name}" pays by ways, so the wild {brief(wild)} cannot be on reel 1',
                "Take it off that strip, or use lines.",
                section.keys["reels"].nearest(0),
            )


def slips(
    sections: Mapping[str, Section], sets: Mapping[str, Reels], params: Collection[str]
) -> Iterator[str]:
    """Warnings of what is legal but seldom meant."""
    owners = (section for section in sections.values() if section.owns("reels"))
    if from_files := [section for section in owners if names_a_file(section.keys["reels"].value, params)]:
        yield from strays(from_files, sets)
    for section in sections.values():
        reels = sets[section.name]
        yield from _lookalikes(reels, section)
        if section.owns("lines"):
            yield from _repeated_lines(reels, section.keys["lines"])
        for key in filter(section.owns, ("pays", "wild", "scatter")):
            sharing = [
                sets[each.name] for each in sections.values() if each.keys.get(key) == section.keys[key]
            ]
            yield from _absent(reels, key, section.keys[key], sharing)


def _on_strips(*sets: Reels) -> dict[Symbol, None]:
    """The symbols, in the order in which they first come."""
    return dict.fromkeys(chain.from_iterable(strip for reels in sets for strip in reels.strips))


def _named(reels: Reels) -> dict[str, list[Symbol]]:
    return {"pays": list(reels.pays), "wild": list(reels.wilds), "scatter": list(reels.scatters)}


def _absent(reels: Reels, key: str, entry: Entry, sharing: list[Reels]) -> Iterator[str]:
    """A symbol need be on the strips of only one of the sets that share the key which names it."""
    shown = _on_strips(*sharing)
    if absent := [symbol for symbol in _named(reels)[key] if symbol not in shown]:
        role = "paying symbol" if key == "pays" else key
        names = listed(map(brief, absent))
        subject = f"the {role}s {names} are" if absent[1:] else f"the {role} {names} is"
        known = f"The strips have {listed(map(brief, shown), most=20)}."
        place = entry.nearest(absent[0]).key if key == "pays" else read_symbols(entry)[absent[0]]
        yield describe(
            f"{subject} on no strip",
            suggest(spelling(absent[0]), map(spelling, shown), known),
            place,
        )


def _lookalikes(reels: Reels, section: Section) -> Iterator[str]:
    alike: dict[Symbol, list[Symbol]] = {}
    for symbol in dict.fromkeys(chain(_on_strips(reels), *_named(reels).values())):
        alike.setdefault(_bare(symbol) if isinstance(symbol, str) else symbol, []).append(symbol)
    if groups := [listed(map(brief, group)) for group in alike.values() if group[1:]]:
        yield describe(
            f"the symbols {groups[0]} differ only by case, spaces or punctuation"
            + "".join(f", and so do {group}" for group in groups[1:5]),
            "They count as different symbols. If they are one, spell them alike.",
            section.keys["reels"],
        )


def _bare(text: str) -> Symbol:
    letters = "".join(unicodedata.normalize("NFKC", text).split()).casefold()
    return spelled(letters.strip(_TRIMMINGS) or letters)


def _repeated_lines(reels: Reels, entry: Entry) -> Iterator[str]:
    first: dict[tuple[int, ...], int] = {}
    repeats = [
        (number, first[line])
        for number, line in enumerate(reels.lines or (), 1)
        if first.setdefault(line, number) != number
    ]
    if repeats:
        yield describe(
            listed((f"line {again} is the same as line {once}" for again, once in repeats), most=5),
            "A line pays once for each time that it is listed.",
            entry.nearest(repeats[0][0] - 1),
        )
