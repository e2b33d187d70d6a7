"""The bench as the workspace's panels share it. All traffic goes through one thread."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from threading import Event
from typing import Any

from PySide6.QtCore import QObject, QTimer, Signal

from shm_gui.instruments.bench import Reading
from shm_gui.instruments.link import TrafficLog
from shm_gui.instruments.profile import BenchProfile, Recording
from shm_gui.instruments.virtual.bench import VirtualModels
from shm_gui.instruments.virtual.rig import Conditions
from shm_gui.instruments.wiring import Shot
from shm_gui.model.geometry import Setup
from shm_gui.model.progress import Progress, no_progress
from shm_gui.ui.document import Document
from shm_gui.ui.jobs import Job
from shm_gui.workflows import capture
from shm_gui.workflows.bench import (
    VIRTUAL_BENCH,
    VIRTUAL_CONDITIONS,
    Connection,
    fitted_conditions,
    virtual_setup,
)
from shm_gui.workflows.capture_plan import (
    BURST_DESIGN,
    RECORD_SETTINGS,
    BurstDesign,
    Run,
    RunPlan,
    burst_design,
    plan_run,
)

LANE = "instruments"
_POLL_MS = 80
_REFRESH_S = 1.0


class Activity(Enum):
    DISCONNECTED = auto()
    CONNECTING = auto()
    IDLE = auto()
    WATCHING = auto()
    TESTING = auto()
    RECORDING = auto()


@dataclass
class _Desk:
    """All that the instruments' thread shares with the window. It holds no Qt object."""

    connection: Connection | None = None
    progress: Progress = no_progress
    last_report: tuple[float, str] = (0.0, "")
    reading: Reading | None = None
    saved: int = 0
    cable_steps: list[str] = field(default_factory=list)
    cables_moved: Event = field(default_factory=Event)
    paused: Event = field(default_factory=Event)

    def connect(
        self, profile: BenchProfile, log: TrafficLog, models: VirtualModels | None, _: Progress
    ) -> None:
        self.connection = Connection(profile, log, self._rewire, models)

    def disconnect(self, _: Progress) -> None:
        connection, self.connection, self.reading = self.connection, None, None
        if connection:
            connection.close()

    def work(self, action: Callable[["_Desk", Connection], Any], progress: Progress) -> Any:
        assert self.connection
        self.last_report = (0.0, "")
        self.progress = progress
        return action(self, self.connection)

    def report(self, fraction: float, step: str = "", /) -> None:
        self.last_report = (fraction, step)
        self.progress(fraction, step)

    def checkpoint(self) -> None:
        self.progress(*self.last_report)

    def observer(self) -> capture.Observer:
        return capture.Observer(self.report, self.show, self._note_saved, self.paused)

    def show(self, reading: Reading) -> None:
        self.reading = reading

    def _note_saved(self, number: int) -> None:
        self.saved = number

    def _rewire(self, _: Shot, steps: list[str]) -> None:
        self.cables_moved.clear()
        self.cable_steps = steps
        try:
            while not self.cables_moved.wait(0.05):
                self.report(self.last_report[0], "Waiting for the cables to be moved")
        finally:
            self.cable_steps = []


