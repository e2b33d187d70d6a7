"""A linear classifier on cross-spectra: how the sensors' levels and phases relate, band by band.

The track drives all sensors, so their ratios depend on the suspension far more than on the track.
With two states, this shrunken linear discriminant points the same way as ridge regression.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations_with_replacement, product

import numpy as np

from shm_gui.analysis.bogie.recipe import Recipe
from shm_gui.analysis.bogie.segments import RESPONSE_BANDS, TAIL_BANDS, Segments, band_edges
from shm_gui.analysis.bogie.training import Training
from shm_gui.analysis.bogie.validation import Search, best_state
from shm_gui.model.arrays import FloatArray, IntArray
from shm_gui.model.progress import Progress, no_progress

SHRINKAGES = np.array([0.003, 0.03, 0.3, 3.0])
"""Added to the variances of features that were scaled to a variance of one."""
LINES_PER_BAND = 3
MOST_COMPONENTS = 200
_SEGMENTS_AT_ONCE = 256


def band_widths(recipe: Recipe) -> list[int]:
    """How many of the measured bands may be merged into one, widest first."""
    lines = band_edges(recipe)[RESPONSE_BANDS] * recipe.segment_samples / RESPONSE_BANDS
    return [8, *(width for width in (4, 2, 1) if width * lines >= LINES_PER_BAND)]


@dataclass(frozen=True, eq=False)
class FeatureSet:
    """Level ratios and coherency over the response. The overall level is never used."""

    segments: Segments
    recipe: Recipe
    width: int
    full: bool
    """Adds the faint tail, and the shape of the spectrum."""

    def of(self, which: IntArray | slice) -> FloatArray:
        """(segment, feature)"""
        bands = RESPONSE_BANDS + self.full * TAIL_BANDS
        starts = np.arange(0, bands, self.width)
        power = np.add.reduceat(self.segments.power[which, :, :bands], starts, axis=2, dtype=float)
        cross = np.add.reduceat(self.segments.cross_power[which, :, :bands], starts, axis=2)
        power = np.maximum(power, 1e-15 * power.max(axis=2, keepdims=True) + 1e-40)
        first, second = self.recipe.pair_places
        coherency = cross / np.sqrt(power[:, first] * power[:, second])
        level = np.log(power)
        features = [np.diff(level, axis=1), coherency.real, coherency.imag]
        if self.full or not self.recipe.pairs:
            common = level.mean(axis=1, keepdims=True)
            features.append(common - common.mean(axis=2, keepdims=True))
        return np.concatenate(features, axis=1).reshape(len(power), -1)

    def mapped(
        self, function: Callable[[FloatArray], FloatArray], progress: Progress
    ) -> FloatArray:
        """A function of every segment's features, a few at a time to bound the memory."""
        count, parts = len(self.segments.record), []
        for start in range(0, count, _SEGMENTS_AT_ONCE):
            progress(start / count)
            parts.append(function(self.of(slice(start, start + _SEGMENTS_AT_ONCE))))
        return np.concatenate(parts)


def standardiser(known: FloatArray) -> Callable[[FloatArray], FloatArray]:
    centre, scale = known.mean(axis=0), np.maximum(known.std(axis=0), 1e-6)
    return lambda features: (features - centre) / scale


def projector(known: FloatArray) -> Callable[[FloatArray], FloatArray]:
    """Standardises features and, if they are many, keeps the known ones' principal components."""
    standardise = standardiser(known)
    if known.shape[1] <= min(MOST_COMPONENTS, len(known)):
        return standardise
    scaled = standardise(known)
    squares, vectors = np.linalg.eigh(scaled @ scaled.T)
    kept = slice(-min(MOST_COMPONENTS, len(known) - 1), None)
    axes = scaled.T @ (vectors[:, kept] / np.sqrt(np.abs(squares[kept]) + 1e-9))
    return lambda features: standardise(features) @ axes


def discriminant(
    known: FloatArray, state: IntArray, shrinkages: FloatArray
) -> Callable[[FloatArray], FloatArray]:
    """Gives log likelihoods, but for a constant, as (shrinkage, segment, state)."""
    member = state[:, None] == np.arange(state.max() + 1)
    means = known.T @ (member / member.sum(axis=0))
    deviations = known - means.T[state]
    covariance = deviations.T @ deviations / len(known)
    weights = np.linalg.solve(covariance + shrinkages[:, None, None] * np.eye(len(means)), means)
    offsets = 0.5 * (means * weights).sum(axis=1, keepdims=True)
    return lambda new: new @ weights - offsets


def search_spectra(training: Training, progress: Progress = no_progress) -> Search:
    """The grid (band width, full set or not, shrinkage)."""
    splits, widths = training.splits, band_widths(training.recipe)
    guesses = np.empty(
        (len(widths), 2, len(SHRINKAGES), len(splits.fold), splits.fold_count, len(splits.state)),
        np.int8,
    )
    pairs = list(combinations_with_replacement(range(splits.fold_count), 2))
    for (at, width), full in product(enumerate(widths), (0, 1)):
        known = FeatureSet(training.segments, training.recipe, width, bool(full)).of(
            training.chosen
        )
        values, guess = projector(known)(known), guesses[at, full]
        for (repeat, fold), (first, second) in product(enumerate(splits.fold), pairs):
            progress((at + full / 2) / len(widths), "Cross-validating")
            out = (fold == first) | (fold == second)
            other = np.where(fold[out] == first, second, first)
            scores = discriminant(values[~out], splits.state[~out], SHRINKAGES)(values[out])
            guess[:, repeat, other, np.flatnonzero(out)] = best_state(scores)
    return Search(guesses, splits)


def likelihoods(
    training: Training, candidate: tuple[int, ...], progress: Progress = no_progress
) -> FloatArray:
    """(segment, state), relative to the segment's highest, by one candidate of the grid."""
    at, full, shrinkage = candidate
    width = band_widths(training.recipe)[at]
    features = FeatureSet(training.segments, training.recipe, width, bool(full))
    known = features.of(training.chosen)
    project = projector(known)
    score = discriminant(project(known), training.splits.state, SHRINKAGES[[shrinkage]])
    logs = features.mapped(lambda some: score(project(some))[0], progress)
    return np.asarray(np.exp(logs - logs.max(axis=1, keepdims=True)))
