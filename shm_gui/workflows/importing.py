"""Importing files into a campaign, whole or not at all."""

from collections.abc import Sequence
from pathlib import Path

from shm_gui.model.errors import InputError
from shm_gui.model.progress import Progress, no_progress, part
from shm_gui.storage.campaign import Campaign
from shm_gui.workflows.exchange import file_digest, import_exchange


def import_files(
    campaign: Campaign,
    paths: Sequence[Path],
    state: str | None = None,
    progress: Progress = no_progress,
) -> list[int]:
    """Import with the proposed mapping, and return the ids of the new trials."""
    trial_ids = []
    with campaign.transaction():
        for done, path in enumerate(paths):
            step = part(progress, done / len(paths), (done + 1) / len(paths))
            digest = file_digest(path, part(step, 0, 0.2))
            if (earlier := campaign.state_of_source(digest)) is not None:
                raise InputError(f"{path}: was imported before, as “{earlier}”.")
            trial_ids += import_exchange(campaign, path, state, part(step, 0.2, 1), digest)
    return trial_ids
