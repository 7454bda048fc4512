"""Charts say the right numbers, keep text as text, and are written whole."""

import json
import math
import pickle
import re
import subprocess
import sys
from decimal import Decimal
from itertools import combinations, combinations_with_replacement
from xml.etree import ElementTree

import pytest

import oddsmith
from oddsmith.presentation.charts.chart import Chart
from oddsmith.presentation.charts.description import (
    Axis,
    Bars,
    Curve,
    Description,
    Guide,
    Heatmap,
    Highlights,
    Line,
    LineBundle,
    Panel,
    Reference,
    Ribbon,
    Series,
    Stems,
    Surface,
    signed_log,
)
from oddsmith.presentation.charts.scales import AxisScale
from oddsmith.presentation.charts.text_fit import flags, width
from oddsmith.presentation.numbers import NUMBER, PERCENT, AxisUnit


def described(result, chart=None):
    return result.plot(chart=chart)._description


def only_panel(result, chart=None):
    (panel,) = described(result, chart).panels
    return panel


def played(script, **sections):
    return oddsmith.analyze({"round": script, **sections})


def page_of(tmp_path, *marks, z=None, title="Title"):
    """The page without plotly's own script, and the traces in it."""
    Chart(Description(title, [Panel(Axis("x"), Axis("y"), marks, z)])).save(tmp_path / "a.html")
    page = re.sub(
        r"/\*\*\s+\* plotly\.js.*?</script>", "", (tmp_path / "a.html").read_text("utf-8"), flags=re.S
    )
    return page, json.JSONDecoder().raw_decode(page, page.index("[", page.index("Plotly.newPlot")))[0]


# Axes and labels


@pytest.mark.parametrize(
    ("unit", "number", "text"),
    [
        (AxisUnit("Rs"), "-2000", "−Rs 2,000"),
        (AxisUnit("€"), "0.5", "€0.50"),
        (AxisUnit("$"), "1e-5000", "$1e-5000"),
        (PERCENT, "0.125", "12.5%"),
        (PERCENT, "3e-30", "3e-28%"),
        (NUMBER, "2.5e400", "2.5e400"),
    ],
)
def test_units(unit, number, text):
    assert unit(Decimal(number)) == text


@pytest.mark.parametrize(
    ("axis", "ends", "texts"),
    [
        (Axis("", AxisUnit("€")), (-0.11, 0.11), ["−€0.10", "−€0.05", "€0", "€0.05", "€0.10"]),
        (Axis(""), (0.9e-30, 3.1e-30), ["1e-30", "1.5e-30", "2e-30", "2.5e-30", "3e-30"]),
        (Axis("", log=True), (-5000, -1000), ["1e-5000", "1e-4000", "1e-3000", "1e-2000", "1e-1000"]),
        (Axis("", log=True), (0, 1.5), ["1", "2", "5", "10", "20"]),
        (Axis("", log=True), (math.log10(95), math.log10(135)), ["100", "110", "120", "130"]),
    ],
)
def test_ticks_are_round_and_stand_where_they_say(axis, ends, texts):
    scale = AxisScale.over(axis, ends, 0).marked(8, across=False)
    assert scale.texts == texts
    numbers = [Decimal(text.replace("−", "-").replace("€", "")) for text in texts]
    at = [float(number.log10() if axis.log else number) for number in numbers]
    assert scale.places == pytest.approx([(x - ends[0]) / (ends[1] - ends[0]) for x in at])


def test_a_reading_says_when_it_is_rounded():
    scale = AxisScale(Axis(""), 0, 1)
    assert [scale.reading(x) for x in (0.1, 19_999_998, 1 / 3)] == ["0.1", "19,999,998", "≈0.333333"]


def test_labels_of_lines_neither_overlap_nor_leave_the_panel():
    texts = ["Mean −Rs 1,666.67", "Median", "Break-even", "The pool " * 9]
    for poles in combinations_with_replacement([0, 0.3, 0.5, 0.51, 0.9, 1], 4):
        spans = []
        for flag in flags(list(zip(poles, texts, strict=True)), room=50):
            far = flag.pole + width(flag.text) / 50 * (-1 if flag.leftward else 1)
            assert 0 <= far <= 1
            spans.append((flag.row, *sorted([flag.pole, far])))
        assert all(a[0] != b[0] or a[2] < b[1] for a, b in combinations(sorted(spans), 2))


