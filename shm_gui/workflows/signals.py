"""The waveform browser: chosen traces of chosen trials, as one figure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from shm_gui.analysis.compensation import fit_reference, subtract_baseline
from shm_gui.analysis.traces import averaged_spectrum, envelope, spectrum, without_gaps
from shm_gui.model.arrays import FloatArray
from shm_gui.model.contents import Contents, Trial
from shm_gui.model.errors import InputError
from shm_gui.model.layout import Kind, Layout, Role
from shm_gui.model.presentation import Colour, Figure, Series, Tone
from shm_gui.model.progress import Progress, no_progress, part
from shm_gui.model.wording import counted
from shm_gui.storage.campaign import Campaign

MOST_LINES = 40
MOST_TRIALS = 12
MOST_SAMPLES = 50_000_000
"""Fewer trials are drawn where more would pass one of these; one trial is always drawn."""
_MOST_LEGEND_ENTRIES = 8
_MOST_BASELINE_SAMPLES = 10_000_000
_MOST_MARKS = 1000


class View(StrEnum):
    WAVEFORM = "Waveform"
    ENVELOPE = "Envelope"
    SPECTRUM = "Spectrum"


class Against(StrEnum):
    NOTHING = "No baseline"
    OVERLAY = "Over the baseline"
    DIFFERENCE = "Minus the baseline"
    COMPENSATED = "Minus it, compensated"


@dataclass(frozen=True)
class Browse:
    """What to show. No channel means every sensor of the phase."""

    trials: tuple[Trial, ...]
    phase: int = 0
    channel: int | None = None
    view: View = View.WAVEFORM
    against: Against = Against.NOTHING
    stacked: bool = True


@dataclass(frozen=True, eq=False)
class Browsed:
    figure: Figure
    note: str
    """What is shown, and what was left out."""


def browse(
    campaign: Campaign, contents: Contents, request: Browse, progress: Progress = no_progress
) -> Browsed:
    """Read and draw the request's whole trials; those unlike the first are left out."""
    layout = request.trials[0].layout
    phase = layout.phases[request.phase]
    channels = phase.indices(Role.SENSOR) if request.channel is None else [request.channel]
    alike = [trial for trial in request.trials if _drawn_alike(trial.layout, layout)]
    room = min(MOST_LINES // len(channels), MOST_SAMPLES // _phase_size(layout, request.phase))
    trials = _spread(alike, min(room, MOST_TRIALS))
    signals = _read(campaign, trials, request.phase, channels, part(progress, 0, 0.3))

    notes = [_describe(trials, len(alike))]
    if others := len(request.trials) - len(alike):
        notes.append(f"Not shown: {counted(others, 'trial')} of another rate, length or wiring.")
    if not np.isfinite(signals).all():
        taken = "marked" if request.view == View.WAVEFORM else "taken as the trace's mean"
        notes.append(f"Over-range samples are {taken}.")

    lines = list(zip(_trial_labels(trials), signals, strict=True))
    if request.against != Against.NOTHING:
        baseline = _baseline_trials(contents, layout, request.phase)
        healthy = _baseline_signals(campaign, baseline, request, channels, part(progress, 0.3, 0.5))
        notes.append(f"The baseline is the mean of {counted(len(healthy), 'trial')}.")
        if request.against == Against.OVERLAY:
            lines.append((("Baseline", Tone.MUTED), healthy.mean(axis=0)))
        elif request.against == Against.DIFFERENCE:
            signals -= healthy.mean(axis=0)
        else:
            reference = fit_reference(healthy, layout.sample_rate_hz, layout.start_time_s)
            residual, _ = subtract_baseline(reference, without_gaps(signals))
            np.copyto(signals, residual, where=np.isfinite(signals))
            notes.append("Gain, trigger delay and temperature are taken out.")
    figure = _figure(lines, layout, request, channels, part(progress, 0.5, 1))
    if any(trial.simulated for trial in trials):
        figure = replace(figure, title=f"{figure.title} (simulated)")
    return Browsed(figure, " ".join(notes))


def _drawn_alike(layout: Layout, first: Layout) -> bool:
    shape, first_shape = (
        (each.sample_count, [[channel.role for channel in phase.channels] for phase in each.phases])
        for each in (layout, first)
    )
    return shape == first_shape and not layout.differences(first)


def _phase_size(layout: Layout, phase: int) -> int:
    return len(layout.phases[phase].channels) * layout.sample_count


def _spread(trials: Sequence[Trial], most: int) -> list[Trial]:
    """At least one and at most `most` trials, evenly spaced from the first to the last."""
    picks = np.linspace(0, len(trials) - 1, min(max(most, 1), len(trials)))
    return [trials[round(pick)] for pick in picks]


def _read(
    campaign: Campaign,
    trials: Sequence[Trial],
    phase: int,
    channels: Sequence[int],
    progress: Progress,
) -> FloatArray:
    signals = campaign.read(trials, phase, role=None, progress=progress)
    return signals if len(channels) == signals.shape[1] else signals[:, channels]


def _describe(trials: Sequence[Trial], selected: int) -> str:
    if selected == 1:
        trial = trials[0]
        excluded = " (excluded)" if trial.excluded else ""
        warmth = "" if trial.temperature_c is None else f", at {trial.temperature_c:.1f} °C"
        return f"Trial {trial.id}{excluded} of “{trial.state}”{warmth}, from {trial.origin}."
    if len(trials) == selected:
        return f"{counted(selected, 'trial')}."
    return f"{len(trials)} of {selected:,} trials, evenly spaced; select fewer to see the others."


def _baseline_trials(contents: Contents, layout: Layout, phase: int) -> list[Trial]:
    baseline = contents.active_baseline
    trials = contents.baseline_trials(baseline) if baseline else ()
    if not trials:
        raise InputError("There is no baseline to compare with. Choose one under Diagnose.")
    if differences := layout.differences(trials[0].layout):
        raise InputError(f"These trials do not match the baseline: {'; '.join(differences)}.")
    return _spread(trials, _MOST_BASELINE_SAMPLES // _phase_size(layout, phase))


def _baseline_signals(
    campaign: Campaign,
    baseline: Sequence[Trial],
    request: Browse,
    channels: Sequence[int],
    progress: Progress,
) -> FloatArray:
    """(trial, channel, sample) of the baseline trials that have these channels in range."""
    # Trials that match a baseline have its sensors, but need not record the drive as it did.
    baseline = [each for each in baseline if _drawn_alike(each.layout, request.trials[0].layout)]
    if not baseline:
        raise InputError("The baseline did not record its drive as these trials did.")
    signals = _read(campaign, baseline, request.phase, channels, progress)
    in_range = np.isfinite(signals).all(axis=(1, 2))
    if not in_range.any():
        raise InputError("Every trial of the baseline is over range on these channels.")
    return signals[in_range]


Label = tuple[str, Colour]


def _trial_labels(trials: Sequence[Trial]) -> list[Label]:
    """A colour for each state, or for each trial where they are few and of one state."""
    states = list(dict.fromkeys(trial.state for trial in trials))
    if len(states) == 1 and len(trials) <= _MOST_LEGEND_ENTRIES:
        return [(f"Trial {trial.id}", colour) for colour, trial in enumerate(trials)]
    return [(trial.state, states.index(trial.state)) for trial in trials]


def _figure(
    lines: Sequence[tuple[Label, FloatArray]],
    layout: Layout,
    request: Browse,
    channels: Sequence[int],
    progress: Progress,
) -> Figure:
    """`lines` hold a (channel, sample) array for each trial, which is used up."""
    shown = [layout.phases[request.phase].channels[index] for index in channels]
    x, x_label = _time_axis(layout)
    curves: list[tuple[Label, int, FloatArray]] = []
    for label, traces in lines:
        for lane, trace in enumerate(traces):
            progress(len(curves) / (len(lines) * len(channels)), "Drawing signals")
            frequency_hz, y = _transformed(trace, layout, request.view)
            curves.append((label, lane, y))
    if frequency_hz is not None:
        kilo = layout.sample_rate_hz > 2e4
        x, x_label = frequency_hz / (1e3 if kilo else 1), f"Frequency ({'kHz' if kilo else 'Hz'})"

    unit = ", ".join(dict.fromkeys(channel.unit for channel in shown if channel.unit))
    steady_spectrum = request.view == View.SPECTRUM and layout.kind != Kind.GUIDED
    unit = f"{unit or '1'} per √Hz" if steady_spectrum else unit
    quantity = "Signal" if request.view == View.WAVEFORM else str(request.view)
    if request.against in (Against.DIFFERENCE, Against.COMPENSATED):
        quantity = "Difference" if request.view == View.WAVEFORM else f"{quantity} of difference"

    # A spectrum spans decades and is drawn to a logarithmic scale, which has no room for lanes.
    stacked = request.stacked and len(shown) > 1 and request.view != View.SPECTRUM
    step = _lane_step([y for _, _, y in curves]) if stacked else 0.0
    series: list[Series] = []
    named = set()
    for (name, colour), lane, y in curves:
        progress(1)
        if len(shown) > 1 and not stacked and colour != Tone.MUTED:
            name, colour = shown[lane].name, lane
        y -= lane * step
        series.append(Series("" if name in named else name, x, y, colour=colour))
        named.add(name)
    if marks := _over_range_marks(series):
        series.append(marks)

    if len(shown) > 1:
        title = f"{layout.phase_name(request.phase)} to every sensor"
        title = title if layout.kind == Kind.GUIDED else "Every channel"
    elif shown[0].role == Role.DRIVE:
        title = f"Drive of {layout.phase_name(request.phase)}"
    else:
        sensor = layout.phases[request.phase].indices(Role.SENSOR).index(channels[0])
        title = layout.path_name(request.phase, sensor)
    if stacked:
        unit = f"lanes {f'{step:g} {unit}'.strip()} apart"
    return Figure(
        title[:1].upper() + title[1:],
        x_label,
        f"{quantity} ({unit})" if unit else quantity,
        tuple(series),
        log_y=request.view == View.SPECTRUM,
        y_ticks=tuple((-lane * step, each.name) for lane, each in enumerate(shown) if stacked),
    )


def _time_axis(layout: Layout) -> tuple[FloatArray, str]:
    if layout.kind == Kind.FEATURES:
        return np.arange(1.0, layout.sample_count + 1), "Row"
    duration_s = layout.sample_count / layout.sample_rate_hz
    scale, unit = (1e6, "µs") if duration_s < 3e-3 else (1e3, "ms") if duration_s < 1 else (1, "s")
    return layout.time_s * scale, f"Time ({unit})"


def _transformed(
    trace: FloatArray, layout: Layout, view: View
) -> tuple[FloatArray | None, FloatArray]:
    """The frequencies, if the view has them, and the values to draw."""
    if view == View.WAVEFORM:
        trace[np.isinf(trace)] = np.nan
        return None, trace
    trace = without_gaps(trace)
    if view == View.ENVELOPE:
        return None, envelope(trace)
    if len(trace) < 8:
        raise InputError("A spectrum needs at least eight samples.")
    if layout.kind == Kind.GUIDED:
        frequency_hz, y = spectrum(trace, layout.sample_rate_hz)
    else:
        segment = max(min(len(trace), 256), min(len(trace) // 8, 1 << 14))
        frequency_hz, y = averaged_spectrum(trace, layout.sample_rate_hz, segment)
    # The mean was removed, and a logarithmic axis has no place for what rounding left of it.
    return frequency_hz[1:], y[1:]


def _lane_step(curves: Sequence[FloatArray]) -> float:
    """A round distance at which the curves do not overlap."""
    span = max(np.nan_to_num(np.fmax.reduce(y) - np.fmin.reduce(y)) for y in curves)
    return float(f"{1.06 * span:.2g}") or 1.0


def _over_range_marks(series: Sequence[Series]) -> Series | None:
    """A cross at the top of its curve wherever a run of missing samples begins."""
    x, y = [], []
    for each in series:
        missing = np.isnan(each.y)
        if missing.any():
            starts = np.flatnonzero(np.diff(missing, prepend=False) & missing)[:_MOST_MARKS]
            x.append(each.x[starts])
            y.append(np.full(len(starts), np.nan_to_num(np.fmax.reduce(each.y))))
    if not x:
        return None
    return Series("Over range", np.concatenate(x), np.concatenate(y), "points", Tone.BAD, "cross")
