"""Finding any one figure of `analyze` or `forecast` by its name, with no more work than it takes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from decimal import localcontext
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple

from oddsmith.analysis.choosing import one_wager, select_wagers
from oddsmith.analysis.forecasts.planning import plan_of
from oddsmith.analysis.forecasts.results import SECTIONS
from oddsmith.analysis.forecasts.sections import Sections
from oddsmith.analysis.measures import analyze_measure
from oddsmith.analysis.records import Computed, Record
from oddsmith.analysis.results import MeasureResult, WagerResult
from oddsmith.analysis.rows import Row
from oddsmith.analysis.wagers import analyze_wager, count_nets
from oddsmith.errors import UsageError, listed, suggest
from oddsmith.exact.engine import Engine
from oddsmith.forecasting.outlooks import LEVELS
from oddsmith.limits import meter
from oddsmith.model.game import Game, Play, program_of
from oddsmith.numerics.estimates import WIDE, Known
from oddsmith.probability.distribution import Distribution
from oddsmith.probability.figures import Approximate, Missing

_EXAMPLES = "For example: player.p_ahead, house.p_loses, wagers.NAME.house_edge or measures.NAME.mean."
_FROM_THE_PLAYER = {
    "mean_net": "mean_net",
    "p_all_players_lose": "p_behind",
    "p_any_beats_pool": "p_beats_pool",
}
"""The house's figures that follow from one of the player's."""


class UnknownFigureError(UsageError):
    """The name is wrong, and would be at every point."""


@dataclass(frozen=True)
class Wanted:
    """A figure's name, taken apart."""

    section: str
    """One of a forecast's, or "wagers", "measures" or "error_bound"."""
    owner: str | None
    """The wager or measure that it is of."""
    keys: tuple[str, ...]

    @property
    def is_of_one_round(self) -> bool:
        return self.section in ("wagers", "measures")


def wanted_by(show: str, game: Game, chosen: Sequence[str], warnings: list[str]) -> Wanted:
    """The keys of the JSON, joined by dots. A wager's figure needs no more than its own name."""
    program, (section, _, rest) = program_of(game), show.partition(".")
    owners: Mapping[str, object] = program.wagers if section == "wagers" else program.measures
    if section in ("wagers", "measures"):
        owner = max((name for name in owners if f"{rest}.".startswith(f"{name}.")), key=len, default=None)
        if owner is None:
            hint = suggest(rest.split(".")[0], owners, f"It has {listed(owners) or 'none'}.")
            raise UsageError(f'"{show}" names none of the game\'s {section}', hint)
        if rest == owner:
            raise UsageError(f'"{show}" is not a number', _EXAMPLES)
        select_wagers(program, chosen)
        return Wanted(section, owner, tuple(rest[len(owner) + 1 :].split(".")))
    if section in _names(WagerResult):
        return Wanted("wagers", one_wager(program, chosen, warnings), tuple(show.split(".")))
    known = ["error_bound", *(f"{name}.{key}" for name, kind in SECTIONS.items() for key in _keys(kind))]
    if show not in known:
        endings = [name for name in known if name.endswith(f".{show}")]
        hint = f"Did you mean {listed(endings, 'or')}?" if endings else _EXAMPLES
        raise UsageError(
            f'there is no figure "{show}"',
            hint if endings else suggest(show, [*known, *_names(WagerResult)], hint),
        )
    return Wanted(section, one_wager(program, chosen, warnings), (rest,))


def _names(kind: Any) -> list[str]:
    return [own.name for own in fields(kind) if own.name != "notes"]


def _keys(kind: type[Record]) -> list[str]:
    levels = [f".{level}" for level in LEVELS]
    return [name + end for name in _names(kind) for end in (levels if name.endswith("quantiles") else [""])]


class Found(NamedTuple):
    figure: Computed
    note: str
    unrounded: Known | None = None
    """A forecast's figure before it is made a float."""


