"""The reader of CSV and .xlsx, on files as people save them."""

import io
import random
import re
import zipfile
from collections import Counter
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest

from oddsmith import LimitError, Limits, UsageError
from oddsmith.limits import metered
from oddsmith.tables.amounts import readings
from oddsmith.tables.currencies import Currency
from oddsmith.tables.headers import WantedColumn
from oddsmith.tables.reader import opened
from oddsmith.tables.row_counts import count_rows

WANTED = [WantedColumn("stake", "Name the stake."), WantedColumn("payout", "Name the payout.")]
PLAYED = {(Decimal("2.5"), 0): 2, (1250, Decimal("2437.5")): 1}
CELLS = [["stake", "payout"], [2.5, 0], [1250, 2437.5], [2.5, 0]]


@pytest.fixture
def read(tmp_path, monkeypatch):
    """How often each pair of amounts occurs in a file with this content."""
    monkeypatch.chdir(tmp_path)

    def read(content, **options):
        (tmp_path / "log").write_bytes(content.encode() if isinstance(content, str) else content)
        (found,) = count_rows(Path("log"), WANTED, Currency(), [], **options)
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
        ("id,stake,payout\n1,1,2\n2,3,0\nAverage,2,1\n3,1,0\n", "log:4: this row is a total"),
        ("id,stake,payout\nA,1,2\nA,1,0\nA Average,1,1\nB,1,1\n", "log:4: this row is a total"),
        ("id,stake,payout\nA,1,2\nA,1,0\nTotal,3,2\n", "log:4: this row is a total"),
        ("id,stake,payout\n1,1,2\n2,1,0\n,2,3\n", "log:4: this row is marked like a total, but does not"),
        (
            "id,stake,payout\n1,1,2\n2,1,0\n,2,2\n3,1,0\n4,1,0\n,2,0\n5,1,0\n,4,0\n6,1,0\n",
            "log:9: this row is marked like a total, but does not",
        ),
        ("id,who,stake,payout\n1,A,1,2\n2,A,1,0\n,A,2,2\n3,A,1,0\n", "log:4: this row could be a total"),
        ("stake,payout\n1,2\n1,0\n2,2\n1,0\n", "log:4: this row seems to be a total"),
        ("stake,payout\n" + "1,0\n" * 9 + "9,0\n1,0\n", "log:11: this row seems to be a total"),
        ("stake,payout\n9,0\n" + "1,0\n" * 9, "log:2: this row seems to be a total"),
        ("id,stake,payout\n1,1,2\nTotal,1,2\n", "log:3: this row is a total"),
        ("stake,payout\n1,0\n1,0,5\n", "log:3: this row has 3 cells, but the header has 2"),
        ('stake,payout,note\n1,0,"a\n1,0,b\n', "log:2: this row cannot be split"),
        (
            "stake;payout\n1.5;0\n1,5;0\n",
            'log:3: "1,5" cannot be read with a decimal point, which "1.5" at log:2',
        ),
        ("stake,payout\n$1,€1\n", "log:2: this is in €, but log:2 is in $"),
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


@pytest.mark.parametrize(
    "label",
    [
        *["Summe", "Sub-total", "Subtotal", "Total:", "合計", "Итого"],
        "Total (Rs)",
        "** GRAND TOTAL",
        "A Total",
        "",
        " ",
    ],
)
@pytest.mark.parametrize("layout", ["{0}{1}{2}", "{0}{1}{2}B,1,0\n", "{2}{0}{1}"])
def test_a_total_is_left_out(read, label, layout):
    text = "id,stake,payout\n" + layout.format("A,1,2\n", "A,1,2\n", f"{label},2,4\n")
    is_over_rounds = "B" in layout and label not in ("Sub-total", "Subtotal", "A Total")
    if is_over_rounds:
        with pytest.raises(UsageError, match=r"(?s)log:5: .*under the grand total.*--last-row round"):
            read(text)
    played = read(text, last_row="round" if is_over_rounds else None)
    assert played == {(1, 2): 2} | ({(1, 0): 1} if "B" in layout else {})


ROUNDS = ["1,21:00,10,0", "2,21:01,10,20", "3,21:02,10,20", "4,21:03,10,0"]


def among_rounds(position, *rows):
    return "\n".join(["id,time,stake,payout", *ROUNDS[:position], *rows, *ROUNDS[position:]])


