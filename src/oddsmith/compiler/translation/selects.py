"""Writing a staking without branches (if-conversion).

A staking branches on a round's result, which no processor can predict. Where both sides are only arithmetic
on words, it is about twice as fast to work out both and select one. An overflow on the side that is not taken
halts like any other, and the evaluator then plays that round.
"""

from __future__ import annotations

from collections.abc import Sequence

from oddsmith.compiler.translation.forms import NEVER, form_of, is_one_word
from oddsmith.compiler.translation.operands import NOTHING, Operand
from oddsmith.compiler.translation.operators import either
from oddsmith.compiler.translation.translator import Translator
from oddsmith.model import operators as op
from oddsmith.model.nodes import Apply, Cond, Const, Expr, If, Let, Name, Node, Statement

_QUICK = (
    op.ADD,
    op.SUBTRACT,
    op.MULTIPLY,
    op.LEAST,
    op.GREATEST,
    op.ABS,
    op.EQUAL,
    op.LESS,
    op.AT_MOST,
    op.NOT,
)
_MOST_NODES = 200


class SelectingTranslator(Translator):
    def run(self, body: Sequence[Statement]) -> None:
        for statement in body:
            if isinstance(statement, If) and self._is_quick(statement):
                self._guarded([statement], "1")
            else:
                super().run([statement])

    def value(self, expr: Expr) -> Operand:
        if not (isinstance(expr, Cond) and self._is_quick(expr)):
            return super().value(expr)
        chosen = self.value(expr.values[-1])
        for test, value in reversed(list(zip(expr.tests, expr.values, strict=False))):
            chosen = either(self.to, self.to.truth(self.value(test)), self.value(value), chosen)
        return chosen

    def _guarded(self, body: Sequence[Statement], guard: str) -> None:
        """Write statements that always run, but set their names only if `guard` holds."""
        to = self.to
        for statement in body:
            if isinstance(statement, Let):
                new, old = self.value(statement.value), self.value(Name(statement.name))
                key = self.variables.get(statement.name, statement.name)
                to.store(key, new if old is NOTHING else either(to, guard, new, old))
            elif isinstance(statement, If):
                holds = to.let(f"{to.truth(self.value(statement.test))} != 0")
                self._guarded(statement.then, to.let(f"{guard} & {holds}"))
                self._guarded(statement.otherwise, to.let(f"{guard} & ({holds} ^ 1)"))

    def _is_quick(self, whole: Node) -> bool:
        nodes = list(whole.walk())
        return len(nodes) <= _MOST_NODES and all(map(self._is_arithmetic, nodes))

    def _is_arithmetic(self, node: Node) -> bool:
        """Whether a node can neither fail nor use memory."""
        match node:
            case Name(name) if name in self.members:
                form = self.members[name].form
            case Name(name) | Let(name):
                form = self.to.held.get(self.variables.get(name, name), NEVER)
            case Const(value):
                form = form_of(value)
            case Apply(op.DIVIDE, (_, Const(divisor))):
                return bool(divisor)
            case Apply(operator):
                return operator in _QUICK
            case _:
                return isinstance(node, If | Cond)
        return form == NEVER or is_one_word(form)
