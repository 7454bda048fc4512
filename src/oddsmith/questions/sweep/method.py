"""Computing a sweep: the figure is evaluated at each point of the grid in turn.

Each point has the limit on steps to itself. One that fails gets a note in place of a value, and the sweep
goes on, unless the fault would be the same at every point or no point has a value.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

from oddsmith.errors import OddsmithError, UnmetError, as_warning
from oddsmith.model.game import Game
from oddsmith.model.values import Table, Value
from oddsmith.presentation.numbers import counted
from oddsmith.presentation.records import noted
from oddsmith.probability.figures import enclosure
from oddsmith.questions.knowledge import FOUND_AGAIN, choices_of, long_run_of
from oddsmith.questions.nets.idle_rules import IdleRuleError
from oddsmith.questions.options import AMOUNTS, PlayOptions
from oddsmith.questions.points import budget_of_a_point, check_key, first_warnings
from oddsmith.questions.ranges import Vary, varied
from oddsmith.questions.sweep.answer import Sweep
from oddsmith.questions.sweep.figures import UnknownFigureError
from oddsmith.questions.sweep.results import SweepRow
from oddsmith.questions.sweep.surveys import Survey


def sweep_over(
    game: Game, vary: Vary, show: str, chosen: Sequence[str], options: PlayOptions, exact: bool
) -> Sweep:
    """The figure named `show`, at every combination of the values in `vary`."""
    survey = Survey(game, names := varied(game, vary), show, chosen, options)
    warnings = list(survey.warnings)
    if len(params := [name for name in names if not name.option]) == 1:
        check_key(game, params[0])

    def row(values: Sequence[Value]) -> SweepRow:
        at, mean = Table({name.name: value for name, value in zip(names, values, strict=True)}), None
        try:
            with budget_of_a_point():
                finder, play = survey.at(values, warnings)
                mean = finder.expected_value
                value, note, _ = finder.figure(play, warnings, exact=exact)
        except (UnknownFigureError, IdleRuleError):
            raise
        except OddsmithError as error:
            value, note = None, error.message
            if not isinstance(error, UnmetError):
                failures.append(error)
        middle = None if mean is None else enclosure(mean).value
        return SweepRow(**noted("value", value, note), at=at, _expected_value=middle)

    failures: list[OddsmithError] = []
    rows = tuple(map(row, product(*(name.values for name in names))))
    if failures and all(row.value is None and not row.bounds for row in rows):
        raise failures[0]
    said = first_warnings(game, list(dict.fromkeys(warnings)))
    if failures:
        said.append(
            as_warning(failures[0], f"there is no value at {counted(len(failures), 'point')}. At the first:")
        )
    return Sweep(
        name=game.name,
        currency=game.currency,
        wager=survey.wager,
        show=show,
        vary=Table({name.name: name.values for name in names}),
        rows=rows,
        choices=choices_of(game, FOUND_AGAIN),
        long_run=long_run_of(game) if survey.path.is_of_one_round else None,
        warnings=tuple(said),
        _title=survey.title,
        _held=survey.held(),
        _money=frozenset(name.name for name in names if name.option in AMOUNTS),
        _exact=exact,
    )
