"""What a file says about itself, in a header or in scalar variables, under its many names."""

import math
import re
from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import Self

from shm_gui.storage.readers.cells import number
from shm_gui.storage.readers.units import known_unit, split_label

_INTERVAL = "sampleinterval samplinginterval sampleperiod samplingperiod timestep dt deltat deltax"
_INTERVAL += " xinc xincrement tinc tinterval"
_RATE = "samplerate samplingrate samplefrequency samplingfrequency samplingfreq fs sr rate"
_START = "t0 x0 xorg xorigin tstart starttime"
_ABOVE_ITS_VALUE = {"start": "t0", "increment": "dt"}  # Rigol
_QUANTITY = re.compile(
    r"(?:[A-Za-z]\w*:)?\s*([-+]?\d[\d.,]*(?:[eE][-+]?\d+)?)(?:\s*([^\s\d:]+)(?!\S)|\s|$)"
)


class Facts:
    def __init__(self, entries: Iterable[tuple[str, Sequence[str]]]) -> None:
        self._values: dict[str, list[str]] = {}
        self._units: dict[str, str] = {}
        for label, values in entries:
            name, unit = split_label(re.sub(r"(?i)_hz$", " (Hz)", label.strip("#:= ")))
            key = re.sub(r"[^a-z0-9]", "", name.lower())
            self._values.setdefault(key, []).extend(values)
            self._units.setdefault(key, unit)

    @classmethod
    def of_header(cls, rows: Sequence[Sequence[str]]) -> Self:
        """From "Name,value,value", "Name: value" and "Name = value", anywhere in a row."""
        entries: list[tuple[str, Sequence[str]]] = []
        for row, below in zip(rows, [*rows[1:], []], strict=False):
            for index, cell in enumerate(row[:64]):
                following = list(takewhile(bool, row[index + 1 : index + 65]))
                label, *inline = re.split("[:=]", cell, maxsplit=1)
                if cell.lower() in _ABOVE_ITS_VALUE and "increment" in map(str.lower, row):
                    entries.append((_ABOVE_ITS_VALUE[cell.lower()], below[index : index + 1]))
                elif inline and inline[0].strip():
                    # The comma in "Rate: 1,000 Hz" is no separator.
                    rest = takewhile(lambda cell: cell[0].isdigit(), following)
                    entries.append((label, [",".join([inline[0].strip(), *rest])]))
                elif label[:1].isalpha() or label.startswith("#"):
                    entries.append((label, following))
        return cls(entries)

    def words(self, keys: str) -> list[str]:
        """The values of the first of these space-separated keys that the file has."""
        return next((self._values[key] for key in keys.split() if self._values.get(key)), [])

    def quantity(self, keys: str) -> float | None:
        """Likewise one number, with the prefix of its unit resolved."""
        for key in filter(self._values.__contains__, keys.split()):
            first, second, *_ = [*self._values[key], "", ""]
            if match := _QUANTITY.match(first):
                value = number(match[1])
                value = number(match[1], True) if value is None else value
                unit = known_unit(match[2] or self._units[key] or second)
                if value is not None and math.isfinite(value) and (unit or not match[2]):
                    return value * (unit[1] if unit else 1.0)
        return None

    @property
    def interval_s(self) -> float | None:
        rate_hz = self.quantity(_RATE)
        return self.quantity(_INTERVAL) or (1 / rate_hz if rate_hz else None)

    @property
    def start_time_s(self) -> float | None:
        return self.quantity(_START)
