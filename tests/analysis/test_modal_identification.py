import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, signal

from shm_gui.analysis.modal.identify import ModalSettings, identify
from shm_gui.analysis.modal.picking import Picks
from shm_gui.analysis.modal.preprocess import Transformed
from shm_gui.analysis.modal.records import Records
from shm_gui.analysis.modal.ssi import Subspace, lagged_products, shape_agreement
from shm_gui.analysis.modal.stabilisation import Status
from shm_gui.analysis.modal.survey import survey
from shm_gui.model.errors import InputError
from tests.modal_structures import modal_response, random_structure

TRUE_HZ = np.array([2.0, 5.5, 13.0])
SHAPES = np.array([[0.4, 1.0, 0.7], [0.8, 0.3, -1.0], [1.0, -0.8, 0.5]])


def response(samples=20_000, seed=0, damping=0.02, **options):
    rng = np.random.default_rng(seed)
    return modal_response(TRUE_HZ, damping, SHAPES, 100, samples, rng, **options)


def found(*records, rate_hz=100, **settings):
    return identify(Records.of(records, rate_hz), ModalSettings(**settings))


def frequencies(modes):
    return [mode.frequency_hz for mode in modes]


@given(
    st.integers(1, 6),
    st.integers(1, 3),
    st.sampled_from([130, 257, 700, 20_001]),
    st.integers(1, 128),
)
def test_lagged_products_are_the_plain_sums(segments, channels, samples, lags):
    y = np.random.default_rng(0).normal(size=(segments, channels, samples))
    plain = [y[..., lag:] @ y[..., : samples - lag].mT for lag in range(lags)]
    assert np.allclose(lagged_products(y, lags), np.stack(plain, axis=1))


def test_exact_correlations_give_the_poles_and_shapes_of_their_system():
    rng = np.random.default_rng(0)
    exponents = 2 * np.pi * TRUE_HZ * (-0.05 + 1j * np.sqrt(1 - 0.05**2))
    a = linalg.block_diag(*([[z.real, z.imag], [-z.imag, z.real]] for z in np.exp(exponents / 50)))
    c, b = rng.normal(size=(3, 6)), rng.normal(size=(6, 1))
    covariance = linalg.solve_discrete_lyapunov(a, b @ b.T)
    lags = [c @ np.linalg.matrix_power(a, lag) @ covariance @ c.T for lag in range(20)]
    poles = Subspace(np.array([lags])).poles(50, [6])
    poles = poles[np.argsort(poles.frequency_hz)]
    assert poles.frequency_hz == pytest.approx(TRUE_HZ)
    assert poles.damping_ratio == pytest.approx(0.05)
    assert np.diag(shape_agreement(poles.shape, (c[:, ::2] + 1j * c[:, 1::2]).T)) == pytest.approx(
        1
    )


def test_decimation_keeps_a_slow_tone_and_drops_trend_and_a_fast_tone():
    time_s = np.arange(9000) / 900
    raw = np.sin(2 * np.pi * 20 * time_s) + 5 * np.sin(2 * np.pi * 130 * time_s) + 40 * time_s
    kept = Transformed(raw, 9).decimated(9, 1e-6)
    assert np.allclose(kept[100:-100], np.sin(2 * np.pi * 20 * time_s[::9])[100:-100], atol=0.01)


def test_the_spectrum_agrees_with_welch():
    signals = response()
    ours = survey(Records.of([signals], 100)).spectrum
    frequency_hz, density = signal.welch(signals, 100, nperseg=2000)
    for low, high in ((1, 3.5), (3.5, 9), (9, 20), (20, 45)):
        areas = [
            np.trapezoid(y[:, (x > low) & (x < high)], x[(x > low) & (x < high)])
            for x, y in ((ours.frequency_hz, ours.density), (frequency_hz, density))
        ]
        assert areas[0] == pytest.approx(areas[1], rel=0.08)


@pytest.mark.parametrize("forces", [1, 3])
def test_frequencies_damping_and_shapes(forces):
    modes = found(response(60_000, forces=forces) * [[1], [1000], [1]]).modes
    assert frequencies(modes) == pytest.approx(TRUE_HZ, rel=0.005)
    assert [mode.damping_ratio for mode in modes] == pytest.approx([0.02] * 3, rel=0.25)
    shapes = np.array([mode.shape for mode in modes]) / [1, 1000, 1]
    assert (np.diag(shape_agreement(shapes, SHAPES.T)) > 0.99).all()


def test_one_sensor_is_enough():
    assert frequencies(found(response()[:1]).modes) == pytest.approx(TRUE_HZ, rel=0.01)


