"""What the operator asks of a run, and the shots and layout that follow from it."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace

from shm_gui.instruments.profile import Recording
from shm_gui.instruments.wiring import Shot, Wiring
from shm_gui.model.contents import Contents, Key
from shm_gui.model.errors import InputError
from shm_gui.model.geometry import Burst, BurstWindow, Setup, transducer_name
from shm_gui.model.layout import Kind, Layout, pitch_catch
from shm_gui.model.settings import check_settings, setting
from shm_gui.model.wording import unused_name
from shm_gui.storage.campaign import checked_name

_TEST_TRIALS = 10
_SAMPLES_PER_CYCLE = 16
_RECORD_CYCLES = 60
_CROSSING_SPEED_M_S = 4500.0
"""Somewhat below the fastest wave in a metal plate, so that it crosses with time to spare."""


@dataclass(frozen=True)
class BurstDesign:
    frequency_hz: float = setting(
        300e3,
        "Frequency",
        "The burst's carrier. Higher frequencies see smaller damage and fade sooner.",
        unit="kHz",
        scale=1e-3,
        minimum=1e3,
        maximum=2e6,
    )
    cycles: float = setting(
        5.0,
        "Cycles",
        "More cycles narrow the spectrum; fewer keep echoes apart.",
        minimum=1.0,
        maximum=100.0,
    )
    window: BurstWindow = setting(
        "hann",
        "Window",
        "The burst's envelope. Hann rises from zero; Hamming has a narrower main lobe.",
        choices=(("hann", "Hann"), ("hamming", "Hamming")),
    )
    amplitude_vpp: float = setting(
        5.0,
        "Amplitude",
        "Peak to peak at the generator, into a high impedance. The bench profile limits it.",
        unit="Vpp",
        minimum=0.01,
        maximum=20.0,
    )

    def __post_init__(self) -> None:
        check_settings(self)

    @property
    def burst(self) -> Burst:
        return Burst(self.frequency_hz, self.cycles, self.window)


@dataclass(frozen=True)
class RunPlan:
    state: str = "Baseline"
    actuators: tuple[int, ...] = ()
    """The transducers that drive, a phase each; none means all."""
    as_baseline: bool = False
    trials: int = setting(
        50,
        "Trials",
        "How often to repeat the measurement. A baseline needs about 50, another state about 10.",
        minimum=1,
        maximum=100_000,
    )
    averages: int = setting(
        1,
        "Averages",
        "Bursts averaged into each trace. Four times as many halve the noise.",
        minimum=1,
        maximum=4096,
    )
    interval_s: float = setting(
        0.0,
        "Interval",
        "The wait between trials, with the output off. A baseline that is spread over time "
        "learns the room's drift.",
        unit="s",
        maximum=86_400.0,
    )
    temperature_c: float | None = setting(
        None,
        "Temperature",
        "The plate's temperature, which is stored with each trial.",
        unit="°C",
        minimum=-200.0,
        maximum=500.0,
        unset="Not measured",
    )

    def __post_init__(self) -> None:
        check_settings(self)


@dataclass(frozen=True)
class RecordSettings:
    """An automatic time base is that of the campaign's earlier trials, if it has any."""

    duration_s: float | None = setting(
        None,
        "Record length",
        "From the start of the burst. Automatic lets the waves cross the plate.",
        unit="µs",
        scale=1e6,
        minimum=1e-6,
        maximum=1.0,
    )
    sample_rate_hz: float | None = setting(
        None,
        "Sample rate",
        "Of the stored traces. Automatic gives at least 16 samples a cycle.",
        unit="MS/s",
        scale=1e-6,
        minimum=1e3,
        maximum=2.5e8,
    )
    range_v: float | None = setting(
        None,
        "Input range",
        "The largest voltage that a receiver may give. Automatic fits each path on its own.",
        unit="V",
        minimum=1e-3,
        maximum=14.0,
    )

    def __post_init__(self) -> None:
        check_settings(self)


@dataclass(frozen=True)
class Run:
    """All that is needed to record, and to go on after a stop."""

    plan: RunPlan
    design: BurstDesign
    wiring: Wiring
    recording: Recording
    shots: tuple[Shot, ...]
    layout: Layout
    simulated: bool
    after_trial_id: int
    """The campaign's last trial before this run."""

    @property
    def passes(self) -> list[tuple[Shot, ...]]:
        """Each pass goes through all trials, so that cables are not moved for every trial."""
        by_hand = self.wiring.switching == "hand"
        return [(shot,) for shot in self.shots] if by_hand else [self.shots]

    def channels(self, shot: Shot) -> list[int]:
        """Where a shot's traces go in its phase. The phase's first shot also gives the drive."""
        channels = self.layout.phases[shot.phase].channels
        found = [at for at, channel in enumerate(channels) if channel.transducer in shot.receivers]
        return [*found, len(channels) - 1] if self.wiring.drive_input and 0 in found else found


BURST_DESIGN: Key[BurstDesign | None] = Key("capture_burst", None, BurstDesign | None)
RECORD_SETTINGS = Key("capture_record", RecordSettings())
OPEN_RUN: Key[Run | None] = Key("capture_open_run", None, Run | None)


