"""The chapters of the report that describe the data, and not a result."""

from collections.abc import Iterator
from itertools import groupby

from shm_gui.model.contents import Contents, Known, State, Trial, by_state
from shm_gui.model.errors import InputError
from shm_gui.model.geometry import Setup, transducer_name
from shm_gui.model.layout import Kind, Layout
from shm_gui.model.presentation import Cell, Column, Figure, Section, Table
from shm_gui.model.progress import Progress
from shm_gui.model.wording import counted, listed, minute
from shm_gui.storage.campaign import Campaign
from shm_gui.workflows import baseline_review
from shm_gui.workflows.diagnosis import CONDITIONING

_GLOSSARY = {
    Kind.GUIDED: "In a trial, the transducers take turns to send an ultrasonic burst through the "
    "structure while the others listen. Each turn is a phase.",
    Kind.VIBRATION: "A record is a stretch of acceleration from one or more sensors.",
    Kind.FEATURES: "A feature table has a row of numbers for each measurement.",
}


def setup_chapter(contents: Contents) -> Section:
    layouts = list({id(trial.layout): trial.layout for trial in contents.trials}.values())
    kinds = dict.fromkeys(layout.kind for layout in layouts)
    glossary = ["A state is a named group of measurements.", *(_GLOSSARY[kind] for kind in kinds)]
    recordings = [("Recording", text) for text in dict.fromkeys(map(_recording, layouts))]
    rig = list(_rig(contents.setup)) if Kind.GUIDED in kinds else []
    return Section(
        "Set-up",
        parts=(
            " ".join(glossary),
            Table("Experiment", (Column("Item"), Column("Description")), (*rig, *recordings)),
            Table(
                "Data",
                tuple(map(Column, ("State", "Count", "Known as", "Temperature", "Date", "Source"))),
                tuple(map(_state_row, contents.states.values())),
                note="“Known as” is what the operator stated. It never influences a result.",
            ),
        ),
    )


def _rig(setup: Setup) -> Iterator[tuple[str, str]]:
    sizes = [*(setup.plate_size_m or ()), *([setup.thickness_m] if setup.thickness_m else [])]
    if sizes:
        item = "Plate" if setup.plate_size_m else "Thickness"
        yield item, " × ".join(f"{size * 1e3:.4g}" for size in sizes) + " mm"
    if setup.material:
        yield "Material", setup.material.name
    if setup.transducer_xy_m:
        places = (
            f"{transducer_name(index)} ({x * 1e3:.4g}, {y * 1e3:.4g})"
            for index, (x, y) in enumerate(setup.transducer_xy_m)
        )
        yield "Transducers", f"{', '.join(places)}; x and y in mm from the lower left corner"
    if setup.burst_frequency_hz:
        shape = f", {setup.burst_cycles:g} cycles" if setup.burst_cycles else ""
        yield "Burst", f"{setup.burst_frequency_hz / 1e3:.4g} kHz{shape}"


def _recording(layout: Layout) -> str:
    names = listed((channel.name for channel in layout.phases[0].sensors), 12)
    if layout.kind == Kind.FEATURES:
        return f"Feature table of {names}"
    if layout.kind == Kind.VIBRATION:
        return f"Acceleration at {layout.sample_rate_hz:,.6g} Hz from {names}"
    paths = sum(len(phase.sensors) for phase in layout.phases)
    return (
        f"{counted(len(layout.phases), 'phase')} and {counted(paths, 'signal')} a trial, each of "
        f"{layout.sample_count:,} samples at {layout.sample_rate_hz / 1e6:.6g} MHz"
    )


def _state_row(state: State) -> tuple[Cell, ...]:
    known = [trial.temperature_c for trial in state.trials if trial.temperature_c is not None]
    ends = dict.fromkeys(f"{each:.1f}" for each in ([min(known), max(known)] if known else []))
    first = state.trials[0]
    return (
        state.name,
        state.record_count,
        None if state.known == Known.UNKNOWN else state.known.value,
        f"{' to '.join(ends)} °C" if ends else None,
        minute(first.recorded_at) or None,
        "simulated" if state.simulated else first.origin or None,
    )


def baseline_chapter(campaign: Campaign, contents: Contents, progress: Progress) -> list[Section]:
    """None unless the campaign has a baseline."""
    baseline = contents.active_baseline
    if baseline is None:
        return []
    states = listed(f"“{name}”" for name in by_state(contents.baseline_trials(baseline)))
    parts: list[str | Table | Figure] = [
        "The baseline shows the structure in its healthy condition, and every other state is "
        f"compared with it. The baseline “{baseline.name}” is drawn from {states or 'no state'}."
    ]
    try:
        review = baseline_review.review_baseline(
            campaign, contents, baseline, contents.get(CONDITIONING), progress
        )
        parts += [baseline_review.summary(review), baseline_review.distance_figure(review)]
    except InputError as error:
        parts.append(str(error))
    return [Section("Baseline", parts=tuple(parts))]


def excluded_chapter(contents: Contents) -> Section:
    def cause(trial: Trial) -> tuple[str, str]:
        return trial.state, "Excluded by the operator" if trial.whole else "Never finished"

    unused = sorted((trial for trial in contents.trials if not trial.usable), key=cause)
    rows = tuple(
        (state, _ranges([trial.id for trial in trials]), why)
        for (state, why), trials in groupby(unused, cause)
    )
    others = "Data that an analysis left out for itself, as over range, is named in its chapter."
    table = Table(
        "Left out of every analysis", tuple(map(Column, ("State", "Trials", "Why"))), rows
    )
    parts = (table, others) if rows else (f"The operator excluded no trial. {others}",)
    return Section("Excluded trials", parts=parts)


def _ranges(numbers: list[int]) -> str:
    """Such as "1–3, 7"."""
    runs = (
        [number for _, number in run]
        for _, run in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0])
    )
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)
