"""Check the structure of a MATLAB version 5 file, on which SciPy relies without looking.

An array that lacks a part, or has one of the wrong kind, would crash the whole process.
Compressed variables have a checksum of their own.
"""

import math
from collections.abc import Iterator
from typing import NamedTuple

from shm_gui.model.errors import InputError
from shm_gui.storage.readers.binary import Binary

_MATRIX, _COMPRESSED = 14, 15
_DATA_TYPES = {*range(1, 8), 9, 12, 13, 16, 17, 18}
_CELL, _STRUCTURE, _OBJECT, _TEXT, _SPARSE, _FUNCTION, _OPAQUE = 1, 2, 3, 4, 5, 16, 17
_PLAIN_PARTS = {_CELL: 3, _STRUCTURE: 5, _OBJECT: 6, _TEXT: 4, _FUNCTION: 3, _OPAQUE: 4}
"""Of the kinds that hold no numbers of their own, and so no imaginary half."""
_COMPLEX = 0x800
_DEEPEST = 100


class _Element(NamedTuple):
    tag: int
    """Where the element begins."""
    kind: int
    start: int
    size: int


def check_structure(data: bytes) -> None:
    if data[126:128] not in (b"IM", b"MI") or 0 in data[:4]:
        return  # Version 4.
    file = Binary(data, "<" if data[126:128] == b"IM" else ">")
    for variable in _elements(file, 128, len(data)):
        if variable.kind != _COMPRESSED:
            _check_array(file, variable, 0)


def _require(sound: bool, offset: int) -> None:
    if not sound:
        raise InputError(f"the file is corrupt at byte {offset:,}")


def _elements(file: Binary, offset: int, stop: int) -> Iterator[_Element]:
    while offset + 8 <= stop:
        kind, size = file.fields(offset, "II")
        if kind >> 16:  # A small element lies within its tag.
            _require(kind >> 16 <= 4, offset)
            yield _Element(offset, kind & 0xFFFF, offset + 4, kind >> 16)
            size = 0
        else:
            file.need(offset + 8, size)
            _require(offset + 8 + size <= stop, offset)
            yield _Element(offset, kind, offset + 8, size)
        offset += 8 + size + (0 if kind == _COMPRESSED else -size % 8)


def _check_array(file: Binary, array: _Element, depth: int) -> None:
    """Its plain parts come first: flags, shape, name and data. Then come the arrays inside it."""
    _require(array.kind == _MATRIX, array.start)
    if depth > _DEEPEST:
        raise InputError(f"its variables are nested more than {_DEEPEST} deep")
    if not array.size:
        return
    parts = list(_elements(file, array.start, array.start + array.size))
    _require(len(parts) >= 3 and parts[0].size == 8, array.start)
    (flags,) = file.fields(parts[0].start, "I")
    kind, halves = flags & 0xFF, 2 if flags & _COMPLEX else 1
    plain = _PLAIN_PARTS.get(kind, (5 if kind == _SPARSE else 3) + halves)
    _require(len(parts) >= plain, array.start)
    for part in parts[:plain]:
        _require(part.kind in _DATA_TYPES, part.tag)
    inside = int(kind in (_FUNCTION, _OPAQUE))
    if kind != _OPAQUE:
        shape = file.fields(parts[1].start, f"{parts[1].size // 4}i")
        _require(2 <= len(shape) <= 32 and min(shape) >= 0, array.start)
        if kind == _CELL:
            inside = math.prod(shape)
        elif kind in (_STRUCTURE, _OBJECT):
            (name_length,) = file.fields(parts[plain - 2].start, "i")
            inside = math.prod(shape) * (parts[plain - 1].size // max(name_length, 1))
    _require(len(parts) == plain + inside, array.start)
    for part in parts[plain:]:
        _check_array(file, part, depth + 1)