def test_modes_as_damped_as_a_bogies_are_kept():
    rng = np.random.default_rng(0)
    signals = modal_response([7.4, 11.7], [0.24, 0.12], [[1, 1], [1, -1]], 200, 60_000, rng)
    modes = found(signals, rate_hz=200).modes
    assert frequencies(modes) == pytest.approx([7.4, 11.7], rel=0.03)
    assert [mode.damping_ratio for mode in modes] == pytest.approx([0.24, 0.12], rel=0.15)


def test_random_structures_give_their_modes_and_no_others():
    hits = []
    for seed in range(100, 112):
        signals, rate_hz, true_hz, _ = random_structure(seed)
        found_hz = np.array(frequencies(found(signals, rate_hz=rate_hz).modes))
        match = np.abs(found_hz[:, None] / true_hz - 1) < 0.015
        assert len(found_hz) == match.any(axis=0).sum()
        hits += match.any(axis=0).tolist()
    # A few sensors can all sit near the nodes of one mode.
    assert np.mean(hits) > 0.95


def test_the_hump_that_an_amplifier_makes_of_drift_is_no_mode():
    band_pass = signal.butter(1, [0.022, 0.04], "bandpass", fs=100)
    drift = signal.lfilter(*band_pass, np.random.default_rng(1).normal(size=100_000))
    result = found(response(100_000) + 5 * drift / drift.std())
    assert frequencies(result.modes) == pytest.approx(TRUE_HZ, rel=0.01)
    assert Status.DRIFT in result.status


@pytest.mark.parametrize("shape", [(1, 300), (2, 5000), (12, 20_000)])
def test_noise_and_drift_have_no_modes_even_if_repeated(shape):
    noise = np.random.default_rng(3).normal(size=shape)
    assert not found(noise).modes
    assert not found(noise.cumsum(axis=1)).modes
    repeated = found(*[noise] * 20)
    assert not repeated.modes and "duplicates" in repeated.notes[0]


def test_a_machines_tone_is_rejected_for_its_damping():
    result = found(response() + np.sin(2 * np.pi * 8.3 * np.arange(20_000) / 100))
    assert frequencies(result.modes) == pytest.approx(TRUE_HZ, rel=0.01)
    tone = np.abs(result.poles.frequency_hz - 8.3) < 0.005
    assert tone.sum() > 5 and (result.status[tone] == Status.UNDAMPED).all()


def test_gaps_and_dead_or_repeated_channels_cost_little_and_are_named():
    signals = response()
    extra = [np.full(20_000, 2.0), np.full(20_000, np.nan), np.arange(20_000.0), signals[0]]
    signals = np.vstack([signals, extra])
    signals[0, 5000], signals[1, 9000:9400] = np.inf, np.nan
    result = found(signals)
    assert frequencies(result.modes) == pytest.approx(TRUE_HZ, rel=0.01)
    assert "Channel 4, Channel 5 and Channel 6" in result.notes[0]
    assert "401 of 20,000" in result.notes[1]


def test_a_frequency_range_limits_the_modes():
    modes = found(response(), lowest_hz=3, highest_hz=9).modes
    assert frequencies(modes) == pytest.approx([5.5], rel=0.01)


@pytest.mark.parametrize(
    ("signals", "settings", "words"),
    [
        (np.ones((2, 5000)), {}, "constant"),
        (np.full((2, 5000), np.nan), {}, "0 usable samples"),
        (response(150), {}, "at least 200"),
        (response(600)[:1], {"highest_order": 60}, "order 60 is too high"),
        (response(600), {"lowest_hz": 70}, "reach 48 Hz"),
        (np.ones((300, 3)), {}, "swapped"),
    ],
)
def test_unusable_records_are_refused_with_the_cause(signals, settings, words):
    with pytest.raises(InputError, match=words):
        found(signals, **settings)


def test_picking_removes_a_mode_adds_it_back_and_outlives_new_settings():
    result = found(response())
    pole = int(result.modes[1].poles[3])
    without = Picks().toggled(result, pole)
    assert frequencies(without.apply(result)) == pytest.approx(TRUE_HZ[[0, 2]], rel=0.01)
    again = without.toggled(result, pole)
    for each in (result, found(response(), highest_order=24)):
        modes = again.apply(each)
        assert frequencies(modes) == pytest.approx(TRUE_HZ, rel=0.01)
        assert [mode.by_hand for mode in modes] == [False, True, False]
    assert again.toggled(result, pole) == without
