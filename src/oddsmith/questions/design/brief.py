"""A request for a new pay table, checked against the game: what may change, and what must hold."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from oddsmith.errors import UsageError, listed
from oddsmith.language.params import dotted
from oddsmith.limits import meter
from oddsmith.model.game import Game, program_of
from oddsmith.probability.numbers import Number
from oddsmith.questions.analyze.results import WagerResult
from oddsmith.questions.design.algebra import Every, Point, at_most
from oddsmith.questions.design.conditions import Condition, Tables, orders, written
from oddsmith.questions.design.moments import Moments, moments_near
from oddsmith.questions.design.search import Problem
from oddsmith.questions.design.symbolic import entries_in
from oddsmith.questions.design.targets import Targets
from oddsmith.questions.pricing.influence import Influence, influence
from oddsmith.questions.pricing.params import Param, params_in
from oddsmith.questions.pricing.repricer import Repricer


@dataclass(frozen=True)
class Brief:
    """All that the search needs to know of one request. The costly parts are worked out when first used."""

    tables: Tables
    targets: Targets
    repricer: Repricer
    influence: Influence

    @cached_property
    def conditions(self) -> list[Condition]:
        """What a table must meet besides the targets for its return and standard deviation."""
        return [*written(self.tables, self.targets.required), *orders(self.tables)]

    @cached_property
    def moments(self) -> Moments:
        """The return and the variance, as measured at the present table."""
        return self.moments_near(self.tables.present)

    def moments_near(self, origin: Sequence[Number]) -> Moments:
        return moments_near(origin, self.tables, self.repricer, with_variance=self.targets.max_sd is not None)

    @cached_property
    def doubt(self) -> str:
        """Why `moments` may not be true of every table, or "" if they are."""
        curved = [param for param in self.tables.free if param.name in self.influence.not_linear]
        if names := dict.fromkeys(
            dotted(x.keys[:-1][:2] or x.keys) if curved[3:] else x.name for x in curved
        ):
            return f"the net may not be linear in {listed(names, most=4)}"
        return "" if self.moments.is_exact else "the wager's figures are known only within bounds"

    def problem(self, moments: Moments, more: Iterable[Condition] = ()) -> Problem:
        """The search problem under these moments, with `more` constraints. The range of RTP is its first."""
        low, high, cap = self.targets.low, self.targets.high, self.targets.max_sd
        in_range = Condition.of("the range", Every([at_most(low, moments.rtp), at_most(moments.rtp, high)]))
        return Problem(
            self.tables.present, [in_range, *self.conditions, *more], moments.variance, cap and cap**2
        )

    def counted(self, point: Point) -> tuple[Game, WagerResult]:
        """The game with this table, and what the exact engine says of it."""
        game = program_of(self.tables.game).reload(self.tables.settings(point))
        return game, self.repricer.figures(game)

    def idle(self) -> Iterator[str]:
        """A warning that names the free params which do not affect the return, if there are any."""
        flat = [x.name for i, x in enumerate(self.tables.free) if i not in self.moments.rtp.slopes]
        if names := list(dict.fromkeys([*flat, *sorted(self.influence.unused)])):
            verb, here = "do" if names[1:] else "does", " near the present table" * bool(flat and self.doubt)
            yield f'{listed(names, most=6)} {verb} not affect the return of "{self.repricer.wager}"{here}'


def brief_for(game: Game, wager: str, names: Sequence[str], targets: Targets) -> Brief:
    """The request to change the params `names`. Those that change the chances or the stake are refused."""
    parts = [part.strip() for name in names for part in name.split(",") if part.strip()]
    if not (free := list(dict.fromkeys(param for part in parts for param in params_in(game, part)))):
        raise UsageError("no param is free to change", "Name some, as in --free one,two,three.")
    meter().check("free", len(free), "this frees {} entries")
    effects = influence(game, wager, free)
    _refuse(free, effects.of_chances, "the chances, and design can change only what is paid")
    _refuse(free, effects.staked, "the stake, and design can change only what is paid")
    tables = Tables(game, free, targets.step)
    return Brief(
        Tables(game, _concerned(tables, effects, targets), targets.step),
        targets,
        Repricer(game, wager),
        effects,
    )


def _refuse(free: Sequence[Param], names: frozenset[str], what: str) -> None:
    """Refuse any free param that is among `names`, because it changes `what`."""
    if found := [param.name for param in free if param.name in names]:
        them = "them" if found[1:] else "it"
        raise UsageError(
            f"{listed(found, most=6)} {'change' if found[1:] else 'changes'} {what}",
            f"Leave {them} out of --free. To find one value for a chosen edge, use solve.",
        )


def _concerned(tables: Tables, effects: Influence, targets: Targets) -> Sequence[Param]:
    """The free entries, less any whole table or lone param that neither the wager nor a requirement reads.

    Those are left alone, and not even rounded to the step.
    """
    tested = {i for condition in written(tables, targets.required) for i in entries_in(condition.statement)}
    homes = [param.keys[:-1] or param.keys for param in tables.free]
    read = {
        homes[i] for i, param in enumerate(tables.free) if i in tested or param.name not in effects.unused
    }
    return [param for param, home in zip(tables.free, homes, strict=True) if home in read] or tables.free
