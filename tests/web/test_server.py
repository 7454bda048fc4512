"""What the workbench does that needs no browser."""

import asyncio
import base64
import importlib.util
import io
import os
import re
import socket
import stat
import time
import urllib.request
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from fractions import Fraction
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from browsing import EVEN_STRIPS, HUGE, RICH_STRIPS, SLOT, STALL, asked, served, soon
from helpers import LARGE, SMALLER

import oddsmith
from oddsmith import catalog
from oddsmith.limits import metered
from oddsmith.web import fairness, play, questions, server, source, workers
from oddsmith.web.access import OWNER, Access, Visitor
from oddsmith.web.classroom import Classroom, Pool, pooled
from oddsmith.web.controls import controls_of
from oddsmith.web.endpoints import OwnersVisit, Visit
from oddsmith.web.folder import Folder
from oddsmith.web.replies import Look, RefusedError
from oddsmith.web.source import Attachment, HeldGame
from oddsmith.web.turns import Turns

pytestmark = pytest.mark.xdist_group("workbench")

LOOK = Look(600, dark=False)
PUPIL = Visitor("127.0.0.1", "a")


def bundled(name):
    return source.bundled(name, catalog.bundled()[name])


def slot(strips=EVEN_STRIPS, text=SLOT):
    return HeldGame.of("slot.toml", text, {"reels.csv": strips.encode()} if strips else {})


def tables_of(answer):
    return [block["rows"] for block in answer["blocks"] if block["kind"] == "table"]


# Who gets in


@pytest.mark.parametrize("secret", ["", "wrong", "%C3%A9"])
def test_a_stranger_gets_no_answer(workbench, secret):
    names = [*questions.QUESTIONS, *OwnersVisit.ENDPOINTS]
    assert {asked(f"{workbench.origin}/?token={secret}", name)[0] for name in names} == {401}


def test_a_pupil_cannot_list_read_or_write_the_teachers_files(workbench):
    (file := workbench.folder / "kept.toml").write_text(STALL)
    (workbench.folder / "reels.csv").write_text(RICH_STRIPS)
    game = {"name": "kept.toml", "text": SLOT}
    attempt = {
        "folder": str(workbench.folder),
        "key": "kept.toml",
        "name": "kept",
        "source": game,
        "strips": [],
        "version": None,
        "replace": True,
    }
    for name in {*OwnersVisit.ENDPOINTS} - {*Visit.ENDPOINTS} | {"compute", "__init__"}:
        assert (name, asked(workbench.join, name, **attempt)[0]) == (name, 403)
    assert file.read_text() == STALL
    assert "kept.toml" in str(asked(workbench.address, "gallery"))
    told = [asked(workbench.join, name) for name in ("hello", "gallery")]
    assert ("kept.toml" in str(told), str(workbench.folder) in str(told)) == (False, False)
    assert asked(workbench.join, "bundled", key=str(file)) == asked(workbench.join, "shared", key=file.name)
    assert "does not have its file" in asked(workbench.join, "working", source=game, wager=None)[1]["message"]


def test_without_a_class_only_the_owner_gets_in_and_only_from_this_machine(tmp_path):
    import psutil

    with served(tmp_path) as running:
        assert asked(running.address, "hello") == (200, {"has_class": False, "folder": str(tmp_path)})
        assert asked(running.origin, "hello")[0] == 401
        listening = [
            x.laddr.ip for x in psutil.Process(running.pid).net_connections() if x.status == "LISTEN"
        ]
        assert listening == ["127.0.0.1"]
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(running.origin) as page:
            assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
            assert urlsplit(running.address).query.removeprefix("token=") not in page.read().decode()


def test_the_secret_stays_off_the_browsers_command_line(monkeypatch, tmp_path):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    with ExitStack() as held:
        server._open_in_a_browser("http://127.0.0.1:1/?token=hush", held)
        [page] = tmp_path.iterdir()
        assert soon(lambda: opened) == [page.as_uri()]
        assert "token=hush" in page.read_text()
        assert os.name == "nt" or stat.S_IMODE(page.stat().st_mode) == 0o600
    assert not page.exists()


def test_a_request_that_is_malformed_or_too_large_is_refused(workbench):
    assert asked(workbench.join, "working", source=3)[0] == 400
    status, notice = asked(workbench.join, "working", source={"name": "a", "text": "#" * 100_001}, wager=None)
    assert (status, "100,000" in notice["message"]) == (422, True)
    assert (
        asked(workbench.address, "outline", source={"name": "a", "text": "#" * 100_001}, changes={})[0] == 200
    )


