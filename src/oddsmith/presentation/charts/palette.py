"""Colours that colour-blind readers can tell apart: Okabe and Ito's, and the viridis ramp.

A description names a colour by one of the constants here, which is how it looks on white. A `Theme`
turns that into the colour to draw.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

BLUE, ORANGE, GREEN, VERMILION = "#0072b2", "#e69f00", "#009e73", "#d55e00"
PURPLE, SKY, YELLOW, BLACK = "#cc79a7", "#56b4e9", "#f0e442", "#000000"
GREY, INK, FAINT, WHITE = "#8c8c8c", "#222222", "#e4e4e4", "#ffffff"

COLOURS = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, BLACK)
"""For lines and bars. Yellow is too pale for a line."""
MOST_SERIES = 12
"""How many series can be told apart, by colour, dash and dot together."""
PALE = 0.2
"""The opacity of a band."""

Colour: TypeAlias = str | float
"""One of the constants above, or a place along the ramp from 0 to 1."""


@dataclass(frozen=True)
class Theme:
    """The colours for one background."""

    paper: str
    ink: str
    grid: str
    wall: str
    """The back and floor of a three-dimensional chart."""
    wall_grid: str
    strength: float
    """Multiplies the opacity of bands and faint lines, which fade sooner on a dark page."""
    ramp: Sequence[str]
    """For values from low to high. It only gets lighter."""
    swaps: Mapping[str, str] = field(default_factory=dict)

    def __call__(self, colour: Colour) -> str:
        if isinstance(colour, str):
            return self.swaps.get(colour, colour)
        along = min(max(colour, 0), 1) * (len(self.ramp) - 1)
        stop = min(int(along), len(self.ramp) - 2)
        ends = zip(_channels(self.ramp[stop]), _channels(self.ramp[stop + 1]), strict=True)
        return "#" + bytes(round(low + (high - low) * (along - stop)) for low, high in ends).hex()


LIGHT = Theme(
    paper=WHITE,
    ink=INK,
    grid=FAINT,
    wall="#fafafa",
    wall_grid="#c8c8c8",
    strength=1,
    ramp=(
        *("#440154", "#482475", "#414487", "#355f8d", "#2a788e", "#21918c"),
        *("#22a884", "#44bf70", "#7ad151", "#bddf26", "#fde725"),
    ),
)
DARK = Theme(
    paper="#1c1c1c",
    ink="#e6e6e6",
    grid="#383838",
    wall="#262626",
    wall_grid="#555555",
    strength=1.5,
    ramp=("#7c52c0", "#5873c8", "#3894be", "#2bb0a2", "#58c878", "#a8db45", "#fde725"),
    swaps={
        BLUE: "#2b7fd4",
        ORANGE: "#f0ad1e",
        GREEN: "#12a97e",
        VERMILION: "#e0620f",
        PURPLE: "#cf7fab",
        SKY: "#66c2f5",
        BLACK: "#ffffff",
        INK: "#e6e6e6",
    },
)
"""The same hues, lightened to stand out from a dark page."""


@dataclass(frozen=True)
class SeriesStyle:
    """How one series is told from the others."""

    colour: str
    dot: int = 0
    """Which shape its dots have, from 0 to `MOST_SERIES` - 1."""
    dashed: bool = False


def style(theme: Theme, position: int, colour: str | None) -> SeriesStyle:
    """The look of a panel's first, second... series. Dashes begin when the colours run out."""
    if colour:
        return SeriesStyle(theme(colour))
    return SeriesStyle(
        theme(COLOURS[position % len(COLOURS)]), position % MOST_SERIES, position >= len(COLOURS)
    )


def ink_on(colour: str) -> str:
    """Black or white, whichever has more contrast with `colour`."""
    red, green, blue = ((channel / 255) ** 2.2 for channel in _channels(colour))
    return BLACK if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.18 else WHITE


def see_through(colour: str, opacity: float) -> str:
    """A colour with an opacity, as CSS writes it."""
    red, green, blue = _channels(colour)
    return f"rgba({red},{green},{blue},{opacity})"


def _channels(colour: str) -> bytes:
    return bytes.fromhex(colour[1:])
