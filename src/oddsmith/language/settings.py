"""Reading a setting in the light of the value that it replaces."""

import re
from typing import Any

from oddsmith.errors import UsageError
from oddsmith.language.document import Entry
from oddsmith.language.literals import TRUTHS, ungrouped
from oddsmith.model.values import Value, brief
from oddsmith.probability.numbers import is_number

_WITH_COMMAS = re.compile(r"[+-]?[\d.]*(?:,[\d.]*)+%?")


def fitted(path: str, old: Value, new: Value) -> Value:
    """`new` as the same kind of value as `old`, if it spells one, as "True" and "1,000" do."""
    if not is_number(old):
        return new
    if isinstance(new, str):
        if new.casefold() in (TRUTHS if isinstance(old, bool) else ("true", "false")):
            new = TRUTHS[new.casefold()]
        elif isinstance(new := ungrouped(new), str) and _WITH_COMMAS.fullmatch(new):
            raise UsageError(
                f"{path} is a number, and the commas of {new} do not mark thousands",
                "Write 1.5 with a point, and a thousand as 1000 or 1,000.",
            )
    if new is True and old not in (0, 1):
        raise UsageError(f"{path} must be a number, not true", f"Give one, as in {path}={brief(old)}.")
    return new


def check_percent(path: str, written: Entry, raw: Any) -> None:
    """Refuse 5 for a param that the game writes as "2%". `raw` is the new value, as it was typed."""
    old = written.nearest("value").value
    if not isinstance(old, str) or not old.endswith("%") or not is_number(share := ungrouped(old)):
        return
    if "%" not in str(raw) and is_number(new := ungrouped(str(raw))) and abs(share) <= 1 < abs(new):
        raise UsageError(
            f"{path} is {old} in the game, and {raw} would be {brief(100 * new)}%",
            f"Write {raw}%, or {brief(100 * new)}% if you mean that.",
        )
