"""The SQLite connection behind a campaign: opening, refusing, transactions and errors."""

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from shm_gui.model.errors import InputError
from shm_gui.storage.campaign_schema import APPLICATION_ID, FORMAT_VERSION, MIGRATIONS
from shm_gui.storage.files import replacing

# Another window or command may be in the middle of an import.
_BUSY_TIMEOUT_S = 20.0
_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full. What was saved before is intact; free some space",
    sqlite3.SQLITE_IOERR: "the disk failed or is full. What was saved before is intact",
    sqlite3.SQLITE_BUSY: "another program is writing to the campaign. Try again when it is done",
    sqlite3.SQLITE_READONLY: "the campaign is read-only. Use File ▸ Save a copy to change it",
    sqlite3.SQLITE_READONLY_DBMOVED: (
        "the file was moved or removed while open. File ▸ Save a copy rescues its contents"
    ),
    sqlite3.SQLITE_READONLY_ROLLBACK: (
        "a write was interrupted, and the file is read-only. Copy it, with the -journal file "
        "beside it, to a folder where you can write"
    ),
    sqlite3.SQLITE_CANTOPEN: "the file cannot be opened or its folder cannot be written",
}


class Database:
    """One connection that any thread may use, one at a time."""

    def __init__(self, path: Path | None, name: str, *, read_only: bool = False) -> None:
        """Connect to an existing file, or with no path to one that vanishes when closed."""
        self.path = path
        self.name = name
        protected = path is not None and not _writable(path)
        self.read_only = read_only or protected
        self._lock = threading.RLock()
        self._closed = False
        self.commit_count = 0
        """Of changes made here, even those kept only in memory. Reading it never waits."""
        # A file that is only being read is still opened for writing where that is allowed,
        # because only then can SQLite roll back the journal that a crash left.
        address = f"{path.resolve().as_uri()}?mode={'ro' if protected else 'rw'}" if path else ""
        with self._explained():
            self._connection = _connect(address)

    @classmethod
    def open(cls, path: Path, *, read_only: bool) -> "Database":
        version = _checked_version(path)
        database = cls(path, str(path), read_only=read_only)
        try:
            if database.read_only and version < FORMAT_VERSION:
                database._detach()
            database.prepare()
        except BaseException:
            database.close()
            raise
        return database

    @staticmethod
    def create(path: Path) -> None:
        with replacing(path) as draft, closing(Database(draft, str(path))) as database:
            database.prepare()

    def prepare(self) -> None:
        """Set the connection's options, and bring the file to the current format."""
        with self.reading() as connection:
            connection.executescript(
                "PRAGMA page_size = 16384; PRAGMA foreign_keys = ON; PRAGMA trusted_schema = OFF;"
                f"PRAGMA synchronous = {'FULL' if self.path else 'OFF'};"
            )
            (version,) = connection.execute("PRAGMA user_version").fetchone()
            for done, step in enumerate(MIGRATIONS[version:], version + 1):
                connection.executescript(
                    f"BEGIN; {step} PRAGMA application_id = {APPLICATION_ID};"
                    f"PRAGMA user_version = {done}; COMMIT;"
                )
            connection.execute(f"PRAGMA query_only = {int(self.read_only)}")

    def _detach(self) -> None:
        """Go on in a private copy, which can be migrated while the file stays as it is."""
        with self.reading() as original, closing(original):
            self._connection = _connect("")
            original.backup(self._connection)

    @contextmanager
    def reading(self) -> Iterator[sqlite3.Connection]:
        with self._lock, self._explained():
            if self._closed:
                raise InputError(f"{self.name}: the campaign has been closed.")
            yield self._connection

    @contextmanager
    def transaction(self, *, write: bool = True) -> Iterator[sqlite3.Connection]:
        """All or nothing. A transaction inside another is part of it."""
        with self.reading() as connection:
            if connection.in_transaction:
                yield connection
                return
            connection.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            try:
                yield connection
                connection.commit()
                self.commit_count += write
            except BaseException:
                connection.rollback()
                raise

    def close(self) -> None:
        with self._lock:
            self._closed = True
            self._connection.close()

    def corrupt(self, cause: object) -> InputError:
        return InputError(f"{self.name}: the campaign is corrupt ({cause}). Open a backup.")

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.ProgrammingError:
            raise
        except sqlite3.DatabaseError as error:
            code = getattr(error, "sqlite_errorcode", 0)
            cause = _CAUSES.get(code) or _CAUSES.get(code & 0xFF)
            raise (
                InputError(f"{self.name}: {cause}.") if cause else self.corrupt(error)
            ) from error


def _connect(address: str) -> sqlite3.Connection:
    return sqlite3.connect(
        address, _BUSY_TIMEOUT_S, isolation_level=None, check_same_thread=False, uri=True
    )


def _writable(path: Path) -> bool:
    # The mode counts even for an administrator, and the journal needs the folder.
    marked = bool(path.stat().st_mode & 0o222)
    return marked and os.access(path, os.W_OK) and os.access(path.parent, os.W_OK)


def _checked_version(path: Path) -> int:
    """Refuse a foreign or newer file before SQLite can change it."""
    try:
        with path.open("rb") as file:
            header = file.read(100)
    except OSError as error:
        raise InputError(f"{path}: cannot be opened: {error.strerror}.") from error
    version, application_id = (int.from_bytes(header[at : at + 4], "big") for at in (60, 68))
    if not header.startswith(b"SQLite format 3\0") or application_id != APPLICATION_ID:
        raise InputError(f"{path}: not a campaign file. Use Import for other data.")
    if version > FORMAT_VERSION:
        raise InputError(
            f"{path}: saved by a newer release (format {version}; this one reads up to "
            f"{FORMAT_VERSION}). Update shm-gui."
        )
    return version
