"""Slips in strips are read as they were meant, or refused. Figures are counted by hand."""

# ruff: noqa: RUF001

import random
import re
from datetime import date, time
from fractions import Fraction as F  # noqa: N817

import every_stop
import pytest
from openpyxl import Workbook

import oddsmith
from oddsmith import GameError
from oddsmith.language.toml_writer import afresh, plain

PAYS = {"A": {"3": 8}, "K": {"3": 4}}
FRUIT = {name: {"3": 1} for name in ("A", "K", "7", "8", "10", "H1", "H2", "CHERRY", "BELL", "RED BAR", "W")}
CLEAN = "A,A,A\nK,K,K\nA,K,A\n"
"""Of its 27 screens, 4 pay 8 and 2 pay 4."""


def game(reels, script="", params=None, **keys):
    machine = {"reels": reels, "rows": 1, "lines": [[1, 1, 1]], "pays": PAYS, **keys}
    script = f"screen = spin(base)\nwin = screen.win\n{script}\n"
    return every_stop.game_of(machine, script, params=params or {})


def rtp(game, **options):
    return oddsmith.analyze(oddsmith.load(game, **options)).wagers["spin"].rtp


@pytest.fixture
def saved(tmp_path, monkeypatch):
    """The path of a game whose strips are in this text or workbook."""
    monkeypatch.chdir(tmp_path)

    def saved(table, script="", **keys):
        if isinstance(table, str):
            (tmp_path / (name := "r.csv")).write_text(table, "utf-8")
        else:
            table.save(name := "r.xlsx")
        (tmp_path / "game.toml").write_text(afresh(plain(game(name, script, **keys))), "utf-8")
        return "game.toml"

    return saved


def refused(game, message):
    with pytest.raises(GameError, match=re.escape(message)) as caught:
        oddsmith.load(game)
    return caught.value


# Other spellings


@pytest.mark.parametrize("spelling", ["a", "Ａ", "ａ"])
def test_case_and_width_are_merged_and_the_answer_says_so(saved, spelling):
    inline = game([f"A K {spelling}", "A K K", "A K A"])
    for each in (inline, saved(f"reel1,reel2,reel3\nA,A,A\nK,K,K\n{spelling},K,A\n")):
        result = oddsmith.analyze(each)
        assert result.wagers["spin"].rtp == F(40, 27)
        assert [f'"{spelling}" is read as "A"' in note for note in result.warnings] == [True]


def test_a_wide_digit_is_its_number():
    assert rtp(game(["7 ７", "7 -", "7"], pays={"7": {"3": 2}})) == 1


def test_merged_symbols_are_set_and_designed_as_the_pays_spell_them(saved):
    path = saved(CLEAN.lower())
    assert rtp(path, set={"base.pays.A.3": 1}) == F(4 * 1 + 2 * 4, 27)
    pays = oddsmith.design(path, free="base.pays", rtp="95%..97%").params["base"]["pays"]
    assert 4 * pays["A"][3] + 2 * pays["K"][3] == 26


def test_a_counted_symbol_takes_in_its_other_spelling():
    assert rtp(game(["A b", "K B", "A K"], 'win = count(screen, "B")')) == 1


@pytest.mark.parametrize(
    ("keys", "script", "expected"),
    [
        ({"pays": PAYS | {"a": {"3": 2}}}, "", F(8 + 4 + 2, 27)),
        ({"pays": PAYS | {"a": {}}}, "", F(8 + 4, 27)),
        ({}, 'win = count(screen, "a")', 1),
    ],
)
def test_spellings_that_both_have_roles_stay_apart(keys, script, expected):
    result = oddsmith.analyze(game(["A K a"] * 3, script, **keys))
    assert (result.wagers["spin"].rtp, list(result.warnings)) == (expected, [])


@pytest.mark.parametrize("role", ["wild", "scatter"])
def test_another_spelling_of_a_wild_or_scatter_is_refused(role):
    refused(game(["A K W", "A K w", "A K w"], **{role: "W"}), f'looks like a slip for the {role} "W"')


def test_a_third_spelling_is_refused():
    refused(game(["Bar BAR bar"] * 3, pays={"Bar": {"3": 1}, "BAR": {"3": 2}}), '"Bar" or "BAR"')


