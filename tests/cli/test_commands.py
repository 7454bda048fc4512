import codecs
import csv
import io
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import oddsmith

COMMAND = [sys.executable, "-m", "oddsmith"]
STALL = """currency = "€"
round = '''
face = roll(d6)
'''
[wagers.six]
pays = [{ when = "face == 6", prize = 5 }]
"""
on_posix = pytest.mark.skipif(os.name != "posix", reason="needs a pseudo-terminal and signals")


@pytest.mark.parametrize(
    ("arguments", "answer"),
    [
        ("die-stall", "Die stall: not fair. The house keeps Rs 1.67 of each Rs 10 (16.67%)."),
        ("die-stall --set prize=60", "Die stall: fair. On average nobody gains."),
        (
            "die-stall --set prize=90 --set price=25/2",
            "Die stall: not fair. The player gains Rs 2.50 on each",
        ),
        ("dice-product", "Odd or even product: not fair. Even is favoured, by 0.5 a round on average."),
        ("dice-product --set odd_points=3", "Odd or even product: fair. Neither Odd nor Even is favoured."),
        ("five-coins", "Five coins: all 8 wagers favour the house."),
        ("five-coins --wager heads", "Five coins: all 6 wagers favour the house."),
        ("dice-sum", "Sum of dice, total: the mean is 7, the median 7 and the standard deviation 2.415."),
    ],
)
def test_the_answer_comes_first(run, arguments, answer):
    result = run("analyze", *arguments.split())
    assert (result.status, result.err) == (0, "")
    assert result.out.startswith(answer)


def test_many_wagers_get_one_table(run):
    lines = [" ".join(line.split()) for line in run("analyze", "five-coins").out.splitlines()]
    assert "More heads than tails 2 of 6 15 of 32 46.88% −0.0625 6.25% 1.133 to 1 (17 to 15)" in lines


def test_friends_are_named_in_a_summary(run):
    game = """
        round = "x = roll(d6)"
        [wagers.under]
        stake = 0
        sides = ["Ann", "Bob"]
        each = { n = [1.5, 2.5, 3.5, 4.5] }
        pays = [{ when = "x < n", net = 1 }, { net = -1 }]
    """
    out = run("analyze", "game.toml", game=game).out
    assert out.startswith("game: of 4 wagers, 2 favour Bob, 1 is fair and 1 favours Ann.")
    assert "under_1.5" in out


def test_a_measure_gets_bars(run):
    lines = [" ".join(line.split()) for line in run("dice", "2d6").out.splitlines()]
    assert f"4 3 8.33% 91.67% 16.67% {'█' * 12}" in lines


def test_json_is_the_python_result(run):
    assert json.loads(run("analyze", "keno", "--json").out) == oddsmith.analyze("keno").to_dict()


def test_csv(run):
    rows = list(csv.DictReader(io.StringIO(run("analyze", "die-stall", "--csv", "distribution").out)))
    assert [(row["wager"], row["net"], row["ways"]) for row in rows] == [
        ("six", "-10", "5"),
        ("six", "40", "1"),
    ]


def test_text_stays_text(run):
    game = 'name = "[red]\\u001b[2J"\n[wagers.w]\npays = [{ label = "=1+1", net = 1 }]'
    assert run("analyze", "game.toml", game=game).out.startswith("[red]?[2J: ")
    assert ",'=1+1," in run("analyze", "game.toml", "--csv", "pays").out


def test_warnings_go_to_standard_error(run):
    result = run(
        "analyze", "game.toml", "--json", game=STALL.replace("== 6", "== lucky") + "[params]\nlucky = 7"
    )
    assert result.err.startswith("warning: game.toml:6: this rule can never apply")
    assert json.loads(result.out)["wagers"]["six"]["rtp"] == 0


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ("analyse die-stall", "analyze"),
        ("analyze", "--help"),
        ("analyze die-stall --bogus", "bogus"),
        ("analyze die-stal", 'Did you mean "die-stall"?'),
        ("analyze die-stall --set prise=1", 'Did you mean "pri'),
        ("analyze die-stall --set prize", "name=value"),
        ("analyze die-stall --set prize=lots", '"lots" is used as a number'),
        ("analyze plinko --set bins.99=1", "count from 0"),
        ("analyze die-stall --wager sux", 'Did you mean "six"?'),
        ("analyze die-stall --out-of 2.5", "whole"),
        ("analyze die-stall --csv payz", "The tables are"),
        ("analyze die-stall --csv pays --json", "together"),
        ("analyze die-stall --limit state=5", 'Did you mean "states"?'),
        ("analyze dice-sum --set dice=1000000000000", "limit"),
        ("analyze die-stall --limit nesting=1e9", "from 1 to 1,000"),
        ("analyze .", "folder"),
        ("dice d6 --out .", "not an ordinary file"),
        ("dice", "no dice"),
        ("dice d6 --out missing/dice.toml", "cannot write"),
        ("new a.toml --like nothing", "no file or bundled game"),
    ],
)
def test_a_bad_request(run, arguments, complaint):
    result = run(*arguments.split())
    assert (result.status, result.out) == (2, "")
    assert complaint in result.err


