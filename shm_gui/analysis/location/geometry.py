"""Paths, the meshed plate, and the time of flight that a damage at any point would give."""

import math
from dataclasses import dataclass

import numpy as np

from shm_gui.model.arrays import FloatArray
from shm_gui.model.geometry import Point

Coordinate = FloatArray | float


@dataclass(frozen=True)
class Path:
    name: str
    actuator: Point
    sensor: Point

    @property
    def length_m(self) -> float:
        return math.dist(self.actuator, self.sensor)

    @property
    def pair(self) -> frozenset[Point]:
        """Shared with the path in the opposite direction, which measures the same thing."""
        return frozenset((self.actuator, self.sensor))

    def miss_m(self, point: Point) -> float:
        """How far a point is from the straight line between the two transducers."""
        start = complex(*self.actuator)
        along = (complex(*point) - start) / (complex(*self.sensor) - start)
        return abs(along - min(max(along.real, 0), 1)) * self.length_m


@dataclass(frozen=True)
class Waves:
    """The group speeds towards and away from a damage, and the burst that they carry."""

    incident_m_s: float
    scattered_m_s: float
    frequency_hz: float
    duration_s: float

    @property
    def cycle_length_m(self) -> float:
        """How far the burst travels in one period: the scale of every error of position."""
        return self.incident_m_s / self.frequency_hz

    def time_of_flight_s(self, path: Path, x_m: Coordinate, y_m: Coordinate) -> FloatArray:
        """How long after the direct wave the echo from this point reaches the sensor."""
        outward = distance_m(path.actuator, x_m, y_m) - path.length_m
        onward = distance_m(path.sensor, x_m, y_m)
        return np.asarray(outward / self.incident_m_s + onward / self.scattered_m_s)

    def slope_s_m(self, path: Path, x_m: Coordinate, y_m: Coordinate) -> FloatArray:
        """The size of that time's gradient. A rim of radius r echoes r times this earlier."""
        along_x = along_y = np.zeros(())
        for end, speed in (path.actuator, self.incident_m_s), (path.sensor, self.scattered_m_s):
            scale = speed * np.maximum(distance_m(end, x_m, y_m), 1e-9)
            along_x, along_y = along_x + (x_m - end[0]) / scale, along_y + (y_m - end[1]) / scale
        return np.hypot(along_x, along_y)


def distance_m(point: Point, x_m: Coordinate, y_m: Coordinate) -> FloatArray:
    return np.asarray(np.sqrt(np.square(x_m - point[0]) + np.square(y_m - point[1])))


@dataclass(frozen=True)
class Mesh:
    """Evenly spaced nodes over a rectangle, edges included. Maps on it have shape (y, x)."""

    low: Point
    high: Point
    step_m: float
    """At most; each side is divided evenly."""

    @property
    def x_m(self) -> FloatArray:
        """(1, x)"""
        return self._nodes(0)[None, :]

    @property
    def y_m(self) -> FloatArray:
        """(y, 1)"""
        return self._nodes(1)[:, None]

    @property
    def diagonal_m(self) -> float:
        return math.dist(self.low, self.high)

    def peak(self, values: FloatArray) -> Point:
        row, column = np.unravel_index(values.argmax(), values.shape)
        return float(self.x_m[0, column]), float(self.y_m[row, 0])

    def around(self, centre: Point, reach_m: float, steps: int) -> "Mesh":
        """A finer mesh over the part of this one that is near a point."""
        low = np.maximum(np.subtract(centre, reach_m), self.low)
        high = np.minimum(np.add(centre, reach_m), self.high)
        return Mesh((low[0], low[1]), (high[0], high[1]), 2 * reach_m / steps)

    def mirrored(self, point: Point) -> list[Point]:
        """The point's images in the four edges, from which edge echoes seem to come."""
        x, y = point
        sides = (self.low, self.high)
        return [image for u, v in sides for image in ((2 * u - x, y), (x, 2 * v - y))]

    def _nodes(self, axis: int) -> FloatArray:
        steps = math.ceil((self.high[axis] - self.low[axis]) / self.step_m - 1e-6)
        return np.linspace(self.low[axis], self.high[axis], max(steps, 1) + 1)
