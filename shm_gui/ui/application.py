"""What the process needs around the window: the log, garbage collection and warming up."""

import gc
import logging
import sys
from functools import partial
from logging.handlers import RotatingFileHandler
from pathlib import Path
from types import TracebackType

from PySide6.QtCore import QObject, QTimer
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QApplication

from shm_gui.model.paths import RESOURCES
from shm_gui.ui.jobs import explain
from shm_gui.ui.preferences import log_path, preferences
from shm_gui.ui.theme import apply_theme
from shm_gui.ui.window import MainWindow

_COLLECT_MS = 500
_LOG_BYTES = 1 << 20
# Qt calls into Python thousands of times a frame, and waits this long for a busy worker each time.
_SWITCH_INTERVAL_S = 1e-4


class Housekeeping(QObject):
    """Confines garbage collection to the GUI thread: on a worker it can destroy a widget."""

    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self._jobs = window.jobs
        gc.disable()
        self._timer = QTimer(self, interval=_COLLECT_MS)
        self._timer.timeout.connect(self._collect)
        self._timer.start()

    def _collect(self) -> None:
        counts, limits = gc.get_count(), list(gc.get_threshold())
        # A full collection shares the GIL with the workers, so it waits a while for them to end.
        limits[2] *= 10 if self._jobs.running else 1
        due = [generation for generation in range(3) if counts[generation] > limits[generation]]
        if due:
            gc.collect(due[-1])


def _start_log(path: Path) -> None:
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        handler = RotatingFileHandler(path, maxBytes=_LOG_BYTES, backupCount=1, encoding="utf-8")
    except OSError:
        return  # Python then logs to standard error.
    logging.basicConfig(handlers=[handler], format="%(asctime)s %(levelname)s %(message)s")


def show_window(application: QApplication) -> MainWindow:
    application.setApplicationName("shm-gui")
    application.setDesktopFileName("shm-gui")
    application.setWindowIcon(QIcon(str(RESOURCES / "shm-gui.svg")))
    sys.setswitchinterval(_SWITCH_INTERVAL_S)
    _start_log(log_path())
    apply_theme(str(preferences().value("theme")))
    window = MainWindow()
    Housekeeping(window)

    def report(_kind: type[BaseException], error: BaseException, _: TracebackType | None) -> None:
        if isinstance(error, KeyboardInterrupt):
            window.close()
        else:
            window.message.say(explain(error))

    sys.excepthook = report
    window.show()
    # Libraries stay for good; frozen, they no longer slow down each full collection.
    QTimer.singleShot(50, window, partial(window.stack.warm_up, gc.freeze))
    return window
