"""The section Method: how the figures were found, and what the words mean."""

from collections.abc import Iterator

from oddsmith.errors import listed
from oddsmith.model.game import program_of
from oddsmith.presentation.document import Grid, SheetBlock
from oddsmith.presentation.numbers import decimal
from oddsmith.questions.report.cross_check import RISK
from oddsmith.questions.report.many_rounds import BANKROLLS
from oddsmith.questions.report.results import UNCHECKED, ReportFigures
from oddsmith.questions.report.sections.simulation import tests_only_means

_EXACT = (
    "A figure with no mark, unless it is said to be observed or in the sample, is counted from the rules in "
    "whole numbers and fractions. "
    "Loops are solved as Markov chains or branching processes, and reels are counted over their whole cycle. "
    "Figures are rounded only for print. One marked ≈ is known within a proven bound, which is under its "
    "table. One marked – does not apply or is out of reach, and the reason is under its table."
)
_CHOICES = (
    "The player knows the rules, and remembers each open draw and each choice. Whatever a named "
    "strategy leaves open is played for the best mean of the goal in one round, and a tie goes to the option "
    "listed first. That one strategy gives every figure, and the simulation plays it too. So the simulation "
    "checks the figures of the strategy, and not that it is the best."
)
_STATE = (
    "The game remembers, so its rounds are not independent. The figures are for the long run: a round picked "
    "at random from an endless play, by the stationary distribution of the game's state."
)
_CONFIDENCE_WITH_STATE = (
    "The volatility index is z × σ of one round per unit staked, with z = {z} for 90% confidence. The "
    "normal band is the RTP ± z × the long-run σ per unit staked / √N, which allows for how rounds affect "
    "each other. It holds once N is long beside the game's memory, and misleads where large awards are "
    "rare."
)
_OF_MEANS = (
    "Each simulated mean is compared with the exact one by Student's t. Its standard error is the sample's, "
    "by batch means if the game has state, or from the exact standard deviation if that gives more. With "
    "Bonferroni's correction, a sheet whose figures are right disagrees about once in {times} at most. Any "
    "batches must be long beside the game's memory. Agreement says little about an award too rare to come "
    "up in {rounds:,} rounds."
)
_RETURN = (
    "Net is the player's gain or loss. A prize is the net plus the first stake, and the top award is the "
    "greatest prize. The house edge is the expected loss over the first stake, and the RTP is 1 less that. "
    "The element of risk divides by all the money wagered. A win is a net above 0 and a push a net of 0. "
    "A hit is a round with a prize above 0, so a push is one."
)
_CONFIDENCE = (
    "The volatility index is z × σ per unit staked, with z = {z} for 90% confidence. The normal band is the "
    "RTP ± index / √N for N rounds, which misleads where large awards are rare. The true 5% and 95% are the "
    "quantiles of the total of N rounds, computed from the distribution of one. With no stake, both "
    "are given as the net a round."
)
_RUIN = (
    "One player brings {bankrolls} stakes, and bets the stake on one wager in every round, with no target. "
    "With no stake, the bankroll is that many times the worst loss. The player is ruined once what is left "
    "is nothing, or cannot cover the worst result of the next round. No player is simulated."
)
_SIMULATION = (
    "The rules are played draw by draw, by an engine that is separate from the exact one, though both work "
    "from the same reading of the file. Every wager is settled on the same rounds. The generator is SFC64, "
    "seeded by Philox4x64. The same version, files, options and seed give the same sheet."
)
_CROSS_CHECK = (
    "For each wager and measure, the total is tested against its true distribution, or a valid bound on it, "
    "and the count of each result, with rare ones pooled, by an exact binomial test. With Bonferroni's "
    "correction, a sheet whose figures are right disagrees at most once in {times}. Standard errors are for "
    "reference. Agreement says little about an award too rare to come up in {rounds:,} rounds."
)
_SAMPLED = (
    "A figure marked ~ could not be counted, and is taken from the simulation. With it is its 95% confidence "
    "interval: Clopper and Pearson's for a chance, and a score interval that allows for skew for a mean or a "
    "variance. A quantile or a risk of ruin is computed from the sampled distribution, and its interval from "
    "seven others that the sample does not rule out. No interval can allow for an award too rare to come up "
    "in {rounds:,} rounds. A bankroll must cover the worst result in the sample."
)
_FEATURES = (
    "A feature is a stretch of the script that draws or changes a screen, and that a round can go without: a "
    "loop, or one side of a test. One inside another is part of it. Its win is the net with it and those "
    "before it, less the net with only those before it. So the first pass of a loop of tumbles, and its win, "
    "belong to that loop."
)
_HASH = (
    "It is the SHA-256 of the game's file as it was loaded, followed by its files of strips and tables in "
    "the order of their names. It does not cover changes made with --set."
)


def blocks(report: ReportFigures) -> Iterator[SheetBlock]:
    yield Grid.of_facts(_methods(report))


def _methods(report: ReportFigures) -> Iterator[tuple[str, str]]:
    if report.analysis or report.wagers:
        yield "Exact figures", _EXACT
    if report.sample:
        yield "Sampled figures", _SAMPLED.format(rounds=report.rounds)
    if has_state := bool(program_of(report._game).state):
        yield "State", _STATE
    if program_of(report._game).goal:
        yield "Choices", _CHOICES
    if report.simulation.wagers:
        yield "Return", _RETURN
    if any(wager.features for wager in report.wagers.values()):
        yield "Features", _FEATURES
    if report.wagers and has_state:
        yield "Confidence", _CONFIDENCE_WITH_STATE.format(z=decimal(report.z))
    elif report.wagers:
        yield "Confidence", _CONFIDENCE.format(z=decimal(report.z))
        yield "Risk of ruin", _RUIN.format(bankrolls=listed(map(str, BANKROLLS), "or"))
    yield "Simulation", _SIMULATION
    if report.verdict != UNCHECKED:
        yield (
            "Cross-check",
            (_OF_MEANS if tests_only_means(report) else _CROSS_CHECK).format(
                times=decimal(1 / RISK), rounds=report.rounds
            ),
        )
    yield "Hash", _HASH
