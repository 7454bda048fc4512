"""Reels in game files: what they mean, how they are saved, and what is refused."""

import io
import pickle
import re
from fractions import Fraction

import pytest
from openpyxl import Workbook

import oddsmith
from oddsmith import GameError, LimitError, Limits, OddsmithError, UsageError, catalog
from oddsmith.language import document, edits
from oddsmith.language.loader import lowered, source_of
from oddsmith.model.game import program_of
from oddsmith.model.screens import Screen
from oddsmith.questions.ranges import varied

KEYS = {
    "reels": '["A 7 S 00", "W A 7 S", "A 7 S"]',
    "rows": "2",
    "lines": "[[1, 1, 1], [2, 1, 2]]",
    "wild": '"W"',
    "scatter": '"S"',
    "pays": '{ A = { 2 = 1, 3 = "top" }, 7 = { 3 = 70 }, S = { 3 = 5 } }',
}
STRIPS = (("A", 7, "S", "00"), ("W", "A", 7, "S"), ("A", 7, "S"))
CSV = "A,W,A\n7,A,7\nS,7,S\n00,S,\n"
HEADED = "reel1,reel2,reel3\n" + CSV
FREE = '[equipment.free]\nlike = "base"\n'


def slot(round="screen = spin(base)", more="", params="", **keys):
    written = "".join(f"{key} = {value}\n" for key, value in (KEYS | keys).items() if value)
    top = f'round = """\n{round}"""\nmeasures.one = 1\n[params]\ntop = 30\n{params}\n'
    return f"{top}[equipment.base]\n{written}{more}"


@pytest.fixture
def load(tmp_path, monkeypatch):
    (folder := tmp_path / "game").mkdir()
    monkeypatch.chdir(folder)

    def load(text, table=None, **options):
        (folder / "game.toml").write_text(text, "utf-8")
        if table is not None:
            (folder / "reels.csv").write_bytes(table.encode() if isinstance(table, str) else table)
        return oddsmith.load("game.toml", **options)

    return load


def reels(game, name="base"):
    return program_of(game).reels[name]


def workbook(*sheets):
    book, content = Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


def test_each_set_of_reels_can_name_its_sheet(load):
    book, others = workbook(CELLS, [["A", "S", "W"], [7, 7, 7]]), (("A", 7), ("S", 7), ("W", 7))
    more = f'{FREE}sheet = "sheet2"\n[equipment.own]\nlike = "free"\nreels = {KEYS["reels"]}\n'
    text = slot('x = count(spin(base), "00")', more, reels='"reels.csv"', sheet='"Sheet1"')
    game = load(text, book)
    assert [reels(game, name).strips for name in ("base", "free", "own")] == [STRIPS, others, STRIPS]
    with pytest.raises(OddsmithError, match='there is no sheet "Sheet9"'):
        load(text.replace("Sheet1", "Sheet9"), book)
    with pytest.raises(GameError, match="is not a workbook"):
        load(text, CSV)
    with pytest.raises(GameError, match="a sheet needs a workbook"):
        load(slot(sheet='"Base"'))


FROM_FILE = slot('x = count(spin(base), "00")', reels='"reels.csv"')
CELLS = [["A", "W", "A"], [7, "A", 7.0], ["S", "7", "S"], ["00", "S"]]


def test_a_screen_pays_as_the_file_says(load):
    game = load(slot(wild='{ W = "top / 10" }'))
    assert (reels(game).strips, game.warnings, game.params) == (STRIPS, (), {"top": 30})
    # A W A / 7 A 7: the wild triples three A on line 1, and three 7 on line 2.
    assert Screen.at(reels(game), (0, 0, 0)).win == 3 * 30 + 3 * 70
    # S 7 S / 00 S A
    assert Screen.at(reels(game), (2, 2, 2)).win == 5


def test_strips_lines_and_pays_may_come_from_params(load):
    params = 'strips = { low = ["A 7 S 00", "W A 7 S", ["A", "7", "S"]] }\npaths = [[1, 1, 1], [2, 1, 2]]\n'
    params += "table = { A = { 2 = 1, 3 = 30 }, 7 = { 3 = 70 }, S = { 3 = 5 } }"
    game = load(slot(params=params, reels="\"strips['low']\"", lines='"paths"', pays='"table"'))
    assert reels(game) == reels(load(slot()))


