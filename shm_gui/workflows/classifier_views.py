"""A classification in words and tables, and its chapter of the report."""

import math
from collections.abc import Sequence

import numpy as np

from shm_gui.analysis.rbf.classifier import NOVEL, UNJUDGED
from shm_gui.model.arrays import FloatArray
from shm_gui.model.contents import Contents
from shm_gui.model.layout import Kind
from shm_gui.model.presentation import Answer, Cell, Column, Figure, Section, Table, Tone
from shm_gui.model.wording import counted, listed
from shm_gui.workflows.analyses import Analysis, Method
from shm_gui.workflows.classifier import (
    KIND,
    Classification,
    StateLabels,
    current_choice,
    plan_classification,
)
from shm_gui.workflows.classifier_figures import (
    boundary_figure,
    error_map_figure,
    output_figure,
    telling_pair,
)
from shm_gui.workflows.features import RECORD_NOUNS, SOURCES

_CHANCE_DEVIATIONS = 3
"""A count this many standard deviations above what chance gives is taken as real."""
_RELIABLE_ACCURACY = 0.9
_USEFUL_SHARE = 2 / 3
"""Of labels that are right, or that agree, for a finding to be named."""
_MOST_FALSE_ALARMS = 0.1
_MOST_LISTED_FEATURES = 30


def _percent(share: float) -> str:
    return f"{100 * share:.1f}".removesuffix(".0") + " %"


def _quoted(names: Sequence[str], most: int = 4) -> str:
    return listed((f"“{name}”" for name in names), most)


def _counts(result: Classification, state: StateLabels) -> list[int]:
    return [int(np.sum(state.labels == label)) for label in range(len(result.label_names))]


def false_alarm_rate(result: Classification) -> float:
    """What to expect of new healthy rows. Even a faultless n leaves one chance in n + 1."""
    return (result.fit.errors_both_left_out + 1) / (int(result.fit.confusion.sum()) + 1)


def _confusion_shares(result: Classification) -> FloatArray:
    confusion = result.fit.confusion
    return np.asarray(confusion / confusion.sum(axis=1, keepdims=True))


def balanced_accuracy(result: Classification) -> float:
    """The leave-one-out accuracy, with every training state weighing the same."""
    return float(_confusion_shares(result).diagonal().mean())


def told_apart(result: Classification) -> bool:
    """Whether the training states are labelled usefully well, and better than by chance."""
    if result.one_class:
        return True
    sizes = result.fit.confusion.sum(axis=1)
    chance = 1 / len(sizes)
    deviation = chance * math.sqrt(chance * (1 - chance) * np.sum(1 / sizes))
    # A handful of rows cannot beat chance by three deviations even when every one is right.
    needed = min(chance + _CHANCE_DEVIATIONS * deviation, 1)
    return balanced_accuracy(result) >= max(needed, _USEFUL_SHARE)


def _finding(result: Classification, state: StateLabels) -> tuple[str, Tone]:
    counts = _counts(result, state)
    total, first = sum(counts), result.label_names[0]
    if not total:
        return "Not judged", Tone.MUTED
    if not result.one_class:
        return _likeness(result, state, counts)
    if 2 * counts[NOVEL] > total:
        return "Novel", Tone.BAD
    # The rate is itself only an estimate, from the training rows.
    expected = total * false_alarm_rate(result)
    variance = expected * (1 + total / result.fit.confusion.sum())
    if counts[NOVEL] > expected + _CHANCE_DEVIATIONS * math.sqrt(variance) + 1:
        return "Partly novel", Tone.DOUBT
    # Damage can lie outside the first scores, so their likeness is no clean bill of health.
    return f"Like “{first}”", Tone.PLAIN if result.choice.kind == Kind.GUIDED else Tone.GOOD


def _likeness(result: Classification, state: StateLabels, counts: list[int]) -> tuple[str, Tone]:
    if not told_apart(result):
        return "Cannot tell", Tone.DOUBT
    label = int(np.argmax(counts))
    if counts[label] < _USEFUL_SHARE * sum(counts):
        return "Mixed", Tone.PLAIN
    given = _confusion_shares(result)[:, label]
    if given[label] < _USEFUL_SHARE * given.sum() or 2 * state.extrapolated.sum() > sum(counts):
        return f"Perhaps “{result.label_names[label]}”", Tone.DOUBT
    return f"Closest to “{result.label_names[label]}”", Tone.PLAIN


def answer(result: Classification) -> Answer:
    return _novelty_answer(result) if result.one_class else _class_answer(result)


