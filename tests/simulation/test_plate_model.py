from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shm_gui.analysis.dispersion import Mode, wave_speeds
from shm_gui.analysis.traces import envelope
from shm_gui.model.errors import InputError
from shm_gui.model.geometry import Material, Setup
from shm_gui.simulation.plate import Damage, TimeBase, plate_response
from shm_gui.simulation.plate_examples import BENCH_DAMAGE, BENCH_PLATE, BENCH_TIME_BASE
from shm_gui.simulation.plate_trials import Repeatability, repeat_trials

WIDE = replace(
    BENCH_PLATE, plate_size_m=(9.0, 9.0), transducer_xy_m=((4.0, 4.0), (4.3, 4.0), (4.6, 4.0))
)
TIMES = TimeBase(1e7, 4000)


def delay_s(trace, setup):
    return envelope(trace).argmax() / TIMES.sample_rate_hz - setup.burst.duration_s / 2


def speed(mode, setup):
    return wave_speeds(mode, setup.material, setup.thickness_m, setup.burst_frequency_hz).group_m_s


@pytest.mark.parametrize(("frequency_hz", "mode"), [(300e3, Mode.S0), (112e3, Mode.A0)])
def test_the_tuned_mode_arrives_at_its_group_speed_and_spreads(frequency_hz, mode):
    setup = replace(WIDE, burst_frequency_hz=frequency_hz, burst_cycles=10.0)
    near, far = plate_response(setup, 0, [1, 2], TIMES)
    assert delay_s(far, setup) == pytest.approx(0.6 / speed(mode, setup), rel=0.02)
    damping = np.exp(-0.01 * np.pi * frequency_hz * 0.3 / speed(mode, setup))
    assert np.std(far) / np.std(near) == pytest.approx(damping / np.sqrt(2), rel=0.03)


def test_an_edge_adds_an_echo_from_the_mirror_image():
    near_edge = replace(WIDE, transducer_xy_m=((4.0, 0.2), (4.3, 0.2)))
    echo = plate_response(near_edge, 0, [1], TIMES) - plate_response(WIDE, 0, [1], TIMES)
    assert delay_s(echo[0], WIDE) == pytest.approx(0.5 / speed(Mode.S0, WIDE), rel=0.01)


def test_a_hole_scatters_the_incident_mode_and_converts_it_to_shear():
    damaged = plate_response(WIDE, 0, [2], TIMES, damages=[Damage(4.3, 4.4, 0.016)])
    scatter = (damaged - plate_response(WIDE, 0, [2], TIMES))[0]
    leg_s, shear_leg_s = 0.5 / speed(Mode.S0, WIDE), 0.5 / speed(Mode.SH0, WIDE)
    assert delay_s(scatter, WIDE) == pytest.approx(2 * leg_s, rel=0.01)
    scatter[:2300] = scatter[3000:] = 0
    assert delay_s(scatter, WIDE) == pytest.approx(leg_s + shear_leg_s, rel=0.01)


def test_a_warm_plate_is_slower():
    cool, warm = (plate_response(WIDE, 0, [2], TIMES, temperature_c=c)[0] for c in (20, 70))
    assert delay_s(warm, WIDE) / delay_s(cool, WIDE) == pytest.approx(1.011, abs=0.002)


@given(x=st.floats(0.01, 0.59), y=st.floats(0.01, 0.59))
def test_swapping_actuator_and_sensor_changes_nothing(x, y):
    setup = replace(BENCH_PLATE, transducer_xy_m=((x, y), (0.4, 0.2)))
    there, back = (plate_response(setup, a, [1 - a], BENCH_TIME_BASE) for a in (0, 1))
    assert there == pytest.approx(back, abs=1e-4 * np.abs(there).max())


def test_the_time_base_only_chooses_what_is_seen():
    def respond(*time_base):
        return plate_response(BENCH_PLATE, 0, [1], TimeBase(*time_base), damages=[BENCH_DAMAGE])[0]

    long = respond(1e7, 5000, -100e-6)
    tolerance = 2e-3 * np.abs(long).max()
    assert np.abs(long[:1400]).max() < tolerance
    assert respond(5e6, 500, 50e-6) == pytest.approx(long[1500:2500:2], abs=tolerance)
    assert not respond(5e6, 100, -1e-3).any()


def test_any_drive_can_be_played():
    burst = BENCH_PLATE.burst.waveform(np.arange(100) / 5e6)
    late = plate_response(BENCH_PLATE, 0, [1], BENCH_TIME_BASE, drive_v=np.r_[[0] * 30, -4 * burst])
    usual = plate_response(BENCH_PLATE, 0, [1], BENCH_TIME_BASE)
    assert late[0, 30:] == pytest.approx(-4 * usual[0, :-30], abs=1e-2 * np.abs(usual).max())


@pytest.mark.parametrize(
    ("setup", "cause"),
    [
        (Setup(), "size, a thickness and a material"),
        (replace(BENCH_PLATE, burst_cycles=None), "frequency and cycles"),
        (replace(BENCH_PLATE, transducer_xy_m=((0.1, 0.1),)), "1 transducers"),
    ],
)
def test_an_incomplete_plate_is_refused(setup, cause):
    with pytest.raises(InputError, match=cause):
        plate_response(setup, 0, [1], BENCH_TIME_BASE)


def test_direct_arrivals_match_a_full_wave_solution(shared_data):
    solved = np.load(shared_data / "guided" / "plate-fullwave.npz")
    setup = replace(
        BENCH_PLATE,
        material=Material("Aluminium", 71e9, 0.35, 2711.0),
        transducer_xy_m=tuple(map(tuple, solved["transducer_xy_m"])),
    )
    # From the middle of one side to its neighbours and across, where no echo is as strong.
    ours = plate_response(setup, 1, [0, 2, 3, 7], TimeBase(5e6, 1000))
    theirs = solved["signals"][0, 1, [0, 1, 2, 6]]
    ours, theirs = envelope(ours)[:, :330], envelope(theirs)[:, :330]
    assert ours.argmax(axis=1) == pytest.approx(theirs.argmax(axis=1), abs=5)


def test_repeats_have_the_stated_noise_and_jitter():
    time_base = TimeBase(1e7, 2000)
    phase = 2 * np.pi * 1e5 * np.arange(2000) / 1e7
    clean, random = np.sin(phase), np.random.default_rng(1)
    noisy = repeat_trials(clean, time_base, 50, Repeatability(snr_db=20), random)
    assert np.std(noisy - clean) == pytest.approx(0.1 * np.std(clean), rel=0.02)
    shaky = repeat_trials(clean, time_base, 400, Repeatability(80, 0.01, 50e-9), random)
    phasor = shaky @ np.exp(-1j * phase) * 1j / 1000
    assert np.std(np.abs(phasor)) == pytest.approx(0.01, rel=0.1)
    assert np.std(np.angle(phasor)) == pytest.approx(2 * np.pi * 1e5 * 50e-9, rel=0.1)
