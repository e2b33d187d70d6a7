"""A trained classifier, and what it says of new rows."""

from dataclasses import dataclass

import numpy as np

from shm_gui.analysis.rbf.kernel import chunks, gaussians, nearest
from shm_gui.analysis.rbf.scaling import Scaling
from shm_gui.model.arrays import BoolArray, FloatArray, IntArray
from shm_gui.model.progress import Progress, no_progress, part

NOVEL = 1
"""The label of a row outside a one-class boundary; a row inside has label 0."""
UNJUDGED = -1
"""The label of a row with a gap."""
_SILENT = 1e-3
"""Outputs this small come from the far tails of the Gaussians, whose sign means nothing."""


@dataclass(frozen=True, eq=False)
class Classifier:
    class_count: int
    scaling: Scaling
    rows: FloatArray
    """The distinct training rows, scaled."""
    row_classes: IntArray
    reach: float
    """An input farther than this from every training row is an extrapolation."""
    sigma: float
    regularisation: float
    centres: IntArray
    weights: FloatArray
    """Shape (centre, output). One or two classes have one output; more have one each."""
    threshold: float
    """A single output gives label 0 from here up, and label 1 below."""

    def outputs(self, scaled: FloatArray, progress: Progress = no_progress) -> FloatArray:
        centres = self.rows[self.centres]
        outputs = np.empty((len(scaled), self.weights.shape[1]))
        for some in chunks(len(scaled), len(centres)):
            progress(some.start / len(scaled))
            outputs[some] = gaussians(scaled[some], centres, self.sigma) @ self.weights
        return outputs


@dataclass(frozen=True, eq=False)
class Predictions:
    labels: IntArray
    outputs: FloatArray
    """The single output, or the highest of several; NaN for a row with a gap."""
    extrapolated: BoolArray


def decide(outputs: FloatArray, threshold: float) -> IntArray:
    """Labels from outputs that run along the last axis."""
    if outputs.shape[-1] == 1:
        return (outputs[..., 0] < threshold).astype(np.intp)
    return np.asarray(outputs.argmax(axis=-1))


def predict(
    classifier: Classifier, rows: FloatArray, progress: Progress = no_progress
) -> Predictions:
    """Label rows of shape (row, feature), given in the units of the training rows."""
    whole = np.asarray(np.isfinite(rows).all(axis=1))
    rows = np.where(whole[:, None], rows, classifier.scaling.mean)
    scaled = classifier.scaling.apply(rows)
    outputs = classifier.outputs(scaled, part(progress, 0, 0.5))
    neighbour, distance = nearest(scaled, classifier.rows, part(progress, 0.5, 1))
    departs = classifier.scaling.departs(rows)
    far = distance > classifier.reach
    labels = decide(outputs, classifier.threshold)
    if classifier.class_count == 1:
        labels[departs] = NOVEL
    else:
        silent = far & (np.abs(outputs).max(axis=1) < _SILENT)
        labels[silent] = classifier.row_classes[neighbour[silent]]
    return Predictions(
        np.where(whole, labels, UNJUDGED),
        np.where(whole, outputs.max(axis=1), np.nan),
        whole & (far | departs),
    )
