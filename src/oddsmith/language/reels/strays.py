"""What to make of the stops whose symbols have no pay or role.

Each is a blank, or another spelling of a symbol, or a stray: a slip, a heading, a total or padding.
Other spellings are merged, and strays are refused.
"""

import json
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import Any

from oddsmith.errors import GameError, Span, describe, listed
from oddsmith.language.reels.lookalikes import folded, previous, slip_for
from oddsmith.language.reels.mentions import Mentions, mentions_in
from oddsmith.language.reels.symbols import Strip
from oddsmith.model.reels import Reels, Symbol
from oddsmith.model.values import brief, spelling

_BLANKS = ("-", "–", "—", "blank")
_NO_SYMBOLS = {
    "punctuation round the strip": re.compile(r"""["'“”‘’\[\](){}]+|\.\.\.|…"""),
    "a label": re.compile(r"(?i)\w+:.*|(?:reel|strip)[0-9]*|="),
    "a date": re.compile(r"[0-9]{1,4}([-/.])[0-9]{1,2}\1[0-9]{1,4}(?:[ T].*)?"),
}
_SHORTER = "A shorter reel ends in empty cells."


def declaring(symbol: Symbol) -> str:
    """The hint that says how to keep a symbol that pays nothing."""
    key = json.dumps(spelling(symbol), ensure_ascii=False)  # TOML has the same escapes.
    return f"If it is a real symbol that pays nothing, add it to the pays: {key} = {{}}."


@dataclass(frozen=True)
class Census:
    """The symbols on all of a game's strips, and the uses that the game has for them."""

    written: Mapping[str, Sequence[Strip]]
    """The strips of each set of reels, by its name."""
    sets: Sequence[Reels]
    """Each set with its pays as written, and after each setting. A symbol has a role if any gives it one."""
    in_files: Collection[str]
    """The sets whose strips come from a file."""
    game: Mapping[str, Any]

    @cached_property
    def _special(self) -> dict[Symbol, str]:
        scatters = {symbol: "scatter" for reels in self.sets for symbol in reels.scatters}
        return scatters | {symbol: "wild" for reels in self.sets for symbol in reels.wilds}

    @cached_property
    def _mentions(self) -> Mentions:
        return mentions_in(self.game)

    @cached_property
    def _in_pays(self) -> set[Symbol]:
        return {symbol for reels in self.sets for symbol in reels.pays}

    def _has_role(self, symbol: Symbol) -> bool:
        return symbol in self._in_pays or symbol in self._special or symbol in self._mentions.counted

    def may_lack_a_role(self, symbol: Symbol) -> bool:
        """It has none, and is not called what blanks are."""
        return not self._has_role(symbol) and folded(symbol) not in _BLANKS and symbol not in ("x", "BL")

    # Other spellings

    @cached_property
    def _meant(self) -> dict[Symbol, Symbol]:
        """For each spelling that is merged, the one that has the role, or else the commonest."""
        counts = _counts(self.written)
        spellings: dict[Symbol, list[Symbol]] = {}
        for symbol in dict.fromkeys([*counts, *self._special, *(x for each in self.sets for x in each.pays)]):
            spellings.setdefault(folded(symbol), []).append(symbol)
        meant = {}
        for alike in (alike for alike in spellings.values() if alike[1:]):
            kept = list(filter(self._has_role, alike)) or [max(alike, key=counts.__getitem__)]
            for symbol in (symbol for symbol in alike if symbol not in kept):
                if kept[1:] or kept[0] in self._special:
                    raise self._slip(symbol, kept, self.written)
                meant[symbol] = kept[0]
        return meant

    @cached_property
    def strips(self) -> Mapping[str, Sequence[Strip]]:
        """Those that were written, with each symbol spelled in one way."""
        return {
            name: [Strip(tuple(self._meant.get(x, x) for x in strip.stops), strip.at) for strip in strips]
            for name, strips in self.written.items()
        }

    @cached_property
    def counts(self) -> Counter[Symbol]:
        return _counts(self.strips)

    def merges(self) -> Iterator[str]:
        """A note of the spellings that were merged, if any were."""
        if pairs := [f"{brief(symbol)} is read as {brief(meant)}" for symbol, meant in self._meant.items()]:
            first = next(iter(self._meant))
            yield describe(
                f"symbols that differ only by case or width are merged: {listed(pairs, most=len(pairs))}",
                declaring(first),
                _first(first, self.written)[1],
            )

    # Strays

    def check(self) -> None:
        """Refuse the first stray."""
        files = {name: strips for name, strips in self.strips.items() if name in self.in_files}
        idle = [symbol for symbol in self.counts if not self._has_role(symbol)]
        self._check_slips(idle, is_lone=False)
        self._check_ends(unnamed := self._unnamed_in(files, idle), files)
        lone = [symbol for symbol in idle if self.counts[symbol] == 1 and previous(symbol) not in self.counts]
        self._check_slips(list(filter(self.may_lack_a_role, lone)), is_lone=True)
        for symbol in (x for x in unnamed if self.counts[x] == 1 and folded(x) not in _BLANKS):
            raise self._refusal(symbol, "occurs only once", "Correct it, or remove it.", files)
        fillers = {*idle, 0} if 0 in self._useful else set(idle)  # Where symbols are numbered, 0 may pay.
        for name, rows in {reels.name: reels.rows for reels in self.sets if reels.name in files}.items():
            _check_padding(files[name], fillers)
            _check_overlap(files[name], rows)

    @cached_property
    def _useful(self) -> list[Symbol]:
        """Those with a role, but for declared blanks: a slip for one of these pays the same."""
        paying = [symbol for reels in self.sets for symbol, by_count in reels.pays.items() if by_count]
        counted = [symbol for symbol in self.counts if symbol in self._mentions.counted]
        return list(dict.fromkeys([*self._special, *paying, *counted]))

    def _unnamed_in(self, files: Mapping[str, Sequence[Strip]], idle: list[Symbol]) -> list[Symbol]:
        shown = _counts(files)
        return [symbol for symbol in idle if symbol in shown and symbol not in self._mentions.named]

    def _check_slips(self, idle: list[Symbol], is_lone: bool) -> None:
        for symbol in (symbol for symbol in idle if folded(symbol) not in _BLANKS):
            for what, pattern in _NO_SYMBOLS.items():
                if pattern.fullmatch(spelling(symbol)):
                    raise self._refusal(symbol, f"looks like {what}", "Remove it.", self.strips)
            if (meant := slip_for(symbol, self._useful, is_lone)) is not None:
                raise self._slip(symbol, [meant], self.strips)

    def _check_ends(self, unnamed: list[Symbol], files: Mapping[str, Sequence[Strip]]) -> None:
        """Headings, totals and padding are at the ends. Some strip has a real blank between other symbols."""
        strips = (strip for strips in self.strips.values() for strip in strips)
        within = {symbol for strip in strips for symbol, _ in _runs(strip)[1:-1]} if unnamed else set()
        for symbol in (symbol for symbol in unnamed if symbol not in within):
            hint = f"Remove any heading, total or padding. {_SHORTER} A header reads reel1, reel2 and so on."
            raise self._refusal(symbol, "is only at the ends of strips", hint, files)

    def _slip(self, symbol: Symbol, meant: list[Symbol], sets: Mapping[str, Sequence[Strip]]) -> GameError:
        names = (f"the {self._special[x]} {brief(x)}" if x in self._special else brief(x) for x in meant)
        foreign = [x for x in spelling(symbol) if not x.isascii() and x not in spelling(meant[0])]
        hint = "Correct it."
        if foreign:
            hint = f"It has {unicodedata.name(foreign[0], 'the character')} (U+{ord(foreign[0]):04X}). {hint}"
        return self._refusal(symbol, f"looks like a slip for {listed(names, 'or')}", hint, sets)

    @staticmethod
    def _refusal(symbol: Symbol, cause: str, hint: str, sets: Mapping[str, Sequence[Strip]]) -> GameError:
        reel, place = _first(symbol, sets)
        message = f"{brief(symbol)} on reel {reel} has no pay or role, and {cause}"
        return GameError(message, f"{hint}\n{declaring(symbol)}", place)


