"""Charts can be read: at any width, on a dark page, and whatever the spread of their values."""

import json
import math
import random
import re
from collections import Counter
from itertools import combinations, pairwise, product

import plotly.io
import plotly.offline
import pytest
from browsing import BROWSER
from matplotlib.colors import to_rgb
from matplotlib.path import Path
from playwright.sync_api import sync_playwright

import oddsmith
from oddsmith.presentation.charts.chart import description_of
from oddsmith.presentation.charts.description import Axis, Description, Panel, Reference, Stems, signed_log
from oddsmith.presentation.charts.pages import figures
from oddsmith.presentation.charts.palette import COLOURS, DARK, GREY, INK, LIGHT
from oddsmith.presentation.charts.scales import AxisScale
from oddsmith.presentation.charts.text_fit import fitted, width, wrapped
from oddsmith.presentation.numbers import AxisUnit, clipped

PRIZES = [k + round(1.075**k) for k in range(1, 201)]
ENDS = {"round": "a = roll(d6)\nb = roll(d6)", "measures": {"ends": "(min(a, b), max(a, b))"}}


def described(result, chart=None):
    return description_of(result.plot(chart=chart))


def scratch_card(prizes):
    """A ticket costs $1. Of a billion, one has the top prize, two the next, and so on."""
    tickets = {str(prize): len(prizes) - rank for rank, prize in enumerate(prizes)}
    faces = {"0": 10**9 - sum(tickets.values()), **tickets}
    wagers = {"ticket": {"pays": [{"when": "p > 0", "prize": "p"}]}}
    game = {"currency": "$", "equipment": {"card": {"faces": faces}}, "round": "p = roll(card)"}
    return oddsmith.analyze(game | {"wagers": wagers})


def five_coins():
    return oddsmith.calibrate("five-coins", wager="heads_3")


def coin_toss(show, steps=5):
    return oddsmith.sweep("coin-toss", vary=[f"win=1.25..2.25:{steps}", f"lose=0.3..0.9:{steps}"], show=show)


# Numbers are never cut


def test_shortening_keeps_a_number_whole_or_not_at_all():
    numbers = ["15.31%", "−€49,100", "−Rs 1,666.67", "2.5e-30", "292,201,338", "≈0.77", "11/64"]
    words, chooser = ["beyond", "to", "a_long_name_with_no_space_in_it"], random.Random(1)
    for _ in range(500):
        text = " ".join(chooser.choices(numbers + words, k=chooser.randint(1, 8)))
        room = chooser.uniform(2, 30)
        for short in (fitted(text, room), wrapped(text, room, chooser.randint(1, 3))):
            assert width(short) <= room + 1e-9
            assert not re.search(r"\d", re.sub("|".join(map(re.escape, numbers)), "", short)), short


def test_wrapping_loses_nothing_while_there_are_lines():
    assert wrapped("+1σ: 2.057 to 1, 15.31% beyond", 10, 3) == "+1σ: 2.057 to 1,\n15.31% beyond"
    assert wrapped("1,000,000–2,000,000", 8, 2) == "1,000,000–\n2,000,000"


def test_ticks_that_are_short_of_room_are_brief():
    scale = AxisScale.over(Axis("", AxisUnit("€")), (0, 1.5e9), 0).marked(6, across=False, longest=5)
    assert scale.texts == ["€0", "€500M", "€1B", "€1.5B"]


def test_bars_whose_names_do_not_fit_lie_on_their_sides():
    (figure,) = figures(described(oddsmith.analyze("powerball")), 350)
    (bars, chances), names = figure["data"], figure["layout"]["yaxis"]
    assert bars["orientation"] == "h"
    assert (names["ticktext"][-1], chances["text"][-1]) == ("$19,999,998", "1 in 292,201,338")
    assert bars["y"] == list(chances["y"]) == pytest.approx(names["tickvals"])


TEXT_BOXES = """async (json) => {
  const plot = await Plotly.newPlot("plot", JSON.parse(json));
  return [...plot.querySelectorAll("text")].filter(text => text.textContent.trim()).map(text => {
    const box = text.getBBox(), [top, bottom] = [box.y + 1, box.y + box.height - 1];
    const corners = [[box.x, top], [box.x + box.width, top], [box.x + box.width, bottom], [box.x, bottom]];
    const placed = corners.map(([x, y]) => new DOMPoint(x, y).matrixTransform(text.getScreenCTM()));
    return [text.textContent, placed.map(point => [point.x, point.y])];
  });
}"""


