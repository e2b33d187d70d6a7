"""Writing a campaign's trials in the exchange `.npz` format, one trial at a time."""

import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import astuple
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib import format as npy

from shm_gui.model.arrays import FloatArray
from shm_gui.model.contents import Trial
from shm_gui.model.errors import InputError
from shm_gui.model.geometry import Setup
from shm_gui.model.layout import Kind, Role
from shm_gui.model.progress import Progress, no_progress
from shm_gui.storage.campaign import Campaign
from shm_gui.storage.exchange import SAMPLE_KEYS, slots
from shm_gui.storage.files import replacing

_TO_SI = {"g": 9.80665}


def write_exchange(
    campaign: Campaign, trials: Sequence[Trial], path: Path, progress: Progress = no_progress
) -> None:
    """Write whole trials, which must share one layout."""
    layout = trials[0].layout
    _check_alike(trials)
    element = campaign.sample_type(trials)
    slot_count = max(max(slots(phase)) + 1 for phase in layout.phases)
    guided = layout.kind == Kind.GUIDED

    def signals() -> Iterator[FloatArray]:
        for done, trial in enumerate(trials):
            progress(done / len(trials), "Exporting")
            for number, phase in enumerate(trial.layout.phases):
                block = np.zeros((slot_count, layout.sample_count), element)
                to_si = np.array([_TO_SI.get(each.unit, 1) for each in phase.sensors], element)
                block[slots(layout.phases[number])] = (
                    campaign.read([trial], number)[0] * to_si[:, None]
                )
                yield block

    def drives() -> Iterator[FloatArray]:
        for trial in trials:
            progress(1, "Exporting")
            for number in range(len(layout.phases)):
                drive = campaign.read([trial], number, role=Role.DRIVE)[0]
                yield drive[0] if len(drive) else np.full(layout.sample_count, np.nan)

    leading = (len(trials), len(layout.phases)) if guided else (len(trials),)
    streams = [(SAMPLE_KEYS[layout.kind], (*leading, slot_count, layout.sample_count), signals())]
    layouts = {id(trial.layout): trial.layout for trial in trials}.values()
    if guided and any(phase.indices(Role.DRIVE) for each in layouts for phase in each.phases):
        streams.append(("drive", (*leading, layout.sample_count), drives()))
    described = _trial_arrays(trials)
    if guided:
        described |= _wiring_arrays(trials[0], slot_count) | _setup_arrays(
            campaign.contents().setup
        )

    with replacing(path) as draft, zipfile.ZipFile(draft, "w") as archive:
        for key, shape, blocks in streams:
            with archive.open(f"{key}.npy", "w", force_zip64=True) as file:
                header = {"descr": element, "fortran_order": False, "shape": shape}
                npy.write_array_header_1_0(file, header)
                for block in blocks:
                    file.write(np.ascontiguousarray(block, element).data.cast("B"))
        for key, value in described.items():
            if value is not None:
                with archive.open(f"{key}.npy", "w") as file:
                    npy.write_array(file, np.asarray(value), allow_pickle=False)


def _check_alike(trials: Sequence[Trial]) -> None:
    first = trials[0]
    if first.layout.kind == Kind.FEATURES:
        raise InputError("The exchange format holds signals and records, not feature tables.")
    for trial in trials:
        found = trial.layout.differences(first.layout)
        if not found and trial.layout.sample_count != first.layout.sample_count:
            found = [f"{trial.layout.sample_count:,} samples against {first.layout.sample_count:,}"]
        if found:
            raise InputError(
                f"One exchange file holds trials of one shape, but trial {trial.id} "
                f"(“{trial.state}”) differs from trial {first.id}: {found[0]}. "
                "Export those states separately."
            )


def _trial_arrays(trials: Sequence[Trial]) -> dict[str, Any]:
    temperatures = np.array([trial.temperature_c for trial in trials], float)
    excluded = [trial.excluded for trial in trials]
    simulated = [trial.simulated for trial in trials]
    return {
        "state": [trial.state for trial in trials],
        "sample_rate_hz": trials[0].layout.sample_rate_hz,
        "temperature_c": temperatures if np.isfinite(temperatures).any() else None,
        "excluded": excluded if any(excluded) else None,
        "simulated": simulated if any(simulated) else None,
    }


def _wiring_arrays(trial: Trial, slot_count: int) -> dict[str, Any]:
    phases = trial.layout.phases
    actuators = [-1 if phase.actuator is None else phase.actuator for phase in phases]
    wired = all(each.transducer is not None for phase in phases for each in phase.sensors)
    receivers = np.full((len(phases), slot_count), -1)
    for row, phase in zip(receivers, phases, strict=True):
        row[slots(phase)] = [each.transducer for each in phase.sensors] if wired else slots(phase)
    return {
        "start_time_s": trial.layout.start_time_s,
        "actuator": actuators if max(actuators) >= 0 else None,
        # Without wiring, the key is still the only way to mark unused slots.
        "receiver": receivers if wired or (receivers < 0).any() else None,
    }


def _setup_arrays(setup: Setup) -> dict[str, Any]:
    return {
        "transducer_xy_m": setup.transducer_xy_m or None,
        "plate_size_m": setup.plate_size_m,
        "thickness_m": setup.thickness_m,
        "burst_frequency_hz": setup.burst_frequency_hz,
        "burst_cycles": setup.burst_cycles,
        "burst_window": None if setup.burst_window == "hann" else setup.burst_window,
        "material": setup.material and setup.material.name,
        "material_constants": setup.material and astuple(setup.material)[1:],
    }
