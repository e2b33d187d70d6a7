import contextlib

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from shm_gui.model.errors import InputError
from shm_gui.storage.exchange import open_exchange


def assert_round_trip(command, source, tmp_path):
    command("import", tmp_path / "c.shm", source)
    command("export", tmp_path / "c.shm", "-o", tmp_path / "back.npz")
    with np.load(source) as original, np.load(tmp_path / "back.npz") as back:
        assert set(back) - set(original) <= {"start_time_s"}
        for key in original:
            np.testing.assert_array_equal(back[key], original[key], key)
        key = "signals" if "signals" in back else "accelerations"
        assert back[key].dtype == original[key].dtype


@pytest.mark.parametrize(
    "name",
    [
        "guided/aluminium-repeats",
        "guided/composite",
        "guided/plate-fullwave",
        "vibration/grandstand",
    ],
)
def test_measured_files_come_back_without_loss(command, shared_data, tmp_path, name):
    assert_round_trip(command, shared_data / f"{name}.npz", tmp_path)


@pytest.mark.parametrize("order", "CF")
def test_every_optional_key_comes_back_without_loss(command, exchange_file, tmp_path, order):
    random = np.random.default_rng(0)
    signals = random.normal(size=(4, 2, 3, 20))
    signals[:, 1, 1] = 0
    signals[2, 0, 0, 5] = -np.inf
    source = exchange_file(
        signals=np.asarray(signals, order=order),
        state=["a", "=b", "a", "Prüfung"],
        drive=random.normal(size=(4, 2, 20)),
        start_time_s=-1e-6,
        actuator=[0, 1],
        receiver=[[1, 2, 3], [0, -1, 3]],
        transducer_xy_m=random.uniform(size=(4, 2)),
        plate_size_m=[1.0, 1.2],
        thickness_m=0.002,
        burst_frequency_hz=1e5,
        burst_cycles=5,
        burst_window="hamming",
        material="Steel",
        material_constants=[2e11, 0.3, 7800],
        temperature_c=[20.1, np.nan, 0.0, -3.3],
        excluded=[False, True, False, False],
        simulated=[True] * 4,
    )
    assert_round_trip(command, source, tmp_path)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"state": None}, "“state” is missing"),
        ({"state": ["a"]}, "“state” has shape (1,)"),
        ({"state": np.array([{}] * 50)}, "Python objects"),
        ({"state": [" "] * 50}, "empty name"),
        ({"sample_rate_hz": 0}, "above zero"),
        ({"sample_rate_hz": "fast"}, "cannot be of type"),
        ({"signals": np.zeros((50, 300))}, "trial, phase, sensor, sample"),
        ({"signals": np.zeros((50, 1, 1, 9), complex)}, "real numbers"),
        ({"drive": np.zeros((50, 2, 7))}, "“drive” has shape"),
        ({"receiver": [[0, 1, 2], [-1, -1, -1]]}, "phase 2 has no receiver"),
        ({"actuator": [1, 2], "transducer_xy_m": np.zeros((2, 2))}, "count from 0"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(command, exchange_file, tmp_path, changes, cause):
    error = command("import", tmp_path / "c.shm", exchange_file(**changes), fails=True)
    assert cause in error and "data.npz" in error
    assert not (tmp_path / "c.shm").exists()


def test_another_experiments_set_up_is_refused(command, exchange_file, tmp_path):
    command("import", tmp_path / "c.shm", exchange_file("a.npz", burst_frequency_hz=1e5))
    other = exchange_file("b.npz", burst_frequency_hz=3e5)
    assert "burst frequency" in command("import", tmp_path / "c.shm", other, fails=True)
    assert sum(command("inspect", tmp_path / "c.shm")["states"].values()) == 50


@settings(max_examples=300, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, 10**4), st.binary(max_size=3), st.booleans())
def test_cut_or_altered_files_never_crash(tmp_path, place, patch, cut):
    path = tmp_path / "small.npz"
    np.savez(path, signals=np.ones((2, 1, 1, 9)), state=["a", "b"], sample_rate_hz=1.0)
    content = path.read_bytes()
    place %= len(content)
    path.write_bytes(content[:place] + (b"" if cut else patch + content[place + len(patch) :]))
    with contextlib.suppress(InputError), open_exchange(path) as exchange:
        assert [trial.phases[0].tolist() for trial in exchange.trials] == [[[1.0] * 9]] * 2
