"""Choosing the wagers that a command is about, from the names that the user gave.

A name may be that of one wager, or of a family: all the wagers that one section makes with `each`.
"""

from collections.abc import Sequence

from oddsmith.advice import Text, Tip
from oddsmith.errors import UsageError, listed, suggest
from oddsmith.model.game import Game, Program, program_of


def select_wagers(program: Program, chosen: Sequence[str]) -> list[str]:
    """The wagers with these names, or in these families. All of them if none is named."""
    families = {wager.family: None for wager in program.wagers.values()}
    for name in chosen:
        if name not in program.wagers and name not in families:
            known = f"Its wagers are {listed(families)}." if families else "It has only measures."
            raise UsageError(
                f'the game has no wager "{name}"', suggest(name, [*families, *program.wagers], known)
            )
    return [
        name for name, wager in program.wagers.items() if not chosen or {name, wager.family} & set(chosen)
    ]


def some_wagers(program: Program, chosen: Sequence[str]) -> list[str]:
    """Like `select_wagers`, but it refuses a game that has no wager."""
    if not (names := select_wagers(program, chosen)):
        raise UsageError("the game has no wager, only measures", Text(Tip.ANALYZE_INSTEAD))
    return names


def one_wager(program: Program, chosen: Sequence[str], warnings: list[str]) -> str:
    """The wager that is named, or else that of `[play]`, or else the first."""
    names = some_wagers(program, chosen or ([] if program.play.wager is None else [program.play.wager]))
    if names[1:] and chosen:
        raise UsageError(f"this takes one wager, not {len(names)}", f"Choose {listed(names, 'or')}.")
    if names[1:]:
        warnings.append(
            Text(f'this is for the wager "{names[0]}", the first of {len(names)}. ', Tip.CHOOSE_A_WAGER)
        )
    return names[0]


def title_of(game: Game, wager: str) -> str:
    """The game's name, with the wager's label if the game has several."""
    return f"{game.name}, {program_of(game).wagers[wager].label}" if game.wagers[1:] else game.name
