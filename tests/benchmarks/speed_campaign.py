"""The campaign file at the usual size and ten times that, and the demos."""

import tempfile
import time
from pathlib import Path

from harness import SHM_GUI, process, within
from speed_diagnosis import write_long_traces
from window_harness import running_window, watch

from shm_gui.ui.actions import WORKSPACES
from shm_gui.workflows.baselines import create_baseline

STALL_S = 0.05


def command(work, *words):
    elapsed_s, peak_mb, _ = process(*SHM_GUI, *words)
    return within(work, elapsed_s, memory=f"{peak_mb:.0f} MB")


def cancel_delay_s(window, start, after_s):
    """From pressing Cancel, some way into the work, until its thread is free again."""
    began, pressed = time.perf_counter(), []

    def cancel_in_time():
        if not pressed and time.perf_counter() - began > after_s:
            assert window.jobs.running, "it ended before it could be cancelled"
            pressed.append(time.perf_counter())
            for job in window.jobs.running:
                job.cancel()
        return bool(pressed)

    watch(window, start, cancel_in_time)
    return time.perf_counter() - pressed[0]


def large_in_the_window(window, folder):
    path = folder / "5500.shm"
    elapsed_s, stall_s = watch(window, lambda: window.files.open_path(path))
    yield within("Opening 5,500 trials (2 GB) in the window", elapsed_s, 1)
    yield within("Longest stall in that", stall_s, STALL_S)
    document = window.document

    def choose_baseline():
        document.edit("baseline", lambda campaign: create_baseline(campaign, "b", range(1, 501)))

    yield within("Cancelling their diagnosis", cancel_delay_s(window, choose_baseline, 1), 0.2)
    elapsed_s, stall_s = watch(window, window.workspaces["diagnose"].runner.run_again)
    yield within("Their diagnosis in the window", elapsed_s)
    yield within("Longest stall in that", stall_s, STALL_S)
    watch(window, lambda: window.files.create(folder / "imported.shm"))

    def drop():
        window.files.receive([folder / "5500.npz"])

    yield within("Cancelling their import", cancel_delay_s(window, drop, 1), 0.2)
    elapsed_s, stall_s = watch(window, drop)
    yield within("Their import in the window", elapsed_s)
    yield within("Longest stall in that", stall_s, STALL_S)


def demos_in_the_window(window, folder):
    for name in ("plate", "hole", "bogie"):
        elapsed_s, stall_s = watch(window, lambda: window.files.open_path(folder / f"{name}.shm"))  # noqa: B023
        yield within(f"Opening demo {name}, with its saved result drawn", elapsed_s)
        stalls = {each: watch(window, window.named_actions[each].trigger)[1] for each in WORKSPACES}
        worst = max(stalls, key=stalls.get)
        work = f"Longest stall in opening it and every workspace ({worst})"
        yield within(work, max(stall_s, stalls[worst]), STALL_S)


def rows():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for demo in ("plate", "hole", "bogie"):
            yield command(f"`demo {demo}`", "demo", demo, "-o", folder / f"{demo}.shm")
        for count in (550, 5500):
            path, size = folder / f"{count}.shm", f"{count:,} trials"
            write_long_traces(path, count // 11)
            yield command(f"`export`, {size}", "export", path, "-o", path.with_suffix(".npz"))
            copy = folder / "copy.shm"
            yield command(f"`import`, {size}", "import", copy, path.with_suffix(".npz"))
            copy.unlink()
            yield command(f"`backup`, {size}", "backup", path, "-o", copy)
            copy.unlink()
        with running_window() as window:
            yield from demos_in_the_window(window, folder)
            yield from large_in_the_window(window, folder)
