"""A table to play at. It keeps only a seed and two counts, and has the whole play run again from them."""

from __future__ import annotations

import secrets
from functools import partial

from oddsmith.analysis.wording import counted
from oddsmith.web.widgets.bench import Bench
from oddsmith.web.widgets.panels import Panel
from oddsmith.web.widgets.plain import box, button, named, switch, text
from oddsmith.web.widgets.replies import ReplyView
from oddsmith.web.work import questions
from oddsmith.web.work.sources import Outline

_ROUNDS = (1, 10, 100, 1_000)
_MOST_PLAYERS = 50
_SEEDS = 10**6
_CHARTS = {"paths": "Running total", "average": "Average per round"}


class Table(Panel):
    def __init__(self, bench: Bench, players: int = 1) -> None:
        super().__init__(bench)
        self._players_at_first = players
        with self:
            with box("row-of"):
                for rounds in _ROUNDS:
                    play = button(f"Play {rounds:,}", partial(self._play, rounds), is_main=True)
                    named(play, f"Play {counted(rounds, 'round')}")
                self._add = button("Add a player", self._add_player)
                button("Reset", self._reset)
            with box("row-of"):
                self._kind = switch("Chart", _CHARTS, self.refresh)
                self._state = text(classes="aside").props("role=status")
            self._reply = ReplyView(chart_first=True)
        self._rounds, self._players, self._seed = 0, players, secrets.randbelow(_SEEDS)
        bench.changed.subscribe(self.refresh)

    def _play(self, rounds: int) -> None:
        self._rounds += rounds
        self.refresh()

    def _add_player(self) -> None:
        self._players = min(self._players + 1, _MOST_PLAYERS)
        self.refresh()

    def _reset(self) -> None:
        self._rounds, self._players, self._seed = 0, self._players_at_first, secrets.randbelow(_SEEDS)
        self.refresh()

    def ask(self, outline: Outline) -> None:
        self._add.enabled = self._players < _MOST_PLAYERS
        played = counted(self._rounds, "round") if self._rounds else "no rounds yet"
        self._state.text = f"{counted(self._players, 'player')}, {played}"
        if self._rounds:
            play = self._rounds, self._players, self._seed
            self._reply.ask(questions.played, outline.source, self.bench.one_wager, *play, self._kind.value)
        else:
            self._reply.blank()
