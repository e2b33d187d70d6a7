"""The rows of numbers that a classifier works on, from each kind of data."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shm_gui.model.arrays import FloatArray, IntArray
from shm_gui.model.contents import Baseline, Contents, Trial, by_state
from shm_gui.model.layout import Kind
from shm_gui.model.progress import Progress, part
from shm_gui.model.wording import listed
from shm_gui.storage.campaign import Campaign
from shm_gui.workflows.analyses import batches

SOURCES = {
    Kind.FEATURES: "Feature table",
    Kind.VIBRATION: "Modal features",
    Kind.GUIDED: "PCA scores",
}
RECORD_NOUNS = {Kind.FEATURES: "row", Kind.VIBRATION: "record", Kind.GUIDED: "trial"}
_SCORES_PER_PHASE = 3


@dataclass(frozen=True, eq=False)
class Features:
    """A record is a table's row, a vibration record or a trial. It gives any number of rows."""

    names: tuple[str, ...]
    values: FloatArray
    """Shape (row, feature); a gap is not finite."""
    states: tuple[str, ...]
    record_counts: tuple[int, ...]
    state: IntArray
    """For each row, an index into `states`."""
    record: IntArray
    """For each row, the index of its record within the state."""
    notes: tuple[str, ...]


def feature_inputs(contents: Contents, kind: Kind) -> object:
    """What the features depend on, apart from the trials."""
    if kind == Kind.GUIDED:
        from shm_gui.workflows.diagnosis import CONDITIONING

        return contents.get(CONDITIONING)
    return ()


def read_features(
    campaign: Campaign, contents: Contents, kind: Kind, train: Sequence[str], progress: Progress
) -> Features:
    """Of every state with data of this kind. Only the training states decide what a feature is."""
    if kind == Kind.VIBRATION:
        from shm_gui.workflows.bogie_features import modal_features

        return modal_features(campaign, train, progress)
    read = _table_features if kind == Kind.FEATURES else _score_features
    return read(campaign, contents, train, progress)


def record_numbers(contents: Contents, kind: Kind, features: Features) -> IntArray:
    """For each row, what a user knows its record by: a trial's id, or its place in the state."""
    if kind == Kind.FEATURES:
        return features.record + 1
    records = _records(contents, kind)
    places = zip(features.state.tolist(), features.record.tolist(), strict=True)
    return np.array([records[features.states[state]][record].id for state, record in places])


def _records(contents: Contents, kind: Kind) -> dict[str, tuple[Trial, ...]]:
    """An excluded trial keeps its place, so that labels line up with the trials of the state."""
    return by_state(trial for trial in contents.trials if trial.layout.kind == kind)


def _one_row_a_record(
    names: Sequence[str], rows: dict[str, FloatArray], notes: Sequence[str]
) -> Features:
    counts = tuple(len(each) for each in rows.values())
    return Features(
        names=tuple(names),
        values=np.vstack(list(rows.values())),
        states=tuple(rows),
        record_counts=counts,
        state=np.repeat(np.arange(len(counts)), counts),
        record=np.concatenate([np.arange(count) for count in counts]),
        notes=tuple(notes),
    )


def _table_features(
    campaign: Campaign, contents: Contents, train: Sequence[str], progress: Progress
) -> Features:
    """Columns are matched by name, so tables may order them differently or have more."""
    states = by_state(contents.usable(Kind.FEATURES))
    names = _column_names(states[train[0]][0])
    rows, notes = {}, []
    for done, (state, trials) in enumerate(states.items()):
        progress(done / len(states), "Reading features")
        tables = []
        for trial in trials:
            table, own = campaign.read([trial])[0].T.astype(float), _column_names(trial)
            if missing := [name for name in names if name not in own]:
                notes.append(f"Rows of “{state}” lack the column {listed(missing)}.")
            if own != names:
                table = np.column_stack([table, np.full(len(table), np.nan)])
                table = table[:, [own.index(name) if name in own else -1 for name in names]]
            tables.append(table)
        rows[state] = np.vstack(tables)
    return _one_row_a_record(names, rows, list(dict.fromkeys(notes)))


def _column_names(trial: Trial) -> list[str]:
    return [channel.name for channel in trial.layout.phases[0].sensors]


def _score_features(
    campaign: Campaign, contents: Contents, train: Sequence[str], progress: Progress
) -> Features:
    """The first scores of each phase, in a PCA model of all the training trials."""
    from shm_gui.workflows.baselines import comparable_trials
    from shm_gui.workflows.diagnosis import CONDITIONING
    from shm_gui.workflows.projection import Projector, fit_baseline, read_phases

    states = _records(contents, Kind.GUIDED)
    members = tuple(trial.id for name in train for trial in states[name])
    trials = comparable_trials(contents, Baseline(0, listed(train), members))
    conditioning = contents.get(CONDITIONING)
    fitted = fit_baseline(campaign, trials.baseline, conditioning, part(progress, 0, 0.4))
    projector, others = Projector(fitted, conditioning), list(batches(trials.others))
    for done, batch in enumerate(others):
        progress(0.4 + 0.6 * done / len(others), "Scoring trials")
        projector.add(batch, *read_phases(campaign, batch))
    projection = projector.projection()
    scores = [each[:, :_SCORES_PER_PHASE] for each in projection.scores]
    names = [
        f"Score {score + 1} of {trials.layout.phase_name(phase)}"
        for phase, each in enumerate(scores)
        for score in range(each.shape[1])
    ]
    scored = np.hstack([np.empty((len(projection.trial_ids), 0)), *scores])
    row_of = dict(zip(projection.trial_ids.tolist(), scored, strict=True))
    gap = np.full(len(names), np.nan)
    rows = {
        state: np.array([row_of.get(trial.id, gap) for trial in group])
        for state, group in states.items()
    }
    notes = list(projection.notes)
    if trials.refused:
        notes.append(f"Trial {listed(trials.refused)} does not match the training trials.")
    return _one_row_a_record(names, rows, notes)
