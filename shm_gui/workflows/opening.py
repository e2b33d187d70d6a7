"""Opening data for a command."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from shm_gui.model.errors import InputError
from shm_gui.model.progress import Progress, no_progress
from shm_gui.storage.campaign import SUFFIX, Campaign


def is_campaign(path: Path) -> bool:
    return path.suffix.lower() == SUFFIX


@contextmanager
def open_data(path: Path, progress: Progress = no_progress) -> Iterator[Campaign]:
    """A campaign, an exchange file or a feature table, as a campaign; the file is not changed.

    An error in the block is made to name the file.
    """
    in_place = is_campaign(path)
    with Campaign.open(path, read_only=True) if in_place else Campaign.temporary(str(path)) as data:
        try:
            if path.suffix.lower() == ".npz":
                from shm_gui.workflows.exchange import import_exchange

                import_exchange(data, path, progress=progress)
            elif not in_place:
                from shm_gui.workflows.import_features import load_file

                load_file(data, path, progress)
            yield data
        except InputError as error:
            if path.name in str(error):
                raise
            raise InputError(f"{path}: {error}") from error


@contextmanager
def open_or_create(path: Path) -> Iterator[Campaign]:
    """A campaign to add to. One that was created here and stayed empty through an error goes."""
    if not is_campaign(path):
        raise InputError(f"{path}: the name of a campaign ends in {SUFFIX}.")
    created = not path.exists()
    with Campaign.open(path, create=True) as campaign:
        try:
            yield campaign
        except BaseException:
            if created and not campaign.contents().trials:
                campaign.close()
                path.unlink()
            raise
