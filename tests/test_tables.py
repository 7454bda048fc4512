"""The reader of CSV and .xlsx, on files as people save them."""

import io
import re
import zipfile
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest

from oddsmith import LimitError, Limits, UsageError
from oddsmith.limits import metered
from oddsmith.tables.amounts import readings
from oddsmith.tables.counting import tally
from oddsmith.tables.currencies import Currency
from oddsmith.tables.headers import Wanted
from oddsmith.tables.opening import opened

WANTED = [Wanted("stake", "Name the stake."), Wanted("payout", "Name the payout.")]
PLAYED = {(Decimal("2.5"), 0): 2, (1250, Decimal("2437.5")): 1}
CELLS = [["stake", "payout"], [2.5, 0], [1250, 2437.5], [2.5, 0]]


@pytest.fixture
def read(tmp_path, monkeypatch):
    """How often each pair of amounts occurs in a file with this content."""
    monkeypatch.chdir(tmp_path)

    def read(content, **options):
        (tmp_path / "log").write_bytes(content.encode() if isinstance(content, str) else content)
        (found,) = tally(Path("log"), WANTED, Currency(), [], **options)
        return dict(zip(zip(*found.columns.values(), strict=True), found.counts, strict=True))

    return read


def workbook(edit=None, **sheets):
    """`edit` is a pattern and its replacement, for the XML of every part."""
    book, saved, edited = openpyxl.Workbook(write_only=True), io.BytesIO(), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(saved)
    with zipfile.ZipFile(saved) as old, zipfile.ZipFile(edited, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, re.sub(*edit, old.read(name)) if edit else old.read(name))
    return edited.getvalue()


@pytest.mark.parametrize(
    "text",
    [
        "stake,payout\n2.5,0\n1250,2437.5\n2.5,0",
        "stake;payout\r\n2,5;0\r\n1.250;2.437,5\r\n2,5;0\r\n",
        "stake\tpayout\r2.5\t0\r1,250\t2,437.50\r2.5\t0\r",
        "stake | payout\n2.5 | 0\n1'250 | 2'437.5\n2.5 | 0\n",
        "stake   payout\n  2.5   0\n 1250   2437.5\n  2.5   0\n",
        "sep=:\nstake:payout\n2,5:0\n1 250:2\xa0437,5\n2,5:0\n",
        'Stake, payout\n\n;;\n PAYOUT ;Id;"Stake (€)"\n0 €;1;2,5 €\n;;\n2437,5;2;1250\n0 €;3;2,5 €\n',
        'stake,payout,note\n$2.50, $ -  ,"a\nb"\n"$1,250.00","$2,437.50"\n$2.50, $ -  ,,,\n',
        "kind,stake,payout\ntotal,2.5,0\ntotal,1.25E3,2437.5\ntotal,2.5,0\n",
        "wager,stake,payout\nTotal 4,2.5,0\nTotal 9,1250,2437.5\nTotal 4,2.5,0\n",
        "who,stake,payout\nAnn,2.5,0\nSummer,1250,2437.5\nSumit,2.5,0\n",
        "stake;payout\n2,5;-,-\n1.250,–;2437,5\n2,5;-,-\n",
        "Stake (eur),PAYOUT IN EURO,Currency\n2.5 eur,0,EUR\n€1250,2437.5 Eur,€\n2.5 eur,0,EUR\n",
        "STAKE (RS),PAYOUT (RS)\nRS 2.5,0\nrs. 1250,₹2437.5\nRS 2.5,0\n",
        "STAKE (KR);PAYOUT (SEK)\n2,5;0\n1250;2437,5\n2,5;0\n",
        "stake,payout,\n2.5,0\n1250,2437.5\n2.5,0\n",
        "stake,payout,balance,Notes\n2.5,0,9\n1250,2437.5,8\n2.5,0,7\n",
        "stake,payout,flag\n2.5,0\n1250,2437.5,checked\n2.5,0\n",
        "stake  payout  \n2.5    0\n1250   2437.5  \n2.5    0\n",
    ],
)
def test_layouts(read, text):
    assert read(text) == PLAYED


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_encodings(read, encoding, monkeypatch):
    text = "stake;payout;who\n2,5 €;0;Zoë\n1250 €;2437,5;Zoë\n2,5 €;0;Zoë\n"
    for sample in range(20, 30):  # A long file is judged by its start, which may end inside a character.
        monkeypatch.setattr("oddsmith.tables.text._SAMPLE", sample)
        assert read(text.encode(encoding)) == PLAYED


def test_a_byte_that_windows_1252_lacks(read):
    assert read(b"stake,payout,who\n\xa32.5,0,\x81\n\xa31250,2437.5,\n\xa32.5,0,\n") == PLAYED


