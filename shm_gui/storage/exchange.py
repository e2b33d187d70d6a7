"""Reading the exchange `.npz` format. Samples are streamed, so a file of any size needs little
memory; docs/file-formats.md lists the keys."""

import math
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy

from shm_gui.model.arrays import FloatArray
from shm_gui.model.errors import InputError
from shm_gui.model.geometry import Material, Setup, transducer_name
from shm_gui.model.layout import Channel, Kind, Layout, Phase, Role

SAMPLE_KEYS = {Kind.GUIDED: "signals", Kind.VIBRATION: "accelerations"}
UNITS = {Kind.GUIDED: "V", Kind.VIBRATION: "m/s²"}
MOST_BYTES = 64 << 30
MOST_BYTES_PER_TRIAL = 4 << 30
MOST_TRIALS = 1_000_000
MOST_CHANNELS = 10_000
_MOST_BYTES_PER_DESCRIPTION = 1 << 28


@dataclass(frozen=True, eq=False)
class ExchangeTrial:
    state: str
    temperature_c: float | None
    excluded: bool
    simulated: bool
    phases: list[FloatArray]
    """(channel, sample) each, in the order of the layout's channels."""


@dataclass(frozen=True, eq=False)
class Exchange:
    layout: Layout
    setup: Setup
    trial_count: int
    trials: Iterator[ExchangeTrial]


def is_exchange(path: Path) -> bool:
    """Whether this is an archive that has, or is meant to have, the exchange keys."""
    if path.suffix.lower() != ".npz" or not zipfile.is_zipfile(path):
        return False
    with _explained(path), zipfile.ZipFile(path) as archive:
        return any(f"{key}.npy" in archive.namelist() for key in SAMPLE_KEYS.values())


@contextmanager
def open_exchange(path: Path) -> Iterator[Exchange]:
    with _explained(path):
        archive = zipfile.ZipFile(path)
    with archive:
        with _explained(path):
            exchange = _describe(_Arrays(archive), path)
        yield exchange


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError) as error:
        raise InputError(f"{path}: not a whole .npz archive ({error}).") from error
    except ValueError as error:
        raise InputError(f"{path}: {error}.") from error


class _Arrays:
    """The archive's arrays, each checked by its header before any of it is read."""

    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive

    def __contains__(self, key: str) -> bool:
        return f"{key}.npy" in self._archive.namelist()

    def _open(self, key: str) -> tuple[IO[bytes], tuple[int, ...], bool, np.dtype[Any]]:
        if key not in self:
            raise ValueError(f"the key “{key}” is missing")
        file = self._archive.open(f"{key}.npy")
        first = npy.read_magic(file) == (1, 0)
        shape, by_column, element = (
            npy.read_array_header_1_0(file) if first else npy.read_array_header_2_0(file)
        )
        if element.hasobject:
            raise ValueError(f"“{key}” holds Python objects; save it as plain numbers or text")
        size = math.prod(shape) * element.itemsize
        if size > MOST_BYTES:
            raise ValueError(f"“{key}” is larger than the limit of {MOST_BYTES >> 30} GB")
        if size > self._archive.getinfo(f"{key}.npy").file_size:
            raise ValueError(f"“{key}” is cut short")
        return file, shape, by_column, element

    def shape(self, key: str) -> tuple[int, ...]:
        return self._open(key)[1]

    def get(self, key: str, shape: tuple[int | None, ...], kinds: str = "iuf") -> Any:
        """A small array as Python values, or None if absent. None in `shape` is any length."""
        if key not in self:
            return None
        file, found, by_column, element = self._open(key)
        if not shape and math.prod(found) == 1:
            found = ()
        if len(found) != len(shape) or any(
            wanted not in (None, length) for wanted, length in zip(shape, found, strict=True)
        ):
            wanted_text = str(shape).replace("None", "any")
            raise ValueError(f"“{key}” has shape {found}, where {wanted_text} is needed")
        if element.kind not in kinds:
            raise ValueError(f"“{key}” cannot be of type {element}")
        size = math.prod(found) * element.itemsize
        if size > _MOST_BYTES_PER_DESCRIPTION:
            raise ValueError(f"“{key}” is implausibly large")
        values = np.frombuffer(file.read(size), element)
        values = values.reshape(found, order="F" if by_column else "C")
        return (np.char.decode(values) if element.kind == "S" else values).tolist()

    def finite(self, key: str, shape: tuple[int | None, ...] = (), *, positive: bool = True) -> Any:
        values = self.get(key, shape)
        if values is None:
            return None
        numbers = np.asarray(values, float)
        if not np.isfinite(numbers).all() or (positive and (numbers <= 0).any()):
            raise ValueError(f"“{key}” must be finite{' and above zero' if positive else ''}")
        return numbers.tolist()

    def indices(self, key: str, shape: tuple[int, ...]) -> Any:
        """Transducer indices, which MATLAB users save as floats."""
        values = self.finite(key, shape, positive=False)
        if values is None:
            return None
        numbers = np.asarray(values)
        if (numbers % 1).any() or numbers.min() < -1 or numbers.max() >= MOST_CHANNELS:
            raise ValueError(f"“{key}” must hold transducer indices from 0, or −1 for none")
        return numbers.astype(int).tolist()

    def rows(self, key: str) -> Iterator[FloatArray]:
        file, shape, by_column, element = self._open(key)
        if element.kind not in "iuf":
            raise ValueError(f"“{key}” must hold real numbers, not {element}")
        # An array saved column by column has no trial in one piece.
        count, piece = (1, shape) if by_column else (shape[0], (1, *shape[1:]))
        size = math.prod(piece) * element.itemsize
        if size > MOST_BYTES_PER_TRIAL:
            raise ValueError(f"“{key}” has over {MOST_BYTES_PER_TRIAL >> 30} GB in one piece")
        for _ in range(count):
            values = np.frombuffer(file.read(size), element)
            yield from values.reshape(piece, order="F" if by_column else "C")


