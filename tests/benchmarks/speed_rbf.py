"""RBF selection against RidgeCV, large tables, and the Classifier workspace."""

import json
import sys
import tempfile
from pathlib import Path

import numpy as np
import ridgecv_peer
from harness import SHM_GUI, process, race, within
from sklearn.datasets import make_moons
from window_harness import running_window, watch

from shm_gui.analysis.rbf.training import (
    RbfSettings,
    allowed_errors,
    search_grid,
    train,
    training_set,
)
from shm_gui.storage.campaign import Campaign
from tests.feature_tables import add_rows, cloud, write_csv

SETTINGS = RbfSettings()
STALL_S = 0.05


def rows():
    with tempfile.TemporaryDirectory() as folder:
        yield from _in_the_window(Path(folder))
        yield from _large_tables(Path(folder))
        yield _whole_process(Path(folder))
    for count in (1000, 2000):
        yield _selection("one class, 4 features", cloud(count, features=4), np.zeros(count, int))
        yield _selection("two moons", *make_moons(count, noise=0.25, random_state=0))
    for features in (4, 12):
        halves = [cloud(500, shift, features, seed) for seed, shift in enumerate((0, 2.5))]
        name = f"two overlapping classes, {features} features"
        yield _selection(name, np.vstack(halves), np.repeat([0, 1], 500))


def _grid(values, classes):
    data = training_set(values, classes)
    sigmas, lambdas = search_grid(data, SETTINGS)
    return {"sigmas": sigmas, "lambdas": lambdas, "allowed": allowed_errors(data, SETTINGS)}


def _selection(name, values, classes):
    def ours():
        classifier = train(training_set(values, classes), SETTINGS)[0].classifier
        return classifier.sigma, classifier.regularisation

    grid, scaled = _grid(values, classes), (values - values.mean(axis=0)) / values.std(axis=0)
    peers = {"RidgeCV": lambda: ridgecv_peer.select(scaled, classes, **grid)}
    work = f"RBF selection, {len(values):,} points, {name}"
    return race(work, ours, peers, np.allclose, 3, repeats=1, memory=len(values) == 1000)


def _whole_process(folder):
    states = {"old": cloud(1500, features=4), "new": cloud(900, 3, features=4, seed=1)}
    table = write_csv(folder / "table.csv", states)
    np.savez(folder / "grid.npz", **_grid(states["old"], np.zeros(1500, int)))

    def ours():
        words = ("classify", table, "--train", "old", "--method", "rbf", "--json")
        return json.loads(process(*SHM_GUI, *words)[2])["states"]["new"]["predicted"]

    def peer():
        words = (ridgecv_peer.__file__, table, "old", folder / "grid.npz")
        return json.loads(process(sys.executable, *words)[2])

    work = "`classify --method rbf`, 1,500 rows, whole process"
    return race(work, ours, {"a RidgeCV script": peer}, list.__eq__, 3, repeats=1, memory=False)


def _large_tables(folder):
    for name, shifts in (("one class", [0]), ("two overlapping classes", [0, 2.5])):
        count = 20_000 // len(shifts)
        states = {f"s{seed}": cloud(count, shift, 4, seed) for seed, shift in enumerate(shifts)}
        table = write_csv(folder / "large.csv", {**states, "new": cloud(2000, 0, 4, seed=9)})
        elapsed_s, peak_mb, output = process(
            *SHM_GUI, "classify", table, "--json", "--train", *states
        )
        assert "reduced set of centres" in output
        yield within(f"`classify`, 20,000 rows, {name}", elapsed_s, memory=f"{peak_mb:.0f} MB")


def _in_the_window(folder):
    with running_window() as window:
        for count in (1500, 20_000):
            path = folder / f"{count}.shm"
            with Campaign.open(path, create=True) as campaign:
                add_rows(campaign, "old", cloud(count, features=4))
                add_rows(campaign, "new", cloud(count // 2, 3, features=4, seed=1))
            yield from _train_and_preview(window, path, f"{count:,} rows")


def _train_and_preview(window, path, size):
    elapsed_s, stall_s = watch(window, lambda: window.files.open_path(path))
    workspace = window.workspaces["classifier"]
    yield within(f"Classifier with its whole map, {size}", elapsed_s)
    elapsed_s, preview_stall_s = watch(window, lambda: workspace.error_map.clicked.emit(0.5, -1))
    assert workspace.shown.settings.fixed
    yield within(f"Preview of a σ and λ, {size}", elapsed_s)
    yield within(f"Classifier, longest stall, {size}", max(stall_s, preview_stall_s), STALL_S)
