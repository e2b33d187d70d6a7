"""Looking into a baseline: which trials stand out, and how two baselines differ."""

from collections.abc import Sequence

import numpy as np

from shm_gui.analysis.pca import PcaModel
from shm_gui.model.arrays import FloatArray

_ROBUST_DEVIATIONS = 3.5
_DEVIATION_PER_MAD = 1.4826
# Distances over thousands of samples hardly scatter, so deviations alone would flag trifles.
_LEAST_OUTLYING_RATIO = 2.0


def relative_distances(models: Sequence[PcaModel]) -> tuple[FloatArray, float]:
    """Each trial's distance from the mean over all phases, in typical distances, and the limit
    past which a trial is outlying."""
    distances = np.sqrt(np.sum([model.squared_distances for model in models], axis=0))
    ratios = distances / (np.median(distances) or distances.max() or 1.0)
    deviation = _DEVIATION_PER_MAD * float(np.median(np.abs(ratios - np.median(ratios))))
    return ratios, max(_LEAST_OUTLYING_RATIO, 1 + _ROBUST_DEVIATIONS * deviation)


def compare_models(
    model: PcaModel, other: PcaModel
) -> tuple[float | None, float | None, FloatArray]:
    """How `other` differs from `model`: the difference of their means as a share of the signal,
    the ratio of their scatters, and the absolute cosine between each pair of like components."""
    weights = model.weights[:, None]
    signal = np.linalg.norm((model.mean - model.mean.mean(axis=1, keepdims=True)) * weights)
    shift = np.linalg.norm((other.mean - model.mean) * weights)
    scatter = model.variances.sum()
    count = min(len(model.loadings), len(other.loadings))
    return (
        float(shift / signal) if signal else None,
        float(np.sqrt(other.variances.sum() / scatter)) if scatter else None,
        np.abs(np.einsum("csl,csl->c", model.loadings[:count], other.loadings[:count])),
    )
