"""A `Table` as blocks of a page."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QFontMetricsF, QPainter

from shm_gui.model.presentation import Table, Tone
from shm_gui.ui.report.blocks import (
    CAPTION,
    GAP,
    SMALL,
    Block,
    Style,
    Text,
    font,
    heading,
    paragraph,
)
from shm_gui.ui.theme import LIGHT

_CELL = Style(10)
_TITLES = Style(10, bold=True)
_PADDING = 7
_WIDEST_WORD = 130
_MOST_ROWS = 400
_UNBROKEN_ROWS = 12
"""A table this short moves to the next page whole."""


def table_blocks(table: Table, width: float) -> Iterator[Block]:
    """Columns that do not fit go in a further table, with the first column repeated."""
    if not table.rows:
        yield from paragraph(table.note, SMALL, width)
        return
    rows = [
        [column.text(cell) for column, cell in zip(table.columns, row, strict=True)]
        for row in table.rows[:_MOST_ROWS]
    ]
    titles = [column.title.replace("\n", " ") for column in table.columns]
    least, most = np.transpose(
        [_widths(title, cells) for title, *cells in zip(titles, *rows, strict=True)]
    )
    numeric = [
        not any(isinstance(cell, str) for cell in cells) and any(cell is not None for cell in cells)
        for cells in zip(*table.rows[:_MOST_ROWS], strict=True)
    ]
    for number, group in enumerate(_column_groups(least.tolist(), width)):
        wanted = most[group] - least[group]
        spare = width - least[group].sum()
        granted = wanted * min(1, spare / max(wanted.sum(), 1))
        widths = (least[group] + granted + (spare - granted.sum()) / len(group)).tolist()
        right = [numeric[at] for at in group]
        yield heading(table.title + (", continued" if number else ""), CAPTION, width)
        head = _row([titles[at] for at in group], widths, right, _TITLES, QColor(LIGHT.window))
        yield replace(head, space_above=GAP / 2, keep_with_next=True)
        for index, row in enumerate(rows):
            tone = table.tones[index] if table.tones else Tone.PLAIN
            shade = None if tone == Tone.PLAIN else LIGHT.tint(tone)
            block = _row([row[at] for at in group], widths, right, _CELL, shade)
            tied = len(rows) <= _UNBROKEN_ROWS and block.height < 50
            tied = (tied or index in (0, len(rows) - 2)) and index < len(rows) - 1
            yield replace(block, heading=head, keep_with_next=tied)
    cut = f"The first {len(rows)} of {len(table.rows):,} rows. " * (len(rows) < len(table.rows))
    yield from paragraph(cut + table.note, SMALL, width, GAP / 2)


def _widths(title: str, cells: Sequence[str]) -> tuple[float, float]:
    """The width of a column at which no word is broken, and that at which no cell wraps."""
    plain = QFontMetricsF(font(_CELL)).horizontalAdvance
    bold = QFontMetricsF(font(_TITLES)).horizontalAdvance
    texts = set(cells)
    words = {word for text in texts for word in text.split()}
    least = min(_WIDEST_WORD, max([0, *map(plain, words), *map(bold, title.split())]))
    most = max(least, bold(title), *map(plain, texts))
    # Wrapping a short cell saves little room and costs a line.
    least = max(least, *(each for each in map(plain, texts) if each <= _WIDEST_WORD), 0)
    return least + 2 * _PADDING + 2, most + 2 * _PADDING + 2


def _column_groups(widths: Sequence[float], room: float) -> list[list[int]]:
    groups = [[0]]
    for at in range(1, len(widths)):
        if sum(widths[each] for each in groups[-1]) + widths[at] > room:
            groups.append([0])
        groups[-1].append(at)
    return groups


def _row(
    cells: Sequence[str],
    widths: Sequence[float],
    right: Sequence[bool],
    style: Style,
    shade: QColor | None,
) -> Block:
    texts = [
        Text(cell, style, width - 2 * _PADDING, right=at_right, most_lines=20)
        for cell, width, at_right in zip(cells, widths, right, strict=True)
    ]
    height = max(text.height for text in texts) + 4

    def paint(painter: QPainter) -> None:
        if shade:
            painter.fillRect(QRectF(0, 0, sum(widths), height), shade)
        painter.fillRect(QRectF(0, height - 0.5, sum(widths), 0.5), QColor(LIGHT.line))
        for at, text in enumerate(texts):
            text.draw(painter, sum(widths[:at]) + _PADDING, 2)

    return Block(height, paint)
