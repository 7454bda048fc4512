"""The questions that a page asks about a game. Each is answered in a worker, from its arguments alone."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from itertools import takewhile
from typing import Any, Literal

from oddsmith import api
from oddsmith.advice import Text, Tip, advice_in
from oddsmith.errors import LimitError, OddsmithError, UsageError
from oddsmith.language.notation import dice_of, split
from oddsmith.language.play import reader_of
from oddsmith.limits import meter
from oddsmith.model.game import Game, Play, program_of
from oddsmith.presentation.answers import sheet_of, with_ranges
from oddsmith.presentation.charts.chart import Chart
from oddsmith.presentation.document import Answer, Column, Grid, Note, Paragraph, SheetBlock
from oddsmith.presentation.json_form import Json
from oddsmith.presentation.numbers import decimal, read
from oddsmith.questions.analyze.answer import Analysis
from oddsmith.questions.strategy.answer import Strategy
from oddsmith.questions.strategy.method import choice_names, find_strategy, usual_by
from oddsmith.questions.strategy.text import mistakes
from oddsmith.web import fairness, hands, play, spins
from oddsmith.web.controls import changed, controls_of, other_to_json, others_of, written
from oddsmith.web.replies import Look, Notice, chart_block, reply
from oddsmith.web.source import Attachment, HeldGame, opened, stem_of, zipped

_MOST_CONTROLS = 500


def outline(source: HeldGame, changes: dict[str, str]) -> Json:
    """The text with the changes written into it, and what a page needs to lay the game out.

    As much is given as can be: a game that has a `mistake` may still have its `controls`.
    """
    unwritten = {}
    for name, typed in changes.items():
        try:
            source = changed(source, name, typed)
        except OddsmithError as error:
            unwritten[name] = Notice.of(error)
    found: Json = {"text": source.text, "unwritten": unwritten, "strips": source.files_named()}
    with suppress(OddsmithError):
        controls = controls_of(source.document())
        found["controls"] = [control.to_json() for control in controls[:_MOST_CONTROLS]]
        found["others"] = [other_to_json(*each) for each in others_of(source.document()).items()]
        found["more_controls"] = len(controls[_MOST_CONTROLS:])
    try:
        return found | {"game": _about(source.game()) | {"digest": source.digest}}
    except OddsmithError as error:
        return found | {"mistake": Notice.of(error)}


def _about(game: Game) -> Json:
    program = program_of(game)
    return {
        "name": game.name,
        "description": game.description,
        "wagers": [[name, wager.label] for name, wager in program.wagers.items()],
        "parts": [[name, list(wager.parts)] for name, wager in program.wagers.items()],
        "spins": bool(program.reels),
        "strategies": list(game.strategies),
        "choices": [[name, usual_by(game, name)] for name in choice_names(game) if not program.state],
        "has_state": bool(program.state),
        "stakings": reader_of(program.play).names,
        "play": _boxes(program.play),
    }


def _boxes(own: Play) -> dict[str, str]:
    """A file's [play], as it would be typed in the boxes."""
    staking = own.staking and (own.staking.share if own.staking.name == "share" else own.staking.name)
    given = vars(own) | {"staking": staking, "stop": "; ".join(own.stops), "track": "; ".join(own.tracks)}
    wanted = ("wager", *play.Options.__annotations__)
    return {x: written(y) if isinstance(y, Fraction) else str(y) for x in wanted if (y := given.get(x))}


@lru_cache(maxsize=1)
def _analysis(game: Game, wager: str | None) -> Analysis:
    return api.analyze(game, wager=wager or ())


def working(source: HeldGame, wager: str | None) -> Json:
    """The verdict, and then its working. The reply says if the game was too large, and so `is_sampled`."""
    game = source.game()
    try:
        analysis = _analysis(game, wager)
    except LimitError as refusal:
        if Tip.SIMULATE not in advice_in(refusal.hint):
            raise
        return play.in_place_of_a_count(game, wager, refusal) | {"is_sampled": True}
    return reply(sheet_of(analysis), analysis.warnings)


def chances(source: HeldGame, wager: str | None, chart: str, look: Look) -> Json:
    """The chart of one round. It is asked for apart from the working, which for a slot is far quicker."""
    return reply([chart_block(_analysis(source.game(), wager).plot(chart=chart), look)])


