"""Importing what was dropped on the window or chosen in its File menu."""

from collections.abc import Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from shm_gui.ui.actions import suited_workspace
from shm_gui.ui.document import Document
from shm_gui.workflows.importing import import_files


def start_import(parent: QWidget, document: Document, paths: Sequence[Path]) -> None:
    document.long_edit(
        "importing",
        lambda campaign, progress: import_files(campaign, paths, progress=progress),
        lambda _: document.requested.emit(suited_workspace(document.contents.trials)),
    )
