"""What the window remembers between runs, and the file dialogs that remember their folder."""

from pathlib import Path

from PySide6.QtCore import QByteArray, QSettings, QStandardPaths
from PySide6.QtWidgets import QFileDialog, QWidget

from shm_gui.model.errors import InputError
from shm_gui.model.wording import unused_name

CAMPAIGN_FILES = "Campaigns (*.shm)"
_RECENT_COUNT = 8


def preferences() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "shm-gui", "window")


def remembered_bytes(key: str) -> QByteArray:
    value = preferences().value(key)
    return value if isinstance(value, QByteArray) else QByteArray()


def recent_files() -> list[Path]:
    return [Path(line) for line in str(preferences().value("recent", "")).splitlines()]


def remember_file(path: Path) -> None:
    newest = list(dict.fromkeys([path.resolve(), *recent_files()]))[:_RECENT_COUNT]
    preferences().setValue("recent", "\n".join(map(str, newest)))


def _documents() -> Path:
    return Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.DocumentsLocation))


def unused_path(name: str, suffix: str, folder: Path | None = None) -> Path:
    """Where a file goes when the user has not been asked, as for a demo or a report."""
    folder = folder or _documents() / "shm-gui"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        taken = {path.stem for path in folder.iterdir()}
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}. Use File ▸ New campaign first.") from error
    return folder / f"{unused_name(name, taken)}.{suffix}"


def _ask(dialog: QFileDialog) -> list[Path]:
    paths = [Path(name) for name in dialog.selectedFiles()] if dialog.exec() else []
    dialog.deleteLater()
    if paths:
        preferences().setValue("folder", str(paths[0].parent))
    return paths


def _dialog(parent: QWidget, title: str, filters: str = "") -> QFileDialog:
    return QFileDialog(
        parent, title, str(preferences().value("folder", str(_documents()))), filters
    )


def ask_files(parent: QWidget, title: str, filters: str = "", *, many: bool = False) -> list[Path]:
    dialog = _dialog(parent, title, filters)
    mode = QFileDialog.FileMode
    dialog.setFileMode(mode.ExistingFiles if many else mode.ExistingFile)
    return _ask(dialog)


def ask_folder(parent: QWidget, title: str) -> list[Path]:
    dialog = _dialog(parent, title)
    dialog.setFileMode(QFileDialog.FileMode.Directory)
    return _ask(dialog)


def ask_save_path(parent: QWidget, title: str, name: str, kind: str, suffix: str) -> Path | None:
    """Ask where to write a file of one kind, such as ("PDF", "pdf"). `name` may be any text."""
    dialog = _dialog(parent, title, f"{kind} (*.{suffix})")
    dialog.setAcceptMode(QFileDialog.AcceptMode.AcceptSave)
    dialog.setDefaultSuffix(suffix)
    safe = "".join(letter if letter.isalnum() or letter in " -_" else " " for letter in name)
    dialog.selectFile(f"{' '.join(safe.split())[:80]}.{suffix}")
    return next(iter(_ask(dialog)), None)


def log_path() -> Path:
    folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.GenericDataLocation)
    return Path(folder) / "shm-gui" / "shm-gui.log"
