"""A table with a `state` column: a record a row, a feature a column."""

import unicodedata

import numpy as np

from shm_gui.model.errors import InputError
from shm_gui.model.progress import Progress
from shm_gui.storage.readers.cells import text
from shm_gui.storage.readers.recording import FeatureTable
from shm_gui.storage.readers.table import Table


def read_features(table: Table, progress: Progress) -> FeatureTable | None:
    """The features, or None if no column is headed "state"."""
    # The heading is the lowest row that spans the table, or the one above its row of units.
    spanning = [row for row in table.header if sum(map(bool, row)) > 1]
    if spanning and not _state_columns(spanning[-1]) and _only_units(table, spanning[-1]):
        spanning.pop()
    if not spanning or not _state_columns(heading := spanning[-1]):
        return None
    state_column, *others = _state_columns(heading)
    if others:
        raise InputError("two columns are headed “state”")
    table.check_text_columns(state_column)
    states = []
    for line, cells in table.body():
        state = text(cells[state_column]) if state_column < len(cells) else ""
        states.append(unicodedata.normalize("NFC", state))
        if not states[-1]:
            raise InputError(f"{table.place(line)} has no state")
    # Row by row even for text: such tables are short, and Arrow is slow to load.
    values = Table.numbers(table, progress)
    heading += [""] * table.width
    features = {
        place: heading[index] or f"Column {index + 1}"
        for place, index in enumerate(table.columns)
        # An unnamed first column holds row numbers.
        if index != state_column and (index or heading[0]) and not np.isnan(values[place]).all()
    }
    if not features:
        raise InputError("the table has no column of numbers beside “state”")
    values = values[list(features)]
    alone = len(states) > 3 and states[-1] not in states[:-1]
    if alone and np.allclose(values[:, :-1].sum(1) / values[:, -1], 1):
        raise InputError(f"{table.place_of_row(len(states) - 1)} is a total, not a record")
    return FeatureTable(list(features.values()), states, values)


def _state_columns(row: list[str]) -> list[int]:
    return [index for index, cell in enumerate(row) if cell.lstrip("# ").lower() == "state"]


def _only_units(table: Table, row: list[str]) -> bool:
    """Whether the row lies under headings that name a column of text "state"."""
    above = table.header[table.header.index(row) - 1]
    return any(index not in table.columns for index in _state_columns(above))
