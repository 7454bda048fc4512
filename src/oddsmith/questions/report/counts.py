"""Counting all that can be counted of a PAR sheet, which shows what is left to sample."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence

from oddsmith.errors import LimitError
from oddsmith.limits import briefly, metered
from oddsmith.model.game import Game, Program, program_of
from oddsmith.presentation.records import quantity
from oddsmith.probability.figures import Quantity
from oddsmith.questions.analyze.answer import Analysis
from oddsmith.questions.analyze.method import analyze_only, analyze_round
from oddsmith.questions.analyze.slots.method import reels_behind, wide_bound_warnings
from oddsmith.questions.analyze.slots.reel_sets import analyze_reels
from oddsmith.questions.analyze.slots.results import ReelsResult
from oddsmith.questions.nets.counts import count_nets
from oddsmith.questions.nets.sampled import is_listed, too_large
from oddsmith.questions.report.cross_check import listing_of
from oddsmith.questions.report.features.counted import TOO_LARGE, CountedFeatures
from oddsmith.questions.report.features.rows import counted_figures, needs_a_sample


class Counts:
    """The exact figures of some wagers, and what the simulation must supply in place of the rest.

    `to_sample` names the wagers whose distribution could not be listed. `to_probe` names those for which some
    figure of a feature, such as the mean length of the free spins, could not be counted.
    """

    def __init__(self, game: Game, names: Sequence[str]) -> None:
        program = program_of(game)
        self.analysis, self.warnings = _analysis(game, names)
        self.wagers = self.analysis.wagers if self.analysis else {}
        self.reels: Mapping[str, ReelsResult | None] = (
            self.analysis.reels if self.analysis else dict(_reels(program, names))
        )
        self.listings = {name: listing_of(wager) or wager._net for name, wager in self.wagers.items()}
        self.features = CountedFeatures(program.script)
        self.of_features = {
            name: counted_figures(program, program.wagers[name], self._mean(name), self.features)
            for name in names
        }
        unlisted = [name for name in names if name not in self.listings or not is_listed(self.listings[name])]
        self.to_sample = [] if program.state else unlisted  # A sample's intervals need independent rounds.
        self.to_probe = [name for name in names if needs_a_sample(self.of_features[name])]
        if self.analysis:  # The sample will give what these say is missing.
            slots = [
                (name, self.wagers[name], x)
                for name, x in self.analysis.slots.items()
                if name in self.to_sample
            ]
            outdated = {warning for slot in slots for warning in wide_bound_warnings(*slot)}
            self.warnings = [warning for warning in self.warnings if warning not in outdated]

    def _mean(self, name: str) -> Quantity:
        return quantity(self.wagers[name], "expected_value") if name in self.wagers else TOO_LARGE


def _analysis(game: Game, wagers: Sequence[str]) -> tuple[Analysis | None, list[str]]:
    """The exact figures of as many wagers as can be counted, or None if none can, and the warnings.

    The wagers are asked for by name, which lets the analysis leave out a measure that is too large.
    """
    try:
        with metered(game.limits):
            analysis = analyze_round(game, wagers, None, False)
    except LimitError as error:
        small = [name for name in wagers if len(wagers) > 1 and _is_countable(game, name, 1 / len(wagers))]
        rest, warnings = _analysis(game, small) if 0 < len(small) < len(wagers) else (None, [])
        return rest, [too_large(error), *warnings]
    return analysis, list(analysis.warnings)


def _is_countable(game: Game, wager: str, share: float) -> bool:
    with briefly(share):
        program = program_of(game)
        return bool(
            analyze_only(game, [wager], [], None, False)
            if program.state
            else count_nets(program, [wager], [])
        )
    return False


def _reels(program: Program, wagers: Sequence[str]) -> Iterator[tuple[str, ReelsResult | None]]:
    """One spin of each set of reels, which may be countable although the wagers are not."""
    for name in program.reels:
        staked = (
            x
            for x in wagers
            if program.wagers[x].stake and name in reels_behind(program.wagers[x].net, program.script)
        )
        wager, found = next(staked, None), None
        with briefly(1):
            found = analyze_reels(program, name, wager, program.wagers[wager].stake if wager else None)
        yield name, found
