"""Undo for any change to a campaign, by comparing its editable columns before and after.

Rows are never removed, only marked deleted, so that samples are never at stake.
"""

import sqlite3
from dataclasses import dataclass
from typing import Any

_EDITABLE = {
    "trial": ("state", "layout_id", "excluded", "deleted"),
    "baseline": ("name", "trial_ids", "retired", "deleted"),
    "value": ("json", "deleted"),
}
Rows = dict[tuple[str, int], tuple[Any, ...]]
Assignment = tuple[str, str, Any, int]
"""Table, column, value and row."""


@dataclass(frozen=True)
class Revision:
    undo: tuple[Assignment, ...]
    redo: tuple[Assignment, ...]


def editable_rows(connection: sqlite3.Connection) -> Rows:
    return {
        (table, row[0]): row[1:]
        for table, columns in _EDITABLE.items()
        for row in connection.execute(f"SELECT id, {', '.join(columns)} FROM {table}")
    }


def compare(before: Rows, after: Rows) -> Revision:
    undo, redo = [], []
    for (table, row_id), new in after.items():
        old = before.get((table, row_id), (*new[:-1], 1))
        for column, old_value, new_value in zip(_EDITABLE[table], old, new, strict=True):
            if old_value != new_value:
                undo.append((table, column, old_value, row_id))
                redo.append((table, column, new_value, row_id))
    return Revision(tuple(undo), tuple(redo))


def assign(connection: sqlite3.Connection, assignments: tuple[Assignment, ...]) -> None:
    for table, column, value, row_id in assignments:
        connection.execute(f"UPDATE {table} SET {column} = ? WHERE id = ?", (value, row_id))
