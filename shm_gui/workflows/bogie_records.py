"""A campaign's acceleration records, as the analyses read them."""

from collections.abc import Sequence

from shm_gui.analysis.modal.records import Records
from shm_gui.model.contents import Contents, Trial, by_state
from shm_gui.model.errors import InputError, NotReady
from shm_gui.model.layout import Kind
from shm_gui.storage.campaign import Campaign


def vibration_states(contents: Contents) -> dict[str, tuple[Trial, ...]]:
    """The usable records of each state that has any."""
    states = by_state(contents.usable(Kind.VIBRATION))
    if not states:
        raise NotReady("There are no acceleration records. Import some.", "import")
    return states


def state_records(contents: Contents, name: str) -> tuple[Trial, ...]:
    """A state's usable records, which must be alike."""
    states = vibration_states(contents)
    if contents.state(name).name not in states:
        raise InputError(f"“{name}” has no acceleration record that is not excluded.")
    check_alike(states[name])
    return states[name]


def mismatches(trials: Sequence[Trial], reference: Trial) -> dict[str, list[Trial]]:
    """The records that cannot be compared with the reference, by how they differ."""
    layouts = {id(trial.layout): trial.layout for trial in trials}
    why = {key: "; ".join(layout.differences(reference.layout)) for key, layout in layouts.items()}
    found: dict[str, list[Trial]] = {}
    for trial in trials:
        if difference := why[id(trial.layout)]:
            found.setdefault(difference, []).append(trial)
    return found


def check_alike(trials: Sequence[Trial]) -> None:
    first = trials[0]
    for difference, (trial, *_) in mismatches(trials, first).items():
        raise InputError(
            f"Record {trial.id} of “{trial.state}” does not match record {first.id} of "
            f"“{first.state}”: {difference}. Exclude one of them."
        )


def read_records(campaign: Campaign, trials: Sequence[Trial]) -> Records:
    layout = trials[0].layout
    return Records(
        layout.sample_rate_hz,
        tuple(channel.name for channel in layout.phases[0].sensors),
        tuple(trial.layout.sample_count for trial in trials),
        lambda record, span: campaign.read([trials[record]], span=span)[0],
    )
