"""The LLVM instructions for each Python operator and each intrinsic of `words`, with overflow checks."""

import ast
from collections.abc import Callable
from functools import reduce
from typing import Any, TypeAlias

from llvmlite import ir

from oddsmith.compiler import words

WORD, WIDE, BIT, POINTER = ir.IntType(64), ir.IntType(128), ir.IntType(1), ir.PointerType()
VECTOR = ir.VectorType(WORD, words.LANES)

IRValue: TypeAlias = Any
"""A value in LLVM's intermediate representation. llvmlite has no type annotations."""
Instruction: TypeAlias = Callable[..., IRValue]
"""Takes a `FunctionBuilder` and the operands, emits instructions, and returns their result."""


class FunctionBuilder(ir.IRBuilder):  # type: ignore[misc]
    """Emits the IR of one function. To halt, it stores to `reason` and jumps to the block `on_halt`."""

    def __init__(self, function: ir.Function) -> None:
        self._locals = ir.IRBuilder(function.append_basic_block())
        super().__init__(function.append_basic_block())
        self._locals.position_before(self._locals.branch(self.block))
        self.reason = self.local(WORD)
        self.on_halt = self.append_basic_block()

    def local(self, kind: ir.Type, count: int = 1) -> IRValue:
        """A stack slot. It is allocated in the entry block, so that LLVM can promote it to a register."""
        place = self._locals.alloca(ir.ArrayType(kind, count))
        place.type = POINTER
        return place

    def cbranch(self, test: IRValue, yes: ir.Block, no: ir.Block) -> IRValue:
        """A conditional branch, marked as unpredictable, as most are in a game of chance."""
        branch = super().cbranch(test, yes, no)
        branch.set_metadata("unpredictable", self.module.add_metadata([]))
        return branch

    def jump(self, target: ir.Block) -> None:
        """Branch to `target`. What is emitted next is unreachable."""
        self.branch(target)
        self.position_at_end(self.append_basic_block())

    def go_on_at(self, target: ir.Block) -> None:
        """Branch to `target`, and emit what follows there."""
        self.branch(target)
        self.position_at_end(target)

    def halt_if(self, test: IRValue, reason: IRValue = WORD(words.OVERFLOW)) -> None:  # noqa: B008
        self.store(reason, self.reason)
        super().cbranch(test, self.on_halt, rest := self.append_basic_block()).set_weights([1, 10_000])
        self.position_at_end(rest)

    def is_true(self, word: IRValue) -> IRValue:
        return self.icmp_signed("!=", word, WORD(0))

    def test(self, symbol: str, a: IRValue, b: IRValue) -> IRValue:
        """A signed comparison, as a word that is 1 or 0."""
        return self.zext(self.icmp_signed(symbol, a, b), WORD)


def _checked(name: str) -> Instruction:
    """The arithmetic instruction of this name, which halts on overflow."""

    def write(to: FunctionBuilder, a: IRValue, b: IRValue) -> IRValue:
        pair = getattr(to, f"s{name}_with_overflow")(a, b)
        to.halt_if(to.extract_value(pair, 1))
        return to.extract_value(pair, 0)

    return write


def _divided(to: FunctionBuilder, a: IRValue, b: IRValue) -> tuple[IRValue, IRValue]:
    """The quotient and remainder as in Python, which rounds down where the processor rounds towards 0."""
    to.halt_if(to.icmp_signed("==", b, WORD(0)))
    to.halt_if(to.and_(to.icmp_signed("==", a, WORD(words.LEAST)), to.icmp_signed("==", b, WORD(-1))))
    rest = to.srem(a, b)
    is_past = to.and_(to.is_true(rest), to.icmp_signed("<", to.xor(rest, b), WORD(0)))
    return to.sub(to.sdiv(a, b), to.zext(is_past, WORD)), to.add(rest, to.select(is_past, b, WORD(0)))


def _shifted_product(to: FunctionBuilder, a: IRValue, b: IRValue, bits: IRValue) -> IRValue:
    return to.trunc(to.lshr(to.mul(to.zext(a, WIDE), to.zext(b, WIDE)), to.zext(bits, WIDE)), WORD)


def _intrinsic(to: FunctionBuilder, name: str, result: ir.Type, operand: IRValue) -> IRValue:
    """A call of one of LLVM's own functions, on a word or a vector."""
    name = f"llvm.{name}.{f'v{words.LANES}' * (operand.type == VECTOR)}i64"
    return to.call(to.module.declare_intrinsic(name, (), ir.FunctionType(result, [operand.type])), [operand])


def _in_every_lane(to: FunctionBuilder, word: IRValue) -> IRValue:
    return reduce(
        lambda vector, at: to.insert_element(vector, word, WORD(at)), range(words.LANES), VECTOR(None)
    )


def _chosen(symbol: str) -> Instruction:
    """`min` for "<", and `max` for ">"."""
    return lambda to, a, b: to.select(to.icmp_signed(symbol, a, b), a, b)


COMPARISONS = {ast.Eq: "==", ast.NotEq: "!=", ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="}
UNCHECKED: dict[type, Instruction] = {
    ast.Add: FunctionBuilder.add,
    ast.Sub: FunctionBuilder.sub,
    ast.Mult: FunctionBuilder.mul,
}
OPERATORS: dict[type, Instruction] = {
    ast.Add: _checked("add"),
    ast.Sub: _checked("sub"),
    ast.Mult: _checked("mul"),
    ast.FloorDiv: lambda to, a, b: _divided(to, a, b)[0],
    ast.Mod: lambda to, a, b: _divided(to, a, b)[1],
    ast.LShift: FunctionBuilder.shl,
    ast.RShift: FunctionBuilder.ashr,
    ast.BitAnd: FunctionBuilder.and_,
    ast.BitOr: FunctionBuilder.or_,
    ast.BitXor: FunctionBuilder.xor,
    ast.USub: lambda to, a: _checked("sub")(to, WORD(0), a),
    ast.Invert: FunctionBuilder.not_,
    ast.Not: lambda to, a: to.test("==", a, WORD(0)),
}
FUNCTIONS: dict[object, Instruction] = {
    min: _chosen("<"),
    max: _chosen(">"),
    abs: lambda to, a: _chosen(">")(to, a, OPERATORS[ast.USub](to, a)),
    words.scratch: lambda to, size: to.local(WORD, size.constant),
    words.wrapping_sum: FunctionBuilder.add,
    words.wrapping_product: FunctionBuilder.mul,
    words.shifted_product: _shifted_product,
    words.unsigned_shift: FunctionBuilder.lshr,
    words.unsigned_quotient: FunctionBuilder.udiv,
    words.unsigned_less: lambda to, a, b: to.zext(to.icmp_unsigned("<", a, b), WORD),
    words.bit_length: lambda to, a: to.sub(WORD(64), to.ctlz(a, BIT(0))),
    words.bit_count: lambda to, a: _intrinsic(to, "ctpop", a.type, a),
    words.lanes: lambda to, address: to.load(address, typ=VECTOR, align=8),
    words.in_every_lane: _in_every_lane,
    words.sum_of_lanes: lambda to, vector: _intrinsic(to, "vector.reduce.add", WORD, vector),
}
