"""A linear classifier on cross-spectra: how the sensors' levels and phases relate, band by band.

The track drives all sensors, so their ratios depend on the suspension far more than on the track.
With two states, this shrunken linear discriminant points the same way as ridge regression.
"""

from itertools import combinations_with_replacement

import numpy as np

from shm_gui.analysis.bogie.recipe import Recipe
from shm_gui.analysis.bogie.segments import FINEST_BANDS, Segments, band_edges
from shm_gui.analysis.bogie.validation import Search, Splits, best_state
from shm_gui.model.arrays import FloatArray, IntArray
from shm_gui.model.progress import Progress, no_progress

SHRINKAGES = np.array([0.003, 0.03, 0.3, 3.0])
"""Added to the variances of features that were scaled to a variance of one."""
LINES_PER_BAND = 3
MOST_COMPONENTS = 200


def band_counts(recipe: Recipe) -> list[int]:
    """The resolutions that leave several spectral lines in each band."""
    lines = band_edges(recipe)[-1] * recipe.segment_samples
    counts = [FINEST_BANDS // 8, FINEST_BANDS // 4, FINEST_BANDS // 2, FINEST_BANDS]
    return counts[:1] + [count for count in counts[1:] if count * LINES_PER_BAND <= lines]


def spectral_features(segments: Segments, recipe: Recipe, bands: int) -> FloatArray:
    """(segment, feature): spectral shape, level ratios and coherency, but not the overall level."""
    count = len(segments.record)
    power, cross = (
        each.reshape(count, each.shape[1], bands, FINEST_BANDS // bands).sum(axis=-1)
        for each in (segments.power, segments.cross_power)
    )
    power = np.maximum(power, 1e-15 * power.max(axis=2, keepdims=True))
    first, second = recipe.pair_places
    coherency = cross / np.sqrt(power[:, first] * power[:, second])
    level = np.log(power)
    common = level.mean(axis=1, keepdims=True)
    features = [common - common.mean(axis=2, keepdims=True), np.diff(level, axis=1)]
    features += [coherency.real, coherency.imag]
    return np.concatenate(features, axis=1).reshape(count, -1)


def components(features: FloatArray, training: IntArray) -> FloatArray:
    """Every segment's standardised features, on the principal axes of the training segments."""
    known = features[training]
    scaled = (features - known.mean(axis=0)) / np.maximum(known.std(axis=0), 1e-6)
    if scaled.shape[1] <= min(MOST_COMPONENTS, len(training)):
        return np.asarray(scaled)
    squares, vectors = np.linalg.eigh(scaled[training] @ scaled[training].T)
    kept = slice(-min(MOST_COMPONENTS, len(training) - 1), None)
    axes = scaled[training].T @ (vectors[:, kept] / np.sqrt(np.abs(squares[kept]) + 1e-9))
    return np.asarray(scaled @ axes)


def discriminants(
    known: FloatArray, state: IntArray, shrinkages: FloatArray, new: FloatArray
) -> FloatArray:
    """Log likelihoods, but for a constant, as (shrinkage, new segment, state)."""
    member = state[:, None] == np.arange(state.max() + 1)
    means = known.T @ (member / member.sum(axis=0))
    deviations = known - means.T[state]
    covariance = deviations.T @ deviations / len(known)
    weights = np.linalg.solve(covariance + shrinkages[:, None, None] * np.eye(len(means)), means)
    return np.asarray(new @ weights - 0.5 * (means * weights).sum(axis=1, keepdims=True))


def search_spectra(
    resolutions: list[FloatArray], splits: Splits, progress: Progress = no_progress
) -> Search:
    """The grid (resolution, shrinkage), from each resolution's (segment, component) values."""
    repeats, count = splits.fold.shape
    guesses = np.empty((len(resolutions), len(SHRINKAGES), repeats, splits.fold_count, count), "i1")
    for repeat, fold in enumerate(splits.fold):
        for first, second in combinations_with_replacement(range(splits.fold_count), 2):
            out = (fold == first) | (fold == second)
            other = np.where(fold[out] == first, second, first)
            for values, guess in zip(resolutions, guesses, strict=True):
                progress((repeat + first / splits.fold_count) / repeats)
                scores = discriminants(values[~out], splits.state[~out], SHRINKAGES, values[out])
                guess[:, repeat, other, np.flatnonzero(out)] = best_state(scores)
    return Search(guesses, splits)