def test_strips_in_a_param_do_not_vouch_for_themselves():
    params = {"strips": [["A", "K", "a"], ["A", "K", "K"], ["A", "K", "A"]], "it": "A"}
    assert rtp(game("strips", "n = count(screen, it)", params)) == F(40, 27)


# Slips


def among_fruit(symbol, times):
    return game([[*FRUIT, *[symbol] * (reel < times)] for reel in range(3)], pays=FRUIT, wild="W")


SLIPS = (
    "AA,А,а,Α,Á,'A',“A”,[A,A.,A*3,3xA,A(3),A K,77,07,1O,Hl,1H,H01,H-1,CHERY,CHERRI,CHRERY,BEL,RED,REDBAR,"
    "CHERRIES,CY,WILD,Reel1:,[,...,07/01/1900"
)


@pytest.mark.parametrize("symbol", SLIPS.split(","))
def test_a_slip_is_refused_though_each_reel_has_it(symbol):
    error = refused(among_fruit(symbol, 3), f"{symbol}")
    assert "on reel 1 has no pay or role, and looks like" in error.message
    assert f'"{symbol}" = {{}}' in error.hint


@pytest.mark.parametrize("symbol", ["H11", "AK", "K10", "CHE", "A1"])
def test_a_faint_likeness_is_a_slip_only_if_it_occurs_once(symbol):
    refused(among_fruit(symbol, 1), "looks like a slip")
    assert oddsmith.load(among_fruit(symbol, 2)).warnings == ()


@pytest.mark.parametrize(
    "symbol", ["-", "x", "blank", "BL", "H3", "Q", "9", "_", "EMPTY", "PLUM", "BONUS", "🍋"]
)
def test_a_blank_in_a_typed_strip_needs_no_declaring(symbol):
    assert oddsmith.load(among_fruit(symbol, 1)).warnings == ()


def test_a_wild_with_letters_left_out_is_refused():
    refused(game(["A WILD K WD", "A WD K WILD", "A K WILD"], wild="WILD"), 'slip for the wild "WILD"')


def test_numbered_symbols_that_run_together_are_refused():
    pays = {n: {"3": 1} for n in "1234"}
    refused(game(["12 3 4 1", "1 2 3 4", "1 2 3 4"], pays=pays), "12 on reel 1")


@pytest.mark.parametrize(("blank", "paying"), [("BALL", "BELL"), ("PEAR", "BEAR"), ("-1", "1"), ("AA", "A")])
def test_a_blank_that_is_spread_through_the_reels_is_no_typo(blank, paying):
    assert rtp(game([f"{blank} {paying} {blank} K"] * 3, pays={paying: {"3": 8}, "K": {"3": 4}})) == F(12, 64)


@pytest.mark.parametrize("symbol", ["А", "'A'", "A*3", "1O"])
def test_a_disguised_symbol_is_refused_however_common(symbol):
    refused(game([f"{symbol} A {symbol} 10"] * 3, pays={"A": {"3": 8}, "10": {"3": 4}}), "looks like a slip")


def test_reels_that_are_misspelt_throughout_are_refused():
    wrong = "BEL K BEL K BEL K"
    refused(game([wrong, wrong, "BELL K"], pays={"BELL": {"3": 8}, "K": {"3": 4}}), "looks like a slip")


def test_numbered_symbols_may_have_a_blank_among_them():
    pays = {str(n): {"3": 12**3} for n in range(1, 11)}
    assert rtp(game([list(range(12))] * 3, pays=pays)) == 10
    refused(game([[*range(12), 77], range(12), range(12)], pays=pays), "looks like a slip for 7")


def test_a_slip_is_shown_where_it_is(saved, tmp_path):
    place = refused(saved(CLEAN + "K,А,K\nK,K,K\n"), "CYRILLIC CAPITAL LETTER A").place
    assert (place.heading(), place.start) == ("r.csv:4", 2)
    (tmp_path / "game.toml").write_text(afresh(plain(game(["A K", "A, K, AA, K", "A K"]))))
    place = refused("game.toml", '"AA" on reel 2').place
    assert place.text[place.start : place.end] == "AA"


def test_a_declared_symbol_is_kept():
    assert rtp(game(["A K AA", "A K", "A K"], pays=PAYS | {"AA": {}})) == 1


