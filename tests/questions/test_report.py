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
from collections import Counter
from fractions import Fraction
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from growing_slot import HITS, growing, holds
from scipy.stats import binom

import oddsmith
from oddsmith.presentation.document import Note
from oddsmith.questions.report import many_rounds, method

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
        monkeypatch.setattr(f"oddsmith.questions.report.sections.{section}.drawn", lambda *_: Note(""))
    monkeypatch.setattr(many_rounds, "ROUNDS", (1_000,))
    monkeypatch.setattr(many_rounds, "RUIN_ROUNDS", (10,))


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
        if not match[2]:
            return {"=": "==", "^": "**"}.get(match[0], match[0])
        found = (cell.parent.parent[match[1]] if match[1] else cell.parent)[match[2]]
        if ":" not in match[2]:
            return f"({evaluated(found)!r})"
        return repr([x for (each,) in found if isinstance(x := evaluated(each), int | float)])

    python = re.sub(
        r"""[\d.]+E-?\+?\d+|"[^"]*"|[=^]|(?:'([^']+)'!)?([A-Z]\d+(?::[A-Z]\d+)?)""", term, cell.value[1:]
    )
    functions = {
        "IF": lambda test, yes, no: yes if test else no,
        "ISNUMBER": lambda x: isinstance(x, int | float),
    }
    return eval(python, {"SUM": sum, "SQRT": math.sqrt, **functions})


def recalculated(books, folder):
    """By LibreOffice, from the formulas alone, since openpyxl drops the stored values."""
    names = [f"bare{number}.xlsx" for number in range(len(books))]
    for book, name in zip(books, names, strict=True):
        book.save(folder / name)
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "out", *names]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=300)
    return [openpyxl.load_workbook(folder / "out" / name, data_only=True) for name in names]


def stored(path):
    return openpyxl.load_workbook(path, data_only=True)


def shown(book):
    """What each visible cell shows, by its sheet, the label of its row and its column.

    Labels come again from table to table, so each has the heading that it is under.
    """
    found = {}
    for sheet in (sheet for sheet in book if sheet.sheet_state == "visible"):
        heading, seen = None, Counter()
        for row in sheet.iter_rows(min_row=3):
            values = [evaluated(cell) for cell in row]
            heading = values[0] if row[0].font.sz == 12 else heading
            label = values[0] if any(x not in (None, "") for x in values[1:]) else "a sentence"
            if label != "a sentence" or (values[0] and not str(values[0]).startswith("The chart below")):
                seen[heading, label] += 1
                place = (sheet.title, heading, label, seen[heading, label])
                found |= {(*place, i): x for i, x in enumerate(values) if x not in (None, "")}
    return found


def same(value, truth):
    return value == (pytest.approx(truth, rel=1e-11) if isinstance(truth, int | float) else truth)


def out_of_date(book, truth):
    """The cells of an edited workbook that differ from those made for the edited game, and do not say so.

    The rules and the facts about the sheet are those of the file, as the line under each title then says.
    """
    right = shown(truth)
    return {
        place: (value, right.get(place))
        for place, value in shown(book).items()
        if "no longer holds" not in str(value)
        and not same(value, right.get(place))
        and place[1] != "About this sheet"
        and place[0] != "2 Rules"
        and (place[1], place[-1]) != ("Wins by size", 0)  # The name of a band that has emptied.
    }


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
    monkeypatch.setattr(many_rounds, "RUIN_ROUNDS", (100,))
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
    values = stored(path)
    formulas = [cell for cell in cells(openpyxl.load_workbook(path)) if cell.data_type == "f"]
    assert len(formulas) > 12
    for cell in formulas:
        value = values[cell.parent.title][cell.coordinate].value
        assert same(evaluated(cell), "" if value is None else value)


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


def test_a_changed_reel_pay_moves_the_reels_and_the_summary_no_longer_holds(slot, short):
    report(slot, out=slot.with_suffix(".xlsx"))
    book = openpyxl.load_workbook(slot.with_suffix(".xlsx"))
    # With doubling wilds, A is paid 1 × 3 × 3 times in the 27 stops, and B 2 × 3 × 3 times.
    assert evaluated(beside(book, "Summary", "spin", 3)) == pytest.approx((2 * 9 + 18) / 27 / 2)
    beside(book, "Reels", "3 × A").value = 5
    assert evaluated(beside(book, "Reels", "All", 6)) == pytest.approx((5 * 9 + 18) / 27 / 2)
    assert evaluated(beside(book, "Summary", "spin", 3)) == "no longer holds"
    assert {cell.parent.title for cell in yellow(book)} == {"4 Reels base"}
    assert all("A pay has been changed" in evaluated(sheet["A2"]) for sheet in book.worksheets[:-1])


