import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import hilbert

from shm_gui.analysis.traces import analytic_signal, envelope, spectrum


def test_the_envelope_of_a_pulse_is_its_window_whatever_the_offset():
    n = np.arange(1001)
    window = np.exp(-(((n - 400) / 60) ** 2))
    assert envelope(3 + window * np.cos(0.5 * n)) == pytest.approx(window, abs=1e-6)


def test_the_analytic_signal_agrees_with_scipy_and_keeps_single_precision():
    signals = np.random.default_rng(0).normal(size=(2, 3, 800)).astype(np.float32)
    ours = analytic_signal(signals)
    assert ours.dtype == np.complex64
    assert ours == pytest.approx(hilbert(signals, 1000)[..., :800], abs=1e-5)


@given(count=st.integers(1, 300))
def test_the_real_part_is_the_signal_at_any_length(count):
    signal = np.random.default_rng(count).normal(size=count)
    assert analytic_signal(signal).real == pytest.approx(signal)


def test_a_sine_shows_its_height_at_its_frequency():
    frequency_hz, amplitude = spectrum(5 + 2 * np.sin(2 * np.pi * 50 * np.arange(1000) / 1e3), 1e3)
    assert frequency_hz[amplitude.argmax()] == 50
    assert amplitude.max() == pytest.approx(2)
