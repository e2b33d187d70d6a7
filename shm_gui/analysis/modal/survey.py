"""One pass over the records, which gathers all that identification needs from them.

Subspace identification works best on a mode that is sampled 3 to 10 times a cycle. Nobody knows
the modes in advance, so correlations are gathered at a ladder of sample rates.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise, starmap

import numpy as np

from shm_gui.analysis.modal.preprocess import Transformed
from shm_gui.analysis.modal.records import Records, constant_note, digest_of, varying
from shm_gui.analysis.modal.ssi import lagged_products
from shm_gui.model.arrays import BoolArray, FloatArray
from shm_gui.model.errors import InputError
from shm_gui.model.progress import Progress, no_progress
from shm_gui.model.wording import counted

LADDER_STEP = 3
LAG_COUNT = 128
HIGH_PASS = 0.02
"""As a share of each rung's sample rate."""
SHORTEST_STRETCH = 64
FEWEST_SAMPLES = 200
_VALUES_AT_ONCE = 1 << 20


@dataclass(frozen=True, eq=False)
class Spectrum:
    frequency_hz: FloatArray
    density: FloatArray
    """(channel, frequency), in the channel's unit squared per hertz."""


@dataclass(frozen=True, eq=False)
class Rung:
    sample_rate_hz: float
    samples: int
    correlations: FloatArray
    """(lag, channel, channel)"""

    @property
    def chance_correlation(self) -> float:
        """About the largest that noise gives: the edge of a random matrix's singular values."""
        lag_count, channels, _ = self.correlations.shape
        return 2 * float(np.sqrt(lag_count // 2 * channels / self.samples))


@dataclass(frozen=True, eq=False)
class Survey:
    rungs: tuple[Rung, ...]
    """Fastest first."""
    spectrum: Spectrum
    live: BoolArray
    """The channels that vary."""
    duration_s: float
    notes: tuple[str, ...]


def survey(records: Records, progress: Progress = no_progress) -> Survey:
    channels, rate_hz = len(records.channel_names), records.sample_rate_hz
    total = sum(records.lengths)
    longest = min(max(records.lengths), max(_VALUES_AT_ONCE // channels, 1 << 15))
    decimations = _ladder(longest)
    products = np.zeros((len(decimations), LAG_COUNT, channels, channels))
    counts = [0] * len(decimations)
    edges = _spectrum_edges(longest, total)
    power = np.zeros((channels, len(edges) - 1))
    live = np.zeros(channels, bool)
    seen, copies = set(), 0
    for stretch in _stretches(records, longest, progress):
        # Copies would pass for independent evidence, and noise would then pass for modes.
        if (digest := digest_of(stretch)) in seen:
            copies += stretch.shape[1]
            continue
        seen.add(digest)
        live |= varying(stretch)
        ladder = _ladder(stretch.shape[1])
        transformed = Transformed(stretch, ladder[-1])
        power += transformed.power_between(edges)
        for rung, decimation in enumerate(ladder):
            progress(counts[0] / total)
            signals = transformed.decimated(decimation, HIGH_PASS)
            products[rung] += lagged_products(signals[None], LAG_COUNT)[0]
            counts[rung] += signals.shape[1]
    notes = _checked(records, live, counts[0], copies)
    rungs = (
        Rung(rate_hz / decimation, count, sums / count)
        for decimation, count, sums in zip(decimations, counts, products, strict=True)
        if count
    )
    density = power / (counts[0] * np.diff(edges) * rate_hz)
    spectrum = Spectrum((edges[1:] + edges[:-1]) / 2 * rate_hz, density)
    return Survey(tuple(rungs), spectrum, live, counts[0] / rate_hz, notes)


def _ladder(samples: int) -> list[int]:
    """The decimations that leave enough of a stretch."""
    decimations = [1]
    while samples >= decimations[-1] * LADDER_STEP * FEWEST_SAMPLES:
        decimations.append(decimations[-1] * LADDER_STEP)
    return decimations


def _spectrum_edges(longest: int, total: int) -> FloatArray:
    """Bins, as shares of the sample rate: 0.5 % wide, or wide enough to average several lines."""
    narrowest = min(max(1 / longest, 8 / total), 0.05)
    edges = [narrowest]
    while (edge := edges[-1] + max(narrowest, 0.005 * edges[-1])) <= 0.5:
        edges.append(edge)
    return np.array(edges)


def _stretches(records: Records, longest: int, progress: Progress) -> Iterator[FloatArray]:
    """The unbroken runs of finite samples, cut to at most `longest`."""
    done, total = 0, sum(records.lengths)
    for record, length in enumerate(records.lengths):
        cuts = np.linspace(0, length, -(-length // longest) + 1).astype(int).tolist()
        for span in starmap(range, pairwise(cuts)):
            progress(done / total, "Correlating")
            done += len(span)
            signals = records.read(record, span)
            absent = ~np.isfinite(signals).any(axis=1, keepdims=True)
            # A channel that recorded nothing is as good as constant, and must not cost the others.
            if absent.any() and not absent.all():
                signals = np.where(absent, 0, signals)
            finite = np.isfinite(signals).all(axis=0)
            runs = np.flatnonzero(np.diff(finite, prepend=False, append=False)).reshape(-1, 2)
            for start, stop in runs[runs[:, 1] - runs[:, 0] >= SHORTEST_STRETCH]:
                yield signals[:, start:stop]


def _checked(records: Records, live: BoolArray, used: int, copies: int) -> tuple[str, ...]:
    total = sum(records.lengths)
    if used < FEWEST_SAMPLES:
        raise InputError(
            f"The records have {counted(used, 'usable sample')}. Identification needs at least "
            f"{FEWEST_SAMPLES}, in stretches of {SHORTEST_STRETCH} or more without a gap."
        )
    notes = constant_note(records, live)
    if copies:
        notes += (f"Left out as exact duplicates: {copies:,} of {total:,} samples.",)
    if lost := total - used - copies:
        notes += (f"Left out as gaps, or as scraps between gaps: {lost:,} of {total:,} samples.",)
    return notes
