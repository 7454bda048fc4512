"""The printed form of a strategy: the options of a spot with their costs, or a chart and where it errs."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction

from oddsmith.advice import SeeTable, Text
from oddsmith.errors import cells as width_of
from oddsmith.errors import listed
from oddsmith.model.game import Goal
from oddsmith.presentation.document import Answer, Column, Grid, Heading, Note, Paragraph, Sheet, SheetBlock
from oddsmith.presentation.numbers import Money, clipped, counted, decimal, fraction, percent
from oddsmith.questions.strategy.grids import CellGrid, Key, grids_of, rule_text, runs, value_in
from oddsmith.questions.strategy.results import StrategyFigures, ValuedOption
from oddsmith.questions.strategy.values import text_of

_WIDTH, _MOST_ROWS, _MOST_MISTAKES = 110, 300, 8


def explain(found: StrategyFigures) -> Sheet:
    return list(_of_chart(found) if found.cells else _of_spot(found))


def amounts(goal: Goal, currency: str) -> Callable[[Fraction], str]:
    """Writes means and costs, which are money if the goal is a wager."""
    return Money(currency) if currency and goal.is_wager else decimal


def goal_text(goal: Goal) -> str:
    return f'mean net on "{goal.name}"' if goal.is_wager else f'mean of "{goal.name}"'


def options_grid(options: tuple[ValuedOption, ...], goal: Goal, currency: str) -> Grid:
    amount = amounts(goal, currency)
    return Grid.of(
        Column("Option", [text_of(each.option) for each in options], "<"),
        Column("Mean", [amount(each.mean) for each in options]),
        Column("Exactly", [fraction(each.mean) for each in options]),
        Column("Cost", [amount(each.cost) if each.cost else "best" for each in options]),
    )


def _of_spot(found: StrategyFigures) -> Iterator[SheetBlock]:
    amount, options = amounts(found._goal, found.currency), found.options
    best = [text_of(each.option) for each in options if not each.cost]
    when = f"after {', '.join(found.after)}" if found.after else "at the start"
    if len(options) == 1:
        verdict = f'the only option for "{found.choice}" is {best[0]}.'
    elif len(best) == len(options):
        verdict = f'all {len(best):,} options for "{found.choice}" are equally good.'
    else:
        second = options[len(best)]
        verdict = f'the best option for "{found.choice}" is {listed(best, "or", most=4)}.'
        verdict += f" The next best, {text_of(second.option)}, costs {amount(second.cost)}."
    yield Answer(f"{found.name}: {when}, {verdict}")
    yield options_grid(options[:_MOST_ROWS], found._goal, found.currency)
    yield Note(f"Each is the {goal_text(found._goal)}, with the best play afterwards.")
    if found._is_bound:
        yield Note("These are only the options that the strategy allows.")
    if len(options) > _MOST_ROWS:
        yield Note(Text(f"These are the best {_MOST_ROWS} of {len(options):,}. ", SeeTable("options")))


def _of_chart(chart: StrategyFigures) -> Iterator[SheetBlock]:
    yield Answer(f"{chart.name}: {headline(chart)}")
    yield from _tables(chart)
    yield from mistakes(chart)


def headline(chart: StrategyFigures) -> str:
    times = sum(cell.times for cell in chart.cells)
    right = 1 - sum(cell.times * cell.p_mistake for cell in chart.cells) / Fraction(times)
    often = "every time" if right == 1 else f"{percent(right)} of the time"
    best = "the best option" + " that the strategy allows" * chart._is_bound
    return f'this chart of "{chart.choice}" gives {best} {often}.'


def _tables(chart: StrategyFigures) -> Iterator[SheetBlock]:
    """The grids in words, or in letters if those are too wide. If letters are too, a phrase for each row."""
    grids, left = grids_of(chart), _MOST_ROWS
    keys = (Key(chart, {}), Key.lettered(chart))
    key = next((key for key in keys if all(_fits(_table(grid, key)) for grid in grids)), None)
    for grid in grids:
        if left > 0:
            shown = CellGrid(grid.title, grid.columns, grid.rows[:left])
            yield from [Heading(grid.title)] * bool(grid.title)
            yield _table(shown, key) if key else _phrases(shown, chart)
        left -= len(grid.rows)
    if key and key.letters:
        yield Note(f"{', '.join(map(key.name, chart._order))}.")
    yield from map(Note, key.notes() if key else ())
    if left < 0:
        yield Note(Text(f"{counted(-left, 'more row')} did not fit. ", SeeTable("cells")))


def _table(grid: CellGrid, key: Key) -> Grid:
    corner = " \\ ".join(key.chart.by[-2:])
    rows = [[name, *map(key, cells)] for name, cells in grid.rows]
    return Grid([corner, *grid.columns], rows, "<" * (1 + len(grid.columns)))


def _fits(table: Grid) -> bool:
    columns = zip(table.heading, *table.rows, strict=True)
    return sum(3 + max(width_of(str(cell)) for cell in column) for column in columns) <= _WIDTH


def _phrases(grid: CellGrid, chart: StrategyFigures) -> Grid:
    """For each row, its runs of cells: "2 to 20: throw; 21 to 99: hold"."""
    rows = []
    for name, cells in grid.rows:
        met = ((cell._place[-1], value_in(cell, -1), rule_text(cell)) for cell in cells if cell)
        told = (f"{span}: {rule}" if chart.by[1:] else rule for span, rule in runs(met, str))
        rows.append([name, "; ".join(told)])
    return Grid(chart.by[-2:] if chart.by[1:] else [*chart.by, chart.choice], rows, "<<")


def mistakes(chart: StrategyFigures) -> Iterator[SheetBlock]:
    """The cells whose situations are not all best played alike, the costliest first, and the last remarks."""
    wrong = sorted((cell for cell in chart.cells if cell.cost), key=lambda cell: -cell.cost * cell.times)
    if shown := wrong[:_MOST_MISTAKES]:
        them = "They are" if wrong[1:] else "It is"
        which = f"These {len(shown)} lose most in a round" if wrong[len(shown) :] else them
        yield Paragraph(f"In {counted(len(wrong), 'cell')} the same play is not always the best. {which}:")
        amount = amounts(chart._goal, chart.currency)
        yield Grid.of(
            *(Column(text, [value_in(cell, i) for cell in shown], "<") for i, text in enumerate(chart.by)),
            Column("Play", [clipped(rule_text(cell)) for cell in shown], "<"),
            Column("Best in", [percent(1 - cell.p_mistake) for cell in shown]),
            Column("Mean cost", [amount(cell.cost) for cell in shown]),
        )
    yield from map(Note, chart._remarks)
