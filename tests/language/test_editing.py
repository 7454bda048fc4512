"""Writing a game back with new params."""

import os
import stat
import subprocess
import sys
import tomllib
from fractions import Fraction

import pytest

import oddsmith
from oddsmith import catalog, files
from oddsmith.language import document
from oddsmith.language.edits import rewritten
from oddsmith.language.params import read_params, with_settings


def changed(source, settings):
    section = document.Entry(source) / "params"
    return with_settings(read_params(section, section.value), settings, [])


def edited(text, settings):
    source = document.parse(text, "game.toml")
    return rewritten(source, changed(source, settings)).decode()


@pytest.mark.parametrize(
    ("old", "new", "written"),
    [
        ("3", 14, "14"),
        ("9", Fraction(963, 100), "9.63"),
        ("10", Fraction(25, 3), '"25/3"'),
        ("2.5", -3, "-3"),
        ("1", Fraction(1, 10**9), "0.000000001"),
        ("1", 10**30, f'"{10**30}"'),
        ("10_000", 1_250_000, "1_250_000"),
        ("10_000", Fraction(25_001, 2), "12_500.5"),
        ("1_50_000", 12_345_678, "1_23_45_678"),
        ("10000", 12_500, "12500"),
        ('"2%"', Fraction(1, 40), '"2.5%"'),
        ('"2%"', Fraction(1, 3), '"1/3"'),
        ('"1/2"', Fraction(3, 5), '"3/5"'),
        ('"a/b 5%"', 0.5, "0.5"),
        ("1e3", 1_000, "1e3"),
        ("1", True, "true"),
        ("false", 0, "0"),
        ("1", 'say "00"', r'"say \"00\""'),
        ("1", [1, "a", {1.5: 2, "b c": []}], '[1, "a", { "1.5" = 2, "b c" = [] }]'),
        ("[1,2,  3]", [1, 5], "[1,5]"),
        ("[1, 2]", [1, 2, 3], "[1, 2, 3]"),
        ("{ a = 1 }", 7, "7"),
        ("{ min = 1,value=3, max = 9 }", 12, "{ min = 1,value=12, max = 9 }"),
        ("{ value = 3, min = 1, max = 9 }", "none", '"none"'),
    ],
)
def test_a_value_is_written_as_a_person_would(old, new, written):
    file = "[params]\n  x  =  {}   # why\ny = 0x10\n"
    assert edited(file.format(old), {"x": new}) == file.format(written)


LAYOUT = """\
# The top.
name = 'A game'

[params.late]   # before its parent
"10" = <1>
'1.5' = <2>

[[wagers.bet.pays]]
prize = 1

[params]
prizes.6 = { 0 = 1,3=<3> , deep.er = <4> }
other = 1.50
prizes . 10 = {10 = <5>}
steps = [
  <6>,  # the first
  # between
  [1, <7>],
]

[[params.tiers]]
pay = 1

[[params.tiers]]
pay = <8> # the last

[params.ranged]
max = 100
value = <9>
min = 0"""
PLACES = "late.10 late.1.5 prizes.6.3 prizes.6.deep.er prizes.10.10 steps.0 steps.1.1 tiers.1.pay ranged"


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text,
        lambda text: "\ufeff" + text.replace("\n", "\r\n") + "\r\n",
        lambda text: text.replace("\n", "\r\n", 9),
        lambda text: text.replace("\n", "\r"),
    ],
    ids=["plain", "windows", "mixed", "old mac"],
)
def test_every_other_byte_stays(saved, tmp_path):
    (path := tmp_path / "game.toml").write_bytes(saved(LAYOUT.replace("<", "").replace(">", "")).encode())
    source = document.read(path, "game.toml")
    params = changed(source, {place: 10 * n for n, place in enumerate(PLACES.split(), 1)})
    assert rewritten(source, params) == saved(LAYOUT.replace("<", "").replace(">", "0")).encode()