@pytest.fixture(scope="module")
def text_boxes():
    """Draws a figure, and gives each of its texts with the corners of its box."""
    if not BROWSER:
        pytest.skip("no browser: install Chromium, or put its path in ODDSMITH_BROWSER")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER).new_page()
        page.set_content('<body style="margin: 0"><div id="plot"></div>')
        page.add_script_tag(content=plotly.offline.get_plotlyjs())
        yield lambda figure: page.evaluate(TEXT_BOXES, plotly.io.to_json(figure, validate=False))


def long_flags():
    marks = [Stems("A series with a long name, and 1,000,000 players in it", [0, 1], [1, 2])]
    marks += [Reference("Mean −Rs 123,456,789,012,345,678", 0.45), Reference("Median −Rs 1,666.67", 0.5)]
    return Description("", [Panel(Axis("x"), Axis("y"), marks)])


CHARTS = {
    "15.31%": lambda: described(five_coins()),
    "$19,999,998": lambda: described(oddsmith.analyze("powerball"), "at_least"),
    "292,201,338": lambda: described(oddsmith.analyze("powerball")),
    "1,000,000,000": lambda: described(scratch_card(PRIZES)),
    "5.56%": lambda: described(oddsmith.analyze(ENDS)),
    "0.9": lambda: described(coin_toss("player.mean_net", 2), "heatmap"),
    "−Rs 123,456,789,012,345,678": long_flags,
}
"""Each under a number that it must show."""


@pytest.mark.xdist_group("chart texts")
@pytest.mark.parametrize("number", CHARTS)
def test_every_text_is_whole_inside_its_figure_and_clear_of_the_rest(text_boxes, number):
    description = CHARTS[number]()
    for pixels in (280, 620):
        (figure,) = figures(description, pixels)
        boxes, height = text_boxes(figure), figure["layout"]["height"]
        assert any(number in text for text, _ in boxes)
        for text, corners in boxes:
            assert "…" not in text
            assert all(0 <= x <= pixels and 0 <= y <= height for x, y in corners), text
        outlines = [(text, Path([*corners, corners[0]])) for text, corners in boxes]
        assert not [
            (a, b) for (a, one), (b, other) in combinations(outlines, 2) if one.intersects_path(other)
        ]


# Dark pages


def luminance(colour):
    """As WCAG 2 defines it."""
    linear = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in to_rgb(colour))
    return sum(weight * c for weight, c in zip((0.2126, 0.7152, 0.0722), linear, strict=True))


def test_dark_colours_have_the_contrast_that_wcag_asks():
    def contrast(colour):
        return (luminance(colour) + 0.05) / (luminance("#1c1c1c") + 0.05)

    assert min(map(contrast, [*map(DARK, [*COLOURS, GREY]), *DARK.ramp])) >= 3
    assert contrast(DARK(INK)) >= 7
    assert all(luminance(a) < luminance(b) for a, b in pairwise(DARK.ramp))


def test_a_dark_figure_keeps_no_colour_of_the_light_one():
    charts = [
        described(five_coins()),
        described(oddsmith.forecast("die-stall", rounds=10)),
        described(oddsmith.dice("2d6"), "grid"),
        described(oddsmith.analyze("dice-product"), "grid"),
        *(described(coin_toss("rtp", 3), chart) for chart in ("surface", "heatmap", "lines")),
    ]
    light = {*COLOURS, INK, LIGHT.grid, LIGHT.wall, LIGHT.wall_grid, *LIGHT.ramp} - {"#000000", *DARK.ramp}
    for chart in charts:
        (figure,) = figures(chart, 350, dark=True)
        assert not light & set(re.findall(r"#\w{6}", json.dumps(figure)))
        assert figure["layout"]["paper_bgcolor"] == figure["layout"]["plot_bgcolor"] == "rgba(0,0,0,0)"


# Prize tables


@pytest.mark.parametrize("prizes", [PRIZES, range(5, 1005, 5), [k**3 for k in range(1, 201)]])
def test_a_long_prize_table_shows_every_prize(prizes):
    description = described(scratch_card(prizes))
    (panel,) = description.panels
    drawn, top = panel.marks
    assert [10**y for y in drawn.ys[1:]] == pytest.approx([n / 10**9 for n in range(200, 0, -1)])
    scale = AxisScale.over(panel.x, drawn.xs, 0)
    assert [scale.reading(x) for x in drawn.xs] == ["−$1", *(f"${prize - 1:,}" for prize in prizes)]
    assert scale.place(drawn.xs[100]) > 0.4
    assert (top.label, top.x) == (f"Highest: ${prizes[-1] - 1:,} (1 in 1,000,000,000)", drawn.xs[-1])
    assert not description.notes


