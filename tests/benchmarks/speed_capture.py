"""Recording from the virtual bench, in the window with live traces and as a command."""

import tempfile
import time
from pathlib import Path

from harness import SHM_GUI, process, within
from PySide6.QtCore import QTimer
from window_harness import running_window, watch

from shm_gui.instruments.virtual.instrument import Fault
from shm_gui.storage.campaign import Campaign

STALL_S = 0.05


def rows():
    with tempfile.TemporaryDirectory() as folder:
        yield from _in_the_window(Path(folder) / "window.shm")
        for trials in (50, 200):
            path = Path(folder) / f"{trials}.shm"
            options = ("--virtual", "--state", "A", "--trials", trials)
            elapsed_s, peak_mb, output = process(*SHM_GUI, "capture", path, *options)
            assert f"saved trial {trials}" in output
            yield within(f"`capture`, {trials} trials", elapsed_s, memory=f"{peak_mb:.0f} MB")


def _in_the_window(path):
    Campaign.open(path, create=True).close()
    with running_window() as window:
        watch(window, lambda: window.files.open_path(path), lambda: "capture" in window.workspaces)
        capture = window.workspaces["capture"]
        session, findings = capture.session, capture.header.findings
        _, stall_s = watch(window, session.connect_bench)
        yield within("Starting the virtual bench: longest stall", stall_s, STALL_S)

        elapsed_s, stall_s = watch(window, capture.run.record_button.click)
        assert capture.document.contents.states["Baseline"].record_count == 50
        assert capture.live.view.canvas.figure
        yield within("Capture of 50 trials of four phases, live traces on", elapsed_s, 20)
        yield within("The same: longest stall", stall_s, STALL_S)

        watch(window, capture.header.advice.hint_button.click)
        elapsed_s, stall_s = watch(
            window, capture.run.record_button.click, lambda: findings.location.has_content
        )
        assert findings.verdict.answer.headline.text().endswith("damaged")
        yield within("Record 10 trials, judge and locate", elapsed_s)
        yield within("The same: longest stall", stall_s, STALL_S)

        scope = session.connection.virtual.scope
        yield within("Stop during a run", _stop_s(window, capture), 0.2)
        scope.faults[Fault.TIMEOUT] = 1
        yield within("Stop while the scope is silent", _stop_s(window, capture), 1)


def _stop_s(window, capture):
    pressed = []

    def stop():
        assert capture.run.stop_button.isEnabled()
        pressed.append(time.perf_counter())
        capture.run.stop_button.click()

    QTimer.singleShot(200, stop)
    watch(window, capture.run.record_button.click)
    assert not capture.session.connection.virtual.rig.output_on
    return time.perf_counter() - pressed[0]
