"""What each path says about where a damage is, given the damages that are already known."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shm_gui.analysis.density.estimators import Density, Estimator, estimate_densities
from shm_gui.analysis.location.geometry import Mesh, Path, Waves
from shm_gui.analysis.location.picking import Echo
from shm_gui.analysis.location.survey import PathSurvey
from shm_gui.model.arrays import BoolArray, FloatArray
from shm_gui.model.geometry import Point
from shm_gui.model.progress import Progress, no_progress

_MISSED = (0.25, 0.8)
"""How often a path misses a damage's echo: when echoes are clear, and when barely heard."""
_BATCH = 32
_AGREEMENT_SIGMAS = 3.0
_SHEAR_SHARES = (0.52, 0.64)
"""The least and greatest speed of SH0 in structural materials, as shares of that of S0."""


@dataclass(frozen=True)
class Scatterer:
    centre: Point
    radius_m: float


@dataclass(frozen=True, eq=False)
class Evidence:
    """For each path, the first echo that no known damage explains. Tables are (path, time)."""

    paths: tuple[Path, ...]
    echoes: tuple[Echo | None, ...]
    weights: FloatArray
    """They add up to one for each pair of transducers."""
    times_s: FloatArray
    densities: FloatArray
    """Of that echo's time of flight, widened by the timing tolerance."""
    heard: BoolArray
    """The times of flight at which an echo would have been taken instead, had there been one."""
    log_ratios: FloatArray
    """How much likelier the path's record is with a damage at that time of flight; weighted."""


class Listener:
    """Turns the paths' echoes into evidence, with one density estimator."""

    def __init__(
        self,
        surveys: Sequence[PathSurvey],
        waves: Waves,
        mesh: Mesh,
        estimator: Estimator,
        tolerance_s: float,
    ) -> None:
        self.surveys, self.waves, self.mesh = surveys, waves, mesh
        self._estimator = estimator
        crossing_s = mesh.diagonal_m / min(waves.incident_m_s, waves.scattered_m_s)
        # A ridge narrower than the mesh would fall between its nodes.
        self.tolerance_s = max(tolerance_s, mesh.step_m / waves.incident_m_s / 2, crossing_s / 1000)
        self.chance_span_s = crossing_s / 2
        """An echo that has nothing to do with a place may come at any time within about this."""
        self._times_s = np.arange(-crossing_s, 2 * crossing_s, self.tolerance_s / 4)
        sharing = Counter(each.path.pair for each in surveys)
        self._weights = np.array([1 / sharing[each.path.pair] for each in surveys])
        faintness = [np.median(s.threshold) / s.magnitude.max() for s in surveys if s.echoes]
        self._missed = np.clip(np.median(faintness or [0.0]), *_MISSED)
        self._densities: dict[Echo, FloatArray] = {}

    def evidence(
        self, known: Sequence[Scatterer] = (), progress: Progress = no_progress
    ) -> Evidence:
        heard = np.zeros((len(self.surveys), len(self._times_s)), bool)
        echoes = [self._listen(*each, known) for each in zip(self.surveys, heard, strict=True)]
        new = [echo for echo in echoes if echo and echo not in self._densities]
        for start in range(0, len(new), _BATCH):
            progress(start / len(new))
            batch = new[start : start + _BATCH]
            samples, resolution_s = [each.times_s for each in batch], self.surveys[0].resolution_s
            estimates = estimate_densities(samples, self._estimator, resolution_s)
            for echo, estimate in zip(batch, estimates, strict=True):
                self._densities[echo] = self._widened(estimate, self._sigma_s(echo))
        silence = np.zeros_like(self._times_s)
        densities = np.array([self._densities[echo] if echo else silence for echo in echoes])
        ratios = densities * self.chance_span_s + np.where(heard, self._missed, 1.0)
        log_ratios = np.log(ratios) * self._weights[:, None]
        paths = tuple(each.path for each in self.surveys)
        return Evidence(
            paths, tuple(echoes), self._weights, self._times_s, densities, heard, log_ratios
        )

    def expected_s(self, path: Path, scatterer: Scatterer) -> float:
        advance_s = scatterer.radius_m * self.waves.slope_s_m(path, *scatterer.centre)
        return float(self.waves.time_of_flight_s(path, *scatterer.centre) - advance_s)

    def allowance_s(self, echo: Echo) -> float:
        """How far from its expected time an echo may be and still belong to a damage."""
        # The median of N times scatters by 1.25 / √N of their standard deviation.
        sampling_s = 1.25 * echo.spread_s / math.sqrt(len(echo.times_s))
        return _AGREEMENT_SIGMAS * math.hypot(self._sigma_s(echo), sampling_s)

    def _sigma_s(self, echo: Echo) -> float:
        """A faint echo is one whose parts nearly cancel, and that shifts it most."""
        return self.tolerance_s / math.sqrt(max(echo.strength, 0.1))

    def _listen(
        self, survey: PathSurvey, heard: BoolArray, known: Sequence[Scatterer]
    ) -> Echo | None:
        """Choose the path's echo, and mark in `heard` the times at which there was none."""
        burst_s = self.waves.duration_s
        masks = [mask for each in known for mask in self._masks(survey.path, each)]
        # An echo that an end of the record cuts is mistimed.
        masks.append((-math.inf, survey.start_s + burst_s / 2))
        masks.append((survey.flight_s[-1] - burst_s / 2, math.inf))
        chosen = None
        for echo in reversed(survey.echoes):
            early_s = self.allowance_s(echo)
            if not any(start - early_s < echo.time_s < stop for start, stop in masks):
                chosen = echo
        heard[self._times_s < (chosen.time_s if chosen else math.inf)] = True
        for start, stop in masks:
            heard[(self._times_s > start - burst_s / 2) & (self._times_s < stop)] = False
        return chosen

    def _masks(self, path: Path, scatterer: Scatterer) -> list[tuple[float, float]]:
        """The spans of time of flight that a known damage fills with its own echoes."""
        waves, burst_s = self.waves, self.waves.duration_s
        first_s = self.expected_s(path, scatterer)
        # Waves that creep round its rim follow the first echo.
        masks = [(first_s, first_s + burst_s + 8 * scatterer.radius_m / waves.incident_m_s)]
        leg_s = math.dist(scatterer.centre, path.sensor) / waves.scattered_m_s
        slow, fast = (first_s + leg_s * (1 / share - 1) for share in _SHEAR_SHARES)
        masks.append((fast - burst_s / 4, slow + burst_s / 2))
        # From its first echo by way of an edge onwards, they are too many to tell apart.
        detours_m = [
            math.dist(scatterer.centre, image) - math.dist(scatterer.centre, end)
            for end in (path.actuator, path.sensor)
            for image in self.mesh.mirrored(end)
        ]
        return [*masks, (first_s + min(detours_m) / waves.incident_m_s - burst_s / 4, math.inf)]

    def _widened(self, density: Density, sigma_s: float) -> FloatArray:
        step_s = self._times_s[1] - self._times_s[0]
        edges = np.append(self._times_s, self._times_s[-1] + step_s) - step_s / 2
        reach = min(math.ceil(5 * sigma_s / step_s), len(self._times_s) // 2 - 1)
        kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) * step_s / sigma_s) ** 2)
        shares = np.diff(density.cumulative(edges))
        return np.asarray(np.convolve(shares, kernel / kernel.sum(), "same") / step_s)
