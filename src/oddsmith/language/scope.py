"""The symbol table: the names in sight at one point of a script, and the statements lowered so far.

It also does the flow analysis: which names are set on every path (definite assignment), which hold a known
constant (constant propagation), and which code cannot be reached.
"""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count
from typing import Any

from oddsmith.errors import GameError, Span, suggest
from oddsmith.language.aliases import Aliases
from oddsmith.language.document import Entry
from oddsmith.language.functions import BUILT_IN
from oddsmith.language.kinds import NEVER, Kind, Shape, common, drawn_from, given, kind_of_face
from oddsmith.language.lint import Lint
from oddsmith.language.syntax import Snippet
from oddsmith.language.terms import Term, constant, param
from oddsmith.limits import meter
from oddsmith.model.nodes import OPEN, Const, Equipment, Exit, Expr, Let, Name, Statement
from oddsmith.model.prices import Notation
from oddsmith.model.reels import Reels
from oddsmith.model.values import Names, Table, Value

FRESH = "·fresh"
"""The prefix of a temporary that one statement sets and one expression reads. See `Scope.store`."""
CHOICES = ("choose", "keep")
DRAWS = ("roll", "deal", "chance", "spin", "reroll", "shuffle", "take", "hidden", *CHOICES)
READ = "read"
"""The one function that takes reels, and does not draw."""
_DIE = re.compile(r"d[1-9][0-9]{0,99}")
_FROM_PYTHON = {
    "set": "For a group, start from join() and add with join(group, x). distinct() counts its values.",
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


@dataclass(frozen=True)
class Player:
    """What is asked of a game's choices, beyond what its script says."""

    strategy: str | None = None
    """The named strategy that is followed. What it leaves open is played as well as possible."""
    charted: str | None = None
    """The name of the choice that is to be charted."""
    by: tuple[Entry, ...] = ()
    """The expressions that the chart sorts its situations by."""
    sees_faces: bool = False
    """Whether a rolled function is seen by its face alone, even where its own draws would tell no more."""


@dataclass(frozen=True)
class FixedPrice:
    """A bookmaker's price that depends only on the params, with the test that it must pass."""

    entry: Entry
    notation: Notation
    price: Expr
    is_valid: Expr


@dataclass
class Shared:
    """What all the scopes of one game have in common."""

    params: Mapping[str, Term]
    open: Names = field(default_factory=dict)
    """The value of each param that is left as a name, and not folded in."""
    fixed: list[tuple[Entry, Expr]] = field(default_factory=list)
    """The entries that read an open param but were evaluated before the round, with their expressions."""
    prices: list[FixedPrice] = field(default_factory=list)
    equipment: dict[str, Equipment] = field(default_factory=dict)
    given_faces: set[str] = field(default_factory=set)
    """The equipment whose faces are listed by a param."""
    reels: dict[str, Reels] = field(default_factory=dict)
    paid_by: dict[str, str] = field(default_factory=dict)
    """For each set of reels, the one whose pays it has: itself, or one that it is like."""
    player: Player = Player()
    strategies: dict[str, Entry] = field(default_factory=dict)
    choices: set[str] = field(default_factory=set)
    """The names of the choices, with those that only other params would reach."""
    hides: bool = False
    """Whether the script uses `hidden`. Only then does it matter in just what form the player sees a draw."""
    lint: Lint = field(default_factory=Lint)
    aliases: Aliases = field(default_factory=Aliases)
    serial: Iterator[int] = field(default_factory=count)
    size: int = 0
    _built_in: dict[str, Equipment] = field(default_factory=dict)

    @classmethod
    def of(cls, params: Mapping[str, Value], left_open: Collection[str] = ()) -> Shared:
        """The state at the start of lowering. In `left_open`, names that are not params are ignored."""
        terms = {name: param(value) for name, value in params.items()}
        left_open = [name for name in left_open if name in params]
        names = {name: Term(Name(OPEN + name), terms[name].kind) for name in left_open}
        return cls(terms | names, {OPEN + name: params[name] for name in left_open})

    def kind_of_face(self, equipment: Equipment) -> Kind:
        """The kind of a face that is drawn from `equipment`."""
        origin = equipment.name if equipment.name in self.equipment else "a built-in die"
        kind = drawn_from(origin, kind_of_face(equipment), equipment.faces)
        return given(kind) if equipment.name in self.given_faces else kind

    def built_in(self, name: str) -> Equipment | None:
        """The coin, or a die such as d6, if `name` is one."""
        if name == "coin":
            return Equipment(name, Table(heads=1, tails=1))
        if _DIE.fullmatch(name) and name not in self._built_in:
            meter().check("items", sides := int(name[1:]), "this die has {} faces")
            self._built_in[name] = Equipment(name, Table(dict.fromkeys(range(1, sides + 1), 1)))
        return self._built_in.get(name)


@dataclass(frozen=True)
class ScriptFunction:
    """A function that the script defines. It may call only the functions `above` it."""

    node: ast.FunctionDef
    snippet: Snippet
    above: Mapping[str, ScriptFunction]
    draws: frozenset[str]
    """Those of `DRAWS` that a call of it may come to."""


@dataclass
class JumpTarget:
    """Where `break`, `continue` or `return` goes: the end of a block, with the flow at each jump to it."""

    label: int
    flows: list[Flow] = field(default_factory=list)


@dataclass
class Scope:
    """The state of lowering in the round, in one inlined call, or in the entries outside the round."""

    shared: Shared
    functions: dict[str, ScriptFunction] = field(default_factory=dict)
    own: frozenset[str] = frozenset()
    """The names that this script or function sets anywhere."""
    unseen: Mapping[str, str] = field(default_factory=dict)
    """Names that exist but cannot be used here, each with the reason."""
    suffix: str = ""
    """Added to this call's variables to make them unique, since functions are inlined."""
    no_draws: str = ""
    """If draws are not allowed here, what messages call this place, such as "a pay rule or a measure"."""
    flow: Flow = field(default_factory=dict)
    kinds: dict[str, Kind] = field(default_factory=dict)
    live: bool = True
    """False in code that play cannot reach, which is checked and then thrown away."""
    lowered: list[Statement] = field(default_factory=list)

    @property
    def lint(self) -> Lint:
        """The game's lint, set to know whether this point can be reached."""
        return replace(self.shared.lint, is_live=self.live)

    def note_value(self, name: str, kind: Kind) -> None:
        """Tell the lint of a value that `name` is given, even in code that only other params would reach."""
        if not self.live:
            self.shared.lint.allow(kind)
        self.shared.lint.note_alternatives(self.kinds.get(name, NEVER), kind)
        if kind.shape is not Shape.NEVER:
            self.kinds[name] = kind

    # Reading names

    def read(self, name: str, span: Span) -> Term:
        """The term for a name that is read here, or an error that says why it cannot be."""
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
        if name in self.functions or (name in (*BUILT_IN, READ) and name not in self.unseen):
            raise GameError(f'"{name}" is a function, not a value', f"Call it: {name}(...).", span)
        if name in _WORDS:
            return constant(_WORDS[name], span)
        raise self.unknown(name, span)

    def unknown(self, name: str, span: Span) -> GameError:
        """The error for a name that is not in sight, with the best hint there is."""
        if name in self.unseen:
            return GameError(f'"{name}" cannot be used here', self.unseen[name], span)
        if name in _FROM_PYTHON:
            return GameError(f'unknown name "{name}"', _FROM_PYTHON[name], span)
        shared = self.shared
        near = [*self.flow, *self.own, *shared.params, *shared.equipment, *shared.reels, *self.functions]
        otherwise = suggest(
            name, [*BUILT_IN, *DRAWS, READ, "coin"], "Set it in the round or in [params]. Text needs quotes."
        )
        return GameError(f'unknown name "{name}"', suggest(name, near, otherwise), span)

    def holds_value(self, name: str) -> bool:
        """Whether `name` is a variable or a param, which hides any equipment or function of that name."""
        return name in self.flow or name in self.kinds or name in self.shared.params

    def is_built_in(self, name: str) -> bool:
        """Whether the built-in function of this name is not hidden by a value or function of the game."""
        return not self.holds_value(name) and name not in self.functions

    def draws_in(self, node: ast.AST) -> frozenset[str]:
        """Those of `DRAWS` that `node` calls, itself or through the script's functions."""
        found: set[str] = set()
        for part in ast.walk(node):
            match part:
                case ast.Name(name) if name in self.functions:
                    found |= self.functions[name].draws
                case ast.Call(ast.Name(name)) if name in DRAWS and name not in self.functions:
                    found.add(name)
        return frozenset(found)

    def refuse_choices(self, nodes: Iterable[ast.AST], where: str, span: Span) -> None:
        """Refuse `nodes` if they make a choice, themselves or through the script's functions."""
        for verb in (verb for node in nodes for verb in CHOICES if verb in self.draws_in(node)):
            hint = f"Make the choice on a line of its own, and give it a name: name = {verb}(...)."
            raise GameError(f"{verb} cannot be used in {where}", hint, span)

    def equipment(self, name: str) -> Equipment | None:
        if self.holds_value(name) or name in self.functions or name in self.shared.reels:
            return None
        return self.shared.equipment.get(name) or self.shared.built_in(name)

    def reels(self, name: str) -> Reels | None:
        return None if self.holds_value(name) else self.shared.reels.get(name)

    # Setting names

    def assign(self, name: str, value: Term, span: Span, *, alone: bool = True) -> None:
        """Set one of the script's variables. Its shape may never change."""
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
        """Emit `name = value`, and return the term that reads it.

        If `value` is a temporary that the last statement set, and is for this name `alone`, that statement
        sets `name` instead, which saves a copy.
        """
        made = value.expr.name if isinstance(value.expr, Name) and alone and self.live else ""
        if made.startswith(FRESH) and self.lowered and made in self.lowered[-1].writes:
            self.lowered[-1] = _setting(self.lowered[-1], made, name)
        else:
            self.emit(Let(name, value.expr, span=value.span))
        return replace(value, expr=Name(name))

    def temporary(self, kind: str = "·") -> str:
        """A new name that starts with `kind`. No script can write it."""
        return f"{kind}{next(self.shared.serial)}"

    # Lowering statements

    def emit(self, *statements: Statement) -> None:
        if self.live:
            self.lowered += statements

    @contextmanager
    def capture(self, *, live: bool = True) -> Iterator[list[Statement]]:
        """Collect the statements emitted inside into a list of their own, such as the body of an `if`."""
        outer, was_live = self.lowered, self.live
        self.lowered, self.live = [], was_live and live
        try:
            yield self.lowered
        finally:
            self.lowered, self.live = outer, was_live

    @contextmanager
    def binding(self) -> Iterator[None]:
        """Forget afterwards the names that are bound inside."""
        flow, self.flow = self.flow, dict(self.flow)
        try:
            yield
        finally:
            self.flow = flow

    def target(self) -> JumpTarget:
        return JumpTarget(next(self.shared.serial))

    def jump(self, target: JumpTarget) -> None:
        """Emit a jump to the end of a block. What follows it cannot be reached."""
        self.emit(Exit(target.label))
        target.flows += self.reached()
        self.live = False

    def reached(self) -> list[Flow]:
        """A list of just the flow at this point, or an empty one if this point cannot be reached."""
        return [dict(self.flow)] if self.live else []

    def resume(self, flows: list[Flow]) -> None:
        """Go on from where these paths meet. A name stays set only if it is set on all of them."""
        self.live = bool(flows)
        if flows:
            everywhere = [name for name in flows[0] if all(name in flow for flow in flows)]
            self.flow = {name: self._met(name, [flow[name] for flow in flows]) for name in everywhere}

    def _met(self, name: str, terms: list[Term]) -> Term:
        """A name where paths meet. It stays a constant only if every path gives it the same one."""
        agreed = all(term.expr == terms[0].expr for term in terms)
        return Term(
            terms[0].expr if agreed else Name(name + self.suffix), common(term.kind for term in terms)
        )


def widened(start: Flow, lower: Callable[[Flow], list[Flow]], what: str) -> Flow:
    """The names at the start of code that runs again and again, such as a loop, by fixed-point iteration.

    `lower` lowers it from some names, and gives the flows at its end. That is done again, with wider kinds,
    until those at the start cover those at the end. Messages call the code `what`.
    """
    depth = 0
    while True:
        meter().check("nesting", depth := depth + 1, what + " nests a list {} deep")
        ends = lower(dict(start))
        wider = {
            name: replace(held, kind=common([held.kind, *(flow[name].kind for flow in ends)]))
            for name, held in start.items()
        }
        if wider == start:
            return start
        start = wider


def _setting(node: Any, old: str, new: str) -> Any:
    """A statement that sets `old` last on every path, made to set `new` instead."""
    if isinstance(node, Let):
        return replace(node, name=new) if node.name == old else node
    return node.map(lambda child: _setting(child, old, new)) if isinstance(node, Statement) else node
