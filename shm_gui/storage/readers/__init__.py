"""Readers for the files that instruments and lab software save.

A reader is a module with ``read(path, progress)``. It raises `InputError` with the cause alone;
`read_file` adds the file's name. Readers are imported on first use, as some libraries load slowly.
"""

from importlib import import_module
from pathlib import Path

import numpy as np

from shm_gui.model.errors import InputError
from shm_gui.model.progress import Progress, no_progress
from shm_gui.storage.readers.recording import FeatureTable, Recording

READERS = {
    **dict.fromkeys([".csv", ".tsv", ".txt", ".dat", ".asc", ".prn", ".lvm"], "text"),
    **dict.fromkeys([".xlsx", ".xlsm", ".xls", ".ods"], "workbook"),
    **dict.fromkeys([".mat", ".npy", ".npz"], "variables"),
    **dict.fromkeys([".uff", ".unv"], "uff"),
    **dict.fromkeys([".h5", ".hdf5"], "open_guided_waves"),
    ".tdms": "tdms",
    ".wav": "wav",
    ".isf": "tektronix_isf",
    ".wfm": "tektronix_wfm",
    ".trc": "lecroy_trc",
    ".bin": "keysight_bin",
}
MOST_BYTES = 2 << 30


def read_file(path: Path, progress: Progress = no_progress) -> Recording | FeatureTable:
    """Read a file in the format that its suffix names; any other suffix is tried as text."""
    reader = import_module(f"{__name__}.{READERS.get(path.suffix.lower(), 'text')}")
    try:
        size = path.stat().st_size
        if not size or not path.is_file():
            raise InputError("this is a folder" if path.is_dir() else "the file is empty")
        if size > MOST_BYTES:
            raise InputError(f"the file is larger than the limit of {MOST_BYTES >> 30} GB")
        # A sample that overflows when scaled is non-finite, which means over range.
        with np.errstate(all="ignore"):
            content: Recording | FeatureTable = reader.read(path, progress)
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror or error}.") from error
    except InputError as error:
        raise type(error)(f"{path}: {error}.") from error
    return content
