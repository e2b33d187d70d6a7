"""From starting the process to a painted window, against an empty pyqtgraph window."""

import os
import subprocess
import sys
import tempfile
import time

from harness import Row, seconds

# Both processes end at the first turn of the event loop after their window has been painted.
STOP_WHEN_PAINTED = """
import os
from PySide6.QtCore import QEvent, QObject, QTimer
class Watch(QObject):
    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            QTimer.singleShot(0, lambda: os._exit(0))
        return False
watch = Watch()
"""
PEER = f"""{STOP_WHEN_PAINTED}
import pyqtgraph
application = pyqtgraph.mkQApp()
window = pyqtgraph.PlotWidget()
window.resize(1366, 740)
window.viewport().installEventFilter(watch)
window.show()
application.exec()
"""
OURS = f"""{STOP_WHEN_PAINTED}
from PySide6.QtWidgets import QApplication
run = QApplication.exec
def watched(application):
    application.topLevelWindows()[0].installEventFilter(watch)
    return run()
QApplication.exec = watched
from shm_gui.cli import main
main([])
"""


def rows():
    best = {OURS: 1e9, PEER: 1e9}
    with tempfile.TemporaryDirectory() as home:
        environment = os.environ | {"XDG_CONFIG_HOME": home, "XDG_DATA_HOME": home}
        if "DISPLAY" not in environment:
            environment.setdefault("QT_QPA_PLATFORM", "offscreen")
        for script in [OURS, PEER] * 5:
            start = time.perf_counter()
            command = [sys.executable, "-c", script]
            subprocess.run(command, env=environment, check=True, timeout=60, capture_output=True)
            best[script] = min(best[script], time.perf_counter() - start)
    ratio = best[OURS] / best[PEER]
    measured = f"{ratio:.2f}× an empty pyqtgraph window's time"
    yield Row(
        "Start to a usable window",
        f"{measured} ({seconds(best[OURS])} against {seconds(best[PEER])})",
        "within 1.5×",
        ratio <= 1.5,
    )
