"""Bring features of any unit and size to a common scale."""

from dataclasses import dataclass

import numpy as np

from shm_gui.model.arrays import BoolArray, FloatArray

_FARTHEST = 1e3
"""In standard deviations. Beyond it every Gaussian is zero, and squares only lose precision."""
_ROUNDING = 1e-12


@dataclass(frozen=True, eq=False)
class Scaling:
    mean: FloatArray
    deviation: FloatArray
    """Zero for a feature that was constant in training."""

    @property
    def varying(self) -> BoolArray:
        return self.deviation > 0

    def apply(self, rows: FloatArray) -> FloatArray:
        """The varying features, in standard deviations from their training mean."""
        centred = (rows - self.mean)[:, self.varying]
        deviation = self.deviation[self.varying]
        return np.clip(centred, -_FARTHEST * deviation, _FARTHEST * deviation) / deviation

    def departs(self, rows: FloatArray) -> BoolArray:
        """Which rows differ in a feature that never varied in training."""
        constant = ~self.varying
        same = np.isclose(rows[:, constant], self.mean[constant], rtol=1e3 * _ROUNDING, atol=0)
        return np.asarray(~same.all(axis=1))


def tamed(rows: FloatArray) -> FloatArray:
    """The rows with wild values drawn in to a fence, which for normal data stands at ±6.6σ."""
    low = np.quantile(rows, 0.05, axis=0, method="higher")
    high = np.quantile(rows, 0.95, axis=0, method="lower")
    margin = np.where((high > low) & (len(rows) >= 10), 1.5 * (high - low), np.inf)
    return np.clip(rows, low - margin, high + margin)


def fit_scaling(rows: FloatArray) -> Scaling:
    """Standardise, without letting one wild value flatten the rest of its feature."""
    rows = tamed(rows)
    size = np.abs(rows).max(axis=0)
    size[size == 0] = 1
    deviation = (rows / size).std(axis=0)
    return Scaling(rows.mean(axis=0), np.where(deviation > _ROUNDING, deviation * size, 0.0))
