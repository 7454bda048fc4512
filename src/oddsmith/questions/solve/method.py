"""Finding the value of a param that gives a house edge: a root of expected value + edge × stake.

If `pricing.influence` proves the net linear in the param, two counts give a line, and its zero is the answer.
Otherwise, or if the game does not allow that value, `roots` searches outwards from the present value.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction

from oddsmith.advice import Text, Tip
from oddsmith.errors import UsageError, listed
from oddsmith.language.literals import scalar
from oddsmith.model.game import Game, program_of
from oddsmith.presentation.records import settled
from oddsmith.probability.figures import enclosure
from oddsmith.probability.numbers import is_number, number_text
from oddsmith.questions.options import PlayOptions, Written
from oddsmith.questions.pricing.influence import Influence, influence
from oddsmith.questions.pricing.params import Param, one_param
from oddsmith.questions.solve.answer import Solution
from oddsmith.questions.solve.guesses import ladder, zero_of_line
from oddsmith.questions.solve.practical import practical_values
from oddsmith.questions.solve.results import NearbyValue
from oddsmith.questions.solve.roots import Root, Search
from oddsmith.questions.solve.text import Explainer
from oddsmith.questions.solve.trials import Trial, Trials
from oddsmith.questions.wager_choice import one_wager

_MOST_WAGERS = 100
"""With more wagers than this, it takes too long to find which of them use a param, only for a hint."""


@dataclass(frozen=True)
class Line:
    """An equation that is proven linear, and so has no other root than this."""

    root: Fraction | None
    through: Fraction
    """A value that the game allows."""
    is_level: bool
    """Whether every value gives the same edge."""


def solve_for_edge(
    game: Game, name: str, edge: Written, chosen: Sequence[str], options: PlayOptions
) -> Solution:
    """The value of the param `name`, nearest to its present one, that gives `edge`.

    None asks for a fair game.
    """
    _refuse_options(options)
    warnings: list[str] = []
    wager, param = one_wager(program_of(game), chosen, warnings), one_param(game, name)
    effect = influence(game, wager, [param])
    aim = None if edge is None else _edge_of(edge)
    _check_effect(game, wager, param, effect, aim)
    trials = Trials(game, wager, param, aim)
    line = _line_of(trials) if effect.is_linear else None
    known = [x for x in (line.root, line.through) if x is not None] if line else []
    for value in (trials.start, *known):
        if trials.miss(value) == 0:
            return _solution(trials, value, None, warnings)
    if line and line.is_level:
        raise Explainer(trials).level(line.through)
    search = Search(trials.miss, trials.start, [*known, *_ends_of_range(param)], is_sparse=trials.is_costly)
    search.run(trials.may_go_on)
    if search.is_sparse and (trials.have_been_cheap or search.answer() is not None):
        search.fill_in()
        search.run(trials.may_go_on)
    if (answer := search.answer()) is not None:
        return _solution(trials, answer, search, warnings)
    raise Explainer(trials).ruled_out(search, line.root) if line else Explainer(trials).not_found(search)


def _refuse_options(options: PlayOptions) -> None:
    if given := [f"--{name.replace('_', '-')}" for name, raw in options._asdict().items() if raw is not None]:
        hint = 'Leave out the options of play, or ask about many rounds: --until "player.p_ruin <= 1%".'
        raise UsageError(f"the house edge is a figure of one round, whatever {listed(given)} may be", hint)


def _edge_of(raw: Written) -> Fraction:
    if isinstance(edge := scalar(raw), bool) or not is_number(edge):
        raise UsageError(f"edge must be a share of the stake, not {raw}", "For example: 5% or 0.05.")
    if abs(edge) >= 1 and not str(raw).endswith("%"):
        meant = f"{number_text(edge * 100)}%"
        raise UsageError(
            f"an edge of {raw} is {meant} of the stake", f"Write {raw}%, or {meant} if you mean that."
        )
    return Fraction(edge)


def _check_effect(game: Game, wager: str, param: Param, effect: Influence, aim: Fraction | None) -> None:
    """Refuse at once if the wager does not use the param, or can have no house edge."""
    if effect.unused:
        raise UsageError(f'{param.name} does not affect the wager "{wager}"', _users_of(game, param))
    if aim is not None and not (program_of(game).wagers[wager].stake or effect.staked):
        hint = "Leave out --edge to make it fair."
        raise UsageError(f'the wager "{wager}" has a stake of 0, and so no house edge', hint)


def _users_of(game: Game, param: Param) -> str:
    """A hint that names the wagers which the param does affect."""
    if len(game.wagers) > _MOST_WAGERS:
        return Text(Tip.CHOOSE_ANOTHER_WAGER)
    if users := [wager for wager in game.wagers if not influence(game, wager, [param]).unused]:
        return Text(f"It is used by {listed(users)}. ", Tip.CHOOSE_A_WAGER)
    return "No wager uses it, with the other params as they are."


def _ends_of_range(param: Param) -> list[Fraction]:
    return [Fraction(param.range.low), Fraction(param.range.high)] if param.range else []


def _line_of(trials: Trials) -> Line | None:
    """The line through the first two values that the game allows, if their means are exact."""
    start = trials.start
    rungs = ladder(start, None, _ends_of_range(trials.param))
    others = sorted(rungs, key=lambda x: (x < 0, x.denominator, abs(x - start)))
    points, figures = {}, set()
    for x in (start, *others):
        if isinstance(trial := trials.at(x), Trial):
            if not isinstance(trial.mean, Fraction):
                return None
            points[x] = trial.mean + trials.aim * trial.stake
            figures.add(trial.figure)
        if len(points) == 2:
            return Line(zero_of_line(*points.items()), x, is_level=len(figures) == 1)
        if not trials.may_go_on():
            break
    return None


def _solution(trials: Trials, value: Root, search: Search | None, warnings: list[str]) -> Solution:
    bounds = enclosure(value)
    nearby = practical_values(trials, bounds.low, bounds.high)
    warnings += trial.warnings if isinstance(trial := trials.at(bounds.low), Trial) else ()
    if search and not search.is_complete:
        warnings.append("the search was cut short by its limit on work, so a nearer value may do as well.")
    return Solution(
        name=trials.game.name,
        currency=trials.game.currency,
        wager=trials.wager,
        param=trials.param.name,
        **settled(value=value),
        show="house_edge" if trials.is_staked else "expected_value",
        nearby=tuple(NearbyValue(**settled(figure=trials.figure(x)), value=x) for x in nearby),
        warnings=tuple(dict.fromkeys(warnings)),
        _explanation=Explainer(trials).answer(value, nearby, search),
    )
