"""The names in sight at one point of a script, and the statements lowered so far."""

from __future__ import annotations

import ast
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from oddsmith.errors import GameError, Span, suggest
from oddsmith.language.document import Entry
from oddsmith.language.functions import BUILT_IN
from oddsmith.language.kinds import NEVER, Kind, Shape, common
from oddsmith.language.lint import Lint
from oddsmith.language.syntax import Snippet
from oddsmith.language.terms import Term, constant, param
from oddsmith.limits import meter
from oddsmith.model.nodes import OPEN, Const, Equipment, Exit, Expr, Let, Name, Statement
from oddsmith.model.reels import Reels
from oddsmith.model.values import Names, Table, Value

FRESH = "·fresh"
"""Starts a temporary that one statement sets and one expression reads."""
DRAWS = ("roll", "deal", "chance", "spin")
_DIE = re.compile(r"d[1-9][0-9]{0,99}")
_FROM_PYTHON = {
    "set": "For a group, start from join() and add with join(group, x). distinct() counts its values.",
    "list": "Write [] for an empty list, or sorted(group).",
    "int": "Use floor() or ceil(). True and false already count as 1 and 0.",
    "round": "Use floor(x + 1 / 2).",
    "zip": "Go by position: for i in range(len(a)), with a[i] and b[i].",
    "enumerate": "Go by position: for i in range(len(items)), with items[i].",
    "reversed": "Count from the end, as in sorted(dice)[-1], or use highest().",
    "random": "Draw with roll, deal or chance.",
}
_WORDS = {"true": True, "false": False}

Flow = dict[str, Term]
"""The names that are set on every path to a point, and what is known of each there."""


@dataclass
class Shared:
    """What all the scopes of one game have in common."""

    params: Mapping[str, Term]
    open: Names = field(default_factory=dict)
    """The value of each param that is left as a name, and not folded in."""
    fixed: list[tuple[Entry, Expr]] = field(default_factory=list)
    """What was worked out from those before the round."""
    equipment: dict[str, Equipment] = field(default_factory=dict)
    given_faces: set[str] = field(default_factory=set)
    """The equipment whose faces are listed by a param."""
    reels: dict[str, Reels] = field(default_factory=dict)
    paid_by: dict[str, str] = field(default_factory=dict)
    """For each set of reels, the one whose pays it has: itself, or one that it is like."""
    lint: Lint = field(default_factory=Lint)
    serial: Iterator[int] = field(default_factory=count)
    size: int = 0
    _built_in: dict[str, Equipment] = field(default_factory=dict)

    @classmethod
    def of(cls, params: Mapping[str, Value], left_open: Collection[str] = ()) -> Shared:
        """`left_open` may also name sets of reels, whose pays no expression can read."""
        terms = {name: param(value) for name, value in params.items()}
        left_open = [name for name in left_open if name in params]
        names = {name: Term(Name(OPEN + name), terms[name].kind) for name in left_open}
        return cls(terms | names, {OPEN + name: params[name] for name in left_open})

    def built_in(self, name: str) -> Equipment | None:
        if name == "coin":
            return Equipment(name, Table(heads=1, tails=1))
        if _DIE.fullmatch(name) and name not in self._built_in:
            meter().check("items", sides := int(name[1:]), "this die has {} faces")
            self._built_in[name] = Equipment(name, Table(dict.fromkeys(range(1, sides + 1), 1)))
        return self._built_in.get(name)


@dataclass(frozen=True)
class ScriptFunction:
    node: ast.FunctionDef
    snippet: Snippet
    above: Mapping[str, ScriptFunction]


@dataclass
class JumpTarget:
    """The end of a block, and the flows that jump to it."""

    label: int
    flows: list[Flow] = field(default_factory=list)


