"""Keysight (Agilent) BIN, and Rigol's BIN, which borrows its layout."""

import re
from collections import defaultdict
from pathlib import Path

from shm_gui.model.errors import InputError
from shm_gui.model.progress import Progress
from shm_gui.storage.readers.binary import Binary
from shm_gui.storage.readers.columns import Column, to_traces
from shm_gui.storage.readers.recording import Recording, check_size

_UNITS = {1: "V", 2: "s", 4: "A", 5: "dB", 6: "Hz"}
_ANALOGUE_BUFFERS = {1: "", 2: " max", 3: " min"}
_LOGIC = 6
_SHORTEST_HEADER, _SEGMENT_INDEX = 128, 136


def read(path: Path, progress: Progress) -> Recording:
    file = Binary(path.read_bytes())
    if not re.match(rb"(AG|RG)\d\d", file.data):
        raise InputError("this is not a Keysight or Rigol BIN file; save other makers' as CSV")
    rigol = file.data.startswith(b"RG")
    # Version 3 has sizes of 64 bits. The file size itself is of no use: Rigol's is often wrong.
    size_field, offset = ("Q", 16) if file.data[2:4] == b"03" else ("I", 12)
    (waveform_count,) = file.fields(offset - 4, "I")
    segments: dict[int, list[Column]] = defaultdict(list)
    for _ in range(waveform_count):
        progress(offset / len(file.data))
        header_size, waveform_type, buffer_count = file.fields(offset, "III")
        interval_s, origin_s, x_unit, y_unit = file.fields(offset + 32, "ddII")
        if header_size < _SHORTEST_HEADER:
            raise InputError(f"the waveform header at byte {offset:,} is corrupt")
        label = file.text(offset + 112, 16)
        segmented = not rigol and header_size > _SEGMENT_INDEX
        segment = file.fields(offset + _SEGMENT_INDEX, "I")[0] if segmented else 0
        offset += header_size
        for _ in range(buffer_count):
            header_size, buffer_type, width, size = file.fields(offset, "IHH" + size_field)
            if header_size < 12:
                raise InputError(f"the data header at byte {offset:,} is corrupt")
            file.need(offset + header_size, size)
            analogue = waveform_type != _LOGIC and buffer_type in _ANALOGUE_BUFFERS and width == 4
            if analogue and _UNITS.get(x_unit) != "Hz" and not label.startswith("LA"):
                segments[segment].append(
                    Column(
                        (label + _ANALOGUE_BUFFERS[buffer_type]).strip(),
                        _UNITS.get(y_unit, ""),
                        file.samples(offset + header_size, size // 4, "f4"),
                        interval_s,
                        # Rigol stores the time from the first sample to the trigger.
                        -origin_s if rigol else origin_s,
                    )
                )
                check_size(0, len(segments[segment]))
            offset += header_size + size
    # Some MSO5000 firmware writes raw codes without their scale, under a header of defaults.
    if rigol and len(file.data) - offset > _SHORTEST_HEADER:
        raise InputError("the header does not describe the samples; save the waveform as CSV")
    return Recording([to_traces(columns) for columns in segments.values()])
