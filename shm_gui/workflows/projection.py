"""The PCA models of a baseline, and the scores of every trial in them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shm_gui.analysis.conditioning import Conditioning
from shm_gui.analysis.pca import PcaModel, fit_pca
from shm_gui.model.arrays import BoolArray, FloatArray, IntArray
from shm_gui.model.contents import Trial
from shm_gui.model.errors import InputError
from shm_gui.model.progress import Progress, no_progress, part
from shm_gui.model.wording import counted, listed
from shm_gui.storage.campaign import Campaign

MOST_SCORES = 10
# The Gram matrix of this many trials takes some seconds to decompose.
MOST_BASELINE_TRIALS = 5000


@dataclass(frozen=True, eq=False)
class BaselineModels:
    models: tuple[PcaModel, ...]
    """One a phase; none if fewer than two trials could be used."""
    trial_ids: IntArray
    over_range_ids: IntArray
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Projection:
    trial_ids: IntArray
    """The trials that have scores: the baseline's first, then each state's."""
    baseline_count: int
    scores: tuple[FloatArray, ...]
    """(trial, component) for each phase."""
    over_range_ids: IntArray
    notes: tuple[str, ...]


def read_phases(
    campaign: Campaign, trials: Sequence[Trial], progress: Progress = no_progress
) -> tuple[list[FloatArray], BoolArray]:
    """Every phase as (trial, sensor, sample), and which trials are finite throughout."""
    count = len(trials[0].layout.phases)
    phases = [
        campaign.read(trials, phase, progress=part(progress, phase / count, (phase + 1) / count))
        for phase in range(count)
    ]
    return phases, np.all([np.isfinite(signals).all(axis=(1, 2)) for signals in phases], axis=0)


def _kept(signals: FloatArray, finite: BoolArray) -> FloatArray:
    return signals if finite.all() else signals[finite]


def read_baseline(
    campaign: Campaign, trials: Sequence[Trial], progress: Progress
) -> tuple[list[FloatArray], BoolArray]:
    if len(trials) > MOST_BASELINE_TRIALS:
        raise InputError(
            f"The baseline has {len(trials):,} trials, and the limit is {MOST_BASELINE_TRIALS:,}. "
            "Create one from fewer trials."
        )
    progress(0, "Modelling the baseline")
    return read_phases(campaign, trials, progress)


def fit_baseline(
    campaign: Campaign, trials: Sequence[Trial], conditioning: Conditioning, progress: Progress
) -> BaselineModels:
    phases, finite = read_baseline(campaign, trials, part(progress, 0, 0.3))
    return fit_phases(trials, phases, finite, conditioning, part(progress, 0.3, 1))


def fit_phases(
    trials: Sequence[Trial],
    phases: Sequence[FloatArray],
    finite: BoolArray,
    conditioning: Conditioning,
    progress: Progress,
) -> BaselineModels:
    layout = trials[0].layout
    ids = np.array([trial.id for trial in trials])
    if finite.sum() < 2:
        note = (
            f"The baseline has {counted(int(finite.sum()), 'usable trial')}; "
            "a PCA model needs at least 2."
        )
        return BaselineModels((), ids[finite], ids[~finite], (note,))
    models = []
    for phase, signals in enumerate(phases):
        step = part(progress, phase / len(phases), (phase + 1) / len(phases))
        models.append(
            fit_pca(conditioning.apply(_kept(signals, finite), layout), MOST_SCORES, step)
        )
    constant = [
        layout.path_name(phase, int(sensor))
        for phase, model in enumerate(models)
        for sensor in np.flatnonzero(model.constant_sensors)
    ]
    alike = [layout.phase_name(phase) for phase, each in enumerate(models) if not each.scores.size]
    notes = [f"Constant in the baseline, so left out: {listed(constant)}."] if constant else []
    if alike:
        notes.append(f"The baseline's trials are identical in {listed(alike)}, so have no scores.")
    return BaselineModels(tuple(models), ids[finite], ids[~finite], tuple(notes))


class Projector:
    """Gathers the scores of trials, a batch at a time."""

    def __init__(self, fitted: BaselineModels, conditioning: Conditioning) -> None:
        self._fitted = fitted
        self._conditioning = conditioning
        self._scores = [[model.scores] for model in fitted.models]
        self._kept = [fitted.trial_ids]
        self._over_range = [fitted.over_range_ids]

    def add(self, trials: Sequence[Trial], phases: Sequence[FloatArray], finite: BoolArray) -> None:
        ids = np.array([trial.id for trial in trials])
        self._kept.append(ids[finite])
        self._over_range.append(ids[~finite])
        if finite.any():
            for model, signals, found in zip(
                self._fitted.models, phases, self._scores, strict=False
            ):
                conditioned = self._conditioning.apply(_kept(signals, finite), trials[0].layout)
                found.append(model.project(conditioned))

    def projection(self) -> Projection:
        return Projection(
            trial_ids=np.concatenate(self._kept),
            baseline_count=len(self._fitted.trial_ids),
            scores=tuple(np.concatenate(found) for found in self._scores),
            over_range_ids=np.concatenate(self._over_range),
            notes=self._fitted.notes,
        )
