"""Everything that the verdict learns from a baseline."""

from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from shm_gui.analysis.baseband import find_band
from shm_gui.analysis.compensation import Reference, reference_of_spectra
from shm_gui.analysis.verdict.examination import Examined, examined
from shm_gui.analysis.verdict.faults import (
    Fault,
    Measured,
    Norms,
    find_norms,
    mark_copies,
    mark_disturbed,
    measure,
)
from shm_gui.analysis.verdict.limits import BLOCKS, HeldOut, Limits, find_limits, hold_out
from shm_gui.analysis.verdict.readings import check_readings, fingerprints
from shm_gui.analysis.verdict.robust import typical
from shm_gui.analysis.verdict.settings import VerdictSettings
from shm_gui.analysis.verdict.variation import (
    SMALLEST_CHANGE,
    Variation,
    fit_variation,
    mean_square,
)
from shm_gui.model.arrays import BoolArray, FloatArray, IntArray

LEAST_TRIALS = 2 * BLOCKS
_NO_SIGNAL_MISFIT = 0.7


@dataclass(frozen=True)
class Shortage:
    """A baseline that cannot set limits."""

    good_trials: int
    """Distinct, soundly measured, and holding waves above the noise."""
    distinct_trials: int

    @property
    def needed(self) -> int:
        return LEAST_TRIALS - self.good_trials


@dataclass(frozen=True, eq=False)
class PhaseBaseline:
    reference: Reference
    norms: Norms
    trials: Examined
    """The baseline's own, with their faults marked."""
    paths: slice
    """Where this phase's sensors lie among the paths of all phases."""
    variation: Variation
    fitted_q: FloatArray
    """(sensor,) the median Q of the trials that `variation` was fitted to."""
    held_out: list[HeldOut]


@dataclass(frozen=True, eq=False)
class HealthyModel:
    phases: tuple[PhaseBaseline, ...]
    shapes: FloatArray
    """(path, term)"""
    good_trials: IntArray
    """By path: the distinct baseline trials that were measured soundly."""
    silent: BoolArray
    """By path: it works, but no wave reaches it above the noise."""
    settings: VerdictSettings
    _limits: dict[int, Limits] = field(default_factory=dict)

    @property
    def watched(self) -> BoolArray:
        return ~self.silent & (self.good_trials >= LEAST_TRIALS)

    def limits(self, trial_count: int) -> Limits:
        """A sample larger than a held-out block has the block's limits, which errs to healthy."""
        size = min(trial_count, len(self.phases[0].held_out[-1].usable))
        if size not in self._limits:
            blocks = [phase.held_out for phase in self.phases]
            rate = self.settings.false_alarm_rate
            self._limits[size] = find_limits(blocks, self.watched, size, rate)
        return self._limits[size]

    def examine(self, phase: int, traces: FloatArray) -> Examined:
        """Check and compensate any batch of (trial, sensor, sample) traces of one phase."""
        reference, norms = self.phases[phase].reference, self.phases[phase].norms
        measured = measure(reference, reference.band.spectra(traces), check_readings(traces))
        return examined(reference, norms, self.shapes, measured, fingerprints(traces))


def fit_healthy_model(
    phases: Iterable[FloatArray],
    sample_rate_hz: float,
    start_time_s: float,
    settings: VerdictSettings,
) -> HealthyModel | Shortage:
    """From each phase's (trial, sensor, sample) baseline traces, in order of acquisition."""
    fits = [_fit_phase(traces, sample_rate_hz, start_time_s) for traces in phases]
    shapes = np.vstack([fit[1].shape for fit in fits])
    own = [
        examined(reference, norms, shapes, measured, prints)
        for reference, norms, measured, prints in fits
    ]
    for trials in own:
        mark_copies(trials.fault, trials.fingerprint)
    sound = np.hstack([trials.fault for trials in own]) == Fault.NONE
    silent = np.hstack(
        [(fit[1].misfit > _NO_SIGNAL_MISFIT) & (fit[0].amplitude > 0) for fit in fits]
    )
    good_trials = sound.sum(axis=0)
    if not np.any((good_trials >= LEAST_TRIALS) & ~silent):
        distinct = len(np.unique([trials.fingerprint for trials in own], axis=1).T)
        best = int(good_trials.max(initial=0, where=~silent))
        return Shortage(best if distinct >= LEAST_TRIALS else int(good_trials.max()), distinct)
    useful = sound.any(axis=1)
    built, first = [], 0
    for (reference, norms, _, _), trials in zip(fits, own, strict=True):
        sensors = len(reference.amplitude)
        mark_disturbed(trials.fault, trials.residual, np.full(sensors, SMALLEST_CHANGE**2))
        residual, usable = trials.residual[useful], trials.fault[useful] == Fault.NONE
        variation, held_out = fit_variation(residual, usable), hold_out(residual, usable)
        fitted_q = typical(mean_square(variation.split(residual)[0]), usable)
        paths = slice(first, first := first + sensors)
        built.append(PhaseBaseline(reference, norms, trials, paths, variation, fitted_q, held_out))
    return HealthyModel(tuple(built), shapes, good_trials, silent, settings)


def _fit_phase(
    traces: FloatArray, sample_rate_hz: float, start_time_s: float
) -> tuple[Reference, Norms, Measured, list[int]]:
    band = find_band(traces, sample_rate_hz, start_time_s)
    readings = check_readings(traces)
    spectra = band.spectra(traces)
    usable = ~readings.over_range & ~readings.constant
    reference = reference_of_spectra(band, spectra.waves, usable)
    measured = measure(reference, spectra, readings)
    return reference, find_norms(measured, usable), measured, fingerprints(traces)