def test_like_takes_what_is_not_given_and_follows_a_setting(load):
    more = '[equipment.last]\nlike = "free"\nwild = []\n' + FREE + 'reels = ["A", "A W", "A"]\n'
    game = load(slot(more=more), set={"base.pays.7.3": "1/2", "top": 4})
    last = reels(game, "last")
    assert (last.strips, last.wilds, last.rows) == ((("A",), ("A", "W"), ("A",)), {}, 2)
    assert last.pays == {"A": {2: 1, 3: 4}, 7: {3: Fraction(1, 2)}, "S": {3: 5}}
    assert program_of(game).settable == {"top": 4, "base": {"pays": last.pays}}
    assert game.warnings == ()


def test_each_set_is_known_to_depend_on_the_params_in_what_it_inherits(load):
    source = source_of(load(slot(more=FREE)))
    _, shared = lowered(source, {"top", "base"})
    assert [entry.path[1:] for entry, _ in shared.fixed] == [(x, "pays", "A", "3") for x in ("base", "free")]


def test_a_screen_is_a_value(load):
    script = (
        "def best(a, b):\n    return a if a.win > b.line_win else b\n"
        "both = [spin(base), spin(free)]\nkept = best(both[0], both[1])\n"
        "x = sum(join(both, kept).scatter_win) + count(kept, roll(['S', 7]))\n"
    )
    assert load(slot(script, FREE)).warnings == ()
    load(slot("def spin(x):\n    return x\ny = spin(3)"))


