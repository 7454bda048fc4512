"""Computing any one figure of `analyze` or `forecast`, given its name, with no more work than it takes.

The name is the figure's path in that command's JSON, such as "player.p_ahead" or "wagers.six.house_edge".
`figure_path` parses it, and a `FigureFinder` computes just the wager, measure or section that holds it.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, fields, replace
from decimal import localcontext
from fractions import Fraction
from functools import cached_property, partial
from typing import Any, NamedTuple

from oddsmith.errors import UsageError, listed, suggest
from oddsmith.exact.state.long_run import engine_of
from oddsmith.forecasting.outlooks import LEVELS
from oddsmith.limits import meter
from oddsmith.model.game import Game, Play, Program, Wager, program_of
from oddsmith.model.round_tables import RoundTable
from oddsmith.presentation.bounds import is_wide
from oddsmith.presentation.json_form import BESIDE
from oddsmith.presentation.records import Computed, Record, record_fields
from oddsmith.presentation.rows import Rows, distribution_of
from oddsmith.probability.distribution import Distribution, Share
from oddsmith.probability.figures import Approximate, Missing
from oddsmith.probability.floats.estimates import Known
from oddsmith.probability.numbers import WIDE
from oddsmith.questions.analyze.measures import analyze_measure
from oddsmith.questions.analyze.results import MeasureResult, WagerResult
from oddsmith.questions.analyze.slots.method import analyze_slot, reels_of, spin_of
from oddsmith.questions.analyze.slots.results import ReelsResult, SlotResult
from oddsmith.questions.analyze.wagers import analyze_wager
from oddsmith.questions.forecast.plans import plan_of
from oddsmith.questions.forecast.results import SECTIONS, TrackResult
from oddsmith.questions.forecast.rounds import counted_round, names_read
from oddsmith.questions.forecast.sections import Sections
from oddsmith.questions.forecast.tracks import track_result
from oddsmith.questions.nets.counts import count_wagers
from oddsmith.questions.nets.idle_rules import LiveRules
from oddsmith.questions.options import number_of
from oddsmith.questions.sweep.figure_names import TRACK_FIGURE
from oddsmith.questions.wager_choice import one_wager, select_wagers

_EXAMPLES = "For example: player.p_ahead, house.p_loses, wagers.NAME.house_edge or measures.NAME.mean."
_OF_A_TRACK = (
    "For example: tracks.played.mean, tracks.drawdown.quantiles.0.95 or tracks.net.distribution.at_least.5."
)
_OF_ONE_ROUND = ("wagers", "measures", "slots", "reels")
_FROM_THE_PLAYER = {
    "mean_net": "mean_net",
    "p_all_players_lose": "p_behind",
    "p_any_beats_pool": "p_beats_pool",
}
"""The house's figures that follow from one of the player's."""
_BY_VALUE: dict[str, Callable[[Distribution, Fraction], Share]] = {
    "probability": Distribution.at,
    "at_least": partial(Distribution.above, inclusive=True),
    "at_most": partial(Distribution.below, inclusive=True),
}


class UnknownFigureError(UsageError):
    """The figure's name is wrong. That is so at every point, so it ends the sweep."""


@dataclass(frozen=True)
class FigurePath:
    """A figure's name, taken apart."""

    section: str
    """A section of a forecast, one of `_OF_ONE_ROUND`, "tracks" or "error_bound"."""
    owner: str | None
    """The wager, measure or set of reels that the figure belongs to."""
    keys: tuple[str, ...]
    among: tuple[str, ...] = ()
    """The wagers that were chosen, which settle the stake that a set of reels is held against."""

    @property
    def is_of_one_round(self) -> bool:
        return self.section in _OF_ONE_ROUND

    @property
    def wager(self) -> str | None:
        return None if self.section in ("measures", "reels") else self.owner


