"""Work on several items at once, where a library does most of it without the GIL."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeVar

from shm_gui.model.errors import Cancelled
from shm_gui.model.progress import Progress

T = TypeVar("T")
R = TypeVar("R")


def in_parallel(
    work: Callable[[T, Progress], R], items: Sequence[T], threads: int, progress: Progress
) -> Generator[R, None, None]:
    """Each item's result, in order. Only a few are held at a time, and closing stops the rest."""
    stopped = threading.Event()
    reports = [(0.0, "")] * len(items)

    def run(place: int) -> R:
        def report(fraction: float, step: str = "", /) -> None:
            if stopped.is_set():
                raise Cancelled
            reports[place] = fraction, step or reports[place][1]

        return work(items[place], report)

    ahead: deque[Future[R]] = deque()
    pool = ThreadPoolExecutor(threads, "parallel")
    try:
        for place in range(len(items)):
            while len(ahead) < min(threads + 1, len(items) - place):
                ahead.append(pool.submit(run, place + len(ahead)))
            done = False
            while not done:
                done = bool(wait([ahead[0]], 0.05).done)
                fraction, step = reports[place]
                progress((place + fraction) / len(items), step)
            yield ahead.popleft().result()
    finally:
        # A library may be deep in one long call, which Cancel need not wait for.
        stopped.set()
        pool.shutdown(wait=False, cancel_futures=True)
