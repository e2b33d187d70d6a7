"""LeCroy TRC. Each trigger of a sequence is a segment, with its own start time."""

from pathlib import Path
from typing import NamedTuple

from shm_gui.model.errors import InputError
from shm_gui.model.progress import Progress
from shm_gui.storage.readers.binary import Binary
from shm_gui.storage.readers.columns import Column, to_traces
from shm_gui.storage.readers.recording import Recording, Trace, check_axis


class _Template(NamedTuple):
    """Offsets from the word WAVEDESC."""

    lengths: str
    """Of the descriptor, user text, trigger times, and any other block before the samples."""
    sample_count: int
    gain: int
    interval: int
    units: int


_FIRST_TEMPLATE = _Template("iii", 92, 120, 134, 154)
_LATER_TEMPLATE = _Template("iixxxxiii", 116, 156, 176, 196)
_SOURCE = 344
_TRIGGER_BYTES = 16


def read(path: Path, progress: Progress) -> Recording:
    data = path.read_bytes()
    if (origin := data.find(b"WAVEDESC", 0, 64)) < 0:
        raise InputError("this is not a LeCroy TRC file")
    file = Binary(data[origin:], "<" if data[origin + 34 : origin + 35] == b"\1" else ">")
    template = _FIRST_TEMPLATE if file.text(16, 16) == "LECROY_1_0" else _LATER_TEMPLATE
    check_axis(file.text(template.units + 48, 48))
    descriptor, user_text, triggers, *others = file.fields(36, template.lengths)
    (count,) = file.fields(template.sample_count, "i")
    gain, level = file.fields(template.gain, "ff")
    interval_s, start_time_s = file.fields(template.interval, "fd")
    element = "i2" if file.fields(32, "H")[0] else "i1"
    values = file.samples(descriptor + user_text + triggers + sum(others), count, element)
    values = values * gain - level

    # Each trigger has its time since the first, then the time of its segment's first sample.
    starts_s = file.samples(descriptor + user_text, triggers // _TRIGGER_BYTES * 2, "f8")[1::2]
    starts = starts_s.tolist() or [start_time_s]
    if count % len(starts):
        raise InputError(f"the header is corrupt: {count} samples in {len(starts)} segments")
    source = file.fields(_SOURCE, "H")[0] if template is _LATER_TEMPLATE else None
    name = f"C{source + 1}" if source is not None and source < 8 else ""
    unit = file.text(template.units, 48)
    segments: list[list[Trace]] = []
    for piece, start in zip(values.reshape(len(starts), -1) if count else [], starts, strict=False):
        progress(len(segments) / len(starts))
        segments.append(to_traces([Column(name, unit, piece, interval_s, start)]))
    return Recording(segments)
