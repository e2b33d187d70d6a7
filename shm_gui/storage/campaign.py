"""A campaign file. Every method may be called from any thread, and may wait for the disk."""

import json
import sqlite3
import zlib
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Self, TypeVar

import msgspec

from shm_gui.model.arrays import FloatArray
from shm_gui.model.contents import Baseline, Contents, Key, ResultRecord, Trial
from shm_gui.model.errors import InputError
from shm_gui.model.layout import Layout, Role
from shm_gui.model.progress import Progress, no_progress
from shm_gui.model.wording import now
from shm_gui.storage import campaign_revisions as revisions
from shm_gui.storage import campaign_samples as samples
from shm_gui.storage import codec
from shm_gui.storage.campaign_database import Database
from shm_gui.storage.campaign_revisions import Revision
from shm_gui.storage.campaign_samples import Shot

__all__ = ["SUFFIX", "Campaign", "Revision", "Shot", "checked_name"]

T = TypeVar("T")
SUFFIX = ".shm"
LONGEST_NAME = 200


def checked_name(name: str) -> str:
    """A state's or baseline's name, which must fit on one line."""
    if not name.strip():
        raise InputError("A name cannot be empty.")
    if len(name) > LONGEST_NAME or any(ord(letter) < 32 for letter in name):
        raise InputError(f"A name is one line of at most {LONGEST_NAME} letters: {name[:40]!r}.")
    return name


class Campaign:
    def __init__(self, database: Database) -> None:
        self.database = database
        self.path = database.path
        self.read_only = database.read_only
        # A reviewer of a read-only file may still try other settings; they last until it closes.
        self._unsaved_values: dict[str, str] = {}
        self._unsaved_results: dict[tuple[str, str], tuple[str, int, bytes]] = {}

    @classmethod
    def open(cls, path: Path, *, read_only: bool = False, create: bool = False) -> Self:
        """Open without reading samples. A file that cannot be written opens read-only."""
        if create and not path.exists():
            Database.create(path)
        return cls(Database.open(path, read_only=read_only))

    @classmethod
    def temporary(cls, name: str = "Unsaved data") -> Self:
        """A campaign that spills to disk when large and vanishes when closed."""
        database = Database(None, name)
        database.prepare()
        return cls(database)

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def transaction(self) -> AbstractContextManager[object]:
        """Make several changes happen whole or not at all. Other threads wait meanwhile."""
        return self.database.transaction()

    def contents(self) -> Contents:
        try:
            with self.database.transaction(write=False) as connection:
                contents = _read_contents(connection)
            return replace(contents, values={**contents.values, **self._unsaved_values})
        except (msgspec.DecodeError, KeyError, TypeError) as error:
            raise self.database.corrupt(error) from error

    def outside_changes(self) -> int:
        """A number that changes whenever another window or command writes to the file."""
        with self.database.reading() as connection:
            return int(connection.execute("PRAGMA data_version").fetchone()[0])

    # Samples

    def add_trial(
        self,
        state: str,
        layout: Layout,
        shots: Sequence[Shot],
        *,
        simulated: bool = False,
        progress: Progress = no_progress,
    ) -> int:
        """Start a trial with its first shots, or with all of them, and return its id."""
        with self.database.transaction() as connection:
            trial_id = connection.execute(
                "INSERT INTO trial (state, layout_id, simulated, recorded_at, origin)"
                " VALUES (?, ?, ?, ?, ?)",
                (
                    *(checked_name(state), _layout_id(connection, layout), simulated),
                    *(shots[0].recorded_at, shots[0].origin),
                ),
            ).lastrowid
            assert trial_id is not None
            samples.write_shots(connection, trial_id, layout, shots, progress)
        return trial_id

    def add_shot(self, trial_id: int, shot: Shot) -> bool:
        """Add to an unfinished trial, in any order, and say whether it is now whole."""
        with self.database.transaction() as connection:
            (text,) = connection.execute(
                "SELECT json FROM trial JOIN layout ON layout.id = layout_id WHERE trial.id = ?",
                (trial_id,),
            ).fetchone()
            layout = _layout(text)
            return samples.write_shots(connection, trial_id, layout, [shot], no_progress)

    def stored_channels(self, trial_id: int) -> set[tuple[int, int]]:
        """The (phase, channel) pairs that an unfinished trial already has."""
        with self.database.reading() as connection:
            return samples.stored_channels(connection, trial_id)

    def read(
        self,
        trials: Sequence[Trial],
        phase: int = 0,
        *,
        role: Role | None = Role.SENSOR,
        span: range | None = None,
        progress: Progress = no_progress,
    ) -> FloatArray:
        """One phase of whole trials of one layout, as (trial, channel, sample).

        No role means every channel; no span means every sample. The array is the caller's own.
        """
        layout = trials[0].layout
        every = range(len(layout.phases[phase].channels))
        channels = every if role is None else layout.phases[phase].indices(role)
        span = range(layout.sample_count) if span is None else span
        return samples.read_samples(self.database, trials, phase, channels, span, progress)

    def sample_type(self, trials: Iterable[Trial]) -> str:
        """The NumPy type that holds all these trials' samples without loss."""
        with self.database.reading() as connection:
            rows = connection.execute("SELECT trial_id FROM shot WHERE sample_type = '<f8'")
            double = {trial_id for (trial_id,) in rows}
        return "<f8" if any(trial.id in double for trial in trials) else "<f4"

    def state_of_source(self, digest: str) -> str | None:
        """The state that holds the file with this digest, if it was imported before."""
        with self.database.reading() as connection:
            row = connection.execute(
                "SELECT state FROM shot JOIN trial ON trial.id = trial_id"
                " WHERE source_digest = ? AND NOT deleted",
                (digest,),
            ).fetchone()
        return str(row[0]) if row else None

    # Changes that can be undone

    def revise(self, change: Callable[["Campaign"], T]) -> tuple[T, Revision]:
        """Make a change in one transaction, and note how to undo it."""
        with self.database.transaction() as connection:
            before = revisions.editable_rows(connection)
            outcome = change(self)
            return outcome, revisions.compare(before, revisions.editable_rows(connection))

    def restore(self, revision: Revision, *, undo: bool) -> None:
        with self.database.transaction() as connection:
            revisions.assign(connection, revision.undo if undo else revision.redo)

    def put(self, key: Key[T], value: T) -> None:
        if self.read_only:
            self._unsaved_values[key.name] = codec.to_json(value)
            self.database.commit_count += 1
            return
        with self.database.transaction() as connection:
            connection.execute(
                "INSERT INTO value (name, json) VALUES (?, ?)"
                " ON CONFLICT (name) DO UPDATE SET json = excluded.json, deleted = 0",
                (key.name, codec.to_json(value)),
            )

    def relabel(self, trial_ids: Iterable[int], state: str) -> None:
        self._assign("trial", "state", checked_name(state), trial_ids)

    def exclude(self, trial_ids: Iterable[int], excluded: bool = True) -> None:
        self._assign("trial", "excluded", excluded, trial_ids)

    def delete_trials(self, trial_ids: Iterable[int]) -> None:
        self._assign("trial", "deleted", True, trial_ids)

    def describe_trials(self, trial_ids: Iterable[int], layout: Layout) -> None:
        """Correct the wiring or time base of trials. The layout must keep their shape."""
        with self.database.transaction() as connection:
            self._assign("trial", "layout_id", _layout_id(connection, layout), trial_ids)

    def add_baseline(self, name: str, trial_ids: Iterable[int]) -> int:
        with self.database.transaction() as connection:
            baseline_id = connection.execute(
                "INSERT INTO baseline (name, trial_ids, created_at) VALUES (?, ?, ?)",
                (checked_name(name), json.dumps(sorted(trial_ids)), now()),
            ).lastrowid
        assert baseline_id is not None
        return baseline_id

    def rename_baseline(self, baseline_id: int, name: str) -> None:
        self._assign("baseline", "name", checked_name(name), [baseline_id])

    def retire_baseline(self, baseline_id: int, retired: bool) -> None:
        self._assign("baseline", "retired", retired, [baseline_id])

    def _assign(self, table: str, column: str, value: object, row_ids: Iterable[int]) -> None:
        with self.database.transaction() as connection:
            revisions.assign(connection, tuple((table, column, value, row) for row in row_ids))

    # Results

    def save_result(self, record: ResultRecord, result: object) -> None:
        """Keep a result, in place of any earlier one of its kind and subject."""
        payload = codec.encode(result)
        key, row = (
            (record.kind, record.subject),
            (codec.to_json(record), zlib.crc32(payload), payload),
        )
        if self.read_only:
            self._unsaved_results[key] = row
            return
        with self.database.transaction() as connection:
            connection.execute("REPLACE INTO result VALUES (NULL, ?, ?, ?, ?, ?)", (*key, *row))

    def load_result(self, kind: str, subject: str, of: type[T]) -> tuple[ResultRecord, T] | None:
        with self.database.reading() as connection:
            row = connection.execute(
                "SELECT record, checksum, payload FROM result WHERE kind = ? AND subject = ?",
                (kind, subject),
            ).fetchone()
        row = self._unsaved_results.get((kind, subject), row)
        if row is None:
            return None
        record, checksum, payload = row
        if zlib.crc32(payload) != checksum:
            raise self.database.corrupt(f"the saved result “{subject}” fails its checksum")
        try:
            return msgspec.json.decode(record, type=ResultRecord), codec.decode(payload, of)
        except (msgspec.DecodeError, TypeError) as error:
            raise self.database.corrupt(f"the saved result “{subject}”: {error}") from error


