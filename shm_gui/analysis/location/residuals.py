"""What the traces of one phase hold beyond their baseline, and how much of that means nothing."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import fft
from scipy.ndimage import maximum_filter1d

from shm_gui.analysis.baseband import Band, power
from shm_gui.analysis.compensation import Reference, fit_reference
from shm_gui.analysis.location.matched_filter import MatchedFilter
from shm_gui.analysis.location.subtraction import align_together, common_reference, scattered
from shm_gui.model.arrays import BoolArray, ComplexArray, FloatArray
from shm_gui.model.geometry import Burst
from shm_gui.model.progress import Progress, no_progress, part

NOISE_MARGIN = 3.0
"""Noise exceeds this many times its rms magnitude once in 8,000 wave packets."""
_LEFTOVER = 0.01
_LEFTOVER_PER_STRETCH = 2.0
"""Compensation leaves this share of each baseline packet, and more the more it stretched."""
_SAMPLES_PER_CYCLE = 12
_SOME_TRIALS = 12
"""Enough for a first reference, for the noise, or for one step between reports of progress."""


@dataclass(frozen=True, eq=False)
class Residual:
    """One path. Magnitudes are those of the matched filter, in the unit of the traces."""

    step_s: float
    baseline: FloatArray
    """(sample,) the healthy trace."""
    trials: FloatArray
    """(usable trial, sample)"""
    floor: FloatArray
    """(sample,) the magnitude that the mean of the trials may reach on a healthy plate."""
    trial_noise: float = 0.0
    """The rms magnitude of one trial's noise."""
    stretch: float = 0.0
    fault: str = ""
    """Why the path cannot be used, if it cannot."""


@dataclass(frozen=True, eq=False)
class _Group:
    """The usable trials of one path in the baseline, or in the state."""

    residuals: FloatArray
    noise: float = 0.0
    stretch: float = 0.0
    fault: str = ""


def usable_traces(traces: FloatArray) -> BoolArray:
    """Which (..., sample) traces are neither over range nor flat."""
    highest, lowest = traces.max(axis=-1), traces.min(axis=-1)
    return np.asarray(np.isfinite(highest) & np.isfinite(lowest) & (highest > lowest))


def white_noise(trace: FloatArray) -> float:
    """The standard deviation of the noise in a trace, from the floor of its spectrum."""
    window = np.hanning(len(trace))
    return math.sqrt(np.median(power(fft.rfft(trace * window))) / (math.log(2) * window @ window))


def phase_residuals(
    baseline: FloatArray,
    state: FloatArray,
    burst: Burst,
    sample_rate_hz: float,
    start_time_s: float,
    progress: Progress = no_progress,
) -> list[Residual]:
    """Compensate and subtract (trial, sensor, sample) traces; one result for each sensor."""
    some = baseline[:: math.ceil(len(baseline) / _SOME_TRIALS)]
    reference = fit_reference(some, sample_rate_hz, start_time_s)
    old_spectra = _spectra(reference.band, baseline, part(progress, 0.1, 0.3))
    new_spectra = _spectra(reference.band, state, part(progress, 0.3, 0.5))
    reference = common_reference(reference, old_spectra)
    band = _thinned(reference.band)
    step_s = 1 / band.sample_rate_hz
    matched = MatchedFilter(burst, band.sample_rate_hz, band.sample_count)
    progress(0.6)
    before = _subtract(reference, baseline, old_spectra, band, matched)
    progress(0.8)
    after = _subtract(reference, state, new_spectra, band, matched)

    healthy = band.traces(reference.envelopes * reference.amplitude[:, None])
    reach = round(burst.duration_s / 2 / step_s) + 1
    results = []
    for trace, old, new in zip(healthy, before, after, strict=True):
        progress(1.0)
        if fault := (old.fault and f"{old.fault} in the baseline") or new.fault:
            silence = np.zeros_like(trace)
            results.append(Residual(step_s, trace, silence[None], silence, fault=fault))
            continue
        # One or two trials say little about their own noise.
        trial_noise = max(new.noise, old.noise if len(new.residuals) < 3 else 0.0)
        noise = math.sqrt(old.noise**2 / len(old.residuals) + trial_noise**2 / len(new.residuals))
        packets = maximum_filter1d(np.abs(matched(trace)), reach)
        leftover = (_LEFTOVER + _LEFTOVER_PER_STRETCH * abs(new.stretch)) * packets
        drift = maximum_filter1d(_drift(old, matched), reach)
        floor = NOISE_MARGIN * noise + np.hypot(leftover, 2 * drift)
        floor = np.maximum(floor, 1e-3 * packets.max())
        results.append(Residual(step_s, trace, new.residuals, floor, trial_noise, new.stretch))
    return results


def _spectra(band: Band, traces: FloatArray, progress: Progress) -> ComplexArray:
    parts = []
    for start in range(0, len(traces), _SOME_TRIALS):
        progress(start / len(traces))
        parts.append(band.spectra(traces[start : start + _SOME_TRIALS]).waves)
    return np.concatenate(parts)


def _thinned(band: Band) -> Band:
    """The same band with no more samples than picking needs, however fast the recording was."""
    needed = max(math.ceil(_SAMPLES_PER_CYCLE * band.cycles), 2 * (band.first + band.points))
    count = fft.next_fast_len(needed, real=True)
    return replace(band, sample_count=count, sample_rate_hz=count / band.duration_s)


def _subtract(
    reference: Reference,
    traces: FloatArray,
    spectra: ComplexArray,
    band: Band,
    matched: MatchedFilter,
) -> list[_Group]:
    aligned, usable = align_together(reference, spectra)
    gains, stretches = aligned.compensation.gain, aligned.compensation.stretch
    residuals = band.traces(scattered(reference, aligned, usable) * reference.amplitude[:, None])
    white_gain = matched.noise_gain * math.sqrt(band.sample_count / traces.shape[-1])
    groups = []
    for sensor, trials in enumerate(usable.T):
        kept = residuals[trials, sensor]
        if not trials.any():
            readable = usable_traces(traces[:, sensor]).any()
            fault = "Noise or another signal" if readable else "Flat or over range"
            groups.append(_Group(kept, fault=fault))
            continue
        some = kept[:: math.ceil(len(kept) / _SOME_TRIALS)]
        scatter = power(matched(some - some.mean(axis=0))).sum(axis=0) / max(len(some) - 1, 1)
        # A single trial, or copies of one, show their noise only in the spectrum.
        first = trials.argmax()
        white = white_noise(traces[first, sensor]) * white_gain / float(gains[first, sensor])
        noise = max(math.sqrt(scatter.mean()), white)
        groups.append(_Group(kept, noise, float(np.median(stretches[trials, sensor]))))
    return groups


def _drift(baseline: _Group, matched: MatchedFilter) -> FloatArray:
    """How far the baseline's second half is from its first, beyond what noise explains.

    Averaging removes noise but not drift, which will have gone on after the baseline.
    """
    early, late = np.array_split(baseline.residuals, 2)
    if not len(late):
        return np.zeros(early.shape[-1])
    change = power(matched(late.mean(axis=0) - early.mean(axis=0)))
    chance = 6 * baseline.noise**2 * (1 / len(early) + 1 / len(late))
    return np.asarray(np.sqrt(np.maximum(change - chance, 0)))
