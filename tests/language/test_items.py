"""Setting an item of a list, which means what it does in Python or else is refused."""

import random
from collections import Counter
from fractions import Fraction as F  # noqa: N817
from itertools import product

import pytest
from helpers import chances, measure

import oddsmith


def frozen(value):
    return tuple(map(frozen, value)) if isinstance(value, list | tuple) else value


def in_python(script, expression):
    exec(script, names := {})
    return frozen(eval(expression, names))


def value_of(script, expression, **sections):
    (value,) = chances(measure(script, expression, **sections))
    return value


def test_balls_in_boxes():
    script = "boxes = [0, 0, 0, 0]\nfor ball in range(6):\n    boxes[roll(d4) - 1] += 1"
    fullest = [max(Counter(balls).values()) for balls in product(range(4), repeat=6)]
    assert measure(script, "max(boxes)").mean == F(sum(fullest), 4**6) == F(1443, 512)


def test_items_that_an_endless_loop_only_adds_to_have_exact_moments():
    """Either item alone is the number of heads before the first tail, where a head has the chance 1/3."""
    script = "wins = [0, 0]\nwhile chance(1 / 2):\n    wins[roll(d2) - 1] += 1"
    first, both = measure(script, "wins[0]"), measure(script, "sum(wins)")
    assert (first.mean, first.variance, both.mean, both.variance) == (F(1, 2), F(3, 4), 1, 2)


def test_one_item_is_counted_without_the_others():
    script = "seen = [0] * 20\nfor i in range(100):\n    seen[roll(d20) - 1] += 1"
    assert measure(script, "seen[-1]").mean == 5


@pytest.mark.parametrize("line", ["a[1] = 1 / (roll(d2) - 1)", "a[roll(d2)] += 1", "a[2] = roll(d2)"])
def test_an_item_that_nothing_reads_can_still_go_wrong(line):
    with pytest.raises(oddsmith.GameError, match=r"division by zero|no item 2"):
        measure(f"a = [roll(d2), 0]\n{line}", "a[0]")


def test_a_position_is_drawn_once():
    found = chances(measure("a = [10, 20]\na[roll(d2) - 1] += 1", "a"))
    assert found == {(11, 20): F(1, 2), (10, 21): F(1, 2)}


PUT = "def put(items, i):\n    items[i] = 7\n    return items\n"
AS_IN_PYTHON = [
    *(f"x = [6, 2]\nx[-2] {sign}= 2" for sign in ("", "+", "-", "*", "/", "//", "%", "**")),
    "x = [[0] * 2 for _ in range(2)]\nx[1][-1] += 5\nx[0] = [1]\nx[0] += [2]",
    "x = [1, 2, 3]\nx[0], x[2] = x[2], x[0]",
    "x = [0, 0]\ni = 0\ni, x[i] = 1, 5",
    "x = [1, 0]\nx[x[0]] = x[0] = 9",
    "x = ['orc', [1, 2]]\nx[0] = 'elf'\nx[1][0] += 1",
    "x = 2 * [1, 2] + [3] * -1\nfor x[0] in range(3):\n    x[1] += x[0]",
    "x = [0] * 300\nfor i in range(len(x)):\n    x[i] = x[i - 1] + i\nx = [x[-1]]",
    "a = [1, 2]\nx = list(a)\nx[0] = 5\nx = x + a",
    "a = [1, 2]\nx = a\nx[0] = 5",
    "a = [1, 2]\nx = a\na = [3]\na[0] = 5",
    "x = []\nfor i in range(3):\n    row = [0, 0]\n    row[0] = i\n    x += [row]\nx[0][1] = 4",
    "old = [0, 1]\nfor i in range(3):\n    x = [0, 0]\n    x[0], x[1] = old[1], sum(old)\n    old = x",
    "x = [[1], [2]]\nrow = x[0]\nx[0] = [3]\nx += [row]",
    "x = [[1, 2]]\nn, first = len(x), x[0][0]\nx[0][0] = 5\nx = [n, first]",
    PUT + "x = [1, 2]\nx = put(x, 0)",
    PUT + "a = [1, 2]\nx = put(list(a), 0) + a",
]


@pytest.mark.parametrize("script", AS_IN_PYTHON)
def test_it_means_what_it_does_in_python(script):
    assert value_of(script, "x") == in_python(script, "x")


def test_a_param_gives_a_list_of_its_own():
    found = value_of("a = start\nb = start\na[0] = 5", "[a, b, start]", params={"start": [1]})
    assert found == ((5,), (1,), (1,))


@pytest.mark.parametrize(
    "script",
    [
        "x = [1]\nb = x\nb[0] = 5",
        "x = [1]\nb = x\nb += [2]\nb[0] = 5",
        "a = x = [1]\na[0] = 5",
        "a = [1]\nx = a\nif a[0]:\n    a[0] += 5",
        "x = [[1]]\nrow = x[0]\nrow[0] = 5",
        "x = [[1]]\nfor row in x:\n    row[0] = 5",
        "a = [[1]]\nx = list(a)\na[0][0] = 5",
        "a = [[1]]\nx = a[0]\na[0] += [5]",
        "x = [[0] * 2] * 2\nx[0][0] = 5",
        "row = [0]\nx = [row for _ in range(2)]\nx[0][0] = 5",
        "x = []\nrow = [0]\nfor i in range(2):\n    row[0] = i\n    x += [row]",
        "a = [1, 2]\nx = 0\nfor n in a:\n    a[1] = 5\n    x += n",
        "a = [1]\nb = a\nx = b\nb = []\na[0] = 5",
        PUT + "x = [1, 2]\nb = put(x, 0)",
        PUT + "a = [1, 2]\nx = a + put(a, 0)",
        PUT + "a = [1, 2]\nx = a == put(a, 0)",
    ],
)
def test_a_list_that_python_would_change_under_another_name_is_refused(script):
    with pytest.raises(oddsmith.GameError, match=r"may hold (the|one) list"):
        measure(script, "x")


ROWS = ["a", "b", "[1, 2]", "list(a)", "g[0]", "h[-1]", "put(a, 1)", "put(list(b), 0)", "max(g)", "min(a, b)"]
GRIDS = [
    "g",
    "h",
    "list(g)",
    "sorted(h)",
    "[list(r) for r in g]",
    "[r for r in h]",
    "g + h",
    "[{}, {}]",
    "[{}] * 2",
]
LINES = [
    "a = {}",
    "b = {}",
    "g[0] = {}",
    "a[0] += 1",
    "b[1] *= 3",
    "g[0][0] += 5",
    "h[-1][1] -= 1",
    "a, b = {}, {}",
]


def test_random_scripts_that_share_lists():
    choose, accepted = random.Random(1).choice, 0
    for _ in range(150):
        lines = [
            choose([*LINES, f"{choose('gh')} = {choose(GRIDS)}"] * 2 + ["g = " + choose(GRIDS)])
            for _ in range(4)
        ]
        first, *rest = (line.format(choose(ROWS), choose(ROWS)) for line in lines)
        head = choose(["if a[0] > 0:", "for i in range(2):", "for a in h:"])
        script = PUT + "a, b, g, h = [1, 2], [3, 4], [[5, 6], [7, 8]], [[9, 1]]\n"
        script += "\n    ".join([f"{first}\n{head}", *rest])
        expression = choose(["a", "b", "g", "h", "[a, b] + g"])
        try:
            found = value_of(script, expression)
        except oddsmith.GameError as error:
            assert "may hold" in str(error)  # noqa: PT017
        else:
            accepted += 1
            assert found == in_python(script, expression), script
    assert accepted > 50
