"""What an import will do. It is proposed first, and the user may correct any part."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from shm_gui.model.contents import Key
from shm_gui.model.errors import InputError
from shm_gui.model.layout import Kind, Role
from shm_gui.model.settings import check_settings, setting
from shm_gui.model.wording import listed
from shm_gui.storage.campaign import checked_name
from shm_gui.storage.readers.recording import path_label
from shm_gui.workflows.import_sources import Signal, Source


class Use(StrEnum):
    SENSOR = "Sensor"
    DRIVE = "Drive"
    IGNORE = "Leave out"


@dataclass(frozen=True)
class FileChoice:
    """Files with the same state and trial number make one trial. Numbers count from 1."""

    source: Source
    state: str = ""
    """Empty for a file that names its own states."""
    trial: int = 1
    phase: int = 1
    sensor: str = ""
    """For a file of one channel, a name in place of the channel's own."""
    included: bool = True
    imported_as: str = ""
    """The state that already holds this file, if any does."""

    def label(self, signal: Signal) -> str:
        """Channels of one label, in whichever file, are treated alike."""
        if self.sensor:
            return self.sensor
        if signal.actuator is None or signal.receiver is None or signal.name.startswith("PZT"):
            return signal.name
        return f"{signal.name}, {path_label(signal.actuator, signal.receiver)}"


@dataclass(frozen=True)
class ChannelChoice:
    use: Use = Use.SENSOR
    phase: int | None = None
    """None means its file's phase."""
    transducer: int | None = None
    """Its PZT number."""


@dataclass(frozen=True)
class ImportSettings:
    kind: Kind = setting(
        Kind.GUIDED,
        "Measurement",
        "Guided waves are short records of a burst; vibration is long records of acceleration.",
        choices=((Kind.GUIDED, "Guided waves"), (Kind.VIBRATION, "Vibration")),
    )
    sample_rate_hz: float | None = setting(
        None,
        "Sample rate",
        "Samples a second, where the files do not say or are wrong.",
        unit="Hz",
        minimum=1e-6,
        unset="From the files",
    )
    start_time_s: float | None = setting(
        None,
        "First sample at",
        "The time of the first sample, where the burst starts at zero.",
        unit="µs",
        scale=1e6,
        minimum=-1e3,
        maximum=1e3,
        unset="From the files",
    )
    phase_is_actuator: bool = setting(
        False,
        "PZT n drives phase n",
        "Phase 1 is driven by PZT1, and so on. A channel on the driving PZT is the drive.",
    )
    channels_are_trials: bool = setting(
        False,
        "Columns are trials",
        "Each column is another trial of one sensor, rather than another sensor.",
    )

    def __post_init__(self) -> None:
        check_settings(self)


@dataclass(frozen=True)
class Mapping:
    """The part of a plan that holds for the next files from the same bench."""

    channels: dict[str, ChannelChoice] = field(default_factory=dict)
    """By label."""
    settings: ImportSettings = ImportSettings()


MAPPINGS: Key[dict[str, Mapping]] = Key("import_mappings", {}, dict[str, Mapping])
"""The last mapping used for each `Plan.signature`."""


@dataclass(frozen=True)
class Plan:
    files: tuple[FileChoice, ...]
    root: Path
    mapping: Mapping = field(default_factory=Mapping)
    notes: tuple[str, ...] = ()

    def included(self) -> Iterator[FileChoice]:
        return (file for file in self.files if file.included)

    def labels(self) -> dict[str, Signal]:
        """Every label, with the first channel that has it."""
        found: dict[str, Signal] = {}
        for file in self.files:
            for segment in file.source.segments:
                for signal in segment:
                    found.setdefault(file.label(signal), signal)
        return found

    @property
    def signature(self) -> str:
        """The same for files of one format, with the same channels at much the same rate."""
        suffixes = {file.source.path.suffix.lower() for file in self.files if file.source.segments}
        labels = (f"{label} {each.interval_s or 0:.0e}" for label, each in self.labels().items())
        return "\n".join([*sorted(suffixes), *sorted(labels)])

    def channel(self, label: str) -> ChannelChoice:
        return self.mapping.channels.get(label, ChannelChoice())

    def role(self, file: FileChoice, label: str) -> Role:
        choice, settings = self.channel(label), self.mapping.settings
        on_actuator = settings.phase_is_actuator and choice.transducer == (
            choice.phase or file.phase
        )
        return Role.DRIVE if choice.use == Use.DRIVE or on_actuator else Role.SENSOR

    def with_channels(self, changed: dict[str, ChannelChoice]) -> "Plan":
        channels = self.mapping.channels | changed
        return replace(self, mapping=replace(self.mapping, channels=channels))

    def with_settings(self, settings: ImportSettings) -> "Plan":
        return replace(self, mapping=replace(self.mapping, settings=settings))

    def with_state(self, state: str, rows: Iterable[int] | None = None) -> "Plan":
        """Move these files, or all, to one state. Trials that were apart stay apart."""
        files = list(self.files)
        last = max((file.trial for file in files if file.state == state), default=0)
        numbers: dict[tuple[str, int], int] = {}
        for row in range(len(files)) if rows is None else rows:
            file = files[row]
            if file.state != checked_name(state):
                trial = numbers.setdefault((file.state, file.trial), last + len(numbers) + 1)
                files[row] = replace(file, state=state, trial=trial)
        return replace(self, files=tuple(files))

    def find_labels(self, name: str) -> list[str]:
        """The channels that a user means by this name; an array's name means all its columns."""
        labels = list(self.labels())
        found = [label for label in labels if label.casefold() == name.casefold()] or [
            label for label in labels if label.startswith((f"{name} ", f"{name},"))
        ]
        if not found:
            raise InputError(
                f"There is no channel “{name}”. The channels are {listed(labels, 12)}."
            )
        return found
