"""Three estimators of a density: a normal fit, a Gaussian kernel and adaptive diffusion."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from shm_gui.analysis.density.bandwidth import (
    CELLS,
    improved_sheather_jones,
    least_spread,
    normal_rule,
)
from shm_gui.analysis.density.diffusion import adaptive_estimate
from shm_gui.model.arrays import FloatArray

_TAIL_WIDTHS = 5.0


class Estimator(StrEnum):
    DIFFUSION = "diffusion"
    GAUSSIAN = "gaussian"
    NORMAL = "normal"


@dataclass(frozen=True, eq=False)
class Density:
    """A density at evenly spaced points, and zero beyond them."""

    points: FloatArray
    values: FloatArray
    bandwidth: float
    """The standard deviation of the fit or of the kernel; for diffusion, √t*."""

    def cumulative(self, points: FloatArray) -> FloatArray:
        """The probability of a value below each of these points."""
        below = np.cumsum(self.values) - self.values / 2
        return np.asarray(np.interp(points, self.points, below / below[-1], left=0.0))


def estimate_densities(
    samples: Sequence[FloatArray], estimator: Estimator, resolution: float = 0.0
) -> list[Density]:
    """The density of each sample, which must hold at least one value, all finite.

    `resolution` is the step in which the values were read, such as a sampling interval.
    """
    if estimator == Estimator.NORMAL:
        return [_normal_fit(sample, resolution) for sample in samples]
    if estimator == Estimator.GAUSSIAN:
        return [_kernel_sum(sample, normal_rule(sample, resolution)) for sample in samples]
    densities = []
    for pilot in improved_sheather_jones(samples, resolution):
        values, time = adaptive_estimate(pilot)
        points = pilot.start + (np.arange(CELLS) + 0.5) * (pilot.span / CELLS)
        densities.append(Density(points, values / pilot.span, math.sqrt(time) * pilot.span))
    return densities


def _normal_fit(sample: FloatArray, resolution: float) -> Density:
    """By maximum likelihood, so the variance divides by N."""
    spread = max(float(sample.std()), least_spread(sample, resolution))
    return _kernel_sum(sample.mean(keepdims=True), spread)


def _kernel_sum(centres: FloatArray, bandwidth: float) -> Density:
    reach = _TAIL_WIDTHS * bandwidth
    points = np.linspace(centres.min() - reach, centres.max() + reach, CELLS)
    kernels = np.exp(-0.5 * np.minimum(((points - centres[:, None]) / bandwidth) ** 2, 200.0))
    return Density(points, kernels.mean(axis=0) / (bandwidth * math.sqrt(2 * math.pi)), bandwidth)
