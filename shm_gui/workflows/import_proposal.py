"""Proposing an import: the kind of measurement, the drive, and the wiring of each channel."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shm_gui.model.arrays import FloatArray
from shm_gui.model.layout import Kind
from shm_gui.model.progress import Progress, no_progress
from shm_gui.model.wording import counted, listed
from shm_gui.storage.campaign import Campaign
from shm_gui.storage.readers.recording import Trace
from shm_gui.workflows.import_names import Tags, is_trial_name, propose_files, read_tags
from shm_gui.workflows.import_plan import (
    MAPPINGS,
    ChannelChoice,
    FileChoice,
    ImportSettings,
    Mapping,
    Plan,
    Use,
)
from shm_gui.workflows.import_sources import Signal, Survey

_DRIVE_NAME = re.compile(
    r"(?i)(?<![a-z])(drive|excitation|actuator|pitch|generator|awg|tx)(?![a-z])"
)
_SLOWEST_GUIDED_HZ = 50e3
_LONGEST_GUIDED_S = 0.5


def propose(
    survey: Survey,
    campaign: Campaign | None = None,
    remembered: dict[str, Mapping] | None = None,
    progress: Progress = no_progress,
) -> Plan:
    """`remembered` holds mappings from other campaigns; the campaign's own come first."""
    files, tags = propose_files(survey, progress)
    plan = Plan(tuple(files), survey.root, notes=survey.notes)
    remembered = remembered or {}
    if campaign:
        plan = _without_repeats(plan, campaign, progress)
        remembered = remembered | campaign.contents().get(MAPPINGS)
    signals = plan.labels()
    if not signals:
        return plan
    timed = all(signal.interval_s for signal in signals.values())
    if earlier := remembered.get(plan.signature):
        # What the files themselves say of their rate is never overruled by a memory.
        settings = earlier.settings
        if timed:
            settings = replace(settings, sample_rate_hz=None)
        note = "The channels and settings are those of the last import of such files."
        return replace(plan, mapping=replace(earlier, settings=settings), notes=(*plan.notes, note))
    plan = plan.with_settings(
        ImportSettings(
            kind=_guess_kind(plan),
            channels_are_trials=len(signals) > 1 and all(map(is_trial_name, signals)),
        )
    )
    plan = _with_wiring(_without_odd_channels(plan), tags)
    return _with_drive(plan, progress)


def with_new_settings(plan: Plan, settings: ImportSettings) -> Plan:
    """Other settings. A kind that was only guessed is guessed again from the new sample rate."""
    guessed = settings.kind == plan.mapping.settings.kind == _guess_kind(plan)
    plan = plan.with_settings(settings)
    return plan.with_settings(replace(settings, kind=_guess_kind(plan))) if guessed else plan


def _guess_kind(plan: Plan) -> Kind:
    """From the unit, the sample rate and the length of the longest channel."""
    signal = max(plan.labels().values(), key=lambda each: each.sample_count, default=None)
    rate_hz = plan.mapping.settings.sample_rate_hz
    if signal is None or signal.unit in ("g", "m/s²"):
        return Kind.VIBRATION
    interval_s = 1 / rate_hz if rate_hz else signal.interval_s or 0.0
    short = interval_s * signal.sample_count <= _LONGEST_GUIDED_S
    return Kind.GUIDED if short and interval_s * _SLOWEST_GUIDED_HZ <= 1 else Kind.VIBRATION


def _without_repeats(plan: Plan, campaign: Campaign, progress: Progress) -> Plan:
    """Leave out the trials whose every file is in the campaign already."""
    trials: dict[object, list[FileChoice]] = defaultdict(list)
    for file in plan.files:
        progress(0, "Looking for files imported before")
        earlier = file.source.digest and campaign.state_of_source(file.source.digest)
        key = (file.state, file.trial) if file.source.segments else file.source
        trials[key].append(replace(file, imported_as=earlier or ""))
    marked = {
        file.source: replace(file, included=not all(each.imported_as for each in files))
        for files in trials.values()
        for file in files
    }
    return replace(plan, files=tuple(marked[file.source] for file in plan.files))


def _without_odd_channels(plan: Plan) -> Plan:
    """Variables and slow channels that do not share the time base of a file's longest channel."""
    odd = {}
    for file in plan.files:
        main = max(file.source.signals, key=lambda each: each.sample_count, default=None)
        for signal in file.source.signals:
            if main and not _same_clock(signal, main):
                odd[file.label(signal)] = ChannelChoice(Use.IGNORE)
    note = f"Left out {counted(len(odd), 'channel')} of another length or rate: {listed(odd, 4)}."
    return replace(plan.with_channels(odd), notes=(*plan.notes, note)) if odd else plan


def _same_clock(signal: Signal, main: Signal) -> bool:
    ratio = (signal.interval_s or 1.0) / (main.interval_s or 1.0)
    return signal.sample_count == main.sample_count and abs(ratio - 1) < 1e-3


