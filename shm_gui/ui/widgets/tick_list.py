"""A list of names, each with a tick box."""

from collections.abc import Container, Sequence

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QListWidget

from shm_gui.ui.widgets.basics import tooltip


class TickList(QListWidget):
    def __init__(self, name: str, tip: str) -> None:
        super().__init__()
        self.names: list[str] = []
        self.setAccessibleName(name)
        self.setToolTip(tooltip(tip))
        self.setMinimumSize(60, 40)
        self.setUniformItemSizes(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    def show_names(self, names: Sequence[str], ticked: Container[str]) -> None:
        with QSignalBlocker(self):
            if list(names) != self.names:
                self.names = list(names)
                self.clear()
                self.addItems(self.names)
            for index, name in enumerate(names):
                state = Qt.CheckState.Checked if name in ticked else Qt.CheckState.Unchecked
                self.item(index).setCheckState(state)

    def with_tick(self, ticked: bool) -> tuple[str, ...]:
        return tuple(
            name
            for index, name in enumerate(self.names)
            if (self.item(index).checkState() == Qt.CheckState.Checked) == ticked
        )
