"""A slot's figures as the rows of `--csv`."""

from collections.abc import Iterator, Mapping

from oddsmith.presentation.json_form import Json
from oddsmith.presentation.records import to_json
from oddsmith.questions.analyze.slots.results import ReelsResult, SlotResult

TABLES = ("slots", "bands", "reels", "symbols", "wins")


def objects(
    table: str, slots: Mapping[str, SlotResult], sets: Mapping[str, ReelsResult]
) -> Iterator[tuple[Json, Json]]:
    """The JSON object behind each row of a table, and the cells that say whose it is."""
    for name, slot in slots.items():
        rows = {"slots": [slot], "bands": slot.bands}
        yield from (({"wager": name}, to_json(row)) for row in rows.get(table, ()))
    width = max((len(reels.stops) for reels in sets.values()), default=0)
    for name, reels in sets.items():
        owner = {"reels": name}
        if table == "reels":
            yield owner | _by_reel(reels.stops, width), to_json(reels)
        elif table == "symbols":
            yield from ((owner, to_json(row) | _by_reel(row.counts, width)) for row in reels.symbols)
        elif table == "wins":
            yield from ((owner, to_json(row)) for row in reels.wins)


def _by_reel(counts: tuple[int, ...], width: int) -> Json:
    """A column for each reel of the widest set."""
    return {f"reel_{reel + 1}": counts[reel] if reel < len(counts) else None for reel in range(width)}
