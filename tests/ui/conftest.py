"""A real main window with its own preferences, and ways to drive it as a user does."""

import gc

import pytest
from PySide6.QtCore import QEvent, QMimeData, QPointF, QSettings, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QApplication, QTabBar

from shm_gui.ui import preferences
from shm_gui.ui.self_test import busy, coloured_pixels
from shm_gui.ui.theme import apply_theme
from shm_gui.ui.widgets.panel import Panel
from shm_gui.ui.window import MainWindow


class User:
    def __init__(self, qtbot, window):
        self.qtbot = qtbot
        self.window = window
        self.clicks = 0

    @property
    def workspace(self):
        return self.window.workspaces[self.window.workspace_name]

    def settle(self, timeout_s=60):
        """Wait until no job runs and everything is drawn."""
        quiet = 0
        while quiet < 3:
            self.qtbot.wait(2)
            quiet = 0 if busy(self.window) else quiet + 1
            self.qtbot.waitUntil(lambda: not self.window.jobs.running, timeout=timeout_s * 1000)

    def click(self, widget, point=None, modifier=Qt.KeyboardModifier.NoModifier):
        assert widget.isVisible() and widget.isEnabled()
        self.clicks += 1
        point = widget.rect().center() if point is None else point
        self.qtbot.mouseClick(widget, Qt.MouseButton.LeftButton, modifier, point)
        self.settle()

    def click_row(self, table, row, modifier=Qt.KeyboardModifier.NoModifier):
        """A row of a `TableView`, counted as it is shown."""
        index = table.view.model().index(row, 0)
        table.view.scrollTo(index)
        self.click(table.view.viewport(), table.view.visualRect(index).center(), modifier)

    def click_tab(self, title):
        for bar in self.workspace.findChildren(QTabBar):
            for index in range(bar.count()):
                if bar.isVisible() and bar.tabText(index) == title:
                    return self.click(bar, bar.tabRect(index).center())
        raise AssertionError(f"there is no tab {title!r}")

    def do(self, action):
        """Choose an action of the menus, or go to a workspace or "workspace/panel"."""
        self.window.request(action)
        self.settle()

    def drop(self, *paths):
        """Drop a campaign or files on the window."""
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path)) for path in paths])
        how = (Qt.DropAction.CopyAction, data, Qt.MouseButton.LeftButton, Qt.KeyboardModifier(0))
        centre = QPointF(self.window.rect().center())
        QApplication.sendEvent(self.window, QDragEnterEvent(centre, *how))
        QApplication.sendEvent(self.window, QDropEvent(centre, *how))
        self.settle()

    def sees_a_result(self):
        return any(panel.has_content for panel in self.workspace.findChildren(Panel))

    def dialog(self, kind):
        (found,) = (each for each in self.window.findChildren(kind) if each.isVisible())
        return found

    coloured_pixels = staticmethod(coloured_pixels)


@pytest.fixture
def window(qtbot, tmp_path, monkeypatch):
    home = tmp_path / "home"
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(home))
    monkeypatch.setattr(preferences, "_documents", lambda: home)
    apply_theme("light")
    # As in the application, garbage is collected on the GUI thread only.
    gc.disable()
    main = MainWindow()
    main.showNormal()
    main.resize(1366, 740)
    yield main
    main.close()
    main.deleteLater()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.enable()


@pytest.fixture
def user(qtbot, window):
    return User(qtbot, window)
