"""Saying which transducer each phase and channel is, which oscilloscope files do not record."""

import re
from collections.abc import Sequence
from dataclasses import replace

from shm_gui.model.contents import Contents, Trial
from shm_gui.model.errors import InputError
from shm_gui.model.geometry import transducer_name
from shm_gui.model.layout import Channel, Kind, Layout, Phase, Role
from shm_gui.storage.campaign import Campaign

Wiring = tuple[Phase, ...]
Connection = int | Role | None
"""A transducer's index, `Role.DRIVE` for the generator's own output, or None if unknown."""


def trials_by_wiring(contents: Contents) -> dict[Wiring, list[Trial]]:
    """The guided-wave trials in groups that are described alike, and so are edited together."""
    by_layout: dict[int, list[Trial]] = {}
    # Trials share their layout objects, and hashing a layout for each of them would be slow.
    for trial in contents.trials:
        if trial.layout.kind == Kind.GUIDED:
            by_layout.setdefault(id(trial.layout), []).append(trial)
    groups: dict[Wiring, list[Trial]] = {}
    for trials in by_layout.values():
        groups.setdefault(trials[0].layout.phases, []).extend(trials)
    return groups


def connection_of(channel: Channel) -> Connection:
    return Role.DRIVE if channel.role == Role.DRIVE else channel.transducer


def connection_name(connection: Connection) -> str:
    if connection is None:
        return "Unknown"
    return "Drive" if isinstance(connection, Role) else transducer_name(connection)


def recorded_name(channel: Channel) -> str:
    """The channel's name in its file, or nothing if it was only ever named for a transducer."""
    named = re.fullmatch(r"PZT\d+(?: \((.*)\))?", channel.name)
    return (named[1] or "") if named else channel.name


def with_actuator(wiring: Wiring, phase: int, actuator: int | None) -> Wiring:
    return _with_phase(wiring, phase, replace(wiring[phase], actuator=actuator))


def with_connection(wiring: Wiring, phase: int, index: int, connection: Connection) -> Wiring:
    channels = list(wiring[phase].channels)
    name = recorded_name(channels[index])
    if isinstance(connection, int):
        name = transducer_name(connection) + (f" ({name})" if name else "")
    channels[index] = replace(
        channels[index],
        name=name or f"Channel {index + 1}",
        role=Role.DRIVE if connection is Role.DRIVE else Role.SENSOR,
        transducer=connection if isinstance(connection, int) else None,
    )
    changed = replace(wiring[phase], channels=tuple(channels))
    if not changed.sensors:
        raise InputError(f"Phase {phase + 1} needs at least one channel that is a sensor.")
    return _with_phase(wiring, phase, changed)


def wired_in_turn(wiring: Wiring, transducer_count: int) -> Wiring:
    """The usual wiring: phase n is driven by PZTn, and the others are its sensors, in order.

    A phase with a sensor for every transducer is taken to have recorded the actuator too.
    """
    for number, phase in enumerate(wiring):
        wiring = with_actuator(wiring, number, number)
        sensors = phase.indices(Role.SENSOR)
        if len(sensors) == transducer_count:
            others: list[Connection] = list(range(transducer_count))
        else:
            others = [each for each in range(len(sensors) + 1) if each != number]
        for index, connection in zip(sensors, others, strict=False):
            wiring = with_connection(wiring, number, index, connection)
    return wiring


def rewire(campaign: Campaign, trials: Sequence[Trial], wiring: Wiring) -> None:
    """Describe these trials by a new wiring. Their samples and time bases stay as they are."""
    by_layout: dict[Layout, list[int]] = {}
    for trial in trials:
        by_layout.setdefault(trial.layout, []).append(trial.id)
    for layout, trial_ids in by_layout.items():
        campaign.describe_trials(trial_ids, replace(layout, phases=wiring))


def _with_phase(wiring: Wiring, number: int, phase: Phase) -> Wiring:
    return (*wiring[:number], phase, *wiring[number + 1 :])
