"""The symbols that a script looks for on its screens, and those that it places there.

They are noted as the script is lowered, and judged at the end. A symbol that is looked for must be on a strip
or be placed. One that is placed must not be a group's name, or look like a slip.
"""

from __future__ import annotations

from collections.abc import Collection, Hashable, Iterable, Iterator
from dataclasses import dataclass, field

from oddsmith.errors import GameError, Span, describe, listed, suggest
from oddsmith.language.literals import NO_CHOICE
from oddsmith.language.reels.lookalikes import folded, slip_for
from oddsmith.language.syntax import literal_place
from oddsmith.language.terms import Term
from oddsmith.model.nodes import Const
from oddsmith.model.reels import Reels, Symbol
from oddsmith.model.values import brief, spelling


@dataclass
class SymbolUses:
    """Which symbols one game's script looks for, and which it can bring to a screen."""

    _sought: dict[tuple[Hashable, Symbol], tuple[Term, set[Reels]]] = field(default_factory=dict)
    """By where each is written: the term, and the reels of the screens that it is looked for on."""
    _placed: dict[Symbol, Span | None] = field(default_factory=dict)
    _brought: set[Symbol] = field(default_factory=set)
    """The symbols of strips whose cells are copied to other screens, or read by other reels."""
    places_any_number: bool = False
    """Whether the script places numbers that it works out in play."""

    def note_sought(self, screen: Term, symbols: Term, is_live: bool) -> None:
        """Note a symbol, or a list of them, that `count` or `where` looks for."""
        if isinstance(symbols.expr, Const) and is_live:
            for symbol in given if isinstance(given := symbols.expr.value, tuple) else [given]:
                _, sets = self._sought.setdefault((literal_place(symbols.span), symbol), (symbols, set()))
                sets.update(screen.kind.reels)

    def note_placed(self, symbol: Term, values: Iterable[Symbol] | None) -> None:
        """Note what `put` or `reroll` places, with all its `values` if they are known."""
        self.places_any_number |= values is None and not symbol.kind.is_text
        for value in sorted(symbol.kind.texts) if values is None else values:
            self._placed.setdefault(value, symbol.span)

    def note_brought(self, sets: Iterable[Reels]) -> None:
        """Note reels whose symbols can reach another screen, through `put` of a screen or through `read`."""
        self._brought |= _on_strips(sets)

    def can_show(self, symbols: Iterable[Symbol], on_strips: Collection[Symbol]) -> bool:
        """Whether any of `symbols` can come to a screen whose strips have these."""
        return any(
            any(symbol in known for known in (on_strips, self._placed, self._brought))
            or (self.places_any_number and not isinstance(symbol, str))
            for symbol in symbols
        )

    def check(self, sets: Collection[Reels], dormant: Collection[str]) -> Iterator[str]:
        """Refuse a symbol that is looked for and is on no strip, or only warn if the game knows it otherwise.

        `dormant` has the texts that other params could bring into play.
        """
        roles = {symbol: None for x in sets for symbol in (*x.pays, *x.wilds, *x.scatters, *x.groups)}
        roles |= {symbol: None for x in sets for members in x.groups.values() for symbol in members}
        known = {*roles, *_on_strips(sets)}
        self._check_placed(sets, roles, known)
        for (_, symbol), (term, own) in self._sought.items():
            shown = _on_strips(own)
            if not own or self.can_show((x for reels in own for x in reels.members(symbol)), shown):
                continue
            others = f"The strips have {listed(sorted(map(brief, shown)), most=20)}."
            message = f"the symbol {brief(symbol)} is on no strip"
            names = [*shown, *self._placed, *(name for reels in own for name in reels.groups)]
            hint = suggest(spelling(symbol), sorted(map(spelling, names)), others)
            is_switched_off = any(kind.is_given for kind in term.kind.within()) and symbol in NO_CHOICE
            if not (symbol in known or is_switched_off or symbol in dormant):
                raise GameError(message, hint, term.span)
            yield describe(message, hint, term.span)

    def _check_placed(self, sets: Collection[Reels], roles: Collection[Symbol], known: set[Symbol]) -> None:
        """Refuse placing a group, or a text that has no use of its own and is like a symbol that has one."""
        sought = {symbol for _, symbol in self._sought}
        for symbol, span in self._placed.items():
            if any(symbol in reels.groups for reels in sets):
                raise GameError(
                    f"the group {brief(symbol)} cannot be placed", "Place one of its members.", span
                )
            if not isinstance(symbol, str) or symbol in known or symbol in sought or symbol in NO_CHOICE:
                continue
            alike = [role for role in roles if folded(role) == folded(symbol)]
            if (meant := alike[0] if alike else slip_for(symbol, list(roles), is_lone=False)) is not None:
                raise GameError(
                    f"the symbol {brief(symbol)} is placed, but has no pay or role",
                    f"Did you mean {brief(meant)}? If not, add it to the pays: {brief(symbol)} = {{}}.",
                    span,
                )


def _on_strips(sets: Iterable[Reels]) -> set[Symbol]:
    return {symbol for reels in sets for strip in reels.strips for symbol in strip}
