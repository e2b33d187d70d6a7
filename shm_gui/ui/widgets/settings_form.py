"""Forms that are generated from settings dataclasses."""

import math
from dataclasses import replace
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import (
    QCheckBox,
    QFormLayout,
    QFrame,
    QLineEdit,
    QSpinBox,
    QToolButton,
    QWidget,
)

from shm_gui.model.contents import Key
from shm_gui.model.errors import InputError
from shm_gui.model.presentation import Tone
from shm_gui.model.settings import SettingInfo, described, value_type
from shm_gui.ui.document import Document
from shm_gui.ui.theme import SPACING, icon
from shm_gui.ui.widgets.banners import MessageBar
from shm_gui.ui.widgets.basics import Chooser, button, column, label, row, tooltip

_EDITOR_WIDTH = 110


def parse_number(text: str, what: str) -> float:
    """A number as it was typed, with a decimal point or comma."""
    try:
        value = float(text.replace(",", ".").replace("−", "-"))
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"{what} must be a number, not “{text}”.")
    return value


class _Field:
    """One setting and its editor."""

    def __init__(self, settings: type, name: str, info: SettingInfo) -> None:
        self.info = info
        self.kind, self.optional = value_type(settings, name)
        self.editor: Chooser | QCheckBox | QSpinBox | QLineEdit
        if info.choices:
            self.editor = Chooser(info.label, info.choices)
            self.edited = self.editor.activated
        elif self.kind is bool:
            self.editor = QCheckBox()
            self.edited = self.editor.clicked
        elif self.kind is int and not self.optional:
            self.editor = QSpinBox()
            self.editor.setKeyboardTracking(False)
            self.editor.setRange(int(info.minimum), int(min(info.maximum, 2**31 - 1)))
            self.edited = self.editor.valueChanged
        else:
            self.editor = QLineEdit(placeholderText=info.unset if self.optional else "")
            self.edited = self.editor.editingFinished
        if info.choices:
            self.editor.setMinimumWidth(_EDITOR_WIDTH)
        elif self.kind in (int, float):
            self.editor.setFixedWidth(_EDITOR_WIDTH)
        self.editor.setObjectName(name)
        self.editor.setAccessibleName(info.label)
        self.editor.setToolTip(tooltip(info.tip))

    def show(self, value: Any) -> None:
        with QSignalBlocker(self.editor):
            if isinstance(self.editor, Chooser):
                self.editor.choose(value)
            elif isinstance(self.editor, QCheckBox):
                self.editor.setChecked(value)
            elif isinstance(self.editor, QSpinBox):
                self.editor.setValue(value)
            else:
                self.editor.setText(self._text(value))

    def read(self, current: Any) -> Any:
        if isinstance(self.editor, Chooser):
            return self.editor.value
        if isinstance(self.editor, QCheckBox):
            return self.editor.isChecked()
        if isinstance(self.editor, QSpinBox):
            return self.editor.value()
        text = self.editor.text().strip()
        if text == self._text(current):
            return current  # Its rounded text must not replace the exact value.
        if not text and self.optional:
            return None
        if self.kind is str:
            return text
        return self.kind(parse_number(text, self.info.label) / self.info.scale)

    def _text(self, value: Any) -> str:
        if value is None or isinstance(value, str):
            return value or ""
        return f"{value * self.info.scale:.8g}"


class SettingsForm(QWidget):
    """Edits the fields that were declared with `setting`. It emits only valid settings."""

    changed = Signal(object)

    def __init__(self, settings: Any) -> None:
        super().__init__()
        self.settings = settings
        self.message = MessageBar()
        self.form = QFormLayout()
        self.form.setSpacing(SPACING)
        self._fields = {
            name: _Field(type(settings), name, info) for name, info in described(settings).items()
        }
        self.titles = [label(field.info.label) for field in self._fields.values()]
        for title, (name, field) in zip(self.titles, self._fields.items(), strict=True):
            title.setToolTip(tooltip(field.info.tip))
            stretch = field.kind is str and not field.info.choices
            unit = (label(field.info.unit), 0 if stretch else 1)
            self.form.addRow(title, row((field.editor, int(stretch)), unit))
            field.edited.connect(partial(self._edited, name))
        self.setLayout(column(self.form, self.message))
        self.show_settings(settings, everything=True)

    def show_settings(self, settings: Any, *, everything: bool = False) -> None:
        """A field whose value is unchanged is left alone, since the user may be typing in it."""
        before, self.settings = self.settings, settings
        for name, field in self._fields.items():
            if everything or getattr(before, name) != getattr(settings, name):
                field.show(getattr(settings, name))

    def _edited(self, name: str, *_: object) -> None:
        field, current = self._fields[name], getattr(self.settings, name)
        try:
            settings = replace(self.settings, **{name: field.read(current)})
        except InputError as error:
            self.message.say(str(error))
            field.show(current)
            return
        if settings != self.settings:
            self.message.hide()
            self.settings = settings
            self.changed.emit(settings)


class StoredForm(SettingsForm):
    """A form whose settings are kept in the campaign."""

    def __init__(self, document: Document, key: Key[Any]) -> None:
        super().__init__(document.contents.get(key))
        self._document = document
        self._key = key
        self._stored = self.settings
        self.changed.connect(self._store)
        document.changed.connect(self._load)

    @property
    def has_defaults(self) -> bool:
        default = self._key.default
        return all(getattr(self._stored, name) == getattr(default, name) for name in self._fields)

    def restore_defaults(self) -> None:
        self.show_settings(self._key.default)
        self._store(self._key.default)

    def _store(self, settings: object) -> None:
        self._document.put(self._key, settings)

    def _load(self) -> None:
        if (stored := self._document.contents.get(self._key)) != self._stored:
            self._stored = stored
            self.show_settings(stored)


class SettingsButton(QToolButton):
    """Parameters, folded away behind a button. It belongs among an `AnswerPanel`'s controls.

    Text among `parts` is a heading. The button says when the answer does not rest on the defaults.
    """

    def __init__(self, document: Document, *parts: Key[Any] | str) -> None:
        super().__init__()
        self.setToolTip("The defaults suit most data")
        self.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        rows = [
            label(part, scale=1.01) if isinstance(part, str) else StoredForm(document, part)
            for part in parts
        ]
        self.forms = [each for each in rows if isinstance(each, StoredForm)]
        self.sheet = QFrame(self, Qt.WindowType.Popup, frameShape=QFrame.Shape.Box)
        defaults = button("Restore defaults", self._restore_defaults)
        self.sheet.setLayout(column(*rows, row(None, defaults), margin=2 * SPACING))
        self.clicked.connect(self._unfold)
        document.changed.connect(self._show_standing)
        self._show_standing()

    def _show_standing(self) -> None:
        changed = not all(form.has_defaults for form in self.forms)
        self.setText("Settings (changed)" if changed else "Settings")
        self.setIcon(icon("tune", Tone.DOUBT if changed else Tone.PLAIN))

    def _unfold(self) -> None:
        titles = [each for form in self.forms for each in form.titles]
        width = max(title.sizeHint().width() for title in titles)
        for title in titles:
            title.setMinimumWidth(width)
        self.sheet.adjustSize()
        corner = self.mapToGlobal(self.rect().bottomRight())
        screen = self.screen().availableGeometry()
        self.sheet.move(
            max(screen.left(), corner.x() - self.sheet.width()),
            max(screen.top(), min(corner.y() + 2, screen.bottom() - self.sheet.height())),
        )
        self.sheet.show()
        self.sheet.focusNextChild()

    def _restore_defaults(self) -> None:
        for form in self.forms:
            form.restore_defaults()
