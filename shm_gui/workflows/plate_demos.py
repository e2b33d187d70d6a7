"""The two guided-wave demos: simulated versions of the published experiments."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from shm_gui.analysis.materials import material_presets
from shm_gui.model.contents import ACTIVE_BASELINE, DETAILS, KNOWN_STATES, SETUP, Details, Known
from shm_gui.model.geometry import Material, Setup
from shm_gui.model.layout import Kind, Layout, pitch_catch
from shm_gui.model.progress import Progress, no_progress, part
from shm_gui.simulation.plate import ROOM_TEMPERATURE_C, Damage, TimeBase, plate_response
from shm_gui.simulation.plate_trials import Repeatability, repeat_trials
from shm_gui.storage.campaign import Campaign
from shm_gui.storage.campaign_samples import Shot

_DRIVE_V = 10.0

# x, y and footprint in mm. The last three are meant to be hard to detect.
_MASSES_MM = (
    (115, 135, 10),
    (85, 150, 9),
    (165, 100, 8),
    (130, 60, 7),
    (190, 140, 5),
    (100, 95, 3.5),
    (115, 190, 2.2),
    (70, 115, 1.6),
    (160, 165, 1.3),
)


@dataclass(frozen=True)
class _State:
    name: str
    trial_count: int
    repeatability: Repeatability
    damages: tuple[Damage, ...] = ()


def write_plate_demo(campaign: Campaign, progress: Progress = no_progress) -> None:
    """Detection: nine masses, one after another, on a small plate with four transducers."""
    setup = Setup(
        plate_size_m=(0.25, 0.25),
        thickness_m=2e-3,
        material=material_presets()["Aluminium"],
        transducer_xy_m=((0.05, 0.05), (0.2, 0.05), (0.2, 0.2), (0.05, 0.2)),
        burst_frequency_hz=112e3,
        burst_cycles=3.0,
        burst_window="hamming",
    )
    bench = Repeatability(35, gain_jitter=3e-3, trigger_jitter_s=10e-9, stretch_jitter=4e-5)
    states = [_State("Baseline", 50, bench), _State("Healthy", 50, bench)]
    states += [
        _State(f"Mass {number}", 50, bench, (Damage(x / 1e3, y / 1e3, size / 1e3, "mass"),))
        for number, (x, y, size) in enumerate(_MASSES_MM, 1)
    ]
    places = "; ".join(
        f"mass {number}, {size} mm across, at ({x}, {y}) mm"
        for number, (x, y, size) in enumerate(_MASSES_MM, 1)
    )
    details = Details(
        "Simulated aluminium plate, 250 × 250 × 2 mm",
        notes=f"Each state has one added mass, smaller than the one before: {places}.",
    )
    _write(campaign, setup, details, TimeBase(2.5e6, 1000), states, progress)


def write_hole_demo(campaign: Campaign, progress: Progress = no_progress) -> None:
    """Location: one hole in a large plate with eight transducers, at three levels of noise."""
    ring = ((1, 1), (3, 1), (5, 1), (5, 3), (5, 5), (3, 5), (1, 5), (1, 3))
    setup = Setup(
        plate_size_m=(0.6, 0.6),
        thickness_m=1.5e-3,
        material=Material("Aluminium alloy", 71e9, 0.35, 2711.0),
        transducer_xy_m=tuple((x / 10, y / 10) for x, y in ring),
        burst_frequency_hz=300e3,
        burst_cycles=5.0,
    )
    hole = (Damage(0.2, 0.2, 0.016),)
    states = [_State(name, 30, Repeatability(30)) for name in ("Baseline", "Healthy")]
    states += [_State(f"Hole at {db} dB", 30, Repeatability(db), hole) for db in (40, 30, 20)]
    details = Details(
        "Simulated aluminium plate, 600 × 600 × 1.5 mm",
        notes="The hole is 16 mm across, at (200, 200) mm. Its three states differ only in their "
        "ratio of signal to noise; that of the intact plate is 30 dB.",
    )
    _write(campaign, setup, details, TimeBase(5e6, 1000), states, progress)


def _write(
    campaign: Campaign,
    setup: Setup,
    details: Details,
    time_base: TimeBase,
    states: Sequence[_State],
    progress: Progress,
) -> None:
    """Record every state with each transducer driving in turn. The first is the baseline."""
    transducers = range(len(setup.transducer_xy_m))
    receivers = [[each for each in transducers if each != actuator] for actuator in transducers]
    phases = tuple(pitch_catch(actuator, receivers[actuator]) for actuator in transducers)
    layout = Layout(Kind.GUIDED, time_base.sample_rate_hz, time_base.sample_count, phases)
    random = np.random.default_rng(0)

    def record(state: _State, progress: Progress) -> list[int]:
        by_phase = []
        for actuator in transducers:
            progress(0.6 * actuator / len(transducers), f"Simulating {state.name}")
            clean_v = _DRIVE_V * plate_response(
                setup, actuator, receivers[actuator], time_base, damages=state.damages
            )
            by_phase.append(
                repeat_trials(clean_v, time_base, state.trial_count, state.repeatability, random)
            )
        trial_ids = []
        for number, trial in enumerate(zip(*by_phase, strict=True)):
            progress(0.6 + 0.4 * number / state.trial_count, f"Saving {state.name}")
            shots = [
                Shot(phase, samples, "Plate simulator", temperature_c=ROOM_TEMPERATURE_C)
                for phase, samples in enumerate(trial)
            ]
            trial_ids.append(campaign.add_trial(state.name, layout, shots, simulated=True))
        return trial_ids

    with campaign.transaction():
        recorded = [
            record(state, part(progress, number / len(states), (number + 1) / len(states)))
            for number, state in enumerate(states)
        ]
        campaign.put(SETUP, setup)
        campaign.put(DETAILS, details)
        campaign.put(
            KNOWN_STATES,
            {state.name: Known.DAMAGED if state.damages else Known.HEALTHY for state in states[1:]},
        )
        campaign.put(ACTIVE_BASELINE, campaign.add_baseline(states[0].name, recorded[0]))
