"""A table in text: its separator and decimal mark, and its numbers at speed."""

import csv
import re
from collections.abc import Iterable, Iterator

import numpy as np

from shm_gui.model.arrays import FloatArray
from shm_gui.model.errors import InputError
from shm_gui.model.progress import Progress
from shm_gui.storage.readers.cells import number
from shm_gui.storage.readers.recording import NoTable, check_size
from shm_gui.storage.readers.table import Row, Table

_DELIMITERS = "\t;|, "
_SPACES = re.compile(r"(?<!Channel)(?<!Kanal)\s+(?![\s(\[])")
_COMMA_NUMBER = re.compile(r"\s*[-+]?\d+,\d+([eE][-+]?\d+)?\s*")
_SETTING = re.compile(r"(?m)^[A-Za-z][^\n,;\t\d]*([,;\t]) *[-+]?\d")
_LONGEST_LINE = 1 << 20
_LINES_SAMPLED = 12
_SHORT_TEXT = 50_000
_LETTERS_AT_ONCE = 4 << 20


class TextTable(Table):
    def __init__(self, text: str, *, delimiter: str = "", lines_before: int = 0) -> None:
        self._text = text
        self._lines_before = lines_before
        lines = _sample_lines(text)
        self._delimiter = delimiter or _delimiter(text, lines)
        sample = [_split(line, self._delimiter) for line in lines]
        super().__init__(
            self._read_rows,
            sample,
            lines_before + 1 + len(text) * len(lines) // (1 + sum(map(len, lines))),
            decimal_comma=_has_decimal_comma(sample),
        )
        if self._delimiter == " " and 2 * len(self.columns) < self.width:
            raise NoTable("it holds no table of numbers")

    def _read_rows(self) -> Iterator[Row]:
        if self._delimiter == " ":
            for line, words in enumerate(_lines(self._text), self._lines_before + 1):
                yield line, _split(words, " ")
            return
        reader = csv.reader(_lines(self._text), delimiter=self._delimiter, skipinitialspace=True)
        line = self._lines_before + 1
        try:
            for cells in reader:
                yield line, cells
                line = self._lines_before + reader.line_num + 1
        except csv.Error as error:
            raise InputError(f"line {line} cannot be split into cells ({error})") from error

    def numbers(self, progress: Progress) -> FloatArray:
        # Loading Polars takes longer than reading a short table row by row.
        values = self._regular_numbers(progress) if len(self._text) > _SHORT_TEXT else None
        values = super().numbers(progress) if values is None else values
        self._check_last_number(values.shape[1])
        return values

    def _regular_numbers(self, progress: Progress) -> FloatArray | None:
        """Read a regular table. Anything else is left to the rules that can name its line."""
        start, end = 0, len(self._text)
        for _ in range(self.first_line - self._lines_before - 1):
            start = self._text.index("\n", start) + 1
        while self._text[end - 1] in "\r\n":
            end -= 1
        blocks = []
        while start < end:
            progress(start / end)
            stop = self._text.find("\n", start + _LETTERS_AT_ONCE, end) + 1 or end
            block = self._regular_block(self._text[start:stop].replace("∞", "inf").encode())
            if block is None:
                return None
            blocks.append(block)
            check_size(sum(each.size for each in blocks))
            start = stop
        return blocks[0] if len(blocks) == 1 else np.concatenate(blocks, axis=1)

    def _regular_block(self, lines: bytes) -> FloatArray | None:
        import polars

        if self.decimal_comma and b"." in lines:
            return None
        schema = {str(index): polars.String() for index in range(self.width)}
        wanted = {str(index): polars.Float64() for index in self.columns}
        try:
            frame = polars.read_csv(
                lines,
                has_header=False,
                separator=self._delimiter,
                schema=schema | wanted,
                decimal_comma=self.decimal_comma,
                null_values=["NA", "N/A"] if b"N" in lines else None,
            )
        except polars.exceptions.PolarsError:
            return None
        frame = frame.select(list(wanted)) if len(wanted) < self.width else frame
        values: FloatArray = frame.to_numpy(order="fortran", writable=True).T
        # Polars fills a row that is empty or cut short with missing values, without a word.
        if any(column.has_nulls() for column in frame) and (
            np.isnan(values).all(axis=0).any()
            or lines.count(self._delimiter.encode()) != frame.height * (self.width - 1)
        ):
            return None
        return values

    def _check_last_number(self, row_count: int) -> None:
        """A file cut inside its last number has no final line end, and breaks a fixed format."""
        if self._text[-1] in "\r\n" or row_count < 200:
            return
        *others, last = (
            len(re.split(r"[.,;\s]", line.rstrip())[-1])
            for line in self._text[-_LONGEST_LINE:].rsplit("\n", 200)[1:] or [""]
        )
        if len(set(others)) == 1 and last < others[0] and self.columns[-1] == self.width - 1:
            raise InputError(f"{self.place_of_row(row_count - 1)} is cut short in its last number")


