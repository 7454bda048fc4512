"""The PAR sheet. Expected values are published, or worked out here by other means."""

import csv
import hashlib
import io
import json
import math
import re
import shutil
import subprocess
import zipfile
from fractions import Fraction
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from scipy.stats import binom

import oddsmith
from oddsmith.analysis.sheets import Note
from oddsmith.reports import outlooks, reporting

INPUT = "FFFFF2B3"
SLOT = """
name = "Tiny"
round = "win = spin(base).win"
[equipment.base]
reels = "reels.csv"
rows = 1
lines = [[1, 1, 1]]
wild = { W = 2 }
multipliers = "product"
pays = { A = { 3 = 2 }, B = { 3 = 1 } }
[wagers.spin]
stake = 2
pays = [{ label = "any win", when = "win > 0", prize = "win" }]
parts = { line = "win" }
"""
STRIPS = "reel 1,reel 2,reel 3\r\nA,A,A\r\nB,W,B\r\nB,B,W\r\n"


@pytest.fixture
def short(monkeypatch):
    """Charts and forecasts take longer than all the rest of a small sheet."""
    for section in ("charts", "simulation"):
        monkeypatch.setattr(f"oddsmith.reports.sections.{section}.drawn", lambda *_: Note(""))
    monkeypatch.setattr(outlooks, "ROUNDS", (1_000,))
    monkeypatch.setattr(outlooks, "RUIN_ROUNDS", (10,))


@pytest.fixture
def slot(tmp_path):
    (tmp_path / "reels.csv").write_bytes(STRIPS.encode())
    (tmp_path / "slot.toml").write_bytes(SLOT.replace("\n", "\r\n").encode("utf-8-sig"))
    return tmp_path / "slot.toml"


def report(game, **options):
    return oddsmith.report(game, **{"rounds": 2_000, "seed": 1, **options})


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.addresses, self.texts = set(), [], []
        self.feed(Path(path).read_text("utf-8"))
        self.text = "|".join(self.texts)

    def handle_starttag(self, tag, attrs):
        self.tags.add(tag)
        self.addresses += [value for name, value in attrs if name in ("src", "href")]

    def handle_data(self, data):
        self.texts += [data] * bool(data.strip())


def cells(book):
    return [cell for sheet in book for row in sheet.iter_rows() for cell in row if cell.value is not None]


def beside(book, sheet, label, steps=1):
    """The cell to the right of a row's label."""
    found = next(x for x in cells(book) if x.value == label and x.column == 1 and sheet in x.parent.title)
    return found.offset(column=steps)


def evaluated(cell):
    """A cell's value by its formula, with none of the stored values."""
    if cell.data_type != "f":
        return cell.value

    def term(match):
        found = (cell.parent.parent[match[1]] if match[1] else cell.parent)[match[2]]
        if ":" not in match[2]:
            return f"({evaluated(found)!r})"
        return repr([x for (each,) in found if not isinstance(x := evaluated(each), str)])

    python = re.sub(r"(?:'([^']+)'!)?([A-Z]\d+(?::[A-Z]\d+)?)", term, cell.value[1:]).replace("^", "**")
    return eval(python, {"SUM": sum, "SQRT": math.sqrt})


def ruin_by_steps(chances, bankroll, rounds):
    """For whole nets, of which the worst is −1."""
    wealth = np.zeros(bankroll + rounds * max(chances) + 1)
    wealth[bankroll], ruined = 1, 0
    for _ in range(rounds):
        wealth = sum(p * np.roll(wealth, net) for net, p in chances.items())
        ruined, wealth[0] = ruined + wealth[0], 0
    return ruined


def test_the_figures_of_a_number_at_roulette():
    wager = report("roulette", wager="straight_17").wagers["straight_17"]
    assert (wager.rtp, wager.top_award, wager.top_award_one_in) == (Fraction(36, 38), 36, 38)
    index = 1.645 * 36 * math.sqrt(37) / 38
    assert wager.volatility_index == pytest.approx(index)
    assert [row.rounds for row in wager.confidence] == [10**3, 10**4, 10**5, 10**6, 10**7]
    for row in wager.confidence:
        margin = index / math.sqrt(row.rounds)
        assert (row.low, row.high) == pytest.approx((36 / 38 - margin, 36 / 38 + margin), rel=1e-12)
        quantiles = 36 * binom.ppf([0.05, 0.95], row.rounds, 1 / 38) / row.rounds
        assert [row.true_low, row.true_high] == pytest.approx(quantiles, rel=1e-12)
    assert len(wager.ruin) == 9
    for row in wager.ruin:
        truth = ruin_by_steps({35: 1 / 38, -1: 37 / 38}, int(row.bankroll), row.rounds)
        assert row.p_ruin == pytest.approx(truth, rel=1e-9)


