"""Results as a user sees them, free of any toolkit.

A workflow describes each answer, table and figure once. The window, the commands, the exports
and the PDF report all draw from that description. All text here is plain text, never markup.
"""

import math
from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from shm_gui.model.arrays import FloatArray


class Tone(StrEnum):
    """A meaning that the theme turns into a colour and an icon."""

    GOOD = "good"
    BAD = "bad"
    DOUBT = "doubt"
    PLAIN = "plain"
    MUTED = "muted"


Colour = int | Tone
"""A number picks from a palette that colour-blind readers can tell apart."""
Cell = str | int | float | None
Range = tuple[float, float]
Symbol = Literal["circle", "triangle", "square", "diamond", "plus", "cross", "star"]


@dataclass(frozen=True)
class Answer:
    """What was found, in words: a headline such as "Damaged", and the reason."""

    headline: str
    detail: str = ""
    tone: Tone = Tone.PLAIN


@dataclass(frozen=True)
class Column:
    title: str
    """With its unit, such as "Frequency (Hz)"."""
    format: str = ".4g"
    """The format specification for floats."""
    tip: str = ""
    editable: bool = False

    def text(self, cell: Cell) -> str:
        if cell is None:
            return "–"
        return format(cell, self.format) if isinstance(cell, float) else str(cell)


@dataclass(frozen=True)
class Table:
    """Rows of cells. A value that does not exist is None, never NaN."""

    title: str
    columns: tuple[Column, ...]
    rows: tuple[tuple[Cell, ...], ...]
    tones: tuple[Tone, ...] = ()
    """One a row, or none."""
    note: str = ""


@dataclass(frozen=True, eq=False)
class Series:
    """Points in the units of the axes. NaN breaks a line. No name means no legend entry."""

    name: str
    x: FloatArray
    y: FloatArray
    style: Literal["line", "dashed", "points", "line and points", "bars"] = "line"
    colour: Colour = 0
    symbol: Symbol = "circle"
    size: int = 7
    labels: tuple[str, ...] = ()
    """Text beside each point."""
    right_axis: bool = False


@dataclass(frozen=True)
class Guide:
    """A line across the figure, or a shaded band if it has an end."""

    name: str
    axis: Literal["x", "y"]
    value: float
    end: float | None = None
    colour: Colour = Tone.MUTED


@dataclass(frozen=True, eq=False)
class Image:
    """A map of shape (y, x), row 0 at the bottom. The ranges run to its pixels' outer edges."""

    label: str
    values: FloatArray
    x_range: Range
    y_range: Range
    levels: Range | None = None
    categories: tuple[str, ...] = ()
    """If given, the values are indices into these names."""
    tints: tuple[Colour, ...] = ()
    """If given, each category is a pale wash of its colour, as a background for points."""

    def at(self, x: float, y: float) -> float | None:
        place = []
        for value, (low, high), count in zip(
            (y, x), (self.y_range, self.x_range), self.values.shape, strict=True
        ):
            place.append(math.floor((value - low) / (high - low) * count))
            if not 0 <= place[-1] < count:
                return None
        found = float(self.values[place[0], place[1]])
        return found if math.isfinite(found) else None


@dataclass(frozen=True, eq=False)
class Figure:
    """One plot. Axis labels carry their units, such as "Time (µs)"."""

    title: str
    x_label: str
    y_label: str
    series: tuple[Series, ...] = ()
    guides: tuple[Guide, ...] = ()
    image: Image | None = None
    right_label: str = ""
    to_scale: bool = False
    log_y: bool = False
    x_range: Range | None = None
    y_range: Range | None = None
    x_ticks: tuple[tuple[float, str], ...] = ()
    y_ticks: tuple[tuple[float, str], ...] = ()

    def read_out(self, x: float, y: float) -> str:
        """What lies under the cursor, such as "12.5 µs, 0.31 V"."""
        parts = [_reading(x, self.x_label, self.x_ticks), _reading(y, self.y_label, self.y_ticks)]
        if self.image and (value := self.image.at(x, y)) is not None:
            names = self.image.categories
            parts.append(names[int(value)] if names else f"{self.image.label}: {value:.3g}")
        return ", ".join(parts)


def _reading(value: float, label: str, ticks: tuple[tuple[float, str], ...]) -> str:
    if ticks:
        return min(ticks, key=lambda tick: abs(tick[0] - value))[1]
    unit = label.rpartition("(")[2].rstrip(")") if label.endswith(")") else ""
    return f"{value:.5g} {unit}" if 0 < len(unit) <= 6 else f"{value:.5g}"


@dataclass(frozen=True, eq=False)
class Section:
    """A chapter of the report. Its answers also go on page one."""

    title: str
    answers: tuple[Answer, ...] = ()
    parts: tuple[str | Table | Figure, ...] = ()
