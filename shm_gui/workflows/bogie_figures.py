"""The plots of a classification: densities, error curves and the timeline."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shm_gui.analysis.bogie.density import DensityModel, bandwidths_hz
from shm_gui.analysis.bogie.validation import UNDECIDED
from shm_gui.model.arrays import FloatArray, IntArray
from shm_gui.model.presentation import Figure, Guide, Image, Range, Series, Symbol, Tone
from shm_gui.workflows.bogie import BogieResult

_SYMBOLS: tuple[Symbol, ...] = ("circle", "triangle", "diamond", "star", "plus", "cross")
_MOST_MARKS, _MOST_MARKS_ON_MAP = 300, 50
_MOST_TIMELINE_MARKS = 1500
_ROWS_HIGH = 16
"""The height of the 1-D densities, in rows of samples."""
_FREQUENCY = "Frequency (Hz)"


def _symbol(state: int) -> Symbol:
    return _SYMBOLS[state % len(_SYMBOLS)]


def _thinned(values: FloatArray, most: int = _MOST_MARKS) -> FloatArray:
    # Every nth pole could be the same mode of each segment.
    return values[np.random.default_rng(0).permutation(len(values))[:most]]


def bandwidth_text(model: DensityModel) -> str:
    text = f"{model.bandwidth_hz:.2g} Hz"
    return f"{text} × {model.magnitude_bandwidth:g}" if model.magnitude_bandwidth else text


def _frequency_range(model: DensityModel) -> Range:
    """Where the poles crowd, without the strays."""
    frequency_hz = np.concatenate([each.frequency_hz for each in model.samples])
    if not len(frequency_hz):
        return 0, 1
    counts, edges = np.histogram(frequency_hz, 40)
    crowded = np.flatnonzero(counts >= 0.15 * counts.max())
    low, high = edges[crowded[0]], edges[crowded[-1] + 1]
    margin = 0.1 * (high - low) + 2 * model.bandwidth_hz
    return max(0.0, float(low - margin)), float(high + margin)


def line_figure(result: BogieResult, states: Sequence[int]) -> Figure:
    """The 1-D densities of these training states, above a row of samples for each."""
    model = result.found.densities[0].model
    low, high = _frequency_range(model)
    frequency_hz = np.linspace(
        low, high, int(np.clip(3 * (high - low) / model.bandwidth_hz, 200, 2000))
    )
    curves = [model.curve(state, frequency_hz) for state in states]
    step = 1.05 * (max(float(curve.max()) for curve in curves) or 1) / _ROWS_HIGH
    series = []
    for place, (state, curve) in enumerate(zip(states, curves, strict=True)):
        samples = _thinned(model.samples[state].frequency_hz)
        row = np.full(len(samples), -step * (place + 1))
        series.append(Series("", frequency_hz, curve, "dashed" if place else "line", state))
        series.append(
            Series(result.trained[state], samples, row, "points", state, _symbol(place), 7)
        )
    return Figure(
        f"1-D density, order {model.order}",
        _FREQUENCY,
        "Density (1/Hz)",
        tuple(series),
        x_range=(low, high),
        y_range=(-step * (len(states) + 2), step * _ROWS_HIGH),
    )


def plane_figure(result: BogieResult, state: int) -> Figure:
    """One state's 2-D density as a map, under its samples and those of the first state."""
    model = result.found.densities[1].model
    assert model.pair is not None
    low, high = _frequency_range(model)
    centres = (np.arange(160) + 0.5) / 160
    magnitudes = np.concatenate([[0.5], *(each.magnitude[:, model.pair] for each in model.samples)])
    bottom, top = np.clip(
        np.quantile(magnitudes, [0.005, 0.995]) + np.array([-0.05, 0.05]), 0, 1
    ).tolist()
    values = model.surface(state, low + (high - low) * centres, bottom + (top - bottom) * centres)
    series = tuple(
        Series(
            result.trained[each],
            _thinned(model.samples[each].frequency_hz, _MOST_MARKS_ON_MAP),
            _thinned(model.samples[each].magnitude[:, model.pair], _MOST_MARKS_ON_MAP),
            *("points", each, _symbol(min(each, 1)), 5),
        )
        for each in sorted({0, state})
    )
    return Figure(
        f"2-D density of “{result.trained[state]}”, order {model.order}",
        _FREQUENCY,
        "Relative magnitude",
        series,
        image=Image(
            "Density (1/Hz)", values, (low, high), (bottom, top), (0, 0.5 * float(values.max()))
        ),
        x_range=(low, high),
        y_range=(bottom, top),
    )


