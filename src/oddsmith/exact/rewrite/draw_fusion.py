"""Rewriting a slice so that a group which is only summarised is never listed.

Each fold of a drawn group moves into the draw itself, where it is counted face by face.
"""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

from oddsmith.exact.draws.packed_sums import attempt
from oddsmith.exact.rewrite.definitions import Definitions
from oddsmith.exact.rewrite.fold_fusion import is_join, with_folds_composed
from oddsmith.exact.rewrite.joins import without_joins
from oddsmith.model import operators as op
from oddsmith.model import reducers
from oddsmith.model.evaluator import evaluate
from oddsmith.model.nodes import (
    DRAWN,
    NO_EXITS,
    Apply,
    Block,
    Body,
    Cond,
    Const,
    Draw,
    Fold,
    Let,
    Name,
    drawn_group,
)
from oddsmith.model.slices import sliced
from oddsmith.model.traversal import can_fail, walk, with_member


def fused(body: Body) -> Body:
    """`body` is a slice, and so is the result."""
    if not any(isinstance(node, Fold) for node in walk(body)):
        return body
    body = sliced(with_folds_composed(body))
    if any(map(is_join, walk(body))):
        body = sliced(without_joins(body))
    return sliced(_moved_into_draws(body, _summaries(body)))


def _summaries(body: Body) -> dict[str, dict[Fold, str]]:
    """For each group that is only ever summarised, a name for each of its summaries."""
    definitions = Definitions(body)
    groups = {
        name
        for name, lets in definitions.lets.items()
        if any(let.value == drawn_group() for let in lets)
        if all(let.value == drawn_group() or let.value == Const(()) for let in lets)
    }
    reads = Counter[str]()
    found: dict[str, list[Fold]] = defaultdict(list)
    for node in walk(body):
        match node:
            case Name(name):
                reads[name] += 1
            case Fold(source=Name(name)) if name in groups:
                summary = _summary(node)
                found[name] += [summary] * definitions.are_settled_by(name, summary.reads - {DRAWN})
    return {
        name: {summary: f"{name}#{i}" for i, summary in enumerate(dict.fromkeys(summaries))}
        for name, summaries in found.items()
        if len(summaries) == reads[name]
    }


def _summary(fold: Fold) -> Fold:
    """`fold` as a draw would hold it, written so that two with one meaning are equal."""
    fold = replace(with_member(fold, "#member"), source=Name(DRAWN))
    if fold.where and fold.reducer is reducers.SUM and fold.best is None:
        return replace(fold, item=Cond((fold.where,), (fold.item, Const(0))), where=None)
    return fold


def _moved_into_draws(body: Body, summaries: dict[str, dict[Fold, str]]) -> Body:
    def rewrite(node: Any) -> Any:
        match node:
            case Fold(source=Name(name)) if name in summaries:
                read = Name(summaries[name][_summary(node)])
                return Apply(op.SETTLE, (read,), span=node.span) if can_fail(node) else read
            case Draw(lets=(Let(name),)) if name in summaries:
                lets = (Let(target, rewrite(summary)) for summary, target in summaries[name].items())
                return replace(node.map(rewrite), lets=tuple(lets))
            case Let(name, Const(members)) if name in summaries:
                known = {
                    to: attempt(evaluate, fold, {DRAWN: members}) for fold, to in summaries[name].items()
                }
                return Block(NO_EXITS, tuple(Let(to, Const(value)) for to, value in known.items()))
        return node.map(rewrite)

    return tuple(map(rewrite, body))
