"""Work off the GUI thread, with progress and cancellation.

Workers touch no Qt object. A timer on the GUI thread collects what they have finished, so a
callback never runs on a worker and never reaches a widget that is gone.
"""

import logging
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from shm_gui.model.errors import Cancelled, InputError
from shm_gui.model.progress import Progress

T = TypeVar("T")
POOL = "pool"
"""The lane of analyses and long reads. Any other lane is one thread, and keeps its order."""
WRITER = "writer"
_POOL_THREADS = 2
_POLL_MS = 5

_log = logging.getLogger(__name__)


def explain(error: BaseException) -> str:
    """What to tell the user. A fault of the program is logged with its traceback."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "There is not enough memory for this. Close other programs, or choose less data."
    _log.error("Unexpected error", exc_info=error)
    return (
        f"Unexpected error: {type(error).__name__}: {error}. Your saved work is safe. "
        "Help ▸ Open the log has the details to report."
    )


@dataclass
class _Status:
    """All that a worker shares with the GUI thread."""

    fraction: float = 0.0
    step: str = ""
    cancelled: bool = False

    def __call__(self, fraction: float, step: str = "", /) -> None:
        if self.cancelled:
            raise Cancelled
        self.fraction = fraction
        self.step = step or self.step


@dataclass(eq=False)
class Job:
    title: str
    lane: str
    cancellable: bool
    status: _Status
    future: Future[Any]
    on_done: Callable[[Any], object] | None
    on_error: Callable[[str], object] | None
    on_cancel: Callable[[], object] | None

    def cancel(self) -> None:
        """Ask the work to stop. It still ends in one of its three callbacks."""
        if self.cancellable:
            self.status.cancelled = True
            self.future.cancel()

    def drop(self) -> None:
        """Cancel, and hear no more of it. Work that cannot be cancelled still reports failure."""
        self.cancel()
        self.on_done = self.on_cancel = None
        self.on_error = _ignore if self.cancellable else None


def _ignore(_message: str) -> None:
    pass


class Jobs(QObject):
    changed = Signal()
    failed = Signal(str)
    """A job failed that has no error callback."""

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self.running: list[Job] = []
        self._lanes: dict[str, ThreadPoolExecutor] = {}
        self._timer = QTimer(self, interval=_POLL_MS, timerType=Qt.TimerType.PreciseTimer)
        self._timer.timeout.connect(self._collect)

    def submit(
        self,
        title: str,
        work: Callable[[Progress], T],
        on_done: Callable[[T], object] | None = None,
        on_error: Callable[[str], object] | None = None,
        on_cancel: Callable[[], object] | None = None,
        *,
        lane: str = POOL,
        cancellable: bool = True,
    ) -> Job:
        """Run `work`, which must hold no widget. A job with no title stays out of the list."""
        if lane not in self._lanes:
            self._lanes[lane] = ThreadPoolExecutor(_POOL_THREADS if lane == POOL else 1, lane)
        status = _Status()
        future = self._lanes[lane].submit(work, status)
        job = Job(title, lane, cancellable, status, future, on_done, on_error, on_cancel)
        self.running.append(job)
        if not self._timer.isActive():
            self._timer.start()
        self.changed.emit()
        return job

    def drop_all(self) -> list[Future[Any]]:
        """Drop every job, and return those that are still winding down."""
        for job in self.running:
            job.drop()
        return [job.future for job in self.running if not job.future.done()]

    def shut_down(self) -> None:
        """Wait for every thread to end."""
        self.drop_all()
        for lane in self._lanes.values():
            lane.shutdown()
        self._lanes.clear()
        self.running.clear()
        self._timer.stop()

    def _collect(self) -> None:
        # An analysis may be deep in one long library call. Nothing depends on its ending, so
        # the user need not wait for that.
        for each in tuple(self.running):
            if each.lane == POOL and each.status.cancelled and (each.title or each.on_cancel):
                on_cancel, each.title = each.on_cancel, ""
                each.drop()
                if on_cancel:
                    on_cancel()
        # Newest first, or a job that ends during the search could be passed by its successor.
        ended = [job for job in reversed(self.running) if job.future.done()]
        if not ended:
            return
        # One a tick, so that the window is drawn between two heavy callbacks.
        job = ended[-1]
        self.running.remove(job)
        if not self.running:
            self._timer.stop()
        self.changed.emit()
        error = Cancelled() if job.future.cancelled() else job.future.exception()
        if isinstance(error, Cancelled):
            if job.on_cancel:
                job.on_cancel()
        elif error is not None:
            (job.on_error or self.failed.emit)(explain(error))
        elif job.on_done:
            job.on_done(job.future.result())
