"""Writing the best strategy into a round, for the sampler and the engine for rounds without choices.

The strategy is a finite automaton. One more name holds the number of the player's situation, a table moves
that on at each thing that they see, and another gives the option to take. The script is otherwise as it was.
"""

from __future__ import annotations

import random
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import count

from oddsmith.errors import Span
from oddsmith.exact.choices.arrays import Numbering, starts_of
from oddsmith.exact.choices.cases import PLACE
from oddsmith.exact.choices.induction import Solution
from oddsmith.exact.choices.knowledge import Asking, Sight, asking
from oddsmith.exact.choices.layers import NOWHERE, Layer
from oddsmith.exact.choices.plain_parts import is_plain_part
from oddsmith.exact.choices.script import Script
from oddsmith.exact.choices.sights import shows_cards
from oddsmith.exact.choices.steps import Fork
from oddsmith.exact.reels.views import seen_whole
from oddsmith.exact.rewrite.card_classes import Representatives
from oddsmith.limits import meter
from oddsmith.model import operators as op
from oddsmith.model import reducers
from oddsmith.model.evaluator import evaluate
from oddsmith.model.nodes import (
    DRAWN,
    Apply,
    Body,
    Choice,
    Const,
    Draw,
    Expr,
    Fold,
    Let,
    Name,
    Statement,
    drawn_group,
)
from oddsmith.model.traversal import substitute, with_each_replaced
from oddsmith.model.values import Table, Value

_SITUATION, _MEMBER = "#situation", "#member"
_CHOSEN, _IDLE = 0, 1
"""A **signal** is the number of something that the player sees or does, and is the automaton's input. These
two are for having chosen, and for a sight after which there is nothing to choose.
"""


def scripted(round_: Body, script: Script, solution: Solution) -> Body:
    """A `prepared` round, with the strategy that was found for its `script` written in."""
    automaton = _Automaton(round_, script, solution)
    return Let(_SITUATION, Const(automaton.start)), *with_each_replaced(round_, automaton.rewritten)


