"""Figures as blocks of a page, drawn as vectors by the window's own canvas."""

from collections.abc import Iterator, Sequence
from functools import partial

import pyqtgraph as pg
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QPainter, QPicture
from PySide6.QtWidgets import QWidget

from shm_gui.model.presentation import Figure
from shm_gui.ui.plots.canvas import Canvas
from shm_gui.ui.report.blocks import GAP, Block
from shm_gui.ui.theme import LIGHT

_HEIGHT = 0.4
_MAP_HEIGHT = 0.6
"""As shares of the page's width."""
_FONT_POINTS = 8


class Plotter:
    """Two canvases serve every figure, since making one is slow."""

    def __init__(self) -> None:
        self._stage = QWidget()
        self._stage.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
        self._stage.setUpdatesEnabled(False)
        font = self._stage.font()
        font.setPointSize(_FONT_POINTS)
        self._stage.setFont(font)
        self._stage.show()
        self._canvases: dict[int, Canvas] = {}
        self.dots_per_inch = self._stage.logicalDpiX()

    def close(self) -> None:
        self._stage.hide()
        self._stage.deleteLater()

    def blocks(self, figures: Sequence[Figure], width: int) -> Iterator[Block]:
        """A run of figures that have the same axes. Several stand two abreast."""
        height = round(width * (_MAP_HEIGHT if figures[0].to_scale else _HEIGHT))
        if len(figures) == 1:
            yield self.block(figures, width, height)
        else:
            for start in range(0, len(figures), 2):
                yield self.block(figures[start : start + 2], width // 2, round(width * _HEIGHT))

    def block(self, figures: Sequence[Figure], width: int, height: int) -> Block:
        """One or two figures side by side, each of this size."""

        def paint(painter: QPainter) -> None:
            for place in range(len(figures)):
                self._canvases[place].paint_into(painter, QRectF(place * width, 0, width, height))

        steps = tuple(
            step
            for place, figure in enumerate(figures)
            for step in (
                partial(self._size, place, width, height),
                partial(self._plot, place, figure),
            )
        )
        return Block(height, paint, 2 * GAP, preparation=steps)

    def _size(self, place: int, width: int, height: int) -> None:
        if place not in self._canvases:
            self._canvases[place] = Canvas(self._stage)
            self._canvases[place].show()
        self._canvases[place].resize(width, height)

    def _plot(self, place: int, figure: Figure) -> None:
        canvas = self._canvases[place]
        canvas.draw(figure, LIGHT)
        for item in canvas.view_box.allChildren():
            if isinstance(item, pg.ScatterPlotItem):
                # Markers are otherwise copied from a bitmap made for the screen.
                item.setExportMode(True, {"antialias": True})
            elif isinstance(item, pg.TextItem):
                # A label finds its scale only when it is first painted, too late for that picture.
                scrap = QPicture()
                with QPainter(scrap) as painter:
                    item.paint(painter)
