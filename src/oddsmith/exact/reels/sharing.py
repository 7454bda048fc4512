"""Visiting the stops once for several spins that tumble alike, such as a paid spin and a free one.

The **course** of a look is the part of its body that decides what happens to its screens. The rest only keeps
score. Two looks with the same course, but for names, are made one that keeps both scores.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from oddsmith.exact.reels.looks import Look
from oddsmith.exact.reels.views import GIVE_SCREENS
from oddsmith.model.nodes import (
    Apply,
    Block,
    Body,
    Draw,
    Exit,
    Expr,
    Fold,
    If,
    Let,
    Loop,
    Name,
    Statement,
    writes,
)
from oddsmith.model.slices import sliced_for
from oddsmith.model.traversal import draws, walk, with_each_replaced

_OF_THE_COURSE = "#course "


class _UnlikeError(Exception):
    """Two bodies have different courses."""


def with_companions(body: Body) -> Body:
    """`body`, with each look that is visited told of the others that it could be visited with.

    They are renamed first, so that copies of one function, or passes of one `for` loop, are the same look.
    """
    looks = (x for draw in draws(body) if isinstance(x := draw.source, Look) and x.body)
    renamed = {look: _renamed(look, "#score ") for look in looks if not look.is_reelwise}
    free = [look for look in dict.fromkeys(renamed.values()) if not look.arguments]

    def told(statement: Statement) -> Body | None:
        if not (isinstance(statement, Draw) and isinstance(statement.source, Look)):
            return None
        own = renamed.get(statement.source, statement.source)
        others = tuple(other for other in free if other != own and joint([own, other])) if own in free else ()
        return (replace(statement, source=replace(own, companions=others)),)

    return with_each_replaced(body, told)


def joint(looks: list[Look]) -> Look | None:
    """One look that has the views of all these in turn, if they have the same reels and course."""
    first, *others = (_renamed(look, f"#{position} ") for position, look in enumerate(looks))
    body, views = first.body, first.views
    try:
        for other in others:
            body, views = _zipped(body, other.body), views + other.views
    except _UnlikeError:
        return None
    return _with(first, body, views) if len({look.reels for look in looks}) == 1 else None


def _with(look: Look, body: Body, views: tuple[Expr, ...]) -> Look:
    """A look with this body and these views. Every name is left live, so that equal bodies compare equal."""
    return replace(look, body=sliced_for(body, writes(body))[0], views=views, companions=())


def _renamed(look: Look, prefix: str) -> Look:
    """`look`, with its labels and names numbered. Those that only keep score start with `prefix`."""
    lets = [node for node in walk(look.body) if isinstance(node, Let)]
    screens = {x.name for x in lets if isinstance(x.value, Apply) and x.value.operator in GIVE_SCREENS}
    course = list(walk(sliced_for(look.body, frozenset(screens))[0]))
    steering = dict.fromkeys(node.name for node in course if isinstance(node, Let))
    names = {name: f"{prefix}{i}" for i, name in enumerate(dict.fromkeys(let.name for let in lets))}
    names |= {name: f"{_OF_THE_COURSE}{i}" for i, name in enumerate(steering)}
    labels = dict.fromkeys(node.label for node in (*course, *walk(look.body)) if isinstance(node, Block))

    def renamed(node: Any) -> Any:
        match node := node.map(renamed):
            case Name(name) | Let(name):
                return replace(node, name=names.get(name, name))
            case Fold(member=member):
                return replace(node, member=names.get(member, member))
            case Block(label) | Exit(label):
                return replace(node, label=list(labels).index(label))
        return node

    return _with(look, tuple(map(renamed, look.body)), tuple(map(renamed, look.views)))


def _zipped(one: Body, other: Body) -> Body:
    """The statements of the course that two bodies share, each after those of both that only keep score."""
    zipped: list[Statement] = []
    for (scores, step), (more, its) in zip_longest(_steps(one), _steps(other), fillvalue=((), None)):
        zipped += [*scores, *more]
        match step, its:
            case None, None:
                pass
            case Let(name, value), Let() if (name, value) == (its.name, its.value):
                zipped.append(step)
            case Exit(label), Exit() if label == its.label:
                zipped.append(step)
            case If(test, then, otherwise), If() if test == its.test:
                zipped.append(If(test, _zipped(then, its.then), _zipped(otherwise, its.otherwise)))
            case Block(label, body), Block() if label == its.label:
                zipped.append(Block(label, _zipped(body, its.body)))
            case Loop(body), Loop():
                zipped.append(replace(step, body=_zipped(body, its.body)))
            case _:
                raise _UnlikeError
    return tuple(zipped)


def _steps(body: Body) -> Iterator[tuple[Body, Statement | None]]:
    """Each statement of the course, and at last None, with the statements just before it that keep score."""
    scores: Body = ()
    for statement in body:
        if statement.exits or any(name.startswith(_OF_THE_COURSE) for name in statement.writes):
            yield scores, statement
            scores = ()
        else:
            scores += (statement,)
    yield scores, None
