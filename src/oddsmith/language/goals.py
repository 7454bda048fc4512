"""Reading what a game says of its player: the goal, in `maximize` or `minimize`, and `[strategies]`."""

import ast
from collections.abc import Collection, Mapping

from oddsmith.errors import GameError, UsageError, listed, suggest
from oddsmith.language.document import Document, Entry
from oddsmith.language.kinds import NUMBER, Shape
from oddsmith.language.operations import arithmetic
from oddsmith.language.reader import Reader
from oddsmith.language.schema import MOVE_UP
from oddsmith.language.terms import Term, constant
from oddsmith.model.game import Goal, Wager
from oddsmith.model.nodes import GOAL, Body, Choice, Let

_KEYS = ("maximize", "minimize")


def read_strategies(root: Entry, selected: str | None) -> dict[str, Entry]:
    """The entry of each named strategy. It is an error if the `selected` one is not among them."""
    names = list(root.value.get("strategies", {}))
    if selected is not None and selected not in names:
        known = f"It has {listed(names)}." if names else "It has none. Add one as [strategies.NAME]."
        raise UsageError(f'the game has no strategy "{selected}"', suggest(str(selected), names, known))
    return {name: root / "strategies" / name for name in names}


def means_param(document: Document, keyword: str, value: object = None) -> bool:
    """Whether `keyword=value` sets a param of the file's own. It does not if `value` names a strategy."""
    names = document.data.get("strategies")
    is_named = isinstance(names, Mapping) and value in list(names)
    return keyword in document.param_names and not is_named


def check_strategies(strategies: Mapping[str, Entry], choices: Collection[str]) -> None:
    """Refuse a strategy for a choice that the round does not have."""
    for strategy, entry in strategies.items():
        for name in entry.value:
            if name not in choices:
                known = f"Its choices are {listed(sorted(choices))}." if choices else "It has no choices."
                raise GameError(
                    f'the strategy "{strategy}" answers "{name}", and the round has no such choice',
                    suggest(str(name), sorted(choices), known),
                    (entry / name).key,
                )


def check_goal_placed(root: Entry) -> None:
    """Refuse a goal written below a section's heading, where TOML puts it in that section."""
    names = [*root.value.get("wagers", ()), *root.value.get("measures", ())]
    for section in ("params", "measures") if root.value.keys().isdisjoint(_KEYS) else ():
        for key in _KEYS:
            if root.value.get(section, {}).get(key) in names:
                raise GameError(f'"{key}" is inside [{section}]', MOVE_UP, (root / section / key).key)


def read_goal(
    root: Entry, wagers: Mapping[str, Wager], after: Reader, choices: list[Choice]
) -> tuple[Goal | None, Body]:
    """The goal of a round with these `choices`, and the statement that sets `GOAL`.

    Without choices it has neither, but a goal that is written is still checked.
    """
    measures = root.value.get("measures", {})
    match [key for key in _KEYS if key in root.value]:
        case [key]:
            name, entry = root.value[key], root / key
        case [_, _]:
            hint = "One strategy serves one goal. Remove one, or weigh the two in one measure."
            raise GameError("a game cannot both maximize and minimize", hint, (root / "minimize").key)
        case _ if not choices:
            return None, ()
        case _ if len(single := [own for own, wager in wagers.items() if not wager.members]) == 1:
            key, name, entry = "maximize", single[0], root
        case _:
            raise GameError(
                "the player has a choice here, but no goal",
                f'Say what to play for, as in maximize = "{next(iter([*wagers, *measures]))}", '
                "above the first [section]. It names a wager or a measure. There is also minimize.",
                choices[0].span,
            )
    if name in wagers and name in measures and key in root.value:
        raise GameError(f'{key} names "{name}", which is both a wager and a measure', "Rename one.", entry)
    if name in wagers:
        value = Term(wagers[name].net, NUMBER)
    elif name in measures:
        value = after.term(root / "measures" / name)
    else:
        names = [*wagers, *measures]
        hint = suggest(name, names, f"It can name {listed(names, 'or')}.")
        raise GameError(f'{key} needs a wager or a measure, and there is no "{name}"', hint, entry)
    if value.shape is not Shape.PLAIN or value.kind.texts:
        what = "can be text" if value.shape is Shape.PLAIN else f"is {value.shape.value}"
        hint = "Name a measure that is a number, or is true or false."
        raise GameError(f'{key} needs a number, and "{name}" {what}', hint, entry)
    if key == "minimize":
        value = arithmetic(ast.Sub(), constant(0), value, entry)
    goal = Goal(name, is_wager=name in wagers, minimizes=key == "minimize")
    return (goal, (Let(GOAL, value.expr, span=entry),)) if choices else (None, ())