def test_a_jackpot_that_ends_all_risk_leaves_the_risk_of_ruin_true(monkeypatch, short):
    monkeypatch.setattr(outlooks, "RUIN_ROUNDS", (100,))
    chances = {500: Fraction(1, 1_000), 2: Fraction(149, 1_000), -1: Fraction(85, 100)}
    for row in report(oddsmith.bet(chances)).wagers["bet"].ruin:
        truth = ruin_by_steps({net: float(p) for net, p in chances.items()}, int(row.bankroll), 100)
        assert row.p_ruin == pytest.approx(truth, rel=1e-9)


def test_with_no_stake_the_band_is_of_the_net(short):
    wagers = report("buffalo-insurance", min_rtp="50%").wagers
    (row,), margin = wagers["uninsured"].confidence, 1.645 * 150_000 * 0.14 / math.sqrt(1_000)
    assert (row.low, row.high) == pytest.approx((-3_000 - margin, -3_000 + margin))
    assert row.true_high == pytest.approx(-150 * binom.ppf(0.05, 1_000, 0.02))
    assert (wagers["uninsured"].rtp, wagers["uninsured"].ruin[0].bankroll) == (None, 20 * 150_000)


def test_the_page_is_whole_offline_and_the_same_for_a_seed(run):
    arguments = ("report", "die-stall", "--rounds", "100", "--out")
    seed = json.loads(run(*arguments, "page.html", "--json").out)["seed"]
    run(*arguments, "again.html", "--seed", str(seed))
    assert Page("page.html").texts == Page("again.html").texts
    page = Page("page.html")
    for text in (
        "83.3333%|5/6",
        "six|+Rs 40|Rs 50|1|",
        "z = 1.645",
        f"seed {seed}",
        oddsmith.__version__,
    ):
        assert text in page.text
    assert ("img" in page.tags, page.tags & {"script", "link"}) == (True, set())
    assert all(address.startswith(("#", "data:")) for address in page.addresses)
    assert not re.search(r"url\(|@import|https?:", Path("page.html").read_text("utf-8"))


def test_the_hash_is_of_the_files_as_loaded_and_settings_are_listed(slot, short):
    contents = slot.read_bytes(), STRIPS.encode()
    game = oddsmith.load(slot, set={"base.pays.A.3": 7})
    slot.with_name("reels.csv").write_text("changed since")
    sheet = report(game, out=slot.with_suffix(".html"))
    assert sheet.sha256 == hashlib.sha256(b"".join(contents)).hexdigest()
    assert sheet.files["reels.csv"] == hashlib.sha256(contents[1]).hexdigest()
    text = Page(slot.with_suffix(".html")).text
    assert sheet.sha256 in text
    assert "base.pays.A.3 = 7" in text
    assert "3 × A|7|4|" in text  # A, then A or W, then A or W.


@pytest.mark.parametrize(
    ("game", "wager"),
    [
        ("casino-war", "go_to_war"),
        ("buffalo-insurance", ()),
        ("st-petersburg", ()),
        (None, ()),
    ],
)
def test_every_formula_gives_its_stored_value(game, wager, slot, short):
    game = oddsmith.load(game or slot, **{"cap": 64} if game == "st-petersburg" else {})
    report(game, out=(path := slot.with_suffix(".xlsx")), wager=wager)
    stored = openpyxl.load_workbook(path, data_only=True)
    formulas = [cell for cell in cells(openpyxl.load_workbook(path)) if cell.data_type == "f"]
    assert len(formulas) > 12
    for cell in formulas:
        assert evaluated(cell) == pytest.approx(stored[cell.parent.title][cell.coordinate].value, rel=1e-11)


def with_a_triple_at_10_to_1(folder):
    report("chuck-a-luck", out=folder / "sheet.xlsx")
    book = openpyxl.load_workbook(folder / "sheet.xlsx")
    pay = beside(book, "Wager", "on three dice")
    assert (pay.value, pay.fill.fgColor.rgb) == (30, INPUT)
    pay.value = 100
    return book


