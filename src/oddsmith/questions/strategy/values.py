"""A script's values as the player reads them."""

from fractions import Fraction

from oddsmith.model.choices import chosen_text, option_text
from oddsmith.model.nodes import Choice, Shown
from oddsmith.model.values import Value, spelling
from oddsmith.probability.numbers import is_number
from oddsmith.questions.strategy.results import Plain


def plain(value: Value, shown: Shown) -> Plain:
    """The value of an expression that is shown at a choice."""
    if shown.of_cards or shown.is_group:
        return option_text(value, shown.of_cards)
    if shown.is_truth:
        return bool(value)
    return Fraction(value) if is_number(value) else spelling(value)


def plain_option(option: Value, choice: Choice) -> Plain:
    """One of a choice's options."""
    if isinstance(option, bool):
        return option
    is_a_number = is_number(option) and not choice.offered.of_cards
    return Fraction(option) if is_a_number else chosen_text(option, choice)


def text_of(value: Plain) -> str:
    return spelling(value, isinstance(value, bool))
