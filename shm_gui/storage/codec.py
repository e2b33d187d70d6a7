"""Results as MessagePack. Decoding follows the declared type, so a file can run no code."""

from typing import Any, TypeVar

import msgspec
import numpy as np

T = TypeVar("T")


def _pack(value: Any) -> Any:
    if isinstance(value, np.ndarray) and value.dtype.kind in "biufc":
        return value.dtype.str, value.shape, value.tobytes()
    if isinstance(value, np.generic):
        return value.item()
    raise NotImplementedError(f"a result cannot hold a {type(value)}")


def _unpack(_: Any, packed: Any) -> Any:
    element_type, shape, data = packed
    return np.frombuffer(data, element_type).reshape(shape).copy()


def encode(value: object) -> bytes:
    return msgspec.msgpack.encode(value, enc_hook=_pack)


def decode(data: bytes, kind: type[T]) -> T:
    return msgspec.msgpack.decode(data, type=kind, dec_hook=_unpack)


def to_json(value: object) -> str:
    return msgspec.json.encode(value, enc_hook=_pack).decode()
