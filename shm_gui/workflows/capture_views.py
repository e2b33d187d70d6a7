"""The burst, the live traces, the wiring and the virtual plate, as figures and tables."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from shm_gui.analysis.traces import spectrum
from shm_gui.instruments.bench import Reading
from shm_gui.instruments.checkup import Check
from shm_gui.instruments.conditioning import Level
from shm_gui.instruments.virtual.rig import Conditions
from shm_gui.instruments.wiring import Wiring
from shm_gui.model.contents import Contents
from shm_gui.model.geometry import Setup, transducer_name
from shm_gui.model.presentation import Column, Figure, Series, Table, Tone
from shm_gui.model.wording import counted
from shm_gui.workflows.capture import run_trials
from shm_gui.workflows.capture_plan import BurstDesign, Run
from shm_gui.workflows.plate_setup import plate_figure

_PREVIEW_SAMPLES_PER_CYCLE = 40
_NOISY_DB = 20.0
_PROBLEMS_SHOWN = 3


def burst_figures(design: BurstDesign) -> tuple[Figure, Figure]:
    """The waveform and its spectrum."""
    burst = design.burst
    rate_hz = _PREVIEW_SAMPLES_PER_CYCLE * burst.frequency_hz
    count = round(burst.duration_s * rate_hz) + 1
    # The silence after the burst draws its spectrum smoothly.
    time_s = np.arange(16 * count) / rate_hz
    volts = design.amplitude_vpp / 2 * burst.waveform(time_s)
    frequency_hz, amplitude = spectrum(volts, rate_hz)
    shown = frequency_hz <= 2.5 * burst.frequency_hz
    waveform = Series("", time_s[:count] * 1e6, volts[:count])
    content = Series("", frequency_hz[shown] / 1e3, amplitude[shown] / amplitude.max())
    return (
        Figure("Burst", "Time (µs)", "Drive (V)", (waveform,)),
        Figure("Spectrum", "Frequency (kHz)", "Relative amplitude", (content,)),
    )


def live_figure(reading: Reading, *, simulated: bool) -> Figure:
    """The receivers one above another, on one scale that holds still as long as the ranges do."""
    shot, time_us = reading.shot, reading.time_s * 1e6
    count = len(shot.receivers)
    range_mv = 1e3 * max(level.range_v for level in reading.levels[:count])
    zeros_mv = -2 * range_mv * np.arange(count)
    series = tuple(
        Series(transducer_name(receiver), time_us, volts * 1e3 + zero_mv, colour=receiver)
        for receiver, volts, zero_mv in zip(shot.receivers, reading.volts, zeros_mv, strict=False)
    )
    marks_mv = (-range_mv / 2, 0.0, range_mv / 2)
    return Figure(
        f"{transducer_name(shot.actuator)} drives{' (simulated)' if simulated else ''}",
        *("Time (µs)", "Stacked signals (mV)", series),
        y_range=(zeros_mv[-1] - range_mv, range_mv),
        y_ticks=tuple((zero + mark, f"{mark:g}") for zero in zeros_mv for mark in marks_mv),
    )


def levels_table(reading: Reading) -> Table:
    judged = [_judge(level) for level in reading.levels]
    rows = tuple(
        (name, level.range_v * 1e3, 100 * level.fill, level.noise_v * 1e3, level.snr_db, word)
        for name, level, (word, _) in zip(reading.names, reading.levels, judged, strict=True)
    )
    columns = (
        Column("Input"),
        Column("Range (±mV)", ".0f", "What the oscilloscope's input can hold."),
        Column("Peak (%)", ".0f", "How much of the range the signal fills."),
        Column("Noise (mV)", ".2g", "The rms voltage before the burst."),
        Column("SNR (dB)", ".0f", "The peak over the noise, in one burst."),
        Column("Signal"),
    )
    return Table("", columns, rows, tuple(tone for _, tone in judged))


def _judge(level: Level) -> tuple[str, Tone]:
    if level.clipped:
        return "Clipped", Tone.BAD
    if level.silent:
        return "None", Tone.BAD
    return ("Noisy", Tone.DOUBT) if level.snr_db < _NOISY_DB else ("Good", Tone.GOOD)


def cables_table(wiring: Wiring) -> Table:
    by_hand = wiring.switching == "hand"
    note = "The run tells you when to plug in each transducer." if by_hand else ""
    return Table("Cables", (Column("From"), Column("To")), tuple(wiring.cables()), note=note)


def run_summary(run: Run) -> str:
    layout = run.layout
    duration_us = 1e6 * layout.sample_count / layout.sample_rate_hz
    return (
        f"{counted(len(run.shots), 'shot')} a trial, "
        f"{duration_us:.4g} µs at {layout.sample_rate_hz / 1e6:.4g} MS/s"
    )


def stopped_summary(contents: Contents, run: Run) -> str:
    trials = run_trials(contents, run)
    whole = sum(trial.whole for trial in trials)
    begun = f", and {len(trials) - whole} begun" if whole < len(trials) else ""
    return f"“{run.plan.state}” stopped with {whole} of {run.plan.trials} trials saved{begun}."


def checks_message(checks: Sequence[Check]) -> tuple[str, Tone]:
    problems = [f"{check.step}: {problem}" for check in checks for problem in check.problems]
    if problems:
        found = f"The test found {counted(len(problems), 'problem')}. Save the traffic log."
        return "\n".join([found, *problems[:_PROBLEMS_SHOWN]]), Tone.BAD
    commands = counted(sum(check.commands for check in checks), "command")
    return f"The test passed: {commands} drew no error, and a burst was read back.", Tone.GOOD


def virtual_plate_figure(setup: Setup, conditions: Conditions) -> Figure:
    figure = plate_figure(setup, "Click to place the damage")
    if not conditions.damage:
        return figure
    x_mm, y_mm = 1e3 * np.array([[conditions.x_m], [conditions.y_m]])
    damage = Series("Damage", x_mm, y_mm, "points", Tone.BAD, "cross", 14)
    return replace(figure, series=(*figure.series, damage))
