"""Finding the block of numbers among titles, settings, headings and footers.

Rows come from a text file or a worksheet. No maker's layout is assumed: the typical row says
which columns hold numbers, and whatever stands above the first such row is the header.
"""

import math
import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice

import numpy as np

from shm_gui.model.arrays import FloatArray
from shm_gui.model.errors import InputError
from shm_gui.model.progress import Progress
from shm_gui.storage.readers.cells import Cell, number, text
from shm_gui.storage.readers.recording import NoTable, check_size
from shm_gui.storage.readers.units import known_unit

Row = tuple[int, Sequence[Cell]]
"""The line number, from 1, and the cells."""

MOST_HEADER_ROWS = 20_000
_NUMBER, _BLANK, _TEXT = "nbt"
_WITH_UNIT = re.compile(r"[-+]?\d*[.,]\d+ ?(\D+)")
_ACCOUNTANTS_MINUS = re.compile(r"\(\d*[.,]\d+\)|\d*[.,]\d+-")
_ROWS_CHECKED_FOR_TEXT = 100
_ROWS_OF_SETTINGS = 30
_ROWS_THAT_START_DATA = 3


class Table:
    def __init__(
        self,
        rows: Callable[[], Iterator[Row]],
        sample: Sequence[Sequence[Cell]],
        last_line: int,
        *,
        decimal_comma: bool = False,
        line_word: str = "line",
    ) -> None:
        """`sample` is some rows from all over the table. `last_line` may be an estimate."""
        self._all_rows = rows
        self._last_line = last_line
        self._line_word = line_word
        self.decimal_comma = decimal_comma

        top = [cells for _, cells in islice(self._rows(), _ROWS_OF_SETTINGS)]
        self._settings = next(filter(None, map(_columns_of_settings, top)), set())
        kinds = self._typical_row(sample)
        self.width = len(kinds)
        self.columns = [index for index, kind in enumerate(kinds) if kind != _TEXT]
        """Where numbers may stand. Columns of text, such as comments, are passed over."""
        self._filled = [index for index, kind in enumerate(kinds) if kind == _NUMBER]
        self.first_line = self._first_line()
        self.header = [
            [text(cell) for cell in cells] for _, cells in self._rows_above(self.first_line)
        ]
        self.side_header = [
            [text(cell) if index in self._settings else "" for index, cell in enumerate(cells)]
            for cells in (top if self._settings else [])
        ]

    def _rows(self) -> Iterator[Row]:
        for line, cells in self._all_rows():
            if any(not isinstance(cell, str) or cell.strip() for cell in cells):
                yield line, cells

    def _rows_above(self, first_line: int) -> Iterator[Row]:
        for row in self._rows():
            if row[0] >= first_line:
                return
            yield row

    def _kinds(self, cells: Sequence[Cell]) -> str:
        values = (
            None if index in self._settings else number(cell, self.decimal_comma)
            for index, cell in enumerate(cells)
        )
        return "".join(
            _TEXT if value is None else _BLANK if math.isnan(value) else _NUMBER for value in values
        )

    def _typical_row(self, sample: Sequence[Sequence[Cell]]) -> str:
        counts = Counter(kinds for kinds in map(self._kinds, sample) if _NUMBER in kinds)
        if not counts:
            raise NoTable("it holds no table of numbers")
        # In a short file the settings outnumber the data, but they have fewer numbers a row.
        kinds = max(
            reversed(counts),
            key=lambda kinds: counts[kinds] * kinds.count(_NUMBER) / (1 + (_TEXT in kinds)),
        )
        check_size(0, len(kinds))
        return kinds

    def _first_line(self) -> int:
        """The first row of numbers alone, or else of a run of rows that hold numbers."""
        run: list[int] = []
        spoilt: int | None = None
        for line, cells in islice(self._rows(), MOST_HEADER_ROWS):
            kinds = self._kinds(cells)
            wanted = [kinds[index] for index in self._filled if index < len(kinds)]
            if (
                len(wanted) < len(self._filled)
                or wanted[0] == _TEXT
                or _NUMBER not in wanted
                or _is_heading(cells)
            ):
                run.clear()
                # A first row with one bad cell is to be refused, not taken for a heading.
                fractions = sum(
                    _has_fraction(cells[index]) for index in self._filled[: len(wanted)]
                )
                spoilt = (
                    line
                    if fractions > 1 and kinds.count(_NUMBER) == len(self._filled) - 1
                    else None
                )
                continue
            run.append(line)
            if _TEXT not in kinds or len(run) == _ROWS_THAT_START_DATA:
                break
        if not run:
            raise NoTable("it holds no table of numbers")
        return spoilt or run[0]

    def start_at(self, header_row: int) -> None:
        """Count the header's rows from this one on as data."""
        self.first_line = next(islice(self._rows(), header_row, None))[0]
        del self.header[header_row:]

    def body(self) -> Iterator[Row]:
        """The rows of data. Remarks may follow them, but only comments may interrupt them."""
        remark: Row | None = None
        for line, cells in self._rows():
            if line < self.first_line or (0 in self._filled and _is_comment(cells[0])):
                continue
            lead = cells[self._filled[0]] if self._filled[0] < len(cells) else ""
            if not self._is_reading(lead) and self._is_remark(cells):
                remark = remark or (line, cells)
                continue
            if remark:
                words = " ".join(filter(None, map(text, remark[1])))[:40]
                raise InputError(f"{self.place(remark[0])}: “{words}” interrupts the numbers")
            yield line, cells

    def _is_reading(self, cell: Cell) -> bool:
        value = number(cell, self.decimal_comma)
        return value is not None and not math.isnan(value)

    def _is_remark(self, cells: Sequence[Cell]) -> bool:
        kinds = self._kinds(cells)
        if any(kinds[index : index + 1] == _NUMBER for index in self._filled):
            return False
        # A label with nothing but gaps beside it is still a row of the table.
        stray = any(kinds[index : index + 1] == _TEXT for index in self.columns)
        return stray or (_TEXT in kinds and len(cells) <= self._filled[-1])

    def numbers(self, progress: Progress) -> FloatArray:
        """(column, row), for `columns`. A missing value is NaN."""
        values = array("d")
        for count, (line, cells) in enumerate(self.body()):
            if count % 512 == 0:
                progress(min(line / self._last_line, 1.0))
                check_size(len(values))
            values.extend(self._row_values(line, cells))
        return np.frombuffer(values).reshape(-1, len(self.columns)).T.copy()

    def _row_values(self, line: int, cells: Sequence[Cell]) -> list[float]:
        if len(cells) <= self._filled[-1]:
            raise InputError(
                f"{self.place(line)} is cut short: it has {len(cells)} of {self.width} cells"
            )
        if any(map(self._is_reading, cells[self.width :])):
            raise InputError(
                f"{self.place(line)} has {len(cells)} cells, where the others have {self.width}"
            )
        values = []
        for index in self.columns:
            value = number(cells[index], self.decimal_comma) if index < len(cells) else None
            if value is None and index in self._filled:
                mark = "comma" if self.decimal_comma else "point"
                raise InputError(
                    f"{self.place(line)}, column {index + 1}: “{text(cells[index])[:40]}” "
                    f"is not a number with a decimal {mark}"
                )
            values.append(math.nan if value is None else value)
        return values

    def check_text_columns(self, label_column: int | None = None) -> None:
        """Refuse numbers that are written so that their column would be passed over as text."""
        passed_over = set(range(self.width)) - {*self.columns, label_column, *self._settings}
        for line, cells in islice(self.body(), _ROWS_CHECKED_FOR_TEXT if passed_over else 1):
            for index, cell in enumerate(map(text, cells)):
                if index == label_column or index in self._settings:
                    continue
                where = f"{self.place(line)}, column {index + 1}: “{cell}”"
                if (match := _WITH_UNIT.fullmatch(cell)) and known_unit(match[1]):
                    raise InputError(f"{where} has a unit, which belongs in the heading")
                if _ACCOUNTANTS_MINUS.fullmatch(cell):
                    raise InputError(f"{where} must be written with a minus sign in front")

    def place(self, line: int) -> str:
        return f"{self._line_word} {line}"

    def place_of_row(self, row: int) -> str:
        return self.place(next(islice(self.body(), row, None))[0])


