"""The values of a game that a page has controls for, and writing new ones into its text.

Both need only the file's TOML. So they go on working while the game is refused for some other reason.
"""

from __future__ import annotations

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from oddsmith.errors import UsageError
from oddsmith.language import edits
from oddsmith.language.document import Document, Entry, plain_text
from oddsmith.language.params import ParamPath, dotted, read_ranges, replaced
from oddsmith.model.game import Range
from oddsmith.model.values import Value, spelling
from oddsmith.presentation.json_form import Json
from oddsmith.probability.numbers import Number, decimal_text, magnitude, number_text, tidy
from oddsmith.questions.options import number_of
from oddsmith.questions.pricing.params import numbers_in
from oddsmith.web.source import HeldGame

_PLACES = 15
_SLIDES_UP_TO = 10**12
_SLIDER_STEPS, _SURFACE_POINTS = 100, 9


@dataclass(frozen=True)
class Control:
    """One number in the params, or in the pays of reels."""

    keys: ParamPath
    value: Number
    range: Range | None
    """Its slider's, always with a step. None if it is too large or too small to slide."""
    has_own_range: bool
    """Whether the file gives that range. Otherwise it follows the numbers."""
    is_in_the_round: bool

    @property
    def name(self) -> str:
        return dotted(self.keys)

    def to_json(self) -> Json:
        ends = self.range and [float(x or 0) for x in (self.range.low, self.range.high, self.range.step)]
        return {
            "name": self.name,
            "table": dotted(self.keys[:-1]),
            "label": dotted(self.keys[-1:]),
            "value": written(self.value),
            "slider": ends and {"range": ends, "is_own": self.has_own_range, "at": float(self.value)},
            "around": _around(self),
            "is_in_the_round": self.is_in_the_round,
        }


def others_of(document: Document) -> dict[str, str | bool]:
    """The params that are one text, or true or false."""
    return {name: x for name, x in edits.settable_in(document).items() if isinstance(x, str | bool)}


def other_to_json(name: str, value: str | bool) -> Json:
    is_truth = isinstance(value, bool)
    kind = "switch" if is_truth else "text"
    return {"name": name, "table": "", "label": name, "value": spelling(value, is_truth), "kind": kind}


def controls_of(document: Document) -> list[Control]:
    """A control for each number. Its slider has the range in the file, or else one that fits its table."""
    controls, values = [], edits.settable_in(document)
    ranges = read_ranges(Entry(document) / "params", document.data.get("params", {}))
    words = set(re.findall(r"\w+", str(document.data.get("round"))))
    for name, whole in values.items():
        numbers = dict(numbers_in(whole, (name,)))
        slides = _range(ranges.get(name), list(numbers.values()))
        controls += [Control(keys, x, slides, name in ranges, name in words) for keys, x in numbers.items()]
    return controls


def changed(source: HeldGame, name: str, typed: str) -> HeldGame:
    """The game with this value in place of the one called `name`, and all else as it was written."""
    document = source.document()
    keys, value = _setting(document, name, typed)
    values = replaced(edits.settable_in(document), keys, value)
    saved = edits.rewritten(document, _without_other_pays(values, document, keys[0]))
    return source.model_copy(update={"text": plain_text(saved.decode())})


def _setting(document: Document, name: str, typed: str) -> tuple[ParamPath, Value]:
    """Where a control's value is, and what was typed as a value of that kind."""
    if (old := others_of(document).get(name)) is not None:
        return (name,), typed == "true" if isinstance(old, bool) else typed
    control = next((control for control in controls_of(document) if control.name == name), None)
    if control is None:
        raise UsageError(f"the game has no number called {name}")
    if (number := number_of(typed.strip())) is None:
        raise UsageError("this is not a number", "Write one such as 12, 1,000, 0.25, 1/3 or 2%.")
    return control.keys, tidy(number)


def _without_other_pays(values: Mapping[str, object], document: Document, name: object) -> Json:
    """`values` less every table of pays but `name`, so that pays which name a param go on following it."""
    pays = edits.pay_tables_in(document)
    return {key: value for key, value in values.items() if key == name or key not in pays}


def written(number: Number) -> str:
    """Exactly, as a user would type it."""
    return decimal_text(number, _PLACES) or number_text(number)


def _range(given: Range | None, numbers: list[Number]) -> Range | None:
    ends = [given.low, given.high] if given else []
    size = max(map(magnitude, ends or numbers), default=Fraction(0)) or Fraction(5)
    if size < Fraction(1, _SLIDES_UP_TO) or max(map(magnitude, [size, *numbers])) > _SLIDES_UP_TO:
        return None
    reach = 1 if size < 1 and not given else _rounded_up(2 * max(size, Fraction(5 * _are_whole(numbers))))
    step = Fraction(10) ** math.floor(math.log10(reach / _SLIDER_STEPS))
    step = max(step, Fraction(1)) if _are_whole([*numbers, *ends]) else step
    if given:
        return Range(given.low, given.high, min(given.step or step, _SLIDES_UP_TO))
    return Range(-reach if min(numbers, default=0) < 0 else 0, reach, step)


def _are_whole(numbers: list[Number]) -> bool:
    return all(number.denominator == 1 for number in numbers)


def _rounded_up(number: Number) -> Number:
    """To 1, 2 or 5 times a power of ten."""
    power = Fraction(10) ** math.floor(math.log10(number))
    return next(times * power for times in (1, 2, 5, 10) if times * power >= number)


def _around(control: Control) -> str:
    """The values that a surface starts with: from a half to one and a half times the number.

    They stay within its slider, and small whole numbers stay whole.
    """
    value, reach = control.value, control.range
    low, high = sorted([value / Fraction(2), value * Fraction(3, 2)]) if value else (0, 8)
    if is_count := value.denominator == 1 and high - low < _SURFACE_POINTS:
        low = math.ceil(low)
        high = max(math.floor(high), low + 4)
    if reach and reach.low <= value <= reach.high:
        low, high = max(low, reach.low), min(high, reach.high)
    return f"{written(low)}..{written(high)}{'' if is_count else f':{_SURFACE_POINTS}'}"
