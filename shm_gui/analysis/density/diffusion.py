"""The adaptive diffusion estimator of Botev, Grotowski and Kroese (2010), on [0, 1].

With a pilot density p and a = p^α, the sample spreads by ∂g/∂t = Lg = ½ ∂/∂x [a ∂/∂x (g/p)],
and nothing flows through either end. So it drifts towards where the pilot is high.
"""

import math

import numpy as np
from scipy.fft import dct, idct
from scipy.linalg.lapack import dpttrf, dpttrs

from shm_gui.analysis.density.bandwidth import CELLS, FREQUENCIES_SQUARED, Pilot
from shm_gui.model.arrays import FloatArray

_STEPS = 12
_LEAST_PILOT = 1e-10
"""Of its peak. Between distant clusters the pilot is rounding error, and L divides by it."""


def gaussian_smoothing(shares: FloatArray, time: float) -> FloatArray:
    """The Gaussian estimator with reflecting ends, by its cosine series."""
    return idct(dct(shares * CELLS) * np.exp(-FREQUENCIES_SQUARED * time / 2))


class Diffusion:
    """The operator L on equal cells, by finite volumes, which conserve probability exactly."""

    def __init__(self, pilot: FloatArray, exponent: float = 1.0) -> None:
        self._pilot = pilot
        at_faces = (pilot[:-1] * pilot[1:]) ** (exponent / 2)
        self._conductance = at_faces * len(pilot) ** 2 / 2

    def rate(self, density: FloatArray) -> FloatArray:
        """Lg."""
        return np.diff(self._conductance * np.diff(density / self._pilot), prepend=0, append=0)

    def evolve(self, density: FloatArray, time: float) -> FloatArray:
        """g after this time.

        Implicit Euler steps damp the sample's spikes, on which Crank–Nicolson would ring.
        Extrapolating from two step sizes makes them second order.
        """
        return 2 * self._march(density, time, 2 * _STEPS) - self._march(density, time, _STEPS)

    def _march(self, density: FloatArray, time: float, steps: int) -> FloatArray:
        # In terms of g/p each step is a symmetric, positive definite, tridiagonal system.
        coupling = self._conductance * (time / steps)
        diagonal = self._pilot.copy()
        diagonal[:-1] += coupling
        diagonal[1:] += coupling
        *factors, _ = dpttrf(diagonal, -coupling)
        for _ in range(steps):
            density = self._pilot * dpttrs(*factors, density)[0]
        return density


def adaptive_estimate(pilot: Pilot, exponent: float = 1.0) -> tuple[FloatArray, float]:
    """The density in each cell of [0, 1], and the time t* to which it was diffused."""
    smooth = gaussian_smoothing(pilot.shares, pilot.time)
    smooth = np.maximum(smooth, _LEAST_PILOT * smooth.max())
    diffusion = Diffusion(smooth, exponent)
    sample = pilot.shares * CELLS
    roughness = np.mean(diffusion.rate(diffusion.evolve(sample, pilot.curvature_time)) ** 2)
    mean_inverse_sigma = pilot.shares @ smooth ** ((1 - exponent) / 2)
    time = math.pow(mean_inverse_sigma / (8 * pilot.count * math.sqrt(math.pi) * roughness), 0.4)
    time = max(time, pilot.least_time)
    density = np.maximum(diffusion.evolve(sample, time), 0.0)
    return density / density.mean(), time
