"""Bandwidths of the Gaussian kernel: the normal rule and improved Sheather–Jones.

The latter follows Botev, Grotowski and Kroese (2010). It works on samples mapped to [0, 1], so
nothing depends on their unit, and calls a squared bandwidth there a *time*.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.fft import dct

from shm_gui.model.arrays import FloatArray

CELLS = 1024
PADDING_BANDWIDTHS = 4.0
FREQUENCIES_SQUARED = (np.pi * np.arange(CELLS)) ** 2
_ORDERS = np.arange(2, 8)
_LOG_TIMES = np.linspace(2 * math.log(0.5 / CELLS), 0.0, 192)


@dataclass(frozen=True, eq=False)
class Pilot:
    """A sample in `CELLS` cells from `start` to `start + span`, with its bandwidth."""

    start: float
    span: float
    count: int
    shares: FloatArray
    """The share of the sample in each cell."""
    time: float
    curvature_time: float
    """The time t₂ at which the density's second derivative is best estimated."""
    least_time: float
    """Below this, an estimate would only show how the values were rounded."""

    @property
    def bandwidth(self) -> float:
        return math.sqrt(self.time) * self.span


def least_spread(sample: FloatArray, resolution: float) -> float:
    """The narrowest width to give a density: half the step in which the values were read.

    Where no step is stated, it is merely enough to give identical values a finite density.
    """
    return resolution / 2 or 1e-9 * abs(float(sample[0])) or 1e-12


def standard_deviation(sample: FloatArray) -> float:
    return float(sample.std(ddof=1)) if sample.size > 1 else 0.0


def normal_rule(sample: FloatArray, resolution: float = 0.0) -> float:
    """The bandwidth that is best if the sample is normal: (4 / 3N)^(1/5) s."""
    bandwidth = math.pow(4 / (3 * sample.size), 0.2) * standard_deviation(sample)
    return max(bandwidth, least_spread(sample, resolution))


def improved_sheather_jones(samples: Sequence[FloatArray], resolution: float = 0.0) -> list[Pilot]:
    """Solve t = T(t) for each sample, which must hold at least one value, all finite.

    Tied values add a root near zero that only describes the grid on which they were read. So the
    first upward crossing above half the `resolution` is taken, or the normal rule if none exists.
    """
    fallbacks = np.array([normal_rule(sample, resolution) for sample in samples])
    starts = np.array([sample.min() for sample in samples]) - PADDING_BANDWIDTHS * fallbacks
    spans = np.array([sample.max() for sample in samples]) + PADDING_BANDWIDTHS * fallbacks - starts
    counts = np.array([sample.size for sample in samples])
    shares = np.array([_cell_shares(*each) for each in zip(samples, starts, spans, strict=True)])

    curvature_times, mapped = _plug_in(shares, counts[:, None])
    least = np.maximum(resolution / 2 / spans, 1 / CELLS) ** 2
    excess = _LOG_TIMES - mapped
    crossing = (excess[:, :-1] < 0) & (excess[:, 1:] >= 0)
    crossing &= np.log(least)[:, None] <= _LOG_TIMES[:-1]
    pilots = []
    for row, first in enumerate(crossing.argmax(axis=1)):
        log_time = 2 * math.log(fallbacks[row] / spans[row])
        if crossing[row, first]:
            bracket = slice(first, first + 2)
            log_time = np.interp(0.0, excess[row, bracket], _LOG_TIMES[bracket])
        curvature_time = math.exp(np.interp(log_time, _LOG_TIMES, curvature_times[row]))
        start, span, count = float(starts[row]), float(spans[row]), int(counts[row])
        times = math.exp(log_time), curvature_time, float(least[row])
        pilots.append(Pilot(start, span, count, shares[row], *times))
    return pilots


def _cell_shares(sample: FloatArray, start: float, span: float) -> FloatArray:
    scaled = sample - start
    scaled *= CELLS / span
    return np.bincount(scaled.astype(np.intp), minlength=CELLS) / sample.size


@cache
def _decay() -> FloatArray:
    """exp(−k²π²t) by frequency and time, kept clear of denormal numbers, which are slow."""
    exponents = np.outer(FREQUENCIES_SQUARED, np.exp(_LOG_TIMES))
    return np.asarray(np.exp(-np.minimum(exponents, 300.0)))


def _plug_in(shares: FloatArray, counts: FloatArray) -> tuple[FloatArray, FloatArray]:
    """log t₂ and log T(t), as (sample, time), at every tabulated time.

    The norms ‖f⁽ʲ⁾‖² are smooth on logarithmic axes. One matrix product tabulates them all, and
    each stage then interpolates instead of summing the series again.
    """
    power = (dct(shares, axis=1) / 2) ** 2
    terms = 2 * power * FREQUENCIES_SQUARED ** _ORDERS[:, None, None]
    norms = np.log(terms.reshape(-1, CELLS) @ _decay()).reshape(len(_ORDERS), len(shares), -1)
    norm = norms[-1]
    for order in range(_ORDERS[-1] - 1, 1, -1):
        constant = (1 + 0.5 ** (order + 0.5)) / 3 * math.prod(range(1, 2 * order, 2))
        time = (np.log(constant / (counts * math.sqrt(math.pi / 2))) - norm) * 2 / (3 + 2 * order)
        tables = norms[order - _ORDERS[0]]
        norm = np.array([np.interp(t, _LOG_TIMES, f) for t, f in zip(time, tables, strict=True)])
    return time, -0.4 * (np.log(2 * counts * math.sqrt(math.pi)) + norm)
