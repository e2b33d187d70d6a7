"""Reading oscilloscope files, and importing them through the command and the window."""

import tempfile
from pathlib import Path

import numpy as np
import pandas
from harness import SHM_GUI, process, race, within

from shm_gui.storage.readers import read_file
from shm_gui.storage.readers.batch import read_files

FILES, ROWS = 100, 20_000


def write_files(folder):
    """As PicoScope saves them: time in ms and three channels in mV."""
    rng = np.random.default_rng(0)
    time_ms = np.arange(ROWS) * 5.056e-4 - 1
    lines = [
        "{:.8f},{:.8f},{:.8f},{:.8f}\r\n".format(*row)
        for row in np.column_stack([time_ms, rng.normal(0, 10, (ROWS, 3))])
    ]
    paths = [folder / f"scope_{number}.csv" for number in range(FILES)]
    for number, path in enumerate(paths):
        first = f"{time_ms[0]:.8f},{number:.8f},0.00000000,0.00000000\r\n"
        header = "Time,Channel A,Channel B,Channel C\r\n(ms),(mV),(mV),(mV)\r\n\r\n"
        path.write_text(header + first + "".join(lines[1:]), newline="")
    return paths


def agree(recordings, frames):
    return all(
        np.allclose([trace.values for trace in ours.segments[0]], theirs.to_numpy().T[1:] / 1e3)
        for ours, theirs in zip(recordings, frames, strict=True)
    )


def window_rows(folder, work, trial_count):
    from window_harness import running_window, watch

    from shm_gui.ui.importing.dialog import ImportDialog

    with running_window() as window:
        watch(window, lambda: window.files.create(folder.with_suffix(".shm")))
        reading_s, first_stall_s = watch(window, lambda: window.files.receive([folder]))
        dialog = window.findChild(ImportDialog)
        saving_s, second_stall_s = watch(window, dialog.import_button.click)
        assert len(window.files.document.contents.trials) == trial_count
        yield within(f"Window: importing {work}", reading_s + saving_s)
        yield within("Window: longest stall of that", max(first_stall_s, second_stall_s), 0.05)


def rows():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name, "healthy")
        folder.mkdir()
        paths = write_files(folder)
        peers = {"pandas": lambda: [pandas.read_csv(path, skiprows=[1]) for path in paths]}
        work = f"{FILES} oscilloscope CSVs of {ROWS:,} rows"
        yield race(f"Reading {work}", lambda: list(read_files(paths)), peers, agree, 2, 5, False)
        yield race(
            "The same, a file at a time",
            lambda: list(map(read_file, paths)),
            peers,
            agree,
            2,
            5,
            False,
        )
        elapsed_s, peak_mb, _ = process(*SHM_GUI, "import", Path(name, "command.shm"), folder)
        yield within(f"`shm-gui import` of {work}", elapsed_s, memory=f"{peak_mb:.0f} MB")
        yield from window_rows(folder, work, FILES)
        (long := Path(name, "long")).mkdir()
        with (long / "scope.csv").open("w") as file:
            file.write("Time (s),CH1 (V),CH2 (V)\n")
            file.writelines(
                f"{at}e-7,{at % 97 / 97:.8f},{at % 89 / 89:.8f}\n" for at in range(4_000_000)
            )
        yield from window_rows(long, "one CSV of 4,000,000 rows (130 MB)", 1)
