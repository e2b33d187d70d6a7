"""Checks an installation by using it: every workspace on the demos, and a virtual capture."""

import os
import tempfile
import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import cast

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QSettings, QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication

from shm_gui.model.errors import InputError
from shm_gui.model.paths import DOCS
from shm_gui.model.progress import Progress
from shm_gui.ui.application import show_window
from shm_gui.ui.panels.capture.workspace import CaptureWorkspace
from shm_gui.ui.plots.figure_view import FigureView
from shm_gui.ui.theme import apply_theme
from shm_gui.ui.widgets.banners import MessageBar
from shm_gui.ui.window import MainWindow
from shm_gui.workflows.demos import write_demo

_DEMO_OF_WORKSPACE = {
    "diagnose": "plate",
    "signals": "hole",
    "locate": "hole",
    "bogie": "bogie",
    "classifier": "bogie",
}
_TRIALS = 10
_TIMEOUT_S = 180
_LEAST_COLOURED_PIXELS = 200


class _Fault(Exception):
    pass


def coloured_pixels(view: FigureView) -> int:
    """How much colour lies inside a plot's axes. A blank plot has none."""
    canvas = view.canvas
    picture = canvas.grab(canvas.view_box.sceneBoundingRect().toRect()).toImage()
    picture = picture.convertToFormat(QImage.Format.Format_RGB32)
    pixels = np.frombuffer(picture.constBits(), np.uint8).reshape(-1, 4)[:, :3]
    return int((np.ptp(pixels, axis=1) > 50).sum())


def busy(window: MainWindow) -> bool:
    """Whether a job is running or a figure is still to be drawn."""
    return bool(window.jobs.running) or any(view.busy for view in window.findChildren(FigureView))


def _settle(window: MainWindow) -> None:
    """Run the window until it has had no job for some moments."""
    deadline, quiet, loop = time.monotonic() + _TIMEOUT_S, 0, QEventLoop()
    while quiet < 5:
        if time.monotonic() > deadline:
            raise _Fault(f"still busy after {_TIMEOUT_S} s")
        QTimer.singleShot(20, loop.quit)
        loop.exec()
        quiet = 0 if busy(window) else quiet + 1


def _require_drawn(window: MainWindow, name: str, screenshots: Path | None) -> None:
    _settle(window)
    window.status.clear()
    if screenshots and not window.grab().save(str(screenshots / f"{name}.png")):
        raise InputError(f"{screenshots}: a screenshot cannot be written there.")
    if window.message.isVisible():
        raise _Fault(window.message.detail.text())
    views = window.workspaces[name].findChildren(FigureView)
    shown = [view for view in views if view.figure and not view.visibleRegion().isEmpty()]
    if not shown or any(coloured_pixels(view) < _LEAST_COLOURED_PIXELS for view in shown):
        bars = window.workspaces[name].findChildren(MessageBar)
        raise _Fault(
            next((bar.detail.text() for bar in bars if bar.isVisible()), "a plot is blank")
        )
    if not (DOCS / f"{name}.md").is_file():
        raise _Fault("its guide is missing")


def _check_workspace(window: MainWindow, name: str, folder: Path, screenshots: Path | None) -> None:
    path = folder / f"Demo {_DEMO_OF_WORKSPACE[name]}.shm"
    if not path.exists():
        write_demo(_DEMO_OF_WORKSPACE[name], path)
    window.files.open_path(path)
    _settle(window)
    window.request(name)
    _require_drawn(window, name, screenshots)


def _check_capture(window: MainWindow, folder: Path, screenshots: Path | None) -> None:
    window.files.create(folder / "Virtual bench.shm")
    _settle(window)
    capture = cast(CaptureWorkspace, window.workspaces["capture"])
    capture.session.connect_bench()
    _settle(window)
    capture.run.form.show_settings(replace(capture.run.form.settings, trials=_TRIALS))
    capture.run.record_button.click()
    _require_drawn(window, "capture", screenshots)
    if (count := sum(trial.whole for trial in capture.document.contents.trials)) != _TRIALS:
        raise _Fault(f"the virtual bench recorded {count} of {_TRIALS} trials")


def _check_report(folder: Path) -> None:
    from shm_gui.ui.report.pdf import Printer
    from shm_gui.workflows.opening import open_data
    from shm_gui.workflows.report import gather_report

    with open_data(folder / "Demo hole.shm") as campaign:
        printer = Printer(gather_report(campaign))
    list(printer.steps())
    if not printer.content.startswith(b"%PDF") or printer.page_count < 2:
        raise _Fault("the PDF is empty")


def _check_readers(folder: Path) -> None:
    from shm_gui.storage.readers import READERS, read_file
    from shm_gui.storage.readers.recording import Recording

    for reader in set(READERS.values()):
        import_module(f"shm_gui.storage.readers.{reader}")
    path = folder / "scope.csv"
    path.write_text("Time (s),CH1 (V)\n" + "".join(f"{at}e-6,{at % 7}\n" for at in range(50_000)))
    if not isinstance(read_file(path), Recording):
        raise _Fault("a waveform file was misread")


def self_test(
    application: QApplication, screenshots: Path | None, theme: str, progress: Progress
) -> dict[str, str]:
    """Each check's fault, or nothing if it passed. The user's preferences are left alone."""
    if screenshots:
        try:
            screenshots.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"{screenshots}: cannot be created: {error.strerror}.") from error
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        os.environ["XDG_CONFIG_HOME"] = name
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, name)
        window = show_window(application)
        apply_theme(theme)
        window.showNormal()
        window.resize(1366, 740)
        checks: dict[str, Callable[[], None]] = {
            "capture": partial(_check_capture, window, folder, screenshots),
            **{
                each: partial(_check_workspace, window, each, folder, screenshots)
                for each in _DEMO_OF_WORKSPACE
            },
            "report": partial(_check_report, folder),
            "readers": partial(_check_readers, folder),
        }
        faults = dict.fromkeys(checks, "")
        try:
            for done, (title, check) in enumerate(checks.items()):
                progress(done / len(checks), f"Checking {title}")
                try:
                    check()
                except Exception as error:
                    faults[title] = str(error) if isinstance(error, _Fault) else repr(error)
        finally:
            window.close()
            window.deleteLater()
            application.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    return faults
