"""Feature tables into a campaign. They need no plan, so a command can load them quickly."""

from collections import defaultdict
from pathlib import Path

from shm_gui.model.layout import Channel, Kind, Layout, Phase
from shm_gui.model.progress import Progress, no_progress, part
from shm_gui.storage.campaign import Campaign, Shot
from shm_gui.storage.readers import read_file
from shm_gui.storage.readers.recording import FeatureTable


def load_file(campaign: Campaign, path: Path, progress: Progress = no_progress) -> None:
    """Fill a temporary campaign from one file, which is most likely a feature table."""
    content = read_file(path, part(progress, 0, 0.5))
    if isinstance(content, FeatureTable):
        add_features(campaign, content, path, progress=part(progress, 0.5, 1))
    else:
        from shm_gui.workflows.importing import import_files

        import_files(campaign, [path], progress=part(progress, 0.5, 1))


def add_features(
    campaign: Campaign,
    table: FeatureTable,
    path: Path,
    state: str | None = None,
    progress: Progress = no_progress,
    digest: str | None = None,
) -> list[int]:
    """A trial for each state's rows. `state` replaces the table's own state names."""
    rows: dict[str, list[int]] = defaultdict(list)
    for row, own_state in enumerate(table.states):
        rows[state or own_state].append(row)
    phase = Phase(tuple(Channel(name, "") for name in table.names))
    trial_ids: list[int] = []
    for name, chosen in rows.items():
        progress(len(trial_ids) / len(rows))
        shot = Shot(0, table.values[:, chosen], path.name, source_digest=digest)
        layout = Layout(Kind.FEATURES, 1.0, len(chosen), (phase,))
        trial_ids.append(campaign.add_trial(name, layout, [shot]))
    return trial_ids
