"""Reduce the traces of one phase to what the verdict needs of them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from shm_gui.analysis.compensation import Reference
from shm_gui.analysis.verdict.faults import Measured, Norms, find_faults
from shm_gui.model.arrays import BoolArray, ComplexArray, FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class Examined:
    """Trials of one phase, at a small part of their size. Arrays start with (trial, sensor)."""

    residual: ComplexArray
    """What compensation leaves, in units of the reference's rms."""
    noise: FloatArray
    """The mean square of the noise within `residual`, judged from beside the band."""
    fault: IntArray
    lookalike: IntArray
    """The path whose baseline the trace is most like, counting through all phases."""
    gain: FloatArray
    delay_s: FloatArray
    stretch: FloatArray
    fingerprint: IntArray
    """(trial,)"""

    def __len__(self) -> int:
        return len(self.fault)

    def __getitem__(self, trials: slice | IntArray | BoolArray) -> Self:
        return type(self)(*(getattr(self, each.name)[trials] for each in fields(self)))

    @classmethod
    def joined(cls, batches: Sequence[Self]) -> Self:
        names = [each.name for each in fields(cls)]
        return cls(*(np.concatenate([getattr(each, name) for each in batches]) for name in names))


def examined(
    reference: Reference,
    norms: Norms,
    all_shapes: FloatArray,
    measured: Measured,
    fingerprints: Sequence[int],
) -> Examined:
    fault, lookalike = find_faults(reference, norms, all_shapes, measured)
    compensation = measured.compensation
    return Examined(
        measured.residual,
        measured.noise / np.maximum(compensation.gain, 1e-3) ** 2,
        fault,
        lookalike,
        compensation.gain,
        compensation.delay_s,
        compensation.stretch,
        np.array(fingerprints, np.int64),
    )