@pytest.mark.parametrize("position", [0, 2, 4])
@pytest.mark.parametrize(
    "row",
    [
        *["Max,,10,20", "Count,,4,4", "Brought forward,,500,480", "Week 1,,10,20", "Max,all,10,20"],
        *[",,50,60", ",,60,120", ",,10,0", "9,,50,60", "Page 2,end 2,10,0"],
    ],
)
def test_a_row_that_is_set_apart_is_a_round_only_if_confirmed(read, position, row):
    text = among_rounds(position, row)
    with pytest.raises(UsageError, match=f"(?s)log:{position + 2}: .*--last-row round"):
        read(text)
    assert sum(read(text, last_row="round").values()) == 5
    if position == 4:
        assert read(text, last_row="total") == {(10, 0): 2, (10, 20): 2}


@pytest.mark.parametrize("last_row", [None, "round", "total"])
def test_figures_under_the_grand_total_are_never_rounds(read, last_row):
    with pytest.raises(UsageError, match=r"log:7: this row (is under the grand total|has a word)"):
        read(among_rounds(4, "Total,,40,40", "Max,,10,20", "Min,,10,0"), last_row=last_row)


def test_a_wrong_subtotal_is_refused_though_a_round_has_its_amounts(read):
    with pytest.raises(UsageError, match="log:4: this row has a word where the rounds have numbers"):
        read(among_rounds(2, "Subtotal,,30,0", "7,21:01,30,0"))


def test_a_stray_row_is_named_before_the_last_row_is_asked_about(read):
    with pytest.raises(UsageError, match=r"(?s)log:2: .*and the 1 more"):
        read(among_rounds(0, "Brought forward,,500,480") + "\n,,40,50")


def test_rounds_may_lack_a_time_or_a_note(read):
    for seed in range(40):
        draw = random.Random(seed)
        played = [(10, draw.choice([0, 20])) for _ in range(draw.choice([20, 600]))]
        lines = [
            f"{draw.getrandbits(32):08x},{draw.choice(['', *['21:00'] * 15])},"
            f"{draw.choice(['', *['ok'] * (seed % 9)])},{stake},{payout}"
            for stake, payout in played
        ]
        assert read("\n".join(["id,time,note,stake,payout", *lines])) == Counter(played)


@pytest.mark.parametrize(
    ("subtotal", "total"),
    [
        ("{} Total,,", "Grand Total,,"),
        ("{},Subtotal,", "Total,,"),
        ("{},,", ",,"),
        (",,", None),
        ("{},-,sum of the day", None),
        ("Total {},,", "Total,,"),
    ],
)
@pytest.mark.parametrize("is_above", [False, True])
def test_subtotals_are_left_out_of_random_logs(read, monkeypatch, subtotal, total, is_above):
    monkeypatch.setattr("oddsmith.tables.row_counts._BATCH", 7)
    for seed in range(8):
        draw, lines, played = random.Random(seed), [], []

        def sums(label, rounds):
            return f"{label},{sum(x for x, _ in rounds)},{sum(x for _, x in rounds)}"

        for group, size in enumerate(draw.sample([1, 1, 2, 2, 3, 9], 5)):
            stakes = [draw.choice([1, 1, 2]) * Decimal("0.1") for _ in range(size)]
            played += (rounds := [(stake, stake * draw.choice([0, 2])) for stake in stakes])
            lines += [f"T{group},21:00,Ann,{stake},{payout}" for stake, payout in rounds]
            lines.append(sums(subtotal.format(f"T{group}"), rounds))
        lines += [sums(total, played)] if total else []
        text = "\n".join(["table,time,who,stake,payout", *lines[:: -1 if is_above else 1]])
        assert read(text) == Counter(played), text


@pytest.mark.parametrize(
    "rows",
    [
        "x,10,0 x,10,0",
        "x,10,0 x,10,0 x,20,0 x,40,80",
        "x,10,0 x,10,0 x,20,0 x,10,20 x,10,0 x,20,40",
        "x,20,0 x,10,0 x,10,0",
        "table_closed,10,0 ,10,0 ,10,20 ,10,0",
        "x,1,2 x,2,4 x,3,6 x,5,0",
        "Mon,10,0 ,10,0 ,20,0 Tue,10,20 ,10,0",
        "Odd,10,0 Match_Total,10,0 Odd,10,20 Suma,10,0 Odd,10,20",
        "Odd,10,0 Goals-total,10,0 Odd,10,20 Goals-total,10,0 Odd,10,0",
    ],
)
def test_rounds_that_only_look_like_totals_are_kept(read, rows):
    assert sum(read("\n".join(["note,stake,payout", *rows.split()])).values()) == len(rows.split())


