"""Decide which peaks of the fused image are damages, and how well each is placed."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from shm_gui.analysis.location.evidence import Evidence, Listener, Scatterer
from shm_gui.analysis.location.fusion import fuse
from shm_gui.analysis.location.geometry import Mesh, Waves, distance_m
from shm_gui.analysis.location.settings import Fusion
from shm_gui.model.arrays import FloatArray
from shm_gui.model.progress import Progress, no_progress, part

MOST_FINDINGS = 4
FEWEST_PAIRS = 3
"""Any two loci cross somewhere."""
_ODDS_FOR_FIRST = 10.0
_ODDS_FOR_MORE = 30.0
_RADII = np.linspace(0, 1.8, 13)
_MEAN_RADIUS = 0.3
"""The radii that a damage may have and the mean of their exponential prior, in cycle lengths."""
_NEAR = 2.0
"""In cycle lengths: the rim of one damage may cause any peak that is this close to another."""


@dataclass(frozen=True)
class Finding:
    x_m: float
    y_m: float
    radius95_m: float
    """The circle that holds the damage's centre with a probability of 95 %."""
    paths: tuple[str, ...]
    """Those whose echo it explains."""


@dataclass(frozen=True, eq=False)
class _Candidate:
    scatterer: Scatterer
    radius95_m: float
    log_odds: float
    """Of a damage somewhere on the plate, against echoes that have no common source."""
    evidence: Evidence
    image: FloatArray


def find_damage(
    listener: Listener, fusion: Fusion, progress: Progress = no_progress
) -> tuple[tuple[Finding, ...], FloatArray]:
    """The findings, strongest first, and the image, which is one at each of their peaks.

    Damages are taken one at a time. Each hides the echoes that it explains, so its own later
    echoes and the crossings of its loci cannot become a second finding.
    """
    found: list[_Candidate] = []
    while len(found) < MOST_FINDINGS:
        known = [each.scatterer for each in found]
        step = part(progress, 1 - 0.5 ** len(found), 1 - 0.5 ** (len(found) + 1))
        candidate = _best_candidate(listener, known, fusion, step)
        if not _credible(listener, candidate, known):
            break
        found.append(candidate)
    if not found:
        return (), candidate.image
    if len(found) > 1:
        # Each is placed again, now without the echoes of the others.
        for index, each in enumerate(found):
            others = [other.scatterer for other in found if other is not each]
            again = _best_candidate(listener, others, fusion, part(progress, 1, 1))
            moved_m = math.dist(again.scatterer.centre, each.scatterer.centre)
            found[index] = again if moved_m < _NEAR * listener.waves.cycle_length_m else each
    findings = tuple(
        Finding(
            *each.scatterer.centre,
            each.radius95_m,
            tuple(each.evidence.paths[index].name for index in _agreeing(listener, each)),
        )
        for each in found
    )
    return findings, np.max([each.image / (each.image.max() or 1) for each in found], axis=0)


def _best_candidate(
    listener: Listener, known: Sequence[Scatterer], fusion: Fusion, progress: Progress
) -> _Candidate:
    waves, mesh = listener.waves, listener.mesh
    evidence = listener.evidence(known, part(progress, 0, 0.5))
    on_mesh = partial(fuse, evidence.paths, evidence.times_s, waves=waves, mesh=mesh)
    scores = on_mesh(evidence.log_ratios, progress=part(progress, 0.5, 0.7))
    sharpest = 1 / (math.sqrt(2 * math.pi) * listener.tolerance_s)
    if fusion == Fusion.SUM:
        shares = evidence.densities / (sharpest * len(evidence.paths))
        image = on_mesh(shares, progress=part(progress, 0.7, 0.8))
    else:
        # The likelihood itself would be one bright node; its logarithm also shows the evidence.
        ideal = math.log1p(sharpest * listener.chance_span_s) * evidence.weights.sum()
        image = np.maximum(scores, 0) / ideal
    peak = mesh.peak(image if fusion == Fusion.SUM else scores)
    mass = np.exp(np.maximum(scores - scores.max(), -60))
    near_m = max(_NEAR * waves.cycle_length_m, 2 * mesh.step_m)
    centre, reach_m = peak, near_m
    for step in part(progress, 0.8, 0.9), part(progress, 0.9, 1):
        close = mesh.around(centre, reach_m, 20)
        posterior = _posterior(evidence, waves, close, step)
        plane = posterior.sum(axis=0)
        centre = float(np.sum(plane * close.x_m)), float(np.sum(plane * close.y_m))
        spread_m = _radius95_m(distance_m(centre, close.x_m, close.y_m), plane)
        reach_m = 1.5 * (spread_m + close.step_m)
    radius_m = float(posterior.sum(axis=(1, 2)) @ _RADII) * waves.cycle_length_m
    if fusion == Fusion.SUM:
        centre = peak

    # A rival peak elsewhere, such as a mirror image, widens the region until it is inside.
    distances_m = distance_m(centre, mesh.x_m, mesh.y_m)
    far = (distances_m > near_m + radius_m) & (distance_m(peak, mesh.x_m, mesh.y_m) > near_m)
    radius95_m = _radius95_m(
        np.append(distance_m(centre, close.x_m, close.y_m), distances_m[far]),
        np.append(plane * mass[~far].sum(), mass[far]),
    )
    # The paths share part of their error, which no number of them averages away.
    radius95_m = math.hypot(radius95_m, listener.tolerance_s * waves.incident_m_s)
    log_odds = float(scores.max() + np.log(mass.mean()))
    return _Candidate(Scatterer(centre, radius_m), radius95_m, log_odds, evidence, image)


