"""Expressions and statements, as code."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from oddsmith.compiler.runtime.halts import ENDLESS, FAULT
from oddsmith.compiler.runtime.lists import TOP
from oddsmith.compiler.translation import draws, folds
from oddsmith.compiler.translation.forms import NEVER, takes_room
from oddsmith.compiler.translation.operands import NOTHING, Operand, Writer, constant
from oddsmith.compiler.translation.operators import OPERATORS
from oddsmith.model.nodes import (
    DRAWN,
    Apply,
    Block,
    Body,
    Cond,
    Const,
    Do,
    Draw,
    Equipment,
    Exit,
    Expr,
    Fold,
    If,
    Let,
    Loop,
    Name,
    Statement,
)


@dataclass
class Translator:
    to: Writer
    stocks: dict[Equipment, int]
    """Where each deck's stock is in memory."""
    loops: list[Loop] = field(default_factory=list)
    members: Mapping[str, Operand] = field(default_factory=dict)
    variables: dict[str, Hashable] = field(default_factory=dict)
    exits: dict[int, str] = field(default_factory=dict)
    is_sliced: bool = True
    """Whether its statements know which names they keep. Those inside a function do not."""

    def seeing(self, name: str, value: Operand) -> Translator:
        return replace(self, members={**self.members, name: value})

    # Expressions

    def value(self, expr: Expr) -> Operand:
        match expr:
            case Const(value):
                return constant(value)
            case Name(name):
                return self.members.get(name) or self.to.load(self.variables.get(name, name))
            case Apply(operator, arguments):
                operands = list(map(self.value, arguments))
                if all(operand.form != NEVER for operand in operands):
                    return OPERATORS[operator](self.to, *operands)
                self.to.halt(FAULT)
                return NOTHING
            case Cond():
                return self.first_that_holds(expr, self.value)
            case Fold():
                return folds.fold(self, expr)
            case Do(body, result):
                return self.result_of(body, result)

    def first_that_holds(self, cond: Cond, value_of: Callable[[Expr], Operand]) -> Operand:
        to, key = self.to, (id(cond), value_of.__name__)
        with to.block() as leave:
            for test, value in zip(cond.tests, cond.values, strict=False):
                with to.under(f"if {to.truth(self.value(test))}"):
                    to.store(key, value_of(value))
                    to.line(leave)
            to.store(key, value_of(cond.values[-1]))
        return to.load(key)

    def result_of(self, body: Body, result: Expr) -> Operand:
        (inside := replace(self, is_sliced=False)).run(body)
        return inside.value(result)

    # Statements

    def script(self, body: Body) -> None:
        """A name that is set here, outside every branch, starts afresh. So `x = x / 2` has a fixed form."""
        for statement in body:
            if isinstance(statement, Let):
                value = self.value(statement.value)
                self.variables[statement.name] = id(statement)
                self.to.store(id(statement), value)
            else:
                self.run([statement])

    def run(self, body: Sequence[Statement]) -> None:
        to = self.to
        for statement in body:
            match statement:
                case Let(name, value):
                    to.store(self.variables.get(name, name), self.value(value))
                case Draw(lets=lets):
                    self.seeing(DRAWN, draws.drawn(self, statement)).run(lets)
                case If():
                    self._branches(statement)
                case Block(label, inner):
                    with to.block() as self.exits[label]:
                        self.run(inner)
                case Exit(label):
                    to.line(self.exits[label])
                case Loop():
                    self._loop(statement)

    def _branches(self, first: If) -> None:
        """A chain of `elif` stays flat, since Python parses only a hundred levels."""
        rest: Body = (first,)
        with self.to.block() as leave:
            while len(rest) == 1 and isinstance(branch := rest[0], If):
                with self.to.under(f"if {self.to.truth(self.value(branch.test))}"):
                    self.run(branch.then)
                    self.to.line(leave)
                rest = branch.otherwise
            self.run(rest)

    def _loop(self, loop: Loop) -> None:
        """A pass frees the room that the last one took, unless it may still read what was made there."""
        to, top = self.to, self.to.let(f"memory[{TOP}]")
        carried = (to.held.get(self.variables.get(name, name), NEVER) for name in loop.keep & loop.writes)
        with to.under("while True"):
            if self.is_sliced and not any(map(takes_room, carried)):
                to.line(f"memory[{TOP}] = {top}")
            to.line("steps -= 1")
            to.halt(ENDLESS + len(self.loops), when="steps < 0")
            self.loops.append(loop)
            self.run(loop.body)
