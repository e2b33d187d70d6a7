"""Repeated measurements of a simulated plate: what differs from one trial to the next."""

from dataclasses import dataclass

import numpy as np

from shm_gui.model.arrays import FloatArray
from shm_gui.simulation.plate import TimeBase


@dataclass(frozen=True)
class Repeatability:
    """Standard deviations between trials. Gain, trigger and stretch act on all channels alike."""

    snr_db: float = 40.0
    """Each trace's rms over that of its white noise."""
    gain_jitter: float = 0.0
    trigger_jitter_s: float = 0.0
    stretch_jitter: float = 0.0
    """Of travel times, as a fraction; a degree Celsius is about 2e-4 in aluminium."""


def repeat_trials(
    clean_v: FloatArray,
    time_base: TimeBase,
    count: int,
    repeatability: Repeatability,
    random: np.random.Generator,
) -> FloatArray:
    """`count` measurements of `clean_v` (..., sample), as float32 of shape (count, ..., sample).

    The delays are applied to first order, so they must be small against a period of the burst.
    """
    rate_hz = time_base.sample_rate_hz
    time_s = time_base.start_time_s + np.arange(time_base.sample_count) / rate_hz
    slope = np.gradient(clean_v, 1 / rate_hz, axis=-1)
    changes = np.stack(
        [
            repeatability.gain_jitter * clean_v,
            repeatability.trigger_jitter_s * slope,
            repeatability.stretch_jitter * time_s * slope,
        ]
    ).astype(np.float32)
    noise_v = np.sqrt(np.mean(clean_v**2, axis=-1, keepdims=True))
    noise_v *= 10 ** (-repeatability.snr_db / 20)
    trials = random.standard_normal((count, *clean_v.shape), dtype=np.float32)
    trials *= noise_v.astype(np.float32)
    trials += clean_v.astype(np.float32)
    trials += np.tensordot(random.standard_normal((count, 3), dtype=np.float32), changes, axes=1)
    return trials