def _novelty_answer(result: Classification) -> Answer:
    trained, noun = _quoted(result.choice.train), RECORD_NOUNS[result.choice.kind]
    rate = false_alarm_rate(result)
    chance = f"Expect about {_percent(rate)} of {noun}s like {trained} to be called novel."
    if rate > _MOST_FALSE_ALARMS:
        chance += " Train on more data to lower that."
    if result.choice.kind == Kind.GUIDED:
        chance += " Scores can miss damage and respond to drift: the diagnosis gives the verdict."
    tones = {state.name: _finding(result, state)[1] for state in result.states}
    judged = [state for state in result.states if tones[state.name] != Tone.MUTED]
    if not judged:
        return Answer(f"Trained on {trained}", f"There is nothing else to judge yet. {chance}")
    unlike = [state for state in judged if tones[state.name] in (Tone.BAD, Tone.DOUBT)]
    if not unlike:
        detail = f"Every other state is like {trained}. {chance}"
        return Answer("Nothing novel", detail, tones[judged[0].name])
    shares = {}
    for state in unlike:
        counts = _counts(result, state)
        shares[state.name] = counts[NOVEL] / sum(counts)
    names = sorted(shares, key=lambda name: -shares[name])
    found = listed((f"{_percent(shares[name])} of “{name}”" for name in names), 4)
    headline = f"Novel {noun}s in {len(unlike)} of {len(judged)} states"
    if len(unlike) == 1:
        headline = f"“{unlike[0].name}” is {_finding(result, unlike[0])[0].lower()}"
    return Answer(
        headline,
        f"Unlike anything in {trained}: {found}. {chance}",
        Tone.BAD if Tone.BAD in tones.values() else Tone.DOUBT,
    )


def _class_answer(result: Classification) -> Answer:
    names, accuracy = result.choice.train, balanced_accuracy(result)
    skill = f"{_percent(accuracy)} of left-out training data is labelled correctly"
    shares = _confusion_shares(result)
    mix_ups = np.triu(shares + shares.T, 1)
    pair = [names[each] for each in np.unravel_index(mix_ups.argmax(), mix_ups.shape)]
    confused = f" Most confused: {_quoted(pair)}." if len(names) > 2 and mix_ups.max() > 0.2 else ""
    if not told_apart(result):
        return Answer(
            "These states cannot be told apart",
            f"Only {skill}; guessing gives {_percent(1 / len(names))}.{confused} "
            "Do not rely on the labels.",
            Tone.DOUBT,
        )
    findings = {state.name: _finding(result, state) for state in result.states}
    groups: dict[str, list[str]] = {}
    for name, (finding, _) in findings.items():
        groups.setdefault(finding, []).append(name)
    if 0 < len(findings) <= 2:
        headline = "; ".join(
            f"“{name}” is {text[0].lower()}{text[1:]}" for name, (text, _) in findings.items()
        )
        sentences = []
    else:
        trained = _quoted(names) if len(names) == 2 else f"{len(names)} states"
        headline = f"{trained} can be told apart"
        sentences = [f"{finding}: {_quoted(states, 3)}." for finding, states in groups.items()][:4]
    sentences.append(f"Only the {len(names)} trained labels can be given; {skill}.{confused}")
    if far := sum(int(state.extrapolated.sum()) for state in result.states):
        noun = RECORD_NOUNS[result.choice.kind]
        sentences.append(f"Far from all training data, so uncertain: {counted(far, noun)}.")
    doubt = accuracy < _RELIABLE_ACCURACY or any(
        tone == Tone.DOUBT for _, tone in findings.values()
    )
    return Answer(headline, " ".join(sentences), Tone.DOUBT if doubt else Tone.PLAIN)


def state_table(result: Classification) -> Table:
    """A row for each state that was not trained on."""
    rows, tones = [], []
    for state in result.states:
        finding, tone = _finding(result, state)
        counts = _counts(result, state)
        share = 100 * counts[NOVEL] / sum(counts) if sum(counts) else None
        shown: Sequence[Cell] = [share] if result.one_class else counts
        rows.append((state.name, finding, len(state.labels), *shown, int(state.extrapolated.sum())))
        tones.append(tone)
    titles = ["Novel (%)"] if result.one_class else [f"As\n{name}" for name in result.label_names]
    return Table(
        "States",
        (
            Column("State"),
            Column("Finding"),
            Column(f"{RECORD_NOUNS[result.choice.kind].capitalize()}s"),
            *(Column(title, ".1f") for title in titles),
            Column("Extrapolated", tip="How many lie far from every training row."),
        ),
        tuple(rows),
        tuple(tones),
        note=" ".join(result.notes),
    )