def _counts(sets: Mapping[str, Sequence[Strip]]) -> Counter[Symbol]:
    """Strips that several sets share are counted once."""
    different = dict.fromkeys(tuple(strip.stops for strip in strips) for strips in sets.values())
    return Counter(symbol for strips in different for stops in strips for symbol in stops)


def _first(symbol: Symbol, sets: Mapping[str, Sequence[Strip]]) -> tuple[int, Span]:
    """The reel on which it first comes, and its place."""
    strips = (each for strips in sets.values() for each in enumerate(strips, 1))
    return next(
        (reel, strip.at(strip.stops.index(symbol))) for reel, strip in strips if symbol in strip.stops
    )


def _runs(strip: Strip) -> list[tuple[Symbol, int]]:
    return [(symbol, len(list(run))) for symbol, run in groupby(strip.stops)]


def _check_padding(strips: Sequence[Strip], fillers: Collection[Symbol]) -> None:
    """Padding with a symbol in use leaves reels of one length, and runs of it that only their ends have."""
    if len({len(strip.stops) for strip in strips}) > 1:
        return
    runs = list(map(_runs, strips))
    longest = Counter[Symbol]()
    for symbol, length in (run for own in runs for run in own[:-1]):
        longest[symbol] = max(longest[symbol], length)
    padded = {
        reel: (symbol, length)
        for reel, (symbol, length) in enumerate(own[-1] for own in runs)
        if symbol in fillers and 0 < longest[symbol] <= length - 2
    }
    if 0 < len(padded) < len(strips):
        reel, (symbol, length) = next(iter(padded.items()))
        raise GameError(
            f"reel {reel + 1} ends in {length} of {brief(symbol)}, which could be stops or padding",
            f"{_SHORTER} If they are all stops, move them to the top of the reel, which changes no figure.",
            strips[reel].at(len(strips[reel].stops) - length),
        )


def _check_overlap(strips: Sequence[Strip], rows: int) -> None:
    """Spreadsheets often repeat the top of each strip under it, to fill the last screens."""
    for extra in (extra for extra in (rows, rows - 1) if extra > 1):
        tops = [strip.stops[:extra] for strip in strips]
        if len({top for top in tops if len(set(top)) > 1}) > 2 and all(
            len(strip.stops) > 4 * extra and strip.stops[-extra:] == top
            for strip, top in zip(strips, tops, strict=True)
        ):
            raise GameError(
                f"each reel ends in a copy of its first {extra} stops",
                "A strip wraps round by itself, so remove the copies.\n"
                "If they are stops, move the top stop of each reel to its bottom, which changes no figure.",
                strips[0].at(len(strips[0].stops) - extra),
            )
