"""The ways in which a draw or a choice can go, from many situations at once."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from oddsmith.errors import pointing_at
from oddsmith.exact.arrays import Array, charge, numbered
from oddsmith.exact.hands import masks
from oddsmith.exact.hands.arrays import alike, widened
from oddsmith.exact.hands.masks import Swaps
from oddsmith.exact.hands.plan import Layout
from oddsmith.exact.hands.reading import Choose, Deal, Roll, Step
from oddsmith.exact.hands.rows import Column, Rows
from oddsmith.limits import meter
from oddsmith.model.choices import allowed_of, options_of
from oddsmith.model.evaluator import compiled
from oddsmith.model.nodes import Apply, Choice, Const
from oddsmith.model.operators import LIST
from oddsmith.model.values import Names, Value

_BATCH = 500_000
"""About how many branches are worked on at a time."""
_BYTES_PER_ROW = 120
_OPTION_COST = 25


class Branches(NamedTuple):
    """Some rows that each branch in as many ways."""

    parents: Array
    drawn: Array
    """For each parent, a row with the mask or the code that each branch gives."""
    weights: Array
    """The weight of each branch, which is the same for every parent."""
    batches: float = 1
    """About how many such batches the step has."""


def branches_of(step: Step, rows: Rows, swaps: Swaps) -> Iterator[Branches]:
    """The ways in which a step can go from each row, in batches."""
    with pointing_at(step.draw.span):
        if isinstance(step, Deal):
            yield from _deals(step, rows, swaps)
        elif isinstance(step, Roll):
            weights = widened(np.array(list(step.faces.values()), object), sum(step.faces.values()))
            for parents, batches in _batches(np.arange(len(rows)), len(weights)):
                yield Branches(parents, np.tile(np.arange(len(weights)), (len(parents), 1)), weights, batches)
        else:
            yield from _options(step, rows)


def _batches(parents: Array, width: int) -> Iterator[tuple[Array, float]]:
    """The parents, a few at a time if each has so many branches, and how many such batches they make."""
    meter().reserve(width * _BYTES_PER_ROW, "the ways in which this can go")
    size = max(_BATCH // width, 1)
    for start in range(0, len(parents), size):
        yield parents[start : start + size], max((len(parents) - start) / size, 1)


def _evenly(parents: Array, drawn: Array, batches: float = 1) -> Branches:
    return Branches(parents, drawn, np.ones(drawn.shape[1], np.int64), batches)


def _deals(deal: Deal, rows: Rows, swaps: Swaps) -> Iterator[Branches]:
    counts, deck = rows.column(deal.count).wholes(), rows.deck
    for same in alike(counts, masks.sizes_of(rows.gone)):
        count, gone = int(counts[same[0]]), int(rows.gone[same[0]]).bit_count()
        if not gone and not any(pile.any() for pile in rows.piles.values()):
            width = math.comb(deck.size, count) // masks.renamings(swaps)
            for parents, batches in _batches(same, max(width, 1)):
                hands, weights = deck.sorted_hands(count, swaps)
                yield Branches(parents, np.tile(hands, (len(parents), 1)), weights, batches)
            continue
        for parents, batches in _batches(same, math.comb(deck.size, count)):
            hands = np.broadcast_to(deck.hands(count), (len(parents), math.comb(deck.size, count)))
            charge(4 * hands.size)
            drawn = hands[hands & rows.gone[parents, None] == 0]
            yield _evenly(parents, drawn.reshape(len(parents), -1), batches)


def _options(step: Choose, rows: Rows) -> Iterator[Branches]:
    is_asked = rows.column(rows.terms.either(step.guard, Const(1), Const(0))).wholes() == 1
    if len(unasked := np.flatnonzero(~is_asked)):
        yield _evenly(unasked, np.zeros((len(unasked), 1), np.int64))
    if len(asked := np.flatnonzero(is_asked)):
        is_free = step.choice.keeps and step.choice.allowed is None
        for branches in (_parts if is_free else _listed)(step, rows.at(asked)):
            yield branches._replace(parents=asked[branches.parents])


def _parts(step: Choose, rows: Rows) -> Iterator[Branches]:
    """Every part of the group that a `keep` offers."""
    choice = step.choice
    offered = rows.masks(choice.offered.value)
    sizes = rows.column(choice.size or Const(0)).wholes()
    for same in alike(masks.sizes_of(offered), sizes):
        cards, size = int(offered[same[0]]).bit_count(), int(sizes[same[0]])
        if size > cards:
            options_of(choice, next(_names_at(choice, rows.at(same[:1]))[1]))  # It raises the fault.
        for parents, batches in _batches(same, 1 << cards):
            wanted = [part for part in range(1 << cards) if not choice.size or part.bit_count() == size]
            yield _evenly(parents, masks.subsets_of(offered[parents], cards)[wanted].T, batches)


def _names_at(choice: Choice, rows: Rows) -> tuple[Array, Iterator[Names]]:
    """Number the rows by what a choice offers and allows in them, as `Rows.inputs` does."""
    parts = [choice.offered.value, *filter(None, (choice.size, choice.allowed))]
    for part in parts:
        if not rows.terms.as_group(part):
            rows.column(part).settled()
    return rows.inputs(Apply(LIST, tuple(parts)))


def _listed(step: Choose, rows: Rows) -> Iterator[Branches]:
    """The options of a `choose`, or the parts that a named strategy allows at a `keep`."""
    choice = step.choice
    codes, inputs = _names_at(choice, rows)
    is_met = np.bincount(codes) > 0
    offered, size, allowed = (
        compiled(x or Const(None)) for x in (choice.offered.value, choice.size, choice.allowed)
    )

    def options(names: Names) -> list[int]:
        meter().spend(_OPTION_COST)
        if not choice.keeps:
            values = allowed_of(choice, options_of(choice, names), names)
            return [step.codes.setdefault(value, len(step.codes)) for value in values]
        cards, parts = offered(names), allowed(names)
        if not parts or not all(size(names) in (None, len(x)) and _is_part(x, cards) for x in parts):
            allowed_of(choice, options_of(choice, names), names)  # It raises the fault.
        return list(map(masks.mask_of, parts))

    lists = [options(names) if met else [] for met, names in zip(is_met, inputs, strict=False)]
    widths = np.array(list(map(len, lists)))
    starts, every = np.cumsum(widths) - widths, np.array([option for each in lists for option in each])
    for same in alike(widths[codes]):
        width = int(widths[codes[same[0]]])
        for parents, batches in _batches(same, width):
            drawn = every[starts[codes[parents], None] + np.arange(width)]
            if choice.keeps:
                drawn = masks.with_jokers_from(rows.at(parents).masks(choice.offered.value)[:, None], drawn)
            yield _evenly(parents, drawn, batches)


def options_for(step: Choose, drawn: Array) -> list[Value]:
    """The options that these masks or codes stand for."""
    return list(map(masks.cards_in if step.choice.keeps else list(step.codes).__getitem__, drawn.tolist()))


def _is_part(part: tuple[int, ...], cards: tuple[int, ...]) -> bool:
    return part == cards or all(part.count(card) <= cards.count(card) for card in part)


def grown(step: Step, rows: Rows, branches: Branches, layout: Layout) -> Rows:
    """A row for each branch, parent by parent, with what `layout` remembers."""
    parents, width, drawn = rows.at(branches.parents), branches.drawn.shape[1], branches.drawn.ravel()
    charge(2 * len(drawn) * (2 + len(layout.piles) + len(layout.variables)))
    piles = {pile: parents.cards_of(pile).repeat(width) for pile in layout.piles}
    for pile in piles:
        if step.name in pile:
            piles[pile] |= drawn
    known = {
        x: Column(c.codes.repeat(width), c.values) for x, c in parents.known.items() if x in layout.variables
    }
    if isinstance(step, Roll):
        known[step.name] = Column(drawn, list(step.faces))
    elif isinstance(step, Choose) and step.choice.keeps:
        known[step.variable] = Column(np.bitwise_count(drawn), range(len(masks.CARD_AT)))
    elif isinstance(step, Choose):
        known[step.name] = Column(drawn, list(step.codes))
    gone = parents.gone.repeat(width) | (drawn if isinstance(step, Deal) else 0)
    return Rows(rows.terms, rows.deck, gone, piles, {name: known[name] for name in layout.variables})


def merged(rows: Rows, swaps: Swaps) -> tuple[Array, Rows]:
    """The different rows once their suits are sorted, and which of them each row is."""
    gone, *piles = cards = [rows.gone, *rows.piles.values()]
    is_all = len(piles) == 1 and np.array_equal(gone, piles[0])
    if swaps and is_all:
        cards = [masks.in_suit_order(gone, swaps)] * 2
    elif swaps:
        places = masks.sorted_places(cards, len(rows), swaps)
        cards = [masks.moved(each, masks.HOME, places) for each in cards]
    numbers, examples = numbered(*cards[is_all:], *(column.codes for column in rows.known.values()))
    renamed = Rows(rows.terms, rows.deck, cards[0], dict(zip(rows.piles, cards[1:], strict=True)), rows.known)
    return numbers, renamed.at(examples)
