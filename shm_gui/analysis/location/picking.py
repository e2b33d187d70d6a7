"""Two ways to time the echoes in a path's residual."""

from dataclasses import dataclass

import numpy as np

from shm_gui.analysis.location.matched_filter import between_samples, peaks_above
from shm_gui.analysis.location.residuals import NOISE_MARGIN, Residual
from shm_gui.model.arrays import BoolArray, ComplexArray, FloatArray

_MOST_ECHOES = 4
_EDGE_LEVEL = 0.4
_EDGE_LEAD = 0.367
"""A lone packet's magnitude passes that share of its height this many bursts before its peak."""
_EARLIEST = -0.3
"""In bursts. No echo overtakes the direct wave, but one that overlaps it may peak early."""


@dataclass(frozen=True, eq=False)
class Echo:
    """A wave packet that the baseline does not hold."""

    times_s: FloatArray
    """Its time of flight in each trial that shows it."""
    time_s: float
    """The median of those."""
    spread_s: float
    strength: float
    """Its height as a share of the path's largest change."""


@dataclass(frozen=True, eq=False)
class Picks:
    echoes: tuple[Echo, ...]
    """In order of arrival."""
    threshold: FloatArray
    """(sample,) the level that an echo had to exceed."""


def pick_matched(
    filtered: ComplexArray,
    floor: FloatArray,
    flight_s: FloatArray,
    duration_s: float,
    weakest: float,
) -> Picks:
    """The first packets of the matched filter's output that stand clear of the baseline's noise.

    A packet is found in the mean of the trials, where the noise is lowest, and then timed in each
    of the (trial, sample) outputs. Deciding trial by trial would lose a weak first echo in some
    of them, and time a later edge echo instead.
    """
    magnitudes, mean_magnitude = np.abs(filtered), np.abs(filtered.mean(axis=0))
    causal = _causal(flight_s, duration_s)
    largest = mean_magnitude[causal].max(initial=0.0)
    threshold = np.maximum(floor, weakest * largest)
    peaks = peaks_above(mean_magnitude, threshold)
    reach = max(round(0.4 * duration_s / (flight_s[1] - flight_s[0])), 2)
    echoes = []
    for peak in peaks[causal[peaks]][:_MOST_ECHOES]:
        start, stop = _packet(mean_magnitude, peak, reach)
        tops = start + magnitudes[:, start:stop].argmax(axis=1, keepdims=True)
        times_s = _times(between_samples(magnitudes, tops)[:, 0], flight_s)
        times_s -= _lag_s(mean_magnitude, floor, peak, flight_s, duration_s)
        echoes.append(_echo(times_s, mean_magnitude[peak] / largest))
    return Picks(tuple(echoes), threshold)


def pick_threshold(
    residual: Residual, flight_s: FloatArray, duration_s: float, weakest: float
) -> Picks:
    """The published method: in each trial, the mean time of the first packet's high peaks."""
    causal = _causal(flight_s, duration_s)
    largest = np.abs(residual.trials.mean(axis=0)[causal]).max(initial=0.0)
    level = max(weakest * largest, NOISE_MARGIN * residual.trial_noise)
    threshold = np.maximum(residual.floor, level)
    times_s, heights = [], []
    for trial in residual.trials:
        peaks = peaks_above(trial, threshold)
        if (peaks := peaks[causal[peaks]]).size:
            # The first peak to pass is already some way into the packet.
            peaks = peaks[flight_s[peaks] < flight_s[peaks[0]] + 0.7 * duration_s]
            times_s.append(_times(between_samples(trial, peaks), flight_s).mean())
            heights.append(trial[peaks].max())
    if 2 * len(times_s) <= len(residual.trials) or not largest:
        return Picks((), threshold)
    return Picks((_echo(np.array(times_s), np.median(heights) / largest),), threshold)


def _echo(times_s: FloatArray, strength: float) -> Echo:
    return Echo(times_s, float(np.median(times_s)), float(times_s.std()), min(float(strength), 1))


def _causal(flight_s: FloatArray, duration_s: float) -> BoolArray:
    """The times at which an echo can come and still be recorded whole."""
    latest_s = float(flight_s[-1]) - duration_s / 2
    return (flight_s > _EARLIEST * duration_s) & (flight_s < latest_s)


def _lag_s(
    magnitude: FloatArray, floor: FloatArray, peak: int, flight_s: FloatArray, duration_s: float
) -> float:
    """How much later a packet peaks than its leading edge says that it should.

    Waves that follow closely, round the damage's rim or from an edge, merge with the first echo
    and delay its peak. They hardly touch its leading edge.
    """
    level = _EDGE_LEVEL * magnitude[peak]
    rising = magnitude[: peak + 1]
    below = np.flatnonzero(rising < level)
    if level < floor[peak] / 2 or not below.size or rising[below[-1] :].argmax() + below[-1] < peak:
        return 0.0
    edge = slice(below[-1], below[-1] + 2)
    edge_s = np.interp(level, magnitude[edge], flight_s[edge])
    peak_s = _times(between_samples(magnitude, np.array([peak])), flight_s)[0]
    return max(float(peak_s - edge_s) - _EDGE_LEAD * duration_s, 0.0)


def _packet(magnitude: FloatArray, peak: int, reach: int) -> tuple[int, int]:
    """The samples within reach of a peak and on its side of the valleys next to it."""
    before = magnitude[max(peak - reach, 0) : peak + 1]
    after = magnitude[peak : peak + reach + 1]
    return peak - len(before) + 1 + int(before.argmin()), peak + int(after.argmin()) + 1


def _times(indices: FloatArray, flight_s: FloatArray) -> FloatArray:
    return np.asarray(flight_s[0] + indices * (flight_s[1] - flight_s[0]))
