"""Landmarks: a few expressions that tell where the player stands at a choice, such as a total and an upcard.

A chart is sorted by them if the user gives no others, and the workbench shows them in a hand. They are a
guess at what is useful, but are proven to read nothing hidden.
"""

import ast
from collections.abc import Iterator, Sequence
from contextlib import suppress

from oddsmith.errors import GameError
from oddsmith.exact.choices.tallies import without_tallies
from oddsmith.language.document import Entry
from oddsmith.language.loader import source_of
from oddsmith.language.syntax import parse_script
from oddsmith.model.game import Game, program_of
from oddsmith.model.nodes import GOAL, Body, Choice, Draw, Let, Name, Shown
from oddsmith.model.secrecy import secrets_at
from oddsmith.model.slices import RESULT, sliced
from oddsmith.model.traversal import choices, draws, statements
from oddsmith.questions.knowledge import choices_of


def landmarks(game: Game, choice: str) -> dict[str, Shown]:
    """Each landmark of the choice with this name, as it is written and as it is lowered."""
    found = {}
    for text in _described(game, _names(game, choice)):
        with suppress(GameError):  # It may draw, or be out of sight at the choice.
            round_ = program_of(source_of(game).charted(choice, [text])).round
            asked, secrets = [each for each in choices(round_) if each.name == choice], secrets_at(round_)
            if secrets is not None and all(_is_known(each, secrets[choice]) for each in asked):
                found[text] = asked[0].by[0]
    return found


def _is_known(choice: Choice, secrets: frozenset[str]) -> bool:
    [landmark] = choice.by
    return landmark in choice.seeing or secrets.isdisjoint(landmark.reads)


def _names(game: Game, choice: str) -> list[str]:
    """The names to chart a choice by, in the order in which the round sets them.

    They are those that the rest of the round reads. If some of those are hidden, or there are none, they are
    the open draws and the earlier choices instead.
    """
    round_ = program_of(game).round
    later, secrets = _read_later(round_, choice), secrets_at(round_)
    names = [*_around(game, choice), *filter(None, map(_as_written, later))]
    if not names or secrets is None or not secrets[choice].isdisjoint(later):
        told = choices_of(game)
        assert told
        [known] = (each for each in told.knowledge if each.choice == choice)
        chosen = (each.choice for each in told.knowledge)
        names = [*_around(game, choice), *chosen, *known.sees, *known.is_shown]
    setting = (statement for statement in statements(round_) if isinstance(statement, Let | Draw))
    in_order = [_as_written(name) for statement in setting for name in sorted(statement.writes)]
    return [name for name in dict.fromkeys([*in_order, *names]) if name in names and name not in ("", choice)]


def _around(game: Game, choice: str) -> Iterator[str]:
    """The names that a `for` or a function around a choice sets.

    They are read from the script as written, since lowering may have replaced them with constants.
    """
    for node in (node for line in _script(game) for node in ast.walk(line)):
        if isinstance(node, ast.For | ast.FunctionDef) and any(_asks(x, choice) for x in ast.walk(node)):
            own = [node.target] if isinstance(node, ast.For) else node.args.args
            yield from (name for name in map(ast.unparse, own) if name.isidentifier() and name != "_")


def _asks(node: ast.AST, choice: str) -> bool:
    match node:
        case ast.Assign([ast.Name(name)], ast.Call(ast.Name("choose" | "keep"))):
            return name == choice
    return False


def _script(game: Game) -> Sequence[ast.stmt]:
    root = Entry(source_of(game).document)
    return parse_script(root / "round", root.value["round"])[0]


def _read_later(round_: Body, choice: str) -> set[str]:
    """The names that hold a value at the choice which the goal depends on, and does not merely add up."""
    result = Let(RESULT, Name(GOAL))
    body = sliced((*without_tallies(sliced((*round_, result))[:-1], always=False), result))
    asking = (draw for draw in draws(body) if isinstance(draw.source, Choice) and draw.source.name == choice)
    return {name for draw in asking for name in draw.keep - draw.writes | draw.reads}


def _as_written(name: str) -> str:
    """A name of the core as the file has it, or "" if the file does not."""
    written = name.partition("·")[0]
    return written if written.isidentifier() else ""


def _described(game: Game, names: list[str]) -> Iterator[str]:
    """Each name or, if the script applies functions of its own to that name alone, those: `total(hand)`."""
    script = _script(game)
    calls = {ast.unparse(node) for line in script for node in ast.walk(line) if isinstance(node, ast.Call)}
    functions = [line.name for line in script if isinstance(line, ast.FunctionDef)]
    for name in names:
        yield from [call for function in functions if (call := f"{function}({name})") in calls] or [name]
