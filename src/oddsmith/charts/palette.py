"""Colours that colour-blind readers can tell apart: Okabe and Ito's, and the viridis ramp."""

from dataclasses import dataclass

BLUE, ORANGE, GREEN, VERMILION = "#0072b2", "#e69f00", "#009e73", "#d55e00"
PURPLE, SKY, YELLOW, BLACK = "#cc79a7", "#56b4e9", "#f0e442", "#000000"
GREY, INK, FAINT, WHITE = "#8c8c8c", "#222222", "#e4e4e4", "#ffffff"

COLOURS = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, BLACK)
"""For lines and bars. Yellow is too pale for a line."""
MOST_SERIES = 12
"""How many series can be told apart, by colour, dash and dot together."""
PALE = 0.2
"""The opacity of a band."""

RAMP = (
    *("#440154", "#482475", "#414487", "#355f8d", "#2a788e", "#21918c"),
    *("#22a884", "#44bf70", "#7ad151", "#bddf26", "#fde725"),
)


@dataclass(frozen=True)
class Style:
    colour: str
    dot: int = 0
    """Which shape its dots have, from 0 to `MOST_SERIES` - 1."""
    dashed: bool = False


def style(position: int, colour: str | None) -> Style:
    """The look of a panel's first, second... series. Dashes begin when the colours run out."""
    if colour:
        return Style(colour)
    return Style(COLOURS[position % len(COLOURS)], position % MOST_SERIES, position >= len(COLOURS))


def ramp(share: float) -> str:
    """The colour this far along the ramp, from 0 to 1."""
    along = min(max(share, 0), 1) * (len(RAMP) - 1)
    stop = min(int(along), len(RAMP) - 2)
    ends = zip(_channels(RAMP[stop]), _channels(RAMP[stop + 1]), strict=True)
    return "#" + bytes(round(low + (high - low) * (along - stop)) for low, high in ends).hex()


def ink_on(colour: str) -> str:
    """Black or white, whichever has more contrast with `colour`."""
    red, green, blue = ((channel / 255) ** 2.2 for channel in _channels(colour))
    return BLACK if 0.2126 * red + 0.7152 * green + 0.0722 * blue > 0.18 else WHITE


def see_through(colour: str, opacity: float) -> str:
    red, green, blue = _channels(colour)
    return f"rgba({red},{green},{blue},{opacity})"


def _channels(colour: str) -> bytes:
    return bytes.fromhex(colour[1:])
