"""The diagnosis: every state of a campaign judged against a baseline."""

from dataclasses import dataclass

import numpy as np

from shm_gui import __version__
from shm_gui.analysis.conditioning import Conditioning
from shm_gui.analysis.rates import split_samples
from shm_gui.analysis.score_tests import WelchTests, normality_p, welch_tests
from shm_gui.analysis.verdict.decision import Ground
from shm_gui.analysis.verdict.settings import VerdictSettings
from shm_gui.model.arrays import BoolArray, FloatArray, IntArray
from shm_gui.model.contents import Baseline, Contents, Key, Known, State, by_state
from shm_gui.model.errors import NotReady
from shm_gui.model.layout import Kind
from shm_gui.model.progress import Progress, part
from shm_gui.model.settings import check_settings, setting
from shm_gui.model.wording import listed
from shm_gui.storage.campaign import Campaign
from shm_gui.workflows.analyses import Analysis, batches, digest_of
from shm_gui.workflows.baselines import Comparable, active_baseline, comparable_trials
from shm_gui.workflows.projection import (
    MOST_SCORES,
    Projection,
    Projector,
    fit_phases,
    read_baseline,
    read_phases,
)
from shm_gui.workflows.verdicts import Judge, StateVerdict, Verdicts

KIND = "diagnosis"


@dataclass(frozen=True)
class WelchSettings:
    alpha: float = setting(
        0.30,
        "Significance α",
        "The share of healthy samples that each Welch test rejects by chance. The paper uses 0.30.",
        minimum=0.0001,
        maximum=0.99,
    )
    score_count: int = setting(
        3,
        "Scores",
        "How many principal components are tested in each phase.",
        minimum=1,
        maximum=MOST_SCORES,
    )
    sample_size: int = setting(
        10,
        "Trials a sample",
        "Known states are split into samples of this size for the rates and the ROC.",
        minimum=2,
        maximum=100_000,
    )

    def __post_init__(self) -> None:
        check_settings(self)


WELCH_SETTINGS = Key("welch_settings", WelchSettings())
VERDICT_SETTINGS = Key("verdict_settings", VerdictSettings())
CONDITIONING = Key("conditioning", Conditioning())


@dataclass(frozen=True, eq=False)
class StateDiagnosis:
    name: str
    known: Known
    verdict: StateVerdict
    trial_ids: IntArray
    """Those outside the baseline."""
    rows: IntArray
    """Its trials' rows in the projection."""
    tests: WelchTests | None
    """One for each of the diagnosis's cells; None if the state cannot be tested."""
    normality_p: FloatArray
    notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class KnownSamples:
    """The samples that the known states were split into."""

    damaged: BoolArray
    p: FloatArray
    """(sample, cell)."""


@dataclass(frozen=True, eq=False)
class Diagnosis:
    baseline: str
    settings: WelchSettings
    projection: Projection
    verdicts: Verdicts
    reading_digest: str
    """Of what `projection` and `verdicts` depend on; α, for one, needs no new reading."""
    baseline_ids: IntArray
    temperatures_c: tuple[tuple[int, float], ...]
    """With their trials' ids, in order."""
    cells: tuple[tuple[int, int], ...]
    """The phase and score of each test, from 0."""
    phase_names: tuple[str, ...]
    baseline_normality_p: FloatArray
    states: tuple[StateDiagnosis, ...]
    known: KnownSamples
    notes: tuple[str, ...]

    def cell_scores(self, cell: int) -> FloatArray:
        phase, score = self.cells[cell]
        return self.projection.scores[phase][:, score]


def plan_diagnosis(
    contents: Contents,
    baseline: Baseline | None = None,
    settings: WelchSettings | None = None,
    conditioning: Conditioning | None = None,
    verdict_settings: VerdictSettings | None = None,
) -> Analysis[Diagnosis]:
    """What is not given is taken from the campaign."""
    baseline = baseline or active_baseline(contents)
    settings = settings or contents.get(WELCH_SETTINGS)
    conditioning = conditioning or contents.get(CONDITIONING)
    verdict_settings = verdict_settings or contents.get(VERDICT_SETTINGS)
    trials = comparable_trials(contents, baseline)
    inside = set(baseline.trial_ids)
    states = [
        state
        for state in contents.states.values()
        if any(each.layout.kind == Kind.GUIDED and each.id not in inside for each in state.trials)
    ]
    if not states:
        raise NotReady(
            f"Every trial is in the baseline “{baseline.name}”. Record or import trials to judge.",
            "import",
        )

    def compute(campaign: Campaign, progress: Progress) -> Diagnosis:
        reading = (conditioning, verdict_settings, settings.sample_size)
        digest = digest_of(
            trials.baseline + trials.others,
            [trial.state for trial in trials.others],
            *reading,
            __version__,
        )
        saved = campaign.load_result(KIND, baseline.name, Diagnosis)
        if saved and saved[1].reading_digest == digest:
            projection, verdicts = saved[1].projection, saved[1].verdicts
            read = by_state(trials.others)
            found = {each.name: each.verdict for each in saved[1].states if each.name in read}
        else:
            projection, verdicts, found = _read_all(campaign, trials, *reading, progress)
        return _diagnose(baseline, trials, states, settings, projection, verdicts, found, digest)

    return Analysis(
        kind=KIND,
        subject=baseline.name,
        result_type=Diagnosis,
        compute=compute,
        trials=trials.baseline + trials.others,
        settings=(verdict_settings, settings, conditioning),
        baseline=baseline.name,
        depends_on=(
            len(trials.baseline),
            trials.refused,
            [(state.name, state.known, len(state.trials)) for state in states],
        ),
    )


