"""One pass over the records, which gathers all that identification needs from them.

Subspace identification works best on a mode that is sampled 3 to 10 times a cycle. Nobody knows
the modes in advance, so correlations are gathered at a ladder of sample rates.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from shm_gui.analysis.modal.preprocess import Transformed
from shm_gui.analysis.modal.records import Records, constant_note, even_spans, varying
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
    decimations = [1]
    while min(longest / SHORTEST_STRETCH, total / FEWEST_SAMPLES) >= decimations[-1] * LADDER_STEP:
        decimations.append(decimations[-1] * LADDER_STEP)
    products = np.zeros((len(decimations), LAG_COUNT, channels, channels))
    edges = _spectrum_edges(longest, total)
    power = np.zeros((channels, len(edges) - 1))
    live = np.zeros(channels, bool)
    used = 0
    for record, length in enumerate(records.lengths):
        for span in even_spans(length, -(-length // longest)):
            progress(used / total, "Correlating")
            for stretch in _finite_stretches(records.read(record, span)):
                live |= varying(stretch)
                transformed = Transformed(stretch, decimations[-1])
                power += transformed.power_between(edges)
                for sums, decimation in zip(products, decimations, strict=True):
                    progress(used / total, "Correlating")
                    signals = transformed.decimated(decimation, HIGH_PASS)
                    sums += lagged_products(signals[None], LAG_COUNT)[0]
                used += stretch.shape[1]
    notes = _checked(records, live, used)
    rungs = (
        Rung(rate_hz / decimation, used // decimation, sums * decimation / used)
        for sums, decimation in zip(products, decimations, strict=True)
        if used // decimation >= FEWEST_SAMPLES
    )
    density = power / (used * np.diff(edges) * rate_hz)
    spectrum = Spectrum((edges[1:] + edges[:-1]) / 2 * rate_hz, density)
    return Survey(tuple(rungs), spectrum, live, used / rate_hz, notes)


def _spectrum_edges(longest: int, total: int) -> FloatArray:
    """Bins, as shares of the sample rate: 0.5 % wide, or wide enough to average several lines."""
    narrowest = min(max(1 / longest, 8 / total), 0.05)
    edges = [narrowest]
    while (edge := edges[-1] + max(narrowest, 0.005 * edges[-1])) <= 0.5:
        edges.append(edge)
    return np.array(edges)


def _finite_stretches(signals: FloatArray) -> Iterator[FloatArray]:
    absent = ~np.isfinite(signals).any(axis=1, keepdims=True)
    # A channel that recorded nothing is as good as constant, and must not cost the others.
    if absent.any() and not absent.all():
        signals = np.where(absent, 0, signals)
    finite = np.isfinite(signals).all(axis=0)
    runs = np.flatnonzero(np.diff(finite, prepend=False, append=False)).reshape(-1, 2)
    for start, stop in runs[runs[:, 1] - runs[:, 0] >= SHORTEST_STRETCH]:
        yield signals[:, start:stop]


def _checked(records: Records, live: BoolArray, used: int) -> tuple[str, ...]:
    total = sum(records.lengths)
    if used < FEWEST_SAMPLES:
        raise InputError(
            f"Only {counted(used, 'sample')} lie in stretches of {SHORTEST_STRETCH} or more "
            f"without a gap; identification needs at least {FEWEST_SAMPLES}."
        )
    notes = constant_note(records, live)
    if used < total:
        notes += (
            f"{counted(total - used, 'sample')} of {total:,} were left out: they are missing or "
            "over range, or lie in a short stretch between such gaps.",
        )
    return notes
