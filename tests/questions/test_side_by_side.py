"""analyze --vary, against counts of every throw."""

import csv
import io
import json
from collections import Counter
from fractions import Fraction
from itertools import product

import pytest

import oddsmith
from oddsmith.presentation.charts.chart import description_of

POOLS = {
    "name": "Pools",
    "round": "a = max(roll(d6, attackers))\nd = max(roll(d6, defenders))",
    "require": ["attackers >= defenders"],
    "params": {"attackers": 2, "defenders": 1},
    "measures": {"wins": "a > d", "margin": "a - d", "both": "[a, d]"},
}
CUSTOM = {
    "round": "x = sum(roll(die, 2))",
    "params": {"faces": [1, 2, 3], "mode": "whole", "value": 1, "lucky": 4},
    "require": ["mode in ('whole', 'half')"],
    "equipment": {"die": {"faces": "faces"}},
    "measures": {"x": "x // value if mode == 'whole' else x / 2"},
    "wagers": {"bet": {"pays": [{"when": "x == lucky", "prize": 3}]}},
}


def totals(faces, dice):
    counts = Counter(map(sum, product(faces, repeat=dice)))
    return {total: Fraction(count, counts.total()) for total, count in counts.items()}


def chances(variant, measure):
    return {row.value: row.probability for row in variant.analysis.measures[measure].distribution}


def lines(result):
    return [line.split() for line in str(result).splitlines()]


@pytest.mark.parametrize("vary", ["dice=2..4", ["dice=2,3,4,3"], {"dice": range(2, 5)}, {"dice": "2..4:3"}])
def test_each_value_has_its_distribution(vary):
    result = oddsmith.analyze("dice-sum", vary=vary)
    assert result.vary == {"dice": (2, 3, 4)}
    assert [chances(x, "total") for x in result.variants] == [totals(range(1, 7), n) for n in (2, 3, 4)]


def test_the_table_lines_the_values_up():
    result = oddsmith.analyze("dice-sum", vary="dice=1,2", exact=True)
    assert ["Mean", "3.5", "(7/2)", "7"] in lines(result)
    assert ["6", "16.67%", "(1/6)", "13.89%", "(5/36)"] in lines(result)
    first, last = (x for x in str(result).splitlines() if x.split()[:1] in (["1"], ["12"]))
    assert first.endswith("(1/6)")
    assert len(first) < len(last) - len("2.78% (1/36)")  # Each is in its own column.
    assert '<td style="text-align:right">13.89% (5/36)</td>' in result._repr_html_()


def test_two_params_and_a_pair_that_the_game_refuses():
    result = oddsmith.analyze(POOLS, vary=["attackers=1..3", "defenders=1,2"], measure="wins")
    for variant, (a, d) in zip(result.variants, product((1, 2, 3), (1, 2)), strict=True):
        assert variant.at == {"attackers": a, "defenders": d}
        if a < d:
            assert variant.analysis is None
            continue
        wins = sum(max(throw[:a]) > max(throw[a:]) for throw in product(range(6), repeat=a + d))
        assert {name: x.mean for name, x in variant.analysis.measures.items()} == {
            "wins": Fraction(wins, 6 ** (a + d))
        }
    assert 'No figures at attackers = 1 and defenders = 2: the game requires "attackers >=' in str(result)
    assert result.warnings == ()
    assert result.to_dict()["variants"][1]["notes"] == {
        "analysis": 'the game requires "attackers >= defenders"'
    }


@pytest.mark.parametrize("vary", ["faces=[1,2],[1,1,4]", {"faces": [[1, 2], (1, 1, 4)]}])
def test_values_that_are_lists(vary):
    result = oddsmith.analyze(CUSTOM, vary=vary, measure="x")
    assert [chances(x, "x") for x in result.variants] == [totals([1, 2], 2), totals([1, 1, 4], 2)]
    assert [row.value for row in oddsmith.sweep(CUSTOM, vary=vary, show="measures.x.mean").rows] == [3, 4]


def test_values_that_are_text():
    result = oddsmith.analyze(CUSTOM, vary="mode=whole,half")
    assert "the mean runs from 2 (mode = half) to 4 (mode = whole)" in str(result)


def test_wagers_get_their_headline_figures():
    result = oddsmith.analyze("die-stall", vary="prize=30,60,90")
    assert [x.analysis.wagers["six"].rtp for x in result.variants] == [Fraction(n, 60) for n in (30, 60, 90)]
    assert ["30", "16.67%", "−Rs", "5", "50%", "50%", "Rs", "11.18"] in lines(result)  # 30 × √5 / 6
    assert "1 favours the house, 1 is fair and 1 favours the player" in str(result)


def test_only_what_is_named_is_counted():
    def counted(analysis):
        return [*analysis.wagers, *analysis.measures]

    assert counted(oddsmith.analyze(CUSTOM, measure="x")) == ["x"]
    assert counted(oddsmith.analyze(CUSTOM, measure="x", wager="bet")) == ["bet", "x"]
    assert counted(oddsmith.analyze(CUSTOM, vary="lucky=3", wager="bet").variants[0].analysis) == ["bet"]


def test_a_warning_says_which_variants_it_is_about():
    [warning] = oddsmith.analyze(CUSTOM, vary="lucky=6..8").warnings
    assert warning.startswith("at lucky = 7 and in 1 other variant:")
    assert "this rule can never apply" in warning


def test_a_fault_or_a_limit_loses_only_its_own_variant():
    faulty = oddsmith.analyze(CUSTOM, vary="value=0,1")
    assert [x.notes.get("analysis") for x in faulty.variants] == ["division by zero", None]
    large = oddsmith.analyze(oddsmith.load("dice-sum", limits=oddsmith.Limits(dice=3)), vary="dice=3..5")
    assert [x.analysis is None for x in large.variants] == [False, True, True]
    assert large.warnings[0].startswith("there are no figures at dice = 4 and in 1 other variant:")


