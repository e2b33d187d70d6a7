"""Speeds of the three fundamental guided waves in a free isotropic plate.

Inside this module frequency is Ω = ωh/c_T and speed is a fraction of c_T, with h half the
thickness and c_T the shear speed. The curves then depend on Poisson's ratio alone, so the
Rayleigh–Lamb equations are solved once for each ratio and interpolated from there.
"""

import math
from dataclasses import dataclass
from enum import StrEnum
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from shm_gui.model.arrays import FloatArray
from shm_gui.model.errors import InputError
from shm_gui.model.geometry import Material

POISSON_RATIO_RANGE = (0.01, 0.49)

# Below this grid rounding swamps the A0 equation; above it both modes are Rayleigh waves.
_GRID = np.geomspace(1e-3, 1e2, 3000)
_BISECTIONS = 40


class Mode(StrEnum):
    S0 = "S0"
    A0 = "A0"
    SH0 = "SH0"


@dataclass(frozen=True, eq=False)
class Speeds:
    """Both have the shape of the frequencies asked for. A burst travels at the group speed."""

    phase_m_s: FloatArray
    group_m_s: FloatArray


def shear_speed_m_s(material: Material) -> float:
    shear_modulus_pa = material.youngs_modulus_pa / (2 * (1 + material.poisson_ratio))
    return math.sqrt(shear_modulus_pa / material.density_kg_m3)


def first_cutoff_hz(material: Material, thickness_m: float) -> float:
    """Above this frequency the plate also carries A1 and SH1."""
    return shear_speed_m_s(material) / (2 * thickness_m)


def wave_speeds(
    mode: Mode, material: Material, thickness_m: float, frequency_hz: ArrayLike
) -> Speeds:
    """Phase and group speed of a mode at one positive frequency, or at an array of them."""
    low, high = POISSON_RATIO_RANGE
    if not low <= material.poisson_ratio <= high:
        raise InputError(f"Poisson's ratio must lie between {low} and {high}.")
    if not all(x > 0 for x in (material.youngs_modulus_pa, material.density_kg_m3, thickness_m)):
        raise InputError("The plate's thickness, modulus and density must be above zero.")
    shear = shear_speed_m_s(material)
    omega = np.pi * np.asarray(frequency_hz, dtype=float) * thickness_m / shear
    if mode == Mode.SH0:
        return Speeds(np.full_like(omega, shear), np.full_like(omega, shear))
    # Below the grid A0 is a thin-plate bending wave, whose speeds go as the root of frequency.
    scale = shear * np.sqrt(np.minimum(omega / _GRID[0], 1)) if mode == Mode.A0 else shear
    phase, group = _curves(mode, material.poisson_ratio)
    return Speeds(scale * np.interp(omega, _GRID, phase), scale * np.interp(omega, _GRID, group))


@lru_cache(maxsize=32)
def _curves(mode: Mode, poisson_ratio: float) -> tuple[FloatArray, FloatArray]:
    """Phase and group speed on the grid, by bisection between bounds that hold no other mode."""
    if mode == Mode.A0:
        slow = 0.4 * np.sqrt(np.minimum(_GRID, 1))
        fast = np.ones_like(_GRID)
    else:
        # S0 is never faster than the plate wave, and its q peaks at π/2, in the Lamé mode.
        plate_wave = math.sqrt(2 / (1 - poisson_ratio))
        slow = np.full_like(_GRID, 0.5)
        fast = np.maximum(1 - (np.pi / 2 / _GRID) ** 2, plate_wave**-2) ** -0.5
    slow_sign = np.signbit(_rayleigh_lamb(mode, poisson_ratio, slow))
    for _ in range(_BISECTIONS):
        phase = (slow + fast) / 2
        too_slow = np.signbit(_rayleigh_lamb(mode, poisson_ratio, phase)) == slow_sign
        slow, fast = np.where(too_slow, phase, slow), np.where(too_slow, fast, phase)
    return phase, phase / (1 - np.gradient(np.log(phase), np.log(_GRID), edge_order=2))


def _rayleigh_lamb(mode: Mode, poisson_ratio: float, phase_speed: FloatArray) -> FloatArray:
    """The frequency equation on the grid, multiplied out so that it is real and has no poles."""
    k2 = (_GRID / phase_speed) ** 2
    p2 = _GRID**2 * (1 - 2 * poisson_ratio) / (2 - 2 * poisson_ratio) - k2
    q2 = _GRID**2 - k2
    # The two families differ only in which of the partial waves takes which part.
    first, second = (q2, p2) if mode == Mode.S0 else (p2, q2)
    (sinc1, cos1), (sinc2, cos2) = _sinc_and_cos(first), _sinc_and_cos(second)
    return (q2 - k2) ** 2 * sinc1 * cos2 + 4 * k2 * second * sinc2 * cos1


def _sinc_and_cos(square: FloatArray) -> tuple[FloatArray, FloatArray]:
    """sin(x)/x and cos(x) from x². For imaginary x both are divided by cosh, lest they overflow."""
    x = np.sqrt(np.abs(square)) + np.finfo(float).tiny
    real = square > 0
    return np.where(real, np.sin(x), np.tanh(x)) / x, np.where(real, np.cos(x), 1.0)