@pytest.mark.parametrize(
    ("text", "culprit", "cause"),
    [
        (slot(lines="[[1, 1, 1],\n[1, 3, 1]]"), "[1, 3, 1]", "line 2 leaves the screen"),
        (slot(lines="[[0, 0, 0]]"), "lines", "row 0 on reel 1"),
        (slot(lines="[[1, 1]]"), "lines", "length 2"),
        (slot(lines="[1, 1, 1]"), "lines", "list of rows"),
        (slot(lines="[[1, 1.5, 1]]"), "lines", "1.5 for a row"),
        (slot(lines="[[1, 1, 1], [2, 2, 2],\n[1,1,1]]"), "[1,1,1]", "line 3 is the same as line 1"),
        (slot(lines="[{ rows = [1, 1, 1], times = 0 }]"), "lines", "needs rows and times"),
        (slot(lines="[{ rows = [1, 1, 1], times = 9999999999 }]"), "lines", "limit"),
        (slot(lines='"Ways"'), "lines", 'or "ways"'),
        (slot(more=FREE + "rows = 1"), "lines", '"free" takes too'),
        (slot(reels='["A",\n" ", "A"]'), '" "', "reel 2 is empty"),
        (slot(reels='["A", "A,,7", "A"]'), "reels", "reel 2 has a gap"),
        (slot(reels='["A 7, S", "A", "A"]'), "reels", '"A 7" on reel 1 could be one symbol or several'),
        (slot(reels="[]"), "reels", "at least one"),
        (slot(reels="[[true], [1], [1]]"), "reels", "true or false"),
        (slot(rows="0"), "rows", "1 or more"),
        (slot(rows="1e9"), "rows", "limit"),
        (slot(rows=""), "equipment.base", 'no "rows"'),
        (slot(faces='"1..6"'), "faces", "both faces and reels"),
        (slot(more='[equipment.free]\nlike = "bass"'), "bass", 'Did you mean "base"'),
        (slot(more=FREE, like='"free"'), 'like = "base"', "base is like free is like base"),
        (slot(pays="{ A = { 4 = 1 } }"), "pays", '4 of "A" can never show'),
        (slot(pays="{ S = { 7 = 1 } }"), "pays", "room for 6"),
        (slot(pays="{ A = { 0 = 1 } }"), "pays", "1 or more"),
        (slot(pays="{ A = { 3 = -1 } }"), "pays", "0 or more"),
        (slot(pays="{ A = [1, 2, 3] }"), "pays", "table of counts"),
        (slot(pays='{ 7 = { 3 = 1 }, "7.0" = { 3 = 2 } }'), "pays", "given twice"),
        (slot(pays='{ A = { 3 = "screen.win" } }'), "pays", "only on the params"),
        (slot(wild="{ W = 0.5 }"), "wild", "1 or more"),
        (slot(multipliers='"add"'), "multipliers", '"product"'),
        (slot(lines='"ways"', pays="{ W = { 3 = 1 } }"), "pays", "cannot have pays"),
        (slot(lines='"ways"', wild='"00"'), "reels", "cannot be on reel 1"),
        (slot("x = roll(base)"), "x =", "spin(base)"),
        (slot("x = deal(base)"), "x =", "spin(base)"),
        (slot("x = spin(d6)"), "x =", "roll(d6)"),
        (slot("x = spin(base, 2)"), "x =", "cannot take 2"),
        (slot("x = base"), "x =", "is equipment"),
        (slot("x = spin(base) == spin(base)"), "x =", "screens themselves"),
        (slot("x = sorted([spin(base)])"), "x =", "screens themselves"),
        (slot("x = spin(base) + 1"), "x =", "this is a screen"),
        (slot("x = spin(base).wins"), "x =", 'Did you mean "win"'),
        (slot("x = count(spin(base), ['A'])"), "x =", "takes one symbol"),
        (slot().replace("one = 1", 'one = "screen"'), "one =", "screens themselves"),
        (slot(params="spin = 1"), "screen =", "hides the built-in"),
        (slot(reels='"nowhere.csv"'), "reels", "cannot read"),
        *(
            (slot(reels=f"'{path}'"), "reels", "outside the game's folder")
            for path in ("../r.csv", "a/../../r.csv", "/r.csv", "..\\r.csv", "C:\\r.csv", "\\r.csv")
        ),
    ],
    ids=lambda value: value if "\n" not in value else "",
)
def test_a_mistake_has_its_line_and_cause(load, text, culprit, cause):
    with pytest.raises(OddsmithError, match=re.escape(cause)) as caught:
        load(text)
    assert caught.value.place.heading() == f"game.toml:{text[: text.index(culprit)].count(chr(10)) + 1}"


@pytest.mark.parametrize(
    "table",
    [
        CSV,
        HEADED.encode("utf-8-sig"),
        HEADED.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        ("Walzen für Mai;;\n\n" + HEADED.replace(",", ";").replace("7", "7,0")).encode("cp1252"),
        "sep=|\nR1|R2|R3\n" + CSV.replace(",", "|"),
        '"Reel 1", "Reel 2", "Reel 3",,\n' + CSV.replace("7", "7.0").replace(",", "\xa0 , ") + ",,,\n\n",
        "Stop,reel_3,reel_1,reel_2\n0,A,A,W\n1,7,7,A\n2,S,S,7\n3,,00,S\n4,,,\n",
        "".join(f",{line}\r\r\n" for line in CSV.splitlines()),
        "```\nR1,R2,R3,Notes\n" + CSV.replace("\n", ",top\n", 1) + "```\n",
        "\u200b\n" + HEADED.replace(",", "\u200b,\u200e").replace("S", "\u200dS\xad") + "\x1a",
        workbook(CELLS),
        workbook([["Read me"], [], ["From the May build"]], CELLS),
        workbook([["Strips"], [], ["#", "R1", "R2", "R3"], *([i, *row] for i, row in enumerate(CELLS, 1))]),
    ],
    ids=lambda _: "",
)
def test_strips_read_the_same_however_they_are_saved(load, table):
    game = load(FROM_FILE, table)
    assert (reels(game).strips, game.warnings) == (STRIPS, ())


