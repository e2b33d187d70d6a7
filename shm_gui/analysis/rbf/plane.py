"""A classifier seen in the plane of two of its features."""

from itertools import combinations

import numpy as np

from shm_gui.analysis.rbf.classifier import NOVEL, Classifier, predict
from shm_gui.analysis.rbf.kernel import chunks, gaussians
from shm_gui.model.arrays import FloatArray, IntArray
from shm_gui.model.progress import Progress, no_progress

_CANDIDATES = 12
_GUIDE_ROWS = 500
_GUIDE_WIDTH = 0.4


def best_pair(scaled: FloatArray, groups: IntArray) -> list[int]:
    """The two features that part the groups of rows best, by Fisher's criterion."""
    names, group = np.unique(groups, return_inverse=True)
    means = np.array([scaled[groups == name].mean(axis=0) for name in names])
    candidates = np.sort(np.argsort(-means.std(axis=0), kind="stable")[:_CANDIDATES])
    within = (scaled - means[group])[:, candidates]
    between = (means - means.mean(axis=0))[:, candidates]
    scatter = within.T @ within / len(within) + 1e-6 * np.eye(len(candidates))
    spread = between.T @ between

    def parting(pair: tuple[int, int]) -> float:
        block = np.ix_(pair, pair)
        return float(np.trace(np.linalg.solve(scatter[block], spread[block])))

    pair = max(combinations(range(len(candidates)), 2), key=parting, default=(0, 0))
    return [int(candidates[each]) for each in pair]


def label_plane(
    classifier: Classifier,
    features: tuple[int, int],
    x: FloatArray,
    y: FloatArray,
    progress: Progress = no_progress,
) -> FloatArray:
    """Labels of shape (y, x) over the plane of two features, for drawing the boundary.

    A place that belongs to no training class, being novel or far from them all, is NaN.
    Any other feature takes the mean of the training rows near each point. A flat cut would miss
    most of a cloud of correlated features, and show a boundary that fits none of the rows drawn.
    """
    scaling = classifier.scaling
    points = np.tile(scaling.mean, (len(x) * len(y), 1))
    points[:, features[1]] = np.repeat(y, len(x))
    points[:, features[0]] = np.tile(x, len(y))
    scaled = scaling.apply(points)
    shown = np.isin(np.flatnonzero(scaling.varying), features)
    guides = classifier.rows[:: -(-len(classifier.rows) // _GUIDE_ROWS)]
    if not shown.all():
        for some in chunks(len(scaled), len(guides)):
            closeness = gaussians(scaled[some][:, shown], guides[:, shown], _GUIDE_WIDTH)
            total = closeness.sum(axis=1, keepdims=True)
            scaled[some, ~shown] = closeness @ guides[:, ~shown] / total
    points[:, scaling.varying] = (
        scaled * scaling.deviation[scaling.varying] + scaling.mean[scaling.varying]
    )
    found = predict(classifier, points, progress)
    outside = found.labels == NOVEL if classifier.class_count == 1 else found.extrapolated
    return np.where(outside, np.nan, found.labels).reshape(len(y), len(x))
