"""An analysis as a sheet: the answer first, then the working."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from oddsmith.advice import ChooseWager, Text
from oddsmith.analysis import verdicts
from oddsmith.analysis.bars import bars
from oddsmith.analysis.sheets import Answer, Block, Note, Sheet
from oddsmith.analysis.slots import explaining as slots
from oddsmith.analysis.wording import Money, bounds_note
from oddsmith.analysis.working import summary, working

if TYPE_CHECKING:
    from oddsmith.analysis.one_round import Analysis

_FEW_WAGERS = 3


def explain(analysis: Analysis, exact: bool) -> Sheet:
    name, money = analysis.name, Money(analysis.currency)
    sheet = list(_of_wagers(analysis, money, exact))
    for key, measure in analysis.measures.items():
        title = key if analysis.wagers or name in (key, "Dice") else f"{name}, {key}"
        sheet.append(Answer(verdicts.of_measure(title, measure)))
        if key in analysis.readings:
            sheet.append(Note(f"Read as: {analysis.readings[key]}"))
        sheet += bars(measure, exact, brief=bool(analysis.reels))
    return [*sheet, *slots.of_reels(analysis.reels, money, names_wager=len(analysis.wagers) > 1)]


def _of_wagers(analysis: Analysis, money: Money, exact: bool) -> Iterator[Block]:
    wagers = analysis.wagers
    if len(wagers) > 1:
        yield Answer(verdicts.of_many(analysis.name, wagers))
        yield summary(list(wagers.values()), money, exact)
    if len(wagers) > _FEW_WAGERS:
        yield from bounds_note(*wagers.values())
        yield Note(Text(ChooseWager("working")))
        return
    for key, wager in wagers.items():
        title = wager.label if len(wagers) > 1 else analysis.name
        if key in analysis.slots and wager.rtp is not None:
            yield from slots.of_wager(title, wager, analysis.slots[key], money, exact)
        else:
            yield Answer(verdicts.of_wager(title, wager, money))
            yield from working(wager, money, exact)
            yield from bounds_note(wager, *wager.pays, *wager.parts.values())
