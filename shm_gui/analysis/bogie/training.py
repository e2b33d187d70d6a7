"""Measured segments, with those that train a classifier picked out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from shm_gui.analysis.bogie.recipe import Recipe
from shm_gui.analysis.bogie.segments import Flaw, Frequencies, Segments
from shm_gui.analysis.bogie.validation import FEWEST_GROUPS, Splits, make_splits
from shm_gui.analysis.modal.records import Records, constant_note
from shm_gui.model.arrays import IntArray
from shm_gui.model.errors import InputError
from shm_gui.model.wording import counted

MOST_STATES = 30
MOST_SEGMENTS, ALWAYS_ALLOWED = 600, 40
"""Cross-validating a density takes time by the square: a limit in all, and a state's least part."""

_LOSSES = {
    Flaw.GAP: "a missing or over-range sample",
    Flaw.CONSTANT: "a constant channel",
    Flaw.SHORT: "too few samples",
}


@dataclass(frozen=True, eq=False)
class Training:
    recipe: Recipe
    segments: Segments
    chosen: IntArray
    """The training segments, ascending."""
    splits: Splits
    data_notes: tuple[str, ...]
    """On what could not be measured."""
    training_notes: tuple[str, ...]

    @cached_property
    def frequencies(self) -> dict[int, Frequencies]:
        """Of the training segments alone, by model order."""
        return {order: each.of(self.chosen) for order, each in self.segments.frequencies.items()}


def _loss_notes(segments: Segments) -> list[str]:
    counts = np.bincount(segments.flaw, minlength=len(Flaw))
    return [
        f"{counted(counts[flaw], 'segment')} left out for having {reason}."
        for flaw, reason in _LOSSES.items()
        if counts[flaw]
    ]


def pick_training(
    records: Records, recipe: Recipe, segments: Segments, members: Mapping[str, Sequence[int]]
) -> Training:
    """`members` lists each training state's records; its names serve only in messages."""
    if len(members) > MOST_STATES:
        raise InputError(
            f"{len(members)} states are too many to train on; the limit is {MOST_STATES}."
        )
    live = np.isin(range(len(records.channel_names)), recipe.channels)
    data_notes, notes = (*constant_note(records, live), *_loss_notes(segments)), []
    state = np.full(len(segments.record), -1)
    for number, own_records in enumerate(members.values()):
        state[np.isin(segments.record, own_records) & (segments.flaw == Flaw.NONE)] = number
    # A copy on each side of a split would be recognised, not classified.
    usable = np.flatnonzero(state >= 0)
    distinct = np.sort(usable[np.unique(segments.digest[usable], return_index=True)[1]])
    if copies := len(usable) - len(distinct):
        notes.append(f"{counted(copies, 'training segment')} left out as exact duplicates.")
    most = max(ALWAYS_ALLOWED, MOST_SEGMENTS // len(members))
    picks = []
    for number, name in enumerate(members):
        own = distinct[state[distinct] == number]
        if len(own) < FEWEST_GROUPS:
            raise InputError(
                f"“{name}” has {counted(len(own), 'usable segment')} of {recipe.segment_s:.4g} s; "
                f"training needs at least {FEWEST_GROUPS}. " + " ".join([*data_notes, *notes])
            )
        picks.append(own[np.linspace(0, len(own) - 1, min(len(own), most)).round().astype(int)])
    chosen = np.sort(np.concatenate(picks))
    if len(chosen) < len(distinct):
        notes.append(f"Trained on {len(chosen)} evenly spread segments of {len(distinct):,}.")
    splits = make_splits(state[chosen], segments.record[chosen])
    if not splits.by_record:
        notes.append(
            f"A training state has fewer than {FEWEST_GROUPS} records, so it was tested on other "
            "parts of the same records. Other runs may be classified less well."
        )
    return Training(recipe, segments, chosen, splits, data_notes, tuple(notes))
