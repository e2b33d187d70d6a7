"""How a bench is wired, and the shots in which it records a trial."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from shm_gui.model.errors import InputError
from shm_gui.model.geometry import transducer_name
from shm_gui.model.settings import check_settings, setting

MATRIX_ROWS = 4
MATRIX_COLUMNS = 8
GENERATOR_ROW = 1

_INPUTS = tuple((number, f"Input {number}") for number in range(1, 9))


@dataclass(frozen=True)
class Shot:
    """One transducer drives while as many others listen as the scope has free inputs."""

    phase: int
    actuator: int
    receivers: tuple[int, ...]
    inputs: tuple[int, ...]
    """The scope input of each receiver."""

    def __post_init__(self) -> None:
        if self.actuator in self.receivers:
            raise InputError(
                f"{transducer_name(self.actuator)} cannot drive and listen at once: "
                "the drive would reach an oscilloscope input."
            )


@dataclass(frozen=True)
class Wiring:
    """The receivers take, in order, the scope inputs that the drive and trigger leave free."""

    switching: Literal["matrix", "hand"] = setting(
        "matrix",
        "Switching",
        "What connects the transducers to the generator and the oscilloscope.",
        choices=(("matrix", "4 × 8 matrix"), ("hand", "By hand")),
    )
    transducers: int = setting(
        4,
        "Transducers",
        "How many are bonded to the plate. Once the campaign has their positions, those count.",
        minimum=2,
        maximum=64,
    )
    scope_inputs: int = setting(
        4, "Scope inputs", "How many oscilloscope inputs have a cable.", minimum=1, maximum=8
    )
    drive_input: int | None = setting(
        4,
        "Drive monitor",
        "The input that watches the drive through a probe. Time zero is taken from it.",
        choices=((None, "Not recorded"), *_INPUTS),
    )
    drive_ratio: float = setting(
        0.1,
        "Monitor ratio",
        "Volts at the monitor input for each volt of the generator: 0.1 for a 10:1 probe, "
        "0.2 for an amplifier of gain 20 and a 100:1 probe.",
        minimum=1e-3,
        maximum=1.0,
    )
    trigger_input: int | None = setting(
        None,
        "Trigger",
        "Where the generator's trigger output is plugged in. "
        "Choose the drive monitor's input to trigger on the burst itself.",
        choices=((None, "External"), *_INPUTS),
    )
    generator_channel: int = setting(
        1, "Generator channel", "The output that drives the plate.", minimum=1, maximum=2
    )
    matrix_slot: int = setting(
        1, "Matrix slot", "The slot that holds the matrix card.", minimum=1, maximum=3
    )

    def __post_init__(self) -> None:
        check_settings(self)
        for name, number in (("drive monitor", self.drive_input), ("trigger", self.trigger_input)):
            if number is not None and number > self.scope_inputs:
                raise InputError(
                    f"The {name} is on input {number}, but only {self.scope_inputs} have a cable."
                )
        if not self.receiver_inputs:
            raise InputError("The drive monitor and the trigger leave no input for a receiver.")

    @property
    def receiver_inputs(self) -> tuple[int, ...]:
        taken = (self.drive_input, self.trigger_input)
        free = tuple(number for number in range(1, self.scope_inputs + 1) if number not in taken)
        return free[: MATRIX_ROWS - 1] if self.switching == "matrix" else free

    def shots(self, transducer_count: int, actuators: Sequence[int]) -> list[Shot]:
        """The shots of one trial, in which each actuator is heard by all other transducers."""
        if self.switching == "matrix" and transducer_count > MATRIX_COLUMNS:
            raise InputError(
                f"The matrix has {MATRIX_COLUMNS} columns, too few for {transducer_count} "
                "transducers. Switch by hand instead."
            )
        inputs = self.receiver_inputs
        shots = []
        for phase, actuator in enumerate(actuators):
            others = tuple(index for index in range(transducer_count) if index != actuator)
            for start in range(0, len(others), len(inputs)):
                receivers = others[start : start + len(inputs)]
                shots.append(Shot(phase, actuator, receivers, inputs[: len(receivers)]))
        return shots

    def cables(self) -> list[tuple[str, str]]:
        """Each cable that stays in place, as (from, to)."""
        cables = []
        if self.switching == "matrix":
            cables.append(
                (f"Generator channel {self.generator_channel}", f"Matrix row {GENERATOR_ROW}")
            )
            for row, number in enumerate(self.receiver_inputs, GENERATOR_ROW + 1):
                cables.append((f"Matrix row {row}", f"Scope input {number}"))
            cables.append(("PZT n", "Matrix column n"))
        if self.drive_input is not None:
            cables.append(("Probe on the drive", f"Scope input {self.drive_input}"))
        if self.trigger_input is None:
            cables.append(("Generator trigger out", "Scope EXT"))
        elif self.trigger_input != self.drive_input:
            cables.append(("Generator trigger out", f"Scope input {self.trigger_input}"))
        return cables
