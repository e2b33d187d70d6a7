import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from kde_diffusion import kde1d
from scipy import stats
from statsmodels.stats.diagnostic import lilliefors as reference_lilliefors

from shm_gui.analysis.density.bandwidth import CELLS, improved_sheather_jones, normal_rule
from shm_gui.analysis.density.diffusion import Diffusion, adaptive_estimate, gaussian_smoothing
from shm_gui.analysis.density.estimators import Estimator, estimate_densities
from shm_gui.analysis.density.normality import lilliefors, outlying

CENTRES = (np.arange(CELLS) + 0.5) / CELLS


def two_clusters(rng):
    return np.concatenate([rng.normal(0, 1, 26), rng.normal(20, 1, 4)])


def test_normal_fit_and_gaussian_kernel_match_scipy():
    sample = two_clusters(np.random.default_rng(0))
    (fit,) = estimate_densities([sample], Estimator.NORMAL)
    (kernel,) = estimate_densities([sample], Estimator.GAUSSIAN)
    assert fit.values == pytest.approx(stats.norm(*stats.norm.fit(sample)).pdf(fit.points))
    assert kernel.values == pytest.approx(stats.gaussian_kde(sample, "silverman")(kernel.points))


@pytest.mark.parametrize("repeats", [1, 10, 1000])
def test_improved_bandwidth_matches_kde_diffusion(repeats):
    rng = np.random.default_rng(repeats)
    sample = np.concatenate([two_clusters(rng) for _ in range(repeats)])
    (pilot,) = improved_sheather_jones([sample])
    *_, expected = kde1d(sample, CELLS, (pilot.start, pilot.start + pilot.span))
    assert pilot.bandwidth == pytest.approx(expected, rel=5e-3)


def test_ties_do_not_collapse_the_bandwidth():
    samples = list(np.random.default_rng(1).normal(0, 2, (200, 30)).round())
    pilots = improved_sheather_jones(samples, resolution=1.0)
    ratios = [p.bandwidth / normal_rule(s) for p, s in zip(pilots, samples, strict=True)]
    assert min(pilot.bandwidth for pilot in pilots) >= 0.5
    assert 0.8 < np.median(ratios) < 1.4


def test_a_flat_pilot_gives_the_cosine_series():
    shares = np.bincount([30, 400, 420], minlength=CELLS) / 3
    exact = gaussian_smoothing(shares, 2e-3)
    evolved = Diffusion(np.ones(CELLS)).evolve(shares * CELLS, 2e-3)
    assert evolved == pytest.approx(exact, abs=2e-3 * exact.max())


def test_a_normal_pilot_gives_the_ornstein_uhlenbeck_kernel():
    spread, time, cell = 0.08, 5e-3, 650
    kept = np.exp(-time / (2 * spread**2))
    exact = stats.norm(0.5 + (CENTRES[cell] - 0.5) * kept, spread * np.sqrt(1 - kept**2))
    spike = np.bincount([cell], minlength=CELLS) * float(CELLS)
    evolved = Diffusion(stats.norm(0.5, spread).pdf(CENTRES)).evolve(spike, time)
    assert evolved == pytest.approx(exact.pdf(CENTRES), abs=3e-3 * evolved.max())


@pytest.mark.parametrize("exponent", [0.0, 0.5, 1.0])
def test_adaptive_estimate_converges_for_any_exponent(exponent):
    (pilot,) = improved_sheather_jones([np.random.default_rng(2).normal(size=20_000)])
    values, _ = adaptive_estimate(pilot, exponent)
    truth = stats.norm.pdf(pilot.start + CENTRES * pilot.span)
    assert values / pilot.span == pytest.approx(truth, abs=0.015)


def test_each_step_lowers_the_error_on_two_clusters():
    rng = np.random.default_rng(3)
    samples = [two_clusters(rng) for _ in range(60)]

    def error(points, values):
        truth = (26 * stats.norm.pdf(points) + 4 * stats.norm.pdf(points, 20)) / 30
        return np.trapezoid((values - truth) ** 2, points)

    rule, adaptive = (
        sum(error(each.points, each.values) for each in estimate_densities(samples, estimator))
        for estimator in (Estimator.GAUSSIAN, Estimator.DIFFUSION)
    )
    improved = sum(
        error(p.start + CENTRES * p.span, gaussian_smoothing(p.shares, p.time) / p.span)
        for p in improved_sheather_jones(samples)
    )
    assert improved < 0.25 * rule
    assert adaptive < 0.95 * improved


@given(
    st.lists(st.integers(-40, 40), min_size=1, max_size=40),
    st.sampled_from(list(Estimator)),
    st.sampled_from([0.0, 1.0]),
    st.sampled_from([2e-7, 1e3]),
)
def test_any_sample_gives_a_density_that_ignores_the_unit(values, estimator, resolution, unit):
    sample = np.array(values) + 100.0
    (plain,) = estimate_densities([sample], estimator, resolution)
    (scaled,) = estimate_densities([sample * unit], estimator, resolution * unit)
    assert plain.values.min() >= 0
    assert np.trapezoid(plain.values, plain.points) == pytest.approx(1, abs=5e-3)
    assert scaled.cumulative(plain.points * unit) == pytest.approx(
        plain.cumulative(plain.points), abs=0.01
    )


@pytest.mark.parametrize("estimator", list(Estimator))
@pytest.mark.parametrize("sample", [[3.0], [3.0] * 30, [0.0] * 5])
def test_identical_values_give_a_peak_as_narrow_as_the_resolution(estimator, sample):
    (density,) = estimate_densities([np.array(sample)], estimator, resolution=0.2)
    assert density.points[density.values.argmax()] == pytest.approx(sample[0], abs=0.01)
    assert density.values.max() == pytest.approx(stats.norm(0, 0.1).pdf(0), rel=0.3)


@pytest.mark.parametrize("count", [5, 26, 400])
def test_lilliefors_matches_statsmodels_and_holds_its_level(count):
    samples = np.random.default_rng(count).normal(size=(2000, count))
    tests = [lilliefors(sample) for sample in samples]
    assert tests[0].statistic == pytest.approx(reference_lilliefors(samples[0])[0])
    assert np.mean([not test.normal for test in tests]) == pytest.approx(0.05, abs=0.015)


def test_two_clusters_are_normal_once_the_outliers_are_left_out():
    sample = two_clusters(np.random.default_rng(0))
    refined = lilliefors(sample[~outlying(sample)])
    assert not lilliefors(sample).normal
    assert (refined.count, refined.normal) == (26, True)
    assert refined.critical_value == pytest.approx(0.1699, abs=1e-3)


def test_lilliefors_needs_five_values_that_differ():
    assert lilliefors(np.arange(4.0)) is None
    assert lilliefors(np.full(30, 0.1)) is None