def figure_path(show: str, game: Game, chosen: Sequence[str], warnings: list[str]) -> FigurePath:
    """Parse a figure's name: the keys of the JSON, joined by dots.

    A figure of a wager or a slot may be named alone, as in "house_edge". It is then of the chosen wager.
    """
    program, (section, _, rest) = program_of(game), show.partition(".")
    if section in _OF_ONE_ROUND:
        owner = _owner_in(show, _owners(program, section))
        select_wagers(program, chosen)
        return FigurePath(section, owner, tuple(rest[len(owner) + 1 :].split(".")), tuple(chosen))
    if section == "tracks":
        if not (found := TRACK_FIGURE.fullmatch(show)):
            raise UsageError(f'there is no figure "{show}"', _OF_A_TRACK)
        figure = ("quantiles", found[2].partition(".")[2]) if "quantiles" in found[2] else found[2].split(".")
        return FigurePath(section, one_wager(program, chosen, warnings), (found[1], *figure))
    if section in _names(WagerResult):
        return FigurePath("wagers", one_wager(program, chosen, warnings), tuple(show.split(".")))
    if section in _names(SlotResult):
        if not reels_of(program, wager := one_wager(program, chosen, warnings)):
            raise UsageError(f'"{show}" is a figure of a slot, and the wager "{wager}" depends on no spin')
        return FigurePath("slots", wager, tuple(show.split(".")))
    known = ["error_bound", *(f"{name}.{key}" for name, kind in SECTIONS.items() for key in _keys(kind))]
    if show not in known:
        of_reels = [f"reels.{name}.{key}" for name in program.reels for key in _names(ReelsResult)]
        known += [*of_reels, *_names(SlotResult)] if program.reels else []
        endings = [name for name in known if name.endswith(f".{show}")]
        endings += [f"measures.{show}.mean"] if show in program.measures else []
        hint = f"Did you mean {listed(endings, 'or')}?" if endings else _EXAMPLES
        raise UsageError(
            f'there is no figure "{show}"',
            hint if endings else suggest(show, [*known, *_names(WagerResult)], hint),
        )
    return FigurePath(section, one_wager(program, chosen, warnings), (rest,))


def _owners(program: Program, section: str) -> Collection[str]:
    """The wagers, measures or sets of reels that a section can have figures of."""
    if section == "slots":
        return [name for name in program.wagers if reels_of(program, name)]
    return (
        program.measures if section == "measures" else program.reels if section == "reels" else program.wagers
    )


def _owner_in(show: str, owners: Collection[str]) -> str:
    """The owner that `show` names. A name may hold dots, so the longest that fits is taken."""
    section, _, rest = show.partition(".")
    owner = max((name for name in owners if f"{rest}.".startswith(f"{name}.")), key=len, default=None)
    if owner is None:
        hint = suggest(rest.split(".")[0], owners, f"It has {listed(owners) or 'none'}.")
        raise UsageError(f'"{show}" names none of the game\'s {section}', hint)
    if rest == owner:
        raise UsageError(f'"{show}" is not a number', _EXAMPLES)
    return owner


def _names(kind: Any) -> list[str]:
    """The names of the fields of a type of result, less its notes and bounds."""
    return [own.name for own in fields(kind) if own.name not in BESIDE]


def _keys(kind: type[Record]) -> list[str]:
    """The figures of a section of a forecast, with one for each level of its quantiles."""
    levels = [f".{level}" for level in LEVELS]
    return [name + end for name in _names(kind) for end in (levels if name.endswith("quantiles") else [""])]


class FoundFigure(NamedTuple):
    """A computed figure, with its note if it has one."""

    figure: Computed
    """It is a `Rough` if it is known too roughly to use."""
    note: str
    unrounded: Known | None = None
    """A forecast's figure before it is made a float."""