def test_honest_logs_lose_no_round_and_are_seldom_refused(read):
    draw, refused = random.Random(1), 0
    for _ in range(150):
        stakes = draw.choices([5, 10, 10, 20], k=30)
        played = [(stake, stake * draw.choice([0, 2])) for stake in stakes]
        try:
            assert read("stake,payout\n" + "".join(f"{x},{y}\n" for x, y in played)) == Counter(played)
        except UsageError:
            refused += 1
    assert refused <= 1


@pytest.mark.parametrize(
    ("rows", "totals"),
    [
        ("1,10,0 2,10,0 3,20,0", 1),
        ("x,10,0 x,10,40 x,20,40 x,10,0 x,10,0 x,20,0", 2),
        ("x,10,0 x,10,40 x,20,40 x,10,0 x,10,0 x,20,0 x,40,40", 3),
        ("x,10,0 x,10,40 Total,30,40", 1),
    ],
)
def test_a_last_row_that_could_be_either_needs_the_option(read, rows, totals):
    text, count = "\n".join(["id,stake,payout", *rows.split()]), len(rows.split())
    with pytest.raises(UsageError, match=f"(?s)log:{count + 1}: .*--last-row total.*--last-row round"):
        read(text)
    assert sum(read(text, last_row="round").values()) == count
    assert sum(read(text, last_row="total").values()) == count - totals


@pytest.mark.parametrize("label", ["Subtotal", ""])
def test_subtotals_of_one_round_each(read, label):
    assert read(f"id,stake,payout\nA,1,0\n{label},1,0\nB,1,2\n{label},1,2\n") == {(1, 0): 1, (1, 2): 1}


def test_the_option_drops_no_plain_round_and_keeps_no_plain_total(read):
    assert read("id,stake,payout\n1,1,0\n2,1,0\n3,1,0\n", last_row="total") == {(1, 0): 3}
    assert read("id,stake,payout\n1,1,0\n2,1,0\nTotal,2,0\n", last_row="round") == {(1, 0): 2}


@pytest.mark.parametrize("other", [[["bet", "win"], [2.5, 5], [2.5, 0]], [[2.5, 0], [1250, 0]]])
def test_a_sheet_of_rounds_is_not_left_out_unasked(read, other):
    content = workbook(May=CELLS, June=other)
    with pytest.raises(UsageError, match=r'(?s)log\[June\] seems to hold rounds.*--sheet "May"'):
        read(content)
    assert read(content, sheets=["May"]) == PLAYED
    assert read(workbook(May=CELLS, Pays=[["catches", "payout"], [3, 2], [4, 6]])) == PLAYED


@pytest.mark.parametrize(
    "other",
    [
        [["Bet", "Win"], [2.5, 5], [1250, 2500]],
        [["Bet level", "Rounds", "Paid"], [2.5, 2, 0], [1250, 1, 2437.5], ["Total", 3, 2437.5]],
    ],
)
def test_a_sheet_that_lists_each_stake_once_is_not_rounds(read, other):
    assert read(workbook(May=CELLS, Summary=other)) == PLAYED


@pytest.mark.parametrize(
    ("number_format", "other"),
    [
        ('"$"#,##0.00', "$"),
        ("[$£-809]#,##0.00;[Red]-[$£-809]#,##0.00", "£"),
        (r"#,##0\ \k\r", "KR"),
        ("0.00 [$CHF]", "CHF"),
        ('0.00 "EUR"', None),
        ("[$-409]0.00_$;[Red]0.00", None),
        ("General", None),
    ],
)
def test_amounts_that_are_formatted_in_two_currencies_are_not_added(read, number_format, other):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in [["Limit", 500], ["stake", "payout", "fee"], [10, 0, 1], [10, 0, 1]]:
        book.active.append(row)
    for cell, own in [("B1", "¥0"), ("C3", "¥0"), ("A3", "#,##0.00 [$€-407]"), ("A4", number_format)]:
        book.active[cell].number_format = own
    book.save(saved)
    if other:
        with pytest.raises(UsageError, match=f"(?i)log:4: this is in {re.escape(other)}, but log:3 is in €"):
            read(saved.getvalue())
    else:
        assert read(saved.getvalue()) == {(10, 0): 2}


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
