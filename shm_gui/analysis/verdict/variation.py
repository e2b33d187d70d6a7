"""How healthy residuals vary on each path: principal components, with Q and T² about them."""

from dataclasses import dataclass

import numpy as np

from shm_gui.analysis.baseband import power
from shm_gui.model.arrays import BoolArray, ComplexArray, FloatArray

RESOLUTION = 1e-3
"""Of a trace's rms. Resampling and single precision leave errors not far below this."""
_MOST_COMPONENTS = 8

Split = tuple[ComplexArray, FloatArray]


@dataclass(frozen=True, eq=False)
class Variation:
    """One model for each sensor. A component that a sensor does not need is zero."""

    centre: ComplexArray
    """(sensor, point)"""
    components: FloatArray
    """(sensor, component, 2 × point), orthonormal, real and imaginary parts interleaved."""
    spread: FloatArray
    """(sensor, component): the standard deviation of the scores."""

    def split(self, residual: ComplexArray) -> Split:
        """Of (trial, sensor, point) residuals: the part outside the model, and standard scores.

        Q is the mean square of the first, and Hotelling's T² the sum of squares of the second.
        """
        centred = (residual - self.centre).view(np.float32).swapaxes(0, 1)
        scores = centred @ self.components.mT
        outside = (centred - scores @ self.components).view(np.complex64)
        return outside.swapaxes(0, 1), scores.swapaxes(0, 1) / self.spread


def fit_variation(residual: ComplexArray, usable: BoolArray) -> Variation:
    """Keep the components that stand clear of the noise, among the usable (trial, sensor)."""
    counts = np.maximum(usable.sum(axis=0), 1).astype(np.float32)[:, None]
    centre = np.sum(residual * usable[..., None], axis=0) / counts
    rows = ((residual - centre) * usable[..., None]).view(np.float32).swapaxes(0, 1)
    rows = rows.astype(np.float64)
    values, vectors = np.linalg.eigh(rows @ rows.mT)
    most = min(_MOST_COMPONENTS, len(residual))
    values, vectors = values[:, : -most - 1 : -1], vectors[..., : -most - 1 : -1]
    # Marchenko–Pastur: the largest eigenvalue that noise alone gives, were everything after this
    # component noise. A band's sloping edges leave about one free number for each complex point.
    order, free = np.arange(1, most + 1), residual.shape[-1]
    rest = np.sum(rows**2, axis=(1, 2))[:, None] - np.cumsum(values, axis=1)
    trials_left = np.maximum(counts - 1 - order, 1)
    edge = rest / (trials_left * free) * (np.sqrt(counts) + np.sqrt(free)) ** 2
    clear = (values > 2 * edge) & (values > counts * free * (RESOLUTION / 10) ** 2)
    clear &= order <= counts / 3
    kept = np.logical_or.accumulate(clear[:, ::-1], axis=1)[:, ::-1]
    sizes = np.sqrt(np.where(kept, values, 1))
    components = (vectors * (kept / sizes)[:, None]).mT @ rows
    spread = np.sqrt(sizes**2 / counts + free * RESOLUTION**2)
    return Variation(centre, components.astype(np.float32), spread.astype(np.float32))


def mean_square(outside: ComplexArray) -> FloatArray:
    return np.asarray(power(outside).mean(axis=-1))
