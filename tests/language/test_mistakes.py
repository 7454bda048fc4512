"""Each mistake exits with status 2, and shows the file, the line, a caret and what to do.

In each game below, «» marks what the caret should be under.
"""

import pytest

M = 'measures = { m = "1" }\n'
DECK = "equipment.deck.decks = 1\n"


def script(*lines):
    return f'{M}{DECK}params.n = 3\nparams.t = {{ 1 = 2 }}\nround = """\n' + "\n".join(lines) + '\n"""\n'


def rule(text, *keys):
    return (
        'round = "face = roll(d6)"\n[wagers.w]\n' + "".join(f"{key}\n" for key in keys) + f"pays = [{text}]\n"
    )


def faces(text):
    return f'{M}round = "x = roll(die)"\nequipment.die.faces = {text}\n'


MISTAKES = [
    # TOML and its traps
    (M + "name = «S»tall\n", "need quotes"),
    (M + "name = «“»Stall”\n", "curly"),
    (script("x = 3 «–» n"), "Type - in place of –"),
    (script("x = «“»heads”"), "curly"),
    (M + "params = { a = 1\n  «b» = 2 }\n", "needs a comma"),
    (M + "params = {\n  a = 1, # one\n  b = «inf»,\n}\n", "finite"),
    (M + 'round = "x = \\x31 + «fase»"\n', "unknown name"),
    (M + "[params]\nprize = 1«,»000\n", "no commas"),
    (M + '[params]\n«round» = "x = 1"\n', "above the first"),
    ('[measures]\nm = "1"\n«require» = ["1"]\n', "above the first"),
    (M + "[params]\n«play» = { rounds = 5 }\n", "above the first"),
    (M + '[equipment.die]\nfaces = [1]\n«round» = "x = 1"\n', "above the first"),
    (faces("{ «1».5 = 1 }"), '"1.5"'),
    # Keys and values
    (M + '«rond» = "x = 1"\n', 'Did you mean "round"?'),
    (M + "[«parms»]\na = 1\n", 'Did you mean "params"?'),
    (rule('{ «wen» = "face == 6", net = 1 }'), 'Did you mean "when"?'),
    (M + "format = «2»\nreels_2 = 1\n", "format 2"),
    (M + "name = «7»\n", "text"),
    ("[wagers.«w»]\nstake = 1\n", 'no "pays"'),
    (M + "params.a = [1, «inf»]\n", "finite"),
    (M + "params.a = «2024-01-01»\n", "date"),
    (M + "params.a = «1e999999999»\n", "limit"),
    (M + "params.«stake» = 1\n", "reserved"),
    (M + "params.«top-prize» = 1\n", "letters"),
    (M + 'params.a = { "1/2" = 2, "«0.5»" = 3 }\n', "twice"),
    (M + 'params.lose = 1.2\nrequire = [«"0 < lose < 1"»]\n', "lose is 1.2"),
    (M + 'play.staking = «"martingal"»\n', 'Did you mean "martingale"?'),
    (M + "play.rounds = «2.5»\n", "whole"),
    # Equipment
    (M + 'round = "x = 1"\nequipment.die.«faces» = { a = "50%", b = "40%" }\n', "90%, not 100%"),
    (faces("{ a = «-1» }"), "negative"),
    (faces('«"1-6"»'), '"1..6"'),
    (faces('«"6..1"»'), "empty"),
    (faces('"1..«sides»"'), "unknown name"),
    (faces('«"0..2 ** 52"»'), "limit"),
    (M + 'equipment.deck.ranks = «"1..13"»\n', "ace 14"),
    (M + 'equipment.deck.attributes.p = "«1 / (rank - 2)»"\n', "2 of clubs"),
    (faces("[1, 2]") + 'equipment.die.attributes.p = "«1 / (face - 2)»"\n', "for the face 2"),
    (faces("[1, 2]") + 'equipment.die.attributes.«face» = "1"\n', "the face itself"),
    (faces("['hit', 'miss']") + "equipment.die.attributes.p = \"face == «'Hit'»\"\n", 'Did you mean "hit"?'),
    (M + "equipment.«base».reels = []\n", 'no "rows"'),
    # Scripts
    (script("«import os»"), "import"),
    (script("x = «__import__»('os')"), "unknown name"),
    (script("x = «n.__class__»"), "no attribute"),
    (script("x = «2 ^ 3»"), "**"),
    (script("x = 1", "if «x» = 1:", "    pass"), "=="),
    (script("x = 'é' == «fase»", "face = 1"), 'Did you mean "face"?'),
    (script('x = \\"a\\" == \\u0031 + «fase»', "face = 1"), 'Did you mean "face"?'),
    (script("  x = 1", "  y = «z»"), "unknown name"),
    (script("if chance(0.5):", "    x = 1", "y = «x»"), "every path"),
    (script("x = 1", "«x» = [1]"), "cannot become a list"),
    (script("«n» = 1"), "already a param"),
    (script("x = «d6»"), "equipment"),
    (script("x = «roll(d6, 2)»[0]"), "sorted"),
    (script("x = «roll(d6, 2) == [1, 2]»"), "sorted"),
    (script("a, b = «roll(d6, 2)»"), "sorted"),
    (script("x = «deal(deck)» > 10"), ".rank"),
    (script("x = distinct(«deal(deck, 2)»)"), "attributes"),
    (script("x = «deal(deck).rnak»"), 'Did you mean "rank"?'),
    (
        script("def f(a):", "    «shuffle(deck)»", "    return a", "x = [f(a) for a in roll(d6, 2)]"),
        "over a group",
    ),
    (script("x = roll(«6»)"), "d6"),
    (script("x = «deal([1, 2])»"), "equipment"),
    (script("def f():", "    return «x»", "x = 1"), "sees its arguments"),
    (script("def f():", "    return «f»()"), "not by itself"),
    (script("«def f(a):»", "    if a:", "        return 1", "x = f(roll(d2))"), "without returning"),
    (script("def f():", "    return deal(deck).rank", "x = «roll(f, 2)»"), "deals"),
    (script("x = roll(d6, 2)", "«x[0]» = 1"), "sorted()"),
    (script("x = t", "«x[1]» += 1"), "a table never changes"),
    (script("x = 1", "«x»[0] = 1"), "needs a list"),
    (script("x = [1]", "«x[0]» = [2]"), "this item was"),
    (script("«sorted([1])[0]» = 2"), "a name first"),
    (script("x = deal(deck)", "«x.rank» = 2"), "attribute cannot be set"),
    (script("x = [1]", "y = x", "y[0] = 2", "z = «x»"), "that y[0] changes"),
    (M + 'params.p = [1]\nround = "«p[0]» = 2"\n', "a param never changes"),
    (script("x = [1, 2]", "«x[roll(d2)]» = 0"), "no item 2 in a list of 2"),
    (script("x = «shuffle(deck)»"), "on a line of its own"),
    (script("x = [1, 2]", "«shuffle(x)»"), "needs equipment"),
    (script("«shuffle(dek)»"), 'Did you mean "deck"?'),
    (script("def f():", "    shuffle(deck)", "    return 1", "x = «roll(f, 2)»"), "shuffles"),
    (script("x = roll(d6) == «00»"), '"00"'),
    (script("«break»"), "outside a loop"),
    (script("x = «count(roll(d6, 2))»"), "count(group, value)"),
    # Mistakes that show in play, with a draw that leads to them
    (script("x = roll(d6) - 3", "y = «1 / x»"), "roll(d6) gives 3"),
    (script("x = «t[roll(d2)]»"), "roll(d2) gives 2"),
    (script("x = «roll(coin)» + 1"), "roll(coin) gives"),
    (script("x = sum(roll(d6, 30))", "y = «1 / (180 - x)»"), "gives 6, 6, 6"),
    (script("g = [«1 / x» for x in roll([0, 1], 2)]", "y = 0 if n else sum(g)"), "division by zero"),
    (script("a = deal(deck, 50)", "b = «deal(deck, 3)»"), "3 with 2 left"),
    (script("x = «chance(roll(d2))»"), "from 0 to 1"),
    (script("x = «2 ** (1 / roll(d2))»"), "whole"),
    (script("x = «poker(deal(deck, 4))»"), "five or more"),
    (script("x = roll(d6)", "«while x == 6:»", "    pass"), "once x is 6"),
    (M + 'equipment.deck.ranks = "6..14"\nround = "x = «poker(deal(deck, 5))»"', "13 ranks"),
    # Wagers
    (rule("{ when = '«fase» == \"six\"', net = 1 }"), "unknown name"),
    (M + "[wagers.«empty»]\n", 'no "pays"'),
    (rule('{ prize = «"1,5"» }'), "comma"),
    (rule('{ odds = «"-110 to 100"» }'), "-110 american"),
    (rule("{ net = 1, wagered = «-1» }"), "negative"),
    (rule('{ when = "«fase» == 6", net = 1 }'), 'Did you mean "face"?'),
    (rule("{ odds = «5» }"), '"5 to 1" or "5 for 1"'),
    (rule('{ odds = "1 to «fase»" }'), "unknown name"),
    (rule('{ odds = «"1 to 1"» }', "stake = 0"), "stake of 0"),
    (rule("{ prize = 1, «net» = 1 }"), "exactly one"),
    (rule('{ when = "«roll(d6)» == 6", net = 1 }'), "Draw in the round"),
    (rule("{ net = 1 }", 'stake = "«face»"'), "only on the params"),
    (rule("{ net = 1 }", "stake = «-1»"), "negative"),
    (rule("{ net = 1 }", 'each = { «face» = "1..6" }'), "already in use"),
]


