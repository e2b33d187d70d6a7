"""Weigh a sample's traces of one phase against the healthy limits."""

from dataclasses import dataclass

import numpy as np

from shm_gui.analysis.baseband import power
from shm_gui.analysis.verdict.baseline import HealthyModel, PhaseBaseline
from shm_gui.analysis.verdict.examination import Examined
from shm_gui.analysis.verdict.faults import Fault, mark_copies, mark_disturbed
from shm_gui.analysis.verdict.limits import Limits
from shm_gui.analysis.verdict.robust import typical
from shm_gui.analysis.verdict.variation import mean_square
from shm_gui.model.arrays import BoolArray, ComplexArray, FloatArray, IntArray

LIKELY_REMAINDER = 0.06
WORST_REMAINDER = 0.35
"""Of the change that a stretch removes, the share that it leaves: as a rule, and at worst.

A plate with one kind of wave leaves about 1 %, and a pipe whose modes respond differently 20 %.
"""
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
    lookalike: IntArray
    ratios: Ratios
    """Of one group: the mean of the sound traces."""
    profile: FloatArray
    """(sensor, point): Q against its limit, moment by moment."""
    gain: FloatArray
    """(sensor,) medians, relative to the baseline's."""
    delay_s: FloatArray
    stretch: FloatArray


def weigh(model: HealthyModel, phase: int, sample: Examined) -> Evidence:
    """Average the sample's sound traces, which keeps a lasting change and thins the noise."""
    baseline = model.phases[phase]
    single_q = model.limits(1).usual_q[baseline.paths]
    fault = sample.fault.copy()
    mark_copies(fault, sample.fingerprint)
    mark_disturbed(fault, sample.residual, single_q)
    sound = fault == Fault.NONE
    counts = np.maximum(sound.sum(axis=0), 1).astype(np.float32)

    outside, scores = baseline.variation.split(sample.residual)
    weight = (sound / counts)[..., None]
    mean = np.sum(outside * weight, axis=0, keepdims=True)
    scatter = np.sum(mean_square(outside - mean) * sound, axis=0) / np.maximum(counts - 1, 1)
    noise = np.maximum(scatter, single_q + _added_noise(baseline, typical(sample.noise, sound)))
    gain, delay_s, stretch = (
        typical(values, sound) for values in (sample.gain, sample.delay_s, sample.stretch)
    )
    ratios, profile = _ratios(
        model,
        baseline,
        model.limits(len(sample)),
        mean,
        np.sum(scores * weight, axis=0, keepdims=True),
        noise / counts,
        _novelty(baseline, delay_s[None], stretch[None], sound.any(axis=0)[None]),
    )
    own, own_sound = baseline.trials, baseline.trials.fault == Fault.NONE
    return Evidence(
        fault,
        sample.lookalike,
        ratios,
        profile[0],
        gain / np.maximum(typical(own.gain, own_sound), 1e-9),
        delay_s - typical(own.delay_s, own_sound),
        stretch - typical(own.stretch, own_sound),
    )


def weigh_singly(model: HealthyModel, phase: int, trials: Examined) -> FloatArray:
    """(trial, sensor): Q against its limit, with each trial taken as a sample of one."""
    baseline, limits = model.phases[phase], model.limits(1)
    noise = limits.usual_q[baseline.paths] + _added_noise(baseline, trials.noise)
    novelty = _novelty(baseline, trials.delay_s, trials.stretch, trials.fault == Fault.NONE)
    split = baseline.variation.split(trials.residual)
    return _ratios(model, baseline, limits, *split, noise, novelty)[0].q


def _ratios(
    model: HealthyModel,
    baseline: PhaseBaseline,
    limits: Limits,
    outside: ComplexArray,
    scores: FloatArray,
    noise_in_mean: FloatArray,
    novelty: tuple[FloatArray, FloatArray],
) -> tuple[Ratios, FloatArray]:
    """`outside` and `scores` are (group, sensor, ...) means."""
    paths, reference = baseline.paths, baseline.reference
    single_q, usual_t2 = model.limits(1).usual_q[paths], limits.usual_t2[paths]
    t2 = np.sum(scores**2, axis=-1)
    added_noise = np.maximum(noise_in_mean - single_q / limits.size, 0)
    t2_limit = limits.t2_factor * usual_t2
    # The components were estimated in noise, so a long move along one leaks into Q.
    leak = baseline.fitted_q * np.minimum(t2, t2_limit) / np.maximum(model.good_trials[paths], 1)
    usual_limit = limits.q_factor * limits.usual_q[paths] + model.settings.smallest_change**2
    limit = (usual_limit + _NOISE_FACTOR * (added_noise + leak))[..., None]

    # What compensation leaves lies where the waves are, so a scatter between them stays visible.
    waves = power(reference.envelopes)
    waves = (np.roll(waves, 1, axis=-1) + 2 * waves + np.roll(waves, -1, axis=-1)) / 4 + _SPILL
    lever = (reference.band.position + reference.band.start_time_s / reference.band.duration_s) ** 2
    delay_s, stretch = novelty
    delay_rad = np.minimum(2 * np.pi * reference.band.carrier_hz * delay_s, 2) / 2
    position = reference.band.position
    at_ends = np.exp(-np.minimum(position, 1 - position) / reference.band.fade_length)
    moved = (_DELAY_REMAINDER + _END_REMAINDER * at_ends) * delay_rad[:, None, None]
    own = baseline.trials
    uneven = typical(power(own.residual), (own.fault == Fault.NONE)[..., None])
    limit = limit + waves * moved**2 + uneven * (_END_REMAINDER / 2 * delay_rad[:, None, None]) ** 2
    removed = waves * lever * (2 * np.pi * reference.band.cycles * stretch[:, None, None]) ** 2

    energy = power(outside)
    profile = energy / (limit + LIKELY_REMAINDER**2 * removed)
    worst = limit + WORST_REMAINDER**2 * removed
    # A move along the components that would be harmless even outside them is harmless.
    moved_within = np.sum((scores * baseline.variation.spread) ** 2, axis=-1) / energy.shape[-1]
    blindness = 1 + _NOISE_FACTOR * added_noise / usual_limit
    ratios = Ratios(
        profile.mean(axis=-1),
        np.mean(energy / worst, axis=-1),
        np.minimum(t2 / (t2_limit * blindness), moved_within / worst.mean(axis=-1)),
        np.broadcast_to(blindness, t2.shape),
    )
    return ratios, profile


def _added_noise(baseline: PhaseBaseline, noise: FloatArray) -> FloatArray:
    own = baseline.trials
    return np.maximum(noise - typical(own.noise, own.fault == Fault.NONE, 0.9), 0)


def _novelty(
    baseline: PhaseBaseline, delay_s: FloatArray, stretch: FloatArray, sound: BoolArray
) -> tuple[FloatArray, FloatArray]:
    """(group,): how far delay and stretch must reach to take in a quarter of the baseline.

    A condition that the baseline holds well gives nothing, whatever others it holds. Temperature
    moves every path and damage few, so the median over the sensors is taken.
    """
    own = baseline.trials
    own_sound = own.fault == Fault.NONE
    found = []
    for values, known in ((delay_s, own.delay_s), (stretch, own.stretch)):
        distance = typical(np.abs(known[:, None] - values), own_sound[:, None], 0.25)
        found.append(typical(distance.T, (sound & own_sound.any(axis=0)).T))
    return found[0], found[1]
