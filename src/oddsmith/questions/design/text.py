"""The text of `design`: the new pay table beside the old."""

from __future__ import annotations

from collections.abc import Iterator

from oddsmith.advice import Text, Tip
from oddsmith.errors import listed
from oddsmith.model.values import show
from oddsmith.presentation.document import Answer, Column, Grid, Note, Sheet, SheetBlock, bounds_note
from oddsmith.presentation.numbers import (
    MOST_ROWS,
    Money,
    chance,
    clipped,
    counted,
    decimal,
    in_full,
    percent,
)
from oddsmith.questions.analyze.results import WagerResult
from oddsmith.questions.design.results import DesignFigures
from oddsmith.questions.sweep.figure_names import writer
from oddsmith.questions.wager_choice import title_of

_SHORT_TABLE = 20


def explain(design: DesignFigures) -> Sheet:
    money, old, new = Money(design.currency), design.old_wager, design.wager
    changes = [x for x in design.changes if x.new != x.old or len(design.changes) <= _SHORT_TABLE]
    others = len(design.changes) - len(changes)
    unchanged = [Note(f"{counted(others, 'other pay')} stayed the same.")] if changes and others else []
    values = Grid.of(
        Column("Param", [change.param for change in changes], "<"),
        Column("Old", [in_full(change.old) for change in changes]),
        Column("New", [in_full(change.new) for change in changes]),
        Column("Change", [in_full(x.new - x.old, signed=True) if x.new != x.old else "" for x in changes]),
    )
    saved = f"The game with this table is in {design._out}." if design._out else Text(Tip.SAVE_THE_GAME)
    return [
        *map(Answer, _verdict(design)),
        *([values] if changes else []),
        *unchanged,
        *_pays(old, new, money),
        *(aims_grid(design) if design._targets.aims else []),
        figures_grid(design),
        *bounds_note(old, new),
        Note(saved),
    ]


def figures_grid(design: DesignFigures) -> Grid:
    old, new = (_figures(wager, Money(design.currency)) for wager in (design.old_wager, design.wager))
    rows = [(name, was, now) for (name, was), (_, now) in zip(old, new, strict=True) if {was, now} != {"–"}]
    return Grid(["", "Old", "New"], rows, "<>>")


def aims_grid(design: DesignFigures) -> Iterator[Grid]:
    """Each aim with its figure before and after, if there are any."""
    rows = []
    for aim, result in zip(design._targets.all_aims, design.aims, strict=True):
        written = writer(aim.figure, design.currency)
        old, new = (str(written(figure)) for figure in (result.old, result.new))
        verdict = "met" if result.is_met else f"missed by {written(aim.shortfall(result.new))}"
        rows.append((aim.figure, aim.range, old, new, verdict))
    if rows:
        yield Grid(["Aim", "Range", "Old", "New", ""], rows, "<>>><")


def _verdict(design: DesignFigures) -> Iterator[str]:
    targets, moved = design._targets, [x for x in design.changes if x.new != x.old]
    title = title_of(design.game, design.wager_name)
    if not moved:
        yield f"{title}: the table already meets the targets. It returns {percent(design.wager.rtp)}."
        return
    what = counted(len(moved), "pay") if moved[1:] else f"{moved[0].param} to {in_full(moved[0].new)}"
    returns = f"from {percent(design.old_wager.rtp)} to {percent(design.wager.rtp)}"
    yield f"{title}: changing {what} takes the return to player {returns}."
    aims = targets.in_words("a return")
    aims += [counted(len(targets.required), "condition")] if targets.required else []
    if design.is_nearest:
        yield f"In steps of {show(targets.step or 1)}, no nearer table meets {listed(aims)}."
    else:
        yield f"This table meets the targets, but may not be the nearest: {design._caveat}."


def _pays(old: WagerResult, new: WagerResult, money: Money) -> Iterator[SheetBlock]:
    """A table of each result's old and new net.

    There is none if it is long, or if the rows themselves differ, as they do when results are listed by the
    amount won.
    """
    was, now = ([pay for pay in wager.pays if pay.probability != 0] for wager in (old, new))
    old_rows, new_rows = ([(pay.label, pay.probability) for pay in pays] for pays in (was, now))
    if len(now) <= MOST_ROWS and old_rows == new_rows:
        yield Grid.of(
            Column("Result", [clipped(pay.label) for pay in now], "<"),
            Column("Chance", [chance(pay.probability) for pay in now]),
            *(
                Column(f"{age} net", ["mean " * pay.net_varies + money(pay.net, signed=True) for pay in pays])
                for age, pays in (("Old", was), ("New", now))
            ),
            Column("Old return", [percent(pay.rtp) for pay in was]),
            Column("New return", [percent(pay.rtp) for pay in now]),
        )


def _figures(wager: WagerResult, money: Money) -> list[tuple[str, str]]:
    return [
        ("Return to player", percent(wager.rtp)),
        ("House edge", percent(wager.house_edge)),
        ("Standard deviation per unit staked", decimal(wager.sd_per_stake)),
        ("Hit frequency", chance(wager.hit_frequency)),
        ("Best net", money(wager.best_net, signed=True)),
    ]
