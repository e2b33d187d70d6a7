"""Find the drive's electrical crosstalk at the start of the records.

It reaches a receiver without passing through the structure. So it changes when a cable is moved,
ignores temperature, and goes on when a transducer has come off.
"""

import numpy as np
from scipy import fft

from shm_gui.analysis.baseband import FEWEST_SAMPLES, OVER_RANGE, Band
from shm_gui.model.arrays import FloatArray

_TRIALS = 7
_LONGEST_BURST_CYCLES = 12
_FAINTEST = 0.025
"""Of a trace's height. The band's filter rings ahead of a wave at up to this."""
_PROMPT = 0.6
"""A burst that starts at zero is half as high after half the time to its peak; a wave is later."""


def crosstalk_samples(traces: FloatArray, band: Band) -> int:
    """How many samples of (trial, sensor, sample) baseline traces pass before the drive ends."""
    time_s = band.start_time_s + np.arange(band.sample_count) / band.sample_rate_hz
    latest_s = min(_LONGEST_BURST_CYCLES / band.carrier_hz, time_s[-1] * 0.45) / 2
    if time_s[0] >= latest_s:
        return 0
    # A lone record with no stated start may have been cropped to begin with its first wave.
    maybe_cropped = traces.shape[1] == 1 and band.start_time_s == 0
    ends = [0]
    some = traces[:: -(-len(traces) // _TRIALS)]
    noises = np.sqrt(np.median(band.spectra(some).noise, axis=0))
    for size, noise in zip(_envelopes(some, band), noises, strict=True):
        floor = max(4 * noise, _FAINTEST * size.max())
        crest = (size[:-1] > size[1:]) & (size[:-1] > floor) & (time_s[:-1] > 0)
        peak = int(crest.argmax())
        half = int(np.argmax(size > size[peak] / 2))
        prompt = half == 0 or time_s[half] < _PROMPT * time_s[peak]
        end = int(np.searchsorted(time_s, 2 * time_s[peak]))
        if not (prompt and 0 < time_s[peak] <= latest_s and end <= len(size) - FEWEST_SAMPLES):
            continue
        if size[end:].max() > floor and not (maybe_cropped and size[end] > 0.1 * size[peak]):
            ends.append(end)
    return max(ends)


def _envelopes(traces: FloatArray, band: Band) -> FloatArray:
    """(sensor, sample), without the fade that would hide a record's start."""
    some = np.where(np.abs(traces) < OVER_RANGE, traces, 0)
    some -= some.mean(axis=-1, keepdims=True)
    # Twice the length, so that the end of a record does not wrap round to its start.
    length = 2 * band.sample_count
    response = np.repeat(band.response, 2)
    spectra = fft.rfft(some, length)[..., 2 * band.first :][..., : len(response)]
    waves = fft.ifft(spectra * response[: spectra.shape[-1]], length)
    return np.asarray(np.median(np.abs(waves[..., : band.sample_count]), axis=0))
