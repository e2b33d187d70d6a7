"""Importing files into a campaign, whole or not at all."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from shm_gui.model.progress import Progress, no_progress, part
from shm_gui.storage.campaign import Campaign, Shot
from shm_gui.storage.readers.recording import FeatureTable, Recording
from shm_gui.workflows.exchange import adopt_setup, import_exchange
from shm_gui.workflows.import_features import add_features
from shm_gui.workflows.import_plan import MAPPINGS, FileChoice, Plan
from shm_gui.workflows.import_proposal import propose
from shm_gui.workflows.import_sources import Source, survey
from shm_gui.workflows.import_trials import PlannedTrial, arrange


@dataclass(frozen=True)
class Imported:
    trial_ids: list[int]
    notes: list[str]


def import_files(
    campaign: Campaign,
    paths: Sequence[Path],
    state: str | None = None,
    progress: Progress = no_progress,
) -> list[int]:
    """Import with the proposed mapping, and return the ids of the new trials."""
    found = survey(paths, progress=part(progress, 0, 0.4))
    plan = propose(found, campaign, progress=part(progress, 0.4, 0.45))
    plan = plan if state is None else plan.with_state(state)
    return carry_out(campaign, plan, part(progress, 0.45, 1)).trial_ids


def carry_out(campaign: Campaign, plan: Plan, progress: Progress = no_progress) -> Imported:
    with campaign.transaction():
        contents = campaign.contents()
        rates_hz = dict.fromkeys(trial.layout.sample_rate_hz for trial in contents.trials)
        arrangement = arrange(plan, list(rates_hz), part(progress, 0, 0.05))
        whole = [file for file in plan.included() if not file.source.segments]
        steps = len(whole) + len(arrangement.trials)

        def step(done: int) -> Progress:
            share = part(part(progress, 0.05, 1), done / steps, (done + 1) / steps)
            share(0, "Saving the trials")
            return share

        trial_ids = []
        for done, file in enumerate(whole):
            trial_ids += _add_whole_file(campaign, file, step(done))
        for setup, path in {f.source.setup: f.source.path for f in plan.included()}.items():
            adopt_setup(campaign, setup, path)
        recordings: dict[Source, Recording] = {}
        for done, trial in enumerate(arrangement.trials, len(whole)):
            share = step(done)
            # The segments of a sequence come one after another, and its file is read once.
            recordings = {
                source: recordings.get(source) or source.recording(part(share, 0, 0.5))
                for source in {piece.source for phase in trial.phases for piece in phase}
            }
            shots = _shots(trial, recordings)
            trial_ids.append(
                campaign.add_trial(trial.state, trial.layout, shots, progress=part(share, 0.5, 1))
            )
        if arrangement.trials:
            campaign.put(MAPPINGS, contents.get(MAPPINGS) | {plan.signature: plan.mapping})
    return Imported(trial_ids, arrangement.notes)


def _add_whole_file(campaign: Campaign, file: FileChoice, progress: Progress) -> list[int]:
    source = file.source
    how = (source.path, file.state or None, progress, source.digest)
    if isinstance(source.content, FeatureTable):
        return add_features(campaign, source.content, *how)
    return import_exchange(campaign, *how)


def _shots(trial: PlannedTrial, recordings: dict[Source, Recording]) -> list[Shot]:
    """One for each file in each phase, so that the campaign knows where every channel is from."""
    kept = slice(trial.first_sample, trial.first_sample + trial.layout.sample_count)
    shots = []
    for number, pieces in enumerate(trial.phases):
        for source in dict.fromkeys(piece.source for piece in pieces):
            own = {at: piece for at, piece in enumerate(pieces) if piece.source is source}
            recording = recordings[source]
            traces = [recording.segments[piece.segment][piece.index] for piece in own.values()]
            shots.append(
                Shot(
                    number,
                    np.stack([trace.values[kept] for trace in traces]),
                    source.path.name,
                    list(own),
                    recording.temperature_c,
                    source_digest=source.digest,
                )
            )
    return shots
