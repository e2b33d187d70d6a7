"""Draws a `Figure`, for the window and for the report."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QFont, QPainter, QResizeEvent
from PySide6.QtWidgets import QWidget

from shm_gui.model.arrays import FloatArray
from shm_gui.model.presentation import Figure, Guide, Image, Range, Series, Tone
from shm_gui.ui.plots.axes import Axis
from shm_gui.ui.plots.detail import Detail, bounds, prepare
from shm_gui.ui.plots.legend import Entry, Heading
from shm_gui.ui.theme import Theme

_SYMBOLS = {
    "circle": "o",
    "triangle": "t1",
    "square": "s",
    "diamond": "d",
    "plus": "+",
    "cross": "x",
    "star": "star",
}
# Wide, smooth pens are a hundred times slower, so only light figures get them.
_MOST_SMOOTH_POINTS = 2500
_MARGIN = 6
_COLOUR_MAP = "viridis"


def _union(ranges: Iterable[Range | None], padding: float) -> Range:
    known = [each for each in ranges if each] or [(0.0, 1.0)]
    low, high = min(each[0] for each in known), max(each[1] for each in known)
    margin = padding * (high - low) if high - low > 1e-12 * abs(high) else abs(high) * 0.1 or 1.0
    return low - margin, high + margin


class _ViewBox(pg.ViewBox):  # type: ignore[misc]
    wheel_axis: int | None = None
    """The axis that the wheel zooms over the data; None is both. Over an axis, it zooms that."""

    def wheelEvent(self, event: Any, axis: int | None = None) -> None:
        super().wheelEvent(event, self.wheel_axis if axis is None else axis)


class Canvas(pg.GraphicsLayoutWidget):  # type: ignore[misc]
    def __init__(self, parent: QWidget | None = None) -> None:
        self.figure: Figure | None = None
        super().__init__(parent)
        font = QFont(self.font())
        font.setPointSizeF(font.pointSizeF() * 0.92)
        self._font = font
        self.heading = Heading()
        self.heading.setFont(font)
        self.view_box = _ViewBox(enableMenu=False)
        self.view_box.disableAutoRange()
        self._axes = {side: Axis(side, font) for side in ("left", "bottom", "right")}
        self._axes["left"].linkToView(self.view_box)
        self._axes["bottom"].linkToView(self.view_box)
        self._colour_bar = pg.ViewBox(enableMouse=False, enableMenu=False, defaultPadding=0)
        self._colour_strip = pg.ImageItem(np.linspace(0, 1, 256)[None, :], levels=(0, 1))
        self._colour_bar.addItem(self._colour_strip)
        grid = self.ci.layout
        grid.setContentsMargins(_MARGIN, _MARGIN // 2, 2 * _MARGIN, _MARGIN // 2)
        grid.setSpacing(0)
        grid.addItem(self.heading, 0, 0, 1, 5)
        grid.addItem(self._axes["left"], 1, 0)
        grid.addItem(self.view_box, 1, 1)
        grid.addItem(self._colour_bar, 1, 3)
        grid.addItem(self._axes["right"], 1, 4)
        grid.addItem(self._axes["bottom"], 2, 1)
        grid.setColumnStretchFactor(1, 100)
        # Items are reused from figure to figure: destroying them is slow and invites crashes.
        self._pool: dict[str, list[Any]] = defaultdict(list)
        self._used: dict[str, int] = defaultdict(int)
        self._details: list[Detail] = []
        self._lines: list[tuple[Any, Series, Detail]] = []
        self._home: tuple[Range, Range] = ((0, 1), (0, 1))
        self._right_scale, self._right_offset = 1.0, 0.0
        self.zoomed = False
        self.view_box.sigRangeChangedManually.connect(self._note_zoom)
        self.view_box.sigXRangeChanged.connect(self._fill_lines)
        self.view_box.sigYRangeChanged.connect(self._follow_right_axis)
        self.view_box.sigResized.connect(self._resized)

    def draw(self, figure: Figure, theme: Theme) -> None:
        """The user's zoom is kept while the axes mean the same."""
        old, self.figure, self._theme = self.figure, figure, theme
        if old is None or old.x_label != figure.x_label:
            self.zoomed = False
        self._details, self._lines = prepare(figure), []
        self._used.clear()
        self._find_home(figure)
        self.setBackground(theme.paper)
        self.heading.title, self.heading.entries = figure.title, []
        self.heading.text_colour = theme.colour(Tone.PLAIN)
        if figure.image:
            self._draw_image(figure.image)
        lines = [each for each in figure.series if each.style not in ("points", "bars")]
        smooth = sum(len(series.x) for series in lines) <= _MOST_SMOOTH_POINTS
        for order, (series, detail) in enumerate(zip(figure.series, self._details, strict=True)):
            self._draw_series(series, detail, order, smooth)
        for guide in figure.guides:
            self._draw_guide(guide, figure)
        for kind, items in self._pool.items():
            for item in items[self._used[kind] :]:
                item.hide()
        self._describe_axes(figure)
        self.view_box.setAspectLocked(figure.to_scale)
        self.view_box.wheel_axis = None if figure.to_scale or figure.image else 0
        if not self.zoomed:
            self.reset_view()
        elif old and old.y_label != figure.y_label:
            self.view_box.setYRange(*self._home[1], padding=0)
        self._fill_lines()
        self._follow_right_axis()
        self._lay_out()

    def reset_view(self) -> None:
        self.zoomed = False
        self.view_box.setRange(xRange=self._home[0], yRange=self._home[1], padding=0)

    def plotted(self, index: int) -> tuple[FloatArray, FloatArray]:
        """A series' points in the coordinates of the view box."""
        assert self.figure
        detail = self._details[index]
        return detail.x, self._on_left_axis(self.figure.series[index], detail.y)

    def paint_into(self, painter: QPainter, target: QRectF) -> None:
        self.ci.layout.activate()
        painter.fillRect(target, QColor(self._theme.paper))
        self.scene().prepareForPaint()
        self.scene().render(painter, target, QRectF(self.ci.geometry()))

    def resizeEvent(self, event: QResizeEvent | None) -> None:
        super().resizeEvent(event)
        if self.figure:
            self._lay_out()

    def _lay_out(self) -> None:
        width = self.ci.geometry().width()
        self.heading.lay_out(width - 3 * _MARGIN)
        for axis in self._axes.values():
            axis.make_room(width - 80)

    def _item(self, kind: str, make: Callable[[], Any], height: float) -> Any:
        if self._used[kind] == len(self._pool[kind]):
            self._pool[kind].append(make())
            self.view_box.addItem(self._pool[kind][-1], ignoreBounds=True)
        item = self._pool[kind][self._used[kind]]
        self._used[kind] += 1
        item.setZValue(height)
        item.show()
        return item

    def _find_home(self, figure: Figure) -> None:
        pairs = list(zip(figure.series, self._details, strict=True))
        x = [detail.x_range for _, detail in pairs]
        y = [detail.y_range for series, detail in pairs if not series.right_axis]
        for series, detail in pairs:
            if series.style == "bars" and detail.x_range:
                half = _bar_pitch(detail.x) / 2
                x.append((detail.x_range[0] - half, detail.x_range[1] + half))
                y.append((0, 0))
        for guide in figure.guides:
            (x if guide.axis == "x" else y).append(bounds(np.array(_guide_span(guide, figure))))
        if figure.image:
            x.append(figure.image.x_range)
            y.append(figure.image.y_range)
        y_range = figure.y_range
        if y_range and figure.log_y:
            y_range = (math.log10(y_range[0]), math.log10(y_range[1]))
        self._home = (
            figure.x_range or _union(x, 0 if figure.image else 0.02),
            y_range or _union(y, 0 if figure.image else 0.06),
        )
        right = _union((detail.y_range for series, detail in pairs if series.right_axis), 0.1)
        low, high = self._home[1]
        self._right_scale = (high - low) / (right[1] - right[0])
        self._right_offset = low - right[0] * self._right_scale

    def _on_left_axis(self, series: Series, y: FloatArray) -> FloatArray:
        return y * self._right_scale + self._right_offset if series.right_axis else y

    def _draw_series(self, series: Series, detail: Detail, order: int, smooth: bool) -> None:
        colour, pen, symbol = self._theme.colour(series.colour), None, None
        if series.style in ("line", "dashed", "line and points"):
            pen = pg.mkPen(colour, width=1.6 if smooth else 1)
            if series.style == "dashed":
                pen.setStyle(Qt.PenStyle.DashLine)
            curve = self._item("curve", pg.PlotCurveItem, order)
            y = self._on_left_axis(series, detail.y[: 0 if detail.reducible else None])
            curve.setData(detail.x[: len(y)], y, pen=pen, antialias=smooth, connect="finite")
            if detail.reducible:
                self._lines.append((curve, series, detail))
        if series.style in ("points", "line and points", "bars") or series.labels:
            finite = np.isfinite(detail.x) & np.isfinite(detail.y)
            x, y = detail.x[finite], self._on_left_axis(series, detail.y[finite])
        if series.style in ("points", "line and points"):
            symbol = _SYMBOLS[series.symbol]
            image = self.figure.image if self.figure else None
            # On a map, an outline keeps a marker visible over any colour.
            outline = pg.mkPen("w" if colour.lightness() < 170 else "k")
            self._item("points", pg.ScatterPlotItem, order + 0.5).setData(
                x,
                y,
                symbol=symbol,
                size=series.size,
                brush=pg.mkBrush(colour),
                pen=outline if image and not image.tints else pg.mkPen(None),
                antialias=True,
            )
        if series.style == "bars":
            colour.setAlpha(120)
            if len(x):
                bars = self._item("bars", lambda: pg.BarGraphItem(x=[0], height=1, width=1), order)
                width = 0.9 * _bar_pitch(x)
                bars.setOpts(x=x, height=y, width=width, brush=colour, pen=pg.mkPen(None))
        if series.labels:
            texts = [text for text, shown in zip(series.labels, finite, strict=True) if shown]
            for text, *place in zip(texts, x.tolist(), y.tolist(), strict=True):
                self._draw_text(text, place)
        self._list(Entry(series.name, colour, pen, symbol))

    def _draw_text(self, text: str, place: list[float]) -> None:
        item = self._item("text", lambda: pg.TextItem(anchor=(0.5, 1.25)), 1000)
        backing = QColor(self._theme.paper)
        backing.setAlpha(170)
        item.fill = pg.mkBrush(backing)
        item.textItem.document().setDocumentMargin(1)
        item.setFont(self._font)
        item.setText(text, self._theme.text)
        item.setPos(*place)

    def _draw_guide(self, guide: Guide, figure: Figure) -> None:
        colour, span = self._theme.colour(guide.colour), _guide_span(guide, figure)
        if not np.isfinite(span).all():
            return
        if guide.end is None:
            pen = pg.mkPen(colour, width=1, style=Qt.PenStyle.DashLine)
            line = self._item("guide", pg.InfiniteLine, 500)
            line.setAngle(90 if guide.axis == "x" else 0)
            line.setPen(pen)
            line.setValue(span[0])
            self._list(Entry(guide.name, colour, pen))
            return
        colour.setAlpha(45)
        side = "vertical" if guide.axis == "x" else "horizontal"
        band = self._item(
            side,
            lambda: pg.LinearRegionItem(orientation=side, movable=False, pen=pg.mkPen(None)),
            -1,
        )
        band.setBrush(colour)
        band.setRegion(span)
        self._list(Entry(guide.name, colour))

    def _draw_image(self, image: Image) -> None:
        if image.categories:
            # Spread over the same uniform map, categories differ in lightness as well as hue.
            count = len(image.categories)
            table = pg.colormap.get(_COLOUR_MAP).getLookupTable(0.1, 0.95, max(2, count))[:count]
            if image.tints:
                table = np.array(
                    [self._theme.colour(each).getRgb() for each in image.tints], np.uint8
                )
                table[:, 3] = 55
            self._levels: Range = (-0.5, count - 0.5)
            for name, colour in zip(image.categories, table.tolist(), strict=True):
                self._list(Entry(name, QColor(*colour)))
        else:
            table = pg.colormap.get(_COLOUR_MAP).getLookupTable(nPts=256)
            self._levels = _union([image.levels or bounds(image.values)], 0)
            self._colour_strip.setLookupTable(table)
        item = self._item("image", lambda: pg.ImageItem(axisOrder="row-major"), -2)
        item.setImage(image.values.astype(np.float32), levels=self._levels, lut=table)
        (left, right), (bottom, top) = image.x_range, image.y_range
        item.setRect(QRectF(left, bottom, right - left, top - bottom))

    def _list(self, entry: Entry) -> None:
        if entry.name and all(each.name != entry.name for each in self.heading.entries):
            self.heading.entries.append(entry)

    def _describe_axes(self, figure: Figure) -> None:
        text, line = self._theme.colour(Tone.PLAIN), self._theme.colour(Tone.MUTED)
        bar = figure.image if figure.image and not figure.image.categories else None
        self._axes["bottom"].describe(figure.x_label, figure.x_ticks, text, line)
        self._axes["left"].describe(figure.y_label, figure.y_ticks, text, line)
        self._axes["right"].describe(bar.label if bar else figure.right_label, (), text, line)
        if self._axes["left"].logMode != figure.log_y:
            self._axes["left"].setLogMode(figure.log_y)
        self._axes["right"].setVisible(bool(bar or figure.right_label))
        self._colour_bar.setVisible(bool(bar))
        self._colour_bar.setFixedWidth(12 if bar else 0)
        self.ci.layout.setColumnFixedWidth(2, _MARGIN if bar else 0)

    def _follow_right_axis(self) -> None:
        if self.figure and self.figure.image:
            self._axes["right"].setRange(*self._levels)
        else:
            ends = self.view_box.viewRange()[1]
            self._axes["right"].setRange(
                *((y - self._right_offset) / self._right_scale for y in ends)
            )

    def _fill_lines(self) -> None:
        pixels = int(self.view_box.width() * self.devicePixelRatioF())
        for curve, series, detail in self._lines:
            x, y = detail.visible(self.view_box.viewRange()[0], max(pixels, 300))
            curve.setData(x, self._on_left_axis(series, y), connect="finite")

    def _resized(self) -> None:
        if self.figure and self.figure.to_scale and not self.zoomed:
            self.reset_view()
        self._fill_lines()

    def _note_zoom(self) -> None:
        self.zoomed = True


def _bar_pitch(x: FloatArray) -> float:
    steps = np.diff(np.unique(x))
    return float(steps.min()) if len(steps) else 1.0


def _guide_span(guide: Guide, figure: Figure) -> list[float]:
    span = [guide.value] if guide.end is None else [guide.value, guide.end]
    if figure.log_y and guide.axis == "y":
        return [math.log10(value) if value > 0 else math.nan for value in span]
    return span
