"""Changes to states: their names, their members and what is known of them."""

from collections.abc import Iterable

from shm_gui.model.contents import KNOWN_STATES, Known
from shm_gui.model.errors import InputError
from shm_gui.storage.campaign import Campaign


def mark_states(campaign: Campaign, names: Iterable[str], known: Known) -> None:
    campaign.put(
        KNOWN_STATES, {**campaign.contents().get(KNOWN_STATES), **dict.fromkeys(names, known)}
    )


def rename_state(campaign: Campaign, name: str, new_name: str) -> None:
    contents = campaign.contents()
    if new_name != name and new_name in contents.states:
        raise InputError(
            f"There is already a state “{new_name}”. To merge them, use Move to state."
        )
    state = contents.state(name)
    move_trials(campaign, [trial.id for trial in state.trials], new_name)
    mark_states(campaign, [new_name], state.known)


def move_trials(campaign: Campaign, trial_ids: Iterable[int], state: str) -> None:
    campaign.relabel(trial_ids, state)
    _forget_empty_states(campaign)


def delete_trials(campaign: Campaign, trial_ids: Iterable[int]) -> None:
    campaign.delete_trials(trial_ids)
    _forget_empty_states(campaign)


def _forget_empty_states(campaign: Campaign) -> None:
    """A later state of the same name must not inherit the mark."""
    marks = {name: state.known for name, state in campaign.contents().states.items()}
    campaign.put(
        KNOWN_STATES, {name: mark for name, mark in marks.items() if mark != Known.UNKNOWN}
    )
