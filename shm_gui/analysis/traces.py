"""Views of sampled signals. Time runs along the last axis, and the samples are finite."""

import numpy as np
from scipy import fft

from shm_gui.model.arrays import ComplexArray, FloatArray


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
