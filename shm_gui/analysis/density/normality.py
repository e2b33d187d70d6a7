"""The Lilliefors test of normality, and the outlying values that may be left out of it."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr

from shm_gui.model.arrays import BoolArray, FloatArray

FEWEST_VALUES = 5
SIGNIFICANCE = 0.05
MAD_TO_SIGMA = 1.4826
_OUTLIER_SIGMAS = 3.0


@dataclass(frozen=True)
class Lilliefors:
    count: int
    statistic: float
    critical_value: float
    """At the 5 % level."""

    @property
    def normal(self) -> bool:
        return self.statistic <= self.critical_value


def lilliefors(sample: FloatArray) -> Lilliefors | None:
    """The largest gap between a sample's distribution and its normal fit.

    None if there are too few values, or if they are all the same.
    """
    count = sample.size
    if count < FEWEST_VALUES or np.ptp(sample) == 0:
        return None
    fitted = ndtr((np.sort(sample) - sample.mean()) / sample.std(ddof=1))
    above = np.arange(1, count + 1) / count - fitted
    statistic = max(above.max(), 1 / count - above.min())
    return Lilliefors(count, float(statistic), _critical_value(count))


def _critical_value(count: int) -> float:
    """Invert the tail formula of Dallal and Wilkinson (1986), which is scaled above N = 100."""
    size = min(count, 100)
    constant = -0.122119 + 0.974598 / math.sqrt(size) + 1.67997 / size - math.log(SIGNIFICANCE)
    root = (2.99587 + math.sqrt(2.99587**2 + 4 * 7.01256 * constant)) / (2 * 7.01256)
    return root / math.sqrt(size + 2.78019) * math.pow(size / count, 0.49)


def outlying(sample: FloatArray, resolution: float = 0.0) -> BoolArray:
    """The values more than three robust standard deviations from the median."""
    distance = np.abs(sample - np.median(sample))
    spread = max(MAD_TO_SIGMA * float(np.median(distance)), resolution / 2)
    return np.greater(distance, _OUTLIER_SIGMAS * spread)
