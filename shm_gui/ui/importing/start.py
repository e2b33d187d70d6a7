"""Importing what was dropped on the window or chosen in its File menu."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from shm_gui.ui.document import Document
from shm_gui.ui.importing.dialog import ImportDialog, show_imported
from shm_gui.workflows.import_sources import only_exchange_files
from shm_gui.workflows.importing import import_files


def start_import(parent: QWidget, document: Document, paths: Sequence[Path]) -> None:
    document.jobs.submit(
        "", lambda _: only_exchange_files(paths), partial(_start, parent, document, paths)
    )


def _start(parent: QWidget, document: Document, paths: Sequence[Path], at_once: bool) -> None:
    if at_once:
        document.long_edit(
            "importing",
            lambda campaign, progress: import_files(campaign, paths, progress=progress),
            partial(show_imported, document),
        )
    else:
        ImportDialog(parent, document, paths).open()
