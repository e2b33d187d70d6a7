"""A table with columns of tick boxes, in which an edit goes to all the selected rows."""

from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt, Signal
from PySide6.QtGui import QMouseEvent

from shm_gui.ui.widgets.table_view import Index, TableModel, TableView
from shm_gui.workflows.import_views import TICKED_COLUMNS

_Role = Qt.ItemDataRole
_DISPLAY, _EDIT, _CHECK = _Role.DisplayRole.value, _Role.EditRole.value, _Role.CheckStateRole.value
_TICKED = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsUserCheckable


class _TickModel(TableModel):
    def _is_ticked_column(self, index: Index) -> bool:
        return index.isValid() and self.table.columns[index.column()].title in TICKED_COLUMNS

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _TICKED if self._is_ticked_column(index) else super().flags(index)

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role in (_DISPLAY, _CHECK) and self._is_ticked_column(index):
            ticked = super().data(index, _EDIT) == "yes"
            state = Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked
            return state if role == _CHECK else None
        if role == _EDIT and self.table.rows[self.order[index.row()]][index.column()] is None:
            return ""
        return super().data(index, role)

    def setData(self, index: Index, value: Any, role: int = _EDIT) -> bool:
        if role == _CHECK:
            value = "yes" if Qt.CheckState(value) == Qt.CheckState.Checked else "no"
        return super().setData(index, value)


class EditableTable(TableView):
    edited = Signal(list, str, str)
    """The rows, the column's heading and the new text."""

    def __init__(self) -> None:
        super().__init__(many=True, model=_TickModel)
        # At once, unlike `cell_edited`, so that Import never overtakes the last edit.
        self._model.edited.connect(self._edited)
        self.view.viewport().installEventFilter(self)
        self.view.setTextElideMode(Qt.TextElideMode.ElideMiddle)

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        """A click among several selected rows edits them all, where Qt would drop the selection."""
        if not isinstance(event, QMouseEvent) or event.button() != Qt.MouseButton.LeftButton:
            return False
        index = self.view.indexAt(event.position().toPoint())
        flags = self._model.flags(index)
        if (
            event.modifiers()
            or len(self.selected_rows) < 2
            or not self.view.selectionModel().isSelected(index)
            or not flags & (Qt.ItemFlag.ItemIsEditable | Qt.ItemFlag.ItemIsUserCheckable)
        ):
            return False
        if event.type() == QEvent.Type.MouseButtonPress and flags == _TICKED:
            ticked = index.data(_EDIT) == "yes"
            self._model.setData(index, "no" if ticked else "yes")
        elif event.type() == QEvent.Type.MouseButtonDblClick and flags != _TICKED:
            self.view.edit(index)
        return True

    def _edited(self, row: int, column: int, text: str) -> None:
        rows = self.selected_rows if row in self.selected_rows else [row]
        self.edited.emit(rows, self.table.columns[column].title, text)