@pytest.mark.parametrize("seed", range(40))
def test_a_mistyped_stop_never_changes_the_figure(seed):
    rng, machine = random.Random(seed), every_stop.random_machine(seed, most_screens=40)
    wins = every_stop.screens_by(machine, lambda screen: every_stop.win(machine, screen))
    stops = [(strip, i) for strip in machine["reels"] for i, x in enumerate(strip) if x != "-"]
    strip, i = rng.choice(stops)
    symbol = strip[i]
    strip[i] = rng.choice([symbol.lower(), chr(ord(symbol) + 0xFEE0), 2 * symbol, f"'{symbol}'"])
    if len(strip[i]) == 1 and symbol in "ABCD":
        assert rtp(every_stop.game_of(machine)) == F(sum(x * n for x, n in wins.items())) / wins.total()
    else:
        refused(every_stop.game_of(machine), "looks like a slip for")


# Files


@pytest.mark.parametrize(
    ("table", "message"),
    [
        *((f"A,A,A\nK,K,K\nA,K,{pad}\nA,{pad},{pad}\n", "r.csv:") for pad in ("NA", "-1", "0", "-", "nan")),
        ("reel1,reel2,reel3\nA,A,A\nK,K,K\nA,K,NA\n", 'r.csv:4: "NA" on reel 3'),
        ("reel1,reel2,reel3\n" + CLEAN + "Total,3,3\n", 'r.csv:5: "Total" on reel 1'),
        ("Left,Middle,Right\n" + CLEAN, 'r.csv:1: "Left" on reel 1'),
        ("R1,R2,R3\nSymbol,Symbol,Symbol\n" + CLEAN, 'r.csv:2: "Symbol" on reel 1'),
    ],
    ids=lambda _: "",
)
def test_headings_totals_and_padding_are_refused(saved, table, message):
    assert "is only at the ends of strips" in refused(saved(table), message).message


def test_a_lone_symbol_in_a_file_is_refused(saved):
    refused(saved("A,A,A\nK,Q,K\nA,K,A\n"), 'r.csv:2: "Q" on reel 2 has no pay or role, and occurs only once')


@pytest.mark.parametrize(
    ("blank", "script", "keys"),
    [
        ("0", "", {"pays": PAYS | {"0": {}}}),
        ("0", "n = count(screen, 0)", {}),
        ("C", "n = count(screen, coin)", {"params": {"coin": "C"}}),
        ("5", "n = sum(x * count(screen, x) for x in [5])", {}),
        ("-1", "n = count(screen, -1)", {}),
        ("5", "n = sum(count(screen, x) for x in coins)", {"params": {"coins": [5]}}),
        ("C", "n = count(screen, bonus['coin'])", {"params": {"bonus": {"coin": "C"}}}),
        ("C", 'def seen(s, x):\n    return count(s, x)\nit = "C"\nn = seen(screen, it)', {}),
    ],
)
def test_a_symbol_that_the_game_counts_may_be_anywhere(saved, blank, script, keys):
    result = oddsmith.analyze(saved(f"A,A,A\nK,K,K\nA,K,{blank}\n", script, **keys))
    assert (result.wagers["spin"].rtp, list(result.warnings)) == (F(24, 27), [])


@pytest.mark.parametrize("script", ['# "0" is padding', 'n = max(0, count(screen, ["A", "K"][0]))'])
def test_a_passing_zero_is_no_mention(saved, script):
    refused(saved("A,A,A\nK,K,K\nA,K,0\n", script), "only at the ends")


@pytest.mark.parametrize(
    ("script", "params"),
    [
        ("n = count(screen, it)", {"it": "A", "cap": 5, "sides": ["Left"], "bonus": {"a": 3}}),
        ("n = count(screen, bonus['it'])", {"bonus": {"it": "A", "cap": 5, "a": "Left"}}),
        ("n = count(screen, by_roll[roll(d2) + 4])", {"by_roll": {"5": "A", "6": "K"}}),
        ('n = count(roll(d6, 2), 5) + count(["Left", "a"], "Left")', {}),
        ('it = "A" if screen.win > 5 else "K"\nn = min(5, count(screen, it))', {}),
    ],
)
def test_only_what_is_counted_on_a_screen_has_a_role(saved, script, params):
    for table in (CLEAN + "5,5,5\n", "Left,Left,Left\n" + CLEAN):
        refused(saved(table, script, params=params), "only at the ends")
    assert rtp(saved("a" + CLEAN[1:], script, params=params)) == F(40, 27)


