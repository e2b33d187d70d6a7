"""The classification of acceleration records in words and tables, and its report."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations

import numpy as np

from shm_gui.analysis.bogie.classify import DENSITIES
from shm_gui.analysis.bogie.segments import Flaw
from shm_gui.analysis.bogie.validation import UNDECIDED, Accuracy
from shm_gui.model.arrays import IntArray
from shm_gui.model.contents import Known
from shm_gui.model.presentation import Answer, Column, Figure, Section, Table, Tone
from shm_gui.model.wording import counted, listed
from shm_gui.workflows import bogie_figures
from shm_gui.workflows.analyses import Method
from shm_gui.workflows.bogie import (
    KIND,
    METHOD_TITLES,
    BogieResult,
    StateRecords,
    plan_bogie,
)

_CLEAR_MAJORITY = 0.6
_CONFUSED_SHARE = 0.25
_TRUSTED_ACCURACY = 0.9
_REPORTED_TIMELINES = 6
_METHOD_PHRASES = {
    "auto": "cross-spectra and density",
    "density-1d": "the 1-D density",
    "density-2d": "the 2-D density",
    "cross-spectra": "cross-spectra",
}
_FLAWS = {
    Flaw.NONE: "none of its frequencies is near those of a training state",
    Flaw.GAP: "it has a missing or over-range sample",
    Flaw.CONSTANT: "a channel is constant",
    Flaw.SHORT: "it is too short",
}


def _confused_pairs(accuracy: Accuracy) -> list[tuple[int, int]]:
    """The pairs of states that are often taken for one another."""
    shares = accuracy.confusion
    return [
        (a, b)
        for a, b in combinations(range(len(shares)), 2)
        if shares[a, b] + shares[b, a] >= _CONFUSED_SHARE * shares[np.ix_([a, b], [a, b])].sum()
    ]


def _method_sentence(result: BogieResult) -> str:
    found = result.found
    phrase = _METHOD_PHRASES[found.method]
    if found.accuracy is None:
        return f"Judged by {phrase}, with limits set on held-out segments."
    return (
        f"{'Cross-validation chose' if result.automatic else 'Classified by'} {phrase}: "
        f"{100 * found.accuracy.share:.1f} % of {found.trained_count} held-out segments were right."
    )


def answer(result: BogieResult) -> Answer:
    """How well the training states can be told apart."""
    accuracy, detail = result.found.accuracy, _method_sentence(result)
    if accuracy is None:
        return Answer(f"Compared with “{result.trained[0]}”", detail)
    if not accuracy.beats_chance:
        detail += f" Guessing gives {100 / len(result.trained):.0f} %, so the labels mean nothing."
        return Answer("The training states cannot be told apart", detail, Tone.DOUBT)
    if pairs := _confused_pairs(accuracy):
        names = (f"“{result.trained[a]}” with “{result.trained[b]}”" for a, b in pairs)
        detail += f" Often confused: {listed(names, 3)}."
        return Answer("Some training states are hard to tell apart", detail, Tone.DOUBT)
    if accuracy.share < _TRUSTED_ACCURACY:
        return Answer("The training states are told apart, with errors", detail, Tone.DOUBT)
    return Answer("The training states are told apart", detail)


def _tone(result: BogieResult, label: int) -> Tone:
    if label == len(result.trained):
        return Tone.BAD
    tones = {Known.HEALTHY: Tone.GOOD, Known.DAMAGED: Tone.BAD, Known.UNKNOWN: Tone.PLAIN}
    return tones[result.trained_known[label]]


def _tally(result: BogieResult, segments: IntArray) -> list[tuple[int, int]]:
    """Each label with its number of segments, commonest first."""
    labels = result.found.segment_label[segments]
    return Counter(labels[labels != UNDECIDED].tolist()).most_common()


def _unfamiliar(result: BogieResult, segments: IntArray) -> bool:
    found = result.found
    judged = segments[found.segment_label[segments] != UNDECIDED]
    return len(result.trained) > 1 and found.segment_unfamiliar[judged].mean() > 0.5


def segments_answer(result: BogieResult, subject: str, segments: IntArray) -> Answer:
    """What these segments, of a state or of some records, look like."""
    overall, tally = answer(result), _tally(result, segments)
    accuracy = result.found.accuracy
    if not tally:
        return Answer(f"{subject} cannot be judged", " ".join(result.notes), Tone.DOUBT)
    if accuracy and not accuracy.beats_chance:
        return Answer(
            f"{subject} cannot be judged", f"{overall.headline}. {overall.detail}", Tone.DOUBT
        )
    (label, count), judged = tally[0], sum(count for _, count in tally)
    shares = listed((f"{count:,} “{result.labels[label]}”" for label, count in tally), 4)
    detail = f"Of {counted(judged, 'segment')}: {shares}. {overall.detail}"
    if _unfamiliar(result, segments):
        return Answer(f"{subject} is unlike every training state", detail, Tone.DOUBT)
    if count < _CLEAR_MAJORITY * judged:
        return Answer(f"{subject} is mixed", detail, Tone.DOUBT)
    tone = _tone(result, label)
    in_doubt = accuracy and any(label in pair for pair in _confused_pairs(accuracy))
    # A fault that began late in a run must not hide behind the healthy majority.
    alarms = sum(count for other, count in tally if _tone(result, other) == Tone.BAD)
    if in_doubt or (tone != Tone.BAD and alarms > max(1, 0.15 * judged)):
        return Answer(f"{subject} may be “{result.labels[label]}”", detail, Tone.DOUBT)
    if label == len(result.trained):
        return Answer(f"{subject} is unlike “{result.trained[0]}”", detail, tone)
    return Answer(f"{subject} looks like “{result.labels[label]}”", detail, tone)


def subject_name(state: StateRecords, trial_ids: Sequence[int]) -> str:
    """What to call some or all of a state's records."""
    if len(trial_ids) >= len(state.trial_ids):
        return f"“{state.name}”"
    return f"{f'Record {trial_ids[0]}' if len(trial_ids) == 1 else 'Part'} of “{state.name}”"


