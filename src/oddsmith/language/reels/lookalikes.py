"""Whether two names are one symbol in different spellings, or one looks like a slip for the other."""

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
_LONGEST = 60


def folded(symbol: Symbol) -> Symbol:
    """What spellings have in common if they differ only by case or width, or by spaces round them."""
    if not isinstance(symbol, str):
        return symbol
    return spelled(" ".join(unicodedata.normalize("NFKC", _EMOJI_STYLE.sub("", symbol)).casefold().split()))


def previous(symbol: Symbol) -> Symbol | None:
    """The name before it in a numbered series: H10 for H11."""
    match = re.fullmatch(r"(.*[^0-9]|)([0-9]{1,9})", spelling(symbol))
    return spelled(f"{match[1]}{int(match[2]) - 1}") if match else None


def slip_for(symbol: Symbol, others: Collection[Symbol], is_lone: bool) -> Symbol | None:
    """The one of `others` that `symbol` looks like a slip for, if any.

    A faint likeness, as of BAT to BAR, counts only for a symbol that `is_lone`: it occurs just once.
    Another number in a series, as H5 is beside H4, is a name of its own.
    """
    meter().spend(len(others))
    name = _skeleton(symbol)
    for other in (other for other in others if _is_dressed_up(symbol, other)):
        return other
    names = {_skeleton(other): other for other in others}
    series = [theirs for theirs in names if _NUMBER.sub("#", theirs) == _NUMBER.sub("#", name)]
    if len(series) > (max(2, len(names) / 2) if name.isdigit() else 0):  # 7, 9 and 10 among cards are none.
        return next((names[x] for x in series if is_lone and name == x + x[-1]), None)
    for theirs in (theirs for theirs in names if _is_mistyped(name, theirs)):
        return names[theirs]
    near = [theirs for theirs in names if theirs not in series and _is_near(name, theirs)]
    if near and (is_lone or (len(near) == 1 and _differ_as_words(name, near[0]))):
        return names[near[0]]
    return _first_of_run(name, names) if is_lone else None


@lru_cache(maxsize=4096)
def _skeleton(symbol: Symbol) -> str:
    """Its letters and digits, as Latin capitals where they look like them. An emoji stays as it is."""
    text = unicodedata.normalize("NFKD", spelling(symbol)[:_LONGEST]).upper().translate(_AS_LATIN)
    kept = "".join(letter for letter in text if letter.isalnum() or unicodedata.category(letter) == "So")
    return kept or text.strip("\"'“”‘’[]() ")


def _is_dressed_up(symbol: Symbol, other: Symbol) -> bool:
    """As 'A', [A and A*3 are for A, or RED for RED 7, or WILD for W."""
    text, name, theirs = str(folded(symbol)), _skeleton(symbol), _skeleton(other)
    words, their_words = (list(map(_skeleton, spelling(each).split())) for each in (symbol, other))
    shorter, longer = sorted((name, theirs), key=len)
    return (
        theirs in (name, _skeleton(_TIMES.sub("", text)))
        or _LEADING_ZEROS.sub("", name) == _LEADING_ZEROS.sub("", theirs)
        or theirs in words
        or (name in their_words and not name.isdigit())
        or (longer in ("WILD", "SCATTER") and shorter != "" and longer.startswith(shorter))
    )


def _is_mistyped(name: str, theirs: str) -> bool:
    """A letter is doubled or single, or the letters are out of order, or O stands for 0."""
    return (
        _undoubled(name) == _undoubled(theirs)
        or (sorted(name) == sorted(theirs) and (len(name) < 3 or _likeness(name, theirs) > 0.6))
        or (len(name) > 1 and name.translate(_AS_DIGITS) == theirs.translate(_AS_DIGITS))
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
