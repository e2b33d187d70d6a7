"""Creating, choosing and reusing baselines, and finding the trials that match one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from shm_gui.model.contents import ACTIVE_BASELINE, Baseline, Contents, Trial
from shm_gui.model.errors import InputError, NotReady
from shm_gui.model.layout import Kind, Layout
from shm_gui.model.progress import Progress, no_progress
from shm_gui.model.wording import unused_name
from shm_gui.storage.campaign import Campaign, Shot


def active_baseline(contents: Contents) -> Baseline:
    if not contents.usable(Kind.GUIDED):
        raise NotReady("This campaign has no guided-wave trials. Import or record some.", "import")
    if contents.active_baseline is None:
        raise NotReady(
            "Choose the baseline: the trials that show the structure in its healthy state.",
            "new-baseline",
        )
    return contents.active_baseline


def named_baseline(contents: Contents, name: str | None) -> Baseline:
    """A state taken as the baseline, else a saved baseline of that name, else the active one."""
    if name is None:
        return active_baseline(contents)
    saved = {baseline.name: baseline for baseline in contents.baselines}
    if name in saved and name not in contents.states:
        return saved[name]
    return Baseline(0, name, tuple(trial.id for trial in contents.state(name).trials))


@dataclass(frozen=True)
class Comparable:
    """The usable guided-wave trials of a campaign, sorted out against one baseline."""

    baseline: tuple[Trial, ...]
    others: tuple[Trial, ...]
    refused: dict[int, str]
    """By trial id, how a trial differs from the baseline."""

    @property
    def layout(self) -> Layout:
        return self.baseline[0].layout


def comparable_trials(contents: Contents, baseline: Baseline) -> Comparable:
    members = contents.baseline_trials(baseline)
    _check_members(baseline.name, members)
    inside = set(baseline.trial_ids)
    others = [trial for trial in contents.usable(Kind.GUIDED) if trial.id not in inside]
    refused = _differences(others, members[0].layout)
    return Comparable(members, tuple(each for each in others if each.id not in refused), refused)


def _differences(trials: Sequence[Trial], reference: Layout) -> dict[int, str]:
    layouts = {id(trial.layout): trial.layout for trial in trials}
    found = {key: "; ".join(layout.differences(reference)) for key, layout in layouts.items()}
    return {trial.id: found[id(trial.layout)] for trial in trials if found[id(trial.layout)]}


def _check_members(name: str, members: Sequence[Trial]) -> None:
    if not members:
        raise InputError(f"The baseline “{name}” has no whole trial that is not excluded.")
    first = members[0]
    if first.layout.kind != Kind.GUIDED:
        raise InputError(f"A baseline needs guided-wave trials; “{first.state}” holds other data.")
    for trial_id, difference in _differences(members, first.layout).items():
        raise InputError(
            f"Trial {trial_id} does not match trial {first.id} of the baseline “{name}”: "
            f"{difference}. Leave one of them out."
        )


def create_baseline(campaign: Campaign, name: str, trial_ids: Iterable[int]) -> int:
    """Add a baseline and make it the active one."""
    contents = campaign.contents()
    _check_unused(contents, name)
    draft = Baseline(0, name, tuple(trial_ids))
    _check_members(name, contents.baseline_trials(draft))
    baseline_id = campaign.add_baseline(name, draft.trial_ids)
    campaign.put(ACTIVE_BASELINE, baseline_id)
    return baseline_id


def rename_baseline(campaign: Campaign, baseline: Baseline, name: str) -> None:
    if name != baseline.name:
        _check_unused(campaign.contents(), name)
        campaign.rename_baseline(baseline.id, name)


def _check_unused(contents: Contents, name: str) -> None:
    if any(baseline.name == name for baseline in contents.baselines):
        raise InputError(f"There is already a baseline “{name}”. Choose another name.")


def retire_baseline(campaign: Campaign, baseline: Baseline) -> None:
    """Take a baseline out of use. Its trials and results stay."""
    campaign.retire_baseline(baseline.id, True)
    if campaign.contents().get(ACTIVE_BASELINE) == baseline.id:
        campaign.put(ACTIVE_BASELINE, None)


def activate_baseline(campaign: Campaign, baseline: Baseline) -> None:
    if baseline.retired:
        campaign.retire_baseline(baseline.id, False)
    campaign.put(ACTIVE_BASELINE, baseline.id)


def baselines_in(path: Path) -> list[Baseline]:
    with Campaign.open(path, read_only=True) as source:
        found = [baseline for baseline in source.contents().baselines if not baseline.retired]
    if not found:
        raise InputError(f"{path}: has no baseline to reuse.")
    return found


def reuse_baseline(
    campaign: Campaign, path: Path, baseline: Baseline, progress: Progress = no_progress
) -> int:
    """Copy another campaign's baseline with its trials, so that this file stands alone."""
    from shm_gui.workflows.exchange import adopt_setup

    if campaign.path and path.resolve() == campaign.path.resolve():
        raise InputError(f"{path}: this is the open campaign. Choose another one.")
    ours = campaign.contents()
    taken = {*ours.states, *(each.name for each in ours.baselines)}
    name = unused_name(f"{baseline.name[:100]} from {path.stem[:80]}", taken)
    with Campaign.open(path, read_only=True) as source, campaign.transaction():
        theirs = source.contents()
        members = comparable_trials(theirs, baseline).baseline
        guided = ours.usable(Kind.GUIDED)
        refused = _differences(guided, members[0].layout)
        if guided and len(refused) == len(guided):
            raise InputError(
                f"{path}: this campaign's trials do not match that baseline: "
                f"{refused[guided[0].id]}."
            )
        adopt_setup(campaign, theirs.setup, path)
        trial_ids = []
        for done, trial in enumerate(members):
            progress(done / len(members), "Copying trials")
            shots = [
                Shot(
                    phase,
                    source.read([trial], phase, role=None)[0],
                    f"{path.name}, trial {trial.id}",
                    temperature_c=trial.temperature_c,
                    recorded_at=trial.recorded_at,
                )
                for phase in range(len(trial.layout.phases))
            ]
            trial_ids.append(
                campaign.add_trial(name, trial.layout, shots, simulated=trial.simulated)
            )
        return create_baseline(campaign, name, trial_ids)
