"""Random dice notations with their distributions, found by listing throws. It shares no code with Oddsmith.

Endless explosions are cut off, so each chance is a lower bound, short by at most what the total lacks of 1.
"""

import math
import operator
from collections import defaultdict
from fractions import Fraction

TESTS = {"=": operator.eq, "<>": operator.ne, "<": operator.lt, "<=": operator.le}
TESTS |= {">": operator.gt, ">=": operator.ge}
DICE = {"3": [1, 2, 3], "4": [1, 2, 3, 4], "F": [-1, 0, 1], "F.1": [-1, 0, 0, 0, 0, 1]}
DICE |= {"{0,2,2,5}": [0, 2, 2, 5], "(2+3)": [1, 2, 3, 4, 5]}
NEGLIGIBLE = 1e-8


def then(chances, step):
    """`step` gives the chances of what follows one outcome."""
    after = defaultdict(float)
    for outcome, p in chances.items():
        if p > NEGLIGIBLE:
            for following, q in step(outcome).items():
                after[following] += p * q
    return after


def mapped(chances, function):
    return then(chances, lambda outcome: {function(outcome): 1})


def paired(left, right, function):
    return then(left, lambda a: mapped(right, lambda b: function(a, b)))


def throw(faces):
    return {face: faces.count(face) / len(faces) for face in faces}


def rethrown(value, faces, applies, once):
    if not applies(value):
        return {value: 1}
    return throw(faces if once else [face for face in faces if not applies(face)])


def exploded(first, faces, explodes, less):
    """The values that one die leaves on the table."""
    runs, going = defaultdict(float), mapped(first, lambda face: ((face,), face))
    while going:
        for (run, last), p in going.items():
            runs[run] += p * (not explodes(last))
        going = then(
            {state: p for state, p in going.items() if explodes(state[1])},
            lambda state: mapped(throw(faces), lambda face: (joined(state[0], (face - less,)), face)),
        )
    return runs


def joined(some, more):
    return tuple(sorted(some + more))


def a_test(random, numbers):
    symbol, number = random.choice(list(TESTS)), random.choice(numbers)
    return f"{symbol}{number}", lambda value: TESTS[symbol](value, number)


def a_choice(random, count):
    """Keeps, drops and tests, and what they make of some values in rising order."""
    n = random.randint(1, count)
    cuts = {"": slice(None), f"kh{n}": slice(-n, None), f"k{n}": slice(-n, None), f"kl{n}": slice(n)}
    cuts |= {"dl1": slice(1, None), f"dh{n}": slice(-n), "dh1dl1": slice(1, -1)}
    text, kept = random.choice(list(cuts.items()))
    (success, wins), (failure, loses) = a_test(random, [0, 1, 2, 3, 4]), a_test(random, [1, 2])
    test, score = random.choice(
        [
            *[("", lambda value: value)] * 3,
            (success, wins),
            (f"{success}f{failure}", lambda value: 1 if wins(value) else -loses(value)),
        ]
    )
    return text, test, lambda values: sum(map(score, values[kept]))


def a_pool(random):
    sides, faces = random.choice(list(DICE.items()))
    modifiers, first, count = [], throw(faces), random.randint(1, 3)
    if random.random() < 0.2:
        name, limit, bound = random.choice([("min", max, sorted(faces)[1]), ("max", min, max(faces) - 1)])
        modifiers.append(f"{name}{bound}")
        first = mapped(first, lambda face: limit(face, bound))
    die, is_unique = mapped(first, lambda face: (face,)), random.random() < 0.15
    if not is_unique and random.random() < 0.6:
        mark, face = (
            random.choice(["!", "!", "!", "!!", "!p", "!!p"]),
            random.choice([max(faces), min(faces)]),
        )
        is_wide = len(set(faces)) == 5 and random.random() < 0.5
        modifiers.append(f"{mark}>=4" if is_wide else f"{mark}={face}")
        die = exploded(first, faces, lambda x: x >= 4 if is_wide else x == face, "p" in mark)
        die = mapped(die, lambda run: (sum(run),)) if "!!" in mark else die
        count = min(count, 2) if is_wide else count
    if random.random() < 0.25:
        mark, low = random.choice(["r", "rr", "ro"]), min(faces)
        modifiers.append(f"{mark}<={low}")

        def reroll(run):
            after = {(): 1}
            for value in run:
                new = rethrown(value, faces, lambda x: x <= low, mark == "ro")
                after = paired(after, new, lambda rest, x: joined(rest, (x,)))
            return after

        die = then(die, reroll)
    once = random.random() < 0.5
    modifiers += ["uo" if once else "u"] * is_unique
    is_rolled = not is_unique and count > 1 and random.random() < 0.2
    tables = [{(): 1}]
    for _ in range(count):
        tables.append(
            then(
                tables[-1],
                lambda seen: mapped(
                    then(die, lambda run: _apart(run, seen, faces, once)) if is_unique else die,
                    lambda run: joined(seen, run),
                ),
            )
        )
    table = then(throw([count - 1, count]), tables.__getitem__) if is_rolled else tables[-1]
    cut, test, score = a_choice(random, count)
    modifiers.append(cut)
    random.shuffle(modifiers)
    number = f"(d2+{count - 2})" if is_rolled else count
    return f"{number}d{sides}{test}{''.join(modifiers)}", mapped(table, score)


def _apart(run, seen, faces, once):
    return mapped(rethrown(run[0], faces, seen.__contains__, once), lambda face: (face,))


def a_term(random):
    count, sides = random.randint(1, 2), random.choice([2, 3, 4])
    table = {(): 1}
    for _ in range(count):
        table = paired(table, throw(list(range(1, sides + 1))), lambda rest, face: joined(rest, (face,)))
    return f"{count}d{sides}", table, count


def a_group(random):
    texts, tables, counts = zip(*(a_term(random) for _ in range(random.randint(2, 4))), strict=True)
    of_totals, table = random.random() < 0.6, {(): 1}
    for more in tables:
        table = paired(table, mapped(more, lambda dice: (sum(dice),)) if of_totals else more, joined)
    cut, test, score = a_choice(random, len(texts) if of_totals else sum(counts))
    while test and not of_totals:
        cut, test, score = a_choice(random, sum(counts))
    return f"{{{(',' if of_totals else '+').join(texts)}}}{cut}{test}", mapped(table, score)


FORMS = {
    "{} - {} * 2": lambda a, b: a - b * 2,
    "floor({} / {})": lambda a, b: a // b,
    "ceil(-{} / {})": lambda a, b: -(a // b),
    "round(({} - 4) / {})": lambda a, b: (1 if a > 4 else -1) * ((2 * abs(a - 4) + b) // (2 * b)),
    "trunc(({} - 4) / {})": lambda a, b: math.trunc((a - 4) / b),
    "{} / {}": Fraction,
    "({} - 4) % {}": lambda a, b: (a - 4) % b,
    "-{} ^ 2 + abs(3 - {})": lambda a, b: abs(3 - b) - a * a,
    "max({}, 3) + min({}, 2, 5)": lambda a, b: max(a, 3) + min(b, 2),
    "sign({} - {})": lambda a, b: (a > b) - (a < b),
    "{} > {}": operator.gt,
    "{} [a] + {} + 1 <= 6": lambda a, b: a + b <= 5,
}


def a_sum(random):
    (left, first, _), (right, second, _) = a_term(random), a_term(random)
    form, function = random.choice(list(FORMS.items()))
    return form.format(left, right), paired(mapped(first, sum), mapped(second, sum), function)
