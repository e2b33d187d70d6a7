"""Tell a faulty measurement from a changed structure, one trace at a time.

Each rule names what only a fault does. Damage adds waves and weakens some, but it does not silence
a channel, flatten its crests, move or invert a whole record, or turn it into another path's.
"""

from dataclasses import dataclass
from enum import IntEnum

import numpy as np
from scipy import fft

from shm_gui.analysis.baseband import Band, Spectra, power
from shm_gui.analysis.compensation import Compensation, Reference, align, residuals
from shm_gui.analysis.verdict.readings import CLIPPED_PILE_UP, Readings
from shm_gui.analysis.verdict.robust import typical
from shm_gui.analysis.verdict.variation import mean_square
from shm_gui.model.arrays import BoolArray, ComplexArray, FloatArray, IntArray

_LATE_CYCLES = (1.0, 2.0)
"""A delay under a twentieth of the record, held between these, is jitter and is compensated."""
_DEAD_GAIN = 0.1
_SATURATED = 0.01
_LOCKED = 0.35
"""The share of the harmonic that must follow the cube of the wave; noise stays far below."""
_INVERTED_RAD = 1.9
_FAR_BETTER = 0.35
"""Another explanation is believed if it leaves less than this share of the misfit."""
_NEARLY = 1 / _FAR_BETTER
_ISOLATED = 25.0
"""In energy: five times as far from its neighbours as is usual."""
_NEIGHBOURS = 48
_SHAPE_TERMS = 64


class Fault(IntEnum):
    """Where several apply, the first is reported."""

    NONE = 0
    OVER_RANGE = 1
    NO_EXCITATION = 2
    DEAD = 3
    CLIPPED = 4
    SWAPPED = 5
    MISTIMED = 6
    UNRECOGNISED = 7
    INVERTED = 8
    COPY = 9
    DISTURBED = 10


@dataclass(frozen=True, eq=False)
class Measured:
    """Traces of one phase set against its reference. Every array starts with (trial, sensor)."""

    readings: Readings
    compensation: Compensation
    residual: ComplexArray
    """What compensation leaves, in units of the reference's rms."""
    energy: FloatArray
    """Within the band, as a multiple of the reference's."""
    noise: FloatArray
    """The part of `energy` that the frequencies beside the band show to be noise."""
    saturation: FloatArray
    """The third harmonic that flattened crests make, as a share of their height."""
    misfit: FloatArray
    """The share of the trace's energy that the compensated reference does not explain."""
    moved_misfit: FloatArray
    """The same, were the reference moved further than compensation looks."""
    unmoved_match: ComplexArray
    """The trace's correlation with the reference as they stand, from 0 to 1 in magnitude."""
    shape: FloatArray
    """The outline of the trace, as a unit vector that compares across phases."""


@dataclass(frozen=True, eq=False)
class Norms:
    """What is usual in the baseline of one phase, by sensor."""

    pile_up: FloatArray
    saturation: FloatArray
    misfit: FloatArray
    carrier_phase_rad: FloatArray
    """(trial, sensor)"""
    shape: FloatArray


def measure(reference: Reference, spectra: Spectra, readings: Readings) -> Measured:
    aligned = align(reference, spectra.waves)
    residual = residuals(reference, aligned)
    scale = np.where(reference.amplitude > 0, reference.amplitude, 1)
    waves = reference.band.envelopes(spectra.waves / scale[:, None])
    harmonic = reference.band.envelopes(spectra.harmonic / scale[:, None])
    energy = power(waves).mean(axis=-1)
    gain = aligned.compensation.gain
    misfit = np.clip(1 - gain**2 / (energy + 1e-20), 0, 1)
    # A large added wave also leaves much unexplained, but leaves the gain as it was.
    lost = (misfit > 0.2) & (np.abs(gain - 1) > 0.1)
    moved_misfit = np.ones_like(misfit)
    moved_misfit[lost] = _misfit_at_any_delay(waves[lost], reference.envelopes[lost.nonzero()[1]])
    outline = fft.rfft(np.abs(waves))[..., :_SHAPE_TERMS]
    shape = np.zeros((*energy.shape, _SHAPE_TERMS), np.complex64)
    shape[..., : outline.shape[-1]] = outline
    return Measured(
        readings,
        aligned.compensation,
        residual,
        energy,
        spectra.noise / scale / scale,
        _saturation(reference.band, waves, harmonic),
        misfit,
        moved_misfit,
        np.mean(waves * reference.envelopes.conj(), axis=-1) / np.sqrt(energy + 1e-20),
        _unit(shape.view(np.float32)),
    )