@lru_cache(maxsize=4096)
def _layout(text: str) -> Layout:
    """One object for each layout, so that two snapshots of many trials compare quickly."""
    return msgspec.json.decode(text, type=Layout)


def _layout_id(connection: sqlite3.Connection, layout: Layout) -> int:
    text = codec.to_json(layout)
    connection.execute("INSERT OR IGNORE INTO layout (json) VALUES (?)", (text,))
    return int(connection.execute("SELECT id FROM layout WHERE json = ?", (text,)).fetchone()[0])


def _read_contents(connection: sqlite3.Connection) -> Contents:
    layouts = {
        layout_id: _layout(text)
        for layout_id, text in connection.execute("SELECT id, json FROM layout")
    }
    trials = tuple(
        Trial(trial_id, state, layouts[layout], bool(whole), bool(excluded), bool(simulated), *rest)
        for trial_id, state, layout, whole, excluded, simulated, *rest in connection.execute(
            "SELECT id, state, layout_id, whole, excluded, simulated, temperature_c, recorded_at,"
            " origin FROM trial WHERE NOT deleted ORDER BY id"
        )
    )
    baselines = tuple(
        Baseline(baseline_id, name, msgspec.json.decode(ids, type=tuple[int, ...]), bool(off), at)
        for baseline_id, name, ids, off, at in connection.execute(
            "SELECT id, name, trial_ids, retired, created_at FROM baseline"
            " WHERE NOT deleted ORDER BY id"
        )
    )
    results = tuple(
        msgspec.json.decode(record, type=ResultRecord)
        for (record,) in connection.execute("SELECT record FROM result ORDER BY kind, subject")
    )
    values = dict(connection.execute("SELECT name, json FROM value WHERE NOT deleted"))
    return Contents(trials, baselines, results, values)
