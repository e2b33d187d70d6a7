"""MATLAB and NumPy files. Every numeric array offers channels, for the user to choose among."""

import math
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from shm_gui.model.errors import InputError
from shm_gui.model.geometry import Setup
from shm_gui.model.progress import Progress
from shm_gui.model.wording import natural_key
from shm_gui.storage.readers.columns import Column, to_traces
from shm_gui.storage.readers.facts import Facts
from shm_gui.storage.readers.matlab_structure import check_structure
from shm_gui.storage.readers.recording import Recording, Trace, check_size, library_errors
from shm_gui.storage.readers.units import split_label

# Objects among the variables are of no use here, whether or not they are read well.
warnings.filterwarnings("ignore", module="pymatreader")


def read(path: Path, progress: Progress) -> Recording:
    is_matlab = path.suffix.lower() == ".mat"
    with library_errors("MATLAB" if is_matlab else "NumPy"):
        variables = dict(_flatten("", _load_matlab(path) if is_matlab else _load_numpy(path)))
    progress(0.8)
    facts = Facts(
        (name.rpartition(".")[2], [str(value.item())])
        for name, value in variables.items()
        if value.size == 1
    )
    unit = "".join(facts.words("verticalunits yunits units unit")[:1])
    if facts.words("tinterval"):  # PicoScope
        unit = "V"
    arrays = {
        name: _samples_last(name, value)
        for name, value in variables.items()
        if value.size > 1 and value.dtype.kind in "iuf"
    }
    if not arrays:
        raise InputError("the file holds no array of real numbers")
    segment_count = max(len(array) for array in arrays.values())
    segments = []
    for segment in range(segment_count):
        progress(0.8 + 0.2 * segment / segment_count)
        columns = [
            column
            for name, array in arrays.items()
            if len(array) in (1, segment_count)
            for column in _columns(name, array[segment % len(array)], unit, facts)
        ]
        segments.append(to_traces(columns))
    if any(name.startswith("setup.signal_definition") for name in variables):
        return _acellent(segments[0], variables, facts)
    return Recording(segments)


def _load_matlab(path: Path) -> Any:
    import h5py
    import pymatreader

    if h5py.is_hdf5(path):
        sizes: list[int] = []
        with h5py.File(path, "r") as file:
            file.visititems(lambda _, node: sizes.append(getattr(node, "size", 0) or 0))
        check_size(sum(sizes))
        return _in_order(pymatreader.read_mat(path))
    check_structure(path.read_bytes())
    check_size(sum(math.prod(shape) for _, shape, _ in pymatreader.whosmat(path)))
    return pymatreader.read_mat(path)


def _in_order(value: Any) -> Any:
    """The library gives the variables of version 7.3 in an order that changes from run to run."""
    if not isinstance(value, dict):
        return value
    return {key: _in_order(value[key]) for key in sorted(value, key=natural_key)}


def _load_numpy(path: Path) -> Any:
    if not zipfile.is_zipfile(path):
        # Mapping checks the header against the file's length before anything is allocated.
        mapped = np.lib.format.open_memmap(path, mode="r")
        check_size(mapped.size)
        return {"data": np.array(mapped)}
    with np.load(path, allow_pickle=False) as archive:
        check_size(sum(member.file_size for member in archive.zip.infolist()) // 8)
        return dict(archive)


def _flatten(name: str, value: Any) -> Iterator[tuple[str, np.ndarray[Any, Any]]]:
    """Every array inside structures and cells, under its dotted name."""
    if getattr(getattr(value, "dtype", None), "names", None):
        value = {field: value[field] for field in value.dtype.names}
    if isinstance(value, dict):
        for key, inner in value.items():
            if not key.startswith("__"):
                yield from _flatten(f"{name}.{key}" if name else key, inner)
    elif isinstance(value, list) and not all(isinstance(each, int | float) for each in value):
        for place, inner in enumerate(value, 1):
            yield from _flatten(f"{name}{{{place}}}", inner)
    elif (array := np.asarray(value)).dtype.kind in "iufU":
        yield name, array


def _samples_last(name: str, array: np.ndarray[Any, Any]) -> np.ndarray[Any, Any]:
    """As (segment, channel, sample), where the longest axis is taken for the samples."""
    array = array.squeeze()
    if array.ndim > 3:
        raise InputError(f"“{name}” has {array.ndim} axes; save it in the exchange format")
    axis = int(np.argmax(array.shape))
    array = np.moveaxis(array, axis, -1)
    if array.ndim == 3 and axis == 0:  # MATLAB's habit: sample, channel, trial.
        array = array.swapaxes(0, 1)
    check_size(array.size, array.size // array.shape[-1] // (len(array) if array.ndim == 3 else 1))
    element = np.float32 if array.dtype == np.float32 else np.float64
    return np.ascontiguousarray(array, element).reshape((1,) * (3 - array.ndim) + array.shape)


def _columns(name: str, rows: np.ndarray[Any, Any], unit: str, facts: Facts) -> list[Column]:
    bare, own_unit = split_label(name)
    is_time = re.fullmatch(r"(?i)t|time", bare.rpartition(".")[2])
    return [
        Column(
            bare if len(rows) == 1 else f"{bare} {place + 1}",
            own_unit or ("" if is_time else unit),
            values,
            facts.interval_s,
            facts.start_time_s,
            leading=place == 0 and (len(rows) > 1 or name == "x"),
        )
        for place, values in enumerate(rows)
    ]


def _acellent(traces: list[Trace], variables: dict[str, Any], facts: Facts) -> Recording:
    """Acellent's ScanGenie saves path k as the drive `ak` and the sensor signal `sk`."""

    def per_path(field: str) -> list[Any]:
        return list(np.ravel(variables.get(f"setup.signal_definition.{field}", [])))

    pairs = list(zip(per_path("actuator"), per_path("sensor"), strict=False))
    frequencies = set(per_path("frequency1"))
    start_time_s = -(facts.quantity("numberpretrigger") or 0) * (facts.interval_s or 0) + 0.0
    wired = []
    with library_errors("Acellent"):
        for trace in traces:
            if match := re.fullmatch(r"([as])(\d+)", trace.name):
                trace = replace(trace, start_time_s=start_time_s)
                # A path repeated at several frequencies is more than its two transducers.
                if int(match[2]) < len(pairs) == len(set(pairs)):
                    actuator, sensor = (max(int(each) - 1, 0) for each in pairs[int(match[2])])
                    receiver = actuator if match[1] == "a" else sensor
                    trace = replace(trace, actuator=actuator, receiver=receiver)
                wired.append(trace)
        frequency_hz = float(frequencies.pop()) if len(frequencies) == 1 else None
    cycles = re.fullmatch(r"BURST(\d+)", "".join(facts.words("signaltype")))
    setup = Setup(
        burst_frequency_hz=frequency_hz, burst_cycles=float(cycles[1]) if cycles else None
    )
    return Recording([wired], setup)
