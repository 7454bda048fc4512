"""Parsing scripts and expressions with Python's `ast`. Nothing is run.

The language is a subset of Python, and any node outside `_ALLOWED` is refused. So are forms that Python
reads otherwise than a person would, such as `x == 5 or 6`. `Snippet` maps each node back to the game file.
"""

from __future__ import annotations

import ast
import re
import textwrap
import warnings
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import pairwise

from oddsmith.advice import Text, Tip
from oddsmith.errors import GameError, Place, Span, pointing_at
from oddsmith.language.document import Entry, typeset_hint
from oddsmith.language.literals import exact, scalar
from oddsmith.limits import meter
from oddsmith.model.values import Value

_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|$)")

_ALLOWED = (
    *(ast.Module, ast.Assign, ast.AugAssign, ast.If, ast.While, ast.For, ast.Break, ast.Continue),
    *(ast.Pass, ast.FunctionDef, ast.Return, ast.arguments, ast.arg, ast.Expr),
    *(ast.BoolOp, ast.BinOp, ast.UnaryOp, ast.IfExp, ast.Compare, ast.Call, ast.Constant, ast.Name),
    *(ast.Attribute, ast.Subscript, ast.List, ast.Tuple, ast.ListComp, ast.GeneratorExp, ast.comprehension),
    *(ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.And, ast.Or, ast.Not),
    *(ast.USub, ast.UAdd, ast.Eq, ast.NotEq, ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.In, ast.NotIn),
    *(ast.BitAnd, ast.BitOr, ast.Load, ast.Store),
)
_TABLES = "Put the table in [params]."
_REFUSED = {
    "Import": ("import", "A script has only its built-in functions, so remove this line."),
    "ImportFrom": ("import", "A script has only its built-in functions, so remove this line."),
    "Dict": ("a table in braces", _TABLES),
    "DictComp": ("a table in braces", _TABLES),
    "Set": ("a set", "Use a list: [1, 2, 3]."),
    "SetComp": ("a set", "Use a list, and distinct() to count different values."),
    "Slice": ("a slice", "Use highest(), lowest() or a comprehension. items[-1] is the last item."),
    "Lambda": ("lambda", "Use def."),
    "keyword": (
        "a named argument",
        "Give the arguments in order. In place of reverse=, use highest(). A choice can have seeing=.",
    ),
    "Starred": ("*", "Give each value, or use join()."),
    "JoinedStr": ("an f-string", "Text cannot be built. Write it out."),
    "NamedExpr": (":=", "Assign on a line of its own."),
    "Is": ("is", "Use ==."),
    "IsNot": ("is not", "Use !=."),
    "BitXor": ("^", "For a power, use **."),
    "Global": ("global", "Pass the value in, and return the new one."),
}


@dataclass(frozen=True, eq=False)
class Snippet:
    """Source code from one entry, which maps positions in the syntax tree back to that entry.

    `written` is the entry's text from `start` on. `parsed` is what Python was given: perhaps dedented, or
    in brackets.
    """

    entry: Entry
    written: str
    parsed: str
    start: int = 0

    @cached_property
    def _lines(self) -> list[tuple[int, str]]:
        """Each parsed line, and where its first character is in the entry."""
        pairs = zip(_LINE.finditer(self.written), _LINE.findall(self.parsed), strict=False)
        return [(self.start + match.end() - len(line), line) for match, line in pairs]

    def offset(self, line_number: int, column: int, *, in_bytes: bool = True) -> int:
        """The position in the entry of a parsed line and column. `ast` counts columns in UTF-8 bytes."""
        first, line = self._lines[max(1, min(line_number, len(self._lines))) - 1]
        before = line.encode()[:column].decode(errors="ignore") if in_bytes else line[:column]
        return max(first + len(before.rstrip("\r\n")), 0)

    def after(self, node: ast.expr) -> str:
        """The rest of the line on which `node` ends."""
        return self._lines[(node.end_lineno or node.lineno) - 1][1].encode()[node.end_col_offset :].decode()

    def span(self, node: ast.AST) -> SyntaxSpan:
        return SyntaxSpan(self, node)


@dataclass(frozen=True)
class SyntaxSpan:
    """The span of one node of the syntax tree."""

    snippet: Snippet
    node: ast.AST

    def _entry(self) -> Entry:
        node = self.node
        if not isinstance(node, ast.expr | ast.stmt | ast.arg | ast.keyword):
            return self.snippet.entry
        end = self.snippet.offset(node.end_lineno or node.lineno, node.end_col_offset or 0)
        return self.snippet.entry.within(self.snippet.offset(node.lineno, node.col_offset), end)

    def place(self) -> Place:
        return self._entry().place()

    def quote(self) -> str:
        return self._entry().quote()


