import json
import os
from pathlib import Path

import numpy as np
import pytest
from hypothesis import settings

from shm_gui.cli import main

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("seeded")

REFERENCE_DATA = Path(__file__).resolve().parents[2] / "shared" / "data"


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="run the endurance tests in full")


@pytest.fixture
def long_run(request):
    return request.config.getoption("--long")


@pytest.fixture(autouse=True)
def no_discovery(monkeypatch):
    """VISA discovery broadcasts on the network, so no test may reach the real one."""

    def refuse(*_):
        raise AssertionError("a test ran VISA discovery")

    monkeypatch.setattr("pyvisa.ResourceManager.list_resources", refuse)


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    """No test reads or writes the user's own preferences, bench profiles or log."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "home" / "config"))
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "home" / "data"))


@pytest.fixture
def command(capsys):
    """Runs `shm-gui` in this process. Gives the JSON, or with `fails` the one line of error."""

    def run(*words, fails=False):
        capsys.readouterr()
        code = main([*map(str, words), "--json"])
        output, error = capsys.readouterr()
        assert code == (2 if fails else 0), error
        if fails:
            assert not output and len(error.splitlines()) == 1
            return error
        return json.loads(output, parse_constant=pytest.fail)

    return run


@pytest.fixture
def exchange_file(tmp_path):
    """Writes a small guided-wave exchange file, with any keys changed, or removed by None."""

    def write(name="data.npz", edit=None, **changes):
        random = np.random.default_rng(7)
        time_s = np.arange(300) / 2e6
        arrivals_s = random.uniform(4e-5, 1e-4, (2, 3, 1))
        burst = np.sin(2e5 * np.pi * (time_s - arrivals_s))
        clean = burst * np.exp(-(((time_s - arrivals_s) / 1.5e-5) ** 2))
        signals = clean * random.normal(1, 0.01, (50, 1, 1, 1))
        signals += random.normal(0, 0.01, signals.shape)
        signals[40:] += 0.2 * np.roll(clean, 60, axis=-1)
        if edit:
            edit(signals)
        arrays = {
            "signals": signals.astype(np.float32),
            "state": ["before"] * 30 + ["same"] * 10 + ["changed"] * 10,
            "sample_rate_hz": 2e6,
        } | changes
        np.savez(tmp_path / name, **{key: each for key, each in arrays.items() if each is not None})
        return tmp_path / name

    return write


@pytest.fixture(scope="session")
def shared_data():
    """Measured data that states no licence, and so lives beside the checkout, not in it."""
    if not REFERENCE_DATA.is_dir():
        pytest.skip("the measured data is not in ../shared/data")
    return REFERENCE_DATA
