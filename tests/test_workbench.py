"""The workbench, driven in a real browser."""

import os
import re
import shutil
import time
import tomllib
from contextlib import suppress

import psutil
import pytest
from playwright.sync_api import expect, sync_playwright

BROWSERS = ("chromium", "chromium-browser", "google-chrome")
BROWSER = os.environ.get("ODDSMITH_BROWSER") or next(filter(None, map(shutil.which, BROWSERS)), None)
pytestmark = [
    pytest.mark.xdist_group("workbench"),
    pytest.mark.skipif(
        not BROWSER, reason="no browser: install Chromium, or put its path in ODDSMITH_BROWSER"
    ),
]
PATIENCE = 45_000
expect.set_options(timeout=PATIENCE)

STALL = """\
name = "Mine"  # a comment
round = "face = roll(d6)"
params = { prize = 3 }

[wagers.six]
pays = [{ when = "face == 6", prize = "prize" }]
"""
HUGE = """\
round = '''
x = 1
for i in range(999):
    x = (x * x + roll(d20)) % 10007
'''
wagers.low.pays = [{ when = "x < 5000", odds = "1 to 1" }]
"""


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=BROWSER, args=["--enable-unsafe-swiftshader"])
        tabs = chromium.new_context()
        tabs.set_default_timeout(PATIENCE)
        tabs.new_page()
        yield tabs


@pytest.fixture
def visit(browser, workbench):
    """Opens a page. None may fail in its script, or ask for anything from elsewhere.

    The tests share one tab, which keeps its compiled scripts. Each gets a new identity for it.
    """
    faults, [tab] = [], browser.pages

    def visit(path="", page=tab):
        page.goto(workbench.address + path)
        return page

    def note_if_foreign(request):
        if not request.url.startswith((workbench.address, "data:", "blob:")):
            faults.append(request.url)

    listeners = {"request": note_if_foreign, "weberror": lambda failure: faults.append(failure.error)}
    for event, listener in listeners.items():
        browser.on(event, listener)
    tab.set_viewport_size({"width": 1280, "height": 900})
    yield visit
    for event, listener in listeners.items():
        browser.remove_listener(event, listener)
    for page in browser.pages[1:]:
        page.close()
    tab.evaluate("sessionStorage.clear()")
    assert not faults