def test_real_blanks_need_no_declaring(saved):
    assert rtp(game(["A - K - A", "K - A - K", "A - K - K"])) == F(32, 125)
    for blank in ("-", "blank", "Blank"):
        assert rtp(saved(f"A,A,A\nK,{blank},K\nA,K,A\n")) == F(4 * 8 + 4, 27)
    assert rtp(saved("A,A,A\nK,Q,K\nA,K,Q\n")) == F(2 * 8 + 4, 27)


@pytest.mark.parametrize("blank", ["-", "0"])
@pytest.mark.parametrize(
    ("ending", "message", "screens"),
    [
        ("?,?,?\n?,?,?\n", "r.csv:4: reel 1 ends in 2 of", 5 * 5 * 5),
        (",?,\n,?,\n", "r.csv:4: reel 2 ends in 2 of", 3 * 5 * 3),
        ("?,?,?\n", "r.csv:4: the last row has only", 4 * 4 * 4),
    ],
)
def test_blanks_that_could_be_padding_must_be_declared(saved, blank, ending, message, screens):
    table = ("A,A,A\n?,?,?\nK,K,K\n" + ending).replace("?", blank)
    assert f'"{blank}" = {{}}' in refused(saved(table), message).hint
    assert rtp(saved(table, pays=PAYS | {blank: {}})) == F(8 + 4, screens)


def test_a_longer_stack_of_blanks_does_not_excuse_padding(saved):
    refused(saved("A,A,A\n-,K,K\n-,A,K\n-,K,-\nK,A,-\n"), "r.csv:4: reel 3 ends in 2 of")


@pytest.mark.parametrize("ending", ["0,0,0\n", "0,0,0\n0,0,0\n", "A,0,\nK,0,\n"])
def test_padding_with_a_zero_that_pays_is_refused(saved, ending):
    path = saved("A,A,A\n0,0,0\nK,K,K\n" + ending, pays=PAYS | {"0": {"3": 1}})
    assert "write the strips out" in refused(path, "could be stops or padding").hint


def test_a_zero_that_pays_may_end_a_reel_in_its_usual_stack(saved):
    table = "A,A,A\n0,0,K\n0,0,0\nK,K,0\n"
    assert rtp(saved(table, pays=PAYS | {"0": {"3": 1}})) == F(8 + 4 + 2 * 2 * 2, 64)


def test_a_copy_of_the_top_rows_is_refused(saved):
    strips = ["AKKAKAAKK", "KAAKKAKAA", "A-KAKKAKK"]
    table = "".join(
        ",".join(row) + "\n" for row in zip(*(strip + strip[:2] for strip in strips), strict=True)
    )
    refused(saved(table, rows=3), "r.csv:10: each reel ends in a copy of its first 2 stops")


# Named, but on no strip


@pytest.mark.parametrize(
    ("strip", "keys", "message"),
    [
        ("A K T", {"pays": PAYS | {"10": {"3": 1}}}, 'The strips have "T" with no pay or role'),
        ("A K W", {"pays": PAYS | {"W": {"3": 9}}, "wild": "w"}, 'Did you mean "W"'),
        ("A K JOKER", {"wild": "W"}, 'The strips have "JOKER"'),
        ("A K X", {"wild": "W"}, 'The strips have "X"'),
        ("A K WD", {"pays": PAYS | {"WD": {"3": 9}}, "wild": "WILD"}, 'Did you mean "WD"'),
        ("A K WD", {"pays": PAYS | {"WD": {"3": 9}}, "wild": "W"}, 'Did you mean "WD"'),
        ("0 1 2", {"pays": {n: {"3": 1} for n in "123"}}, "The strips have 0"),
        ("A K 0", {"pays": PAYS | {"O": {"3": 1}}}, "The strips have 0"),
    ],
)
def test_a_symbol_that_may_have_another_name_is_refused(strip, keys, message):
    assert "is on no strip" in refused(game([strip] * 3, **keys), message).message