@pytest.mark.parametrize(
    "strip",
    ["A, 7, S, 00", "A,7,S,00,", "A; 7; S; 00", "A | 7 | S | 00", "A, 7,\\n S\\n00", "A\u200b 7 S 00"],
)
def test_a_strip_reads_the_same_however_it_is_typed(load, strip):
    game = load(slot(reels=f'["{strip}", "W A 7 S", ["A", "7\u200b", "S"]]').replace("{ A", '{ "A\u2060"'))
    assert (reels(game), game.warnings) == (reels(load(slot())), ())


def test_a_joiner_inside_a_symbol_stays(load):
    assert reels(load(slot(reels='["👩\u200d🚀 A", "W 7", "S"]'))).strips[0] == ("👩\u200d🚀", "A")


@pytest.mark.parametrize("row", [("R", "R", "R"), ("R7", "R7", "R7"), ("R1", "A", "R7"), ("R7", "R8", "R9")])
def test_a_first_row_of_symbols_is_no_header(load, row):
    declared = FROM_FILE.replace("pays = { ", "pays = { " + "".join(f"{x} = {{}}, " for x in {*row} - {"A"}))
    strips = reels(load(declared, ",".join(row) + "\n" + CSV)).strips
    assert strips == tuple((first, *rest) for first, rest in zip(row, STRIPS, strict=True))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("A,A,A\nA,,A\nA,A,A\n", "reels.csv:2: reel 2 has a gap"),
        (CSV + ",,\n4,4,3\n", "reels.csv:4: reel 3 has a gap"),
        ("A,A,A\n,,\nA,A,A\n", "reels.csv:3: the reels have a gap"),
        ("A A A\nA   A\n", "reels.csv:2: this row has a different number"),
        ("reel1,reel2,reel3\nA,A,\n", "reels.csv:2: the strip of reel 3 is empty"),
        ("reel1,reel2,reel4\n" + CSV, "reels.csv:1: the reels are numbered 1, 2 and 4"),
        ("reel1,reel2,weight\nA,A,5\n", "reels.csv:2: this column is not headed as a reel"),
        ("#,R1,R2,R3\n1,A,A,A\nTotal,1,1,1\n", "reels.csv:3: this column is not headed as a reel"),
        ("R1,R2,R3\nA,R1,A\n", 'reels.csv:1: "R1" is on a strip too'),
        ("Walze 1,Walze 2,Walze 3\n" + CSV, "reels.csv:1: the first row could be a header"),
        ("Base,Base,Base\nR1,R2,R3\n" + CSV, "reels.csv:2: this row could be a header"),
        ("A,A\nK,K\nA,K\n3,3\n", "reels.csv:4: each reel ends in a count"),
        ("R1,R2,R3\n4,4,3\n" + CSV, "reels.csv:2: each reel starts with a count"),
        ("0,1,2\n2,0,1\n1,1,0\n", "reels.csv:1: the first row could be a header"),
        ("1,2,3\n2,3,1\n1,1,2\n", "reels.csv:1: the first row could be a header"),
        ("Col0,Col1,Col2\n" + CSV, "reels.csv:1: the first row could be a header"),
        ("1,3,2\n2,1,1\n3,2,3\n", "reels.csv:1: the first column could be stop numbers"),
        ("3,1,1\n1,3,2\n2,2,3\n3,3,3\n", "reels.csv:4: each reel ends in a count"),
        ("A,7,S,A,7,S,A,7\n" * 3, "reels.csv:1: this could be 8 reels, or have a row for each reel"),
        ("1,A,A\n2,A,A\n3,A,A\n", "reels.csv:1: the first column could be stop numbers"),
        ("reel1,reel2\nA,A\nreel1,reel2\nA,A\n", "reels.csv:3: this heading stands among the stops"),
        ("A,#REF!,A\n", "reels.csv:1: this cell is a formula"),
        ("\n", "reels.csv is empty"),
        (workbook(CELLS, CELLS), "several filled sheets"),
    ],
    ids=lambda _: "",
)
def test_a_table_that_could_be_misread_is_refused(load, table, message):
    with pytest.raises(GameError, match=re.escape(message)):
        load(FROM_FILE, table)