class FigureFinder:
    """Computes one figure of one game. The round is counted once, however many ways it is then played.

    `check` is called with the game and the rules that can apply, once a wager has been counted.
    `others` are more figures of the same wager, measure or reels, which are to be had from the same count.
    """

    def __init__(
        self,
        game: Game,
        path: FigurePath,
        check: Callable[[Game, LiveRules], None],
        others: Sequence[FigurePath] = (),
    ) -> None:
        self._program, self._path, self._paths = program_of(game), path, (path, *others)
        self._check = partial(check, game)
        self._warnings: list[str] = []
        self._tables: dict[frozenset[str], tuple[Distribution, RoundTable | None]] = {}
        self.play = self._program.play
        if path.owner not in _owners(self._program, path.section):
            raise UsageError(f'the game has no "{path.owner}" here')
        self._owner = str(path.owner)

    @cached_property
    def _round(self) -> WagerResult | MeasureResult | ReelsResult:
        if self._path.section == "reels":
            return spin_of(self._program, self._owner, select_wagers(self._program, self._path.among))
        engine = engine_of(self._program)
        if self._path.section == "measures":
            return analyze_measure(self._program.measures[self._owner], engine, None)
        figures, applied = analyze_wager(self._wager_to_count(), engine, None)
        self._check({self._owner: applied})
        return figures

    def _wager_to_count(self) -> Wager:
        """The wager without the parts that are not asked about, since each takes a count of its own."""
        wager = self._program.wagers[self._owner]
        named = {".".join(path.keys[1:-1]) for path in self._paths if path.keys[0] == "parts"}
        if not named <= wager.parts.keys():
            return wager
        return replace(wager, parts={name: part for name, part in wager.parts.items() if name in named})

    @cached_property
    def _net(self) -> Distribution:
        nets, applied = count_wagers(self._program, [self._owner], self._warnings)
        self._check(applied)
        return nets[self._owner]

    @property
    def expected_value(self) -> Fraction | Approximate | None:
        """The wager's mean net in one round, if the figure is of a wager and that mean is known."""
        if self._path.is_of_one_round:
            return self._round.expected_value if isinstance(self._round, WagerResult) else None
        if self._program.state:
            return None
        mean = self._net.mean
        return None if isinstance(mean, Missing) or is_wide(mean) else mean

    def figure(
        self, play: Play, warnings: list[str], *, exact: bool, path: FigurePath | None = None
    ) -> FoundFigure:
        """The figure when the game is played as `play` says. A figure of one round ignores that.

        `path` is one of the `others`, to find in its place.
        """
        section, keys = (path or self._path).section, (path or self._path).keys
        if section == "slots" and isinstance(self._round, WagerResult):
            return FoundFigure(*_inside(analyze_slot(self._round), keys))
        if self._path.is_of_one_round:
            return FoundFigure(*_inside(self._round, keys))
        with localcontext(WIDE):
            sections = self._sections(play, warnings, exact)
            if section == "tracks":
                return _of_a_track(track_result(sections.outlook, play.tracks[keys[0]]), keys[1:])
            if section == "error_bound":
                return FoundFigure(sections.error_bound(), "")
            if isinstance(figures := sections.figures(section, keys[0]), Missing):
                return FoundFigure(None, figures.reason)
            made, own = sections.public(section, figures), figures[keys[0]]
        made |= {name: ends.figure for name, ends in made["bounds"].items()}
        return FoundFigure(
            made[keys[0]], made["notes"].get(keys[0], ""), None if isinstance(own, Missing) else own
        )

    def fraction(self, play: Play) -> Fraction | None:
        """A forecast's figure exactly, if it can be had."""
        section, key = self._path.section, self._path.keys[0]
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
        wager = self._program.wagers[self._owner]
        self._program.state.check_players(play.players or 1)
        if (reads := names_read(play)) not in self._tables:
            self._tables[reads] = counted_round(self._program, wager, play, lambda: self._net)
        warnings += self._warnings
        net, table = self._tables[reads]
        return Sections(plan_of(net, wager.stake, play, warnings, table), exact=exact)


def _of_a_track(track: TrackResult, keys: Sequence[str]) -> FoundFigure:
    if (name := ".".join(keys)) in track.bounds:
        return FoundFigure(track.bounds[name].figure, track.notes[name])
    if note := track.notes.get(name) or track.notes.get(keys[0]):
        return FoundFigure(None, note)
    return FoundFigure(*_inside(track, keys))


def _of_the_house(key: str, own: Fraction, players: int) -> Fraction:
    """One of `_FROM_THE_PLAYER`, from one player's `own` figure. The players are independent."""
    if key == "mean_net":
        return -players * own
    meter().spend(players * (own.denominator.bit_length() - 1) * 10)
    return own**players if key == "p_all_players_lose" else 1 - (1 - own) ** players


def _chance_of(values: Distribution, key: str, written: str) -> Computed:
    """The chance of exactly, at least or at most a value.

    It is looked up by value and not by row, since a value's row may move with the params, or not be there.
    """
    if (value := number_of(written)) is None:
        raise UnknownFigureError(f'"{written}" is not a number', f"For example: distribution.{key}.7.")
    made = record_fields(**{key: values.probability(_BY_VALUE[key](values, value))})
    figure: Computed = made["bounds"][key].figure if made["bounds"] else made[key]
    return figure


def _inside(whole: Record, keys: Sequence[str]) -> tuple[Computed, str]:
    """The figure and its note, found by following `keys` through records, tables and rows."""
    found: Any = whole
    for position, key in enumerate(keys):
        owner = found
        if isinstance(owner, Rows) and key in _BY_VALUE and keys[position + 1 :]:
            return _chance_of(distribution_of(owner), key, ".".join(keys[position + 1 :])), ""
        if isinstance(owner, Record | Mapping):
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
    if isinstance(owner, Record) and keys[-1] in owner.bounds:
        found = owner.bounds[keys[-1]].figure
    return found, getattr(owner, "notes", {}).get(keys[-1], "")
