"""Workbooks. Every visible sheet with a table is a segment, or more rows of features."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import numpy as np
from python_calamine import CalamineSheet, CalamineWorkbook, CellError, SheetVisibleEnum

from shm_gui.model.errors import InputError
from shm_gui.model.progress import Progress, part
from shm_gui.storage.readers.cells import Cell, number
from shm_gui.storage.readers.feature_table import read_features
from shm_gui.storage.readers.recording import (
    FeatureTable,
    NoTable,
    Recording,
    Trace,
    check_size,
    library_errors,
)
from shm_gui.storage.readers.table import Row, Table
from shm_gui.storage.readers.waveform_table import read_segments

_ROWS_SAMPLED = 50


def read(path: Path, progress: Progress) -> Recording | FeatureTable:
    features: list[FeatureTable] = []
    segments: list[list[Trace]] = []
    with library_errors("workbook"), path.open("rb") as file:
        book = CalamineWorkbook.from_filelike(file)
        shown = [each for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
        for place, each in enumerate(shown):
            share = part(progress, place / len(shown), (place + 1) / len(shown))
            with suppress(NoTable):
                table = _table(
                    book.get_sheet_by_name(each.name, load_merged_cells=False), part(share, 0, 0.3)
                )
                if found := read_features(table, part(share, 0.3, 1)):
                    features.append(found)
                elif not features:
                    segments += read_segments(table, part(share, 0.3, 1))
    if not features:
        return Recording(segments)
    if any(each.names != features[0].names for each in features):
        raise InputError("its sheets have different feature columns; keep one table in the file")
    states = [state for each in features for state in each.states]
    return FeatureTable(features[0].names, states, np.hstack([each.values for each in features]))


def _table(sheet: CalamineSheet, progress: Progress) -> Table:
    if not sheet.height:
        raise NoTable("the sheet is empty")
    check_size(sheet.height * sheet.width, sheet.width)
    rows: list[Row] = []
    stored: Iterator[Sequence[object]] = sheet.iter_rows(preserve_errors=True)
    for line, cells in enumerate(stored, 1):
        progress(min(line / sheet.height, 1.0))
        if any(cell != "" for cell in cells):
            rows.append((line, [_cell(cell) for cell in cells]))

    def every_row() -> Iterator[Row]:
        return iter(rows)

    sample = [cells for _, cells in rows[:: 1 + len(rows) // _ROWS_SAMPLED]]
    typed = [cell for cells in sample for cell in cells if isinstance(cell, str)]
    return Table(
        every_row,
        sample,
        sheet.height,
        decimal_comma=any(number(cell) is None and number(cell, True) for cell in typed),
        line_word=f"sheet “{sheet.name}”, row",
    )


def _cell(cell: object) -> Cell:
    if isinstance(cell, float | int) and not isinstance(cell, bool):
        return float(cell)
    return cell.value if isinstance(cell, CellError) else str(cell)
