import subprocess
import sys

import numpy as np
import pytest

from tests.feature_tables import cloud, write_csv


@pytest.fixture
def table(tmp_path):
    states = {"a": cloud(100), "b": cloud(80, 6, seed=1), "c": cloud(80, -6, seed=2)}
    states["new"] = np.vstack([cloud(1), cloud(1, 6), cloud(1, -6)] * 2)
    states["new"][3, 1] = np.nan
    states["new"][4, 0] = 1e6
    return write_csv(tmp_path / "table.csv", states)


def test_a_feature_table_is_labelled_row_by_row(command, table):
    several = command("classify", table, "--train", "c", "a", "b")
    assert several["states"] == {
        "new": {
            "predicted": ["a", "b", "c", None, "b", "c"],
            "extrapolated": [False, False, False, False, True, False],
        }
    }
    one = command("classify", table, "--train", "a", "--method", "rbf", "--error-share", 0)
    assert one["states"]["new"]["predicted"] == ["a", "novel", "novel", None, "novel", "novel"]
    assert one["model"]["errors_row_left_out"] == 0


def test_guided_waves_are_classified_by_their_scores(command, exchange_file):
    path = exchange_file(state=["a"] * 25 + ["new"] * 15 + ["b"] * 8 + ["new"] * 2)
    found = command("classify", path, "--train", "a", "b")
    assert found["states"]["new"]["predicted"] == ["a"] * 15 + ["b"] * 2


@pytest.mark.parametrize(("method", "least"), [("rbf", 0.85), ("density-1d", 0.95), ("auto", 0.95)])
def test_the_grandstand_is_classified_by_each_method(command, shared_data, method, least):
    path = shared_data / "vibration/grandstand.npz"
    states = command("classify", path, "--train", "healthy", "faulty", "--method", method)["states"]
    right = [name == f"test-{label}" for name in states for label in states[name]["predicted"]]
    assert len(right) == 28 and np.mean(right) >= least


def test_bad_input_is_one_line_that_names_the_file(command, table):
    for words, cause in (
        (("--train", "nobody"), "no state “nobody”"),
        (("--train", "a", "--method", "density-1d"), "needs acceleration records"),
        (("--train", "a", "--error-share", 2), "Allowed errors must lie between"),
    ):
        error = command("classify", table, *words, fails=True)
        assert cause in error and "table.csv" in error


def test_it_loads_neither_qt_nor_scipy(table):
    script = (
        "import sys; from shm_gui.cli import main; main(sys.argv[1:]);"
        "sys.exit('PySide6' in sys.modules or 'scipy' in sys.modules)"
    )
    words = [sys.executable, "-c", script, "classify", table, "--train", "a"]
    assert "Unlike anything in" in subprocess.check_output(words, text=True)