def _with_wiring(plan: Plan, file_tags: Sequence[Tags]) -> Plan:
    """Phases and transducers, from what the files and the names of their channels say."""
    signals = {
        key: each for key, each in plan.labels().items() if plan.channel(key).use != Use.IGNORE
    }
    tags = {
        label: read_tags(label)
        if signal.actuator is None or signal.receiver is None
        else Tags("", None, signal.actuator + 1, signal.receiver + 1)
        for label, signal in signals.items()
    }
    # "Actuator 1" alone is the name of a drive, not of a path.
    paths = {
        label: each for label, each in tags.items() if None not in (each.actuator, each.receiver)
    }
    phases = {
        label: each.phase or (each.actuator if label in paths else None)
        for label, each in tags.items()
    }
    pairs = {
        (each.actuator, each.receiver)
        for label, each in paths.items()
        if signals[label].actuator is None
    }
    recordings = [file for file in plan.files if file.source.segments]
    for file, found in zip(recordings, file_tags, strict=True):
        labels = (file.label(signal) for signal in file.source.signals)
        pairs |= {
            (found.actuator, tags[each].receiver)
            for each in labels
            if each in tags and each not in paths
        }
    # In "A1_S1" the sensors have numbers of their own, which are not the actuators'.
    numbers = {number for pair in pairs for number in pair}
    one_numbering = 0 not in numbers and not any(a == b for a, b in pairs if a is not None)
    driven = one_numbering and all(actuator is not None for actuator, _ in pairs)
    channels, drives = {}, set()
    for label, found in tags.items():
        use = Use.SENSOR
        if signals[label].actuator is not None and found.actuator == found.receiver:
            use = Use.IGNORE if found.actuator in drives else Use.DRIVE
            drives.add(found.actuator)
        named = driven or (one_numbering and "pzt" in label.lower())
        channels[label] = ChannelChoice(use, phases[label], found.receiver if named else None)
    settings = replace(plan.mapping.settings, phase_is_actuator=driven)
    return plan.with_channels(channels).with_settings(settings)


def _with_drive(plan: Plan, progress: Progress) -> Plan:
    sensors = [label for label in plan.labels() if plan.channel(label).use == Use.SENSOR]
    settings = plan.mapping.settings
    if settings.kind != Kind.GUIDED or settings.channels_are_trials or len(sensors) < 2:
        return plan
    if any(channel.use == Use.DRIVE or channel.phase for channel in plan.mapping.channels.values()):
        return plan
    named = [each for each in sensors if _DRIVE_NAME.search(each) and not read_tags(each).receiver]
    phases = _first_trial(plan, sensors, progress)
    drives = {
        phase: named[0] if len(named) == 1 else _burst_among(traces)
        for phase, traces in phases.items()
    }
    phase, label = min(drives.items())
    if label and all(each == label for each in drives.values()):
        plan = plan.with_channels({label: ChannelChoice(Use.DRIVE)})
        note = f"{label} is taken as the drive."
    elif label and all(each and _last_number(each) == at for at, each in drives.items()):
        wiring = {each: ChannelChoice(transducer=_last_number(each)) for each in sensors}
        plan = plan.with_channels(wiring).with_settings(replace(settings, phase_is_actuator=True))
        note = "Channel n is taken as the drive of phase n."
    else:
        return plan
    if label in phases[phase]:
        note += _time_zero_note(phases[phase][label])
    return replace(plan, notes=(*plan.notes, note))


def _first_trial(plan: Plan, labels: list[str], progress: Progress) -> dict[int, dict[str, Trace]]:
    """Its traces of these labels, by phase."""
    files = [file for file in plan.files if file.source.segments]
    phases: dict[int, dict[str, Trace]] = {}
    for file in files:
        if (file.state, file.trial) == (files[0].state, files[0].trial):
            traces = file.source.recording(progress).segments[0]
            found = zip(map(file.label, file.source.signals), traces, strict=True)
            phases.setdefault(file.phase, {}).update(pair for pair in found if pair[0] in labels)
    return phases


def _last_number(label: str) -> int | None:
    match = re.search(r"[0-9]{1,3}$", label)
    return int(match[0]) or None if match else None


def _swing(trace: Trace) -> FloatArray:
    values = np.nan_to_num(trace.values, posinf=0, neginf=0)
    swing: FloatArray = np.abs(values - np.median(values))
    return swing


def _loud_span(swing: FloatArray) -> tuple[int, int]:
    loud = swing >= 0.15 * swing.max()
    return int(loud.argmax()), len(loud) - int(loud[::-1].argmax())


def _burst_among(traces: dict[str, Trace]) -> str | None:
    """The channel that is a lone burst, no later than the others' peaks and far above them."""
    swings = {label: _swing(trace) for label, trace in traces.items()}
    if len(swings) < 2:
        return None
    label = max(swings, key=lambda each: swings[each].max())
    swing = swings.pop(label)
    start, stop = _loud_span(swing)
    leads = all(3 * each.max() < swing.max() and each.argmax() >= start for each in swings.values())
    return label if leads and stop - start <= len(swing) / 4 else None


def _time_zero_note(drive: Trace) -> str:
    """Times of flight count from zero, so a burst elsewhere would move the damage."""
    start_s, stop_s = (
        drive.start_time_s + sample * (drive.interval_s or 0)
        for sample in _loud_span(_swing(drive))
    )
    if abs(start_s) <= (stop_s - start_s) / 3:
        return ""
    return (
        f" In the files its burst begins near {start_s * 1e6:.0f} µs; to locate a damage, set the "
        "time of the first sample so that it begins at zero."
    )
