"""Subtract the baseline without subtracting the damage.

The verdict's compensation fits each trace as a whole, so a scattered wave pulls the fit a little.
That is harmless when only the size of a change matters. Here it would leave a trace of the
direct wave, which would be taken for the first echo. So the part of the fit that all trials share
is made again, for all sensors together, on the stretches of the record that did not change.
"""

import numpy as np

from shm_gui.analysis.baseband import power
from shm_gui.analysis.compensation import Aligned, Reference, difference
from shm_gui.model.arrays import BoolArray, ComplexArray, FloatArray

_ROUNDS = 12
_OWN_GAIN = 2.0
"""A sensor keeps a gain of its own if the common one leaves this many times more energy."""


def scattered(reference: Reference, aligned: Aligned, usable: BoolArray) -> ComplexArray:
    """(trial, sensor, point): what the envelopes hold beyond the reference, in units of its rms."""
    left = difference(reference, aligned.envelopes, aligned.fade)
    live = usable.any(axis=0)
    if not live.any():
        return left
    shares = (usable / np.maximum(usable.sum(axis=0), 1))[..., None]
    mean, fade = np.sum(left * shares, axis=0), np.sum(aligned.fade * shares, axis=0)
    healthy = reference.envelopes * fade

    gains = aligned.compensation.gain * np.exp(1j * aligned.compensation.carrier_phase_rad)
    relative = np.sum(gains / _typical(gains[:, live]) * shares[..., 0], axis=0)[:, None]
    restored = (mean + healthy) * relative - healthy
    own = power(restored).sum(axis=1) > _OWN_GAIN * power(mean).sum(axis=1)
    start = np.where(own[:, None], mean, restored)

    slope, position = reference.directions[:, 3] * fade, reference.band.position
    terms = [healthy, slope, healthy * position, slope * position]
    terms += [healthy * (np.arange(len(own)) == each)[:, None] for each in np.flatnonzero(own)]
    refitted = _robust_remainder(start, np.stack(terms, axis=-1), np.abs(healthy))
    return np.asarray(left + (refitted - mean), np.complex64)


def _typical(gains: ComplexArray) -> ComplexArray:
    """(trial, 1): the gain of the sensor that is nearest to all the others, over all trials."""
    spread = np.abs(gains[:, :, None] - gains[:, None]).sum(axis=(0, 2))
    return gains[:, spread.argmin(), None]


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