@dataclass
class Scope:
    shared: Shared
    functions: dict[str, ScriptFunction] = field(default_factory=dict)
    own: frozenset[str] = frozenset()
    """The names that this script or function sets anywhere."""
    unseen: Mapping[str, str] = field(default_factory=dict)
    """Names that exist but cannot be used here, each with the reason."""
    suffix: str = ""
    """Tells this call's names from all others, since functions are inlined."""
    no_draws: str = ""
    """Where this is, if it may not draw."""
    flow: Flow = field(default_factory=dict)
    kinds: dict[str, Kind] = field(default_factory=dict)
    live: bool = True
    """False in code that play cannot reach, which is checked and then thrown away."""
    lowered: list[Statement] = field(default_factory=list)

    @property
    def lint(self) -> Lint:
        """The game's notes on its tests, as they are taken at this point."""
        return replace(self.shared.lint, is_live=self.live)

    def note_value(self, name: str, kind: Kind) -> None:
        """Note one of the values that `name` is given, since other params may choose another."""
        if not self.live:
            self.shared.lint.allow(kind)
        self.shared.lint.note_alternatives(self.kinds.get(name, NEVER), kind)
        if kind.shape is not Shape.NEVER:
            self.kinds[name] = kind

    # Reading names

    def read(self, name: str, span: Span) -> Term:
        if name in self.flow:
            return replace(self.flow[name], span=span)
        if name in self.own and not self.live:
            return Term(Name(name + self.suffix), self.kinds.get(name, NEVER), span)
        if name in self.own:
            raise GameError(
                f'"{name}" may not be set yet when this is reached',
                f"Give it a value on every path, for example {name} = 0 at the top.",
                span,
            )
        if name in self.shared.params:
            return replace(self.shared.params[name], span=span)
        if self.equipment(name) or self.reels(name):
            verb = "spin" if self.reels(name) else "roll"
            hint = f"Draw from it, as in {verb}({name}). Equipment cannot be stored or passed."
            raise GameError(f'"{name}" is equipment, not a value', hint, span)
        if name in self.functions or (name in BUILT_IN and name not in self.unseen):
            raise GameError(f'"{name}" is a function, not a value', f"Call it: {name}(...).", span)
        if name in _WORDS:
            return constant(_WORDS[name], span)
        raise self.unknown(name, span)

    def unknown(self, name: str, span: Span) -> GameError:
        if name in self.unseen:
            return GameError(f'"{name}" cannot be used here', self.unseen[name], span)
        if name in _FROM_PYTHON:
            return GameError(f'unknown name "{name}"', _FROM_PYTHON[name], span)
        shared = self.shared
        near = [*self.flow, *self.own, *shared.params, *shared.equipment, *shared.reels, *self.functions]
        otherwise = suggest(
            name, [*BUILT_IN, *DRAWS, "coin"], "Set it in the round or in [params]. Text needs quotes."
        )
        return GameError(f'unknown name "{name}"', suggest(name, near, otherwise), span)

    def holds_value(self, name: str) -> bool:
        return name in self.flow or name in self.kinds or name in self.shared.params

    def equipment(self, name: str) -> Equipment | None:
        if self.holds_value(name) or name in self.functions or name in self.shared.reels:
            return None
        return self.shared.equipment.get(name) or self.shared.built_in(name)

    def reels(self, name: str) -> Reels | None:
        return None if self.holds_value(name) else self.shared.reels.get(name)

    # Setting names

    def assign(self, name: str, value: Term, span: Span, *, alone: bool = True) -> None:
        before = self.kinds.get(name, NEVER)
        if Shape.NEVER not in (before.shape, value.shape) and before.shape is not value.shape:
            raise GameError(
                f'"{name}" was {before.shape.value}, and cannot become {value.shape.value}',
                "Use another name. For an empty group to start from, write join().",
                span,
            )
        self.kinds.setdefault(name, NEVER)
        self.note_value(name, value.kind)
        held = self.store(name + self.suffix, value, alone=alone)
        self.flow[name] = value if isinstance(value.expr, Const) else held

    def store(self, name: str, value: Term, *, alone: bool = True) -> Term:
        """Set a name of the core. A value that was just made for it `alone` is made straight into it."""
        made = value.expr.name if isinstance(value.expr, Name) and alone and self.live else ""
        if made.startswith(FRESH) and self.lowered and made in self.lowered[-1].writes:
            self.lowered[-1] = _setting(self.lowered[-1], made, name)
        else:
            self.emit(Let(name, value.expr, span=value.span))
        return replace(value, expr=Name(name))

    def temporary(self, kind: str = "·") -> str:
        return f"{kind}{next(self.shared.serial)}"

    # Lowering statements

    def emit(self, *statements: Statement) -> None:
        if self.live:
            self.lowered += statements

    @contextmanager
    def capture(self, *, live: bool = True) -> Iterator[list[Statement]]:
        """Collect what is lowered inside, apart from what came before."""
        outer, was_live = self.lowered, self.live
        self.lowered, self.live = [], was_live and live
        try:
            yield self.lowered
        finally:
            self.lowered, self.live = outer, was_live

    @contextmanager
    def pure(self, where: str) -> Iterator[None]:
        """Refuse draws inside, and forget the names that are bound there."""
        outer, flow = self.no_draws, self.flow
        self.no_draws, self.flow = outer or where, dict(flow)
        try:
            yield
        finally:
            self.no_draws, self.flow = outer, flow

    def target(self) -> JumpTarget:
        return JumpTarget(next(self.shared.serial))

    def jump(self, target: JumpTarget) -> None:
        self.emit(Exit(target.label))
        target.flows += self.reached()
        self.live = False

    def reached(self) -> list[Flow]:
        """The flow at this point, if play can get here."""
        return [dict(self.flow)] if self.live else []

    def resume(self, flows: list[Flow]) -> None:
        """Go on from where these flows meet."""
        self.live = bool(flows)
        if flows:
            everywhere = [name for name in flows[0] if all(name in flow for flow in flows)]
            self.flow = {name: self._met(name, [flow[name] for flow in flows]) for name in everywhere}

    def _met(self, name: str, terms: list[Term]) -> Term:
        agreed = all(term.expr == terms[0].expr for term in terms)
        return Term(
            terms[0].expr if agreed else Name(name + self.suffix), common(term.kind for term in terms)
        )


def _setting(node: Any, old: str, new: str) -> Any:
    """A statement that sets `old` last on every path, made to set `new` instead."""
    if isinstance(node, Let):
        return replace(node, name=new) if node.name == old else node
    return node.map(lambda child: _setting(child, old, new)) if isinstance(node, Statement) else node
