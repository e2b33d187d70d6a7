"""Views of sampled signals. Time runs along the last axis; `without_gaps` makes them finite."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from shm_gui.model.arrays import ComplexArray, FloatArray

_NOISE_SAMPLES = 1 << 14


def analytic_signal(signals: FloatArray) -> ComplexArray:
    """The signals plus i times their Hilbert transform, in the precision of the input."""
    count = signals.shape[-1]
    # Zeros after the record keep a strong start from wrapping round into a quiet end.
    length = fft.next_fast_len(count + count // 4, real=True)
    one_sided = fft.rfft(signals, length)
    one_sided[..., 1 : (length + 1) // 2] *= 2
    return fft.ifft(one_sided, length)[..., :count]


def envelope(signals: FloatArray) -> FloatArray:
    """The amplitude of each signal's oscillation about its mean."""
    return np.abs(analytic_signal(signals - signals.mean(axis=-1, keepdims=True)))


def spectrum(signals: FloatArray, sample_rate_hz: float) -> tuple[FloatArray, FloatArray]:
    """Frequencies in Hz and one-sided amplitudes, without the mean: a sine shows its height.

    No window is applied, since one would suppress the early arrivals of a burst.
    """
    count = signals.shape[-1]
    length = fft.next_fast_len(count, real=True)
    transform = fft.rfft(signals - signals.mean(axis=-1, keepdims=True), length)
    return fft.rfftfreq(length, 1 / sample_rate_hz), np.abs(transform) * (2 / count)


def averaged_spectrum(
    signals: FloatArray, sample_rate_hz: float, segment: int
) -> tuple[FloatArray, FloatArray]:
    """Frequencies in Hz and the amplitude density (unit/√Hz) of steady signals, after Welch.

    The segments have `segment` samples, at least three, under a Hann window; they overlap by half.
    """
    window = np.hanning(segment + 1)[:-1].astype(signals.dtype)
    pieces = sliding_window_view(signals, segment, axis=-1)[..., :: segment - segment // 2, :]
    transform = fft.rfft((pieces - pieces.mean(axis=-1, keepdims=True)) * window)
    density = np.mean(np.abs(transform) ** 2, axis=-2) * 2 / (sample_rate_hz * np.sum(window**2))
    return fft.rfftfreq(segment, 1 / sample_rate_hz), np.sqrt(density)


def noise_level(signals: FloatArray) -> FloatArray:
    """The rms of the white noise in each signal, from the floor of its spectrum.

    This holds while the signal proper fills well under half of the band, as a burst does.
    """
    start = signals[..., :_NOISE_SAMPLES]
    # The ends are left off the window, since they would be zero.
    window = np.hanning(start.shape[-1] + 2)[1:-1].astype(np.float32)
    amplitude = np.abs(fft.rfft((start - start.mean(axis=-1, keepdims=True)) * window))
    # The power of white noise in a bin is exponential, with a median of ln 2 times its mean.
    level: FloatArray = np.median(amplitude, axis=-1) / np.sqrt(np.log(2) * np.sum(window**2))
    return level


def without_gaps(signals: FloatArray) -> FloatArray:
    """The signals with each over-range sample replaced by the mean of its trace's others."""
    finite = np.isfinite(signals)
    if finite.all():
        return signals
    total = np.sum(signals, axis=-1, where=finite, keepdims=True)
    mean = total / np.maximum(finite.sum(axis=-1, keepdims=True), 1)
    return np.where(finite, signals, mean.astype(signals.dtype))
