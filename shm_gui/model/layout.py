"""The shape of a trial: its time base, and the channels of each phase."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from shm_gui.model.arrays import FloatArray
from shm_gui.model.geometry import transducer_name


class Kind(StrEnum):
    GUIDED = "guided"
    VIBRATION = "vibration"
    """An acceleration record: one phase."""
    FEATURES = "features"
    """Rows of a feature table: one phase, a channel a column, a sample a row."""


class Role(StrEnum):
    SENSOR = "sensor"
    DRIVE = "drive"


@dataclass(frozen=True)
class Channel:
    name: str
    unit: str = "V"
    role: Role = Role.SENSOR
    transducer: int | None = None
    slot: int | None = None
    """Its place on the sensor axis of an exchange file, where that file left slots unused."""


@dataclass(frozen=True)
class Phase:
    """What is recorded while one transducer drives the plate."""

    channels: tuple[Channel, ...]
    actuator: int | None = None

    def indices(self, role: Role) -> list[int]:
        return [index for index, channel in enumerate(self.channels) if channel.role == role]

    @property
    def sensors(self) -> tuple[Channel, ...]:
        return tuple(channel for channel in self.channels if channel.role == Role.SENSOR)


def pitch_catch(actuator: int, receivers: Sequence[int], *, drive: bool = False) -> Phase:
    """A phase between numbered transducers. The drive, if recorded, is the last channel."""
    sensors = tuple(Channel(transducer_name(index), transducer=index) for index in receivers)
    return Phase((*sensors, Channel("Drive", role=Role.DRIVE)) if drive else sensors, actuator)


@dataclass(frozen=True)
class Layout:
    kind: Kind
    sample_rate_hz: float
    sample_count: int
    phases: tuple[Phase, ...]
    start_time_s: float = 0.0
    """Time of the first sample; the burst starts at zero."""

    @property
    def time_s(self) -> FloatArray:
        return self.start_time_s + np.arange(self.sample_count) / self.sample_rate_hz

    def phase_name(self, phase: int) -> str:
        actuator = self.phases[phase].actuator
        return f"phase {phase + 1}" if actuator is None else transducer_name(actuator)

    def path_name(self, phase: int, sensor: int) -> str:
        """Such as "PZT2 to PZT4", or "sensor 2 in phase 1" where the wiring is not known."""
        name = self.phases[phase].sensors[sensor].name
        if self.phases[phase].actuator is not None:
            return f"{self.phase_name(phase)} to {name}"
        return name if len(self.phases) == 1 else f"{name} in {self.phase_name(phase)}"

    def differences(self, reference: "Layout") -> list[str]:
        """Why trials of this layout cannot be compared with those of `reference`, if at all."""
        if self.kind != reference.kind:
            return [f"{self.kind} data against {reference.kind} data"]
        found = []
        # Rates read from rounded time columns differ slightly; this is a tenth of a sample in 1e4.
        if not math.isclose(self.sample_rate_hz, reference.sample_rate_hz, rel_tol=1e-5):
            found.append(
                f"sample rate {self.sample_rate_hz:,.8g} Hz "
                f"against {reference.sample_rate_hz:,.8g} Hz"
            )
        if self.kind == Kind.GUIDED:
            if self.sample_count != reference.sample_count:
                found.append(
                    f"length {self.sample_count:,} samples against {reference.sample_count:,}"
                )
            # An oscilloscope's trigger falls anywhere between two samples.
            if abs(self.start_time_s - reference.start_time_s) * reference.sample_rate_hz > 1.01:
                found.append(
                    f"start time {self.start_time_s * 1e6:.6g} µs "
                    f"against {reference.start_time_s * 1e6:.6g} µs"
                )
        if len(self.phases) != len(reference.phases):
            return [*found, f"{len(self.phases)} phases against {len(reference.phases)}"]
        for number, pair in enumerate(zip(self.phases, reference.phases, strict=True), 1):
            if difference := _wiring_difference(*pair):
                return [*found, f"{difference} in phase {number}"]
        return found


def _wiring_difference(phase: Phase, reference: Phase) -> str:
    """Compare what both phases know; channel names are only labels."""
    if len(phase.sensors) != len(reference.sensors):
        return f"{len(phase.sensors)} sensors against {len(reference.sensors)}"
    pairs = [("actuator", phase.actuator, reference.actuator)]
    for sensor, expected in zip(phase.sensors, reference.sensors, strict=True):
        if sensor.unit and expected.unit and sensor.unit != expected.unit:
            return f"unit {sensor.unit} against {expected.unit}"
        pairs.append(("sensor", sensor.transducer, expected.transducer))
    for what, index, expected_index in pairs:
        if index is not None and expected_index is not None and index != expected_index:
            return f"{what} {transducer_name(index)} against {transducer_name(expected_index)}"
    return ""