def soon(condition):
    deadline = time.monotonic() + PATIENCE / 1000
    while not (holds := condition()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return holds


def press(page, name, role="button"):
    page.get_by_role(role, name=name, exact=True).click()


def type_and_press_at_once(page, label, number, name):
    """The press reaches the server before it has read the game with the new number."""
    page.get_by_label(label, exact=True).evaluate(
        """async (box, [number, button]) => {
            box.value = number;
            for (const kind of ['input', 'change']) box.dispatchEvent(new Event(kind));
            await new Promise(sent => setTimeout(sent));
            button.click();
        }""",
        [number, page.get_by_role("button", name=name, exact=True).element_handle()],
    )


def verdict(page):
    return expect(page.locator(".verdict > p"))


def rewrite(page, text):
    press(page, "Game file", "tab")
    page.locator(".cm-content").click()
    page.keyboard.press("ControlOrMeta+a")
    page.keyboard.insert_text(text)


def cells(page, first):
    row = page.locator(".outputs tr:visible").filter(has=page.get_by_role("cell", name=first, exact=True))
    return row.get_by_role("cell")


def lines(page):
    """The traces of the chart in view."""
    return page.locator(".js-plotly-plot:visible").first.evaluate("plot => plot.data")


def test_controls_and_making_a_game_fair(visit):
    page = visit()
    expect(stall := page.locator(".card").nth(1)).to_contain_text("Your own stall")
    stall.click()
    verdict(page).to_contain_text("The house keeps Rs 1.67 of each Rs 10")

    page.get_by_label("prizes.1", exact=True).fill("4")  # The prizes now total 54, for 60 paid.
    verdict(page).to_contain_text("The house keeps Rs 1 of each Rs 10 (10%)")
    expect(cells(page, "face 1").nth(3)).to_have_text("−Rs 6")
    assert soon(lambda: "−Rs 6" in str(lines(page)))

    page.get_by_role("slider", name="price slider").focus()
    page.keyboard.press("ArrowLeft")
    verdict(page).to_contain_text("fair. On average nobody gains")

    type_and_press_at_once(page, "prizes.6", "26", "Make it fair")
    expect(page.get_by_label("price", exact=True)).to_have_value("25/3")
    verdict(page).to_contain_text("nobody gains")

    page.get_by_label("price", exact=True).fill("ten")
    expect(page.get_by_text("Not a number")).to_be_visible()


def test_a_number_that_breaks_the_game_can_be_taken_back(visit):
    page = visit("games/coin-toss")
    page.get_by_label("lose", exact=True).fill("2")
    expect(page.locator(".banner")).to_contain_text("0 < lose < 1")
    page.get_by_label("lose", exact=True).fill("1/2")
    verdict(page).to_contain_text("nobody gains")


def test_editing_saving_and_downloading(visit, workbench):
    file = workbench.folder / "mine.toml"
    file.write_bytes(saved := ("\ufeff" + STALL.replace("\n", "\r\n")).encode())
    page = visit()
    page.get_by_role("link", name="Mine").click()
    verdict(page).to_contain_text("(50%)")

    rewrite(page, STALL.replace("face == 6", "fase >= 5"))
    expect(page.locator(".wrong-words")).to_have_text("fase")
    expect(page.locator(".banner")).to_contain_text('mine.toml:6: unknown name "fase"')
    page.reload()
    expect(page.locator(".wrong-line")).to_contain_text('unknown name "fase"')

    rewrite(page, STALL.replace("face == 6", "face / (face - 6) > 1"))
    expect(page.locator(".wrong-because")).to_contain_text("zero")

    rewrite(page, STALL.replace("= 3", "= { value = 3, min = 0, max = 7 }"))
    expect(page.locator("[role=slider]")).to_have_attribute("aria-valuemax", "7")

    rewrite(page, STALL.replace("==", "<"))
    verdict(page).to_contain_text("(150%)")
    press(page, "Numbers", "tab")
    wanted = saved.replace(b"==", b"<").replace(b"= 3", b"= 1.2")
    with page.expect_download() as download:
        type_and_press_at_once(page, "prize", "1.2", "Download")
    assert (download.value.suggested_filename, download.value.path().read_bytes()) == ("mine.toml", wanted)
    assert file.read_bytes() == saved

    file.write_text(elsewhere := STALL.replace("Mine", "Theirs"))
    press(page, "Save")
    press(page, "Leave it")
    assert file.read_text() == elsewhere
    press(page, "Save")
    press(page, "Replace it")
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    assert file.read_bytes() == wanted


def test_a_bundled_slot_is_saved_as_a_copy_with_its_strips(visit, workbench):
    page = visit("games/coral-reef")
    press(page, "Save as…")
    page.get_by_label("File name").fill("../reef")
    page.keyboard.press("Enter")
    expect(page.get_by_text("not a plain name")).to_be_visible()
    press(page, "Save as…")
    page.get_by_label("File name").fill("reef")
    page.keyboard.press("Enter")
    page.wait_for_url("**/files/reef.toml")
    verdict(page).to_contain_text("RTP")
    strips = tomllib.loads((workbench.folder / "reef.toml").read_text())["equipment"]["base"]["reels"]
    assert (workbench.folder / strips).is_file()
    assert not (workbench.folder.parent / "reef.toml").exists()


def test_an_opened_file_stays_text_and_reads_no_other(visit, workbench, tmp_path):
    hostile = "<img src=x onerror=boom()> {{ boom() }} `${boom()}` </script>"
    game = STALL.replace('"Mine"', f"'{hostile}'\ndescription = '{hostile}'")
    (file := tmp_path / "odd.toml").write_text(game.replace("{ when", "{ label = '<b>six</b>', when"))
    page = visit()
    with page.expect_file_chooser() as chooser:
        press(page, "Open a file…")
    chooser.value.set_files(file)
    expect(page.get_by_role("heading", level=1)).to_have_text(hostile)
    expect(cells(page, "<b>six</b>").first).to_be_visible()
    expect(page.locator("figcaption:visible")).to_contain_text(hostile[:40])
    assert not page.locator(".page img, .page b").count()

    (secret := workbench.folder.parent / "secret.csv").write_text("A,A\nB,B\n")
    page = visit("games/die-stall")
    reels = f"[equipment.r]\nrows = 1\nlines = [[1, 1]]\npays = {{}}\nreels = '{secret}'"
    rewrite(page, STALL + reels)
    expect(page.locator(".banner")).to_contain_text("outside the game's folder")


def test_playing_at_the_table(visit):
    def heights():
        return [
            trace["y"] for trace in lines(page) if trace.get("hoverinfo") == "skip" and "opacity" in trace
        ]

    page = visit("games/die-stall")
    press(page, "Play", "tab")
    press(page, "Play 10 rounds")
    press(page, "Play 1 round")
    expect(page.locator(".outputs")).to_contain_text("in 11 rounds")
    press(page, "Add a player")
    expect(page.locator(".legend:visible")).to_contain_text("2 players")
    assert [len(line) for line in heights()] == [12, 12]
    assert any(
        line["name"].startswith("Expected") and line["line"]["dash"] == "dash"
        for line in lines(page)
        if "name" in line and "dash" in line.get("line", {})
    )

    press(page, "Play 1,000 rounds")
    expect(cells(page, "six").nth(3)).to_have_text("337")  # 2 × 1,011 / 6
    counts = [int(cells(page, name).nth(2).inner_text().replace(",", "")) for name in ("six", "otherwise")]
    assert sum(counts) == 2_022
    press(page, "Average per round")
    expect(page.locator("figcaption:visible")).to_contain_text("per round so far")
    press(page, "Reset")
    expect(page.get_by_text("1 player, no rounds yet")).to_be_visible()
    expect(page.locator(".js-plotly-plot:visible")).to_have_count(0)


def test_many_rounds_and_a_surface_that_turns(visit):
    page = visit("games/coin-toss")
    press(page, "Many rounds", "tab")
    expect(cells(page, "a player ends ahead").nth(1)).to_have_text("13.56%")
    expect(cells(page, "the house loses").nth(1)).to_contain_text("41.7")
    page.get_by_label("Rounds", exact=True).fill("2")  # Only two heads end ahead.
    expect(cells(page, "a player ends ahead").nth(1)).to_have_text("25%")

    press(page, "Surface", "tab")
    (canvas := page.locator(".gl-container canvas:visible").first).scroll_into_view_if_needed()
    assert lines(page)[0]["type"] == "surface"
    eye = "document.querySelector('.js-plotly-plot:has(.gl-container canvas)').layout.scene.camera.eye.x"
    before = page.evaluate(eye)

    def turns_when_dragged():
        """The canvas is there a little before it listens to the mouse."""
        canvas.hover(position={"x": 300, "y": 200}, force=True)
        page.mouse.down()
        canvas.hover(position={"x": 220, "y": 200}, force=True)
        canvas.hover(position={"x": 140, "y": 200}, force=True)
        page.mouse.up()
        return abs(page.evaluate(eye) - before) > 0.1

    assert soon(turns_when_dragged)
    page.get_by_label("Rounds", exact=True).fill("3")
    expect(page.get_by_text("rounds = 3")).to_be_visible()
    assert abs(page.evaluate(eye) - before) > 0.1


def test_a_wrong_address_leads_on_to_dice_notation(visit):
    page = visit("no/such/page")
    press(page, "Dice", "link")
    page.get_by_label("Dice, with commas").fill("2d6, d20")
    expect(page.locator(".reply")).to_contain_text("d20: the mean is 10.5")
    page.get_by_label("Dice, with commas").fill("2d")
    expect(page.get_by_role("alert").filter(has_text="2d")).to_be_visible()


def test_a_lesson_by_keyboard(visit):
    page = visit("lessons")
    page.get_by_role("link", name=re.compile(r"^3\.")).press("Enter")
    (guess := page.locator(".guess button").first).wait_for()
    assert not re.search(r"\b91\b", page.locator(".page").inner_text())
    guess.press("Enter")
    expect(page.locator(".page")).to_contain_text("3 × 5 × 5")
    expect(page.locator(".page")).to_contain_text(re.compile(r"\b91\b"))
    verdict(page).to_contain_text("7.87%")
    page.get_by_role("button", name="Play 100 rounds").press("Enter")
    expect(page.locator(".outputs")).to_contain_text("in 100 rounds")
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="Play 1,000 rounds")).to_have_css("outline-style", "solid")
    page.set_viewport_size({"width": 390, "height": 800})
    page.wait_for_function("document.documentElement.scrollWidth <= 390")

    page.get_by_role("button", name="Make it fair").press("Enter")
    verdict(page).to_contain_text("nobody gains")
    page.reload()
    verdict(page).to_contain_text("nobody gains")
    page.get_by_role("button", name="Start the lesson again").press("Enter")
    expect(page.locator(".outcome")).to_be_empty()


