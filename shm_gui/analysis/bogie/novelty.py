"""Is a segment further from a state than that state's own held-out segments are?"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from shm_gui.analysis.bogie import density, spectral
from shm_gui.analysis.bogie.density import DensityModel
from shm_gui.analysis.bogie.training import Training
from shm_gui.model.arrays import BoolArray, FloatArray
from shm_gui.model.progress import Progress, no_progress

FALSE_ALARMS = 0.003
MARGIN = 1.25
STRAY_SHARE = 0.02
"""Of poles that fall anywhere. It bounds what one stray pole can do to a segment's score."""
SHRINKAGE = 0.3


def _beyond_limit(distance: FloatArray, own: FloatArray) -> BoolArray:
    """`own` are the distances of held-out training segments."""
    from scipy.special import stdtrit

    reach = stdtrit(len(own) - 1, 1 - FALSE_ALARMS) * np.sqrt(1 + 1 / len(own))
    # Distances are skewed, so the farthest held-out ones count as well as their spread.
    farthest = np.quantile(own, 0.99, method="higher") - own.mean()
    return np.asarray(distance - own.mean() > max(reach * own.std(ddof=1), MARGIN * farthest))


def likeliest_densities(
    training: Training, order: int, progress: Progress = no_progress
) -> list[DensityModel]:
    """The 1-D and, with several sensors, the 2-D density that best predict held-out poles."""
    recipe, splits, poles = training.recipe, training.splits, training.frequencies[order]
    sums = density.group_sums(poles, splits.group, recipe, progress)
    kept = splits.group_fold[0] != splits.fold[0, poles.segment, None]
    sizes = np.maximum(kept @ np.bincount(splits.group[poles.segment], minlength=kept.shape[1]), 1)
    pairs = len(density.searched_pairs(recipe))
    depths = np.append(1, np.tile(density.MAGNITUDE_BANDWIDTHS * np.sqrt(2 * np.pi), pairs))
    volumes = np.outer(density.bandwidths_hz(recipe) * np.sqrt(2 * np.pi), depths)
    values = np.einsum("pbcg,pg->pbc", sums, kept / sizes[:, None]) / volumes
    surprise = _surprise(values, training).mean(axis=0)
    grids = [surprise[:, 0]]
    if pairs:
        grids.append(surprise[:, 1:].reshape(len(surprise), pairs, -1))
    places = (map(int, np.unravel_index(grid.argmin(), grid.shape)) for grid in grids)
    return [
        density.density_model(
            (recipe.orders.index(order), *place), training.frequencies, splits.state, recipe
        )
        for place in places
    ]


def _surprise(densities: FloatArray, training: Training) -> FloatArray:
    return -np.log(densities * training.recipe.decimated_rate_hz / 2 + STRAY_SHARE)


def novel_by_density(
    model: DensityModel, training: Training, progress: Progress = no_progress
) -> BoolArray:
    """By the mean log density: in a plain mean, modes that stay would hide one that moves."""
    poles = training.segments.frequencies[model.order]
    values = model.at_poles(poles, progress)[:, 0]
    for out in training.splits.folds:
        others = model.samples[0][~out[model.samples[0].segment]]
        tested = np.isin(poles.segment, training.chosen[out])
        values[tested] = replace(model, samples=(others,)).at_poles(poles[tested], progress)[:, 0]
    count = len(training.segments.record)
    found = np.bincount(poles.segment, minlength=count)
    sums = np.bincount(poles.segment, _surprise(values, training), count)
    distance = np.where(found, sums / np.maximum(found, 1), -np.log(STRAY_SHARE))
    return _beyond_limit(distance, distance[training.chosen])


def novel_by_spectra(training: Training, progress: Progress = no_progress) -> BoolArray:
    """Whether the cross-spectral features lie far from those of every training state."""
    splits, chosen = training.splits, training.chosen
    width = spectral.band_widths(training.recipe)[:2][-1]
    features = spectral.FeatureSet(training.segments, training.recipe, width, full=True)
    known = features.of(chosen)
    members = [splits.state == state for state in range(splits.state_count)]
    rulers = [_ruler(known[own]) for own in members]
    distances = features.mapped(
        lambda some: np.column_stack([ruler(some) for ruler in rulers]), progress
    )
    novel = np.ones(len(distances), bool)
    for own, distance in zip(members, distances.T, strict=True):
        for out in splits.folds:
            progress(1)
            distance[chosen[own & out]] = _ruler(known[own & ~out])(known[own & out])
        novel &= _beyond_limit(distance, distance[chosen[own]])
    return novel


def _ruler(known: FloatArray) -> Callable[[FloatArray], FloatArray]:
    """Gives the log Mahalanobis distance under a shrunken covariance, but for a constant."""
    standardise = spectral.standardiser(known)
    known = standardise(known)
    inverse = np.linalg.inv(known @ known.T + SHRINKAGE * len(known) * np.eye(len(known)))

    def distance(features: FloatArray) -> FloatArray:
        new = standardise(features)
        overlap = new @ known.T
        explained = (overlap @ inverse * overlap).sum(axis=1)
        return np.asarray(np.log(np.maximum((new**2).sum(axis=1) - explained, 1e-12)))

    return distance
