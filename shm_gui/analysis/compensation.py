"""Take gain, trigger delay and temperature out of guided-wave traces.

Each trace is modelled as its path's reference, delayed, stretched in time and multiplied by a
complex gain. The trace is resampled onto the reference's time base, so large changes are undone
exactly. Temperature is not quite a stretch (the burst keeps its frequency, damping changes, and
phase and group speeds part), so the first-order terms of those effects are then fitted too.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft

from shm_gui.analysis.baseband import Band, find_band, power
from shm_gui.model.arrays import BoolArray, ComplexArray, FloatArray

MAX_DELAY_CYCLES = 4.0
MAX_STRETCH = 0.04
"""More than 100 °C in aluminium."""

_OVERSAMPLING = 8
_TINY = 1e-30


@dataclass(frozen=True, eq=False)
class Compensation:
    """What was taken out of each trace; every array is (trial, sensor)."""

    gain: FloatArray
    delay_s: FloatArray
    """At the start of the burst, where a stretch moves nothing."""
    stretch: FloatArray
    """0.001 means that waves take 0.1 % longer than in the reference."""
    carrier_phase_rad: FloatArray
    """What delay and stretch leave unexplained; π for an inverted channel."""


@dataclass(frozen=True, eq=False)
class Reference:
    """The healthy complex envelope of each path of one phase, scaled to a mean square of one."""

    band: Band
    envelopes: ComplexArray
    """(sensor, point)"""
    amplitude: FloatArray
    """(sensor,) the scale that was taken out, in the unit of the traces."""

    @cached_property
    def centre(self) -> FloatArray:
        """(sensor,) the middle of each path's energy, as a fraction of the record."""
        return np.asarray(np.mean(power(self.envelopes) * self.band.position, axis=-1))

    @cached_property
    def directions(self) -> ComplexArray:
        """(sensor, 8, point): how a trace first responds to each thing that is compensated.

        In order: gain, carrier phase, a tilt of the spectrum, delay, stretch, and three lesser
        effects of temperature that grow with the time of flight.
        """
        band, wave = self.band, self.envelopes
        offset = band.bins - band.middle_bin
        slope = band.envelopes(band.spectra_of_envelopes(wave) * (2j * np.pi * offset))
        lever = band.position - self.centre[:, None]
        stretching = lever * (slope + 2j * np.pi * band.middle_bin * wave)
        lesser = [lever * wave, lever * slope, 1j * lever * slope]
        return np.stack([wave, 1j * wave, 1j * slope, slope, stretching, *lesser], axis=1)


@dataclass(frozen=True, eq=False)
class Aligned:
    """Traces on the reference's time base and scale."""

    envelopes: ComplexArray
    """(trial, sensor, point)"""
    fade: FloatArray
    """(trial, sensor, point): where the window on the ends of each record now lies."""
    compensation: Compensation


def fit_reference(baseline: FloatArray, sample_rate_hz: float, start_time_s: float) -> Reference:
    """The reference of one phase from its (trial, sensor, sample) baseline traces."""
    band = find_band(baseline, sample_rate_hz, start_time_s)
    spectra = band.spectra(baseline).waves
    return reference_of_spectra(band, spectra, np.asarray(spectra.any(axis=-1)))


def subtract_baseline(reference: Reference, traces: FloatArray) -> tuple[FloatArray, Compensation]:
    """What (trial, sensor, sample) traces hold beyond the reference, and what was compensated.

    The residual has the shape and unit of the traces and the time base and gain of the reference.
    It is limited to the burst's band and fades over the first and last three cycles.

    So that a scattered wave is not fitted away, the sensors of a trial share one delay and one
    stretch, and times at which a trace departs from the reference count for little in its gain.
    """
    aligned = align(reference, reference.band.spectra(traces).waves, shared=True)
    left = residuals(reference, aligned, 2)
    for _ in range(4):
        local = power(left)
        local += np.roll(local, 1, axis=-1) + np.roll(local, -1, axis=-1)
        usual = 2 * np.median(local, axis=-1, keepdims=True) + 1e-8
        left = residuals(reference, aligned, 3, usual / (usual + local))
    return reference.band.traces(left * reference.amplitude[:, None]), aligned.compensation


