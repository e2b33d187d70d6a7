"""An immutable snapshot of everything in a campaign except its samples and results."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any, Generic, TypeVar, cast

import msgspec

from shm_gui.model.errors import InputError
from shm_gui.model.geometry import Setup
from shm_gui.model.layout import Kind, Layout

T = TypeVar("T")


class Known(StrEnum):
    """What the user knows of a state. It scores the methods and never steers them."""

    UNKNOWN = "unknown"
    HEALTHY = "healthy"
    DAMAGED = "damaged"


@dataclass(frozen=True)
class Trial:
    """A guided-wave trial, a vibration record, or one state's rows of a feature table."""

    id: int
    """Counts from 1 in order of acquisition and never changes; users see it as "trial 17"."""
    state: str
    layout: Layout
    whole: bool
    excluded: bool
    simulated: bool
    temperature_c: float | None
    recorded_at: str
    """ISO 8601, with its offset from UTC."""
    origin: str

    @property
    def usable(self) -> bool:
        return self.whole and not self.excluded


@dataclass(frozen=True)
class State:
    name: str
    known: Known
    trials: tuple[Trial, ...]

    @property
    def record_count(self) -> int:
        """Whole trials, where each row of a feature table counts as one."""
        return sum(
            trial.layout.sample_count if trial.layout.kind == Kind.FEATURES else 1
            for trial in self.trials
            if trial.whole
        )

    @property
    def simulated(self) -> bool:
        return any(trial.simulated for trial in self.trials)


@dataclass(frozen=True)
class Baseline:
    id: int
    name: str
    trial_ids: tuple[int, ...]
    retired: bool = False
    created_at: str = ""


@dataclass(frozen=True)
class ResultRecord:
    """What stands behind a saved result. A campaign keeps one for each kind and subject."""

    kind: str
    subject: str
    digest: str
    """Of everything that the result depends on; it tells whether the result is still current."""
    baseline: str
    settings: tuple[tuple[str, str], ...]
    """Label and value, as shown when the result was made."""
    simulated: bool
    software_version: str
    created_at: str


@dataclass(frozen=True)
class Details:
    """What the report says about the campaign."""

    structure: str = ""
    operator: str = ""
    notes: str = ""


@dataclass(frozen=True)
class Key(Generic[T]):
    """Names a value that is kept in the campaign as JSON, such as a workspace's settings."""

    name: str
    default: T
    type: Any = None
    """Needed only where it is not the class of the default."""


SETUP = Key("setup", Setup())
DETAILS = Key("details", Details())
KNOWN_STATES: Key[Mapping[str, Known]] = Key("known_states", {}, dict[str, Known])
ACTIVE_BASELINE: Key[int | None] = Key("active_baseline", None, int | None)


@dataclass(frozen=True)
class Contents:
    trials: tuple[Trial, ...] = ()
    baselines: tuple[Baseline, ...] = ()
    results: tuple[ResultRecord, ...] = ()
    values: Mapping[str, str] = field(default_factory=dict)

    def get(self, key: Key[T]) -> T:
        if key.name not in self.values:
            return key.default
        try:
            kind = key.type or type(key.default)
            return cast(T, msgspec.json.decode(self.values[key.name], type=kind))
        except msgspec.DecodeError as error:
            raise InputError(f"The campaign's “{key.name}” entry is corrupt: {error}") from error

    @cached_property
    def setup(self) -> Setup:
        return self.get(SETUP)

    @cached_property
    def states(self) -> dict[str, State]:
        """By name, in order of first acquisition."""
        known = self.get(KNOWN_STATES)
        return {
            name: State(name, known.get(name, Known.UNKNOWN), trials)
            for name, trials in by_state(self.trials).items()
        }

    @cached_property
    def trial_by_id(self) -> dict[int, Trial]:
        return {trial.id: trial for trial in self.trials}

    @cached_property
    def active_baseline(self) -> Baseline | None:
        active = self.get(ACTIVE_BASELINE)
        return next((each for each in self.baselines if each.id == active), None)

    @cached_property
    def simulated(self) -> bool:
        return any(trial.simulated for trial in self.trials)

    def state(self, name: str) -> State:
        if name not in self.states:
            names = list(self.states)
            listed = ", ".join(names[:12]) + (", …" if len(names) > 12 else "")
            raise InputError(f"There is no state “{name}”. The states are: {listed or 'none'}.")
        return self.states[name]

    def usable(self, kind: Kind) -> tuple[Trial, ...]:
        """The whole trials of this kind that the user has not excluded."""
        return tuple(each for each in self.trials if each.usable and each.layout.kind == kind)

    def baseline_trials(self, baseline: Baseline) -> tuple[Trial, ...]:
        """The baseline's usable trials, in order of acquisition."""
        members = set(baseline.trial_ids)
        return tuple(each for each in self.trials if each.id in members and each.usable)


def by_state(trials: Iterable[Trial]) -> dict[str, tuple[Trial, ...]]:
    groups: dict[str, list[Trial]] = {}
    for trial in trials:
        groups.setdefault(trial.state, []).append(trial)
    return {name: tuple(group) for name, group in groups.items()}
