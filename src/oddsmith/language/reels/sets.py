"""Assembling each set of reels from its strips, lines, symbols and pays, and checking that they fit."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from oddsmith.errors import GameError, UsageError, describe, listed, pointing_at
from oddsmith.language.document import Entry
from oddsmith.language.params import head_of
from oddsmith.language.reader import Reader
from oddsmith.language.reels.counted_symbols import counted_symbols
from oddsmith.language.reels.heights import read_heights, read_weights
from oddsmith.language.reels.layout import (
    Strips,
    names_a_file,
    read_lines,
    read_pays_by,
    read_runs,
    read_strips,
)
from oddsmith.language.reels.lookalikes import abbreviates, slip_for
from oddsmith.language.reels.pays import stages_of_pays
from oddsmith.language.reels.sections import ReelSection
from oddsmith.language.reels.strays import Census, declaring
from oddsmith.language.reels.symbol_uses import SymbolUses
from oddsmith.language.reels.symbols import (
    read_groups,
    read_multipliers,
    read_scatters,
    read_symbols,
    read_wilds,
    read_wilds_alone,
)
from oddsmith.limits import meter
from oddsmith.model.areas import MOST_ROWS
from oddsmith.model.reels import Reels, Symbol
from oddsmith.model.values import Table, brief

_SPECIAL = ("wild", "scatter")


def check_settings(sections: Mapping[str, ReelSection], settings: Mapping[str, Any]) -> None:
    """Refuse a setting of pays for a set of reels that inherits them."""
    for section in sections.values():
        if not section.owns("pays") and section.name in map(head_of, settings):
            owner = section.owner("pays")
            raise UsageError(
                f'"{section.name}" has no pays of its own', f"Set {owner}.pays, which it follows."
            )


def read_reels(
    sections: Mapping[str, ReelSection], reader: Reader, settings: Mapping[str, Any], warnings: list[str]
) -> tuple[dict[str, Reels], Iterator[str]]:
    """All the game's sets of reels, by name, with settings applied and other spellings of symbols merged.

    With them comes the check of their `absent_symbols`, to be run once the script has been lowered.
    """
    shared, found = reader.scope.shared, list[str]()
    if not sections:
        return {}, iter(())
    written, stages = {}, {}
    for section in sections.values():
        known = len(shared.fixed)
        written[section.name] = strips = read_strips(section.keys["reels"], section.keys.get("sheet"), reader)
        stages[section.name] = list(_paid(_unpaid(section, strips, reader), section, reader, settings, found))
        shared.fixed[known:] = [(_as_own(entry, section), expr) for entry, expr in shared.fixed[known:]]
    census = Census(
        written,
        [reels for own in stages.values() for reels in own],
        {each.name for each in sections.values() if names_a_file(each.keys["reels"].value, shared.params)},
        counted_symbols(Entry(next(iter(sections.values())).entry.document)),
    )
    census.check()
    sets = {
        name: replace(own[-1], strips=tuple(strip.stops for strip in census.strips[name]))
        for name, own in stages.items()
    }
    warnings += dict.fromkeys([*found, *census.merges()])
    return sets, absent_symbols(sections, sets, census, shared.lint.symbols)


def _as_own(entry: Entry, section: ReelSection) -> Entry:
    """`entry`, moved into this section: a set depends on the params that its inherited keys read, too."""
    return replace(entry, path=("equipment", section.name, *entry.path[2:]))


def _unpaid(section: ReelSection, written: Strips, reader: Reader) -> Reels:
    """A set of reels with everything but its pays."""
    keys = section.keys
    strips = tuple(strip.stops for strip in written)
    heights = read_heights(keys["rows"], reader, len(strips))
    with pointing_at(keys["rows"]):
        shown = sum(len(strip) * sum(own) for strip, own in zip(strips, heights, strict=True))
        meter().check("items", shown, "the stops of these reels show {} symbols in all")
    pays_by = read_pays_by(keys["lines"], reader.scope.shared.params)
    if pays_by in ("clusters", "anywhere") and max(map(max, heights)) > MOST_ROWS:
        raise GameError(f'"{pays_by}" needs a screen of at most {MOST_ROWS} rows', "Lower it.", keys["rows"])
    of = "" if section.owns("lines") else f', which "{section.name}" takes too,'
    return Reels(
        name=section.name,
        strips=strips,
        heights=heights,
        pays_by=pays_by,
        lines=read_lines(keys["lines"], reader, heights, of) if pays_by == "lines" else None,
        wilds=read_wilds(keys.get("wild"), reader),
        multipliers=read_multipliers(keys.get("multipliers")),
        scatters=read_scatters(keys.get("scatter")),
        pays=Table(),
        runs=read_runs(keys.get("runs"), pays_by, section.owns("runs")),
        wilds_alone=read_wilds_alone(keys.get("wilds_alone"), reader),
        groups=read_groups(keys.get("groups")),
        weights=read_weights(keys.get("weights"), reader, strips),
    )


def _paid(
    reels: Reels, section: ReelSection, reader: Reader, settings: Mapping[str, Any], warnings: list[str]
) -> Iterator[Reels]:
    """The set with its pays as written, and then after each setting. Each stage is checked."""
    for pays, place in stages_of_pays(
        section.owner("pays"), section.keys["pays"], reader, settings, warnings
    ):
        reels = replace(reels, pays=pays)
        check_ways(reels, section, place)
        check_groups(reels, section, place)
        if section.owns("pays"):  # A smaller screen may share the pays of a larger one.
            check_counts(reels, place)
        yield reels


def check_counts(reels: Reels, pays: Entry) -> None:
    """Refuse a pay for more of a symbol than a line, or else the screen, has room for."""
    for symbol, by_count in reels.pays.items():
        is_run = symbol not in reels.scatters and reels.pays_by in ("lines", "ways")
        most = len(reels.strips) if is_run else sum(map(max, reels.heights))
        if (count := max(by_count, default=0)) > most:
            room = f"the number of reels is {most}" if is_run else f"the screen has room for {most}"
            raise GameError(
                f"{count} of {brief(symbol)} can never show: {room}",
                "Remove this count, or make the symbol a scatter." if is_run else "Remove this count.",
                pays.nearest(symbol, count).key,
            )


def check_ways(reels: Reels, section: ReelSection, pays: Entry) -> None:
    """In a slot that pays by ways, refuse a wild that has pays of its own or is where runs start."""
    for wild in reels.wilds if reels.pays_by == "ways" else ():
        if wild in reels.paying and reels.pays[wild]:
            raise GameError(
                f'"{reels.name}" pays by ways, so the wild {brief(wild)} cannot have pays of its own',
                "Remove them, or use lines.",
                pays.nearest(wild).key,
            )
        for reel in (reel for reel in reels.reels_without_wilds if wild in reels.strips[reel]):
            raise GameError(
                f'"{reels.name}" pays by ways, so the wild {brief(wild)} cannot be on reel {reel + 1}',
                "Take it off that strip, or set wilds_alone = false, so that each way needs a real symbol.",
                section.keys["reels"].nearest(reel),
            )


def check_groups(reels: Reels, section: ReelSection, pays: Entry) -> None:
    """Refuse a group that has a symbol's name, or that has pays where there are no lines."""
    for name in reels.groups:
        if name in reels.wilds or name in reels.scatters or any(name in strip for strip in reels.strips):
            place = section.keys["groups"].nearest(name).key
            raise GameError(f"the group {brief(name)} has the name of a symbol", "Rename the group.", place)
        if reels.pays.get(name) and reels.pays_by != "lines":
            raise GameError(
                f'the group {brief(name)} can pay only on lines, and "{reels.name}" has "{reels.pays_by}"',
                "Give each of its members its own pays, or use lines.",
                pays.nearest(name).key,
            )


