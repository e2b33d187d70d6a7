import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.polynomial import legendre
from scipy.linalg import eigh

from shm_gui.analysis.dispersion import Mode, first_cutoff_hz, shear_speed_m_s, wave_speeds
from shm_gui.analysis.materials import material_presets
from shm_gui.model.errors import InputError
from shm_gui.model.geometry import Material

ALUMINIUM = Material("Aluminium", 70e9, 0.33, 2700.0)


def ritz_frequency(mode, poisson_ratio, k):
    """Lowest ωh/c_T at wavenumber kh, from the strain energy instead of the Rayleigh–Lamb roots."""
    z, weight = legendre.leggauss(40)
    basis = np.eye(24)
    value, slope = legendre.legval(z, basis), legendre.legval(z, legendre.legder(basis))
    even, odd = slice(0, None, 2), slice(1, None, 2)
    along, across = (even, odd) if mode == Mode.S0 else (odd, even)
    zero = np.zeros((12, len(z)))
    u, w = np.vstack([value[along], zero]), np.vstack([zero, value[across]])
    du, dw = np.vstack([slope[along], zero]), np.vstack([zero, slope[across]])

    def energy(strain):
        return strain * weight @ strain.T

    lame = 2 * poisson_ratio / (1 - 2 * poisson_ratio)
    stiffness = lame * energy(dw - k * u) + 2 * energy(k * u) + 2 * energy(dw) + energy(du + k * w)
    return np.sqrt(eigh(stiffness, energy(u) + energy(w), eigvals_only=True)[0])


@pytest.mark.parametrize("mode", [Mode.S0, Mode.A0])
@given(poisson_ratio=st.floats(0.05, 0.48), k=st.floats(0.15, 12))
def test_speeds_agree_with_a_ritz_solution(mode, poisson_ratio, k):
    material = Material("Any", 70e9, poisson_ratio, 2700.0)
    shear = shear_speed_m_s(material)
    below, omega, above = (ritz_frequency(mode, poisson_ratio, k * x) for x in (0.999, 1, 1.001))
    speeds = wave_speeds(mode, material, 2e-3, omega * shear / (np.pi * 2e-3))
    assert speeds.phase_m_s == pytest.approx(shear * omega / k, rel=1e-4)
    assert speeds.group_m_s == pytest.approx(shear * (above - below) / (0.002 * k), rel=1e-3)


def test_low_frequencies_give_thin_plate_theory():
    plate_wave = np.sqrt(70e9 / 2700 / (1 - 0.33**2))
    frequency_hz = np.array([1.0, 100.0, 1000.0])
    bending = np.sqrt(2 * np.pi * frequency_hz * plate_wave * 1e-3 / np.sqrt(12))
    s0, a0 = (wave_speeds(mode, ALUMINIUM, 1e-3, frequency_hz) for mode in (Mode.S0, Mode.A0))
    assert s0.group_m_s == pytest.approx(plate_wave, rel=1e-5)
    assert a0.phase_m_s == pytest.approx(bending, rel=2e-3)
    assert a0.group_m_s == pytest.approx(2 * bending, rel=4e-3)


@pytest.mark.parametrize("mode", [Mode.S0, Mode.A0])
def test_high_frequencies_give_the_rayleigh_wave(mode):
    poisson_solid = Material("Poisson solid", 70e9, 0.25, 2700.0)
    rayleigh = shear_speed_m_s(poisson_solid) * np.sqrt(2 - 2 / np.sqrt(3))
    speeds = wave_speeds(mode, poisson_solid, 0.01, [5e6, 1e9])
    assert speeds.phase_m_s == pytest.approx(rayleigh, rel=1e-6)
    assert speeds.group_m_s == pytest.approx(rayleigh, rel=1e-6)


def test_shear_wave_and_cutoff():
    speeds = wave_speeds(Mode.SH0, ALUMINIUM, 1e-3, [1e3, 1e6])
    assert speeds.phase_m_s == pytest.approx(3121.95, abs=0.01)
    assert speeds.group_m_s == pytest.approx(3121.95, abs=0.01)
    assert first_cutoff_hz(ALUMINIUM, 1e-3) == pytest.approx(1.561e6, rel=1e-3)


def test_the_aluminium_preset_matches_a_measured_plate():
    speeds = wave_speeds(Mode.A0, material_presets()["Aluminium"], 2e-3, 100e3)
    assert speeds.group_m_s == pytest.approx(2304, rel=0.01)


def test_every_preset_has_its_modes_in_order():
    for material in material_presets().values():
        a0, sh0, s0 = (
            wave_speeds(mode, material, 1e-3, 1e5).phase_m_s
            for mode in (Mode.A0, Mode.SH0, Mode.S0)
        )
        assert 300 < a0 < sh0 < s0 < 6000


@pytest.mark.parametrize(
    ("material", "thickness_m", "cause"),
    [
        (Material("Rubber", 1e6, 0.5, 1000.0), 1e-3, "Poisson"),
        (Material("Void", 70e9, 0.3, 0.0), 1e-3, "above zero"),
        (ALUMINIUM, float("nan"), "above zero"),
    ],
)
def test_impossible_plates_are_refused(material, thickness_m, cause):
    with pytest.raises(InputError, match=cause):
        wave_speeds(Mode.S0, material, thickness_m, 1e5)
