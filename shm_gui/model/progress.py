"""How long work reports its progress and learns that it was cancelled."""

from typing import Protocol


class Progress(Protocol):
    """Told the fraction done, from 0 to 1. Raises `Cancelled` to stop the work.

    Work calls it at least every 100 ms, so that Cancel feels immediate. A call is cheap.
    """

    def __call__(self, fraction: float, step: str = "", /) -> None: ...


def no_progress(fraction: float, step: str = "", /) -> None:
    """The default for callers that neither watch nor cancel."""


def part(progress: Progress, start: float, stop: float) -> Progress:
    """The progress of a step that spans `start` to `stop` of the whole."""

    def report(fraction: float, step: str = "", /) -> None:
        progress(start + fraction * (stop - start), step)

    return report
