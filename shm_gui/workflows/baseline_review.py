"""A look into a baseline: its scree plot, loadings and outlying trials, beside another's."""

from dataclasses import dataclass

import numpy as np

from shm_gui.analysis.baseline_checks import compare_models, relative_distances
from shm_gui.analysis.conditioning import Conditioning
from shm_gui.model.arrays import FloatArray, IntArray
from shm_gui.model.contents import Baseline, Contents
from shm_gui.model.errors import InputError
from shm_gui.model.layout import Layout
from shm_gui.model.presentation import Column, Figure, Guide, Series, Table, Tone
from shm_gui.model.progress import Progress, no_progress
from shm_gui.model.wording import counted, listed
from shm_gui.storage.campaign import Campaign
from shm_gui.workflows.baselines import comparable_trials
from shm_gui.workflows.projection import BaselineModels, fit_baseline

_SCREE_LENGTH = 20
_COMPARED_COMPONENTS = 3


@dataclass(frozen=True, eq=False)
class BaselineReview:
    name: str
    layout: Layout
    time_s: FloatArray
    fitted: BaselineModels
    distances: FloatArray
    distance_limit: float

    @property
    def outlying_ids(self) -> IntArray:
        return self.fitted.trial_ids[self.distances > self.distance_limit]


def review_baseline(
    campaign: Campaign,
    contents: Contents,
    baseline: Baseline,
    conditioning: Conditioning,
    progress: Progress = no_progress,
) -> BaselineReview:
    trials = comparable_trials(contents, baseline)
    fitted = fit_baseline(campaign, trials.baseline, conditioning, progress)
    if not fitted.models:
        raise InputError(fitted.notes[0])
    time_s = trials.layout.time_s[conditioning.window(trials.layout)]
    return BaselineReview(
        baseline.name, trials.layout, time_s, fitted, *relative_distances(fitted.models)
    )


def summary(review: BaselineReview) -> str:
    outlying, over_range = review.outlying_ids, review.fitted.over_range_ids
    sentences = [
        f"{counted(len(review.fitted.trial_ids), 'trial')}.",
        f"Outlying: trial {listed(outlying)}." if len(outlying) else "None is outlying.",
        f"Over range, so left out: trial {listed(over_range)}." if len(over_range) else "",
        *review.fitted.notes,
    ]
    return " ".join(filter(None, sentences))


def scree_figure(review: BaselineReview, phase: int, other: BaselineReview | None = None) -> Figure:
    series = []
    for colour, each in enumerate([review, other] if other else [review]):
        variances = each.fitted.models[phase].variances
        shares = 100 * variances[:_SCREE_LENGTH] / (variances.sum() or 1)
        numbers = np.arange(1.0, len(shares) + 1)
        series.append(
            Series(
                each.name,
                numbers,
                shares,
                "line and points",
                colour,
                "square" if colour else "circle",
            )
        )
    return Figure("Scree plot", "Component", "Share of variance (%)", tuple(series))


def loading_figure(review: BaselineReview, phase: int, component: int) -> Figure:
    loadings = review.fitted.models[phase].loadings
    sensors = review.layout.phases[phase].sensors if component < len(loadings) else ()
    return Figure(
        f"Loading of component {component + 1}",
        "Time (µs)",
        "Loading (no unit)",
        tuple(
            Series(sensor.name, review.time_s * 1e6, loadings[component, index], colour=index)
            for index, sensor in enumerate(sensors)
        ),
    )


def distance_figure(review: BaselineReview) -> Figure:
    ids, distances = review.fitted.trial_ids.astype(float), review.distances
    outlying = distances > review.distance_limit
    return Figure(
        "Outlying trials",
        "Trial",
        "Distance (× typical)",
        (
            Series("Trials", ids[~outlying], distances[~outlying], "points", 0, size=6),
            Series("Outlying", ids[outlying], distances[outlying], "points", Tone.BAD, "cross", 10),
        ),
        (Guide("Limit", "y", review.distance_limit, colour=Tone.BAD),),
    )


def comparison_table(review: BaselineReview, other: BaselineReview) -> Table:
    if differences := other.layout.differences(review.layout):
        raise InputError(
            f"“{other.name}” cannot be compared with “{review.name}”: {differences[0]}."
        )
    rows = []
    for phase, models in enumerate(zip(review.fitted.models, other.fitted.models, strict=True)):
        shift, scatter, likeness = compare_models(*models)
        cosines = [*likeness.tolist(), *[None] * _COMPARED_COMPONENTS][:_COMPARED_COMPONENTS]
        rows.append((phase + 1, None if shift is None else 100 * shift, scatter, *cosines))
    return Table(
        f"“{other.name}” against “{review.name}”",
        (
            Column("Phase"),
            Column("Mean differs\nby (%)", ".2f", "The difference of the mean signals."),
            Column("Scatter\nratio", ".2f", "Above 1, the other baseline's trials vary more."),
            *(
                Column(f"Loading {number}\nlikeness", ".2f", "1 is the same shape; 0 is unrelated.")
                for number in range(1, _COMPARED_COMPONENTS + 1)
            ),
        ),
        tuple(rows),
    )
