"""From the traces of a baseline and a state to the echoes of every path."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from shm_gui.analysis.baseband import find_band
from shm_gui.analysis.crosstalk import crosstalk_samples
from shm_gui.analysis.location.calibration import (
    NO_CANDIDATES,
    Calibration,
    calibrate,
    direct_candidates,
)
from shm_gui.analysis.location.geometry import Path
from shm_gui.analysis.location.matched_filter import MatchedFilter
from shm_gui.analysis.location.picking import Echo, pick_matched, pick_threshold
from shm_gui.analysis.location.residuals import (
    Residual,
    phase_residuals,
    usable_traces,
    white_noise,
)
from shm_gui.analysis.location.settings import LocateSettings, Picker
from shm_gui.model.arrays import FloatArray
from shm_gui.model.geometry import Burst
from shm_gui.model.layout import Layout
from shm_gui.model.progress import Progress, no_progress, part

PhaseReader = Callable[[int, Progress], FloatArray]
"""Gives the (trial, sensor, sample) traces of a phase, so that one phase is in memory at a time."""
Wiring = Mapping[int, Mapping[int, Path]]
"""The paths of known geometry, by phase and then by sensor."""

_ENVELOPE_STRIDE = 4
_WEAKEST_ECHO = {Picker.MATCHED: 0.1, Picker.THRESHOLD: 0.25}


@dataclass(frozen=True, eq=False)
class PathSurvey:
    """One path's echoes, with the traces that show them."""

    path: Path
    echoes: tuple[Echo, ...]
    fault: str
    trial_count: int
    stretch: float
    start_s: float
    """The time of flight of the traces' first sample: zero is the direct wave's centre."""
    step_s: float
    baseline: FloatArray
    change: FloatArray
    """The mean of the compensated trials, less the baseline."""
    magnitude: FloatArray
    """Of the change, through the matched filter. It and the threshold are kept at `envelope_s`."""
    threshold: FloatArray

    @property
    def resolution_s(self) -> float:
        """How finely its echoes are timed, by interpolating between samples."""
        return self.step_s / 100

    @property
    def flight_s(self) -> FloatArray:
        return self.start_s + self.step_s * np.arange(len(self.change))

    @property
    def envelope_s(self) -> FloatArray:
        return self.flight_s[::_ENVELOPE_STRIDE]


def calibrate_baseline(
    wiring: Wiring,
    layout: Layout,
    baseline: PhaseReader,
    burst: Burst,
    settings: LocateSettings,
    progress: Progress,
) -> Calibration:
    """Time the direct waves."""
    matched = MatchedFilter(burst, layout.sample_rate_hz, layout.sample_count)
    travel_s = layout.time_s - burst.duration_s / 2
    lengths_m, candidates = [], []
    for done, (phase, paths) in enumerate(wiring.items()):
        traces = baseline(phase, no_progress)
        for sensor, path in paths.items():
            progress(done / len(wiring), "Timing the direct waves")
            trials = traces[usable_traces(traces[:, sensor]), sensor]
            lengths_m.append(path.length_m)
            if not len(trials):
                candidates.append(NO_CANDIDATES)
                continue
            trials = trials - trials.mean(axis=1, keepdims=True)
            # Magnitudes are averaged, since the carrier's phase may wander between trials.
            envelope = np.abs(matched(trials)).mean(axis=0)
            noise = white_noise(trials[0]) * matched.noise_gain
            candidates.append(direct_candidates(envelope, travel_s, path.length_m, noise))
    return calibrate(
        np.array(lengths_m), candidates, burst.duration_s, settings.speed_m_s, settings.delay_s
    )


def survey_paths(
    wiring: Wiring,
    layout: Layout,
    baseline: PhaseReader,
    state: PhaseReader,
    burst: Burst,
    calibration: Calibration,
    settings: LocateSettings,
    progress: Progress,
) -> tuple[PathSurvey, ...]:
    # Where a faster mode runs ahead of the direct wave, its echo runs ahead of the one wanted.
    weakest = min(max(_WEAKEST_ECHO[settings.picker], 2 * calibration.precursor), 0.5)
    weakest = settings.weakest_echo or weakest
    surveys, rate_hz = [], layout.sample_rate_hz
    for done, (phase, paths) in enumerate(wiring.items()):
        step = part(progress, done / len(wiring), (done + 1) / len(wiring))
        step(0.0, f"Picking the echoes of {layout.phase_name(phase)}")
        before, after = baseline(phase, part(step, 0, 0.05)), state(phase, part(step, 0.05, 0.1))
        if len(paths) < before.shape[1]:
            before, after = before[:, list(paths)], after[:, list(paths)]
        skip = crosstalk_samples(before, find_band(before, rate_hz, layout.start_time_s))
        first_s = layout.start_time_s + skip / rate_hz
        residuals = phase_residuals(
            before[..., skip:], after[..., skip:], burst, rate_hz, first_s, part(step, 0.1, 0.8)
        )
        for path, residual in zip(paths.values(), residuals, strict=True):
            step(0.8)
            direct_s = calibration.direct_s(path.length_m) + burst.duration_s / 2
            start_s = first_s - direct_s
            surveys.append(_survey(path, residual, start_s, burst, settings.picker, weakest))
    return tuple(surveys)


def _survey(
    path: Path, residual: Residual, start_s: float, burst: Burst, picker: Picker, weakest: float
) -> PathSurvey:
    flight_s = start_s + residual.step_s * np.arange(len(residual.baseline))
    filtered = MatchedFilter(burst, 1 / residual.step_s, len(flight_s))(residual.trials)
    if picker == Picker.MATCHED:
        picks = pick_matched(filtered, residual.floor, flight_s, burst.duration_s, weakest)
    else:
        picks = pick_threshold(residual, flight_s, burst.duration_s, weakest)
    return PathSurvey(
        path=path,
        echoes=picks.echoes,
        fault=residual.fault,
        trial_count=0 if residual.fault else len(residual.trials),
        stretch=residual.stretch,
        start_s=start_s,
        step_s=residual.step_s,
        baseline=residual.baseline,
        change=residual.trials.mean(axis=0),
        magnitude=np.abs(filtered.mean(axis=0)[::_ENVELOPE_STRIDE]),
        threshold=picks.threshold[::_ENVELOPE_STRIDE].astype(np.float32),
    )
