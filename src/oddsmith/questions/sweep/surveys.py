"""One figure of a game as a function of the varied names, for `sweep` and `solve --until` to evaluate.

A varied name is a param or an option of play. A new value of a param means loading the game and counting its
round again. A new value of an option does not, so counted rounds are cached by the values of the params.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache

from oddsmith.advice import KeyName, Text, Tip, joined
from oddsmith.errors import UsageError
from oddsmith.model.game import Game, Play, program_of
from oddsmith.model.values import Value
from oddsmith.presentation.numbers import Money, decimal
from oddsmith.questions.forecast.plans import ROUNDS, name_of, staking_for
from oddsmith.questions.nets.idle_rules import LiveRules, idle_rules
from oddsmith.questions.options import AMOUNTS, PlayOptions
from oddsmith.questions.ranges import Varied
from oddsmith.questions.sweep.figures import FigureFinder, figure_path
from oddsmith.questions.wager_choice import title_of

_KEPT = 1_000


class Survey:
    """Holds what is the same at every point: the game, the figure's name, and the options not varied."""

    def __init__(
        self, game: Game, names: Sequence[Varied], show: str, chosen: Sequence[str], options: PlayOptions
    ) -> None:
        self.game, self._names, self._options = game, names, options
        self.warnings = list(game.warnings)
        self.play = options.over(program_of(game).play, is_varied=True)
        self.path = figure_path(show, game, chosen, self.warnings)
        if self.path.section == "tracks":
            self._options = options._replace(track=self.path.keys[0])
            self._options.over(program_of(game).play, is_varied=True)
        self.wager = self.path.wager
        self.title = title_of(game, self.wager) if self.wager else game.name
        self._played = played = [name.option for name in names if name.option]
        if played and self.path.is_of_one_round:
            lead = Text('"', KeyName(show), '" is a figure of one round, so ')
            raise UsageError(
                Text(lead, KeyName(played[0]), " does not affect it"), Text(Tip.SHOW_MANY_ROUNDS)
            )
        if twice := [name for name in played if getattr(options, name) is not None]:
            raise UsageError(
                Text(KeyName(twice[0]), " is both varied and given a value"), "Leave out one of them."
            )
        self._loaded = lru_cache(maxsize=_KEPT)(self._load)
        self._is_checked = False

    def at(self, values: Sequence[Value], warnings: list[str]) -> tuple[FigureFinder, Play]:
        """The finder of the figure and the play to give it, with each varied name at its value."""
        pairs = list(zip(self._names, values, strict=True))
        finder, said = self._loaded(tuple((name.name, value) for name, value in pairs if not name.option))
        warnings += said
        here = self._options._replace(**{name.option: value for name, value in pairs if name.option})
        play, own = finder.play, program_of(self.game).play
        is_varied = (play.bankroll, play.target) != (own.bankroll, own.target)
        is_varied |= not {"bankroll", "target"}.isdisjoint(self._played)
        return finder, here.over(play, is_varied=is_varied or self.path.is_of_one_round)

    def forget(self) -> None:
        """Empty the cache of counted rounds."""
        self._loaded.cache_clear()

    def _load(self, settings: tuple[tuple[str, Value], ...]) -> tuple[FigureFinder, tuple[str, ...]]:
        changed = program_of(self.game).reload(dict(settings)) if settings else self.game
        return FigureFinder(changed, self.path, self._check_rules), changed.warnings

    def _check_rules(self, game: Game, applied: LiveRules) -> None:
        """Check for idle rules at the first point that is counted. A refusal holds at every point."""
        if not self._is_checked:
            idle_rules(game, applied, tries_others=False)
            self._is_checked = True

    def held(self) -> str:
        """A sentence with the options of play that are held fixed. It is empty for a figure of one round."""
        if self.path.is_of_one_round:
            return ""
        play, money = self.play, Money(self.game.currency)
        staking = staking_for(play, program_of(self.game).wagers[str(self.wager)].stake)
        held = {
            "rounds": "inf" if play.rounds == math.inf else decimal(play.rounds or ROUNDS),
            "players": decimal(play.players or 1),
            "staking": name_of(staking),
            **{name: money(amount) for name in AMOUNTS if (amount := getattr(play, name)) is not None},
        }
        said = [Text(KeyName(name), f" = {text}") for name, text in held.items() if name not in self._played]
        said += [Text(f"a stop when {stop}") for stop in play.stops]
        return Text("With ", joined(" and ", [joined(", ", said[:-1]), *said[-1:]]), ".")
