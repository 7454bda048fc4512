"""What the workbench does that needs no browser."""

import asyncio
import http.client
import importlib.util
import os
import socket
import time
from fractions import Fraction
from urllib.parse import urlsplit

import pytest

import oddsmith
from oddsmith import catalog
from oddsmith.web.wording import for_a_page
from oddsmith.web.work import questions
from oddsmith.web.work.crew import _PRELOADED, QUICK_AT_ONCE, SLOW_AT_ONCE, Crew, RefusedError
from oddsmith.web.work.knobs import knobs_of, prices_first
from oddsmith.web.work.shelf import Shelf
from oddsmith.web.work.sources import Source, loaded, outline

pytestmark = pytest.mark.xdist_group("workbench")

SOCKET = "/_nicegui_ws/socket.io/?EIO=4&transport=websocket"
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
}


def answer(workbench, path, headers):
    connection = http.client.HTTPConnection(urlsplit(workbench.address).netloc, timeout=60)
    try:
        connection.request("GET", path, headers=headers)
        with connection.getresponse() as response:
            return response
    finally:
        connection.close()


def bundled(name):
    path = catalog.bundled()[name]
    return Source(path.name, path.read_text("utf-8"), path.parent, oddsmith.Limits())


@pytest.mark.parametrize(
    "foreign",
    [
        {"Host": "example.org"},
        {"Host": "127.0.0.1.example.org"},
        {"Origin": "https://example.org"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ],
    ids=str,
)
def test_requests_from_elsewhere_are_refused(workbench, foreign):
    assert answer(workbench, "/", foreign).status == 403
    assert answer(workbench, SOCKET, UPGRADE | foreign).status == 403


def test_its_own_requests_are_answered(workbench):
    page = answer(workbench, "/", {})
    assert page.status == 200
    assert "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
    assert answer(workbench, SOCKET, UPGRADE | {"Origin": workbench.address.rstrip("/")}).status == 101


def test_a_busy_port(run):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = run("serve", "--port", port := str(taken.getsockname()[1]))
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert f"port {port} is busy" in result.err


def test_a_missing_extra(run, monkeypatch):
    monkeypatch.setattr("oddsmith.web.server.find_spec", lambda _: None)
    result = run("serve")
    assert (result.status, result.err.count("\n")) == (2, 1)
    assert 'pip install ".[web]"' in result.err


def with_a_crew(work):
    try:
        asyncio.run(asyncio.wait_for(work(crew := Crew(quick_seconds=0.1)), 120))
    finally:
        crew.dismiss()


def test_slow_jobs_hold_up_no_quick_one_and_a_lost_worker_is_told_of():
    async def work(crew):
        slow = [asyncio.create_task(crew.run(time.sleep, 600)) for _ in range(QUICK_AT_ONCE)]
        await asyncio.sleep(0)
        assert await crew.run(pow, 2, 5) == 32
        assert not any(task.done() for task in slow)
        with pytest.raises(RefusedError, match="without an answer"):
            await crew.run(os._exit, 1)

    with_a_crew(work)


def test_only_so_many_slow_jobs_have_a_worker_and_the_rest_wait():
    async def work(crew):
        slow = [asyncio.create_task(crew.run(time.sleep, 600)) for _ in range(SLOW_AT_ONCE)]
        while not crew._slow_turns.locked():
            await asyncio.sleep(0.02)
        last = asyncio.create_task(crew.run(time.sleep, 0.3))
        await asyncio.wait([last], timeout=0.6)
        while len(crew._everyone) > SLOW_AT_ONCE:
            await asyncio.sleep(0.02)
        assert not last.done()
        slow[0].cancel()
        await last

    with_a_crew(work)


@pytest.mark.parametrize(
    ("advice", "on_a_page"),
    [
        ("Give one, as in --bankroll 100.", "Give one in the box for the bankroll, such as 100."),
        ("It is used by a. Choose with --wager.", "It is used by a. Choose in the list of wagers."),
        ("It is 0.5. Start from --set prizes.1=X. Or stop.", "It is 0.5. Or stop."),
        ("For example: --vary dice=1..6 or --vary lose=0.1,0.5.", "For example: 1..6 or 0.1,0.5."),
        (
            "To raise the limit, use --limit steps=N, or Limits(steps=N) in Python.",
            "To raise the limit, start the workbench with --limit steps=N.",
        ),
    ],
)
def test_advice_is_about_the_page_not_the_command_line(advice, on_a_page):
    assert for_a_page(advice) == on_a_page


def test_a_pay_is_offered_first_to_make_a_game_fair():
    source = bundled("chuck-a-luck")
    assert questions.fair(source, None, prices_first(knobs_of(loaded(source)))[0].name)[0] == Fraction(92, 75)


def test_the_table_tells_of_no_flat_stake_when_all_is_staked():
    [counts] = questions.played(bundled("coin-toss"), None, 10, 1, 1, "paths").sheet
    assert [row[0] for row in counts.rows] == ["heads", "tails"]


@pytest.mark.parametrize("name", oddsmith.games())
def test_every_number_has_a_control_that_reaches_it(name):
    def count(value):
        if isinstance(value, dict | tuple):
            return sum(map(count, value.values() if isinstance(value, dict) else value))
        return type(value) in (int, Fraction)

    knobs = knobs_of(game := oddsmith.load(name))
    assert sum(knob.keys[0] in game.params for knob in knobs) == count(game.params)
    assert all(knob.range.low <= knob.value <= knob.range.high and knob.range.step > 0 for knob in knobs)


def test_a_moved_number_is_written_into_the_text():
    source = bundled("night-sky")
    knob = knobs_of(loaded(source))[-1]
    moved = outline(source, {knob.keys: Fraction(1, 3)})
    assert moved.knobs[-1].value == Fraction(1, 3)
    assert (
        sum(a != b for a, b in zip(source.text.split("\n"), moved.source.text.split("\n"), strict=True)) == 1
    )


def test_more_play_leaves_the_past_as_it_was():
    """The table depends on this. Streams come in blocks of 1,024 rounds."""
    before = oddsmith.simulate("craps", wager="pass", rounds=1_030, players=2, seed=7).table("paths")
    after = oddsmith.simulate("craps", wager="pass", rounds=2_100, players=3, seed=7).table("paths")
    assert before == [{name: row[name] for name in before[0]} for row in after[:1_031]]


def test_a_game_with_no_wager_can_be_played():
    reply = questions.played(bundled("dice-sum"), None, 100, 1, 1, "paths")
    assert reply.chart is None
    assert "100 rounds" in reply.sheet[0].text


def test_the_shelf_offers_games_only(tmp_path):
    for name, text in {
        "a.toml": "round = ''",
        "broken.toml": "round =",
        "pyproject.toml": "[project]",
    }.items():
        (tmp_path / name).write_text(text)
    own, _ = Shelf(tmp_path, None, oddsmith.Limits()).cards()
    assert [card.key for card in own] == ["a.toml", "broken.toml"]


@pytest.mark.parametrize("name", ["", "..", "../x", "a/b", "a\\b", "/x", "C:x", "a\0b"])
def test_a_copy_is_saved_only_in_the_folder(tmp_path, name):
    with pytest.raises(oddsmith.UsageError, match="not a plain name"):
        Shelf(tmp_path, None, oddsmith.Limits()).place_for(name)


def test_what_workers_preload_exists():
    """A name that is wrong is passed over in silence, and every worker is slower for it."""
    assert [name for name in _PRELOADED if not importlib.util.find_spec(name)] == []