def yellow(book):
    return [cell for cell in cells(book) if cell.fill.fgColor.rgb == INPUT]


def machine(reels, **more):
    base = {"reels": reels, "rows": 1, "lines": [[1, 1, 1]], "wild": {"W": 2}, "scatter": "S"}
    return {
        "round": "win = min(spin(base).win, 30)",
        "equipment": {"base": base | {"pays": {"A": {"2": 4}, "B": {"3": 1}, "S": {"2": 3}}} | more},
        "measures": {"paid": "win"},
        "wagers": {
            "spin": {"stake": 2, "pays": [{"when": "win > 0", "prize": "win"}], "parts": {"all": "win"}}
        },
    }


TABLE_GAME = {
    "params": {"top": 4, "tie": 0, "side": 2},
    "round": "x = roll(d6)",
    "wagers": {
        "main": {
            "pays": [
                {"label": "six", "when": "x == 6", "net": "top"},
                {"label": "five", "when": "x == 5", "net": "tie"},
            ]
        },
        "other": {
            "pays": [
                {"label": "low", "when": "x < 3", "net": "side"},
                {"label": "any", "when": "x == 4", "net": "x"},
            ]
        },
    },
}
SMALL_SLOT = machine(["A B B S", "A W B S", "A B W"])
EDITS = [
    (TABLE_GAME, "Wager main", "six", "top", 40),
    (TABLE_GAME, "Wager other", "low", "side", 9),
    (SMALL_SLOT, "Reels", "2 × A", "base.pays.A.2", 50),
]


def edited(folder, game, sheet, label, setting, pay):
    """A workbook with one pay changed by hand, and the workbook of the game that has that pay."""
    report(game, out=(before := folder / f"{setting}-before.xlsx"), min_rtp="95%")
    report(oddsmith.load(game, set={setting: pay}), out=(after := folder / f"{setting}.xlsx"), min_rtp="95%")
    book = openpyxl.load_workbook(before)
    assert beside(book, sheet, label) in yellow(book)
    beside(book, sheet, label).value = pay
    return book, stored(after)


@pytest.mark.parametrize("edit", EDITS, ids=lambda edit: edit[3])
def test_after_an_edit_each_cell_follows_or_no_longer_holds(edit, tmp_path, short):
    assert out_of_date(*edited(tmp_path, *edit)) == {}


@pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice (soffice) is not installed")
def test_libreoffice_recalculates_the_workbook(tmp_path, short):
    book, truth = edited(tmp_path, *EDITS[2])
    dice, slot = recalculated([with_a_triple_at_10_to_1(tmp_path), book], tmp_path)
    check_a_triple_at_10_to_1(dice)
    assert beside(dice, "Wager", "Top award").value == "no longer holds"
    assert out_of_date(slot, truth) == {}


def test_an_edit_leaves_other_wagers_alone_and_can_be_undone(tmp_path, short):
    book, _ = edited(tmp_path, *EDITS[0])
    assert [evaluated(beside(book, x, "Top award")) for x in ("main", "other")] == ["no longer holds", 5]
    assert evaluated(beside(book, "Rules", "top")) == "no longer holds"
    beside(book, "Wager main", "six").value = 4
    assert [value for value in shown(book).values() if str(value).startswith(("no longer", "This no"))] == []


def test_a_chart_says_when_it_no_longer_holds(tmp_path, monkeypatch):
    monkeypatch.setattr(many_rounds, "ROUNDS", (1_000,))
    monkeypatch.setattr(many_rounds, "RUIN_ROUNDS", (10,))
    book = with_a_triple_at_10_to_1(tmp_path)
    above = [sheet.cell(x.anchor._from.row, 1) for sheet in book for x in sheet._images]
    assert [evaluated(cell).startswith("The chart below no longer holds") for cell in above] == [True, True]


def test_pays_that_decide_how_a_line_is_read_are_not_offered(tmp_path, short):
    """W W B is two As or three Bs, whichever pays more."""
    report(machine(["A B W S", "A W B S", "A B W"]), out=tmp_path / "sheet.xlsx")
    book = openpyxl.load_workbook(tmp_path / "sheet.xlsx")
    assert [cell.offset(column=-1).value for cell in yellow(book)] == ["2 × S"]


