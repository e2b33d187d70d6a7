"""The curves on which a damage with a given time of flight must lie, and where they cross."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.ndimage import distance_transform_edt

from shm_gui.analysis.location.geometry import Mesh, Path, Waves
from shm_gui.model.arrays import FloatArray
from shm_gui.model.progress import Progress, no_progress


class Locus(NamedTuple):
    path: Path
    time_of_flight_s: float


def trace_locus(locus: Locus, waves: Waves, mesh: Mesh, count: int = 241) -> FloatArray:
    """(2, count): x and y round a locus, NaN where it is off the plate or does not exist.

    It is an ellipse for an echo in the incident mode and a Cartesian oval for a converted one.
    Either surrounds the end that the slower wave touches, so the law of cosines gives the
    distance from that end in each direction.
    """
    path = locus.path
    ends = [(waves.scattered_m_s, path.sensor), (waves.incident_m_s, path.actuator)]
    (slow, origin), (fast, other) = sorted(ends)
    length, ratio = path.length_m, fast / slow
    reach = fast * (max(locus.time_of_flight_s, 0.0) + length / waves.incident_m_s)
    reach = max(reach, length * (1 + 1e-6))
    # Steps of eccentric anomaly keep the points evenly spread on the thinnest of ellipses.
    half = np.linspace(0, np.pi, count)
    thinness = math.sqrt((ratio * reach - length) / (ratio * reach + length))
    angle = 2 * np.arctan2(thinness * np.sin(half), np.cos(half))
    linear, constant = ratio * reach - length * np.cos(angle), reach**2 - length**2
    radius = constant / (linear + np.sqrt(np.abs(linear**2 - (ratio**2 - 1) * constant)))
    angle += math.atan2(other[1] - origin[1], other[0] - origin[0])
    points = np.add(origin, (radius * [np.cos(angle), np.sin(angle)]).T)
    points[((points < mesh.low) | (points > mesh.high)).any(axis=1)] = np.nan
    return np.asarray(points.T)


def intersections(loci: Sequence[Locus], waves: Waves, mesh: Mesh) -> FloatArray:
    """(2, crossing): where the loci of two different pairs of transducers meet on the plate."""
    found = [np.empty((2, 0))]
    curves = np.array([trace_locus(locus, waves, mesh) for locus in loci])
    for index, (path, time_s) in enumerate(loci):
        others = curves[[each for each in range(index) if loci[each].path.pair != path.pair]]
        miss = waves.time_of_flight_s(path, others[:, 0], others[:, 1]) - time_s
        curve, point = np.nonzero(miss[:, :-1] * miss[:, 1:] < 0)
        share = miss[curve, point] / (miss[curve, point] - miss[curve, point + 1])
        before, after = others[curve, :, point].T, others[curve, :, point + 1].T
        found.append(before + share * (after - before))
    return np.concatenate(found, axis=1)


def empirical_map(
    loci: Sequence[Locus],
    waves: Waves,
    mesh: Mesh,
    sigma_m: float,
    progress: Progress = no_progress,
) -> FloatArray:
    """The older image: the mean over the paths of a Gaussian of the distance to the locus."""
    shape = np.array([mesh.y_m.size, mesh.x_m.size])
    spacing = np.subtract(mesh.high, mesh.low)[::-1] / (shape - 1)
    total = np.zeros(shape)
    for done, locus in enumerate(loci):
        progress(done / len(loci))
        points = trace_locus(locus, waves, mesh, 8 * shape.max())
        points = points[:, np.isfinite(points[0])].T
        if len(points):
            off_locus = np.ones(shape, bool)
            off_locus[*np.rint((points - mesh.low)[:, ::-1] / spacing).astype(int).T] = False
            total += np.exp(-0.5 * (distance_transform_edt(off_locus, spacing) / sigma_m) ** 2)
    return total / max(len(loci), 1)
