import re

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shm_gui.instruments.conditioning import resampled, time_zero_s
from shm_gui.instruments.drivers.by_hand import ByHand
from shm_gui.instruments.interfaces import Trace
from shm_gui.instruments.profile import Recording
from shm_gui.instruments.wiring import Shot, Wiring
from shm_gui.model.errors import InputError
from shm_gui.model.geometry import Burst

BURST = Burst(200e3, 5)


def test_seven_receivers_on_three_inputs_need_three_shots_a_phase():
    shots = Wiring().shots(8, [2])
    assert [shot.receivers for shot in shots] == [(0, 1, 3), (4, 5, 6), (7,)]
    assert shots[-1].inputs == (1,)


@given(st.integers(2, 12), st.integers(3, 8), st.sampled_from([None, 1, 3]), st.integers(1, 3))
def test_following_the_cable_steps_wires_every_path_and_never_the_drive_to_the_scope(
    count, inputs, drive, trigger
):
    wiring = Wiring("hand", scope_inputs=inputs, drive_input=drive, trigger_input=trigger)
    cables, paths = {"the generator": 1} | {f"scope input {n}": 0 for n in range(1, 9)}, []
    cables.pop(f"scope input {drive}", None), cables.pop(f"scope input {trigger}", None)
    cables = dict(list(cables.items())[: 1 + len(wiring.receiver_inputs)])

    def operator(shot, steps):
        for step in steps:
            cable = re.search(r"the generator|scope input \d", step)[0]
            cables[cable] = int(re.search(r"PZT(\d+)", step)[1]) - 1 if "PZT" in step else None
            driven = cables["the generator"]
            assert driven is None or list(cables.values()).count(driven) == 1
        paths.extend((cables["the generator"], cables[f"scope input {n}"]) for n in shot.inputs)

    switch = ByHand(operator, wiring.receiver_inputs)
    for shot in wiring.shots(count, range(count)):
        switch.route(shot)
    assert paths == [(a, r) for a in range(count) for r in range(count) if a != r]


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda: Shot(0, 1, (0, 1), (1, 2)), "the drive would reach an oscilloscope input"),
        (lambda: Wiring(scope_inputs=2), "drive monitor is on input 4"),
        (lambda: Wiring(scope_inputs=2, drive_input=1, trigger_input=2), "no input for a receiver"),
        (lambda: Wiring().shots(9, [0]), "8 columns"),
        (lambda: Recording(BURST, 1, 5e5, 1000), "0.8 MS/s"),
        (lambda: Recording(BURST, 1, 5e6, 100), "twice the burst"),
        (lambda: Recording(BURST, 1, 5e6, 10**7), "over the limit"),
    ],
)
def test_an_impossible_bench_is_refused(make, complaint):
    with pytest.raises(InputError, match=complaint):
        make()


@given(st.floats(-20e-6, 20e-6), st.sampled_from([1, -1]), st.sampled_from([2e6, 1e7]))
def test_time_zero_is_found_within_a_twentieth_of_a_sample(start_s, sign, rate_hz):
    time_s = -1e-4 + np.arange(2000) / rate_hz
    eight_bits = np.rint(60 * sign * BURST.waveform(time_s - start_s)) + 7
    found_s = time_zero_s(Trace(eight_bits, time_s[0], 1 / rate_hz), BURST)
    assert found_s == pytest.approx(start_s, abs=0.05 / rate_hz)


def test_noise_silence_and_another_burst_give_no_time_zero():
    other = Burst(300e3, 5).waveform(np.arange(-1000, 1000) / 1e7)
    for volts in (np.random.default_rng(0).normal(size=2000), np.zeros(2000), other):
        assert time_zero_s(Trace(volts, -1e-4, 1e-7), BURST) is None


def test_resampling_keeps_the_burst_and_averages_surplus_noise():
    fine_s, time_s = np.arange(-1000, 9000) / 1e8, np.arange(300) / 5e6 + 1.3e-8
    clean = resampled(Trace(BURST.waveform(fine_s), fine_s[0], 1e-8), time_s, 5e6)
    np.testing.assert_allclose(clean, BURST.waveform(time_s), atol=0.004)
    noise = np.random.default_rng(0).normal(size=fine_s.size)
    assert resampled(Trace(noise, fine_s[0], 1e-8), time_s, 5e6).std() < 1.2 / np.sqrt(20)