def test_strips_come_only_from_the_folder_of_a_file(load, tmp_path):
    (tmp_path / "game/strips").mkdir()
    for place in ("game/strips/r.csv", "r.csv"):
        (tmp_path / place).write_text(CSV)
    game = load(FROM_FILE.replace('"reels.csv"', "'strips\\r.csv'"))
    assert reels(game).strips == STRIPS
    with pytest.raises(GameError, match="no folder"):
        oddsmith.load(source_of(game).document.data)
    with pytest.raises(LimitError, match="bytes"):
        load(FROM_FILE, CSV * 100, limits=Limits(file_size=1000))
    try:
        (tmp_path / "game/link.csv").symlink_to(tmp_path / "r.csv")
    except OSError:
        pytest.skip("this system allows no links")
    with pytest.raises(GameError, match="outside the game's folder"):
        load(slot(reels='"link.csv"'))


def test_a_game_keeps_its_strips_once_the_file_is_gone(load, tmp_path):
    game = load(FROM_FILE, CSV, set={"base.pays.A": {3: 9}})
    (tmp_path / "game/reels.csv").unlink()
    assert reels(pickle.loads(pickle.dumps(game))) == reels(game)
    again = program_of(game).reload({"base": {"pays": {"7": {2: 1}}}})
    assert (reels(again).strips, reels(again).pays) == (STRIPS, {7: {2: 1}})
    assert varied(game, "base.pays.A.3=1..3")[0].values == (1, 2, 3)


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("base.pays.A.3", -1, "0 or more"),
        ("base.pays.A.3", True, "must be a number"),
        ("base.pays.A.4", 1, "can never show"),
        ("base.pays.A", 5, "table of counts"),
        ("base.pays.a.3", 1, 'Did you mean "A"'),
        ("base.rows", 3, 'no key "rows"'),
        ("base", 3, "only the pays"),
        ("free.pays.A.3", 1, "Set base.pays"),
        ("bass.pays.A.3", 1, 'Did you mean "base"'),
    ],
)
def test_a_setting_is_checked_like_written_pays(load, name, value, cause):
    with pytest.raises(OddsmithError, match=cause):
        load(slot(more=FREE), set={name: value})


@pytest.mark.parametrize(
    "pays",
    [
        'pays = { A = { 2 = <1>, 3 = "top" }, 7 = { 3 = <"2 * top"> } }  # all\n',
        '[equipment.base.pays]\nA = { 2 = <1>, 3 = "top" }  # low\n7.3 = <"2 * top">\n',
    ],
)
def test_only_changed_pays_are_written_back(load, pays):
    text = slot(pays="", more=pays)
    game = load(re.sub("[<>]", "", text), set={"top": 40, "base.pays.A.2": 5, "base.pays.7.3": 5})
    written = edits.rewritten(source_of(game).document, program_of(game).settable).decode()
    assert written.replace("\r", "") == re.sub("<.*?>", "5", text).replace("top = 30", "top = 40")


def test_a_game_saved_elsewhere_takes_its_strips_and_replaces_none(load, tmp_path):
    (tmp_path / "game/strips").mkdir()
    (tmp_path / "game/strips/r.csv").write_text(CSV)
    game = load(FROM_FILE.replace("reels.csv", "strips/r.csv"), set={"base.pays.7.2": 3})
    source, settable = source_of(game).document, program_of(game).settable
    for path in (tmp_path / "new.toml", tmp_path / "new.toml", tmp_path / "game/new.toml"):
        edits.save(source, settable, path)
        assert reels(oddsmith.load(path)) == reels(game)
    (tmp_path / "strips/r.csv").write_text("mine")
    with pytest.raises(UsageError, match="a different file is there"):
        edits.save(source, settable, tmp_path / "other.toml")
    assert not (tmp_path / "other.toml").exists()


def test_the_bundled_slots_can_be_copied_into_one_folder(tmp_path):
    for name in ("night-sky", "coral-reef"):
        edits.copy(document.read(*catalog.find(name)), tmp_path / f"{name}.toml")
        assert reels(oddsmith.load(tmp_path / f"{name}.toml")) == reels(oddsmith.load(name))