def test_rare_gains_and_rare_losses_both_show():
    script = "x = roll(d100) ** 4 * (2 * roll(d2) - 3) if chance(0.01) else 0"
    (panel,) = described(oddsmith.analyze({"round": script, "measures": {"x": "x"}})).panels
    scale = AxisScale.over(panel.x, panel.marks[0].xs, 0)
    assert [scale.reading(x) for x in panel.marks[0].xs[::100]] == ["−100,000,000", "0", "100,000,000"]
    assert [10**y for y in panel.marks[0].ys[::100]] == pytest.approx([0.01 / 200, 0.99, 0.01 / 200])


def test_a_very_long_prize_table_is_banded():
    (panel,) = described(scratch_card(range(1, 1001))).panels
    assert panel.x.categories[-2:] == ["500–1,000", "1,000+"]
    assert [10**y for y in panel.marks[0].ys[-2:]] == pytest.approx([sum(range(2, 502)) / 1e9, 1e-9])


def test_the_far_end_of_a_sum_is_no_prize():
    (panel,) = described(oddsmith.dice("300d100>=100")).panels
    (bars,) = panel.marks
    assert (panel.y.log, max(bars.xs) < 20) == (False, True)


# Pairs


def test_a_pair_is_a_heatmap():
    (panel,) = described(oddsmith.analyze(ENDS)).panels
    ways = Counter((min(dice), max(dice)) for dice in product(range(6), repeat=2))
    assert panel.marks[0].zs == [[ways[a, b] / 36 or None for a in range(6)] for b in range(6)]
    assert (panel.x.label, panel.y.label) == ("min(a, b)", "max(a, b)")
    assert panel.x.categories == panel.y.categories == list("123456")


def test_a_large_pair_says_what_it_leaves_out():
    description = described(oddsmith.analyze({"round": "a = roll(d80)", "measures": {"it": "[a, a % 2]"}}))
    assert len(description.panels[0].x.categories) == 60
    assert description.notes[-1].endswith("It leaves out a chance of 25%.")


def test_lists_of_other_lengths_are_no_pairs():
    result = oddsmith.analyze({"round": "dice = roll(d6, 3)", "measures": {"it": "pattern(dice)"}})
    assert sorted(described(result).panels[0].marks[0].ys) == [6 / 216, 90 / 216, 120 / 216]


# Sweeps over many powers of ten


@pytest.mark.parametrize(
    ("show", "factor"),
    [
        ("player.mean_net", lambda win, lose: (win + lose) / 2),
        ("player.median_net", lambda win, lose: math.sqrt(win * lose)),
    ],
)
def test_the_coin_toss_is_no_spike(show, factor):
    (panel,) = described(coin_toss(show)).panels
    surface = panel.marks[0]
    nets = [10 * factor(win, lose) ** 100 - 10 for lose in surface.ys for win in surface.xs]
    heights = [z for row in surface.zs for z in row]
    assert heights == pytest.approx([math.copysign(math.log10(1 + abs(net)), net) for net in nets], abs=1e-6)
    assert panel.z.label.endswith("signed log scale")


def test_the_mean_net_is_0_where_the_game_is_fair():
    _, fair = described(coin_toss("player.mean_net")).panels[0].marks
    assert {z for stroke in fair.strokes for _, _, z in stroke} == {0}


def test_a_gentle_figure_keeps_a_linear_scale():
    assert not described(coin_toss("expected_value")).panels[0].z.knee


def test_signed_log_ticks_stand_where_they_say():
    scale = AxisScale.over(Axis("", knee=1), [signed_log(-150, 1), signed_log(2e4, 1)], 0).marked(
        7, across=False
    )
    assert scale.texts == ["−100", "0", "100", "10,000"]
    low, high = -math.log10(151), math.log10(20_001)
    at = [-math.log10(101), 0, math.log10(101), math.log10(10_001)]
    assert scale.places == pytest.approx([(x - low) / (high - low) for x in at])


@pytest.mark.parametrize("number", ["1,234,567", "15.31%", "−27/64"])
def test_a_long_name_is_never_shortened_inside_a_number(number):
    name = f"a prize of {number} in all"
    for longest in range(10, len(name)):
        assert number in (short := clipped(name, longest)) or not any(map(str.isdigit, short))
