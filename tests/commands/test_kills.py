"""The program killed at seeded moments of capture and import. `--long` kills it 100 times."""

import random
import subprocess
import time

import numpy as np

from shm_gui.storage.campaign import Campaign
from tests.benchmarks.harness import SHM_GUI


def whole_trials(path):
    """Opens the campaign, and checks every checksum of what it calls whole."""
    with Campaign.open(path) as campaign:
        whole = [trial for trial in campaign.contents().trials if trial.whole]
        for trial in whole:
            for phase in range(len(trial.layout.phases)):
                assert np.isfinite(campaign.read([trial], phase, role=None)).all()
    return whole


def test_a_killed_capture_keeps_every_trial_it_reported(tmp_path, long_run):
    delays = random.Random(1)
    for attempt in range(50 if long_run else 2):
        path, state = tmp_path / f"Опыт {attempt // 10}.shm", f"run {attempt}"
        words = [*SHM_GUI, "capture", path, "--virtual", "--state", state, "--trials", "500"]
        with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
            first = process.stdout.readline()
            time.sleep(delays.uniform(0, 0.3))
            process.kill()
            reported = (first + process.stdout.read()).count("saved trial")
        kept = sum(trial.state == state for trial in whole_trials(path))
        assert 1 <= reported <= kept <= reported + 1


def test_a_killed_import_is_whole_or_absent(command, exchange_file, tmp_path, long_run):
    delays, interrupted = random.Random(2), 0
    large = exchange_file("large.npz", signals=np.ones((50, 2, 3, 50_000), np.float32))
    for attempt in range(50 if long_run else 2):
        path = tmp_path / "Εισαγωγή 1.shm"
        journal = path.with_name(f"{path.name}-journal")
        command("import", path, exchange_file())
        with subprocess.Popen(
            [*SHM_GUI, "import", path, large], stdout=subprocess.DEVNULL
        ) as process:
            while process.poll() is None and not journal.exists():
                time.sleep(0.001)
            # However fast the disk is, the first kill falls within the transaction.
            time.sleep(delays.uniform(0, 0.06) if attempt else 0)
            process.kill()
        count = len(whole_trials(path))
        assert count == 100 if process.returncode == 0 else count in (50, 100)
        interrupted += count == 50
        path.unlink()
        journal.unlink(missing_ok=True)
    assert interrupted
