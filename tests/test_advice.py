"""Each surface words advice for itself: a terminal names options, and a page names its tabs and boxes."""

import copy
import pickle
import re
from dataclasses import asdict, is_dataclass
from importlib import import_module

import pytest

import oddsmith
from oddsmith import catalog
from oddsmith.advice import RaiseLimit, SeeTable, Text, Tip, advice_in, joined
from oddsmith.cli.commands import COMMANDS
from oddsmith.errors import Diagnostic, OddsmithError, Place
from oddsmith.limits import Limits, metered
from oddsmith.web import play, questions
from oddsmith.web.replies import Look, Notice
from oddsmith.web.source import HeldGame, bundled
from oddsmith.web.wording import for_a_page

LOOK = Look(800, dark=False)
FOR_PROGRAMMERS = re.compile(
    r"--[a-z]|Limits\(|Python|\^\^|\^$|\.toml:\d|max.bet|p_ahead|evaluator"
    r"|\b(simulate|analyze|forecast|sweep|calibrate|audit|oddsmith)\b|\buse (solve|report|dice)\b",
    re.MULTILINE,
)
WORDS = {"message", "hint", "text", "notes", "title", "subtitle", "warnings", "blocks", "mistake"}

DIE = 'round = "x = roll(d6)"\n'
BET = '[wagers.bet]\nstake = 1\npays = [{ when = "x == 6", prize = 5 }]\n'
IDLE = DIE + BET.replace("x == 6", "x == lucky") + "[params]\nlucky = 7\n"
LARGE = 'round = "x = sum(roll(d20, 30))"\n[wagers.bet]\npays = [{ net = "x - 316" }]\n'
LARGE_MEASURE = 'round = "x = roll(d6)\\ny = sum(roll(d100, 300))"\n' + BET + '[measures]\nall = "y"\n'
WALK = 'round = "x = 1\\nwhile chance(0.01):\\n  x = (2 * x + 1) % 101"\n' + BET
MEASURED = DIE + '[measures]\nx = "x"\n'


def source_of(game):
    path = catalog.bundled().get(game)
    return bundled(game, path) if path else HeldGame(name="game.toml", text=game)


def outline(source):
    return questions.outline(source, {})


def working(source, wager=None):
    return questions.working(source, wager)


def chances(source):
    return questions.chances(source, None, "exactly", LOOK)


def many_rounds(source, **boxes):
    return questions.forecast(source, None, boxes, LOOK)


def surface(source, vary, show="player.p_ahead", **boxes):
    return questions.surface(source, None, boxes, vary, show, LOOK)


def played(source, rounds=50, players=2):
    wager = next(iter(source.game().wagers), None)
    return play.played(source, wager, play.Sitting(1, rounds, players), "paths", LOOK)[0]


def answer(question, game, limits=None, **given):
    """What a worker would send back."""
    try:
        with metered(Limits(**limits or {})):
            return question(source_of(game), **given)
    except OddsmithError as error:
        return pickle.loads(pickle.dumps(Notice.of(error)))


def words_in(part):
    """All that a pupil reads, but for tables and the marked line of the game."""
    if is_dataclass(part):
        part = asdict(part)
    if isinstance(part, dict):
        part = [value for key, value in part.items() if key in WORDS]
    return "\n".join(map(words_in, part)) if isinstance(part, list) else part


@pytest.mark.parametrize(
    "game",
    ["die-stall", "coin-toss", "chuck-a-luck", "five-coins", "buffalo-insurance", "dice-product", "craps"],
)
def test_the_pages_of_a_bundled_game_are_for_pupils(game):
    for question in (working, chances, many_rounds, played):
        assert "blocks" in (found := answer(question, game))
        assert not FOR_PROGRAMMERS.search(words_in(found))


def test_no_bundled_game_passes_a_limit_in_a_programmers_words():
    answers = [answer(working, game, {"steps": 300}) for game in catalog.bundled()]
    assert sum(isinstance(found, Notice) for found in answers) > 10
    assert not FOR_PROGRAMMERS.search(words_in(answers))