def _posterior(evidence: Evidence, waves: Waves, mesh: Mesh, progress: Progress) -> FloatArray:
    """(radius, y, x): the probability of each centre and size.

    Echoes come from the near rim. Treating a damage as a point would put it on that rim or
    short of it whenever the transducers are all on one side.
    """
    radii = _RADII[:, None, None]
    x_m, y_m = mesh.x_m, mesh.y_m
    scores = np.zeros((len(radii), y_m.size, x_m.size)) - radii / _MEAN_RADIUS
    for done, (path, table) in enumerate(zip(evidence.paths, evidence.log_ratios, strict=True)):
        progress(done / len(evidence.paths))
        advance_s = radii * waves.cycle_length_m * waves.slope_s_m(path, x_m, y_m)
        times_s = waves.time_of_flight_s(path, x_m, y_m) - advance_s
        scores += np.interp(times_s, evidence.times_s, table)
    posterior = np.exp(np.maximum(scores - scores.max(), -60))
    return np.asarray(posterior / posterior.sum())


def _radius95_m(distances_m: FloatArray, mass: FloatArray) -> float:
    matters = mass > 1e-9 * mass.max()
    return float(
        np.quantile(distances_m[matters], 0.95, weights=mass[matters], method="inverted_cdf")
    )


def _agreeing(listener: Listener, candidate: _Candidate) -> list[int]:
    evidence = candidate.evidence
    return [
        index
        for index, (path, echo) in enumerate(zip(evidence.paths, evidence.echoes, strict=True))
        if echo
        and abs(echo.time_s - listener.expected_s(path, candidate.scatterer))
        < listener.allowance_s(echo)
    ]


def _credible(listener: Listener, candidate: _Candidate, known: Sequence[Scatterer]) -> bool:
    """Whether enough pairs of transducers agree on the place, and more than would by chance."""
    evidence, centre = candidate.evidence, candidate.scatterer.centre
    near_m = _NEAR * listener.waves.cycle_length_m
    if any(math.dist(centre, each.centre) < near_m + each.radius_m for each in known):
        return False
    agreeing = _agreeing(listener, candidate)
    support = against = earliest = offered = 0.0
    for index, (path, weight) in enumerate(zip(evidence.paths, evidence.weights, strict=True)):
        time_s = listener.expected_s(path, candidate.scatterer)
        offered += weight * (evidence.echoes[index] is not None)
        if index in agreeing:
            support += weight
            earliest += weight * all(time_s < listener.expected_s(path, each) for each in known)
        else:
            against += weight * np.interp(time_s, evidence.times_s, evidence.heard[index])
    # A pair counts a half for each direction, and one direction alone may hear a faint echo.
    if support < max(FEWEST_PAIRS - 0.5, offered / 4):
        return False
    if not known:
        return candidate.log_odds > math.log(_ODDS_FOR_FIRST)
    # Only an echo that beats those of the known damages cannot be one of theirs.
    return (
        earliest >= 1 and support >= 2 * against and candidate.log_odds > math.log(_ODDS_FOR_MORE)
    )
