"""The verdict in words: its reason, and what is reported of single trials."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shm_gui.analysis.verdict.baseline import HealthyModel, Shortage
from shm_gui.analysis.verdict.decision import Ground, Judgement
from shm_gui.analysis.verdict.faults import Fault
from shm_gui.analysis.verdict.settings import LEAST_TRIALS
from shm_gui.model.arrays import BoolArray, FloatArray, IntArray
from shm_gui.model.layout import Layout
from shm_gui.model.wording import counted, listed

# The name of each fault, and what to do about it.
_FAULTS = {
    Fault.OVER_RANGE: ("over range", "the signal is clipped, so widen the vertical range"),
    Fault.NO_EXCITATION: (
        "missed trigger or no excitation",
        "every channel is dead, so check the trigger, the generator and the actuator",
    ),
    Fault.DEAD: ("dead channel", "check the cable, the transducer and the trigger"),
    Fault.CLIPPED: ("clipped signal", "widen the vertical range or lower the gain"),
    Fault.SWAPPED: ("swapped channels", "they carry other paths' signals, so check the wiring"),
    Fault.MISTIMED: ("missed trigger", "the waves come at the wrong time, so check the trigger"),
    Fault.UNRECOGNISED: (
        "unrecognisable signal",
        "check for a missed trigger, swapped cables or another burst",
    ),
    Fault.INVERTED: ("inverted channel", "check the polarity of the leads"),
    Fault.COPY: ("duplicate", ""),
    Fault.DISTURBED: ("outlier", ""),
}


@dataclass(frozen=True)
class Report:
    """Something wrong with one trial."""

    trial_id: int
    problem: str
    where: str
    left_out: bool


class Paths:
    """Names for the paths of a layout, counting through all phases."""

    def __init__(self, layout: Layout) -> None:
        places = [
            (number, sensor, channel.name)
            for number, phase in enumerate(layout.phases)
            for sensor, channel in enumerate(phase.sensors)
        ]
        self.names = tuple(layout.path_name(phase, sensor) for phase, sensor, _ in places)
        self._phases = np.array([phase for phase, _, _ in places])
        self._sensors = np.array([name for _, _, name in places])
        self._wired = [layout.phases[phase].actuator is not None for phase, _, _ in places]

    def along(self, path: int) -> str:
        return f"{'from' if self._wired[path] else 'on'} {self.names[path]}"

    def group(self, chosen: BoolArray) -> str:
        """The shortest true name for some paths, such as "PZT3" for all that end there."""
        if chosen.sum() > 1:
            if chosen.all():
                return "every path"
            sensors = np.unique(self._sensors[chosen])
            if np.array_equal(np.isin(self._sensors, sensors), chosen):
                return listed(sensors, 3)
            phases = np.unique(self._phases[chosen])
            if np.array_equal(np.isin(self._phases, phases), chosen):
                return f"every path of phase {listed(phases + 1)}"
        return listed((self.names[path] for path in np.flatnonzero(chosen)), 3)


def times(change: float) -> str:
    """Never rounded across the limit, so that the words agree with the verdict."""
    if change <= 1:
        return f"{min(change, 0.99):.2f}"
    return f"{max(change, 1.01):.{2 if change < 1.2 else 1 if change < 10 else 0}f}"


def shortage(found: Shortage, trial_count: int) -> str:
    needed = counted(LEAST_TRIALS - found.good_trials, "more trial")
    if not found.good_trials:
        return f"The baseline needs {needed}: none of its own shows waves that repeat."
    if found.good_trials == trial_count:
        held = counted(trial_count, "trial")
    elif found.good_trials == found.distinct_trials:
        held = f"only {counted(found.good_trials, 'distinct trial')}, the rest being duplicates"
    else:
        held = f"only {counted(found.good_trials, 'sound trial')} in which the waves repeat"
    return f"The baseline is too small: it needs {needed}, as it has {held}."


def conditions(model: HealthyModel, judgement: Judgement) -> tuple[str, ...]:
    """By path, why it was not judged."""
    found = np.array([_FAULTS[each][0] if each else "" for each in judgement.path_fault], object)
    found[~model.watched] = "faulty in the baseline"
    found[model.silent] = "only noise in the baseline"
    return tuple(found)


def reports(
    paths: Paths, ids: IntArray, fault: IntArray, originals: Sequence[int]
) -> tuple[Report, ...]:
    """From (trial, path) faults, and the first trial that has each trial's samples."""
    found = []
    for trial_id, marks, original in zip(ids.tolist(), fault, originals, strict=True):
        for kind in sorted(set(marks.tolist()) - {Fault.NONE}):
            repeats = kind == Fault.COPY and original != trial_id
            problem = f"duplicate of trial {original}" if repeats else _FAULTS[kind][0]
            found.append(Report(trial_id, problem, paths.group(marks == kind), True))
        if original != trial_id and not marks.any():
            found.append(Report(trial_id, f"duplicate of trial {original}", "every path", False))
    return tuple(found)


