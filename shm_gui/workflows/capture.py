"""Recording a run into a campaign."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from statistics import fmean
from threading import Event

import numpy as np

from shm_gui.instruments.bench import Reading
from shm_gui.instruments.wiring import Shot
from shm_gui.model.contents import SETUP, Contents, Key, Trial
from shm_gui.model.errors import InputError
from shm_gui.model.layout import Kind
from shm_gui.model.progress import Progress, no_progress
from shm_gui.model.wording import unused_name
from shm_gui.storage.campaign import Campaign
from shm_gui.storage.campaign_samples import Shot as StoredShot
from shm_gui.workflows.baselines import create_baseline
from shm_gui.workflows.bench import VIRTUAL_CONDITIONS, Connection
from shm_gui.workflows.capture_plan import (
    BURST_DESIGN,
    OPEN_RUN,
    Run,
    check_run,
    with_burst,
)

RANGES: Key[Mapping[str, float]] = Key("capture_ranges", {}, dict[str, float])
"""Kept so that every state is digitised as its baseline was, as long as it fits."""

_WAIT_STEP_S = 0.05


@dataclass(frozen=True)
class Observer:
    """Who follows a run. The callbacks are made on the bench's thread."""

    progress: Progress = no_progress
    show: Callable[[Reading], None] | None = None
    saved: Callable[[int], None] | None = None
    """Told a trial's number within the run, once all of it is safe on disk."""
    paused: Event | None = None


def record(campaign: Campaign, connection: Connection, run: Run, observer: Observer) -> None:
    """Start a run. Whatever ends it, `resume` can go on from its last saved shot."""
    recording = run.recording
    connection.bench.profile.check_amplitude(recording.amplitude_vpp)
    with campaign.transaction():
        contents = campaign.contents()
        check_run(contents, run)
        if not contents.usable(Kind.GUIDED):
            setup = connection.virtual.rig.setup if connection.virtual else contents.setup
            campaign.put(SETUP, with_burst(setup, recording.burst))
        campaign.put(BURST_DESIGN, run.design)
        campaign.put(OPEN_RUN, run)
        if connection.virtual:
            campaign.put(VIRTUAL_CONDITIONS, connection.virtual.rig.conditions)
    resume(campaign, connection, observer)


def resume(campaign: Campaign, connection: Connection, observer: Observer) -> None:
    contents = campaign.contents()
    run = stopped_run(contents)
    if (run.wiring, run.simulated) != (connection.bench.profile.wiring, bool(connection.virtual)):
        raise InputError("The stopped run used another bench or wiring. Connect that to resume it.")
    connection.bench.ranges_v = dict(contents.get(RANGES))
    _Recorder(campaign, connection, run, observer).record(run_trials(contents, run))
    with campaign.transaction():
        campaign.put(OPEN_RUN, None)
        if run.plan.as_baseline:
            contents = campaign.contents()
            name = unused_name(run.plan.state, {each.name for each in contents.baselines})
            trials = contents.state(run.plan.state).trials
            create_baseline(campaign, name, [trial.id for trial in trials if trial.whole])


def stopped_run(contents: Contents) -> Run:
    run = contents.get(OPEN_RUN)
    if run is None:
        raise InputError("The campaign has no stopped run to resume.")
    return run


def run_trials(contents: Contents, run: Run) -> list[Trial]:
    """The trials, whole or not, that the run has made so far."""
    trials = contents.states[run.plan.state].trials if run.plan.state in contents.states else ()
    return [each for each in trials if each.id > run.after_trial_id and each.layout == run.layout]