def _columns_of_settings(cells: Sequence[Cell]) -> set[int]:
    """Older Tektronix and Siglent files list their settings in three columns beside the data."""
    if len(cells) < 5 or text(cells[0]).lower() != "record length":
        return set()
    starts = [index for index, cell in enumerate(cells) if cell == cells[0]]
    # Newer files have them above the data, and repeat them for each channel.
    if {2, 3} & set(starts) or not text(cells[3]) or not text(cells[4]) or text(cells[2]).isdigit():
        return set()
    return {start + offset for start in starts for offset in range(3)}


def _is_comment(first: Cell) -> bool:
    """Not a spreadsheet's #N/A or #DIV/0!, which stands for a sample."""
    return (
        isinstance(first, str) and first[:1] == "#" and not re.fullmatch(r"#[A-Z/0]+[!?]?", first)
    )


def _has_fraction(cell: Cell) -> bool:
    return 0 < (number(cell, True) or number(cell) or 0) % 1 < 1


def _is_heading(cells: Sequence[Cell]) -> bool:
    """Numbers that are no data: a setting's, a feature table's headings, or pandas' headings."""
    labels = [text(cell).lower() for cell in cells]
    numbered = len(labels) > 2 and labels == ["", *map(str, range(len(labels) - 1))]
    return numbered or "state" in labels or labels[0].endswith(":")
