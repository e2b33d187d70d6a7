"""The images of one survey: the chosen method's, and the others' for comparison."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from shm_gui.analysis.density.estimators import Estimator
from shm_gui.analysis.location.evidence import Listener
from shm_gui.analysis.location.findings import Finding, find_damage
from shm_gui.analysis.location.fusion import fuse
from shm_gui.analysis.location.geometry import Mesh, Waves
from shm_gui.analysis.location.loci import Locus, empirical_map
from shm_gui.analysis.location.settings import ESTIMATOR_NAMES, Fusion, LocateSettings
from shm_gui.analysis.location.survey import PathSurvey
from shm_gui.model.arrays import FloatArray, IntArray
from shm_gui.model.geometry import Point
from shm_gui.model.progress import Progress, no_progress

_REFERENCE_STEPS = 240
"""Along the diagonal. The reference images are smooth, so a coarse mesh shows all they hold."""


@dataclass(frozen=True, eq=False)
class PlateImage:
    method: str
    quantity: str
    shades: IntArray
    """(y, x) from 0 to 255, on nodes from edge to edge. A byte a node keeps saved results small."""
    peak: Point | None
    """None if the image is empty, or if the method judges that it shows no damage."""
    findings: tuple[Finding, ...] = ()

    @property
    def values(self) -> FloatArray:
        return self.shades.astype(np.float32) / 255

    def thinned(self) -> "PlateImage":
        """With about half as many nodes each way, for showing small."""
        rows, columns = (np.linspace(0, n - 1, n // 2 + 1).round() for n in self.shades.shape)
        return replace(self, shades=self.shades[np.ix_(rows.astype(int), columns.astype(int))])


def probability_image(
    surveys: Sequence[PathSurvey],
    waves: Waves,
    mesh: Mesh,
    estimator: Estimator,
    settings: LocateSettings,
    progress: Progress = no_progress,
) -> PlateImage:
    name = ESTIMATOR_NAMES[estimator]
    quantity = "Probability" if settings.fusion == Fusion.SUM else "Log-likelihood"
    if not surveys:
        return _relative(name, quantity, np.zeros((2, 2)), mesh)
    listener = Listener(surveys, waves, mesh, estimator, _tolerance_s(waves, settings))
    findings, values = find_damage(listener, settings.fusion, progress)
    peak = (findings[0].x_m, findings[0].y_m) if findings else None
    return PlateImage(name, quantity, _shades(values), peak, findings)


def path_image(
    survey: PathSurvey, waves: Waves, mesh: Mesh, settings: LocateSettings
) -> PlateImage:
    """One path's density, read at each node's time of flight."""
    mesh = _coarse(mesh, 2 * _REFERENCE_STEPS)
    listener = Listener([survey], waves, mesh, settings.density, _tolerance_s(waves, settings))
    evidence = listener.evidence()
    values = fuse(evidence.paths, evidence.times_s, evidence.densities, waves, mesh)
    return _relative(survey.path.name, "Probability", values, mesh)


def delay_and_sum(surveys: Sequence[PathSurvey], waves: Waves, mesh: Mesh) -> PlateImage:
    """The sum of each path's whole change, read at each node's time of flight."""
    mesh = _coarse(mesh, _REFERENCE_STEPS)
    latest_s = 2 * mesh.diagonal_m / min(waves.incident_m_s, waves.scattered_m_s)
    times_s = np.arange(-latest_s / 2, latest_s, waves.duration_s / 32)
    tables = [np.interp(times_s, each.envelope_s, each.magnitude) for each in surveys]
    values = fuse([each.path for each in surveys], times_s, np.array(tables), waves, mesh)
    return _relative("Delay-and-sum", "Amplitude", values, mesh)


def empirical_image(
    loci: Sequence[Locus], waves: Waves, mesh: Mesh, progress: Progress = no_progress
) -> PlateImage:
    mesh = _coarse(mesh, _REFERENCE_STEPS)
    values = empirical_map(loci, waves, mesh, waves.cycle_length_m / 2, progress)
    return _relative("Distance to loci", "Probability", values, mesh)


def first_loci(surveys: Sequence[PathSurvey], waves: Waves) -> list[Locus]:
    """The locus of each first echo. Opposite directions share one, unless the wave is converted."""
    same_mode = waves.incident_m_s == waves.scattered_m_s
    shared: dict[object, list[PathSurvey]] = {}
    for each in surveys:
        if each.echoes:
            shared.setdefault(each.path.pair if same_mode else each.path, []).append(each)
    return [
        Locus(group[0].path, min(each.echoes[0].time_s for each in group))
        for group in shared.values()
    ]


def _tolerance_s(waves: Waves, settings: LocateSettings) -> float:
    return 0.2 / waves.frequency_hz if settings.tolerance_s is None else settings.tolerance_s


def _coarse(mesh: Mesh, steps: int) -> Mesh:
    return replace(mesh, step_m=max(mesh.step_m, mesh.diagonal_m / steps))


def _shades(values: FloatArray) -> IntArray:
    return np.asarray(np.rint(255 * np.clip(values, 0, 1)), np.uint8)


def _relative(method: str, quantity: str, values: FloatArray, mesh: Mesh) -> PlateImage:
    if (top := values.max()) <= 0:
        return PlateImage(method, quantity, _shades(values), None)
    return PlateImage(method, quantity, _shades(values / top), mesh.peak(values))
