"""No command costs the user a file."""

import json
import os
import shutil
from pathlib import Path

import pytest

import oddsmith
from oddsmith import catalog, files
from oddsmith.limits import round_progress

SLOT = """
round = "win = spin(base).win"
params.prize = 1
wagers.spin.pays = [{ when = "win > 0", prize = "prize * win" }]
[equipment.base]
reels = "reels.csv"
rows = 1
lines = [[1, 1]]
pays = { A = { 2 = 1 }, K = { 2 = 1 } }
"""
DESIGN = "design game.toml --free prize --rtp 100% --out"
WRITERS = {
    "dice 2d6 --out": ".toml",
    DESIGN: ".toml",
    "new --like game.toml": ".toml",
    "simulate game.toml --rounds 3 --paths": ".csv",
    "report game.toml --rounds 100 --out": ".xlsx",
}
REDRAWN = {"report game.toml --rounds 100 --out": ".html", "dice 2d6 --plot": ".svg"}
PLOTTERS = [
    "analyze",
    "forecast",
    "simulate",
    "calibrate",
    "sweep --vary prize=1,2 --show rtp",
]
every_writer = pytest.mark.parametrize(("command", "ending"), [*WRITERS.items(), *REDRAWN.items()])
with_links = pytest.mark.skipif(os.name == "nt", reason="Windows makes links only for administrators")


@pytest.fixture(autouse=True)
def game(run):
    """Half of its four screens win, so a prize of 2 is fair."""
    Path("game.toml").write_text(SLOT)
    Path("reels.csv").write_text("reel1,reel2\nA,A\nK,K\n")


@pytest.fixture
def refusal(run, monkeypatch):
    """The message of a command that must be refused before any work, and must change no file."""

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}

    def refusal(command):
        before = contents()
        with monkeypatch.context() as patch:
            for work in ("exact.engine.Engine", "sampling.scripts.RoundScript"):
                patch.setattr(f"oddsmith.{work}.__init__", lambda *_, **__: pytest.fail("the work began"))
            result = run(*command.split())
        assert (result.status, result.out, contents()) == (2, "", before)
        return result.err

    return refusal


@pytest.mark.parametrize("case", [str.lower, str.upper])
@pytest.mark.parametrize(("command", "ending"), WRITERS.items())
def test_a_kind_that_we_read_is_replaced_only_by_force(run, refusal, command, ending, case):
    (mine := Path("mine" + case(ending))).write_text("mine")
    message = refusal(f"{command} {mine}")
    assert (mine.name in message, "--force" in message) == (True, True)
    assert run(*command.split(), mine.name, "--force").status == 0
    assert len(mine.read_bytes()) > len("mine")


@pytest.mark.parametrize(("command", "ending"), REDRAWN.items())
def test_pictures_and_pages_are_replaced_freely(run, command, ending):
    (old := Path("old" + ending.upper())).write_text("old")
    assert run(*command.split(), old.name).status == 0
    assert old.read_bytes().startswith(b"<")


@every_writer
def test_a_read_only_file_is_always_refused(refusal, command, ending):
    (mine := Path("mine" + ending)).write_text("mine")
    mine.chmod(0o444)
    assert "read-only" in refusal(f"{command} {mine} --force")


@every_writer
def test_a_wrong_ending_is_always_refused(refusal, command, ending):
    Path("log.csv").write_text("stake,payout\n10,0\n")
    Path("other.toml").write_text(SLOT)
    for name in ("other.toml" if ending == ".csv" else "log.csv", "absent.txt", "absent", f"a{ending}.bak"):
        assert ending in refusal(f"{command} {name} --force").splitlines()[-1]


@every_writer
def test_a_place_that_cannot_be_written_is_refused(refusal, command, ending):
    for name in ("nowhere/new", "game.toml/new", "nowhere/../new", "n" * 300, "nu\0l"):
        assert "cannot write" in refusal(f"{command} {name}{ending}")


@with_links
@every_writer
def test_a_link_to_another_kind_of_file_is_refused(refusal, command, ending):
    (mine := Path("other.toml" if ending == ".csv" else "log.csv")).write_text("mine")
    Path("link" + ending).symlink_to(mine)
    assert mine.name in refusal(f"{command} link{ending} --force")


@with_links
@pytest.mark.parametrize("link", [Path.symlink_to, Path.hardlink_to])
@pytest.mark.parametrize(
    ("command", "ending", "read"),
    [
        ("simulate game.toml --force --paths", ".csv", "reels.csv"),
        ("simulate game.toml --force --paths", ".csv", "game.toml"),
        ("report game.toml --force --out", ".xlsx", "reels.csv"),
        ("report game.toml --out", ".html", "game.toml"),
        ("new --like game.toml --force", ".toml", "game.toml"),
        ("design game.toml --free prize --rtp 100% --force --out", ".toml", "reels.csv"),
        *((f"{command} game.toml --plot", ".png", "reels.csv") for command in PLOTTERS),
    ],
)
def test_an_input_is_known_by_any_name(refusal, command, ending, read, link):
    link(Path("link" + ending), read)
    Path("here").symlink_to(".")
    Path("below").mkdir()
    for name in ("link" + ending, read, f"here/{read}", f"below/../{read}"):
        assert "it holds the game" in refusal(f"{command} {name}")


