import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.signal import hilbert, welch

from shm_gui.analysis.traces import (
    analytic_signal,
    averaged_spectrum,
    envelope,
    noise_level,
    spectrum,
    without_gaps,
)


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


@pytest.mark.parametrize("segment", [255, 256])
def test_the_averaged_spectrum_agrees_with_scipy(segment):
    signals = np.random.default_rng(0).normal(size=(2, 3000))
    frequency_hz, density = averaged_spectrum(signals, 50.0, segment)
    expected_hz, power = welch(signals, 50.0, nperseg=segment)
    assert frequency_hz == pytest.approx(expected_hz)
    assert density[:, 1:-1] ** 2 == pytest.approx(power[:, 1:-1])


def test_noise_is_measured_under_a_far_stronger_burst():
    n = np.arange(4000)
    burst = np.exp(-(((n - 900) / 60) ** 2)) * np.cos(0.3 * n)
    noise = np.random.default_rng(0).normal(0, 1e-3, (20, 4000))
    assert noise_level(burst + noise).mean() == pytest.approx(1e-3, rel=0.06)


def test_gaps_are_filled_with_the_mean():
    signals = np.array([[1, np.inf, 3], [np.nan] * 3])
    assert without_gaps(signals).tolist() == [[1, 2, 3], [0, 0, 0]]
