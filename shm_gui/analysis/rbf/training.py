"""Choose σ and λ by the published rules, and train the classifier with them."""

from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

import numpy as np

from shm_gui.analysis.pairs import in_pairs
from shm_gui.analysis.rbf.classifier import Classifier, decide
from shm_gui.analysis.rbf.kernel import EXACT_ROWS, decompose, neighbour_distances
from shm_gui.analysis.rbf.ridge import ridge_path
from shm_gui.analysis.rbf.scaling import Scaling, fit_scaling, tamed
from shm_gui.model.arrays import FloatArray, IntArray
from shm_gui.model.errors import InputError
from shm_gui.model.progress import Progress, no_progress
from shm_gui.model.settings import check_settings, setting

MOST_ROWS = 100_000
MOST_FEATURES = 2_000
MOST_CLASSES = 50
NOT_TRIED = -1

_SIGMA_COUNT = 20
_LAMBDA_COUNT = 12
_MOST_WILD_ROWS = 3
_CLOSEST = 0.01
"""In standard deviations: rows closer than this tell nothing of how far apart rows lie."""


@dataclass(frozen=True)
class RbfSettings:
    error_share: float = setting(
        0.005,
        "Allowed errors",
        "With one training state: the share of its rows that may fall outside the boundary, so "
        "that a stray row cannot widen it. Zero is the published rule.",
        unit="%",
        scale=100,
        maximum=0.25,
    )
    threshold: float = setting(
        0.95,
        "Novelty threshold",
        "With one training state: the network aims at 1, and a row below this value is novel.",
        minimum=0.5,
        maximum=0.99,
    )
    leave_out: Literal["row", "both"] = setting(
        "row",
        "Leave out",
        "Each row is tested by a network trained without it. The published method keeps that "
        "row's Gaussian in the network; removing it as well is stricter.",
        choices=(("row", "The row"), ("both", "Row and Gaussian")),
    )
    sigma: float | None = setting(
        None,
        "Width σ",
        "The width of the Gaussians, in standard deviations of the features. Wider is smoother.",
        minimum=1e-3,
        maximum=1e5,
    )
    regularisation: float | None = setting(
        None,
        "Regularisation λ",
        "How strongly the weights are held down. More is steadier, until errors appear.",
        minimum=1e-6,
        maximum=1e6,
    )

    def __post_init__(self) -> None:
        check_settings(self)

    @property
    def automatic(self) -> "RbfSettings":
        """The same, with the choice of σ and λ left to the rules."""
        return replace(self, sigma=None, regularisation=None)

    @property
    def fixed(self) -> bool:
        return self != self.automatic


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Copies of a row are merged, so that leaving it out leaves out all of them."""

    scaling: Scaling
    rows: FloatArray
    """Distinct and scaled."""
    members: IntArray
    """Shape (row, class): how often each row is counted in each class."""
    spacing: FloatArray
    """Distances from rows to their nearest neighbours, ascending."""
    wild_rows: int
    duplicates: int

    @property
    def one_class(self) -> bool:
        return len(self.members.T) == 1

    @property
    def targets(self) -> FloatArray:
        """1 for a row's own class and −1 for any other; two classes need only one column."""
        targets: FloatArray = 2 * self.members / self.members.sum(axis=1, keepdims=True) - 1
        return targets[:, :1] if targets.shape[1] == 2 else targets

    def confusion(self, labels: IntArray) -> IntArray:
        """Counts of shape (true class, label)."""
        given = labels[:, None] == np.arange(max(2, self.members.shape[1]))
        return np.asarray(self.members.T @ given)

    def errors(self, labels: IntArray) -> IntArray:
        """How many rows each column of labels gets wrong."""
        members = np.pad(self.members, ((0, 0), (0, 1)))
        return np.asarray(members.sum() - np.take_along_axis(members, labels, 1).sum(axis=0))


@dataclass(frozen=True, eq=False)
class ErrorMap:
    """Counts of shape (σ, λ); `NOT_TRIED` where the choice was settled without them."""

    sigmas: FloatArray
    lambdas: FloatArray
    training: IntArray
    left_out: IntArray
    allowed: int


@dataclass(frozen=True, eq=False)
class Fit:
    classifier: Classifier
    training_errors: int
    errors_row_left_out: int
    errors_both_left_out: int
    confusion: IntArray
    """Leave-one-out counts of shape (true class, label), by the rule of the settings."""


@dataclass(frozen=True, eq=False)
class _Width:
    """One σ: its errors for each λ, and its best fit."""

    training: IntArray
    left_out: IntArray
    fit: Fit
    excess: tuple[int, int]
    """That fit's leave-one-out and training errors beyond the allowance."""


def training_set(
    rows: FloatArray, classes: IntArray, progress: Progress = no_progress
) -> TrainingSet:
    """From finite rows of shape (row, feature) and their classes, which count from 0."""
    class_count = int(classes.max()) + 1
    for count, most, what in (
        (len(rows), MOST_ROWS, "rows"),
        (rows.shape[1], MOST_FEATURES, "features"),
        (class_count, MOST_CLASSES, "states"),
    ):
        if count > most:
            raise InputError(f"A classifier trains on at most {most:,} {what}, not {count:,}.")
    distinct, copy_of = _distinct(rows)
    members = np.zeros((len(distinct), class_count), dtype=np.intp)
    np.add.at(members, (copy_of, classes), 1)
    scaling = fit_scaling(distinct)
    if not scaling.varying.any():
        raise InputError("Every feature is constant in the training rows, so nothing is learnt.")
    scaled = scaling.apply(distinct)
    return TrainingSet(
        scaling,
        scaled,
        np.minimum(members, 1) if class_count == 1 else members,
        np.maximum(np.sort(neighbour_distances(scaled, progress)), _CLOSEST),
        wild_rows=int((tamed(distinct) != distinct).any(axis=1).sum()),
        duplicates=len(rows) - len(distinct),
    )


