"""A static check for comparisons that can never be true, such as `side == 'Heads'` for a coin with "heads".

Each comparison with a constant (a "test") is noted as the game is lowered, with the texts that the other
side can be. They are judged together at the end, because one test may be lowered many times and one table
used in many tests. A test that could hold under other params gets a warning. Any other is a slip (a typing
mistake), and the game is refused.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass, field

from oddsmith.errors import GameError, Span, describe, listed, suggest
from oddsmith.language.kinds import Kind, Shape, common
from oddsmith.language.literals import NO_CHOICE, TRUTHS, ungrouped
from oddsmith.language.reels.symbol_uses import SymbolUses
from oddsmith.language.syntax import literal_place
from oddsmith.language.terms import Term
from oddsmith.model.cards import ACE
from oddsmith.model.nodes import Const
from oddsmith.model.reels import Reels
from oddsmith.model.values import Value, brief, spelling
from oddsmith.probability.numbers import is_number


@dataclass
class _Test:
    """One constant that the game looks for, and the kinds of everything that it is compared with."""

    wanted: Value
    known: Term
    """The constant itself, or the list or table that it is in."""
    is_nested: bool
    """Whether whole lists are compared, as in `(a, b) == ('heads', 'tails')`."""
    against: set[Kind] = field(default_factory=set)
    is_live: bool = False

    @property
    def possible(self) -> set[str]:
        return {text for kind in self.against for text in kind.texts}

    @property
    def can_hold(self) -> bool:
        if isinstance(self.wanted, str):
            return any(self.wanted in kind.texts for kind in self.against)
        return any(not kind.is_text for kind in self.against)


@dataclass
class Lint:
    """The notes on one game's comparisons. The lowering adds to them, and `check` judges them."""

    is_live: bool = True
    """False in code that play cannot reach with these params, where a slip changes no figure."""
    symbols: SymbolUses = field(default_factory=SymbolUses)
    _tests: dict[tuple[Hashable, Value], _Test] = field(default_factory=dict)
    _pairs: dict[tuple[Value, Value], tuple[Term, Term]] = field(default_factory=dict)
    """Unequal constants that were compared, as in `mode == 'hard'`."""
    _matched: set[Value] = field(default_factory=set)
    """The constants that some test can find."""
    _dormant: set[str] = field(default_factory=set)
    """Texts that other params could bring into play."""
    _beside_numbers: set[str] = field(default_factory=set)
    """Texts in whose place other params could put a number."""
    _labels: dict[tuple[str, ...], GameError] = field(default_factory=dict)
    _merged: dict[str, GameError] = field(default_factory=dict)
    _told_apart: set[str] = field(default_factory=set)
    """The origins of the faces that the game tests for equality, or lists by value."""

    # Taking notes

    def note(self, known: Term, other: Term, *, is_quiet: bool = True) -> None:
        """Note a test of whether `other` equals the constant `known`, or is in it.

        `is_quiet` is False where a miss raises an error in play anyway, as in `table[key]`.
        """
        self.note_labels(known.kind, other.kind)
        if other.kind.is_pattern and isinstance(known.expr, Const) and self.is_live:
            _check_pattern(known.expr.value, known.span)
        kind = common(part for part in other.kind.within() if part.shape is Shape.PLAIN)
        if not isinstance(known.expr, Const) or kind.shape is Shape.NEVER:
            return
        values, is_live = _searched(known), self.is_live and is_quiet
        if isinstance(other.expr, Const):
            if other.shape is not Shape.PLAIN:
                return
            if other.expr.value in values:
                self._matched.add(other.expr.value)
            elif is_live and (known.kind.is_given or other.kind.is_given):
                self._pairs.update({(other.expr.value, value): (other, known) for value in values})
            return
        place = literal_place(known.span) or (known.expr.value, known.kind.is_given)
        numbers = [value for value in values if is_number(value)]
        for value in [*(value for value in values if isinstance(value, str)), *numbers[:1]]:
            test = self._tests.setdefault((place, value), _Test(value, known, other.shape is not Shape.PLAIN))
            test.against.add(kind)
            test.is_live |= is_live
        self._matched.update(kind.texts.intersection(values), () if kind.is_text else numbers)

    def allow(self, *skipped: Kind) -> None:
        """Note values that only other params would bring into play. A test for one gets just a warning."""
        self._dormant.update(text for kind in skipped for part in kind.within() for text in part.texts)

    def note_alternatives(self, *kinds: Kind) -> None:
        """Note values of which any may end up in one place, so that text there could be a number instead."""
        plain = [part for kind in kinds for part in kind.within() if part.shape is Shape.PLAIN]
        if not all(part.is_text for part in plain):
            self._beside_numbers.update(text for part in plain for text in part.texts)

    def require_named(self, labels: Iterable[str], refusal: GameError) -> None:
        """Raise `refusal` at the end, unless the game tests for one of these faces as text."""
        self._labels[tuple(labels)] = refusal

    def require_numeric(self, origin: str, refusal: GameError | None) -> None:
        """Raise `refusal` at the end, if the game uses the faces of `origin` as labels.

        It is for faces that spell the same number, which is harmless if they are only used as numbers.
        """
        if refusal:
            self._merged.setdefault(origin, refusal)

    def note_labels(self, *kinds: Kind) -> None:
        """Note values that are used as labels: tested for equality, or listed by value."""
        self._told_apart.update(origin for kind in kinds for part in kind.within() for origin in part.origins)

    # Judging

    def check_setting(self, path: str, old: Value, new: Value, span: Span) -> None:
        """Refuse a setting that the game compares with its options, and that is none of them."""
        options = [other for value, other in self._pairs if value == new]
        if not options or new == old or new in self._matched:
            return
        if isinstance(old, str):
            # If the game tests for its own value, the `else` has no name, and any other value may mean it.
            is_unknown = isinstance(new, bool) or (old not in options and new not in NO_CHOICE)
        else:
            is_unknown = isinstance(new, str)
        if is_unknown:
            names = dict.fromkeys(spelling(value, isinstance(value, bool)) for value in [old, *options])
            raise GameError(
                f"the game has no use for {path} = {brief(new)}",
                suggest(spelling(new), names, f"It knows {listed(names, 'and')}."),
                span,
            )

    def check(self, faces: Collection[Value], reels: Collection[Reels]) -> list[str]:
        """Refuse the first slip, or return the warnings. `faces` are those of all the game's equipment."""
        for origin, refusal in self._merged.items():
            if origin in self._told_apart:
                raise refusal
        for labels, refusal in self._labels.items():
            if self._matched.isdisjoint(labels) and all(value not in labels for _, value in self._tests):
                raise refusal
        for (value, other), (first, second) in self._pairs.items():
            self._check_pair(value, other, first, second)
        tests = [test for test in self._tests.values() if test.is_live]
        for test in tests:
            self._check_number(test)
        warnings = [self._judged(test, faces) for test in tests if not self._is_met(test)]
        return list(dict.fromkeys([*filter(None, warnings), *self.symbols.check(reels, self._dormant)]))

    def _is_met(self, test: _Test) -> bool:
        """Whether a test can hold, or its constant has a name and some other test can find it.

        In `color == bet or parity == bet`, the param `bet` need fit only one side.
        """
        return test.can_hold or (not literal_place(test.known.span) and test.wanted in self._matched)

    def _check_pair(self, value: Value, other: Value, first: Term, second: Term) -> None:
        """Refuse two unequal constants that are compared, if they look like two spellings of one value."""
        if not isinstance(value, str) or value in self._matched:
            return
        if isinstance(other, str):
            is_slip = other not in self._matched and _is_misspelt(value, other)
            is_slip |= bool(literal_place(first.span)) and len(value) > 1 and _bare(value) == _bare(other)
        else:
            is_slip = other in (0, 1) and value.casefold() in TRUTHS
        if is_slip:
            raise GameError(
                f"{brief(value)} is compared with {brief(other)}, and they are not the same",
                "Spell them alike. If both are real values, list them in require: \"mode in ('a', 'b')\".",
                second.span if literal_place(second.span) else first.span,
            )

    def _check_number(self, test: _Test) -> None:
        """Refuse a test for 1000 against the text "1,000", or for an ace as the rank 1."""
        if isinstance(test.wanted, str):
            return
        numbers = _searched(test.known)
        for text in sorted(test.possible - self._matched):
            if "," in text and ungrouped(text) in numbers:
                hint = "Write the number with no commas where it is listed: 1000, or 1_000."
                raise GameError(f"{brief(text)} is text, so it is never this number", hint, test.known.span)
        is_of_ranks = all(kind.is_rank for kind in test.against)
        is_listed = test.known.shape is not Shape.PLAIN and 0 not in numbers  # With 0, it is not of ranks.
        is_listed |= bool(literal_place(test.known.span))
        if is_of_ranks and is_listed and 1 in numbers and ACE not in self._matched:
            raise GameError("no card has the rank 1", f"An ace is {ACE}.", test.known.span)

    def _judged(self, test: _Test, faces: Collection[Value]) -> str | None:
        """For a test that cannot hold: raise if it is a slip, or else give any warning that it needs."""
        wanted, known, possible = test.wanted, test.known, test.possible
        is_name = not literal_place(known.span)
        is_choice = is_name and known.shape is Shape.PLAIN
        missed = possible.difference(_searched(known))
        is_among_options = known.shape is not Shape.PLAIN and not test.is_nested
        if is_among_options and not missed and all(kind.is_text for kind in test.against):
            return None  # All that can come up is there, so a spare item changes nothing.
        if is_choice and wanted in NO_CHOICE:
            return None
        if is_choice and not known.kind.is_given and _bare(spelling(wanted)) not in map(_bare, possible):
            return None  # The script's own starting value, as in last = 'start'.
        if isinstance(wanted, str):
            message = f"the text {brief(wanted)} can never occur here"
            is_excused = wanted in self._dormant or (is_name and wanted in faces)
            meant = [text for text in sorted(missed) if _is_misspelt(wanted, text) or _is_short(wanted, text)]
        else:
            message = f"this is compared with text, so it is never {brief(wanted)}"
            is_excused, meant = not self._beside_numbers.isdisjoint(possible), []
        options = f"The text here can be {listed(map(brief, sorted(possible)), 'or')}."
        hint = options if possible else "What it is compared with is always a number."
        hint = f"Did you mean {brief(meant[0])}?" if meant else hint
        if is_excused or (not meant and any(kind.is_given for kind in test.against)):
            return describe(f"with these params, {message}", hint, known.span)
        way_out = 'To match nothing, set it to "none".' if is_choice else "If it is not needed, remove it."
        raise GameError(message, hint if meant else f"{hint} {way_out}", known.span)


