"""A box for dice notation."""

from nicegui import app, ui

from oddsmith.limits import Limits
from oddsmith.web.pages import frame
from oddsmith.web.widgets.one_round import CHARTS
from oddsmith.web.widgets.plain import TYPED, box, switch, text
from oddsmith.web.widgets.replies import ReplyView
from oddsmith.web.work import questions

_AT_FIRST = "3d6, 4d6kh3"
_NOTATION = (
    "4d6kh3 keeps the highest three, and kl, dh and dl keep or drop others. 3d6! explodes. 2d6ro<=2 rerolls "
    "once, and r1 until it is not 1. 6d6>=5 counts successes. There are also d%, 4dF, + - * and brackets."
)


async def page(limits: Limits) -> None:
    def ask() -> None:
        app.storage.tab["dice"] = typed.value
        if notations := [each.strip() for each in typed.value.split(",") if each.strip()]:
            reply.ask(questions.dice, notations, kind.value, limits)
        else:
            reply.blank()

    with (await frame.framed("Dice", "/dice")).classes("narrow"):
        text("Dice", tag="h1")
        typed = ui.input("Dice, with commas between those to compare", on_change=ask).props(
            f"{TYPED} autofocus"
        )
        text(_NOTATION, "aside")
        with box("panel"):
            kind, reply = switch("Chart", CHARTS, ask), ReplyView(chart_first=True)
        typed.value = app.storage.tab.get("dice", _AT_FIRST)
