"""`design` on slots. What it writes is read with plain code, and counted by visiting every stop."""

import csv
import json
import random
import shutil
import tomllib
from fractions import Fraction as F  # noqa: N817
from itertools import groupby
from pathlib import Path

import pytest
import tomlkit
from every_stop import game_of, outcomes, random_machine, screens_by, win

import oddsmith
from oddsmith.limits import metered

MACHINE = {
    "reels": [list("AKQSKQJAQJ"), list("KQJAWQSKJQ"), list("QAKJSQKWJ")],
    "rows": 2,
    "lines": [[1, 1, 1], [2, 2, 2], [1, 2, 1]],
    "wild": "W",
    "scatter": "S",
    "pays": {"A": {"3": 100}, "K": {"3": 40}, "Q": {"2": 1, "3": 20}, "J": {"3": 10}, "S": {"3": 50}},
}
SPIN = {"spin": {"stake": 9, "pays": [{"prize": "win"}]}}
GAME = game_of(MACHINE, wagers=SPIN)
RTP = ["--free", "base.reels", "--rtp", "91%..94%"]


def read_back(path):
    """A saved game, with each set's strips as lists."""
    game = tomllib.loads(Path(path).read_text("utf-8"))
    for own in (x for x in game["equipment"].values() if "reels" in x):
        if isinstance(own["reels"], str):
            _, *rows = csv.reader((Path(path).parent / own["reels"]).read_text("utf-8-sig").splitlines())
            own["reels"] = [list(filter(None, column)) for column in zip(*rows, strict=True)]
        own["reels"] = [x.split() if isinstance(x, str) else x for x in own["reels"]]
    return game


def figures(game):
    """The return and the hit frequency."""
    chances = outcomes(game)
    mean = sum(x * p for x, p in chances.items())
    return mean / game["wagers"]["spin"]["stake"], 1 - chances.get(0, 0)


def runs_of(strip, symbol):
    """The lengths of the runs of a symbol, and of the stretches between them, round the whole strip."""
    start = next(i for i, x in enumerate(strip) if x == symbol != strip[i - 1])
    runs = [(is_it, len(list(x))) for is_it, x in groupby(strip[start:] + strip[:start], symbol.__eq__)]
    return [n for is_it, n in runs if is_it], [n for is_it, n in runs if not is_it]


def test_the_written_strips_meet_every_aim_and_rule(run):
    aims = ["--free", "base.reels", "--rtp", "130%..135%", "--aim", "hit_frequency=36%..42%"]
    rules = ["--apart", "J=3", "--stack", "W=2", "--out", "new.toml"]
    result = run("design", "game.toml", *aims, *rules, "--json", game=tomlkit.dumps(GAME))
    found, written = json.loads(result.out), read_back("new.toml")
    rtp, hits = figures(written)
    assert (result.status, 1.3 <= rtp <= 1.35, 0.36 <= hits <= 0.42) == (
        0,
        True,
        True,
    )
    assert [F(aim["exact"]["new"]) for aim in found["aims"]] == [rtp, hits]
    assert F(found["wager"]["exact"]["rtp"]) == rtp == oddsmith.analyze("new.toml").wagers["spin"].rtp
    strips = written["equipment"]["base"]["reels"]
    assert strips == [strip["new"] for strip in found["strips"]]
    assert list(map(set, strips)) == list(map(set, MACHINE["reels"]))
    assert all(set(runs_of(strip, "W")[0]) == {2} for strip in strips[1:])
    assert all(max(runs) == 1 and min(between) >= 2 for runs, between in (runs_of(x, "J") for x in strips))
    assert 'reels = "new-base.csv"' in Path("new.toml").read_text("utf-8")


@pytest.mark.parametrize("seed", range(6))
def test_random_machines_give_the_figures_shown(seed, tmp_path, monkeypatch):
    """Met or not, and whatever their blanks and lengths."""
    monkeypatch.setattr("oddsmith.questions.design.strips.search._MOST_COUNTS", 7)
    machine = random_machine(seed, 100)
    rtp, _ = figures(game := game_of(machine))
    low = rtp * F(random.Random(seed).randint(60, 140), 100)
    found = oddsmith.design(
        game,
        free="base.reels",
        aim={"expected_value": (low - 1, low * F(11, 10) - 1)},
        out=tmp_path / "a.toml",
    )
    strips = read_back(tmp_path / "a.toml")["equipment"]["base"]["reels"]
    new, _ = figures(game_of(machine | {"reels": strips}))
    assert (found.wager.rtp, found.is_met) == (new, low <= new <= low * F(11, 10))
    assert oddsmith.analyze(tmp_path / "a.toml").wagers["spin"].rtp == new
    assert list(map(set, strips)) == list(map(set, machine["reels"]))