def check_a_triple_at_10_to_1(book):
    """Of 216 throws, 125 lose, 75 win 1 to 1, 15 win 2 to 1 and one wins 10 to 1."""
    variance = 100 * (Fraction(125 + 75 + 15 * 4 + 100, 216) - Fraction(10, 216) ** 2)
    assert evaluated(beside(book, "Summary", "number", 3)) == pytest.approx(206 / 216)
    assert evaluated(beside(book, "Wager", "House edge")) == pytest.approx(10 / 216)
    assert evaluated(beside(book, "Wager", "Variance")) == pytest.approx(float(variance))
    low = 206 / 216 - 1.645 * math.sqrt(variance / 100 / 1_000)
    assert evaluated(beside(book, "Wager", 1_000, 2)) == pytest.approx(low)


def test_a_changed_pay_moves_the_figures(tmp_path, short):
    check_a_triple_at_10_to_1(with_a_triple_at_10_to_1(tmp_path))


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice (soffice) is not installed")
def test_libreoffice_recalculates_the_workbook(tmp_path, short):
    with_a_triple_at_10_to_1(tmp_path).save(tmp_path / "bare.xlsx")  # openpyxl drops the stored values.
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "out", "bare.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=120)
    check_a_triple_at_10_to_1(openpyxl.load_workbook(tmp_path / "out/bare.xlsx", data_only=True))


def test_a_changed_reel_pay_moves_the_reels_but_not_a_mean(slot, short):
    report(slot, out=slot.with_suffix(".xlsx"))
    book = openpyxl.load_workbook(slot.with_suffix(".xlsx"))
    beside(book, "Reels", "3 × A").value = 5
    # With doubling wilds, A is paid 1 × 3 × 3 times in the 27 stops, and B 2 × 3 × 3 times.
    assert evaluated(beside(book, "Reels", "All", 6)) == pytest.approx((5 * 9 + 18) / 27 / 2)
    assert beside(book, "Wager", "any win (mean)").fill.fgColor.rgb != INPUT
    assert any("best reading" in str(cell.value) for cell in cells(book))


def test_a_count_of_many_digits_is_text(tmp_path, short):
    game = {"round": "x = sum(roll(d6, 22))", "wagers": {"w": {"pays": [{"when": "x > 22", "net": 1}]}}}
    report(game, out=tmp_path / "sheet.xlsx")
    book = openpyxl.load_workbook(tmp_path / "sheet.xlsx")
    assert beside(book, "Wager", "x > 22", 3).value == f"{6**22 - 1:,}"


def test_a_users_text_stays_text(tmp_path, short):
    labels = ["=1+1", "<script>alert(1)</script>", "https://example.com", "007", "<r><t>&</r>", "{=A1}"]
    pays = [{"label": label, "when": f"x == {i}", "net": i} for i, label in enumerate(labels, 1)]
    wagers = {"it": {"label": "'!A1+[x]'&\x00", "pays": pays}}
    game = {"name": "</title><i>=2+2\uffff", "currency": '"<b>', "round": "x = roll(d6)", "wagers": wagers}
    sheet = report(game, out=tmp_path / "sheet.html")
    page = Page(tmp_path / "sheet.html")
    assert (set(labels) - set(page.texts), page.tags & {"script", "i", "b", "r"}) == (set(), set())
    sheet.save(tmp_path / "sheet.xlsx")
    written = cells(openpyxl.load_workbook(tmp_path / "sheet.xlsx"))
    assert set(labels) <= {cell.value.strip() for cell in written if cell.data_type == "s"}
    assert not any(cell.hyperlink for cell in written)
    parts = zipfile.ZipFile(tmp_path / "sheet.xlsx")
    assert "<r>" not in parts.read("xl/sharedStrings.xml").decode()
    assert [
        name for name in parts.namelist() if "\uffff".encode() in parts.read(name) and ".xml" in name
    ] == []


@pytest.mark.parametrize(
    ("game", "changes"),
    [
        ("coin-toss", {"heads": 0.52}),
        ("chuck-a-luck", {"three": 4}),
        ("dice-sum", {"sides": 5}),
    ],
)
def test_the_cross_check_fails_if_another_game_is_played(game, changes, run, monkeypatch, short):
    play = reporting.simulate_play
    monkeypatch.setattr(
        reporting, "simulate_play", lambda _, *rest: play(oddsmith.load(game, **changes), *rest)
    )
    result = run("report", game, "--out", "sheet.html", "--rounds", "50000", "--seed", "1")
    assert (result.status, "DISAGREES" in result.out, "DISAGREES" in Page("sheet.html").text) == (
        1,
        True,
        True,
    )