def absent_symbols(
    sections: Mapping[str, ReelSection], sets: Mapping[str, Reels], census: Census, uses: SymbolUses
) -> Iterator[str]:
    """Refuse a symbol that is on no strip if the strips may have it under another name. Else warn of it.

    It need be on the strips of only one of the sets that share the key which names it. It is not missed
    if the script can place it.
    """
    for section in sections.values():
        reels = sets[section.name]
        paying = [symbol for symbol, by_count in reels.pays.items() if by_count]
        members = list(dict.fromkeys(symbol for group in reels.groups.values() for symbol in group))
        named = {
            "pays": paying,
            "wild": list(reels.wilds),
            "scatter": list(reels.scatters),
            "groups": members,
        }
        for key in filter(section.owns, named):
            entry = section.keys[key]
            sharing = (sets[each.name] for each in sections.values() if each.keys.get(key) == entry)
            shown = dict.fromkeys(symbol for each in sharing for strip in each.strips for symbol in strip)
            if not (absent := [x for x in named[key] if not uses.can_show(reels.members(x), shown)]):
                continue
            places = _places(entry, key, absent)
            role = {"pays": "paying symbol", "groups": "grouped symbol"}.get(key, key)
            others = [symbol for symbol in shown if symbol not in named[key]]
            for symbol in absent:
                if hint := _doubt(symbol, others, census, key):
                    raise GameError(f"the {role} {brief(symbol)} is on no strip", hint, places[symbol])
            names = listed(map(brief, absent))
            subject = f"the {role}s {names} are" if absent[1:] else f"the {role} {names} is"
            known = f"The strips have {listed(map(brief, shown), most=20)}."
            yield describe(f"{subject} on no strip", known, places[absent[0]])


def _places(entry: Entry, key: str, symbols: list[Symbol]) -> Mapping[Symbol, Entry]:
    """Where each of these symbols is named, in the entry for this key."""
    if key == "groups":
        return {x: place for name in entry.value for x, place in read_symbols(entry / name).items()}
    return {x: entry.nearest(x).key for x in symbols} if key == "pays" else read_symbols(entry)


def _doubt(symbol: Symbol, others: list[Symbol], census: Census, key: str) -> str:
    """Why one of `others`, which are on the strips, may be meant by `symbol`. It is empty if none may."""
    if (meant := slip_for(symbol, others, is_lone=False)) is not None:
        return f"Did you mean {brief(meant)}? If not, remove {brief(symbol)}."
    if symbol in census.counts:  # Another set of reels has it under this name.
        return ""
    for meant in (x for x in others if key in _SPECIAL and abbreviates(x, key)):
        return f"Did you mean {brief(meant)}? If not, remove {brief(symbol)}."
    idle = list(filter(census.may_lack_a_role, others))
    if key in _SPECIAL and "X" in others and not census.has_role("X"):  # A common name for a wild or scatter.
        idle.append("X")
    if symbol != "O" and sum(isinstance(x, int) for x in census.counts) <= len(census.counts) / 2:
        idle = [x for x in idle if x != 0]  # Among named symbols, 0 is a blank.
    if idle:
        return (
            f"The strips have {listed(map(brief, idle))} with no pay or role. Spell the symbol as they do, "
            f"or remove it.\n{declaring(idle[0])}"
        )
    return ""
