"""The Welch table of `shm-gui diagnose` against a calculation that shares no code with it."""

import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from shm_gui.storage.campaign import Campaign


def independent_table(path, baseline_name, window=slice(None)):
    with np.load(path) as data:
        signals, states = data["signals"].astype(float), data["state"]
    finite = np.isfinite(signals).all(axis=(1, 2, 3))
    signals, states = signals[finite][..., window], states[finite]
    table = {}
    for phase in range(signals.shape[1]):
        every = signals[:, phase]
        baseline = every[states == baseline_name]
        scaled = (every - baseline.mean(axis=0)) / baseline.std(axis=(0, 2))[:, None]
        rows = scaled.reshape(len(every), -1)
        loadings = np.linalg.svd(rows[states == baseline_name], full_matrices=False)[2][:3]
        loadings *= np.sign([each[np.abs(each).argmax()] for each in loadings])[:, None]
        scores = rows @ loadings.T
        for name in set(states) - {baseline_name}:
            test = stats.ttest_ind(
                scores[states == baseline_name], scores[states == name], equal_var=False
            )
            for score in range(3):
                table[name, phase + 1, score + 1] = (test.statistic[score], int(test.df[score]))
    return table


def assert_agrees(states, expected):
    ours = {
        (name, test["phase"], test["score"]): test
        for name, state in states.items()
        for test in state["tests"]
    }
    assert ours.keys() == expected.keys()
    for key, (t, dof) in expected.items():
        assert ours[key]["t"] == pytest.approx(t, rel=1e-6)
        assert ours[key]["dof"] == dof
        assert ours[key]["p"] == pytest.approx(2 * stats.t.sf(abs(t), dof), rel=1e-5)


@pytest.mark.parametrize("name", ["pipe", "composite", "aluminium-repeats"])
def test_measured_data(command, shared_data, name):
    path = shared_data / f"guided/{name}.npz"
    states = command("diagnose", path, "--baseline", "baseline")["states"]
    assert_agrees(states, independent_table(path, "baseline"))


def test_a_time_window_and_an_over_range_trial(command, exchange_file):
    path = exchange_file(edit=lambda signals: signals[3, 1, 0, 7:9].fill(np.inf))
    found = command("diagnose", path, "--baseline=before", "--start-s=2e-5", "--stop-s=1e-4")
    assert_agrees(found["states"], independent_table(path, "before", slice(40, 201)))
    assert "trial 4" in " ".join(found["notes"])


def test_excluded_trials_are_left_out(command, exchange_file, tmp_path):
    command("import", tmp_path / "c.shm", exchange_file())
    with Campaign.open(tmp_path / "c.shm") as campaign:
        campaign.exclude([2, 45])
    before = (tmp_path / "c.shm").read_bytes()
    states = command("diagnose", tmp_path / "c.shm", "--baseline", "before")["states"]
    without = exchange_file("without.npz", edit=lambda signals: signals[1::43].fill(np.nan))
    assert_agrees(states, independent_table(without, "before"))
    assert (tmp_path / "c.shm").read_bytes() == before


def test_one_trial_and_a_constant_channel_are_explained(command, exchange_file):
    path = exchange_file(
        edit=lambda signals: signals[:, 0, 1].fill(0.25),
        state=["before"] * 30 + ["a"] * 19 + ["one"],
    )
    found = command("diagnose", path, "--baseline", "before")
    assert "Sensor 2 in phase 1" in " ".join(found["notes"])
    assert len(found["states"]["a"]["tests"]) == 6
    assert found["states"]["one"]["tests"] == []
    assert "needs 2 usable trials" in " ".join(found["states"]["one"]["notes"])


@pytest.mark.parametrize(
    ("changes", "difference"),
    [
        ({"sample_rate_hz": 1e6}, "sample rate 1,000,000 Hz against 2,000,000 Hz"),
        ({"signals": np.ones((50, 2, 3, 200))}, "length 200 samples against 300"),
        ({"signals": np.ones((50, 2, 2, 300))}, "2 sensors against 3 in phase 1"),
    ],
)
def test_unlike_trials_are_refused_by_name(command, exchange_file, tmp_path, changes, difference):
    command("import", tmp_path / "c.shm", exchange_file())
    command("import", tmp_path / "c.shm", exchange_file("odd.npz", **changes), "--state", "odd")
    odd = command("diagnose", tmp_path / "c.shm", "--baseline", "before")["states"]["odd"]
    assert odd["tests"] == []
    assert odd["verdict"] == "inconclusive"
    assert difference in odd["reason"]


def test_bad_input_names_the_file_and_the_cause(command, exchange_file, tmp_path):
    error = command("diagnose", exchange_file(), "--baseline", "nope", fails=True)
    assert "data.npz" in error and "before, same, changed" in error
    assert "gone.shm" in command("diagnose", tmp_path / "gone.shm", fails=True)
    assert "α must lie between" in command(
        "diagnose", exchange_file(), "--baseline=before", "--alpha=2", fails=True
    )


def test_no_command_module_imports_qt():
    script = (
        "import importlib, sys; from shm_gui.cli import COMMANDS;"
        "[importlib.import_module('shm_gui.commands.' + module) for module, _ in COMMANDS.values()"
        " if module not in ('report', 'self_test')];"
        "sys.exit('PySide6' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
