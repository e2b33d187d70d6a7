"""The Signals workspace on a very long record and on many trials, and the plate simulator."""

import tempfile
import time
from pathlib import Path

import numpy as np
from harness import Row, seconds, timed, within
from window_harness import running_window, watch

from shm_gui.model.layout import Channel, Kind, Layout, Phase, pitch_catch
from shm_gui.storage.campaign import Campaign, Shot
from shm_gui.workflows.plate_demos import write_hole_demo, write_plate_demo
from shm_gui.workflows.signals_figure import View

SAMPLES = 5_000_000
SPIKE = 3_210_987
RATE_HZ = 1e4


def write_long_record(campaign):
    # White noise is the slowest thing to paint: every pixel column is a long stroke.
    samples = np.random.default_rng(0).standard_normal((8, SAMPLES), dtype=np.float32)
    samples[3, SPIKE] = 12
    channels = tuple(Channel(f"Channel {number}", "g") for number in range(1, 9))
    layout = Layout(Kind.VIBRATION, RATE_HZ, SAMPLES, (Phase(channels),))
    campaign.add_trial("long", layout, [Shot(0, samples, "benchmark")])


def write_many_trials(campaign):
    random = np.random.default_rng(0)
    layout = Layout(Kind.GUIDED, 2.5e6, 1000, (pitch_catch(0, [1, 2, 3]),) * 4)
    with campaign.transaction():
        for number in range(5500):
            phases = random.standard_normal((4, 3, 1000), dtype=np.float32)
            shots = [Shot(phase, samples, "benchmark") for phase, samples in enumerate(phases)]
            campaign.add_trial(f"State {number // 500}", layout, shots)


def stall_row(work, elapsed_s, stall_s):
    measured = f"{seconds(elapsed_s)}; longest stall {seconds(stall_s)}"
    return Row(work, measured, "stall 50 ms", stall_s <= 0.05)


def show_signals(window, path):
    watch(window, lambda: window.files.open_path(path))
    return watch(window, lambda: window.request("signals"))


def pan_and_zoom(canvas):
    """Zoom from the whole record to 200 samples round the spike, panning at every step."""
    frames_s, spike_seen = [], True
    spike_height = canvas.figure.series[3].y[SPIKE]
    for width in np.geomspace(SAMPLES, 200, 40):
        for offset in (0.3, 0.5, 0.6):
            left = SPIKE - offset * width
            start = time.perf_counter()
            canvas.view_box.setXRange(left / RATE_HZ, (left + width) / RATE_HZ, padding=0)
            canvas.viewport().repaint()
            frames_s.append(time.perf_counter() - start)
            shown = [item for item in canvas.scene().items() if item.isVisible()]
            drawn = [item.yData for item in shown if hasattr(item, "yData")]
            spike_seen &= any(spike_height in values for values in drawn)
    return np.array(frames_s), spike_seen


def rows():
    with tempfile.TemporaryDirectory() as folder, running_window() as window:
        paths = {}
        for name, write in (
            ("plate", write_plate_demo),
            ("hole", write_hole_demo),
            ("many", write_many_trials),
            ("long", write_long_record),
        ):
            paths[name] = Path(folder, f"{name}.shm")
            with Campaign.open(paths[name], create=True) as campaign:
                elapsed_s, _ = timed(lambda write=write: write(campaign))
            if name in ("plate", "hole"):
                yield within(f"Simulating and saving `demo {name}`", elapsed_s)

        yield stall_row("Signals: checking 550 trials", *show_signals(window, paths["plate"]))
        yield stall_row(
            "Signals: showing a state of 50 trials",
            *watch(window, lambda: window.document.select_state("Mass 1")),
        )
        yield stall_row("Signals: checking 5,500 trials", *show_signals(window, paths["many"]))
        yield stall_row(
            "Signals: excluding one of 5,500 trials",
            *watch(window, lambda: window.document.edit("exclude", lambda each: each.exclude([9]))),
        )
        yield stall_row("Signals: opening 8 × 5,000,000", *show_signals(window, paths["long"]))
        browser = window.workspaces["signals"].waveforms
        for choice in ("stacked", "overlaid"):
            browser.channel.choose(choice)
            watch(window, browser.runner.update)
            frames_s, spike_seen = pan_and_zoom(browser.plot.canvas)
            rate, slow_rate = 1 / frames_s.mean(), 1 / np.percentile(frames_s, 95)
            yield Row(
                f"Pan and zoom, 8 × 5,000,000, {choice}",
                f"{rate:.0f} frames/s, 95 % of frames above {slow_rate:.0f}; "
                f"spike {'always drawn' if spike_seen else 'lost'}",
                "30 frames/s",
                slow_rate >= 30 and spike_seen,
            )
        for view in (View.ENVELOPE, View.SPECTRUM):
            browser.view.choose(view)
            yield stall_row(
                f"Signals: {view.lower()} of 8 × 5,000,000", *watch(window, browser.runner.update)
            )
