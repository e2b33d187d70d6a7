"""`shm-gui locate` on plates that the full-wave solver, the ray model and a laboratory gave."""

import math
from itertools import combinations

import numpy as np
import pytest

from shm_gui.model.geometry import Material, Setup
from shm_gui.simulation.plate import Damage, TimeBase, plate_response

HOLES = {
    "hole16-x200-y200": (0.2, 0.2, 0.008),
    "hole8-x260-y430": (0.26, 0.43, 0.004),
    "hole16-x545-y200": (0.545, 0.2, 0.008),
    "hole8-x260-y430-10C-warmer": (0.26, 0.43, 0.004),
}
STEEL = Setup(
    plate_size_m=(0.7, 0.5),
    thickness_m=1.5e-3,
    material=Material("Steel", 205e9, 0.29, 7850.0),
    transducer_xy_m=(
        (0.1, 0.1),
        (0.33, 0.08),
        (0.6, 0.12),
        (0.58, 0.4),
        (0.36, 0.42),
        (0.12, 0.38),
    ),
    burst_frequency_hz=320e3,
    burst_cycles=5.0,
)
STEEL_HOLE = (0.42, 0.23, 0.005)


@pytest.fixture(scope="module")
def full_wave(shared_data):
    arrays = dict(np.load(shared_data / "guided" / "plate-fullwave.npz"))
    return arrays, dict(zip(arrays["state"], arrays["signals"], strict=True))


@pytest.fixture(scope="module")
def steel():
    """The arrays of an exchange file, and the clean signals of a few states."""
    receiver = np.array([np.delete(np.arange(6), actuator) for actuator in range(6)])
    time_base = TimeBase(3e6, 700, -1e-5)

    def clean(**state):
        return np.array(
            [plate_response(STEEL, a, receiver[a], time_base, **state) for a in range(6)]
        )

    arrays = {
        "sample_rate_hz": 3e6,
        "start_time_s": -1e-5,
        "actuator": np.arange(6),
        "receiver": receiver,
        "transducer_xy_m": STEEL.transducer_xy_m,
        "plate_size_m": STEEL.plate_size_m,
        "burst_frequency_hz": 320e3,
        "burst_cycles": 5,
    }
    hole = [Damage(*STEEL_HOLE[:2], 2 * STEEL_HOLE[2])]
    return arrays, {
        "baseline": clean(),
        "hole": clean(damages=hole),
        "hot": clean(temperature_c=55),
        "cold hole": clean(damages=hole, temperature_c=-5),
    }


@pytest.fixture
def locate(command, tmp_path):
    def run(plate, state, *options, repeats=4, snr_db=30, edit=None, fails=False, **changes):
        arrays, states = plate
        clean = np.array([states["baseline"], states[state] if isinstance(state, str) else state])
        clean = clean.repeat(repeats, axis=0).astype(np.float32)
        noise = np.random.default_rng(0).standard_normal(clean.shape, np.float32)
        signals = clean + noise * clean.std(axis=-1, keepdims=True) * 10 ** (-snr_db / 20)
        if edit:
            edit(signals[:repeats], signals[repeats:])
        arrays = arrays | {"signals": signals, "state": np.repeat(["a", "b"], repeats)} | changes
        np.savez(tmp_path / "plate.npz", **{k: v for k, v in arrays.items() if v is not None})
        words = "--baseline", "a", "--state", "b", *options
        return command("locate", tmp_path / "plate.npz", *words, fails=fails)

    return run


def assert_found(result, *holes):
    assert len(result["damage"]) == len(holes)
    for x_m, y_m, radius_m in holes:
        error_m, region_m = min(
            (math.dist((x_m, y_m), (each["x_m"], each["y_m"])), each["radius95_m"])
            for each in result["damage"]
        )
        assert error_m <= radius_m + 0.002
        assert error_m - radius_m <= region_m < 0.025


@pytest.mark.parametrize("state", [*HOLES, "baseline", "healthy-10C-warmer"])
def test_full_wave_plate_with_30_repeats_at_20_db(locate, full_wave, state):
    result = locate(full_wave, state, repeats=30, snr_db=20)
    assert_found(result, *([HOLES[state]] if state in HOLES else []))
    assert result["speed_m_s"] == pytest.approx(5439, rel=0.005)


@pytest.mark.parametrize("pair", list(combinations(list(HOLES)[:3], 2)))
def test_two_holes_give_two_findings(locate, full_wave, pair):
    _, states = full_wave
    both = states[pair[0]] + states[pair[1]] - states["baseline"]
    assert_found(locate(full_wave, both), *(HOLES[each] for each in pair))


@pytest.mark.parametrize(
    "options",
    [
        ("--density", "gaussian"),
        ("--density", "normal"),
        ("--picker", "threshold", "--fusion", "sum"),
    ],
)
def test_the_published_variants_find_the_hole(locate, full_wave, options):
    assert_found(locate(full_wave, "hole8-x260-y430", *options), HOLES["hole8-x260-y430"])


