"""A table with a `state` column: a record a row, a feature a column."""

import unicodedata
from collections import Counter

import numpy as np

from shm_gui.model.errors import InputError
from shm_gui.model.progress import Progress
from shm_gui.storage.readers.cells import text
from shm_gui.storage.readers.recording import FeatureTable
from shm_gui.storage.readers.table import Table
from shm_gui.storage.readers.units import is_unit


def read_features(table: Table, progress: Progress) -> FeatureTable | None:
    """The features, or None if no column is headed "state"."""
    if not (heading := _heading(table)):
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
    # Row by row even for text: such tables are short, and Polars is slow to load.
    values = Table.numbers(table, progress)
    heading = heading + [""] * table.width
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
    return FeatureTable(list(features.values()), _one_spelling(states), values)


def _one_spelling(states: list[str]) -> list[str]:
    """Labels are typed by hand, so "Healthy" among many "healthy" is no state of its own."""
    usual: dict[str, str] = {}
    for state, _ in Counter(states).most_common():
        usual.setdefault(state.casefold(), state)
    return [usual[state.casefold()] for state in states]


def _state_columns(row: list[str]) -> list[int]:
    return [index for index, cell in enumerate(row) if cell.lstrip("# ").lower() == "state"]


def _heading(table: Table) -> list[str]:
    spanning = [at for at, row in enumerate(table.header) if sum(map(bool, row)) > 1]
    at = next((at for at in reversed(spanning) if _state_columns(table.header[at])), None)
    if at is None:
        return []
    heading = table.header[at]
    below = [each for each in spanning if each > at and not any(map(is_unit, table.header[each]))]
    if below and _state_columns(heading)[0] in table.columns:
        return []  # An instrument's setting, such as "State,Running".
    if below:
        table.start_at(below[0])  # A first record with a bad cell is refused, not passed over.
    return heading
