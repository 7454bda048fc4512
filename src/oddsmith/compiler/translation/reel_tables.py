"""Building the lookup tables by which `runtime.reels` pays a screen. Each is linear in the strips' length.

A **sieve** is a bit-parallel filter, with a bit for each line and a layer for each symbol. ANDing a word from
each reel leaves the lines on which a run of that symbol goes on. Counting those pays all the **plain** lines
at once: those that have no multiplier, and too few wilds at the start to be read as more than one symbol. The
few others that pass the first reels are read one by one, by the automaton of `model.line_states`.

For a game of ways, the sieve has a bit for each symbol instead.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate, pairwise, product, starmap
from typing import NamedTuple, TypeAlias

from oddsmith.compiler.runtime.reels import GAIN_BITS, MOVE, line_pay, ways_pay
from oddsmith.compiler.translation.forms import UncompilableError
from oddsmith.compiler.words import LANES
from oddsmith.limits import briefly
from oddsmith.model.line_states import Alphabets, LineStates, line_states, money
from oddsmith.model.paying import Reading, paying_of
from oddsmith.model.reels import Reels, Symbol, Window
from oddsmith.probability.numbers import Number

WordArray: TypeAlias = tuple[int, ...]

BITS = 62
"""The number of lines, or symbols, in one word of a sieve."""
_DEPTH = 3
"""The number of reels that a sieve of ways looks at. A run that gets so far nearly always pays."""


class Sieve(NamedTuple):
    """Bit sets of the lines or symbols that each position lets through. Each part holds `BITS` of them."""

    words: WordArray
    """For each of its parts, then each position, a word for each layer."""
    parts: int
    reels: int
    """How many of the first reels a line or symbol must pass, if it is to pay."""
    layers: int


class PlainLines(NamedTuple):
    """What a plain line gains as its run goes on, and the sieves of the cells that make one not plain."""

    gains: WordArray
    """For each reel, then each layer."""
    wilds: Sieve
    multipliers: Sieve
    are_all: bool
    """Whether every line of every screen is plain, so that `wilds` and `multipliers` need not be read."""


class Payer(NamedTuple):
    """All that is needed to pay the lines or ways of one set of reels. Its pays are over `denominator`."""

    sieve: Sieve
    pay: Callable[..., int]
    """Takes the positions, the number of reels, a line or symbol that passed the sieve, and `arguments`."""
    arguments: tuple[WordArray | int, ...]
    denominator: int
    plain: PlainLines | None = None


@lru_cache(maxsize=16)
def payer_of(reels: Reels) -> Payer:
    return _by_ways(reels) if reels.lines is None else _by_lines(reels, reels.lines)


# Positions


def laid_out(reels: Reels) -> Iterator[tuple[int, Window]]:
    """The reel and window at each position. A strip runs on past its end, so that no window need wrap."""
    for reel, windows in enumerate(reels.windows):
        for stop in range(len(windows) + reels.rows - 1):
            yield reel, windows[stop % len(windows)]


def first_positions(reels: Reels) -> list[int]:
    return [0, *accumulate(len(strip) + reels.rows - 1 for strip in reels.strips[:-1])]


def counts_of(reels: Reels, symbol: Symbol) -> WordArray:
    return tuple(window.count(symbol) for _, window in laid_out(reels))


def numerators(amounts: Sequence[Number]) -> tuple[WordArray, int]:
    """The amounts' numerators over their least common denominator, and that denominator.

    >>> numerators([Fraction(1, 2), Fraction(2, 3), 1])
    ((3, 4, 6), 6)
    """
    denominator = math.lcm(*(amount.denominator for amount in amounts))
    return tuple(int(amount * denominator) for amount in amounts), denominator


# Sieves


def _shortest_runs(reels: Reels) -> dict[Symbol, int]:
    """For each symbol that can pay, the shortest run that does."""
    return {symbol: run for symbol, run in paying_of(reels).shortest.items() if run <= len(reels.strips)}


def _sieve(reels: Reels, size: int, depth: int, layers_at: Callable[[int, Window], list[int]]) -> Sieve:
    """Pack a sieve. `layers_at` gives, for a reel and its window, a set of `size` bits for each layer."""
    rows, starts = list(starmap(layers_at, laid_out(reels))), range(0, size, BITS)
    words = tuple(bits >> start & 2**BITS - 1 for start in starts for row in rows for bits in row)
    return Sieve(words, len(starts), depth, len(rows[0]))


def _continues(reels: Reels, symbol: Symbol, cell: Symbol) -> bool:
    return reels.extended(symbol, 1, cell) is not None


def _bits(truths: Iterable[bool]) -> int:
    return sum(holds << bit for bit, holds in enumerate(truths))


# Lines


def _by_lines(reels: Reels, lines: Sequence[Sequence[int]]) -> Payer:
    symbols = [list(dict.fromkeys(strip)) for strip in reels.strips]
    cells = tuple(MOVE * symbols[reel].index(window[0]) for reel, window in laid_out(reels))
    moves, denominator = automaton(reels, symbols, money)
    rows = tuple(row for line in lines for row in line)
    paying: list[Symbol] = list(_shortest_runs(reels))
    paying += [None] * (-len(paying) % LANES)
    sieve = _lines_through(reels, *(paying_of(reels).matching.get(symbol, ()) for symbol in paying))
    return Payer(sieve, line_pay, (rows, cells, moves), denominator, _plain_lines(reels, paying, denominator))


def _plain_lines(reels: Reels, paying: Sequence[Symbol], denominator: int) -> PlainLines | None:
    """The tables that pay the plain lines at once, or None if a gain does not fit in `GAIN_BITS`."""

    def pay(symbol: Symbol, length: int) -> int:
        """The numerator. It is whole unless no line can be paid for such a run, and then it cancels out."""
        return int(reels.pay(symbol, length) * denominator)

    gains = tuple(pay(x, length + 1) - pay(x, length) for length in range(len(reels.strips)) for x in paying)
    if any(gain.bit_length() >= GAIN_BITS for gain in gains):
        return None
    multipliers = [wild for wild, multiplier in reels.wilds.items() if multiplier != 1]
    wilds = _lines_through(reels, reels.wilds)
    are_all = not multipliers and any(reels.wilds.keys().isdisjoint(x) for x in reels.strips[: wilds.reels])
    return PlainLines(gains, wilds, _lines_through(reels, multipliers), are_all)


def _lines_through(reels: Reels, *layers: Container[Symbol]) -> Sieve:
    """A sieve of the lines that pass through one of each layer's symbols, as deep as the shortest run."""
    lines = reels.lines or ()
    by_row = [
        [_bits(at == row for at in rows) for row in range(reels.rows)] for rows in zip(*lines, strict=True)
    ]

    def layers_at(reel: int, window: Window) -> list[int]:
        cells = list(zip(window, by_row[reel], strict=True))
        return [sum(bits for cell, bits in cells if cell in symbols) for symbols in layers]

    return _sieve(reels, len(lines), min(_shortest_runs(reels).values(), default=1), layers_at)


