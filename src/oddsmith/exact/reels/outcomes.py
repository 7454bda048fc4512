"""The outcomes of a `Look`: the number of screens that give each list of its views.

One that is reelwise is folded. If its runs have too many states for that, a win by ways keeps just its
moments, and any other is found by visiting every stop.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import replace
from functools import cache, partial
from itertools import accumulate, compress, product
from typing import TypeAlias

from oddsmith.errors import LimitError, OddsmithError
from oddsmith.exact.bounds.affine_forms import is_abstract
from oddsmith.exact.draws.pools import attempt
from oddsmith.exact.reels.looks import AREA, FAULT_CHECK, Look, given, seen
from oddsmith.exact.reels.memory import Memory
from oddsmith.exact.reels.sharing import joint
from oddsmith.exact.reels.sums import as_lazy_sums, renewed
from oddsmith.exact.reels.visits import every_stop
from oddsmith.exact.reels.windows import Windows
from oddsmith.exact.states import ROW_COST, Key, picker
from oddsmith.limits import meter
from oddsmith.model import operators as op
from oddsmith.model.evaluator import compiled, evaluate
from oddsmith.model.nodes import Apply, Const, Expr
from oddsmith.model.paying import paying_of
from oddsmith.model.screens import Screen
from oddsmith.model.values import Names, Value

Outcomes: TypeAlias = Mapping[Key, int]
_Totals: TypeAlias = Mapping[tuple[tuple[Value, ...], tuple[int, ...]], int]

_SHARE_FOR_TALL_WAYS = 0.02
"""Ways on reels of changing height have few wins or else millions, so their fold is soon given up."""
_MOST_TOGETHER = 16
_memory = Memory()


def outcomes(look: Look, positions: Sequence[int], names: Names, *, as_sums: bool) -> Outcomes:
    """The outcomes of the views at these positions. With `as_sums`, the wins among them are not listed."""
    views, inputs = [look.views[position] for position in positions], _inputs(look, names)
    if look.is_reelwise:
        found = _as_needed(look, positions, inputs)
        wins = [i for i, view in enumerate(views) if _is(view, op.LINE_WIN)]
        return renewed(as_lazy_sums(found, wins) if as_sums else found)
    look = look.bound(inputs, views)
    if not as_sums:
        return _visited(look)
    wins = [i for i, view in enumerate(views) if not _is(view, op.SHOWING)]
    return renewed(_memory.once((as_lazy_sums, look), lambda: as_lazy_sums(_visited(look), wins)))


def visit_ahead(look: Look, positions: Sequence[int], states: Sequence[Names]) -> None:
    """Make one visit for a few states, such as the values of a multiplier, if their screens tumble alike."""
    if not look.is_reelwise and 1 < len(states) <= _MOST_TOGETHER:
        views = [look.views[position] for position in positions]
        inputs = (_inputs(look, names) for names in states)
        _visit_together(look.bound(each, views) for each in inputs if not is_abstract(tuple(each.values())))


def _inputs(look: Look, names: Names) -> Names:
    return {given(i): attempt(evaluate, argument, names) for i, argument in enumerate(look.arguments)}


def _is(view: Expr, operator: op.Operator) -> bool:
    return isinstance(view, Apply) and view.operator is operator


# Visiting. A look here has no arguments, and is the key under which its outcomes are remembered.


def _visited(look: Look) -> Outcomes:
    """The outcomes of `look`, from an earlier visit if one gave its views."""
    if not _earlier(look):
        _visit_together([look, *look.companions])
    whole = _earlier(look) or look
    found = _memory.once(whole, partial(every_stop, whole))
    return _picked(found, list(range(len(whole.views))), list(map(whole.views.index, look.views)))


def _earlier(look: Look) -> Look | None:
    """A look that has been visited, and that gave these views among others."""
    alike = (x for x in _memory if isinstance(x, Look) and (x.reels, x.body) == (look.reels, look.body))
    return next((x for x in alike if set(x.views).issuperset(look.views)), None)


def _visit_together(looks: Iterable[Look]) -> None:
    """If they can share one visit of the stops, make it, and remember the outcomes of each look."""
    new = [look for look in dict.fromkeys(looks) if not _earlier(look)]
    if len(new) > 1 and (whole := joint(new)):
        with suppress(OddsmithError):  # One of them may be too large, or have a fault that play never meets.
            found, positions = _visited(whole), list(range(len(whole.views)))
            for look, end in zip(new, accumulate(len(look.views) for look in new), strict=True):
                _memory.once(look, partial(_picked, found, positions, positions[end - len(look.views) : end]))


# Folding


def _as_needed(look: Look, positions: Sequence[int], inputs: Names) -> Outcomes:
    """Fold a reelwise `Look`. A view is 0 where it will not be read.

    Two line wins are far harder to count together than apart. So if the tallies decide which of them is read,
    there is a fold for each, from which only the screens that need it are kept.
    """
    needs = dict(enumerate(look.needs or ()))
    fixed = {i: need for i, need in needs.items() if need.reads <= inputs.keys()}
    possible = [i for i in needs if i not in fixed or attempt(evaluate, fixed[i], inputs)]
    tallies = [i for i in possible if not _is(look.views[i], op.LINE_WIN)]
    paid = [i for i in possible if i not in tallies and i in positions]
    if len(paid) < 2 or fixed.keys() >= set(paid):
        return _picked(_folded(look, own := [i for i in possible if i in positions], inputs), own, positions)
    tests = [compiled(needs[i]) for i in paid]

    @cache
    def read(values: Key) -> tuple[int, ...]:
        names = inputs | {seen(i): 0 for i in needs} | dict(zip(map(seen, tallies), values, strict=True))
        return tuple(compress(paid, [attempt(test, names) for test in tests]))

    found, parts = Counter[Key](), []
    for wins in dict.fromkeys(map(read, _folded(look, tallies, inputs))):
        table = _folded(look, own := [*tallies, *wins], inputs)
        kept = {key: weight for key, weight in table.items() if read(key[: len(tallies)]) == wins}
        parts.append((_picked(kept, own, positions), sum(table.values())))
    over = math.lcm(*(whole for _, whole in parts))
    for part, whole in parts:
        found.update({key: weight * (over // whole) for key, weight in part.items()})
    return found


def _picked(table: Outcomes, own: list[int], positions: Sequence[int]) -> Outcomes:
    """The outcomes of the views at `positions`, from those of the views at `own`."""
    if own == positions:
        return table
    pick, found = picker([own.index(i) if i in own else -1 for i in positions]), Counter[Key]()
    for key, weight in table.items():
        found[pick((*key, 0))] += weight
    return found


def _folded(look: Look, positions: Sequence[int], inputs: Names) -> Outcomes:
    """The outcomes of some views of a reelwise `Look`. A fold that is given up is not charged for."""
    views = [view for position in positions if isinstance(view := look.views[position], Apply)]
    windows = Windows(look.reels, look.body, views, inputs)
    if any(reels.pays_by not in ("lines", "ways") for reels in windows.paid_by):
        return _visited_instead(look, windows, inputs)
    has_moments, start = [reels.pays_by for reels in windows.paid_by] == ["ways"], meter().steps
    is_tall = has_moments and any(len(heights) > 1 for heights in look.reels.heights)
    try:
        with meter().on_the_side(_SHARE_FOR_TALL_WAYS) if is_tall else nullcontext():
            totals = _totals(windows, _listed)
    except LimitError as refusal:
        meter().waive(0 if is_tall else meter().steps - start)
        try:
            if not has_moments:
                return _visited_instead(look, windows, inputs)
            totals = _totals(windows, _by_moments)
        except LimitError:
            raise refusal from None
    meter().spend(ROW_COST * len(totals))
    values, found = cache(windows.values), Counter[Key]()
    for (wins, tallies), weight in totals.items():
        found[windows.paid(values(tallies), wins)] += weight
    return found


def _visited_instead(look: Look, windows: Windows, inputs: Names) -> Outcomes:
    """The outcomes of a reelwise look that cannot be folded, by visiting the stops.

    If its body rerolls, or has faults that play may never meet, the reels' results are combined in Python.
    """
    if windows.is_plain:
        views = [
            Const(0) if _is(x, FAULT_CHECK) else x.arguments[0] if _is(x, AREA) else x for x in windows.views
        ]
        return _visited(replace(look, body=windows.body).bound(inputs, views))
    meter().expect(math.prod(map(len, windows.results)) * sum(paying_of(x).cost for x in windows.paid_by))
    found = Counter[Key]()
    for results in product(*(own.items() for own in windows.results)):
        cells = zip(*(result.windows for result, _ in results), strict=True)
        wins = [Screen(x, x, (), own).line_win for x, own in zip(windows.paid_by, cells, strict=True)]
        tallies = tuple(map(sum, zip(*(result.tallies for result, _ in results), strict=True)))
        found[windows.paid(windows.values(tallies), wins)] += math.prod(weight for _, weight in results)
    return found


def _totals(windows: Windows, method: Callable[[Windows], _Totals]) -> _Totals:
    return _memory.once((method, windows.paid_by, windows.results), lambda: method(windows))


def _listed(windows: Windows) -> _Totals:
    from oddsmith.exact.reels.screen_counts import totals  # Only a game with reels pays for NumPy.

    return totals(windows.paid_by, windows.results)


def _by_moments(windows: Windows) -> _Totals:
    from oddsmith.exact.reels.moments import by_moments

    return by_moments(windows.paid_by[0], windows.results)
