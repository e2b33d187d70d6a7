"""What the bench asks of an oscilloscope, a generator and a switch."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import ClassVar, Protocol, TypeVar

import numpy as np

from shm_gui.instruments.link import Link
from shm_gui.instruments.wiring import Shot
from shm_gui.model.arrays import FloatArray, IntArray
from shm_gui.model.geometry import Burst

SEND_LOG = "Run Test connection and send in its traffic log."
CHECK_TRIGGER = "Check the cable that carries the trigger from the generator."
CHECK_RELAYS = "Check the matrix card and its slot."

_MAX_QUEUED_ERRORS = 40
Size = TypeVar("Size", int, float)


def steps(lowest_decade: int, highest_decade: int) -> tuple[float, ...]:
    """The 1-2-5 sequence of a scope's knobs, which every model accepts without rounding."""
    decades = range(lowest_decade, highest_decade + 1)
    return tuple(float(f"{digit}e{decade}") for decade in decades for digit in (1, 2, 5))


def at_least(wanted: float, offered: Sequence[Size]) -> Size:
    """The first of the ascending `offered` values that is enough, or else the last."""
    return next((value for value in offered if value >= wanted * (1 - 1e-9)), offered[-1])


@dataclass(frozen=True)
class Sweep:
    """What a scope must record. The trigger stays at the centre of the screen: makers disagree on
    the sign of a delay, and the half before the trigger measures the noise."""

    after_trigger_s: float
    sample_rate_hz: float
    """The lowest that will do."""
    trigger_input: int | None
    """None is the external trigger."""
    trigger_level_v: float
    trigger_scale_v: float
    """Volts a division of the trigger's input; a level off the screen would be refused."""


@dataclass(frozen=True, eq=False)
class Trace:
    """One input's record, timed from the trigger."""

    volts: FloatArray
    start_s: float
    interval_s: float

    @property
    def time_s(self) -> FloatArray:
        return self.start_s + np.arange(self.volts.size) * self.interval_s


class Driver:
    """One family of instruments."""

    recognises: ClassVar[str]
    """A regular expression for the start of "MAKER,MODEL", in capitals and without spaces."""
    spacing_s: ClassVar[float] = 0.0

    def __init__(self, link: Link) -> None:
        self.link = link
        link.spacing_s = self.spacing_s

    def check_errors(self) -> None:
        """Empty the instrument's error queue, and raise if it held anything."""
        if errors := self.errors():
            raise self.link.fault(f"reported {'; '.join(errors[:3])}", SEND_LOG)

    def errors(self) -> list[str]:
        found: list[str] = []
        while len(found) < _MAX_QUEUED_ERRORS:
            reply = self.link.query("SYST:ERR?")
            if self.link.parse(reply.partition(",")[0], "SYST:ERR?") == 0:
                break
            found.append(reply)
        return found

    def _confirm(self, name: str, value: float, wanted: float) -> None:
        """For settings that an instrument may clamp or drop without reporting an error."""
        if not np.isclose(value, wanted, rtol=2e-3, atol=0):
            raise self.link.fault(
                f"set {name} to {value:g} instead of {wanted:g}",
                "Choose a value within the instrument's range.",
            )


class Oscilloscope(Driver, ABC):
    """Records single sweeps. Inputs count from 1, as on the front panel.

    All inputs are switched on, since the memory depths on offer depend on how many are.
    """

    divisions = 10
    depths: Sequence[int] = (10_000, 100_000, 1_000_000)

    @property
    def inputs(self) -> range:
        """Each maker ends a model's number with its count of inputs."""
        number = re.search(r"\d*(\d)", self.link.model)
        return range(1, int(number[1] if number else 4) + 1)

    def configure(self, sweep: Sweep) -> None:
        timebase_s = at_least(2 * sweep.after_trigger_s / self.divisions, steps(-7, -1))
        depth = at_least(timebase_s * self.divisions * sweep.sample_rate_hz, self.depths)
        self._configure(timebase_s, depth)
        if sweep.trigger_input:
            self.set_scale(sweep.trigger_input, sweep.trigger_scale_v)
        self._set_trigger(sweep.trigger_input, sweep.trigger_level_v)

    def arm(self) -> None:
        """Return only when a trigger would be caught."""
        self._start()
        self.link.wait_until(
            self._armed, "did not arm, or triggered before the burst", CHECK_TRIGGER
        )

    def wait(self) -> None:
        self.link.wait_until(self._finished, "missed the trigger", CHECK_TRIGGER)

    @abstractmethod
    def set_scale(self, number: int, volts_per_division: float) -> None: ...

    @abstractmethod
    def read(self, number: int) -> Trace: ...

    @abstractmethod
    def _configure(self, timebase_s: float, depth: int) -> None: ...

    @abstractmethod
    def _set_trigger(self, number: int | None, level_v: float) -> None: ...

    @abstractmethod
    def _start(self) -> None: ...

    @abstractmethod
    def _armed(self) -> bool: ...

    @abstractmethod
    def _finished(self) -> bool: ...

    def _for_each_input(self, *templates: str) -> None:
        self.link.write(*(each.format(n=number) for number in self.inputs for each in templates))

    def _codes(self, blocks: Iterable[bytes], dtype: str, points: float) -> FloatArray:
        data = b"".join(blocks)
        size = np.dtype(dtype).itemsize
        if len(data) != points * size:
            raise self.link.fault(f"sent {len(data) // size:,} of {points:,.0f} samples")
        return np.frombuffer(data, dtype).astype(float)

    def _preamble(self, command: str) -> list[float]:
        """The ten fields that Keysight and Rigol share."""
        # Some models answer only "+0" the first time.
        for _ in range(2):
            if len(fields := self.link.query(command).split(",")) == 10:
                return [self.link.parse(field, command) for field in fields]
        raise self.link.fault("gave no scaling for its record", SEND_LOG)


class Generator(Driver, ABC):
    """Plays one uploaded burst each time that it is fired."""

    def __init__(self, link: Link, channel: int) -> None:
        super().__init__(link)
        self.channel = channel

    def set_output(self, on: bool) -> None:
        word = "ON" if on else "OFF"
        self._set_output(word)
        if self._output_is_on() != on:
            raise self.link.fault(f"did not switch its output {word.lower()}", "Check its panel.")

    @abstractmethod
    def configure(self, burst: Burst, amplitude_vpp: float) -> None:
        """Load the burst, for a load of high impedance. The output is off."""

    @abstractmethod
    def fire(self) -> None: ...

    def _set_output(self, word: str) -> None:
        self.link.write(f"OUTP{self.channel} {word}")

    def _output_is_on(self) -> bool:
        return self.link.query(f"OUTP{self.channel}?").upper() not in ("0", "OFF")


def burst_samples(burst: Burst, count: int) -> FloatArray:
    """The burst from −1 to 1. It ends at zero, since a generator holds the last level."""
    samples = burst.waveform(np.arange(count) * (burst.duration_s / count))
    samples[-1] = 0.0
    return samples


def burst_codes(burst: Burst, count: int, lowest: int, highest: int) -> IntArray:
    return np.rint(lowest + (burst_samples(burst, count) + 1) * (highest - lowest) / 2).astype(int)


class Switch(Protocol):
    """Connects transducers to the generator and the scope. The generator's output is off."""

    def route(self, shot: Shot) -> None: ...

    def release(self) -> None: ...
