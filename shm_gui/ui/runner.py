"""Keeps a result in step with the campaign, and tells its panels how it stands."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

from PySide6.QtCore import QEvent, QObject, QTimer
from PySide6.QtWidgets import QWidget

from shm_gui.model.contents import Contents
from shm_gui.model.errors import InputError, NotReady
from shm_gui.model.presentation import Tone
from shm_gui.model.progress import Progress
from shm_gui.storage.campaign import Campaign
from shm_gui.ui.actions import action_label
from shm_gui.ui.document import Document
from shm_gui.ui.jobs import Job
from shm_gui.ui.widgets.panel import Panel
from shm_gui.workflows.analyses import Analysis, Outcome, run

T = TypeVar("T")
# Most updates end sooner, and a notice that flickers is worse than none.
_NOTICE_DELAY_MS = 150


@dataclass(frozen=True)
class Task(Generic[T]):
    key: object
    """Equal keys give equal results."""
    work: Callable[[Campaign, Progress], T]
    """Runs on a worker, so it must hold no widget."""


def saved(analysis: Analysis[T]) -> Task[Outcome[T]]:
    """The task of an analysis whose result is kept in the campaign."""
    return Task(
        (analysis.kind, analysis.subject, analysis.digest),
        lambda campaign, progress: run(campaign, analysis, progress),
    )


class Runner(QObject, Generic[T]):
    """Plans again whenever the campaign changes, or `update` is called, and runs the plan if it
    differs from the last. Nothing runs while `owner` is hidden. A superseded run is dropped.

    `plan` raises `NotReady` or `InputError` to have the panels say why there is no result.
    """

    def __init__(
        self,
        owner: QWidget,
        document: Document,
        title: str,
        plan: Callable[[Contents], Task[T]],
        show: Callable[[T], object],
        panels: Sequence[Panel],
    ) -> None:
        super().__init__(owner)
        self.result: T | None = None
        self._owner = owner
        self._document = document
        self._title = title
        self._plan = plan
        self._show = show
        self._panels = panels
        self._key: object = None
        self._job: Job | None = None
        self._remedy = ""
        self._postponed = True
        self._notice = QTimer(self, singleShot=True, interval=_NOTICE_DELAY_MS)
        self._notice.timeout.connect(self._say_out_of_date)
        self._shown = QTimer(self, singleShot=True, interval=0)
        self._shown.timeout.connect(self.update)
        owner.installEventFilter(self)
        document.changed.connect(self.update)
        document.closing.connect(self._close)

    def eventFilter(self, _watched: QObject, event: QEvent) -> bool:
        if self._postponed and event.type() in (QEvent.Type.Show, QEvent.Type.Paint):
            self._shown.start()
        return False

    def update(self) -> None:
        # Qt counts a dock behind another tab as visible, but gives it no region to paint.
        self._postponed = self._owner.visibleRegion().isEmpty()
        if self._postponed or not self._panels:
            return
        try:
            task = self._plan(self._document.contents)
        except InputError as error:
            self._key = None
            self._stop()
            if isinstance(error, NotReady):
                self._remedy = error.action
                self._withdraw(str(error), action_label(error.action), self._request_remedy)
            else:
                self._withdraw(str(error), tone=Tone.BAD)
            return
        if task.key == self._key:
            return
        self._key = task.key
        self._stop()
        if self.result is None:
            self._withdraw(f"{self._title}…", tone=Tone.MUTED)
        else:
            self._notice.start()
        campaign, work = self._document.campaign, task.work
        self._job = self._document.jobs.submit(
            self._title,
            lambda progress: work(campaign, progress),
            self._finished,
            self._failed,
            self._cancelled,
        )

    def run_again(self) -> None:
        self._key = None
        self.update()

    def _stop(self) -> None:
        self._notice.stop()
        if self._job:
            self._job.drop()
        self._job = None

    def _close(self) -> None:
        self._notice.stop()
        self._panels = ()

    def _finished(self, result: T) -> None:
        self._stop()
        self.result = result
        for panel in self._panels:
            panel.show_content()
        self._show(result)

    def _failed(self, message: str) -> None:
        self._stop()
        self._withdraw(message, "Try again", self.run_again, Tone.BAD)

    def _cancelled(self) -> None:
        self._stop()
        self._withdraw("Cancelled.", "Run again", self.run_again)

    def _withdraw(
        self,
        text: str,
        button: str = "",
        action: Callable[[], object] | None = None,
        tone: Tone = Tone.PLAIN,
    ) -> None:
        self.result = None
        for panel in self._panels:
            panel.show_hint(text, button, action, tone)

    def _say_out_of_date(self) -> None:
        for panel in self._panels:
            panel.show_out_of_date()

    def _request_remedy(self) -> None:
        self._document.requested.emit(self._remedy)
