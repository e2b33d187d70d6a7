"""Acceleration records that are read a stretch at a time, so that their length costs no memory."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from shm_gui.model.arrays import BoolArray, FloatArray
from shm_gui.model.errors import InputError
from shm_gui.model.wording import listed

MOST_CHANNELS = 128


@dataclass(frozen=True)
class Records:
    sample_rate_hz: float
    channel_names: tuple[str, ...]
    lengths: tuple[int, ...]
    read: Callable[[int, range], FloatArray]
    """Given a record's index and a range of its samples, returns (channel, sample)."""

    def __post_init__(self) -> None:
        if len(self.channel_names) > MOST_CHANNELS:
            raise InputError(
                f"The records have {len(self.channel_names):,} channels; the limit is "
                f"{MOST_CHANNELS}. Check that channels and samples are not swapped."
            )

    @classmethod
    def of(cls, signals: Sequence[FloatArray] | FloatArray, sample_rate_hz: float) -> Self:
        """Records in memory, each (channel, sample)."""
        return cls(
            sample_rate_hz,
            tuple(f"Channel {index + 1}" for index in range(len(signals[0]))),
            tuple(each.shape[-1] for each in signals),
            lambda record, span: signals[record][:, span.start : span.stop],
        )


def varying(signals: FloatArray) -> BoolArray:
    """Which of (..., sample) signals are neither constant nor a straight line."""
    # Anything smaller than this would vanish when squared.
    return np.asarray(np.ptp(np.diff(signals), axis=-1).astype(float) > 1e-100)


def digest_of(signals: FloatArray) -> int:
    """A number by which an exact copy is recognised."""
    return int.from_bytes(hashlib.sha1(signals.tobytes()).digest()[:7])


def constant_note(records: Records, live: BoolArray) -> tuple[str, ...]:
    """Name the channels that carry no signal, and refuse records that have no other."""
    if not live.any():
        raise InputError("Every channel is constant. Check the sensors and their cables.")
    dead = [name for name, kept in zip(records.channel_names, live, strict=True) if not kept]
    return (f"Left out as constant or empty: {listed(dead)}.",) if dead else ()
