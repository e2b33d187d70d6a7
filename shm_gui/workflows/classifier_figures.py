"""The plots of a classification: its boundary, its outputs and its map of errors."""

import numpy as np

from shm_gui.analysis.rbf.classifier import UNJUDGED
from shm_gui.analysis.rbf.plane import best_pair, label_plane
from shm_gui.analysis.rbf.scaling import tamed
from shm_gui.analysis.rbf.training import ErrorMap
from shm_gui.model.arrays import FloatArray, IntArray
from shm_gui.model.layout import Kind
from shm_gui.model.presentation import Colour, Figure, Guide, Image, Range, Series, Symbol, Tone
from shm_gui.model.progress import Progress, no_progress
from shm_gui.workflows.classifier import Classification, training_classes
from shm_gui.workflows.features import RECORD_NOUNS

_SYMBOLS: tuple[Symbol, ...] = ("circle", "triangle", "square", "diamond", "star")
_MOST_POINTS = 1200
"""More markers than this hide one another, and are slow to draw."""
_MOST_STATES = 4
"""More untrained states than this are drawn as one, until the user picks among them."""
_MESH = 160

Pair = tuple[int, int]
"""Two indices among the features that are used."""


def telling_pair(result: Classification) -> Pair:
    """The two features that best part the training states or, if there is but one, all states."""
    features, scaling = result.features, result.fit.classifier.scaling
    used = result.rows.labels != UNJUDGED
    if not result.one_class:
        used &= training_classes(features, result.choice) >= 0
    scaled = scaling.apply(features.values[used][:, result.columns])
    first, second = np.flatnonzero(scaling.varying)[best_pair(scaled, features.state[used])]
    return int(first), int(second)


