"""The main window: the campaign tree, the jobs, and one workspace at a time."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import (
    QCloseEvent,
    QDesktopServices,
    QDragEnterEvent,
    QDropEvent,
    QGuiApplication,
)
from PySide6.QtWidgets import QDockWidget, QMainWindow, QMessageBox, QWidget

from shm_gui import __version__
from shm_gui.model.contents import Baseline, ResultRecord
from shm_gui.model.errors import InputError
from shm_gui.model.presentation import Section, Tone
from shm_gui.ui.actions import ACTIONS, DEMOS, WORKSPACES, Needs, create_actions, suited_workspace
from shm_gui.ui.campaign_tree import CampaignTree
from shm_gui.ui.document import Document
from shm_gui.ui.file_actions import FileActions
from shm_gui.ui.jobs import Jobs
from shm_gui.ui.jobs_panel import JobsPanel
from shm_gui.ui.menus import THEMES, build_menus, build_toolbar
from shm_gui.ui.preferences import log_path, preferences, recent_files, remembered_bytes
from shm_gui.ui.start_page import StartPage
from shm_gui.ui.theme import apply_theme
from shm_gui.ui.widgets.banners import MessageBar
from shm_gui.ui.widgets.basics import Aside, column, label
from shm_gui.ui.workspace import Workspace
from shm_gui.ui.workspace_stack import WorkspaceStack

_ROOMY = QSize(1500, 920)


class MainWindow(QMainWindow):
    def __init__(self) -> None:
        super().__init__()
        self.setAcceptDrops(True)
        self.jobs = Jobs(self)
        self.files = FileActions(self, self.jobs)
        self.named_actions = create_actions(self)
        self._edit_handlers: dict[str, Callable[[], object]] = {}

        self.message = MessageBar()
        self.start_page = StartPage(self.named_actions)
        self.stack = WorkspaceStack(self.start_page, self.jobs)
        centre = QWidget()
        centre.setLayout(column(self.message, (self.stack, 1)))
        self.setCentralWidget(centre)
        self.tree = CampaignTree(self.named_actions)
        self._tree_dock = QDockWidget("Campaign", self)
        self._tree_dock.setObjectName("campaign")
        self._tree_dock.setFeatures(QDockWidget.DockWidgetFeature.DockWidgetMovable)
        self._tree_dock.setWidget(self.tree)
        self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, self._tree_dock)
        self.jobs_panel = JobsPanel(self.jobs)
        self.status = Aside()
        self.statusBar().addPermanentWidget(self.jobs_panel, 1)
        self.statusBar().addPermanentWidget(self.status, 1)
        self.badge = label(scale=1.01)
        self.badge.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._recent_menu, self._panel_menu = build_menus(self, self.named_actions)
        build_toolbar(self, self.named_actions, self.badge)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)

        self._connect()
        if not self.restoreGeometry(remembered_bytes("geometry")):
            room = self.screen().availableSize()
            self.resize(_ROOMY.boundedTo(room * 0.9))
            if room.boundedTo(_ROOMY) != _ROOMY:
                self.setWindowState(Qt.WindowState.WindowMaximized)
        self.restoreState(remembered_bytes("layout/window"))
        self.named_actions.get(
            f"theme-{preferences().value('theme')}", self.named_actions[THEMES[0]]
        ).setChecked(True)
        self._document_changed("")

    @property
    def document(self) -> Document | None:
        return self.files.document

    @property
    def workspaces(self) -> dict[str, Workspace]:
        return self.stack.built

    @property
    def workspace_name(self) -> str:
        return self.stack.name

    def request(self, name: str) -> None:
        """Do an action, or go to a workspace or to "workspace/panel"."""
        name, _, panel = name.partition("/")
        if not self.named_actions[name].isEnabled():
            self.message.say(
                "This campaign is read-only. File ▸ Save a copy gives one that you can change.",
                Tone.PLAIN,
            )
            return
        if name in WORKSPACES:
            self.show_workspace(name, panel)
        else:
            self.named_actions[name].trigger()

    def show_workspace(self, name: str, panel: str = "") -> None:
        self.named_actions[name].setChecked(True)
        self.stack.open(name, panel)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if any(address.isLocalFile() for address in event.mimeData().urls()):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(each.toLocalFile()) for each in event.mimeData().urls() if each.isLocalFile()]
        event.acceptProposedAction()
        self._attempt(partial(self.files.receive, paths))

    def closeEvent(self, event: QCloseEvent) -> None:
        preferences().setValue("geometry", self.saveGeometry())
        self.files.close()
        self.hide()
        self.jobs.shut_down()
        super().closeEvent(event)

    def _connect(self) -> None:
        files = self.files
        self._handlers: dict[str, Callable[[], object]] = {
            "new": files.new,
            "open": files.open,
            "import": files.import_files,
            "import-folder": files.import_folder,
            "save-copy": files.save_copy,
            "export": files.export,
            "report": files.report,
            "close": files.close,
            "quit": self.close,
            "reset-layout": self._reset_layout,
            "guide": self._open_guide,
            "log": self._open_log,
            "about": self._about,
            **{name: partial(files.demo, name.removeprefix("demo-")) for name in DEMOS},
            **{name: partial(self.show_workspace, name) for name in WORKSPACES},
            **{name: partial(self._choose_theme, name.removeprefix("theme-")) for name in THEMES},
        }
        for name, action in self.named_actions.items():
            action.triggered.connect(partial(self._triggered, name))
        self.jobs.failed.connect(self.message.say)
        files.document_changed.connect(self._document_changed)
        files.done.connect(self.status.setText)
        self.start_page.file_chosen.connect(files.open_path)
        self.tree.baseline_chosen.connect(self._update_actions)
        self.tree.result_opened.connect(self._open_result)
        self._recent_menu.aboutToShow.connect(self._fill_recent_menu)
        self._panel_menu.aboutToShow.connect(self._fill_panel_menu)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._follow_system_theme)

    def _triggered(self, name: str, _checked: bool = False) -> None:
        self._attempt(self._handlers.get(name) or self._edit_handlers[name])

    def _attempt(self, act: Callable[[], object]) -> None:
        self.message.hide()
        try:
            act()
        except InputError as error:
            self.message.say(str(error))

    def _document_changed(self, workspace: str) -> None:
        if self.workspaces:
            preferences().setValue("layout/window", self.saveState())
        self.stack.follow(self.document)
        self._edit_handlers = {}
        self.message.hide()
        self.status.clear()
        document = self.document
        self.tree.follow(document)
        self._tree_dock.setVisible(document is not None)
        for name in WORKSPACES:
            self.named_actions[name].setChecked(False)
        path = document and document.campaign.path
        self.setWindowTitle(f"{path.name} – shm-gui" if path else "shm-gui")
        self._update_actions()
        if document:
            from shm_gui.ui.edit_actions import EditActions

            self._edit_handlers = EditActions(self, document, self._chosen_baseline).handlers
            for changed in (document.changed, document.selection_changed, document.history_changed):
                changed.connect(self._update_actions)
            document.requested.connect(self.request)
            self.show_workspace(workspace or suited_workspace(document.contents.trials))

    def _chosen_baseline(self) -> Baseline | None:
        assert self.document
        return self.tree.selected_baseline or self.document.contents.active_baseline

    def _update_actions(self) -> None:
        met, document, badges = Needs.NOTHING, self.document, []
        if document:
            for need, holds in {
                Needs.CAMPAIGN: True,
                Needs.WRITABLE: not document.campaign.read_only,
                Needs.TRIALS: document.selection,
                Needs.ONE_STATE: len(document.selected_states) == 1,
                Needs.BASELINE: self._chosen_baseline(),
                Needs.UNDO: document.undo_steps,
                Needs.REDO: document.redo_steps,
            }.items():
                met |= need if holds else Needs.NOTHING
            badges += ["Simulated data"] if document.contents.simulated else []
            badges += ["Read-only"] if document.campaign.read_only else []
        self.badge.setText("  ·  ".join(badges))
        for name, action in self.named_actions.items():
            action.setEnabled(ACTIONS[name].needs in met)
        for name in ("undo", "redo"):
            steps = getattr(document, f"{name}_steps", [])
            text = f"{ACTIONS[name].text} {steps[-1].text.replace('&', '&&') if steps else ''}"
            self.named_actions[name].setText(text.strip())
            self.named_actions[name].setToolTip(text.replace("&", "", 1))

    def _open_result(self, record: ResultRecord) -> None:
        from shm_gui.workflows.catalogue import saved_sections

        assert self.document
        campaign = self.document.campaign
        self.jobs.submit(
            "Opening the result",
            lambda _: saved_sections(campaign, record),
            partial(self._show_result, record),
        )

    def _show_result(self, record: ResultRecord, sections: Sequence[Section]) -> None:
        from shm_gui.ui.dialogs.saved_result import SavedResultDialog

        assert self.document
        SavedResultDialog(self, self.document, record, sections).show()

    def _fill_recent_menu(self) -> None:
        self._recent_menu.clear()
        for path in recent_files():
            self._recent_menu.addAction(
                str(path).replace("&", "&&"), partial(self.files.open_path, path)
            )

    def _fill_panel_menu(self) -> None:
        self._panel_menu.clear()
        if workspace := self.workspaces.get(self.workspace_name):
            self._panel_menu.addActions(
                [dock.toggleViewAction() for dock in workspace.docks.values()]
            )

    def _reset_layout(self) -> None:
        if workspace := self.workspaces.get(self.workspace_name):
            self.addDockWidget(Qt.DockWidgetArea.LeftDockWidgetArea, self._tree_dock)
            self.resizeDocks(
                [self._tree_dock], [self.tree.sizeHint().width()], Qt.Orientation.Horizontal
            )
            workspace.reset_layout()

    def _choose_theme(self, choice: str) -> None:
        preferences().setValue("theme", choice)
        apply_theme(choice)

    def _follow_system_theme(self) -> None:
        apply_theme(str(preferences().value("theme")))

    def _open_guide(self) -> None:
        from shm_gui.ui.guide import Guide

        (self.findChild(Guide) or Guide(self)).show_page(self.workspace_name or "index")

    def _open_log(self) -> None:
        self.message.say(f"The log is {log_path()}", Tone.PLAIN)
        QDesktopServices.openUrl(QUrl.fromLocalFile(log_path()))

    def _about(self) -> None:
        text = (
            f"shm-gui {__version__}\nStructural health monitoring with guided waves and vibration."
        )
        box = QMessageBox(QMessageBox.Icon.Information, "About shm-gui", text, parent=self)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.open()