def test_a_seed_repeats_and_another_differs():
    first, again, other = (
        oddsmith.design(GAME, free="base.reels", rtp="70%..75%", seed=seed).strips for seed in (1, 1, 2)
    )
    assert first == again != other


def test_strips_that_already_do_are_left_alone():
    found = oddsmith.design(GAME, free="base.reels", aim="hit_frequency=1%..", apart={"S": 2})
    assert (found.is_nearest, found.distance, "already meet the aims" in str(found)) == (True, 0, True)


def test_a_small_change_of_return_moves_few_stops():
    rtp, _ = figures(GAME)
    found = oddsmith.design(GAME, free="base.reels", rtp=(rtp * F(90, 100), rtp * F(96, 100)))
    assert 0 < sum(a != b for x in found.strips for a, b in zip(x.old, x.new, strict=True)) <= 4


def test_the_drafts_own_stacks_and_spacing_stay():
    machine = MACHINE | {"reels": [list("AAAKSQJQSKJQ"), list("KSQWWWJSAQKJ"), list("QAKJSQKWJ")]}
    rtp, _ = figures(game := game_of(machine, wagers=SPIN))
    found = oddsmith.design(game, free="base.reels", rtp=(rtp * F(75, 100), rtp * F(80, 100)))
    first, second, _ = (strip.new for strip in found.strips)
    assert (found.is_met, {*runs_of(first, "A")[0], *runs_of(second, "W")[0]}) == (True, {3})
    assert {n for strip in found.strips for n in runs_of(strip.new, "S")[0]} == {1}


def test_the_nearest_is_given_and_replaces_nothing(run, monkeypatch):
    monkeypatch.setattr("oddsmith.questions.design.strips.search._PATIENCE", (2, 2))
    request = ["design", "game.toml", "--free", "base.reels", "--aim", "hit_frequency=0.01%..0.02%", "--out"]
    result = run(*request, "game.toml", game=(text := tomlkit.dumps(GAME)))
    assert (result.status, "no strips were found" in result.out, "missed by" in result.out) == (1, True, True)
    assert (Path("game.toml").read_text("utf-8"), "was not replaced" in result.err) == (text, True)
    found = json.loads(run(*request, "new.toml", "--json").out)
    assert found["is_met"] is False
    assert F(found["aims"][0]["exact"]["new"]) == figures(read_back("new.toml"))[1] < figures(GAME)[1] / 2


def test_no_file_of_strips_is_replaced(run):
    rows = "reel1,reel2,reel3\n" + "".join(",".join(x) + "\n" for x in zip(*MACHINE["reels"], strict=False))
    Path("game-base.csv").write_text(rows)
    text = "# mine\n" + tomlkit.dumps(game_of(MACHINE | {"reels": "game-base.csv"}, wagers=SPIN))
    assert run("design", "game.toml", *RTP, "--out", "game.toml", "--force", game=text).status == 0
    assert Path("game-base.csv").read_text() == rows
    assert Path("game.toml").read_text() == text.replace("game-base.csv", "game-base-2.csv")


SHARED = game_of(MACHINE, "win = spin(base).win\nif roll(d6) == 6:\n    win += spin(free).win", wagers=SPIN)
SHARED["equipment"] = {"base": MACHINE, "free": {"like": "base", "wild": {"W": 3}}}


@pytest.mark.parametrize("free", ["base.reels", "free.reels", "base.reels,free.reels"])
def test_sets_that_share_strips(free, tmp_path):
    found = oddsmith.design(SHARED, free=free, rtp="140%..145%", out=tmp_path / "new.toml")
    base, own = (sets := read_back(tmp_path / "new.toml")["equipment"])["base"], sets["free"]
    means = [
        F(sum(x * n for x, n in wins.items()), wins.total())
        for wins in (screens_by(x, lambda screen, x=x: win(x, screen)) for x in (base, base | own))
    ]
    assert F(140, 100) <= found.wager.rtp == (means[0] + means[1] / 6) / 9 <= F(145, 100)
    assert (base["reels"] != MACHINE["reels"], "reels" in own) == ("base" in free, "free" in free)


TUMBLES = """
screen = spin(base)
win = 0
while screen.line_win > 0:
    win += screen.line_win
    screen = tumble(screen, screen.winners)
"""
EXPANDS = 'screen = spin(base)\nwin = put(screen, "W", column(screen, where(screen, "W"))).win'
SMALL = MACHINE | {"reels": [list("AKQSKJ"), list("KQJAWQ"), list("QAKJSQK")]}


