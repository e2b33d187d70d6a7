"""Saying which transducer each phase and channel is, which oscilloscope files do not record."""

import itertools
import re
from collections.abc import Callable, Container, Mapping
from dataclasses import replace

from shm_gui.model.contents import Contents, Trial
from shm_gui.model.errors import InputError
from shm_gui.model.geometry import transducer_name
from shm_gui.model.layout import Channel, Kind, Layout, Phase, Role
from shm_gui.model.presentation import Column, Table, Tone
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


def with_actuator(wiring: Wiring, phases: Container[int], actuator: int | None) -> Wiring:
    return tuple(
        replace(phase, actuator=actuator) if number in phases else phase
        for number, phase in enumerate(wiring)
    )


def with_connection(
    wiring: Wiring, rows: Container[tuple[int, int]], connection: Connection
) -> Wiring:
    """`rows` are the (phase, channel) pairs that recorded `connection`."""
    phases = []
    for number, phase in enumerate(wiring):
        chosen = [index for index in range(len(phase.channels)) if (number, index) in rows]
        phases.append(_connected(phase, dict.fromkeys(chosen, connection)))
        if not phases[-1].sensors:
            raise InputError(f"Phase {number + 1} needs at least one channel that is a sensor.")
    return tuple(phases)


def wired_in_turn(wiring: Wiring, transducer_count: int) -> Wiring:
    """The usual wiring: phase n is driven by PZTn, and the others are its sensors, in order.

    A phase with a sensor for every transducer is taken to have recorded the actuator too.
    """
    phases = []
    for number, phase in enumerate(wiring):
        sensors = phase.indices(Role.SENSOR)
        everyone = len(sensors) == transducer_count
        receivers = (each for each in itertools.count() if everyone or each != number)
        connections = dict(zip(sensors, receivers, strict=False))
        phases.append(_connected(replace(phase, actuator=number), connections))
    return tuple(phases)


def _connected(phase: Phase, connections: Mapping[int, Connection]) -> Phase:
    channels = list(phase.channels)
    for index, connection in connections.items():
        name = recorded_name(channels[index])
        if isinstance(connection, int):
            name = transducer_name(connection) + (f" ({name})" if name else "")
        channels[index] = replace(
            channels[index],
            name=name or f"Channel {index + 1}",
            role=Role.DRIVE if connection is Role.DRIVE else Role.SENSOR,
            transducer=connection if isinstance(connection, int) else None,
        )
    return replace(phase, channels=tuple(channels))


def rewire(
    campaign: Campaign, trial_ids: Container[int], change: Callable[[Wiring], Wiring]
) -> None:
    """Change how these trials are described. Their samples and time bases stay as they are."""
    by_layout: dict[Layout, list[int]] = {}
    for trial in campaign.contents().trials:
        if trial.id in trial_ids:
            by_layout.setdefault(trial.layout, []).append(trial.id)
    for layout, alike in by_layout.items():
        campaign.describe_trials(alike, replace(layout, phases=change(layout.phases)))


def wiring_rows(wiring: Wiring) -> list[tuple[int, int]]:
    """The phase and channel of each row of `wiring_table`."""
    return [(at, index) for at, phase in enumerate(wiring) for index in range(len(phase.channels))]


def wiring_table(wiring: Wiring) -> Table:
    columns = (
        Column("Phase"),
        Column("Driven by", tip="The transducer that sent the burst in this phase."),
        Column("Channel", tip="Its place among the phase's channels, and its name in the file."),
        Column("Recorded", tip="The transducer that this channel listened to, or the drive."),
    )
    rows, tones = [], []
    for phase, index in wiring_rows(wiring):
        channel = wiring[phase].channels[index]
        actuator, connection = wiring[phase].actuator, connection_of(channel)
        name = ": ".join(filter(None, [str(index + 1), recorded_name(channel)]))
        rows.append((phase + 1, connection_name(actuator), name, connection_name(connection)))
        tones.append(Tone.DOUBT if None in (actuator, connection) else Tone.PLAIN)
    return Table("Wiring", columns, tuple(rows), tuple(tones))


def transducers_needed(wiring: Wiring) -> int:
    """How many transducers the wiring names, or would name if it were the usual one."""
    named = [phase.actuator for phase in wiring]
    named += [sensor.transducer for phase in wiring for sensor in phase.sensors]
    if None in named:
        named += [len(wiring) - 1, *(len(phase.sensors) for phase in wiring)]
    return 1 + max(index for index in named if index is not None)
