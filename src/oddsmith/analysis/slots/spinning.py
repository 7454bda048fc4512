"""Which reels a wager or a measure depends on."""

from collections.abc import Iterator

from oddsmith.model.nodes import Body, Expr, Let, Spin, Trial
from oddsmith.model.slicing import RESULT, sliced
from oddsmith.model.walking import draws


def reels_behind(expr: Expr, body: Body) -> set[str]:
    """The names of the reels whose spins in `body` bear on `expr`."""
    return set(_spun(expr, body))


def _spun(expr: Expr, body: Body) -> Iterator[str]:
    for draw in draws(sliced((*body, Let(RESULT, expr)))):
        if isinstance(draw.source, Spin):
            yield draw.source.reels.name
        elif isinstance(draw.source, Trial):
            yield from _spun(draw.source.result, draw.source.body)