def _read_all(
    campaign: Campaign,
    trials: Comparable,
    conditioning: Conditioning,
    settings: VerdictSettings,
    sample_size: int,
    progress: Progress,
) -> tuple[Projection, Verdicts, dict[str, StateVerdict]]:
    """Read each trial once, for the published method and for the verdict."""
    share = min(0.9, 3 * len(trials.baseline) / (3 * len(trials.baseline) + len(trials.others)))
    fitting, scoring = part(progress, 0, share), part(progress, share, 1)
    phases, finite = read_baseline(campaign, trials.baseline, part(fitting, 0, 0.2))
    fitted = fit_phases(trials.baseline, phases, finite, conditioning, part(fitting, 0.2, 0.5))
    projector = Projector(fitted, conditioning)
    judge = Judge(trials.baseline, phases, settings, conditioning, part(fitting, 0.5, 1))
    done, found = 0, {}
    for state, members in by_state(trials.others).items():
        judge.begin(len(members))
        for batch in batches(members):
            scoring(done / len(trials.others), f"Judging {state}")
            done += len(batch)
            step = part(scoring, done / len(trials.others), done / len(trials.others))
            phases, finite = read_phases(campaign, batch)
            projector.add(batch, phases, finite)
            judge.add(batch, phases, step)
        found[state] = judge.conclude(sample_size, step)
    return projector.projection(), judge.verdicts(), found


def _diagnose(
    baseline: Baseline,
    trials: Comparable,
    states: list[State],
    settings: WelchSettings,
    projection: Projection,
    verdicts: Verdicts,
    found: dict[str, StateVerdict],
    digest: str,
) -> Diagnosis:
    tested = [scores[:, : settings.score_count] for scores in projection.scores]
    cells = tuple(
        (phase, score) for phase, scores in enumerate(tested) for score in range(scores.shape[1])
    )
    scores = np.hstack([np.empty((len(projection.trial_ids), 0)), *tested])
    reference = scores[: projection.baseline_count]
    row_of = {trial_id: row for row, trial_id in enumerate(projection.trial_ids.tolist())}
    over_range = set(projection.over_range_ids.tolist())
    inside = set(baseline.trial_ids)

    judged, damaged, p = [], [], []
    for state in states:
        ids = [trial.id for trial in state.trials if trial.id not in inside]
        rows = np.array([row_of[each] for each in ids if each in row_of], int)
        testable = bool(cells) and len(rows) >= 2
        judged.append(
            StateDiagnosis(
                name=state.name,
                known=state.known,
                verdict=found.get(state.name) or _unjudged(ids, trials.refused),
                trial_ids=np.array(ids),
                rows=rows,
                tests=welch_tests(reference, scores[rows]) if testable else None,
                normality_p=normality_p(scores[rows]),
                notes=_state_notes(ids, len(rows), over_range, trials.refused),
            )
        )
        if testable and state.known != Known.UNKNOWN:
            for sample in split_samples(rows, settings.sample_size):
                damaged.append(state.known == Known.DAMAGED)
                p.append(welch_tests(reference, scores[sample]).p)

    notes = list(projection.notes)
    if lost := sorted(over_range & inside):
        notes.append(f"Over range, so left out of the baseline: trial {listed(lost)}.")
    if any(0 < each.shape[1] < settings.score_count for each in tested):
        notes.append(f"The baseline has too few distinct trials for {settings.score_count} scores.")
    layout = trials.layout
    return Diagnosis(
        baseline=baseline.name,
        settings=settings,
        projection=projection,
        verdicts=verdicts,
        reading_digest=digest,
        baseline_ids=np.array([trial.id for trial in trials.baseline]),
        temperatures_c=tuple(
            sorted(
                (trial.id, trial.temperature_c)
                for trial in trials.baseline + trials.others
                if trial.temperature_c is not None
            )
        ),
        cells=cells,
        phase_names=tuple(layout.phase_name(phase) for phase in range(len(layout.phases))),
        baseline_normality_p=normality_p(reference),
        states=tuple(judged),
        known=KnownSamples(np.array(damaged, bool), np.reshape(p, (len(damaged), len(cells)))),
        notes=tuple(notes),
    )


def _unjudged(ids: list[int], refused: dict[int, str]) -> StateVerdict:
    if differences := [refused[each] for each in ids if each in refused]:
        reason = f"The trials cannot be compared: {differences[0]} in the baseline."
    else:
        reason = "Every trial of this state is excluded or unfinished."
    return StateVerdict(Ground.NO_TRIALS, reason)


def _state_notes(
    ids: list[int], scored_count: int, over_range: set[int], refused: dict[int, str]
) -> tuple[str, ...]:
    notes = []
    if lost := [each for each in ids if each in over_range]:
        notes.append(f"Over range, so left out: trial {listed(lost)}.")
    for difference in dict.fromkeys(refused[each] for each in ids if each in refused):
        unlike = [each for each in ids if refused.get(each) == difference]
        notes.append(f"Trial {listed(unlike)} refused: {difference} in the baseline.")
    if scored_count < 2:
        notes.append(f"The Welch test needs 2 usable trials, and this state has {scored_count}.")
    return tuple(notes)