class Session(QObject):
    changed = Signal()
    """The activity, the bench, the burst or the campaign is different."""
    ticked = Signal()
    """Progress, the latest reading or the cable steps may be different."""
    failed = Signal(object, str)
    """The activity that failed, and why."""
    tested = Signal(list)
    recorded = Signal(object)
    """The run that is complete."""

    def __init__(self, document: Document, parent: QObject) -> None:
        super().__init__(parent)
        self.document = document
        self.activity = Activity.DISCONNECTED
        self.log = TrafficLog()
        self.profile, models = document.contents.get(VIRTUAL_BENCH)
        self.models: VirtualModels | None = models
        """None for a real bench."""
        self.conditions = document.contents.get(VIRTUAL_CONDITIONS)
        self.design = burst_design(document.contents)
        self.job: Job | None = None
        self._desk = _Desk()
        self._refreshed = (0, 0.0)
        self._poll = QTimer(self, interval=_POLL_MS)
        self._poll.timeout.connect(self._tick)
        self._campaign_design = self.design
        document.changed.connect(self._follow_campaign)
        document.closing.connect(self.disconnect_bench)

    @property
    def ready(self) -> bool:
        return self.activity in (Activity.IDLE, Activity.WATCHING)

    @property
    def connection(self) -> Connection | None:
        return self._desk.connection

    @property
    def reading(self) -> Reading | None:
        return None if self.activity == Activity.DISCONNECTED else self._desk.reading

    @property
    def cable_steps(self) -> list[str]:
        return [] if self._desk.cables_moved.is_set() else self._desk.cable_steps

    @property
    def paused(self) -> bool:
        return self._desk.paused.is_set()

    @property
    def virtual_setup(self) -> Setup:
        return virtual_setup(self.document.contents, self.profile.wiring)

    def plan(self, plan: RunPlan) -> Run:
        contents, simulated = self.document.contents, self.models is not None
        self.profile.check_amplitude(self.design.amplitude_vpp)
        settings = contents.get(RECORD_SETTINGS)
        return plan_run(
            contents, self.profile.wiring, self.design, settings, plan, simulated=simulated
        )

    def choose_bench(self, profile: BenchProfile, models: VirtualModels | None) -> None:
        self.profile, self.models = profile, models
        self._update_plate()
        self.disconnect_bench()

    def set_design(self, design: BurstDesign) -> None:
        self.design = design
        self.document.put(BURST_DESIGN, design)
        self.changed.emit()

    def set_conditions(self, conditions: Conditions) -> None:
        self.conditions = conditions
        self.document.put(VIRTUAL_CONDITIONS, conditions)
        self._update_plate()
        self.changed.emit()

    def connect_bench(self) -> None:
        self.log = TrafficLog()
        work = partial(self._desk.connect, self.profile, self.log, self.models)
        self._start(Activity.CONNECTING, "Connecting to the bench", work, self._update_plate)

    def disconnect_bench(self) -> None:
        """Whatever is running stops first, with the output off."""
        self._drop_job()
        self.document.jobs.submit("", self._desk.disconnect, lane=LANE, cancellable=False)
        self._become(Activity.DISCONNECTED)

    def test(self, run: Run) -> None:
        self._use(
            Activity.TESTING,
            "Testing the connection",
            lambda desk, connection: connection.test(run, desk.checkpoint),
            self.tested.emit,
        )

    def watch(self, shot: Shot, recording: Recording) -> None:
        self._use(
            Activity.WATCHING,
            "Watching live traces",
            lambda desk, bench: bench.watch(shot, recording, desk.show, desk.checkpoint),
        )

    def record(self, run: Run, *, resume: bool = False) -> None:
        campaign = self.document.campaign

        def action(desk: _Desk, connection: Connection) -> Run:
            if resume:
                capture.resume(campaign, connection, desk.observer())
            else:
                capture.record(campaign, connection, run, desk.observer())
            return run

        self._desk.paused.clear()
        self._use(Activity.RECORDING, f"Recording {run.plan.state}", action, self._recorded)

    def toggle_pause(self) -> None:
        (self._desk.paused.clear if self.paused else self._desk.paused.set)()
        self.changed.emit()

    def stop(self) -> None:
        if self.job:
            self.job.cancel()

    def confirm_cables(self) -> None:
        self._desk.cables_moved.set()
        self.ticked.emit()

    def _use(
        self,
        activity: Activity,
        title: str,
        action: Callable[[_Desk, Connection], Any],
        on_done: Callable[[Any], object] | None = None,
    ) -> None:
        self._start(activity, title, partial(self._desk.work, action), on_done)

    def _start(
        self,
        activity: Activity,
        title: str,
        work: Callable[[Progress], Any],
        on_done: Callable[[Any], object] | None,
    ) -> None:
        self._drop_job()
        done = partial(self._done, on_done)
        self.job = self.document.jobs.submit(title, work, done, self._fail, self._end, lane=LANE)
        self._poll.start()
        self._become(activity)

    def _drop_job(self) -> None:
        self._poll.stop()
        if self.job:
            self.job.drop()
            # It may yet fail to switch the output off, which the window must then say.
            self.job.on_error = None
        self.job = None

    def _done(self, on_done: Callable[[Any], object] | None, outcome: object) -> None:
        self._end()
        if on_done:
            on_done(outcome)

    def _fail(self, message: str) -> None:
        activity = self.activity
        self._end()
        self.failed.emit(activity, message)

    def _end(self) -> None:
        self._drop_job()
        if self.activity == Activity.RECORDING:
            self.document.refresh()
        self._become(Activity.IDLE if self._desk.connection else Activity.DISCONNECTED)

    def _become(self, activity: Activity) -> None:
        self.activity = activity
        self.changed.emit()
        self.ticked.emit()

    def _recorded(self, run: Run) -> None:
        # Its listeners look for the run's trials and baseline, so the contents are read first.
        self.document.edit("", lambda _: run, self.recorded.emit)

    def _follow_campaign(self) -> None:
        design = burst_design(self.document.contents)
        if design.burst != self._campaign_design.burst:
            self.design = self._campaign_design = design
        self._update_plate()
        self.changed.emit()

    def _update_plate(self, _: None = None) -> None:
        self.conditions = fitted_conditions(self.virtual_setup, self.conditions)
        if connection := self._desk.connection:
            connection.set_plate(self.virtual_setup, self.conditions)

    def _tick(self) -> None:
        saved, refreshed_at = self._refreshed
        if self._desk.saved != saved and time.monotonic() > refreshed_at + _REFRESH_S:
            self._refreshed = (self._desk.saved, time.monotonic())
            self.document.refresh()
        self.ticked.emit()