def _distinct(rows: FloatArray) -> tuple[FloatArray, IntArray]:
    """As `np.unique` along the rows, which holds the interpreter too long on a large table."""
    order = np.lexsort(rows.T[::-1])
    ordered = rows[order]
    first = np.append(True, (ordered[1:] != ordered[:-1]).any(axis=1))
    copy_of = np.empty(len(rows), dtype=np.intp)
    copy_of[order] = np.cumsum(first) - 1
    return ordered[first], copy_of


def allowed_errors(data: TrainingSet, settings: RbfSettings) -> int:
    """The stated share; in a small table, at least enough to give up its few wild rows."""
    if not data.one_class or settings.error_share == 0:
        return 0
    return max(round(settings.error_share * len(data.rows)), min(data.wild_rows, _MOST_WILD_ROWS))


def search_grid(data: TrainingSet, settings: RbfSettings) -> tuple[FloatArray, FloatArray]:
    """The useful σ and λ, both ascending. One that the settings fix stands alone."""
    if data.one_class:
        # At this width one Gaussian alone would carry the boundary across the widest gap around
        # a row that may not be given up.
        given_up = allowed_errors(data, settings) * len(data.spacing) // len(data.rows)
        bridging = data.spacing[-1 - given_up] / np.sqrt(-2 * np.log(settings.threshold))
        narrowest, widest, weakest = 0.4 * bridging, 6 * bridging, -3
    else:
        extent = np.sqrt(2 * data.rows.shape[1])  # The rms distance between two scaled rows.
        narrowest, widest, weakest = min(3 * np.median(data.spacing), extent / 4), 4 * extent, -4
    sigmas = np.geomspace(narrowest, widest, _SIGMA_COUNT)
    lambdas = 10 ** (weakest + np.arange(_LAMBDA_COUNT) / 2)
    return (
        sigmas if settings.sigma is None else np.array([settings.sigma]),
        lambdas if settings.regularisation is None else np.array([settings.regularisation]),
    )


def train(
    data: TrainingSet,
    settings: RbfSettings,
    *,
    whole_map: bool = False,
    progress: Progress = no_progress,
) -> tuple[Fit, ErrorMap]:
    """Of the choices with fewest errors take the narrowest σ for one class and the widest for
    more, then the largest λ. Errors within the allowance count as none.

    Widths are tried in order of preference, so the first without errors ends the search unless
    the whole map is wanted.
    """
    sigmas, lambdas = search_grid(data, settings)
    shape = (len(sigmas), len(lambdas))
    allowed = allowed_errors(data, settings)
    errors = ErrorMap(
        sigmas, lambdas, np.full(shape, NOT_TRIED), np.full(shape, NOT_TRIED), allowed
    )
    order = range(len(sigmas))[:: 1 if data.one_class else -1]
    work = partial(_try_width, data, settings, lambdas)
    tried: list[_Width] = []
    # A large table keeps every core busy by itself, so trying ahead would only waste work.
    ahead = whole_map or len(data.rows) <= EXACT_ROWS
    with closing(in_pairs(work, sigmas[order].tolist(), progress, paired=ahead)) as widths:
        for index, width in zip(order, widths, strict=True):
            errors.training[index], errors.left_out[index] = width.training, width.left_out
            tried.append(width)
            if not whole_map and not any(width.excess):
                break
    return min(tried, key=lambda width: width.excess).fit, errors


def _try_width(
    data: TrainingSet, settings: RbfSettings, lambdas: FloatArray, sigma: float, progress: Progress
) -> _Width:
    progress(0, "Choosing σ and λ")
    spectrum = decompose(data.rows, sigma, progress)
    progress(0.9)
    path = ridge_path(spectrum, data.targets, lambdas)
    threshold = settings.threshold if data.one_class else 0.0
    labels = {
        "row": decide(path.row_left_out, threshold),
        "both": decide(path.both_left_out, threshold),
    }
    training = data.errors(decide(path.fitted, threshold))
    left_out = data.errors(labels[settings.leave_out])
    excess = np.maximum(np.array([left_out, training]) - allowed_errors(data, settings), 0)
    best = np.lexsort((-lambdas, excess[1], excess[0]))[0]
    classifier = Classifier(
        class_count=data.members.shape[1],
        scaling=data.scaling,
        rows=data.rows,
        row_classes=data.members.argmax(axis=1),
        reach=1.25 * float(np.quantile(data.spacing, 0.99, method="lower")),
        sigma=sigma,
        regularisation=float(lambdas[best]),
        centres=spectrum.centres,
        weights=path.weights[:, best].copy(),
        threshold=threshold,
    )
    fit = Fit(
        classifier,
        training_errors=int(training[best]),
        errors_row_left_out=int(data.errors(labels["row"])[best]),
        errors_both_left_out=int(data.errors(labels["both"])[best]),
        confusion=data.confusion(labels[settings.leave_out][:, best]),
    )
    return _Width(training, left_out, fit, (excess[0, best], excess[1, best]))
