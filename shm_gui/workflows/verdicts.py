"""The verdict on each state, gathered while the campaign's trials stream past."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shm_gui.analysis.baseband import FEWEST_SAMPLES
from shm_gui.analysis.conditioning import Conditioning
from shm_gui.analysis.rates import split_samples
from shm_gui.analysis.verdict.baseline import HealthyModel, Shortage, fit_healthy_model
from shm_gui.analysis.verdict.decision import Ground, Judgement, Verdict, decide, indicator
from shm_gui.analysis.verdict.evidence import Evidence, weigh, weigh_baseline, weigh_singly
from shm_gui.analysis.verdict.examination import Examined
from shm_gui.analysis.verdict.faults import Fault
from shm_gui.analysis.verdict.settings import VerdictSettings
from shm_gui.model.arrays import BoolArray, FloatArray, IntArray
from shm_gui.model.contents import Trial
from shm_gui.model.presentation import Range
from shm_gui.model.progress import Progress
from shm_gui.workflows import verdict_wording as wording
from shm_gui.workflows.verdict_wording import Paths, Report

_PROFILE_COLUMNS = 120
# Beyond these sizes trials are taken at even steps, to bound time and memory.
_BASELINE_TRIALS = (50, 200)
_BASELINE_VALUES_A_PHASE = 1 << 23
_RESIDUAL_POINTS_A_STATE = 1 << 24


@dataclass(frozen=True, eq=False)
class PathFigures:
    """By path, counting through all phases. Changes are multiples of the healthy limit."""

    judged: BoolArray
    conditions: tuple[str, ...]
    """Why a path was not judged."""
    change: FloatArray
    peak_s: FloatArray
    profile: FloatArray
    """(path, time), evenly across the record."""
    gain: FloatArray
    delay_s: FloatArray
    stretch: FloatArray


@dataclass(frozen=True, eq=False)
class StateVerdict:
    ground: Ground
    reason: str
    change: float | None = None
    """Residual Q, as an amplitude over its healthy limit; None if it could not be measured."""
    t2_change: float | None = None
    paths: PathFigures | None = None
    reports: tuple[Report, ...] = ()
    samples: tuple[tuple[Verdict, float | None], ...] = ()
    """The verdict and change of each sample that the state splits into, for the rates."""

    @property
    def verdict(self) -> Verdict:
        return self.ground.verdict


@dataclass(frozen=True, eq=False)
class Verdicts:
    """What the verdicts of all states share."""

    settings: VerdictSettings
    path_names: tuple[str, ...]
    span_s: Range
    trial_ids: IntArray
    trial_changes: FloatArray
    """Of each trial alone; the baseline's were held out."""
    baseline_reports: tuple[Report, ...]


