"""What a class shares: the pupils' guesses, their pooled throws, and the games that the teacher hands out.

The teacher's page may be on a projector, so nothing that a pupil has written is ever kept here. Throws are
pooled only for a game just as the server gave it out.
"""

from __future__ import annotations

import math
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from fractions import Fraction

from oddsmith.presentation.charts.chart import Chart
from oddsmith.presentation.charts.description import Axis, ChartMark, Description, Guide, Line, Panel
from oddsmith.presentation.document import Answer
from oddsmith.presentation.json_form import Json
from oddsmith.presentation.numbers import AxisUnit, Money, central, counted
from oddsmith.web.access import Visitor
from oddsmith.web.play import Throws
from oddsmith.web.replies import Look, chart_block, reply
from oddsmith.web.source import HeldGame

_MOST_AT_ONE_ADDRESS = 100
"""A whole class may be behind one router. Past this many, the pupil who was seen longest ago is forgotten."""
_PRESENT_FOR_SECONDS = 600
_MOST_POINTS = 1_000


@dataclass
class Pool:
    """Everyone's throws of one wager of one game."""

    title: str
    wager: Throws
    """Any of the throws, for what they say of the wager."""
    course: list[tuple[int, Fraction]] = field(default_factory=list)
    """The number of throws and their total net, after each time that a pupil played."""
    pupils: set[Visitor] = field(default_factory=set)
    tables: dict[tuple[Visitor, int], Throws] = field(default_factory=dict)
    """What has been counted from each pupil and seed."""

    @property
    def count(self) -> int:
        return self.course[-1][0] if self.course else 0

    def add(self, pupil: Visitor, seed: int, throws: Throws) -> None:
        """A page plays all of a seed's rounds again each time, so only those that are new are added."""
        before = self.tables.get((pupil, seed))
        count, total = (before.count, before.total) if before else (0, 0)
        if throws.count > count:
            self.tables[pupil, seed] = throws
            self.pupils.add(pupil)
            all_count, all_total = self.course[-1] if self.course else (0, Fraction(0))
            if len(self.course) == _MOST_POINTS:
                del self.course[_MOST_POINTS // 2 :: 2]
            self.course.append((all_count + throws.count - count, all_total + throws.total - total))


class Classroom:
    def __init__(self, link: str) -> None:
        self.link = link
        self._was_cleared = False
        self.shared: dict[str, tuple[str, HeldGame]] = {}
        """The title and the source of each game that the teacher shares."""
        self.pools: dict[str, Pool] = {}
        self._titles: dict[str, str] = {}
        """Of the games that were given out, by their digests."""
        self._seen: dict[str, dict[Visitor, float]] = defaultdict(dict)
        self._guesses: dict[str, dict[Visitor, int]] = defaultdict(dict)

    def see(self, pupil: Visitor) -> None:
        (seen := self._seen[pupil.address]).pop(pupil, None)
        seen[pupil] = time.monotonic()
        if len(seen) > _MOST_AT_ONE_ADDRESS:
            del seen[forgotten := next(iter(seen))]
            for guesses in self._guesses.values():
                guesses.pop(forgotten, None)

    def give_out(self, title: str, source: HeldGame) -> None:
        self._titles[source.digest] = title

    def guess(self, pupil: Visitor, lesson: str, choice: int, is_new: bool) -> None:
        """Only a pupil's first guess counts, since the lesson then shows the answer.

        A page sends an old guess again when it opens, in case the workbench has been restarted since.
        """
        if is_new or not self._was_cleared:
            self._guesses[lesson].setdefault(pupil, choice)

    def pool(self, pupil: Visitor, source: HeldGame, seed: int, throws: Throws) -> bool:
        """Add a pupil's throws to the class's. False if the pupil has changed the game."""
        if (title := self._titles.get(source.digest)) is None:
            return False
        key = f"{source.digest} {throws.wager}"
        self.pools.setdefault(key, Pool(title, throws)).add(pupil, seed, throws)
        return True

    def start_afresh(self) -> None:
        self._guesses.clear()
        self._was_cleared = True
        for pool in self.pools.values():  # Each keeps its tables, or their old throws would come back.
            pool.course.clear()
            pool.pupils.clear()

    def to_json(self) -> Json:
        since = time.monotonic() - _PRESENT_FOR_SECONDS
        return {
            "pupils": sum(at > since for seen in self._seen.values() for at in seen.values()),
            "guesses": {lesson: Counter(guesses.values()) for lesson, guesses in self._guesses.items()},
            "pools": [
                {"key": key, "title": f"{pool.title}: {pool.wager.label}", "count": pool.count}
                for key, pool in self.pools.items()
                if pool.count
            ],
        }


def pooled(pool: Pool, look: Look) -> Json:
    """The class's average net so far, as a sentence and as a line that closes on the expected value."""
    money, expected, (count, total) = Money(pool.wager.currency), pool.wager.expected_value, pool.course[-1]
    sentence = (
        f"{counted(len(pool.pupils), 'pupil')} played {counted(count, 'round')}{pool.wager.counted_at}. "
    )
    sentence += f"The average net is {money(total / count, signed=True)} a round."
    xs = [math.log10(count) for count, _ in pool.course]
    marks: list[ChartMark] = [
        Line("The class's average", xs, [float(total / count) for count, total in pool.course])
    ]
    if expected is not None:
        sentence += f" The expected value is {money(expected, signed=True)}."
        level = float(central(expected))
        marks.append(Guide("Expected value", [min(xs[0], 1), max(xs[-1], 2)], [level, level], dash="dash"))
    y = Axis("Average net per round so far", AxisUnit(pool.wager.currency), from_zero=True)
    panel = Panel(Axis("Rounds played by the class, log scale", log=True), y, marks)
    chart = Chart(Description(f"{pool.title}: everyone's throws", [panel]))
    return reply([Answer(sentence), chart_block(chart, look)])
