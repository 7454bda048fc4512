"""The tasks: what Oddsmith is asked, which peer answers the same question, and the speed to reach."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Any

Answer = dict[str, Fraction]

MOST_MEGABYTES = 500
SLOT = str(Path(__file__).with_name("benchmark-slot.toml"))
SLOT_IMPORTS = ("oddsmith.exact.reels.screen_counts", "oddsmith.tables.text")


def chances(result: Any) -> Answer:
    (measure,) = result.measures.values()
    return {
        str(int(row.value) if measure.is_truth else row.value): row.probability
        for row in measure.distribution
    }


def no_answer(_: Any) -> Answer:
    return {}


def poker_chances(result: Any) -> Answer:
    """The peer counts a royal flush as a straight flush."""
    answer = chances(result)
    answer["straight flush"] += answer.pop("royal flush")
    return answer


def win_chances(*names: str) -> Callable[[Any], Answer]:
    return lambda result: {name: result.wagers[name].p_win for name in names}


def expected_values(result: Any) -> Answer:
    return {name: wager.expected_value for name, wager in result.wagers.items()}


def prize_chances(result: Any) -> Answer:
    (wager,) = result.wagers.values()
    return {str(row.value + wager.stake): row.probability for row in wager.distribution}


def mean_turns(result: Any) -> Answer:
    return {"mean": result.measures["turns"].mean}


def nets_in_stakes(result: Any) -> Answer:
    rows = result.table("distribution")
    return {
        str(Fraction(row["net_exact"]) / result.stake): Fraction(row["probability_exact"]) for row in rows
    }


def player_chance(name: str) -> Callable[[Any], Answer]:
    return lambda result: {name: getattr(result.player, name)}


@dataclass(frozen=True)
class Task:
    title: str
    game: str | dict[str, Any]
    answer: Callable[[Any], Answer]
    """The part of Oddsmith's result that the peer also finds."""
    params: dict[str, int] = field(default_factory=dict)
    target: float | None = None
    peer: str = "icepool"
    forecast: dict[str, Any] | None = None
    """The options of `forecast`, for a task that is not `analyze`."""
    imports: tuple[str, ...] = ()
    """Modules that Oddsmith imports only when it needs them, which is not to be timed."""


TASKS = {
    "sum_100d6": Task("100d6", "dice-sum", chances, {"dice": 100}, 8),
    "sum_1000d6": Task("1000d6", "dice-sum", chances, {"dice": 1000}, 100),
    "baccarat": Task("Baccarat, eight decks", "baccarat", win_chances("player", "banker", "tie"), {}, 5),
    "best_10": Task(
        "Best 10 of 100d20", "keep-highest", chances, {"dice": 100, "sides": 20, "keep": 10}, 1.5
    ),
    "twenty_one_plus_3": Task("21+3", "three-card-side-bet", win_chances("side_bet"), {}, 1),
    "poker_5": Task("Poker hands, five cards", "poker-hands", poker_chances, {"cards": 5}, 1),
    "poker_7": Task("Poker hands, seven cards", "poker-hands", poker_chances, {"cards": 7}, 1),
    "slot": Task("Slot, 102 million screens", SLOT, prize_chances, {}, 5, imports=SLOT_IMPORTS),
    "snakes": Task("Snakes and ladders", "snakes-and-ladders", mean_turns, {}, 0.5, "storm"),
    "sic_bo": Task("Sic bo, 50 wagers", "sic-bo", expected_values),
    "keno": Task("Keno, ten spots", "keno", chances, {"spots": 10}),
    "craps": Task("Craps", "craps", win_chances("pass")),
    "net_1000": Task(
        "Net of 1,000 rounds",
        "chuck-a-luck",
        nets_in_stakes,
        {},
        100,
        forecast={"rounds": 1000, "exact": True},
    ),
    "ruin_1000": Task(
        "Ruin within 1,000 rounds",
        "chuck-a-luck",
        player_chance("p_ruin"),
        {},
        5,
        forecast={"rounds": 1000, "bankroll": 1000, "exact": True},
    ),
    "target_200": Task(
        "Doubling before ruin",
        "chuck-a-luck",
        player_chance("p_target"),
        {},
        1,
        "storm",
        forecast={"rounds": "inf", "bankroll": 1000, "target": 2000, "exact": True},
    ),
}


def first_chances(result: Any) -> Answer:
    """The peer stops a die exploding after 14 tens, so only its lower totals are exact."""
    return {value: chance for value, chance in chances(result).items() if int(value) <= 100}


def tabletop(name: str, title: str, target: float | None, answer: Callable[[Any], Answer] = chances) -> Task:
    return Task(title, str(Path(__file__).with_name("tabletop") / f"{name}.toml"), answer, {}, target)


TASKS |= {
    "risk_battle": tabletop("risk-battle", "Risk, 20 against 20", 2),
    "roll_and_keep": tabletop("roll-and-keep", "Best 5 of 10 exploding d10", 1, first_chances),
    "cancelling_pools": tabletop("cancelling-pools", "Two pools of 11d6 that cancel", 1),
    "paired_pools": tabletop("paired-pools", "Two pools of 8d6, paired off", 1),
    "better_scores": tabletop("better-scores", "Two sets of ability scores", 1),
    "best_scores": tabletop("best-scores", "Best 6 of 12 ability scores", 0.3),
    "best_set": tabletop("best-set", "Best set in 10d10", 0.3),
    "five_alike": tabletop("five-alike", "Five alike in three throws", 0.3),
    "shared_ranks": tabletop("shared-ranks", "Ranks that two hands share", 0.3),
    "graded_pool": tabletop("graded-pool", "A graded pool of 4d6", None),
}


LONG_PLAY = {
    "long_chuck_a_luck": ("Chuck-a-luck", "chuck-a-luck", "number"),
    "long_banker": ("Baccarat, Banker", "baccarat", "banker"),
}
"""Forecasts in floats, which are measured against themselves at ten times the rounds."""


@dataclass(frozen=True)
class Race:
    title: str
    game: str
    wager: str
    length: dict[str, float]
    program: str
    """Its name in `peer_c.c`."""
    target: float


SIMULATIONS = {
    "play_craps": Race("Craps, pass line", "craps", "pass", {"rounds": 5e8}, "craps", 1),
    "play_baccarat": Race("Baccarat, Banker", "baccarat", "banker", {"rounds": 5e8}, "baccarat", 1.5),
    "play_coin": Race("Coin toss, staking all", "coin-toss", "toss", {"repeats": 2e6}, "coin", 1),
    "play_slot": Race("Benchmark slot", SLOT, "spin", {"rounds": 2e8}, "slot", 4),
}
