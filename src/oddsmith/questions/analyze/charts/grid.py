"""The chart `grid`: the sample space of two dice, with a cell for each pair of faces, coloured by result."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from oddsmith.errors import Fault, UsageError, listed
from oddsmith.exact.pairs import Die, Pairs, play_pairs
from oddsmith.model.evaluator import compiled
from oddsmith.model.game import Game, Measure, Wager, program_of
from oddsmith.model.nodes import Apply, Cond, Expr, Fold, Node
from oddsmith.model.values import Value, spelling
from oddsmith.presentation.charts import palette
from oddsmith.presentation.charts.description import Axis, Description, Heatmap, Panel
from oddsmith.presentation.charts.text_fit import fitted
from oddsmith.presentation.numbers import Money, literal
from oddsmith.probability.numbers import in_order, is_number, order
from oddsmith.questions.analyze.results import MeasureResult, PayResult, WagerResult
from oddsmith.questions.nets.counts import expressions

_MOST_PANELS = 4
_MOST_KEYS = 24
"""Past this many colours, a colour bar stands in for the legend."""
_FILLS = (palette.ORANGE, palette.SKY, palette.GREEN, palette.YELLOW, palette.PURPLE, palette.BLUE)


def grid_chart(
    game: Game, wagers: Mapping[str, WagerResult], measures: Mapping[str, MeasureResult]
) -> Description:
    program, money = program_of(game), Money(game.currency)
    subjects: list[tuple[str, Wager | Measure]] = [(name, program.wagers[name]) for name in wagers]
    subjects += [(name, program.measures[name]) for name in measures]
    panels: list[Panel] = []
    left_out: dict[str, list[str]] = {}
    for name, subject in subjects:
        try:
            if len(panels) == _MOST_PANELS:
                raise UsageError(f"a chart holds {_MOST_PANELS} grids")
            if isinstance(subject, Wager):
                pairs = play_pairs(program.round, expressions(subject)[0])
                panels.append(_of_wager(subject, wagers[name].pays, pairs, money))
            else:
                panels.append(_of_measure(name, subject, play_pairs(program.round, subject.value)))
        except UsageError as error:
            left_out.setdefault(error.message, []).append(f'"{fitted(name, 20)}"')
    if not panels:
        why, names = next(iter(left_out.items()))
        raise UsageError(
            f"the grid is for a round of two dice, and {names[0]} is not one: {why}",
            'Try the chart "exactly".',
        )
    notes = [f"Left out: {listed(names, most=5)} ({why})." for why, names in left_out.items()]
    return Description(f"{fitted(game.name, 38)}: every pair of faces", panels, notes=notes)


def _of_measure(name: str, measure: Measure, pairs: Pairs) -> Panel:
    values = in_order(set(pairs.results))
    keys = {value: spelled(value, measure.is_truth) for value in values}
    has_order = not measure.is_truth and is_number(values[-1])
    texts = [keys[value] for value in pairs.results]
    return _panel(fitted(name, 30), pairs, texts, "Value", keys, pairs.results, has_order)


def _of_wager(wager: Wager, pays: Sequence[PayResult], pairs: Pairs, money: Money) -> Panel:
    """Cells are coloured by rule. They show a value that decides the result if there is one, else the net."""
    outcomes = [(position, by) for position, by, _ in pairs.results]
    as_listed = sorted(set(outcomes), key=lambda outcome: (outcome[0], order(outcome[1])))
    keys = {
        outcome: fitted(pay.label, 30) + f" ({money(pay.net, signed=True)})" * (not pay.net_varies)
        for outcome, pay in zip(as_listed, (pay for pay in pays if pay.probability), strict=True)
    }
    telling = (found for found in _candidates(wager, pairs) if _determines_result(found[1], pairs.results))
    if best := max(telling, key=lambda found: len(set(found[1])), default=None):
        shown, texts = best[0], list(map(spelled, best[1]))
    else:
        shown, texts = "the net", [money(net, signed=True) for *_, net in pairs.results]
    return _panel(
        f"{fitted(wager.label, 15)}: each cell shows {fitted(shown, 20)}",
        pairs,
        texts,
        "Rule",
        keys,
        outcomes,
        False,
    )


def _candidates(wager: Wager, pairs: Pairs) -> Iterator[tuple[str, list[Value]]]:
    """What a wager's cells could show: a name in the round, or a part of a rule, with its values."""
    for name in pairs.names[0]:
        if name.isidentifier() and "·" not in name and all(name in names for names in pairs.names):
            yield name, [names[name] for names in pairs.names]
    tests = (test for rule in wager.rules for test in (rule.by and rule.by.value, rule.when) if test)
    for part in dict.fromkeys(part for test in tests for part in _parts(test)):
        if part.span and all(part.reads <= names.keys() for names in pairs.names):
            # A part can fail where the rest of its rule would have guarded it.
            with suppress(Fault):
                yield part.span.quote(), list(map(compiled(part), pairs.names))


def _parts(node: Node) -> Iterator[Expr]:
    """The compound expressions in `node`, itself included."""
    if isinstance(node, Apply | Cond | Fold):
        yield node
    if isinstance(node, Apply | Cond):
        yield from (part for child in node.children for part in _parts(child))


def _determines_result(values: Sequence[Value], results: Sequence[Value]) -> bool:
    """Whether these are numbers or texts, not just 0 and 1, and equal ones always have the same result."""
    different = set(values)
    is_plain = all(is_number(value) or isinstance(value, str) for value in different)
    return (
        is_plain and not different <= {0, 1} and len(set(zip(values, results, strict=True))) == len(different)
    )


def spelled(value: Value, is_truth: bool = False) -> str:
    """A value as a label, with a true minus sign."""
    return literal(value) if is_number(value) and not is_truth else spelling(value, is_truth)


def _panel(
    title: str,
    pairs: Pairs,
    texts: Sequence[str],
    label: str,
    keys: Mapping[Value, str],
    cells: Sequence[Value],
    has_order: bool,
) -> Panel:
    """`keys` names each colour, in order, and `cells` has the key of each pair."""
    ways, positions = Counter(cells), {key: position for position, key in enumerate(keys)}
    names = [f"{name}: {ways[key]:,} way{'s' * (ways[key] > 1)}" for key, name in keys.items()]
    colours: Sequence[palette.Colour] = _FILLS[: len(keys)]
    if len(keys) > _MOST_KEYS:
        names, colours = list(keys.values()), ()
    elif has_order or len(keys) > len(_FILLS):
        colours = [position / max(len(keys) - 1, 1) for position in positions.values()]
    across, up = len(pairs.first.faces), len(pairs.second.faces)
    rows = [slice(j * across, (j + 1) * across) for j in range(up)]
    zs = [[positions[key] for key in cells[row]] for row in rows]
    mark = Heatmap(range(across), range(up), zs, [texts[row] for row in rows], colours)
    return Panel(
        _axis("First", pairs.first),
        _axis("Second", pairs.second),
        [mark],
        Axis(label, categories=names),
        title=f"{title} ({len(cells):,} equally likely ways)",
    )


def _axis(which: str, die: Die) -> Axis:
    return Axis(f"{which} roll{f' ({die.name})' * bool(die.name)}", categories=list(map(spelled, die.faces)))