class Judge:
    """Fitted to a baseline, then given one state after another: `begin`, `add`, `conclude`."""

    def __init__(
        self,
        baseline: Sequence[Trial],
        phases: Sequence[FloatArray],
        settings: VerdictSettings,
        conditioning: Conditioning,
        progress: Progress,
    ) -> None:
        layout = baseline[0].layout
        self._settings = settings
        self._paths = Paths(layout)
        self._window = conditioning.window(layout)
        time_s = layout.time_s[self._window]
        self._span_s = (float(time_s[0]), float(time_s[-1] + 1 / layout.sample_rate_hz))
        self._first_with: dict[tuple[int, ...], int] = {}
        self._changes: dict[int, float] = {}
        self._reports: tuple[Report, ...] = ()
        self._step = 1
        self._seen = 0
        self._ids: list[int] = []
        self._batches: list[list[Examined]] = []
        self._model: HealthyModel | None = None
        self._refusal = f"The verdict needs traces of {FEWEST_SAMPLES} samples or more."
        if len(time_s) < FEWEST_SAMPLES or not all(traces.size for traces in phases):
            return
        most = np.clip(_BASELINE_VALUES_A_PHASE // phases[0][0].size, *_BASELINE_TRIALS)
        step = -(-len(baseline) // int(most))
        model = fit_healthy_model(
            [traces[::step, :, self._window] for traces in phases],
            layout.sample_rate_hz,
            self._span_s[0],
            settings,
            (conditioning.low_hz or 0.0, conditioning.high_hz or np.inf),
            progress,
        )
        ids = np.array([trial.id for trial in baseline[::step]])
        if isinstance(model, Shortage):
            self._refusal = wording.shortage(model, len(ids))
            return
        self._model = model
        self._span_s = (float(time_s[model.crosstalk]), self._span_s[1])
        own = [phase.trials for phase in model.phases]
        fault = np.hstack([each.fault for each in own]) * model.watched
        self._reports = wording.reports(self._paths, ids, fault, self._originals(ids, own))
        ratios = [weigh_baseline(model, phase) for phase in range(len(own))]
        self._record(model, ids[model.modelled], ratios, [each[model.modelled] for each in own])

    def begin(self, trial_count: int) -> None:
        self._seen, self._ids, self._batches = 0, [], []
        if self._model:
            points = sum(phase.trials.residual[0].size for phase in self._model.phases)
            self._step = 1 + trial_count * points // _RESIDUAL_POINTS_A_STATE

    def add(
        self, trials: Sequence[Trial], phases: Sequence[FloatArray], progress: Progress
    ) -> None:
        """The state's next trials, with each phase as (trial, sensor, sample)."""
        taken = slice(-self._seen % self._step, None, self._step)
        self._seen += len(trials)
        ids = [trial.id for trial in trials[taken]]
        if not (model := self._model) or not ids:
            return
        batch = []
        for phase, traces in enumerate(phases):
            progress(phase / len(phases))
            batch.append(model.examine(phase, traces[taken, :, self._window]))
        ratios = [weigh_singly(model, phase, each) for phase, each in enumerate(batch)]
        self._record(model, np.array(ids), ratios, batch)
        self._ids += ids
        self._batches.append(batch)

    def conclude(self, sample_size: int, progress: Progress) -> StateVerdict:
        if not (model := self._model):
            return StateVerdict(Ground.BASELINE, self._refusal)
        ids = np.array(self._ids)
        phases = [Examined.joined(batches) for batches in zip(*self._batches, strict=True)]
        self._batches = []
        evidence = []
        for phase, trials in enumerate(phases):
            progress(0)
            evidence.append(weigh(model, phase, trials))
        judgement = decide(model, evidence)
        samples = []
        for rows in split_samples(np.arange(len(ids)), sample_size):
            progress(rows[0] / len(ids))
            own = judgement
            if len(rows) < len(ids):
                own = decide(
                    model, [weigh(model, at, each[rows]) for at, each in enumerate(phases)]
                )
            samples.append((own.ground.verdict, own.q if own.measured else None))
        figures = self._figures(model, judgement, evidence)
        # A fault that spoils a whole path is the reason itself, not a matter of single trials.
        stray = judgement.fault * judgement.judged
        reports = wording.reports(self._paths, ids, stray, self._originals(ids, phases))
        return StateVerdict(
            judgement.ground,
            wording.reason(self._paths, model, judgement, figures.peak_s, reports, self._step),
            judgement.q if judgement.measured else None,
            judgement.t2 if judgement.measured else None,
            figures,
            reports,
            tuple(samples),
        )

    def verdicts(self) -> Verdicts:
        ids, changes = np.array(list(self._changes), int), np.array(list(self._changes.values()))
        return Verdicts(
            self._settings, self._paths.names, self._span_s, ids, changes, self._reports
        )

    def _figures(
        self, model: HealthyModel, judgement: Judgement, evidence: Sequence[Evidence]
    ) -> PathFigures:
        start_s, stop_s = self._span_s
        peak = np.hstack([each.profile.argmax(axis=1) / each.profile.shape[1] for each in evidence])
        profile = np.vstack([_columns(each.profile) for each in evidence])
        log_gain, delay_s, stretch = np.vstack([each.compensation for each in evidence]).T
        return PathFigures(
            judgement.judged,
            wording.conditions(model, judgement),
            judgement.path_q,
            start_s + peak * (stop_s - start_s),
            np.sqrt(profile * judgement.judged[:, None]).astype(np.float32),
            np.exp(log_gain),
            delay_s,
            stretch,
        )

    def _record(
        self,
        model: HealthyModel,
        ids: IntArray,
        ratios: Sequence[FloatArray],
        phases: Sequence[Examined],
    ) -> None:
        usable = np.hstack([np.isin(each.fault, (Fault.NONE, Fault.COPY)) for each in phases])
        usable &= model.watched
        known = usable.any(axis=1)
        changes = indicator(np.hstack(ratios), usable)[known]
        self._changes.update(zip(ids[known].tolist(), changes.tolist(), strict=True))

    def _originals(self, ids: IntArray, phases: Sequence[Examined]) -> list[int]:
        """For each trial, the first trial met that has the very same samples."""
        prints = zip(*(each.fingerprint.tolist() for each in phases), strict=True)
        pairs = zip(prints, ids.tolist(), strict=True)
        return [self._first_with.setdefault(key, own) for key, own in pairs]


def _columns(profile: FloatArray) -> FloatArray:
    """On the map's columns. Where points outnumber them, the highest keeps a brief scatter."""
    points = profile.shape[1]
    edges = np.arange(_PROFILE_COLUMNS) * points / _PROFILE_COLUMNS
    if points > _PROFILE_COLUMNS:
        return np.maximum.reduceat(profile, edges.astype(int), axis=1)
    return np.array([np.interp(edges + edges[1] / 2, np.arange(points), row) for row in profile])
