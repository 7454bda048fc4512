"""Warning of tests that are legal but nearly always a slip, such as for a text that cannot occur."""

from dataclasses import dataclass, field

from oddsmith.errors import Span, describe, listed, suggest
from oddsmith.language.kinds import Shape
from oddsmith.language.terms import Term
from oddsmith.model.nodes import Const
from oddsmith.model.values import Value, brief, spelling
from oddsmith.probability.numbers import is_number


@dataclass
class TextTests:
    """One test may be lowered many times, and one table used in many tests. All get a say."""

    _tests: dict[tuple[object, str], tuple[Span | None, set[str]]] = field(default_factory=dict)

    _symbols: dict[tuple[Span | None, Value], set[Value]] = field(default_factory=dict)
    _others: dict[Span | None, tuple[str, str]] = field(default_factory=dict)

    def warn(self, message: str, hint: str, span: Span | None) -> None:
        self._others[span] = message, hint

    def note(self, known: Term, unknown: Term) -> None:
        """A test of whether `unknown` is `known`, or is in it."""
        if isinstance(known.expr, Const) and not isinstance(unknown.expr, Const):
            self._note(known.span, known.kind.texts | known.kind.item.texts, known.span, unknown)
            if unknown.kind.is_text and is_number(known.expr.value):
                self.warn("this is never a number", _hint("", set(unknown.kind.texts)), unknown.span)

    def note_keys(self, table: Term, key: Term) -> None:
        """A look in a table that goes on quietly if the key is not there."""
        if isinstance(table.expr, Const) and not isinstance(key.expr, Const):
            keys = frozenset(text for text in table.expr.value if isinstance(text, str))
            self._note(table.expr.value, keys, table.span, key)

    def note_symbol(self, screen: Term, symbol: Term) -> None:
        """A count of `symbol` on `screen`."""
        if isinstance(symbol.expr, Const):
            strips = (strip for reels in screen.kind.reels for strip in reels.strips)
            self._symbols.setdefault((symbol.span, symbol.expr.value), set()).update(*strips)

    def _note(self, test: object, texts: frozenset[str], span: Span | None, unknown: Term) -> None:
        for text in sorted(texts) if unknown.shape is Shape.PLAIN else ():
            self._tests.setdefault((test, text), (span, set()))[1].update(unknown.kind.texts)

    def warnings(self) -> list[str]:
        others = [describe(message, hint, span) for span, (message, hint) in self._others.items()]
        others += [
            describe(f"the symbol {brief(symbol)} is on no strip", _symbol_hint(symbol, shown), span)
            for (span, symbol), shown in self._symbols.items()
            if symbol not in shown
        ]
        return others + [
            describe(f"the text {brief(text)} can never occur here", _hint(text, possible), span)
            for (_, text), (span, possible) in self._tests.items()
            if text not in possible
        ]


def _symbol_hint(symbol: Value, shown: set[Value]) -> str:
    known = f"The strips have {listed(sorted(map(brief, shown)), most=20)}."
    return suggest(spelling(symbol), sorted(map(spelling, shown)), known)


def _hint(text: str, possible: set[str]) -> str:
    options = f"The text here can be {listed(map(brief, sorted(possible)), 'or')}."
    return suggest(text, possible, options if possible else "This is always a number.")
