"""A plot's title and legend, drawn as plain text outside the data."""

from dataclasses import dataclass

import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QPen
from PySide6.QtWidgets import QGraphicsWidget, QStyleOptionGraphicsItem, QWidget

_SWATCH = 20
_GAP = 12
_MOST_ROWS = 3
_WIDEST_NAME = 240


@dataclass(frozen=True)
class Entry:
    name: str
    colour: QColor
    pen: QPen | None = None
    symbol: str | None = None
    """With neither pen nor symbol, the entry is a patch of colour."""


class Heading(QGraphicsWidget):
    """The title, then the entries, flowing into at most three rows."""

    def __init__(self) -> None:
        super().__init__()
        self.title = ""
        self.entries: list[Entry] = []
        self.text_colour = QColor()
        self.reserved_width = 0.0
        """At the end of the first row, for a button."""
        self._placed: list[tuple[QPointF, str, Entry | None]] = []

    def lay_out(self, width: float) -> None:
        metrics, bold = QFontMetricsF(self.font()), QFontMetricsF(self._bold())
        elide, line = Qt.TextElideMode.ElideMiddle, metrics.height() + 2
        title = bold.elidedText(self.title, elide, width - self.reserved_width)
        self._placed = [(QPointF(0, 0), title, None)]
        x, row = bold.horizontalAdvance(title) + 2 * _GAP if title else 0, 0
        for done, entry in enumerate(self.entries):
            name = metrics.elidedText(entry.name, elide, min(_WIDEST_NAME, width - _SWATCH - 4))
            needed = _SWATCH + 4 + metrics.horizontalAdvance(name)
            more = f"+{len(self.entries) - done} more"
            last_row = row == _MOST_ROWS - 1
            reserve = metrics.horizontalAdvance(more) + _GAP if last_row else 0
            if x + needed > width - (reserve if row else self.reserved_width):
                if last_row:
                    self._placed.append(
                        (QPointF(x, row * line), more, Entry("", QColor(0, 0, 0, 0)))
                    )
                    break
                x, row = 0, row + 1
            self._placed.append((QPointF(x, row * line), name, entry))
            x += needed + _GAP
        self.setMinimumHeight((row + 1) * line + 2)
        self.setMaximumHeight((row + 1) * line + 2)
        self.update()

    def paint(
        self, painter: QPainter, _option: QStyleOptionGraphicsItem, _widget: QWidget | None = None
    ) -> None:
        metrics = QFontMetricsF(self.font())
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for corner, text, entry in self._placed:
            indent = _SWATCH + 4 if entry and entry.name else 0
            painter.setFont(self.font() if entry else self._bold())
            painter.setPen(self.text_colour)
            painter.drawText(corner + QPointF(indent, metrics.ascent()), text)
            if entry and entry.name:
                painter.save()
                painter.translate(corner + QPointF(_SWATCH / 2, metrics.height() / 2))
                _draw_swatch(painter, entry)
                painter.restore()

    def _bold(self) -> QFont:
        font = self.font()
        font.setWeight(QFont.Weight.DemiBold)
        return font


def _draw_swatch(painter: QPainter, entry: Entry) -> None:
    if entry.pen:
        painter.setPen(entry.pen)
        painter.drawLine(QPointF(-_SWATCH / 2, 0), QPointF(_SWATCH / 2, 0))
    if entry.symbol:
        drawSymbol(painter, entry.symbol, 9, pg.mkPen(None), pg.mkBrush(entry.colour))
    elif not entry.pen:
        painter.fillRect(QRectF(-7, -5, 14, 10), entry.colour)
