"""Which poles to believe, and the modes that they form."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise

import numpy as np

from shm_gui.analysis.modal.ssi import Poles, WeighedPoles, shape_agreement
from shm_gui.analysis.modal.survey import Rung
from shm_gui.model.arrays import BoolArray, FloatArray, IntArray

FREQUENCY_TOLERANCE = 0.01
DAMPING_TOLERANCE = 0.3
LEAST_AGREEMENT = 0.9
LEAST_SPECTRUM_SHARE = 0.5
FAINT_SHARE, BROAD_DAMPING = 0.01, 0.06
SIGNIFICANCE = 1.3
"""How many times the largest correlation of pure noise a pole must carry."""
ALWAYS_SIGNIFICANT = 0.8
LEAST_SHARE_OF_ORDERS = 0.35
DRIFT_GAP = 25


class Status(IntEnum):
    """The first test that a pole fails."""

    STABLE = 0
    UNDAMPED = 1
    OVERDAMPED = 2
    WEAK = 3
    NO_PEAK = 4
    FREQUENCY_MOVES = 5
    DAMPING_MOVES = 6
    SHAPE_MOVES = 7
    DRIFT = 8


@dataclass(frozen=True, eq=False)
class Mode:
    """The medians of a column of poles, with their standard deviations over the model orders."""

    frequency_hz: float
    frequency_spread_hz: float
    damping_ratio: float
    damping_spread: float
    shape: FloatArray
    """The nearest real shape, with its largest value at +1."""
    poles: IntArray
    by_hand: bool = False


def _tolerance(damping_ratio: FloatArray) -> FloatArray:
    """How far a frequency may move, as a share. A broad peak has a vague position."""
    return np.asarray(np.maximum(FREQUENCY_TOLERANCE, 0.4 * damping_ratio))


def _gaps(first: Poles, second: Poles) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Differences in frequency, damping and shape of every pair, in units of their tolerances."""
    frequency = np.abs(np.log(first.frequency_hz[:, None] / second.frequency_hz))
    damping = first.damping_ratio[:, None]
    return (
        frequency / _tolerance(np.minimum(damping, second.damping_ratio)),
        np.abs(damping - second.damping_ratio) / (DAMPING_TOLERANCE * np.abs(damping) + 1e-3),
        (1 - shape_agreement(first.shape, second.shape)) / (1 - LEAST_AGREEMENT),
    )


def _without_peak(poles: WeighedPoles, rung: Rung) -> BoolArray:
    """Which poles explain little of the spectrum at their frequency, or only a faint, broad hump.

    Ripples in the excitation, such as the echo of one axle in the next, give stable poles of
    these kinds. All spectra are taken along the pole's shape, under one window over the lags.
    """
    lag = np.arange(len(rung.correlations))
    window = np.cos(np.pi / 2 * lag / len(lag)) ** 2
    window[0] /= 2
    angle = 2 * np.pi * poles.frequency_hz[:, None] / rung.sample_rate_hz * lag
    shape = poles.shape / np.linalg.norm(poles.shape, axis=1, keepdims=True)
    along = np.einsum("pa,lab,pb->pl", shape.conj(), rung.correlations, shape, optimize=True)
    measured = (along * np.exp(-1j * angle)).real @ window
    own = (
        poles.variance / 2 * (np.exp(-np.maximum(poles.damping_ratio[:, None], 0) * angle) @ window)
    )
    highest = np.fft.rfft(np.einsum("lcc->l", rung.correlations) * window, 4 * len(lag)).real.max()
    faint = (measured < FAINT_SHARE * highest) & (poles.damping_ratio > BROAD_DAMPING)
    return np.asarray(faint | (own < LEAST_SPECTRUM_SHARE * measured))


def judge(poles: WeighedPoles, rung: Rung, least_damping: float, most_damping: float) -> IntArray:
    """A `Status` for each pole, which is compared with those of the next two lower orders."""
    step = poles.order[:, None] - poles.order
    matched = (step > 0) & (step <= 4)
    failures = [
        poles.damping_ratio < least_damping,
        poles.damping_ratio > most_damping,
        poles.strength < min(SIGNIFICANCE * rung.chance_correlation, ALWAYS_SIGNIFICANT),
        _without_peak(poles, rung),
    ]
    for gap in _gaps(poles, poles):
        matched &= gap <= 1
        failures.append(np.asarray(~matched.any(axis=1)))
    return np.select(failures, list(range(1, len(failures) + 1))).astype(np.int8)


def column_through(poles: Poles, seed: int, eligible: BoolArray) -> IntArray:
    """The eligible poles that resemble the seed: the nearest of each order."""
    frequency, _, shape = (gap[0] for gap in _gaps(poles[np.array([seed])], poles))
    near = np.flatnonzero(eligible & (frequency <= 1) & (shape <= 2))
    near = near[np.argsort(frequency[near] + shape[near])]
    return near[np.unique(poles.order[near], return_index=True)[1]]


def cluster(poles: Poles, status: IntArray, order_count: int) -> list[IntArray]:
    """The columns of stable poles that run through enough orders, fullest first."""
    free = status == Status.STABLE
    frequency, _, shape = _gaps(poles, poles)
    closeness = np.maximum(1 - frequency - shape / 2, 0)
    columns: list[IntArray] = []
    centres: list[int] = []
    while free.any():
        centre = int(np.argmax(np.where(free, closeness @ free, -1)))
        column = column_through(poles, centre, free)
        free[column] = False
        if len(column) >= max(3, LEAST_SHARE_OF_ORDERS * order_count) and not _echoes(
            poles, centre, centres
        ):
            columns.append(column)
            centres.append(centre)
    return columns


def _echoes(poles: Poles, pole: int, others: list[int]) -> bool:
    """High orders split a mode in two, with one shape and within one peak."""
    one, rest = poles[np.array([pole])], poles[np.array(others, int)]
    apart = np.abs(np.log(rest.frequency_hz / one.frequency_hz))
    within = apart < np.maximum(rest.damping_ratio + one.damping_ratio, FREQUENCY_TOLERANCE)
    return bool((within & (shape_agreement(one.shape, rest.shape)[0] > 0.8)).any())


def mode_of(poles: Poles, column: IntArray) -> Mode:
    members = poles[column]
    shapes = members.shape / np.linalg.norm(members.shape, axis=1, keepdims=True)
    shape = np.linalg.svd(np.vstack([shapes.real, shapes.imag]), full_matrices=False)[2][0]
    return Mode(
        float(np.median(members.frequency_hz)),
        float(members.frequency_hz.std()),
        float(np.median(members.damping_ratio)),
        float(members.damping_ratio.std()),
        shape / shape[np.argmax(np.abs(shape))],
        column,
    )


def drift_count(modes: Sequence[Mode]) -> int:
    """How many of the lowest modes are sensor drift: broad humps far below all the others.

    An amplifier's own high-pass filter turns drift into such a hump.
    """
    for count, (below, above) in enumerate(pairwise(modes), 1):
        if below.damping_ratio <= BROAD_DAMPING:
            break
        if above.frequency_hz > DRIFT_GAP * below.frequency_hz:
            return count
    return 0