class Finder:
    """One figure of one game. A round is counted once, however many ways it is then played."""

    def __init__(self, game: Game, wanted: Wanted) -> None:
        self._program, self._wanted = program_of(game), wanted
        self._warnings: list[str] = []
        self.play = self._program.play
        owners = self._program.measures if wanted.section == "measures" else self._program.wagers
        if wanted.owner not in owners:
            raise UsageError(f'the game has no "{wanted.owner}" here')
        self._owner = str(wanted.owner)

    @cached_property
    def _round(self) -> WagerResult | MeasureResult:
        engine = Engine(self._program.round)
        if self._wanted.section == "measures":
            return analyze_measure(self._program.measures[self._owner], engine, None)
        return analyze_wager(self._program.wagers[self._owner], engine, None)[0]

    @cached_property
    def _net(self) -> Distribution:
        return count_nets(self._program, [self._owner], self._warnings)[self._owner]

    @property
    def expected_value(self) -> Fraction | Approximate | None:
        if self._wanted.is_of_one_round:
            return self._round.expected_value if isinstance(self._round, WagerResult) else None
        return None if isinstance(self._net.mean, Missing) else self._net.mean

    def figure(self, play: Play, warnings: list[str], *, exact: bool) -> Found:
        section, keys = self._wanted.section, self._wanted.keys
        if self._wanted.is_of_one_round:
            return Found(*_inside(self._round, keys))
        with localcontext(WIDE):
            sections = self._sections(play, warnings, exact)
            if section == "error_bound":
                return Found(sections.error_bound(), "")
            if isinstance(figures := sections.figures(section, keys[0]), Missing):
                return Found(None, figures.reason)
            made, own = sections.public(section, figures), figures[keys[0]]
        return Found(made[keys[0]], made["notes"].get(keys[0], ""), None if isinstance(own, Missing) else own)

    def fraction(self, play: Play) -> Fraction | None:
        """A forecast's figure exactly, if it can be had."""
        section, key = self._wanted.section, self._wanted.keys[0]
        if section not in SECTIONS:
            return None
        source = _FROM_THE_PLAYER.get(key) if section == "house" else None
        for exact in (False, True):
            with localcontext(WIDE):
                figures = self._sections(play, [], exact).figures(
                    "player" if source else section, source or key
                )
            if not isinstance(figures, Missing) and isinstance(found := figures[source or key], Fraction):
                return _of_the_house(key, found, play.players or 1) if source else found
        return None

    def _sections(self, play: Play, warnings: list[str], exact: bool) -> Sections:
        net, stake = self._net, self._program.wagers[self._owner].stake
        warnings += self._warnings
        return Sections(plan_of(net, stake, play, warnings), exact=exact)


def _of_the_house(key: str, own: Fraction, players: int) -> Fraction:
    if key == "mean_net":
        return -players * own
    meter().spend(players * (own.denominator.bit_length() - 1) * 10)
    return own**players if key == "p_all_players_lose" else 1 - (1 - own) ** players


def _inside(whole: Record, keys: Sequence[str]) -> tuple[Computed, str]:
    found: Any = whole
    for key in keys:
        owner = found
        if isinstance(owner, Record | Row | Mapping):
            known = list(owner) if isinstance(owner, Mapping) else _names(type(owner))
            if key not in known:
                hint = suggest(key, known, f"Choose {listed(known, 'or', 40)}.")
                raise UnknownFigureError(f'there is no figure "{key}"', hint)
            found = owner[key] if isinstance(owner, Mapping) else getattr(owner, key)
        elif isinstance(owner, Sequence) and key.lstrip("-").isdecimal():
            if not -len(owner) <= int(key) < len(owner):
                raise UsageError(f"there is no row {key}", f"The {len(owner):,} rows count from 0.")
            found = owner[int(key)]
        else:
            raise UnknownFigureError(f'there is no figure "{key}" in "{".".join(keys)}"', _EXAMPLES)
    if not isinstance(found, int | float | Fraction | Approximate | None):
        raise UnknownFigureError(f'"{".".join(keys)}" is not a number', _EXAMPLES)
    return found, getattr(owner, "notes", {}).get(keys[-1], "")
