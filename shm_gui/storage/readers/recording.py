"""What a reader returns, and the checks that every reader needs."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

from shm_gui.model.arrays import FloatArray
from shm_gui.model.errors import Cancelled, InputError
from shm_gui.model.geometry import Setup, transducer_name

MOST_SAMPLES = 250_000_000
MOST_CHANNELS = 10_000


class NoTable(InputError):
    """Text or a worksheet that holds no numbers, such as the notes that lie beside the data."""


@dataclass(frozen=True, eq=False)
class Trace:
    """One channel of one acquisition, with the prefix of its unit resolved."""

    name: str
    unit: str
    values: FloatArray
    interval_s: float | None = None
    start_time_s: float = 0.0
    doubt: str = ""
    """Why the time base cannot be trusted, if it cannot."""
    blank_ends: tuple[int, int] = (0, 0)
    """How many of the first and last values are empty cells rather than readings."""
    actuator: int | None = None
    receiver: int | None = None
    """Transducers from 0, where the file says. The drive has its actuator as its receiver."""

    def __post_init__(self) -> None:
        if not self.values.size:
            raise InputError(f"channel {self.name} has no samples")
        if self.interval_s is not None and not 1e-15 <= self.interval_s <= 1e9:
            raise InputError(f"the sample interval, {self.interval_s:g} s, is impossible")
        if not math.isfinite(self.start_time_s):
            raise InputError("the time of the first sample is not a number")


@dataclass(frozen=True, eq=False)
class Recording:
    """A waveform file. Each segment is one acquisition of all its analogue channels."""

    segments: list[list[Trace]]
    setup: Setup = field(default_factory=Setup)
    temperature_c: float | None = None

    def __post_init__(self) -> None:
        if not self.segments or not all(self.segments):
            raise InputError("the file holds no analogue waveform")


@dataclass(frozen=True, eq=False)
class FeatureTable:
    names: list[str]
    states: list[str]
    """One a row."""
    values: FloatArray
    """(column, row); an empty cell is NaN."""


def path_label(actuator: int, receiver: int) -> str:
    end = "drive" if receiver == actuator else f"to {transducer_name(receiver)}"
    return f"{transducer_name(actuator)} {end}"


def check_axis(unit: str) -> None:
    """Given the unit or the name of the horizontal axis."""
    if unit in ("Hz", "Frequency"):
        raise InputError("this is a spectrum, not a record over time")


def check_size(samples: int, channels: int = 1) -> None:
    """Call before unpacking anything whose size a header declares."""
    if samples > MOST_SAMPLES:
        raise InputError(f"the file holds more than the limit of {MOST_SAMPLES:,} samples")
    if channels > MOST_CHANNELS:
        raise InputError(f"the file holds more than the limit of {MOST_CHANNELS:,} channels")


@contextmanager
def library_errors(kind: str) -> Iterator[None]:
    """Explain a library's failure. On damaged files they raise every type of exception."""
    try:
        yield
    except (InputError, Cancelled, PermissionError):
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:120].rstrip(".") or type(error).__name__
        raise InputError(f"this is not a whole {kind} file ({cause})") from error
