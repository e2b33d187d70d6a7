"""Results as a user sees them, free of any toolkit.

A workflow describes each answer, table and figure once. The window, the commands, the exports
and the PDF report all draw from that description. All text here is plain text, never markup.
"""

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


@dataclass(frozen=True, eq=False)
class Section:
    """A chapter of the report. Its answers also go on page one."""

    title: str
    answers: tuple[Answer, ...] = ()
    parts: tuple[str | Table | Figure, ...] = ()
