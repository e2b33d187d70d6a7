"""Train an RBF classifier on some states of a campaign, and label the records of the others."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from shm_gui.analysis.rbf.classifier import UNJUDGED, Predictions, predict
from shm_gui.analysis.rbf.kernel import EXACT_ROWS, rank_limit
from shm_gui.analysis.rbf.training import (
    ErrorMap,
    Fit,
    RbfSettings,
    TrainingSet,
    train,
    training_set,
)
from shm_gui.model.arrays import BoolArray, IntArray
from shm_gui.model.contents import Contents, Key, by_state
from shm_gui.model.errors import InputError, NotReady
from shm_gui.model.layout import Kind
from shm_gui.model.progress import Progress, part
from shm_gui.model.wording import counted, listed
from shm_gui.storage import codec
from shm_gui.storage.campaign import Campaign
from shm_gui.workflows.analyses import Analysis
from shm_gui.workflows.features import (
    RECORD_NOUNS,
    SOURCES,
    Features,
    feature_inputs,
    read_features,
    record_numbers,
)

KIND = "classifier"
NOVEL_NAME = "novel"
_FEWEST_ROWS = 3


@dataclass(frozen=True)
class Choice:
    """What a classifier learns from."""

    kind: Kind = Kind.FEATURES
    train: tuple[str, ...] = ()
    ignored: tuple[str, ...] = ()
    """Names of features."""


CHOICE = Key("classifier_choice", Choice())
RBF_SETTINGS = Key("rbf_settings", RbfSettings())


@dataclass(frozen=True, eq=False)
class Search:
    """The trained model, which is reused for as long as its training rows and rules stand."""

    digest: str
    fit: Fit
    errors: ErrorMap


@dataclass(frozen=True, eq=False)
class StateLabels:
    """Each record takes the label of most of its rows."""

    name: str
    labels: IntArray
    extrapolated: BoolArray


@dataclass(frozen=True, eq=False)
class Classification:
    choice: Choice
    settings: RbfSettings
    features: Features
    columns: IntArray
    """The features that are used."""
    numbers: IntArray
    """For each row of the features, the number that a user knows its record by."""
    search: Search
    fit: Fit
    """That of the search, unless the settings fix σ or λ."""
    rows: Predictions
    """For every row of the features, the training rows too."""
    states: tuple[StateLabels, ...]
    """Those that were not trained on."""
    notes: tuple[str, ...]

    @property
    def one_class(self) -> bool:
        return len(self.choice.train) == 1

    @property
    def label_names(self) -> tuple[str, ...]:
        return (*self.choice.train, NOVEL_NAME) if self.one_class else self.choice.train

    def predicted(self) -> dict[str, list[str | None]]:
        """A label for each record of each state not trained on; None if it cannot be judged."""
        names = {UNJUDGED: None, **dict(enumerate(self.label_names))}
        return {each.name: [names[label] for label in each.labels.tolist()] for each in self.states}


def kinds_at_hand(contents: Contents) -> list[Kind]:
    return [kind for kind in SOURCES if contents.usable(kind)]


def current_choice(contents: Contents) -> Choice:
    """The user's choice, as far as its states still exist.

    Until then: what the Bogie workspace trains on, or the baseline's state, or the first state.
    """
    kinds, stored = kinds_at_hand(contents), contents.get(CHOICE)
    if not kinds:
        raise NotReady(
            "Import a feature table, acceleration records or guided-wave trials to classify.",
            "import",
        )
    kind = stored.kind if stored.kind in kinds else kinds[0]
    trials = contents.usable(kind)
    states = by_state(trials)
    if kind == Kind.GUIDED and contents.active_baseline:
        trials = contents.baseline_trials(contents.active_baseline) or trials
    chosen = tuple(name for name in states if name in stored.train)
    if kind == Kind.VIBRATION and not chosen:
        from shm_gui.workflows.bogie import training_states

        chosen = training_states(contents)
    return Choice(kind, chosen or (trials[0].state,), _ignored(contents, kind))


def named_choice(contents: Contents, names: Sequence[str]) -> Choice:
    """Train on these states, with whichever kind of data they all hold."""
    kinds = list(SOURCES)
    for name in names:
        held = {trial.layout.kind for trial in contents.state(name).trials if trial.usable}
        if not held:
            raise InputError(f"The state “{name}” has nothing that is whole and not excluded.")
        kinds = [kind for kind in kinds if kind in held]
    if not kinds:
        raise InputError(f"The states {listed(names)} hold different kinds of data.")
    ordered = tuple(name for name in by_state(contents.usable(kinds[0])) if name in names)
    return Choice(kinds[0], ordered, _ignored(contents, kinds[0]))


def _ignored(contents: Contents, kind: Kind) -> tuple[str, ...]:
    stored = contents.get(CHOICE)
    return stored.ignored if stored.kind == kind else ()


def plan_classification(
    contents: Contents,
    choice: Choice | None = None,
    settings: RbfSettings | None = None,
    *,
    whole_map: bool = True,
) -> Analysis[Classification]:
    """What is not given is taken from the campaign."""
    choice = choice or current_choice(contents)
    settings = settings or contents.get(RBF_SETTINGS)
    subject = SOURCES[choice.kind]

    def compute(campaign: Campaign, progress: Progress) -> Classification:
        reading = 0.02 if choice.kind == Kind.FEATURES else 0.6
        features = read_features(
            campaign, contents, choice.kind, choice.train, part(progress, 0, reading)
        )
        progress = part(progress, reading, 1)
        columns = _columns(features, choice)
        data = _training_set(features, columns, choice, part(progress, 0, 0.03))
        free = settings.automatic
        digest = hashlib.sha256(codec.encode((data.scaling, data.rows, data.members, free)))
        saved = campaign.load_result(KIND, subject, Classification)
        if saved and saved[1].search.digest == digest.hexdigest():
            search = saved[1].search
        else:
            found = train(data, free, whole_map=whole_map, progress=part(progress, 0.03, 0.9))
            search = Search(digest.hexdigest(), *found)
        fit = search.fit
        if settings.fixed:
            fit, _ = train(data, settings, progress=part(progress, 0.9, 0.95))
        rows, states = _label(features, columns, choice, fit, part(progress, 0.95, 1))
        numbers = record_numbers(contents, choice.kind, features)
        notes = tuple(_notes(features, columns, numbers, choice, data))
        return Classification(
            choice, settings, features, columns, numbers, search, fit, rows, states, notes
        )

    return Analysis(
        kind=KIND,
        subject=subject,
        result_type=Classification,
        compute=compute,
        trials=contents.usable(choice.kind),
        settings=(settings,),
        depends_on=(choice, feature_inputs(contents, choice.kind)),
    )


def preview(
    result: Classification, sigma: float, regularisation: float, progress: Progress
) -> Classification:
    """The result as it would be with this σ and λ."""
    settings = replace(result.settings, sigma=sigma, regularisation=regularisation)
    choice, features, columns = result.choice, result.features, result.columns
    data = _training_set(features, columns, choice, part(progress, 0, 0.1))
    fit, _ = train(data, settings, progress=part(progress, 0.1, 0.8))
    rows, states = _label(features, columns, choice, fit, part(progress, 0.8, 1))
    return replace(result, settings=settings, fit=fit, rows=rows, states=states)


def training_classes(features: Features, choice: Choice) -> IntArray:
    """For each row its class, or −1 if its state is not trained on."""
    classes = {name: index for index, name in enumerate(choice.train)}
    return np.array([classes.get(name, -1) for name in features.states])[features.state]


def _columns(features: Features, choice: Choice) -> IntArray:
    """The features that the user wants and that have a value in some training row."""
    if not features.names:
        raise InputError(" ".join(["The training states give no features.", *features.notes]))
    filled = np.isfinite(features.values[training_classes(features, choice) >= 0]).any(axis=0)
    wanted = np.array([name not in choice.ignored for name in features.names])
    if not (filled & wanted).any():
        raise InputError("Every feature is unticked, or is empty in the training states.")
    return np.flatnonzero(filled & wanted)


def _training_set(
    features: Features, columns: IntArray, choice: Choice, progress: Progress
) -> TrainingSet:
    values, classes = features.values[:, columns], training_classes(features, choice)
    usable = (classes >= 0) & np.isfinite(values).all(axis=1)
    counts = np.bincount(classes[usable], minlength=len(choice.train))
    for name, count in zip(choice.train, counts.tolist(), strict=True):
        if count < _FEWEST_ROWS:
            noun = "segment" if choice.kind == Kind.VIBRATION else RECORD_NOUNS[choice.kind]
            problem = f"“{name}” has {counted(count, noun)} without a gap"
            raise InputError(
                " ".join([f"{problem}; training needs at least {_FEWEST_ROWS}.", *features.notes])
            )
    return training_set(values[usable], classes[usable], progress)


def _label(
    features: Features, columns: IntArray, choice: Choice, fit: Fit, progress: Progress
) -> tuple[Predictions, tuple[StateLabels, ...]]:
    rows = predict(fit.classifier, features.values[:, columns], progress)
    states = tuple(
        _vote(features, index, rows, max(2, len(choice.train)))
        for index, name in enumerate(features.states)
        if name not in choice.train
    )
    return rows, states


def _vote(features: Features, state: int, rows: Predictions, label_count: int) -> StateLabels:
    judged = (features.state == state) & (rows.labels != UNJUDGED)
    records, count = features.record[judged], features.record_counts[state]
    votes = np.zeros((count, label_count), dtype=np.intp)
    np.add.at(votes, (records, rows.labels[judged]), 1)
    cast = votes.sum(axis=1)
    far = np.bincount(records, rows.extrapolated[judged], minlength=count)
    labels = np.where(cast > 0, votes.argmax(axis=1), UNJUDGED)
    return StateLabels(features.states[state], labels, 2 * far > cast)


def _notes(
    features: Features, columns: IntArray, numbers: IntArray, choice: Choice, data: TrainingSet
) -> list[str]:
    names, noun = np.array(features.names), RECORD_NOUNS[choice.kind]
    notes = list(features.notes)
    if empty := [name for name in np.delete(names, columns) if name not in choice.ignored]:
        notes.append(f"Empty in training, so left out: {listed(empty)}.")
    if constant := names[columns][~data.scaling.varying].tolist():
        effect = "novel" if data.one_class else "an extrapolation"
        notes.append(f"Constant in training, so any change counts as {effect}: {listed(constant)}.")
    cause = "Excluded, unlike or over range" if choice.kind == Kind.GUIDED else "Gaps"
    whole = np.isfinite(features.values[:, columns]).all(axis=1)
    for index, name in enumerate(features.states):
        if gaps := numbers[(features.state == index) & ~whole].tolist():
            fate = "left out of training" if name in choice.train else "not judged"
            notes.append(f"{cause} in “{name}”, so {fate}: {noun} {listed(gaps)}.")
    if data.duplicates:
        notes.append(
            f"{counted(data.duplicates, 'duplicate training row')} merged, "
            "because copies would flatter the leave-one-out errors."
        )
    trained = training_classes(features, choice) >= 0
    if choice.kind == Kind.VIBRATION and len(set(numbers[trained])) < trained.sum():
        notes.append("Segments of one record are alike, which flatters the leave-one-out errors.")
    if len(data.rows) > EXACT_ROWS:
        notes.append(
            f"With {len(data.rows):,} training rows, a reduced set of centres is used: "
            f"a rank of at most {rank_limit(len(data.rows)):,}."
        )
    return notes
