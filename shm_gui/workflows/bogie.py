"""Training on some states' acceleration records, and classifying all the others."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from shm_gui.analysis.bogie.classify import Classification, MethodName, classify
from shm_gui.analysis.bogie.recipe import choose_recipe
from shm_gui.analysis.bogie.segments import measure
from shm_gui.analysis.bogie.training import Training, pick_training
from shm_gui.analysis.bogie.validation import UNDECIDED
from shm_gui.model.arrays import IntArray
from shm_gui.model.contents import Contents, Key, Known, Trial, by_state
from shm_gui.model.errors import NotReady
from shm_gui.model.layout import Kind
from shm_gui.model.progress import Progress, no_progress, part
from shm_gui.model.settings import check_settings, setting
from shm_gui.model.wording import listed
from shm_gui.storage.campaign import Campaign
from shm_gui.workflows.analyses import Analysis
from shm_gui.workflows.bogie_records import (
    check_alike,
    mismatches,
    read_records,
    state_records,
    vibration_states,
)

KIND = "bogie"
NOVEL = "novel"
METHOD_TITLES: dict[MethodName, str] = {
    "auto": "Automatic",
    "density-1d": "1-D density",
    "density-2d": "2-D density",
    "cross-spectra": "Cross-spectra",
}


@dataclass(frozen=True)
class BogieSettings:
    method: MethodName = setting(
        "auto",
        "Method",
        "Automatic takes the method that does best on held-out records.",
        choices=tuple(METHOD_TITLES.items()),
    )
    segment_s: float | None = setting(
        None,
        "Segment length",
        "Each segment gets a label. Longer ones are surer; shorter ones answer sooner.",
        unit="s",
        minimum=0.001,
        maximum=3600,
    )
    highest_hz: float | None = setting(
        None,
        "Highest mode",
        "Records are filtered and decimated to about three times this frequency.",
        unit="Hz",
        minimum=0.001,
        maximum=1e9,
    )
    order: int | None = setting(
        None,
        "Model order",
        "Twice the number of frequencies taken from each segment.",
        minimum=2,
        maximum=100,
    )

    def __post_init__(self) -> None:
        check_settings(self)


BOGIE_SETTINGS = Key("bogie_settings", BogieSettings())
TRAINING_STATES: Key[tuple[str, ...] | None] = Key("bogie_training", None, tuple[str, ...] | None)


@dataclass(frozen=True)
class StateRecords:
    name: str
    trial_ids: tuple[int, ...]
    rows: tuple[int | None, ...]
    """Each record's index in the classification; None if it does not match the training ones."""


@dataclass(frozen=True, eq=False)
class BogieResult:
    trained: tuple[str, ...]
    trained_known: tuple[Known, ...]
    states: tuple[StateRecords, ...]
    trial_ids: IntArray
    """Of each record in the classification."""
    channel_names: tuple[str, ...]
    automatic: bool
    found: Classification
    notes: tuple[str, ...]

    @property
    def labels(self) -> tuple[str, ...]:
        return self.trained if len(self.trained) > 1 else (*self.trained, NOVEL)

    @property
    def new_states(self) -> list[StateRecords]:
        return [state for state in self.states if state.name not in self.trained]

    def segments_of(self, trial_ids: Iterable[int]) -> IntArray:
        rows = np.flatnonzero(np.isin(self.trial_ids, list(trial_ids)))
        return np.flatnonzero(np.isin(self.found.segment_record, rows))

    def record_labels(self, state: StateRecords) -> list[str | None]:
        """None for a record that cannot be judged."""
        found = (UNDECIDED if row is None else self.found.record_label[row] for row in state.rows)
        return [None if label == UNDECIDED else self.labels[label] for label in found]

    def predicted(self) -> dict[str, list[str | None]]:
        """A label for each record of each state that was not trained on."""
        return {state.name: self.record_labels(state) for state in self.new_states}


