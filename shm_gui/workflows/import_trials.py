"""Arranging a plan's recordings into trials, and refusing what does not fit together."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from shm_gui.model.errors import InputError, NotReady
from shm_gui.model.geometry import transducer_name
from shm_gui.model.layout import Channel, Kind, Layout, Phase, Role
from shm_gui.model.progress import Progress, no_progress
from shm_gui.model.wording import counted, listed
from shm_gui.storage.campaign import checked_name
from shm_gui.workflows.import_plan import FileChoice, Plan, Use
from shm_gui.workflows.import_sources import Signal, Source


@dataclass(frozen=True)
class Piece:
    """One channel of a trial, and where its samples are."""

    source: Source
    segment: int
    index: int
    label: str
    phase: int
    role: Role
    transducer: int | None

    @property
    def signal(self) -> Signal:
        return self.source.segments[self.segment][self.index]


@dataclass(frozen=True)
class PlannedTrial:
    state: str
    layout: Layout
    phases: list[list[Piece]]
    """In the order of the layout's channels."""
    first_sample: int

    @property
    def source(self) -> Source:
        return self.phases[0][0].source


@dataclass(frozen=True)
class Arrangement:
    trials: list[PlannedTrial]
    """Those from recordings. Feature tables and exchange files need no arranging."""
    notes: list[str]


def arrange(
    plan: Plan, known_rates_hz: Sequence[float] = (), progress: Progress = no_progress
) -> Arrangement:
    """Raises `InputError` if the plan cannot be carried out; reads no samples."""
    files = list(plan.included())
    _check_files(plan, files)
    states: dict[str, dict[int, list[FileChoice]]] = defaultdict(lambda: defaultdict(list))
    for file in files:
        if file.source.segments:
            states[checked_name(file.state)][file.trial].append(file)
    groups = []
    for state, numbered in states.items():
        for number in sorted(numbered):
            progress(0, "Checking the files")
            groups += [(state, pieces) for pieces in _split(plan, numbered[number])]
    blank = _blank_ends([piece.signal for _, pieces in groups for piece in pieces])

    rates_hz = list(known_rates_hz)
    order: dict[tuple[int, str], int] = {}
    trials: list[PlannedTrial] = []
    for state, pieces in groups:
        progress(len(trials) / len(groups))
        for piece in pieces:
            order.setdefault((piece.phase, piece.label), len(order))
        # By label, so that a file whose columns were rearranged still lines up with the others.
        pieces.sort(
            key=lambda each: (each.phase, each.role == Role.DRIVE, order[each.phase, each.label])
        )
        trials.append(_trial(plan, state, pieces, blank, rates_hz))
    notes = _compare(trials)
    if any(blank):
        notes.append(f"Dropped {counted(sum(blank), 'sample')} at the ends, where cells are empty.")
    return Arrangement(trials, notes)


def _check_files(plan: Plan, files: list[FileChoice]) -> None:
    if not files:
        if repeat := next((file for file in plan.files if file.imported_as), None):
            raise InputError(
                f"{repeat.source.path}: was imported before, as “{repeat.imported_as}”."
            )
        raise InputError("No file is chosen.")
    for file in files:
        if file.source.error:
            raise InputError(file.source.error)
    bursts = {file.source.setup.burst_frequency_hz or 0.0: file for file in files}
    bursts.pop(0.0, None)
    if len(bursts) > 1:
        raise NotReady(
            f"{bursts[max(bursts)].source.path}: the files have bursts of "
            f"{listed(f'{each / 1e3:g}' for each in sorted(bursts))} kHz, and a campaign has one. "
            "Choose the files of one frequency.",
            "match",
        )


def _split(plan: Plan, files: list[FileChoice]) -> Iterator[list[Piece]]:
    """The trials in files that share a trial number: one a segment, or one a channel."""
    counts = {len(file.source.segments): file for file in files}
    if len(counts) > 1:
        raise InputError(
            f"{counts[min(counts)].source.path}: has {counted(min(counts), 'segment')}, but "
            f"{counts[max(counts)].source.path.name} of the same trial has {max(counts)}."
        )
    for segment in range(min(counts)):
        by_file = [list(_pieces(plan, file, segment)) for file in files]
        if not any(by_file):
            raise InputError(f"{files[0].source.path}: every channel is left out.")
        if not plan.mapping.settings.channels_are_trials:
            yield [piece for pieces in by_file for piece in pieces]
            continue
        if len({len(pieces) for pieces in by_file}) > 1:
            raise InputError(f"{files[0].source.path}: its trial's files differ in their columns.")
        for pieces in zip(*by_file, strict=True):
            yield [
                replace(piece, label=f"Sensor {number}", role=Role.SENSOR, transducer=None)
                for number, piece in enumerate(pieces, 1)
            ]


def _pieces(plan: Plan, file: FileChoice, segment: int) -> Iterator[Piece]:
    for index, signal in enumerate(file.source.segments[segment]):
        label = file.label(signal)
        choice = plan.channel(label)
        if choice.use == Use.IGNORE:
            continue
        role, phase = plan.role(file, label), choice.phase or file.phase
        transducer = choice.transducer - 1 if choice.transducer and role == Role.SENSOR else None
        if plan.mapping.settings.kind == Kind.VIBRATION:
            # A vibration record has one phase and no transducers.
            label, phase, transducer = label if phase == 1 else f"{label}, phase {phase}", 1, None
        yield Piece(file.source, segment, index, label, phase, role, transducer)


