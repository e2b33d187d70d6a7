"""Modal features of fixed length: the modes that return in every segment, followed by frequency."""

from dataclasses import dataclass

import numpy as np

from shm_gui.analysis.bogie.segments import Frequencies
from shm_gui.analysis.bogie.training import Training
from shm_gui.model.arrays import FloatArray, IntArray
from shm_gui.model.errors import InputError

MOST_MODES = 6


@dataclass(frozen=True)
class TrackedModes:
    order: int
    frequency_hz: tuple[float, ...]

    def follow(self, poles: Frequencies) -> tuple[IntArray, FloatArray]:
        """The segments that have poles, and for each the frequencies, then the magnitudes."""
        nearest = _nearest(poles, np.array(self.frequency_hz))
        columns = [poles.frequency_hz[nearest], *poles.magnitude.T[:1, nearest]]
        return poles.segment[nearest[:, 0]], np.hstack(columns)


def _nearest(poles: Frequencies, frequency_hz: FloatArray) -> IntArray:
    """(segment with poles, frequency): the index of that segment's nearest pole."""
    starts = np.unique(poles.segment, return_index=True)[1]
    ranked = [np.lexsort((np.abs(poles.frequency_hz - f), poles.segment)) for f in frequency_hz]
    return np.array(ranked)[:, starts].T


def steadiest_modes(training: Training) -> TrackedModes:
    """The order whose poles repeat far more closely than poles scattered at random would."""
    found = []
    for order, poles in training.frequencies.items():
        if not len(poles.segment):
            continue
        counts = np.bincount(poles.segment)
        usual = int(np.bincount(counts)[1:].argmax()) + 1
        alike = poles.frequency_hz[counts[poles.segment] == usual].reshape(-1, usual)
        centre = np.median(np.sort(alike, axis=1), axis=0)
        miss = np.abs(poles.frequency_hz[_nearest(poles, centre)] - centre)
        spacing = training.recipe.decimated_rate_hz / order
        steadiness = np.log(spacing / (4 * np.quantile(miss, 0.9, axis=0) + 1e-3 * spacing))
        best = np.argsort(-steadiness)[: np.clip((steadiness > 0.5).sum(), 1, MOST_MODES)]
        modes = TrackedModes(order, tuple(np.sort(centre[best]).tolist()))
        found.append((steadiness[best].sum() * (counts > 0).sum(), modes))
    if not found:
        raise InputError("No training segment shows an oscillation.")
    return max(found, key=lambda each: each[0])[1]