def reference_of_spectra(band: Band, spectra: ComplexArray, usable: BoolArray) -> Reference:
    """Average the usable traces after aligning them with the most typical one.

    A plain mean would blur a baseline that spans temperatures, and would cancel one whose carrier
    phase wanders.
    """
    waves = band.envelopes(spectra * usable[..., None])
    units = _normalised(band, waves).envelopes.swapaxes(0, 1)
    likeness = np.abs(units @ units.conj().swapaxes(1, 2)).sum(axis=-1)
    reference = _normalised(band, waves[likeness.argmax(axis=1), np.arange(waves.shape[1])])
    for _ in range(2):
        aligned = align(reference, spectra)
        # Trials unlike the rest are large once divided by their small fitted gain.
        size = np.mean(power(aligned.envelopes), axis=-1)
        weight = (usable / np.maximum(size, 1) ** 2)[..., None]
        covered = np.sum(weight * aligned.fade, axis=0) + 1e-6
        mean = np.sum(weight * aligned.envelopes, axis=0) * band.fade(band.position) / covered
        gain = np.sum(weight[..., 0] * aligned.compensation.gain, axis=0)
        gain /= weight.sum(axis=(0, 2)) + _TINY
        reference = _normalised(band, mean * (gain * reference.amplitude)[:, None])
    return reference


def align(reference: Reference, spectra: ComplexArray, *, shared: bool = False) -> Aligned:
    """Undo the delay, stretch and complex gain of (trial, sensor, point) in-band spectra.

    If `shared`, all sensors of a trial are given their median delay and stretch.
    """
    band = reference.band
    scale = np.where(reference.amplitude > 0, reference.amplitude, 1)[:, None]
    fine = band.envelopes(spectra / scale, _OVERSAMPLING)
    shift = _coarse_shift(reference, fine[..., ::_OVERSAMPLING])
    waves, _ = _resample(reference, fine, shift, np.zeros_like(shift))
    stretch = _coarse_stretch(reference, waves)
    reach = MAX_DELAY_CYCLES / band.cycles + MAX_STRETCH
    for _ in range(2):
        waves, fade = _resample(reference, fine, shift, stretch)
        waves /= _gain(reference, waves, fade)[..., None]
        step = _fit(reference, waves, fade, reference.directions[:, [0, 1, 3, 4]])
        shift = np.clip(shift - step[..., 2], -reach, reach)
        stretch = np.clip(stretch - step[..., 3], -MAX_STRETCH, MAX_STRETCH)
    lever = reference.centre + band.start_time_s / band.duration_s
    delay = shift - stretch * lever
    if shared:
        delay, stretch = (
            np.broadcast_to(np.median(each, axis=1, keepdims=True), shift.shape)
            for each in (delay, stretch)
        )
    waves, fade = _resample(reference, fine, delay + stretch * lever, stretch)
    gain = _gain(reference, waves, fade)
    compensation = Compensation(np.abs(gain), delay * band.duration_s, stretch, np.angle(gain))
    return Aligned(waves / gain[..., None], fade, compensation)


def residuals(
    reference: Reference, aligned: Aligned, terms: int = 8, weight: FloatArray | float = 1.0
) -> ComplexArray:
    """(trial, sensor, point): what the first `terms` directions leave, in units of the rms."""
    directions = reference.directions[:, :terms]
    amounts = _fit(reference, aligned.envelopes, aligned.fade, directions, weight)
    fitted = (amounts.swapaxes(0, 1) @ directions.view(np.float32)).view(np.complex64)
    return difference(reference, aligned.envelopes, aligned.fade) - (
        aligned.fade * fitted.swapaxes(0, 1)
    )


def difference(reference: Reference, waves: ComplexArray, fade: FloatArray) -> ComplexArray:
    """Each side is given the other's window, so that the ends of a moved record still cancel."""
    band = reference.band
    return np.asarray(waves * band.fade(band.position) - reference.envelopes * fade)


