"""A request for a new pay table, checked against the game: what may change, and what must hold."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from oddsmith.advice import Option, Text, Tip
from oddsmith.errors import UsageError, listed
from oddsmith.language.params import dotted
from oddsmith.limits import meter
from oddsmith.model.game import Game, program_of
from oddsmith.probability.numbers import Number
from oddsmith.questions.analyze.results import WagerResult
from oddsmith.questions.design.algebra import AllOf, Point, at_most
from oddsmith.questions.design.constraints import Constraint, TableSpace, orders, written
from oddsmith.questions.design.moments import MomentForms, moments_near
from oddsmith.questions.design.search import Problem
from oddsmith.questions.design.symbolic import entries_in
from oddsmith.questions.design.targets import Targets
from oddsmith.questions.pricing.influence import Influence, influence
from oddsmith.questions.pricing.params import Param, params_in
from oddsmith.questions.pricing.repricer import Repricer


@dataclass(frozen=True)
class DesignRequest:
    """All that the search needs to know of one request. The costly parts are worked out when first used."""

    space: TableSpace
    targets: Targets
    repricer: Repricer
    influence: Influence

    @cached_property
    def constraints(self) -> list[Constraint]:
        """What a table must meet besides the targets for its return and standard deviation."""
        return [*written(self.space, self.targets.required), *orders(self.space)]

    @cached_property
    def moments(self) -> MomentForms:
        """The return and the variance, as measured at the present table."""
        return self.moments_near(self.space.present)

    def moments_near(self, origin: Sequence[Number]) -> MomentForms:
        return moments_near(origin, self.space, self.repricer, with_variance=self.targets.max_sd is not None)

    @cached_property
    def caveat(self) -> str:
        """Why `moments` may not be true of every table, or "" if they are."""
        curved = [param for param in self.space.free if param.name in self.influence.not_linear]
        if names := dict.fromkeys(
            dotted(x.keys[:-1][:2] or x.keys) if curved[3:] else x.name for x in curved
        ):
            return f"the net may not be linear in {listed(names, most=4)}"
        return "" if self.moments.is_exact else "the wager's figures are known only within bounds"

    def problem(self, moments: MomentForms, more: Iterable[Constraint] = ()) -> Problem:
        """The search problem under these moments, with `more` constraints. The range of RTP is its first."""
        low, high, cap = self.targets.low, self.targets.high, self.targets.max_sd
        in_range = Constraint.of("the range", AllOf([at_most(low, moments.rtp), at_most(moments.rtp, high)]))
        return Problem(
            self.space.present, [in_range, *self.constraints, *more], moments.variance, cap and cap**2
        )

    def counted(self, point: Point) -> tuple[Game, WagerResult]:
        """The game with this table, and what the exact engine says of it."""
        game = program_of(self.space.game).reload(self.space.settings(point))
        return game, self.repricer.figures(game)

    def idle(self) -> Iterator[str]:
        """A warning that names the free params which do not affect the return, if there are any."""
        flat = [x.name for i, x in enumerate(self.space.free) if i not in self.moments.rtp.slopes]
        if names := list(dict.fromkeys([*flat, *sorted(self.influence.unused)])):
            verb, here = "do" if names[1:] else "does", " near the present table" * bool(flat and self.caveat)
            yield f'{listed(names, most=6)} {verb} not affect the return of "{self.repricer.wager}"{here}'


def request_for(game: Game, wager: str, names: Sequence[str], targets: Targets) -> DesignRequest:
    """The request to change the params `names`. Those that change the chances or the stake are refused."""
    parts = [part.strip() for name in names for part in name.split(",") if part.strip()]
    if not (free := list(dict.fromkeys(param for part in parts for param in params_in(game, part)))):
        raise UsageError("no param is free to change", Text(Tip.FREE_SOME_PARAMS))
    meter().check("free", len(free), "this frees {} entries")
    effects = influence(game, wager, free)
    _refuse(free, effects.of_chances, "the chances, and design can change only what is paid")
    _refuse(free, effects.staked, "the stake, and design can change only what is paid")
    space = TableSpace(game, free, targets.step)
    return DesignRequest(
        TableSpace(game, _relevant(space, effects, targets), targets.step),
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
            Text(f"Leave {them} out of ", Option("free"), ". ", Tip.SOLVE_INSTEAD),
        )


def _relevant(space: TableSpace, effects: Influence, targets: Targets) -> Sequence[Param]:
    """The free entries, less any whole table or lone param that neither the wager nor a requirement reads.

    Those are left alone, and not even rounded to the step.
    """
    tested = {i for constraint in written(space, targets.required) for i in entries_in(constraint.formula)}
    homes = [param.keys[:-1] or param.keys for param in space.free]
    read = {homes[i] for i, param in enumerate(space.free) if i in tested or param.name not in effects.unused}
    return [param for param, home in zip(space.free, homes, strict=True) if home in read] or space.free
