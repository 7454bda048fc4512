"""Fuzzy matching of symbols' names, to tell a typing mistake (a "slip") from a symbol of its own.

Names are reduced to a skeleton, as in Unicode's detection of confusables, and then compared by rules for
the usual mistakes and by `difflib`'s similarity ratio.
"""

import re
import unicodedata
from collections.abc import Collection, Mapping
from difflib import SequenceMatcher
from functools import lru_cache

from oddsmith.language.literals import spelled
from oddsmith.limits import meter
from oddsmith.model.reels import Symbol
from oddsmith.model.values import spelling

_AS_LATIN = str.maketrans("АВЕЅІЈКМНОРСТУХԚԜΑΒΕΖΗΙΚΜΝΟΡΤΥΧ", "ABESIJKMHOPCTYXQWABEZHIKMNOPTYX")
"""The Cyrillic and Greek capitals that are drawn as Latin ones are."""
_AS_DIGITS = str.maketrans("OIL", "011")
_EMOJI_STYLE = re.compile("[\ufe0e\ufe0f]")
_TIMES = re.compile(r"^[0-9]+ ?[x×*] ?| ?[x×*:(] ?[0-9]+\)?$")
_NUMBER = re.compile("[0-9]+")
_LEADING_ZEROS = re.compile("(?<![0-9])0+(?=[0-9])")
_PLURAL = re.compile("(?<=...)(?:IES|E?S|[EY])$")
_LONGEST = 60


def folded(symbol: Symbol) -> Symbol:
    """A key that is equal for spellings which differ only by case, character width or spacing."""
    if not isinstance(symbol, str):
        return symbol
    return spelled(" ".join(unicodedata.normalize("NFKC", _EMOJI_STYLE.sub("", symbol)).casefold().split()))


def previous(symbol: Symbol) -> Symbol | None:
    """The name before it in a numbered series: H10 for H11."""
    match = re.fullmatch(r"(.*[^0-9]|)([0-9]{1,9})", spelling(symbol))
    return spelled(f"{match[1]}{int(match[2]) - 1}") if match else None


def abbreviates(symbol: Symbol, word: str) -> bool:
    """It is the first letter of `word` and perhaps some of the others in order, as WD is for "wild"."""
    name, letters = str(folded(symbol)), iter(word)
    return name[:1] == word[0] and all(letter in letters for letter in name)


def slip_for(symbol: Symbol, others: Collection[Symbol], is_lone: bool) -> Symbol | None:
    """The one of `others` that `symbol` looks like a slip for, if any.

    A faint likeness, as of BAT to BAR, counts only for a symbol that `is_lone`: it occurs just once.
    Another number in a series, as H5 is beside H4, is a name of its own.
    """
    meter().spend(len(others))
    name = _skeleton(symbol)
    for is_like in (is_disguise, _is_dressed_up):
        for other in (other for other in others if is_like(symbol, other)):
            return other
    names = {_skeleton(other): other for other in others}
    series = [theirs for theirs in names if _NUMBER.sub("#", theirs) == _NUMBER.sub("#", name)]
    if len(series) > (max(2, len(names) / 2) if name.isdigit() else 0):  # 7, 9 and 10 among cards are none.
        doubled = (names[x] for x in series if name == x + x[-1])
        return next(doubled, _first_of_run(name, names)) if is_lone else None
    for theirs in (theirs for theirs in names if _is_mistyped(name, theirs) or _is_same_word(name, theirs)):
        return names[theirs]
    near = [theirs for theirs in names if theirs not in series and _is_near(name, theirs)]
    if near and (is_lone or (len(near) == 1 and _differ_as_words(name, near[0]))):
        return names[near[0]]
    return _first_of_run(name, names) if is_lone else None


@lru_cache(maxsize=4096)
def _skeleton(symbol: Symbol) -> str:
    """Its letters and digits, as Latin capitals where they look like them. An emoji or a number stays."""
    if isinstance(symbol, int):
        return spelling(symbol)[:_LONGEST]
    text = unicodedata.normalize("NFKD", spelling(symbol)[:_LONGEST]).upper().translate(_AS_LATIN)
    kept = "".join(letter for letter in text if letter.isalnum() or unicodedata.category(letter) == "So")
    return kept or text.strip("\"'“”‘’[]() ")


def is_disguise(symbol: Symbol, other: Symbol) -> bool:
    """It is `other` but for quotes or other marks, lookalike letters, or a count: 'A', 1O or A*3."""
    name, theirs = _skeleton(symbol), _skeleton(other)
    return (
        theirs in (name, _skeleton(spelled(_TIMES.sub("", str(folded(symbol))))))
        or _LEADING_ZEROS.sub("", name) == _LEADING_ZEROS.sub("", theirs)
        or (len(name) > 1 and name.translate(_AS_DIGITS) == theirs.translate(_AS_DIGITS))
    )


def _is_dressed_up(symbol: Symbol, other: Symbol) -> bool:
    """Whether one name is a word of the other, as RED is of RED 7, or starts WILD or SCATTER, as W does."""
    name, theirs = _skeleton(symbol), _skeleton(other)
    words, their_words = (list(map(_skeleton, spelling(each).split())) for each in (symbol, other))
    shorter, longer = sorted((name, theirs), key=len)
    return (
        theirs in words
        or (name in their_words and not name.isdigit())
        or (longer in ("WILD", "SCATTER") and shorter != "" and longer.startswith(shorter))
    )


def _is_mistyped(name: str, theirs: str) -> bool:
    """A letter is doubled or single, or the letters are out of order."""
    return _undoubled(name) == _undoubled(theirs) or (
        sorted(name) == sorted(theirs) and (len(name) < 3 or _likeness(name, theirs) > 0.6)
    )


def _is_same_word(name: str, theirs: str) -> bool:
    """One is the other's plural, or lacks some of its inner letters, as WD does. But BL is a blank."""
    shorter, longer = sorted((name, theirs), key=len)
    inner = iter(longer[1:-1])
    return _PLURAL.sub("", name) == _PLURAL.sub("", theirs) or (
        shorter.isalpha()
        and shorter not in (shorter[0], "BL")
        and (shorter[0], shorter[-1]) == (longer[0], longer[-1])
        and all(letter in inner for letter in shorter[1:-1])
    )


def _undoubled(name: str) -> str:
    return re.sub(r"(.)\1+", r"\1", name)


def _is_near(name: str, theirs: str) -> bool:
    """They share most of their letters. Two different letters, such as J and K, share none."""
    shorter, longer = sorted((name, theirs), key=len)
    return (
        _likeness(name, theirs) > 0.6
        or (len(shorter) > 2 and longer.startswith(shorter))
        or _without_digits(name) == _without_digits(theirs) != ""
        or {name, theirs} == {"O", "0"}
    )


def _differ_as_words(name: str, theirs: str) -> bool:
    return _without_digits(name) != _without_digits(theirs) and _likeness(name, theirs) >= 0.75


def _without_digits(name: str) -> str:
    return _NUMBER.sub("", name)


def _likeness(name: str, theirs: str) -> float:
    return SequenceMatcher(None, name, theirs).ratio()


def _first_of_run(name: str, by_name: Mapping[str, Symbol]) -> Symbol | None:
    """If `name` is several symbols with the spaces missing, as in AKQ, the first of those."""
    starts: dict[int, Symbol | None] = {len(name): None}
    for start in reversed(range(len(name))):
        if parts := [name[start:end] for end in starts if name[start:end] in by_name]:
            starts[start] = by_name[parts[0]]
    return starts.get(0)
