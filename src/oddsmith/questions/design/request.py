"""A request for a new pay table, checked against the game: what may change, and what must hold."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property

from oddsmith.advice import Option, Text, Tip
from oddsmith.errors import UsageError, listed
from oddsmith.language.document import Entry
from oddsmith.language.loader import source_of
from oddsmith.language.params import dotted
from oddsmith.language.state import state_entries
from oddsmith.limits import meter
from oddsmith.model.game import Game, program_of
from oddsmith.presentation.records import Computed
from oddsmith.probability.numbers import Number, common_step
from oddsmith.questions.analyze.results import WagerResult
from oddsmith.questions.analyze.slots.method import reels_behind
from oddsmith.questions.design.aims import Gauge
from oddsmith.questions.design.algebra import AllOf, LinearForm, Point, at_most, through
from oddsmith.questions.design.constraints import Constraint, TableSpace, orders, written
from oddsmith.questions.design.moments import MomentForms, moments_near
from oddsmith.questions.design.search import Problem, search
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
    is_slot: bool
    """Whether the wager depends on a spin, so that its pays should suit a slot."""

    @cached_property
    def gauge(self) -> Gauge:
        """For the aims other than the return and the cap, which `moments` serves."""
        return Gauge(self.space.game, self.repricer.wager, self.targets.aims)

    @cached_property
    def constraints(self) -> list[Constraint]:
        """What a table must meet besides the targets for its return and standard deviation."""
        asked = [*written(self.space, self.targets.required), *orders(self.space)]
        return [*asked, self._kept(asked)] if self.is_slot else asked

    def _kept(self, asked: Sequence[Constraint]) -> Constraint:
        """That no pay is deleted, unless the constraints that were `asked` for leave it no other value."""
        present = self.space.present

        def paid(entries: Sequence[int]) -> Constraint:
            kept = AllOf([at_most(1, LinearForm.entry(i)) for i in entries])
            return Constraint.of("the rule that no pay of a slot becomes 0", kept)

        def is_possible(entries: Sequence[int]) -> bool:
            found = search(Problem(present, [*asked, paid(entries)], gap=1), self.targets.seconds)
            return found.point is not None or not found.is_proven

        paying = [i for i, steps in enumerate(present) if steps > 0]
        return paid(paying if is_possible(paying) else [i for i in paying if is_possible([i])])

    @cached_property
    def moments(self) -> MomentForms:
        """The return and the variance, as measured at the present table."""
        return self.moments_near(self.space.present)

    def moments_near(self, origin: Sequence[Number]) -> MomentForms:
        return moments_near(origin, self.space, self.repricer, with_variance=self.targets.max_sd is not None)

    def corrected(
        self, moments: MomentForms, point: Point, wager: WagerResult, *, afresh: bool
    ) -> MomentForms:
        """The moments again, after a table that missed the targets with these figures.

        A slot's slopes take a count for each pay, and change little. So unless they are wanted `afresh`, the
        form of its return is only shifted to pass through the true one (the chord method).
        """
        if afresh or not self.is_slot or self.targets.max_sd or wager.rtp is None:
            return self.moments_near(point)
        return replace(moments, rtp=moments.rtp + (_middle(wager.rtp) - moments.rtp.at(point)))

    def aims_near(self, point: Point, figures: Sequence[Computed]) -> Iterator[Constraint]:
        """Each aim as a range for a linear form, which has the `figures` of this table and their slopes here.

        A slope is taken over a tenth of its entry, since a figure such as the chance of a win moves in jumps.
        """
        load, rises = source_of(self.space.game).without_requirements(), []
        for i, steps in enumerate(point):
            run = max(steps // 10, 1)
            with meter().anew():
                raised = self.gauge.read(
                    load(self.space.settings([*point[:i], steps + run, *point[i + 1 :]]))
                )
            rises.append(
                [(_middle(new) - _middle(old)) / run for new, old in zip(raised, figures, strict=True)]
            )
        for aim, figure, slopes in zip(self.targets.aims, figures, zip(*rises, strict=True), strict=True):
            form = through(point, _middle(figure), slopes)
            ends = [
                (low, high)
                for low, high in ((aim.low, form), (form, aim.high))
                if low is not None and high is not None
            ]
            yield Constraint.of(str(aim), AllOf([at_most(*pair) for pair in ends]))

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
    if targets.apart or targets.stack:
        option = Option("apart" if targets.apart else "stack")
        raise UsageError(Text(option, " is for strips, and none are free"), Text(Tip.FREE_THE_STRIPS))
    if not (free := list(dict.fromkeys(param for name in names for param in params_in(game, name)))):
        raise UsageError("no param is free to change", Text(Tip.FREE_SOME_PARAMS))
    meter().check("free", len(free), "this frees {} entries")
    effects = influence(game, wager, free)
    starts = {param.name for param in free if param.keys[0] in state_entries(Entry(source_of(game).document))}
    _refuse(free, effects.of_state | starts, "the game's state, and design can change only what is paid")
    _refuse(free, effects.of_chances, "the chances, and design can change only what is paid")
    _refuse(free, effects.staked, "the stake, and design can change only what is paid")
    is_slot = bool(reels_behind(program_of(game).wagers[wager].net, program_of(game).script))
    step = targets.step or (common_step(1, *(param.value for param in free)) if is_slot else 1)
    space = TableSpace(game, free, step)
    return DesignRequest(
        TableSpace(game, _relevant(space, effects, targets), step),
        targets.for_a_slot() if is_slot else targets,
        Repricer(game, wager),
        effects,
        is_slot,
    )


def _middle(figure: Computed) -> Fraction:
    """A figure, or the best estimate of one that has bounds, in few enough digits to calculate with."""
    return figure if isinstance(figure, Fraction) else Fraction(float(figure or 0))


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
