"""Tektronix WFM, versions 1 to 3. Each FastFrame frame is a segment."""

from pathlib import Path

from shm_gui.model.errors import InputError
from shm_gui.model.progress import Progress
from shm_gui.storage.readers.binary import Binary
from shm_gui.storage.readers.columns import Column, to_traces
from shm_gui.storage.readers.recording import Recording, check_axis

_OFFSETS = {
    # The vertical scale, the horizontal scale, and the first frame's trigger record.
    b"WFM#001": (166, 478, 766),
    b"WFM#002": (168, 480, 768),
    b"WFM#003": (168, 488, 784),
}
_ELEMENTS = ("i2", "i4", "u4", "u8", "f4", "f8", "u1", "i1")
_DIGITAL = 6
_TRIGGER_BYTES, _CURVE_BYTES = 24, 30


def read(path: Path, progress: Progress) -> Recording:
    data = path.read_bytes()
    if data[3:10] not in _OFFSETS:
        raise InputError("this is not a Tektronix WFM file; save other makers' as CSV or BIN")
    vertical, horizontal, first_trigger = _OFFSETS[data[3:10]]
    file = Binary(data, "<" if data[0] == 0x0F else ">")
    (buffer_start,) = file.fields(16, "i")
    (more_frames,) = file.fields(72, "I")
    (format_code,) = file.fields(vertical + 72, "I")
    if file.fields(122, "i")[0] == _DIGITAL or format_code >= len(_ELEMENTS):
        raise InputError("the file holds no analogue waveform")
    check_axis(file.text(horizontal + 20, 20))
    element = _ELEMENTS[format_code]
    scale, level = file.fields(vertical, "dd")
    interval_s, start_time_s = file.fields(horizontal, "dd")

    # The further frames' trigger records, then their curve records, follow those of the first.
    first_curve = first_trigger + _TRIGGER_BYTES
    triggers = first_curve + _CURVE_BYTES
    curves = triggers + more_frames * _TRIGGER_BYTES
    (frame_bytes,) = file.fields(first_curve + 26, "I")
    file.need(curves, more_frames * _CURVE_BYTES)
    file.need(buffer_start, (more_frames + 1) * frame_bytes)
    segments = []
    for frame in range(more_frames + 1):
        progress(frame / (more_frames + 1))
        trigger = triggers + (frame - 1) * _TRIGGER_BYTES if frame else first_trigger
        curve = curves + (frame - 1) * _CURVE_BYTES if frame else first_curve
        # The trigger falls this fraction of an interval before its sample.
        (fraction,) = file.fields(trigger + 4, "d")
        # Points before and after these serve the display's interpolation.
        start, stop = file.fields(curve + 14, "II")
        if not start < stop <= frame_bytes:
            raise InputError("the header is corrupt: the samples lie outside their frame")
        count = (stop - start) // int(element[1])
        codes = file.samples(buffer_start + frame * frame_bytes + start, count, element)
        column = Column(
            file.text(40, 32),
            file.text(vertical + 20, 20),
            codes * scale + level,
            interval_s,
            start_time_s + fraction * interval_s,
        )
        segments.append(to_traces([column]))
    return Recording(segments)