@pytest.mark.parametrize("saved", [STALL.encode("utf-8-sig"), STALL.replace("\n", "\r\n").encode()])
def test_a_file_from_windows_reads_the_same(run, saved):
    clean = run("analyze", "game.toml", game=STALL)
    Path("game.toml").write_bytes(saved)
    assert (run("analyze", "game.toml"), clean.status) == (clean, 0)


@pytest.mark.parametrize(
    "saved", [STALL.encode("cp1252"), codecs.BOM_UTF16_LE + STALL.encode("utf-16-le"), b"a\0=\0001\0"]
)
def test_another_encoding_is_named(run, saved):
    Path("game.toml").write_bytes(saved)
    result = run("analyze", "game.toml")
    assert (result.status, result.err[:12], "UTF-8" in result.err) == (2, "game.toml:1:", True)


def test_new_copies_a_game_and_never_overwrites(run):
    assert run("new", "mine.toml", "--like", "die-stall").status == 0
    assert run("analyze", "mine.toml").out == run("analyze", "die-stall").out
    assert run("new", "mine.toml", "--like", "keno").status == 2
    assert oddsmith.load("mine.toml").name == "Die stall"
    assert [path.name for path in Path().iterdir()] == ["mine.toml"]


def test_a_failed_write_leaves_the_old_file(run, monkeypatch):
    def full(_):
        raise OSError(28, "No space left on device")

    Path("dice.toml").write_text("old")
    monkeypatch.setattr(os, "fsync", full)
    assert "No space left" in run("dice", "d6", "--out", "dice.toml", "--force").err
    assert [(path.name, path.read_text()) for path in Path().iterdir()] == [("dice.toml", "old")]


def test_games(run):
    assert [game["name"] for game in json.loads(run("games", "--json").out)["games"]] == list(
        oddsmith.games()
    )
    assert "die-stall" in run("games").out


def test_output_is_utf_8_whatever_the_locale():
    environment = os.environ | {"PYTHONIOENCODING": "ascii"}
    done = subprocess.run(
        [*COMMAND, "analyze", "coin-toss"], capture_output=True, env=environment, check=True
    )
    assert "−€0.40".encode() in done.stdout
    assert b"?" not in done.stdout


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_under_the_answer_or_the_message():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([*COMMAND, "dice", "d6"], stdout=full, stderr=subprocess.PIPE)
        assert (done.returncode, done.stderr) == (2, b"cannot print the answer: No space left on device\n")
        assert subprocess.run([*COMMAND, "dice", "d0"], stderr=full).returncode == 2


@on_posix
def test_streams_that_are_closed_from_the_start():
    assert subprocess.run([*COMMAND, "dice", "d6"], preexec_fn=lambda: os.closerange(1, 3)).returncode == 0


@on_posix
def test_a_closed_pipe_is_not_an_error_message():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "dice", "300d6", "--json"], **pipes) as process:
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@on_posix
def test_long_work_shows_progress_and_stops_cleanly():
    ours, theirs = os.openpty()
    with subprocess.Popen(
        [*COMMAND, "dice", "400d100kh200"],
        stderr=theirs,
        env=os.environ | {"TERM": "xterm"},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        os.close(theirs)
        seen = b""
        while b"Ctrl-C stops" not in seen:
            seen += os.read(ours, 1000)
        process.send_signal(signal.SIGINT)
        while b"Stopped." not in seen:
            seen += os.read(ours, 1000)
        assert (process.wait(), b"Traceback" in seen) == (130, False)
    os.close(ours)