def find_norms(baseline: Measured, usable: BoolArray) -> Norms:
    """Quantiles, so that a few faulty baseline trials do not set the standard."""
    return Norms(
        typical(baseline.readings.pile_up, usable, 0.8),
        typical(baseline.saturation, usable, 0.8),
        typical(baseline.misfit, usable),
        baseline.compensation.carrier_phase_rad,
        _unit(typical(baseline.shape, usable[..., None])),
    )


def find_faults(
    reference: Reference, norms: Norms, all_shapes: FloatArray, measured: Measured
) -> IntArray:
    """(trial, sensor): the `Fault` of each trace. `all_shapes` has a row for every path."""
    readings, misfit = measured.readings, measured.misfit
    several = misfit.shape[1] > 1
    unlike = misfit > (1 + norms.misfit) / 2
    only_noise = unlike & (measured.energy < 3 * measured.noise)
    dead = (
        readings.constant | (measured.energy < _DEAD_GAIN**2) | only_noise
    ) & ~readings.over_range
    clipped = readings.pile_up >= np.maximum(CLIPPED_PILE_UP, 2 * norms.pile_up)
    clipped |= measured.saturation > _SATURATED + 2 * norms.saturation

    # Severe damage can fit best at a wrong delay or sign, but it fits badly, or adds energy.
    recognised = norms.misfit + np.where(measured.energy < 2, 0.3, 0.03)
    # Whatever it adds, it leaves the usual waves where they were.
    displaced = np.abs(measured.unmoved_match * np.sqrt(measured.energy) - 1) > 0.5
    late = _late(reference, measured.compensation)
    late &= (misfit < recognised) | np.all(late & displaced, axis=1, keepdims=True)
    far = measured.moved_misfit - norms.misfit < _FAR_BETTER * (misfit - norms.misfit)
    mistimed = late | (far & (misfit > 2 * norms.misfit) & (measured.moved_misfit < recognised))

    # The outlines of a symmetric plate's paths are alike, so noise alone may favour another's.
    changed = late | (mean_square(measured.residual) > 2 * norms.misfit + 1e-4)
    own = 1 - np.vecdot(measured.shape, norms.shape)
    best = 1 - np.max(measured.shape @ all_shapes.T, axis=-1)
    # While its own waves are in place, only a close match tells a swap from severe damage.
    better = np.where(measured.unmoved_match.real > 0.5, _FAR_BETTER**2, _FAR_BETTER)
    swapped = changed & (best < better * own) & (own > 1e-5)
    # Moved in time, some traces come to look like other paths.
    swapped &= swapped.sum(axis=1, keepdims=True) >= mistimed.sum(axis=1, keepdims=True)

    # A crack can make one path unrecognisable, but it spares the others and the path's outline.
    foreign = unlike & displaced & (np.abs(np.log(measured.compensation.gain)) > 0.3)
    foreign = _most(foreign) & (several | (own > 0.2))

    rules = {
        Fault.OVER_RANGE: readings.over_range,
        Fault.NO_EXCITATION: dead & dead.all(axis=1, keepdims=True) & several,
        Fault.DEAD: dead,
        Fault.CLIPPED: clipped,
        Fault.SWAPPED: swapped,
        Fault.MISTIMED: mistimed | _most(mistimed),
        Fault.UNRECOGNISED: foreign,
        Fault.INVERTED: _inverted(norms, measured) & (misfit < recognised),
    }
    return np.select(list(rules.values()), list(rules)).astype(np.int8)


def _inverted(norms: Norms, measured: Measured) -> BoolArray:
    """An inverted burst is much like one that is half a cycle late; only its envelope tells.

    Damage shifts the envelope too. So where a trace fits nearly as well without any delay, its
    sign is read there, unless the rest of the shot shows that the trigger did move.
    """
    match = measured.unmoved_match
    in_place = 1 - power(match) - norms.misfit < _NEARLY * (measured.misfit - norms.misfit)
    upright = match.real > 0
    on_time = upright.mean(axis=1, keepdims=True) >= 0.5
    read_in_place = in_place & (upright | (on_time & (match.real < -0.8 * np.abs(match))))
    phase_rad = np.where(read_in_place, np.angle(match), measured.compensation.carrier_phase_rad)
    turn = phase_rad[:, None] - norms.carrier_phase_rad
    return np.asarray(np.mean(np.cos(turn) > np.cos(_INVERTED_RAD), axis=1) <= 0.15)


def _most(flags: BoolArray) -> BoolArray:
    """(trial, 1): true of most sensors, and so of the whole shot."""
    return np.asarray(flags.mean(axis=1, keepdims=True) > 0.5)


