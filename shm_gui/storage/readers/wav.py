"""WAV. The format has no unit, so whole-number samples become fractions of full scale."""

import io
import warnings
from pathlib import Path

import numpy as np
from scipy.io import wavfile

from shm_gui.model.progress import Progress
from shm_gui.storage.readers.binary import Binary
from shm_gui.storage.readers.columns import Column, to_traces
from shm_gui.storage.readers.recording import Recording, check_size, library_errors

# Recorders add chunks of their own, which do no harm.
warnings.filterwarnings("ignore", category=wavfile.WavFileWarning)


def read(path: Path, progress: Progress) -> Recording:
    file = Binary(path.read_bytes())
    # The library only warns of a file that is cut short.
    if file.data.startswith(b"RIFF") and (chunk := file.data.find(b"data", 12)) > 0:
        file.need(chunk + 8, file.fields(chunk + 4, "I")[0])
    with library_errors("WAV"):
        rate_hz, codes = wavfile.read(io.BytesIO(file.data))
        interval_s = 1 / rate_hz
        channels = codes.reshape(len(codes), -1).T
    check_size(channels.size, len(channels))
    values = channels.astype(np.result_type(channels, np.float32), order="C")
    if codes.dtype.kind != "f":
        values /= 2.0 ** (8 * codes.dtype.itemsize - 1)
        values -= codes.dtype.kind == "u"
    return Recording([to_traces([Column("", "", each, interval_s) for each in values])])
