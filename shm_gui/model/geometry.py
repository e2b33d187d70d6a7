"""The set-up of a guided-wave experiment: plate, transducers and burst, in SI units."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from shm_gui.model.arrays import FloatArray

Point = tuple[float, float]
BurstWindow = Literal["hann", "hamming"]


@dataclass(frozen=True)
class Material:
    """An isotropic material."""

    name: str
    youngs_modulus_pa: float
    poisson_ratio: float
    density_kg_m3: float


@dataclass(frozen=True)
class Burst:
    """A windowed sine that starts at time zero."""

    frequency_hz: float
    cycles: float = 5.0
    window: BurstWindow = "hann"

    @property
    def duration_s(self) -> float:
        return self.cycles / self.frequency_hz

    def waveform(self, time_s: FloatArray) -> FloatArray:
        """The burst at these times, under a window of height one, and zero outside it."""
        done = time_s / self.duration_s
        pedestal = 0.5 if self.window == "hann" else 0.54
        window = pedestal - (1 - pedestal) * np.cos(2 * np.pi * done)
        inside = (done >= 0) & (done <= 1)
        return np.where(inside, window * np.sin(2 * np.pi * self.cycles * done), 0.0)


@dataclass(frozen=True)
class Setup:
    """What is known of the experiment; imported data often leaves parts of it unknown.

    Coordinates start at the plate's lower left corner. Transducers count from 0 here and from 1
    wherever a user sees them.
    """

    plate_size_m: Point | None = None
    thickness_m: float | None = None
    material: Material | None = None
    transducer_xy_m: tuple[Point, ...] = ()
    burst_frequency_hz: float | None = None
    burst_cycles: float | None = None
    burst_window: BurstWindow = "hann"

    @property
    def burst(self) -> Burst | None:
        if self.burst_frequency_hz is None or self.burst_cycles is None:
            return None
        return Burst(self.burst_frequency_hz, self.burst_cycles, self.burst_window)


def transducer_name(index: int) -> str:
    return f"PZT{index + 1}"
