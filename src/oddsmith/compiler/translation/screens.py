"""Translating the spin of a slot machine's reels, and the operators that read a screen of plain reels."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass

from oddsmith.compiler.runtime import reels as runtime
from oddsmith.compiler.runtime.randomness import MOST_IN_A_WORD, fair_word
from oddsmith.compiler.runtime.reels import NAME, POSITIONS, UNPAID
from oddsmith.compiler.translation import arithmetic, reel_tables
from oddsmith.compiler.translation.forms import WHOLE, Screens
from oddsmith.compiler.translation.operands import Operand, Writer, constant, item_form
from oddsmith.compiler.translation.reel_tables import BITS, Payer, Sieve
from oddsmith.compiler.words import shifted_product, wrapping_product
from oddsmith.model.reels import Reels, Symbol


def batches(reels: Reels) -> list[list[int]]:
    """The total weight of each reel's landings, in batches that each need one random word.

    A batch's landings are the digits of one random number in a mixed radix, from the most significant.
    """
    rows: list[list[int]] = [[]]
    for length in reels.totals:
        if math.prod(rows[-1]) * length > MOST_IN_A_WORD:
            rows.append([])
        rows[-1].append(length)
    return rows


def items_of_a_spin(to: Writer, reels: Reels) -> list[str]:
    """Write the draw of an item of each reel's total weight.

    Multiplying a random word by each total in turn gives them, with no division.
    """
    items = []
    for totals in batches(reels):
        word = to.let(to.call(fair_word, "random", math.prod(totals)))
        for total in totals:
            items.append(to.let(to.call(shifted_product, word, total, 64)))
            word = to.let(to.call(wrapping_product, word, total))
    return items


def spin(to: Writer, reels: Reels) -> Operand:
    screen = to.let(to.call(runtime.new_screen, "memory", to.word(constant(reels.name)), len(reels.strips)))
    stops = zip(reel_tables.first_positions(reels), items_of_a_spin(to, reels), strict=True)
    for place, (first, stop) in enumerate(stops, POSITIONS):
        to.line(f"memory[{screen} + {place}] = {first} + {stop}")
    return Operand(Screens((reels,)), screen)


def win(to: Writer, screen: Operand) -> Operand:
    return arithmetic.add(to, line_win(to, screen), scatter_win(to, screen))


def line_win(to: Writer, screen: Operand) -> Operand:
    return _by_positions(to, screen, _line_win)


def scatter_win(to: Writer, screen: Operand) -> Operand:
    return _by_positions(to, screen, _scatter_win)


def showing(to: Writer, screen: Operand, symbol: Operand) -> Operand:
    def count(to: Writer, reels: Reels, positions: str) -> Operand:
        if symbol.name:
            return _count_cell_by_cell(to, reels, positions, symbol)
        return _count(to, reels, positions, symbol.value)

    return _by_positions(to, screen, count)


def by_its_reels(to: Writer, screen: Operand, read: Callable[[Reels], Operand], key: Hashable) -> Operand:
    """Branch on which set of reels pays the screen. `read` writes each branch, and `key` names it."""
    assert isinstance(screen.form, Screens)
    *others, last = screen.form.reels
    with to.block() as leave:
        for reels in others:
            with to.under(f"if memory[{screen.name} + {NAME}] == {to.word(constant(reels.name))}"):
                to.store((screen.form, key), read(reels))
                to.line(leave)
        to.store((screen.form, key), read(last))
    return to.load((screen.form, key))


def _by_positions(to: Writer, screen: Operand, read: Callable[[Writer, Reels, str], Operand]) -> Operand:
    positions = to.let(f"memory[{screen.name} + {POSITIONS}:]")
    return by_its_reels(to, screen, lambda reels: read(to, reels, positions), key=read.__name__)


def _line_win(to: Writer, reels: Reels, positions: str) -> Operand:
    payer, kept = reel_tables.payer_of(reels), f"{positions}[{len(reels.strips)}]"
    with to.under(f"if {kept} == {UNPAID}"):
        total = to.let("0")
        with to.counting(payer.sieve.parts) as part:
            _Part(to, payer, len(reels.strips), positions, part).add_pay_to(total)
        to.line(f"{kept} = {total}")
    return to.number(kept, payer.denominator)


@dataclass(frozen=True)
class _Part:
    """Writes the paying of the lines or symbols that share a word of the sieve. `part` is its number."""

    to: Writer
    payer: Payer
    reels: int
    positions: str
    part: str

    def add_pay_to(self, total: str) -> None:
        """Write the code that adds their pay, as a numerator, to the variable `total`."""
        to, sieve, plain = self.to, self.payer.sieve, self.payer.plain
        if not plain:
            self._add_one_by_one(total, self._sifted(sieve))
            return
        multiplied = to.call(
            runtime.lines_through, self.positions, self.reels, self._words(plain.multipliers)
        )
        others = to.let("0" if plain.are_all else f"{self._sifted(plain.wilds)} | {multiplied}")
        tables = self._words(sieve), sieve.layers, sieve.reels, to.array(plain.gains)
        together = to.call(runtime.plain_lines_pay, self.positions, self.reels, f"~{others}", *tables)
        to.line(f"{total} += {together}")
        self._add_one_by_one(total, f"{others} & {self._sifted(sieve)} if {others} else 0")

    def _add_one_by_one(self, total: str, chosen: str) -> None:
        """Write the loop that adds up the pays of a bit set of lines or symbols."""
        to, payer = self.to, self.payer
        arguments = [each if isinstance(each, int) else to.array(each) for each in payer.arguments]
        bits = to.let(chosen)
        with to.under(f"while {bits}"):
            bit = to.let(to.call(runtime.highest_bit, bits))
            to.line(f"{bits} ^= 1 << {bit}")
            number = f"{self.part} * {BITS} + {bit}"
            to.line(f"{total} += {to.call(payer.pay, self.positions, self.reels, number, *arguments)}")

    def _sifted(self, sieve: Sieve) -> str:
        return self.to.call(runtime.sifted, self.positions, sieve.reels, self._words(sieve), sieve.layers)

    def _words(self, sieve: Sieve) -> str:
        return f"{self.to.array(sieve.words)}[{self.part} * {len(sieve.words) // max(sieve.parts, 1)}:]"


def _scatter_win(to: Writer, reels: Reels, positions: str) -> Operand:
    return paid_for_scatters(to, reels, lambda symbol: _count(to, reels, positions, symbol).name)


def paid_for_scatters(to: Writer, reels: Reels, count_of: Callable[[Symbol], str]) -> Operand:
    """What a screen's scatters pay. `count_of` gives the code for how many of one are showing."""
    total, counts = constant(0), range(reels.rows * len(reels.strips) + 1)
    for symbol in reels.scatters:
        pays, denominator = reel_tables.numerators([reels.pay(symbol, count) for count in counts])
        pay = to.number(f"{to.array(pays)}[{count_of(symbol)}]", denominator)
        total = arithmetic.add(to, total, pay)
    return total


def _count(to: Writer, reels: Reels, positions: str, symbol: Symbol) -> Operand:
    counts = to.array(reel_tables.counts_of(reels, symbol))
    return to.made(WHOLE, to.call(runtime.count_at, positions, len(reels.strips), counts))


def _count_cell_by_cell(to: Writer, reels: Reels, positions: str, symbol: Operand) -> Operand:
    """Count a symbol that is known only at run time, and so has no table of counts."""
    cells, total = constant(tuple(window[0] for _, window in reel_tables.laid_out(reels))), to.let("0")
    with to.counting(len(reels.strips)) as reel, to.counting(reels.rows) as row:
        cell = to.made(item_form(cells), f"memory[{to.word(cells)} + 1 + {positions}[{reel}] + {row}]")
        to.line(f"{total} += {to.compared(cell, '==', symbol)}")
    return Operand(WHOLE, total)
