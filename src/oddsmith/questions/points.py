"""A point is a value for each varied name. `sweep` and `analyze --vary` name and limit theirs alike."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress

from oddsmith.errors import GameError, listed
from oddsmith.language.params import holds, keys_to
from oddsmith.limits import meter
from oddsmith.model.game import Game, program_of
from oddsmith.model.values import Value, spelling
from oddsmith.presentation.numbers import clipped, counted, decimal
from oddsmith.probability.numbers import decimal_text, is_number
from oddsmith.questions.analyze.added_keys import check_added_keys
from oddsmith.questions.ranges import Varied

_ALL_POINTS = 10
"""All the points together get this many times the limit on steps."""
_MOST_PLACES = 12
_MOST_WARNINGS = 5


def budget_of_a_point() -> AbstractContextManager[None]:
    """Give the work inside the limit on steps to itself, unless the points before it have used too many."""
    if meter().steps > _ALL_POINTS * meter().limits.steps:
        raise meter().refusal("steps", "the points before this one took ten times the steps")
    return meter().anew()


@contextmanager
def expect_points(others: int, what: str) -> Iterator[None]:
    """Refuse after the point inside, if so many `others` as costly as it would take too many steps."""
    start = meter().steps
    yield
    if meter().steps + others * (meter().steps - start) > _ALL_POINTS * meter().limits.steps:
        raise meter().refusal("steps", f"{what} would take over ten times the steps")


def check_key(game: Game, param: Varied) -> None:
    """Refuse to vary a key that the game lacks and never looks up."""
    program = program_of(game)
    if not holds(program.settable, keys_to(program.settable, param.name)):
        with suppress(GameError):  # A value that the game refuses is reported at its own point.
            check_added_keys(program.reload({param.name: param.values[0]}))


def first_warnings(game: Game, warnings: Sequence[str]) -> list[str]:
    """The game's own warnings, which come first, a few of those from its points, and a count of the rest."""
    most = len(game.warnings) + _MOST_WARNINGS
    if (more := len(warnings) - most) <= 0:
        return list(warnings)
    return [
        *warnings[:most],
        f"this leaves out {counted(more, 'more warning')}. Vary fewer values to see all.",
    ]


def label(value: Value) -> str:
    """A varied value as text. A short decimal is given in full, so that close values can be told apart."""
    if isinstance(value, bool) or not is_number(value):
        return clipped(spelling(value, isinstance(value, bool)))
    return decimal(value, digits=5, places=_MOST_PLACES if decimal_text(value, _MOST_PLACES) else 2)


def point_text(at: Mapping[str, Value]) -> str:
    """A point in words: "dice = 2 and sides = 6"."""
    return listed(f"{name} = {label(value)}" for name, value in at.items())
