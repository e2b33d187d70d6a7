"""Tables and figures as files that a spreadsheet opens. Text never becomes a formula."""

import csv
import io
import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from shm_gui.model.errors import InputError
from shm_gui.model.presentation import Cell, Figure, Table
from shm_gui.storage.files import replacing, write_bytes

_MOST_WORKBOOK_ROWS = 1_048_575


def _inert(cell: Cell) -> Cell:
    """A spreadsheet runs text that starts like a formula; an apostrophe keeps it text."""
    if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")):
        return f"'{cell}"
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell


def clipboard_text(rows: Iterable[Sequence[Cell]]) -> str:
    text = io.StringIO()
    csv.writer(text, "excel-tab", lineterminator="\n").writerows(map(_inert, row) for row in rows)
    return text.getvalue()


def _write_csv(rows: Iterable[Sequence[Cell]], path: Path) -> None:
    # Excel reads a file as UTF-8 only if it starts with the byte order mark.
    with replacing(path) as draft, draft.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerows(map(_inert, row) for row in rows)


def write_table(table: Table, path: Path) -> None:
    """A workbook if the name ends in .xlsx, otherwise CSV. Numbers keep all their digits."""
    titles = [column.title.replace("\n", " ") for column in table.columns]
    if path.suffix.lower() != ".xlsx":
        _write_csv([titles, *table.rows], path)
        return
    if len(table.rows) > _MOST_WORKBOOK_ROWS:
        raise InputError(f"{path}: a workbook holds {_MOST_WORKBOOK_ROWS:,} rows. Export as CSV.")
    import xlsxwriter

    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"in_memory": True, "nan_inf_to_errors": True}) as workbook:
        sheet = workbook.add_worksheet()
        for row, cells in enumerate([titles, *table.rows]):
            for column, cell in enumerate(cells):
                if isinstance(cell, str):
                    sheet.write_string(row, column, cell)
                elif cell is not None:
                    sheet.write_number(row, column, cell)
        sheet.set_row(0, None, workbook.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        sheet.autofit()
    write_bytes(content.getvalue(), path)


def write_figure_data(figure: Figure, path: Path) -> None:
    """Every point of the figure as CSV, a point a row."""
    _write_csv(_figure_rows(figure), path)


def _figure_rows(figure: Figure) -> Iterator[Sequence[Cell]]:
    image = figure.image
    yield ["Series", figure.x_label, figure.y_label, *([image.label] if image else [])]
    for series in figure.series:
        name = f"{series.name} [{figure.right_label}]" if series.right_axis else series.name
        points = zip(np.asarray(series.x).tolist(), np.asarray(series.y).tolist(), strict=True)
        yield from ([name, x, y] for x, y in points)
    for guide in figure.guides:
        for value in (guide.value,) if guide.end is None else (guide.value, guide.end):
            yield [guide.name, value, None] if guide.axis == "x" else [guide.name, None, value]
    if image:
        y_centres, x_centres = (
            np.linspace(*limits, 2 * count + 1)[1::2].tolist()
            for limits, count in zip(
                (image.y_range, image.x_range), image.values.shape, strict=True
            )
        )
        for y, row in zip(y_centres, image.values.tolist(), strict=True):
            for x, value in zip(x_centres, row, strict=True):
                named = image.categories and math.isfinite(value)
                yield ["Image", x, y, image.categories[int(value)] if named else value]
