"""Code generation: from the syntax tree of a Python function to LLVM's intermediate representation (IR).

`words` says which Python is accepted. A library function is compiled from its source, which `inspect` reads.
A docstring is skipped, and any decorator is taken to be `words.noinline`.
"""

from __future__ import annotations

import ast
import builtins
import inspect
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from types import ModuleType
from typing import Any

from llvmlite import ir

from oddsmith.compiler import words
from oddsmith.compiler.instructions import (
    BIT,
    COMPARISONS,
    FUNCTIONS,
    OPERATORS,
    POINTER,
    UNCHECKED,
    WORD,
    FunctionBuilder,
    IRValue,
)


@dataclass(frozen=True, eq=False)
class Routine:
    """A function to compile: its syntax tree, and the global names that it refers to."""

    syntax: ast.FunctionDef
    names: Mapping[str, Any]

    @classmethod
    def parse(cls, source: str, names: Mapping[str, Any]) -> Routine:
        (syntax,) = (node for node in ast.parse(source).body if isinstance(node, ast.FunctionDef))
        return cls(syntax, names)


@cache
def _routine_of(function: Any) -> Routine:
    return Routine.parse(inspect.getsource(function), function.__globals__)


def specialised(module: ModuleType, **constants: int) -> dict[Any, Routine]:
    """Each function of `module`, to be compiled with these values for some of the module's constants."""
    names, own = vars(module) | constants, inspect.getmembers(module, inspect.isfunction)
    routines = {
        function: Routine(_routine_of(function).syntax, names)
        for name, function in own
        if function.__module__ == module.__name__ and name != "__annotate__"  # Python 3.14 adds that one.
    }
    names |= {function.__name__: routine for function, routine in routines.items()}
    return routines


class CompilationUnit:
    """The LLVM module of one program, to which each function is added when it is first called.

    A function that takes functions is specialised (monomorphised) for each set that it is given. Every
    function stores its result through an added first argument, and returns 0 or the reason why it halted.
    """

    def __init__(self) -> None:
        self.module = ir.Module()
        self._written: dict[tuple[Any, ...], ir.Function] = {}

    def call(self, to: FunctionBuilder, function: Any, arguments: Sequence[IRValue]) -> IRValue:
        """Emit a call of `function`, and pass on any halt to the caller."""
        routine = function if isinstance(function, Routine) else _routine_of(function)
        passed = [argument for argument in arguments if isinstance(argument, ir.Value)]
        key = (routine, *(getattr(argument, "type", argument) for argument in arguments))
        if key not in self._written:
            signature = ir.FunctionType(WORD, [POINTER, *(argument.type for argument in passed)])
            name = self.module.get_unique_name(routine.syntax.name)
            self._written[key] = made = ir.Function(self.module, signature, name)
            made.linkage = "internal"
            if routine.syntax.decorator_list:
                made.attributes.add("noinline")
            own = iter(made.args[1:])
            given = [next(own) if isinstance(argument, ir.Value) else argument for argument in arguments]
            _FunctionCompiler(self, made, routine).write(given)
        reason = to.call(self._written[key], [result := to.local(WORD), *passed])
        to.halt_if(to.is_true(reason), reason)
        return to.load(result, typ=WORD)