@pytest.mark.parametrize(
    ("text", "point", "comma"),
    [
        ("1,250", "1250", "1.25"),
        ("0.975", "0.975", None),
        ("1234,567", None, "1234.567"),
        ("Rs. 1,00,000", "100000", None),
        ("1.000.000 kr", None, "1000000"),
        ("($1,200.50)", "-1200.5", None),
        ("−R$ 3", "-3", "-3"),
        ("EUR -,5", None, "-0.5"),
        ("7-", "-7", "-7"),
        ("7,50-", None, "-7.5"),
        *((x, None, "50") for x in ["50,-", "50,–", "50,--", "50,—", "€ 50,=", "50,- eur"]),
        ("Fr. 1'250.–", "1250", None),
        ("-10,-", None, "-10"),
        *((x, None, None) for x in ["10 mio", "10 MIO", "10 lac"]),
        ("0.1234567890123456789012345678901", "0.1234567890123456789012345678901", None),
        *(
            (x, None, None)
            for x in ["", "-", ".", "1,2,3", "1 2", "10k", "2x", "5%", "NaN", "INF", "--1", "1²"]
        ),
    ],
)
def test_readings(text, point, comma):
    assert readings(text)[0] == {mark: Decimal(x) for mark, x in [(".", point), (",", comma)] if x}


def test_a_number_with_two_readings_needs_the_option(read):
    text = "stake;payout\n10;0\n1,250;0\n"
    with pytest.raises(UsageError) as caught:
        read(text)
    assert str(caught.value).splitlines() == [
        'log:3: "1,250" could be read two ways, and no other amount in the file settles it',
        "    1,250;0",
        "    ^^^^^",
        "Use --decimal point to read it as 1250, or --decimal comma to read it as 1.25.",
    ]
    assert read(text, mark=".") == {(10, 0): 1, (1250, 0): 1}
    assert read(text, mark=",") == {(10, 0): 1, (Decimal("1.25"), 0): 1}
    assert (Decimal("1.25"), 0) in read(text + "0,5;0\n")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("stake,payout\n\n1,n/a\n", 'log:3: "n/a" is not an amount'),
        ("sep=,\nstake,payout\n1,\n", "log:3: an amount is missing"),
        ('id,stake,payout\n"a\nb",1,0\n7,,\n', "log:4: an amount is missing"),
        ("stake,payout\n1,0\n1\n", "log:3: this row has 1 cell, but the header has 2"),
        ("time,stake,payout,balance\n1,10,0,90\n10,50,130\n", "log:3: this row has 3 cells"),
        ("time,stake,payout,balance\n10,50,130\n10,0,120\n3,10,0,110\n", "log:2: this row has 3 cells"),
        ("time,stake,payout,balance\n10,50,130\n", "log:2: this row has 3 cells"),
        ("id,stake,payout,balance,note\n1,10,0,90,\n10,50,130,\n", "log:3: this row has 4 cells"),
        ("id,stake,payout,balance,note\n1,10,0,90\n10,50,130,won\n", "log:3: this row has 4 cells"),
        (
            "id bonus stake payout left\n1  5     10    0      90\n2        10    0      80  \n",
            "log:3: this row",
        ),
        ("Round no  stake  payout  note\n1  10  0  5\n", "log:2: this row has 4 cells"),
        ("stake,payout\n1,Fr. –.50\n", 'log:2: "Fr. –.50" could be read two ways'),
        ("Stake (€),Payout ($)\n1,0\n", "log:1: this is in $, but log:1 is in €"),
        ("Stake (eur),Payout\n1,£2\n", "log:2: this is in £, but log:1 is in EUR"),
        ("stake,payout\n$1,USD 2\n$1,CAD 2\n", "log:3: this is in CAD, but log:2 is in USD"),
        ("stake,payout,currency\n1,0,EUR\n1,0,JPY\n", "log:3: this is in JPY, but log:2 is in EUR"),
        ("STAKE,PAYOUT (NET)\n1,0\n", 'log:1: there is no column "payout"'),
        *(
            (f"id,stake,payout\n1,1,2\n2,1,2\n{label},2,4\n3,1,0\n", "log:4: this row is a total")
            for label in ["Total (Rs)", "Total for Friday", "Summe", "Sub-total", "** GRAND TOTAL", "Average"]
        ),
        ("id,stake,payout\nTotal,2,4\n1,1,2\n2,1,2\n", "log:2: this row is a total"),
        ("id,stake,payout\n1,1,2\nTotal,1,2\n", "log:3: this row is a total"),
        ("stake,payout\n1,0\n1,0,5\n", "log:3: this row has 3 cells, but the header has 2"),
        ('stake,payout,note\n1,0,"a\n1,0,b\n', "log:2: this row cannot be split"),
        (
            "stake;payout\n1.5;0\n1,5;0\n",
            'log:3: "1,5" cannot be read with a decimal point, which "1.5" at log:2',
        ),
        ("stake,payout\n$1,€1\n", "log:2: this is in €, but log:2 is in $"),
        ("id,stake,payout\n1,1,2\n2,1,2\nTotal:,2,4\n", "log:4: this row is a total"),
        ("stake,payout\n1,1e99\n", "log:2: an amount is past the limit"),
        ("stake,Stake,payout\n", 'log:1: two columns are called "stake"'),
        ("Title\nstake,pay_outs\n1,0\n", 'log:2: there is no column "payout"'),
        ("stake,payout (x)\n1,0\n", 'log:1: there is no column "payout"'),
        ("", "log is empty"),
        ("\ufeff\n \n", "log is empty"),
        (b"\x89PNG\0\0", "log is neither text nor"),
        (b"\xd0\xcf\x11\xe0", "log is an old .xls"),
        (b"PK\x03\x04 and no more", "log is not an .xlsx workbook, or is damaged"),
    ],
)
def test_what_cannot_be_read_is_named(read, caplog, content, message):
    with pytest.raises(UsageError) as caught:
        read(content)
    assert str(caught.value).startswith(message)
    assert not caplog.records


