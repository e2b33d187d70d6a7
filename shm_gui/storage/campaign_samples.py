"""Shots and their checksummed samples."""

import json
import sqlite3
import statistics
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from shm_gui.model.arrays import FloatArray
from shm_gui.model.contents import Trial
from shm_gui.model.layout import Layout
from shm_gui.model.progress import Progress
from shm_gui.model.wording import now
from shm_gui.storage.campaign_database import Database

# A long record is stored in pieces, so that a part of it can be read and no value nears
# SQLite's limit of 1 GB.
_VALUES_PER_BLOCK = 1 << 20


@dataclass(frozen=True, eq=False)
class Shot:
    """Some channels of one phase of one trial."""

    phase: int
    samples: FloatArray
    """(channel, sample). Single precision is kept as such; anything else becomes double."""
    origin: str
    """The file or the instrument that it came from."""
    channels: Sequence[int] | None = None
    """Indices into the phase's channels; None means all of them."""
    temperature_c: float | None = None
    recorded_at: str = field(default_factory=now)
    source_digest: str | None = None
    """Of the imported file, so that a second import of it is noticed."""


def stored_channels(connection: sqlite3.Connection, trial_id: int) -> set[tuple[int, int]]:
    rows = connection.execute("SELECT phase, channels FROM shot WHERE trial_id = ?", (trial_id,))
    return {(phase, channel) for phase, channels in rows for channel in json.loads(channels)}


def write_shots(
    connection: sqlite3.Connection,
    trial_id: int,
    layout: Layout,
    shots: Sequence[Shot],
    progress: Progress,
) -> bool:
    """Add shots inside the caller's transaction, and say whether the trial is now whole."""
    missing = {
        (number, channel)
        for number, phase in enumerate(layout.phases)
        for channel in range(len(phase.channels))
    } - stored_channels(connection, trial_id)
    for done, shot in enumerate(shots):
        every = range(len(layout.phases[shot.phase].channels))
        channels = [int(each) for each in (every if shot.channels is None else shot.channels)]
        slots = {(shot.phase, channel) for channel in channels}
        if len(slots) < len(channels) or not slots <= missing:
            raise ValueError(f"trial {trial_id} has no free place for channels {sorted(slots)}")
        if shot.samples.shape != (len(channels), layout.sample_count):
            raise ValueError(f"a shot of shape {shot.samples.shape} does not fit its layout")
        missing -= slots
        sample_type = "<f4" if np.can_cast(shot.samples.dtype, np.float32) else "<f8"
        shot_id = connection.execute(
            "INSERT INTO shot VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)",
            (
                *(trial_id, shot.phase, json.dumps(channels), sample_type, shot.temperature_c),
                *(shot.recorded_at, shot.origin, shot.source_digest),
            ),
        ).lastrowid
        step = max(1, _VALUES_PER_BLOCK // len(channels))
        for first in range(0, layout.sample_count, step):
            progress((done + first / layout.sample_count) / len(shots))
            block = np.ascontiguousarray(shot.samples[:, first : first + step], sample_type)
            connection.execute(
                "INSERT INTO waveform VALUES (NULL, ?, ?, ?, ?, ?)",
                (shot_id, first, first + block.shape[1], zlib.crc32(block.data), block.data),
            )
    temperatures = [
        value
        for (value,) in connection.execute(
            "SELECT temperature_c FROM shot WHERE trial_id = ? AND temperature_c NOT NULL",
            (trial_id,),
        )
    ]
    connection.execute(
        "UPDATE trial SET whole = ?, temperature_c = ? WHERE id = ?",
        (not missing, statistics.median(temperatures) if temperatures else None, trial_id),
    )
    return not missing


def read_samples(
    database: Database,
    trials: Sequence[Trial],
    phase: int,
    channels: Sequence[int],
    span: range,
    progress: Progress,
) -> FloatArray:
    """(trial, channel, sample), each block checked against its checksum."""
    signals: FloatArray = np.empty((len(trials), len(channels), len(span)), np.float32)
    row_of_channel = {channel: row for row, channel in enumerate(channels)}
    for index, trial in enumerate(trials):
        with database.reading() as connection:
            blocks = connection.execute(
                "SELECT waveform.id, channels, sample_type, first_sample, end_sample"
                " FROM shot JOIN waveform ON shot_id = shot.id"
                " WHERE trial_id = ? AND phase = ? AND end_sample > ? AND first_sample < ?",
                (trial.id, phase, span.start, span.stop),
            ).fetchall()
        filled = 0
        for block_id, stored, sample_type, first, end in blocks:
            progress((index + filled / max(1, signals[0].size)) / len(trials))
            with database.reading() as connection:
                checksum, data = connection.execute(
                    "SELECT checksum, samples FROM waveform WHERE id = ?", (block_id,)
                ).fetchone()
            try:
                if zlib.crc32(data) != checksum:
                    raise ValueError("checksum")
                stored_order = json.loads(stored)
                block = np.frombuffer(data, sample_type).reshape(len(stored_order), end - first)
            except (ValueError, TypeError) as error:
                raise database.corrupt(f"trial {trial.id} fails its checksum") from error
            if block.itemsize > signals.itemsize:
                narrow, signals = signals, np.empty(signals.shape, np.float64)
                # Copying bytes that are not yet filled in can meet a signalling NaN.
                with np.errstate(invalid="ignore"):
                    signals[: index + 1] = narrow[: index + 1]
            start, stop = max(first, span.start), min(end, span.stop)
            for values, channel in zip(block, stored_order, strict=True):
                if channel in row_of_channel:
                    target = signals[index, row_of_channel[channel]]
                    target[start - span.start : stop - span.start] = values[
                        start - first : stop - first
                    ]
                    filled += stop - start
        if filled != signals[index].size:
            raise database.corrupt(f"samples of trial {trial.id} are missing")
    return signals
