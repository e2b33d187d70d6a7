import numpy as np
import pytest

from shm_gui.analysis.location.calibration import calibrate, direct_candidates
from shm_gui.analysis.location.matched_filter import MatchedFilter, estimate_burst
from shm_gui.analysis.location.picking import pick_matched, pick_threshold
from shm_gui.analysis.location.residuals import Residual, white_noise
from shm_gui.model.errors import InputError
from shm_gui.model.geometry import Burst

BURST, RATE_HZ = Burst(200e3), 4e6
TIME_S = np.arange(1600) / RATE_HZ
MATCHED = MatchedFilter(BURST, RATE_HZ, len(TIME_S))
LENGTHS_M = np.array([0.15, 0.2, 0.26, 0.33, 0.41])


def packet(centre_s, height=1.0):
    return height * BURST.waveform(TIME_S - centre_s + BURST.duration_s / 2)


def noisy(clean, sigma, count=30):
    return clean + np.random.default_rng(0).normal(0, sigma, (count, len(clean)))


def matched_echoes(trials, sigma):
    floor = np.full(len(TIME_S), 3 * sigma * MATCHED.noise_gain / np.sqrt(len(trials)))
    return pick_matched(MATCHED(trials), floor, TIME_S, BURST.duration_s, 0.1).echoes


def test_the_filter_gives_the_height_of_a_burst_and_the_stated_gain_for_noise():
    magnitude = np.abs(MATCHED(packet(1e-4, 0.7)))
    noise = noisy(0 * TIME_S, 2.0, 100)
    assert (magnitude.max(), TIME_S[magnitude.argmax()]) == pytest.approx((0.7, 1e-4), rel=1e-3)
    assert np.abs(MATCHED(noise)[:, 50:-50]).std(mean=0) == pytest.approx(
        2 * MATCHED.noise_gain, rel=0.05
    )
    assert white_noise(noise[0] + packet(1e-4, 100)) == pytest.approx(2, rel=0.15)


@pytest.mark.parametrize("centre_s", [60.03e-6, 100.11e-6])
def test_a_lone_echo_is_timed_between_the_samples(centre_s):
    (echo,) = matched_echoes(packet(centre_s)[None], 1e-3)
    assert echo.time_s == pytest.approx(centre_s, abs=3e-8)


def test_a_first_echo_within_one_trials_noise_is_timed_before_a_strong_one():
    first, second = matched_echoes(noisy(packet(1e-4, 0.2) + packet(2e-4), 0.4), 0.4)
    assert (first.time_s, second.time_s) == pytest.approx((1e-4, 2e-4), abs=3e-6)
    assert len(first.times_s) == 30


def test_a_wave_close_behind_an_echo_hardly_delays_it():
    merged = packet(1e-4) + packet(1.1e-4, 0.7)
    peak_lag_s = TIME_S[np.abs(MATCHED(merged)).argmax()] - 1e-4
    assert 0 < matched_echoes(merged[None], 1e-3)[0].time_s - 1e-4 < 0.7 * peak_lag_s


def test_noise_alone_is_no_echo():
    assert not matched_echoes(noisy(0 * TIME_S, 1.0), 1.0)


def test_the_threshold_method_averages_the_times_of_the_peaks_above_it():
    trace = packet(1e-4) + packet(2e-4)
    residual = Residual(1 / RATE_HZ, trace, trace[None], 0 * trace)
    (echo,) = pick_threshold(residual, TIME_S, BURST.duration_s, 0.4).echoes
    fine_s = np.arange(9e-5, 1.1e-4, 1e-10)
    fine = BURST.waveform(fine_s - 1e-4 + BURST.duration_s / 2)
    crests = (fine[1:-1] > np.maximum(fine[:-2], fine[2:])) & (fine[1:-1] > 0.4 * fine.max())
    assert crests.sum() == 3
    assert echo.time_s == pytest.approx(fine_s[1:-1][crests].mean(), abs=2e-8)


def calibrated(others=lambda length_m: 0, lag_s=6e-6, lengths_m=LENGTHS_M, **given):
    travel_s = TIME_S - BURST.duration_s / 2
    candidates = []
    for length_m in lengths_m:
        trace = packet(lag_s + length_m / 2000 + BURST.duration_s / 2) + others(length_m)
        candidates.append(direct_candidates(np.abs(MATCHED(trace)), travel_s, length_m, 1e-3))
    return calibrate(lengths_m, candidates, BURST.duration_s, **given)


@pytest.mark.parametrize(
    ("others", "precursor"),
    [
        (lambda length_m: packet(BURST.duration_s / 2, 5), 0),
        (lambda length_m: packet(3e-4 + 5e-5 * np.sin(40 * length_m), 2), 0),
        (lambda length_m: packet(2e-5 + length_m / 5400, 0.2), 0.2),
    ],
    ids=["crosstalk", "stronger edge echo", "weak faster mode"],
)
def test_calibration_follows_the_direct_wave(others, precursor):
    fit = calibrated(others)
    assert (fit.speed_m_s, fit.delay_s) == pytest.approx((2000, 6e-6), rel=5e-3)
    assert fit.precursor == pytest.approx(precursor, abs=0.01)


def test_calibration_finds_a_misplaced_time_axis_and_copes_with_one_length():
    assert calibrated(lag_s=-4e-5).delay_s == pytest.approx(-4e-5, rel=1e-2)
    fit = calibrated(lag_s=0, lengths_m=np.full(3, 0.2))
    assert (fit.speed_m_s, fit.delay_s) == pytest.approx((2000, 0), rel=1e-3)


def test_what_is_set_by_hand_is_kept_and_the_rest_is_fitted():
    assert calibrated(speed_m_s=2000).delay_s == pytest.approx(6e-6, rel=1e-2)
    assert calibrated(delay_s=6e-6).speed_m_s == pytest.approx(2000, rel=1e-3)
    wrong = calibrated(speed_m_s=5000, delay_s=1e-6)
    assert (wrong.speed_m_s, wrong.delay_s) == pytest.approx((5000, 1e-6))
    assert not wrong.fitted.any()
    with pytest.raises(InputError, match="delay is longer"):
        calibrated(delay_s=0.01)


def test_an_unstated_burst_is_read_from_the_spectrum():
    burst = estimate_burst(noisy(packet(1e-4), 0.002), RATE_HZ, None, None)
    assert (burst.frequency_hz, burst.cycles) == pytest.approx((200e3, 5), rel=0.05)
