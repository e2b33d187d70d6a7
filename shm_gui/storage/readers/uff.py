"""Universal files: every time history in a data set 58 or 58b is a channel."""

from pathlib import Path
from typing import Any

import pyuff

from shm_gui.model.errors import InputError
from shm_gui.model.progress import Progress
from shm_gui.storage.readers.columns import Column, to_traces
from shm_gui.storage.readers.recording import Recording, library_errors
from shm_gui.storage.readers.units import resolve

_FUNCTION = 58
_GENERAL, _TIME_RESPONSE = 0, 1
_FREQUENCY = 18
_DIRECTIONS = ("", "X", "Y", "Z", "RX", "RY", "RZ")


def read(path: Path, progress: Progress) -> Recording:
    # The library passes over a last data set that is not closed.
    if not path.read_bytes().rstrip(b" \r\n\0\x1a").endswith(b"    -1"):
        raise InputError("this is not a whole universal file: its last data set is not closed")
    columns: list[Column] = []
    with library_errors("universal"):
        file = pyuff.UFF(str(path))
        kinds = file.get_set_types()
        for index, kind in enumerate(kinds):
            progress(index / len(kinds))
            if kind == _FUNCTION:
                columns += _columns(file.read_sets(index))
    if not columns:
        raise InputError("the file holds no time history (data set 58)")
    return Recording([to_traces(columns)])


def _columns(function: dict[str, Any]) -> list[Column]:
    count, values = function["num_pts"], function["data"]
    if (
        function["func_type"] not in (_GENERAL, _TIME_RESPONSE)
        or function["abscissa_spec_data_type"] == _FREQUENCY
        or values.dtype.kind == "c"
    ):
        return []
    name = _label(function["id1"]) or _label(function["rsp_ent_name"])
    if function["rsp_node"]:
        direction = "".join(_DIRECTIONS[abs(function["rsp_dir"]) :][:1])
        name = f"{name} {function['rsp_node']}{direction}".strip()
    if len(values) < count:
        raise InputError(f"“{name}” is cut short: it has {len(values):,} of {count:,} samples")
    unit = _label(function["ordinate_axis_units_lab"])
    time_unit, factor = resolve(function["abscissa_axis_units_lab"])
    factor = factor if time_unit == "s" else 1.0
    if function["abscissa_spacing"]:
        interval_s, start_s = function["abscissa_inc"] * factor, function["abscissa_min"] * factor
        return [Column(name, unit, values[:count], interval_s, start_s)]
    return [Column("Time", "s", function["x"][:count] * factor), Column(name, unit, values[:count])]


def _label(text: str) -> str:
    return "" if text.upper() == "NONE" else text