@pytest.mark.parametrize("free", ["base.reels", "base.pays"])
@pytest.mark.parametrize(
    ("keys", "script"),
    [
        ({}, TUMBLES),
        ({}, EXPANDS),
        ({"lines": "anywhere"}, "win = spin(base).win"),
        ({"lines": "ways", "runs": "both", "rows": [1, 2, 2]}, "win = spin(base).win"),
    ],
    ids=["tumbles", "expands", "anywhere", "both ways"],
)
def test_features_are_counted_again(free, keys, script, tmp_path):
    rtp, _ = figures(game := game_of(SMALL | keys, script, wagers=SPIN))
    low, high = rtp * F(75, 100), rtp * F(85, 100)
    found = oddsmith.design(game, free=free, rtp=(low, high), out=tmp_path / "new.toml")
    assert low <= figures(read_back(tmp_path / "new.toml"))[0] == found.wager.rtp <= high


def test_weights_stay_with_their_stops_and_follow_a_set_that_gets_its_own_strips(tmp_path):
    weighted = SMALL | {"weights": [[5, 1, 2, 1, 3, 1], [1, 4, 1, 2, 1, 3], [2, 1, 1, 6, 1, 1, 0]]}
    rtp, _ = figures(game_of(weighted, wagers=SPIN))
    game = game_of(weighted, "win = spin(free).win", wagers=SPIN)
    game["equipment"]["free"] = {"like": "base"}
    found = oddsmith.design(game, free="free.reels", rtp=(rtp / 2, rtp * F(6, 10)), out=tmp_path / "new.toml")
    own = read_back(tmp_path / "new.toml")["equipment"]["free"]
    assert own["weights"] == weighted["weights"]
    assert rtp / 2 <= figures(game_of(weighted | own, wagers=SPIN))[0] == found.wager.rtp <= rtp * F(6, 10)


def test_another_sheet_of_the_old_workbook_is_still_read(tmp_path):
    """The strips of `free` are A K and A A, on a sheet of the workbook that it takes from `base`."""
    source = Path(__file__).parents[1] / "released/format-1/slot"
    shutil.copy(source / "sheets.xlsx", tmp_path)
    wager = '\n[wagers.spin]\npays = [{ prize = "first.win" }]\n'
    (tmp_path / "game.toml").write_text((source / "sheets.toml").read_text("utf-8") + wager, "utf-8")
    (new := tmp_path / "elsewhere" / "new.toml").parent.mkdir()
    oddsmith.design(tmp_path / "game.toml", free="base.reels", stack="K=2", out=new)
    sets = oddsmith.analyze(new).reels
    counts = {name: {x.symbol: x.counts for x in own.symbols} for name, own in sets.items()}
    assert counts == {"base": {"A": (1, 1), "K": (2, 2)}, "free": {"A": (1, 2), "K": (1, 0)}}


@pytest.mark.parametrize(("blank", "is_in_a_file"), [("-", True), ("=1+1", False)])
def test_strips_that_a_file_could_get_wrong(blank, is_in_a_file, tmp_path):
    """Every reel ends in a run of blanks, which could be padding. A spreadsheet would run the second."""
    reels = [[*strip, blank, blank, blank] for strip in MACHINE["reels"]]
    game = game_of(MACHINE | {"reels": reels}, wagers=SPIN)
    found = oddsmith.design(game, free="base.reels", rtp="30%..36%", out=tmp_path / "new.toml")
    assert found.wager.rtp == figures(read_back(tmp_path / "new.toml"))[0] != figures(game)[0]
    assert oddsmith.analyze(tmp_path / "new.toml").wagers["spin"].rtp == found.wager.rtp
    assert (tmp_path / "new-base.csv").exists() == is_in_a_file


def test_settings_are_saved_with_strips_that_came_from_a_param(tmp_path):
    game = game_of(MACHINE | {"reels": "strips"}, params={"strips": MACHINE["reels"]}, wagers=SPIN)
    loaded = oddsmith.load(game, **{"base.pays.A.3": 60})
    found = oddsmith.design(loaded, free="base.reels", rtp="70%..72%", out=tmp_path / "new.toml")
    written = read_back(tmp_path / "new.toml")
    assert (written["equipment"]["base"]["pays"]["A"], figures(written)[0]) == ({"3": 60}, found.wager.rtp)


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--free base.reels", "nothing to aim at"),
        ("--free base.reels,base.pays --rtp 95%", "base.pays cannot be free together with strips"),
        ("--free base.reels --rtp 95% --step 5", "--step is for pays"),
        ("--free base.pays --rtp 95% --apart S=3", "--apart is for strips"),
        ("--free base.reels --apart X=3", 'no "X"'),
        ("--free base.reels --apart S", "a symbol and a number"),
        ("--free base.reels --stack W=0", "stack for W"),
        ("--free base.reels --stack W=2 --stack W=3", "given twice"),
        ("--free base.reels --stack W=1000000", "reel 2"),
        ("--free base.reels --aim hit_frequency", "not a figure and its range"),
        ("--free base.reels --aim hit_frequency>=0.3", "not a figure and its range"),
        ("--free base.reels --aim hit_frequency=30..32", "Write 30%"),
        ("--free base.reels --aim hit_frequency=32%..30%", "empty"),
        ("--free base.reels --aim hit_frequncy=30%", 'Did you mean "hit_frequency"'),
        ("--free base.reels --aim parts.free.rtp=30%", 'no figure "free"'),
        ("--free base.reels --aim rtp=90% --rtp 95%", "two ranges"),
        ("--free base.reels --rtp 95% --seed x", "seed"),
        ("--free base.pays --aim hit_frequency=1%..2%", "To change the strips"),
    ],
)
def test_refusals(run, arguments, words):
    result = run("design", "game.toml", *arguments.split(), game=tomlkit.dumps(GAME))
    assert (result.status, result.out, words in result.err) == (2, "", True), result.err