def _blank_ends(signals: Sequence[Signal]) -> tuple[int, int]:
    """Keysight leaves the cells beyond the screen empty. All trials lose the same few samples.

    A longer gap stays, and marks its own trial as faulty instead of shortening the others.
    """
    shortest = min((signal.sample_count for signal in signals), default=0)
    ends = [each.blank_ends for each in signals if sum(each.blank_ends) <= shortest / 10]
    return max((end[0] for end in ends), default=0), max((end[1] for end in ends), default=0)


def _trial(
    plan: Plan, state: str, pieces: list[Piece], blank: tuple[int, int], rates_hz: list[float]
) -> PlannedTrial:
    settings, first = plan.mapping.settings, pieces[0].signal
    rate_hz = settings.sample_rate_hz or _stated_rate(pieces[0], rates_hz)
    start_time_s = first.start_time_s if settings.start_time_s is None else settings.start_time_s
    for piece in pieces:
        signal = piece.signal
        if signal.sample_count != first.sample_count:
            difference = f"{signal.sample_count:,} samples against {first.sample_count:,}"
        elif not settings.sample_rate_hz and _stated_rate(piece, rates_hz) != rate_hz:
            difference = "another sample rate"
        elif (
            settings.start_time_s is None
            and abs(signal.start_time_s - start_time_s) * rate_hz > 1.01
        ):
            difference = "another start time"
        else:
            continue
        raise InputError(
            f"{piece.source.path}: {piece.label} does not fit {pieces[0].label} of "
            f"{pieces[0].source.path.name}, in the same trial: {difference}."
        )
    phases: dict[int, list[Piece]] = defaultdict(list)
    for piece in pieces:
        phases[piece.phase].append(piece)
    driven = settings.phase_is_actuator and settings.kind == Kind.GUIDED
    layout = Layout(
        settings.kind,
        rate_hz,
        first.sample_count - sum(blank),
        tuple(_phase(each, number - 1 if driven else None) for number, each in phases.items()),
        start_time_s + blank[0] / rate_hz,
    )
    return PlannedTrial(state, layout, list(phases.values()), blank[0])


def _stated_rate(piece: Piece, rates_hz: list[float]) -> float:
    """The file's rate, or one already in use that differs only by the rounding of printed times."""
    signal = piece.signal
    if signal.doubt or not signal.interval_s:
        cause = signal.doubt or "the file does not say its sample rate"
        raise NotReady(f"{piece.source.path}: {cause}. Give the sample rate.", "sample-rate-hz")
    tolerance = min(0.1 / signal.sample_count, 1e-4)
    for rate_hz in rates_hz:
        if abs(rate_hz * signal.interval_s - 1) <= tolerance:
            return rate_hz
    # Single precision is all that most headers have: 9.999999717e-10 means a nanosecond.
    exact = 1 / signal.interval_s
    round_rate = float(f"{exact:.4g}")
    rates_hz.append(round_rate if abs(round_rate / exact - 1) < min(tolerance, 1e-7) else exact)
    return rates_hz[-1]


def _phase(pieces: list[Piece], actuator: int | None) -> Phase:
    path, number = pieces[0].source.path, pieces[0].phase
    seen: dict[object, Piece] = {}
    for piece in pieces:
        place = Role.DRIVE if piece.role == Role.DRIVE else piece.transducer
        other = seen.setdefault(piece.label if place is None else (place,), piece)
        if other is not piece:
            what = "the drive" if piece.role == Role.DRIVE else "the same sensor"
            raise InputError(
                f"{piece.source.path}: {piece.label} and {other.label} of {other.source.path.name} "
                f"are both {what} in phase {number} of one trial."
            )
    if all(piece.role == Role.DRIVE for piece in pieces):
        raise InputError(f"{path}: phase {number} has a drive but no sensor.")
    channels = (
        Channel(
            piece.label if piece.transducer is None else transducer_name(piece.transducer),
            piece.signal.unit,
            piece.role,
            piece.transducer,
        )
        for piece in pieces
    )
    return Phase(tuple(channels), actuator)


def _compare(trials: list[PlannedTrial]) -> list[str]:
    """Refuse an odd trial within a state, and remark on states that cannot be compared."""
    firsts: dict[str, PlannedTrial] = {}
    notes: dict[str, str] = {}
    for trial in trials:
        first = firsts.setdefault(trial.state, trial)
        if differences := trial.layout.differences(first.layout):
            raise InputError(
                f"{trial.source.path}: does not fit {first.source.path.name} of the same state: "
                f"{listed(differences)}. Leave it out, or give it another state."
            )
        if trial is first and (differences := trial.layout.differences(trials[0].layout)):
            notes["states"] = (
                f"“{trial.state}” cannot be compared with “{trials[0].state}”: "
                f"{listed(differences)}."
            )
        elif _labels(trial) != _labels(first):
            notes["labels"] = (
                f"{trial.source.path.name} has other channel names than {first.source.path.name}; "
                "they are matched in order."
            )
    return list(notes.values())


def _labels(trial: PlannedTrial) -> list[str]:
    return [piece.label for phase in trial.phases for piece in phase]