def _check_pattern(value: Value, span: Span | None) -> None:
    """Refuse comparing `pattern()` with sizes that are not in falling order, which it never gives."""
    if not isinstance(value, tuple):
        return
    for item in value:
        _check_pattern(item, span)
    if all(map(is_number, value)) and value != (falling := tuple(sorted(value, reverse=True))):
        hint = f"It lists the largest set first. Write ({', '.join(map(brief, falling))})."
        raise GameError(f"a pattern is never ({', '.join(map(brief, value))})", hint, span)


def _searched(known: Term) -> Collection[Value]:
    """The values that a test looks for: a constant, the items of a list at any depth, or a table's keys."""
    assert isinstance(known.expr, Const)
    value = known.expr.value
    return value if isinstance(value, dict) else dict.fromkeys(_leaves(value))


def _leaves(value: Value) -> Iterator[Value]:
    if isinstance(value, tuple):
        for item in value:
            yield from _leaves(item)
    else:
        yield value


def _bare(text: str) -> str:
    """`text` without its case, width, spaces, hyphens and underscores."""
    return re.sub(r"(?<=\D)-(?=\D)|[\s_]", "", unicodedata.normalize("NFKC", text).casefold())


def _is_misspelt(text: str, other: str) -> bool:
    """Whether they are alike when `_bare`, or but for one letter added, changed or swapped."""
    short, long = sorted((_bare(text), _bare(other)), key=len)
    if short == long:
        return True
    if len(long) < 4 or short[:1] != long[:1] or re.sub(r"\D", "", short) != re.sub(r"\D", "", long):
        return False
    at = next((i for i, letter in enumerate(short) if letter != long[i]), len(short))
    if len(short) < len(long):
        return short[at:] == long[at + 1 :]
    is_changed = 0 < at < len(long) - 1 and short[at + 1 :] == long[at + 1 :]  # Not plan_a and plan_b.
    return is_changed or short[at:] == long[at : at + 2][::-1] + long[at + 2 :]


def _is_short(text: str, other: str) -> bool:
    """Whether `text` is the start of the word `other`, as "H" is of "heads"."""
    return text.isalpha() and _bare(other).startswith(_bare(text)) and _bare(other).isalpha()
