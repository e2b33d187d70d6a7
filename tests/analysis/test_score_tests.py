import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from shm_gui.analysis.conditioning import Conditioning
from shm_gui.analysis.rates import Confusion, roc_of_p_values, split_samples
from shm_gui.analysis.score_tests import normality_p, welch_tests
from shm_gui.model.errors import InputError
from shm_gui.model.layout import Kind, Layout


@given(st.integers(0, 10**6), st.integers(2, 80), st.integers(2, 30))
def test_welch_matches_scipy_with_floored_degrees_of_freedom(seed, baseline_count, sample_count):
    random = np.random.default_rng(seed)
    baseline, sample = (
        random.normal(size=(baseline_count, 4)),
        random.normal(1, 3, (sample_count, 4)),
    )
    ours, theirs = welch_tests(baseline, sample), stats.ttest_ind(baseline, sample, equal_var=False)
    assert ours.t == pytest.approx(theirs.statistic)
    assert ours.dof.tolist() == np.floor(theirs.df + 1e-9).tolist()
    assert ours.p == pytest.approx(2 * stats.t.sf(np.abs(theirs.statistic), ours.dof))
    assert ours.critical_t(0.3) == pytest.approx(stats.t.ppf(0.85, ours.dof))


def test_normality_matches_scipy_on_equally_likely_bins():
    scores = np.random.default_rng(0).gamma(3, size=50)
    edges = stats.norm(scores.mean(), scores.std(ddof=1)).ppf(np.linspace(0, 1, 11))
    expected = stats.chisquare(np.histogram(scores, edges)[0], ddof=2).pvalue
    assert normality_p(scores[:, None])[0] == pytest.approx(expected)


def test_normality_keeps_its_level_and_has_power():
    random = np.random.default_rng(1)
    assert 0.03 < np.mean(normality_p(random.normal(size=(50, 3000))) < 0.05) < 0.08
    assert np.mean(normality_p(random.exponential(size=(50, 300))) < 0.05) > 0.8
    assert np.isnan(normality_p(random.normal(size=(19, 2)))).all()


@pytest.mark.parametrize(
    ("count", "sizes"), [(4, [4]), (10, [10]), (19, [19]), (25, [10, 15]), (50, [10] * 5)]
)
def test_samples_use_every_trial_once(count, sizes):
    samples = split_samples(np.arange(count), 10)
    assert [len(each) for each in samples] == sizes
    assert np.concatenate(samples).tolist() == list(range(count))


def test_rates_give_the_papers_worked_scenario():
    # One of 5 healthy samples rejected and 15 of 45 damaged ones missed: 33 %, 20 % and 79 %.
    damaged = np.arange(50) >= 5
    confusion = Confusion.of(np.r_[True, [False] * 19, [True] * 30], damaged)
    assert 1 - confusion.sensitivity == pytest.approx(0.33, abs=0.005)
    assert 1 - confusion.specificity == pytest.approx(0.20)
    assert confusion.true_false_negative_rate == pytest.approx(0.79, abs=0.005)
    assert confusion.true_false_positive_rate == pytest.approx(1 / 31)
    assert Confusion(3, 0, 0, 0).sensitivity is None


def test_roc_area_is_the_mann_whitney_statistic_of_the_binned_p_values():
    random = np.random.default_rng(2)
    damaged = np.arange(90) >= 40
    p = np.where(damaged, random.beta(0.4, 2, 90), random.uniform(size=90))
    roc, bins = roc_of_p_values(p, damaged), np.floor(p * 50)
    assert len(roc.sensitivity) == 49
    assert roc.area == pytest.approx(stats.mannwhitneyu(bins[~damaged], bins[damaged])[0] / 2000)


def test_the_band_pass_keeps_its_band_in_place_and_the_window_cuts():
    layout = Layout(Kind.GUIDED, 1e6, 2000, (), start_time_s=-1e-4)
    wanted = np.sin(2 * np.pi * 1e5 * layout.time_s)
    noisy = wanted + 3 + np.sin(2 * np.pi * 4e5 * layout.time_s)
    cleaned = Conditioning(5e4, 2e5, 1e-4, 1.5e-3).apply(noisy, layout)
    assert cleaned == pytest.approx(wanted[200:1601], abs=2e-3)
    with pytest.raises(InputError, match="half the sample rate"):
        Conditioning(high_hz=6e5).apply(noisy, layout)
    with pytest.raises(InputError, match="time window"):
        Conditioning(start_s=1.0).apply(noisy, layout)