def test_all_the_variants_together_are_limited():
    game = oddsmith.load("dice-sum", dice=20, limits=oddsmith.Limits(steps=20_000))
    variants = oddsmith.analyze(game, vary="sides=6..1000").variants
    assert variants[0].analysis.measures["total"].mean == 70
    assert "ten times the steps" in variants[-1].notes["analysis"]


def test_json_and_csv(run):
    whole = json.loads(run("analyze", "dice-sum", "--vary", "dice=1,2", "--set", "sides=4", "--json").out)
    means = [(x["at"]["dice"], x["analysis"]["measures"]["total"]["mean"]) for x in whole["variants"]]
    assert (whole["vary"], means) == (["dice"], [(1, 2.5), (2, 5)])
    out = run("analyze", "dice-sum", "--vary", "dice=1,2", "--csv", "distribution", "--exact").out
    rows = csv.DictReader(io.StringIO(out))
    assert {(int(x["dice"]), int(x["value"])): Fraction(x["probability_exact"]) for x in rows} == {
        (n, total): p for n in (1, 2) for total, p in totals(range(1, 7), n).items()
    }


def test_a_param_never_replaces_a_column_of_its_name():
    rows = oddsmith.analyze(CUSTOM, vary="value=7", measure="x").table("distribution")
    assert [(row["params.value"], row["value"], row["probability"]) for row in rows] == [(7, 0, 1)]


def test_the_chart_has_a_series_for_each_variant():
    [panel] = description_of(oddsmith.analyze("dice-sum", vary="dice=2,3").plot()).panels
    for line, n in zip(panel.marks, (2, 3), strict=True):
        assert line.label == f"dice = {n}"
        assert dict(zip(line.xs, line.ys, strict=True)) == pytest.approx(totals(range(1, 7), n))


def test_the_chart_has_a_panel_for_each_measure_that_it_can_draw():
    result = oddsmith.analyze(POOLS, vary="defenders=1..3")
    titles = [panel.title for panel in description_of(result.plot()).panels]
    assert titles == ["wins", "margin", "both, defenders = 1", "both, defenders = 2"]
    running = description_of(result.plot(chart="at_least"))
    assert [panel.title for panel in running.panels] == ["margin"]
    assert [word for word in ("wins", "both", "defenders = 3") if word not in " ".join(running.notes)] == []


def test_a_full_chart_starts_with_what_differs():
    game = {
        "round": "x = roll(d6)",
        "params": {"n": 1},
        "measures": dict.fromkeys("abcd", "x") | {"e": "x + n"},
    }
    chart = description_of(oddsmith.analyze(game, vary="n=1,2").plot())
    assert [panel.title for panel in chart.panels] == ["e", "a", "b", "c"]
    assert chart.notes[0].startswith("Left out: d,")


def test_many_variants_get_a_row_each():
    assert ["13", "45.5", "45", "6.158"] in lines(
        oddsmith.analyze("dice-sum", vary="dice=1..13")
    )  # √(13 × 35/12)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--vary rounds=1,2", '"rounds" does not affect one round'),
        ("--vary dise=1,2", 'Did you mean "dice"?'),
        ("--vary dice=1,2 --vary dice=3", "varied twice"),
        ("--vary dice=1 --vary sides=2 --vary x=3", "an analysis varies one or two names, not 3"),
        ("--vary dice=1..200 --vary sides=1..200", "this analysis has 40,000 points"),
        ("--vary dice=[1,2", "cannot read the lists"),
        ("--vary dice=-2,-1", "dice-sum.toml:"),
        ("--vary dice=1,2 --measure totl", 'Did you mean "total"?'),
        ("--vary dice=1,2 --plot a.png --chart grid", 'there is no chart "grid"'),
    ],
)
def test_refusals(run, options, words):
    result = run("analyze", "dice-sum", *options.split())
    assert (result.out, words in result.err) == ("", True), result.err


def test_degrees_keep_their_order_and_mechanics_share_a_panel():
    game = {
        "round": "best = max(roll(d6, skill))\nwait = 0\nwhile roll(d2) == 1: wait += 1",
        "params": {"skill": 1},
        "measures": {
            "degree": "'miss' if best < 2 else 'hit' if best < 6 else 'crit'",
            "six": "best == 6",
            "quick": "wait < skill",
        },
    }
    result = oddsmith.analyze(game, vary={"skill": [1, 2, 3]})
    text = str(result)
    assert text.index("miss") < text.index("hit") < text.index("crit")
    truths, degrees = (chart := result.plot()._description).panels
    assert list(degrees.x.categories) == ["miss", "hit", "crit"]
    assert {line.label: line.ys for line in truths.marks} == {
        "six": pytest.approx([1 / 6, 11 / 36, 91 / 216]),
        "quick": pytest.approx([1 / 2, 3 / 4, 7 / 8]),
    }
    assert len(chart.notes) <= 1


@pytest.mark.parametrize(("last", "left_out"), [(5, []), (8, ["this leaves out 3 more warnings"])])
def test_warnings_past_the_fifth_are_counted(last, left_out):
    pays = [{"when": f"x == {face} and n != {face}", "prize": 2} for face in range(1, 9)]
    game = {"round": "x = roll(d8)", "params": {"n": 0}, "wagers": {"bet": {"pays": pays}}}
    warnings = oddsmith.analyze(game, vary=f"n=1..{last}").warnings  # Each n idles a rule of its own.
    assert all("can never apply" in warning for warning in warnings[:5])
    assert [warning.partition(".")[0] for warning in warnings[5:]] == left_out
