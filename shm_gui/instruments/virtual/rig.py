"""The simulated plate and the cables between it and the virtual instruments."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from shm_gui.instruments.wiring import Shot, Wiring
from shm_gui.model.arrays import FloatArray
from shm_gui.model.geometry import Setup
from shm_gui.model.settings import check_settings, setting
from shm_gui.simulation.plate import (
    ROOM_TEMPERATURE_C,
    Damage,
    DamageKind,
    TimeBase,
    plate_response,
)
from shm_gui.simulation.plate_examples import BENCH_DAMAGE

LATENCY_S = 0.4e-6
"""From a generator's trigger output to the start of its burst."""

_SAMPLES_PER_CYCLE = 64
_RINGING_CYCLES = 400
_TRIGGER_PULSE_V = 3.3
_MM = {"unit": "mm", "scale": 1e3}


@dataclass(frozen=True)
class Conditions:
    """What the user may do to the virtual plate."""

    damage: DamageKind | None = setting(
        None,
        "Damage",
        "A through hole, or a mass stuck to one face.",
        choices=((None, "None"), ("hole", "Hole"), ("mass", "Added mass")),
    )
    x_m: float = setting(BENCH_DAMAGE.x_m, "x", "From the plate's left edge.", maximum=20.0, **_MM)
    y_m: float = setting(BENCH_DAMAGE.y_m, "y", "From the plate's lower edge.", maximum=20.0, **_MM)
    diameter_m: float = setting(
        BENCH_DAMAGE.diameter_m, "Diameter", "Of the damage.", minimum=5e-4, maximum=0.1, **_MM
    )
    plate_temperature_c: float = setting(
        ROOM_TEMPERATURE_C,
        "Temperature",
        "A warmer plate carries slower waves.",
        unit="°C",
        minimum=-50.0,
        maximum=150.0,
    )
    noise_v: float = setting(
        1e-4, "Noise", "The rms noise on each input.", unit="mV", scale=1e3, maximum=1.0
    )

    def __post_init__(self) -> None:
        check_settings(self)


@dataclass(frozen=True)
class Drive:
    """What a generator plays: evenly spaced float64 volts."""

    samples: bytes
    duration_s: float

    def volts(self, time_s: FloatArray) -> FloatArray:
        samples = np.frombuffer(self.samples)
        positions = time_s * (samples.size / self.duration_s)
        return np.asarray(np.interp(positions, np.arange(samples.size), samples, 0, 0))


class Rig:
    def __init__(self, setup: Setup, wiring: Wiring, seed: int | None) -> None:
        self.setup = setup
        self.wiring = wiring
        self.conditions = Conditions()
        self.random = np.random.default_rng(seed)
        self.output_on = False
        self.on_burst: Callable[[], None] | None = None
        self.hazards: list[str] = []
        """Everything that would have endangered a real bench."""
        self.drive = Drive(bytes(8), 1.0)
        self.trigger_sent = False
        self._driven: set[int] = set()
        self._heard: dict[int, set[int]] = {}

    def connect(self, driven: set[int], heard: dict[int, set[int]]) -> None:
        """Join transducers to the generator, and to each scope input."""
        if self.output_on and (driven, heard) != (self._driven, self._heard):
            self.hazards.append("switched with the output on")
        self._driven, self._heard = driven, heard

    def plug(self, shot: Shot) -> None:
        """Move the cables, as an operator would."""
        pairs = zip(shot.inputs, shot.receivers, strict=True)
        self.connect({shot.actuator}, {number: {receiver} for number, receiver in pairs})

    def fire(self, drive: Drive, *, trigger_out: bool) -> None:
        if any(self._driven & transducers for transducers in self._heard.values()):
            self.hazards.append("the drive reached a scope input")
        self.drive, self.trigger_sent = drive, trigger_out
        if self.on_burst:
            self.on_burst()

    def volts(self, number: int | None, time_s: FloatArray) -> FloatArray:
        """The latest burst at a scope input, or with None at its external trigger, without noise.

        Time runs from the generator's trigger pulse.
        """
        if number is not None and number == self.wiring.drive_input:
            return self.wiring.drive_ratio * self.drive.volts(time_s - LATENCY_S)
        if number == self.wiring.trigger_input:
            return np.where(time_s >= 0, _TRIGGER_PULSE_V * self.trigger_sent, 0.0)
        total = np.zeros(time_s.size)
        present = set(range(len(self.setup.transducer_xy_m)))
        for actuator in self._driven & present:
            fine_s, response = _response(self.setup, self.conditions, self.drive, actuator)
            for receiver in self._heard.get(number or 0, set()) & present:
                total += np.interp(time_s - LATENCY_S, fine_s, response[receiver], 0, 0)
        return total


@lru_cache(maxsize=16)
def _response(
    setup: Setup, conditions: Conditions, drive: Drive, actuator: int
) -> tuple[FloatArray, FloatArray]:
    """Times and volts at every transducer, sampled finely enough for straight lines between."""
    cycles = max(1, int(np.abs(np.fft.rfft(np.frombuffer(drive.samples))).argmax()))
    rate_hz = _SAMPLES_PER_CYCLE * cycles / drive.duration_s
    time_s = np.arange(_SAMPLES_PER_CYCLE * _RINGING_CYCLES) / rate_hz
    damages = []
    if conditions.damage:
        damages = [Damage(conditions.x_m, conditions.y_m, conditions.diameter_m, conditions.damage)]
    return time_s, plate_response(
        setup,
        actuator,
        range(len(setup.transducer_xy_m)),
        TimeBase(rate_hz, time_s.size),
        damages=damages,
        temperature_c=conditions.plate_temperature_c,
        drive_v=drive.volts(time_s[: _SAMPLES_PER_CYCLE * cycles]),
    )