def rival_state(result: BogieResult, segments: IntArray) -> int:
    """The training state to set against the first: the one that these segments resemble most."""
    others = (label for label, _ in _tally(result, segments) if 0 < label < len(result.trained))
    return next(others, len(result.trained) - 1)


def state_answer(result: BogieResult, state: StateRecords) -> Answer:
    return segments_answer(result, f"“{state.name}”", result.segments_of(state.trial_ids))


def segment_text(result: BogieResult, segment: int) -> str:
    found = result.found
    start_s, label = found.segment_start_s[segment], found.segment_label[segment]
    place = (
        f"Record {result.trial_ids[found.segment_record[segment]]}, "
        f"{start_s:.6g} to {start_s + found.recipe.segment_s:.6g} s"
    )
    if label == UNDECIDED:
        return f"{place}: not judged, because {_FLAWS[Flaw(found.segment_flaw[segment])]}."
    return f"{place}: {result.labels[label]}."


def _summary(result: BogieResult, ids: Iterable[int]) -> tuple[str | None, float | None]:
    tally = _tally(result, result.segments_of(ids))
    if not tally:
        return None, None
    return result.labels[tally[0][0]], 100 * tally[0][1] / sum(count for _, count in tally)


def state_table(result: BogieResult) -> Table:
    """A row for each state that was not trained on."""
    return Table(
        "Classified states",
        (
            Column("State"),
            Column("Most like"),
            Column("Share (%)", ".0f", "Of its segments that got this label."),
        ),
        tuple((state.name, *_summary(result, state.trial_ids)) for state in result.new_states),
        tuple(state_answer(result, state).tone for state in result.new_states),
    )


def record_table(result: BogieResult, state: StateRecords) -> Table:
    return Table(
        f"Records of “{state.name}”",
        (Column("Record"), Column("Label", tip="That of most of its segments.")),
        tuple(zip(state.trial_ids, result.record_labels(state), strict=True)),
    )


def confusion_table(result: BogieResult, accuracy: Accuracy) -> Table:
    count = len(result.trained)
    titles = [str(number) for number in range(1, count + 1)]
    columns = [Column(t, ".0f", name) for t, name in zip(titles, result.trained, strict=True)]
    if accuracy.confusion[:, -1].any():
        columns.append(Column("None", ".0f", "No state scored above the others."))
    right = np.diag(accuracy.confusion)
    return Table(
        "Confusion matrix",
        (Column("Labelled as →\nTrue state ↓"), *columns),
        tuple(
            (f"{title}  {name}", *(100 * shares[: len(columns)]).tolist())
            for title, name, shares in zip(titles, result.trained, accuracy.confusion, strict=True)
        ),
        tuple(Tone.PLAIN if each >= _TRUSTED_ACCURACY else Tone.DOUBT for each in right),
        "Per cent of each state's held-out segments.",
    )


def method_table(result: BogieResult) -> Table:
    found, recipe = result.found, result.found.recipe
    choices = {
        name: (each.model.order, bogie_figures.bandwidth_text(each.model))
        for name, each in zip(DENSITIES, found.densities, strict=False)
    }
    return Table(
        "Methods",
        (
            Column("Method"),
            Column(
                "Right\n(%)", ".0f", "Of segments held out from training and from every choice."
            ),
            Column("±\n(%)", ".0f", "Two standard errors."),
            Column("Order"),
            Column(
                "Bandwidth", tip="In frequency and, for the 2-D density, in relative magnitude."
            ),
        ),
        tuple(
            (
                METHOD_TITLES[name],
                100 * each.share,
                100 * each.margin,
                *choices.get(name, (None, None)),
            )
            for name, each in found.accuracies.items()
        ),
        tuple(Tone.GOOD if name == found.method else Tone.PLAIN for name in found.accuracies),
        f"Trained on {found.trained_count} segments of {recipe.segment_s:.4g} s, detrended and "
        f"taken at {recipe.decimated_rate_hz:.4g} Hz for the densities.",
    )


def sections(result: BogieResult) -> list[Section]:
    found = result.found
    parts: list[str | Table | Figure] = [
        f"Each record was cut into segments of {found.recipe.segment_s:.4g} s, and each segment "
        "was compared with those of the training states. A density shows how often each natural "
        "frequency occurs in a state; cross-spectra compare the sensors' levels and phases.",
        *result.notes,
    ]
    if result.new_states:
        parts.append(state_table(result))
    parts += [
        bogie_figures.timeline_figure(
            result, f"“{state.name}”", result.segments_of(state.trial_ids)
        )
        for state in result.new_states[-_REPORTED_TIMELINES:]
    ]
    if found.accuracy:
        parts += [method_table(result), confusion_table(result, found.accuracy)]
    last = len(result.trained) - 1
    parts.append(bogie_figures.line_figure(result, range(last + 1)))
    if len(found.densities) > 1:
        parts.append(bogie_figures.plane_figure(result, last))
    if found.accuracy:
        parts.append(bogie_figures.error_figure(result, len(found.densities) - 1))
    answers = (*(state_answer(result, state) for state in result.new_states), answer(result))
    return [Section("Classification of acceleration records", answers, tuple(parts))]


METHODS = (Method(KIND, "Bogie", BogieResult, lambda contents: [plan_bogie(contents)], sections),)