@pytest.mark.parametrize(("marked", "advice"), MISTAKES, ids=[advice for _, advice in MISTAKES])
def test_mistake(run, marked, advice):
    number, line = next((i, line) for i, line in enumerate(marked.splitlines(), 1) if "«" in line)
    shown = line.strip()
    result = run("analyze", "game.toml", game=marked.replace("«", "").replace("»", ""))
    heading, excerpt, caret, *hint = result.err.splitlines()
    assert (result.status, result.out) == (2, "")
    assert heading.startswith(f"game.toml:{number}: ")
    assert excerpt == "    " + shown.replace("«", "").replace("»", "")
    assert caret == " " * (4 + shown.index("«")) + "^" * max(1, shown.index("»") - shown.index("«") - 1)
    assert hint
    assert advice in result.err


def test_a_game_needs_something_to_find(run):
    result = run("analyze", "game.toml", game='round = "x = 1"')
    assert (result.status, "at least one wager or measure" in result.err) == (2, True)


@pytest.mark.parametrize("value", ["[]", "[[1]]", "{}", "{ str = 1 }", "1.5"])
def test_a_key_that_takes_two_kinds_is_given_a_third(run, value):
    result = run("analyze", "game.toml", game=f"[wagers.w]\npays = [{{ when = {value}, net = 1 }}]")
    assert (result.status, result.err.partition(" ")[0]) == (2, "game.toml:2:")
