"""Reading many files at once."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from shm_gui.model.errors import InputError
from shm_gui.model.parallel import in_parallel
from shm_gui.model.progress import Progress, no_progress
from shm_gui.storage.readers import read_file
from shm_gui.storage.readers.recording import FeatureTable, Recording

Outcome = Recording | FeatureTable | InputError

# More than the cores of a small machine, since each thread often waits for the parser's own.
_THREADS = 4


def read_files(paths: Sequence[Path], progress: Progress = no_progress) -> Iterator[Outcome]:
    """Each file's content or error, in order. Only a few files are held at a time."""
    return in_parallel(_read, paths, _THREADS, progress)


def _read(path: Path, progress: Progress) -> Outcome:
    progress(0, f"Reading {path.name}")
    try:
        return read_file(path, progress)
    except InputError as error:
        return error
