"""From named columns of numbers to traces: which column is time, and whether it is even."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from shm_gui.model.arrays import FloatArray
from shm_gui.model.errors import InputError
from shm_gui.storage.readers.recording import Trace, check_axis
from shm_gui.storage.readers.units import resolve

_TIME_NAME = re.compile(
    r"(?i)(.*[./])?(t|x.?value|x.?axis|seconds?|secs?|zeit|temps|tiempo|tempo|tijd|czas|время|时间|時間"
    r"|((relative|elapsed|sample).?)?time(.?(stamps?|vector|axis|base)|s|\s?\d+)?)"
)
_BLOCKS = 16


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    unit: str
    values: FloatArray
    interval_s: float | None = None
    start_time_s: float | None = None
    """Both as the file's header states them."""
    leading: bool = False
    """First of its block, where a time column or a counter may stand without a name."""
    blank_ends: tuple[int, int] = (0, 0)


@dataclass(frozen=True)
class _Clock:
    place: int
    length: int
    start: float
    step: float
    rounding: float
    """How far the printed times lie from an even scale."""
    doubt: str
    counts_samples: bool


def to_traces(
    columns: Sequence[Column], place_of_row: Callable[[int], str] = lambda row: f"sample {row + 1}"
) -> list[Trace]:
    """The channels among these columns, each timed by the nearest time column on its left."""
    clocks = [
        _clock(place, column, place_of_row)
        for place, column in enumerate(columns)
        if len(columns) > 1 and _is_clock(column)
    ]
    places = {clock.place for clock in clocks}
    traces: dict[str, Trace] = {}
    for place, column in enumerate(columns):
        if place in places:
            continue
        clock = min(
            (clock for clock in clocks if clock.length == len(column.values)),
            key=lambda clock: (clock.counts_samples, clock.place > place, abs(place - clock.place)),
            default=None,
        )
        name = column.name or f"Channel {len(traces) + 1}"
        while name in traces:
            name = f"{name} ({len(traces) + 1})"
        unit, factor = resolve(column.unit)
        traces[name] = Trace(
            name,
            unit,
            column.values if factor == 1 else column.values * factor,
            *_time_base(column, clock),
            doubt=clock.doubt if clock else "",
            blank_ends=column.blank_ends,
        )
    return list(traces.values())


def _time_base(column: Column, clock: _Clock | None) -> tuple[float | None, float]:
    stated, start = column.interval_s, column.start_time_s
    if clock is None:
        return stated, start or 0.0
    if clock.counts_samples:
        return stated, 0.0 if start is None else start + clock.start * (stated or 0.0)
    if clock.doubt or clock.length == 1:
        return stated, clock.start
    # Both the header and the column are rounded. The header is the better if it fits the column.
    if stated and abs(stated - clock.step) * (clock.length - 1) <= 2 * clock.rounding:
        return stated, clock.start
    return clock.step, clock.start


def _is_time(column: Column) -> bool:
    return bool(_TIME_NAME.fullmatch(column.name)) or (
        column.leading and resolve(column.unit)[0] == "s"
    )


def _is_clock(column: Column) -> bool:
    unit = resolve(column.unit)[0]
    if _is_time(column):
        return unit not in ("V", "°C", "K")
    if not column.leading or unit not in ("", "Hz"):
        return False
    values = column.values[np.isfinite(column.values)]
    steps = np.diff(values)
    # A signal that rests and then switches on never falls either, but it seldom rises.
    rises, falls = int((steps > 0).sum()), int((steps < 0).sum())
    return rises > max(1, 50 * falls, len(steps) / 50)


def _clock(place: int, column: Column, place_of_row: Callable[[int], str]) -> _Clock:
    unit, factor = resolve(column.unit)
    check_axis(unit)
    if unit not in ("", "s"):
        raise InputError(f"the time column's unit, “{unit}”, is not known; use s, ms, us or ns")
    times = np.multiply(column.values, factor, dtype=float)
    rows = np.arange(len(times), dtype=float)
    if not np.isfinite(times.sum()):
        known = np.isfinite(times)
        times, rows = times[known], rows[known]
    if len(times) < 2:
        doubt = "the time column is empty" if len(column.values) > 1 else ""
        return _Clock(place, len(column.values), float(times.sum()), 0.0, 0.0, doubt, False)
    step = float((times[-1] - times[0]) / (rows[-1] - rows[0]))
    start = float(times[0] - step * rows[0])
    errors = times - (start + step * rows)
    rounding, doubt = float(np.abs(errors).max()), ""
    if not rounding < step / 4:
        steps = np.diff(times) / np.diff(rows)
        if step > 0 and steps.min() >= 0 and _only_scatter(errors, step):
            centred = rows - rows.mean()
            step += float(centred @ errors / (centred @ centred))
        else:
            worst = int(np.argmax(np.abs(steps - np.median(steps))))
            doubt = (
                f"{place_of_row(int(rows[worst + 1]))}: the time goes from {times[worst]:.9g} to "
                f"{times[worst + 1]:.9g} s, so the samples are not evenly spaced"
            )
    counts_samples = step == 1 and rounding == 0 and not _is_time(column)
    return _Clock(place, len(column.values), start, step, rounding, doubt, counts_samples)


def _only_scatter(errors: FloatArray, step: float) -> bool:
    """Rounding and jitter average out along the record; a gap shifts all the times after it."""
    blocks = np.array_split(errors, min(_BLOCKS, len(errors)))
    scatter = np.percentile([np.ptp(block) for block in blocks], 75)
    return bool(max(abs(block.mean()) for block in blocks) < step / 4 + 0.6 * scatter)
