"""LabVIEW measurement files: a header for the file, then a header and a table a segment."""

import re
from dataclasses import replace

from shm_gui.model.errors import InputError
from shm_gui.model.progress import Progress, part
from shm_gui.storage.readers.cells import number
from shm_gui.storage.readers.columns import to_traces
from shm_gui.storage.readers.delimited import TextTable
from shm_gui.storage.readers.recording import Recording, Trace, check_axis
from shm_gui.storage.readers.waveform_table import filled_columns


def parse(text: str, progress: Progress) -> Recording:
    starts = list(re.finditer(r"\nChannels([\t,;])", text))
    if not starts:
        raise InputError("the file ends before its first segment")
    segments = []
    lines_before = text.count("\n", 0, starts[0].start())
    for start, stop in zip(
        starts, [*(each.start() for each in starts[1:]), len(text)], strict=True
    ):
        segment = text[start.start() : stop]
        share = part(progress, start.start() / len(text), stop / len(text))
        segments.append(_segment(segment, start[1], lines_before, share))
        lines_before += segment.count("\n")
    return Recording(segments)


def _segment(text: str, delimiter: str, lines_before: int, progress: Progress) -> list[Trace]:
    header, mark, body = text.partition("\nX_Value")
    if not body.partition("\n")[2].strip():
        raise InputError(f"the segment at line {lines_before + 2} ends before its samples")
    rows = {cells[0]: cells for line in header.splitlines() if (cells := line.split(delimiter))}

    def stated(key: str, index: int) -> str:
        return "".join(rows.get(key, [])[index : index + 1]).strip()

    def stated_number(key: str, index: int) -> float | None:
        return number(stated(key, index).replace(",", ".") or "?")

    table = TextTable(
        mark + body, delimiter=delimiter, lines_before=lines_before + header.count("\n")
    )
    columns = []
    for index, column in filled_columns(table, progress).items():
        check_axis(stated("X_Dimension", index))
        if column.name != "X_Value":
            column = replace(
                column,
                name="".join(table.header[-1][index : index + 1]),
                unit=stated("Y_Unit_Label", index) or column.unit,
                interval_s=stated_number("Delta_X", index),
                start_time_s=stated_number("X0", index),
                leading=False,
            )
        columns.append(column)
    return to_traces(columns, table.place_of_row)
