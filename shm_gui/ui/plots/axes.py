"""An axis that leaves room for its labels, and slants names that do not fit."""

import html
import math
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter

_SLANT_DEGREES = 30
_WIDEST_NAME = 110
Ticks = tuple[tuple[float, str], ...]


class Axis(pg.AxisItem):  # type: ignore[misc]
    def __init__(self, side: str, font: QFont) -> None:
        super().__init__(side, maxTickLength=4)
        self._metrics = QFontMetricsF(font)
        self._names: Ticks = ()
        self._slanted = False
        self._described: object = None
        self.enableAutoSIPrefix(False)
        self.setStyle(tickFont=font, maxTickLevel=1, maxTextLevel=1, hideOverlappingLabels=False)
        self.label.setFont(font)

    def describe(self, title: str, names: Ticks, text: QColor, line: QColor) -> None:
        if self._described == (described := (title, names, text.name(), line.name())):
            return
        self._described = described
        elide = Qt.TextElideMode.ElideMiddle
        self._names = tuple(
            (place, self._metrics.elidedText(name, elide, _WIDEST_NAME)) for place, name in names
        )
        self.setTicks([list(self._names)] if names else None)
        self.setPen(line)
        self.setTextPen(text)
        self.setLabel(html.escape(title), color=text.name())

    def make_room(self, length: float) -> None:
        """Size the axis for labels along `length` pixels. A fixed size keeps the plot still."""
        line = self._metrics.height()
        widest = max((self._metrics.horizontalAdvance(name) for _, name in self._names), default=0)
        if self.orientation == "bottom":
            self._slanted = (widest + 6) * len(self._names) > length
            self.setHeight(2 * line + 6 + (widest / 2 if self._slanted else 0))
        else:
            self.setWidth(line + 10 + (widest or self._metrics.horizontalAdvance("−0.005")))

    def logTickValues(
        self, minVal: float, maxVal: float, size: float, stdTicks: list[Any]
    ) -> list[tuple[float | None, list[float]]]:
        """1, 2 and 5 of each decade where they fit; otherwise decades, or plain even steps."""
        decades = range(math.floor(max(minVal, -300)), math.ceil(min(maxVal, 300)) + 1)
        per_decade = size / (maxVal - minVal) / (1.4 * self._metrics.height())
        factors = (1, 2, 5) if per_decade > 3.4 else (1,)
        every = math.ceil(1 / per_decade)
        places = [at + math.log10(each) for at in decades if at % every == 0 for each in factors]
        places = [place for place in places if minVal <= place <= maxVal]
        return [(1.0, places)] if len(places) > 1 else stdTicks[:1]

    def tickStrings(self, values: list[float], scale: float, spacing: float) -> list[str]:
        if self.logMode:
            return [f"{10**value:.3g}".replace("e-0", "e-").replace("e+0", "e") for value in values]
        plain = [f"{round(value / spacing) * spacing + 0:.10g}" for value in values]
        return [text.replace("e-0", "e-").replace("-", "−") for text in plain]

    def generateDrawSpecs(self, painter: QPainter) -> Any:
        specs = super().generateDrawSpecs(painter)
        # Slanted names are drawn by `drawPicture`, which knows where they fit.
        return (*specs[:2], []) if specs and self._slanted else specs

    def drawPicture(self, painter: QPainter, *specs: Any) -> None:
        super().drawPicture(painter, *specs)
        if not self._slanted:
            return
        painter.setClipping(False)
        (low, high), line, taken = self.range, self._metrics.height(), -1e9
        for place, name in self._names:
            x = (place - low) / (high - low) * self.size().width()
            if low <= place <= high and x - taken >= 1.7 * line:
                taken = x
                painter.save()
                painter.translate(QPointF(x, 8))
                painter.rotate(-_SLANT_DEGREES)
                box = QRectF(-2 * _WIDEST_NAME, -line / 2, 2 * _WIDEST_NAME, line)
                painter.drawText(box, Qt.AlignmentFlag.AlignRight, name)
                painter.restore()
