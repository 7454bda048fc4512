"""Params that are read from CSV and .xlsx files, or given as a Series, and faces that are such a table."""

import datetime
import pickle
from fractions import Fraction
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

import oddsmith
from oddsmith.model.game import program_of
from oddsmith.questions.report.provenance import contents_of
from oddsmith.web.source import HeldGame

GAME = """round = "p = roll(run)"

[tables.prizes]  # From the printer.
file = "prizes.csv"
key = "prize"
value = "count"

[equipment.run]
faces = "prizes"

[wagers.card]
stake = 5
pays = [{ when = "p > 0", prize = "p" }]
"""
BARE = 'measures.one = "1"\n[tables.t]\nfile = "prizes.csv"\nvalue = "v"\n'
CLEAN = "prize,count\n0,7000\n2.5,20\n1000,1\n"
PRIZES = {0: 7000, Fraction(5, 2): 20, 1000: 1}


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def load(table, game=GAME, **settings):
    """`table` is the text or the bytes of a CSV file, or the rows of each sheet of a workbook."""
    if isinstance(table, dict):
        book = openpyxl.Workbook(write_only=True)
        for title, rows in table.items():
            sheet = book.create_sheet(title)
            for row in rows:
                sheet.append(row)
        book.save("prizes.xlsx")
        game = game.replace("prizes.csv", "prizes.xlsx")
    else:
        Path("prizes.csv").write_bytes(table if isinstance(table, bytes) else table.encode())
    Path("game.toml").write_text(game)
    return oddsmith.load("game.toml", **settings)


def rtp(game):
    return oddsmith.analyze(game).wagers["card"].rtp


@pytest.mark.parametrize(
    "table",
    [
        CLEAN,
        CLEAN.encode("utf-16"),
        f"```csv\n{CLEAN}```\n",
        "Print run 7\r\n\r\nTier;COUNT;Prize (€)\r\nc;7.000;0\r\n;;\r\nb;20;2,50 €\r\na;1;1.000\r\n".encode(
            "cp1252"
        ),
        'prize, count, notes\n$0,"7,000"\n$2.50,20,average prize\n"$1,000",1\n',
        "prize\tcount\n0\t7 000\n5/2\t20\n1e3\t1\n",
        {
            "Notes": [["Printed in May"]],
            "Run": [["Run 7"], [], ["Prize", "Count"], [0, 7000], [2.5, "20"], [1000, 1]],
        },
    ],
)
def test_a_table_reads_the_same_however_it_is_saved(table):
    game = load(table)
    assert game.params["prizes"] == PRIZES
    assert rtp(game) == Fraction(1050, 5 * 7021)


def test_lists_and_text():
    assert load("v\n3\n0.1\n3\n2%\n\n", BARE).params["t"] == (3, Fraction(1, 10), 3, Fraction(1, 50))
    assert load("v\r\r\n3\r\r\n4\r\r\n", BARE).params["t"] == (3, 4)
    assert load("v\nBAR\nR7\nbell\n", BARE).params["t"] == ("BAR", "R7", "bell")
    keyed = BARE + 'key = "k"'
    assert load("k,v\n00,1\n0,2\n$5,4\nFree card,3\n", keyed).params["t"] == {
        "00": 1,
        0: 2,
        5: 4,
        "Free card": 3,
    }
    assert load("k,v\nTotal 4,1\nTotal 5,1\nTotal 6,2\n", keyed).params["t"]["Total 6"] == 2
    assert load("k,v\ncafe\u0301,1\n", keyed).params["t"] == {"caf\xe9": 1}
    assert load("k,v\ngood,1\naverage,5\npoor,2\n", keyed).params["t"]["average"] == 5


@pytest.mark.parametrize(
    ("table", "line", "cause"),
    [
        ("prize,number\n0,1\n", 1, 'no column "count"'),
        ("prize,count\n", 1, "is empty"),
        ("prize,count\n0,70\n5,\n", 3, 'under "count" is empty'),
        ("prize,count\n0,70\n5,20\n5.0,8\n", 4, "twice"),
        ("prize,count\n0,70\n5,2O\n10,8\n", 3, '"2O" is text'),
        ("prize,count\n0,70\n#N/A,20\n10,8\n", 3, '"#N/A" is text'),
        ("prize,count\n0,70\n5,20\nTotal,90\n", 4, "totals"),
        ("prize,count\nGrand total:,91\n0,70\n5,20\n", 2, "totals"),
        ("prize,count\n0,70\n5,20\nTotal cards,90\n", 4, "totals"),
        ("prize,count\n0,70\n5,20\n10,8\n15,98\n", 5, "totals"),
        ("prize,count\n0,70\n5,20\n10,8\nAll,98\n", 5, "totals"),
        ("tier,prize,count\na,0,70\nb,5,20\n,100,90\n", 4, "totals"),
        ("prize,count\n0,70\n5,20\n,90\n", 4, "total"),
        ("prize,count\n0,7.000\n5,20\n", 2, "Write 7000,00 or 7.0000"),
        ("prize;count\n0;7,000\n5;2,500\n", 2, "Write 7000.00 or 7,0000"),
        ("prize,count\n0,7,000\n5,20\n", 2, "3 cells"),
        ("prize,count\n$1,7\n€5,20\n", 3, "one currency"),
        ({"Run": [["prize", "count"], [0, 7], [5, "=B2*2"]]}, 3, "no stored value"),
        ({"Run": [["prize", "count"], [0, 7], [datetime.date(2020, 1, 2), 1]]}, 3, "date"),
    ],
)
def test_a_refusal_names_the_file_and_the_row(table, line, cause):
    with pytest.raises(oddsmith.OddsmithError, match=cause) as caught:
        load(table)
    assert str(caught.value).startswith(f"prizes.{'xlsx' if isinstance(table, dict) else 'csv'}:{line}: ")
    assert "--" not in str(caught.value)