def strategy(source: HeldGame, choice: str, by: list[str], look: Look) -> Json:
    """The chart of the best play, and the cells in which it errs. A first choice may need no chart."""
    if not (chart := _strategy(source.game(), choice, tuple(by))).cells:
        return reply(sheet_of(chart), chart.warnings)
    try:
        known = Note(chart.choices.summary) if chart.choices else None
        return reply([chart_block(chart.plot(), look), known, *mistakes(chart)], chart.warnings)
    except OddsmithError as error:
        return reply(
            [Note(Text("There is no picture: ", error.message, ".")), *sheet_of(chart)], chart.warnings
        )


@lru_cache(maxsize=1)
def _strategy(game: Game, choice: str, by: tuple[str, ...]) -> Strategy:
    return find_strategy(game, (), by, choice)


def forecast(
    source: HeldGame,
    wager: str | None,
    options: play.Options,
    look: Look,
    sample: str = "1,000,000",
    seed: str = "1",
) -> Json:
    """`sample` and `seed` are for a game that is too large to count. The reply says if it `is_sampled`."""
    result = api.forecast(source.game(), sample=sample, seed=seed, **play.keywords(wager, options))
    opening = list(takewhile(lambda block: isinstance(block, Answer | Paragraph), sheet := sheet_of(result)))
    drawn = _any_chart(lambda: result.plot(chart="distribution"), look)
    tracked = [_any_chart(result.plot, look)] if result.tracks else []
    said = Note(drawn["subtitle"]) if isinstance(drawn, dict) else None
    rest = [block for block in sheet[len(opening) :] if block != said]
    return reply([*opening, drawn, *tracked, *rest], result.warnings) | {"is_sampled": bool(result.sample)}


def surface(
    source: HeldGame, wager: str | None, options: play.Options, vary: list[str], show: str, look: Look
) -> Json:
    sweep = api.sweep(source.game(), vary=vary, show=show, **play.keywords(wager, options))
    return reply([chart_block(sweep.plot(), look)], sweep.warnings)


def dice(typed: str, chart: str, look: Look) -> Json:
    """The figures of each notation in `typed`, where commas separate them."""
    notations = list(dict.fromkeys(split(typed)))
    try:
        result = api.dice(*notations, limits=meter().limits)
    except OddsmithError:
        _check_commas(notations)
        raise
    drawn = _any_chart(lambda: result.plot(chart=chart), look)
    return reply([_side_by_side(with_ranges(result)), drawn, *sheet_of(result)], result.warnings)


def _check_commas(notations: list[str]) -> None:
    """Refuse with a better hint if a notation is really several, with only spaces between them."""
    for notation in notations:
        parts = notation.split()
        if len(parts) > 1 and not _is_notation(notation) and all(map(_is_notation, parts)):
            raise UsageError(
                f'"{notation}" looks like {len(parts)} throws with nothing between them',
                f"To compare them, write {', '.join(parts)}. To add them, write {' + '.join(parts)}.",
            )


def _is_notation(text: str) -> bool:
    with suppress(OddsmithError):
        return bool(dice_of([text]))
    return False


def _side_by_side(result: Analysis) -> Grid | None:
    headings, measures = {"mean": "Mean", "median": "Median", "sd": "Standard deviation"}, result.measures
    columns = (
        Column(heading, [decimal(read(measure, figure)) for measure in measures.values()])
        for figure, heading in headings.items()
    )
    return Grid.of(Column("Dice", list(measures), "<"), *columns) if len(measures) > 1 else None


def _any_chart(plot: Callable[[], Chart], look: Look) -> Json | SheetBlock:
    """The chart, or else why there is none. The figures are not lost for want of it."""
    try:
        return chart_block(plot(), look)
    except OddsmithError as error:
        return Note(Text("There is no chart: ", error.message, "."))


def par_sheet(source: HeldGame, wager: str | None, ending: Literal[".html", ".xlsx"]) -> Attachment:
    from oddsmith.questions.report.files import content_of

    report = api.report(source.game(), wager=wager or ())
    return Attachment.of(f"{stem_of(source)}-par-sheet{ending}", content_of(report, ending))


QUESTIONS: dict[str, Callable[..., Any]] = {
    question.__name__: question
    for question in (outline, working, chances, strategy, forecast, surface, dice, par_sheet, opened, zipped)
} | {"fair": fairness.offers, "hand": hands.hand, "cost": hands.cost, "spin": spins.spin}
"""Those that anyone who is invited may ask."""
HEAVY = ("strategy", "cost", "forecast", "surface", "par_sheet", "fair")
"""Those that take long even for a small game. They wait in a queue of their own."""
