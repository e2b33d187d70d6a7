"""Cut and altered input gives a recording or a one-line refusal, and never a large allocation."""

import io
import tracemalloc
from contextlib import suppress

import numpy as np
import pytest
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st

from shm_gui.model.errors import InputError

TEXT = {
    "scope": b"Record Length,9\nSample Interval,1e-6\nTime;A\n(ms);(mV)\n".replace(b",", b";")
    + b"".join(b"0,00%d;%d,5\n" % (n, n * 7 % 5) for n in range(9)),
    "beside": b"Record Length,3,,0.0,1.5,\nSource,CH1,,0.1,2.5,\n,,,0.2,0.5,\n",
    "features": b'state,f1,f2\n"a b",1.5,2.5\nc,3.5,4.5\nc,1.5,\n',
    "lvm": b"LabVIEW Measurement\t\n\t\nChannels\t1\t\nDelta_X\t0.5\t\nX0\t0\t\n"
    b"X_Value\ta\tComment\n0\t1.5\n0.5\t2.5\tok\n1\t0.5\n",
}
BINARY = {
    "bin": lambda make: make.keysight([(b"1", 1, [1]), (b"2", 1, [3, 2])]),
    "trc": lambda make: make.lecroy(starts_s=(0.0, 1e-6)),
    "wfm": lambda make: make.wfm(fractions=(0.25, 0.5)),
    "isf": lambda make: make.isf(),
}
MATLAB = {"x": np.eye(3), "s": {"fs": 100.0, "c": np.array([[1j, 2.0], "q"], object)}}
PATCHES = st.binary(min_size=1, max_size=4) | st.sampled_from(
    [b"\xff\xff\xff\x7f", b"\xff" * 8, b"\0" * 4, b"\n", b"\r", b'"', b",", b"1e999", b"nan", b"-"]
)


@pytest.mark.parametrize("name", [*TEXT, *BINARY])
@settings(max_examples=100)
@given(
    edits=st.lists(st.tuples(st.integers(0, 999), PATCHES), max_size=4), cut=st.integers(0, 1999)
)
def test_altered_files(read, make, name, edits, cut):
    data = bytearray(TEXT.get(name) or BINARY[name](make))
    suffix = ".csv" if name in TEXT else f".{name}"
    read(bytes(data), suffix)
    for place, patch in edits:
        start = place * len(data) // 1000
        data[start : start + len(patch)] = patch
    tracemalloc.start()
    try:
        read(bytes(data[: len(data) * (2000 - cut) // 1000]), suffix)
    except InputError as error:
        assert "\n" not in str(error) and f"sample{suffix}: " in str(error)
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 20e6


@pytest.mark.parametrize("name", BINARY)
def test_every_cut_of_a_binary_file_is_refused(read, make, name):
    data = BINARY[name](make)
    for length in range(0, len(data), 3):
        with pytest.raises(InputError):
            read(data[:length], f".{name}")


@pytest.mark.parametrize("value", [0, 5, 14, 15, 127])
def test_no_altered_byte_of_a_matlab_file_crashes_scipy(read, value):
    scipy.io.savemat(stream := io.BytesIO(), MATLAB)
    data = stream.getvalue()
    assert len(read(data, ".mat").segments[0]) == 3
    for place in range(128, len(data)):
        with suppress(InputError):
            read(data[:place] + bytes([value]) + data[place + 1 :], ".mat")
