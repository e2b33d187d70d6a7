import math
from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shm_gui.analysis.density.estimators import Estimator
from shm_gui.analysis.location.fusion import fuse
from shm_gui.analysis.location.geometry import Mesh, Path, Waves
from shm_gui.analysis.location.imaging import probability_image
from shm_gui.analysis.location.loci import Locus, empirical_map, intersections, trace_locus
from shm_gui.analysis.location.picking import Echo
from shm_gui.analysis.location.settings import LocateSettings
from shm_gui.analysis.location.survey import PathSurvey

MESH = Mesh((0, 0), (0.5, 0.4), 0.002)
PATHS = [Path("", *ends) for ends in permutations([(0.1, 0.1), (0.4, 0.12), (0.3, 0.35)], 2)]
ALL_WAVES = [
    Waves(5400, 5400, 3e5, 2e-5),
    Waves(5400, 3100, 3e5, 2e-5),
    Waves(2300, 3100, 1e5, 5e-5),
]
places = st.tuples(st.floats(0.03, 0.47), st.floats(0.03, 0.37))


def flight_s(path, waves, point):
    outward_m = math.dist(path.actuator, point) - math.dist(path.actuator, path.sensor)
    return outward_m / waves.incident_m_s + math.dist(point, path.sensor) / waves.scattered_m_s


@given(st.sampled_from(PATHS), st.sampled_from(ALL_WAVES), st.floats(2e-6, 4e-5))
def test_every_point_of_a_locus_has_its_time_of_flight(path, waves, time_s):
    time_s += max(flight_s(path, waves, path.actuator), 0)
    points = trace_locus(Locus(path, time_s), waves, Mesh((-1, -1), (1, 1), 0.1)).T
    assert [flight_s(path, waves, point) for point in points] == pytest.approx([time_s] * 241)
    assert points[0] == pytest.approx(points[-1])


@pytest.mark.parametrize("waves", ALL_WAVES[:2])
def test_a_converted_echo_may_come_sooner_than_one_from_the_actuator(waves):
    locus = Locus(PATHS[0], 5e-6)
    x_m, y_m = trace_locus(locus, waves, MESH)
    assert waves.time_of_flight_s(locus.path, x_m, y_m) == pytest.approx(5e-6)


@pytest.mark.parametrize("waves", ALL_WAVES[:2])
def test_loci_cross_at_the_damage(waves):
    damage = (0.2, 0.25)
    loci = [Locus(path, flight_s(path, waves, damage)) for path in PATHS]
    crossings = intersections(loci, waves, MESH).T
    # Each of the six paths meets the four that join another pair.
    assert (np.linalg.norm(crossings - damage, axis=1) < 3e-4).sum() == 12


def test_the_empirical_map_is_a_gaussian_of_the_distance_to_the_locus():
    locus = Locus(PATHS[1], 2e-5)
    x_m, y_m = trace_locus(locus, ALL_WAVES[0], MESH, 2000)
    nearest_m = np.nanmin(np.hypot(x_m - MESH.x_m[..., None], y_m - MESH.y_m[::10, :, None]), -1)
    image = empirical_map([locus], ALL_WAVES[0], MESH, 0.02)
    assert image[::10] == pytest.approx(np.exp(-0.5 * (nearest_m / 0.02) ** 2), abs=0.05)


@pytest.mark.parametrize("waves", ALL_WAVES)
def test_fusion_equals_interpolating_path_by_path(waves):
    times_s = np.linspace(-1e-4, 4e-4, 1000)
    tables = np.cos(times_s / 5e-6 + np.arange(len(PATHS))[:, None])
    expected = sum(
        np.interp(waves.time_of_flight_s(path, MESH.x_m, MESH.y_m), times_s, table)
        for path, table in zip(PATHS, tables, strict=True)
    )
    assert np.abs(fuse(PATHS, times_s, tables, waves, MESH) - expected).max() < 0.04


@given(st.sampled_from(PATHS), st.sampled_from(ALL_WAVES), places)
def test_a_rim_echoes_earlier_by_the_slope(path, waves, centre):
    if min(math.dist(centre, end) for end in (path.actuator, path.sensor)) > 0.01:
        rim = centre + 1e-6 * np.array([[math.cos(a), math.sin(a)] for a in np.arange(0, 7, 0.01)])
        advance_s = flight_s(path, waves, centre) - min(flight_s(path, waves, p) for p in rim)
        assert waves.slope_s_m(path, *centre) == pytest.approx(advance_s / 1e-6, abs=1e-7)


def survey_of(path, time_s):
    echo = Echo(np.array([time_s]), time_s, 0.0, 1.0)
    trace = np.ones(1000)
    return PathSurvey(
        path, (echo,), "", 1, 0.0, -5e-5, 3e-7, trace, trace, trace[::4], 0.1 * trace[::4]
    )


def findings_of(transducers, centre, radius_m):
    """From the exact first echoes of a round hole."""
    rim = np.add(centre, [[radius_m * f(a) for f in (math.cos, math.sin)] for a in range(710)])
    waves = ALL_WAVES[0]
    paths = [Path("", *ends) for ends in permutations(transducers, 2)]
    surveys = [survey_of(path, waves.time_of_flight_s(path, *rim.T).min()) for path in paths]
    return probability_image(surveys, waves, MESH, Estimator.NORMAL, LocateSettings()).findings


@pytest.mark.parametrize("radius_m", [0.0, 0.008, 0.025])
def test_a_hole_of_any_size_is_one_finding_at_its_centre(radius_m):
    ring = [(0.25 + 0.17 * math.cos(a), 0.2 + 0.15 * math.sin(a)) for a in np.arange(7) * 0.9]
    (finding,) = findings_of(ring, (0.22, 0.24), radius_m)
    assert math.dist((finding.x_m, finding.y_m), (0.22, 0.24)) < 0.002 < finding.radius95_m < 0.01


def test_transducers_in_a_row_give_a_region_that_holds_the_mirror_image_too():
    (finding,) = findings_of([(0.08 * n, 0.2) for n in range(1, 6)], (0.2, 0.28), 0.0)
    assert (finding.x_m, abs(finding.y_m - 0.2)) == pytest.approx((0.2, 0.08), abs=0.006)
    assert finding.radius95_m > 0.15