def _shown_rows(result: Classification, only: str | None) -> dict[int, IntArray]:
    """By state, a sample of its rows: the training states, and one or all of the others.

    Each label is sampled apart, so that the few rows across the boundary are not thinned away.
    """
    features, train, labels = result.features, result.choice.train, result.rows.labels
    states = [
        index for index, name in enumerate(features.states) if name in train or only in (None, name)
    ]
    most = max(20, _MOST_POINTS // len(states))
    shown: dict[int, IntArray] = {}
    for index in states:
        rows = np.flatnonzero((features.state == index) & (labels != UNJUDGED))
        alike = [rows[labels[rows] == label] for label in np.unique(labels[rows])]
        shown[index] = np.concatenate(
            [rows[:0], *(each[:: -(-len(each) // most)] for each in alike)]
        )
    return shown


def _markers(
    result: Classification, shown: dict[int, IntArray], x: FloatArray, y: FloatArray
) -> tuple[Series, ...]:
    names, train = result.features.states, result.choice.train
    groups = {index: (names[index], rows) for index, rows in shown.items()}
    others = [index for index in shown if names[index] not in train]
    series = []
    if len(others) > _MOST_STATES:
        pooled = np.concatenate([groups.pop(index)[1] for index in others])
        name = f"{len(others)} other states"
        series.append(Series(name, x[pooled], y[pooled], "points", Tone.MUTED, size=4))
    series += [
        Series(name, x[rows], y[rows], "points", index, _SYMBOLS[index % len(_SYMBOLS)], size=7)
        for index, (name, rows) in groups.items()
    ]
    every = np.concatenate(list(shown.values()))
    if len(far := every[result.rows.extrapolated[every]]):
        # Drawn first, it rings each marker and hides none.
        series.insert(0, Series("Extrapolated", x[far], y[far], "points", Tone.PLAIN, size=10))
    return tuple(series)


def _sampled(result: Classification, shown: dict[int, IntArray]) -> str:
    total = np.isin(result.features.state[result.rows.labels != UNJUDGED], list(shown)).sum()
    drawn = sum(map(len, shown.values()))
    return f", {drawn:,} of {total:,} points" if drawn < total else ""


def _span(values: FloatArray, groups: dict[int, IntArray]) -> Range:
    """Room for every state, but not for a wild value that would shrink the rest to a dot."""
    kept = np.concatenate([tamed(values[rows]) for rows in groups.values() if len(rows)])
    low, high = float(kept.min()), float(kept.max())
    margin = 0.2 * (high - low) or 0.1 * abs(high) or 1.0
    return low - margin, high + margin


def _pixel_centres(span: Range, count: int) -> FloatArray:
    return span[0] + (np.arange(count) + 0.5) * (span[1] - span[0]) / count


def boundary_figure(
    result: Classification, pair: Pair, only: str | None = None, progress: Progress = no_progress
) -> Figure:
    """With one feature, or the same one twice, the vertical axis is the network's output."""
    shown, features = _shown_rows(result, only), result.features
    across, up = (int(result.columns[index]) for index in pair)
    x, flat = features.values[:, across], across == up
    y = result.rows.outputs if flat else features.values[:, up]
    x_range, y_range = _span(x, shown), _span(y, shown)
    labels = label_plane(
        result.fit.classifier,
        pair,
        _pixel_centres(x_range, _MESH),
        _pixel_centres(y_range, 1 if flat else _MESH),
        progress,
    )
    tints: tuple[Colour, ...] = tuple(map(features.states.index, result.choice.train))
    regions = [f"Like {name}" for name in result.choice.train]
    title = "Boundary"
    if len(result.columns) > 2:
        title = f"Boundary in {len(set(pair))} of {len(result.columns)} features"
    return Figure(
        title + _sampled(result, shown),
        features.names[across],
        "Network output" if flat else features.names[up],
        _markers(result, shown, x, y),
        image=Image(
            "Label",
            labels,
            x_range,
            y_range,
            categories=tuple(regions),
            tints=tints,
        ),
    )


def output_figure(result: Classification, only: str | None = None) -> Figure:
    """The output for each row, a state after another. Unlike the boundary, it uses all features."""
    shown, features = _shown_rows(result, only), result.features
    order = np.argsort(features.state, kind="stable")
    place = np.empty(len(order))
    place[order] = np.cumsum(np.isin(features.state[order], list(shown)))
    noun = "segment" if result.choice.kind == Kind.VIBRATION else RECORD_NOUNS[result.choice.kind]
    guides: tuple[Guide, ...] = ()
    if len(result.choice.train) <= 2:
        below = f"Below: {result.label_names[1]}"
        guides = (Guide(below, "y", result.fit.classifier.threshold, colour=Tone.PLAIN),)
    return Figure(
        "Network output" + _sampled(result, shown),
        f"{noun.capitalize()}s, state by state",
        "Output" if guides else "Highest output",
        _markers(result, shown, place, result.rows.outputs),
        guides,
    )


def _log_span(values: FloatArray) -> Range:
    logs = np.log10(values)
    half = (logs[1] - logs[0]) / 2
    return float(logs[0] - half), float(logs[-1] + half)


def _log_ticks(values: FloatArray) -> tuple[tuple[float, str], ...]:
    return tuple((float(np.log10(value)), f"{value:.3g}") for value in values)


def error_map_figure(result: Classification) -> Figure:
    """Both axes are logarithmic: a place on the figure is (log σ, log λ)."""
    errors = result.search.errors
    if result.one_class or errors.left_out.min() == 0:
        limit = errors.allowed
        best = f"At most {limit} wrong" if limit else "No errors"
    else:
        limit = int(errors.left_out.min())
        best = f"Fewest errors ({limit})"
    kinds = ("training errors", "leave-one-out errors")
    worse = (f"More {kind}" if limit else kind.capitalize() for kind in kinds)
    region = np.where(errors.left_out <= limit, 2, np.where(errors.training <= limit, 1, 0))
    marks: dict[str, tuple[Symbol, int]] = {"Selected": ("star", 1)}
    fits = [result.search.fit]
    if result.settings.fixed:
        marks["In use"] = ("diamond", 0)
        fits.append(result.fit)
    return Figure(
        "Errors",
        "Width σ (standard deviations)",
        "Regularisation λ",
        tuple(
            Series(
                name,
                np.log10([fit.classifier.sigma]),
                np.log10([fit.classifier.regularisation]),
                "points",
                colour,
                symbol,
                size=14,
            )
            for (name, (symbol, colour)), fit in zip(marks.items(), fits, strict=True)
        ),
        image=Image(
            "Errors",
            region.T.astype(float),
            _log_span(errors.sigmas),
            _log_span(errors.lambdas),
            categories=(*worse, best),
        ),
        x_ticks=_log_ticks(errors.sigmas),
        y_ticks=_log_ticks(errors.lambdas),
    )


def map_cell(errors: ErrorMap, x: float, y: float) -> tuple[float, float]:
    """The σ and λ of the cell nearest to a place on the map's figure."""
    sigma = errors.sigmas[np.abs(np.log10(errors.sigmas) - x).argmin()]
    return float(sigma), float(errors.lambdas[np.abs(np.log10(errors.lambdas) - y).argmin()])
