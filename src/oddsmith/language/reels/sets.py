"""Putting each set of reels together."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from oddsmith.errors import UsageError, pointing_at
from oddsmith.language.document import Entry
from oddsmith.language.params import head_of
from oddsmith.language.reading import Reader
from oddsmith.language.reels.checks import check_counts, check_ways, slips
from oddsmith.language.reels.layout import read_lines, read_strips
from oddsmith.language.reels.pays import stages_of_pays
from oddsmith.language.reels.sections import Section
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
    fixed, found = reader.scope.shared.fixed, list[str]()
    sets = {}
    for section in sections.values():
        known = len(fixed)
        sets[section.name] = _paid(_unpaid(section, reader, found), section, reader, settings, found)
        fixed[known:] = [(_as_own(entry, section), expr) for entry, expr in fixed[known:]]
    warnings += dict.fromkeys([*found, *slips(sections, sets, reader.scope.shared.params)])
    return sets


def _as_own(entry: Entry, section: Section) -> Entry:
    """A set depends on the params that are read in its keys, wherever those keys are written."""
    return replace(entry, path=("equipment", section.name, *entry.path[2:]))


def _unpaid(section: Section, reader: Reader, warnings: list[str]) -> Reels:
    keys = section.keys
    strips = read_strips(keys["reels"], keys.get("sheet"), reader, warnings)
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
) -> Reels:
    for pays, place in stages_of_pays(
        section.owner("pays"), section.keys["pays"], reader, settings, warnings
    ):
        reels = replace(reels, pays=pays)
        check_ways(reels, section, place)
        if section.owns("pays"):  # A smaller screen may share the pays of a larger one.
            check_counts(reels, place)
    return reels