@pytest.mark.parametrize(
    "spare",
    [
        game(["A K 0 0"] * 3, pays=PAYS | {"H1": {"3": 1}}),
        game(["A K 0 X"] * 3, pays=PAYS | {"H1": {"3": 1}}),
        game(["A K Q J"] * 3, pays=PAYS | {"Q": {"3": 0}, "J": {"3": 0}}, wild="WILD"),
        game(["A K Q J"] * 3, pays=PAYS | {"Q": {"3": 0}, "J": {"3": 0}}, scatter="SC"),
        game(["A K - x"] * 3, pays=PAYS | {"Q": {"3": 1}}),
        game(["A K - x"] * 3, pays=PAYS | {"W": {"3": 1}}, wild="W"),
        game("strips[0]", params={"strips": [["A K - x"] * 3, ["A K W"] * 3]}, wild="W"),
    ],
)
def test_a_spare_symbol_changes_nothing(spare):
    result = oddsmith.analyze(spare)
    assert result.wagers["spin"].rtp == F(12, 64)
    assert {"is on no strip" in warning for warning in result.warnings} == {True}


def test_a_wild_may_be_only_on_another_set_of_reels():
    both = game(["A K BN"] * 3, "win += spin(free).win", wild="W")
    both["equipment"]["free"] = both["equipment"]["base"] | {"reels": ["A", "A W", "A K"]}
    result = oddsmith.analyze(both)
    assert result.wagers["spin"].rtp == F(12, 27) + F(8, 2)
    assert ['"W" is on no strip' in warning for warning in result.warnings] == [True]


def test_a_line_may_be_declared_to_pay_twice():
    assert rtp(game(["A K"] * 3, lines=[{"rows": [1, 1, 1], "times": 2}])) == F(2 * 12, 8)


# Workbooks


def book(change=None):
    """CLEAN is in B3:D5, under a merged title, and between stop numbers and notes."""
    sheet = (book := Workbook()).active
    sheet.append(["Strips"])
    sheet.merge_cells("A1:E1")
    sheet.append(["Stop", "Reel 1", "Reel 2", "Reel 3", "Notes"])
    for stop, line in enumerate(CLEAN.split(), 1):
        sheet.append([stop, *line.split(",")])
    if change:
        change(sheet)
    return book


def holding(cell, value):
    return lambda sheet: sheet.__setitem__(cell, value)


def hiding(key):
    def hide(sheet):
        (sheet.column_dimensions if isinstance(key, str) else sheet.row_dimensions)[key].hidden = True

    return hide


def formatted_as_a_date(sheet):
    sheet["B4"], sheet["B4"].number_format = 7, "d-mmm"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda sheet: sheet.merge_cells("C4:C5"), "r.xlsx:4: the cells C4:C5 are merged"),
        (lambda sheet: sheet.merge_cells("C5:D5"), "r.xlsx:5: the cells C5:D5 are merged"),
        (lambda sheet: sheet.merge_cells("B3:D3"), "r.xlsx:3: the cells B3:D3 are merged"),
        (formatted_as_a_date, "r.xlsx:4: the cell B4 holds a date"),
        (holding("D5", time(7)), "r.xlsx:5: the cell D5 holds a date or time"),
        (holding("B4", True), "r.xlsx:4: the cell B4 holds true or false"),
        (holding("B4", "#N/A"), "r.xlsx:4: this cell is a formula with no value"),
        (holding("B5", "=B3"), "r.xlsx:5: this cell is a formula with no value"),
        (hiding(4), "r.xlsx:4: row 4 is hidden"),
        (hiding("C"), "r.xlsx:3: column C is hidden"),
    ],
    ids=lambda _: "",
)
def test_stops_that_a_sheet_shows_otherwise_are_refused(saved, change, message):
    refused(saved(book(change)), message)


@pytest.mark.parametrize(
    "change",
    [
        None,
        hiding("A"),
        hiding(9),
        holding("E3", date(2020, 1, 1)),
        lambda sheet: sheet.merge_cells("E3:E5"),
        lambda sheet: sheet.merge_cells("A8:D9"),
    ],
    ids=lambda _: "",
)
def test_the_rest_of_a_sheet_may_be_merged_hidden_or_dated(saved, change):
    assert rtp(saved(book(change))) == F(40, 27)