# Files


@pytest.mark.parametrize(
    ("name", "start"), [("a.png", b"\x89PNG"), ("a.SVG", b"<?xml"), ("a.pdf", b"%PDF"), ("a.html", b"<!doc")]
)
def test_formats(tmp_path, name, start):
    oddsmith.dice("2d6").plot(tmp_path / name, chart="grid")
    assert [file.read_bytes()[: len(start)] for file in tmp_path.iterdir()] == [start]


@pytest.mark.parametrize(
    ("name", "chart", "words"),
    [
        ("a.jpg", None, ".png, .svg, .pdf or .html"),
        ("a.png", "pie", "exactly, at_least, at_most or grid"),
        ("missing/a.png", None, "cannot write"),
    ],
)
def test_refusals_leave_no_file(tmp_path, name, chart, words):
    with pytest.raises(oddsmith.UsageError, match=words):
        oddsmith.dice("d6").plot(tmp_path / name, chart=chart)
    assert not list(tmp_path.iterdir())


def test_describing_a_chart_loads_no_drawing_library():
    code = "import oddsmith, sys; oddsmith.dice('2d6').plot(); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert not {"matplotlib", "plotly", "numpy"} & set(loaded.stdout.split())


def test_text_stays_text_in_a_picture(tmp_path):
    marks = [Line("_first", [0, 1], [0, 1]), Reference("$5 \\frac or $10", 0.5)]
    Chart(Description("漢字\x00 हिन्दी --> <b>", [Panel(Axis("x"), Axis("y"), marks)])).save(
        tmp_path / "a.svg"
    )
    picture = (tmp_path / "a.svg").read_text("utf-8")
    ElementTree.fromstring(picture)
    assert "<!-- _first -->" in picture
    assert "<!-- $5 \\frac or $10 -->" in picture


def test_text_stays_text_in_a_page_that_needs_nothing_else(tmp_path):
    page, (line,) = page_of(tmp_path, Line("<b>x</script>", [0, 1], [0, 1]), title="<i>\x1b")
    assert line["name"] == "&lt;b&gt;x&lt;/script&gt;"
    assert "<h1>&lt;i&gt;?</h1>" in page
    assert not re.search("src=|href=|https?:", page)


def test_a_bundle_has_one_entry_in_the_legend_and_its_names_stay_text(tmp_path):
    strands = [Series(f"<{name}>", [0, 1], [0, 1]) for name in "abc"]
    _, traces = page_of(tmp_path, LineBundle("<all>", strands, "#000000"))
    assert [trace["name"] for trace in traces if trace["showlegend"]] == ["&lt;all&gt;"]
    assert {trace["legendgroup"] for trace in traces} == {"&lt;all&gt;"}
    assert traces[-1]["hovertext"][0] == "&lt;c&gt;<br>x: 1<br>y: 1"


def test_an_axis_with_ends_lets_lines_run_off_it():
    scale = AxisScale.over(Axis("", ends=(0, 10)), [-50, 50], 0)
    assert scale([5, 20, 1e300, math.inf, -math.inf]) == [0.5, 2, 1_000, 1.01, -0.01]


def test_a_heatmap_keeps_each_value_with_its_cell(tmp_path):
    _, (cells, _) = page_of(tmp_path, Heatmap([4, 1, 2], [0], [[30, 10, None]]), z=Axis("z"))
    assert cells["z"] == [[0, None, 1]]
    assert cells["x"] == pytest.approx([0, 1 / 4.5, 2.5 / 4.5, 1])
    assert cells["text"][0][2] == "x: 4<br>y: 0<br>z: 30"


@pytest.mark.parametrize("name", ["a.png", "a.html"])
def test_marks_with_little_or_nothing_in_them(tmp_path, name):
    series = [
        Bars("a", [], [], 1),
        Stems("b", [1], [0]),
        Line("c", [1], [None], z=1),
        Highlights("d", [], []),
    ]
    curve = Curve("e", [[(0, 0, 1), (1, 1, 1)]])
    groups = [
        [*series, Reference("f", math.inf)],
        [LineBundle("g", [], "#000000"), Ribbon("h", [], [], [], "#000000"), Guide("i", [1], [None])],
        [Heatmap([1], [1], [[None]]), Curve("e", [])],
        [Surface([0, 1, 2], [0, 1], [[1, 1, None], [1, 1, 1]]), curve],
    ]
    panels = [Panel(Axis("x"), Axis("y"), marks, Axis("z")) for marks in groups]
    Chart(Description("Title", panels)).save(tmp_path / name)
    assert (tmp_path / name).stat().st_size > 10_000


