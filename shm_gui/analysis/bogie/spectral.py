"""A linear classifier on cross-spectra: how the sensors' levels and phases relate, band by band.

The track drives all sensors, so their ratios depend on the suspension far more than on the track.
With two states, this shrunken linear discriminant points the same way as ridge regression.
"""

from itertools import combinations_with_replacement

import numpy as np

from shm_gui.analysis.bogie.recipe import Recipe
from shm_gui.analysis.bogie.segments import RESPONSE_BANDS, Segments, band_edges
from shm_gui.analysis.bogie.validation import Search, Splits, best_state
from shm_gui.model.arrays import FloatArray, IntArray
from shm_gui.model.progress import Progress, no_progress

SHRINKAGES = np.array([0.003, 0.03, 0.3, 3.0])
"""Added to the variances of features that were scaled to a variance of one."""
LINES_PER_BAND = 3
MOST_COMPONENTS = 200


def band_widths(recipe: Recipe) -> list[int]:
    """How many of the measured bands may be merged into one, widest first."""
    lines = band_edges(recipe)[RESPONSE_BANDS] * recipe.segment_samples / RESPONSE_BANDS
    return [8, *(width for width in (4, 2, 1) if width * lines >= LINES_PER_BAND)]


def spectral_features(segments: Segments, recipe: Recipe, width: int, *, full: bool) -> FloatArray:
    """(segment, feature): level ratios and coherency over the response.

    The full set adds the faint tail, and the spectrum's shape. The overall level is never used.
    """
    count = len(segments.record)
    power, cross = (
        each[..., : None if full else RESPONSE_BANDS]
        for each in (segments.power, segments.cross_power)
    )
    starts = np.arange(0, power.shape[2], width)
    power, cross = (np.add.reduceat(each, starts, axis=2) for each in (power, cross))
    power = np.maximum(power, 1e-15 * power.max(axis=2, keepdims=True))
    first, second = recipe.pair_places
    coherency = cross / np.sqrt(power[:, first] * power[:, second])
    level = np.log(power)
    features = [np.diff(level, axis=1), coherency.real, coherency.imag]
    if full or not recipe.pairs:
        common = level.mean(axis=1, keepdims=True)
        features.append(common - common.mean(axis=2, keepdims=True))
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
    feature_sets: list[FloatArray], splits: Splits, progress: Progress = no_progress
) -> Search:
    """The grid (band width, feature set, shrinkage).

    `feature_sets` holds (segment, component) values: both sets of one width, then of the next.
    """
    repeats, count = splits.fold.shape
    guesses = np.empty(
        (len(feature_sets), len(SHRINKAGES), repeats, splits.fold_count, count), "i1"
    )
    for repeat, fold in enumerate(splits.fold):
        for first, second in combinations_with_replacement(range(splits.fold_count), 2):
            out = (fold == first) | (fold == second)
            other = np.where(fold[out] == first, second, first)
            for values, guess in zip(feature_sets, guesses, strict=True):
                progress((repeat + first / splits.fold_count) / repeats)
                scores = discriminants(values[~out], splits.state[~out], SHRINKAGES, values[out])
                guess[:, repeat, other, np.flatnonzero(out)] = best_state(scores)
    return Search(guesses.reshape(-1, 2, *guesses.shape[1:]), splits)
