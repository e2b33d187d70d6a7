"""Weigh a sample's traces of one phase against the healthy limits."""

from dataclasses import dataclass

import numpy as np

from shm_gui.analysis.baseband import power
from shm_gui.analysis.verdict.baseline import HealthyModel, PhaseBaseline
from shm_gui.analysis.verdict.examination import Examined
from shm_gui.analysis.verdict.faults import Fault, mark_clipped, mark_copies, mark_disturbed
from shm_gui.analysis.verdict.limits import Limits
from shm_gui.analysis.verdict.robust import typical
from shm_gui.analysis.verdict.variation import Split, mean_square
from shm_gui.model.arrays import BoolArray, FloatArray, IntArray

_LIKELY_REMAINDER = 0.06
_WORST_REMAINDER = 0.35
"""Of the change that a stretch removes, the share that it leaves: as a rule, and at worst.

A plate with one kind of wave leaves about 1 %, and a pipe whose modes respond differently 20 %.
The share grows once the carrier has slipped by more than a radian.
"""
_MOST_CALLED_HEALTHY = 0.1
"""Of the waves' amplitude. However large the stretch, more than this is at best inconclusive."""
_SPILL = 0.01
"""The share of the remainder that falls between the waves, or comes from beyond the record."""
_NOISE_FACTOR = 2.0
"""Noise that the baseline did not show is allowed this many times its expected energy."""
_DELAY_REMAINDER = 0.005
_END_REMAINDER = 0.3
"""Of the waves, and of those cut by the record's ends, after a delay of two radians or more."""


@dataclass(frozen=True, eq=False)
class Ratios:
    """Energies as multiples of their limits. Each is (group, sensor)."""

    q: FloatArray
    sure_q: FloatArray
    """With the most that temperature could have left counted as healthy."""
    t2: FloatArray
    blindness: FloatArray
    """How many times the sample's own noise has raised the limit."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """What one phase says of one sample."""

    fault: IntArray
    """(trial, sensor)"""
    ratios: Ratios
    """Of one group: the mean of the sound traces."""
    profile: FloatArray
    """(sensor, point): Q against its limit, moment by moment."""
    compensation: FloatArray
    """(sensor, 3): the median of `Examined.compensation`, less the baseline's."""


def weigh(model: HealthyModel, phase: int, sample: Examined) -> Evidence:
    """Average the sample's sound traces, which keeps a lasting change and thins the noise."""
    baseline = model.phases[phase]
    single_q = model.limits(1).usual_q[baseline.paths]
    fault = sample.fault.copy()
    mark_copies(fault, sample.fingerprint)
    mark_clipped(fault, sample.rails, baseline.finely_resolved)
    mark_disturbed(fault, sample.residual, single_q + model.settings.smallest_change**2)
    sound = fault == Fault.NONE
    counts = np.maximum(sound.sum(axis=0), 1).astype(np.float32)

    outside, scores = baseline.variation.split(sample.residual)
    weight = (sound / counts)[..., None]
    mean = np.sum(outside * weight, axis=0, keepdims=True)
    scatter = np.sum(mean_square(outside - mean) * sound, axis=0) / np.maximum(counts - 1, 1)
    louder = np.maximum(typical(sample.noise, sound) - baseline.loudest_noise, 0)
    compensation = typical(sample.compensation, sound[..., None])
    ratios, profile = _ratios(
        model,
        baseline,
        model.limits(len(sample)),
        (mean, np.sum(scores * weight, axis=0, keepdims=True)),
        np.maximum(scatter, single_q + louder) / counts,
        _novelty(baseline, compensation[None], sound.any(axis=0)[None]),
    )
    return Evidence(fault, ratios, profile[0], compensation - baseline.usual_compensation)


def weigh_singly(model: HealthyModel, phase: int, trials: Examined) -> FloatArray:
    """(trial, sensor): Q against its limit, with each trial taken as a sample of one."""
    return _singly(model, phase, trials, model.phases[phase].variation.split(trials.residual))


def weigh_baseline(model: HealthyModel, phase: int) -> FloatArray:
    """The same for the baseline's modelled trials, each while its block is held out."""
    baseline = model.phases[phase]
    outside = np.vstack([block.outside for block in baseline.held_out])
    scores = np.vstack([block.scores for block in baseline.held_out])
    return _singly(model, phase, baseline.trials[model.modelled], (outside, scores))


