"""Two jobs at a time. On small matrices, BLAS gains far less from a second core than that."""

from collections.abc import Callable, Generator, Sequence
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

from shm_gui.model.parallel import in_parallel
from shm_gui.model.progress import Progress, no_progress, part

T = TypeVar("T")
R = TypeVar("R")


def in_pairs(
    work: Callable[[T, Progress], R],
    items: Sequence[T],
    progress: Progress = no_progress,
    *,
    paired: bool = True,
) -> Generator[R, None, None]:
    """Each item's result, in order. Each of the two jobs has half of the BLAS threads."""
    if len(items) == 1 or not paired:
        for done, item in enumerate(items):
            yield work(item, part(progress, done / len(items), (done + 1) / len(items)))
        return
    before = _threads()
    _blas().limit(limits=max(before // 2, 1))
    try:
        yield from in_parallel(work, items, 2, progress)
    finally:
        # An analysis that overlapped this one may already have restored more.
        _blas().limit(limits=max(before, _threads()))


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


def _threads() -> int:
    return int(min((each["num_threads"] for each in _blas().info()), default=1))
