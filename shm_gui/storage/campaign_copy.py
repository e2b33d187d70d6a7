"""A verified, self-contained copy of a campaign."""

import zlib
from contextlib import closing
from pathlib import Path

from shm_gui.model.errors import InputError
from shm_gui.model.progress import Progress, no_progress
from shm_gui.storage.campaign import Campaign
from shm_gui.storage.campaign_database import Database
from shm_gui.storage.files import replacing

_PAGES_PER_STEP = 512


def save_copy(campaign: Campaign, path: Path, progress: Progress = no_progress) -> None:
    """Copy the campaign without its deleted trials, then check every checksum in the copy."""
    if campaign.path and campaign.path.resolve() == path.resolve() and path.exists():
        raise InputError(f"{path}: this is the open campaign. Choose another name for the copy.")

    def copied(_status: int, remaining: int, total: int) -> None:
        progress(0.6 * (1 - remaining / total), "Copying")

    with (
        replacing(path) as draft,
        closing(Database(draft, str(path))) as copy,
        copy.reading() as target,
    ):
        with campaign.database.reading() as source:
            source.backup(target, pages=_PAGES_PER_STEP, progress=copied)
        copy.prepare()
        if target.execute("DELETE FROM trial WHERE deleted").rowcount:
            target.execute("VACUUM")
        progress(0.7, "Checking the copy")
        (finding,) = target.execute("PRAGMA quick_check(1)").fetchone()
        if finding != "ok":
            raise campaign.database.corrupt(" ".join(finding.split()))
        (total,) = target.execute("SELECT count(*) + 1 FROM waveform").fetchone()
        blocks = target.execute(
            "SELECT 'trial ' || trial_id, checksum, samples"
            " FROM waveform JOIN shot ON shot.id = shot_id"
            " UNION ALL SELECT 'the result ' || subject, checksum, payload FROM result"
        )
        for done, (owner, checksum, data) in enumerate(blocks):
            progress(0.7 + 0.3 * min(1, done / total), "Checking the copy")
            if zlib.crc32(data) != checksum:
                raise campaign.database.corrupt(f"{owner} fails its checksum")
        # A journal left by an earlier file of this name would be played into the copy.
        path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
