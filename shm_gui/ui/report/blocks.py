"""Strips of a page, and the way that they flow onto pages. Lengths are pixels of the page."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cache, partial

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QFont, QPainter, QTextLayout, QTextOption

from shm_gui.model.presentation import Answer, Tone
from shm_gui.ui.theme import LIGHT

GAP = 8
_ANSWER_INDENT = 12


@dataclass(frozen=True)
class Style:
    size: int
    bold: bool = False
    tone: Tone = Tone.PLAIN


TITLE = Style(22, bold=True)
CHAPTER = Style(18, bold=True)
HEADING = Style(14, bold=True)
CAPTION = Style(12, bold=True)
BODY = Style(12)
SMALL = Style(10, tone=Tone.MUTED)


@cache
def font(style: Style) -> QFont:
    made = QFont()
    made.setPixelSize(style.size)
    made.setBold(style.bold)
    # Hinted letters are spaced for a screen, and look uneven when printed.
    made.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    # A word with a ligature cannot be searched for in every viewer.
    made.setFeature(QFont.Tag("liga"), 0)
    return made


class Text:
    """Plain text, wrapped to a width. It ends after `most_lines`, so that it fits a page."""

    def __init__(
        self, text: str, style: Style, width: float, *, right: bool = False, most_lines: int = 40
    ) -> None:
        self._style = style
        self._layout = QTextLayout("\u2028".join(text.splitlines()), font(style))
        option = QTextOption(Qt.AlignmentFlag.AlignRight if right else Qt.AlignmentFlag.AlignLeft)
        option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self._layout.setTextOption(option)
        self.line_height = 1.35 * style.size
        self.line_count = 0
        self._layout.beginLayout()
        while self.line_count < most_lines and (line := self._layout.createLine()).isValid():
            line.setLineWidth(width)
            self.line_count += 1
        self._layout.endLayout()
        self.height = self.line_count * self.line_height

    def draw_line(self, number: int, painter: QPainter, x: float = 0, y: float = 0) -> None:
        painter.setPen(LIGHT.colour(self._style.tone))
        self._layout.lineAt(number).draw(painter, QPointF(x, y))

    def draw(self, painter: QPainter, x: float = 0, y: float = 0) -> None:
        for number in range(self.line_count):
            self.draw_line(number, painter, x, y + number * self.line_height)


@dataclass(frozen=True)
class Block:
    """A strip as wide as the page, which is never split. It paints from its top left corner."""

    height: float
    paint: Callable[[QPainter], object]
    space_above: float = 0
    keep_with_next: bool = False
    heading: "Block | None" = None
    """Repeated above it at the top of a page, as a table's headings are."""
    preparation: tuple[Callable[[], object], ...] = ()
    """The slow parts of painting, which are done first, each as a step of its own."""
    chapter: str = ""
    """The chapter that it opens."""


Page = list[tuple[float, Block]]


def paragraph(text: str, style: Style, width: float, space_above: float = GAP) -> list[Block]:
    """A block a line, so that it can run over any number of pages."""
    wrapped = Text(text, style, width, most_lines=len(text))
    return [
        Block(wrapped.line_height, partial(wrapped.draw_line, line), 0 if line else space_above)
        for line in range(wrapped.line_count)
    ]


def heading(text: str, style: Style, width: float) -> Block:
    wrapped = Text(text, style, width)
    return Block(wrapped.height, wrapped.draw, 1.2 * style.size, keep_with_next=True)


def answer_block(answer: Answer, width: float, headline: Style = CAPTION) -> Block:
    room = width - 2 * _ANSWER_INDENT
    tone = Tone.PLAIN if answer.tone == Tone.MUTED else answer.tone
    above = Text(answer.headline, replace(headline, tone=tone), room)
    below = Text(answer.detail, BODY, room, most_lines=40 if answer.detail else 0)
    height = above.height + below.height + GAP

    def paint(painter: QPainter) -> None:
        painter.fillRect(QRectF(0, 0, width, height), LIGHT.tint(answer.tone))
        painter.fillRect(QRectF(0, 0, 4, height), LIGHT.colour(answer.tone))
        above.draw(painter, _ANSWER_INDENT, GAP / 2)
        below.draw(painter, _ANSWER_INDENT, GAP / 2 + above.height)

    return Block(height, paint, GAP / 2)


def total_height(blocks: Iterable[Block]) -> float:
    return sum(block.space_above + block.height for block in blocks)


def _unbreakable(blocks: Iterable[Block]) -> Iterator[list[Block]]:
    group: list[Block] = []
    for block in blocks:
        group.append(block)
        if not block.keep_with_next:
            yield group
            group = []
    if group:
        yield group


def paginate(blocks: Iterable[Block], height: float) -> list[Page]:
    """Each page's blocks, with the distance of each from the top."""
    pages: list[Page] = [[]]
    y = 0.0
    for group in _unbreakable(blocks):
        if pages[-1] and y + total_height(group) > height:
            pages.append([])
            y = 0.0
            if group[0].heading:
                group.insert(0, group[0].heading)
        for block in group:
            y += block.space_above if pages[-1] else 0
            pages[-1].append((y, block))
            y += block.height
    return pages