def test_a_busy_port(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run("serve", "--port", port := str(taken.getsockname()[1]))
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert f"port {port} is busy" in result.err


def test_a_host_needs_a_class(run):
    assert "Add --class" in run("serve", "--host", "127.0.0.1").err


def test_a_missing_extra(run, monkeypatch):
    monkeypatch.setattr("oddsmith.web.server.find_spec", lambda _: None)
    result = run("serve")
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert 'pip install ".[web]"' in result.err


def test_stopping_in_the_middle_of_a_question_is_quiet(tmp_path):
    (folder := tmp_path / "games").mkdir()
    source = {"name": "huge.toml", "text": HUGE}
    with ThreadPoolExecutor() as pool, served(folder) as running:
        answer = pool.submit(asked, running.address, "working", source=source, wager=None)
        time.sleep(2)
    status, said = answer.result()
    assert (status, "has stopped" in str(said)) == (503, True)


# Sharing the workers


def with_workers(work):
    def run(visitor, function, *arguments):
        return asyncio.create_task(pool.run(partial(function, *arguments), visitor, oddsmith.Limits()))

    try:
        asyncio.run(asyncio.wait_for(work(pool := workers.Workers(0.1, pupil_seconds=3), run), 120))
    finally:
        pool.stop()


def test_slow_jobs_hold_up_no_quick_one_and_a_lost_worker_is_told_of():
    async def work(_, run):
        slow = [run(OWNER, time.sleep, 600) for _ in range(workers.LIGHT_AT_ONCE)]
        assert await run(OWNER, pow, 2, 5) == 32
        assert not any(task.done() for task in slow)
        with pytest.raises(RefusedError, match="without an answer"):
            await run(OWNER, os._exit, 1)

    with_workers(work)


def test_a_pupil_with_many_endless_jobs_holds_up_no_other_and_is_stopped():
    async def work(pool, run):
        await run(OWNER, pow, 2, 5)  # The first worker takes seconds to start.
        endless = [run(PUPIL, time.sleep, 600) for _ in range(20)]
        assert await run(Visitor("127.0.0.1", "b"), pow, 2, 5) == 32
        assert sum(task.done() for task in endless) <= 1
        assert len(pool.running) <= workers.LIGHT_AT_ONCE + workers.SLOW_FOR_PUPILS
        with pytest.raises(RefusedError, match="more than 3 seconds"):
            await endless[0]

    with_workers(work)


def test_turns_go_to_the_owner_and_then_to_whoever_has_had_least():
    async def take(turns, visitor):
        async with turns.taken(visitor):
            order.append(visitor.name)
            await asyncio.sleep(0.01)

    async def work():
        turns, many_names = Turns(1), [Visitor("here", name) for name in "aabc"]
        await asyncio.gather(*(take(turns, each) for each in [*many_names, Visitor("there", "z"), OWNER]))

    order = []
    asyncio.run(work())
    assert order == ["a", "", "z", "b", "c", "a"]


def test_what_workers_preload_exists():
    """A name that is wrong is passed over in silence, and every worker is slower for it."""
    assert [name for name in workers.PRELOADED if not importlib.util.find_spec(name)] == []


# Questions


@pytest.mark.parametrize("name", oddsmith.games())
def test_a_pupil_can_open_every_small_bundled_game_and_each_number_has_a_slider(name):
    def count(value):
        if isinstance(value, dict | tuple):
            return sum(map(count, value.values() if isinstance(value, dict) else value))
        return type(value) in (int, Fraction)

    game = bundled(name)
    with metered(Access(oddsmith.Limits()).limits_for(PUPIL)):
        assert name in {*LARGE, *SMALLER} or questions.working(game, None)["blocks"]
    controls, tables = controls_of(game.document()), game.document().data.get("tables", ())
    params = {name: value for name, value in game.game().params.items() if name not in tables}
    assert sum(control.keys[0] in params for control in controls) == count(params)
    assert all(x.range.low <= x.value <= x.range.high and x.range.step > 0 for x in controls)


def test_a_changed_number_is_written_into_one_line():
    game = bundled("night-sky")
    outline = questions.outline(game, {controls_of(game.document())[-1].name: "1/3"})
    assert outline["controls"][-1]["value"] == "1/3"
    assert sum(a != b for a, b in zip(game.text.split("\n"), outline["text"].split("\n"), strict=True)) == 1


def test_a_pay_that_is_worked_out_from_a_param_goes_on_following_it():
    text = SLOT.replace("2 = 3", '2 = "3 * top"') + "[params]\ntop = 1\n"
    assert questions.outline(slot(text=text), {"top": "2"})["text"] == text.replace("top = 1", "top = 2")


@pytest.mark.parametrize(
    ("name", "wager", "wanted"),
    [
        ("die-stall", None, {"price": "25/3", "prize": "60"}),
        ("chuck-a-luck", None, {"one": "92/75", "two": "47/15", "three": "20"}),  # Each makes up 17 in 216.
        ("coin-toss", None, {"win": "1.4", "lose": "0.5", "heads": "4/9"}),
    ],
)
def test_what_is_offered_to_make_a_game_fair(name, wager, wanted, monkeypatch):
    monkeypatch.setattr(fairness, "_SECONDS", 60)
    assert {
        offer["name"]: offer["value"] for offer in fairness.offers(bundled(name), wager)["offers"]
    } == wanted


def test_neither_the_decks_nor_a_negative_prize_is_offered():
    offers = {wager: fairness.offers(bundled("baccarat"), wager)["offers"] for wager in ("banker", "tie")}
    assert {wager: [x["name"] for x in each] for wager, each in offers.items()} == {
        "banker": [],
        "tie": ["tie_odds"],
    }
    text = STALL.replace("prize = 3", "prize = 9, small = 1").replace("}]", '}, { prize = "small" }]')
    assert fairness.offers(HeldGame.of("a", text, {}), None)["offers"] == [
        {"name": "prize", "value": "1", "about": None, "is_exact": True}  # `small` would be -3/5.
    ]


def test_the_coin_toss_lists_each_players_end_and_says_at_what_stake_it_counts():
    answer, throws = play.played(bundled("coin-toss"), None, play.Sitting(1, 1, 10), "paths", LOOK)
    endings, counts = tables_of(answer)
    heads = int(counts[0][2])
    assert sorted(row[2:] for row in endings) == [("+€5", "€15")] * heads + [("−€4", "€6")] * (10 - heads)
    assert "counted at a stake of €1" in str(answer["blocks"])
    assert (throws.count, throws.total) == (10, Fraction(5 * heads - 4 * (10 - heads), 10))
    (pool := Pool("Coin toss", throws)).add(PUPIL, 1, throws)
    assert "10 rounds, with each net counted at a stake of €1." in pooled(pool, LOOK)["blocks"][0]["text"]


@pytest.mark.parametrize("prize", ["5e306", "1e308"])
def test_a_forecast_past_the_range_of_a_float_gives_no_warning(prize):
    game = HeldGame.of("a", STALL.replace("= 3", f"= {prize}").replace("< 100", "> 0"), {})
    answer = questions.forecast(game, None, {"rounds": "100"}, LOOK)  # A warning would fail the test.
    assert "behind 1 in 82,817,975" in answer["blocks"][0]["text"]  # (5/6)^100


def test_more_play_leaves_the_past_as_it_was():
    """The table depends on this. Streams come in blocks of 1,024 rounds."""
    before = oddsmith.simulate("craps", wager="pass", rounds=1_030, players=2, seed=7).table("paths")
    after = oddsmith.simulate("craps", wager="pass", rounds=2_100, players=3, seed=7).table("paths")
    assert before == [{name: row[name] for name in before[0]} for row in after[:1_031]]


def test_a_game_with_no_wager_can_be_played():
    answer, throws = play.played(bundled("dice-sum"), None, play.Sitting(1, 100, 1), "paths", LOOK)
    assert throws is None
    assert "100 rounds" in answer["blocks"][0]["text"]


# Files


def test_the_folder_offers_games_only(tmp_path):
    texts = {
        "a.toml": "round = ''",
        "broken.toml": "round =",
        "empty.toml": "",
        "pyproject.toml": "[project]",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    assert [card.key for card in Folder(tmp_path).cards()] == ["a.toml", "broken.toml", "empty.toml"]


@pytest.mark.parametrize("name", ["", "..", "../x", "a/b", "a\\b", "/x", "C:x", "a\0b"])
def test_only_the_folder_is_read_or_written(tmp_path, name):
    folder = Folder(tmp_path)
    for attempt in (partial(folder.save_as, name, slot()), partial(folder.read, f"{name}.toml", [])):
        with pytest.raises(oddsmith.UsageError, match="not a plain name"):
            attempt()


def test_a_copy_never_takes_or_silently_replaces_other_strips(tmp_path):
    folder = Folder(tmp_path)
    folder.save_as("slot", slot(RICH_STRIPS))
    with pytest.raises(oddsmith.UsageError, match="would take the one"):
        folder.save_as("slot", slot(None), replace=True)
    assert "slot/reels.csv" in folder.save_as("slot", slot())["question"]
    assert oddsmith.analyze(tmp_path / "slot").wagers["spin"].rtp == Fraction(7, 4)
    folder.save_as("slot", slot(), replace=True)
    assert oddsmith.analyze(tmp_path / "slot").wagers["spin"].rtp == 1


def test_a_slot_with_a_slip_in_its_text_is_saved_with_its_strips(tmp_path):
    Folder(tmp_path).save_as("slot", slot(text=SLOT + "["))
    assert (tmp_path / "slot/reels.csv").read_text() == EVEN_STRIPS


def test_a_read_only_file_is_not_saved_over(tmp_path):
    (file := tmp_path / "a.toml").write_text(STALL)
    file.chmod(0o444)
    with pytest.raises(oddsmith.UsageError, match="read-only"):
        Folder(tmp_path).save("a.toml", slot(), None, replace=True)
    assert list(tmp_path.iterdir()) == [file]


def test_a_zip_of_a_folder_opens_and_one_that_swells_does_not():
    def zipped(files):
        with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in files.items():
                archive.writestr(name, text)
        return [Attachment(name="a.zip", content=base64.b64encode(content.getvalue()))]

    game = source.opened(
        zipped({"a/game.toml": SLOT, "a/reels.csv": EVEN_STRIPS, "__MACOSX/a/._game.toml": ""})
    )
    assert oddsmith.analyze(game.game()).wagers["spin"].rtp == 1
    with pytest.raises(oddsmith.LimitError, match="unzips"):
        source.opened(zipped({"game.toml": " " * 2_000_000}))


def test_a_page_from_another_folder_can_neither_read_nor_save(workbench):
    request = {"folder": "elsewhere", "key": "other.toml", "name": "other", "strips": [], "version": None}
    request |= {"source": {"name": "a", "text": STALL}, "replace": True}
    assert {asked(workbench.address, name, **request)[0] for name in ("read", "save", "save_as")} == {409}
    assert not (workbench.folder / "other.toml").exists()


def test_a_file_past_the_limit_opens_for_shortening(tmp_path):
    (tmp_path / "a.toml").write_text(text := "#" * 1_000_001)
    assert Folder(tmp_path).read("a.toml", [])["source"].text == text


def test_games_of_one_name_are_shared_side_by_side(workbench):
    for title in ("First", "Second", "Second"):
        asked(workbench.address, "share", draft=title, title=title, source={"name": "a.toml", "text": STALL})
    titles = [card["title"] for card in asked(workbench.join, "gallery")[1]["shared"]]
    assert (titles.count("First"), titles.count("Second")) == (1, 1)


def test_what_the_teacher_clears_stays_cleared():
    room, game = Classroom("link"), bundled("die-stall")
    room.give_out("Die stall", game)
    for rounds in (100, 101):
        room.start_afresh()
        room.guess(PUPIL, "die-stall", 0, is_new=False)
        room.pool(PUPIL, game, 1, play.Throws("six", "six", "", rounds, Fraction(0), None))
    assert (room.to_json()["guesses"], room.to_json()["pools"][0]["count"]) == ({}, 1)


@pytest.mark.parametrize(
    "more",
    [
        "wagers.high.pays = [{ when = 'x > 50', prize = 2 }]",
        "wagers.high.pays = [{ prize = 'x' }]\nwagers.low.pays = [{ prize = '1' }]\nplay.bankroll = 5",
        "measures.x = 'x'",
    ],
)
def test_a_game_that_is_too_large_to_count_is_played(more):
    game = HeldGame(name="big.toml", text=f"round = 'x = roll(d100)'\n{more}")
    with metered(oddsmith.Limits(states=20)):
        answer = questions.working(game, None)
    assert answer["is_sampled"]
    assert "too large to count, so it was played 200,000 times" in (said := answer["blocks"][0]["text"])
    assert ("RTP" in said) == ("wagers" in more)


def test_a_sampled_rtp_allows_for_a_jackpot_that_never_came_up():
    """Half of the rounds return 2, and one in 10^8 returns about 10^7 more, so the RTP is about 110%."""
    text = """
round = "x, lucky = roll(d100), chance(1 / 10**8)"
wagers.high.pays = [{ when = "lucky", prize = 10_000_001 }, { when = "x > 50", prize = 2 }]
"""
    with metered(oddsmith.Limits(states=20)):
        answer = questions.working(HeldGame(name="big.toml", text=text), None)
    low, high = re.search(r"([\d.]+)% to ([\d,.]+)%", answer["blocks"][0]["text"]).groups()
    assert answer["is_sampled"]
    assert float(low) < 110 < float(high.replace(",", ""))
