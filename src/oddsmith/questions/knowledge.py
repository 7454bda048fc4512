"""Telling the reader how a game's choices are made, and what the player sees and does not see at each.

Forgetting to hide a draw gives a wrong figure and no error, so every answer says this near its top.
It says there too if the game has state.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from oddsmith.advice import Tip, advice_in, joined
from oddsmith.errors import LimitError, listed
from oddsmith.language.loader import source_of
from oddsmith.model.dataflow import BackwardAnalysis
from oddsmith.model.game import Game, Goal, program_of
from oddsmith.model.nodes import GOAL, Body, Choice, Draw, Expr, Let, Statement
from oddsmith.model.strategies import is_full
from oddsmith.model.traversal import choices, draws, statements
from oddsmith.presentation.choices import Choices, PlayerView
from oddsmith.presentation.numbers import clipped

FOR_ONE_ROUND = "It is best for one round at a time, and may not be best for a bankroll or a target."
FOUND_AGAIN = "It is found again for each value that is tried."
FOUND_FOR_EACH_REMOVAL = "It is found again for each removal, by a player who knows the item removed."
AS_IN_THE_LOG = "A log of players who choose otherwise may not agree with it."
HELD_FIXED = "Break-even odds and fair wins are for that strategy, which other pays may change."
_MOST = 20


def choices_of(game: Game, remark: str = "") -> Choices | None:
    """None if the game has no choices. `remark` is a sentence about best play, to add if there is any."""
    program = program_of(game)
    if (goal := program.goal) is None:
        return None
    knowledge = tuple(_knowledge(program.script))
    if program.strategy is not None and is_full(program.script):
        play = [f'The player follows the strategy "{program.strategy}".']
    else:
        play = [_best_play(goal, program.strategy), remark]
    return Choices(
        goal=goal.name,
        minimizes=goal.minimizes,
        strategy=program.strategy,
        knowledge=knowledge,
        summary=" ".join(filter(None, [*_sentences(knowledge), *play])),
    )


def long_run_of(game: Game) -> str | None:
    """The remark that figures of one round are those of the long run. None if the game has no state."""
    if not (state := program_of(game).state):
        return None
    return f"The game remembers {state}. These figures are for the long run, over endlessly many rounds."


@contextmanager
def suggesting_other_ways(game: Game) -> Iterator[None]:
    """Where a game is too large to solve, add its strategies that can be played as they stand.

    Its author may have known that it was too large, so the last paragraph of its description is added too.
    """
    try:
        yield
    except LimitError as error:
        advice, hints = list(advice_in(error.hint)), [error.hint]
        if Tip.SIMULATE_A_STRATEGY in advice and (names := _full_strategies(game)):
            hints.append(f"This game already has such a strategy: {listed(names, 'or')}.")
        about = " ".join(game.description.strip().rpartition("\n\n")[2].split())
        if about and (Tip.SIMULATE_A_STRATEGY in advice or Tip.VALUE_A_SPOT in advice):
            hints.append(f"Its file says: {clipped(about, 400)}")
        error.hint = joined("\n", hints)
        raise


def _full_strategies(game: Game) -> list[str]:
    source = source_of(game)
    names = source.document.data.get("strategies", ())
    return [f'"{name}"' for name in names if is_full(program_of(source.with_strategy(name)).script)]


def _best_play(goal: Goal, strategy: str | None) -> str:
    mean = "mean net on" if goal.is_wager else "mean of"
    aim = f'the {"least" if goal.minimizes else "greatest"} {mean} "{goal.name}"'
    if strategy is None:
        return f"The strategy is the one with {aim}."
    return f'The strategy is the one with {aim}, of all that "{strategy}" allows.'


def _sentences(knowledge: Sequence[PlayerView]) -> Iterator[str]:
    """One sentence for all the choices at which the player knows the same."""
    alike = defaultdict(list)
    for each in knowledge:
        shown = [f"the value of {value}" for value in each.is_shown]
        seen = listed([*_in_words(each.sees, "what is drawn for"), *shown], most=_MOST)
        unseen = listed(_in_words(each.does_not_see, "what is hidden in"), "or", most=_MOST)
        if each.does_not_see:
            but = "but not" if set(each.is_shown).isdisjoint(each.does_not_see) else "but no more of"
            known = f"sees {seen}, {but} {unseen}" if seen else f"does not see {unseen}"
        else:
            known = f"sees {seen}, and nothing is hidden" if seen else "has no draw to see"
        alike[known].append(each.choice)
    for known, names in alike.items():
        quoted = (f'"{name}"' for name in names)
        yield f"In choosing {listed(quoted, most=_MOST)}, the player {known}."


def _in_words(draws: Sequence[str], lead: str) -> list[str]:
    """Those that go by a name, after `lead`, and then those that are quoted."""
    names = [draw for draw in draws if draw.isidentifier()]
    return [f"{lead} {listed(names, most=_MOST)}"] * bool(names) + [x for x in draws if x not in names]


def _knowledge(round_: Body) -> Iterator[PlayerView]:
    flow, names = _ChoicesAhead(round_), purposes(round_)
    ahead = flow.after_draw
    made = [(draw, names[id(draw)]) for draw in draws(round_) if ahead.get(id(draw))]
    asked, secrets = choices(round_), _made_of_hidden_draws(round_)
    for name in dict.fromkeys(choice.name for choice in asked):
        before = [(draw.is_hidden, purpose) for draw, purpose in made if name in ahead[id(draw)]]
        shown = (
            each.span
            for choice in asked
            if name in flow.after_choice.get(id(choice), {choice.name})
            for each in (*[choice.offered] * bool(choice.offered.reads & secrets), *choice.seeing)
        )
        yield PlayerView(
            choice=name,
            sees=tuple(dict.fromkeys(purpose for is_hidden, purpose in before if not is_hidden)),
            is_shown=tuple(dict.fromkeys(" ".join(span.quote().split()) for span in shown if span)),
            does_not_see=tuple(dict.fromkeys(purpose for is_hidden, purpose in before if is_hidden)),
        )


def _made_of_hidden_draws(round_: Body) -> set[str]:
    """The names that may hold a hidden draw, or what is worked out from one."""
    lets = [statement for statement in statements(round_) if isinstance(statement, Let)]
    names = {name for draw in draws(round_) if draw.is_hidden for name in draw.writes}
    while more := {let.name for let in lets if let.reads & names} - names:
        names |= more
    return names


def purposes(round_: Body) -> dict[int, str]:
    """What to call each draw, by its id."""
    in_order = list(statements(round_))
    return {id(x): _purpose(x, in_order[i + 1 :]) for i, x in enumerate(in_order) if isinstance(x, Draw)}


def _purpose(draw: Draw, following: Sequence[Statement]) -> str:
    """The first of the round's names that a draw goes into before the next choice.

    Failing that, it is the first of a function's names, or else the draw as it is written.
    """
    holders = dict.fromkeys(draw.writes)
    for statement in following:
        if any("·" not in name for name in holders):
            break
        if isinstance(statement, Draw) and isinstance(statement.source, Choice):
            break
        if isinstance(statement, Let | Draw) and not statement.reads.isdisjoint(holders):
            holders |= dict.fromkeys(statement.writes - {GOAL})
    written = (name.partition("·")[0] for name in sorted(holders, key=lambda name: "·" in name))
    return next(filter(None, written), None) or (" ".join(draw.span.quote().split()) if draw.span else "")


class _ChoicesAhead(BackwardAnalysis[frozenset[str]]):
    """Finds the names of the choices that can come after each draw, by the draw's id."""

    def __init__(self, round_: Body) -> None:
        super().__init__(frozenset())
        self.after_draw: dict[int, frozenset[str]] = {}
        self.after_choice: dict[int, frozenset[str]] = {}
        """The same for each `Choice`, with its own name too."""
        self.run(round_, frozenset())

    def join(self, *facts: frozenset[str]) -> frozenset[str]:
        return frozenset().union(*facts)

    def of_test(self, test: Expr) -> frozenset[str]:
        return frozenset()

    def transfer(self, statement: Let | Draw, after: frozenset[str]) -> tuple[Statement, frozenset[str]]:
        match statement:
            case Draw(Choice(name) as choice):
                self.after_choice[id(choice)] = after | {name}
                return statement, after | {name}
            case Draw():
                self.after_draw[id(statement)] = after
        return statement, after