def literal_place(span: Span | None) -> Hashable:
    """A key for where a literal is written, equal each time it is parsed. None if it is not a literal."""
    if not isinstance(span, SyntaxSpan) or not _is_written_out(span.node):
        return None
    assert isinstance(span.node, ast.expr)
    return span.snippet.entry, span.snippet.start, span.node.lineno, span.node.col_offset


def _is_written_out(node: ast.AST) -> bool:
    """Whether it is a literal: a constant, perhaps with a sign, or a list of literals."""
    match node:
        case ast.List(items) | ast.Tuple(items):
            return all(map(_is_written_out, items))
        case ast.UnaryOp(ast.USub() | ast.UAdd(), operand):
            return _is_written_out(operand)
    return isinstance(node, ast.Constant)


def _is_fixed(node: ast.AST) -> bool:
    """Whether it is a literal, or arithmetic on literals, as `2 * 3` is."""
    if isinstance(node, ast.BinOp):
        return _is_fixed(node.left) and _is_fixed(node.right)
    return _is_written_out(node)


def check_condition(span: Span | None) -> None:
    """Refuse `x == 5, 6` as a condition. It is a list of two items, and so is always true."""
    if isinstance(span, SyntaxSpan) and isinstance(span.node, ast.Tuple | ast.List) and span.node.elts:
        raise GameError("this is a list, not a test", "For x == 5, 6 write x in (5, 6).", span)


def parse_script(entry: Entry, text: str) -> tuple[list[ast.stmt], Snippet]:
    snippet = Snippet(entry, text, textwrap.dedent(text))
    tree = _parse(snippet, "exec")
    assert isinstance(tree, ast.Module)
    return tree.body, snippet


def parse_expression(entry: Entry, text: str, start: int = 0) -> tuple[ast.expr, Snippet]:
    """The expression `text`, which begins at `start` in its entry."""
    start, text = start + len(text) - len(text.lstrip()), text.strip()
    if not text:
        raise GameError("there is no expression here", "Write one, or remove the key.", entry)
    snippet = (
        Snippet(entry, text + "\n)", f"({text}\n)", start)
        if "\n" in text
        else Snippet(entry, text, text, start)
    )
    tree = _parse(snippet, "eval")
    assert isinstance(tree, ast.Expression)
    return tree.body, snippet


def _parse(snippet: Snippet, mode: str) -> ast.AST:
    with pointing_at(snippet.entry), warnings.catch_warnings(action="ignore"):
        try:
            tree = ast.parse(snippet.parsed, mode=mode)
        except SyntaxError as error:
            raise _bad_syntax(error, snippet) from None
        except ValueError:
            raise GameError("there is a character here that a script cannot hold", "Remove it.") from None
        except (RecursionError, MemoryError):
            raise GameError(
                "this is past the parser's limit on nesting", "Split it into several lines."
            ) from None
    _check_forms(tree.body if isinstance(tree, ast.Expression) else tree, snippet)
    return tree


def _bad_syntax(error: SyntaxError, snippet: Snippet) -> GameError:
    line, text = error.lineno or 1, error.text or ""
    start = snippet.offset(line, error.offset - 1 if error.offset else len(text), in_bytes=False)
    entry = snippet.entry.within(start, start + 1)
    if "too many" in error.msg:
        return GameError("this is past the parser's limit on nesting", "Split it into several lines.", entry)
    hint: str = Text(Tip.LIKE_PYTHON, " Check the brackets, colons and indents.")
    if typed := typeset_hint(culprit := text[(error.offset or 1) - 1 :][:1]):
        hint = typed
    elif culprit == "=":
        hint = "To compare, write ==, !=, <= or >=."
    elif re.search(r"\d\s*%\s*($|[^\w\s(])", text):
        hint = 'Inside an expression, a percentage needs quotes: "2%".'
    elif re.search(r"\b\d+d\d", text):
        hint = "For 3d6, write sum(roll(d6, 3))."
    elif "leading zeros" in error.msg:
        return GameError("a number cannot start with 0", 'If it is text, put it in quotes: "07".', entry)
    return GameError(f"cannot read this: {error.msg}", hint, entry)


def _check_forms(tree: ast.AST, snippet: Snippet) -> None:
    """Refuse syntax that the language lacks, is nested too deeply, or is a likely slip."""
    waiting, deepest = [(tree, tree, 0)], meter().limits.nesting
    while waiting:
        node, placed, depth = waiting.pop()
        placed = node if hasattr(node, "lineno") else placed
        if not isinstance(node, _ALLOWED):
            what, hint = _REFUSED.get(
                type(node).__name__, ("this", "It has assignment, if, while, for, def, arithmetic and lists.")
            )
            raise GameError(f"a script cannot use {what}", hint, snippet.span(placed))
        if depth > deepest:
            with pointing_at(snippet.span(placed)):
                raise meter().refusal("nesting", "this is nested more deeply")
        match node:
            case ast.BoolOp(ast.Or(), [ast.BoolOp(ast.And(), [*tests, ast.Constant(1)]), ast.Constant(0)]):
                node = ast.BoolOp(ast.And(), tests)  # `test and 1 or 0` is the test itself, as 1 or 0.
        _check_slips(node, snippet)
        waiting += [(child, placed, depth + 1) for child in _parts(node)][::-1]


