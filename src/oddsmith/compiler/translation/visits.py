"""Translating what a script does with one spin into a run for `runtime.visits`, whose screen may lack reels.

Wins that run from the left need only as many reels as their runs reach, and tumbling them moves no other
reel. Anything else that reads a screen needs it whole, and the run gives up until it is.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from oddsmith.compiler.codegen import Routine, specialised
from oddsmith.compiler.runtime import grids as grid_runtime
from oddsmith.compiler.runtime import visits as runtime
from oddsmith.compiler.runtime.grids import WON
from oddsmith.compiler.runtime.lists import TOP
from oddsmith.compiler.runtime.reels import UNPAID
from oddsmith.compiler.runtime.visits import AT, DEPTH, EFFORT, REEL, REELS
from oddsmith.compiler.translation import grids, screens
from oddsmith.compiler.translation.boards import board_with
from oddsmith.compiler.translation.constants import Constants
from oddsmith.compiler.translation.forms import AREA, NEVER, Form, Plain, UncompilableError, takes_room
from oddsmith.compiler.translation.grid_pays import payer_of, showing, sifted
from oddsmith.compiler.translation.operands import NOTHING, Operand, Writer
from oddsmith.compiler.translation.reel_tables import BITS
from oddsmith.compiler.translation.rounds import inferred
from oddsmith.compiler.translation.translator import Translator
from oddsmith.limits import meter
from oddsmith.model import operators as op
from oddsmith.model.nodes import Apply, Body, Const, Expr, Spin
from oddsmith.model.paying import paying_of
from oddsmith.model.reels import Reels, Symbol
from oddsmith.model.traversal import walk_with_trials

_PAYS = (op.LINE_WIN, op.WINNERS)
_OF_THE_WHOLE = (
    *(op.WIN, op.SCATTER_WIN, op.SHOWING, op.CELLS, op.WHERE, op.WITHIN),
    *(op.COLUMNS, op.ROWS, op.SHIFT, op.PUT, op.COPY),
)


@dataclass(frozen=True)
class Visit:
    """A script that is ready to compile, with what is needed to decode its outcomes."""

    visit: Routine
    run: Routine
    constants: Constants
    forms: Sequence[Form]
    """Of the word for each view."""
    counted: Mapping[int, Symbol]
    """The views, by position, that count a symbol on only the reels that the screen has."""


def translate_visit(reels: Reels, spun: str, body: Body, views: Sequence[Expr]) -> Visit:
    """A run that gives `views` after `body`, in which the name `spun` holds a screen of `reels`.

    It raises `UncompilableError` unless each view is one word.
    """
    nodes = list(walk_with_trials([Spin(reels), *body, *views]))
    used = {node.operator for node in nodes if isinstance(node, Apply)}
    if used - grids.OPERATORS.keys() - {op.READ, op.ATTRIBUTE}:
        raise UncompilableError("it needs more of a screen than its wins and the counts of known symbols")
    counted = {
        position: view.arguments[1].value
        for position, view in enumerate(views)
        if isinstance(view, Apply) and view.operator is op.SHOWING and op.READ not in used
        if isinstance(view.arguments[1], Const)
    }
    loop = specialised(runtime, WIDTH=len(reels.strips), KEY=1 + len(views))[runtime.visit]

    def write(to: Writer) -> Visit:
        passes = meter().limits.loop_states
        with to.function("run", "memory, orders, outcome"):
            to.line(f"memory[{TOP}], steps, depth = {TOP + 1}, {passes}, orders[{DEPTH}]")
            within = _LazyTranslator(to, {}).seeing(spun, _screen(to, reels))
            within.limit_folds()
            within.script(body)
            values = [
                Translator.value(within, view) if position in counted else within.value(view)
                for position, view in enumerate(views)
            ]
            for position, value in enumerate(values):
                if value.form not in (AREA, NEVER) and (
                    not isinstance(value.form, Plain) or takes_room(value.form)
                ):
                    raise UncompilableError("it hands on a value that is not one word")
                to.line(f"outcome[{position}] = {to.word(value)}")
            to.line(f"orders[{EFFORT}] += {passes + 1} - steps")
            to.line("return 1")
        return Visit(loop, to.names["run"], to.constants, [value.form for value in values], counted)

    return inferred(nodes, board_with(nodes), write)


def pays_lazily(reels: Reels) -> bool:
    """Whether the first few reels can settle what a screen pays."""
    return reels.runs == "left" and reels.pays_by in ("lines", "ways")


def _screen(to: Writer, reels: Reels) -> Operand:
    """Write the screen that has the first `depth` reels."""
    screen = grids.spin_at(to, reels, [])
    for reel in range(len(reels.strips)):
        landings, at = to.array(to.board.landings(reels, reel)), f"orders[{REELS + REEL * reel + AT}]"
        to.line(
            f"if depth > {reel}: {to.call(grid_runtime.land, f'memory[{screen.name}:]', reel, landings, at)}"
        )
    return screen


class _LazyTranslator(Translator):
    """Writes a script that gives up wherever a reel that its screen lacks could matter."""

    def value(self, expr: Expr) -> Operand:
        to = self.to
        match expr:
            case Apply(operator, (screen,)) if operator in _PAYS:
                if (shown := self.value(screen)).form == NEVER:
                    return shown
                screens.by_its_reels(to, shown, lambda reels: _paid(to, reels, shown), key="paid")
                return grids.OPERATORS[operator](to, shown)
            case Apply(operator) if operator in _OF_THE_WHOLE:
                _give_up(to)
            case Apply(op.PAYABLE) if any(reels.runs != "left" for reels in to.board.sets):
                _give_up(to)
        return super().value(expr)


def _give_up(to: Writer) -> None:
    to.line(f"if depth < {to.board.width}: return 0")


def _paid(to: Writer, reels: Reels, screen: Operand) -> Operand:
    """Write the paying of a screen, from the trail if possible."""
    grid = f"memory[{screen.name}:]"
    with to.under(f"if {grid}[{WON}] == {UNPAID} and not {to.call(runtime.recalled, 'orders', grid)}"):
        if (runs_on := f"runs_on{to.board.sets.index(reels)}") not in to.names:
            with to.function(runs_on, "memory, grid, depth", is_large=True):
                to.line(f"return {_runs_on(to, reels, 'grid')}")
        to.line(f"if depth < {to.board.width} and {runs_on}(memory, {grid}, depth): return 0")
        to.line(f"{payer_of(to, reels)[0]}(memory, {grid})")
        to.line(to.call(runtime.remember, "orders", grid))
    return NOTHING


def _runs_on(to: Writer, reels: Reels, grid: str) -> str:
    """Code for whether a win could reach a reel that the grid lacks."""
    if not pays_lazily(reels):
        return "1"
    lacking, every_reel = to.let(f"-1 << {to.board.stride} * depth"), range(len(reels.strips))
    found = to.let("0")
    for cells in paying_of(reels).matching.values():
        area = to.let(f"{showing(to, grid, cells)} | {lacking}")
        if reels.lines is None:
            on_each = (f"({area} & {to.call(grid_runtime.reel_at, reel)} != 0)" for reel in every_reel)
            to.line(f"{found} |= {' & '.join(on_each)}")
        for start in range(0, len(reels.lines or ()), BITS):
            to.line(f"{found} |= {sifted(to, (reels.lines or ())[start : start + BITS], area, every_reel)}")
    return found
