"""Shows a `Table`. Every table sorts, copies and exports."""

from collections.abc import Iterable
from functools import partial
from itertools import groupby, pairwise
from textwrap import indent
from typing import Any

from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QSize,
    Qt,
    Signal,
)
from PySide6.QtGui import QGuiApplication, QKeySequence, QResizeEvent, QShowEvent
from PySide6.QtWidgets import QTableView, QWidget

from shm_gui.model.presentation import Cell, Column, Table, Tone
from shm_gui.model.wording import natural_key
from shm_gui.storage.table_export import clipboard_text, write_table
from shm_gui.ui.theme import current_theme
from shm_gui.ui.widgets.basics import column, label, tooltip
from shm_gui.ui.widgets.exporting import export

Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
# Looking these up on each of Qt's thousands of calls costs more than answering them.
_DISPLAY = Qt.ItemDataRole.DisplayRole.value
_EDIT = Qt.ItemDataRole.EditRole.value
_TIP = Qt.ItemDataRole.ToolTipRole.value
_ALIGNMENT = Qt.ItemDataRole.TextAlignmentRole.value
_BACKGROUND = Qt.ItemDataRole.BackgroundRole.value
_LEFT = (Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter).value
_RIGHT = (Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter).value
_FIXED = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_EDITABLE = _FIXED | Qt.ItemFlag.ItemIsEditable
_MEASURED_ROWS = 200
_WIDEST_COLUMN = 260


def _sort_key(cell: Cell) -> tuple[int, Any]:
    if cell is None:
        return 2, 0
    return (1, natural_key(cell)) if isinstance(cell, str) else (0, cell)


def _is_worded(table: Table, at: int) -> bool:
    """A column that is still empty holds words unless it has its own format for numbers."""
    cells = [row[at] for row in table.rows[:_MEASURED_ROWS] if row[at] is not None]
    if not cells:
        return table.columns[at].format == Column.format
    return any(isinstance(cell, str) for cell in cells)


class TableModel(QAbstractTableModel):
    edited = Signal(int, int, str)

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.table = Table("", (), ())
        self.order: list[int] = []
        self.worded: list[bool] = []
        self.indents: list[str] = []
        self._sorting = (-1, Qt.SortOrder.AscendingOrder)

    def show(self, table: Table) -> None:
        self.beginResetModel()
        self.table = table
        self.worded = [_is_worded(table, at) for at in range(len(table.columns))]
        # Words that follow numbers would otherwise touch them.
        self.indents = [
            "   " if worded and not before else ""
            for before, worded in pairwise([True, *self.worded])
        ]
        self.order = list(range(len(table.rows)))
        at, direction = self._sorting
        if 0 <= at < len(table.columns):
            descending = direction == Qt.SortOrder.DescendingOrder
            self.order.sort(key=lambda row: _sort_key(table.rows[row][at]), reverse=descending)
        self.endResetModel()

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        self._sorting = (column, order)
        self.show(self.table)

    def rowCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.order)

    def columnCount(self, parent: Index = _ROOT) -> int:
        return 0 if parent.isValid() else len(self.worded)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role in (_DISPLAY, _TIP, _EDIT):
            at = index.column()
            text = self.table.columns[at].text(self.table.rows[self.order[index.row()]][at])
            if role == _TIP:
                return tooltip(text) if len(text) > 20 else None
            return text if role == _EDIT else self.indents[at] + text
        if role == _ALIGNMENT:
            return _LEFT if self.worded[index.column()] else _RIGHT
        if role == _BACKGROUND and self.table.tones:
            tone = self.table.tones[self.order[index.row()]]
            return None if tone == Tone.PLAIN else current_theme().tint(tone)
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = index.isValid() and self.table.columns[index.column()].editable
        return _EDITABLE if editable else _FIXED

    def setData(self, index: Index, value: Any, role: int = _EDIT) -> bool:
        if value != self.data(index, _EDIT):
            self.edited.emit(self.order[index.row()], index.column(), str(value))
        return True

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if role in (_DISPLAY, _TIP, _ALIGNMENT) and orientation == Qt.Orientation.Horizontal:
            if role == _ALIGNMENT:
                return _LEFT if self.worded[section] else _RIGHT
            heading = self.table.columns[section]
            if role == _TIP:
                return tooltip(heading.tip)
            return indent(heading.title, self.indents[section])
        return None


