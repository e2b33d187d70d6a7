"""Reading many files at once. Parsing releases the GIL, so threads share the work."""

import threading
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from pathlib import Path

from shm_gui.model.errors import Cancelled, InputError
from shm_gui.model.progress import Progress, no_progress
from shm_gui.storage.readers import read_file
from shm_gui.storage.readers.recording import FeatureTable, Recording

Outcome = Recording | FeatureTable | InputError

# More than the cores of a small machine, since each thread often waits for the parser's own.
_THREADS = 4


def read_files(paths: Sequence[Path], progress: Progress = no_progress) -> Iterator[Outcome]:
    """Each file's content or error, in order. Only a few files are held at a time."""
    stopped = threading.Event()
    fractions = [0.0] * len(paths)

    def read(place: int) -> Outcome:
        def note(fraction: float, step: str = "", /) -> None:
            if stopped.is_set():
                raise Cancelled
            fractions[place] = fraction

        try:
            return read_file(paths[place], note)
        except InputError as error:
            return error

    ahead: deque[Future[Outcome]] = deque()
    pool = ThreadPoolExecutor(_THREADS, "reader")
    try:
        for place, path in enumerate(paths):
            while len(ahead) < min(_THREADS + 1, len(paths) - place):
                ahead.append(pool.submit(read, place + len(ahead)))
            while True:
                progress((place + fractions[place]) / len(paths), f"Reading {path.name}")
                if wait([ahead[0]], 0.05).done:
                    break
            yield ahead.popleft().result()
    finally:
        # A library may be deep in one long call, which Cancel need not wait for.
        stopped.set()
        pool.shutdown(wait=False, cancel_futures=True)
