"""How soon a page follows a moved control, for one user and for a class, and the memory that it takes."""

import http.client
import json
import os
import random
import shutil
import statistics
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from functools import partial
from urllib.parse import urlsplit

import psutil
from starting import ODDSMITH, cold

HEADING = ["Game", "Page", "Cold analyze", "Share", "Allowed"]
CLASSICS = ["die-stall", "dice-product", "chuck-a-luck", "buffalo-insurance", "five-coins", "coin-toss"]
OTHERS = ["craps", "baccarat", "roulette", "night-sky"]
MOST_SHARE, MOST_MEGABYTES = 1 / 3, 1_000
CLASS_HEADING = [
    "Pupils' tab",
    "Moves",
    "Median",
    "Nine in ten",
    "Cold analyze",
    "Starts",
    "Allowed",
    "Peak memory",
    "Median replay",
]
PUPILS, MOVES_EACH, SECONDS_BETWEEN_MOVES = 30, 15, 2
MOST_STARTS, MOST_MEGABYTES_FOR_A_CLASS = 3, 1_500

CALM = "!document.querySelector('[data-state=busy]')"
MOVE = """async () => {
    const plot = document.querySelector('.js-plotly-plot'), sheet = document.querySelector('.outputs .sheet');
    const before = sheet.textContent, drawn = new Promise(done => plot.once('plotly_afterplot', done));
    const slider = [...document.querySelectorAll('[type=range]')].at(-1), start = performance.now();
    slider.stepUp();
    slider.dispatchEvent(new Event('input'));
    await Promise.race([drawn, new Promise((_, fail) => setTimeout(fail, 30000, 'no chart was drawn'))]);
    await new Promise(requestAnimationFrame);
    if (sheet.textContent === before) throw new Error('the working did not change');
    return (performance.now() - start) / 1000;
}"""
"""From the move to the frame that shows the new chart, which is the last thing to come."""
MOST_MOVES = 7
"""The shortest slider has this many steps left."""


@contextmanager
def served():
    """The server's process, the owner's address and the pupils'."""
    command = [*ODDSMITH, "serve", "--port", "0", "--no-browser", "--class", "--host", "127.0.0.1"]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, encoding="utf-8") as server,
    ):
        try:
            yield psutil.Process(server.pid), *(server.stdout.readline().split()[-1] for _ in range(2))
        finally:
            server.terminate()


@contextmanager
def browsing(address):
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        browser = os.environ.get("ODDSMITH_BROWSER") or shutil.which("chromium")
        tabs = playwright.chromium.launch(executable_path=browser).new_context(base_url=address)
        tabs.set_default_timeout(120_000)
        (page := tabs.new_page()).goto(address)
        page.wait_for_url(lambda url: "token" not in url)  # The secret is stored by then.
        page.close()
        yield tabs


def opened(tabs, game):
    (page := tabs.new_page()).goto(f"/games/{game}")
    page.locator(".js-plotly-plot .main-svg").first.wait_for()
    return page


def follow(tabs, game, repeats):
    """A row of the table, and whether all is well. Each move is to a value that has not been seen."""
    page, moves = opened(tabs, game), min(repeats, MOST_MOVES)
    runs = [(cold([*ODDSMITH, "analyze", game]), page.evaluate(MOVE)) for _ in range(moves)]
    page.close()
    plain, ours = map(statistics.median, zip(*runs, strict=True))
    is_quick = ours < MOST_SHARE * plain
    cells = [game, f"{ours * 1000:,.0f} ms", f"{plain * 1000:,.0f} ms", f"{ours / plain:.2f}"]
    return [*cells, f"{MOST_SHARE:.2f}" + ("" if is_quick else " TOO SLOW")], is_quick


def megabytes(server):
    """Of the server and its workers. Where the system can say, pages that they share count once."""
    total = 0
    for process in [server, *server.children(recursive=True)]:
        with suppress(psutil.Error):
            memory = process.memory_full_info()
            total += getattr(memory, "pss", memory.rss)
    return total / 2**20


def ten_tabs(server, tabs, *_):
    """All the tabs play 1,000 rounds at once, and then all forecast."""
    pages, peak = [opened(tabs, game) for game in [*CLASSICS, *OTHERS]], 0
    for steps in ([("tab", "Play"), ("button", "Play 1,000 rounds")], [("tab", "Many rounds")]):
        for role, name in steps:
            for page in pages:
                page.get_by_role(role, name=name, exact=True).dispatch_event("click")
                peak = max(peak, megabytes(server))
        time.sleep(0.5)
        while not all(page.evaluate(CALM) for page in pages):
            peak = max(peak, megabytes(server))
    fits = peak < MOST_MEGABYTES
    return ["10", f"{peak:.0f} MB" + ("" if fits else " TOO LARGE"), f"{megabytes(server):.0f} MB"], fits


