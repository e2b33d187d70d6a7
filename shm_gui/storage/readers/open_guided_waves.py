"""The HDF5 files of Open Guided Waves: every pair of transducers once, at one frequency."""

from pathlib import Path

import h5py
import numpy as np

from shm_gui.model.arrays import FloatArray
from shm_gui.model.errors import InputError
from shm_gui.model.geometry import Setup
from shm_gui.model.progress import Progress
from shm_gui.storage.readers.recording import (
    MOST_CHANNELS,
    Recording,
    Trace,
    check_size,
    library_errors,
    path_label,
)

_COMMAND = "command/pitchcatch/"


def read(path: Path, progress: Progress) -> Recording:
    with library_errors("HDF5"), h5py.File(path, "r") as file:
        if "pitchcatch/catch" not in file:
            raise InputError("this HDF5 file is not from Open Guided Waves: no pitchcatch/catch")
        catch = _array(file, "pitchcatch/catch")
        pairs = _array(file, _COMMAND + "channels")
        progress(0.5)
        pitch = _array(file, "pitchcatch/pitch") if "pitchcatch/pitch" in file else None
        rate_hz = _scalar(file, _COMMAND + "sampling_frequency")
        setup = Setup(
            burst_frequency_hz=_scalar(file, _COMMAND + "signal_frequency"),
            burst_cycles=_scalar(file, _COMMAND + "signal_cycles"),
        )
        temperature_c = _scalar(file, "CTC/Temperature")
    if catch.ndim != 2 or pairs.shape != (len(catch), 2):
        raise InputError(f"its signals, {catch.shape}, do not fit its channels, {pairs.shape}")
    if pitch is not None and pitch.shape != catch.shape:
        raise InputError(f"its drives, {pitch.shape}, do not fit its signals, {catch.shape}")
    if not np.isin(pairs, range(MOST_CHANNELS)).all():
        raise InputError("its channels are not transducer numbers")

    def trace(values: FloatArray, actuator: int, receiver: int) -> Trace:
        name, interval_s = path_label(actuator, receiver), 1 / rate_hz if rate_hz else None
        return Trace(name, "V", values, interval_s, actuator=actuator, receiver=receiver)

    traces = [
        trace(values, *pair) for values, pair in zip(catch, pairs.astype(int).tolist(), strict=True)
    ]
    if pitch is not None:
        # The drive is stored again with every pair; a phase has one.
        actuators, rows = np.unique(pairs[:, 0], return_index=True)
        traces += [
            trace(pitch[row], int(a), int(a)) for a, row in zip(actuators, rows, strict=True)
        ]
    return Recording([traces], setup, temperature_c)


def _array(file: h5py.File, name: str) -> FloatArray:
    check_size(file[name].size)
    return np.asarray(file[name], float)


def _scalar(file: h5py.File, name: str) -> float | None:
    value = float(_array(file, name).mean()) if name in file and file[name].size else np.nan
    return value if np.isfinite(value) else None
