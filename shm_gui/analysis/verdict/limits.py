"""Healthy limits, from baseline trials that are held out in time order.

Trials come in bursts that resemble one another more than they resemble later ones, so leaving out
single trials gives limits that are too tight. Each consecutive fifth of the baseline is instead
judged against the other four, as a later sample will be.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import stdtrit

from shm_gui.analysis.verdict.robust import typical
from shm_gui.analysis.verdict.settings import BLOCKS
from shm_gui.analysis.verdict.variation import RESOLUTION, fit_variation, mean_square
from shm_gui.model.arrays import BoolArray, ComplexArray, FloatArray

_STEADY_SPREAD = 0.043
_DRIFTING_SPREAD = 0.4
"""The least spread of the cube root of Q, where blocks differ by noise alone and by drift alone.

Five blocks say little about later drift. At 1 % these are margins of 1.25 and 4 in amplitude.
"""
_AMPLE_TRIALS = 30
"""A shorter baseline has seen less of the drift, so its margins widen."""
_TRIALS_TO_SEE_DRIFT = 50
"""In fewer, a bench that drifts slowly looks steady, so the steady margin widens faster."""
_T2_REACH = 3.0
"""A drift that the baseline shows goes on after it, so scores may go this many times further."""


@dataclass(frozen=True, eq=False)
class HeldOut:
    """One block of one phase, seen through a model of the others. Arrays start (trial, sensor)."""

    outside: ComplexArray
    scores: FloatArray
    usable: BoolArray

    def windows(self, size: int) -> tuple[FloatArray, FloatArray]:
        """(window, sensor): Q and T² of the mean of each run of trials; NaN if none is usable."""
        starts = np.arange(len(self.usable) - size + 1)[:, None]
        trial = np.arange(len(self.usable))
        weight = ((trial >= starts) & (trial < starts + size)) * self.usable.T[:, None]
        counts = weight.sum(axis=-1, keepdims=True)
        weight = (weight / np.where(counts > 0, counts, np.nan)).astype(np.float32)
        q = mean_square(weight @ self.outside.swapaxes(0, 1))
        return q.T, np.sum((weight @ self.scores.swapaxes(0, 1)) ** 2, axis=-1).T


@dataclass(frozen=True, eq=False)
class Limits:
    """For the mean of `size` trials, by path, counting through all phases."""

    size: int
    usual_q: FloatArray
    usual_t2: FloatArray
    q_factor: float
    """The limit is this many times what is usual."""
    t2_factor: float


def hold_out(residual: ComplexArray, usable: BoolArray) -> list[HeldOut]:
    blocks = []
    for rows in np.array_split(np.arange(len(residual)), BLOCKS):
        model = fit_variation(np.delete(residual, rows, 0), np.delete(usable, rows, 0))
        blocks.append(HeldOut(*model.split(residual[rows]), usable[rows]))
    return blocks


def find_limits(
    phases: Sequence[Sequence[HeldOut]], watched: BoolArray, size: int, false_alarm_rate: float
) -> Limits:
    """Limits for samples of `size` trials, which must fit in a block."""
    q, t2 = np.concatenate(
        [np.concatenate([block.windows(size) for block in phase], axis=1) for phase in phases],
        axis=2,
    )
    usual_q, q_roots = _relative(q, RESOLUTION**2, watched)
    usual_t2, t2_roots = _relative(t2, 1.0, watched)
    trial_count = sum(len(block.usable) for block in phases[0])
    noise = np.hstack([_noise(phase) for phase in phases])
    noise_in_q = noise * (1 / size + BLOCKS / (BLOCKS - 1) / trial_count) + RESOLUTION**2
    drift_share = max(1 - np.mean((noise_in_q / usual_q)[watched]), 0)
    least_spread = max(
        _STEADY_SPREAD * max(_TRIALS_TO_SEE_DRIFT / trial_count, 1),
        _DRIFTING_SPREAD * drift_share * max(np.sqrt(_AMPLE_TRIALS / trial_count), 1),
    )
    return Limits(
        size,
        usual_q,
        usual_t2,
        _bound(q_roots, least_spread, false_alarm_rate),
        _bound(t2_roots, _STEADY_SPREAD, false_alarm_rate) * _T2_REACH**2,
    )


def pooled(ratios: FloatArray, counted: BoolArray) -> FloatArray:
    """One figure from each path's, along the last axis.

    The root mean square lets damage on a few paths stand out from many sound ones, and still
    gathers a faint change that all of them share.
    """
    squares = np.where(counted, np.square(ratios, dtype=np.float64), 0)
    return np.asarray(np.sqrt(squares.sum(axis=-1) / np.maximum(counted.sum(axis=-1), 1)))


def _noise(blocks: Sequence[HeldOut]) -> FloatArray:
    """(sensor,): the part of one trial's Q that is new from each trial to the next."""
    steps = np.vstack([mean_square(np.diff(block.outside, axis=0)) for block in blocks])
    usable = np.vstack([block.usable[1:] & block.usable[:-1] for block in blocks])
    return typical(steps, usable) / 2


def _relative(
    energies: FloatArray, least: float, watched: BoolArray
) -> tuple[FloatArray, FloatArray]:
    """Of (window, path) energies: each path's mean, and the cube root of each window's ratio."""
    known = np.isfinite(energies) & watched
    usual = np.sum(energies, axis=0, where=known) / np.maximum(known.sum(axis=0), 1) + least
    return usual, np.cbrt(pooled((energies + least) / usual, known))[known.any(axis=1)]


def _bound(roots: FloatArray, least_spread: float, rate: float) -> float:
    """Student's prediction bound, in which only the blocks count as independent.

    An energy is close to a gamma variable, whose cube root is close to normal.
    """
    spread = max(np.std(roots, ddof=1) * np.sqrt(1 + 1 / BLOCKS), least_spread)
    return float((np.mean(roots) + stdtrit(BLOCKS - 1, 1 - rate) * spread) ** 3)