def _describe(arrays: _Arrays, path: Path) -> Exchange:
    kind = next((kind for kind, key in SAMPLE_KEYS.items() if key in arrays), None)
    if kind is None:
        raise ValueError("has neither “signals” nor “accelerations”")
    key = SAMPLE_KEYS[kind]
    shape = arrays.shape(key)
    axes = "trial, phase, sensor, sample" if kind == Kind.GUIDED else "record, channel, sample"
    if len(shape) != len(axes.split()) or 0 in shape:
        raise ValueError(f"“{key}” has shape {shape}, where ({axes}) is needed")
    count, sample_count = shape[0], shape[-1]
    if count > MOST_TRIALS or math.prod(shape[1:-1]) > MOST_CHANNELS:
        raise ValueError(
            f"“{key}” has shape {shape}; the axes are ({axes}), and the limits are "
            f"{MOST_TRIALS:,} trials of {MOST_CHANNELS:,} channels"
        )
    for needed in ("state", "sample_rate_hz"):
        arrays.shape(needed)
    if kind == Kind.GUIDED:
        phases = _phases(arrays, shape)
    else:
        names = (f"Channel {number + 1}" for number in range(shape[1]))
        phases = (Phase(tuple(Channel(name, UNITS[kind]) for name in names)),)
    start_time_s = arrays.finite("start_time_s", positive=False) or 0.0
    layout = Layout(kind, arrays.finite("sample_rate_hz"), sample_count, phases, start_time_s)
    labels = zip(
        arrays.get("state", (count,), "USiu"),
        arrays.get("temperature_c", (count,)) or [math.nan] * count,
        arrays.get("excluded", (count,), "b") or [False] * count,
        arrays.get("simulated", (count,), "b") or [False] * count,
        strict=True,
    )

    def trials() -> Iterator[ExchangeTrial]:
        drives = arrays.rows("drive") if kind == Kind.GUIDED and "drive" in arrays else None
        with _explained(path):
            for (state, degrees, *flags), row in zip(labels, arrays.rows(key), strict=True):
                if not str(state).strip():
                    raise ValueError("“state” has an empty name")
                blocks = [
                    block[slots(phase)] if len(phase.sensors) < len(block) else block
                    for phase, block in zip(
                        phases, row.reshape(len(phases), -1, sample_count), strict=True
                    )
                ]
                if drives:
                    blocks = [np.vstack(pair) for pair in zip(blocks, next(drives), strict=True)]
                temperature_c = float(degrees) if math.isfinite(degrees) else None
                yield ExchangeTrial(str(state), temperature_c, flags[0], flags[1], blocks)

    return Exchange(layout, _setup(arrays, phases), count, trials())


def slots(phase: Phase) -> list[int]:
    """Where each of the phase's sensors lies on the file's sensor axis."""
    return [index if each.slot is None else each.slot for index, each in enumerate(phase.sensors)]


def _phases(arrays: _Arrays, shape: tuple[int, ...]) -> tuple[Phase, ...]:
    trial_count, phase_count, slot_count, sample_count = shape
    actuators = arrays.indices("actuator", (phase_count,)) or [-1] * phase_count
    receivers = arrays.indices("receiver", (phase_count, slot_count))
    drive: tuple[Channel, ...] = ()
    if "drive" in arrays:
        found, needed = arrays.shape("drive"), (trial_count, phase_count, sample_count)
        if found != needed:
            raise ValueError(f"“drive” has shape {found}, where {needed} is needed")
        drive = (Channel("Drive", role=Role.DRIVE),)
    phases = []
    for number, actuator in enumerate(actuators):
        sensors = [Channel(f"Sensor {slot + 1}") for slot in range(slot_count)]
        if receivers:
            sensors = [
                Channel(transducer_name(index), transducer=index, slot=slot)
                for slot, index in enumerate(receivers[number])
                if index >= 0
            ]
            if len(sensors) == slot_count:
                sensors = [replace(sensor, slot=None) for sensor in sensors]
        if not sensors:
            raise ValueError(f"phase {number + 1} has no receiver")
        phases.append(Phase((*sensors, *drive), actuator if actuator >= 0 else None))
    return tuple(phases)


def _setup(arrays: _Arrays, phases: tuple[Phase, ...]) -> Setup:
    positions = arrays.finite("transducer_xy_m", (None, 2), positive=False) or []
    used = [phase.actuator for phase in phases]
    used += [sensor.transducer for phase in phases for sensor in phase.sensors]
    highest = max((index for index in used if index is not None), default=-1)
    if positions and highest >= len(positions):
        raise ValueError(
            f"transducer index {highest} is used, but “transducer_xy_m” has only "
            f"{len(positions)} rows; indices count from 0"
        )
    size = arrays.finite("plate_size_m", (2,))
    constants = arrays.finite("material_constants", (3,))
    return Setup(
        plate_size_m=(size[0], size[1]) if size else None,
        thickness_m=arrays.finite("thickness_m"),
        material=constants and Material(arrays.get("material", (), "U") or "Custom", *constants),
        transducer_xy_m=tuple((x, y) for x, y in positions),
        burst_frequency_hz=arrays.finite("burst_frequency_hz"),
        burst_cycles=arrays.finite("burst_cycles"),
        burst_window="hamming" if arrays.get("burst_window", (), "U") == "hamming" else "hann",
    )
