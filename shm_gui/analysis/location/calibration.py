"""The wave's speed and the system's delay, from the direct arrivals of the baseline."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shm_gui.analysis.location.matched_filter import between_samples, peaks_above
from shm_gui.model.arrays import BoolArray, FloatArray
from shm_gui.model.errors import InputError

FASTEST_M_S = 13_000.0
"""No plate wave is faster. What comes sooner is electrical crosstalk from the drive."""
NO_CANDIDATES: FloatArray = np.empty((3, 0))
_CANDIDATES = 4
_MOST_LINES = 2000
_MOST_VOTERS = 64
_WIDTH = 1 / 6
"""How far from a line, in bursts, a packet still speaks for it."""


@dataclass(frozen=True, eq=False)
class Calibration:
    """The line: travel time = delay + length / speed. The arrays have a value for each path."""

    speed_m_s: float
    delay_s: float
    lengths_m: FloatArray
    travel_s: FloatArray
    """Of the wave packet that is nearest the line; NaN for a path that holds none."""
    fitted: BoolArray
    precursor: float
    """The height of a faster mode that runs ahead of the direct wave, as a share of that wave."""

    def direct_s(self, length_m: float) -> float:
        return self.delay_s + length_m / self.speed_m_s

    @property
    def rms_error_s(self) -> float:
        errors = self.travel_s - self.delay_s - self.lengths_m / self.speed_m_s
        return float(np.sqrt(np.mean(errors[self.fitted] ** 2))) if self.fitted.any() else 0.0


def direct_candidates(
    envelope: FloatArray, travel_s: FloatArray, length_m: float, noise: float
) -> FloatArray:
    """(3, candidate): each early packet's travel time, height, and how direct it looks, up to 1.

    An edge echo may be stronger than the direct wave, and a weak faster mode may come before
    it. So a packet counts for more the stronger it is, and the weaker all earlier ones are.
    """
    peaks = peaks_above(envelope, 4 * noise)
    peaks = peaks[travel_s[peaks] > length_m / FASTEST_M_S]
    if not peaks.size:
        return NO_CANDIDATES
    peaks = peaks[envelope[peaks] >= 0.1 * envelope[peaks].max()]
    heights = envelope[peaks]
    earlier = np.maximum.accumulate(np.append(0, heights[:-1]))
    weights = np.minimum(2.5 * heights / heights.max(), 1) * np.maximum(1 - earlier / heights, 0.1)
    times_s = np.interp(between_samples(envelope, peaks), np.arange(len(travel_s)), travel_s)
    return np.array([times_s, heights, weights])[:, np.argsort(-weights)[:_CANDIDATES]]


def calibrate(
    lengths_m: FloatArray,
    candidates: Sequence[FloatArray],
    duration_s: float,
    speed_m_s: float | None = None,
    delay_s: float | None = None,
) -> Calibration:
    """Fit whichever of speed and delay is not given to the packets that line up best."""
    table = np.full((3, len(lengths_m), _CANDIDATES), np.nan)
    for path, found in enumerate(candidates):
        table[:, path, : found.shape[1]] = found
    times, heights, weights = table
    voters = np.flatnonzero(np.isfinite(times[:, 0]))
    if not voters.size:
        raise InputError(
            "No path of the baseline holds a wave packet. Check the burst's frequency."
        )
    width_s = _WIDTH * duration_s
    voters = np.random.default_rng(0).permutation(voters)[:_MOST_VOTERS]
    lines = _lines(lengths_m[voters], times[voters], speed_m_s, delay_s)
    line = _best_line(*lines, lengths_m[voters], times[voters], weights[voters], duration_s)
    for _ in range(3):
        miss = np.nan_to_num(np.abs(times - (line[1] + line[0] * lengths_m)[:, None]), nan=np.inf)
        travel_s, height, _ = table[:, np.arange(len(times)), miss.argmin(axis=1)]
        errors = miss.min(axis=1)
        fitted = errors < 2 * width_s
        if not fitted.any():
            break
        # Packets that overlap an edge echo are off by far more than the rest.
        fitted &= errors <= max(4 * np.median(errors[fitted]), width_s / 3)
        refined = _least_squares(
            lengths_m[fitted], travel_s[fitted], speed_m_s, delay_s, width_s / 2
        )
        line = refined if refined[0] > 1 / FASTEST_M_S else line
    ahead = np.where(times < travel_s[:, None], heights / height[:, None], 0).max(axis=1)
    precursor = float(np.median(ahead[fitted])) if fitted.any() else 0.0
    return Calibration(float(1 / line[0]), float(line[1]), lengths_m, travel_s, fitted, precursor)


def _lines(
    lengths_m: FloatArray, times: FloatArray, speed_m_s: float | None, delay_s: float | None
) -> tuple[FloatArray, FloatArray]:
    """The slowness and delay of lines worth trying: through one packet, or through two."""
    path, _ = found = np.nonzero(np.isfinite(times))
    length, time = lengths_m[path], times[found]
    if speed_m_s is not None:
        delay = time - length / speed_m_s if delay_s is None else np.full_like(time, delay_s)
        return np.full_like(time, 1 / speed_m_s), delay
    delay = np.full_like(time, delay_s or 0.0)
    slowness = (time - delay) / length
    if delay_s is None:
        near, far = np.nonzero(length[:, None] * 1.1 < length)
        some = np.random.default_rng(0).permutation(len(near))[:_MOST_LINES]
        near, far = near[some], far[some]
        slopes = (time[far] - time[near]) / (length[far] - length[near])
        slowness = np.append(slowness, slopes)
        delay = np.append(delay, time[near] - slopes * length[near])
    possible = slowness > 1 / FASTEST_M_S
    if not possible.any():
        raise InputError("The delay is longer than the direct waves take. Shorten it or unset it.")
    return slowness[possible], delay[possible]


def _best_line(
    slowness: FloatArray,
    delay: FloatArray,
    lengths_m: FloatArray,
    times: FloatArray,
    weights: FloatArray,
    duration_s: float,
) -> tuple[float, float]:
    misses = (times - (delay + slowness * lengths_m[:, None]).T[..., None]) / (_WIDTH * duration_s)
    votes = np.nan_to_num(weights * np.exp(-0.5 * np.minimum(misses**2, 100)))
    # With only two lengths any packets line up; the smaller delay is then the likelier.
    plausible = 1 + 0.5 / (1 + (delay / duration_s) ** 2)
    best = np.argmax(votes.max(axis=2).sum(axis=1) * plausible)
    return slowness[best], delay[best]


def _least_squares(
    lengths_m: FloatArray,
    times_s: FloatArray,
    speed_m_s: float | None,
    delay_s: float | None,
    tolerance_s: float,
) -> tuple[float, float]:
    """The slowness and the delay."""
    if speed_m_s is not None:
        offset = float(np.mean(times_s - lengths_m / speed_m_s))
        return 1 / speed_m_s, offset if delay_s is None else delay_s
    assumed_s = delay_s or 0.0
    slowness = float(lengths_m @ (times_s - assumed_s) / (lengths_m @ lengths_m))
    # Paths of nearly one length cannot tell a delay from a speed.
    if delay_s is None and np.ptp(lengths_m) > 0.1 * lengths_m.max():
        slope, intercept = np.polyfit(lengths_m, times_s, 1)
        # Only a misplaced time axis makes a delay negative, so that needs clear evidence.
        if slope > 0 and (intercept > 0 or np.std(times_s - slowness * lengths_m) > tolerance_s):
            return slope, intercept
    return slowness, assumed_s