class _Recorder:
    def __init__(
        self, campaign: Campaign, connection: Connection, run: Run, observer: Observer
    ) -> None:
        self._campaign = campaign
        self._bench = connection.bench
        self._virtual = connection.virtual
        self._run = run
        self._observer = observer
        averages = run.recording.averages
        self._origin = f"{connection.origin}; {run.recording.amplitude_vpp:g} Vpp" + (
            f", mean of {averages}" if averages > 1 else ""
        )
        self._bursts = run.plan.trials * len(run.shots) * averages
        self._bursts_left = self._bursts
        self._waits_left = 0
        self._burst_times_s: deque[float] = deque(maxlen=200)
        self._last_burst_at: float | None = None
        self._step = "Setting up"

    def record(self, earlier: list[Trial]) -> None:
        ids = dict(enumerate((trial.id for trial in earlier), 1))
        work = list(self._missing(earlier))
        self._bursts_left = sum(len(shots) for _, shots in work) * self._run.recording.averages
        self._waits_left = len(work) - 1
        with self._bench.running(self._report):
            for number, shots in work:
                self._step = f"Trial {number} of {self._run.plan.trials}"
                if len(passes := self._run.passes) > 1:
                    if number == 1:
                        self._last_burst_at = None  # Moving cables is no part of the pace.
                    self._step += f", wiring {passes.index(shots) + 1} of {len(passes)}"
                stored = [self._measure(shot) for shot in shots]
                ids[number], whole = self._store(ids.get(number), stored)
                if whole and self._observer.saved:
                    self._observer.saved(number)
                if self._waits_left:
                    self._wait(self._run.plan.interval_s)
                    self._waits_left -= 1

    def _missing(self, earlier: list[Trial]) -> Iterator[tuple[int, tuple[Shot, ...]]]:
        """Each trial number and pass that is not yet in the campaign."""
        held = {
            number: self._campaign.stored_channels(trial.id)
            for number, trial in enumerate(earlier, 1)
        }
        for shots in self._run.passes:
            first = (shots[0].phase, self._run.channels(shots[0])[0])
            for number in range(1, self._run.plan.trials + 1):
                if first not in held.get(number, ()):
                    yield number, shots

    def _measure(self, shot: Shot) -> StoredShot:
        for reading in self._bench.measure(shot, self._run.recording):
            self._count_burst()
            if self._observer.show:
                self._observer.show(reading)
            _refuse_clipping(reading)
            self._wait(0.0)
        channels = self._run.channels(shot)
        samples = reading.volts[: len(channels)].astype(np.float32)
        temperature_c = self._run.plan.temperature_c
        if temperature_c is None and self._virtual:
            temperature_c = self._virtual.rig.conditions.plate_temperature_c
        return StoredShot(shot.phase, samples, self._origin, channels, temperature_c)

    def _store(self, trial_id: int | None, shots: list[StoredShot]) -> tuple[int, bool]:
        """One transaction. Return the trial's id and whether it is now whole."""
        campaign, run = self._campaign, self._run
        with campaign.transaction():
            campaign.put(RANGES, self._bench.ranges_v)
            if trial_id is not None:
                return trial_id, campaign.add_shot(trial_id, *shots)
            new = campaign.add_trial(run.plan.state, run.layout, shots, simulated=run.simulated)
            return new, len(run.passes) == 1

    def _count_burst(self) -> None:
        self._bursts_left -= 1
        now = time.monotonic()
        if self._last_burst_at is not None:
            self._burst_times_s.append(now - self._last_burst_at)
        self._last_burst_at = now

    def _wait(self, duration_s: float) -> None:
        """Wait that long, and for as long as the run is paused, with the output off."""
        paused, until = self._observer.paused, time.monotonic() + duration_s
        while (paused and paused.is_set()) or time.monotonic() < until:
            self._bench.rest()
            self._report()
            time.sleep(_WAIT_STEP_S)
            self._last_burst_at = time.monotonic()

    def _report(self) -> None:
        step = self._step
        if self._burst_times_s:
            left_s = self._bursts_left * fmean(self._burst_times_s)
            step += f", {_roughly(left_s + self._waits_left * self._run.plan.interval_s)} left"
        self._observer.progress(1 - self._bursts_left / self._bursts, step)


def _refuse_clipping(reading: Reading) -> None:
    for name, level in zip(reading.names, reading.levels, strict=True):
        if level.clipped:
            raise InputError(
                f"{name} clips the oscilloscope's range of ±{level.range_v:g} V, so the trial was "
                "not stored. Lower the amplitude, or widen the input range."
            )


def _roughly(duration_s: float) -> str:
    if duration_s < 100:
        return f"{duration_s:.0f} s"
    return f"{duration_s / 60:.0f} min" if duration_s < 6000 else f"{duration_s / 3600:.1f} h"
