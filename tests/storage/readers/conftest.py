"""Small files of every binary format, laid out from the makers' descriptions or by a library."""

import struct

import h5py
import numpy as np
import pytest

from shm_gui.storage.readers import read_file

CODES = np.arange(-6, 6, dtype=np.int16) ** 3


def place(size, order, fields):
    data = bytearray(size)
    for offset, layout, *values in fields:
        struct.pack_into(order + layout, data, offset, *values)
    return bytes(data)


class Makers:
    codes = CODES

    @staticmethod
    def keysight(waveforms, cookie=b"AG10"):
        """Each waveform is (label, segment, buffer types)."""
        body = b""
        for label, segment, buffers in waveforms:
            fields = [
                (0, "IIII", 140, 1, len(buffers), len(CODES)),
                (32, "ddII", 1e-6, -2e-6, 2, 1),
            ]
            body += place(140, "<", [*fields, (112, "16s", label), (136, "I", segment)])
            for kind in buffers:
                samples = (CODES + segment).astype("<f4").tobytes()
                body += struct.pack("<IHHI", 12, kind, 4, len(samples)) + samples
        return cookie + struct.pack("<II", 12 + len(body), len(waveforms)) + body

    @staticmethod
    def lecroy(order="<", element="i2", starts_s=()):
        triggers = b"".join(struct.pack(order + "dd", 0, start) for start in starts_s)
        samples = (CODES // 2).astype(order + element).tobytes()
        header = [
            (0, "16s16sHH", b"WAVEDESC", b"LECROY_2_3", element == "i2", order == "<"),
            (36, "iiiiiii", 346, 0, 0, len(triggers), 0, 0, len(samples)),
            (116, "i", len(CODES)),
            (156, "ff", 0.5, 0.25),
            (176, "fd", 2.0**-20, -3e-6),
            (196, "48s48s", b"V", b"S"),
            (344, "H", 2),
        ]
        return b"#9000000000" + place(346, order, header) + triggers + samples

    @staticmethod
    def wfm(version=3, order="<", fractions=(0.25,)):
        vertical = 166 if version == 1 else 168
        horizontal = vertical + 2 * (160 if version == 3 else 156)
        trigger = horizontal + 2 * (136 if version == 3 else 132) + 24
        frame = np.r_[99, 99, CODES, 99].astype(order + "i2")
        curve = struct.pack(order + "10xIIIII", 0, 4, frame.nbytes - 2, *[frame.nbytes] * 2)
        triggers = [struct.pack(order + "Iddi", 0, each, 0, 0) for each in fractions]
        records = triggers[0] + curve + b"".join(triggers[1:]) + curve * len(triggers[1:])
        header = [
            (0, "2s8s", b"\x0f\x0f" if order == "<" else b"\xf0\xf0", b":WFM#00%d" % version),
            (15, "Bi", 2, trigger + len(records)),
            (72, "I", len(fractions) - 1),
            (142, "I", 1),
            (vertical, "ddI20s", 0.5, 0.25, 0, b"V"),
            (horizontal, "ddI20s", 1e-6, -4e-6, len(frame), b"s"),
        ]
        frames = b"".join(
            (frame + at).astype(frame.dtype).tobytes() for at in range(len(fractions))
        )
        return place(trigger, order, header) + records + frames

    @staticmethod
    def isf(encoding="BIN", order="MSB"):
        preamble = (
            f':WFMPRE:BYT_NR 2;BIT_NR 16;ENCDG {encoding};BN_FMT RI;BYT_OR {order};NR_PT 12;WFID "'
            'Ch2, DC";PT_FMT Y;XINCR 1.0E-6;PT_OFF 2;XZERO -1.0E-6;XUNIT "s";YMULT 5.0E-1;'
            'YZERO 2.5E-1;YOFF 4.0E0;YUNIT "V";:CURVE '
        )
        if encoding == "ASCII":
            return (preamble + ",".join(map(str, CODES)) + "\n").encode()
        return (
            preamble.encode() + b"#224" + CODES.astype(">i2" if order == "MSB" else "<i2").tobytes()
        )

    @staticmethod
    def matlab_73(path, **arrays):
        with h5py.File(path, "w", userblock_size=512) as file:
            for name, array in arrays.items():
                file[name] = np.atleast_2d(array).T
                file[name].attrs["MATLAB_class"] = np.bytes_("double")
        with path.open("r+b") as file:
            file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
        return path


@pytest.fixture(scope="session")
def make():
    return Makers


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Reads text or bytes as a file of this suffix."""
    folder = tmp_path_factory.mktemp("read")

    def read_content(content, suffix=".csv"):
        path = folder / f"sample{suffix}"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read_file(path)

    return read_content