@with_links
@pytest.mark.parametrize("name", ["game.toml", "./game.toml", "link.toml"])
def test_design_may_name_its_own_game(run, name):
    Path("link.toml").symlink_to("game.toml")
    assert run(*DESIGN.split(), name).status == 0
    assert Path("game.toml").read_text() == SLOT.replace("prize = 1", "prize = 2")


def test_design_keeps_edits_made_since_the_game_was_loaded():
    game = oddsmith.load("game.toml")
    Path("game.toml").write_text(edited := SLOT + "# a day's work\n")
    with pytest.raises(oddsmith.UsageError, match="has changed since it was read"):
        oddsmith.design(game, free="prize", rtp="100%", out="game.toml")
    assert Path("game.toml").read_text() == edited


def test_a_bundled_game_is_never_replaced(refusal, monkeypatch, tmp_path):
    assert files._PACKAGE in catalog.bundled()["die-stall"].parents
    shutil.copytree(catalog._BUNDLED, copy := tmp_path / "package/bundled")
    monkeypatch.setattr(catalog, "_BUNDLED", copy)
    monkeypatch.setattr(files, "_PACKAGE", copy.parent)
    for command in ("design die-stall --free prize --rtp 100%", "dice d6"):
        assert "comes with Oddsmith" in refusal(f"{command} --force --out package/bundled/die-stall.toml")


def test_python_is_held_to_the_same_rules():
    sheet, played = oddsmith.report("game.toml", rounds=100), oddsmith.simulate("game.toml", rounds=3)
    for name, save in {
        "a.xlsx": sheet.save,
        "b.xlsx": lambda file, **force: oddsmith.report("game.toml", rounds=100, out=file, **force),
        "a.csv": lambda file, **force: oddsmith.simulate("game.toml", paths=file, **force),
        "a.toml": lambda file, **force: oddsmith.dice("d6", out=file, **force),
        "b.toml": lambda file, **force: oddsmith.design("game.toml", free="prize", rtp=1, out=file, **force),
    }.items():
        Path(name).touch()
        with pytest.raises(oddsmith.UsageError, match="force=True"):
            save(name)
        with pytest.raises(oddsmith.UsageError, match="not in a int"):
            save(1)
        assert not Path(name).read_bytes()
        save(name, force=True)
        assert Path(name).read_bytes()
    Path("game.html").hardlink_to("game.toml")
    for save in (sheet.save, played.plot, played.plot().save):
        with pytest.raises(oddsmith.UsageError, match="it holds the game"):
            save("game.html")


@pytest.fixture
def meanwhile():
    """Does something once a simulation has begun to play."""
    token = round_progress.set(round_progress.get())
    yield lambda deed: round_progress.set(lambda *_: deed())
    round_progress.reset(token)


@pytest.mark.parametrize(
    ("command", "name", "start"),
    [("simulate game.toml --paths", "late.csv", b"round,"), ("report game.toml --out", "late.xlsx", b"PK")],
)
def test_a_file_that_appears_during_the_run_is_kept_and_so_is_the_answer(
    run, meanwhile, command, name, start
):
    late, taken, spare = (Path(name).with_stem(stem) for stem in ("late", "late-2", "late-3"))
    taken.write_text("taken")
    meanwhile(lambda: late.write_text("mine"))
    result = run(*command.split(), name, "--rounds", "100", "--json")
    assert (result.status, json.loads(result.out)["rounds"], spare.name in result.err) == (2, 100, True)
    assert (late.read_text(), taken.read_text()) == ("mine", "taken")
    assert spare.read_bytes().startswith(start)


def test_a_folder_that_goes_during_the_run_does_not_take_the_answer(meanwhile):
    Path("out").mkdir()
    meanwhile(lambda: shutil.rmtree("out", ignore_errors=True))
    with pytest.raises(oddsmith.UsageError, match="cannot write") as raised:
        oddsmith.simulate("game.toml", rounds=7, paths="out/paths.csv")
    assert raised.value.result.rounds_played == 7


@pytest.mark.parametrize("name", ["game.toml", "elsewhere/game.toml"])
def test_a_game_saved_during_a_design_is_kept_and_so_is_the_design(run, monkeypatch, name):
    from oddsmith.questions.design import method

    def search_slowly(brief, search=method._nearest):
        Path(name).write_text("mine")
        return search(brief)

    Path("elsewhere").mkdir()
    monkeypatch.setattr(method, "_nearest", search_slowly)
    result = run(*DESIGN.split(), name, "--json")
    assert (result.status, json.loads(result.out)["params"]["prize"], Path(name).read_text()) == (
        2,
        2,
        "mine",
    )
    assert oddsmith.analyze(Path(name).with_stem("game-2")).wagers["spin"].rtp == 1


def test_a_games_strips_are_known_after_the_working_folder_changes(monkeypatch):
    game, strips = oddsmith.load("game.toml"), Path("reels.csv").absolute()
    monkeypatch.chdir("..")
    with pytest.raises(oddsmith.UsageError, match="strips"):
        oddsmith.simulate(game, rounds=1, paths=strips, force=True)
