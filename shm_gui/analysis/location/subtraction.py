"""Subtract the baseline without subtracting the damage.

The verdict's compensation fits each trace as a whole, so a scattered wave pulls the fit a little.
That is harmless when only the size of a change matters. Here it would leave a trace of the
direct wave, which would be taken for the first echo. So the part of the fit that all trials share
is made again, for all sensors together, on the stretches of the record that did not change.
"""

from dataclasses import replace

import numpy as np

from shm_gui.analysis.baseband import power
from shm_gui.analysis.compensation import Aligned, Reference, align, difference
from shm_gui.model.arrays import BoolArray, ComplexArray, FloatArray

_DELAY = 3
"""Its place among the reference's directions."""
_ROUNDS = 12
_OWN_GAIN = 2.0
"""A sensor keeps a gain of its own if the common one leaves this many times more energy."""


def common_reference(first: Reference, spectra: ComplexArray) -> Reference:
    """The mean of a baseline's (trial, sensor, point) spectra, with all sensors on one clock.

    Each sensor of the `first` reference follows a trial of its own, and so that trial's trigger.
    """
    aligned, usable = align_together(first, spectra)
    shares = _shares(usable)
    fade = np.sum(aligned.fade * shares, axis=0)
    mean = np.sum(aligned.envelopes * shares, axis=0) * _relative_gains(aligned, usable)
    mean *= first.band.fade(first.band.position) / (fade + 1e-6)
    return replace(first, envelopes=mean.astype(np.complex64))


def align_together(reference: Reference, spectra: ComplexArray) -> tuple[Aligned, BoolArray]:
    """Give each trial one delay and stretch, and say which of its traces resemble the reference.

    No damage changes a trace by as much as the trace itself; a loose or swapped cable does.
    """
    aligned = align(reference, spectra, shared=True)
    # A trace with no likeness was divided by a gain of almost zero, so its square is huge.
    left = difference(reference, aligned.envelopes, aligned.fade).astype(np.complex128)
    change = power(left).mean(axis=-1)
    return aligned, spectra.any(axis=-1) & (change < power(reference.envelopes).mean(axis=-1))


def scattered(reference: Reference, aligned: Aligned, usable: BoolArray) -> ComplexArray:
    """(trial, sensor, point): what the envelopes hold beyond the reference, in units of its rms."""
    left = difference(reference, aligned.envelopes, aligned.fade)
    shares = _shares(usable)
    mean = np.sum(left * shares, axis=0)
    fade = np.sum(aligned.fade * shares, axis=0)
    healthy = reference.envelopes * fade
    restored = (mean + healthy) * _relative_gains(aligned, usable) - healthy
    own = power(restored).sum(axis=1) > _OWN_GAIN * power(mean).sum(axis=1)
    start = np.where(own[:, None], mean, restored)

    slope, position = reference.directions[:, _DELAY] * fade, reference.band.position
    terms = [healthy, slope, healthy * position, slope * position]
    terms += [healthy * (np.arange(len(own)) == each)[:, None] for each in np.flatnonzero(own)]
    refitted = _robust_remainder(start, np.stack(terms, axis=-1), np.abs(healthy))
    return np.asarray(left + (refitted - mean), np.complex64)


def _shares(usable: BoolArray) -> FloatArray:
    """(trial, sensor, 1): the weights of a mean over the usable trials."""
    return np.asarray(usable / np.maximum(usable.sum(axis=0), 1), np.float32)[..., None]


def _relative_gains(aligned: Aligned, usable: BoolArray) -> ComplexArray:
    """(sensor, 1): the mean complex gain that was divided out, against the most typical sensor."""
    gains = aligned.compensation.gain * np.exp(1j * aligned.compensation.carrier_phase_rad)
    unlike = np.sum(np.abs(gains[:, :, None] - gains[:, None]) * usable[..., None], axis=(0, 1))
    typical = np.lexsort([unlike, -usable.sum(axis=0)])[0]
    shares = _shares(usable & usable[:, typical, None])
    return np.asarray(np.sum((gains / gains[:, typical, None])[..., None] * shares, axis=0))


def _robust_remainder(target: ComplexArray, terms: ComplexArray, size: FloatArray) -> ComplexArray:
    """What reweighted least squares leaves of (sensor, point), given (sensor, point, term)."""
    design = terms.reshape(target.size, -1).astype(np.complex128)
    design /= np.linalg.norm(design, axis=0) + 1e-30
    left = target
    for _ in range(_ROUNDS):
        local = power(left)
        local += np.roll(local, 1, axis=-1) + np.roll(local, -1, axis=-1)
        quiet = np.quantile(local[local > 0], 0.1) if local.any() else 1.0
        weighted = design.conj().T / (local + 3 * quiet + (1e-3 * size) ** 2 + 1e-12).ravel()
        amounts = np.linalg.lstsq(weighted @ design, weighted @ target.ravel(), rcond=1e-9)[0]
        left = target - (design @ amounts).reshape(target.shape)
    return left
