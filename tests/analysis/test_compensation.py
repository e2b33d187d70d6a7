import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shm_gui.analysis.baseband import find_band
from shm_gui.analysis.compensation import fit_reference, subtract_baseline
from shm_gui.model.errors import InputError
from tests.wave_packets import Packets, repeats, rms

PLATE = Packets(phases=1)
REFERENCE = fit_reference(PLATE.clean(), PLATE.rate_hz, 0.0)


@given(st.floats(0.2, 5), st.floats(-15e-6, 15e-6), st.floats(-0.01, 0.01))
def test_gain_delay_and_stretch_are_recovered_and_removed(gain, delay_s, stretch):
    residual, found = subtract_baseline(REFERENCE, gain * PLATE.clean(stretch, delay_s))
    assert found.gain == pytest.approx(gain, rel=0.02)
    assert found.stretch == pytest.approx(stretch, abs=2e-5 + 0.03 * abs(stretch))
    assert found.delay_s == pytest.approx(delay_s, abs=2e-8 + 5e-5 * abs(stretch))
    assert np.all(rms(residual) < (0.003 + 3 * abs(stretch)) * rms(PLATE.clean()))


def test_a_scatter_survives_the_subtraction_of_a_warm_plate():
    scatter = PLATE.clean(scatter=0.1) - PLATE.clean()
    residual, _ = subtract_baseline(REFERENCE, 0.8 * PLATE.clean(0.003, scatter=0.1))
    assert np.all(rms(residual - scatter) < 0.25 * rms(scatter))


def test_a_baseline_whose_polarity_alternates_does_not_cancel():
    baseline = repeats(PLATE.clean(), 10, np.random.default_rng(0))[:, 0]
    baseline[::2] *= -1
    reference = fit_reference(baseline, PLATE.rate_hz, 0.0)
    assert reference.amplitude == pytest.approx(REFERENCE.amplitude, rel=0.03)


def test_the_band_holds_the_burst_and_not_the_hum():
    waves = PLATE.clean()
    band = find_band(waves + 5 * rms(waves) * np.sin(14e3 * PLATE.time_s), PLATE.rate_hz)
    assert band.carrier_hz == pytest.approx(PLATE.frequency_hz, rel=0.1)
    assert band.points < PLATE.samples / 10
    restored = band.traces(band.envelopes(band.spectra(waves).waves))
    assert np.all(rms(restored - waves) < 0.04 * rms(waves))


def test_noise_in_the_band_is_judged_from_beside_it():
    spectra = REFERENCE.band.spectra(np.random.default_rng(0).normal(size=(300, PLATE.samples)))
    inside = np.sum(np.abs(spectra.waves) ** 2, axis=-1)
    assert spectra.noise.mean() == pytest.approx(inside.mean(), rel=0.05)


def test_traces_too_short_for_a_band_are_refused():
    with pytest.raises(InputError, match="32 samples"):
        fit_reference(np.ones((3, 1, 8)), 1e6, 0.0)
