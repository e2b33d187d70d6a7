"""The real window, as the application starts it, with a heartbeat that notices stalls."""

import os
import tempfile
import time
from contextlib import contextmanager
from itertools import pairwise

from PySide6.QtCore import QEvent, QEventLoop, QSettings, Qt, QTimer
from threadpoolctl import threadpool_limits

from shm_gui.ui.launch import BLAS_THREADS, start_qt


@contextmanager
def running_window():
    application = start_qt(needs_display=False)
    from shm_gui.ui.application import show_window

    # The application sets this before NumPy loads, which a benchmark has done already.
    with threadpool_limits(BLAS_THREADS), tempfile.TemporaryDirectory() as home:
        os.environ["XDG_CONFIG_HOME"] = os.environ["XDG_DATA_HOME"] = home
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, home)
        window = show_window(application)
        window.showNormal()
        window.resize(1366, 740)
        watch(window, lambda: None, at_least_s=1.5)
        yield window
        window.close()
        window.deleteLater()
        application.sendPostedEvents(None, QEvent.Type.DeferredDelete)


def watch(window, act, done=lambda: True, at_least_s=0.0):
    """Act, then run the event loop until no job is left and `done()`.

    Returns the time that took, drawing included, and the longest gap between heartbeats.
    """
    from shm_gui.ui.self_test import busy

    loop, beats, quiet = QEventLoop(), [time.perf_counter()], 0

    def beat():
        nonlocal quiet
        beats.append(time.perf_counter())
        waiting = not done() or busy(window) or beats[-1] - beats[0] < at_least_s
        quiet = 0 if waiting else quiet + 1
        if quiet == 5:
            loop.quit()

    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(beat)
    timer.start()
    act()
    loop.exec()
    timer.stop()
    return beats[-1] - beats[0], max(later - earlier for earlier, later in pairwise(beats))
