"""Where the actions appear: the menu bar and the toolbar."""

from collections.abc import Mapping

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QActionGroup
from PySide6.QtWidgets import QMainWindow, QMenu, QSizePolicy, QWidget

from shm_gui.ui.actions import BASELINE_MENU, DEMOS, TRIAL_MENU, WORKSPACES, fill_menu

THEMES = ("theme-system", "theme-light", "theme-dark")


def build_menus(window: QMainWindow, actions: Mapping[str, QAction]) -> tuple[QMenu, QMenu]:
    """Returns the two menus that are filled as they open: recent files, and panels."""
    for names in (WORKSPACES, THEMES):
        group = QActionGroup(window)
        for name in names:
            group.addAction(actions[name]).setCheckable(True)
    bar = window.menuBar()
    file = fill_menu(bar.addMenu("&File"), ("new", "open"), actions)
    recent = file.addMenu("Open recen&t")
    fill_menu(file.addMenu("&Demos"), DEMOS, actions)
    fill_menu(
        file,
        ("", "import", "import-folder", "", "report", "export", "save-copy", "", "close", "quit"),
        actions,
    )
    fill_menu(bar.addMenu("&Edit"), ("undo", "redo", "", *TRIAL_MENU, "mark-known"), actions)
    fill_menu(
        bar.addMenu("&Baseline"), ("new-baseline", "reuse-baseline", "", *BASELINE_MENU), actions
    )
    view = fill_menu(bar.addMenu("&View"), (*WORKSPACES, ""), actions)
    panels = view.addMenu("&Panels")
    fill_menu(view, ("reset-layout",), actions)
    fill_menu(view.addMenu("&Theme"), THEMES, actions)
    fill_menu(bar.addMenu("&Help"), ("guide", "log", "about"), actions)
    return recent, panels


def build_toolbar(window: QMainWindow, actions: Mapping[str, QAction], badge: QWidget) -> None:
    bar = window.addToolBar("Workspaces")
    bar.setObjectName("workspaces")
    bar.setMovable(False)
    bar.toggleViewAction().setVisible(False)
    bar.setIconSize(QSize(20, 20))
    bar.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    bar.addActions([actions[name] for name in WORKSPACES])
    badge.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Preferred)
    bar.addWidget(badge)
    bar.addActions([actions[name] for name in ("undo", "import", "report", "guide")])
