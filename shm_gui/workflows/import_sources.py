"""The first step of an import: finding the files and learning what each holds."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatch
from pathlib import Path

from shm_gui.model.errors import InputError
from shm_gui.model.geometry import Setup
from shm_gui.model.progress import Progress, no_progress
from shm_gui.model.wording import counted, listed, natural_key
from shm_gui.storage.exchange import is_exchange
from shm_gui.storage.readers import READERS, read_file
from shm_gui.storage.readers.batch import Outcome, read_files
from shm_gui.storage.readers.recording import FeatureTable, NoTable, Recording, Trace
from shm_gui.workflows.exchange import file_digest

MOST_FILES = 100_000
_MOST_BYTES_KEPT = 256 << 20


@dataclass(frozen=True)
class Signal:
    """A trace without its samples."""

    name: str
    unit: str
    sample_count: int
    interval_s: float | None
    start_time_s: float
    doubt: str
    blank_ends: tuple[int, int]
    actuator: int | None
    receiver: int | None


@dataclass(frozen=True, eq=False)
class Source:
    """One file: a recording if it has segments; else features, an exchange file or an error."""

    path: Path
    digest: str = ""
    error: str = ""
    exchange: bool = False
    segments: Sequence[Sequence[Signal]] = ()
    setup: Setup = field(default_factory=Setup)
    content: Recording | FeatureTable | None = None
    """Kept while memory allows, so that an ordinary import reads each file once."""

    @property
    def signals(self) -> Sequence[Signal]:
        return self.segments[0] if self.segments else ()

    def recording(self, progress: Progress = no_progress) -> Recording:
        content = self.content or read_file(self.path, progress)
        if not isinstance(content, Recording) or not (
            self.content or file_digest(self.path) == self.digest
        ):
            raise InputError(f"{self.path}: changed during the import. Start the import again.")
        return content


@dataclass(frozen=True, eq=False)
class Survey:
    sources: tuple[Source, ...]
    root: Path
    """The folder that holds everything given."""
    root_given: bool
    """Whether the user chose that folder, rather than things inside it."""
    notes: tuple[str, ...]


def only_exchange_files(paths: Sequence[Path]) -> bool:
    """These describe themselves, so there is nothing to ask the user."""
    return all(map(is_exchange, paths))


def survey(paths: Sequence[Path], match: str = "*", progress: Progress = no_progress) -> Survey:
    """Read these files, and the files in these folders whose names fit `match`."""
    files: dict[Path, None] = {}
    skipped: list[Path] = []
    for path in paths:
        for file in _files_in(path, progress) if path.is_dir() else [path]:
            if file == path or (file.suffix.lower() in READERS and fnmatch(file.name, match)):
                files[file] = None
            else:
                skipped.append(file)
            if len(files) + len(skipped) > MOST_FILES:
                raise InputError(f"{path}: holds more than {MOST_FILES:,} files; choose fewer.")
    exchanges = set(filter(is_exchange, files))
    outcomes = read_files([file for file in files if file not in exchanges], progress)
    sources: list[Source] = []
    room = _MOST_BYTES_KEPT
    for file in files:
        outcome = None if file in exchanges else next(outcomes)
        if isinstance(outcome, NoTable) and file not in paths and file.suffix.lower() == ".txt":
            skipped.append(file)
            continue
        source = _source(file, outcome, lambda *_: progress(len(sources) / len(files)))
        room -= 8 * sum(signal.sample_count for each in source.segments for signal in each)
        keep = room >= 0 or not source.segments or not sources
        sources.append(source if keep else replace(source, content=None))
    if not sources:
        raise InputError(f"{listed(paths)}: no file here is of a kind that can be imported.")
    folders = [_absolute(path if path.is_dir() else path.parent) for path in paths]
    note = f"Passed over {counted(len(skipped), 'file')}: {listed((f.name for f in skipped), 4)}."
    return Survey(
        tuple(sources),
        Path(os.path.commonpath(folders)) if len({f.anchor for f in folders}) == 1 else Path(),
        len(paths) == 1 and paths[0].is_dir(),
        (note,) if skipped else (),
    )


def parts_below(root: Path, path: Path) -> tuple[str, ...]:
    """The folders from `root` down to a file, then its name."""
    return _absolute(path).parts[max(1, len(root.parts)) :]


def _absolute(path: Path) -> Path:
    # Links are not followed, because the names that the user sees are the ones that matter.
    return Path(os.path.normpath(path.absolute()))


def _files_in(folder: Path, progress: Progress) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"{error.filename}: cannot be read: {error.strerror}.")

    hidden = (".", "~$", "__MACOSX")
    visited = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        progress(0, "Looking for files")
        if (real := os.path.realpath(parent)) in visited:
            folders[:] = names[:] = []
        visited.add(real)
        folders[:] = sorted((f for f in folders if not f.startswith(hidden)), key=natural_key)
        for name in sorted(names, key=lambda name: natural_key(Path(name).stem)):
            if not name.startswith(hidden):
                yield Path(parent, name)


def _source(path: Path, outcome: Outcome | None, progress: Progress) -> Source:
    if isinstance(outcome, InputError):
        return Source(path, error=str(outcome))
    digest = file_digest(path, progress)
    if not isinstance(outcome, Recording):
        return Source(path, digest, exchange=outcome is None, content=outcome)
    segments = [[_signal(trace) for trace in segment] for segment in outcome.segments]
    return Source(path, digest, segments=segments, setup=outcome.setup, content=outcome)


def _signal(trace: Trace) -> Signal:
    return Signal(
        *(trace.name, trace.unit, len(trace.values), trace.interval_s, trace.start_time_s),
        *(trace.doubt, trace.blank_ends, trace.actuator, trace.receiver),
    )