def test_a_workbook_is_read_from_the_sheet_that_has_the_columns(read):
    rows = [["March"], [], [None, " Stake", "PAYOUT"], [None, 2.5, 0, "note"], [], [None, "€1250", 2437.5]]
    assert read(workbook(About=[["Nothing here"]], Play=[*rows, [None, 2.5, 0]])) == PLAYED


def test_a_stored_number_has_one_reading_and_fifteen_digits(read):
    rows = [CELLS[0], [1.125, 0.1 * 3], ["2,5", "1.125"]]
    assert read(workbook(Play=rows)) == {(Decimal("1.125"), Decimal("0.3")): 1, (Decimal("2.5"), 1125): 1}


def test_two_sheets_of_play_need_a_choice(read):
    content = workbook(May=CELLS[:2], June=CELLS)
    with pytest.raises(UsageError, match="sheets May and June\nGive --sheet once for each"):
        read(content)
    with pytest.raises(UsageError, match='no sheet "July"'):
        read(content, sheets=["July"])
    assert read(content, sheets=["june", "June"]) == PLAYED
    assert read(workbook(**{"1-11": CELLS[:2], "11-1": CELLS}), sheets=["11-1"]) == PLAYED


@pytest.mark.parametrize("header", ["Total stake,Total payout", "Total stake;A payout sum"])
def test_spaces_inside_headings_are_not_separators(read, header):
    with pytest.raises(UsageError, match='Did you mean "Total stake"'):
        read(f"{header}\n10{header[11]}0\n")


def test_rows_past_a_wrongly_stated_size_are_read(read):
    assert read(workbook((rb"<sheetViews>", rb'<dimension ref="A1:B2"/><sheetViews>'), Play=CELLS)) == PLAYED


@pytest.mark.parametrize("stored", [b"<v/>", b"<v>0</v>"])
def test_a_formula_needs_its_value(read, stored):
    rows, blank = [*CELLS[:2], [1250, "=A3*1.95"], CELLS[3]], rb"<v ?/>|<v></v>"
    with pytest.raises(UsageError, match="log:3: this cell is a formula with no stored value"):
        read(workbook((blank, stored), Play=rows))
    assert read(workbook((blank, b"<v>2437.5</v>"), Play=rows)) == PLAYED


def test_limits(read):
    bomb = workbook((rb"<sheetData>", b"<sheetData>" + b" " * 2_000_000), Play=CELLS)
    for limits, content, message in [
        (Limits(memory=50), bomb, "unpacking log would take"),
        (Limits(states=2), "stake,payout\n1,0\n2,0\n1,0\n3,0\n", "log:5: .* too many different rows"),
        (Limits(file_size=20), "stake,payout\n" + "1," * 20, "log:2: this line has too many characters"),
    ]:
        with metered(limits), pytest.raises(LimitError, match=message):
            read(content)


def test_ragged_columns_of_text_need_no_header(tmp_path):
    (path := tmp_path / "strips.csv").write_text("A;K;7\nQ, J;;BAR\n;;7\n")
    with opened(path) as (page,):
        assert list(page.rows()) == [(1, ["A", "K", "7"]), (2, ["Q, J", "", "BAR"]), (3, ["", "", "7"])]
