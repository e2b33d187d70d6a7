"""Look each mesh node's time of flight up in a table for each path, and add the paths up."""

from collections.abc import Sequence

import numpy as np

from shm_gui.analysis.location.geometry import Mesh, Path, Waves
from shm_gui.model.arrays import FloatArray, IntArray
from shm_gui.model.geometry import Point

_TICKS_PER_STEP = 16
_BLOCK_NODES = 32_768
"""Few enough for a block's arrays to stay in the processor's cache."""


def fuse(
    paths: Sequence[Path], times_s: FloatArray, tables: FloatArray, waves: Waves, mesh: Mesh
) -> FloatArray:
    """The sum over the paths of (path, time) `tables`, read at each node's time of flight.

    Travel times are counted in whole ticks, once for each transducer, so a path costs one
    integer addition and one look-up. Paths in opposite directions share even those.
    """
    speeds = (waves.incident_m_s, waves.scattered_m_s)
    tick_s = mesh.step_m / max(speeds) / _TICKS_PER_STEP
    corners = [(x, y) for x in (mesh.low[0], mesh.high[0]) for y in (mesh.low[1], mesh.high[1])]
    merged: dict[tuple[tuple[Point, float], ...], FloatArray] = {}
    for path, table in zip(paths, tables, strict=True):
        legs = tuple(sorted(zip((path.actuator, path.sensor), speeds, strict=True)))
        merged[legs] = merged.get(legs, 0) + table
    lookups = []
    for legs, table in merged.items():
        (first, _), (second, _) = legs
        direct_s = Path("", first, second).length_m / waves.incident_m_s
        latest_s = waves.time_of_flight_s(Path("", first, second), *np.transpose(corners)).max()
        ticks = np.arange((latest_s + direct_s) * max(speeds) / min(speeds) / tick_s + 2)
        lookups.append(np.interp(ticks * tick_s - direct_s, times_s, table).astype(np.float32))

    x_m, y_m = mesh.x_m, mesh.y_m
    image = np.zeros((y_m.size, x_m.size), np.float32)
    rows = max(_BLOCK_NODES // x_m.size, 1)
    for start in range(0, y_m.size, rows):
        block, block_y_m = image[start : start + rows], y_m[start : start + rows]
        travel = {
            leg: _ticks(leg[0], leg[1] * tick_s, x_m, block_y_m) for leg in set().union(*merged)
        }
        for (first_leg, second_leg), lookup in zip(merged, lookups, strict=True):
            block += lookup.take(travel[first_leg] + travel[second_leg], mode="clip")
    return image


def _ticks(point: Point, tick_m: float, x_m: FloatArray, y_m: FloatArray) -> IntArray:
    across = np.square((x_m - point[0]) / tick_m, dtype=np.float32)
    up = np.square((y_m - point[1]) / tick_m, dtype=np.float32)
    return np.asarray(np.rint(np.sqrt(across + up)), np.intp)
