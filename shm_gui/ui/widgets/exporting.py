"""Saving what a widget shows, without holding up the window."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from shm_gui.ui.jobs import WRITER, Jobs
from shm_gui.ui.preferences import ask_save_path


def export(
    widget: QWidget, name: str, kind: str, suffix: str, write: Callable[[Path], object]
) -> None:
    """Ask for a file, then call `write`, which must hold no widget, in the window's jobs."""
    owner: QObject | None = widget
    while owner and not (jobs := owner.findChild(Jobs)):
        owner = owner.parent()
    if jobs and (path := ask_save_path(widget, f"Export as {kind}", name, kind, suffix)):
        jobs.submit(f"Exporting {path.name}", lambda _: write(path), lane=WRITER, cancellable=False)
