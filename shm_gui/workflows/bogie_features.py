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
    names = [f"Frequency near {each:.3g} Hz (Hz)" for each in modes.frequency_hz]
    if training.recipe.pairs:
        names += [f"Relative magnitude near {each:.3g} Hz" for each in modes.frequency_hz]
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
