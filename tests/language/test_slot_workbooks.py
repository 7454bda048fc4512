"""A slot that stays in its designer's workbook: pay tables, and ranges of a sheet."""

import datetime
from fractions import Fraction

import pytest
from openpyxl import Workbook

import oddsmith
from oddsmith import OddsmithError
from oddsmith.model.game import program_of

REELS = [
    ["Temple"],
    ["Pos", "Reel 1", "Reel 2", "Reel 3", "", "Pos", "Reel 1", "Reel 2", "Reel 3"],
    [0, "A", "A", "A", "", 0, "K", "K", "K"],
    [1, "K", "K", "K", "", 1, "A", "K", "A"],
    [2, "K", "", "A"],
]
PAYS = [
    ["Pay table"],
    ["ID", "Symbol", "Name", "3 of a kind", "2 of a kind"],
    [1, "A", "Ace", 18, 4.5],
    [2, "K", 10, 9, "-"],
    ["", "Pays are for each line"],
]
GAME = """round = "win = spin(base).win"
wagers.spin = {{ stake = 5, pays = [{{ prize = "win" }}] }}

[equipment.base]
reels = "slot.xlsx"
sheet = "{base}"
rows = 1
lines = [[1, 1, 1]]
pays = {{ file = "slot.xlsx", sheet = "Pays"{more} }}

[equipment.free]
like = "base"
sheet = "'All reels'!$G:$I"
"""


@pytest.fixture
def load(tmp_path):
    def load(pays=PAYS, base="All reels!B:D", more=""):
        book = Workbook()
        for title, rows in {"All reels": REELS, "Pays": pays}.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append([None if cell == "" else cell for cell in row])
        book.save(tmp_path / "slot.xlsx")
        (tmp_path / "game.toml").write_text(GAME.format(base=base, more=more))
        return oddsmith.load(tmp_path / "game.toml")

    return load


def test_strips_side_by_side_and_pays_on_another_sheet(load):
    game = load()
    assert program_of(game).reels["free"].strips == (("K", "A"), ("K", "K"), ("K", "A"))
    # Of 18 screens, 2 are A A A, 1 is A A K and 2 are K K K.
    assert oddsmith.analyze(game).wagers["spin"].rtp == (2 * 18 + Fraction(9, 2) + 2 * 9) / (18 * 5)


@pytest.mark.parametrize(
    ("two", "three"), [(2, 3), ("2.0", "3,0"), ("x2", "X3"), ("2x", "3×"), ("2 OAK", "3OAK"), ("2-2", "3+")]
)
def test_the_usual_headings_of_counts(load, two, three):
    game = load([["Code", two, three], ["A", 0, "1,250.50"], ["K", 1, 2]], more=', key = "code"')
    assert program_of(game).reels["base"].pays == {"A": {3: Fraction(2501, 2)}, "K": {2: 1, 3: 2}}


@pytest.mark.parametrize(
    ("pays", "message"),
    [
        ([["Symbol", 2, datetime.date(2024, 3, 4)], ["A", 1, 2]], "which is not a count"),
        ([["Symbol", 2, 3], ["A", 1, "-"]], "pays for 2, and has no pay for 3"),
        ([["Symbol", 3], ["A", 1], ["A", 2]], '"A" is given twice'),
        ([["Symbol", 3], ["A", 1], ["", 2]], "these pays have no symbol"),
        ([["Symbol", 3, "", "Symbol", 3], ["A", 1, "", "A", 2]], 'sheet = "Pays!A:'),
        ([["Symbol", "1-1", 3], ["A", 1, 2]], '"3" does not follow on from "1-1"'),
        ([["Symbol", 3], ["A", "50x"]], '"50x" is not an amount'),
        ([["Symbol", 3], ["A", "=1+1"]], "formula with no"),
        ([["Name", 3], ["A", 1]], 'key = "Name"'),
    ],
)
def test_pays_that_could_be_misread_are_refused(load, pays, message):
    with pytest.raises(OddsmithError, match=message):
        load(pays)


@pytest.mark.parametrize(
    ("base", "message"),
    [
        ("All reels", 'as in sheet = "All reels!B:D"'),
        ("All reels!B2:D4", "the cells go on below row 4"),
        ("All reels!D:B", "runs backwards"),
        ("B:D", "is not a sheet, or a range"),
    ],
)
def test_ranges_that_are_refused(load, base, message):
    with pytest.raises(OddsmithError, match=message):
        load(base=base)


def test_new_pays_go_into_the_game_and_the_workbook_is_left_alone(load, tmp_path):
    game, before = load(), (tmp_path / "slot.xlsx").read_bytes()
    (folder := tmp_path / "new").mkdir()
    oddsmith.design(game, free="base.pays.K.3", rtp="85%", out=folder / "tuned.toml")
    pays = program_of(oddsmith.load(folder / "tuned.toml")).reels["base"].pays
    assert pays == {"A": {2: Fraction(9, 2), 3: 18}, "K": {3: 18}}  # (36 + 4.5 + 36) / 90
    assert (folder / "slot.xlsx").read_bytes() == (tmp_path / "slot.xlsx").read_bytes() == before
