"""LabVIEW TDMS. Groups with the same channels are segments; others stand side by side."""

import logging
from pathlib import Path
from typing import Any

import numpy as np
from nptdms import TdmsFile
from nptdms.log import log_manager

from shm_gui.model.errors import InputError
from shm_gui.model.progress import Progress
from shm_gui.storage.readers.columns import Column, to_traces
from shm_gui.storage.readers.recording import Recording, check_axis, check_size, library_errors
from shm_gui.storage.readers.units import resolve

# The library would print what is raised here as an error.
log_manager.set_level(logging.CRITICAL)


def read(path: Path, progress: Progress) -> Recording:
    # Given a name instead of a stream, the library would trust an index file beside it.
    with library_errors("TDMS"), path.open("rb") as stream, TdmsFile.open(stream) as file:
        if file.file_status.incomplete_final_segment:
            raise InputError("the file is cut short in its last block of samples")
        groups = [
            [each for each in group.channels() if len(each) and each.dtype.kind in "iuf"]
            for group in file.groups()
        ]
        groups = [channels for channels in groups if channels]
        total = sum(len(each) for channels in groups for each in channels)
        check_size(total)
        done = 0
        columns: list[list[Column]] = []
        for channels in groups:
            columns.append([])
            for channel in channels:
                progress(done / total)
                columns[-1].append(_column(channel))
                done += len(channel)
    if len({tuple(column.name for column in group) for group in columns}) > 1:
        columns = [[column for group in columns for column in group]]
    return Recording([to_traces(group) for group in columns])


def _column(channel: Any) -> Column:
    stated = channel.properties
    unit, factor = resolve(str(stated.get("wf_xunit_string", "")))
    check_axis(unit)
    return Column(
        channel.name,
        str(stated.get("unit_string") or stated.get("NI_UnitDescription", "")),
        np.asarray(channel[:], np.float32 if channel.dtype == np.float32 else float),
        float(stated.get("wf_increment", 0)) * factor or None,
        float(stated.get("wf_start_offset", 0)) * factor,
    )