def automaton(
    reels: Reels, symbols: Alphabets, worth: Callable[[Sequence[Reading]], Number]
) -> tuple[WordArray, int]:
    """The moves of a line that reads these symbols and gains that `worth`, and the gains' denominator."""
    with briefly(1):
        return _moves(line_states(reels, symbols, worth), symbols)
    raise UncompilableError(f"a line of {reels.name} can be read in too many ways")


def _moves(states: LineStates, symbols: Sequence[Sequence[Symbol]]) -> tuple[WordArray, int]:
    """The automaton's transitions in one array, and the denominator of their gains."""
    widths = [MOVE * len(own) for own in symbols]
    starts = list(accumulate((len(a) * b for a, b in zip(states.reels, widths, strict=True)), initial=MOVE))
    moves = [(states.start, 0)] + [
        (state[symbol], reel + 1)
        for reel, own in enumerate(states.reels)
        for state, symbol in product(own, symbols[reel])
    ]
    gains, denominator = numerators([move.gain for move, _ in moves])
    nexts = (starts[reel] + move.state * widths[reel] if reel < len(widths) else 0 for move, reel in moves)
    return tuple(word for move in zip(gains, nexts, strict=True) for word in move), denominator


# Ways


class _Term(NamedTuple):
    """One term of the sum of all ways' multipliers: `factor` times a product of one weight for each reel."""

    factor: Number
    weights: dict[Number | None, Number]
    """What a cell adds to its reel's weight, by the multiplier that it brings. Others add nothing."""


def _terms(reels: Reels) -> list[_Term]:
    """Split the sum of all ways' multipliers into products, so that the ways need not be listed.

    Where wilds' multipliers multiply, one term does. Where only the highest counts, the sum telescopes: every
    way gets the highest level, and the ways with nothing above each lower level give back the step down to
    it.
    """
    levels: list[Number] = sorted({1, *reels.wilds.values()}, reverse=True)
    if reels.multipliers == "product":
        return [_Term(1, {level: level for level in levels})]
    factors = [levels[0], *(lower - higher for higher, lower in pairwise(levels))]
    return [_Term(factor, dict.fromkeys(levels[at:], 1)) for at, factor in enumerate(factors)]


def _by_ways(reels: Reels) -> Payer:
    shortest, terms = _shortest_runs(reels), _terms(reels)
    weights, scale = numerators(
        [
            sum(term.weights.get(reels.extended(symbol, 1, cell), 0) for cell in window)
            for (_, window), symbol, term in product(laid_out(reels), shortest, terms)
        ]
    )
    pays, denominator = numerators(
        [
            Fraction(reels.pay(symbol, length) * term.factor, scale**length)
            for symbol, term, length in product(shortest, terms, range(len(reels.strips) + 1))
        ]
    )
    return Payer(_sieve_of_ways(reels), ways_pay, (weights, pays, len(shortest), len(terms)), denominator)


def _sieve_of_ways(reels: Reels) -> Sieve:
    """One layer, with the symbols whose run goes on, or is already long enough."""
    shortest = _shortest_runs(reels)

    def layers_at(reel: int, window: Window) -> list[int]:
        return [
            _bits(
                reel >= length or any(_continues(reels, symbol, cell) for cell in window)
                for symbol, length in shortest.items()
            )
        ]

    return _sieve(reels, len(shortest), min(len(reels.strips), _DEPTH), layers_at)
