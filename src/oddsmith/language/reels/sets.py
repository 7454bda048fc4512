"""Putting each set of reels together."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

from oddsmith.errors import UsageError, pointing_at
from oddsmith.language.document import Entry
from oddsmith.language.params import head_of
from oddsmith.language.reader import Reader
from oddsmith.language.reels.checks import absent_symbols, check_counts, check_ways
from oddsmith.language.reels.counted import counted_symbols
from oddsmith.language.reels.layout import Strips, names_a_file, read_lines, read_strips
from oddsmith.language.reels.pays import stages_of_pays
from oddsmith.language.reels.sections import Section
from oddsmith.language.reels.strays import Census
from oddsmith.language.reels.symbols import multiplies_all, read_scatters, read_wilds
from oddsmith.limits import meter
from oddsmith.model.reels import Reels
from oddsmith.model.values import Table


def check_settings(sections: Mapping[str, Section], settings: Mapping[str, Any]) -> None:
    for section in sections.values():
        if not section.owns("pays") and section.name in map(head_of, settings):
            owner = section.owner("pays")
            raise UsageError(
                f'"{section.name}" has no pays of its own', f"Set {owner}.pays, which it follows."
            )


def read_reels(
    sections: Mapping[str, Section], reader: Reader, settings: Mapping[str, Any], warnings: list[str]
) -> dict[str, Reels]:
    shared, found = reader.scope.shared, list[str]()
    if not sections:
        return {}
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
    warnings += dict.fromkeys([*found, *census.merges(), *absent_symbols(sections, sets, census)])
    return sets


def _as_own(entry: Entry, section: Section) -> Entry:
    """A set depends on the params that are read in its keys, wherever those keys are written."""
    return replace(entry, path=("equipment", section.name, *entry.path[2:]))


def _unpaid(section: Section, written: Strips, reader: Reader) -> Reels:
    keys = section.keys
    strips = tuple(strip.stops for strip in written)
    rows = reader.count(keys["rows"], "rows")
    with pointing_at(keys["rows"]):
        meter().check(
            "items", rows * sum(map(len, strips)), "the stops of these reels show {} symbols in all"
        )
    of = "" if section.owns("lines") else f', which "{section.name}" takes too,'
    return Reels(
        name=section.name,
        strips=strips,
        rows=rows,
        lines=read_lines(keys["lines"], reader, len(strips), rows, of),
        wilds=read_wilds(keys.get("wild"), reader),
        multiplies_all=multiplies_all(keys.get("multipliers")),
        scatters=read_scatters(keys.get("scatter")),
        pays=Table(),
    )


def _paid(
    reels: Reels, section: Section, reader: Reader, settings: Mapping[str, Any], warnings: list[str]
) -> Iterator[Reels]:
    """With the pays as written, then after each setting."""
    for pays, place in stages_of_pays(
        section.owner("pays"), section.keys["pays"], reader, settings, warnings
    ):
        reels = replace(reels, pays=pays)
        check_ways(reels, section, place)
        if section.owns("pays"):  # A smaller screen may share the pays of a larger one.
            check_counts(reels, place)
        yield reels
