"""Reading `[equipment]` into faces with whole weights: dice, wheels, urns and decks."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from fractions import Fraction

from oddsmith.errors import Fault, GameError, pointing_at
from oddsmith.language.document import Entry
from oddsmith.language.faces import check_ranges, merged_spellings
from oddsmith.language.kinds import Shape, kind_of_any
from oddsmith.language.params import script_name
from oddsmith.language.reader import Reader
from oddsmith.language.schema import EquipmentSection
from oddsmith.language.table_params import is_in_percent
from oddsmith.language.terms import Term, expect
from oddsmith.limits import meter
from oddsmith.model.cards import COLORS, JOKER, RANKS, SUITS, card_name, cards_of
from oddsmith.model.evaluator import Compiled
from oddsmith.model.nodes import Equipment, Name
from oddsmith.model.operators import sized
from oddsmith.model.poker import FIVES, OF_FIVE
from oddsmith.model.values import Table, Value, brief
from oddsmith.probability.numbers import is_number

_FACE = "face"
_NONE = "none"
"""The suit and the color of a joker."""


def read_equipment(name: str, section: EquipmentSection, entry: Entry, reader: Reader) -> Equipment:
    """One section of `[equipment]`, which has either `faces` or the keys of a deck."""
    is_deck = section.decks is not None or section.ranks is not None
    is_deck |= section.jokers is not None or (section.attributes is not None and section.faces is None)
    if is_deck == (section.faces is not None):
        raise GameError(
            f'"{name}" needs either faces or decks' + (", not both" if is_deck else ""),
            'For a die, wheel or urn write faces = "1..6". For cards write decks = 1. A slot has reels.',
            entry.key,
        )
    equipment = (
        _deck(name, section, entry, reader) if is_deck else _faced(name, section, entry / "faces", reader)
    )
    equipment = replace(equipment, is_kept=section.refill_below is not None)
    if section.attributes:
        equipment = _with_attributes(equipment, section.attributes, entry / "attributes", reader)
    return _with_wild_attribute(equipment) if is_deck else equipment


def _faced(name: str, section: EquipmentSection, entry: Entry, reader: Reader) -> Equipment:
    """Equipment whose faces are written out: a die, wheel, urn or deck of the game's own."""
    if isinstance(section.faces, Mapping):
        in_percent = any(isinstance(raw, str) and raw.rstrip().endswith("%") for raw in entry.value.values())
        equipment = _weighted(name, _written_weights(entry, reader), entry, reader, in_percent=in_percent)
    elif (table := reader.table(entry)) is not None:
        weights = _given_weights(table, entry)
        are_whole = all(weight.denominator == 1 for weight in weights.values())
        in_percent = not are_whole and is_in_percent(entry.document, entry.value.strip())
        equipment = _weighted(name, weights, entry, reader, in_percent=in_percent)
        reader.scope.shared.given_faces.add(name)
    else:
        equipment = Equipment(name, Table(Counter(reader.faces(entry, name))))
        check_ranges(equipment.faces, entry, reader.scope.lint, is_weighted=False)
    if not equipment.faces:
        raise GameError(
            f'"{name}" has no face that can come up', "Give it one, with a weight above 0.", entry
        )
    if kind_of_any(equipment.faces).shape is Shape.MIXED:
        raise GameError(
            "these faces are of different kinds", "Use only numbers and text, or only lists.", entry
        )
    return equipment


def _written_weights(entry: Entry, reader: Reader) -> dict[Value, Fraction]:
    """The weight of each face, where the table is written out."""
    weights: dict[Value, Fraction] = {}
    if refusal := merged_spellings(entry.value, entry):
        raise refusal
    for key, raw in entry.value.items():
        if isinstance(raw, Mapping):
            example = f'"{key}.{next(iter(raw), "5")}"'
            hint = f"A key with a dot in it needs quotes: {{ {example} = 1 }}."
            raise GameError("a weight must be a number, not a table", hint, (entry / key).key)
        if (weight := reader.number(entry / key, "a weight")) < 0:
            raise GameError(
                f"a weight cannot be negative, and this is {brief(weight)}", "Make it 0 or more.", entry / key
            )
        for face in reader.spread((entry / key).key, key):
            if face in weights:
                raise GameError(
                    f"the face {brief(face)} is given twice", "Add its weights.", (entry / key).key
                )
            weights[face] = weight
        with pointing_at(entry):
            meter().check("items", len(weights), "this has {} faces")
    return weights


def _given_weights(table: Table, entry: Entry) -> dict[Value, Fraction]:
    """The weight of each face, where an expression gives the table. Its keys are faces as they stand."""
    for face, weight in table.items():
        if not is_number(weight) or weight < 0:
            message = f"the weight of {brief(face)} is {brief(weight)}"
            raise GameError(message, "A weight is a number, 0 or more.", entry)
    return {face: Fraction(weight) for face, weight in table.items()}


