"""Detrending, filtering and decimation, all from one transform of each stretch of samples."""

from typing import TypeVar, cast

import numpy as np

from shm_gui.model.arrays import ComplexArray, FloatArray

Lines = TypeVar("Lines", FloatArray, ComplexArray)
TAPERED_SHARE = 0.05
_KEPT_POWER = 1 - 1.25 * TAPERED_SHARE


def fast_length(at_least: int, multiple: int = 1) -> int:
    """A transform length with small prime factors that `multiple` divides."""
    count = -(-at_least // multiple)
    return multiple * min(odd << (-(-count // odd) - 1).bit_length() for odd in (1, 3, 5, 9, 15))


class Transformed:
    """Finite signals (..., sample), freed of their straight trend and faded in and out.

    Fading keeps drift and strong modes from leaking over the rest of the spectrum.
    """

    def __init__(self, signals: FloatArray, largest_decimation: int = 1) -> None:
        self.samples = signals.shape[-1]
        self.length = fast_length(self.samples, 2 * largest_decimation)
        ramp = np.linspace(-1, 1, self.samples)
        level = signals - signals.mean(axis=-1, keepdims=True, dtype=float)
        level -= (level @ ramp / (ramp @ ramp))[..., None] * ramp
        level *= np.sin(np.pi / 2 * np.minimum((1 - np.abs(ramp)) / (2 * TAPERED_SHARE), 1)) ** 2
        self.spectrum: ComplexArray = np.fft.rfft(level, self.length)

    def decimated(self, decimation: int, high_pass: float) -> FloatArray:
        """Every `decimation`th sample, without aliasing; `high_pass` is a share of the new rate.

        The high-pass filter has two real poles, which cannot be mistaken for a mode.
        """
        length = self.length // decimation
        turn = np.exp(-2j * np.pi * np.fft.rfftfreq(length))
        response = ((1 - turn) / (1 - np.exp(-2 * np.pi * high_pass) * turn)) ** 2 / decimation
        signals = np.fft.irfft(self.spectrum[..., : len(turn)] * response, length)
        return signals[..., : -(-self.samples // decimation)]

    def sums_between(self, products: Lines, edges: FloatArray) -> Lines:
        """Products of spectral lines, summed over bands whose edges are shares of the rate.

        For squared magnitudes, this is the part of the sum of squared samples in each band.
        """
        # Summing from the top keeps the faint high frequencies clear of the drift's rounding.
        above = np.cumsum(products[..., ::-1], axis=-1)[..., ::-1]
        position = np.minimum(edges * self.length + 0.5, products.shape[-1] - 1)
        line = position.astype(int)
        sums = np.diff((position - line) * products[..., line] - above[..., line])
        return cast(Lines, sums * (2 / self.length / _KEPT_POWER))

    def power_between(self, edges: FloatArray) -> FloatArray:
        return self.sums_between(self.spectrum.real**2 + self.spectrum.imag**2, edges)