@pytest.mark.parametrize(
    ("question", "game", "given", "expected"),
    [
        (outline, 'round = "x = roll(d6"\n' + BET, {}, "Check the brackets"),
        (outline, DIE + BET.replace("x ==", "y =="), {}, 'unknown name "y"'),
        (outline, DIE + BET, {"limits": {"file_size": 10}}, "Try a smaller file."),
        (working, IDLE, {}, "this rule can never apply"),
        (working, "five-coins", {}, "choose it in the list of wagers"),
        (working, LARGE_MEASURE, {"wager": "bet", "limits": {"steps": 5000}}, 'measure "all" is left out: '),
        (working, WALK, {"limits": {"loop_states": 20}}, "a loop was too large to solve"),
        (working, 'round = "x = roll(d2000)"\n[measures]\nx = "x"', {}, "of 2,000 values."),
        (many_rounds, "five-coins", {}, "Choose one in the list of wagers."),
        (many_rounds, MEASURED, {}, "use the One round tab"),
        (many_rounds, DIE + BET, {"staking": "25%"}, "box for the bankroll"),
        (many_rounds, DIE + BET, {"max_bet": "lots"}, "Table limit must be an amount of money"),
        (many_rounds, DIE + BET, {"max_bet": "0"}, "Table limit must be above 0"),
        (many_rounds, DIE + BET, {"rounds": "1.5"}, "Rounds must be a whole number"),
        (many_rounds, DIE + BET, {"players": "1e16"}, "Players is past the limit"),
        (many_rounds, DIE + BET, {"rounds": "inf"}, "box for Rounds, Bankroll or Target"),
        (
            many_rounds,
            DIE + BET.replace("stake = 1", "stake = 0"),
            {"staking": "martingale"},
            "Make the staking flat.",
        ),
        (
            many_rounds,
            DIE + BET,
            {"rounds": "1e6", "bankroll": "5000", "limits": {"steps": 2000}},
            "To get an idea of it, use the Play tab.",
        ),
        (surface, DIE + BET, {"vary": ["rounds=", "players=1..2"]}, "For example: 1..6"),
        (surface, DIE + BET, {"vary": ["rounds=1..9999999", "players=1..2"]}, "Try fewer values."),
        (surface, DIE + BET, {"vary": ["rounds=1..2"], "show": "expected_value"}, "another Height"),
        (surface, DIE + BET, {"vary": ["rounds=1..2", "players=1..2"], "max_bet": "5"}, "Table limit = 5"),
        (
            surface,
            DIE + BET,
            {"vary": ["bankroll=none,10", "rounds=1..2"], "staking": "25%"},
            "there is no value at 2 points",
        ),
        (played, DIE + BET + '[play]\nstaking = "25%"', {}, "write bankroll = 100 under [play]"),
        (played, MEASURED + "[play]\nbankroll = 5", {}, "keep only the rounds and the players"),
        (played, DIE + BET, {"limits": {"players": 1}}, "Try fewer players."),
        (played, 'round = "x = roll(d2000)"\n[measures]\nx = "x"', {"rounds": 500}, "commonest"),
        (played, DIE + BET.replace("prize = 5", 'prize = "x ** 40"'), {}, "What came up"),
    ],
)
def test_a_page_gives_advice_that_a_pupil_can_follow(question, game, given, expected):
    words = words_in(answer(question, game, **given))
    assert expected in words
    assert not FOR_PROGRAMMERS.search(words)


@pytest.mark.parametrize("tip", Tip)
def test_a_page_has_its_own_words_for_every_tip(tip):
    assert not FOR_PROGRAMMERS.search(for_a_page(Text(tip)))


def test_every_option_that_a_tip_names_exists(run):
    helps = "".join(run(command, "--help").out for command in COMMANDS)
    named = {option for tip in Tip for option in re.findall(r"--[a-z-]+", tip.value)}
    assert named - set(re.findall(r"--[a-z-]+", helps)) == set()


@pytest.mark.parametrize("name", sorted(COMMANDS.keys() - {"analyze", "dice", "serve", "games", "new"}))
def test_the_help_lists_every_table_and_chart(name):
    command, results = COMMANDS[name], import_module(f"oddsmith.questions.{name}.results")
    assert (command.tables, command.charts) == (results.TABLES, getattr(results, "CHARTS", ()))


def test_a_warning_reaches_a_page_with_its_place_apart():
    [notice] = answer(working, IDLE)["warnings"]
    assert (notice.message, notice.place.source, notice.place.line) == (
        "this rule can never apply with these params",
        "game.toml",
        4,
    )


def test_only_the_owner_is_told_how_to_raise_a_limit():
    notice = answer(working, LARGE, {"steps": 10})
    assert notice.owners_hint == "To allow more, start the workbench with --limit steps=N."
    assert "Try a smaller game" in notice.hint


def test_a_page_leaves_the_users_own_words_alone():
    name = "Say so. Then use --wager NAME."
    assert name in words_in(answer(working, f'name = "{name}"\n' + DIE + BET))
    assert for_a_page(name) == name


def test_a_terminal_names_its_commands_and_options(tmp_path):
    (file := tmp_path / "game.toml").write_text(LARGE)
    with pytest.raises(oddsmith.LimitError) as refusal:
        oddsmith.analyze(oddsmith.load(file, limits=Limits(steps=10)))
    assert refusal.value.hint == (
        "To raise the limit, use --limit steps=N, or Limits(steps=N) in Python.\n"
        "A game that is too large to count can still be played: use simulate."
    )
    with pytest.raises(oddsmith.UsageError, match=r"\nGive one, as in --bankroll 100\.$"):
        oddsmith.forecast("die-stall", staking="25%")
    with pytest.raises(oddsmith.UsageError, match=r"^max-bet must be above 0, not 0$"):
        oddsmith.forecast("die-stall", max_bet=0)
    assert "For the working of a wager, choose it with --wager NAME." in str(oddsmith.analyze("five-coins"))
    file.write_text(IDLE)
    [warning] = oddsmith.analyze(file).warnings
    assert re.match(rf"{re.escape(str(file))}:4: this rule can never apply.*\n.*lucky.*\n +\^+\n", warning)


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda text: pickle.loads(pickle.dumps(text))])
def test_advice_stays_data_when_it_is_joined_and_copied(copied):
    hint = "First. " + joined("\n", ["", SeeTable("pays"), Text(RaiseLimit("rows"))]) + " Last."
    warning = Diagnostic("cause", hint, Place("game.toml", 3, "x = 1", 0, 1), lead="lost:")
    [again] = dict.fromkeys([copied(warning), warning])
    assert again.splitlines()[:4] == ["lost:", "game.toml:3: cause", "    x = 1", "    ^"]
    assert (again.message, again.place) == ("lost: cause", warning.place)
    assert advice_in(again.hint) == [SeeTable("pays"), RaiseLimit("rows")]
    assert for_a_page(again.hint) == "First.\nTry a smaller game, or smaller numbers. Last."
