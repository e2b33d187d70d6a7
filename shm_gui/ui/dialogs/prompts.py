"""Dialogs that never block the event loop, and that close with their campaign."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QInputDialog, QWidget

from shm_gui.ui.document import Document


def tie_to_document(dialog: QDialog, document: Document, title: str) -> None:
    dialog.setWindowTitle(title)
    dialog.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
    document.closing.connect(dialog.reject)


def _prompt(
    parent: QWidget, document: Document, text: str, then: Callable[[str], object]
) -> QInputDialog:
    dialog = QInputDialog(parent)
    tie_to_document(dialog, document, "shm-gui")
    dialog.setLabelText(text)
    dialog.textValueSelected.connect(then)
    return dialog


def ask_text(
    parent: QWidget, document: Document, prompt: str, text: str, then: Callable[[str], object]
) -> None:
    dialog = _prompt(parent, document, prompt, lambda typed: then(typed.strip()))
    dialog.setTextValue(text)
    dialog.open()


def ask_choice(
    parent: QWidget,
    document: Document,
    prompt: str,
    choices: Sequence[str],
    then: Callable[[str], object],
    *,
    editable: bool = False,
) -> None:
    dialog = _prompt(parent, document, prompt, then)
    dialog.setComboBoxItems(choices)
    dialog.setComboBoxEditable(editable)
    dialog.open()
