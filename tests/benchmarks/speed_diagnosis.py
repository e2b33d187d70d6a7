"""The whole diagnosis, verdict included: in the window, and as a process at two sizes."""

import json
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from harness import SHM_GUI, process, within
from window_harness import running_window, watch

from shm_gui.model.layout import Kind, Layout, pitch_catch
from shm_gui.storage.campaign import Campaign, Shot
from shm_gui.workflows.diagnosis import VERDICT_SETTINGS, WELCH_SETTINGS
from shm_gui.workflows.plate_demos import write_plate_demo


def write_long_traces(path, trials_a_state):
    """Eleven states of 4 phases × 3 sensors × 7,500 samples; the last nine hold a scatter."""
    random = np.random.default_rng(0)
    phases = tuple(pitch_catch(at, [each for each in range(4) if each != at]) for at in range(4))
    layout = Layout(Kind.GUIDED, 12.5e6, 7500, phases)
    cycles = 112e3 * (layout.time_s - random.uniform(5e-5, 5e-4, (4, 3, 9, 1)))
    bursts = (np.sin(2 * np.pi * cycles) * np.exp(-(cycles**2) / 2)).astype(np.float32)
    noise = random.normal(0, 0.01, 1 << 22).astype(np.float32)
    with Campaign.open(path, create=True) as campaign, campaign.transaction():
        for state in range(11):
            clean = bursts[:, :, 1:].sum(axis=2) + (state > 1) * bursts[:, :, 0] / 10
            for start in random.integers(len(noise) - clean.size, size=trials_a_state):
                trial = clean + noise[start : start + clean.size].reshape(clean.shape)
                shots = [Shot(phase, traces, "") for phase, traces in enumerate(trial)]
                campaign.add_trial(str(state), layout, shots, simulated=True)


def window_rows(path):
    with running_window() as window:
        watch(window, lambda: window.files.open_path(path))
        watch(window, lambda: window.request("diagnose"))
        document = window.workspaces["diagnose"].document

        def change(key, **values):
            return watch(window, lambda: document.put(key, replace(key.default, **values)))

        elapsed_s, stall_s = change(VERDICT_SETTINGS, false_alarm_rate=0.02)
        yield within("Full diagnosis of demo plate, computed and drawn", elapsed_s, 1)
        yield within("Longest stall while diagnosing", stall_s, 0.05)
        yield within("A change of α, redrawn", change(WELCH_SETTINGS, alpha=0.05)[0], 0.1)
        _, stall_s = watch(window, lambda: document.select_state("Mass 2"))
        yield within("Longest stall on choosing a state", stall_s, 0.05)


def rows():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "plate.shm"
        with Campaign.open(path, create=True) as campaign:
            write_plate_demo(campaign)
        yield from window_rows(path)
        for count in (50, 500):
            path = Path(folder) / f"{count}.shm"
            write_long_traces(path, count)
            elapsed_s, peak_mb, text = process(*SHM_GUI, "diagnose", path, "--baseline=0", "--json")
            found = [state["verdict"] for state in json.loads(text)["states"].values()]
            assert found == ["healthy"] + 9 * ["damaged"]
            work = f"shm-gui diagnose, {11 * count:,} trials, {path.stat().st_size / 1e9:.1f} GB"
            yield within(work, elapsed_s, memory=f"{peak_mb:.0f} MB")
