"""Starting Qt, or saying exactly why it cannot start. This module loads without Qt."""

import ctypes
import logging
import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from shm_gui.model.errors import InputError

if TYPE_CHECKING:
    from PySide6.QtWidgets import QApplication

BLAS_THREADS = max(1, (os.cpu_count() or 2) - 1)
"""Analyses leave a core to the window."""

# Qt's own message blames xcb-cursor whichever of these is missing. Values are Debian's packages.
_CORE_LIBRARIES = {
    "libGL.so.1": "libgl1",
    "libEGL.so.1": "libegl1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libfontconfig.so.1": "libfontconfig1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_PLATFORM_LIBRARIES = {
    "xcb": {
        "libxcb-cursor.so.0": "libxcb-cursor0",
        "libxcb-icccm.so.4": "libxcb-icccm4",
        "libxcb-image.so.0": "libxcb-image0",
        "libxcb-keysyms.so.1": "libxcb-keysyms1",
        "libxcb-randr.so.0": "libxcb-randr0",
        "libxcb-render-util.so.0": "libxcb-render-util0",
        "libxcb-shape.so.0": "libxcb-shape0",
        "libxcb-xkb.so.1": "libxcb-xkb1",
        "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
    },
    "wayland": {
        "libwayland-client.so.0": "libwayland-client0",
        "libwayland-cursor.so.0": "libwayland-cursor0",
    },
}


def _platforms() -> list[str]:
    """The platform plug-ins that Qt could use on Linux."""
    if chosen := os.environ.get("QT_QPA_PLATFORM"):
        return chosen.split(";")
    displays = {"wayland": "WAYLAND_DISPLAY", "xcb": "DISPLAY"}
    return [platform for platform, variable in displays.items() if os.environ.get(variable)]


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True


def missing_packages() -> list[str]:
    """The Debian packages whose libraries Qt needs here and cannot load."""
    needed = dict(_CORE_LIBRARIES) if sys.platform == "linux" else {}
    for platform in _platforms():
        needed |= _PLATFORM_LIBRARIES.get(platform, {})
    return [package for library, package in needed.items() if not _loads(library)]


def diagnose_start(message: str) -> str:
    """Why Qt failed with this message, and what to install."""
    if missing := missing_packages():
        return (
            "Qt needs system libraries that are missing. On Debian or Ubuntu, run: "
            f"sudo apt install {' '.join(missing)}"
        )
    return f"Qt cannot start. Check that the display can be reached. Qt says: {message}"


def _unless_offscreen_chatter(_kind: object, _context: object, message: str) -> None:
    if not message.startswith("This plugin does not support"):
        logging.getLogger("qt").warning(message)


def start_qt(*, needs_display: bool = True) -> "QApplication":
    """The application object. Without `needs_display`, it draws off screen if there is none."""
    if sys.platform == "linux" and not _platforms():
        if needs_display:
            raise InputError(
                "There is no display to open the window on (DISPLAY is not set). Run it on a "
                "desktop or with “ssh -X”; “shm-gui --help” lists the commands that need none."
            )
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    try:
        from PySide6.QtCore import QtMsgType, qInstallMessageHandler
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise InputError(diagnose_start(str(error))) from error
    if isinstance(running := QApplication.instance(), QApplication):
        return running
    messages: list[str] = []

    def listen(kind: QtMsgType, _context: object, message: str) -> None:
        messages.append(message)
        if kind == QtMsgType.QtFatalMsg:
            # Qt aborts as soon as this returns, so no exception could be caught.
            print(
                "shm-gui:", *diagnose_start(messages[0]).splitlines(), file=sys.stderr, flush=True
            )
            os._exit(2)

    qInstallMessageHandler(listen)
    application = QApplication(["shm-gui"])
    qInstallMessageHandler(_unless_offscreen_chatter)
    return application


def open_window(path: Path | None) -> int:
    # This must be set before NumPy is loaded.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", str(BLAS_THREADS))
    application = start_qt()
    from shm_gui.ui.application import show_window

    window = show_window(application)
    if path:
        window.files.open_path(path)
    return application.exec()
