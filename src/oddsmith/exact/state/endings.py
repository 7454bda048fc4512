"""How one round can end, from each of many starting states.

The engine's rewrites expect a round that sets every name before it reads it. So they are given one that first
draws its state from a stand-in, and that draw is cut off afterwards.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import count
from typing import NamedTuple, Protocol

from oddsmith.advice import Text, Tip
from oddsmith.errors import LimitError
from oddsmith.exact.bounds.affine_forms import is_abstract
from oddsmith.exact.choices.sights import classes_seen, with_sights_pinned
from oddsmith.exact.draws.crowds import try_outliers
from oddsmith.exact.draws.dealt_counts import Shoes
from oddsmith.exact.engine import Engine, rewritten
from oddsmith.exact.loops.normal_form import with_exits_outside
from oddsmith.exact.rewrite.card_classes import with_representatives
from oddsmith.exact.states import ABSTRACT, CONCRETE, DOUBTFUL, GRADE, Key
from oddsmith.exact.steps import Successors, successors
from oddsmith.exact.transitions import Propagator
from oddsmith.exact.witness import explained
from oddsmith.limits import meter
from oddsmith.model import operators as op
from oddsmith.model.game import Program
from oddsmith.model.nodes import DRAWN, GOAL, Apply, Body, Const, Draw, Equipment, Expr, Let, Name, Statement
from oddsmith.model.secrecy import doubts
from oddsmith.model.slices import RESULT, sliced, sliced_for
from oddsmith.model.state import Refill, State
from oddsmith.model.strategies import is_full, written_in
from oddsmith.model.traversal import choices, draws, shuffles, with_each_replaced
from oddsmith.model.values import Names, Table, Value

_STATE, _GONE = "#state", "#gone "
_STAND_IN = Equipment(_STATE, Table({0: 1, 1: 1}))
_STEPS_TO_SOLVE = 120_000
"""About what it costs to prepare a round with choices, however small."""
SIMPLER_CHOICES = Text(
    Tip.START_AFRESH, "\nOr give an option for each choice under [strategies.NAME], and pick that strategy."
)


class Start(NamedTuple):
    """The values of the names of a `Dependence`, and the packed counts of the cards dealt."""

    values: Key
    dealt: int


class Ending(NamedTuple):
    """One way for a round to end: the next round's start, and the result."""

    grade: int
    values: Key
    dealt: int
    result: Value


@dataclass(frozen=True)
class Dependence:
    """The part of a game's state and script that some expression needs, in this round or in a later one."""

    script: Body
    """The whole script, with a pin on all that changes the decks in `refills`."""
    slice: Body
    names: tuple[str, ...]
    refills: tuple[Refill, ...]

    @classmethod
    def of(cls, script: Body, state: State, reads: Collection[str]) -> Dependence:
        """A backward slice, taken again and again until it needs no more of the state."""
        needed = set(reads)
        while True:
            refills = tuple(refill for refill in state.refills if refill.deck.stock in needed)
            pinned = with_deals_pinned(script, refills)
            body, before = sliced_for(pinned, frozenset(needed))
            if choices(body):  # The best play depends on the goal, and on all that the player sees.
                needed.add(GOAL)
                body, before = sliced_for(with_sights_pinned(pinned), frozenset(needed))
            if not (more := before - needed):
                return cls(pinned, body, tuple(name for name in state.start if name in needed), refills)
            needed |= more


def with_deals_pinned(script: Body, refills: Iterable[Refill]) -> Body:
    """`script`, such that a slice keeps every deal from these decks, since even an unseen card is gone."""
    stocks = {deck.stock for deck, _ in refills}

    def pinned(statement: Statement) -> Body | None:
        is_kept = isinstance(statement, Let | Draw) and stocks & (statement.reads | statement.writes)
        return (replace(statement, pinned=True),) if is_kept else None

    return with_each_replaced(script, pinned) if stocks else script


def script_of(program: Program) -> Body:
    """The game's script. A strategy that leaves nothing open and reads nothing hidden is written in."""
    script = program.script
    return written_in(script) if choices(script) and is_full(script) and not any(doubts(script)) else script


class Endings(Protocol):
    def __call__(self, starts: Sequence[Start]) -> Iterable[Successors[Ending]]:
        """The endings from each of `starts`."""


def endings_of(part: Dependence, state: State, expr: Expr, *, by_moments: bool = False) -> Endings:
    """`expr` is the result. With `by_moments`, the wins of reels are not listed."""
    whole = Apply(op.LIST, (Apply(op.LIST, tuple(map(Name, part.names))), expr), span=expr.span)
    return _Solved(part, state, whole) if choices(part.slice) else _Counted(part, whole, by_moments)


def _refilled(dealt: int, shoes: Shoes, refills: Iterable[Refill]) -> int:
    for deck, below in refills:
        if (shoe := shoes[deck.stock]).left(dealt) < below:
            dealt &= ~shoe.bits
    return dealt


