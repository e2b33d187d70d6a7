"""The strip of running jobs, each with its progress and a Cancel button."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QProgressBar, QWidget

from shm_gui.ui.jobs import Job, Jobs
from shm_gui.ui.widgets.basics import button, label, row

_MOST_SHOWN = 3
_REFRESH_MS = 100


class JobRow(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.job: Job | None = None
        self.title = label()
        self.title.setMinimumWidth(60)
        self.bar = QProgressBar()
        self.bar.setFixedSize(120, self.fontMetrics().height())
        self.cancel = button("Cancel", self._cancel)
        self.setLayout(row(self.title, self.bar, self.cancel))

    def follow(self, job: Job | None) -> None:
        self.job = job
        self.setVisible(job is not None)
        if job:
            step = "cancelling" if job.status.cancelled else job.status.step
            self.title.setText(f"{job.title}: {step}" if step not in ("", job.title) else job.title)
            self.bar.setValue(round(100 * job.status.fraction))
            self.cancel.setEnabled(job.cancellable and not job.status.cancelled)

    def _cancel(self) -> None:
        if self.job:
            self.job.cancel()


class JobsPanel(QWidget):
    def __init__(self, jobs: Jobs) -> None:
        super().__init__()
        self._jobs = jobs
        self.rows = [JobRow() for _ in range(_MOST_SHOWN)]
        self.summary = label(muted=True)
        layout = row(self.summary, *self.rows, None)
        layout.setContentsMargins(6, 0, 6, 0)
        self.setLayout(layout)
        self.setFixedHeight(self.rows[0].sizeHint().height() + 2)
        self._timer = QTimer(self, interval=_REFRESH_MS)
        self._timer.timeout.connect(self._refresh)
        jobs.changed.connect(self._wake)
        self._refresh()

    def _wake(self) -> None:
        if not self._timer.isActive():
            self._timer.start()

    def _refresh(self) -> None:
        listed = [job for job in self._jobs.running if job.title]
        for index, each in enumerate(self.rows):
            each.follow(listed[index] if index < len(listed) else None)
        self.summary.setText(f"Jobs ({len(listed)}):" if listed else "No jobs running")
        if not listed:
            self._timer.stop()