def row_table(result: Classification, state: str) -> Table:
    """Every row of features of one state, with what the classifier makes of it."""
    features, found = result.features, result.rows
    rows = np.flatnonzero(features.state == features.states.index(state))
    shown = result.columns[:_MOST_LISTED_FEATURES]
    numbers = np.column_stack([found.outputs[rows], features.values[rows][:, shown]])
    names = {UNJUDGED: "not judged", **dict(enumerate(result.label_names))}
    cells: list[tuple[Cell, ...]] = []
    tones = []
    for row, values in zip(rows.tolist(), numbers, strict=True):
        label, far = int(found.labels[row]), bool(found.extrapolated[row])
        finite = (value if math.isfinite(value) else None for value in values.tolist())
        cells.append((int(result.numbers[row]), names[label], "yes" if far else "no", *finite))
        novel = result.one_class and label == NOVEL
        tones.append(Tone.BAD if novel else Tone.DOUBT if far else Tone.PLAIN)
    return Table(
        f"Labels of {state}",
        (
            Column(RECORD_NOUNS[result.choice.kind].capitalize()),
            Column("Label"),
            Column("Extrapolated", tip="Far from every training row, so the label is uncertain."),
            Column("Output", ".3f", "What the network gives for this row."),
            *(Column(features.names[column], ".5g") for column in shown),
        ),
        tuple(cells),
        tuple(tones),
        note=f"State “{state}”{', trained on' if state in result.choice.train else ''}.",
    )


def confusion_table(result: Classification) -> Table:
    return Table(
        "Leave-one-out labels",
        (Column("Training state"), *(Column(f"As {name}") for name in result.label_names)),
        tuple(
            (name, *counts)
            for name, counts in zip(result.choice.train, result.fit.confusion.tolist(), strict=True)
        ),
        note="Each training row is labelled by a network trained without it.",
    )


def model_table(result: Classification) -> Table:
    fit, settings = result.fit, result.settings
    classifier, total = fit.classifier, int(fit.confusion.sum())
    names = [result.features.names[column] for column in result.columns]
    rows: list[tuple[Cell, ...]] = [
        ("Trained on", _quoted(result.choice.train, 12)),
        (SOURCES[result.choice.kind], listed(names, 8)),
        ("Width σ", f"{classifier.sigma:.3g}{', fixed' if settings.sigma else ''}"),
        (
            "Regularisation λ",
            f"{classifier.regularisation:.3g}{', fixed' if settings.regularisation else ''}",
        ),
        ("Training errors", f"{fit.training_errors:,} of {total:,}"),
        ("Errors, row left out", f"{fit.errors_row_left_out:,} of {total:,}"),
        ("Errors, row and Gaussian left out", f"{fit.errors_both_left_out:,} of {total:,}"),
    ]
    if result.one_class:
        rows.append(("Errors allowed", f"{result.search.errors.allowed:,} of {total:,}"))
    return Table("Model", (Column("Property"), Column("Value")), tuple(rows))


def choice_summary(result: Classification) -> str:
    classifier, confusion = result.fit.classifier, result.fit.confusion
    wrong = counted(int(confusion.sum() - confusion.trace()), "leave-one-out error")
    invitation = "" if result.settings.fixed else " Click the map to preview another choice."
    return f"σ {classifier.sigma:.3g}, λ {classifier.regularisation:.3g}: {wrong}.{invitation}"


def sections(result: Classification) -> list[Section]:
    found = answer(result)
    # Waveforms have analyses of their own, made for them, and those give page one its verdict.
    leads = result.choice.kind == Kind.FEATURES
    parts: list[str | Table | Figure] = [
        *([] if leads else [f"{found.headline}. {found.detail}"]),
        "A network of Gaussian functions learns what the training states look like, and labels "
        "all other data. Data far from every training row is marked as extrapolated. The "
        "boundary is drawn in two features, so a point inside it can differ in the others.",
        state_table(result),
        boundary_figure(result, telling_pair(result)),
        output_figure(result),
        model_table(result),
        *([] if result.one_class else [confusion_table(result)]),
        error_map_figure(result),
    ]
    return [Section("RBF classifier", (found,) if leads else (), tuple(parts))]


def _defaults(contents: Contents) -> list[Analysis[Classification]]:
    """A feature table has no other analysis. Waveforms get this one once the user has run it."""
    choice = current_choice(contents)
    wanted = choice.kind == Kind.FEATURES or any(each.kind == KIND for each in contents.results)
    return [plan_classification(contents, choice)] if wanted else []


METHODS = (Method(KIND, "Classifier", Classification, _defaults, sections),)
