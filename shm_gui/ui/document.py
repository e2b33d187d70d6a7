"""The open campaign, as every panel shares it."""

from collections.abc import Callable, Iterable
from concurrent.futures import wait
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import QObject, Qt, QTimer, Signal

from shm_gui.model.contents import ACTIVE_BASELINE, Baseline, Contents, Key, Trial
from shm_gui.model.progress import Progress
from shm_gui.storage.campaign import Campaign, Revision
from shm_gui.ui.jobs import WRITER, Job, Jobs
from shm_gui.workflows.baselines import activate_baseline

T = TypeVar("T")
_OUTSIDE_POLL_MS = 2000
_UNDO_DEPTH = 200


@dataclass(frozen=True)
class Step:
    text: str
    revision: Revision


class Document(QObject):
    """Panels read `contents` and never wait for the file: every write goes to one thread."""

    changed = Signal()
    selection_changed = Signal()
    history_changed = Signal()
    requested = Signal(str)
    """Emit an action's name, a workspace's, or "workspace/panel", and the window goes there."""
    closing = Signal()
    """The last chance to submit work, which must not be cancellable, before the file closes."""

    def __init__(
        self, campaign: Campaign, contents: Contents, jobs: Jobs, parent: QObject | None = None
    ) -> None:
        super().__init__(parent)
        self.campaign = campaign
        self.contents = contents
        self.jobs = jobs
        self.selection: tuple[Trial, ...] = ()
        self.undo_steps: list[Step] = []
        self.redo_steps: list[Step] = []
        self._outside_changes: int | None = None
        self._poll = QTimer(self, interval=_OUTSIDE_POLL_MS)
        self._poll.timeout.connect(self._look_for_outside_changes)
        self._poll.start()
        self._commits_seen = campaign.database.commit_count
        jobs.changed.connect(self._catch_up, Qt.ConnectionType.QueuedConnection)

    @property
    def selected_states(self) -> list[str]:
        return list(dict.fromkeys(trial.state for trial in self.selection))

    def select(self, trial_ids: Iterable[int]) -> None:
        known = self.contents.trial_by_id
        selection = tuple(known[each] for each in sorted(set(trial_ids)) if each in known)
        if selection != self.selection:
            self.selection = selection
            self.selection_changed.emit()

    def select_state(self, name: str) -> None:
        if name in self.contents.states:
            self.select(trial.id for trial in self.contents.states[name].trials)

    def edit(
        self,
        text: str,
        change: Callable[[Campaign], T],
        on_done: Callable[[T], object] | None = None,
        on_error: Callable[[str], object] | None = None,
    ) -> None:
        """Make a quick change that can be undone. `text` completes "Undo …"."""
        self._revise(text, lambda campaign, _: change(campaign), on_done, on_error, False)

    def long_edit(
        self,
        text: str,
        change: Callable[[Campaign, Progress], T],
        on_done: Callable[[T], object] | None = None,
        on_error: Callable[[str], object] | None = None,
    ) -> Job:
        """Like `edit`, for a change that shows progress and can be cancelled, such as an import."""
        return self._revise(text, change, on_done, on_error, True)

    def put(self, key: Key[T], value: T) -> None:
        """Keep a setting. In a read-only campaign it lasts until the campaign is closed."""
        self._write("", lambda campaign, _: campaign.put(key, value))

    def activate(self, baseline: Baseline) -> None:
        if self.campaign.read_only:
            self.put(ACTIVE_BASELINE, baseline.id)
        else:
            self.edit("choosing a baseline", partial(activate_baseline, baseline=baseline))

    def refresh(self) -> None:
        """Read the contents again now. It happens anyway once the jobs that wrote have ended."""
        self._write("", lambda *_: None)

    def undo(self) -> None:
        self._restore(self.undo_steps, self.redo_steps)

    def redo(self) -> None:
        self._restore(self.redo_steps, self.undo_steps)

    def close(self) -> None:
        """Cancel what can be cancelled, and close the file once the rest has finished."""
        self._poll.stop()
        self.closing.emit()
        unfinished, campaign = self.jobs.drop_all(), self.campaign

        def finish(_: Progress) -> None:
            wait(unfinished)
            campaign.close()

        self.jobs.submit("", finish, lane=WRITER, cancellable=False)

    def _revise(
        self,
        text: str,
        change: Callable[[Campaign, Progress], T],
        on_done: Callable[[T], object] | None,
        on_error: Callable[[str], object] | None,
        long: bool,
    ) -> Job:
        return self._write(
            text[0].upper() + text[1:] if long else "",
            lambda campaign, progress: campaign.revise(lambda _: change(campaign, progress)),
            partial(self._revised, text, on_done),
            on_error,
        )

    def _revised(
        self, text: str, on_done: Callable[[T], object] | None, written: tuple[T, Revision]
    ) -> None:
        outcome, revision = written
        if revision.undo:
            self.undo_steps.append(Step(text, revision))
            del self.undo_steps[:-_UNDO_DEPTH]
            self.redo_steps.clear()
            self.history_changed.emit()
        if on_done:
            on_done(outcome)

    def _restore(self, source: list[Step], target: list[Step]) -> None:
        if source:
            step, undo = source.pop(), source is self.undo_steps
            target.append(step)
            self.history_changed.emit()
            self._write(
                "",
                lambda campaign, _: campaign.restore(step.revision, undo=undo),
                on_error=partial(self._not_restored, step, source, target),
            )

    def _not_restored(self, step: Step, source: list[Step], target: list[Step], why: str) -> None:
        if step in target:
            target.remove(step)
            source.append(step)
            self.history_changed.emit()
        self.jobs.failed.emit(why)

    def _write(
        self,
        title: str,
        change: Callable[[Campaign, Progress], T],
        on_done: Callable[[T], object] | None = None,
        on_error: Callable[[str], object] | None = None,
    ) -> Job:
        campaign = self.campaign

        def work(progress: Progress) -> tuple[T, int, Contents]:
            return change(campaign, progress), campaign.database.commit_count, campaign.contents()

        return self.jobs.submit(
            title,
            work,
            partial(self._written, on_done),
            on_error,
            lane=WRITER,
            cancellable=bool(title),
        )

    def _written(
        self, on_done: Callable[[Any], object] | None, written: tuple[Any, int, Contents]
    ) -> None:
        outcome, self._commits_seen, contents = written
        if contents != self.contents:
            self.contents = contents
            before, known = self.selection, contents.trial_by_id
            self.selection = tuple(known[each.id] for each in before if each.id in known)
            self.changed.emit()
            if self.selection != before:
                self.selection_changed.emit()
        if on_done:
            on_done(outcome)

    def _catch_up(self) -> None:
        """Show what jobs have written, whether they finished, failed or were stopped."""
        commits = self.campaign.database.commit_count
        if commits != self._commits_seen and not self.jobs.running and self._poll.isActive():
            self._commits_seen = commits
            self.refresh()

    def _look_for_outside_changes(self) -> None:
        if not self.jobs.running:
            campaign = self.campaign
            self.jobs.submit(
                "", lambda _: campaign.outside_changes(), self._compare, self._busy, lane=WRITER
            )

    def _compare(self, outside_changes: int) -> None:
        if outside_changes != self._outside_changes:
            self._outside_changes = outside_changes
            self.refresh()

    def _busy(self, _message: str) -> None:
        """Another program holds the file for now; the next look will find what it wrote."""
