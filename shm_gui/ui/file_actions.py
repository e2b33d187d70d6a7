"""What the File menu does: opening, creating, importing and handing on."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from shm_gui.model.contents import Contents
from shm_gui.model.errors import InputError
from shm_gui.model.progress import Progress
from shm_gui.model.wording import counted
from shm_gui.storage.campaign import Campaign
from shm_gui.storage.campaign_copy import save_copy
from shm_gui.ui.document import Document
from shm_gui.ui.jobs import WRITER, Job, Jobs
from shm_gui.ui.preferences import (
    CAMPAIGN_FILES,
    ask_files,
    ask_folder,
    ask_save_path,
    remember_file,
    unused_path,
)
from shm_gui.workflows.exchange import export_exchange
from shm_gui.workflows.opening import is_campaign

Opened = tuple[Campaign, Contents]
_DEMO_WORKSPACES = {"plate": "diagnose", "hole": "locate", "bogie": "bogie"}


def _open(path: Path, progress: Progress, *, create: bool = False, demo: str = "") -> Opened:
    if demo:
        from shm_gui.workflows.demos import write_demo

        write_demo(demo, path, progress)
    if create and path.exists():
        raise InputError(f"{path}: already exists, and was left as it is. Choose another name.")
    campaign = Campaign.open(path, create=create)
    try:
        return campaign, campaign.contents()
    except BaseException:
        campaign.close()
        raise


class FileActions(QObject):
    """Owns the open document."""

    document_changed = Signal(str)
    """With the workspace to show, or nothing to choose by the data."""
    done = Signal(str)

    def __init__(self, window: QWidget, jobs: Jobs) -> None:
        super().__init__(window)
        self.document: Document | None = None
        self._window = window
        self._jobs = jobs
        self._opening: Job | None = None

    def new(self) -> None:
        if path := ask_save_path(self._window, "New campaign", "Campaign", "Campaigns", "shm"):
            self.create(path)

    def create(self, path: Path) -> None:
        self._start("Creating the campaign", partial(_open, path, create=True))

    def open(self) -> None:
        for path in ask_files(self._window, "Open a campaign", f"{CAMPAIGN_FILES};;All files (*)"):
            self.open_path(path)

    def open_path(self, path: Path) -> None:
        self.receive([path])

    def receive(self, paths: Sequence[Path]) -> None:
        """Open a campaign or import other files, as when they are dropped on the window."""
        if len(paths) == 1 and is_campaign(paths[0]):
            self._start(f"Opening {paths[0].name}", partial(_open, paths[0]))
        elif paths and self.document and not self.document.campaign.read_only:
            from shm_gui.ui.importing.start import start_import

            start_import(self._window, self.document, paths)
        elif paths:
            path = unused_path(paths[0].stem if len(paths) == 1 else paths[0].parent.name, "shm")
            self._start(
                "Creating the campaign",
                partial(_open, path, create=True),
                "diagnose",
                then=partial(self.receive, paths),
            )

    def import_files(self) -> None:
        self.receive(ask_files(self._window, "Import files", many=True))

    def import_folder(self) -> None:
        self.receive(ask_folder(self._window, "Import a folder"))

    def demo(self, name: str) -> None:
        work = partial(_open, unused_path(f"Demo {name}", "shm"), demo=name)
        self._start(f"Simulating the {name} demo", work, _DEMO_WORKSPACES[name])

    def save_copy(self) -> None:
        campaign, name = self._campaign()
        if path := ask_save_path(self._window, "Save a copy", f"{name} copy", "Campaigns", "shm"):

            def work(progress: Progress) -> str:
                save_copy(campaign, path, progress)
                return f"Saved and verified {path}"

            self._jobs.submit("Saving a copy", work, self.done.emit, lane=WRITER)

    def export(self) -> None:
        """Several selected states, or else every trial."""
        assert self.document
        campaign, name = self._campaign()
        states = self.document.selected_states if len(self.document.selected_states) > 1 else []
        title = f"Export {counted(len(states), 'selected state') if states else 'all trials'}"
        if path := ask_save_path(self._window, title, name, "Exchange files", "npz"):

            def work(progress: Progress) -> str:
                count = export_exchange(campaign, path, states, progress)
                return f"Exported {counted(count, 'trial')} to {path}"

            self._jobs.submit("Exporting", work, self.done.emit)

    def report(self) -> None:
        from shm_gui.ui.report.dialog import open_report_dialog

        assert self.document
        open_report_dialog(self._window, self.document)

    def close(self) -> None:
        self._replace(None, "")

    def _campaign(self) -> tuple[Campaign, str]:
        assert self.document and self.document.campaign.path
        return self.document.campaign, self.document.campaign.path.stem

    def _start(
        self,
        title: str,
        work: Callable[[Progress], Opened],
        workspace: str = "",
        then: Callable[[], object] | None = None,
    ) -> None:
        if self._opening:
            self._opening.drop()
        self._opening = self._jobs.submit(title, work, partial(self._opened, workspace, then))

    def _opened(self, workspace: str, then: Callable[[], object] | None, opened: Opened) -> None:
        campaign, contents = opened
        self._opening = None
        self._replace(Document(campaign, contents, self._jobs, self), workspace)
        if campaign.path:
            remember_file(campaign.path)
            keeping = "read-only: nothing is saved" if campaign.read_only else "saved as you work"
            self.done.emit(f"{campaign.path} is {keeping}")
        if then:
            then()

    def _replace(self, document: Document | None, workspace: str) -> None:
        old, self.document = self.document, document
        if old:
            old.close()
            old.blockSignals(True)
        self.document_changed.emit(workspace)
        if old:
            old.deleteLater()
