"""Everything that the verdict learns from a baseline."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from shm_gui.analysis.baseband import ANY_FREQUENCY, find_band, power
from shm_gui.analysis.compensation import Reference, reference_of_spectra
from shm_gui.analysis.crosstalk import crosstalk_samples
from shm_gui.analysis.verdict.examination import Examined, examined
from shm_gui.analysis.verdict.faults import (
    Measured,
    Norms,
    find_norms,
    mark_copies,
    mark_disturbed,
    measure,
)
from shm_gui.analysis.verdict.limits import HeldOut, Limits, find_limits, hold_out
from shm_gui.analysis.verdict.readings import check_readings, fingerprints
from shm_gui.analysis.verdict.robust import typical
from shm_gui.analysis.verdict.settings import LEAST_TRIALS, VerdictSettings
from shm_gui.analysis.verdict.variation import RESOLUTION, Variation, fit_variation, mean_square
from shm_gui.model.arrays import BoolArray, FloatArray, IntArray
from shm_gui.model.progress import Progress, no_progress

_NO_SIGNAL_MISFIT = 0.7


@dataclass(frozen=True)
class Shortage:
    """A baseline that cannot set limits."""

    good_trials: int
    """Distinct, soundly measured, and holding waves that repeat."""
    distinct_trials: int


@dataclass(frozen=True, eq=False)
class PhaseBaseline:
    reference: Reference
    norms: Norms
    trials: Examined
    """The baseline's own, with their faults marked."""
    paths: slice
    """Where this phase's sensors lie among the paths of all phases."""
    variation: Variation
    held_out: list[HeldOut]

    @cached_property
    def fitted_q(self) -> FloatArray:
        """(sensor,): the median Q of the trials that `variation` was fitted to."""
        outside, _ = self.variation.split(self.trials.residual)
        return typical(mean_square(outside), self.trials.sound)

    @cached_property
    def unevenness(self) -> FloatArray:
        """(sensor, point): the power by which the baseline's conditions miss the reference."""
        return typical(power(self.trials.residual), self.trials.sound[..., None])

    @cached_property
    def finely_resolved(self) -> bool:
        """Whether the highest and lowest values of a trace hardly ever recur in another trial."""
        ordered = np.sort(np.where(self.trials.sound[..., None], self.trials.rails, np.nan), axis=0)
        return bool(np.sum(ordered[1:] == ordered[:-1]) < 0.05 * np.isfinite(ordered).sum())

    @cached_property
    def loudest_noise(self) -> FloatArray:
        return typical(self.trials.noise, self.trials.sound, 0.9)

    @cached_property
    def usual_compensation(self) -> FloatArray:
        return typical(self.trials.compensation, self.trials.sound[..., None])


@dataclass(frozen=True, eq=False)
class HealthyModel:
    settings: VerdictSettings
    phases: tuple[PhaseBaseline, ...]
    shapes: FloatArray
    """(path, term)"""
    modelled: BoolArray
    """The baseline trials that have a sound trace, and so a place in the held-out blocks."""
    good_trials: IntArray
    """By path: the distinct baseline trials that were measured soundly."""
    silent: BoolArray
    """By path: it records, but no wave reaches it above the noise."""
    crosstalk: int
    """Samples at the start of each trace that are checked, but not compared."""
    _limits: dict[int, Limits] = field(default_factory=dict)

    @cached_property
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
        spectra = reference.band.spectra(traces[..., self.crosstalk :])
        measured = measure(reference, spectra, check_readings(traces))
        return examined(reference, norms, self.shapes, measured, fingerprints(traces))


def fit_healthy_model(
    phases: Sequence[FloatArray],
    sample_rate_hz: float,
    start_time_s: float,
    settings: VerdictSettings,
    between_hz: tuple[float, float] = ANY_FREQUENCY,
    progress: Progress = no_progress,
) -> HealthyModel | Shortage:
    """From each phase's (trial, sensor, sample) baseline traces, in order of acquisition."""
    prints = [fingerprints(traces) for traces in phases]
    distinct = len(set(zip(*prints, strict=True)))
    if distinct < LEAST_TRIALS:
        return Shortage(distinct, distinct)
    bands, crosstalk = [], 0
    for traces in phases:
        progress(0)
        bands.append(find_band(traces, sample_rate_hz, start_time_s, between_hz))
        crosstalk = max(crosstalk, crosstalk_samples(traces, bands[-1]))
    start_time_s += crosstalk / sample_rate_hz
    references: list[Reference] = []
    measured: list[Measured] = []
    norms: list[Norms] = []
    for done, traces in enumerate(phases):
        progress(0.7 * done / len(phases))
        waves = traces[..., crosstalk:]
        band = bands[done]
        if crosstalk:
            band = find_band(waves, sample_rate_hz, start_time_s, between_hz)
        readings, spectra = check_readings(traces), band.spectra(waves)
        usable = ~readings.over_range & ~readings.constant
        references.append(reference_of_spectra(band, spectra.waves, usable))
        measured.append(measure(references[-1], spectra, readings))
        norms.append(find_norms(measured[-1], usable))

    shapes = np.vstack([each.shape for each in norms])
    own = [
        examined(references[phase], norms[phase], shapes, measured[phase], prints[phase])
        for phase in range(len(phases))
    ]
    for trials in own:
        mark_copies(trials.fault, trials.fingerprint)
    silent = np.hstack([each.misfit for each in norms]) > _NO_SIGNAL_MISFIT
    sound = np.hstack([trials.sound for trials in own]) & ~silent
    good_trials, modelled = sound.sum(axis=0), np.asarray(sound.any(axis=1))
    if good_trials.max() < LEAST_TRIALS:
        return Shortage(int(good_trials.max()), distinct)

    least = RESOLUTION**2 + settings.smallest_change**2
    built: list[PhaseBaseline] = []
    for reference, usual, trials in zip(references, norms, own, strict=True):
        progress(0.7 + 0.3 * len(built) / len(phases))
        first, sensors = built[-1].paths.stop if built else 0, len(reference.amplitude)
        mark_disturbed(trials.fault, trials.residual, np.full(sensors, least))
        residual, usable = trials.residual[modelled], trials.sound[modelled]
        models = fit_variation(residual, usable), hold_out(residual, usable)
        built.append(
            PhaseBaseline(reference, usual, trials, slice(first, first + sensors), *models)
        )
    return HealthyModel(settings, tuple(built), shapes, modelled, good_trials, silent, crosstalk)
