"""The options that commands share."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Annotated, TypeAlias

from cyclopts import Parameter

import oddsmith
from oddsmith.errors import UsageError, listed, suggest
from oddsmith.language.edits import inputs_of
from oddsmith.language.literals import count_of
from oddsmith.language.loader import source_of
from oddsmith.language.params import parse_setting
from oddsmith.limits import Limits
from oddsmith.presentation.answers import check_table
from oddsmith.presentation.charts.chart import check_plot

GameName: TypeAlias = Annotated[str, Parameter(help="A game file, or the name of a bundled game.")]
Settings: TypeAlias = Annotated[
    tuple[str, ...],
    Parameter(name="--set", help="Replace a param, as name=value. A dot reaches inside a table. Repeats."),
]
StrategyName: TypeAlias = Annotated[
    str | None, Parameter(help="Make the choices by this one of the file's strategies, in place of the best.")
]
Fresh: TypeAlias = Annotated[bool, Parameter(help="Start every round from the game's starting state.")]
Wagers: TypeAlias = Annotated[
    tuple[str, ...], Parameter(help="Only this wager, or family of wagers. Repeats.")
]
Bets: TypeAlias = Annotated[
    tuple[str, ...],
    Parameter(help="A wager and the money on it, as in red=5. Repeat it for several at once."),
]
OutOf: TypeAlias = Annotated[str | None, Parameter(help="Count ways in this many rounds.")]
Exact: TypeAlias = Annotated[bool, Parameter(help="Give every fraction, however long.")]
AsJson: TypeAlias = Annotated[bool, Parameter(help="Print one JSON object.")]
Force: TypeAlias = Annotated[
    bool, Parameter(help="Replace a .toml, .csv or .xlsx file that is already there.")
]
RaisedLimits: TypeAlias = Annotated[
    tuple[str, ...], Parameter(help="Change a limit, as in states=5e6. Repeats.")
]


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Output:
    json: AsJson = False
    csv: Annotated[str | None, Parameter(help="Print the table of this name as CSV.")] = None

    def check(self, tables: Sequence[str]) -> None:
        """Refuse clashing options, or a table that is not one of `tables`. Call it before the work."""
        if self.json and self.csv is not None:
            raise UsageError("--json and --csv cannot be used together", "Choose one.")
        if self.csv is not None:
            check_table(self.csv, tables)


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Drawing:
    plot: Annotated[
        Path | None, Parameter(help="Draw a chart: .png, .svg, .pdf or an interactive .html.")
    ] = None
    chart: Annotated[str | None, Parameter(help="Which chart to draw.")] = None

    def check(self, charts: Sequence[str], game: oddsmith.Game | None = None) -> None:
        check_plot(self.plot, self.chart, charts, inputs_of(game) if game else ())
        if self.chart is not None and self.plot is None:
            raise UsageError("--chart needs a file to draw in", "Add one, as in --plot chart.png.")


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Playing:
    """The options of play over many rounds. Each defaults to the file's [play]."""

    wager: Annotated[tuple[str, ...], Parameter(help="The wager to play.")] = ()
    bet: Bets = ()
    rounds: Annotated[str | None, Parameter(help="How many, or inf. 100 unless the file says.")] = None
    players: Annotated[str | None, Parameter(help="How many play, each with draws of their own.")] = None
    bankroll: Annotated[str | None, Parameter(help="What each player starts with, or none for credit.")] = (
        None
    )
    staking: Annotated[
        str | None,
        Parameter(help='A name, such as martingale or dalembert, a share such as 25%, or "50% kelly".'),
    ] = None
    max_bet: Annotated[str | None, Parameter(help="The table limit, as money.")] = None
    target: Annotated[
        str | None, Parameter(help="Stop at this wealth, or at this net if there is no bankroll.")
    ] = None
    stop: Annotated[
        tuple[str, ...] | None, Parameter(help='End a play once this holds: "net <= -20". Repeats.')
    ] = None
    track: Annotated[
        tuple[str, ...] | None,
        Parameter(help="Describe this at the end of a play: played, wagered, drawdown. Repeats."),
    ] = None


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Running:
    """How a simulation is run."""

    repeats: Annotated[str | None, Parameter(help="How many times the whole table of players plays.")] = None
    seed: Annotated[str | None, Parameter(help="A whole number that fixes every draw.")] = None
    threads: Annotated[str | None, Parameter(help="How many to use. One for each core unless given.")] = None
    scheduler: Annotated[str | None, Parameter(help="Play on the Dask cluster at this address.")] = None
    paths: Annotated[Path | None, Parameter(help="Save each player's money after every round, as CSV.")] = (
        None
    )
    force: Force = False


@Parameter(name="*")
@dataclass(frozen=True, kw_only=True)
class Sampling:
    """How a game is sampled, if it is too large to count."""

    sample: Annotated[str | None, Parameter(help="The rounds to sample, if the game cannot be counted.")] = (
        None
    )
    seed: Annotated[str | None, Parameter(help="A whole number that fixes the sample.")] = None


FOR_PEOPLE, NO_CHART, AS_IN_THE_FILE, ANY_SAMPLE = Output(), Drawing(), Playing(), Sampling()


def loaded(
    game: str,
    settings: Sequence[str],
    limits: Sequence[str],
    strategy: str | None = None,
    fresh: bool = False,
) -> oddsmith.Game:
    changes = dict(map(parse_setting, settings))
    found = oddsmith.load(game, set=changes, strategy=strategy, limits=limits_of(limits))
    return source_of(found).afresh() if fresh else found


def limits_of(changes: Sequence[str]) -> Limits:
    names = [field.name for field in fields(Limits)]
    sizes = {}
    for change in changes:
        name, _, size = change.partition("=")
        if name not in names:
            raise UsageError(
                f'there is no limit "{name}"',
                suggest(name, names, f"The limits are {listed(names, most=99)}."),
            )
        sizes[name] = count_of(size, f"the limit {name}")
    return Limits(**sizes)
