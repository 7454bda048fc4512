"""A teacher with two pupils, and what a pupil or a stranger cannot reach."""

import re

import pytest
from browsing import (
    EVEN_STRIPS,
    NEEDS_A_BROWSER,
    RICH_STRIPS,
    SLOT,
    STALL,
    asked,
    box,
    cells,
    choose_files,
    downloaded,
    lines,
    press,
    saving,
    served,
    soon,
    verdict,
)
from playwright.sync_api import expect

pytestmark = NEEDS_A_BROWSER


def count_of(page, result):
    return int(cells(page, result).nth(2).inner_text())


@pytest.mark.slow
def test_the_teacher_sees_the_guesses_and_the_throws_pooled(arrive, workbench):
    asked(workbench.address, "start_afresh")
    teacher = arrive(workbench.address)
    expect(teacher.locator(".join-link")).to_have_text(workbench.join)
    assert teacher.get_by_alt_text("QR code").evaluate(
        "picture => picture.decode().then(() => picture.width)"
    )
    pupils = [arrive(workbench.join, width=390) for _ in range(2)]
    for pupil, guess, counts in zip(pupils, ("Me", "The stall"), ("001", "101"), strict=True):
        pupil.get_by_role("link", name="The die stall").click()
        press(pupil, guess)
        expect(teacher.locator(".vote b")).to_have_text(list(counts))
    expect(teacher.locator(".vote.right")).to_have_count(0)
    press(teacher, "Show the answer")
    expect(teacher.locator(".vote.right")).to_contain_text("The stall")

    for pupil, presses in zip(pupils, ([10, 10], [10, 10, 10]), strict=True):
        for rounds in presses:
            press(pupil, f"Play {rounds} rounds")
        expect(pupil.locator(".outputs")).to_contain_text(f"After {sum(presses)} rounds")
    mean = (50 * sum(count_of(pupil, "face 6") for pupil in pupils) - 10 * 50) / 50
    pupils[0].reload()  # Its throws are played again, but must not count again.
    expect(pupils[0].locator(".outputs")).to_contain_text("After 20 rounds")
    box(pupils[1], "price").fill("1")
    expect(pupils[1].locator(".outputs")).to_contain_text("only while the game is as you were given it")
    average = f"{'−' * (mean < 0)}{'+' * (mean > 0)}Rs {abs(mean):g}"
    expect(teacher.locator(".throws .answer")).to_have_text(
        f"2 pupils played 50 rounds. The average net is {average} a round. The expected value is −Rs 1.67."
    )
    assert soon(
        lambda: [line["name"] for line in lines(teacher)] == ["The class's average", "Expected value"]
    )


def test_a_pupil_gets_what_is_shared_and_none_of_the_teachers_files(visit, arrive, workbench):
    (folder := workbench.folder / "handout").mkdir()
    (folder / "game.toml").write_text(SLOT)
    (folder / "reels.csv").write_text(RICH_STRIPS)
    (workbench.folder / "private.toml").write_text(STALL.replace("Mine", "Private"))
    press(teacher := visit("/files/handout/game.toml"), "Share with the class")
    saving(teacher).to_contain_text("Shared with the class")

    press(pupil := arrive(workbench.join), "Games", "link")
    expect(pupil.get_by_role("link", name="Tiny slot")).to_be_visible()
    assert not re.search(f"Private|{re.escape(workbench.folder.name)},|Your games", pupil.inner_text("main"))
    press(pupil, "Tiny slot", "link")
    verdict(pupil).to_contain_text("RTP 175%")
    box(pupil, "base.pays.A.2").fill("1")
    verdict(pupil).to_contain_text("RTP 62.5%")  # (9 + 1) / 16
    expect(pupil.get_by_role("button", name=re.compile("^Save|^Share"))).to_have_count(0)
    assert downloaded(pupil, "Download")[0] == "handout.zip"
    assert (folder / "game.toml").read_text() == SLOT

    for path in ("/files/private.toml", "/class"):
        pupil.goto(workbench.origin + path)
        expect(pupil.get_by_role("alert")).to_contain_text("does not offer that to you")
    for path in ("/", "/files/private.toml", "/lessons"):
        expect(arrive(workbench.origin + path).get_by_role("alert")).to_contain_text("not been invited")


@pytest.mark.slow
def test_a_link_carries_the_game_to_another_workbench_and_touches_no_file(visit, arrive, tmp_path):
    def link(page):
        press(page, "Copy link")
        return box(page, "Link").input_value()

    (game := tmp_path / "slot.toml").write_text(SLOT)
    (strips := tmp_path / "reels.csv").write_text(EVEN_STRIPS)
    choose_files(page := visit(), "Open a file…", game, strips)
    box(page, "base.pays.A.2").fill("7")
    of_the_game = link(page)
    (page := visit("/dice")).get_by_label("Dice, with commas").fill("3d4")
    of_the_dice = link(page)

    (folder := tmp_path / "theirs").mkdir()
    (folder / "reels.csv").write_text(RICH_STRIPS)
    with served(folder) as theirs:
        press(page := arrive(theirs.address), "Open a link…")
        box(page, "Link").fill(of_the_game)
        page.keyboard.press("Enter")
        verdict(page).to_contain_text("RTP 200%")  # (7 + 1) / 4
        page.goto(f"{theirs.origin}/link#{of_the_dice.split('#')[1]}")
        expect(page.locator(".reply")).to_contain_text("the mean is 7.5")
        page.goto(f"{theirs.origin}/link#{of_the_game.split('#')[1][:-20]}")
        expect(page.get_by_role("alert")).to_contain_text("cut short")
        page.close()
    assert [file.name for file in folder.iterdir()] == ["reels.csv"]


def test_only_the_owner_is_told_how_to_raise_a_limit(visit, arrive, workbench):
    for page, is_told in (
        (visit("/dice"), True),
        (arrive(workbench.join.replace("/lessons", "/dice")), False),
    ):
        page.get_by_label("Dice, with commas").fill("999999d6")
        expect(alert := page.get_by_role("alert")).to_contain_text("Try fewer dice")
        assert ("--limit dice=N" in alert.inner_text()) == is_told


def test_a_pupil_picks_a_system_and_the_teachers_page_follows_the_lesson(arrive, workbench):
    asked(workbench.address, "start_afresh")
    teacher, pupil = arrive(workbench.address), arrive(workbench.join, width=390)
    pupil.get_by_role("link", name="A system for roulette").click()
    press(pupil, "It does better")
    expect(teacher.locator(".vote").last).to_have_text("It does better1")
    press(pupil, "Play 10 rounds")
    expect(pupil.locator(".outputs")).to_contain_text("from a bankroll of 63, betting 1 and doubling")
    pupil.get_by_label("System").select_option("Always 1")
    expect(pupil.locator(".outputs")).to_contain_text("from a bankroll of 63, betting 1 a round")
