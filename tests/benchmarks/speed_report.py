"""The report of each demo, as a command and from the window."""

import tempfile
from pathlib import Path

from harness import SHM_GUI, process, within
from window_harness import running_window, watch

from shm_gui.ui.report.dialog import ReportDialog

STALL_S = 0.05


def rows():
    with tempfile.TemporaryDirectory() as folder, running_window() as window:
        for demo in ("plate", "hole", "bogie"):
            yield from _report(window, demo, Path(folder))


def _report(window, demo, folder):
    path, pdf = folder / f"{demo}.shm", folder / f"{demo}.pdf"
    process(*SHM_GUI, "demo", demo, "-o", path)
    elapsed_s, peak_mb, _ = process(*SHM_GUI, "report", path, "-o", folder / "command.pdf")
    yield within(f"`report` of `demo {demo}`", elapsed_s, memory=f"{peak_mb:.0f} MB")

    watch(window, lambda: window.files.open_path(path))
    dialog = ReportDialog(window, window.document)
    watch(window, dialog.open)
    elapsed_s, stall_s = watch(window, lambda: dialog.write(pdf), dialog.save_button.isEnabled)
    assert pdf.exists(), dialog.message.detail.text()
    dialog.reject()
    yield within(f"Report of `demo {demo}` in the window", elapsed_s)
    yield within(f"Report of `demo {demo}`, longest stall", stall_s, STALL_S)