class _Counted:
    """The endings of a round without choices. All the starts go through it together."""

    def __init__(self, part: Dependence, whole: Expr, by_moments: bool) -> None:
        drawn = Draw(_STAND_IN, None, False, (Let(_STATE, Name(DRAWN)),), pinned=True)
        starts = (Let(name, Apply(op.INDEX, (Name(_STATE), Const(i)))) for i, name in enumerate(part.names))
        script = with_exits_outside(part.script, count(-2, -1))
        plan = rewritten(sliced((drawn, *starts, *script, Let(RESULT, whole, span=whole.span))))
        first = next(i for i, x in enumerate(plan) if isinstance(x, Draw) and x.source == _STAND_IN)
        kept = frozenset([RESULT, *(deck.stock for deck, _ in part.refills)])
        self._plan, live = sliced_for(plan[first + 1 :], kept)
        self._stocks, self._refills = sorted(live - {_STATE}), part.refills
        self._propagator = Engine(()).propagator(self._plan, by_moments=by_moments)

    def __call__(self, starts: Sequence[Start]) -> list[Successors[Ending]]:
        unset = (None,) * len(self._stocks)
        keys = [((ABSTRACT if is_abstract(x) else CONCRETE, x, *unset), dealt) for x, dealt in starts]
        names = (GRADE, _STATE, *self._stocks)

        def run(propagator: Propagator) -> list[Successors[Ending]]:
            return list(successors(propagator.run, self._plan, names, keys, self._ending))

        with explained(()):
            found = run(self._propagator)
            if self._propagator.truncation.has_crowd:
                try_outliers(self._plan, lambda members: run(Engine(()).outlying(self._plan, members)))
        return found

    def _ending(self, _: int | None, names: Names, dealt: int) -> Ending:
        values, result = whole if type(whole := names[RESULT]) is tuple else (whole, whole)
        return Ending(names[GRADE], values, _refilled(dealt, self._propagator.shoes, self._refills), result)


class _Solved:
    """The endings of a round with choices, which is solved from each start for that round's goal alone.

    The player knows what is left in a deck, so that round simply deals from a smaller one.
    """

    def __init__(self, part: Dependence, state: State, whole: Expr) -> None:
        self._part, self._start = part, state.start
        stocks = [deck.stock for deck, _ in part.refills]
        ending = Let(RESULT, Apply(op.LIST, (whole, Name(GOAL))))
        classes = classes_seen(sliced((*with_sights_pinned(part.script), ending)))
        self._script = with_representatives(
            part.script, {x: classes[x] for x in classes if x.stock in stocks}
        )
        deals = tuple(draw for draw in draws(self._script) if draw.deck and draw.deck.stock in stocks)
        self._decks = {draw.deck.stock: draw.deck for draw in deals if draw.deck}
        if any(draw.is_hidden for draw in deals) or any(x.name in self._decks for x in shuffles(part.script)):
            raise LimitError(
                "best play is out of reach where a deck with refill_below is shuffled or dealt hidden",
                SIMPLER_CHOICES,
            )
        self._shoes = Shoes.of(deals)
        self._whole = Apply(op.LIST, (whole, *(Name(_GONE + deck.name) for deck in self._decks.values())))

    def __call__(self, starts: Sequence[Start]) -> list[Successors[Ending]]:
        try:
            meter().expect(len(starts) * _STEPS_TO_SOLVE)
            return list(map(self._from, starts))
        except LimitError as error:
            error.hint = SIMPLER_CHOICES
            raise

    def _from(self, start: Start) -> Successors[Ending]:
        if is_abstract(start.values):  # The best play cannot be found for a whole range of states at once.
            return Successors({Ending(DOUBTFUL, start.values, start.dealt, None): 1}, 1)
        meter().spend(_STEPS_TO_SOLVE)
        engine = Engine(self._round(start))
        found = engine.count(engine.question(self._whole), lambda _: True).distribution
        if found.rest:
            raise LimitError("a round with choices and state cannot be counted if it has an endless loop")
        ways: Counter[Ending] = Counter()
        for ((values, result), *gone), weight in found.weights.items():
            dealt = start.dealt
            for stock, cards in zip(self._decks, gone, strict=True):
                units = {field.face: field.unit for field in self._shoes[stock].fields(tracked=True)}
                dealt += sum(units[card] for card in cards)
            dealt = _refilled(dealt, self._shoes, self._part.refills)
            ways[Ending(CONCRETE, values, dealt, result)] += weight
        return Successors(dict(ways), found.denominator)

    def _round(self, start: Start) -> Body:
        """The round from one start. It keeps a group of the cards that it deals from each deck."""
        left = {
            deck: replace(deck, faces=Table(+Counter(self._shoes[stock].faces_left(start.dealt))))
            for stock, deck in self._decks.items()
        }

        def recorded(deal: Statement) -> Body | None:
            if not isinstance(deal, Draw) or deal.deck not in left:
                return None
            cards, gone = Name(deal.lets[0].name), _GONE + deal.deck.name
            joined = Apply(op.JOIN, (Name(gone), cards if deal.count else Apply(op.LIST, (cards,))))
            return replace(deal, source=left[deal.deck], pinned=False), Let(gone, joined)

        values = {**self._start, **dict(zip(self._part.names, start.values, strict=True))}
        values |= {_GONE + deck.name: () for deck in left}
        starts = (Let(name, Const(value)) for name, value in values.items())
        return *starts, *with_each_replaced(self._script, recorded)
