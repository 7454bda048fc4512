"""What every result is made of: figures, and the reasons for those that are missing."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import Any, TypeAlias

from oddsmith.analysis.encoding import BESIDE, Json, as_float, note, put
from oddsmith.analysis.sheets import Grid, as_html
from oddsmith.analysis.wording import decimal, fraction
from oddsmith.model.values import Table
from oddsmith.probability.figures import Approximate, Irrational, Missing

Figure: TypeAlias = Fraction | Approximate | None
"""Exact, or within a bound, or None with the reason under `notes`."""

Computed: TypeAlias = float | Figure
"""A figure of many rounds. A float is right to nine digits."""

_FIGURES = (Fraction, Approximate, int, float, type(None))


@dataclass(frozen=True, kw_only=True)
class Record:
    notes: Mapping[str, str] = field(default_factory=dict, repr=False)
    """Why each figure that is None is missing. One inside a table goes by "table.key"."""

    def _rows(self, exact: bool) -> Json:
        """The JSON of those of its fields that write themselves."""
        return {}

    def _repr_html_(self) -> str:
        figures = {name: value for name, value in vars(self).items() if type(value) in _FIGURES}
        rows = [
            (name, decimal(x, digits=6), fraction(x) or self.notes.get(name, ""))
            for name, x in figures.items()
        ]
        return as_html([Grid([], rows, "<><")])


def settled(**figures: Any) -> dict[str, Any]:
    """The arguments for a `Record`, with each missing figure as None and its reason as a note."""
    for name, figure in figures.items():
        if isinstance(figure, Irrational):
            number, note = as_float(figure.value.numerator, figure.value.denominator)
            figures[name] = Missing(note) if note else number
    notes = {name: figure.reason for name, figure in figures.items() if isinstance(figure, Missing)}
    return figures | dict.fromkeys(notes) | {"notes": Table(notes)}


def merged(*arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Several sets of arguments for one `Record`, with all their notes."""
    notes = Table({name: why for each in arguments for name, why in each["notes"].items()})
    return {name: value for each in arguments for name, value in each.items()} | {"notes": notes}


def to_json(record: Record, exact: bool = False) -> Json:
    """Its public fields. `exact` is whether long rows should have their fractions."""
    return _object(_public(record), record.notes, record._rows(exact), exact)


def figures_json(record: Record, without: Collection[str]) -> Json:
    """Its public fields but these, which are not even read. Any that write themselves must be among them."""
    return _object(_public(record, without), record.notes, {}, exact=False)


def _public(record: Record, without: Collection[str] = ()) -> dict[str, Any]:
    names = (own.name for own in fields(record) if own.name != "notes" and not own.name.startswith("_"))
    return {name: getattr(record, name) for name in names if name not in without}


def _object(values: Mapping[str, Any], notes: Mapping[str, str], ready: Json, exact: bool) -> Json:
    made: Json = {}
    for name, value in values.items():
        if name in ready:
            made[name] = ready[name]
        elif isinstance(value, Record):
            made[name] = to_json(value, exact)
        elif isinstance(value, Table) and name != "value":
            inside = {key: why for key in value if (why := notes.get(f"{name}.{key}"))}
            made[name] = _object(value, inside, {}, exact)
        elif isinstance(value, tuple) and name != "value":
            made[name] = [to_json(item, exact) if isinstance(item, Record) else item for item in value]
        else:
            put(made, name, value)
        if name in notes:
            note(made, name, notes[name])
    # These read best after the figures that they are about.
    return made | {key: made.pop(key) for key in BESIDE if key in made and key not in values}
