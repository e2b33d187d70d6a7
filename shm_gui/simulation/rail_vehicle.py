"""The vertical motion of a coach with two bogies, running on irregular track.

The masses and suspensions are those of the Manchester benchmark coach (Iwnicki, 1998). Body and
bogies bounce and pitch; the wheelsets follow the rail. The model is linear, so a run is solved
exactly, frequency by frequency.
"""

from dataclasses import dataclass

import numpy as np

from shm_gui.model.arrays import FloatArray

BODY_KG, BODY_PITCH_KG_M2 = 32_000.0, 1.97e6
BOGIE_KG, BOGIE_PITCH_KG_M2 = 2_615.0, 1_476.0
PRIMARY_N_M, PRIMARY_N_S_M = 2.44e6, 8e3
SECONDARY_N_M, SECONDARY_N_S_M = 8.6e5, 4e4
WHEELBASE_M, BOGIE_SPACING_M = 2.56, 19.0
GOOD_TRACK_M_RAD, POOR_TRACK_M_RAD = 4.032e-7, 1.08e-6
AXLES = 4

# The coordinates are bounce and pitch of the body, of the leading bogie and of the trailing
# bogie. Each row gives a displacement from them: of the frame above an axle, front to back,
_HALF_BASE, _HALF_SPACING = WHEELBASE_M / 2, BOGIE_SPACING_M / 2
_ABOVE_AXLE = np.array(
    [
        [0, 0, 1, _HALF_BASE, 0, 0],
        [0, 0, 1, -_HALF_BASE, 0, 0],
        [0, 0, 0, 0, 1, _HALF_BASE],
        [0, 0, 0, 0, 1, -_HALF_BASE],
    ]
)
# and across a secondary suspension.
_SECONDARY = np.array([[1, _HALF_SPACING, -1, 0, 0, 0], [1, -_HALF_SPACING, 0, 0, -1, 0]])
_BEHIND_FIRST_AXLE_M = np.array([0, WHEELBASE_M, BOGIE_SPACING_M, BOGIE_SPACING_M + WHEELBASE_M])


@dataclass(frozen=True)
class Fault:
    """The shares of stiffness and damping lost at one axle's primary suspension (0 leads)."""

    axle: int = 0
    spring_loss: float = 0.0
    damper_loss: float = 0.0


@dataclass(frozen=True)
class Run:
    """The conditions of one record."""

    speed_m_s: float = 35.0
    load: float = 0.0
    """Added to the body, as a share of its mass."""
    roughness_m_rad: float = GOOD_TRACK_M_RAD
    noise: float = 0.05
    """Each sensor's noise, as a share of its signal's rms."""


def track_spectrum(wavenumber_rad_m: FloatArray, roughness_m_rad: float) -> FloatArray:
    """The German one-sided spectrum of vertical irregularity, in m² per rad/m."""
    long, short, square = 0.0206**2, 0.8246**2, wavenumber_rad_m**2
    return roughness_m_rad * short / ((square + long) * (square + short))


def coach_matrices(fault: Fault, load: float) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Mass (6, 6), then damping and stiffness (6, 10): six coordinates and the four wheelsets."""
    body = np.array([BODY_KG, BODY_PITCH_KG_M2]) * (1 + load)
    mass = np.diag([*body, *[BOGIE_KG, BOGIE_PITCH_KG_M2] * 2])
    stretch = np.block([[_ABOVE_AXLE, -np.eye(AXLES)], [_SECONDARY, np.zeros((2, AXLES))]])

    def assembled(primary: float, secondary: float, loss: float) -> FloatArray:
        rates = np.array([primary] * AXLES + [secondary] * 2)
        rates[fault.axle] *= 1 - loss
        matrix: FloatArray = stretch[:, :6].T * rates @ stretch
        return matrix

    return (
        mass,
        assembled(PRIMARY_N_S_M, SECONDARY_N_S_M, fault.damper_loss),
        assembled(PRIMARY_N_M, SECONDARY_N_M, fault.spring_loss),
    )


def simulate_run(
    fault: Fault, run: Run, sample_rate_hz: float, samples: int, rng: np.random.Generator
) -> FloatArray:
    """Accelerations in m/s² of the frames above the four axles, as (axle, sample)."""
    # The solution is periodic; a margin keeps the record's end from meeting its start.
    length = samples + 2 * round(sample_rate_hz)
    omega = 2 * np.pi * np.fft.rfftfreq(length, 1 / sample_rate_hz)
    variance = track_spectrum(omega / run.speed_m_s, run.roughness_m_rad) * omega[1] / run.speed_m_s
    rail = length / 2 * np.sqrt(variance) * ([1, 1j] @ rng.standard_normal((2, len(omega))))
    wheels = rail[:, None] * np.exp(-1j * np.outer(omega, _BEHIND_FIRST_AXLE_M / run.speed_m_s))

    mass, damping, stiffness = coach_matrices(fault, run.load)
    s = 1j * omega[:, None]
    force = -(wheels @ stiffness[:, 6:].T + s * (wheels @ damping[:, 6:].T))
    # In modal coordinates every frequency is a division, not a system of equations.
    restoring = -np.linalg.solve(mass, np.hstack([stiffness[:, :6], damping[:, :6]]))
    poles, shapes = np.linalg.eig(np.vstack([np.eye(6, 12, 6), restoring]))
    modal = force @ (np.linalg.inv(shapes)[:, 6:] / mass.diagonal()).T / (s - poles)
    clean = np.fft.irfft(s**2 * (modal @ (_ABOVE_AXLE @ shapes[:6]).T), length, axis=0)[:samples].T
    noisy: FloatArray = clean + rng.normal(0, run.noise * clean.std(axis=1)[:, None], clean.shape)
    return noisy


def random_run(rng: np.random.Generator) -> Run:
    """Ordinary service: 25 to 45 m/s, up to 15 % load, and track from good to poor."""
    return Run(
        rng.uniform(25, 45), rng.uniform(0, 0.15), rng.uniform(GOOD_TRACK_M_RAD, POOR_TRACK_M_RAD)
    )
