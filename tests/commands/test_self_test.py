import json
import subprocess

from shm_gui.ui.actions import WORKSPACES
from tests.benchmarks.harness import SHM_GUI


def test_the_self_test_draws_every_workspace(tmp_path):
    words = [*SHM_GUI, "self-test", "--json", "--screenshots", tmp_path]
    done = subprocess.run(words, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads(done.stdout)["passed"]
    assert {path.stem for path in tmp_path.glob("*.png")} == set(WORKSPACES)
