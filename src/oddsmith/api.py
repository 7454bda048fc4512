"""The functions of the public API.

Most import their work when they are called, so that a command pays only for its own.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from typing import TYPE_CHECKING, Any, TypeAlias, overload

from oddsmith import catalog, files
from oddsmith.advice import Option, Text
from oddsmith.errors import GameError, UsageError, keeping, pointing_at
from oddsmith.language import document, edits
from oddsmith.language.document import Document, Entry
from oddsmith.language.goals import means_param
from oddsmith.language.literals import count_of, scalar, totalling_one, with_dicts
from oddsmith.language.loader import build, source_of
from oddsmith.limits import Limits, metered
from oddsmith.model.game import Game
from oddsmith.model.values import brief
from oddsmith.probability.numbers import is_number
from oddsmith.questions.analyze.added_keys import check_added_keys
from oddsmith.questions.analyze.answer import Analysis
from oddsmith.questions.analyze.method import analyze_only, analyze_round
from oddsmith.questions.analyze.removal import Removal, with_removal
from oddsmith.questions.knowledge import suggesting_other_ways
from oddsmith.questions.options import PlayOptions, Texts, Written
from oddsmith.questions.wager_choice import Bets, with_bets

if TYPE_CHECKING:
    from _typeshed import SupportsItems

    from oddsmith.questions.audit.answer import Audit
    from oddsmith.questions.audit.options import LogSource
    from oddsmith.questions.calibrate.answer import Calibration
    from oddsmith.questions.compare.answer import Comparison
    from oddsmith.questions.design.answer import Design
    from oddsmith.questions.forecast.answer import Forecast
    from oddsmith.questions.odds.answer import Market
    from oddsmith.questions.ranges import Vary
    from oddsmith.questions.report.answer import Report
    from oddsmith.questions.side_by_side.answer import SideBySide
    from oddsmith.questions.simulate.answer import Simulation
    from oddsmith.questions.solve.answer import Solution
    from oddsmith.questions.strategy.answer import Strategy
    from oddsmith.questions.sweep.answer import Sweep

GameSource: TypeAlias = str | PathLike[str] | Mapping[str, Any]


def load(
    game: GameSource,
    /,
    *,
    set: Mapping[str, Any] | None = None,
    strategy: Any = None,
    fresh: Any = None,
    limits: Limits | None = None,
    **params: Any,
) -> Game:
    """Read and check a game: the name of a bundled one, a path, or a dict shaped like the file.

    Keywords replace params. So does `set`, where a dot in a name reaches inside a table or list.
    `strategy` names one of the file's `[strategies]`, by which its choices are then made.
    `fresh` starts every round from the starting state, so that the game remembers nothing.
    `limits` hold for the loading, and for every question that is later asked of the game.

    >>> load("die-stall", prize=60).params
    {'price': 10, 'prize': 60}
    """
    with metered(limits or Limits()):
        if isinstance(game, Mapping):
            source = Document("game", with_dicts(game, Entry(Document("game", {}))))
        elif isinstance(game, str | PathLike):
            source = document.read(*catalog.find(game))
        else:
            raise UsageError(
                f"cannot load a game from a {type(game).__name__}", "Give a name, a path or a dict."
            )
        if strategy is not None and means_param(source, "strategy", strategy):
            params["strategy"], strategy = strategy, None
        if fresh is not None and means_param(source, "fresh"):
            params["fresh"], fresh = fresh, None
        settings = with_dicts({**params, **(set or {})}, Entry(Document("the setting", {})))
        return check_added_keys(build(source, settings, strategy, fresh=bool(fresh)))


def bet(nets: SupportsItems[Any, Any], stake: Any = 1, *, currency: str = "") -> Game:
    """A game with one wager, "bet", from each net result and its chance: `{40: "1/6", -10: "5/6"}`.

    `nets` may be anything with `.items()`, such as a Series. Whole numbers are counts, and floats that total
    within 1e-9 of 1 are rescaled.

    >>> analyze(bet({40: "1/6", -10: "5/6"}, stake=10)).wagers["bet"].house_edge
    Fraction(1, 6)
    """
    with metered(Limits()), pointing_at(entry := Entry(Document("bet", {}))):
        if not isinstance(given := with_dicts(nets, entry), dict):
            raise UsageError(f"cannot make a bet from a {type(nets).__name__}", "Give a dict or a Series.")
        chances = list(map(scalar, given.values()))
        for value in (value for value in (*map(scalar, given), *chances) if not is_number(value)):
            raise GameError(
                f"{brief(value)} is not a number", 'Write nets and chances as 40, 0.25, "1/6" or "2%".'
            )
        if sum(chances) <= 0 or any(chance.denominator > 1 for chance in chances):
            chances = totalling_one(chances, given.values())
        faces = dict(zip(given, chances, strict=True))
        wager = {"stake": stake, "pays": [{"by": "net", "net": "net"}]}
        game = {"name": "Bet", "currency": currency, "round": "net = roll(nets)", "wagers": {"bet": wager}}
        return build(Document("bet", game | {"equipment": {"nets": {"faces": faces}}}), {})


def games() -> tuple[str, ...]:
    """The names of the bundled games.

    >>> "craps" in games()
    True
    """
    return tuple(catalog.bundled())


@overload
def analyze(
    game: Game | GameSource,
    /,
    *,
    wager: str | Iterable[str] = (),
    bet: Bets = None,
    measure: str | Iterable[str] = (),
    vary: None = None,
    removal: str | None = None,
    out_of: int | float | str | None = None,
    exact: bool = False,
) -> Analysis: ...
@overload
def analyze(
    game: Game | GameSource,
    /,
    *,
    wager: str | Iterable[str] = (),
    bet: Bets = None,
    measure: str | Iterable[str] = (),
    vary: Vary,
    removal: str | None = None,
    out_of: int | float | str | None = None,
    exact: bool = False,
) -> SideBySide: ...
def analyze(
    game: Game | GameSource,
    /,
    *,
    wager: str | Iterable[str] = (),
    bet: Bets = None,
    measure: str | Iterable[str] = (),
    vary: Vary | None = None,
    removal: str | None = None,
    out_of: int | float | str | None = None,
    exact: bool = False,
) -> Analysis | SideBySide:
    """The exact figures of one round, for each wager and measure.

    `wager` picks wagers, or families of them, by name, and `measure` picks measures. `out_of` is the number
    of rounds that ways are counted in. `exact` gives every fraction in print and in JSON, however long.

    >>> analyze("craps").wagers["pass"].house_edge
    Fraction(7, 495)

    `bet` plays several wagers at once, as one called "bets". Whatever takes `wager` takes it.

    >>> analyze("roulette", bet={"red": 5, "straight_17": 1}).wagers["bets"].p_win
    Fraction(1, 2)

    `removal`, such as "shoe.rank" or "urn", adds the effect of dealing one item before the round.

    `vary` gives values for one or two params, as `sweep` takes them. The result has an analysis for each.

    >>> [each.analysis.measures["total"].mean for each in analyze("dice-sum", vary="dice=2,4").variants]
    [Fraction(7, 1), Fraction(14, 1)]
    """
    with _asking_of(game, wager, bet, exact=exact) as (game, wagers):
        measures = _names(measure)
        outcomes = None if out_of is None else count_of(out_of, "out-of")
        if vary is not None and removal is not None:
            both = Text(Option("vary"), " and ", Option("removal"), " cannot be used together")
            raise UsageError(both, "Ask for the effects of one variant at a time.")
        if vary is not None:
            from oddsmith.questions.side_by_side.method import analyze_variants

            return analyze_variants(game, vary, wagers, measures, outcomes, exact)
        removed = None if removal is None else Removal.of(game, str(removal))
        if measures:
            analysis = analyze_only(game, wagers, measures, outcomes, exact)
        else:
            analysis = analyze_round(game, wagers, outcomes, exact)
        return with_removal(analysis, removed) if removed else analysis


def dice(
    *notations: str,
    out: str | PathLike[str] | None = None,
    out_of: int | float | str | None = None,
    exact: bool = False,
    limits: Limits | None = None,
    force: bool = False,
) -> Analysis:
    """`analyze` for dice notation such as "4d6kh3".

    `out` saves the game that it stands for, and `force` lets that replace a file.

    >>> dice("4d6kh3").measures["4d6kh3"].mean
    Fraction(15869, 1296)
    """
    if not all(isinstance(each, str) for each in notations):
        raise UsageError("dice takes each notation as text", 'For example: dice("3d6", "d20").')
    from oddsmith.questions.dice.method import analyze_dice

    place = None if out is None else files.Destination(files.path_of(out), edits.GAME, force=force)
    with metered(limits or Limits(), exact=exact):
        result, written = analyze_dice(
            notations, None if out_of is None else count_of(out_of, "out-of"), exact
        )
    if place:
        from oddsmith.language.toml_writer import afresh, plain

        with keeping(result):
            place.write(files.encoded(afresh(plain(written))))
    return result


def odds(
    prices: SupportsItems[Any, Any] | Iterable[Any] = (),
    /,
    *,
    chances: SupportsItems[Any, Any] | Iterable[Any] | None = None,
    method: str = "proportional",
    limits: Limits | None = None,
    **named: Any,
) -> Market:
    """A bookmaker's margin on a complete market, and the fair chance of each outcome.

    Give the prices as keywords, as anything with `.items()`, as a list, or as texts such as "home=2.10". In
    text, a sign means American and a slash fractional. `method` is "proportional" or "power".

    >>> odds(home=2.10, draw="12/5", away="+260").margin
    Fraction(103, 2245)

    With your own `chances`, given in the same way, each outcome also has its `edge` and its `kelly` share.

    >>> odds(heads=2, tails=2, chances={"heads": 0.6, "tails": 0.4}).outcomes["heads"].kelly
    Fraction(1, 5)
    """
    from oddsmith.questions.odds.method import price_market
    from oddsmith.questions.odds.prices import pairs_in

    with metered(limits or Limits()):
        return price_market([*pairs_in(prices), *pairs_in(named)], method, chances)


def strategy(
    game: Game | GameSource,
    /,
    *,
    after: Any = (),
    by: str | Iterable[str] = (),
    choice: str | None = None,
) -> Strategy:
    """What each option is worth in one spot of a game with choices, or a chart of the best play.

    `after` lists what the player has seen and chosen so far, in order.

    >>> best, other = strategy("monty-hall-choice", after=[1, 3]).options
    >>> best.option, best.mean, other.cost
    (Fraction(2, 1), Fraction(2, 3), Fraction(1, 3))

    `by` is one to three expressions to sort a chart by, each perhaps with a heading: "points = total(hand)".
    `choice` names the choice, if there are several.
    """
    from oddsmith.questions.strategy.method import find_strategy

    with _asking_of(game) as (game, _):
        return find_strategy(game, _names(after), _names(by), choice)


def forecast(
    game: Game | GameSource,
    /,
    *,
    wager: str | Iterable[str] = (),
    bet: Bets = None,
    rounds: Written = None,
    players: Written = None,
    bankroll: Written = None,
    staking: Written = None,
    max_bet: Written = None,
    target: Written = None,
    stop: Texts = None,
    track: Texts = None,
    exact: bool = False,
    sample: Written = None,
    seed: Written = None,
) -> Forecast:
    """What happens to the players and to the house over many rounds of one wager.

    `rounds` may be `math.inf`. `staking` is a name, such as "martingale", or a share of the wealth. Each
    `stop` is a condition that ends a play, and each `track` a value to describe at its end.
    `exact` gives the player's figures as fractions. Only if the wager is too large to count is it
    played, for `sample` rounds from `seed`, and the figures are then `Sampled`.

    >>> forecast("even-money", rounds=2, bankroll=2, exact=True).player.p_ruin
    Fraction(1, 4)
    """
    from oddsmith.questions.forecast.method import forecast_play
    from oddsmith.questions.nets.sampled import SampleRequest

    options = PlayOptions(rounds, players, bankroll, staking, max_bet, target, stop, track)
    with _asking_of(game, wager, bet, exact=exact) as (game, wagers):
        return forecast_play(game, wagers, options, exact, SampleRequest.of(sample, seed))


def simulate(
    game: Game | GameSource,
    /,
    *,
    wager: str | Iterable[str] = (),
    bet: Bets = None,
    rounds: Written = None,
    players: Written = None,
    bankroll: Written = None,
    staking: Written = None,
    max_bet: Written = None,
    target: Written = None,
    stop: Texts = None,
    track: Texts = None,
    repeats: Written = None,
    seed: Written = None,
    threads: Written = None,
    scheduler: str | None = None,
    paths: str | PathLike[str] | None = None,
    force: bool = False,
    exact: bool = False,
) -> Simulation:
    """Play the game, draw by draw, and give the figures of `analyze` and `forecast` as they were observed.

    The whole table of players plays `repeats` times. A seed gives the same figures on any number of
    `threads`, and on the Dask cluster at `scheduler`. `paths` is a CSV file for each player's money after
    every round, and `force` lets that replace a file. After Ctrl-C the result is `partial`.

    >>> simulate("die-stall", rounds=100, players=3, seed=1).rounds_played
    300
    """
    from oddsmith.questions.simulate.method import simulate_play
    from oddsmith.questions.simulate.options import RunOptions
    from oddsmith.questions.simulate.paths import destination

    options = PlayOptions(rounds, players, bankroll, staking, max_bet, target, stop, track)
    with _asking_of(game, wager, bet, exact=exact) as (game, wagers):
        place = None if paths is None else destination(paths, game, force)
        running = RunOptions.of(repeats, seed, threads, scheduler, place)
        return simulate_play(game, wagers, options, running, exact)


def sweep(
    game: Game | GameSource,
    /,
    *,
    vary: str | Iterable[str] | Mapping[str, Any],
    show: str,
    wager: str | Iterable[str] = (),
    bet: Bets = None,
    rounds: Written = None,
    players: Written = None,
    bankroll: Written = None,
    staking: Written = None,
    max_bet: Written = None,
    target: Written = None,
    stop: Texts = None,
    track: Texts = None,
    exact: bool = False,
) -> Sweep:
    """One figure of `analyze` or `forecast`, such as "player.p_ahead", over one or two names.

    `vary` is `["win=1.1..2:10", "lose=0.1,0.5"]`, or `{"win": "1.1..2:10", "lose": [0.1, 0.5]}`.

    >>> [row.value for row in sweep("die-stall", vary="prize=30,60", show="rtp").rows]
    [Fraction(1, 2), Fraction(1, 1)]
    """
    from oddsmith.questions.sweep.method import sweep_over

    options = PlayOptions(rounds, players, bankroll, staking, max_bet, target, stop, track)
    with _asking_of(game, wager, bet) as (game, wagers):
        return sweep_over(game, vary, str(show), wagers, options, exact)


def compare(
    game: Game | GameSource, /, *, wealth: Written = None, wager: str | Iterable[str] = (), bet: Bets = None
) -> Comparison:
    """Wagers side by side, by average and by risk, for someone who has `wealth` in all.

    >>> list(compare("buffalo-insurance", wager=["insured", "uninsured"], wealth=200_000).wagers)
    ['insured', 'uninsured']
    """
    from oddsmith.questions.compare.method import compare_wagers

    with _asking_of(game, wager, bet) as (game, wagers):
        return compare_wagers(game, wagers, wealth)


def solve(
    game: Game | GameSource,
    param: str,
    /,
    *,
    edge: Written = None,
    until: str | None = None,
    wager: str | Iterable[str] = (),
    bet: Bets = None,
    rounds: Written = None,
    players: Written = None,
    bankroll: Written = None,
    staking: Written = None,
    max_bet: Written = None,
    target: Written = None,
    stop: Texts = None,
    track: Texts = None,
) -> Solution:
    """The value of `param` that gives this house `edge`, or that makes the wager fair.

    With `until`, such as "player.p_ruin <= 1%", it is the least whole value that meets the condition,
    and `param` may be anything that `sweep` varies.

    >>> solve("die-stall", "prize").value
    Fraction(60, 1)
    """
    options = PlayOptions(rounds, players, bankroll, staking, max_bet, target, stop, track)
    with _asking_of(game, wager, bet) as (game, wagers):
        if until is None:
            from oddsmith.questions.solve.method import solve_for_edge

            return solve_for_edge(game, str(param), edge, wagers, options)
        if edge is not None:
            raise UsageError(
                Text(Option("edge"), " and ", Option("until"), " cannot be used together"), "Choose one."
            )
        from oddsmith.questions.solve.until.method import solve_until

        return solve_until(game, str(param), str(until), wagers, options)


def calibrate(
    game: Game | GameSource,
    /,
    *,
    rounds: Written = 1_000,
    risk: Written = "2.5%",
    wager: str | Iterable[str] = (),
    bet: Bets = None,
) -> Calibration:
    """The odds that the house can afford, if it is to be behind after `rounds` with at most this `risk`.

    >>> calibrate("die-stall").wagers["six"].break_even_odds
    Fraction(5, 1)
    """
    from oddsmith.questions.calibrate.method import calibrate_wagers

    with _asking_of(game, wager, bet) as (game, wagers):
        return calibrate_wagers(game, wagers, rounds, risk)


def design(
    game: Game | GameSource,
    /,
    *,
    free: str | Iterable[str],
    rtp: str | tuple[Written, Written] | None = None,
    aim: str | Iterable[str] | Mapping[str, str | tuple[Written, Written]] = (),
    step: Written = None,
    max_sd: Written = None,
    require: str | Iterable[str] = (),
    apart: str | Iterable[str] | Mapping[Any, int] = (),
    stack: str | Iterable[str] | Mapping[Any, int] = (),
    seed: Written = None,
    wager: str | Iterable[str] = (),
    bet: Bets = None,
    time_limit: Written = None,
    out: str | PathLike[str] | None = None,
    force: bool = False,
) -> Design:
    """The nearest pay table whose return to player is within `rtp`: "96%..97%" or `(0.96, 0.97)`.

    Only the `free` params change, to multiples of `step`. `max_sd` caps the standard deviation per unit
    staked, and `require` holds conditions on the params. The search stops after `time_limit` seconds.
    Each `aim` is a range for another figure, such as "hit_frequency=30%..32%".

    With `free="base.reels"` the strips of `base` change instead. `apart` and `stack`, such as "S=3", space
    and stack a symbol, and another `seed` gives other strips. If none meet the aims, `is_met` is False.

    `out` saves the new game. It needs `force` to replace any file but the game's own.

    >>> design("die-stall", free="prize", rtp="96%..97%").game.params["prize"]
    58
    """
    from oddsmith.questions.design.method import design_game
    from oddsmith.questions.design.targets import Targets

    with _asking_of(game, wager, bet) as (game, wagers):
        targets = Targets.of(rtp, aim, step, max_sd, _names(require), apart, stack, seed, time_limit)
        written = source_of(game).document
        place = None if out is None else edits.destination(written, files.path_of(out), force=force)
        return design_game(game, _names(free), wagers, targets, place)


def audit(
    game: Game | GameSource,
    /,
    *logs: LogSource,
    wager: str | Iterable[str] = (),
    bet: Bets = None,
    confidence: Written = 0.95,
    rounding: Written = 0.01,
    stake_column: str = "stake",
    payout_column: str = "payout",
    net_column: str | None = None,
    wagered_column: str | None = None,
    decimal: str | None = None,
    sheet: str | Iterable[str] = (),
    last_row: str | None = None,
    sample: Written = None,
    seed: Written = None,
) -> Audit:
    """Whether recorded play agrees with the game. Each log has a row for each round.

    A log is a CSV or `.xlsx` file, or a DataFrame. `net_column` holds the profit, in place of a payout.
    Payouts may have been rounded to a multiple of `rounding`. `decimal` is "point" or "comma", for a
    log that does not settle it. `sheet` names one or more sheets of a workbook. `last_row` is "total" or
    "round", for a last row that could be either. A wager that is too large to count is played instead, for
    `sample` rounds from `seed`.

    >>> import pandas
    >>> audit("die-stall", pandas.DataFrame({"stake": [10, 10], "payout": [0, 35]})).verdict
    'inconsistent'
    """
    from oddsmith.questions.audit.method import audit_logs
    from oddsmith.questions.audit.options import LogLayout
    from oddsmith.questions.nets.sampled import SampleRequest

    layout = LogLayout(
        stake_column, payout_column, net_column, wagered_column, decimal, _names(sheet), last_row
    )
    with _asking_of(game, wager, bet) as (game, wagers):
        return audit_logs(game, logs, wagers, layout, confidence, rounding, SampleRequest.of(sample, seed))


def report(
    game: Game | GameSource,
    /,
    *,
    out: str | PathLike[str] | None = None,
    wager: str | Iterable[str] = (),
    bet: Bets = None,
    rounds: Written = None,
    seed: Written = None,
    min_rtp: Written = None,
    max_top_odds: Written = None,
    force: bool = False,
) -> Report:
    """The PAR sheet of a game. `out` saves it, as `.html` or `.xlsx`. `force` replaces a workbook.

    A simulation of so many `rounds` cross-checks the exact figures, or is the sample for those that cannot
    be counted. If they are given, each wager's RTP must be at least `min_rtp`, and
    its top award no rarer than 1 in `max_top_odds`.

    >>> report("die-stall", rounds=1000, seed=1, min_rtp="85%").requirements[0].verdict
    'not met'
    """
    from oddsmith import __version__
    from oddsmith.questions.report.files import destination, save
    from oddsmith.questions.report.method import report_on
    from oddsmith.questions.report.options import Request

    with _asking_of(game, wager, bet) as (game, wagers):
        request = Request.of(wagers, rounds, seed, min_rtp, max_top_odds)
        place = None if out is None else destination(out, game, force)
        result = report_on(game, request, __version__)
    if place:
        with keeping(result):
            save(result, place)
    return result


@contextmanager
def _asking_of(
    source: Game | GameSource, wager: str | Iterable[str] = (), bet: Bets = None, *, exact: bool = False
) -> Iterator[tuple[Game, list[str]]]:
    """The loaded game and the names of the wagers asked about, for one request under the game's limits."""
    game = source if isinstance(source, Game) else load(source)
    with metered(game.limits, exact=exact), suggesting_other_ways(game):
        yield with_bets(game, _names(wager), bet)


def _names(given: str | Iterable[str]) -> list[str]:
    if isinstance(given, Iterable) and not isinstance(given, str):
        return list(map(str, given))
    return [] if given is None else [str(given)]
