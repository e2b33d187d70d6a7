"""Principal components of one actuator phase, with group scaling."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from shm_gui.model.arrays import BoolArray, FloatArray
from shm_gui.model.progress import Progress, no_progress

# Blocks of columns are centred in a buffer that stays in cache; no copy of the data is made.
_VALUES_PER_BLOCK = 1 << 17
_FEWEST_COLUMNS = 1024
# A Gram matrix squares the data, so eigenvalues this far below the largest are rounding error.
_RESOLVED_SHARE = 1e-12


@dataclass(frozen=True, eq=False)
class PcaModel:
    mean: FloatArray
    """(sensor, sample)."""
    weights: FloatArray
    """(sensor,): one over the group's standard deviation, or zero for a constant sensor."""
    loadings: FloatArray
    """(component, sensor, sample), orthonormal; the entry of largest magnitude is positive."""
    variances: FloatArray
    """Of every component that the baseline has, largest first."""
    scores: FloatArray
    """(baseline trial, component)."""
    squared_distances: FloatArray
    """(baseline trial,), from the mean, after scaling."""

    @property
    def constant_sensors(self) -> BoolArray:
        return np.asarray(self.weights == 0)

    def project(self, signals: FloatArray) -> FloatArray:
        """Scores (trial, component) of signals (trial, sensor, sample)."""
        scores = np.zeros((len(signals), len(self.loadings)))
        for sensor, columns, block in _blocks(signals):
            block -= self.mean[sensor, columns]
            scores += block @ self.loadings[:, sensor, columns].T * self.weights[sensor]
        return scores


def fit_pca(
    signals: FloatArray, component_count: int, progress: Progress = no_progress
) -> PcaModel:
    """Model finite baseline signals (trial, sensor, sample), of at least two trials.

    Each column loses its mean, and each sensor's block is divided by the standard deviation of
    all its values. The trials × trials Gram matrix is decomposed exactly, because randomised
    solvers go wrong when repeats differ only by noise. A baseline of low rank gives fewer
    components than were asked for.
    """
    trial_count, sensor_count, sample_count = signals.shape
    mean = np.empty((sensor_count, sample_count))
    weights = np.zeros(sensor_count)
    gram, sensor_gram = np.zeros((2, trial_count, trial_count))
    for sensor, columns, block in _blocks(signals):
        progress(0.9 * (sensor + columns.start / sample_count) / sensor_count)
        # Taking one trial off first makes identical trials cancel exactly.
        first = block[0].copy()
        block -= first
        offset = block.mean(axis=0)
        block -= offset
        mean[sensor, columns] = first + offset
        sensor_gram += block @ block.T
        if columns.stop >= sample_count:
            level = mean[sensor] - mean[sensor, 0]
            variance = np.trace(sensor_gram) / (trial_count * sample_count) + level.var()
            weights[sensor] = variance**-0.5 if variance > 0 else 0.0
            gram += sensor_gram * weights[sensor] ** 2
            sensor_gram[:] = 0

    ascending, vectors = np.linalg.eigh(gram)
    eigenvalues = ascending[::-1][: trial_count - 1]
    eigenvalues = eigenvalues[eigenvalues > _RESOLVED_SHARE * eigenvalues[0]]
    lengths = np.sqrt(eigenvalues[:component_count])
    vectors = vectors[:, ::-1][:, : len(lengths)]
    combination = np.ascontiguousarray((vectors / lengths).T)
    loadings = np.empty((len(lengths), sensor_count, sample_count))
    for sensor, columns, block in _blocks(signals):
        progress(0.9 + 0.1 * sensor / sensor_count)
        block -= mean[sensor, columns]
        loadings[:, sensor, columns] = combination @ block * weights[sensor]
    signs = np.array([np.sign(each.flat[np.abs(each).argmax()]) for each in loadings])
    loadings *= signs[:, None, None]
    variances = eigenvalues / (trial_count - 1)
    return PcaModel(mean, weights, loadings, variances, vectors * lengths * signs, np.diag(gram))


def _blocks(signals: FloatArray) -> Iterator[tuple[int, slice, FloatArray]]:
    """Double-precision copies of consecutive columns, each valid until the next is taken."""
    trial_count, sensor_count, sample_count = signals.shape
    width = min(sample_count, max(_FEWEST_COLUMNS, _VALUES_PER_BLOCK // max(1, trial_count)))
    buffer = np.empty(trial_count * width)
    for sensor in range(sensor_count):
        for start in range(0, sample_count, width):
            source = signals[:, sensor, start : start + width]
            block = buffer[: source.size].reshape(source.shape)
            block[:] = source
            yield sensor, slice(start, start + width), block
