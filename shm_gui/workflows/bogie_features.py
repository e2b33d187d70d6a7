"""Modal features of each segment, for the RBF classifiers."""

from collections.abc import Sequence

import numpy as np

from shm_gui.analysis.bogie.tracking import steadiest_modes
from shm_gui.model.progress import Progress, no_progress
from shm_gui.storage.campaign import Campaign
from shm_gui.workflows.bogie import BogieSettings, select_records
from shm_gui.workflows.features import Features


def modal_features(
    campaign: Campaign, train: Sequence[str], progress: Progress = no_progress
) -> Features:
    """A row for each usable segment of every state. The training states decide on the modes."""
    selection = select_records(campaign.contents(), train)
    training = selection.training(campaign, BogieSettings(), progress)
    modes = steadiest_modes(training)
    segments, values = modes.follow(training.segments.frequencies[modes.order])
    numbers = range(1, len(modes.frequency_hz) + 1)
    names = [f"Mode {number} frequency (Hz)" for number in numbers]
    if training.recipe.pairs:
        names += [f"Mode {number} relative magnitude" for number in numbers]
    places = np.zeros((len(selection.trials), 2), int)
    for number, state in enumerate(selection.states):
        for record, row in enumerate(state.rows):
            if row is not None:
                places[row] = number, record
    rows = training.segments.record[segments]
    state_of_row, record_of_row = places[rows].T
    return Features(
        tuple(names),
        values,
        tuple(state.name for state in selection.states),
        tuple(len(state.rows) for state in selection.states),
        state_of_row,
        record_of_row,
        selection.notes + training.data_notes,
    )
