"""The forecast for the players and the house, and one figure of it over two params."""

from __future__ import annotations

import math
from collections.abc import Callable
from fractions import Fraction
from typing import Any

from nicegui import ui

from oddsmith.language.play import STAKINGS
from oddsmith.model.game import Play
from oddsmith.web.widgets.bench import Bench
from oddsmith.web.widgets.panels import Panel, tabbed
from oddsmith.web.widgets.plain import TYPED, box, choice, text
from oddsmith.web.widgets.replies import ReplyView
from oddsmith.web.work import questions
from oddsmith.web.work.knobs import Knob, prices_first, written
from oddsmith.web.work.sources import Outline

_USUAL = {"rounds": "100", "players": "10", "bankroll": "", "staking": "flat"}
_HINTS = {"bankroll": "none: on credit"}
_FIGURES = {
    "player.p_ahead": "Chance that a player ends ahead",
    "player.median_net": "Median player's net",
    "player.mean_net": "Mean player's net",
    "player.p_ruin": "Chance of ruin",
    "house.p_loses": "Chance that the house loses",
    "expected_value": "Expected value of a round",
}
_OF_PLAY = {"rounds": "10..250:9", "players": "1..9", "bankroll": "100..900:9"}
_POINTS = 9


class ManyRounds(Panel):
    def __init__(self, bench: Bench) -> None:
        super().__init__(bench)
        self._in_the_file: Play | None = None
        with self:
            with box("fields"):
                self._boxes = {name: self._box(name) for name in _USUAL}
            text(f"Staking is {', '.join(STAKINGS)}, or a share of the wealth such as 25%.", "aside")
            self._parts: list[Panel] = []
            tabbed({"Forecast": self._made(_Forecast), "Surface": self._made(_Surface)})
        bench.changed.subscribe(self.refresh)

    def _box(self, name: str) -> ui.input:
        field = ui.input(name.capitalize(), placeholder=_HINTS.get(name), on_change=self.refresh)
        return field.props(f"{TYPED} stack-label")

    def _made(self, kind: Callable[[Bench, Callable[[], dict[str, str]]], Panel]) -> Callable[[], Panel]:
        def make() -> Panel:
            self._parts.append(kind(self.bench, self._play))
            return self._parts[-1]

        return make

    def _play(self) -> dict[str, str]:
        typed = {name: (field.value or "").strip() for name, field in self._boxes.items()}
        return {name: value or _USUAL[name] or "none" for name, value in typed.items()}

    def ask(self, outline: Outline) -> None:
        if outline.play != self._in_the_file:
            self._in_the_file = outline.play
            for name, field in self._boxes.items():
                field.value = _as_typed(getattr(outline.play, name)) or _USUAL[name]
        for part in self._parts:
            part.refresh()


def _as_typed(option: Any) -> str:
    return written(option) if isinstance(option, Fraction) else str(option or "")


class _Forecast(Panel):
    def __init__(self, bench: Bench, play: Callable[[], dict[str, str]]) -> None:
        super().__init__(bench)
        with self:
            self._play, self._reply = play, ReplyView()

    def ask(self, outline: Outline) -> None:
        self._reply.ask(questions.forecast, outline.source, self.bench.one_wager, self._play())


class _Surface(Panel):
    def __init__(self, bench: Bench, play: Callable[[], dict[str, str]]) -> None:
        super().__init__(bench)
        self._play = play
        self._ranges: dict[str, str] = {}
        with self:
            self._figure = choice("Height", _FIGURES, next(iter(_FIGURES)), self.refresh)
            with box("fields"):
                self._axes = [self._axis(side) for side in ("Across", "Along")]
            text(
                "Values can be 1..6, or 1..2:9 for nine even steps, or 1,2,5. Drag the surface to turn it.",
                "aside",
            )
            self._reply = ReplyView()

    def _axis(self, side: str) -> tuple[ui.select, ui.input]:
        def chosen() -> None:
            values.value = self._ranges[name.value]
            self.refresh()

        name = choice(side, {"": ""}, "", chosen)
        values = ui.input(f"Values {side.lower()}", on_change=self.refresh).props(TYPED)
        return name, values

    def ask(self, outline: Outline) -> None:
        before = self._ranges
        self._ranges = {knob.name: _around(knob) for knob in prices_first(outline.knobs)} | _OF_PLAY
        if before.keys() != self._ranges.keys():
            for (name, _), first in zip(self._axes, self._ranges, strict=False):
                name.set_options(list(self._ranges), value=first)
        vary = [f"{name.value}={values.value}" for name, values in self._axes]
        varied, figure = {name.value for name, _ in self._axes}, self._figure.value
        play = {name: value for name, value in self._play().items() if name not in varied and "." in figure}
        self._reply.ask(questions.surface, outline.source, self.bench.one_wager, play, vary, figure)


def _around(knob: Knob) -> str:
    """From half its value to one and a half times, within its slider. Small whole numbers stay whole."""
    low, high = sorted([knob.value / Fraction(2), knob.value * Fraction(3, 2)]) if knob.value else (0, 8)
    if is_count := knob.value.denominator == 1 and high - low < _POINTS:
        low = math.ceil(low)
        high = max(math.floor(high), low + 4)
    if knob.range and knob.range.low <= knob.value <= knob.range.high:
        low, high = max(low, knob.range.low), min(high, knob.range.high)
    return f"{written(low)}..{written(high)}{'' if is_count else f':{_POINTS}'}"
