"""How soon a page follows a moved control, against a cold `analyze`, and the memory that ten tabs take."""

import os
import shutil
import statistics
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from functools import partial

import psutil
from starting import ODDSMITH, cold

HEADING = ["Game", "Page", "Cold analyze", "Share", "Allowed"]
CLASSICS = ["die-stall", "dice-product", "chuck-a-luck", "buffalo-insurance", "five-coins", "coin-toss"]
OTHERS = ["craps", "baccarat", "roulette", "night-sky"]
MOST_SHARE, MOST_MEGABYTES = 1 / 3, 1_000

CALM = "!document.querySelector('[data-state=busy]')"
MOVE = """async key => {
    const plot = document.querySelector('.js-plotly-plot'), sheet = document.querySelector('.outputs .sheet');
    const before = sheet.textContent, drawn = new Promise(done => plot.once('plotly_afterplot', done));
    const slider = [...document.querySelectorAll('[role=slider]')].at(-1), start = performance.now();
    for (const kind of ['keydown', 'keyup'])
        slider.dispatchEvent(new KeyboardEvent(kind, {keyCode: key, bubbles: true}));
    await Promise.race([drawn, new Promise((_, fail) => setTimeout(fail, 30000, 'no chart was drawn'))]);
    await new Promise(requestAnimationFrame);
    if (sheet.textContent === before) throw new Error('the working did not change');
    return (performance.now() - start) / 1000;
}"""
"""From the key to the frame that shows the new chart, which is the last thing to come."""
RIGHT = 39
MOST_MOVES = 7
"""The shortest slider has this many steps left."""


@contextmanager
def served():
    from playwright.sync_api import sync_playwright

    command = [*ODDSMITH, "serve", "--port", "0", "--no-browser"]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server,
        sync_playwright() as playwright,
    ):
        try:
            address = server.stdout.readline().split()[-1]
            browser = os.environ.get("ODDSMITH_BROWSER") or shutil.which("chromium")
            tabs = playwright.chromium.launch(executable_path=browser).new_context(base_url=address)
            tabs.set_default_timeout(120_000)
            yield psutil.Process(server.pid), tabs
        finally:
            server.terminate()


def opened(tabs, game):
    (page := tabs.new_page()).goto(f"/games/{game}")
    page.locator(".js-plotly-plot .main-svg").first.wait_for()
    return page


def follow(tabs, game, repeats):
    """A row of the table, and whether all is well. Each move is to a value that has not been seen."""
    page, moves = opened(tabs, game), min(repeats, MOST_MOVES)
    runs = [(cold([*ODDSMITH, "analyze", game]), page.evaluate(MOVE, RIGHT)) for _ in range(moves)]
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


def measure(table, repeats):
    with served() as (server, tabs):
        is_quick = table(HEADING, partial(follow, tabs), CLASSICS, repeats)
        fits = table(["Tabs", "Peak memory", "At rest"], partial(ten_tabs, server, tabs), ["ten"], 1)
        return is_quick and fits
