"""Traces as a figure: waveforms, envelopes or spectra, overlaid or stacked in lanes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from shm_gui.analysis.traces import averaged_spectrum, envelope, spectrum, without_gaps
from shm_gui.model.arrays import FloatArray
from shm_gui.model.errors import InputError
from shm_gui.model.layout import Channel, Kind, Layout
from shm_gui.model.presentation import Colour, Figure, Series, Tone
from shm_gui.model.progress import Progress

_MOST_MARKS = 1000
_SPECTRUM_DECADES = 6
_ROUND_STEPS = (1, 1.5, 2, 3, 4, 5, 7, 10)


class View(StrEnum):
    WAVEFORM = "Waveform"
    ENVELOPE = "Envelope"
    SPECTRUM = "Spectrum"


@dataclass(frozen=True, eq=False)
class Bundle:
    """The traces of one trial, or of the baseline."""

    name: str
    colour: Colour
    traces: FloatArray
    """(channel, sample). Drawing may overwrite them, since a copy of a long record is large."""


def signal_figure(
    title: str,
    layout: Layout,
    channels: Sequence[Channel],
    bundles: Sequence[Bundle],
    view: View,
    *,
    stacked: bool,
    difference: bool,
    progress: Progress,
) -> Figure:
    # A spectrum is drawn to a logarithmic scale, which has no room for lanes.
    stacked = stacked and len(channels) > 1 and view != View.SPECTRUM
    x, x_label = _time_axis(layout)
    series: list[Series] = []
    for bundle in bundles:
        for lane, (channel, trace) in enumerate(zip(channels, bundle.traces, strict=True)):
            progress(len(series) / (len(bundles) * len(channels)), "Drawing signals")
            if view == View.SPECTRUM:
                x, x_label, y = _spectrum(without_gaps(trace), layout)
            elif view == View.ENVELOPE:
                y = envelope(without_gaps(trace))
            else:
                y = trace
                y[np.isinf(y)] = np.nan
            if len(channels) > 1 and not stacked and not isinstance(bundle.colour, Tone):
                series.append(Series(channel.name, x, y, colour=lane))
            else:
                series.append(Series(bundle.name, x, y, colour=bundle.colour))

    unit = ", ".join(dict.fromkeys(channel.unit for channel in channels if channel.unit))
    if view == View.SPECTRUM and layout.kind != Kind.GUIDED:
        unit = f"{unit} per √Hz".strip()
    ticks: tuple[tuple[float, str], ...] = ()
    if stacked:
        step = _stack([series[lane :: len(channels)] for lane in range(len(channels))], progress)
        ticks = tuple((-lane * step, channel.name) for lane, channel in enumerate(channels))
        unit = " ".join(f"lanes {step:g} {unit} apart".split())
    quantity = "Signal" if view == View.WAVEFORM else view.value
    if difference:
        quantity = "Difference" if view == View.WAVEFORM else f"{quantity} of difference"
    y_label = f"{quantity} ({unit})" if unit else quantity
    figure = Figure(title, x_label, y_label, (*series, *_over_range_marks(series)), y_ticks=ticks)
    return _framed_spectrum(figure, layout) if view == View.SPECTRUM else figure


def _time_axis(layout: Layout) -> tuple[FloatArray, str]:
    if layout.kind == Kind.FEATURES:
        return np.arange(1.0, layout.sample_count + 1), "Row"
    duration_s = layout.sample_count / layout.sample_rate_hz
    scale, unit = (1e6, "µs") if duration_s < 3e-3 else (1e3, "ms") if duration_s < 1 else (1, "s")
    return layout.time_s * scale, f"Time ({unit})"


def _spectrum(trace: FloatArray, layout: Layout) -> tuple[FloatArray, str, FloatArray]:
    """Frequencies, their axis label, and amplitudes."""
    if len(trace) < 8:
        raise InputError("A spectrum needs at least eight samples.")
    if layout.kind == Kind.GUIDED:
        frequency_hz, y = spectrum(trace, layout.sample_rate_hz)
    else:
        segment = max(min(len(trace), 256), min(len(trace) // 8, 1 << 14))
        frequency_hz, y = averaged_spectrum(trace, layout.sample_rate_hz, segment)
    scale, unit = (1e-3, "kHz") if layout.sample_rate_hz > 2e4 else (1, "Hz")
    # The mean was removed, and a logarithmic axis has no place for what rounding left of it.
    return frequency_hz[1:] * scale, f"Frequency ({unit})", y[1:]


def _framed_spectrum(figure: Figure, layout: Layout) -> Figure:
    """Open on what matters: a burst fills a small part of the band, far above rounding errors."""
    peak = float(max(each.y.max() for each in figure.series))
    if peak == 0:
        return figure
    floor = max(float(min(each.y.min() for each in figure.series)), peak / 10**_SPECTRUM_DECADES)
    figure = replace(figure, log_y=True, y_range=(floor, 2 * peak))
    if layout.kind != Kind.GUIDED:
        return figure
    x = figure.series[0].x
    energy = np.cumsum(sum((each.y / peak) ** 2 for each in figure.series), dtype=float)
    most_below = x[np.searchsorted(energy, 0.9 * energy[-1])]
    return replace(figure, x_range=(0.0, float(min(4 * most_below, x[-1]))))


def _stack(lanes: Sequence[Sequence[Series]], progress: Progress) -> float:
    """Move each lane's curves below those of the lane before, and return the distance."""
    extremes = []
    for lane in lanes:
        progress(1)
        low = np.fmin.reduce([np.fmin.reduce(each.y) for each in lane])
        high = np.fmax.reduce([np.fmax.reduce(each.y) for each in lane])
        extremes.append(np.nan_to_num([low, high]))
    # A round distance seldom changes from one trial to the next, so the eye can compare them.
    span = float(np.ptp(extremes, axis=1).max()) or 1.0
    decade = 10.0 ** math.floor(math.log10(span))
    step = next(each * decade for each in _ROUND_STEPS if each * decade >= span)
    for number, (lane, (low, high)) in enumerate(zip(lanes, extremes, strict=True)):
        progress(1)
        # A channel far from zero, such as one that feels gravity, is brought back to its lane.
        offset = np.clip(0, low, high)
        for each in lane:
            np.subtract(each.y, offset + number * step, out=each.y)
    return step


def _over_range_marks(series: Sequence[Series]) -> list[Series]:
    """A cross wherever a curve breaks off, at the height of its last sample in range."""
    x, y = [], []
    for each in series:
        missing = np.isnan(each.y)
        if missing.any():
            starts = np.flatnonzero(np.diff(missing, prepend=False) & missing)[:_MOST_MARKS]
            x.append(each.x[starts])
            before = each.y[np.maximum(starts - 1, 0)]
            y.append(np.nan_to_num(before, nan=np.nan_to_num(np.fmax.reduce(each.y))))
    if not x:
        return []
    return [
        Series("Over range", np.concatenate(x), np.concatenate(y), "points", Tone.BAD, "cross", 10)
    ]