def test_a_lucky_jackpot_is_no_alarm(short):
    """One win in 100 rounds is ten standard errors, but it comes to one sheet in a hundred."""
    game = oddsmith.bet({9_000: "1/10000", -1: "9999/10000"})
    (check,) = report(game, rounds=100, seed=64).checks
    assert (check.observed - check.computed) / check.standard_error > 9
    assert check.verdict == "agrees"


def test_many_wagers_share_the_risk_of_an_alarm(short):
    """Each has two tests, of two tails."""
    family = {"each": {"n": "1..20"}, "pays": [{"when": "x == n", "odds": "18 to 1"}]}
    sheet = report({"round": "x = roll(d20)", "wagers": {"on": family}}, seed=3)
    wins = [sheet.simulation.wagers[check.name].pays[0].count for check in sheet.checks]
    tails = [min(binom.cdf(k, 2_000, 0.05), binom.sf(k - 1, 2_000, 0.05)) for k in wins]
    assert (2 * min(tails) < 0.01, sheet.verdict) == (True, "agrees")
    assert [check.p_value for check in sheet.checks] == pytest.approx(
        [min(80 * p, 1) for p in tails], rel=1e-5
    )


def test_a_game_with_no_wager_has_its_measures(tmp_path, short):
    game = {
        "round": "x = sum(roll(d6, 2))",
        "measures": {"total": "x", "kind": "'big' if x > 7 else 'small'"},
    }
    sheet = report(game, out=tmp_path / "sheet.html")
    assert [check.verdict for check in sheet.checks] == ["agrees", "agrees"]
    assert "|small|21|" in Page(tmp_path / "sheet.html").text


def test_a_game_too_large_to_count_has_only_the_simulation(run, short):
    game = """
        round = "same = sorted(roll(d20, 8)) == sorted(roll(d20, 8))"
        wagers.it.pays = [{ when = "not same", net = 1 }]
    """
    options = ("--limit", "states=1000", "--rounds", "100", "--min-rtp", "50%", "--seed", "1")
    result = run("report", "game.toml", "--out", "sheet.html", *options, game=game)
    assert (result.status, "too large to count" in result.out, "1 undecided" in result.out) == (1, True, True)
    text = Page("sheet.html").text
    assert ("|RTP|200%|" in text, "Volatility" in text, "agrees" in text) == (True, False, False)


@pytest.mark.parametrize(
    ("option", "limit", "verdict"),
    [
        ("--min-rtp", "199/216", "met"),
        ("--min-rtp", "92.13%", "not met"),
        ("--max-top-odds", "216", "met"),
        ("--max-top-odds", "215", "not met"),
    ],
)
def test_requirements(option, limit, verdict, run, short):
    options = ("--rounds", "100", "--seed", "1", "--csv", "requirements")
    result = run("report", "chuck-a-luck", "--out", "sheet.html", option, limit, *options)
    (row,) = csv.DictReader(io.StringIO(result.out))
    assert (row["verdict"], result.status) == (verdict, int(verdict != "met"))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--out", "sheet.pdf"], ".html or .xlsx"),
        (["--out", "nowhere/sheet.html"], "cannot write"),
        (["--out", "sheet.html", "--min-rtp", "85"], "at most 100%"),
        (["--out", "sheet.html", "--rounds", "1.5"], "whole"),
        (["--out", "sheet.html", "--wager", "nothing"], "no wager"),
    ],
)
def test_mistakes_are_refused_before_the_work(options, cause, run, monkeypatch):
    monkeypatch.setattr(reporting, "analyze_round", None)
    result = run("report", "craps", *options)
    assert (result.status, cause in result.err, list(Path().iterdir())) == (2, True, [])


def test_a_workbook_of_strips_is_not_written_over(slot):
    book = openpyxl.Workbook()
    for line in STRIPS.splitlines():
        book.active.append(line.split(","))
    book.save(strips := slot.with_name("reels.xlsx"))
    slot.write_text(SLOT.replace(".csv", ".xlsx"))
    with pytest.raises(oddsmith.UsageError, match="strips"):
        report(slot, out=strips)
