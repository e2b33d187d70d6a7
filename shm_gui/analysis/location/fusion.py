"""Look each mesh node's time of flight up in a table for each path, and add the paths up."""

import math
from collections.abc import Sequence

import numpy as np

from shm_gui.analysis.location.geometry import Mesh, Path, Waves
from shm_gui.model.arrays import FloatArray, IntArray
from shm_gui.model.geometry import Point
from shm_gui.model.progress import Progress, no_progress

_Leg = tuple[Point, float]
"""A transducer, and the speed of the wave between it and the damage."""
_TICKS_PER_STEP = 16
_BLOCK_NODES = 32_768
"""Few enough for a block's arrays to stay in the processor's cache."""


def fuse(
    paths: Sequence[Path],
    times_s: FloatArray,
    tables: FloatArray,
    waves: Waves,
    mesh: Mesh,
    progress: Progress = no_progress,
) -> FloatArray:
    """The sum over the paths of (path, time) `tables`, read at each node's time of flight.

    Travel times are counted in whole ticks, once for each transducer, so a path costs one
    integer addition and one look-up. Paths in opposite directions share even those.
    """
    speeds = (waves.incident_m_s, waves.scattered_m_s)
    tick_s = mesh.step_m / min(speeds) / _TICKS_PER_STEP
    merged: dict[tuple[_Leg, ...], FloatArray] = {}
    for path, table in zip(paths, tables, strict=True):
        legs = tuple(sorted(zip((path.actuator, path.sensor), speeds, strict=True)))
        merged[legs] = merged.get(legs, 0) + table
    x_m, y_m = mesh.x_m, mesh.y_m
    corners = x_m[:, [0, -1]], y_m[[0, -1]]
    lookups = []
    for legs, table in merged.items():
        direct_s = math.dist(legs[0][0], legs[1][0]) / waves.incident_m_s
        ticks = np.arange(sum(_ticks(leg, tick_s, *corners).max() for leg in legs) + 1)
        lookups.append(np.interp(ticks * tick_s - direct_s, times_s, table).astype(np.float32))

    image = np.zeros((y_m.size, x_m.size), np.float32)
    rows = max(_BLOCK_NODES // x_m.size, 1)
    for start in range(0, y_m.size, rows):
        progress(start / y_m.size)
        block, block_y_m = image[start : start + rows], y_m[start : start + rows]
        travel = {leg: _ticks(leg, tick_s, x_m, block_y_m) for leg in set().union(*merged)}
        for (first_leg, second_leg), lookup in zip(merged, lookups, strict=True):
            block += lookup.take(travel[first_leg] + travel[second_leg], mode="clip")
    return image


def _ticks(leg: _Leg, tick_s: float, x_m: FloatArray, y_m: FloatArray) -> IntArray:
    point, tick_m = leg[0], leg[1] * tick_s
    across = np.square((x_m - point[0]) / tick_m, dtype=np.float32)
    up = np.square((y_m - point[1]) / tick_m, dtype=np.float32)
    return np.asarray(np.rint(np.sqrt(across + up)), np.intp)
