"""Correlate traces with the burst, and find the wave packets in the result."""

import math

import numpy as np
from scipy import fft

from shm_gui.model.arrays import ComplexArray, FloatArray, IntArray
from shm_gui.model.geometry import Burst


class MatchedFilter:
    """A copy of the burst with height A gives a magnitude that peaks at A, at its centre."""

    def __init__(self, burst: Burst, sample_rate_hz: float, sample_count: int) -> None:
        reach = math.ceil(burst.duration_s / 2 * sample_rate_hz)
        lags = np.arange(-reach, reach + 1)
        template = burst.waveform(burst.duration_s / 2 + lags / sample_rate_hz)
        self._sample_count = sample_count
        self._length = fft.next_fast_len(sample_count + len(lags), real=True)
        centred = np.zeros(self._length)
        centred[lags] = template * 2 / (template @ template)
        self._response = fft.rfft(centred).conj().astype(np.complex64)
        self.noise_gain = math.sqrt(2 / (template @ template))
        """The rms magnitude that white noise of unit standard deviation gives."""

    def __call__(self, traces: FloatArray) -> ComplexArray:
        spectra = fft.rfft(traces.astype(np.float32, copy=False), self._length) * self._response
        return np.asarray(fft.ifft(spectra, self._length)[..., : self._sample_count])


def peaks_above(values: FloatArray, level: FloatArray | float) -> IntArray:
    """The indices of a trace's local maxima that exceed a level."""
    inner = values[1:-1]
    return 1 + np.flatnonzero(
        (inner > values[:-2]) & (inner >= values[2:]) & (values > level)[1:-1]
    )


def between_samples(values: FloatArray, peaks: IntArray) -> FloatArray:
    """Refine indices along the last axis by a parabola, so that times do not sit on the grid."""
    peaks = np.clip(peaks, 1, values.shape[-1] - 2)
    left, top, right = (np.take_along_axis(values, peaks + side, -1) for side in (-1, 0, 1))
    bend = 2 * top - left - right
    offset = np.divide(right - left, 2 * bend, out=np.zeros(bend.shape), where=bend > 0)
    return np.asarray(peaks + np.clip(offset, -0.5, 0.5))


def estimate_burst(
    traces: FloatArray, sample_rate_hz: float, frequency_hz: float | None, cycles: float | None
) -> Burst:
    """Fill in what is not known of the burst from the spectrum of finite (..., sample) traces."""
    count = traces.shape[-1]
    power = np.abs(fft.rfft(traces * np.hanning(count + 2)[1:-1] ** 0.25)) ** 2
    power = power.reshape(-1, power.shape[-1]).sum(axis=0, dtype=np.float64)
    power[:3] = 0
    frequencies = fft.rfftfreq(count, 1 / sample_rate_hz)
    centre = frequency_hz or frequencies[power.argmax()]
    weights = np.maximum(power - np.median(power), 1e-300) * (
        np.abs(frequencies - centre) <= centre
    )
    centre = np.average(frequencies, weights=weights)
    width = math.sqrt(np.average((frequencies - centre) ** 2, weights=weights))
    # The power spectrum of a Hann burst of duration T has a standard deviation of 1 / (√3 T).
    fitted_cycles = np.clip(centre / (math.sqrt(3) * max(width, 1e-9)), 2, 20)
    return Burst(frequency_hz or float(centre), cycles or round(float(fitted_cycles), 1))
