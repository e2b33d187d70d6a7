"""Text files: oscilloscope exports, plain columns, LabVIEW measurements and feature tables."""

import re
from pathlib import Path

import charset_normalizer

from shm_gui.model.errors import InputError
from shm_gui.model.progress import Progress
from shm_gui.storage.readers.delimited import TextTable
from shm_gui.storage.readers.feature_table import read_features
from shm_gui.storage.readers.recording import FeatureTable, Recording

# Among all code pages, a lone "µ" in a sea of digits is as likely to be read as another letter.
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "latin_1"]


def read(path: Path, progress: Progress) -> Recording | FeatureTable:
    # Columns of numbers look like noise to the default threshold, which is meant for prose.
    decoded = charset_normalizer.from_path(path, cp_isolation=_ENCODINGS, threshold=10).best()
    text = str(decoded or "").rstrip("\0\x1a")
    if not text or re.search(r"[\0-\x08]", text[:1000]):
        raise InputError("this is neither text nor one of the binary formats that can be read")
    if "\n" not in text:
        text = text.replace("\r", "\n")
    # These two are imported late, so that a command on a feature table starts sooner.
    if re.match(r"\s*LabVIEW Measurement", text):
        from shm_gui.storage.readers import lvm

        return lvm.parse(text, progress)
    table = TextTable(text)
    if features := read_features(table, progress):
        return features
    from shm_gui.storage.readers.waveform_table import read_segments

    return Recording(read_segments(table, progress))
