"""The published tests on PCA scores: chi-square for normality and Welch for equal means."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, ndtri, stdtr, stdtrit

from shm_gui.model.arrays import FloatArray, IntArray

NORMALITY_LEVEL = 0.05
_EXPECTED_PER_BIN = 5
# The mean and deviation cost two degrees of freedom, so four bins are the fewest that leave one.
FEWEST_FOR_NORMALITY = 4 * _EXPECTED_PER_BIN


@dataclass(frozen=True, eq=False)
class WelchTests:
    """One test a score."""

    t: FloatArray
    dof: IntArray
    p: FloatArray

    def critical_t(self, alpha: float) -> FloatArray:
        return np.asarray(stdtrit(self.dof.astype(float), 1 - alpha / 2))


def welch_tests(baseline: FloatArray, sample: FloatArray) -> WelchTests:
    """Compare the means of scores (trial, score), by equations 13 and 14 of the paper.

    Both need two trials, and the baseline must vary. The degrees of freedom are floored.
    """
    groups = (baseline, sample)
    spreads = [group.var(axis=0, ddof=1) / len(group) for group in groups]
    total = spreads[0] + spreads[1]
    t = (baseline.mean(axis=0) - sample.mean(axis=0)) / np.sqrt(total)
    exact = 1 / sum(
        (spread / total) ** 2 / (len(group) - 1)
        for spread, group in zip(spreads, groups, strict=True)
    )
    # A whole number that rounding left a hair short must not lose a degree.
    dof = np.floor(exact + 1e-9)
    return WelchTests(t, dof.astype(int), 2 * stdtr(dof, -np.abs(t)))


def normality_p(scores: FloatArray) -> FloatArray:
    """The chi-square goodness-of-fit p-value of each column of (trial, score).

    The bins are equally likely under the fitted normal, and each expects at least five trials.
    NaN marks a test that cannot be made: too few trials, or a constant score.
    """
    count, score_count = scores.shape
    if count < FEWEST_FOR_NORMALITY:
        return np.full(score_count, np.nan)
    bin_count = min(count // _EXPECTED_PER_BIN, int(np.ceil(2 * count**0.4)))
    varies = np.ptp(scores, axis=0) > 0
    standard = (scores - scores.mean(axis=0)) / np.where(varies, scores.std(axis=0, ddof=1), 1)
    bins = np.searchsorted(ndtri(np.arange(1, bin_count) / bin_count), standard)
    observed = (bins[:, :, None] == np.arange(bin_count)).sum(axis=0)
    expected = count / bin_count
    statistic = ((observed - expected) ** 2).sum(axis=1) / expected
    return np.where(varies, chdtrc(bin_count - 3, statistic), np.nan)


def normal_density(scores: FloatArray, at: FloatArray) -> FloatArray:
    """The normal density fitted to one score, which must vary."""
    deviation = scores.std(ddof=1)
    bell = np.exp(-0.5 * ((at - scores.mean()) / deviation) ** 2)
    return np.asarray(bell / (deviation * np.sqrt(2 * np.pi)))
