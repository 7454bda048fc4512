"""What has been released keeps working. Nothing under `released/` may be changed or removed, only added."""

import re
from fractions import Fraction
from typing import get_args

import pytest
import surface
import tomli
from pydantic import BaseModel

import oddsmith
from oddsmith.language import schema
from oddsmith.language.functions import BUILT_IN
from oddsmith.language.scope import DRAWS, READ
from oddsmith.model.reels import Multipliers, PaysBy, Runs

FORMAT_1 = surface.RELEASED.with_name("format-1")
MEANS = {
    "wagers.toml": "odds=3 raised=-1/4 number_0=-1/4 number_1=-1/4 number_2=-1/4 friends=1/2",
    "script.toml": "sum=5 prod=25/4 spread=5/4 joined=5 any=7/16 all=9/16 ones=1/2 ends=5/4 distinct=7/4 "
    "double=1/4 run=11/8 halves=1/2 triangle=15/4 square=85/16 bonus=7/48 odd=1 wait=6",
    "cards.toml": "flush=5108/2598960 points=59/6 red_heart=1/4 both_hit=1/10 dies=1/50",
    "wilds.toml": "five_alike=13/2869685 wild=1/13 three_alike=1/425 known=25 ace=3/50",
    "tabletop.toml": "pair=1/3 fullest=3/2 copied=0 hits=3/2 won=1/8 winners=3",
    "choices.toml": "score=4 guess=3/2 kept=1",
    "bets.toml": "low=0 cover=-1/6 bets=-1/3 " + " ".join(f"single_{n}=-5/6" for n in range(1, 7)),
    "prices.toml": "decimal=-3/8 fractional=-1/8 long=-1/4 short=-11/20 drawn=0 evens=-1/2",
    "tables/game.toml": "prize=401/2 step=5/2",
    "state.toml": "bonus=1/2 red=1/2 meter=4",
    "stakings.toml": "even=-2/3",
    "least.toml": "total=133/24",
    "screens.toml": "line_win=11 winners=3 low=5 expanded=2 on_top=5/4 shifted=2 beyond=3 placed=7/2 "
    "fallen=3/4 cluster=10 rerolled=5/2 anywhere=5/2",
    "runs.toml": "left=2 right=5 middle=5 twice=4 bars=7 most=30 paths=22 tall=4 heavy=3",
    "own-names.toml": "bets=9/4 where=6 shift=5/2 put=8 win=3",
    "toml-1-1.toml": "card=4",
    "allowed.toml": "score=3",
    "slot/game.toml": "win=4 line_win=8/3 scatter_win=4/3 scatters=2/3 ways=24",
    "slot/sheets.toml": "base=3/2 free=3",
    "workbook/game.toml": "spin=-7/4 base=13/4 free=9/4",
}
"""Each is worked out from the rules, but for the flushes, which are the well-known count."""


def test_the_public_surface():
    present, released = surface.present(), surface.released()
    assert sorted(released - present) == [], "Users' programs rely on these."
    assert sorted(surface.documented(present) - released) == [], "The docs show these: run tests/surface.py."


@pytest.mark.parametrize("name", MEANS)
def test_a_format_1_file_means_what_it_did(name):
    analysis = oddsmith.analyze(FORMAT_1 / name)
    found = {key: wager.expected_value for key, wager in analysis.wagers.items()}
    found |= {key: measure.mean for key, measure in analysis.measures.items()}
    assert found == {key: Fraction(mean) for key, mean in (pair.split("=") for pair in MEANS[name].split())}


@pytest.mark.parametrize("name", MEANS)
def test_it_can_be_simulated_compiled(name):
    """Between them they use every function, so this finds one that the sampler lacks."""
    assert oddsmith.simulate(FORMAT_1 / name, rounds=10, seed=1).compiled


def test_its_play_is_read():
    play = oddsmith.forecast(FORMAT_1 / "wagers.toml")
    assert (play.wager, play.rounds, play.players, play.staking) == ("odds", 10, 2, "martingale")
    assert (play.bankroll, play.target, play.max_bet) == (20, 40, 8)


def test_its_staking_stop_and_tracks_are_read():
    """A win stops play. After a loss the bet is 2 × 2 + 1."""
    tracks = oddsmith.forecast(FORMAT_1 / "stakings.toml", exact=True).tracks
    assert (tracks["played"].mean, tracks["wagered"].mean) == (Fraction(5, 3), Fraction(16, 3))


def test_its_part_of_kelly_and_its_list_of_stops_are_read():
    """Kelly's share at odds of b to 1 is p − (1 − p) / b. Only a first win stops play before round 2."""
    play, p = oddsmith.forecast(FORMAT_1 / "toml-1-1.toml", exact=True), Fraction(1, 2000)
    assert (play.rounds, play.share, play.player.p_stop) == (1000, (p - (1 - p) / 9999) / 2, 1)
    assert play.player.p_ahead == 1 - (1 - p) ** 2
    assert list(play.tracks) == ["drawdown"]


@pytest.mark.parametrize(
    ("name", "strategy", "score"), [("choices", "timid", "13/4"), ("allowed", "never_again", "5/2")]
)
def test_its_strategy_is_read(name, strategy, score):
    """`timid` always guesses 1, and rolls both dice again."""
    game = oddsmith.load(FORMAT_1 / f"{name}.toml", strategy=strategy)
    assert oddsmith.analyze(game).measures["score"].mean == Fraction(score)


def sections_in(section):
    """A section of a checked file, and all those inside it."""
    if isinstance(section, BaseModel):
        yield section
        section = dict(section)
    for part in (
        section.values() if isinstance(section, dict) else section if isinstance(section, list) else ()
    ):
        yield from sections_in(part)


def test_those_files_use_every_key_function_and_way_to_pay():
    assert {path.relative_to(FORMAT_1).as_posix() for path in FORMAT_1.rglob("*.toml")} == set(MEANS)
    texts = [(FORMAT_1 / name).read_text("utf-8") for name in MEANS]
    sections = [each for text in texts for each in sections_in(schema.GameFile(**tomli.loads(text)))]
    kinds = schema.GameFile.__base__.__subclasses__()
    keys = {(type(section), key) for section in sections for key in section.model_fields_set}
    assert {(kind, key) for kind in kinds for key in kind.model_fields} - keys == set()

    called = [set(re.findall(r"(\w+)\(", text)) - set(re.findall(r"def (\w+)", text)) for text in texts]
    assert {*BUILT_IN, *DRAWS, READ}.difference(*called) == set()

    words = {
        "lines": set(get_args(PaysBy)) - {"lines"},
        "runs": get_args(Runs),
        "multipliers": get_args(Multipliers),
    }
    assert [
        x for key in words for word in words[key] if (x := f'{key} = "{word}"') not in "".join(texts)
    ] == []