@dataclass(frozen=True)
class Selection:
    """The records that can be compared with the training records, in order of acquisition."""

    trials: tuple[Trial, ...]
    trained: tuple[str, ...]
    states: tuple[StateRecords, ...]
    notes: tuple[str, ...]

    def training(self, campaign: Campaign, settings: BogieSettings, progress: Progress) -> Training:
        records = read_records(campaign, self.trials)
        rows = {each.name: [row for row in each.rows if row is not None] for each in self.states}
        members = {name: rows[name] for name in self.trained}
        recipe = choose_recipe(
            records,
            list(members.values()),
            segment_s=settings.segment_s,
            highest_hz=settings.highest_hz,
            order=settings.order,
            progress=part(progress, 0, 0.1),
        )
        segments = measure(records, recipe, part(progress, 0.1, 1))
        return pick_training(records, recipe, segments, members)


def select_records(contents: Contents, train: Sequence[str]) -> Selection:
    training = [trial for name in dict.fromkeys(train) for trial in state_records(contents, name)]
    check_alike(training)
    usable = contents.usable(Kind.VIBRATION)
    refused = {
        why: [each.id for each in odd] for why, odd in mismatches(usable, training[0]).items()
    }
    left_out = set().union(*refused.values())
    trials = [trial for trial in usable if trial.id not in left_out]
    row_of = {trial.id: row for row, trial in enumerate(trials)}
    states = []
    for name, members in vibration_states(contents).items():
        ids = tuple(trial.id for trial in members)
        states.append(StateRecords(name, ids, tuple(map(row_of.get, ids))))
    notes = (
        f"Record {listed(ids)} refused: {difference} in the training records."
        for difference, ids in refused.items()
    )
    # In the campaign's order, so that the order in which they were named changes nothing.
    trained = tuple(state.name for state in states if state.name in train)
    return Selection(tuple(trials), trained, tuple(states), tuple(notes))


def training_states(contents: Contents) -> tuple[str, ...]:
    """Those that the user ticked; until then, those that are marked as healthy or damaged."""
    states, ticked = vibration_states(contents), contents.get(TRAINING_STATES)
    if ticked is None:
        return tuple(name for name in states if contents.states[name].known != Known.UNKNOWN)
    return tuple(name for name in states if name in ticked)


def selected_records(contents: Contents, selection: Sequence[Trial]) -> tuple[Trial, ...]:
    """The selected records of one state; or else those of the newest state to be classified."""
    states, trained = vibration_states(contents), training_states(contents)
    chosen = by_state(
        each for each in selection if each.usable and each.layout.kind == Kind.VIBRATION
    )
    newest = max(reversed(states), key=lambda name: name not in trained)
    return next(iter(chosen.values()), states[newest])


def plan_bogie(
    contents: Contents, train: Sequence[str] | None = None, settings: BogieSettings | None = None
) -> Analysis[BogieResult]:
    """What is not given is taken from the campaign."""
    train = training_states(contents) if train is None else train
    if not train:
        raise NotReady("Tick the states to train on. The records of all others are classified.")
    settings = settings or contents.get(BOGIE_SETTINGS)
    selection = select_records(contents, train)
    known = tuple(contents.states[name].known for name in selection.trained)

    def compute(campaign: Campaign, progress: Progress) -> BogieResult:
        training = selection.training(campaign, settings, part(progress, 0, 0.4))
        names = [channel.name for channel in selection.trials[0].layout.phases[0].sensors]
        return BogieResult(
            selection.trained,
            known,
            selection.states,
            np.array([trial.id for trial in selection.trials]),
            tuple(names[channel] for channel in training.recipe.channels),
            settings.method == "auto",
            classify(training, settings.method, part(progress, 0.4, 1)),
            selection.notes + training.data_notes + training.training_notes,
        )

    return Analysis(
        KIND,
        "Classification",
        BogieResult,
        compute,
        selection.trials,
        (settings,),
        depends_on=(selection.trained, known, selection.states),
    )


def classify_records(
    campaign: Campaign,
    train: Sequence[str],
    method: MethodName = "auto",
    progress: Progress = no_progress,
) -> BogieResult:
    """Classify with the campaign's settings but this method, and save nothing."""
    contents = campaign.contents()
    settings = replace(contents.get(BOGIE_SETTINGS), method=method)
    return plan_bogie(contents, train, settings).compute(campaign, progress)
