"""How well each trial was recorded, judged from its own samples and those of its state."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from shm_gui.analysis.traces import noise_level, without_gaps
from shm_gui.analysis.verdict.readings import check_readings, fingerprints
from shm_gui.model.arrays import BoolArray, FloatArray
from shm_gui.model.contents import Contents, Trial
from shm_gui.model.layout import Kind, Layout, Role
from shm_gui.model.presentation import Answer, Column, Table, Tone
from shm_gui.model.progress import Progress, no_progress
from shm_gui.model.wording import counted, listed
from shm_gui.storage.campaign import Campaign

NOISY_RATIO = 3.0
"""A trace is noisy at this many times the median noise of its channel in its state."""
_NEGLIGIBLE_NOISE = 3e-3
"""Of a trace's rms. Filtered data has a floor so low that multiples of it mean nothing."""
_SAMPLES_PER_READ = 1 << 20


@dataclass(frozen=True, eq=False)
class Measured:
    """One trial. Each array has a value for every sensor of every phase, in order."""

    layout: Layout
    over_range: BoolArray
    constant: BoolArray
    clipped: BoolArray
    rms: FloatArray
    noise_rms: FloatArray
    fingerprint: tuple[int, ...]


@dataclass(frozen=True)
class TrialQuality:
    trial: Trial
    findings: tuple[str, ...]
    snr_db: float | None = None
    """The median over its channels."""
    faulty_channel: tuple[int, int] | None = None
    """The phase and channel of the first finding."""

    @property
    def summary(self) -> str:
        return "; ".join(("Excluded", *self.findings) if self.trial.excluded else self.findings)


@dataclass(frozen=True, eq=False)
class Quality:
    measured: Mapping[int, Measured] = field(default_factory=dict)
    trials: tuple[TrialQuality, ...] = ()
    """Every waveform trial, in order of acquisition."""

    @property
    def flagged(self) -> list[int]:
        """The trials that have a finding and are still in use."""
        return [each.trial.id for each in self.trials if each.findings and each.trial.usable]


def check_quality(
    campaign: Campaign,
    contents: Contents,
    earlier: Quality | None = None,
    progress: Progress = no_progress,
) -> Quality:
    """Samples never change, so only trials that the `earlier` check did not see are read."""
    measured = _measure_trials(campaign, contents, earlier.measured if earlier else {}, progress)
    return Quality(measured, _judge_trials(contents, measured, progress))