def test_long_text_is_whole_and_has_room(tmp_path, short):
    comment, label = "".join(f"{i} " for i in range(9_000)), "".join(f"w{i} " for i in range(400)).strip()
    pays = f'[{{ by = "\'{label}\'", when = "x == 6", net = 4 }}]'
    many = comment.replace(" ", ",")
    text = f'round = "x = roll(d6)" # {comment}end\nparams.many = [{many}]\nwagers.it.pays = {pays}'
    (tmp_path / "game.toml").write_text(text)
    report(tmp_path / "game.toml", out=tmp_path / "sheet.xlsx")
    book = stored(tmp_path / "sheet.xlsx")
    rules, wager = ("".join(str(x.value or "") for x in sheet["A"]) for sheet in book.worksheets[1:3])
    assert (text.replace("\n", "") in rules, label in wager) == (True, True)
    assert "8998, 8999)" in "".join(x.value or "" for x in book["2 Rules"]["B"])
    for cell in book["2 Rules"]["A"]:
        assert len(cell.value or "") / 140 * 11 <= (cell.parent.row_dimensions[cell.row].height or 15) <= 409
    assert evaluated(
        beside(openpyxl.load_workbook(tmp_path / "sheet.xlsx"), "Summary", "it", 3)
    ) == pytest.approx(5 / 6)


def test_a_table_game_opens_with_its_rtp_and_gives_wins_apart_from_pushes(tmp_path, short):
    """The published figures of Banker, with eight decks."""
    sheet = report("baccarat", wager="banker", out=tmp_path / "sheet.html")
    assert str(sheet).startswith("Baccarat: RTP 98.94%, house edge 1.06%.")
    text = Page(tmp_path / "sheet.html").text
    assert ("|98.9421%|45.8597%|9.5156%|" in text, "fair" in text, "Hit frequency" in text) == (
        True,
        False,
        False,
    )


def test_several_wagers_open_with_the_range_of_their_rtps(short):
    """Main nets 4 once and −1 four times in six. The other nets 2 twice, 4 once and −1 three times."""
    assert "the RTP of 2 wagers runs from 100% (main) to 183.33% (other)." in str(report(TABLE_GAME))


@pytest.mark.parametrize(("least", "verdict"), [("70%", "met"), ("90%", "undecided")])
def test_a_report_holds_the_bounds_to_a_requirement(least, verdict, short):
    """The bounds on the RTP are 3 × 61/252 and 3 × 85/252."""
    report = oddsmith.report(growing(), wager="any", rounds=100, seed=1, min_rtp=least)
    (held,), (check,) = report.requirements, report.checks
    assert (held.verdict, held.found, check.computed, report.wagers["any"].rtp) == (verdict, None, None, None)
    assert holds(held.bounds["found"], 3 * HITS)
    assert holds(report.to_dict()["wagers"]["any"]["bounds"]["rtp"], 3 * HITS)


def test_a_workbook_has_the_range_as_text(tmp_path, short):
    oddsmith.report(growing(), wager="any", rounds=100, seed=1, out=tmp_path / "sheet.xlsx")
    summary = openpyxl.load_workbook(tmp_path / "sheet.xlsx", data_only=True).worksheets[0]
    assert next(row[3] for row in summary.values if row[0] == "any") == "72% to 110%"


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
    play = method.simulate_play
    monkeypatch.setattr(method, "simulate_play", lambda _, *rest: play(oddsmith.load(game, **changes), *rest))
    result = run("report", game, "--out", "sheet.html", "--rounds", "50000", "--seed", "1")
    assert (result.status, "DISAGREES" in result.out, "DISAGREES" in Page("sheet.html").text) == (
        1,
        True,
        True,
    )


def test_a_lucky_jackpot_is_no_alarm(short):
    """One win in 100 rounds is ten standard errors, but it comes to one sheet in a hundred."""
    game = oddsmith.bet({9_000: "1/10000", -1: "9999/10000"})
    (check,) = report(game, rounds=100, seed=187).checks
    assert (check.observed - check.computed) / check.standard_error > 9
    assert check.verdict == "agrees"


def test_many_wagers_share_the_risk_of_an_alarm(short):
    """Each has two tests, of two tails."""
    family = {"each": {"n": "1..20"}, "pays": [{"when": "x == n", "odds": "18 to 1"}]}
    sheet = report({"round": "x = roll(d20)", "wagers": {"on": family}}, seed=2)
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
        round = "same = prod(sorted(roll(d20, 8)) + [2]) == prod(roll(d20, 9))"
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
    monkeypatch.setattr(method, "Counts", None)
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
