"""Fields and samples of a binary file, each checked against the file's true length."""

import struct
from dataclasses import dataclass
from typing import Any

import numpy as np

from shm_gui.model.arrays import FloatArray
from shm_gui.model.errors import InputError
from shm_gui.storage.readers.recording import check_size


@dataclass(frozen=True)
class Binary:
    data: bytes
    order: str = "<"

    def need(self, offset: int, size: int) -> None:
        if offset < 0 or size < 0:
            raise InputError("the header is corrupt: it gives a negative length")
        if offset + size > len(self.data):
            raise InputError(
                f"the file is cut short: its header promises at least {offset + size:,} bytes, "
                f"and it has {len(self.data):,}"
            )

    def fields(self, offset: int, layout: str) -> tuple[Any, ...]:
        """`layout` is in the notation of the `struct` module."""
        self.need(offset, struct.calcsize(self.order + layout))
        return struct.unpack_from(self.order + layout, self.data, offset)

    def text(self, offset: int, size: int) -> str:
        """A label of fixed size, padded with zeros."""
        (field,) = self.fields(offset, f"{size}s")
        letters = field.partition(b"\0")[0].decode("latin_1")
        return "".join(filter(str.isprintable, letters)).strip()

    def samples(self, offset: int, count: int, element: str) -> FloatArray:
        """A copy as floats. `element` is a NumPy type without byte order, such as "i2"."""
        dtype = np.dtype(self.order + element)
        self.need(offset, count * dtype.itemsize)
        check_size(count)
        values = np.frombuffer(self.data, dtype, count, offset)
        return values.astype(np.float32 if element == "f4" else np.float64)