def _late(reference: Reference, compensation: Compensation) -> BoolArray:
    """One wave packet cannot tell a delay from a stretch, so its middle must be late too."""
    band = reference.band
    centre_s = band.start_time_s + reference.centre * band.duration_s
    middle_s = compensation.delay_s + compensation.stretch * centre_s
    cycles = np.minimum(np.abs(compensation.delay_s), np.abs(middle_s)) * band.carrier_hz
    return np.asarray(cycles > np.clip(0.05 * band.cycles, *_LATE_CYCLES))


def mark_copies(fault: IntArray, fingerprints: IntArray) -> None:
    """Keep the first of identical trials; the others hold no further evidence."""
    copy = np.ones(len(fault), bool)
    copy[np.unique(fingerprints, return_index=True)[1]] = False
    fault[copy[:, None] & (fault == Fault.NONE)] = Fault.COPY


def mark_clipped(fault: IntArray, rails: FloatArray, finely_resolved: bool) -> None:
    """Mark the traces that all stop at one value, where each loses too few samples to show it.

    Coarse digitising does that too, so there some of the traces must be clipped beyond doubt.
    """
    sound, clipped = (fault == Fault.NONE)[..., None], (fault == Fault.CLIPPED)[..., None]
    rails = np.where(sound | clipped, rails, -np.inf)
    at_rail = (rails == rails.max(axis=0)) & (sound | clipped)
    proven = np.sum(at_rail & clipped, axis=0) >= 2
    if finely_resolved:
        proven |= at_rail.sum(axis=0) >= max(3, len(fault) / 2)
    fault[np.any(at_rail & proven, axis=-1)] = Fault.CLIPPED


def mark_disturbed(fault: IntArray, residual: ComplexArray, least: FloatArray) -> None:
    """Mark traces that are far from the others of their group, and further than `least`.

    Three traces that agree are kept however odd they are: damage can begin within a sample.
    """
    for sensor, marks in enumerate(fault.T):
        rows = np.flatnonzero(marks == Fault.NONE)
        if len(rows) < 3:
            continue
        points = residual[rows, sensor].view(np.float32).astype(np.float64)
        size = np.vecdot(points, points)
        step = -(-len(rows) // _NEIGHBOURS)
        distance = size[:, None] + size[::step] - 2 * points @ points[::step].T
        distance[np.arange(0, len(rows), step), np.arange(distance.shape[1])] = np.inf
        rank = 1 if len(rows) >= 6 else 0
        apart = np.partition(distance, rank, axis=1)[:, rank] / residual.shape[-1]
        marks[rows[apart > _ISOLATED * max(np.median(apart), least[sensor])]] = Fault.DISTURBED


def _saturation(band: Band, waves: ComplexArray, harmonic: ComplexArray) -> FloatArray:
    """This also sees an amplifier that saturates softly, and clipping that noise has covered."""
    size = np.linalg.norm(waves, axis=-1, keepdims=True) + 1e-9
    waves, harmonic = waves / size, harmonic / size
    turn = np.exp(2j * np.pi * (3 * band.middle_bin - band.harmonic_bin) * band.position)
    cube = waves * waves * waves * turn
    against = -np.vecdot(cube, harmonic).real
    locked = against**2 > _LOCKED * np.sum(power(cube), axis=-1) * np.sum(power(harmonic), axis=-1)
    return np.where(locked & (against > 0), against / np.sum(power(waves) ** 2 + 1e-20, -1), 0)


def _misfit_at_any_delay(waves: ComplexArray, references: ComplexArray) -> FloatArray:
    """For (trace, point) pairs, whether the record wrapped round or lost what moved out of it."""
    points = waves.shape[-1]

    def correlation(first: ComplexArray, second: ComplexArray) -> ComplexArray:
        # Padded to two records, then to four times the points, so that no peak falls between them.
        product = fft.fft(first, 2 * points) * fft.fft(second, 2 * points).conj()
        return np.asarray(4 * fft.ifft(fft.fftshift(product, axes=-1), 8 * points))

    match = correlation(waves, references)
    whole = np.sum(power(references), axis=-1, keepdims=True) + 1e-20
    inside = np.abs(correlation(np.ones(points, np.complex64), power(references) + 0j))
    wrapped = np.abs(match) + np.abs(np.roll(match, 4 * points, axis=-1))
    explained = np.maximum(power(match) / np.maximum(inside, 0.1 * whole), wrapped**2 / whole)
    return np.asarray(1 - explained.max(axis=-1) / (np.sum(power(waves), axis=-1) + 1e-20))


def _unit(vectors: FloatArray) -> FloatArray:
    return np.asarray(vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-20))
