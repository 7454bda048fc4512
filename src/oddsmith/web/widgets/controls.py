"""A control for every number of a game, and the button that makes the game fair."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from itertools import groupby

from nicegui import ui

from oddsmith.analysis.forecasts.options import number_of
from oddsmith.language.params import Keys, dotted
from oddsmith.limits import metered
from oddsmith.model.game import Range
from oddsmith.probability.numbers import Number, magnitude, tidy
from oddsmith.web.widgets.bench import Bench
from oddsmith.web.widgets.plain import TYPED, box, button, choice, folded, named, text
from oddsmith.web.widgets.progress import Progress
from oddsmith.web.work import questions
from oddsmith.web.work.crew import crew
from oddsmith.web.work.knobs import Knob, prices_first, written
from oddsmith.web.work.sources import Outline

_MOST_SLIDERS, _MOST_CONTROLS = 12, 500
"""Past so many numbers, tables start folded and have only boxes. Past the second, the rest have nothing."""
_FLOATS = 10**300


class Control(ui.element):
    """A box that takes any exact number, and perhaps a slider."""

    def __init__(self, bench: Bench, knob: Knob, slides: bool) -> None:
        super().__init__()
        self._bench, self._keys, self._number = bench, knob.keys, knob.value
        self._slider: ui.slider | None = None
        self._is_showing = False
        with self.classes("control"):
            text(dotted(knob.keys[-1:]), "name", tag="span")
            if slides and (reach := knob.range) and reach.step:
                low, high, step, value = map(float, (reach.low, reach.high, reach.step, knob.value))
                self._slider = named(
                    ui.slider(min=low, max=high, step=step, value=value), f"{knob.name} slider"
                )
                self._slider.on_value_change(self._slid)
            checks = {"Not a number": lambda typed: self._read(typed) is not None}
            self._box = named(ui.input(value=written(knob.value), validation=checks), knob.name)
            self._box.props(f"{TYPED} no-error-icon").on_value_change(self._typed)

    def show(self, number: Number) -> None:
        self._number = number
        if self._read(self._box.value) != number:
            self._box.value = written(number)
        if self._slider and magnitude(number) < _FLOATS:
            ends = self._slider.props
            ends.update(min=min(ends["min"], float(number)), max=max(ends["max"], float(number)))
            self._is_showing, self._slider.value = True, float(number)
            self._is_showing = False

    def _slid(self) -> None:
        if self._slider and not self._is_showing:
            self._move(Fraction(str(self._slider.value)))

    def _typed(self) -> None:
        number = self._read(self._box.value)
        if number is not None and number != self._number:
            self._move(number)

    def _move(self, number: Fraction) -> None:
        self.show(tidy(number))
        self._bench.put({self._keys: self._number})

    def _read(self, typed: str | None) -> Fraction | None:
        with metered(self._bench.source.limits):
            return number_of((typed or "").strip())


class Controls(ui.element):
    def __init__(self, bench: Bench, fair_by: str | None = None) -> None:
        super().__init__()
        self._bench = bench
        self._controls: dict[Keys, Control] = {}
        self._laid_out: list[Knob] | None = None
        with self.classes("controls"):
            self._place = box()
            self._fairness = _Fairness(bench, fair_by)
        bench.changed.subscribe(self._show)

    def _show(self, outline: Outline) -> None:
        knobs = outline.knobs[:_MOST_CONTROLS]
        if self._laid_out is None or _shape(knobs) != _shape(self._laid_out):
            self._lay_out(knobs, len(outline.knobs) - len(knobs))
        for knob in knobs:
            if knob.keys not in self._bench.moved:
                self._controls[knob.keys].show(knob.value)

    def _lay_out(self, knobs: list[Knob], left_out: int) -> None:
        self._laid_out, self._controls, are_few = knobs, {}, len(knobs) <= _MOST_SLIDERS
        with self._place.clear():
            for table, inside in groupby(knobs, lambda knob: knob.keys[:-1]):
                slides = are_few or not table
                with folded(dotted(table), are_few) if table else box(), box("rows" if slides else "cells"):
                    self._controls |= {knob.keys: Control(self._bench, knob, slides) for knob in inside}
            if left_out:
                text(f"The other {left_out:,} numbers can be changed in the game file.", "aside")
            if not knobs:
                text("This game has no numbers to change. Its file can have some under [params].", "aside")
        self._fairness.offer(knobs)


def _shape(knobs: Sequence[Knob]) -> list[tuple[Keys, Range | None]]:
    """A range that follows the numbers is left out, or a slider would change as it was dragged."""
    return [(knob.keys, knob.given_range) for knob in knobs]


class _Fairness(ui.element):
    def __init__(self, bench: Bench, param: str | None) -> None:
        super().__init__()
        self._bench, self._first_choice = bench, param
        self._keys: dict[str, Keys] = {}
        self._has_just_solved = False
        with self.classes("fairness"):
            with box("row-of"):
                button("Make it fair", self._begin, is_main=True)
                self._param = choice("by changing", {"": ""}, "", lambda: self._progress.stop())
            self._progress, self._sentence = Progress(), text(classes="aside").props("role=status")
        self.visible = False
        bench.changed.subscribe(self._forget)

    def offer(self, knobs: Sequence[Knob]) -> None:
        self._keys = {knob.name: knob.keys for knob in knobs}
        wanted = (self._param.value, self._first_choice, *(knob.name for knob in prices_first(knobs)))
        self._param.set_options(list(self._keys), value=next((n for n in wanted if n in self._keys), None))

    async def _begin(self) -> None:
        await self._bench.caught_up()
        self._progress.start(self._solve)

    async def _solve(self) -> None:
        source, param = self._bench.source, self._param.value
        value, sentence = await crew.run(questions.fair, source, self._bench.one_wager, param)
        if source == self._bench.source:
            self._has_just_solved, self._sentence.text = True, sentence
            self._bench.moved.clear()
            self._bench.put({self._keys[param]: tidy(value)})

    def _forget(self, outline: Outline) -> None:
        """What was said holds only for the change that the button made."""
        self.visible = bool(outline.wagers and outline.knobs)
        if not self._has_just_solved:
            self._sentence.text = ""
            self._progress.stop()
        self._has_just_solved = False