@pytest.mark.parametrize(
    ("before", "settings", "after"),
    [
        ("params.x = 1 # a\nname = 'b'\n", {"x": 2}, "params.x = 2 # a\nname = 'b'\n"),
        ("params = { x = 1, y = 2 }", {"y": 3}, "params = { x = 1, y = 3 }"),
        ('[params]\n"\u00b5" = 1\n', {"\u03bc": 3}, '[params]\n"\u00b5" = 3\n'),
        ("[params.x]\r\n1 = 2 # a\r\n", {"x.3": 4}, "[params.x]\r\n1 = 2 # a\r\n3 = 4\r\n"),
        ("[params]\nx.1 = 2\n", {"x.3": 4}, "[params]\nx.1 = 2\nx.3 = 4\n"),
        ("[params.x]\n1 = 2 # a\n3 = 4\n", {"x": {1: 2}}, "[params.x]\n1 = 2 # a\n"),
    ],
)
def test_keys(before, settings, after):
    assert edited(before, settings) == after


@pytest.mark.parametrize("old", ["[params.x]\na = 1", "[[params.x]]\na = 1", "[params]\nx.a = 1\nx.b = 2"])
@pytest.mark.parametrize("new", [5, [], [1, 2], {}, {"b": {"c": 3}}, [{"a": 1}, {"a": 2}]])
def test_a_section_may_become_anything(old, new):
    assert tomllib.loads(edited(f"name = 'a'\n{old}", {"x": new})) == {"name": "a", "params": {"x": new}}


def test_bundled_games_change_in_one_line():
    for name in oddsmith.games():
        source = document.read(*catalog.find(name))
        for param in list(source.data.get("params", ()))[:1]:
            old = changed(source, {})
            assert rewritten(source, old) == source.saved.encode()
            if isinstance(old[param], int | Fraction):
                lines = rewritten(source, old | {param: 77}).decode().splitlines()
                assert sum(a != b for a, b in zip(lines, source.text.splitlines(), strict=True)) == 1


def test_a_dict_is_written_afresh(tmp_path):
    game = {
        "params": {"prizes": {1: Fraction(1, 3), Fraction(5, 2): 0.1}, "lucky": range(1, 3), "top": 2},
        "round": '\nface = roll(die)\nside = "a\\\\b"\n',
        "equipment": {"die": {"faces": {1: Fraction(1, 3), 2.5: Fraction(2, 3)}}},
        "wagers": {
            "a bet": {
                "label": None,
                "pays": [{"when": "face in lucky", "prize": "top"}, {"prize": "prizes[face]"}],
                "each": {"n": (1,)},
            }
        },
        "play": {"rounds": float("inf"), "bankroll": 2.5},
    }
    source = document.Document("game", game)
    (path := tmp_path / "new.toml").write_bytes(rewritten(source, changed(source, {"top": Fraction(7, 3)})))
    assert tomllib.loads(path.read_text("utf-8"))["round"] == game["round"]
    assert oddsmith.load(path).params == oddsmith.load(game, top="7/3").params
    assert oddsmith.analyze(path).wagers["a bet_1"].rtp == Fraction(7, 9) + Fraction(2, 30)


@pytest.mark.parametrize(
    ("text", "params", "why"),
    [
        ("params.x = 1", {"x": {"value": 2, "min": 1, "max": 3}}, "would not read back"),
        ("params.x = 1", {"x": 1, "y": 2}, "would not read back"),
        ("params.x = 1\n[[w.a]]\n[[w.b]]\n[[w.a]]\n", {"x": 2}, "kept in their order"),
    ],
)
def test_what_cannot_be_written_is_refused(text, params, why):
    with pytest.raises(oddsmith.UsageError, match=f"cannot write game.toml .*{why}"):
        rewritten(document.parse(text, "game.toml"), params)


def test_tomlkit_is_not_imported_until_it_is_needed():
    script = "import sys, oddsmith.language.edits; sys.exit('tomlkit' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
def test_a_replaced_file_keeps_its_permissions(tmp_path):
    (path := tmp_path / "game.toml").touch()
    path.chmod(0o640)
    files.write_bytes(path, b"new", overwrite=True)
    assert (path.read_bytes(), stat.S_IMODE(path.stat().st_mode)) == (b"new", 0o640)