def _measure_trials(
    campaign: Campaign,
    contents: Contents,
    known: Mapping[int, Measured],
    progress: Progress,
) -> dict[int, Measured]:
    measured: dict[int, Measured] = {}
    waiting: dict[Layout, list[Trial]] = {}
    for trial in contents.trials:
        if trial.id in known and known[trial.id].layout == trial.layout:
            measured[trial.id] = known[trial.id]
        elif trial.whole and trial.layout.kind != Kind.FEATURES:
            waiting.setdefault(trial.layout, []).append(trial)

    def report(fraction: float, step: str = "", /) -> None:
        progress(len(measured) / len(contents.trials), "Checking trials")

    for layout, trials in waiting.items():
        widest = max(len(phase.sensors) for phase in layout.phases)
        step = max(1, _SAMPLES_PER_READ // (widest * layout.sample_count))
        for first in range(0, len(trials), step):
            measured.update(_measure(campaign, trials[first : first + step], report))
    return measured


def _measure(
    campaign: Campaign, trials: Sequence[Trial], progress: Progress
) -> Iterator[tuple[int, Measured]]:
    layout = trials[0].layout
    by_sensor, prints = [], []
    for phase in range(len(layout.phases)):
        signals = campaign.read(trials, phase, progress=progress)
        prints.append(fingerprints(signals))
        for traces in signals.swapaxes(0, 1):
            progress(0)
            readings, finite = check_readings(traces), without_gaps(traces)
            faults = readings.over_range, readings.constant, readings.clipped
            by_sensor.append((*faults, finite.std(axis=-1, dtype=float), noise_level(finite)))
    over_range, constant, clipped, rms, noise = (
        np.stack(each, axis=1) for each in zip(*by_sensor, strict=True)
    )
    for row, (trial, *fingerprint) in enumerate(zip(trials, *prints, strict=True)):
        values = over_range[row], constant[row], clipped[row], rms[row], noise[row]
        yield trial.id, Measured(layout, *values, tuple(fingerprint))


def _judge_trials(
    contents: Contents, measured: Mapping[int, Measured], progress: Progress
) -> tuple[TrialQuality, ...]:
    alike: dict[tuple[str, int], list[FloatArray]] = {}
    for trial in contents.trials:
        if each := measured.get(trial.id):
            alike.setdefault((trial.state, len(each.rms)), []).append(each.noise_rms)
    usual_noise = {group: np.median(levels, axis=0) for group, levels in alike.items()}

    originals: dict[tuple[int, ...], int] = {}
    judged = []
    for trial in contents.trials:
        progress(1)
        if each := measured.get(trial.id):
            original = originals.get(each.fingerprint, trial.id)
            if trial.usable:
                originals[each.fingerprint] = original
            judged.append(_judge(trial, each, usual_noise[trial.state, len(each.rms)], original))
        elif not trial.whole:
            judged.append(TrialQuality(trial, ("Unfinished",)))
    return tuple(judged)


def _judge(trial: Trial, each: Measured, usual_noise: FloatArray, original: int) -> TrialQuality:
    # Over-range and clipped samples spread over the spectrum too, and are the better explanation.
    sound = ~(each.over_range | each.constant | each.clipped)
    limit = np.maximum(NOISY_RATIO * usual_noise, _NEGLIGIBLE_NOISE * each.rms)
    faults = {
        "Over range": each.over_range,
        "Constant": each.constant,
        "Clipped": each.clipped,
        "Noisy": sound & (each.noise_rms > limit),
    }
    findings, first = [], None
    for fault, found in faults.items():
        if found.any():
            every = [
                (number, sensor)
                for number, phase in enumerate(trial.layout.phases)
                for sensor in range(len(phase.sensors))
            ]
            traces = [every[index] for index in np.flatnonzero(found)]
            findings.append(f"{fault}: {listed((trial.layout.path_name(*t) for t in traces), 3)}")
            phase, sensor = traces[0]
            first = first or (phase, trial.layout.phases[phase].indices(Role.SENSOR)[sensor])
    if original != trial.id:
        findings.append(f"Copy of trial {original}")
    rated = sound & (each.noise_rms > 0)
    ratios = each.rms[rated] / each.noise_rms[rated]
    snr_db = float(20 * np.log10(np.median(ratios))) if ratios.size else None
    return TrialQuality(trial, tuple(findings), snr_db, first)


def quality_answer(quality: Quality) -> Answer:
    judged = quality.trials
    used = sum(each.trial.usable for each in judged)
    left_out = f" Left out: {counted(len(judged) - used, 'trial')}." if used < len(judged) else ""
    if flagged := quality.flagged:
        return Answer(
            f"{len(flagged):,} of {counted(used, 'trial')} to look at",
            f"Click one to see its signals, and exclude it if it is spoilt.{left_out}",
            Tone.DOUBT,
        )
    return Answer(
        f"{counted(used, 'trial')} recorded well",
        f"None is over range, clipped, constant, noisy or a copy.{left_out}",
        Tone.GOOD,
    )


def quality_table(quality: Quality) -> Table:
    columns = (
        Column("Trial"),
        Column("State"),
        Column("SNR (dB)", ".0f", "Each trace's rms over its noise floor; the median of these."),
        Column("Findings"),
    )
    rows, tones = [], []
    for each in quality.trials:
        trial = each.trial
        rows.append((trial.id, trial.state, each.snr_db, each.summary))
        tone = Tone.DOUBT if each.findings else Tone.PLAIN
        tones.append(tone if trial.usable else Tone.MUTED)
    return Table("Trial quality", columns, tuple(rows), tuple(tones))
