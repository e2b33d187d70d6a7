"""What the window offers while no campaign is open."""

from collections.abc import Mapping
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction, QShowEvent
from PySide6.QtWidgets import QCommandLinkButton, QListWidget, QListWidgetItem, QWidget

from shm_gui.ui.actions import DEMOS, action_label
from shm_gui.ui.preferences import recent_files
from shm_gui.ui.theme import SPACING
from shm_gui.ui.widgets.basics import column, label, row, tooltip

_COLUMN_WIDTH = 290
_STARTS = ("new", "open", "import", "import-folder")


class StartPage(QWidget):
    file_chosen = Signal(Path)

    def __init__(self, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self.buttons = {name: self._link(name, actions[name]) for name in (*_STARTS, *DEMOS)}
        self.recent = QListWidget()
        self.recent.setAccessibleName("Recent campaigns")
        self.recent.setSpacing(2)
        self.recent.setFixedWidth(_COLUMN_WIDTH)
        self.recent.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.recent.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.recent.itemClicked.connect(self._chosen)
        self.recent.itemActivated.connect(self._chosen)
        columns = row(
            column(label("Start", scale=1.2), *map(self.buttons.get, _STARTS), None),
            column(
                label("Try a demo (simulated data)", scale=1.2), *map(self.buttons.get, DEMOS), None
            ),
            column(label("Recent", scale=1.2), self.recent),
        )
        columns.setSpacing(4 * SPACING)
        page = column(
            label("Structural health monitoring", scale=2),
            label("Is it damaged, where, and how sure are we?", muted=True),
            label(),
            columns,
            label(),
            label("Or drop a campaign, oscilloscope files or a folder on this window.", muted=True),
        )
        self.setLayout(column(None, row(None, page, None), None, None))

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.recent.clear()
        for path in recent_files():
            item = QListWidgetItem(path.name, self.recent)
            item.setData(Qt.ItemDataRole.UserRole, str(path))
            item.setToolTip(tooltip(str(path)))
        if not self.recent.count():
            QListWidgetItem("None yet", self.recent).setFlags(Qt.ItemFlag.NoItemFlags)

    def _link(self, name: str, action: QAction) -> QCommandLinkButton:
        link = QCommandLinkButton(action_label(name), action.statusTip())
        link.setIcon(action.icon())
        link.setIconSize(QSize(26, 26))
        link.setFixedSize(_COLUMN_WIDTH, 4 * self.fontMetrics().height())
        link.clicked.connect(action.trigger)
        return link

    def _chosen(self, item: QListWidgetItem) -> None:
        if path := item.data(Qt.ItemDataRole.UserRole):
            self.file_chosen.emit(Path(path))