class TableView(QWidget):
    """Rows are always numbered as in the `Table`, however the user has sorted them."""

    row_chosen = Signal(int)
    """By the mouse or the keyboard, never by `select_rows`."""
    row_activated = Signal(int)
    """By a click or Enter, even if it was chosen already."""
    selection_changed = Signal()
    cell_edited = Signal(int, int, str)
    """Row, column and what was typed. The owner checks it and shows a new table."""

    def __init__(self, *, many: bool = False, model: type[TableModel] = TableModel) -> None:
        super().__init__()
        self._model = model(self)
        self._model.edited.connect(self.cell_edited, Qt.ConnectionType.QueuedConnection)
        self._quiet = False
        self._selected: list[int] = []
        self._widths: list[int] = []
        self.note = label(wrap=True, muted=True)
        self.note.hide()
        view = self.view = QTableView()
        view.setModel(self._model)
        view.setShowGrid(False)
        view.setWordWrap(False)
        view.setAlternatingRowColors(True)
        view.setTabKeyNavigation(False)
        view.setSelectionBehavior(view.SelectionBehavior.SelectRows)
        mode = view.SelectionMode
        view.setSelectionMode(mode.ExtendedSelection if many else mode.SingleSelection)
        view.setHorizontalScrollMode(view.ScrollMode.ScrollPerPixel)
        view.verticalHeader().hide()
        view.verticalHeader().setMinimumSectionSize(1)
        view.verticalHeader().setDefaultSectionSize(view.fontMetrics().height() + 6)
        header = view.horizontalHeader()
        header.setHighlightSections(False)
        header.setStretchLastSection(True)
        header.setMinimumSectionSize(20)
        header.setSortIndicatorClearable(True)
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        view.setSortingEnabled(True)
        self._model.modelReset.connect(self._reselect)
        view.selectionModel().selectionChanged.connect(self._selection_changed)
        view.clicked.connect(self._activated)
        view.activated.connect(self._activated)
        view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        copy = view.addAction("Copy", QKeySequence(QKeySequence.StandardKey.Copy), self.copy)
        copy.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        view.addAction("Export as CSV…", self._export_csv)
        view.addAction("Export as a workbook…", self._export_workbook)
        self.setLayout(column((view, 1), self.note))

    @property
    def table(self) -> Table:
        return self._model.table

    @property
    def selected_rows(self) -> list[int]:
        return list(self._selected)

    def show_table(self, table: Table) -> None:
        """The selection is kept if the number of rows is."""
        if table == self.table:
            return
        if len(table.rows) != len(self.table.rows):
            self._selected = []
        scrolled = self.view.verticalScrollBar().value()
        self._model.show(table)
        self.view.setAccessibleName(table.title)
        self.note.setText(table.note)
        self.note.setVisible(bool(table.note))
        self._widths = []
        self._fit_columns()
        self.view.verticalScrollBar().setValue(scrolled)

    def select_rows(self, rows: Iterable[int]) -> None:
        if (wanted := sorted(rows)) != self._selected:
            self._selected = wanted
            self._reselect()

    def copy(self) -> None:
        """Several selected rows, or else the whole table, with the headings."""
        chosen = set(self._selected) if len(self._selected) > 1 else set(self._model.order)
        rows = [self.table.rows[row] for row in self._model.order if row in chosen]
        titles = [each.title.replace("\n", " ") for each in self.table.columns]
        QGuiApplication.clipboard().setText(clipboard_text([titles, *rows]))

    def sizeHint(self) -> QSize:
        return QSize(300, 150)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit_columns()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self._fit_columns()

    def _fit_columns(self) -> None:
        """Give each column what its text needs, and share out the rest."""
        if not self.isVisible():
            return
        if not self._widths:
            advance = self.view.fontMetrics().horizontalAdvance
            for at, heading in enumerate(self.table.columns):
                cells = {heading.text(row[at]) for row in self.table.rows[:_MEASURED_ROWS]}
                widest = max(map(advance, [*heading.title.split("\n"), *cells]))
                self._widths.append(
                    min(_WIDEST_COLUMN, widest + 12 + advance(self._model.indents[at]))
                )
        room = self.view.width() - self.view.verticalScrollBar().sizeHint().width() - 4
        spare = max(0, room - sum(self._widths)) // max(1, len(self._widths))
        for at, width in enumerate(self._widths):
            self.view.setColumnWidth(at, width + spare)

    def _reselect(self) -> None:
        wanted, selection = set(self._selected), QItemSelection()
        for chosen, run in groupby(enumerate(self._model.order), lambda pair: pair[1] in wanted):
            if chosen:
                places = [place for place, _ in run]
                selection.select(self._model.index(places[0], 0), self._model.index(places[-1], 0))
        flag, selections = QItemSelectionModel.SelectionFlag, self.view.selectionModel()
        self._quiet = True
        if selection.count():
            selections.setCurrentIndex(self._model.index(selection.at(0).top(), 0), flag.NoUpdate)
        selections.select(selection, flag.ClearAndSelect | flag.Rows)
        self._quiet = False

    def _selection_changed(self) -> None:
        if self._quiet:
            return
        ranges = self.view.selectionModel().selection()
        spans = (ranges.at(each) for each in range(ranges.count()))
        order = self._model.order
        self._selected = sorted(
            {row for each in spans for row in order[each.top() : each.bottom() + 1]}
        )
        self.selection_changed.emit()
        if len(self._selected) == 1:
            self.row_chosen.emit(self._selected[0])

    def _activated(self, index: QModelIndex) -> None:
        self.row_activated.emit(self._model.order[index.row()])

    def _export_csv(self) -> None:
        export(self, self.table.title, "CSV", "csv", partial(write_table, self.table))

    def _export_workbook(self) -> None:
        export(self, self.table.title, "Workbook", "xlsx", partial(write_table, self.table))
