"""What a user sees of a file, and of an import before it happens."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np

from shm_gui.model.arrays import FloatArray
from shm_gui.model.errors import InputError
from shm_gui.model.layout import Kind, Role
from shm_gui.model.presentation import Answer, Column, Figure, Series, Table, Tone
from shm_gui.model.progress import Progress, no_progress
from shm_gui.model.wording import counted, listed
from shm_gui.storage.readers.recording import FeatureTable, Trace
from shm_gui.workflows.import_plan import FileChoice, Plan, Use
from shm_gui.workflows.import_sources import parts_below
from shm_gui.workflows.import_trials import arrange

TICKED_COLUMNS = ("Import", "Drive")
"""Their cells are "yes" or "no"."""
_MOST_PREVIEWED = 8


@dataclass(frozen=True)
class ChannelSummary:
    name: str
    unit: str
    samples: int
    min: float | None
    max: float | None
    """Of the finite samples."""
    non_finite: int


def summarise(trace: Trace) -> ChannelSummary:
    finite = trace.values[np.isfinite(trace.values)]
    lowest, highest = (float(finite.min()), float(finite.max())) if finite.size else (None, None)
    count = len(trace.values)
    return ChannelSummary(trace.name, trace.unit, count, lowest, highest, count - len(finite))


def plan_notes(plan: Plan) -> list[str]:
    repeats = [f.source.path.name for f in plan.files if f.imported_as and not f.included]
    first_with: dict[str, str] = {}
    copies = []
    for source in (file.source for file in plan.included()):
        if source.digest in first_with:
            copies.append(f"{source.path.name} is a copy of {first_with[source.digest]}")
        first_with.setdefault(source.digest, source.path.name)
    return [
        *plan.notes,
        *([f"Left out as imported before: {listed(repeats, 4)}."] if repeats else []),
        *([f"{listed(copies, 3)}."] if copies else []),
    ]


def plan_answer(plan: Plan, progress: Progress = no_progress) -> Answer:
    """What the import would add. Raises `InputError` if it cannot be done as it stands."""
    arrangement = arrange(plan, progress=progress)
    counts = Counter(trial.state for trial in arrangement.trials)
    parts, details = [], []
    if counts:
        layout = arrangement.trials[0].layout
        noun = "trial" if layout.kind == Kind.GUIDED else "record"
        parts.append(f"{counted(counts.total(), noun)} in {counted(len(counts), 'state')}")
        sensors = sorted({len(phase.sensors) for phase in layout.phases})
        sizes = (f"{sensors[0]} to " if len(sensors) > 1 else "") + counted(sensors[-1], "sensor")
        if layout.kind == Kind.GUIDED:
            sizes = f"{counted(len(layout.phases), 'phase')} of {sizes}"
        details.append(
            f"Each has {sizes}, with {layout.sample_count:,} samples at "
            f"{rate_text(layout.sample_rate_hz)}."
        )
    sources = [file.source for file in plan.included()]
    if rows := sum(len(s.content.states) for s in sources if isinstance(s.content, FeatureTable)):
        parts.append(f"{counted(rows, 'row')} of features")
    if exchanges := sum(source.exchange for source in sources):
        parts.append(counted(exchanges, "exchange file"))
    return Answer(
        f"Ready to import {listed(parts)}",
        " ".join([*details, *plan_notes(plan), *arrangement.notes]),
        Tone.DOUBT if arrangement.notes else Tone.GOOD,
    )


def rate_text(rate_hz: float) -> str:
    scale, unit = next(
        (pair for pair in [(1e9, "GHz"), (1e6, "MHz"), (1e3, "kHz")] if rate_hz >= pair[0]),
        (1.0, "Hz"),
    )
    return f"{rate_hz / scale:.6g} {unit}"


def files_table(plan: Plan) -> Table:
    columns = (
        Column("Import"),
        Column("File"),
        Column("State", editable=True, tip="A named group of trials, such as “healthy”."),
        Column(
            "Trial", editable=True, tip="Files with the same state and trial number make one trial."
        ),
        Column(
            "Phase", editable=True, tip="What is recorded while one transducer drives the plate."
        ),
        Column("Sensor", editable=True, tip="For a file of one channel, which sensor it is."),
        Column("Holds", tip="Channels × samples."),
    )
    rows = tuple(
        (
            "yes" if file.included else "no",
            "/".join(parts_below(plan.root, file.source.path)),
            file.state or None,
            *((file.trial, file.phase) if file.source.segments else (None, None)),
            file.label(file.source.signals[0]) if len(file.source.signals) == 1 else None,
            _file_contents(file),
        )
        for file in plan.files
    )
    tones = tuple(
        Tone.MUTED if not file.included else Tone.BAD if file.source.error else Tone.PLAIN
        for file in plan.files
    )
    return Table("Files", columns, rows, tones)


def channels_table(plan: Plan) -> Table:
    columns = (
        Column("Import"),
        Column("Channel", tip="A channel, column or variable. It is treated alike in every file."),
        Column("Drive", tip="The excitation itself. It is kept, but not judged."),
        Column(
            "PZT",
            editable=True,
            tip="The transducer that it is wired to. Needed only to locate a damage.",
        ),
        Column(
            "Phase",
            editable=True,
            tip="For a file that holds several phases. Empty means the file's phase.",
        ),
        Column("Unit"),
    )
    choices = [(label, signal, plan.channel(label)) for label, signal in plan.labels().items()]
    rows = tuple(
        (
            "no" if choice.use == Use.IGNORE else "yes",
            label,
            "yes" if choice.use == Use.DRIVE else "no",
            *(choice.transducer, choice.phase, signal.unit or None),
        )
        for label, signal, choice in choices
    )
    return Table("Channels", columns, rows)


def _file_contents(file: FileChoice) -> str:
    source = file.source
    if source.error:
        return source.error.removeprefix(f"{source.path}: ")
    if file.imported_as:
        return f"imported before, as “{file.imported_as}”"
    if isinstance(source.content, FeatureTable):
        return f"{counted(len(source.content.states), 'row')} of features"
    if source.exchange:
        return "exchange file"
    shape = f"{len(source.signals)} × {max(each.sample_count for each in source.signals):,}"
    if burst_hz := source.setup.burst_frequency_hz:
        shape += f", {rate_text(burst_hz)} burst"
    return f"{len(source.segments)} segments of {shape}" if len(source.segments) > 1 else shape


def preview(plan: Plan, file: FileChoice, progress: Progress = no_progress) -> Figure:
    """The first segment of a file as it would be imported."""
    source, settings = file.source, plan.mapping.settings
    title = "/".join(parts_below(plan.root, source.path))
    if isinstance(source.content, FeatureTable):
        return _feature_preview(title, source.content)
    if not source.segments:
        raise InputError(source.error or "An exchange file describes itself, and has no preview.")
    labels = map(file.label, source.signals)
    traces = dict(zip(labels, source.recording(progress).segments[0], strict=True))
    kept = [label for label in traces if plan.channel(label).use != Use.IGNORE]
    shown = kept[:_MOST_PREVIEWED]
    # The drive would dwarf the sensors, so it has an axis of its own.
    drives = [label for label in shown if plan.role(file, label) == Role.DRIVE]
    sensors = [label for label in shown if label not in drives]
    rate_hz = settings.sample_rate_hz
    timed = bool(rate_hz) or all(traces[label].interval_s for label in shown)
    unit, scale = ("µs", 1e6) if settings.kind == Kind.GUIDED else ("s", 1.0)
    series: list[Series] = []
    for label in [*drives, *sensors]:
        progress(len(series) / len(shown))
        trace = traces[label]
        x = np.arange(len(trace.values), dtype=float)
        if timed:
            start_s = trace.start_time_s if settings.start_time_s is None else settings.start_time_s
            x = (start_s + x * (1 / rate_hz if rate_hz else trace.interval_s or 0)) * scale
        line = Series(label, x, _drawable(trace.values), colour=shown.index(label))
        if label in drives:
            line = replace(
                line,
                name=label if "drive" in label.lower() else f"{label} (drive)",
                colour=Tone.MUTED,
                right_axis=bool(sensors),
            )
        series.append(line)
    return Figure(
        f"{title}, {len(shown)} of {len(kept)} channels" if kept != shown else title,
        f"Time ({unit})" if timed else "Sample",
        f"Amplitude ({_units(traces[label] for label in sensors or drives)})",
        tuple(series),
        right_label=f"Drive ({_units(traces[label] for label in drives)})"
        if drives and sensors
        else "",
    )


def _feature_preview(title: str, table: FeatureTable) -> Figure:
    rows = np.arange(1.0, len(table.states) + 1)
    series = (
        Series(name, rows, _drawable(table.values[place]), colour=place)
        for place, name in enumerate(table.names[:_MOST_PREVIEWED])
    )
    return Figure(title, "Row", "Value (as stored)", tuple(series))


def _drawable(values: FloatArray) -> FloatArray:
    return np.where(np.isfinite(values), values, np.nan)


def _units(traces: Iterable[Trace]) -> str:
    return ", ".join(dict.fromkeys(trace.unit for trace in traces if trace.unit)) or "as stored"
