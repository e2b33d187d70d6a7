"""The centre of the window: the start page, or one of the open campaign's workspaces."""

from collections.abc import Callable
from functools import partial
from importlib import import_module

from PySide6.QtWidgets import QStackedWidget, QWidget

from shm_gui.model.progress import Progress
from shm_gui.ui.actions import WORKSPACES
from shm_gui.ui.document import Document
from shm_gui.ui.jobs import Job, Jobs
from shm_gui.ui.preferences import preferences, remembered_bytes
from shm_gui.ui.workspace import Workspace

_IMPORTS = "imports"


def _workspace_class(name: str, _progress: Progress) -> type[Workspace]:
    module = import_module(f"shm_gui.ui.panels.{name}.workspace")
    found: type[Workspace] = getattr(module, f"{name.title()}Workspace")
    return found


class WorkspaceStack(QStackedWidget):
    def __init__(self, start_page: QWidget, jobs: Jobs) -> None:
        super().__init__()
        self.built: dict[str, Workspace] = {}
        self.name = ""
        """The workspace that is shown, or is about to be."""
        self._jobs = jobs
        self._document: Document | None = None
        self._loading: Job | None = None
        self.addWidget(start_page)

    def follow(self, document: Document | None) -> None:
        """Remember the layouts of the last campaign's workspaces, and destroy them."""
        self.setCurrentIndex(0)
        for name, workspace in self.built.items():
            preferences().setValue(f"layout/{name}", workspace.saveState())
            self.removeWidget(workspace)
            workspace.deleteLater()
        self.built, self.name, self._document = {}, "", document

    def open(self, name: str, panel: str = "") -> None:
        self.name = name
        if self._loading:
            self._loading.drop()
        if name in self.built:
            self._loading = None
            self.setCurrentWidget(self.built[name])
            if panel:
                self.built[name].show_panel(panel)
        else:
            title = f"Opening {WORKSPACES[name].text}"
            self._loading = self._load(title, name, partial(self._build, name, panel))

    def warm_up(self, then: Callable[[], object]) -> None:
        """Load every workspace's code before it is asked for."""
        *first, last = WORKSPACES
        for name in first:
            self._load("", name)
        self._load("", last, lambda _: then())

    def _load(
        self, title: str, name: str, then: Callable[[type[Workspace]], object] | None = None
    ) -> Job:
        # pyqtgraph makes Qt objects as it loads, so it alone is loaded on the GUI thread.
        import_module("pyqtgraph")
        return self._jobs.submit(title, partial(_workspace_class, name), then, lane=_IMPORTS)

    def _build(self, name: str, panel: str, kind: type[Workspace]) -> None:
        assert self._document
        workspace = self.built[name] = kind(self._document)
        workspace.remembered_layout = remembered_bytes(f"layout/{name}")
        workspace.resize(self.size())
        self.addWidget(workspace)
        self.open(name, panel)
