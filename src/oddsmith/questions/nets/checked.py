"""Where most commands start: each wager's net, once its pay table has been checked for idle rules."""

from collections.abc import Iterable

from oddsmith.model.game import Game, program_of
from oddsmith.probability.distribution import Distribution
from oddsmith.questions.nets.counts import count_wagers
from oddsmith.questions.nets.idle_rules import idle_rules


def checked_nets(game: Game, names: Iterable[str], warnings: list[str]) -> dict[str, Distribution]:
    """The distribution of each wager's net, with its rules checked from the same count."""
    nets, applied = count_wagers(program_of(game), names, warnings)
    warnings += idle_rules(game, applied, tries_others=False)
    return nets
