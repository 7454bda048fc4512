"""Starting the workbench, and driving it in a real browser. Everything listens on 127.0.0.1 only."""

import http.client
import json
import os
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from types import SimpleNamespace
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUMS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
"""The first is the cheapest, since it builds no window for each test."""
BROWSER = os.environ.get("ODDSMITH_BROWSER") or next(filter(None, map(shutil.which, CHROMIUMS)), None)
IS_FIREFOX = "firefox" in (BROWSER or "")
NEEDS_A_BROWSER = [
    pytest.mark.xdist_group("workbench"),
    pytest.mark.skipif(
        not BROWSER, reason="no browser: install Chromium, or put its path in ODDSMITH_BROWSER"
    ),
]
DOWNLOADS = SimpleNamespace(folder=None)
"""Firefox does not tell Playwright of its downloads, so they are looked for here."""
PATIENCE = 45_000
expect.set_options(timeout=PATIENCE)

STALL = """\
name = "Mine"  # a comment
round = "face = roll(d6)"
require = ["prize < 100"]
params = { prize = 3 }

[wagers.six]
pays = [{ when = "face == 6", prize = "prize" }]
"""
"""The RTP is prize / 6."""
SLOT = """\
name = "Tiny slot"
round = "win = spin(base).win"
wagers.spin.pays = [{ when = "win > 0", prize = "win" }]

[equipment.base]
reels = "reels.csv"
rows = 1
lines = [[1, 1]]
pays = { A = { 2 = 3 }, K = { 2 = 1 } }
"""
EVEN_STRIPS, RICH_STRIPS = "A,A\nK,K\n", "A,A\nK,K\nA,A\nA,A\n"
"""The RTPs are (3 + 1) / 4 = 100%, and (27 + 1) / 16 = 175%."""
ONE_SCREEN = """\
round = '''
screen = spin(base)
wild = where(screen, "<b>")
if expands:
    screen = put(screen, fill, column(screen, wild))
win = screen.win
'''
params = { expands = true, fill = "<b>" }
wagers.spin = { stake = 2, pays = [{ prize = "win" }], parts = { never = "0" } }

[equipment.base]
reels = [["A", "K"], ["<b>", "x"]]
weights = [[1, 0], [1, 0]]
rows = 2
lines = [[1, 1], [2, 2]]
wild = { "<b>" = 2 }
pays = { A = { 2 = 5 }, K = { 2 = 3 } }
"""
"""Its weights leave it one screen, whose wild is named like a tag of HTML."""
HUGE = """\
round = '''
x = 1
for i in range(999):
    x = (x * x + roll(d20)) % 10007
'''
wagers.low.pays = [{ when = "x < 5000", odds = "1 to 1" }]
"""


@contextmanager
def served(folder, *options, port=0):
    """`oddsmith serve`. It must stop cleanly, and have had nothing to complain of."""
    command = [sys.executable, "-m", "oddsmith", "serve", "--port", str(port), "--no-browser", *options]
    with (
        (complaints := folder.parent / f"errors-{time.monotonic_ns()}.txt").open("w") as errors,
        subprocess.Popen(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=errors, encoding="utf-8"
        ) as server,
    ):
        try:
            address = server.stdout.readline().split()[-1]
            join = server.stdout.readline().split()[-1] if "--class" in options else None
            port = urlsplit(address).port
            origin = f"http://127.0.0.1:{port}"
            yield SimpleNamespace(
                address=address, join=join, port=port, origin=origin, folder=folder, pid=server.pid
            )
        finally:
            server.send_signal(signal.SIGTERM if sys.platform == "win32" else signal.SIGINT)
            server.communicate()
    assert complaints.read_text() in ("Stopped.\n", "")


def asked(address, question, visitor="", **arguments):
    """The status and the answer, for someone who was given `address`."""
    parts = urlsplit(address)
    [secret] = parse_qs(parts.query).get("token", [""])
    connection = http.client.HTTPConnection(parts.netloc, timeout=60)
    try:
        headers = {"Authorization": f"Bearer {secret}", "Oddsmith-Visitor": visitor}
        connection.request("POST", f"/api/{question}", json.dumps(arguments), headers)
        with connection.getresponse() as response:
            return response.status, json.load(response)
    finally:
        connection.close()


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with sync_playwright() as playwright:
        if IS_FIREFOX:
            DOWNLOADS.folder = tmp_path_factory.mktemp("downloads")
            yield playwright.firefox.launch(
                channel="moz-firefox",
                executable_path=BROWSER,
                downloads_path=DOWNLOADS.folder,
                # Playwright loses track of a page that Back brings out of the browser's memory.
                firefox_user_prefs={"browser.sessionhistory.max_total_viewers": 0},
            )
        else:
            yield playwright.chromium.launch(executable_path=BROWSER, args=["--enable-unsafe-swiftshader"])


@pytest.fixture
def arrive(browser):
    """Opens an address in a browser of its own. No page may fail in its script, or reach another machine."""
    faults, contexts = [], []

    def note_if_foreign(request):
        if not request.url.startswith(("http://127.0.0.1:", "data:", "blob:")):
            faults.append(request.url)

    def arrive(address, width=1280):
        contexts.append(context := browser.new_context(viewport={"width": width, "height": 900}))
        context.set_default_timeout(PATIENCE)
        context.on("request", note_if_foreign)
        context.on("weberror", lambda failure: faults.append(failure.error))
        (page := context.new_page()).goto(address)
        page.wait_for_url(lambda url: "token" not in url, wait_until="commit")
        return page

    yield arrive
    for context in contexts:
        context.close()
    assert not faults, faults


@pytest.fixture
def visit(arrive, workbench):
    """Opens one of the owner's pages, in a new tab of one browser."""
    tabs = []

    def visit(path="/"):
        if tabs:
            (page := tabs[0].context.new_page()).goto(workbench.origin + path)
        else:
            page = arrive(workbench.address.replace("/class?", f"{path}?"))
        tabs.append(page)
        return page

    return visit


def soon(condition):
    deadline = time.monotonic() + PATIENCE / 1000
    while not (holds := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return holds


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def box(page, label):
    return page.get_by_role("textbox", name=label, exact=True)


def verdict(page):
    return expect(page.locator(".verdict > p:visible"))


def banner(page):
    return expect(page.locator(".banner"))


def saving(page):
    return expect(page.locator(".saving > [role=status]"))


def calm(page):
    expect(page.locator("[data-state=busy]")).to_have_count(0)


def rewrite(page, text):
    press(page, "Game file", "tab")
    box(page, "Game file").fill(text)


def save_as(page, name):
    press(page, "Save as…")
    box(page, "File name").fill(name)
    page.keyboard.press("Enter")


def choose_files(page, button, *files):
    with page.expect_file_chooser() as chooser:
        press(page, button)
    chooser.value.set_files(files)


def downloaded(page, button):
    if IS_FIREFOX:
        press(page, button)
        [file] = soon(
            lambda: [x for x in DOWNLOADS.folder.iterdir() if x.suffix != ".part" and x.stat().st_size]
        )
        content = file.read_bytes()
        file.unlink()
        return file.name, content
    with page.expect_download() as download:
        press(page, button)
    return download.value.suggested_filename, download.value.path().read_bytes()


def cells(page, first):
    row = page.locator("tr:visible").filter(has=page.get_by_role("cell", name=first, exact=True))
    return row.first.get_by_role("cell")


def lines(page):
    """The traces of the chart in view."""
    return page.locator(".js-plotly-plot:visible").first.evaluate("plot => plot.data")
