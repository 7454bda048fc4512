"""What a choice offers the player: its options, in the order in which ties between them are settled."""

import math
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import product

from oddsmith.errors import Fault, listed
from oddsmith.limits import meter
from oddsmith.model.cards import cards_text, read_cards
from oddsmith.model.evaluator import evaluate
from oddsmith.model.nodes import Choice
from oddsmith.model.operators import whole
from oddsmith.model.values import Names, Value, brief, spelling
from oddsmith.probability.numbers import in_order, tidy


def options_of(choice: Choice, names: Names) -> tuple[Value, ...]:
    """Each different option that the script offers. Of two that are as good, the earlier is taken."""
    offered = evaluate(choice.offered.value, names)
    if not choice.keeps:
        if not offered:
            raise Fault("this choice has no options: the list is empty", "Test len() first.")
        return tuple(dict.fromkeys(offered))
    size = None if choice.size is None else whole(evaluate(choice.size, names), "the number to keep")
    if size is not None and not 0 <= size <= len(offered):
        raise Fault(
            f"this choice has no options: it keeps {size} of {len(offered)}",
            "Keep from none to all: min(n, len(group)).",
        )
    return parts_of(offered, size, choice.offered.of_cards)


def parts_of(members: tuple[Value, ...], size: int | None, of_cards: bool) -> tuple[Value, ...]:
    """The different parts of a group: those with most members first, and among them the highest first.

    >>> parts_of((2, 5, 5), None, of_cards=False)
    ((2, 5, 5), (5, 5), (2, 5), (5,), (2,), ())
    """
    copies = Counter(members)
    count = math.prod(times + 1 for times in copies.values())
    meter().check("items", count, "this group can be kept in {} ways")
    meter().spend(count * len(copies))
    faces = in_order(copies)
    height = {face: face // 4 if of_cards else position for position, face in enumerate(faces)}
    parts = (
        tuple(face for face, times in zip(faces, kept, strict=True) for _ in range(times))
        for kept in product(*(range(copies[face], -1, -1) for face in faces))
        if size in (None, sum(kept))
    )
    return tuple(sorted(parts, key=lambda part: (len(part), [height[x] for x in part[::-1]]), reverse=True))


def allowed_of(choice: Choice, options: tuple[Value, ...], names: Names) -> tuple[Value, ...]:
    """Those of a choice's `options` that its named strategy leaves open, or all if it has none."""
    if choice.allowed is None:
        return options
    allowed = evaluate(choice.allowed, names)
    strays = [option for option in allowed if option not in options]
    if strays or not allowed:
        written = partial(_quoted, choice)
        given = f"gives {written(strays[0])}, which is not offered" if strays else "allows nothing"
        raise Fault(
            f'the strategy "{choice.strategy}" {given}',
            f"The options are {listed(map(written, options), 'and', most=12)}.",
            choice.allowed.span,
        )
    return tuple(option for option in options if option in allowed)


def _quoted(choice: Choice, option: Value) -> str:
    """An option as a message gives it."""
    is_plain = not (choice.keeps or choice.offered.of_cards)
    return brief(option) if is_plain else f'"{chosen_text(option, choice)}"'


def chosen_text(option: Value, choice: Choice) -> str:
    """One of a choice's options, as a player writes it. A list that is chosen keeps its order."""
    if isinstance(option, tuple) and option and not choice.keeps:
        return " ".join(option_text(item, of_cards=False) for item in option)
    return option_text(option, choice.offered.of_cards)


def option_text(value: Value, of_cards: bool) -> str:
    """An option, or something seen, as a player writes it. A group is written falling.

    >>> option_text((5, 6, 6), of_cards=False), option_text((), of_cards=False)
    ('6 6 5', 'nothing')
    """
    members = value if isinstance(value, tuple) else (value,)
    if of_cards:
        return cards_text(members)
    texts = (spelling(member, isinstance(member, bool)) for member in reversed(in_order(members)))
    return " ".join(texts) or "nothing"


def members_written(text: str, of_cards: bool) -> Iterator[tuple[Value, ...]]:
    """Each way of reading a text as some cards, or as some numbers and texts.

    >>> list(members_written("6, 6", of_cards=False))
    [('6, 6',), ('6', '6'), (6, 6)]
    """
    if of_cards:
        with suppress(Fault):
            yield read_cards(text)
        return
    words = tuple(text.replace(",", " ").strip("[]() ").split())
    readings = [(text.strip(),), words, tuple(map(_number, words)), *[()] * (words == ("nothing",))]
    yield from dict.fromkeys(readings)


def _number(word: str) -> Value:
    if re.fullmatch(r"[-+]?\d{1,50}(\.\d{1,50}|/[1-9]\d{0,50})?", word):
        return tidy(Fraction(word))
    return {"true": 1, "false": 0}.get(word.lower(), word)
