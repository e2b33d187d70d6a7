"""Modal features of fixed length: the modes that return in every segment, followed by frequency."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from shm_gui.analysis.bogie.segments import Frequencies
from shm_gui.analysis.bogie.training import Training
from shm_gui.model.arrays import FloatArray, IntArray
from shm_gui.model.errors import InputError

MOST_MODES = 10
_MOST_CANDIDATES = 60


class _Candidate(NamedTuple):
    steadiness: float
    frequency_hz: float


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


def _recurring(poles: Frequencies, spacing_hz: float) -> list[_Candidate]:
    """One state's usual frequencies, where `spacing_hz` is that of poles scattered at random."""
    if not len(poles.segment):
        return []
    centre = poles.frequency_hz[:: 1 + len(poles.segment) // _MOST_CANDIDATES]
    for _ in range(2):
        nearest = poles.frequency_hz[_nearest(poles, centre)]
        centre = np.median(nearest, axis=0)
    miss = np.quantile(np.abs(nearest - centre), 0.9, axis=0) + 1e-3 * spacing_hz
    steadiness = np.log(spacing_hz / (4 * miss))
    return list(map(_Candidate, steadiness.tolist(), centre.tolist()))


def steadiest_modes(training: Training) -> TrackedModes:
    """The order whose poles recur, within each state, far more closely than by chance."""
    state, found = training.splits.state, []
    for order, poles in training.frequencies.items():
        spacing_hz = training.recipe.decimated_rate_hz / order
        candidates = [
            candidate
            for each in range(training.splits.state_count)
            for candidate in _recurring(poles[state[poles.segment] == each], spacing_hz)
        ]
        kept: list[_Candidate] = []
        for candidate in sorted(candidates, reverse=True):
            apart = (abs(candidate.frequency_hz - each.frequency_hz) for each in kept)
            if not kept or (candidate.steadiness > 0.5 and min(apart) > 0.25 * spacing_hz):
                kept.append(candidate)
        if kept := kept[:MOST_MODES]:
            merit = sum(each.steadiness for each in kept) * len(np.unique(poles.segment))
            found.append((merit, order, tuple(sorted(each.frequency_hz for each in kept))))
    if not found:
        raise InputError("No training segment shows an oscillation.")
    return TrackedModes(*max(found)[1:])
