"""Small building blocks with the product's spacing, in which users' text stays text."""

import html
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QFont, QPainter, QPaintEvent, QPalette
from PySide6.QtWidgets import (
    QBoxLayout,
    QComboBox,
    QLabel,
    QLayout,
    QPushButton,
    QSizePolicy,
    QWidget,
)

from shm_gui.ui.theme import SPACING, icon

Item = QWidget | QLayout | str | None | tuple[QWidget | QLayout, int]
"""A widget or layout, perhaps with its stretch; text for a label; or None for stretching space."""


def label(text: str = "", *, wrap: bool = False, muted: bool = False, scale: float = 1) -> QLabel:
    """A plain-text label. A scale other than 1 makes it a bold heading."""
    widget = QLabel(text, textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    if muted:
        widget.setForegroundRole(QPalette.ColorRole.PlaceholderText)
    if scale != 1:
        font = widget.font()
        font.setPointSizeF(font.pointSizeF() * scale)
        font.setWeight(QFont.Weight.DemiBold)
        widget.setFont(font)
    return widget


class Aside(QLabel):
    """A muted line at the right, which takes the room that is left and shortens itself to fit."""

    def __init__(self) -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setForegroundRole(QPalette.ColorRole.PlaceholderText)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)

    def setText(self, text: str) -> None:
        super().setText(text)
        self.setToolTip(tooltip(text))

    def paintEvent(self, _event: QPaintEvent) -> None:
        room = self.rect().adjusted(SPACING, 0, -SPACING, 0)
        text = self.fontMetrics().elidedText(
            self.text(), Qt.TextElideMode.ElideMiddle, room.width()
        )
        with QPainter(self) as painter:
            painter.drawText(
                room, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter, text
            )


def tooltip(text: str) -> str:
    """Plain text as a tooltip, which Qt would otherwise take for markup. It also wraps."""
    return f"<qt>{html.escape(text)}</qt>".replace("\n", "<br>") if text else ""


def button(
    text: str, clicked: Callable[[], object], icon_name: str = "", tip: str = ""
) -> QPushButton:
    widget = QPushButton(text, autoDefault=False)
    widget.setToolTip(tooltip(tip))
    if icon_name:
        widget.setIcon(icon(icon_name))
    widget.clicked.connect(clicked)
    return widget


def row(*items: Item, margin: int = 0) -> QBoxLayout:
    return _box(QBoxLayout.Direction.LeftToRight, items, margin)


def column(*items: Item, margin: int = 0) -> QBoxLayout:
    return _box(QBoxLayout.Direction.TopToBottom, items, margin)


def _box(direction: QBoxLayout.Direction, items: Sequence[Item], margin: int) -> QBoxLayout:
    box = QBoxLayout(direction)
    box.setContentsMargins(margin, margin, margin, margin)
    box.setSpacing(SPACING)
    for item in items:
        part, stretch = item if isinstance(item, tuple) else (item, 0)
        if part is None:
            box.addStretch(1)
        elif isinstance(part, QLayout):
            box.addLayout(part, stretch)
        else:
            box.addWidget(label(part) if isinstance(part, str) else part, stretch)
    return box


class Chooser(QComboBox):
    """A choice among values that keeps the user's pick when the list changes.

    `activated` tells of the user's picks only.
    """

    def __init__(self, name: str, choices: Sequence[tuple[Any, str]] = ()) -> None:
        super().__init__()
        self._choices: list[tuple[Any, str]] = []
        self.setAccessibleName(name)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setMaximumWidth(260)
        self.setMinimumWidth(60)
        self.set_choices(choices)

    @property
    def value(self) -> Any:
        return self._choices[self.currentIndex()][0] if self._choices else None

    def set_choices(self, choices: Sequence[tuple[Any, str]]) -> None:
        """(value, label) pairs."""
        if list(choices) != self._choices:
            picked = self.value
            self._choices = list(choices)
            with QSignalBlocker(self):
                self.clear()
                self.addItems([text for _, text in choices])
            self.choose(picked)

    def choose(self, value: object) -> None:
        values = [each for each, _ in self._choices]
        if value in values:
            with QSignalBlocker(self):
                self.setCurrentIndex(values.index(value))


class PhaseChooser(Chooser):
    def __init__(self) -> None:
        super().__init__("Phase")

    def set_phases(self, names: Iterable[str]) -> None:
        """`names` are from `Layout.phase_name`: the transducer that drives, where it is known."""
        choices = []
        for at, name in enumerate(names):
            title = f"Phase {at + 1}"
            choices.append((at, title if name == title.lower() else f"{title}: {name} drives"))
        self.set_choices(choices)
