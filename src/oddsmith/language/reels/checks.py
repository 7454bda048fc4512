"""Whether the parts of a set of reels fit each other."""

from collections.abc import Iterator, Mapping

from oddsmith.errors import GameError, describe, listed
from oddsmith.language.document import Entry
from oddsmith.language.reels.lookalikes import abbreviates, slip_for
from oddsmith.language.reels.sections import Section
from oddsmith.language.reels.strays import Census, declaring
from oddsmith.language.reels.symbols import read_symbols
from oddsmith.model.reels import Reels, Symbol
from oddsmith.model.values import brief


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


def absent_symbols(
    sections: Mapping[str, Section], sets: Mapping[str, Reels], census: Census
) -> Iterator[str]:
    """Refuse a symbol that is on no strip if the strips may have it under another name. Else warn of it.

    It need be on the strips of only one of the sets that share the key which names it.
    """
    for section in sections.values():
        reels = sets[section.name]
        paying = [symbol for symbol, by_count in reels.pays.items() if by_count]
        named = {"pays": paying, "wild": list(reels.wilds), "scatter": list(reels.scatters)}
        for key in filter(section.owns, named):
            entry = section.keys[key]
            sharing = (sets[each.name] for each in sections.values() if each.keys.get(key) == entry)
            shown = dict.fromkeys(symbol for each in sharing for strip in each.strips for symbol in strip)
            if not (absent := [symbol for symbol in named[key] if symbol not in shown]):
                continue
            places = {x: entry.nearest(x).key for x in absent} if key == "pays" else read_symbols(entry)
            role = "paying symbol" if key == "pays" else key
            others = [symbol for symbol in shown if symbol not in named[key]]
            for symbol in absent:
                if hint := _doubt(symbol, others, census, key):
                    raise GameError(f"the {role} {brief(symbol)} is on no strip", hint, places[symbol])
            names = listed(map(brief, absent))
            subject = f"the {role}s {names} are" if absent[1:] else f"the {role} {names} is"
            known = f"The strips have {listed(map(brief, shown), most=20)}."
            yield describe(f"{subject} on no strip", known, places[absent[0]])


def _doubt(symbol: Symbol, others: list[Symbol], census: Census, key: str) -> str:
    """Why one of `others`, which are on the strips, may be meant by `symbol`. It is empty if none may."""
    if (meant := slip_for(symbol, others, is_lone=False)) is not None:
        return f"Did you mean {brief(meant)}? If not, remove {brief(symbol)}."
    if symbol in census.counts:  # Another set of reels has it under this name.
        return ""
    for meant in (x for x in others if key != "pays" and abbreviates(x, key)):
        return f"Did you mean {brief(meant)}? If not, remove {brief(symbol)}."
    idle = list(filter(census.may_lack_a_role, others))
    if key != "pays" and "X" in others and not census.has_role("X"):  # A common name for a wild or scatter.
        idle.append("X")
    if symbol != "O" and sum(isinstance(x, int) for x in census.counts) <= len(census.counts) / 2:
        idle = [x for x in idle if x != 0]  # Among named symbols, 0 is a blank.
    if idle:
        return (
            f"The strips have {listed(map(brief, idle))} with no pay or role. Spell the symbol as they do, "
            f"or remove it.\n{declaring(idle[0])}"
        )
    return ""
