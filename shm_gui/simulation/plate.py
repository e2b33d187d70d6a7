"""A fast ray model of guided waves in a rectangular plate with bonded piezoelectric discs.

Every ray is summed in the frequency domain with its mode's exact wavenumber. Edges are mirrors
and a damage is a point that scatters once. docs/methods/plate-model.md has the equations.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy import fft, special

from shm_gui.analysis.dispersion import Mode, wave_speeds
from shm_gui.model.arrays import ComplexArray, FloatArray
from shm_gui.model.errors import InputError
from shm_gui.model.geometry import Material, Point, Setup

ROOM_TEMPERATURE_C = 20.0

DamageKind = Literal["hole", "mass"]

# A 7 mm disc favours A0 near 100 kHz and S0 near 300 kHz in thin aluminium.
_DISC_RADIUS_M = 3.5e-3
_VOLTS_PER_VOLT = 0.5
_EDGE_REFLECTION = 0.7
_MOST_REFLECTIONS = 14
_LOSS_FACTOR = 0.01
_MODULUS_CHANGE_PER_C = -4.5e-4
_GAIN_CHANGE_PER_C = 2e-3
_WEAKEST_DRIVE = 5e-4
"""Frequencies that the drive holds less of than this, against its peak, are left out."""
_FADE = 0.25
"""Waves due after the record ends fade out over this fraction of it, instead of wrapping round."""

_DRIVEN_MODES = (Mode.S0, Mode.A0)
# An ideal disc is deaf to shear; a real one, with its wrap-round electrode, is not quite.
_SENSITIVITY = {Mode.S0: 1.0, Mode.A0: 1.0, Mode.SH0: 0.3}
# (incident, scattered): a through hole keeps the plate's symmetry, a mass on one face breaks it.
_CONVERSION: dict[DamageKind, dict[tuple[Mode, Mode], float]] = {
    "hole": {(Mode.S0, Mode.S0): 1.0, (Mode.A0, Mode.A0): 1.0, (Mode.S0, Mode.SH0): 0.7},
    "mass": {
        (Mode.S0, Mode.S0): 0.5,
        (Mode.A0, Mode.A0): 1.0,
        (Mode.S0, Mode.SH0): 0.3,
        (Mode.S0, Mode.A0): 0.3,
        (Mode.A0, Mode.S0): 0.3,
    },
}


@dataclass(frozen=True)
class Damage:
    """A through hole, or a mass stuck to one face with a footprint of this diameter."""

    x_m: float
    y_m: float
    diameter_m: float
    kind: DamageKind = "hole"


@dataclass(frozen=True)
class TimeBase:
    sample_rate_hz: float
    sample_count: int
    start_time_s: float = 0.0


def plate_response(
    setup: Setup,
    actuator: int,
    receivers: Sequence[int],
    time_base: TimeBase,
    *,
    damages: Sequence[Damage] = (),
    temperature_c: float = ROOM_TEMPERATURE_C,
    drive_v: FloatArray | None = None,
) -> FloatArray:
    """Noise-free volts, of shape (receiver, sample), while one transducer drives the plate.

    `drive_v` is any excitation, sampled at the time base's rate from time zero on. Without it
    the drive is the set-up's burst at one volt.
    """
    if setup.plate_size_m is None or setup.thickness_m is None or setup.material is None:
        raise InputError("A simulated plate needs a size, a thickness and a material.")
    if not all(0 <= index < len(setup.transducer_xy_m) for index in (actuator, *receivers)):
        raise InputError(f"The simulated plate has {len(setup.transducer_xy_m)} transducers.")
    rate_hz, count = time_base.sample_rate_hz, time_base.sample_count
    if drive_v is None:
        if setup.burst is None:
            raise InputError("A simulated plate needs the burst's frequency and cycles.")
        drive_v = setup.burst.waveform(np.arange(setup.burst.duration_s * rate_hz) / rate_hz)
    end_s = time_base.start_time_s + count / rate_hz
    if end_s <= 0 or not drive_v.any():
        return np.zeros((len(receivers), count))

    # A scattered wave has two legs, and each may last until it has faded.
    span_s = 2 * (1 + _FADE) * end_s + max(-time_base.start_time_s, 0)
    length = fft.next_fast_len(math.ceil(span_s * rate_hz) + len(drive_v), real=True)
    drive = fft.rfft(drive_v, length)
    band = np.abs(drive) > _WEAKEST_DRIVE * np.abs(drive).max()
    band[0] = False
    frequency_hz = fft.rfftfreq(length, 1 / rate_hz)[band]

    warming_c = temperature_c - ROOM_TEMPERATURE_C
    modulus_pa = setup.material.youngs_modulus_pa * math.exp(_MODULUS_CHANGE_PER_C * warming_c)
    material = replace(setup.material, youngs_modulus_pa=modulus_pa)
    waves = {
        mode: _Wave(mode, material, setup.thickness_m, setup.plate_size_m, frequency_hz, end_s)
        for mode in Mode
    }
    source = setup.transducer_xy_m[actuator]
    sensors = [setup.transducer_xy_m[index] for index in receivers]
    transfer = sum(
        waves[mode].tuning ** 2 * waves[mode].field(source, sensors) for mode in _DRIVEN_MODES
    ) + sum(_scattered(waves, source, sensors, damage) for damage in damages)

    gain = _VOLTS_PER_VOLT * math.exp(_GAIN_CHANGE_PER_C * warming_c)
    shift = np.exp(2j * np.pi * frequency_hz * time_base.start_time_s)
    received = np.zeros((len(receivers), len(drive)), dtype=complex)
    received[:, band] = gain * shift * drive[band] * transfer
    return fft.irfft(received, length)[:, :count]


class _Wave:
    """One mode in one plate, at the frequencies of the drive, until `end_s`."""

    def __init__(
        self,
        mode: Mode,
        material: Material,
        thickness_m: float,
        plate_size_m: Point,
        frequency_hz: FloatArray,
        end_s: float,
    ) -> None:
        speeds = wave_speeds(mode, material, thickness_m, frequency_hz)
        self.wavenumber = 2 * np.pi * frequency_hz / speeds.phase_m_s
        self.tuning = _SENSITIVITY[mode] * special.j1(self.wavenumber * _DISC_RADIUS_M)
        self._decay_per_m = _LOSS_FACTOR * np.pi * frequency_hz / speeds.group_m_s
        self._reach_m = speeds.group_m_s * end_s
        self._plate_size_m = plate_size_m

    def field(self, source: Point, points: Sequence[Point]) -> ComplexArray:
        """What arrives at each point from the source and its mirror images: (point, frequency)."""
        images, reflections = _mirror_images(source, self._plate_size_m)
        farthest_m = (1 + _FADE) * self._reach_m.max(initial=0)
        field = np.empty((len(points), len(self.wavenumber)), dtype=complex)
        for row, point in zip(field, points, strict=True):
            distance_m = np.maximum(np.hypot(*(images - point).T), _DISC_RADIUS_M)
            heard = distance_m < farthest_m
            strength = _EDGE_REFLECTION**reflections * np.sqrt(_DISC_RADIUS_M / distance_m)
            row[:] = self._sum_rays(distance_m[heard], strength[heard])
        return field

    def _sum_rays(self, distance_m: FloatArray, strength: FloatArray) -> ComplexArray:
        # Single precision, with sine and cosine apart, is several times faster than a complex exp.
        distance = distance_m.astype(np.float32)[:, None]
        late = np.clip((distance / self._reach_m.astype(np.float32) - 1) / _FADE, 0, 1)
        height = np.exp(-distance * self._decay_per_m.astype(np.float32))
        height *= 1 - late * late * (3 - 2 * late)
        phase = distance * self.wavenumber.astype(np.float32)
        weight = strength.astype(np.float32)
        rays: ComplexArray = weight @ (height * np.cos(phase)) - 1j * (
            weight @ (height * np.sin(phase))
        )
        return rays


def _mirror_images(source: Point, plate_size_m: Point) -> tuple[FloatArray, FloatArray]:
    """The source and its images in the edges, (image, 2), and how often each was reflected."""
    steps = np.arange(-_MOST_REFLECTIONS, _MOST_REFLECTIONS + 1)
    tiles = np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)
    tiles = tiles[np.abs(tiles).sum(axis=1) <= _MOST_REFLECTIONS]
    within_tile = np.where(tiles % 2, np.subtract(plate_size_m, source), source)
    return tiles * plate_size_m + within_tile, np.abs(tiles).sum(axis=1).astype(float)


def _scattered(
    waves: dict[Mode, _Wave], source: Point, sensors: Sequence[Point], damage: Damage
) -> ComplexArray:
    """What the damage adds at each sensor: (sensor, frequency)."""
    centre, radius_m = (damage.x_m, damage.y_m), damage.diameter_m / 2
    leaving = {mode: np.zeros(len(wave.wavenumber), dtype=complex) for mode, wave in waves.items()}
    for mode in _DRIVEN_MODES:
        wave = waves[mode]
        # Rayleigh scattering when small against the wavelength, a convex mirror when large.
        size = (wave.wavenumber * radius_m) ** 1.5
        strength = -math.sqrt(radius_m / (2 * _DISC_RADIUS_M)) * size / (1 + size)
        incident = strength * wave.tuning * wave.field(source, [centre])[0]
        for scattered in Mode:
            leaving[scattered] += _CONVERSION[damage.kind].get((mode, scattered), 0.0) * incident
    arriving = [
        leaving[mode] * wave.tuning * wave.field(centre, sensors) for mode, wave in waves.items()
    ]
    total: ComplexArray = np.sum(arriving, axis=0)
    return total
