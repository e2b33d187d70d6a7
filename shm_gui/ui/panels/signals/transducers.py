"""Two ways to place transducers: by dragging them on the plate, and in a table."""

import re
from typing import Any

import pyqtgraph as pg
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QGuiApplication, QKeySequence
from PySide6.QtWidgets import QWidget

from shm_gui.model.errors import InputError
from shm_gui.model.geometry import Point, Setup, transducer_name
from shm_gui.ui.plots.figure_view import FigureView
from shm_gui.ui.theme import current_theme
from shm_gui.ui.widgets.basics import button, column, row
from shm_gui.ui.widgets.settings_form import parse_number
from shm_gui.ui.widgets.table_view import TableView
from shm_gui.workflows.plate_setup import (
    dropped_position,
    free_position,
    plate_figure,
    ring_of_transducers,
    transducer_table,
)

_HANDLE_PIXELS = 13
_ABOVE_THE_FIGURE = 2000
_USUAL_COUNT = 4


def _moved(setup: Setup, index: int, point: Point) -> tuple[str, list[Point]]:
    points = list(setup.transducer_xy_m)
    points[index] = point
    return f"move {transducer_name(index)}", points


class PlateDrawing(FigureView):
    placed = Signal(str, object)
    """What was done, in words that complete "Undo …", and every transducer's new position."""

    def __init__(self) -> None:
        super().__init__()
        self.editable = True
        self.handles: list[Any] = []
        self._setup: Setup | None = None

    def show_setup(self, setup: Setup) -> None:
        self._setup = setup
        if not setup.plate_size_m and not setup.transducer_xy_m:
            title = "Enter the plate's width and height"
        elif not setup.transducer_xy_m:
            title = "Now add the transducers"
        else:
            title = "Drag a transducer to move it" if self.editable else "Plate"
        self.show_figure(plate_figure(setup, title))

    def draw_now(self) -> None:
        super().draw_now()
        points = self._setup.transducer_xy_m if self._setup and self.editable else ()
        while len(self.handles) < len(points):
            handle = pg.TargetItem(size=_HANDLE_PIXELS, symbol="o")
            handle.setZValue(_ABOVE_THE_FIGURE)
            handle.setCursor(Qt.CursorShape.OpenHandCursor)
            handle.sigPositionChangeFinished.connect(self._dropped)
            self.canvas.view_box.addItem(handle, ignoreBounds=True)
            self.handles.append(handle)
        colour = current_theme().colour(0)
        for index, handle in enumerate(self.handles):
            handle.setVisible(index < len(points))
            handle.setPen(colour)
            handle.setHoverPen(colour, width=3)
            handle.setBrush(None)
            if index < len(points) and not handle.moving:
                handle.setPos(points[index][0] * 1e3, points[index][1] * 1e3)

    def _dropped(self, handle: Any) -> None:
        assert self._setup
        point = dropped_position(self._setup, *handle.pos())
        self.placed.emit(*_moved(self._setup, self.handles.index(handle), point))


class TransducerList(QWidget):
    placed = Signal(str, object)
    refused = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.editable = True
        self._setup = Setup()
        self.table = TableView()
        self.add = button("Add", self._add, tip="Add a transducer")
        self.remove = button(
            "Remove", self._remove, tip="Remove the last transducer; the others keep their numbers"
        )
        self.spread = button(
            "Spread",
            self._spread,
            tip="Place the transducers evenly round the plate, or four if there are none",
        )
        self.paste = button(
            "Paste",
            self._paste,
            tip="Replace all positions by rows of x and y in mm, copied from a spreadsheet",
        )
        shortcut = self.table.view.addAction(
            "Paste positions", QKeySequence(QKeySequence.StandardKey.Paste), self.paste.click
        )
        shortcut.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        buttons = (self.add, self.remove, self.spread, self.paste)
        for each in buttons:
            each.setMinimumWidth(each.fontMetrics().horizontalAdvance(each.text()) + 16)
        self.setLayout(column((self.table, 1), row(*buttons)))
        self.table.cell_edited.connect(self._cell_edited)

    def show_setup(self, setup: Setup) -> None:
        self._setup = setup
        self.table.show_table(transducer_table(setup, editable=self.editable))
        self.add.setEnabled(self.editable)
        self.paste.setEnabled(self.editable)
        self.remove.setEnabled(self.editable and bool(setup.transducer_xy_m))
        self.spread.setEnabled(self.editable and setup.plate_size_m is not None)

    def _add(self) -> None:
        points = [*self._setup.transducer_xy_m, free_position(self._setup)]
        self.placed.emit("add a transducer", points)

    def _remove(self) -> None:
        self.placed.emit("remove a transducer", self._setup.transducer_xy_m[:-1])

    def _spread(self) -> None:
        assert self._setup.plate_size_m
        count = len(self._setup.transducer_xy_m) or _USUAL_COUNT
        self.placed.emit(
            "spread the transducers", ring_of_transducers(self._setup.plate_size_m, count)
        )

    def _cell_edited(self, index: int, at: int, text: str) -> None:
        try:
            value_m = parse_number(text, "A position") / 1e3
        except InputError as error:
            self.refused.emit(str(error))
            return
        x_m, y_m = self._setup.transducer_xy_m[index]
        self.placed.emit(*_moved(self._setup, index, (value_m, y_m) if at == 1 else (x_m, value_m)))

    def _paste(self) -> None:
        try:
            self.placed.emit("paste positions", _positions(QGuiApplication.clipboard().text()))
        except InputError as error:
            self.refused.emit(str(error))


def _positions(text: str) -> list[Point]:
    """The last two cells of each row as x and y in mm. A row of headings may come first."""
    rows = [line.split() for line in text.splitlines() if line.strip()]
    if rows and not re.search(r"\d", rows[0][-1]):
        del rows[0]
    if not rows or any(len(cells) < 2 for cells in rows):
        raise InputError("Copy two columns, x and y in mm, with a row for each transducer.")
    return [
        (parse_number(x, "A position") / 1e3, parse_number(y, "A position") / 1e3)
        for *_, x, y in rows
    ]