def _parts(node: ast.AST) -> Iterable[ast.AST]:
    """The children of `node`. A choice's `seeing=` is the one named argument, and only its value is given."""
    match node:
        case ast.Call(ast.Name("choose" | "keep"), arguments, [ast.keyword("seeing", value)]):
            return [*arguments, value]
    return ast.iter_child_nodes(node)


def named_argument(span: Span) -> GameError:
    what, hint = _REFUSED["keyword"]
    return GameError(f"a script cannot use {what}", hint, span)


def _check_slips(node: ast.AST, snippet: Snippet) -> None:
    """Refuse what Python reads one way, and a person another."""
    match node:
        case ast.BoolOp(_, values):
            for value in filter(_is_fixed, values):
                if not (isinstance(value, ast.Constant) and isinstance(value.value, bool)):
                    hint = "For x == 5 or 6, write x in (5, 6). To choose a value, write a if test else b."
                    raise GameError("this is a value, not a test", hint, snippet.span(value))
        case ast.BinOp(left, ast.Mod(), _):
            last = left
            while isinstance(last, ast.BinOp | ast.UnaryOp):
                last = last.right if isinstance(last, ast.BinOp) else last.operand
            percent = r"%[\s-]|" * isinstance(last, ast.Constant) + r"[\s)]*%\s*(?:\+|-\s)"
            if re.match(percent, snippet.after(left)):
                hint = 'A percentage needs quotes: "5%". For a remainder, write a % b or a % (-b).'
                raise GameError(
                    "this % takes a remainder, but looks like a percentage", hint, snippet.span(node)
                )
        case ast.Call(ast.Name("min" | "max"), items):
            for first, second in pairwise(items if items[2:] else ()):
                are_numbers = _is_written_out(first) and _is_written_out(second)
                if are_numbers and re.match(r",\d{3}(?!\d)", snippet.after(first)):
                    hint = "Write 1500 or 1_500. Between two values, put a space after the comma."
                    raise GameError(
                        "a number in a script cannot have a comma in it", hint, snippet.span(first)
                    )
        case ast.List(items) | ast.Tuple(items) | ast.Compare(_, [ast.Eq() | ast.NotEq()], items):
            for item in items:
                match item:
                    case ast.BinOp(ast.Constant(int(low)) as first, ast.Sub(), ast.Constant(int(high))):
                        if low < high and re.match(r"-\d", snippet.after(first)):
                            hint = f"For the range, write range({low}, {high + 1}). For text, add quotes."
                            raise GameError(
                                f"this is the number {low - high}, not a range", hint, snippet.span(item)
                            )


def literal(node: ast.Constant, snippet: Snippet) -> Value:
    """The value of a literal. Python would round a decimal, so that is read again from the text."""
    span = snippet.span(node)
    with pointing_at(span):
        if isinstance(node.value, float):
            try:
                return exact(Decimal(span.quote()))
            except ArithmeticError:
                raise meter().refusal("digits", "this number has more digits") from None
        if node.value == 0 and span.quote().startswith("00"):
            raise GameError("00 would mean the number 0", 'For a double zero, write it as text: "00".')
        return scalar(node.value)


def path_of(node: ast.expr) -> tuple[ast.expr, list[ast.expr]]:
    """What `node` is an item of, and the keys that lead to it: for `grid[i][j]`, `grid` with `i` and `j`."""
    if not isinstance(node, ast.Subscript):
        return node, []
    whole, keys = path_of(node.value)
    return whole, [*keys, node.slice]


def changed_lists(node: ast.AST) -> set[str]:
    """The names of the lists of which `node` sets an item."""
    items = (item for item in ast.walk(node) if isinstance(item, ast.Subscript))
    wholes = (path_of(item)[0] for item in items if isinstance(item.ctx, ast.Store))
    return {whole.id for whole in wholes if isinstance(whole, ast.Name)}


def assigned_names(body: list[ast.stmt]) -> Iterator[ast.Name]:
    """The names that these statements set, leaving out those inside functions."""
    for statement in body:
        match statement:
            case ast.Assign(targets=targets):
                pass
            case ast.AugAssign(target=target) | ast.For(target=target):
                targets = [target]
            case _:
                targets = []
        for node in (node for target in targets for node in ast.walk(target)):
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                yield node
        if isinstance(statement, ast.If | ast.While | ast.For):
            yield from assigned_names(statement.body + statement.orelse)
