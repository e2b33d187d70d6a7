"""From a scope's record to a trace on the campaign's time base: levels, range and time zero."""

import math
from dataclasses import dataclass

import numpy as np
from scipy import fft, ndimage

from shm_gui.instruments.interfaces import Trace, at_least, steps
from shm_gui.instruments.profile import Recording
from shm_gui.model.arrays import FloatArray
from shm_gui.model.geometry import Burst

DIVISIONS_EACH_WAY = 4
"""Every supported scope digitises at least this far above and below its centre."""
RANGES_V = tuple(DIVISIONS_EACH_WAY * scale for scale in steps(-3, 0)[1:])

_CLIPPED = 0.97
_AIM = 0.7
_GOOD_FILL = (0.2, 0.9)
"""A range is kept while the peak fills this much of it, so that it seldom changes."""
_NOISE_PEAK_DB = 15.0
"""Noise alone stays below this, which is 5.6 times its rms."""
_LEAST_LIKENESS = 0.8


@dataclass(frozen=True)
class Level:
    """How a record sits in its input's range. Zero and noise are measured before the burst."""

    range_v: float
    zero_v: float
    peak_v: float
    noise_v: float

    @property
    def fill(self) -> float:
        return self.peak_v / self.range_v

    @property
    def clipped(self) -> bool:
        return self.fill >= _CLIPPED

    @property
    def snr_db(self) -> float:
        """The signal's peak over the noise."""
        return 20 * math.log10(max((self.peak_v - abs(self.zero_v)) / self.noise_v, 1))

    @property
    def silent(self) -> bool:
        return self.snr_db < _NOISE_PEAK_DB

    @property
    def better_range_v(self) -> float:
        if _GOOD_FILL[0] <= self.fill <= _GOOD_FILL[1]:
            return self.range_v
        return range_for(4 * self.range_v if self.clipped else self.peak_v)


def range_for(peak_v: float) -> float:
    return at_least(peak_v / _AIM, RANGES_V)


def level(trace: Trace, range_v: float, recording: Recording) -> Level:
    # The trigger may fall anywhere in the burst.
    times_s = np.array([-recording.burst.duration_s, recording.end_s])
    first, last = np.maximum((times_s - trace.start_s) / trace.interval_s, 1).astype(int)
    quiet = trace.volts[:first]
    # A noise smaller than one code can read as none at all; this is an 8-bit code's rms error.
    noise_v = max(float(quiet.std()), range_v / 128 / math.sqrt(12))
    peak_v = float(np.abs(trace.volts[first:last]).max())
    return Level(range_v, float(quiet.mean()), peak_v, noise_v)


def time_zero_s(drive: Trace, burst: Burst) -> float | None:
    """When the burst starts in the recorded drive, finer than a sample; None if it is not there.

    The largest correlation of either sign counts, because an amplifier may invert.
    """
    model = burst.waveform(np.arange(0, burst.duration_s, drive.interval_s))
    volts = drive.volts - drive.volts.mean()
    length = fft.next_fast_len(volts.size, real=True)
    correlation = fft.irfft(fft.rfft(volts, length) * fft.rfft(model, length).conj(), length)
    lag = 1 + int(np.abs(correlation[1 : volts.size - model.size]).argmax())
    before, peak, after = correlation[lag - 1 : lag + 2]
    size = np.linalg.norm(model) * np.linalg.norm(volts[lag : lag + model.size])
    if abs(peak) <= _LEAST_LIKENESS * size:
        return None
    # Near its peak the correlation is a cosine at the burst's frequency.
    turn = 2 * math.pi * burst.frequency_hz * drive.interval_s
    fraction = math.atan((after - before) / (2 * peak * math.sin(turn))) / turn
    return drive.start_s + (lag + fraction) * drive.interval_s


def resampled(trace: Trace, time_s: FloatArray, sample_rate_hz: float) -> FloatArray:
    """The trace at these times, by cubic spline. Surplus samples are averaged, not dropped."""
    volts = trace.volts
    surplus = 1 / (sample_rate_hz * trace.interval_s)
    if surplus > 1.5:
        # As wide, in variance, as a mean over one output interval.
        volts = ndimage.gaussian_filter1d(volts, math.sqrt((surplus**2 - 1) / 12))
    positions = (time_s - trace.start_s) / trace.interval_s
    return ndimage.map_coordinates(volts, [positions], order=3, mode="nearest")