class _Automaton:
    """Its states are the situations of best play in which the player sees or chooses something."""

    def __init__(self, round_: Body, script: Script, solution: Solution) -> None:
        self._round = round_
        self._script, self._solution, self._knowledge = script, solution, solution.layers.knowledge
        self._starts = cache(lambda layer: starts_of(layer.sizes).tolist())
        self._names = count()
        self._states = Numbering[int]([NOWHERE])
        self._signals = Numbering[object]([_CHOSEN, _IDLE])
        self._sights: dict[Span | None, set[Sight]] = defaultdict(set)
        self._askings: dict[Span | None, dict[Value, Asking]] = defaultdict(dict)
        """For each choice of the file, what the player sees of each value of `_shown`."""
        self._options: dict[Span | None, dict[int, Value]] = defaultdict(dict)
        self._next: dict[tuple[int, int], int] = {}
        """The state after each state and signal."""
        self._askings_inform = any(
            sum(label is not None for label in set(fork.labels)) > 1 and Asking in map(type, fork.labels)
            for layer in solution.layers
            if isinstance(layer, Layer)
            for fork in layer.forks
        )
        """Whether the way in which a choice is put can tell the player anything."""
        self.start = self._state(solution.layers.start)
        for state, number in enumerate(self._states.things):
            if state:
                self._follow(state, number)
        moves = {state * len(self._signals) + signal: to for (state, signal), to in self._next.items()}
        self._table = Const(Table(moves or {0: 0}))

    def _moves(self, number: int) -> tuple[Layer, Fork, list[tuple[Value, int]]]:
        """A situation's layer and fork, and the label and target of each move."""
        layer = self._layer(number)
        assert layer
        row = number - layer.numbers.start
        fork, start = layer.forks[layer.fork_of[row]], self._starts(layer)[row]
        targets = layer.targets[layer.arrival_of[start : start + len(fork.labels)]].tolist()
        meter().spend(30 + 10 * len(targets))
        return layer, fork, list(zip(fork.labels, targets, strict=True))

    def _layer(self, number: int) -> Layer | None:
        """The layer of a situation, if a choice may still come from there."""
        layer = self._solution.layers[self._solution.layers.index_of[number]] if number != NOWHERE else None
        if isinstance(layer, Layer) and layer.step.layout.places & self._knowledge.chart.ahead:
            return layer
        return None

    def _state(self, number: int) -> int:
        """The first state that play comes to from a situation. It is 0 if no choice is left to make."""
        while self._layer(number):
            layer, _, moves = self._moves(number)
            noticed = (Sight, Asking) if self._askings_inform else Sight
            if layer.step.chooses or isinstance(moves[-1][0], noticed):
                return self._states[number]
            number = next((target for _, target in moves if self._layer(target)), NOWHERE)
        return 0

    def _follow(self, state: int, number: int) -> None:
        """Record the transitions of one state, and at a choice the option that it takes."""
        layer, fork, moves = self._moves(number)
        layout, places = layer.step.layout, self._knowledge.chart.places
        seen = {number: draw for number in layout.places if (draw := places[number].seen)}
        if self._askings_inform and not layout.is_asked:
            for names, _ in self._knowledge.cases(layout.places, fork.known, fork.beliefs):
                if isinstance(choice := (draw := seen[names[PLACE]]).source, Choice):
                    self._askings[draw.span][evaluate(_shown(choice), names)] = asking(choice, names)
        if layer.step.chooses:
            option, target = moves[self._solution.taken[number]]
            self._next[state, _CHOSEN] = self._state(target)
            for draw in seen.values():
                self._options[draw.span][state] = option
            return
        for label, target in moves:
            if isinstance(label, Sight):
                for draw in seen.values():
                    if (shows_cards(draw), draw.count is not None) == label[1:]:
                        self._sights[draw.span].add(label)
            if self._layer(target):
                self._next[state, self._signals[label]] = self._state(target)
        meter().check("items", len(self._next), "as a table, the best strategy has {} entries")

    def rewritten(self, statement: Statement) -> Body | None:
        """A pinned draw or a plain part, with what the automaton does there."""
        if is_plain_part(statement):
            results = self._script.parts.get(statement.label, Const(0))
            body = with_each_replaced(statement.body, _unpinned)
            if not (statement.has_pin and self._sights[statement.span]):
                return body
            return *body, self._moving(self._signal(statement.span, seen_whole(results, self._round)))
        if not isinstance(statement, Draw) or not statement.pinned:
            return None
        draw, seen = replace(statement, pinned=False), Name(f"#seen {next(self._names)}")
        lets = (replace(let, value=substitute(let.value, DRAWN, seen)) for let in draw.lets)
        if isinstance(draw.source, Choice):
            return *self._choosing(draw, draw.source, seen.name), *lets
        if not self._sights[draw.span]:
            return (draw,)
        alike = self._script.classes.get(draw.deck.stock) if draw.deck else None
        signal = (self._signal if draw.count is None else self._signal_of_group)(draw.span, seen, alike)
        whole = Let(seen.name, Name(DRAWN) if draw.count is None else drawn_group())
        return replace(draw, lets=(whole,)), self._moving(signal), *lets

    def _choosing(self, draw: Draw, choice: Choice, name: str) -> Iterator[Let]:
        """The statements that replace a choice: note how it is put, look up the option, and move on."""
        if askings := self._askings[draw.span]:
            signals = {shown: self._signals.get(seen, _IDLE) for shown, seen in askings.items()}
            yield self._moving(_attribute(signals, _told_apart(choice, list(askings))))
        options = self._options[draw.span]
        unmet = choice.offered.value if choice.keeps else Apply(op.INDEX, (choice.offered.value, Const(0)))
        yield Let(name, Apply(op.LOOK_UP, (Const(Table(options)), Name(_SITUATION))) if options else unmet)
        yield self._moving(Const(_CHOSEN))

    def _moving(self, signal: Expr) -> Let:
        """Move on by a signal. One that the state has no use for leaves it as it is."""
        key = Apply(op.ADD, (Apply(op.MULTIPLY, (Name(_SITUATION), Const(len(self._signals)))), signal))
        return Let(_SITUATION, Apply(op.GET, (self._table, key, Name(_SITUATION))))

    def _signals_at(self, span: Span | None) -> dict[Value, int]:
        return {sight.value: self._signals.get(sight, _IDLE) for sight in self._sights[span]}

    def _signal(self, span: Span | None, seen: Expr, alike: Representatives | None = None) -> Expr:
        """The signal for what a draw gave. The solver saw the faces that are `alike` as one."""
        signals = self._signals_at(span)
        return _attribute(
            {x: signals.get(like, _IDLE) for x, like in alike.items()} if alike else signals, seen
        )

    def _signal_of_group(self, span: Span | None, seen: Expr, alike: Representatives | None) -> Expr:
        """The signal for a drawn group, which is hashed as the sum of a random code for each member.

        The codes are drawn again until no two groups have the same sum.
        """
        signals, source, totals = self._signals_at(span), random.Random(0), dict[int, int]()
        faces = sorted({face for members in signals for face in members}, key=repr)
        while len(totals) < len(signals):
            codes = {face: source.getrandbits(44) for face in faces}
            totals = {sum(map(codes.__getitem__, members)): signal for members, signal in signals.items()}
        code = _attribute(
            {x: codes.get(like, 0) for x, like in alike.items()} if alike else codes or {0: 0}, Name(_MEMBER)
        )
        return Apply(op.LOOK_UP, (Const(Table(totals)), Fold(reducers.SUM, seen, _MEMBER, code)))


def _unpinned(statement: Statement) -> Body | None:
    return (replace(statement, pinned=False),) if isinstance(statement, Draw) else None


def _attribute(table: dict[Value, Value], of: Expr) -> Expr:
    """A look-up that the engine knows to tell cards apart."""
    return Apply(op.ATTRIBUTE, (Const(Table(table)), of))


def _shown(choice: Choice) -> Apply:
    """All that the player sees of a choice."""
    return Apply(
        op.LIST, (*(shown.value for shown in (choice.offered, *choice.seeing)), choice.size or Const(0))
    )


def _told_apart(choice: Choice, values: list[Value]) -> Expr:
    """`_shown`, which gives these values, with each card looked at so that the engine keeps them apart."""
    parts = list(_shown(choice).arguments)
    for i, shown in enumerate((choice.offered, *choice.seeing)):
        if shown.of_cards and isinstance(values[0][i], tuple):
            cards = {card: card for value in values for card in value[i]} or {0: 0}
            parts[i] = Fold(reducers.LIST, shown.value, _MEMBER, _attribute(cards, Name(_MEMBER)))
        elif shown.of_cards:
            parts[i] = _attribute({value[i]: value[i] for value in values}, shown.value)
    return Apply(op.LIST, tuple(parts))
