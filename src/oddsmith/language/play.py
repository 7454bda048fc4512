"""Reading `[stakings]` and `[play]`, a file's defaults for many rounds, and the options that replace them."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial
from typing import cast

from oddsmith.errors import GameError, OddsmithError, UsageError, listed, suggest
from oddsmith.language.bets import BETS
from oddsmith.language.document import Document, Entry
from oddsmith.language.literals import spelled
from oddsmith.language.reader import Reader
from oddsmith.language.schema import GameFile
from oddsmith.language.stakings import PlayScripts, bundled_staking, bundled_stakings
from oddsmith.model.game import Measure, Play
from oddsmith.model.nodes import Expr
from oddsmith.model.stakings import Staking
from oddsmith.model.values import Table, show
from oddsmith.probability.numbers import is_number

_RESERVED = ("flat", "martingale", "all", "kelly")
_RANGE = "must be above 0 and at most 100%"
_PART_OF_KELLY = re.compile(r"\s*(\S+)\s+kelly\s*", re.IGNORECASE)


@dataclass(frozen=True)
class PlayReader:
    """Reads the options of play whose meaning depends on the game."""

    scripts: PlayScripts
    stakings: Mapping[str, Staking]
    """The file's own."""

    def stops(self, entries: Iterable[Entry]) -> Mapping[str, Expr]:
        return Table({str(entry.value): self.scripts.stop(entry) for entry in entries})

    def tracks(self, entries: Iterable[Entry]) -> Mapping[str, Measure]:
        return Table({str(entry.value): self.scripts.track(entry) for entry in entries})

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys([*self.stakings, *bundled_stakings().data]))

    def staking(self, value: str | Fraction, written: Entry | str) -> Staking:
        """The staking with this name, in any case, or a share of the wealth, or a part of the Kelly fraction.

        `written` is the file's entry that gave it, or the option as it was typed.
        """
        error: Callable[[str, str], OddsmithError]
        if isinstance(written, Entry):
            error, example, outside = partial(GameError, span=written), '"25%"', f"a share {_RANGE}"
        else:
            error, example = UsageError, "25%"
            outside = f"the share of the wealth that is bet {_RANGE}, not {written}"
        hint = f"Use {', '.join(self.names)} or a share such as {example}."
        if not isinstance(value, str):
            if not 0 < value <= 1:
                raise error(outside, hint)
            return replace(bundled_staking("kelly"), name="share", share=value)
        if found := _PART_OF_KELLY.fullmatch(value):
            if not is_number(part := spelled(found[1])) or part <= 0 or (part > 1 and "%" not in found[1]):
                raise error(f'"{found[1]}" is not a part of the Kelly fraction', 'Write "50% kelly".')
            return _kelly(Fraction(part))
        for name in sorted(self.names, key=lambda name: name != value):
            if name.casefold() == value.casefold():
                return (
                    _kelly(Fraction(1))
                    if name == "kelly"
                    else self.stakings.get(name) or bundled_staking(name)
                )
        raise error(f'unknown staking "{value}"', suggest(value, self.names, hint))


def _kelly(part: Fraction) -> Staking:
    size = f"{show(100 * part)}%" if 100 * part % 1 == 0 else show(part)
    name = "kelly" if part == 1 else f"{size} kelly"
    return replace(bundled_staking("kelly"), name=name, share=part, is_kelly=True)


def reader_of(play: Play) -> PlayReader:
    return cast(PlayReader, play.reader)


def typed(option: str, texts: Iterable[str]) -> list[Entry]:
    """An entry for each text that was given for an option, for errors to point at."""
    return [Entry(Document("the option", {option: text})) / option for text in texts]


def read_play(
    file: GameFile, root: Entry, reader: Reader, scripts: PlayScripts, wagers: Collection[str]
) -> Play:
    section, entry = file.play, root / "play"

    def amount(key: str) -> Fraction | None:
        if getattr(section, key) is None:
            return None
        if (money := reader.number(entry / key, key)) <= 0 and key != "target":
            raise GameError(f"{key} must be above 0", "Raise it, or leave it out.", entry / key)
        return money

    def texts(key: str) -> list[Entry]:
        written = getattr(section, key)
        return [entry / key] if isinstance(written, str) else [entry / key / i for i in range(len(written))]

    if section.wager is not None and section.bet is not None:
        raise GameError("[play] cannot have both wager and bet", "Keep one.", (entry / "bet").key)
    if section.wager is not None and section.wager not in wagers:
        hint = suggest(section.wager, wagers, f"The wagers are {listed(wagers) or 'none'}.")
        raise GameError(f'there is no wager "{section.wager}"', hint, entry / "wager")
    rounds: int | float | None = None
    if section.rounds is not None:
        endless = section.rounds == math.inf or str(section.rounds).casefold() == "inf"
        rounds = math.inf if endless else reader.count(entry / "rounds", "rounds")
    own = PlayReader(scripts, {name: _defined(root / "stakings" / name, scripts) for name in file.stakings})
    return Play(
        wager=section.wager if section.bet is None else BETS,
        rounds=rounds,
        players=None if section.players is None else reader.count(entry / "players", "players"),
        bankroll=amount("bankroll"),
        staking=None if section.staking is None else _chosen(entry / "staking", reader, own),
        target=amount("target"),
        max_bet=amount("max_bet"),
        stops=own.stops(texts("stop")),
        tracks=own.tracks(texts("track")),
        reader=own,
    )


def _defined(entry: Entry, scripts: PlayScripts) -> Staking:
    if (name := str(entry.path[-1])).casefold() in (*_RESERVED, "share"):
        raise GameError(f'"{name}" is a built-in staking', "Give yours another name.", entry.key)
    if not re.fullmatch(r"[^\W\d][\w'-]*", name):
        hint = "Use one word that starts with a letter, so that it cannot be taken for a share."
        raise GameError(f'a staking cannot be called "{name}"', hint, entry.key)
    return scripts.staking(entry)


def _chosen(entry: Entry, reader: Reader, own: PlayReader) -> Staking:
    """In a file, the share may be a param or an expression. A param hides any but a reserved name."""
    raw = entry.value
    is_name = isinstance(raw, str) and (
        raw in (*_RESERVED, *own.stakings)
        or bool(_PART_OF_KELLY.fullmatch(raw))
        or (raw.isidentifier() and not reader.scope.holds_value(raw))
    )
    return own.staking(raw if is_name else reader.number(entry, "staking"), entry)
