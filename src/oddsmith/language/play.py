"""Reading `[play]`, a file's defaults for many rounds."""

import math
from collections.abc import Collection
from fractions import Fraction

from oddsmith.errors import GameError, listed, suggest
from oddsmith.language.document import Entry
from oddsmith.language.reader import Reader
from oddsmith.language.schema import PlaySection
from oddsmith.model.game import Play

STAKINGS = ("flat", "martingale", "all", "kelly")


def read_play(section: PlaySection, entry: Entry, reader: Reader, wagers: Collection[str]) -> Play:
    def amount(key: str) -> Fraction | None:
        if getattr(section, key) is None:
            return None
        if (money := reader.number(entry / key, key)) <= 0 and key != "target":
            raise GameError(f"{key} must be above 0", "Raise it, or leave it out.", entry / key)
        return money

    if section.wager is not None and section.wager not in wagers:
        hint = suggest(section.wager, wagers, f"The wagers are {listed(wagers) or 'none'}.")
        raise GameError(f'there is no wager "{section.wager}"', hint, entry / "wager")
    rounds: int | float | None = None
    if section.rounds is not None:
        endless = section.rounds == math.inf or str(section.rounds).casefold() == "inf"
        rounds = math.inf if endless else reader.count(entry / "rounds", "rounds")
    return Play(
        wager=section.wager,
        rounds=rounds,
        players=None if section.players is None else reader.count(entry / "players", "players"),
        bankroll=amount("bankroll"),
        staking=None if section.staking is None else _staking(entry / "staking", reader),
        target=amount("target"),
        max_bet=amount("max_bet"),
    )


def _staking(entry: Entry, reader: Reader) -> str | Fraction:
    raw, hint = entry.value, f'Use {", ".join(STAKINGS)} or a share such as "25%".'
    if raw in STAKINGS or (str(raw).casefold() in STAKINGS and not reader.scope.holds_value(raw)):
        return str(raw).casefold()
    if isinstance(raw, str) and raw.isidentifier() and not reader.scope.holds_value(raw):
        raise GameError(f'unknown staking "{raw}"', suggest(raw, STAKINGS, hint), entry)
    if not 0 < (share := reader.number(entry, "staking")) <= 1:
        raise GameError("a share must be above 0 and at most 100%", hint, entry)
    return share
