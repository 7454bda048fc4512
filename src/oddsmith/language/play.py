"""Reading `[play]`, a file's defaults for many rounds, and parsing stakings for files and options alike."""

import math
from collections.abc import Callable, Collection
from fractions import Fraction
from functools import partial

from oddsmith.errors import GameError, OddsmithError, UsageError, listed, suggest
from oddsmith.language.document import Entry
from oddsmith.language.reader import Reader
from oddsmith.language.schema import PlaySection
from oddsmith.model.game import Play

STAKINGS = ("flat", "martingale", "all", "kelly")
_RANGE = "must be above 0 and at most 100%"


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
    """In a file, the share may be a param or an expression."""
    raw = entry.value
    is_word = isinstance(raw, str) and raw.isidentifier()
    is_param = is_word and raw not in STAKINGS and reader.scope.holds_value(raw)
    return parse_staking(raw if is_word and not is_param else reader.number(entry, "staking"), entry)


def parse_staking(value: str | Fraction, written: Entry | str) -> str | Fraction:
    """One of `STAKINGS`, in any case, or a share of the wealth above 0 and at most 1.

    `value` is a word or a number. `written` is the file's entry that gave it, or the option as it was typed.

    >>> parse_staking("Kelly", "Kelly"), parse_staking(Fraction(1, 4), "25%")
    ('kelly', Fraction(1, 4))
    """
    if isinstance(value, str) and value.casefold() in STAKINGS:
        return value.casefold()
    if not isinstance(value, str) and 0 < value <= 1:
        return value
    error: Callable[[str, str], OddsmithError]
    if isinstance(written, Entry):
        error, example, outside = partial(GameError, span=written), '"25%"', f"a share {_RANGE}"
    else:
        error, example = UsageError, "25%"
        outside = f"the share of the wealth that is bet {_RANGE}, not {written}"
    hint = f"Use {', '.join(STAKINGS)} or a share such as {example}."
    if isinstance(value, str):
        raise error(f'unknown staking "{value}"', suggest(value, STAKINGS, hint))
    raise error(outside, hint)