def pupil(join, tab, number):
    """The seconds that each answer took. A pupil asks what a lesson's page asks, but draws nothing.

    On One round, an answer is the verdict, its working and its chart. On Play it is the verdict, while the
    pupil's 1,000 rounds are played again under the new rules, one replay at a time.
    """
    address, chance, waits, replays = urlsplit(join), random.Random(number), [], []
    headers = {"Authorization": f"Bearer {address.query.split('=')[1]}", "Oddsmith-Visitor": str(number)}

    def ask(question, **details):
        with closing(http.client.HTTPConnection(address.netloc, timeout=120)) as connection:
            connection.request("POST", f"/api/{question}", json.dumps(details), headers)
            answer = json.load(response := connection.getresponse())
        assert response.status == 200, answer
        return answer

    puzzle = ask("puzzle", lesson=CLASSICS[number % len(CLASSICS)])
    source, look = puzzle["source"], {"width": 340, "dark": False}
    outline = ask("outline", source=source, changes={})
    wager, control = puzzle["wager"] or outline["game"]["wagers"][0][0], outline["controls"][0]
    table, replaying = {"seed": number, "rounds": 1_000, "players": puzzle["players"]}, ThreadPoolExecutor(1)

    def replay(game, due):
        ask("played", **game, wager=wager, table=table, chart="paths", look=look)
        return time.monotonic() - due

    yield
    first = time.monotonic() + chance.uniform(0, SECONDS_BETWEEN_MOVES)
    for move in range(MOVES_EACH):
        time.sleep(max((due := first + move * SECONDS_BETWEEN_MOVES) - time.monotonic(), 0))
        changes = {control["name"]: moved(control, chance)}
        game = {"source": source | {"text": ask("outline", source=source, changes=changes)["text"]}}
        if tab == "Play" and all(each.done() for each in replays):
            replays.append(replaying.submit(replay, game, due))
        ask("working", **game, wager=puzzle["wager"])
        if tab == "One round":
            ask("chances", **game, wager=puzzle["wager"], chart="exactly", look=look)
        waits.append(time.monotonic() - due)
    yield waits, [each.result() for each in replays]


def moved(control, chance):
    """Some place on its slider, but not the first."""
    low, high, step = control["slider"]["range"]
    return f"{low + step * chance.randint(1, round((high - low) / step)):.6g}"


def a_class(server, join, tab, repeats):
    """A move is timed from when it was due, so a pupil who falls behind is not let off."""
    plain = statistics.median(cold([*ODDSMITH, "analyze", CLASSICS[0]]) for _ in range(repeats))
    pupils, peak = [pupil(join, tab, number) for number in range(PUPILS)], 0
    with ThreadPoolExecutor(PUPILS) as phones:
        list(phones.map(next, pupils))
        moving = [phones.submit(next, each) for each in pupils]
        while not all(each.done() for each in moving):
            peak = max(peak, megabytes(server))
            time.sleep(0.5)
    waits, replays = ([wait for each in moving for wait in each.result()[kind]] for kind in (0, 1))
    most = statistics.quantiles(waits, n=10)[-1]
    is_well = most < MOST_STARTS * plain and peak < MOST_MEGABYTES_FOR_A_CLASS
    times = [f"{seconds * 1000:,.0f} ms" for seconds in (statistics.median(waits), most, plain)]
    allowed = f"{MOST_STARTS}" + ("" if is_well else " MISSED")
    replayed = f"{statistics.median(replays):.1f} s" if replays else ""
    return [tab, str(len(waits)), *times, f"{most / plain:.2f}", allowed, f"{peak:.0f} MB", replayed], is_well


def measure(table, repeats):
    with served() as (server, address, _), browsing(address) as tabs:
        is_quick = table(HEADING, partial(follow, tabs), CLASSICS, repeats)
        fits = table(["Tabs", "Peak memory", "At rest"], partial(ten_tabs, server, tabs), ["ten"], 1)
    with served() as (server, _, join):
        serves = table(CLASS_HEADING, partial(a_class, server, join), ["One round", "Play"], repeats)
    return is_quick and fits and serves
