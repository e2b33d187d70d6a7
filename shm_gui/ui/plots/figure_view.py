"""A plot in the window: zoom, cursor read-out, clicks and export."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QEvent, QPointF, QSize, Qt, QTimer, Signal
from PySide6.QtGui import QKeySequence, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolButton, QWidget

from shm_gui.model.presentation import Figure
from shm_gui.storage.files import write_bytes
from shm_gui.storage.table_export import write_figure_data
from shm_gui.ui.plots.canvas import Canvas
from shm_gui.ui.plots.pictures import canvas_png, canvas_svg
from shm_gui.ui.theme import current_theme, icon
from shm_gui.ui.widgets.basics import column, label
from shm_gui.ui.widgets.exporting import export

_CLICK_RADIUS_PIXELS = 9
_BREATH_S = 0.002
_BUTTON_SIZE = 22
_ZOOM_STEP = 0.7
_PAN_STEP = 0.2


class FigureView(QWidget):
    """It draws only while visible, so a hidden tab costs nothing."""

    clicked = Signal(float, float)
    """A click that met no point, in the units of the axes."""
    point_clicked = Signal(int, int)
    """The index of a series that has markers or bars, and of its point."""

    _last_drawn = 0.0

    def __init__(self) -> None:
        super().__init__()
        self.figure: Figure | None = None
        self._canvas: Canvas | None = None
        self._waiting = False
        self._soon = QTimer(self, singleShot=True, interval=0)
        self._soon.timeout.connect(self._draw_in_turn)
        self.setLayout(column())
        self.setMinimumSize(140, 110)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    @property
    def canvas(self) -> Canvas:
        """Its `view_box` takes items of a panel's own, such as handles to drag."""
        if self._canvas is None:
            self._canvas = self._build()
        return self._canvas

    def show_figure(self, figure: Figure) -> None:
        self.figure = figure
        self.setAccessibleName(figure.title)
        self._waiting = True
        if not self.visibleRegion().isEmpty():
            self._soon.start()

    def draw_now(self) -> None:
        if self._waiting and self.figure:
            self._waiting = False
            self.canvas.draw(self.figure, current_theme())

    @property
    def busy(self) -> bool:
        """Whether it is about to draw."""
        return self._soon.isActive()

    def _draw_in_turn(self) -> None:
        """One figure for each turn of the event loop, so that several do not stall the window."""
        if time.perf_counter() - FigureView._last_drawn < _BREATH_S:
            self._soon.start()
        elif self._waiting:
            self.draw_now()
            FigureView._last_drawn = time.perf_counter()

    def sizeHint(self) -> QSize:
        return QSize(320, 220)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self._canvas:
            self._menu_button.move(self.width() - _BUTTON_SIZE - 1, 1)

    def paintEvent(self, _event: QPaintEvent) -> None:
        # Qt counts a dock behind another tab as visible, but never asks it to paint.
        if self._waiting:
            self._soon.start()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.figure:
            self.show_figure(self.figure)

    def leaveEvent(self, _event: QEvent) -> None:
        if self._canvas:
            self.read_out.hide()

    def _build(self) -> Canvas:
        canvas = Canvas(self)
        canvas.heading.reserved_width = _BUTTON_SIZE
        canvas.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        canvas.setAcceptDrops(False)
        # Qt then paints this widget too whenever the canvas comes into view.
        canvas.viewport().setAutoFillBackground(False)
        canvas.resize(self.size())
        layout = self.layout()
        assert layout is not None
        layout.addWidget(canvas)
        canvas.scene().sigMouseMoved.connect(self._hovered)
        canvas.scene().sigMouseClicked.connect(self._clicked)
        self.read_out = label()
        self.read_out.setParent(self)
        self.read_out.setAutoFillBackground(True)
        self.read_out.setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
        self.menu = QMenu(self)
        for text, keys, act in (
            ("Show everything", "Home", canvas.reset_view),
            ("Zoom in", "+", partial(_move, canvas, _ZOOM_STEP, 0)),
            ("Zoom out", "-", partial(_move, canvas, 1 / _ZOOM_STEP, 0)),
            ("Move left", "Left", partial(_move, canvas, 1, -_PAN_STEP)),
            ("Move right", "Right", partial(_move, canvas, 1, _PAN_STEP)),
            ("Export as PNG…", "", self._export_png),
            ("Export as SVG…", "", self._export_svg),
            ("Export data as CSV…", "", self._export_csv),
        ):
            action = self.menu.addAction(text, QKeySequence(keys), act)
            action.setShortcutContext(Qt.ShortcutContext.WidgetWithChildrenShortcut)
            self.addAction(action)
        self._menu_button = QToolButton(self, autoRaise=True)
        self._menu_button.setToolTip("Zoom and export")
        self._menu_button.setIcon(icon("dots-vertical"))
        self._menu_button.setGeometry(
            self.width() - _BUTTON_SIZE - 1, 1, _BUTTON_SIZE, _BUTTON_SIZE
        )
        self._menu_button.clicked.connect(self._open_menu)
        canvas.show()
        self._menu_button.show()
        return canvas

    def _open_menu(self) -> None:
        self.menu.popup(self._menu_button.mapToGlobal(self._menu_button.rect().bottomLeft()))

    def _in_axes(self, scene_point: QPointF) -> tuple[float, float] | None:
        box, figure = self.canvas.view_box, self.canvas.figure
        if figure is None or not box.sceneBoundingRect().contains(scene_point):
            return None
        point = box.mapSceneToView(scene_point)
        return point.x(), 10 ** min(point.y(), 300) if figure.log_y else point.y()

    def _hovered(self, scene_point: QPointF) -> None:
        place, figure = self._in_axes(scene_point), self.canvas.figure
        self.read_out.setVisible(place is not None)
        if place and figure:
            self.read_out.setText(f" {figure.read_out(*place)} ")
            self.read_out.adjustSize()
            corner = self.canvas.view_box.sceneBoundingRect().topRight().toPoint()
            self.read_out.move(max(0, corner.x() - self.read_out.width()), corner.y())

    def _clicked(self, event: Any) -> None:
        if event.button() == Qt.MouseButton.RightButton:
            self.menu.popup(event.screenPos().toPoint())
        elif event.double():
            self.canvas.reset_view()
        elif place := self._in_axes(event.scenePos()):
            if point := self._nearest_point(event.scenePos()):
                self.point_clicked.emit(*point)
            else:
                self.clicked.emit(*place)

    def _nearest_point(self, scene_point: QPointF) -> tuple[int, int] | None:
        canvas = self.canvas
        assert canvas.figure
        at = canvas.view_box.mapSceneToView(scene_point)
        pixel_width, pixel_height = canvas.view_box.viewPixelSize()
        nearest, least = None, float(_CLICK_RADIUS_PIXELS)
        for index, series in enumerate(canvas.figure.series):
            if series.style not in ("line", "dashed") and len(series.x):
                x, y = canvas.plotted(index)
                if series.style == "bars":
                    y = np.clip(at.y(), np.minimum(y, 0), np.maximum(y, 0))
                pixels = np.hypot((x - at.x()) / pixel_width, (y - at.y()) / pixel_height)
                point = int(np.nan_to_num(pixels, nan=np.inf).argmin())
                if pixels[point] <= least:
                    nearest, least = (index, point), float(pixels[point])
        return nearest

    def _export(self, kind: str, write: Callable[[Path], object]) -> None:
        export(self, self.figure.title if self.figure else "", kind, kind.lower(), write)

    def _export_png(self) -> None:
        self._export("PNG", partial(write_bytes, canvas_png(self.canvas)))

    def _export_svg(self) -> None:
        self._export("SVG", partial(write_bytes, canvas_svg(self.canvas)))

    def _export_csv(self) -> None:
        if self.figure:
            self._export("CSV", partial(write_figure_data, self.figure))


def _move(canvas: Canvas, scale: float, shift: float) -> None:
    low, high = canvas.view_box.viewRange()[0]
    canvas.zoomed = True
    canvas.view_box.scaleBy(x=scale, y=scale if canvas.figure and canvas.figure.to_scale else 1)
    canvas.view_box.translateBy(x=shift * (high - low))
