"""How good a test is, judged on samples that are known to be healthy or damaged."""

from dataclasses import dataclass

import numpy as np

from shm_gui.model.arrays import BoolArray, FloatArray, IntArray

ROC_LEVELS = np.arange(1, 50) / 50


def split_samples(trials: IntArray, size: int) -> list[IntArray]:
    """Consecutive samples of `size`. A remainder joins the last; fewer trials are one sample."""
    return np.split(trials, range(size, len(trials) - size + 1, size))


def _share(part: int, rest: int) -> float | None:
    return part / (part + rest) if part + rest else None


@dataclass(frozen=True)
class Confusion:
    """Counts of samples, and the paper's rates. A rate of no samples is None."""

    true_negatives: int
    false_positives: int
    false_negatives: int
    true_positives: int

    @classmethod
    def of(cls, rejected: BoolArray, damaged: BoolArray) -> "Confusion":
        return cls(*np.bincount(2 * damaged + rejected, minlength=4).tolist())

    @property
    def sensitivity(self) -> float | None:
        return _share(self.true_positives, self.false_negatives)

    @property
    def specificity(self) -> float | None:
        return _share(self.true_negatives, self.false_positives)

    @property
    def true_false_negative_rate(self) -> float | None:
        """P(damaged | called healthy)."""
        return _share(self.false_negatives, self.true_negatives)

    @property
    def true_false_positive_rate(self) -> float | None:
        """P(healthy | called damaged)."""
        return _share(self.false_positives, self.true_positives)


@dataclass(frozen=True, eq=False)
class Roc:
    false_positive_rate: FloatArray
    sensitivity: FloatArray

    @classmethod
    def of(cls, rejected: BoolArray, damaged: BoolArray) -> "Roc":
        """From decisions (level, sample), strictest level first; needs both kinds of sample."""
        return cls(rejected[:, ~damaged].mean(axis=1), rejected[:, damaged].mean(axis=1))

    @property
    def area(self) -> float:
        """Under the curve, closed at (0, 0) and (1, 1)."""
        closed = [np.r_[0, rate, 1] for rate in (self.sensitivity, self.false_positive_rate)]
        return float(np.trapezoid(closed[0], closed[1]))


def roc_of_p_values(p: FloatArray, damaged: BoolArray) -> Roc:
    """The paper's curve, over its 49 levels of significance."""
    return Roc.of(p < ROC_LEVELS[:, None], damaged)
