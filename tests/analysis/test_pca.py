import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shm_gui.analysis.baseline_checks import compare_models, relative_distances
from shm_gui.analysis.pca import fit_pca


def unfolded(signals, baseline):
    """Group scaling, written from its definition."""
    scaled = (signals - baseline.mean(axis=0)) / baseline.std(axis=(0, 2))[:, None]
    return scaled.reshape(len(signals), -1)


@given(st.integers(0, 10**6), st.integers(4, 30), st.integers(1, 4), st.integers(5, 9000))
def test_scores_and_variances_match_a_plain_svd(seed, trial_count, sensor_count, sample_count):
    random = np.random.default_rng(seed)
    gains = 10 ** random.uniform(-4, 3, (sensor_count, 1))
    signals = gains * (random.normal(size=(trial_count + 3, sensor_count, sample_count)) + 5)
    baseline, later = signals[:-3], signals[-3:]
    model = fit_pca(baseline, 3)
    _, lengths, loadings = np.linalg.svd(unfolded(baseline, baseline), full_matrices=False)
    loadings = loadings[:3] * np.sign([row[np.abs(row).argmax()] for row in loadings[:3]])[:, None]
    assert model.variances[:3] == pytest.approx(lengths[:3] ** 2 / (trial_count - 1), rel=1e-9)
    assert model.scores == pytest.approx(unfolded(baseline, baseline) @ loadings.T, abs=1e-7)
    assert model.project(later) == pytest.approx(unfolded(later, baseline) @ loadings.T, abs=1e-7)


def test_repeats_that_differ_by_faint_noise_keep_their_components():
    random = np.random.default_rng(1)
    wave = np.sin(np.arange(4000) / 7)
    signals = (wave + random.normal(0, 1e-5, (20, 2, 4000))).astype(np.float32)
    exact = signals.astype(float)
    left, lengths, _ = np.linalg.svd(unfolded(exact, exact), full_matrices=False)
    expected = np.abs(left[:, :3] * lengths[:3])
    assert np.abs(fit_pca(signals, 3).scores) == pytest.approx(expected, rel=1e-7)


def test_a_constant_sensor_has_no_say():
    signals = np.random.default_rng(2).normal(size=(8, 3, 50))
    signals[:, 1] = 0.1
    model = fit_pca(signals, 3)
    assert model.constant_sensors.tolist() == [False, True, False]
    assert model.scores == pytest.approx(fit_pca(signals[:, ::2], 3).scores)


def test_a_baseline_of_low_rank_gives_only_the_components_it_has():
    one = np.random.default_rng(3).normal(size=(1, 2, 40))
    assert fit_pca(np.repeat(one, 7, axis=0), 3).scores.shape == (7, 0)
    assert fit_pca(one * np.arange(1, 8)[:, None, None], 3).scores.shape == (7, 1)


def test_only_the_odd_trial_is_outlying():
    signals = np.random.default_rng(4).normal(size=(30, 2, 200))
    signals[11] *= 3
    distances, limit = relative_distances([fit_pca(signals, 3)])
    assert np.flatnonzero(distances > limit).tolist() == [11]


def test_a_baseline_with_more_gain_differs_by_that_gain():
    signals = np.sin(np.arange(200) * np.pi / 10) + np.random.default_rng(5).normal(
        0, 0.01, (9, 1, 200)
    )
    shift, _, likeness = compare_models(fit_pca(signals, 2), fit_pca(1.1 * signals, 2))
    assert shift == pytest.approx(0.1, rel=1e-3)
    assert likeness == pytest.approx(1)
