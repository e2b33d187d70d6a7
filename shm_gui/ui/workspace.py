"""A workspace: an arrangement of docks that the user may change and reset."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from PySide6.QtCore import QByteArray, QSize, Qt, QTimer
from PySide6.QtGui import QGuiApplication, QShowEvent
from PySide6.QtWidgets import QDockWidget, QMainWindow, QTabBar, QTabWidget, QWidget

from shm_gui.ui.document import Document
from shm_gui.ui.widgets.panel import Panel

_GRIP_HEIGHT = 5


@dataclass(frozen=True)
class Split:
    orientation: Qt.Orientation
    parts: tuple[tuple[int, "Arrangement"], ...]


Arrangement = Panel | list[Panel] | Split
"""A panel, panels as tabs, or a split."""


def side_by_side(*parts: tuple[int, Arrangement]) -> Split:
    """Parts from left to right, each with its share of the width."""
    return Split(Qt.Orientation.Horizontal, parts)


def stacked(*parts: tuple[int, Arrangement]) -> Split:
    """Parts from top to bottom, each with its share of the height."""
    return Split(Qt.Orientation.Vertical, parts)


def _panels(arrangement: Arrangement) -> Iterator[Panel]:
    if isinstance(arrangement, Split):
        for _, part in arrangement.parts:
            yield from _panels(part)
    else:
        yield from arrangement if isinstance(arrangement, list) else [arrangement]


class _Grip(QWidget):
    """Stands in for the title of a dock whose tab already names it, and can still be dragged."""

    def __init__(self, dock: QDockWidget) -> None:
        super().__init__(dock)
        self.setFixedHeight(_GRIP_HEIGHT)
        self.setCursor(Qt.CursorShape.SizeAllCursor)
        self.setToolTip("Drag to move this panel")

    def sizeHint(self) -> QSize:
        return QSize(0, _GRIP_HEIGHT)


class Workspace(QMainWindow):
    """Made when first opened, for one campaign, and destroyed with it.

    A subclass builds its panels and then calls `arrange`.
    """

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.document = document
        self.docks: dict[str, QDockWidget] = {}
        self.remembered_layout = QByteArray()
        self._arrangement: Arrangement = []
        self._laid_out = False
        self._in_front: list[str] = []
        self.setWindowFlags(Qt.WindowType.Widget)
        self.setDockOptions(self.DockOption.AllowNestedDocks | self.DockOption.AllowTabbedDocks)
        self.setTabPosition(Qt.DockWidgetArea.AllDockWidgetAreas, QTabWidget.TabPosition.North)
        self.setDocumentMode(True)
        self._titles = QTimer(self, singleShot=True, interval=0)
        self._titles.timeout.connect(self._update_titles)

    def arrange(self, arrangement: Arrangement, header: QWidget | None = None) -> None:
        """`header` stays above the docks at its own height; it is the place for the answer."""
        self._arrangement = arrangement
        if header:
            self.setMenuWidget(header)
        for panel in _panels(arrangement):
            dock = self.docks[panel.objectName()] = QDockWidget(panel.windowTitle(), self)
            dock.setObjectName(panel.objectName())
            dock.setWidget(panel)
            feature = QDockWidget.DockWidgetFeature
            dock.setFeatures(feature.DockWidgetMovable | feature.DockWidgetClosable)
            for moved in (dock.dockLocationChanged, dock.visibilityChanged, dock.topLevelChanged):
                moved.connect(self._dock_moved)
        self._place_docks()

    def show_panel(self, name: str) -> None:
        self.docks[name].show()
        self.docks[name].raise_()
        if not self._laid_out:
            self._in_front.append(name)

    def reset_layout(self) -> None:
        for dock in self.docks.values():
            self.removeDockWidget(dock)
        self._place_docks()
        self._share_space()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        if not self._laid_out:
            self._laid_out = True
            if not self.restoreState(self.remembered_layout):
                self._share_space()
            # A remembered layout also names the tabs last in front, but each campaign should open
            # on its answer.
            for name in self._in_front:
                self.docks[name].raise_()
            self._update_titles()

    def _first_dock(self, arrangement: Arrangement) -> QDockWidget:
        return self.docks[next(_panels(arrangement)).objectName()]

    def _place_docks(self) -> None:
        first = self._first_dock(self._arrangement)
        self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, first)
        first.show()
        self._place(self._arrangement)
        self._update_titles()

    def _place(self, arrangement: Arrangement) -> None:
        """Unfold an arrangement from its first dock, which is already in place."""
        if isinstance(arrangement, Split):
            firsts = [self._first_dock(part) for _, part in arrangement.parts]
            for before, after in pairwise(firsts):
                self.splitDockWidget(before, after, arrangement.orientation)
                after.show()
            for _, part in arrangement.parts:
                self._place(part)
        elif isinstance(arrangement, list):
            tabs = [self._first_dock(panel) for panel in arrangement]
            for before, after in pairwise(tabs):
                self.tabifyDockWidget(before, after)
                after.show()
            self.show_panel(tabs[0].objectName())

    def _share_space(self) -> None:
        layout = self.layout()
        assert layout is not None
        layout.activate()
        self._resize(self._arrangement, self.width(), self.height())

    def _resize(self, arrangement: Arrangement, width: int, height: int) -> None:
        if isinstance(arrangement, Split):
            across = arrangement.orientation == Qt.Orientation.Horizontal
            total = sum(share for share, _ in arrangement.parts)
            sizes = [
                (width if across else height) * share // total for share, _ in arrangement.parts
            ]
            firsts = [self._first_dock(part) for _, part in arrangement.parts]
            self.resizeDocks(firsts, sizes, arrangement.orientation)
            for size, (_, part) in zip(sizes, arrangement.parts, strict=True):
                self._resize(part, size if across else width, height if across else size)

    def _dock_moved(self) -> None:
        self._titles.start()

    def _update_titles(self) -> None:
        for bar in self.findChildren(QTabBar, options=Qt.FindChildOption.FindDirectChildrenOnly):
            bar.setElideMode(Qt.TextElideMode.ElideNone)
        if QGuiApplication.mouseButtons() and any(
            each.isFloating() for each in self.docks.values()
        ):
            return  # Replacing a title in the middle of a drag would end the drag.
        for dock in self.docks.values():
            tabbed = any(not other.isHidden() for other in self.tabifiedDockWidgets(dock))
            grip = dock.titleBarWidget()
            if tabbed and grip is None:
                dock.setTitleBarWidget(_Grip(dock))
            elif not tabbed and grip is not None:
                dock.setTitleBarWidget(None)  # type: ignore[arg-type]
                grip.deleteLater()
