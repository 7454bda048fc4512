"""A proof, with no solving, that a named strategy reads only what the player knows.

This is an information-flow analysis. Picture two plays of the round in which the player sees the same things
in the same order. The strategy must answer alike in both. While the two are **in step**, at the same
statement, a name is **secret** if it may differ between them:

- A hidden draw is secret, and so is whatever is worked out from a secret.
- What an open draw or a choice gives is not, whatever it was drawn from. Nor is a name that is shown.
- A test of a secret may send the two plays different ways. It cannot if the next thing that the player sees
  tells the ways apart, as being asked to hit or stand tells that the dealer has no natural.
- Otherwise all that is set before the ways meet is secret. If the player sees anything in between, the plays
  may be out of step for good, and all that is set from there on is secret.

The proof can fail for a strategy that is sound, but does not pass one that is not.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple, assert_never

from oddsmith.model.dataflow import BackwardAnalysis
from oddsmith.model.nodes import (
    DRAWN,
    Block,
    Body,
    Choice,
    Const,
    Draw,
    Exit,
    Expr,
    If,
    Let,
    Loop,
    Name,
    Statement,
    writes,
)
from oddsmith.model.traversal import choices, draws, statements

_Names = frozenset[str]
_NONE: _Names = frozenset()
_A_DRAW = ""


class Doubt(NamedTuple):
    """A choice at which the strategy may act on what is hidden."""

    choice: Choice
    names: _Names
    """The secrets that it reads. If there are none, it differs between places that look the same."""


def doubts(round_: Body) -> Iterator[Doubt]:
    """Each choice at which the strategy is not proven to read only what the player knows."""
    sights, secrets = _NextSights(round_), _NONE
    for position, statement in enumerate(round_):
        plays = _TwoPlays(sights)
        after = plays.run((statement,), secrets)
        if not plays.are_in_step:
            yield from _out_of_step(round_[position:], secrets)
            return
        yield from plays.doubts.values()
        secrets = after


def secrets_at(round_: Body) -> dict[str, _Names] | None:
    """The names that may be secret at each choice. None if the player may not know where the script is."""
    last = max(position for position, statement in enumerate(round_) if choices((statement,)))
    (plays := _TwoPlays(_NextSights(round_))).run(round_[: last + 1], _NONE)
    return plays.at_choices if plays.are_in_step else None


def secrets_before(round_: Body) -> dict[int, _Names]:
    """By the id of each statement, the names that may be secret just before it.

    It has no entry for a statement at which the player may not know where the script is.
    """
    plays, secrets = _TwoPlays(_NextSights(round_)), _NONE
    for position, statement in enumerate(round_):
        secrets = plays.run((statement,), secrets)
        if not plays.are_in_step:
            lost = set(map(id, statements(round_[position:])))
            return {key: names for key, names in plays.before.items() if key not in lost}
    return plays.before


def _out_of_step(rest: Body, secrets: _Names) -> Iterator[Doubt]:
    """The two plays may be at any two choices of one name, so the strategy must read alike at them all."""
    secrets |= writes(rest)
    first: dict[str, Expr | None] = {}
    for choice in choices(rest):
        answer = _in_terms_of_shown(choice)
        if (names := answer.reads & secrets if answer else _NONE) or first.setdefault(
            choice.name, answer
        ) != answer:
            yield Doubt(choice, names)


def _shown(choice: Choice) -> list[Expr]:
    """What the player is shown. The parts of one size need not tell what group they came from."""
    return [shown.value for shown in (*[choice.offered] * (choice.size is None), *choice.seeing)]


def _in_terms_of_shown(choice: Choice) -> Expr | None:
    """What the strategy allows, with a name of its own for each part that the player is shown."""
    shown = _shown(choice)

    def named(node: Any) -> Any:
        is_shown = node in shown and not isinstance(node, Const)
        return Name(f"#shown {shown.index(node)}") if is_shown else node.map(named)

    return choice.allowed and named(choice.allowed)


class _NextSights(BackwardAnalysis[_Names]):
    """Finds what the player may see next on the way to a choice: `_A_DRAW`, or the name of a choice."""

    def __init__(self, round_: Body) -> None:
        super().__init__(_NONE)
        self.told_apart: dict[int, bool] = {}
        """For the id of each `If`, whether the next sight tells which way it went."""
        self.run(round_, _NONE)

    def join(self, *facts: _Names) -> _Names:
        return _NONE.union(*facts)

    def of_test(self, test: Expr) -> _Names:
        return _NONE

    def at_branch(self, statement: If, if_so: _Names, if_not: _Names) -> _Names:
        self.told_apart[id(statement)] = if_so.isdisjoint(if_not)
        return if_so | if_not

    def transfer(self, statement: Let | Draw, after: _Names) -> tuple[Statement, _Names]:
        match statement:
            case Draw(Choice(name)):
                return statement, frozenset([name])
            case Draw(count=count, is_hidden=False) if after:
                is_certain = count is None or (isinstance(count, Const) and count.value != 0)
                return statement, (_NONE if is_certain else after) | {_A_DRAW}
        return statement, after


class _TwoPlays:
    """Follows the secrets through one of the round's top-level statements."""

    def __init__(self, sights: _NextSights) -> None:
        self._told_apart = sights.told_apart
        self._at_exits: dict[int, _Names] = {}
        self._parted: set[int] = set()
        """The labels of the blocks that one play may leave without the other."""
        self.are_in_step = True
        self.doubts: dict[int, Doubt] = {}
        self.at_choices: dict[str, _Names] = {}
        self.before: dict[int, _Names] = {}

    def run(self, body: Body, secrets: _Names) -> _Names:
        """The secrets after `body`, given those before it."""
        for statement in body:
            self.before[id(statement)] = secrets | self.before.get(id(statement), _NONE)
            secrets = self._statement(statement, secrets)
        return secrets

    def _statement(self, statement: Statement, secrets: _Names) -> _Names:
        match statement:
            case Let(name, value):
                return secrets | {name} if value.reads & secrets else secrets - {name}
            case Draw():
                return self._draw(statement, secrets)
            case If(test, then, otherwise):
                after = self.run(then, secrets) | self.run(otherwise, secrets)
                may_part = test.reads & secrets and not self._told_apart[id(statement)]
                return after | self._apart_in(statement) if may_part else after
            case Block(label, body):
                after = self.run(body, secrets) | self._at_exits.pop(label, _NONE)
                return after | self._apart_in(statement) if label in self._parted else after
            case Exit(label):
                self._at_exits[label] = secrets | self._at_exits.get(label, _NONE)
                return _NONE
            case Loop(body):
                while not (after := self.run(body, secrets)) <= secrets:
                    secrets |= after
                return _NONE
            case _:
                assert_never(statement)

    def _apart_in(self, statement: If | Block) -> _Names:
        """Note that the plays may go different ways through `statement`, and give what that makes secret."""
        self._parted |= statement.exits
        self.are_in_step &= all(draw.is_hidden for draw in draws((statement,)))
        return statement.writes

    def _draw(self, draw: Draw, secrets: _Names) -> _Names:
        if isinstance(choice := draw.source, Choice):
            secrets -= {shown.name for shown in _shown(choice) if isinstance(shown, Name)}
            self.at_choices[choice.name] = secrets | self.at_choices.get(choice.name, _NONE)
            if (answer := _in_terms_of_shown(choice)) and answer.reads & secrets:
                self.doubts[id(draw)] = Doubt(choice, answer.reads & secrets)
        elif draw.count and draw.count.reads & secrets and not draw.is_hidden:
            self.are_in_step = False  # A draw of none may pass unnoticed.
        return self.run(draw.lets, secrets | {DRAWN} if draw.is_hidden else secrets) - {DRAWN}