@pytest.mark.parametrize(
    ("table", "game", "cause"),
    [
        (CLEAN, GAME.replace("prizes.csv", "../prizes.csv"), "outside"),
        (CLEAN, GAME.replace('value = "count"', ""), 'has no "value"'),
        (CLEAN, GAME + "[params]\nprizes = 1", "already a param"),
        ("notes,v\nlow\nmid\nhigh,x\n", BARE, "csv:2: this row has 1 cell"),
        ("v\n3\n\n4\n5\n", BARE, "csv:4: the list has a gap"),
        ({"A": [["v"], [None], [4], [None], [5]]}, BARE, "xlsx:3: the list has a gap"),
        (CLEAN, BARE + 'sheet = "Run"', "not a workbook"),
        ("prize,count\n0,7\n5,-1\n", GAME, "the weight of 5 is -1"),
        ("prize,count\n0,70%\n5,20%\n", GAME, "total 90%"),
        ({"A": [["v"], [1]], "B": [["v"], [2]]}, BARE, "sheet = "),
    ],
)
def test_other_refusals(table, game, cause):
    with pytest.raises(oddsmith.OddsmithError, match=cause):
        load(table, game)


def test_a_sheet_is_chosen_by_name():
    assert load({"A": [["v"], [1]], "B": [["v"], [2]]}, BARE + 'sheet = "b"').params["t"] == (2,)


def test_a_table_is_a_param_that_travels_with_its_game():
    assert rtp(load(CLEAN, set={"prizes.1000": 0})) == Fraction(50, 5 * 7020)
    game = load(CLEAN)
    assert contents_of(game)["prizes.csv"] == CLEAN.encode()
    Path("prizes.csv").unlink()
    assert program_of(pickle.loads(pickle.dumps(game))).reload({}).params["prizes"] == PRIZES
    held = HeldGame.of("game.toml", GAME, {"prizes.csv": CLEAN.encode(), "other.csv": b""})
    assert (list(held.files_to_keep()), held.game().params["prizes"]) == (["prizes.csv"], PRIZES)


def test_a_copy_takes_its_table_along(run):
    load(CLEAN)
    Path("other").mkdir()
    assert run("new", "other/copy.toml", "--like", "game.toml").status == 0
    assert Path("other/prizes.csv").read_text() == CLEAN


def test_new_entries_are_saved_in_a_new_file():
    text = 'round = "x = roll(d2)"\nwagers.card.pays = [{ prize = "t[x]" }]\n'
    text += '[tables.t]  # Pays\nfile = "prizes.csv"\n'
    game = load(table := "k,v\n1,0.125\n2,1\n", text + 'key = "k"\nvalue = "v"\n')
    oddsmith.design(game, free="t.2", rtp="62.5%", step="0.001", out="new.toml")
    assert oddsmith.load("new.toml").params["t"] == {1: Fraction(1, 8), 2: Fraction(9, 8)}
    assert Path("new.toml").read_text().startswith(text.replace("prizes.csv", "new-t.csv"))
    assert Path("prizes.csv").read_text() == table


def test_a_series_is_a_table():
    assert rtp(load(CLEAN, prizes=pd.Series([0, 0, 0, 10]).value_counts())) == Fraction(1, 2)
    varied = oddsmith.sweep("game.toml", vary={"prizes": [pd.Series({0: 4, 5: 1})]}, show="rtp")
    assert varied.rows[0].value == Fraction(1, 5)
    urn = {"round": "x = roll(urn)", "equipment": {"urn": {"faces": pd.Series({1: 3, 5: 1})}}}
    assert oddsmith.analyze(urn | {"measures": {"x": "x"}}).measures["x"].mean == 2


@pytest.mark.parametrize(
    "nets", [pd.Series([2, -1, -1]).value_counts(), pd.Series([2, -1, -1]).value_counts(normalize=True)]
)
def test_a_bet_takes_counts_and_float_chances(nets):
    assert oddsmith.analyze(oddsmith.bet(nets)).wagers["bet"].p_win == Fraction(1, 3)


@pytest.mark.parametrize(
    ("series", "cause"),
    [
        (pd.Series([1, None], [0, 5]), "nan"),
        (pd.Series([1, 1], [0, float("nan")]), "nan"),
        (pd.Series([1, 2], [5, 5]), "twice"),
    ],
)
def test_a_series_with_gaps_or_repeats_is_refused(series, cause):
    with pytest.raises(oddsmith.GameError, match=cause):
        oddsmith.bet(series)
    with pytest.raises(oddsmith.GameError, match=cause):
        load(CLEAN, prizes=series)