def _weighted(
    name: str, weights: Mapping[Value, Fraction], entry: Entry, reader: Reader, *, in_percent: bool
) -> Equipment:
    """Equipment with these faces. Their weights are scaled up to whole numbers."""
    scale = 1
    with pointing_at(entry):
        for weight in weights.values():
            scale = int(sized(math.lcm(scale, weight.denominator)))
    if in_percent and (total := sum(weights.values(), Fraction(0))) != 1:
        hint = "Correct them, or use plain weights."
        raise GameError(f"these weights total {brief(100 * total)}%, not 100%", hint, entry)
    lint = reader.scope.lint
    if not in_percent:
        check_ranges(weights, entry, lint, is_weighted=True)
    lint.allow(kind_of_any([face for face, weight in weights.items() if not weight]))
    lint.note_alternatives(kind_of_any(weights))
    faces = Table({face: int(weight * scale) for face, weight in weights.items() if weight})
    return Equipment(name, faces, countable=scale == 1 and not in_percent)


def _deck(name: str, section: EquipmentSection, entry: Entry, reader: Reader) -> Equipment:
    decks = 1 if section.decks is None else reader.count(entry / "decks", "decks")
    ranks = list(RANKS) if section.ranks is None else reader.values(entry / "ranks", "ranks")
    if not ranks or any(rank not in RANKS for rank in ranks) or len(set(ranks)) < len(ranks):
        hint = "A jack is 11, a queen 12, a king 13 and an ace 14."
        raise GameError("ranks must be different whole numbers from 2 to 14", hint, entry / "ranks")
    cards = [card for rank in ranks for card in cards_of(int(rank))]
    jokers = 0 if section.jokers is None else reader.count(entry / "jokers", "jokers", fewest=0)
    faces = Table(dict.fromkeys(cards, decks) | ({JOKER: jokers} if jokers else {}))
    attributes = {
        "rank": Table({card: card // 4 for card in faces}),
        "suit": Table({card: _NONE if card == JOKER else SUITS[card % 4] for card in faces}),
        "color": Table({card: _NONE if card == JOKER else COLORS[card % 4] for card in faces}),
    }
    deck = Equipment(name, faces, attributes=attributes, is_cards=True)
    if section.jokers is None and section.wild is None:
        return deck
    reader.scope.lint.allow(kind_of_any([_NONE, OF_FIVE[FIVES]]))
    wilds = {JOKER} & faces.keys() | (set() if section.wild is None else _wilds(deck, entry / "wild", reader))
    return _with_wild_attribute(replace(deck, wilds=frozenset(wilds)))


def _wilds(deck: Equipment, entry: Entry, reader: Reader) -> set[Value]:
    """The cards that pass the test under the key `wild`."""
    tables = deck.attributes or {}
    reader = reader.seeing(_terms_of(tables))
    if not isinstance(entry.value, str) or not (test := reader.term(entry)).kind.is_truth:
        hint = 'Write a test of its rank, suit or color, such as wild = "rank == 2".'
        raise GameError("wild must say of each card whether it is wild", hint, entry)
    return {
        card for card, is_wild in _of_each(deck, reader.function(entry, test.expr), tables).items() if is_wild
    }


def _with_wild_attribute(deck: Equipment) -> Equipment:
    """`deck` with `.wild`, unless the file has given its cards an attribute of its own by that name."""
    is_wild = Table({card: card in deck.wilds for card in deck.faces})
    attributes = dict(deck.attributes or {})
    attributes.setdefault("wild", is_wild)
    return replace(deck, attributes=attributes)


def _terms_of(attributes: Mapping[str, Table]) -> dict[str, Term]:
    """The names by which an expression under `[equipment]` reads a face's attributes."""
    return {name: Term(Name(name), kind_of_any(table.values())) for name, table in attributes.items()}


def _with_attributes(equipment: Equipment, keys: Iterable[str], entry: Entry, reader: Reader) -> Equipment:
    """`equipment` with the user's attributes, such as points.

    Each is worked out from those before it, and from `face` unless that is a card.
    """
    attributes = dict(equipment.attributes or {})
    tables = dict(attributes) or {_FACE: Table(zip(equipment.faces, equipment.faces, strict=True))}
    known = _terms_of(attributes) or {_FACE: Term(Name(_FACE), reader.scope.shared.kind_of_face(equipment))}
    for key in keys:
        if (name := script_name(entry / key)) in tables:
            raise GameError(
                f'a card already has "{key}"' if equipment.is_cards else f'"{key}" is the face itself',
                'Use another name, such as "points".',
                (entry / key).key,
            )
        attributes[name] = tables[name] = _derived(equipment, entry / key, tables, reader.seeing(known))
        known[name] = Term(Name(name), kind_of_any(tables[name].values()))
    return replace(equipment, attributes=attributes)


def _derived(equipment: Equipment, entry: Entry, tables: Mapping[str, Table], reader: Reader) -> Table:
    """One attribute of each face. `tables` has the same for each name that it may read."""
    attribute = expect(reader.term(entry), "an attribute", Shape.PLAIN, Shape.LIST)
    reader.scope.lint.allow(attribute.kind)
    reader.scope.lint.note_alternatives(attribute.kind)
    return _of_each(equipment, reader.function(entry, attribute.expr), tables)


def _of_each(equipment: Equipment, value_of: Compiled, tables: Mapping[str, Table]) -> Table:
    """The value for each face, of an expression that reads the names in `tables`."""
    values = {}
    for face in equipment.faces:
        try:
            values[face] = value_of({name: table[face] for name, table in tables.items()})
        except Fault as fault:
            shown = card_name(face) if equipment.is_cards else f"face {brief(face)}"
            fault.hint = f"It happens for the {shown}.\n{fault.hint}"
            raise
    return Table(values)
