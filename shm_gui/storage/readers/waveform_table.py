"""A table as a recording: the names, units and settings that makers put above the numbers."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shm_gui.model.errors import InputError
from shm_gui.model.progress import Progress
from shm_gui.storage.readers.cells import number
from shm_gui.storage.readers.columns import Column, to_traces
from shm_gui.storage.readers.facts import Facts
from shm_gui.storage.readers.recording import Trace, check_axis
from shm_gui.storage.readers.table import Table
from shm_gui.storage.readers.units import is_unit, known_unit, resolve, split_label

_NOT_ANALOGUE = re.compile(r"D\d+-D\d+|DIO ?\d+|.* Peak Detect|Comment")
_LOGIC_LINE = re.compile(r"(CH\d_)?D\d+")
_NO_UNIT = ("sequence", "value")
_MOST_UNNAMED_CHANNELS = 100  # A wider table with fewer rows has a channel a row.
_OVER_RANGE = 9e37  # SCPI instruments write 9.9E+37.


def read_segments(table: Table, progress: Progress) -> list[list[Trace]]:
    facts = Facts.of_header([*table.header, *table.side_header])
    check_axis("".join(facts.words("horizontalunits horizontalunit xunits")[:1]))
    interval_s, start_time_s = facts.interval_s, facts.start_time_s
    columns = [
        replace(column, interval_s=interval_s, start_time_s=start_time_s)
        for column in filled_columns(table, progress).values()
    ]
    row_count = len(columns[0].values) if columns else 0
    if len(columns) > max(row_count, _MOST_UNNAMED_CHANNELS) and not columns[-1].name:
        rows = np.column_stack([column.values for column in columns])
        lying = (
            Column("", "", row, interval_s, start_time_s, not at) for at, row in enumerate(rows)
        )
        return [to_traces(list(lying))]
    length = int(facts.quantity("segmentsize pointssegment") or 0)
    promised = length * (facts.quantity("segments") or 1) or facts.quantity(
        "recordlength samples points numberofdatapoints"
    )
    # An envelope has two points a row, and gating saves a part of the record.
    whole = "ENV" not in facts.words("pointformat") and all(
        re.fullmatch(r"0\.0+% to 100\.0+%", each) for each in facts.words("gating")
    )
    if whole and promised and 0 < row_count < promised:
        raise InputError(
            f"the file is cut short at {table.place_of_row(row_count - 1)}: "
            f"its header promises {promised:,.0f} samples, and it has {row_count:,}"
        )
    length = length if length > 1 else max(row_count, 1)
    return [
        _with_stated_labels(_segment(table, columns, start, length), facts, table)
        for start in range(0, row_count, length)
    ]


def _segment(table: Table, columns: Sequence[Column], start: int, length: int) -> list[Trace]:
    pieces = [replace(column, values=column.values[start : start + length]) for column in columns]
    return to_traces(pieces, lambda row: table.place_of_row(start + row))


def filled_columns(table: Table, progress: Progress) -> dict[int, Column]:
    """The analogue columns that hold any number, by their place in the row."""
    table.check_text_columns()
    block = table.numbers(progress)
    numbers = dict(zip(table.columns, block, strict=True))
    ends = dict.fromkeys(numbers, (0, 0))
    # One look at the whole table shows that most have neither gaps nor over-range marks.
    if not -_OVER_RANGE < block.min() <= block.max() < _OVER_RANGE:
        block[np.abs(block) > _OVER_RANGE] *= np.inf
        ends = {
            index: (int(blank.argmin()), int(blank[::-1].argmin()))
            for index, blank in zip(numbers, np.isnan(block), strict=True)
            if not blank.all()
        }
    columns = {}
    for index, label, unit in zip(ends, *_headings(table, list(ends)), strict=True):
        values = numbers[index]
        if _NOT_ANALOGUE.fullmatch(label) or (
            _LOGIC_LINE.fullmatch(label) and np.isin(values, (0, 1)).all()
        ):
            continue
        name, unit = (label, unit) if unit else split_label(label)
        leading = index - 1 not in ends
        columns[index] = Column(name, unit, values, leading=leading, blank_ends=ends[index])
    return columns


def _headings(table: Table, columns: Sequence[int]) -> tuple[list[str], list[str]]:
    """The names and units of these columns, from the last rows of the header."""
    rows = [
        [row[index].lstrip("#% ") if index < len(row) else "" for index in columns]
        for row in table.header[-3:]
    ]
    rows = [row for row in rows if any(cell.strip("-=_") for cell in row)]
    names = units = [""] * len(columns)
    # A lone "A" or "V" is more likely a name than a unit.
    last = rows[-1] if len(rows) > 1 or any(len(cell) > 1 for row in rows for cell in row) else []
    if 2 * sum(is_unit(cell) or cell.lower() in _NO_UNIT for cell in last) > sum(map(bool, last)):
        units = ["" if cell.lower() in _NO_UNIT else cell for cell in rows.pop()]
    if rows and _are_names(rows[-1]):
        names = rows[-1]
    return names, units


def _are_names(row: Sequence[str]) -> bool:
    """Not a title, which fills one cell, nor a setting, whose value has a fraction."""
    is_title = len(row) > 1 and not any(row[1:]) and not known_unit(split_label(row[0])[1])
    return not is_title and not any(number(cell) and "." in cell for cell in row)


def _with_stated_labels(traces: list[Trace], facts: Facts, table: Table) -> list[Trace]:
    """Fill in names and units that stand among the settings instead of above the columns."""
    stated = " ".join(facts.words("verticalunits verticalunit yunits"))
    units = [word.rpartition(":")[2] for word in stated.split()]
    if any(row[0].upper().startswith("LECROY") for row in table.header):
        units = ["V"]
    if len(units) != len(traces):
        units = [units[0] if len(set(units)) == 1 else ""] * len(traces)
    names = facts.words("source") if table.side_header else []
    if len(set(names)) != len(traces):
        names = [trace.name for trace in traces]
    labelled = []
    for trace, name, stated_unit in zip(traces, names, units, strict=False):
        unit, factor = resolve(trace.unit or stated_unit)
        values = trace.values if factor == 1 else trace.values * factor
        labelled.append(replace(trace, name=name, unit=unit, values=values))
    return labelled
