"""The bogie demo, its workspace, and one and ten hours of acceleration."""

import json
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from harness import SHM_GUI, Row, process, seconds, within
from window_harness import running_window, watch

from shm_gui.model.layout import Channel, Kind, Layout, Phase
from shm_gui.storage.campaign import Campaign, Shot
from shm_gui.workflows.bogie import BOGIE_SETTINGS
from tests.modal_structures import modal_response

RATE_HZ, CHANNELS = 200, 8
TRUE_HZ = np.array([2.0, 7.0, 12.0, 31.0])
STALL_S = 0.05


def write_hours(path, hours):
    """A state of that many hours in one record, and two of 20 minutes to train on."""
    rng = np.random.default_rng(0)
    shapes = rng.normal(size=(CHANNELS, len(TRUE_HZ)))
    phase = Phase(tuple(Channel(f"Channel {each + 1}", "m/s²") for each in range(CHANNELS)))
    with Campaign.open(path, create=True) as campaign:
        for state, scale, pieces in (("long", 1, 3 * hours), ("same", 1, 1), ("soft", 0.95, 1)):
            arguments = (scale * TRUE_HZ, 0.02, shapes, RATE_HZ, 1200 * RATE_HZ, rng)
            samples = np.hstack([modal_response(*arguments).astype("f") for _ in range(pieces)])
            layout = Layout(Kind.VIBRATION, RATE_HZ, samples.shape[1], (phase,))
            campaign.add_trial(state, layout, [Shot(0, samples, "Benchmark")])


def long_rows(path, hours):
    write_hours(path, hours)
    for words in (["modes"], ["classify", "--train", "same", "soft"]):
        elapsed_s, peak_mb, text = process(*SHM_GUI, words[0], path, *words[1:], "--json")
        found = json.loads(text)
        if "modes" in found:
            assert np.allclose(
                [each["frequency_hz"] for each in found["modes"]], TRUE_HZ, rtol=0.005
            )
        else:
            assert found["states"]["long"]["predicted"] == ["same"]
        work = f"`{words[0]}` on {hours} h of {CHANNELS} channels at {RATE_HZ} Hz"
        yield Row(work, seconds(elapsed_s), "under 1 GB", peak_mb < 1000, f"{peak_mb:.0f} MB")


def window_rows(path):
    with running_window() as window:
        _, stall_s = watch(
            window, lambda: window.files.open_path(path), lambda: "bogie" in window.workspaces
        )
        yield within("Opening the bogie demo: longest stall", stall_s, STALL_S)
        workspace = window.workspaces["bogie"]
        document = workspace.document

        def train(**settings):
            document.put(BOGIE_SETTINGS, replace(BOGIE_SETTINGS.default, **settings))

        elapsed_s, stall_s = watch(window, lambda: train(method="density-2d"))
        assert workspace.runner.result.result.found.method == "density-2d"
        yield within("Training on the demo's 420 segments, cross-validated and drawn", elapsed_s)
        yield within("The same: longest stall", stall_s, STALL_S)
        _, stall_s = watch(window, workspace.segments.replay.click, at_least_s=2)
        yield within("Replay: longest stall", stall_s, STALL_S)
        watch(window, lambda: workspace.show_panel("modes"))
        elapsed_s, stall_s = watch(window, lambda: document.select_state("Spring 1 −10 %"))
        assert workspace.modes_runner.result.result.state == "Spring 1 −10 %"
        yield within("Modes of a state of 60 records, identified and drawn", elapsed_s)
        yield within("The same: longest stall", stall_s, STALL_S)
        watch(window, lambda: workspace.modes.table.row_chosen.emit(0))
        yield within("Removing a mode by hand", watch(window, workspace.modes.pick.click)[0])


def rows():
    with tempfile.TemporaryDirectory() as name:
        demo = Path(name) / "demo.shm"
        yield within("`demo bogie`", process(*SHM_GUI, "demo", "bogie", "-o", demo)[0])
        yield from window_rows(demo)
        for hours in (1, 10):
            yield from long_rows(Path(name) / f"{hours}.shm", hours)