def _singly(model: HealthyModel, phase: int, trials: Examined, split: Split) -> FloatArray:
    baseline, limits = model.phases[phase], model.limits(1)
    noise = limits.usual_q[baseline.paths] + np.maximum(trials.noise - baseline.loudest_noise, 0)
    novelty = _novelty(baseline, trials.compensation, trials.sound)
    return _ratios(model, baseline, limits, split, noise, novelty)[0].q


def _ratios(
    model: HealthyModel,
    baseline: PhaseBaseline,
    limits: Limits,
    means: Split,
    noise_in_mean: FloatArray,
    novelty: FloatArray,
) -> tuple[Ratios, FloatArray]:
    """Also the (group, sensor, point) profile of Q."""
    paths = baseline.paths
    energy, scores = power(means[0]), means[1]
    t2, t2_limit = np.sum(scores**2, axis=-1), limits.t2_factor * limits.usual_t2[paths]
    usual_limit = limits.q_factor * limits.usual_q[paths] + model.settings.smallest_change**2
    added_noise = np.maximum(noise_in_mean - model.limits(1).usual_q[paths] / limits.size, 0)
    # The components were estimated in noise, so a long move along one leaks into Q.
    leak = baseline.fitted_q * np.minimum(t2, t2_limit) / np.maximum(model.good_trials[paths], 1)
    left_by_delay, likely, worst = _remainders(baseline, novelty)
    limit = (usual_limit + _NOISE_FACTOR * (added_noise + leak))[..., None] + left_by_delay
    profile = energy / (limit + likely)
    worst = limit + worst
    blindness = np.broadcast_to(1 + _NOISE_FACTOR * added_noise / usual_limit, t2.shape)
    # A move along the components that would be harmless even outside them is harmless.
    within = np.sum((scores * baseline.variation.spread) ** 2, axis=-1) / worst.sum(axis=-1)
    ratios = Ratios(
        profile.mean(axis=-1),
        np.mean(energy / worst, axis=-1),
        np.minimum(t2 / (t2_limit * blindness), within),
        blindness,
    )
    return ratios, profile


def _remainders(baseline: PhaseBaseline, novelty: FloatArray) -> tuple[FloatArray, ...]:
    """(group, sensor, point): power left by a new delay, and by a stretch (likely, and worst).

    They lie where the waves are, so a scatter that arrives between them stays in plain view.
    """
    band = baseline.reference.band
    _, delay_s, stretch = novelty.T[..., None, None]
    waves = power(baseline.reference.envelopes)
    waves = (np.roll(waves, 1, axis=-1) + 2 * waves + np.roll(waves, -1, axis=-1)) / 4
    at_ends = np.exp(-np.minimum(band.position, 1 - band.position) / band.fade_length)
    left = (waves + _SPILL) * (_DELAY_REMAINDER + _END_REMAINDER * at_ends) ** 2
    left += baseline.unevenness * _END_REMAINDER**2
    radians_a_second = 2 * np.pi * band.carrier_hz
    time_s = band.start_time_s + band.position * band.duration_s
    slip_rad = np.abs(radians_a_second * time_s * stretch)
    likely = np.minimum(_LIKELY_REMAINDER * slip_rad, _MOST_CALLED_HEALTHY) ** 2
    # At the very worst a wave is left in antiphase, at twice its amplitude.
    worst = np.minimum((_WORST_REMAINDER * slip_rad) ** 2 * np.maximum(slip_rad, 1), 4)
    return (
        left * np.minimum(radians_a_second * delay_s / 2, 1) ** 2,
        (waves + _SPILL) * likely,
        waves * worst + 4 * _SPILL * likely,
    )


def _novelty(baseline: PhaseBaseline, compensation: FloatArray, sound: BoolArray) -> FloatArray:
    """(group, 3): how far each compensation must reach to take in a quarter of the baseline.

    A condition that the baseline holds well gives nothing, whatever others it holds. Temperature
    moves every path and damage few, so the median over the sensors is taken.
    """
    own = baseline.trials
    offset, usable = own.compensation[:, None] - compensation, own.sound[:, None, :, None]
    reach = typical(np.abs(offset), usable, 0.25)
    # Between two of the baseline's conditions, its components take out the linear part.
    above = np.sum((offset > 0) & usable, axis=0) / np.maximum(usable.sum(axis=0), 1)
    reach[(above > 0.2) & (above < 0.8)] /= 2
    return typical(reach.swapaxes(0, 1), (sound & own.sound.any(axis=0)).T[..., None])