def reason(
    paths: Paths,
    model: HealthyModel,
    judgement: Judgement,
    peak_s: FloatArray,
    reported: Sequence[Report],
    step: int,
) -> str:
    """One sentence. `step` is 2 if only every second trial was used."""
    if judgement.ground == Ground.FAULT:
        return _fault(paths, judgement.path_fault)
    if judgement.ground == Ground.BASELINE:
        return _baseline_fault(paths, model)
    size = f"The change is {times(judgement.q)} times the healthy limit"
    strongest = int(np.argmax(judgement.path_q * judgement.judged))
    place = f"strongest {paths.along(strongest)} at {peak_s[strongest] * 1e6:,.0f} µs"
    clauses = [
        {
            Ground.WITHIN_LIMIT: size,
            Ground.OVER_LIMIT: f"{size}, {place}",
            Ground.TEMPERATURE: f"{size}, {place}, but a temperature so far from the baseline's "
            "could explain it: measure again nearer that temperature",
            Ground.DRIFT: f"The signals have drifted {times(judgement.t2)} times as far as the "
            "baseline can vouch for (T²), though in a way that it shows too: inspect the "
            "structure, then extend the baseline",
            Ground.NOISE: "The trials are so much noisier than the baseline's that damage could "
            "be hidden: find the source of the noise, or record more trials",
        }[judgement.ground]
    ]
    why = np.array(conditions(model, judgement))
    for each in np.unique(why[~judgement.judged]):
        clauses.append(f"{paths.group(why == each)} could not be judged ({each})")
    if step > 1:
        clauses.append(f"one trial in {step} of this large state was used")
    first = {each.trial_id: each for each in reversed(reported)}
    for left_out, action in ((True, "left out"), (False, "kept")):
        named = [
            f"trial {each.trial_id} ({each.problem})"
            for each in reversed(first.values())
            if each.left_out == left_out
        ]
        if named:
            clauses.append(f"{listed(named, 3)} {'was' if len(named) == 1 else 'were'} {action}")
    return "; ".join(clauses) + "."


def _fault(paths: Paths, path_fault: IntArray) -> str:
    kinds = [kind for kind, _ in Counter(path_fault[path_fault > 0].tolist()).most_common(3)]
    named = [f"{_FAULTS[kind][0]} on {paths.group(path_fault == kind)}" for kind in kinds]
    return f"Measurement fault: {', and '.join(named)}; {_FAULTS[kinds[0]][1]}."


def _baseline_fault(paths: Paths, model: HealthyModel) -> str:
    lacking = ~model.watched & ~model.silent
    faults = np.hstack([phase.trials.fault for phase in model.phases])[:, lacking]
    kind = Counter(faults[faults > 0].tolist()).most_common(1)[0][0]
    needed = counted(LEAST_TRIALS - int(model.good_trials[lacking].min()), "more trial")
    return (
        f"The baseline needs {needed} without its fault: {_FAULTS[kind][0]} on "
        f"{paths.group(lacking)}; to go on regardless, set “Judge without faulty paths”."
    )
