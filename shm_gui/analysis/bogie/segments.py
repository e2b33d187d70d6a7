"""The poles and cross-spectra of each segment of some records."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from enum import IntEnum
from itertools import groupby, islice
from typing import Self

import numpy as np

from shm_gui.analysis.bogie.recipe import FEWEST_SAMPLES, Recipe
from shm_gui.analysis.modal.preprocess import Transformed
from shm_gui.analysis.modal.records import Records, digest_of, varying
from shm_gui.analysis.modal.ssi import Poles, segment_poles
from shm_gui.model.arrays import BoolArray, ComplexArray, FloatArray, IntArray
from shm_gui.model.errors import InputError
from shm_gui.model.progress import Progress, no_progress

RESPONSE_BANDS, TAIL_BANDS = 96, 24
HIGH_PASS = 0.005
"""As a share of the decimated rate."""
MOST_DAMPING = 0.7
NOISE_FLOOR = 0.03
"""High, so that a low order is spent on the strong modes, which a short segment gives well."""
MOST_SEGMENTS = 100_000
_VALUES_AT_ONCE, _SEGMENTS_AT_ONCE = 1 << 20, 48


class Flaw(IntEnum):
    NONE = 0
    GAP = 1
    CONSTANT = 2
    SHORT = 3


@dataclass(frozen=True, eq=False)
class Frequencies:
    """The poles of one model order, in order of segment."""

    segment: IntArray
    frequency_hz: FloatArray
    magnitude: FloatArray
    """(pole, sensor pair): the first sensor's share of the pair's motion, from 0 to 1."""

    def __getitem__(self, which: BoolArray | IntArray | slice) -> Self:
        return type(self)(self.segment[which], self.frequency_hz[which], self.magnitude[which])

    def of(self, segments: IntArray) -> Self:
        """The poles of these ascending segments, which are numbered afresh from 0."""
        kept = self[np.isin(self.segment, segments)]
        return replace(kept, segment=np.searchsorted(segments, kept.segment))


@dataclass(frozen=True, eq=False)
class Segments:
    """A segment that cannot be measured has no poles, and spectra of ones."""

    record: IntArray
    start_s: FloatArray
    flaw: IntArray
    digest: IntArray
    frequencies: dict[int, Frequencies]
    """By model order."""
    power: FloatArray
    """(segment, channel, band), relative to the segment's highest."""
    cross_power: ComplexArray
    """(segment, sensor pair, band)"""


def band_edges(recipe: Recipe) -> FloatArray:
    """As shares of the sample rate: narrow bands over the response, then a few over its tail."""
    top = max(recipe.top_hz / recipe.sample_rate_hz, 10 / recipe.segment_samples)
    lowest = 2 / recipe.segment_samples
    response = lowest + (top - lowest) * np.linspace(0, 1, RESPONSE_BANDS + 1) ** 1.2
    return np.append(response, np.geomspace(top, min(4 * top, 0.5), TAIL_BANDS + 1)[1:])


def measure(records: Records, recipe: Recipe, progress: Progress = no_progress) -> Segments:
    counts = np.maximum(np.array(records.lengths) // recipe.segment_samples, 1)
    if (total := int(counts.sum())) > MOST_SEGMENTS:
        raise InputError(
            f"The records make {total:,} segments; the limit is {MOST_SEGMENTS:,}. "
            "Choose longer segments."
        )
    flaw, digest = np.zeros(total, np.int8), np.zeros(total, np.int64)
    power = np.ones((total, len(recipe.channels), RESPONSE_BANDS + TAIL_BANDS), np.float32)
    cross_power = np.ones((total, len(recipe.pairs), RESPONSE_BANDS + TAIL_BANDS), np.complex64)
    first, second = recipe.pair_places
    edges = band_edges(recipe)

    def sound() -> Iterator[tuple[int, FloatArray]]:
        for index, signals in enumerate(_cut(records, recipe, counts)):
            progress(index / total, "Identifying segments")
            flaw[index] = _flaw(signals, recipe)
            digest[index] = digest_of(signals)
            if not flaw[index]:
                yield index, signals

    parts = []
    for _, alike in groupby(sound(), key=lambda each: each[1].shape):
        while batch := list(islice(alike, _batch_size(recipe, _SEGMENTS_AT_ONCE))):
            index = np.array([each[0] for each in batch])
            transformed = Transformed(np.stack([each[1] for each in batch]), recipe.decimation)
            spectrum = transformed.spectrum[..., : int(edges[-1] * transformed.length) + 2]
            products = spectrum[:, first] * spectrum[:, second].conj()
            bands = transformed.power_between(edges)
            highest = bands.max(axis=(1, 2), keepdims=True)
            power[index] = bands / highest
            cross_power[index] = transformed.sums_between(products, edges) / highest
            poles = _poles(transformed.decimated(recipe.decimation, HIGH_PASS), recipe)
            parts.append(replace(poles, segment=index[poles.segment]))
    if not parts:
        raise InputError(
            "No segment is usable: each has a gap or a constant channel, or is too short."
        )
    poles = Poles.joined(parts)
    size = np.abs(poles.shape)
    magnitude = size[:, first] / (size[:, first] + size[:, second])
    every = Frequencies(poles.segment, poles.frequency_hz, magnitude)
    return Segments(
        np.repeat(np.arange(len(counts)), counts),
        np.concatenate([np.arange(count) for count in counts]) * recipe.segment_s,
        flaw,
        digest,
        {order: every[poles.order == order] for order in recipe.orders},
        power,
        cross_power,
    )


def _batch_size(recipe: Recipe, most: int) -> int:
    return int(np.clip(_VALUES_AT_ONCE // (recipe.segment_samples * len(recipe.channels)), 1, most))


def _cut(records: Records, recipe: Recipe, counts: IntArray) -> Iterator[FloatArray]:
    """Segments end to end. A record shorter than one is taken whole."""
    length = recipe.segment_samples
    step = length * _batch_size(recipe, MOST_SEGMENTS)
    for record, count in enumerate(counts.tolist()):
        stop = min(count * length, records.lengths[record])
        for start in range(0, stop, step):
            signals = records.read(record, range(start, min(start + step, stop)))
            signals = signals[list(recipe.channels)]
            yield from np.split(signals, range(length, signals.shape[1], length), axis=1)


def _flaw(signals: FloatArray, recipe: Recipe) -> Flaw:
    if not np.isfinite(signals).all():
        return Flaw.GAP
    if signals.shape[1] < max(FEWEST_SAMPLES * recipe.decimation, recipe.segment_samples // 8):
        return Flaw.SHORT
    return Flaw.NONE if varying(signals).all() else Flaw.CONSTANT


def _poles(signals: FloatArray, recipe: Recipe) -> Poles:
    rms = np.sqrt((signals**2).mean(axis=-1, keepdims=True))
    poles = segment_poles(
        signals / rms, recipe.block_rows, recipe.decimated_rate_hz, recipe.orders, NOISE_FLOOR
    )
    poles = replace(poles, shape=poles.shape * rms[poles.segment, :, 0])
    return poles[np.abs(poles.damping_ratio) < MOST_DAMPING]
