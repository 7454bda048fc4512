"""Finding a witness for a fault: draws that lead to it, for the error message to quote.

The table of states does not remember how a state came about. So this is a random search, with a fixed seed:
it plays rounds until one fails in the same way.
"""

import random
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from oddsmith.errors import Fault, LimitError, span_of
from oddsmith.exact.bounds.affine_forms import is_abstract
from oddsmith.exact.states import shown_name
from oddsmith.limits import meter
from oddsmith.model.choices import allowed_of, options_of
from oddsmith.model.dealers import Dealer, tell
from oddsmith.model.evaluator import action, faces_of
from oddsmith.model.nodes import Body, Choice, Draw, Reroll, Spin, Trial
from oddsmith.model.screens import Screen
from oddsmith.model.values import Names, Value, brief

_ROUNDS = 3_000
_SHARE_OF_STEPS = 0.01


@contextmanager
def explained(body: Body) -> Iterator[None]:
    """Around a count of `body`. A fault gains draws that lead to it or, failing that, what the names held."""
    try:
        yield
    except Fault as fault:
        _explain(fault, body)
        raise
    finally:
        meter().grown = ""


def _explain(fault: Fault, body: Body) -> None:
    story = _search(fault, body)
    if story is None:
        known = (
            (shown_name(name), value) for name, value in (fault.known or {}).items() if not is_abstract(value)
        )
        story = [f"{name} is {brief(value)}" for name, value in known if name]
    tell(fault, story)


def _search(fault: Fault, body: Body) -> list[str] | None:
    """The draws of a round that raises the same fault, in words. None if no such round is found."""
    player = _Player()
    play = action(body, player.draw)
    with suppress(LimitError), meter().on_the_side(_SHARE_OF_STEPS):
        for _ in range(_ROUNDS):
            player.start_round()
            try:
                play({})
            except Fault as found:
                if (found.message, span_of(found)) == (fault.message, span_of(fault)):
                    return player.story()
    return None


class _Player(Dealer):
    """Draws with no regard to weights, and often in streaks, so that rare results come up."""

    def __init__(self) -> None:
        self._random = random.Random(0)
        super().__init__()

    def start_round(self) -> None:
        super().start_round()
        self._favourite = self._random.choice([0, self._random.random(), 0.999999999])
        self._streaks = self._random.choice([0, 0, 0.5, 0.9, 0.999])

    def faces(self, draw: Draw, count: int, names: Names) -> list[Value]:
        source = draw.source
        assert not isinstance(source, Trial | Reroll)
        if isinstance(source, Spin):
            meter().spend(100 * len(source.reels.lines or source.reels.pays))
            return [Screen.of(source.reels, list(map(self._random.choice, source.reels.landings)))]
        if isinstance(source, Choice):
            return [self._face(Counter(allowed_of(source, options_of(source, names), names)), Counter())]
        weights = faces_of(source, names)
        return [
            self._face(weights, names[draw.deck.stock].copies if draw.deck else Counter())
            for _ in range(count)
        ]

    def _face(self, weights: Mapping[Value, int], dealt: Counter[Value]) -> Value:
        faces = [face for face, weight in weights.items() if weight > dealt[face]]
        meter().spend(len(faces) + 20)
        along = self._favourite if self._random.random() < self._streaks else self._random.random()
        dealt[face := faces[int(along * len(faces))]] += 1
        return face
