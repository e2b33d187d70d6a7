"""Training every method, choosing one, and labelling each segment and record with it."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from shm_gui.analysis.bogie import novelty, spectral
from shm_gui.analysis.bogie.density import DensityModel, density_model, search_densities
from shm_gui.analysis.bogie.recipe import Recipe
from shm_gui.analysis.bogie.segments import Flaw, Frequencies
from shm_gui.analysis.bogie.tracking import steadiest_modes
from shm_gui.analysis.bogie.training import Training
from shm_gui.analysis.bogie.validation import (
    UNDECIDED,
    Accuracy,
    Search,
    accuracy_of,
    best_state,
    held_out_guesses,
)
from shm_gui.model.arrays import BoolArray, FloatArray, IntArray
from shm_gui.model.errors import InputError
from shm_gui.model.progress import Progress, no_progress, part

MethodName = Literal["auto", "density-1d", "density-2d", "cross-spectra"]
DENSITIES: tuple[MethodName, ...] = ("density-1d", "density-2d")


@dataclass(frozen=True, eq=False)
class Density:
    model: DensityModel
    poles: Frequencies
    """Of every segment, at the model's order."""
    error: FloatArray | None
    """Cross-validated, as (order, frequency bandwidth); None with one state."""


@dataclass(frozen=True, eq=False)
class Classification:
    """Labels are indices of training states, or `UNDECIDED`. With one state, 1 means novel."""

    recipe: Recipe
    method: MethodName
    """The one that gave the labels. It stays "auto" with one state, where all are heard."""
    accuracy: Accuracy | None
    """Held out, including the choice of method; None with one state."""
    accuracies: dict[MethodName, Accuracy]
    densities: tuple[Density, ...]
    """The 1-D density and, with several sensors, the 2-D density."""
    segment_record: IntArray
    segment_start_s: FloatArray
    segment_flaw: IntArray
    segment_label: IntArray
    """A training segment has the label that it got while held out."""
    segment_unfamiliar: BoolArray
    """Its cross-spectra are unlike those of every training state, whatever its label."""
    record_label: IntArray
    trained_count: int


def classify(
    training: Training, method: MethodName = "auto", progress: Progress = no_progress
) -> Classification:
    if method == "density-2d" and not training.recipe.pairs:
        raise InputError("The 2-D density needs two working sensors, and these records have one.")
    unfamiliar = novelty.novel_by_spectra(training, part(progress, 0, 0.05))
    if training.splits.state_count == 1:
        densities, scores = _one_state(training, method, unfamiliar, part(progress, 0.05, 1))
        accuracy, accuracies = None, {}
    else:
        densities, searches = _search(training, part(progress, 0.05, 0.9))
        rivals = searches if method == "auto" else {method: searches[method]}
        method = min(rivals, key=lambda name: rivals[name].merit.min())
        held_out = held_out_guesses(list(rivals.values()))
        accuracy = accuracy_of(held_out, training.splits)
        accuracies = {
            name: accuracy_of(held_out_guesses([search]), training.splits)
            for name, search in searches.items()
        }
        if method in DENSITIES:
            chosen = densities[DENSITIES.index(method)]
            count = len(training.segments.record)
            scores = chosen.model.mean_densities(chosen.poles, count, part(progress, 0.9, 1))
        else:
            scores = spectral.likelihoods(training, searches[method].best, part(progress, 0.9, 1))
        scores[training.chosen] = held_out[0, :, None] == np.arange(scores.shape[1])
    segments = training.segments
    scores[segments.flaw != Flaw.NONE] = 0
    labels = best_state(scores)
    return Classification(
        training.recipe,
        method,
        accuracy,
        accuracies,
        densities,
        segments.record,
        segments.start_s,
        segments.flaw,
        labels,
        unfamiliar,
        _vote(segments.record, labels, scores),
        len(training.chosen),
    )


def _search(
    training: Training, progress: Progress
) -> tuple[tuple[Density, ...], dict[MethodName, Search]]:
    recipe, splits, segments = training.recipe, training.splits, training.segments
    searches: dict[MethodName, Search] = {
        "cross-spectra": spectral.search_spectra(training, part(progress, 0, 0.2))
    }
    grids = search_densities(training.frequencies, splits, recipe, part(progress, 0.2, 1))
    densities = []
    for name, search in zip(DENSITIES, grids, strict=False):
        searches[name] = search
        model = density_model(search.best, training.frequencies, splits.state, recipe)
        error = np.moveaxis(search.error, (0, 1), (-2, -1))[search.best[2:]]
        densities.append(Density(model, segments.frequencies[model.order], error))
    return tuple(densities), searches


def _one_state(
    training: Training, method: MethodName, unfamiliar: BoolArray, progress: Progress
) -> tuple[tuple[Density, ...], FloatArray]:
    order = steadiest_modes(training).order
    models = novelty.likeliest_densities(training, order, part(progress, 0, 0.5))
    novel = unfamiliar & (method not in DENSITIES)
    if method != "cross-spectra":
        model = models[0 if method == "density-1d" else -1]
        novel |= novelty.novel_by_density(model, training, part(progress, 0.5, 1))
    densities = tuple(Density(each, training.segments.frequencies[order], None) for each in models)
    return densities, np.column_stack([~novel, novel * 1.0])


def _vote(record: IntArray, labels: IntArray, scores: FloatArray) -> IntArray:
    """Each record's commonest label. A tie goes to the higher scores, then to the later label.

    So a record that is half novel is called novel, which is the safer mistake.
    """
    decided = labels != UNDECIDED
    shares = scores[decided] / scores[decided].sum(axis=1, keepdims=True)
    votes = np.zeros((record.max() + 1, scores.shape[1]))
    np.add.at(votes, record[decided], 1e-6 * shares)
    np.add.at(votes, (record[decided], labels[decided]), 1)
    last_best = scores.shape[1] - 1 - votes[:, ::-1].argmax(axis=1)
    return np.where(votes.any(axis=1), last_best, UNDECIDED)