def burst_design(contents: Contents) -> BurstDesign:
    """The design that the campaign used last, with the burst that its set-up states."""
    design = contents.get(BURST_DESIGN) or BurstDesign()
    setup = contents.setup
    if setup.burst_frequency_hz:
        cycles = setup.burst_cycles or design.cycles
        with suppress(InputError):  # Imported trials may have a burst that no bench can send.
            return BurstDesign(
                setup.burst_frequency_hz, cycles, setup.burst_window, design.amplitude_vpp
            )
    return design


def next_plan(contents: Contents, previous: RunPlan) -> RunPlan:
    """A baseline for a campaign without trials; otherwise a new state, in the same phases."""
    reference = _reference_layout(contents)
    if reference is None:
        return previous
    return replace(
        previous,
        state=unused_name("Test", contents.states),
        actuators=tuple(each.actuator for each in reference.phases if each.actuator is not None),
        as_baseline=False,
        trials=_TEST_TRIALS if previous.as_baseline else previous.trials,
    )


def with_burst(setup: Setup, burst: Burst) -> Setup:
    return replace(
        setup,
        burst_frequency_hz=burst.frequency_hz,
        burst_cycles=burst.cycles,
        burst_window=burst.window,
    )


def transducer_count(contents: Contents, wiring: Wiring) -> int:
    return len(contents.setup.transducer_xy_m) or wiring.transducers


def plan_run(
    contents: Contents,
    wiring: Wiring,
    design: BurstDesign,
    settings: RecordSettings,
    plan: RunPlan,
    *,
    simulated: bool,
) -> Run:
    count = transducer_count(contents, wiring)
    actuators = sorted(set(plan.actuators)) or list(range(count))
    if count < 2:
        raise InputError("A plate needs at least two transducers: one to drive, one to listen.")
    if not 0 <= actuators[0] <= actuators[-1] < count:
        raise InputError(f"The phases must be among PZT1 to {transducer_name(count - 1)}.")
    rate_hz, sample_count, start_s = _time_base(contents, design.burst, settings)
    recording = Recording(
        *(design.burst, design.amplitude_vpp, rate_hz, sample_count, start_s),
        *(plan.averages, settings.range_v),
    )
    phases = tuple(
        pitch_catch(
            actuator,
            [index for index in range(count) if index != actuator],
            drive=wiring.drive_input is not None,
        )
        for actuator in actuators
    )
    layout = Layout(Kind.GUIDED, rate_hz, sample_count, phases, start_s)
    last_id = contents.trials[-1].id if contents.trials else 0
    shots = tuple(wiring.shots(count, actuators))
    return Run(plan, design, wiring, recording, shots, layout, simulated, last_id)


def _time_base(
    contents: Contents, burst: Burst, settings: RecordSettings
) -> tuple[float, int, float]:
    """Sample rate, sample count and start time."""
    earlier = _reference_layout(contents) if contents.setup.burst == burst else None
    if earlier:
        rate_hz, start_s = earlier.sample_rate_hz, earlier.start_time_s
        duration_s = earlier.sample_count / rate_hz
    else:
        wanted_hz = _SAMPLES_PER_CYCLE * burst.frequency_hz
        decade = 10.0 ** math.floor(math.log10(wanted_hz))
        rate_hz, start_s = math.ceil(wanted_hz / decade) * decade, 0.0
        crossing_s = math.hypot(*contents.setup.plate_size_m or ()) / _CROSSING_SPEED_M_S
        duration_s = max(_RECORD_CYCLES / burst.frequency_hz, 4 * burst.duration_s, crossing_s)
    rate_hz = settings.sample_rate_hz or rate_hz
    return rate_hz, round((settings.duration_s or duration_s) * rate_hz), start_s


def _reference_layout(contents: Contents) -> Layout | None:
    """That of the active baseline, or else of the latest guided-wave trial."""
    baseline = contents.active_baseline
    trials = (baseline and contents.baseline_trials(baseline)) or contents.usable(Kind.GUIDED)
    return trials[-1].layout if trials and trials[-1].layout.kind == Kind.GUIDED else None


def check_run(contents: Contents, run: Run) -> str:
    """Refuse a run that would spoil the campaign. Return a warning, if one is due."""
    state = contents.states.get(checked_name(run.plan.state))
    stated = contents.setup.burst
    if stated and stated != run.recording.burst and contents.usable(Kind.GUIDED):
        raise InputError(
            f"This campaign's trials used {stated.cycles:g} {stated.window.title()} cycles at "
            f"{stated.frequency_hz / 1e3:g} kHz. Use that burst, or start a new campaign."
        )
    if state and state.simulated != run.simulated:
        raise InputError(
            f"One state cannot mix measured and simulated trials. Choose a name other than "
            f"“{state.name}”."
        )
    if state and (found := run.layout.differences(state.trials[-1].layout)):
        raise InputError(f"This run differs from “{state.name}”: {found[0]}. Choose another state.")
    reference = None if run.plan.as_baseline else _reference_layout(contents)
    if reference and (found := run.layout.differences(reference)):
        return f"These trials cannot be compared with the earlier ones: {found[0]}."
    return ""