# Distributions


@pytest.mark.parametrize(
    ("chart", "ways", "step"),
    [
        ("exactly", [1, 2, 3, 2, 1], None),
        ("at_least", [9, 8, 6, 3, 1], "before"),
        ("at_most", [1, 3, 6, 8, 9], "after"),
    ],
)
def test_two_dice(chart, ways, step):
    (mark,) = only_panel(oddsmith.dice("2d3"), chart).marks
    assert (mark.xs, mark.ys) == ([2, 3, 4, 5, 6], [way / 9 for way in ways])
    assert getattr(mark, "step", None) == step


def test_a_line_drops_to_0_where_a_value_cannot_occur():
    description = described(oddsmith.dice("d4!", "d4"))
    assert description.panels[0].marks[0].ys[:5] == [1 / 4, 1 / 4, 1 / 4, 0, 1 / 16]
    assert description.notes[0].startswith("d4! is endless, and the chart shows the values from 1 to ")


def test_far_tails_are_dropped_and_owned_up_to():
    description = described(oddsmith.dice("200d2"))
    (bars,) = description.panels[0].marks
    heads = [int(x) - 200 for x in bars.xs]
    left_out = 2**200 - sum(math.comb(200, k) for k in heads)
    assert 2**200 / 10**7 < left_out < 2 * 2**200 / 10**6
    assert description.notes[0].endswith(f"It leaves out a chance of 1 in {2**200 / left_out:,.0f}.")


def test_a_short_list_loses_a_tail_that_ends_in_no_prize():
    game = {"round": "sixes = count(roll(d100, 60), 6)", "measures": {"sixes": "sixes"}}
    (bars,) = described(oddsmith.analyze(game)).panels[0].marks
    assert len(bars.ys) == 8  # Seven or more have a chance of 2.4e-6, and eight or more 1.6e-7.


@pytest.mark.parametrize("sold", [200_000, 600_000_000])
def test_a_shared_jackpot_is_not_dropped_as_a_far_tail(sold):
    script = f"won = chance(1e-8)\nothers = sum(chance(1e-8) for _ in range({sold}))"
    game = {"round": script, "wagers": {"ticket": {"pays": [{"when": "won", "prize": "1e8 / (1 + others)"}]}}}
    (panel,) = described(oddsmith.analyze(game)).panels
    farthest = max(max(mark.xs) for mark in panel.marks if hasattr(mark, "xs"))
    assert farthest == pytest.approx(signed_log(99_999_999, panel.x.knee) if panel.x.knee else 99_999_999)


def test_a_lottery_shows_its_jackpot():
    description = described(oddsmith.analyze("powerball"))
    (panel,) = description.panels
    assert (panel.x.categories[0], panel.y.log) == ("−$2", True)
    assert panel.marks[0].ys[-1] == pytest.approx(-math.log10(292_201_338))
    assert description.notes == ["The nets are set out in order, not to scale."]


def test_values_beyond_a_float():
    panel = only_panel(played("x = roll(d2)", measures={"it": "10 ** (400 * x)"}))
    assert (panel.x.categories, panel.marks[0].ys) == (["1.00e400", "1.00e800"], [0.5, 0.5])


def test_wagers_that_are_alike_share_a_series_and_the_rest_are_named():
    assert only_panel(oddsmith.analyze("sic-bo")).marks[0].label == "small and big"
    description = described(oddsmith.dice(*(f"d{sides}" for sides in range(2, 16))))
    assert len(description.panels[0].marks) == 12
    assert description.notes[0].startswith("Left out: d14 and d15")