# Pays


def pays_of(found):
    return {symbol: dict(own) for symbol, own in found.params["base"]["pays"].items()}


@pytest.mark.parametrize("share", [F(55, 100), F(80, 100), F(130, 100)])
def test_pays_stay_paid_in_order_and_round(share):
    """The nearest table of all would pay 37 for three A at 80% of the return, and nothing at 55%."""
    rtp, hits = figures(GAME)
    found = oddsmith.design(GAME, free="base.pays", rtp=(rtp * share, rtp * share + F(1, 100)))
    pays = pays_of(found)
    assert figures(game_of(MACHINE | {"pays": pays}, wagers=SPIN)) == (found.wager.rtp, hits)
    assert pays["A"][3] > pays["S"][3] > pays["K"][3] > pays["Q"][3] > pays["J"][3]
    assert pays["Q"][3] > pays["Q"][2] > 0
    assert all(pay <= 20 or pay % 5 == 0 for own in pays.values() for pay in own.values())


def test_a_pay_is_deleted_when_asked():
    found = oddsmith.design(GAME, free="base.pays", rtp="90%..95%", require="base.pays.Q.2 == 0")
    assert [change.param for change in found.changes if not change.new] == ["base.pays.Q.2"]


def test_a_return_that_only_a_deletion_gives_is_refused():
    without = MACHINE | {"pays": MACHINE["pays"] | {"Q": {"3": 20}}}
    rtp, _ = figures(game_of(without, wagers=SPIN))
    with pytest.raises(oddsmith.UsageError, match="in the way is the rule that no pay of a slot becomes 0"):
        oddsmith.design(GAME, free="base.pays.Q.2", rtp=(rtp, rtp))


def test_a_symbol_overtakes_another_only_if_it_must():
    rtp, _ = figures(game_of(MACHINE | {"pays": MACHINE["pays"] | {"J": {"3": 30}}}, wagers=SPIN))
    found = oddsmith.design(GAME, free="base.pays.J.3", rtp=(rtp, rtp))
    assert (pays_of(found)["J"], "base.pays.Q.3 is now less than" in found.warnings[0]) == ({3: 30}, True)


def test_pays_under_one_keep_their_step():
    pays = {symbol: {n: F(x, 10) for n, x in own.items()} for symbol, own in MACHINE["pays"].items()}
    found = oddsmith.design(game_of(MACHINE | {"pays": pays}), free="base.pays", rtp="84%..86%")
    assert pays_of(found)["Q"][2] == F(1, 10)


def test_one_value_is_a_narrow_range_on_a_slot():
    (aim,) = oddsmith.design(GAME, free="base.pays", rtp="94%").aims
    assert (aim.low, aim.high, aim.is_met) == (F("0.93995"), F("0.94005"), True)


def test_an_aim_for_pays():
    found = oddsmith.design(GAME, free="base.pays", rtp="94%..96%", aim={"variance": (500, 530)})
    chances = outcomes(game_of(MACHINE | {"pays": pays_of(found)}))
    mean, square = (sum(x**power * p for x, p in chances.items()) for power in (1, 2))
    assert F(94, 100) <= mean / 9 <= F(96, 100)
    assert 500 <= square - mean**2 == found.aims[1].new <= 530


def test_an_aim_for_a_game_without_reels():
    """A prize of p on one face of a die has a variance of 5p²/36: 500 at 60, and 516.8 at 61."""
    found = oddsmith.design("die-stall", free="prize", aim="variance=490..510")
    assert (found.params["prize"], found.aims[0].new) == (60, 500)


def test_each_variant_has_its_own_allowance_for_visiting_stops():
    with metered(oddsmith.Limits()) as meter:
        meter.steps_of_visits = 5
        with meter.anew():
            assert meter.steps_of_visits == 0
            meter.steps_of_visits = meter.limits.steps
        assert meter.steps_of_visits == 5
