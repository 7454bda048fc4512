"""How a forecast is computed: count one round exactly, make a plan, and fill in every section."""

from __future__ import annotations

from decimal import localcontext

from oddsmith.model.game import Game, program_of
from oddsmith.presentation.records import record_fields
from oddsmith.probability.numbers import WIDE
from oddsmith.questions.forecast.answer import Forecast
from oddsmith.questions.forecast.plans import plan_of, setting_of
from oddsmith.questions.forecast.results import SECTIONS
from oddsmith.questions.forecast.sections import Sections
from oddsmith.questions.nets.checked import checked_nets
from oddsmith.questions.options import PlayOptions
from oddsmith.questions.wager_choice import one_wager, title_of


def forecast_play(game: Game, chosen: list[str], options: PlayOptions, exact: bool) -> Forecast:
    """Forecast one wager of a game. `options` override the game's own settings for play."""
    program, warnings = program_of(game), list(game.warnings)
    play, name = options.over(program.play), one_wager(program, chosen, warnings)
    wager = program.wagers[name]
    net = checked_nets(game, [name], warnings)[name]
    with localcontext(WIDE):
        plan = plan_of(net, wager.stake, play, warnings)
        sections = Sections(plan, exact=exact)
        if exact and not sections.exact:
            warnings.append(f"there are no exact fractions, because {sections.outlook.why_not_exact}.")
        records = {section: sections.record(section) for section in SECTIONS}
        error_bound = sections.error_bound()
    return Forecast(
        **record_fields(**records, **setting_of(game, plan, play)),
        wager=name,
        error_bound=error_bound,
        warnings=tuple(warnings),
        _title=title_of(game, name),
        _exact=sections.exact,
        _limits=game.limits,
        _ending=sections.outlook.ending,
    )