def test_the_measured_plate_gives_its_speed_and_no_damage(command, shared_data):
    path = shared_data / "guided" / "aluminium-repeats.npz"
    first, *_, last = dict.fromkeys(np.load(path)["state"])
    result = command("locate", path, "--baseline", first, "--state", last)
    assert result["speed_m_s"] == pytest.approx(2304, rel=0.02)
    assert result["damage"] == []
    assert "over range" in " ".join(result["notes"])


@pytest.mark.parametrize(("repeats", "snr_db"), [(1, 25), (1, 300), (3, 300), (8, 15)])
def test_any_number_of_repeats_at_any_temperature(locate, steel, repeats, snr_db):
    assert_found(locate(steel, "cold hole", repeats=repeats, snr_db=snr_db), STEEL_HOLE)
    healthy = locate(steel, "hot", repeats=repeats, snr_db=snr_db)
    assert healthy["damage"] == []


def dead(_, state):
    state[:, 0, 1] = 0


def only_noise(baseline, state):
    random = np.random.default_rng(0)
    for trials in baseline, state:
        trials[:, 2] = random.normal(0, 1e-4, trials[:, 2].shape)


def swapped(_, state):
    state[:, 1, [0, 3]] = state[:, 1, [3, 0]]


def over_range(baseline, state):
    state[0, :, :, 50], baseline[1, 0, 0, 9] = np.inf, np.nan


def weak_and_inverted(_, state):
    state[:, :, 2] *= -0.6


def crosstalk_that_changes(baseline, state):
    drive = 2 * baseline.max() * STEEL.burst.waveform(np.arange(700) / 3e6 - 1e-5)
    baseline += drive
    state += 0.8 * drive


def in_metres(baseline, state):
    baseline *= 1e-10
    state *= 1e-10


@pytest.mark.parametrize(
    ("edit", "note"),
    [
        (dead, "faulty: PZT1 to PZT3."),
        (only_noise, "faulty: PZT3 to PZT1,"),
        (swapped, "faulty: PZT2 to PZT1 and PZT2 to PZT5."),
        (over_range, "over range"),
        (weak_and_inverted, ""),
        (crosstalk_that_changes, ""),
        (in_metres, ""),
    ],
)
def test_a_faulty_channel_neither_hides_nor_fakes_a_damage(locate, steel, edit, note):
    result = locate(steel, "hole", edit=edit)
    assert_found(result, STEEL_HOLE)
    assert note in " ".join(result["notes"])
    assert locate(steel, "baseline", edit=edit)["answer"].startswith("No damage located")


def test_what_the_file_leaves_out_is_worked_out(locate, steel):
    receiver = steel[0]["receiver"].copy()
    receiver[0, 1:3] = receiver[4, 4] = -1
    unknown = dict.fromkeys(["plate_size_m", "burst_frequency_hz", "burst_cycles"])
    result = locate(steel, "hole", receiver=receiver, **unknown)
    assert_found(result, STEEL_HOLE)
    assert "of 27 paths" in result["answer"]
    assert len(result["notes"]) == 2


def test_an_echo_converted_to_sh0_is_located_when_asked(locate, steel):
    arrays, states = steel
    xy_m, time_s = np.array(STEEL.transducer_xy_m), -1e-5 + np.arange(700) / 3e6
    legs_m = np.linalg.norm(xy_m - STEEL_HOLE[:2], axis=1)
    speed_m_s = locate(steel, "baseline")["speed_m_s"]
    travel_s = legs_m[:, None] / speed_m_s + legs_m[arrays["receiver"]] / 3180
    echoes = 0.05 * states["baseline"].max() * STEEL.burst.waveform(time_s - travel_s[..., None])
    options = "--scattering", "converted", "--converted-speed-m-s", 3180
    assert_found(locate(steel, states["baseline"] + echoes, *options), STEEL_HOLE)


def test_echoes_without_a_common_source_are_no_finding(locate, steel):
    baseline = steel[1]["baseline"]
    starts_s = np.random.default_rng(1).uniform(1e-4, 2e-4, (6, 5, 1))
    echoes = 0.05 * baseline.max() * STEEL.burst.waveform(np.arange(700) / 3e6 - starts_s)
    assert locate(steel, baseline + echoes)["answer"].startswith("Changed, but not located")


def test_with_every_path_dead_the_plate_is_not_called_healthy(locate, steel):
    result = locate(steel, "hole", "--compare", edit=lambda _, state: state.fill(0))
    assert result["answer"].startswith("Cannot locate")
    assert set(result["peaks_m"].values()) == {None}


@pytest.mark.parametrize(
    ("options", "changes", "cause"),
    [
        ((), {"transducer_xy_m": None}, "positions"),
        ((), {"plate_size_m": (0.3, 0.3)}, "off the plate"),
        ((), {"burst_frequency_hz": 320.0}, "does not fit"),
        (("--mesh-step-m", 1e-4), {}, "mesh step"),
        (("--speed-m-s", 5), {}, "Wave speed"),
        (("--speed-m-s", 50), {}, "cycles to cross"),
        (("--without", "PZT1 to PZT9"), {}, "no path"),
        (("--state", "c"), {}, "no state"),
    ],
)
def test_bad_input_names_its_cause(locate, steel, options, changes, cause):
    assert cause in locate(steel, "hole", *options, repeats=1, fails=True, **changes)