class _FunctionCompiler:
    """Emits the body of one function, by a recursive walk of its syntax tree."""

    def __init__(self, unit: CompilationUnit, function: ir.Function, routine: Routine) -> None:
        self.unit, self.to, self.routine = unit, FunctionBuilder(function), routine
        self.places: dict[str, tuple[IRValue, ir.Type]] = {}
        self.functions: dict[str, Any] = {}
        self.targets: dict[object, ir.Block] = {}
        """Where `break`, `continue` and each label lead."""

    def write(self, arguments: Sequence[IRValue]) -> None:
        for parameter, value in zip(self.routine.syntax.args.args, arguments, strict=True):
            if isinstance(value, ir.Value):
                self.assign(ast.Name(parameter.arg), value)
            else:
                self.functions[parameter.arg] = value
        self.run(self.routine.syntax.body)
        self.give(WORD(0))
        self.to.position_at_end(self.to.on_halt)
        self.to.ret(self.to.load(self.to.reason, typ=WORD))

    def give(self, value: IRValue) -> None:
        """Emit a return of `value`."""
        self.to.store(value, self.to.function.args[0])
        self.to.ret(WORD(0))

    # Statements

    def run(self, body: Sequence[ast.stmt]) -> None:
        for statement in body:
            self.statement(statement)

    def statement(self, node: ast.stmt) -> None:
        to = self.to
        match node:
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
                for target, value in zip(targets, list(map(self.value, values)), strict=True):
                    self.assign(target, value)
            case ast.Assign([target], value):
                self.assign(target, self.value(value))
            case ast.AugAssign(target, symbol, change):
                self.assign(target, self.value(ast.BinOp(target, symbol, change)))
            case ast.If(test, then, otherwise):
                with to.if_else(to.is_true(self.value(test))) as branches:
                    for branch, body in zip(branches, (then, otherwise), strict=True):
                        with branch:
                            self.run(body)
            case ast.While(test, body, []):
                with self.loop():
                    self.break_unless(self.value(test))
                    self.run(body)
            case ast.For(target, ast.Call(ast.Name("range"), [*first, last]), body, []):
                self.count(target, self.value(*first) if first else WORD(0), self.value(last), body)
            case ast.Break() | ast.Continue():
                to.jump(self.targets[type(node)])
            case ast.With([ast.withitem(ast.Call(ast.Name("block"), [ast.Constant(label)]))], body):
                self.targets[label] = end = to.append_basic_block()
                self.run(body)
                to.go_on_at(end)
            case ast.Expr(ast.Call(ast.Name("leave"), [ast.Constant(label)])):
                to.jump(self.targets[label])
            case ast.Return(value):
                self.give(self.value(value) if value else WORD(0))
                to.position_at_end(to.append_basic_block())
            case ast.Raise(ast.Call(_, [reason])):
                to.halt_if(BIT(1), self.value(reason))
            case ast.Try(body, [], [], last):
                self.protect(body, last)
            case ast.Pass() | ast.Expr(ast.Constant()):
                pass
            case ast.Expr(value):
                self.value(value)
            case _:
                raise TypeError(f"cannot compile {ast.unparse(node)}")

    def assign(self, target: ast.expr, value: IRValue) -> None:
        if isinstance(target, ast.Name) and target.id not in self.places:
            self.places[target.id] = self.to.local(value.type), value.type
        self.to.store(value, self.places[target.id][0] if isinstance(target, ast.Name) else self.cell(target))

    @contextmanager
    def loop(self) -> Iterator[None]:
        around, start, end = self.targets, self.to.append_basic_block(), self.to.append_basic_block()
        self.targets = around | {ast.Continue: start, ast.Break: end}
        self.to.go_on_at(start)
        yield
        self.to.branch(start)
        self.to.position_at_end(end)
        self.targets = around

    def break_unless(self, test: IRValue) -> None:
        self.to.cbranch(self.to.is_true(test), rest := self.to.append_basic_block(), self.targets[ast.Break])
        self.to.position_at_end(rest)

    def count(self, target: ast.expr, start: IRValue, stop: IRValue, body: Sequence[ast.stmt]) -> None:
        """Emit `for target in range(start, stop)`."""
        self.to.store(start, counter := self.to.local(WORD))
        with self.loop():
            self.break_unless(self.to.test("<", number := self.to.load(counter, typ=WORD), stop))
            self.to.store(self.to.add(number, WORD(1), flags=["nsw"]), counter)
            self.assign(target, number)
            self.run(body)

    def protect(self, body: Sequence[ast.stmt], last: Sequence[ast.stmt]) -> None:
        """Emit `try`/`finally`: `last` runs even if `body` halts. No jump may leave `body`."""
        to = self.to
        outer, to.on_halt = to.on_halt, (halted := to.append_basic_block())
        self.run(body)
        to.on_halt = outer
        with to.goto_block(halted):
            reason = to.load(to.reason, typ=WORD)
            self.run(last)
            to.store(reason, to.reason)
            to.branch(outer)
        self.run(last)

    # Expressions

    def value(self, node: ast.expr) -> IRValue:
        to = self.to
        match node:
            case ast.Constant(int(number)):
                return WORD(int(number))
            case ast.Name(name) if name in self.places:
                return to.load(self.places[name][0], typ=self.places[name][1])
            case ast.Name(name):
                known = self.functions.get(name) or self.routine.names.get(
                    name, getattr(builtins, name, None)
                )
                if known is None:
                    raise NameError(name)
                return WORD(words.signed(known)) if isinstance(known, int) else known
            case ast.BinOp(left, symbol, right):
                return OPERATORS[type(symbol)](to, self.value(left), self.value(right))
            case ast.UnaryOp(ast.USub(), ast.Constant(int(number))):
                return WORD(-number)
            case ast.UnaryOp(sign, operand):
                return OPERATORS[type(sign)](to, self.value(operand))
            case ast.Compare(left, symbols, others):
                holds = WORD(1)
                for each, sides in zip(symbols, pairwise(map(self.value, [left, *others])), strict=True):
                    holds = to.and_(holds, to.test(COMPARISONS[type(each)], *sides))
                return holds
            case ast.BoolOp(joiner, [first, *rest]):
                later = ast.BoolOp(joiner, rest) if rest else ast.Constant(isinstance(joiner, ast.And))
                if isinstance(joiner, ast.And):
                    return self.choose(first, later, ast.Constant(0))
                return self.choose(first, ast.Constant(1), later)
            case ast.IfExp(test, yes, no):
                return self.choose(test, yes, no)
            case ast.Subscript(_, ast.Slice()):
                return self.cell(node)
            case ast.Subscript():
                return to.load(self.cell(node), typ=WORD)
            case ast.Call(callee, arguments):
                function, given = self.value(callee), list(map(self.value, arguments))
                known = FUNCTIONS.get(function)
                return known(to, *given) if known else self.unit.call(to, function, given)
        raise TypeError(f"cannot compile {ast.unparse(node)}")

    def choose(self, test: ast.expr, *values: ast.expr) -> IRValue:
        """Emit a conditional expression, which evaluates only one of the two `values`."""
        chosen = self.to.local(WORD)
        with self.to.if_else(self.to.is_true(self.value(test))) as branches:
            for branch, value in zip(branches, values, strict=True):
                with branch:
                    self.to.store(self.value(value), chosen)
        return self.to.load(chosen, typ=WORD)

    def cell(self, node: Any) -> IRValue:
        """The address of `array[i]`, which is also the value of `array[i:]`."""
        position = self.position(getattr(node.slice, "lower", node.slice))
        cell = self.to.gep(self.value(node.value), [position], inbounds=True, source_etype=WORD)
        cell.type = POINTER
        return cell

    def position(self, node: ast.expr) -> IRValue:
        """An index, whose arithmetic is not checked for overflow."""
        if isinstance(node, ast.BinOp) and type(node.op) in UNCHECKED:
            return UNCHECKED[type(node.op)](self.to, self.position(node.left), self.position(node.right))
        return self.value(node)
