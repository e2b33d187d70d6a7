"""Tektronix ISF: the oscilloscope's own replies to its preamble and curve queries."""

import math
import re
from pathlib import Path

import numpy as np

from shm_gui.model.arrays import FloatArray
from shm_gui.model.errors import InputError
from shm_gui.model.progress import Progress
from shm_gui.storage.readers.binary import Binary
from shm_gui.storage.readers.cells import number
from shm_gui.storage.readers.columns import Column, to_traces
from shm_gui.storage.readers.recording import Recording, check_axis, library_errors

_CURVE = re.compile(rb":CURVE? *", re.IGNORECASE)
_FIELD = re.compile(r'(\w+) +("[^"]*"|[^;]*)')
_LONGEST_PREAMBLE = 4096


class _Preamble:
    """Keys may be written in full or in their short form, by which they are looked up."""

    def __init__(self, text: str) -> None:
        self._fields = [(key.upper(), value.strip('" ')) for key, value in _FIELD.findall(text)]

    def word(self, short: str, default: str = "") -> str:
        found = (value for key, value in reversed(self._fields) if key.startswith(short))
        return next(found, default)

    def value(self, short: str, default: str = "") -> float:
        value = number(self.word(short, default))
        if value is None or not math.isfinite(value):
            raise InputError(f"the preamble has no number for {short}")
        return value


def read(path: Path, progress: Progress) -> Recording:
    data = path.read_bytes()
    columns: list[Column] = []
    offset = 0
    while curve := _CURVE.search(data, offset, offset + _LONGEST_PREAMBLE):
        progress(offset / len(data))
        preamble = _Preamble(data[offset : curve.start()].decode("latin_1"))
        codes, offset = _curve(data, curve.end(), preamble)
        check_axis(preamble.word("XUN"))
        # Some models follow a channel's curve with its peak-detect envelope.
        if columns and preamble.word("PT_F").startswith("ENV"):
            continue
        interval_s = preamble.value("XIN")
        columns.append(
            Column(
                preamble.word("WFI").partition(",")[0],
                preamble.word("YUN", "V"),
                (codes - preamble.value("YOF", "0")) * preamble.value("YMU")
                + preamble.value("YZE", "0"),
                interval_s,
                preamble.value("XZE", "0") - preamble.value("PT_O", "0") * interval_s,
            )
        )
    if not columns:
        raise InputError("this is not a whole Tektronix ISF file: it has no curve")
    return Recording([to_traces(columns)])


def _curve(data: bytes, offset: int, preamble: _Preamble) -> tuple[FloatArray, int]:
    """The digitiser's codes, and where they end."""
    if preamble.word("ENC").startswith("ASC"):
        with library_errors("Tektronix ISF"):
            codes = np.array(data[offset:].split(b","), float)
        if len(codes) < preamble.value("NR_P", "0"):
            raise InputError(f"the file is cut short after {len(codes):,} samples")
        return codes, len(data)
    block = re.match(rb"#([1-9])(\d+)", data[offset : offset + 11])
    if not block or len(block[2]) < int(block[1]):
        raise InputError("the curve does not start with its length")
    digits = int(block[1])
    start, size = offset + 2 + digits, int(block[2][:digits])
    kind = {"RI": "i", "RP": "u", "FP": "f"}.get(preamble.word("BN_F", "RI"))
    width = int(preamble.value("BYT_N"))
    element = f"{kind}{width}"
    if element not in ("i1", "i2", "i4", "u1", "u2", "u4", "f4", "f8"):
        raise InputError(f"samples of type {preamble.word('BN_F')} in {width} bytes are not known")
    file = Binary(data, "<" if preamble.word("BYT_O") == "LSB" else ">")
    return file.samples(start, size // width, element), start + size
