"""Moving trials between a campaign and an exchange file."""

import hashlib
from collections.abc import Sequence
from dataclasses import fields, replace
from pathlib import Path

import numpy as np

from shm_gui.model.contents import SETUP
from shm_gui.model.errors import InputError
from shm_gui.model.geometry import Setup
from shm_gui.model.progress import Progress, no_progress, part
from shm_gui.storage.campaign import Campaign, Shot
from shm_gui.storage.exchange import open_exchange

# A smaller difference is taken to be the user's own correction of the same experiment.
_SAME_SETUP = 0.05
_SETUP_WORDS = {
    "plate_size_m": "plate size",
    "thickness_m": "thickness",
    "transducer_xy_m": "transducer positions",
    "burst_frequency_hz": "burst frequency",
    "burst_cycles": "burst length",
}


def file_digest(path: Path, progress: Progress = no_progress) -> str:
    digest = hashlib.sha256()
    try:
        size = path.stat().st_size
        with path.open("rb") as file:
            while block := file.read(1 << 22):
                digest.update(block)
                progress(min(1, file.tell() / max(1, size)))
    except OSError as error:
        raise InputError(f"{path}: cannot be read: {error.strerror}.") from error
    return digest.hexdigest()


def import_exchange(
    campaign: Campaign,
    path: Path,
    state: str | None = None,
    progress: Progress = no_progress,
    digest: str | None = None,
) -> list[int]:
    """Add all the file's trials, or none. `state` replaces the file's own state names."""
    trial_ids = []
    with open_exchange(path) as exchange, campaign.transaction():
        adopt_setup(campaign, exchange.setup, path)
        for done, trial in enumerate(exchange.trials):
            shots = [
                Shot(phase, samples, path.name, None, trial.temperature_c, source_digest=digest)
                for phase, samples in enumerate(trial.phases)
            ]
            step = part(progress, done / exchange.trial_count, (done + 1) / exchange.trial_count)
            trial_ids.append(
                campaign.add_trial(
                    state or trial.state,
                    exchange.layout,
                    shots,
                    simulated=trial.simulated,
                    progress=step,
                )
            )
            if trial.excluded:
                campaign.exclude(trial_ids[-1:])
    return trial_ids


def adopt_setup(campaign: Campaign, setup: Setup, source: Path | str) -> None:
    """Fill in what the campaign does not know yet, and refuse another experiment's set-up."""
    current, blank = campaign.contents().setup, Setup()
    for name, words in _SETUP_WORDS.items():
        ours, theirs = getattr(current, name), getattr(setup, name)
        if ours and theirs and not _alike(np.asarray(ours), np.asarray(theirs)):
            raise InputError(
                f"{source}: differs from this campaign in its {words}. A campaign holds one "
                "set-up, so import it into a new one."
            )
    learnt = {
        each.name: getattr(setup, each.name)
        for each in fields(Setup)
        if getattr(current, each.name) == getattr(blank, each.name)
    }
    if (merged := replace(current, **learnt)) != current:
        campaign.put(SETUP, merged)


def _alike(ours: np.ndarray, theirs: np.ndarray) -> bool:
    tolerance = _SAME_SETUP * np.abs(ours).max()
    return ours.shape == theirs.shape and bool(np.abs(ours - theirs).max() <= tolerance)


def export_exchange(
    campaign: Campaign, path: Path, states: Sequence[str] = (), progress: Progress = no_progress
) -> int:
    """Write the whole trials of these states, or of all, and return their number."""
    from shm_gui.storage.exchange_export import write_exchange

    contents = campaign.contents()
    chosen = {contents.state(name).name for name in states} or set(contents.states)
    trials = [trial for trial in contents.trials if trial.whole and trial.state in chosen]
    if not trials:
        raise InputError("There are no whole trials to export.")
    if path.suffix.lower() != ".npz":
        raise InputError(f"{path}: the name of an exchange file ends in .npz.")
    write_exchange(campaign, trials, path, progress)
    return len(trials)
