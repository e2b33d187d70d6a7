"""The waveform browser: chosen traces of chosen trials, as one figure."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

import numpy as np

from shm_gui.analysis.compensation import fit_reference, subtract_baseline
from shm_gui.analysis.traces import without_gaps
from shm_gui.model.arrays import FloatArray
from shm_gui.model.contents import Contents, Trial, by_state
from shm_gui.model.errors import InputError
from shm_gui.model.layout import Kind, Layout, Role
from shm_gui.model.presentation import Figure, Tone
from shm_gui.model.progress import Progress, no_progress, part
from shm_gui.model.wording import counted
from shm_gui.storage.campaign import Campaign
from shm_gui.workflows.baselines import active_baseline
from shm_gui.workflows.signals_figure import Bundle, View, signal_figure

MOST_LINES = 40
MOST_TRIALS = 12
MOST_SAMPLES = 50_000_000
"""Fewer trials are drawn where more would pass one of these; one trial is always drawn."""
_MOST_LEGEND_ENTRIES = 8
_MOST_BASELINE_SAMPLES = 10_000_000


class Against(StrEnum):
    NOTHING = "As recorded"
    OVERLAY = "With baseline"
    DIFFERENCE = "Minus baseline"
    COMPENSATED = "Minus baseline, compensated"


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
    trials = _representatives(alike, min(room, MOST_TRIALS))
    signals = _read(campaign, trials, request.phase, channels, part(progress, 0, 0.3))

    notes = [_describe(trials, len(alike))]
    if others := len(request.trials) - len(alike):
        notes.append(f"Not shown: {counted(others, 'trial')} of another rate, length or wiring.")
    if any(trial.layout.sample_count > signals.shape[-1] for trial in trials):
        notes.append("All are cut to the length of the shortest.")
        layout = replace(layout, sample_count=signals.shape[-1])
    if not np.isfinite(signals).all():
        taken = "marked" if request.view == View.WAVEFORM else "taken as the trace's mean"
        notes.append(f"Over-range samples are {taken}.")

    bundles = _bundles(trials, signals)
    if request.against != Against.NOTHING:
        healthy = _baseline_signals(campaign, contents, request, channels, part(progress, 0.3, 0.5))
        notes.append(f"The baseline is the mean of {counted(len(healthy), 'trial')}.")
        if request.against == Against.OVERLAY:
            bundles.insert(0, Bundle("Baseline", Tone.PLAIN, healthy.mean(axis=0)))
        elif request.against == Against.DIFFERENCE:
            signals -= healthy.mean(axis=0)
        else:
            reference = fit_reference(healthy, layout.sample_rate_hz, layout.start_time_s)
            residual, _ = subtract_baseline(reference, without_gaps(signals))
            np.copyto(signals, residual, where=np.isfinite(signals))
            notes.append("Gain, trigger delay and temperature are taken out.")
    simulated = " (simulated)" if any(trial.simulated for trial in trials) else ""
    figure = signal_figure(
        _title(layout, request) + simulated,
        layout,
        [phase.channels[index] for index in channels],
        bundles,
        request.view,
        stacked=request.stacked,
        difference=request.against in (Against.DIFFERENCE, Against.COMPENSATED),
        progress=part(progress, 0.5, 1),
    )
    return Browsed(figure, " ".join(notes))


def _title(layout: Layout, request: Browse) -> str:
    sensors = layout.phases[request.phase].indices(Role.SENSOR)
    if request.channel is None and len(sensors) > 1:
        if layout.kind != Kind.GUIDED:
            return "Every channel"
        return f"Every sensor of {layout.phase_name(request.phase)}"
    if request.channel is None or request.channel in sensors:
        return layout.path_name(request.phase, sensors.index(request.channel or sensors[0]))
    return f"Drive of {layout.phase_name(request.phase)}"


def _drawn_alike(layout: Layout, first: Layout) -> bool:
    """Trials that may be compared need not have recorded the drive alike, but must to be drawn."""

    def roles(of: Layout) -> list[list[Role]]:
        return [[channel.role for channel in phase.channels] for phase in of.phases]

    return layout is first or (roles(layout) == roles(first) and not layout.differences(first))


def _phase_size(layout: Layout, phase: int) -> int:
    return len(layout.phases[phase].channels) * layout.sample_count


def _representatives(trials: Sequence[Trial], most: int) -> list[Trial]:
    """Each state gets an equal share, so that a small one is not passed over."""
    states = list(by_state(trials).values())
    if len(trials) <= most or len(states) > most:
        return _spread(trials, most)
    return [trial for state in states for trial in _spread(state, most // len(states))]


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
    shared = range(min(trial.layout.sample_count for trial in trials))
    signals = campaign.read(trials, phase, role=None, span=shared, progress=progress)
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


def _baseline_signals(
    campaign: Campaign,
    contents: Contents,
    request: Browse,
    channels: Sequence[int],
    progress: Progress,
) -> FloatArray:
    """(trial, channel, sample) of the baseline's trials that have these channels in range."""
    layout = request.trials[0].layout
    members = contents.baseline_trials(active_baseline(contents))
    if members and (differences := layout.differences(members[0].layout)):
        raise InputError(f"These trials do not match the baseline: {'; '.join(differences)}.")
    alike = [trial for trial in members if _drawn_alike(trial.layout, layout)]
    if not alike:
        raise InputError("The baseline has no usable trial with the same channels as these.")
    trials = _spread(alike, _MOST_BASELINE_SAMPLES // _phase_size(layout, request.phase))
    signals = _read(campaign, trials, request.phase, channels, progress)
    in_range = np.isfinite(signals).all(axis=(1, 2))
    if not in_range.any():
        raise InputError("Every trial of the baseline is over range on these channels.")
    return signals[in_range]


def _bundles(trials: Sequence[Trial], signals: FloatArray) -> list[Bundle]:
    """A colour for each state, or for each trial where they are few and of one state."""
    states = list(dict.fromkeys(trial.state for trial in trials))
    if len(states) == 1 and len(trials) <= _MOST_LEGEND_ENTRIES:
        return [Bundle(f"Trial {trial.id}", at, signals[at]) for at, trial in enumerate(trials)]
    return [
        Bundle(trial.state, states.index(trial.state), signals[at])
        for at, trial in enumerate(trials)
    ]