def _lines(text: str) -> Iterator[str]:
    """Lines on demand, since often only the first few are wanted."""
    start = 0
    while start < len(text):
        stop = text.find("\n", start) + 1 or len(text)
        if stop - start > _LONGEST_LINE:
            line = text.count("\n", 0, start) + 1
            raise InputError(f"line {line} is too long: a sample belongs on a line of its own")
        yield text[start:stop]
        start = stop


def _sample_lines(text: str) -> list[str]:
    """Lines spread evenly through the text; all of them if it is short."""
    if len(text) < 2000:
        return [line for line in _lines(text) if line.strip()]
    places = (len(text) * (2 * step + 1) // (2 * _LINES_SAMPLED) for step in range(_LINES_SAMPLED))
    starts = sorted({text.rfind("\n", 0, place) + 1 for place in places})
    return [text[start : text.find("\n", start) + 1 or None][:_LONGEST_LINE] for start in starts]


def _split(line: str, delimiter: str) -> list[str]:
    if delimiter == " ":
        return [cell.strip('"') for cell in _SPACES.split(line.strip().removeprefix("# "))]
    try:
        return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
    except csv.Error:
        return []


def _delimiter(text: str, lines: list[str]) -> str:
    """The separator that leaves the most text inside numbers."""
    present = [
        each for each in _DELIMITERS if 2 * sum(each in line for line in lines) >= len(lines)
    ]
    if "," in present and _comma_is_decimal(text, lines):
        return ";"
    if len(present) == 1:
        return present[0]
    if not present:
        # A lone column has no separator, though the settings above it may.
        setting = _SETTING.search(text[:2000])
        return setting[1] if setting else "," if "," in "".join(lines) else ";"

    def letters_in_numbers(delimiter: str) -> int:
        cells = (cell.strip() for line in lines for cell in _split(line, delimiter))
        return sum(
            len(cell)
            for cell in cells
            if cell[-1:] != "," and (number(cell) is not None or number(cell, True) is not None)
        )

    return max(present, key=letters_in_numbers)


def _comma_is_decimal(text: str, lines: list[str]) -> bool:
    """Tell one column of "0,25" from two columns of whole numbers."""
    pairs = [line.strip().split(",") for line in lines if _COMMA_NUMBER.fullmatch(line)]
    if not pairs or any("." in line or ";" in line for line in lines[len(lines) // 2 :]):
        return False
    if 2 * len(pairs) < len(lines):
        return False
    heading = ""
    for line in _lines(text):
        if line.strip() and number(line, True) is not None:
            break
        heading = line.strip() or heading
    if heading:
        return "," not in heading
    if any(whole == "-0" or re.match(r"0\d|\d+[eE]", fraction) for whole, fraction in pairs):
        return True
    wholes = [float(whole) for whole, _ in pairs]
    if wholes == sorted(set(wholes)):
        return False
    raise InputError(
        f"line 1: “{','.join(pairs[0])}” may be one number or two; add a line of column names"
    )


def _has_decimal_comma(rows: Iterable[list[str]]) -> bool:
    cells = [cell for row in rows for cell in row]
    commas = [cell for cell in cells if "," in cell and number(cell, True) is not None]
    if not commas or any(number(cell) is None for cell in commas):
        return bool(commas)
    # "1,234" fits both. Instruments never group digits, so alone it has a decimal comma.
    return not any("." in cell and number(cell) is not None for cell in cells)
