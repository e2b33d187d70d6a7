"""What raw samples say about the recording itself, with no need of a baseline."""

from dataclasses import dataclass

import numpy as np

from shm_gui.analysis.baseband import OVER_RANGE
from shm_gui.model.arrays import BoolArray, FloatArray

CLIPPED_PILE_UP = 5.0
"""Rounding the crest of a sine gives a pile-up of 3.2 at most."""
_INNER_LEVELS = 4
_FINE_LEVELS = 200


@dataclass(frozen=True, eq=False)
class Readings:
    """One value for each trace."""

    over_range: BoolArray
    constant: BoolArray
    pile_up: FloatArray
    """Samples at the highest or lowest value, against those at the next few values inward."""
    rails: FloatArray
    """Along one more axis: the highest value, and the lowest negated."""

    @property
    def clipped(self) -> BoolArray:
        return self.pile_up >= CLIPPED_PILE_UP


def check_readings(traces: FloatArray) -> Readings:
    """Check (..., sample) traces."""
    top, bottom = traces.max(axis=-1), traces.min(axis=-1)
    finite = (top < OVER_RANGE) & (bottom > -OVER_RANGE)
    pile_up = np.ones(top.shape, np.float32)
    for rail, sign in ((top, -1), (bottom, 1)):
        at_rail = traces == rail[..., None]
        # Looking from both ends finds the tied traces several times faster than counting.
        last = traces.shape[-1] - 1 - at_rail[..., ::-1].argmax(axis=-1)
        tied = finite & (top > bottom) & (at_rail.argmax(axis=-1) != last)
        pile_up[tied] = np.maximum(pile_up[tied], _pile_up(np.sort(sign * traces[tied])))
    return Readings(~finite, finite & (top == bottom), pile_up, np.stack([top, -bottom], axis=-1))


def _pile_up(ordered: FloatArray) -> FloatArray:
    """Of (trace, sample) values sorted from the rail inward."""
    level = np.cumsum(ordered[:, 1:] != ordered[:, :-1], axis=-1, dtype=np.int32)
    at_rail = 1 + np.count_nonzero(level == 0, axis=-1)
    inward = np.count_nonzero((level > 0) & (level <= _INNER_LEVELS), axis=-1) / _INNER_LEVELS
    # Where values are so finely resolved that they do not repeat, no tie is a coincidence.
    fine = np.count_nonzero((level > 0) & (level <= _FINE_LEVELS), axis=-1) <= _FINE_LEVELS + 2
    fine &= level.max(axis=-1, initial=0) > _FINE_LEVELS
    return np.asarray(at_rail / np.where(fine, 1 / CLIPPED_PILE_UP, inward))


def fingerprints(traces: FloatArray) -> list[int]:
    """A number for each trial of (trial, sensor, sample) traces that only its exact copies share.

    Noise makes any two real recordings differ almost everywhere, so a few hundred samples of each
    trace tell them apart.
    """
    spread = traces[..., :: traces.shape[-1] // 512 + 1].astype(np.float64)
    return [hash(trial.tobytes()) for trial in spread]
