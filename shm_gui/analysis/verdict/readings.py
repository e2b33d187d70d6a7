"""What raw samples say about the recording itself, with no need of a baseline."""

from dataclasses import dataclass

import numpy as np

from shm_gui.model.arrays import BoolArray, FloatArray

CLIPPED_PILE_UP = 4.0
"""Rounding the crest of a sine gives a pile-up of 2.4 at most."""


@dataclass(frozen=True, eq=False)
class Readings:
    """One value for each trace."""

    over_range: BoolArray
    constant: BoolArray
    pile_up: FloatArray
    """Samples at the highest or lowest value, for each sample at the next value inward."""

    @property
    def clipped(self) -> BoolArray:
        return self.pile_up >= CLIPPED_PILE_UP


def check_readings(traces: FloatArray) -> Readings:
    """Check (..., sample) traces."""
    top, bottom = traces.max(axis=-1), traces.min(axis=-1)
    finite = np.isfinite(top) & np.isfinite(bottom)
    pile_up = np.ones(top.shape, np.float32)
    for rail, beyond in ((top, np.less), (bottom, np.greater)):
        at_rail = traces == rail[..., None]
        # Looking from both ends finds the tied traces several times faster than counting.
        last = traces.shape[-1] - 1 - at_rail[..., ::-1].argmax(axis=-1)
        tied = finite & (top > bottom) & (at_rail.argmax(axis=-1) != last)
        some = traces[tied]
        inward = np.where(beyond(some, rail[tied, None]), np.abs(some - rail[tied, None]), np.inf)
        next_count = np.sum(inward == inward.min(axis=-1, keepdims=True), axis=-1)
        pile_up[tied] = np.maximum(pile_up[tied], at_rail[tied].sum(axis=-1) / next_count)
    return Readings(~finite, finite & (top == bottom), pile_up)


def fingerprints(traces: FloatArray) -> list[int]:
    """A number for each trial of (trial, sensor, sample) traces that only its exact copies share.

    Noise makes any two real recordings differ almost everywhere, so a few hundred samples of each
    trace tell them apart.
    """
    spread = traces[..., :: traces.shape[-1] // 512 + 1].astype(np.float64)
    return [hash(trial.tobytes()) for trial in spread]
