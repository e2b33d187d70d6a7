"""The band that a burst occupies, and traces reduced to it as short complex envelopes.

Scattering is linear, so damage changes a trace only at frequencies that the burst holds. Keeping
that band alone drops offsets, hum and most of the noise, and leaves about one complex point for
each cycle of the carrier, however fast the oscilloscope sampled.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft

from shm_gui.model.arrays import BoolArray, ComplexArray, FloatArray, IntArray
from shm_gui.model.errors import InputError

FEWEST_SAMPLES = 32
OVER_RANGE = 1e15
"""No sensor reads this much; SCPI instruments report a reading out of range as 9.9e37."""
ANY_FREQUENCY = (0.0, np.inf)

_TRIALS_FOR_BAND = 16
_SLOWEST_CYCLES = 10
"""What has fewer cycles in a record is more likely hum or drift than a wave."""
_NOISE_BINS = 96
_FADE_CYCLES = 3.0
_LONGEST_FADE = 0.1


@dataclass(frozen=True, eq=False)
class Spectra:
    waves: ComplexArray
    """(..., point): the band itself."""
    noise: FloatArray
    """The energy of the noise within it, judged from the frequencies on either side."""
    harmonic: ComplexArray
    """(..., point): about three times the carrier; zero where that falls within the band."""


@dataclass(frozen=True, eq=False)
class Band:
    """Fourier bins `first` to `first + len(response)` of traces of `sample_count` samples."""

    sample_count: int
    sample_rate_hz: float
    start_time_s: float
    first: int
    response: FloatArray
    """One in the middle, falling smoothly to zero so that the filter rings only briefly."""
    cycles: float
    """Cycles of the carrier in one record."""

    @property
    def points(self) -> int:
        return len(self.response)

    @property
    def middle_bin(self) -> int:
        return self.first + self.points // 2

    @property
    def harmonic_bin(self) -> int:
        return round(3 * self.cycles)

    @property
    def duration_s(self) -> float:
        return self.sample_count / self.sample_rate_hz

    @property
    def carrier_hz(self) -> float:
        return self.cycles / self.duration_s

    @cached_property
    def bins(self) -> FloatArray:
        """The frequency of each spectral point, in cycles a record."""
        return np.arange(self.first, self.first + self.points, dtype=np.float32)

    @cached_property
    def position(self) -> FloatArray:
        """The time of each point of an envelope, as a fraction of the record."""
        return np.arange(self.points, dtype=np.float32) / self.points

    @property
    def fade_length(self) -> float:
        return min(_FADE_CYCLES / self.cycles, _LONGEST_FADE)

    def fade(self, position: FloatArray) -> FloatArray:
        """The window that takes a record smoothly to zero at its ends."""
        return _ramp(np.minimum(position, 1 - position) / self.fade_length)

    def spectra(self, traces: FloatArray) -> Spectra:
        """Of (..., sample) traces. A trace that is over range gives zeros."""
        whole = _spectra(traces, self._sample_fade)
        waves = whole[..., self.first : self.first + self.points] * self.response
        beside = power(whole[..., self._noise_bins])
        noise = np.zeros(traces.shape[:-1], np.float32)
        if beside.size:
            # The median of an exponential variable is ln 2 of its mean.
            noise = np.median(beside, axis=-1) * float(np.sum(self.response**2) / np.log(2))
        folded, mirrored, clear = self._harmonic_bins
        harmonic = whole[..., folded] * clear
        return Spectra(waves, noise, np.where(mirrored, harmonic.conj(), harmonic))

    def envelopes(self, spectra: ComplexArray, oversampling: int = 1) -> ComplexArray:
        """Complex envelopes about the band's middle bin."""
        below = self.points // 2
        padded = np.zeros((*spectra.shape[:-1], self.points * oversampling), np.complex64)
        padded[..., : self.points - below] = spectra[..., below:]
        padded[..., -below:] = spectra[..., :below]
        return np.asarray(fft.ifft(padded, norm="forward", overwrite_x=True))

    def spectra_of_envelopes(self, envelopes: ComplexArray) -> ComplexArray:
        return np.asarray(fft.fftshift(fft.fft(envelopes, norm="forward"), axes=-1))

    def traces(self, envelopes: ComplexArray) -> FloatArray:
        """Real traces, sampled as the originals were."""
        whole = np.zeros((*envelopes.shape[:-1], self.sample_count // 2 + 1), np.complex64)
        whole[..., self.first : self.first + self.points] = self.spectra_of_envelopes(envelopes)
        return np.asarray(fft.irfft(whole, self.sample_count, norm="forward"))

    @cached_property
    def _sample_fade(self) -> FloatArray:
        return self.fade(np.arange(self.sample_count, dtype=np.float32) / self.sample_count)

    @cached_property
    def _harmonic_bins(self) -> tuple[IntArray, BoolArray, BoolArray]:
        """Where sampling folds each one to, whether it is then mirrored, and clear of the band."""
        bins = (self.harmonic_bin - self.points // 2 + np.arange(self.points)) % self.sample_count
        folded = np.minimum(bins, self.sample_count - bins)
        return folded, folded < bins, (folded < self.first) | (folded >= self.first + self.points)

    @cached_property
    def _noise_bins(self) -> list[int]:
        stop = self.first + self.points
        above = range(stop, min(stop + _NOISE_BINS, self.sample_count // 2))
        return [*range(max(2, self.first - _NOISE_BINS + len(above)), self.first), *above]


def find_band(
    traces: FloatArray,
    sample_rate_hz: float,
    start_time_s: float = 0.0,
    between_hz: tuple[float, float] = ANY_FREQUENCY,
) -> Band:
    """The band that holds the waves of (trial, sensor, sample) traces, sought `between_hz`."""
    sample_count = traces.shape[-1]
    if sample_count < FEWEST_SAMPLES:
        raise InputError(f"Traces need {FEWEST_SAMPLES} samples or more to be compensated.")
    some = traces[:: -(-len(traces) // _TRIALS_FOR_BAND)]
    position = np.arange(sample_count, dtype=np.float32) / sample_count
    window = _ramp(np.minimum(position, 1 - position) / _LONGEST_FADE)
    density = np.median(np.square(np.abs(_spectra(some, window)), dtype=np.float64), axis=0)
    every_bin = np.arange(density.shape[1])
    density *= np.minimum(every_bin / _SLOWEST_CYCLES, 1) ** 6
    density = np.sum(density / np.maximum(density.sum(axis=1, keepdims=True), 1e-300), axis=0)
    density = np.convolve(density, np.ones(5), "same")
    excess = np.maximum(density - 3 * np.median(density), 0)
    frequency_hz = every_bin * sample_rate_hz / sample_count
    excess[(frequency_hz < between_hz[0]) | (frequency_hz > between_hz[1])] = 0
    if not excess.any():
        excess = np.ones_like(density)
    low, cycles, high = np.searchsorted(np.cumsum(excess) / excess.sum(), [0.01, 0.5, 0.99])
    # A ringing structure has a few sharp peaks, but its burst is never narrower than this.
    least = max(0.2 * cycles, 3)
    low, high = min(low, cycles - least), max(high, cycles + least)
    roll = min(high - low, cycles) / 2
    first, stop = max(int(low - roll), 1), min(int(high + roll) + 1, len(density))
    stop = min(first + fft.next_fast_len(stop - first), len(density))
    bins = np.arange(first, stop)
    rise = (bins - first + 1) / max(low - first + 1, roll)
    fall = (stop - bins) / max(stop - high, 1)
    response = _ramp(np.minimum(rise, fall))
    return Band(
        sample_count,
        sample_rate_hz,
        start_time_s,
        first,
        response.astype(np.float32),
        float(max(cycles, 1)),
    )


def power(waves: ComplexArray) -> FloatArray:
    return np.asarray(np.square(waves.real) + np.square(waves.imag))


def _ramp(progress: FloatArray) -> FloatArray:
    return np.asarray(np.sin(np.pi / 2 * np.clip(progress, 0, 1)) ** 2)


def _spectra(traces: FloatArray, window: FloatArray) -> ComplexArray:
    with np.errstate(invalid="ignore", over="ignore"):
        offset = traces.mean(axis=-1, keepdims=True)
        centred = (traces - offset).astype(np.float32, copy=False)
    centred[~(np.abs(offset[..., 0]) < OVER_RANGE)] = 0
    centred *= window / traces.shape[-1]
    return np.asarray(fft.rfft(centred, overwrite_x=True))
