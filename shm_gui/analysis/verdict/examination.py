"""Reduce the traces of one phase to what the verdict needs of them."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from shm_gui.analysis.compensation import Reference
from shm_gui.analysis.verdict.faults import Fault, Measured, Norms, find_faults
from shm_gui.model.arrays import BoolArray, ComplexArray, FloatArray, IntArray


@dataclass(frozen=True, eq=False)
class Examined:
    """Trials of one phase, at a small part of their size. Arrays start with (trial, sensor)."""

    residual: ComplexArray
    """What compensation leaves, in units of the reference's rms."""
    noise: FloatArray
    """The mean square of the noise within `residual`, judged from beside the band."""
    fault: IntArray
    compensation: FloatArray
    """Along the last axis: the logarithm of the gain, the delay in seconds, and the stretch."""
    rails: FloatArray
    fingerprint: IntArray
    """(trial,)"""

    @property
    def sound(self) -> BoolArray:
        return np.asarray(self.fault == Fault.NONE)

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
    compensation = measured.compensation
    return Examined(
        measured.residual,
        measured.noise / np.maximum(compensation.gain, 1e-3) ** 2,
        find_faults(reference, norms, all_shapes, measured),
        np.stack([np.log(compensation.gain), compensation.delay_s, compensation.stretch], axis=-1),
        measured.readings.rails,
        np.array(fingerprints, np.int64),
    )
