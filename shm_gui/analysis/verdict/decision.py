"""Combine the evidence of all phases into one verdict."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from shm_gui.analysis.verdict.baseline import HealthyModel
from shm_gui.analysis.verdict.evidence import Evidence
from shm_gui.analysis.verdict.faults import Fault
from shm_gui.analysis.verdict.limits import pooled
from shm_gui.model.arrays import BoolArray, FloatArray, IntArray

_TOO_BLIND = 16.0
"""Noise that hides a change four times the usual limit forbids "healthy"."""


class Verdict(StrEnum):
    HEALTHY = "healthy"
    DAMAGED = "damaged"
    INCONCLUSIVE = "inconclusive"


GRAVEST_FIRST = (Verdict.DAMAGED, Verdict.INCONCLUSIVE, Verdict.HEALTHY)


class Ground(StrEnum):
    """Why the verdict is what it is."""

    WITHIN_LIMIT = "within limit"
    OVER_LIMIT = "over limit"
    FAULT = "fault"
    BASELINE = "baseline"
    NO_TRIALS = "no trials"
    TEMPERATURE = "temperature"
    DRIFT = "drift"
    NOISE = "noise"

    @property
    def verdict(self) -> Verdict:
        decided = {Ground.WITHIN_LIMIT: Verdict.HEALTHY, Ground.OVER_LIMIT: Verdict.DAMAGED}
        return decided.get(self, Verdict.INCONCLUSIVE)


@dataclass(frozen=True, eq=False)
class Judgement:
    """Sizes are amplitudes as multiples of the healthy limit. Paths count through all phases."""

    ground: Ground
    q: float
    t2: float
    fault: IntArray
    """(trial, path)"""
    path_fault: IntArray
    """The `Fault` that spoils most of each path's traces."""
    judged: BoolArray
    """The paths on which `q` and `t2` rest."""
    path_q: FloatArray

    @property
    def measured(self) -> bool:
        """Whether `q` and `t2` speak of the structure."""
        return self.ground not in (Ground.FAULT, Ground.BASELINE)


def decide(model: HealthyModel, phases: Sequence[Evidence]) -> Judgement:
    fault = np.hstack([each.fault for each in phases])
    fault[:, ~model.watched] = Fault.NONE
    path_fault = _prevailing(fault)
    judged = model.watched & (path_fault == Fault.NONE)
    path_q, sure_q, t2, blindness = (
        np.hstack([getattr(each.ratios, name)[0] for each in phases])
        for name in ("q", "sure_q", "t2", "blindness")
    )
    q, t2 = indicator(path_q, judged), indicator(t2, judged)
    strict = not (model.settings.skip_faulty_paths and judged.any())
    damaged = indicator(sure_q, judged) > 1
    # Severe damage beside an actuator can leave its whole phase unrecognisable. Unlike a fault
    # of that phase, it shows in the others too.
    excused = (path_fault == Fault.UNRECOGNISED) & damaged & (judged.mean() >= 0.5)
    if strict and path_fault[~excused].any():
        ground = Ground.FAULT
    elif strict and not np.all(model.watched | model.silent):
        ground = Ground.BASELINE
    elif damaged:
        ground = Ground.OVER_LIMIT
    elif q > 1:
        ground = Ground.TEMPERATURE
    elif pooled(blindness, judged) > _TOO_BLIND:
        ground = Ground.NOISE
    elif t2 > 1:
        ground = Ground.DRIFT
    else:
        ground = Ground.WITHIN_LIMIT
    return Judgement(ground, float(q), float(t2), fault, path_fault, judged, np.sqrt(path_q))


def indicator(ratios: FloatArray, judged: BoolArray) -> FloatArray:
    """The size of a change, in amplitude, from each path's energy against its limit."""
    return np.sqrt(pooled(ratios, judged))


def _prevailing(fault: IntArray) -> IntArray:
    counts = np.sum(fault[..., None] == np.arange(len(Fault)), axis=0)
    sound = counts[:, Fault.NONE].copy()
    counts[:, [Fault.NONE, Fault.COPY]] = 0
    return np.where(counts.sum(axis=1) > sound, counts.argmax(axis=1), Fault.NONE)