def test_each_unit_has_its_panel():
    measures = {"face": "x", "six": "x == 6", "word": "'low' if x > 2 else 'high'"}
    result = played("x = roll(d6)", measures=measures, wagers={"w": {"pays": [{"when": "x == 6", "net": 4}]}})
    nets, faces, truths, words = described(result).panels
    assert (nets.marks[0].xs, faces.marks[0].xs) == ([-1, 4], [1, 2, 3, 4, 5, 6])
    assert (truths.x.categories, truths.marks[0].ys) == (["false", "true"], [5 / 6, 1 / 6])
    shown = {words.x.categories[x]: y for x, y in zip(words.marks[0].xs, words.marks[0].ys, strict=True)}
    assert (shown, words.x.categories) == ({"low": 2 / 3, "high": 1 / 3}, ["low", "high"])
    assert described(result, "at_most").notes == ["Left out: six and word, as the values are not numbers."]
    with pytest.raises(oddsmith.UsageError, match="not numbers"):
        played("x = roll(coin)", measures={"side": "x"}).plot(chart="at_least")


# The grid


def test_the_grid_of_products_after_a_trip_through_pickle():
    panel = only_panel(pickle.loads(pickle.dumps(oddsmith.analyze("dice-product"))), "grid")
    assert panel.marks[0].texts == [[str(a * b) for a in range(1, 7)] for b in range(1, 7)]
    assert panel.marks[0].zs == [[1 - a * b % 2 for a in range(1, 7)] for b in range(1, 7)]
    assert panel.z.categories == ["odd product (+1): 9 ways", "even product (−1): 27 ways"]


@pytest.mark.parametrize(
    ("notation", "across", "up", "value"),
    [("d6-d8", 6, 8, lambda a, b: a - b), ("2d20kh1", 20, 20, max), ("2d30", 30, 30, lambda a, b: a + b)],
)
def test_the_grid_of_a_measure(notation, across, up, value):
    texts = only_panel(oddsmith.dice(notation), "grid").marks[0].texts
    rows = [[value(a, b) for a in range(1, across + 1)] for b in range(1, up + 1)]
    assert [[int(text.replace("−", "-")) for text in row] for row in texts] == rows


@pytest.mark.parametrize(
    ("rule", "shown", "top_row", "keys"),
    [
        (
            {"when": "(a + b) % 2 == 0"},
            "a + b",
            ["4", "5", "6"],
            ["hit (+2): 5 ways", "otherwise (−1): 4 ways"],
        ),
        ({"when": "a == b"}, "the net", ["−1", "−1", "+2"], ["hit (+2): 3 ways", "otherwise (−1): 6 ways"]),
        (
            {"when": "a != b and 2 / (a - b) > 0", "by": "a - b"},
            "a - b",
            ["−2", "−1", "0"],
            ["hit: 1 (+2): 2 ways", "hit: 2 (+2): 1 way", "otherwise (−1): 6 ways"],
        ),
    ],
)
def test_cells_show_what_settles_a_wager(rule, shown, top_row, keys):
    wagers = {"w": {"pays": [{"label": "hit", "net": 2, **rule}]}}
    panel = only_panel(played("a = roll(d3)\nb = roll(d3)", wagers=wagers), "grid")
    assert panel.title == f"w: each cell shows {shown} (9 equally likely ways)"
    assert (panel.marks[0].texts[-1], panel.z.categories) == (top_row, keys)


def test_a_repeated_face_gets_a_column_for_each_copy():
    die = {"die": {"faces": ["red", "red", "blue"]}}
    result = played("a = roll(die)\nb = roll(die)", equipment=die, measures={"same": "a == b"})
    panel = only_panel(result, "grid")
    assert (panel.x.categories, panel.z.categories) == (
        die["die"]["faces"],
        ["false: 4 ways", "true: 5 ways"],
    )


@pytest.mark.parametrize(
    ("game", "why"),
    [
        ("die-stall", "1 die"),
        ("chuck-a-luck", "3 dice"),
        ("exploding-d6", "not fixed"),
        ("casino-war", "deals"),
        ({"round": "x = sum(roll(d101, 2))", "measures": {"x": "x"}}, "limit is 100"),
        ({"round": "x = chance(0.3) + roll(d6)", "measures": {"x": "x"}}, "other than a plain die"),
    ],
)
def test_other_games_have_no_grid(game, why):
    with pytest.raises(oddsmith.UsageError, match=f"two dice.*{why}"):
        oddsmith.analyze(game).plot(chart="grid")