def test_a_huge_game_holds_up_no_other_and_can_be_cancelled(visit, workbench, browser):
    def running():
        for process in psutil.Process(workbench.pid).children(recursive=True):
            with suppress(psutil.NoSuchProcess):
                if process.status() == psutil.STATUS_RUNNING:
                    return True
        return False

    huge = visit("games/die-stall")
    verdict(huge).to_contain_text("16.67%")
    rewrite(huge, HUGE)
    expect(cancel := huge.get_by_role("button", name="Cancel")).to_be_visible()
    verdict(visit("games/chuck-a-luck", browser.new_page())).to_contain_text("7.87%")
    assert soon(running)
    cancel.click()
    expect(huge.get_by_role("button", name="Try again")).to_be_visible()
    assert soon(lambda: not running())

    press(huge, "Many rounds", "tab")
    expect(cancel).to_be_visible()
    press(huge, "Play", "tab")  # Work that is out of sight stops.
    expect(huge.locator("[data-state=busy]")).to_have_count(0, timeout=10_000)

    rewrite(huge, STALL)
    verdict(huge).to_contain_text("(50%)")
    press(huge, "Many rounds", "tab")
    huge.get_by_label("Staking", exact=True).fill("kelly")
    expect(huge.locator(".outputs")).to_contain_text("in the box for the bankroll")


def test_the_par_sheet_downloads(visit):
    page = visit("games/die-stall")
    press(page, "PAR sheet")
    with page.expect_download() as download:
        page.get_by_text("Page (.html)").click()
    assert "83.33" in download.value.path().read_text("utf-8")
