import numpy as np
import pytest
from scipy import integrate, linalg, signal

from shm_gui.simulation.rail_vehicle import Fault, Run, coach_matrices, simulate_run, track_spectrum


def frequencies_hz(fault, load=0.0):
    mass, _, stiffness = coach_matrices(fault, load)
    return np.sqrt(linalg.eigvalsh(stiffness[:, :6], mass)) / (2 * np.pi)


def test_the_modes_are_those_of_the_benchmark_coach():
    assert frequencies_hz(Fault()) == pytest.approx([1.08, 1.31, 7.4, 7.4, 11.7, 11.7], rel=0.02)


def test_load_slows_the_body_and_a_weak_spring_slows_one_bogie():
    nominal = frequencies_hz(Fault())
    assert frequencies_hz(Fault(), 0.15)[:2] == pytest.approx(nominal[:2] / 1.15**0.5, rel=0.002)
    weakened = frequencies_hz(Fault(axle=2, spring_loss=0.3))
    assert (weakened[[2, 4]] < 0.95 * nominal[[2, 4]]).all()
    assert weakened[[3, 5]] == pytest.approx(nominal[[3, 5]], rel=0.002)


def test_the_response_has_the_spectrum_of_a_state_space_model_on_this_track():
    fault, run, rate_hz = Fault(1, 0.2, 0.5), Run(speed_m_s=30, noise=0), 100
    signals = simulate_run(fault, run, rate_hz, 200_000, np.random.default_rng(0))
    frequency_hz, density = signal.welch(signals[1], rate_hz, nperseg=1000)

    mass, damping, stiffness = coach_matrices(fault, 0)
    a = np.block(
        [
            [np.zeros((6, 6)), np.eye(6)],
            [-linalg.solve(mass, each[:, :6]) for each in (stiffness, damping)],
        ]
    )

    def expected(frequency_hz):
        s = 2j * np.pi * frequency_hz
        wheels = np.exp(-s * np.array([0, 2.56, 19, 21.56]) / 30)
        push = -linalg.solve(mass, (stiffness + s * damping)[:, 6:] @ wheels)
        state = linalg.solve(s * np.eye(12) - a, np.r_[np.zeros(6), push])
        gain = s * (state[8] - 1.28 * state[9])
        return abs(gain) ** 2 * track_spectrum(s.imag / 30, run.roughness_m_rad) * 2 * np.pi / 30

    for low, high in ((3, 6), (6, 9), (9, 14), (14, 30)):
        band = (frequency_hz >= low) & (frequency_hz <= high)
        measured = integrate.trapezoid(density[band], frequency_hz[band])
        assert measured == pytest.approx(integrate.quad(expected, low, high)[0], rel=0.06)


def test_the_trailing_bogie_repeats_the_leading_one_after_its_spacing():
    signals = simulate_run(Fault(), Run(38, noise=0), 200, 8000, np.random.default_rng(1))
    assert np.corrcoef(signals[0, :-100], signals[2, 100:])[0, 1] > 0.98