def magnitude_text(result: BogieResult) -> str:
    pair = result.found.densities[1].model.pair
    assert pair is not None
    first, second = (result.channel_names[at] for at in result.found.recipe.pairs[pair])
    return f"Relative magnitude: 1 if only “{first}” moves, and 0 if only “{second}” does."


def with_segment(figure: Figure, result: BogieResult, segment: int) -> Figure:
    """Either density, with one segment's poles as squares."""
    density = result.found.densities[figure.image is not None]
    poles = density.poles[density.poles.segment == segment]
    assert figure.y_range
    if density.model.pair is None:
        height = np.full(len(poles.segment), figure.y_range[0] + figure.y_range[1] / _ROWS_HIGH)
    else:
        height = poles.magnitude[:, density.model.pair]
    squares = Series("This segment", poles.frequency_hz, height, "points", Tone.BAD, "square", 10)
    return replace(figure, series=(*figure.series, squares))


def error_figure(result: BogieResult, dimension: int) -> Figure:
    """The cross-validated error of the 1-D (0) or the 2-D (1) density."""
    recipe, density = result.found.recipe, result.found.densities[dimension]
    assert density.error is not None
    widths_hz = bandwidths_hz(recipe)
    places = np.arange(len(widths_hz), dtype=float)
    series = [
        Series(f"Order {order}", places, 100 * error, "line and points", at, _symbol(at), 5)
        for at, (order, error) in enumerate(zip(recipe.orders, density.error, strict=True))
    ]
    best = [int(np.abs(widths_hz - density.model.bandwidth_hz).argmin())]
    error = 100 * density.error[recipe.orders.index(density.model.order), best]
    series.append(Series("Chosen", places[best], error, "points", Tone.PLAIN, "square", 11))
    return Figure(
        f"Cross-validation of the {dimension + 1}-D density",
        "Frequency bandwidth (Hz)",
        "Error (%)",
        tuple(series),
        x_ticks=tuple((float(at), f"{width:.2g}") for at, width in enumerate(widths_hz)),
    )


def timeline_figure(
    result: BogieResult,
    subject: str,
    segments: IntArray,
    *,
    current: int | None = None,
    arrived: int | None = None,
) -> Figure:
    """The segments end to end, a row for each label. Only the first `arrived` are drawn."""
    length_s = result.found.recipe.segment_s
    labels = result.found.segment_label[segments]
    rows = dict(enumerate(result.labels))
    if (labels == UNDECIDED).any():
        rows[UNDECIDED] = "not judged"
    series = []
    for label in rows:
        at = np.flatnonzero(labels[:arrived] == label)
        at = at[:: 1 + len(at) // _MOST_TIMELINE_MARKS]
        colour = Tone.MUTED if label == UNDECIDED else label
        height = np.full(len(at), float(label))
        series.append(Series("", (at + 0.5) * length_s, height, "points", colour, "square", 9))
    guides = (
        () if current is None else (Guide("", "x", current * length_s, (current + 1) * length_s),)
    )
    return Figure(
        f"{subject}, segment by segment",
        "Time (s)",
        "Label",
        tuple(series),
        guides,
        x_range=(0, max(len(segments), 1) * length_s),
        y_range=(min(rows) - 0.6, max(rows) + 0.6),
        y_ticks=tuple((float(label), _shortened(name)) for label, name in rows.items()),
    )


def _shortened(name: str) -> str:
    return name if len(name) <= 24 else f"{name[:23]}…"