def _fit(
    reference: Reference,
    waves: ComplexArray,
    fade: FloatArray,
    directions: ComplexArray,
    weight: FloatArray | float = 1.0,
) -> FloatArray:
    """(trial, sensor, direction): real amounts of each direction, by weighted least squares."""
    size = np.sqrt(np.sum(power(directions), axis=-1)) + 1e-12
    directions = np.ascontiguousarray(directions / size[..., None])
    sensors, count, points = directions.shape
    products = (directions[:, :, None] * directions[:, None].conj()).real
    normal = (weight * fade**2).swapaxes(0, 1) @ products.reshape(sensors, -1, points).mT
    normal = normal.reshape(sensors, -1, count, count).astype(np.float64)
    target = (difference(reference, waves, fade) * (weight * fade)).astype(np.complex64)
    moments = target.view(np.float32).swapaxes(0, 1) @ directions.view(np.float32).mT
    # For a lone wave packet several directions coincide.
    ridge = 1e-5 * normal[..., :1, :1] + 1e-12
    amounts = np.linalg.solve(normal + ridge * np.eye(count), moments[..., None])[..., 0]
    return np.asarray(amounts.swapaxes(0, 1) / size, np.float32)


def _gain(reference: Reference, waves: ComplexArray, fade: FloatArray) -> ComplexArray:
    band, model = reference.band, reference.envelopes * fade
    gain = np.vecdot(model, waves * band.fade(band.position))
    gain /= np.sum(power(model), axis=-1) + 1e-12
    return np.where(np.abs(gain) > 1e-9, gain, 1e-9)


def _resample(
    reference: Reference, fine: ComplexArray, shift: FloatArray, stretch: FloatArray
) -> tuple[ComplexArray, FloatArray]:
    """Read oversampled envelopes at moved times; `shift` is a fraction of the record."""
    band, length = reference.band, fine.shape[-1]
    moved = shift[..., None] + stretch[..., None] * (band.position - reference.centre[:, None])
    place = moved * length
    whole = np.floor(place)
    index = np.clip(whole.astype(np.intp) + np.arange(0, length, _OVERSAMPLING), 0, length - 2)
    index += np.arange(0, fine.size, length).reshape(*shift.shape, 1)
    before = fine.take(index)
    waves = before + (fine.take(index + 1) - before) * (place - whole)
    # Single-precision sine and cosine are several times faster than a complex exponential.
    angle = 2 * np.pi * band.middle_bin * moved
    waves *= np.stack([np.cos(angle), np.sin(angle)], axis=-1).view(np.complex64)[..., 0]
    return waves, band.fade(band.position + moved)


def _coarse_shift(reference: Reference, waves: ComplexArray) -> FloatArray:
    """Match magnitudes, which neither a stretch nor the carrier's phase disturbs much."""
    band = reference.band
    reach = min(int(MAX_DELAY_CYCLES / band.cycles * band.points) + 1, band.points // 4)
    lags = np.arange(-reach, reach + 1)
    size = np.abs(reference.envelopes)
    moved = np.stack([np.roll(size, lag, axis=-1) for lag in lags], axis=-1)
    match = (np.abs(waves).swapaxes(0, 1) @ moved).swapaxes(0, 1)
    return (_peak(match) - reach) / band.points


def _coarse_stretch(reference: Reference, waves: ComplexArray) -> FloatArray:
    """A stretch makes the carrier slip steadily against the reference's: find that beat."""
    band = reference.band
    length = fft.next_fast_len(4 * band.points)
    step = band.points / length / band.cycles
    reach = min(int(MAX_STRETCH / step) + 1, length // 2 - 1)
    steps = np.arange(-reach, reach + 1)
    beat = np.abs(fft.fft(waves * reference.envelopes.conj(), length)[..., -steps])
    # Two packets match equally well after a slip of a whole cycle; prefer the smaller stretch.
    return (_peak(beat * (1 - 0.05 * np.abs(steps) / reach)) - reach) * step


def _peak(values: FloatArray) -> FloatArray:
    """Where the last axis is largest, refined by a parabola."""
    best = np.clip(values.argmax(axis=-1), 1, values.shape[-1] - 2)[..., None]
    left, top, right = (np.take_along_axis(values, best + side, -1) for side in (-1, 0, 1))
    offset = (right - left) / (2 * np.maximum(2 * top - left - right, 1e-12))
    return np.asarray(best + np.clip(offset, -1, 1), np.float32)[..., 0]


def _normalised(band: Band, waves: ComplexArray) -> Reference:
    amplitude = np.sqrt(np.mean(np.square(np.abs(waves), dtype=np.float64), axis=-1))
    units = waves / np.maximum(amplitude, _TINY)[..., None]
    return Reference(band, units.astype(np.complex64), amplitude.astype(np.float32))
