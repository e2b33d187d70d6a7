"""The published method's tables and figures."""

import numpy as np

from shm_gui.analysis.rates import Confusion, roc_of_p_values
from shm_gui.analysis.score_tests import FEWEST_FOR_NORMALITY, NORMALITY_LEVEL, normal_density
from shm_gui.model.arrays import FloatArray
from shm_gui.model.presentation import Cell, Column, Figure, Guide, Series, Symbol, Table, Tone
from shm_gui.model.wording import counted
from shm_gui.workflows import verdict_views
from shm_gui.workflows.diagnosis import Diagnosis, StateDiagnosis

_SYMBOLS: tuple[Symbol, ...] = ("diamond", "circle", "triangle", "square", "plus", "cross", "star")
_CELL_COLUMNS = (
    Column("Phase", tip="The phase: which transducer drives the structure."),
    Column("Score", tip="The principal component, by falling variance."),
)


def cell_name(diagnosis: Diagnosis, cell: int) -> str:
    phase, score = diagnosis.cells[cell]
    return f"Phase {phase + 1}, score {score + 1}"


def rejections(diagnosis: Diagnosis, state: StateDiagnosis) -> str:
    """Such as "5 of 12"."""
    if state.tests is None:
        return "not tested"
    return f"{np.sum(state.tests.p < diagnosis.settings.alpha)} of {len(diagnosis.cells)}"


def _normality(baseline_p: float, state_p: float) -> str:
    if baseline_p < NORMALITY_LEVEL or state_p < NORMALITY_LEVEL:
        return "doubtful" if state_p < NORMALITY_LEVEL else "baseline doubtful"
    return "too few trials" if np.isnan(baseline_p + state_p) else "normal"


def welch_table(diagnosis: Diagnosis, state: StateDiagnosis) -> Table:
    """A row for each of the diagnosis's cells."""
    alpha, tests = diagnosis.settings.alpha, state.tests
    columns = (
        *_CELL_COLUMNS,
        Column("t", ".2f", "The difference of the means, baseline less state, in standard errors."),
        Column("Critical t", ".2f", "The test rejects when |t| is larger than this."),
        Column("DoF", tip="Welch–Satterthwaite degrees of freedom, rounded down."),
        Column("p", "#.2g", "The chance of so large a t if the means were equal."),
        Column("Decision", tip="Whether this one test rejects equal means. It is not a verdict."),
        Column("Normality", tip="The Welch test assumes normal scores; a chi-square test checks."),
    )
    rows: list[tuple[Cell, ...]] = []
    tones, notes = [], [*state.notes, *diagnosis.notes]
    if tests is not None:
        critical = tests.critical_t(alpha)
        for cell, (phase, score) in enumerate(diagnosis.cells):
            rejected = tests.p[cell] < alpha
            rows.append(
                (
                    *(phase + 1, score + 1, float(tests.t[cell]), float(critical[cell])),
                    *(
                        int(tests.dof[cell]),
                        float(tests.p[cell]),
                        "rejects" if rejected else "keeps",
                    ),
                    _normality(diagnosis.baseline_normality_p[cell], state.normality_p[cell]),
                )
            )
            tones.append(Tone.DOUBT if rejected else Tone.PLAIN)
        notes.insert(
            0,
            f"{rejections(diagnosis, state)} tests reject equal means at α = {alpha:g}; "
            f"chance alone would give {alpha * len(rows):.1f}.",
        )
    return Table(f"Welch tests: {state.name}", columns, tuple(rows), tuple(tones), " ".join(notes))


def _groups(diagnosis: Diagnosis, state: StateDiagnosis, cell: int) -> list[tuple[str, FloatArray]]:
    scores = diagnosis.cell_scores(cell)
    baseline = scores[: diagnosis.projection.baseline_count]
    return [(f"Baseline “{diagnosis.baseline}”", baseline), (state.name, scores[state.rows])]


def score_figure(diagnosis: Diagnosis, state: StateDiagnosis, cell: int) -> Figure:
    scores, ids = diagnosis.cell_scores(cell), diagnosis.projection.trial_ids.astype(float)
    count = diagnosis.projection.baseline_count
    rest = np.setdiff1d(np.arange(count, len(ids)), state.rows)
    (baseline_name, baseline), (name, sample) = _groups(diagnosis, state, cell)
    return Figure(
        cell_name(diagnosis, cell),
        "Trial",
        "Score (no unit)",
        (
            Series("Other states", ids[rest], scores[rest], "points", Tone.MUTED, "plus", 5),
            Series(baseline_name, ids[:count], baseline, "points", 0, "circle", 6),
            Series(name, ids[state.rows], sample, "points", 1, "triangle", 9),
        ),
        (Guide("", "y", 0.0),),
    )


def density_figure(diagnosis: Diagnosis, state: StateDiagnosis, cell: int) -> Figure:
    """Histograms of the baseline and the state, each under its fitted normal density."""
    series = []
    for colour, (name, scores) in enumerate(_groups(diagnosis, state, cell)):
        if len(scores) < 2 or np.ptp(scores) <= 1e-9 * np.abs(scores).max():
            series.append(Series(name, scores, np.zeros(len(scores)), "points", colour, "triangle"))
            continue
        heights, edges = np.histogram(scores, "sturges", density=True)
        mean, deviation = scores.mean(), scores.std(ddof=1)
        at = mean + deviation * np.linspace(-3.5, 3.5, 141)
        series += [
            Series("", (edges[1:] + edges[:-1]) / 2, heights, "bars", colour),
            Series(
                f"{name}: {round(mean / deviation, 6) * deviation + 0:.3g} ± {deviation:.3g}",
                at,
                normal_density(scores, at),
                "dashed" if colour else "line",
                colour,
            ),
        ]
    return Figure("Histograms and normal fits", "Score (no unit)", "Density", tuple(series))


def normality_figure(diagnosis: Diagnosis, cell: int) -> Figure:
    """A bar for the baseline and for each state that has enough trials for the test."""
    everyone = [("Baseline", diagnosis.baseline_normality_p[cell])]
    everyone += [(state.name, state.normality_p[cell]) for state in diagnosis.states]
    tested = [(name, p) for name, p in everyone if not np.isnan(p)]
    p = np.array([value for _, value in tested])
    places = np.arange(len(tested), dtype=float)
    doubtful = p < NORMALITY_LEVEL
    title = f"Chi-square normality: {cell_name(diagnosis, cell).lower()}"
    if untested := len(everyone) - len(tested):
        title += (
            f" ({counted(untested, 'state')} with too few trials, under {FEWEST_FOR_NORMALITY})"
        )
    return Figure(
        title,
        "State",
        "p-value",
        (
            Series("p-value", places, p, "bars", 0),
            Series("Doubtful", places[doubtful], p[doubtful], "points", Tone.BAD, "cross", 10),
        ),
        (Guide(f"Level {NORMALITY_LEVEL:g}", "y", NORMALITY_LEVEL, colour=Tone.BAD),),
        x_range=(-0.7, len(tested) - 0.3),
        y_range=(-0.03, 1.0),
        x_ticks=tuple((float(place), name) for place, (name, _) in enumerate(tested)),
    )


def has_roc(diagnosis: Diagnosis) -> bool:
    damaged = diagnosis.known.damaged
    return bool(damaged.any() and not damaged.all())


def _percent(rate: float | None) -> float | None:
    return None if rate is None else 100 * rate


def rate_table(diagnosis: Diagnosis) -> Table:
    """A row for each cell. It needs known samples."""
    known, alpha = diagnosis.known, diagnosis.settings.alpha
    confusions = [Confusion.of(p < alpha, known.damaged) for p in known.p.T]
    rows = tuple(
        (
            *(phase + 1, score + 1, each.true_negatives, each.false_positives),
            *(each.false_negatives, each.true_positives),
            *map(_percent, (each.sensitivity, each.specificity)),
            *map(_percent, (each.true_false_negative_rate, each.true_false_positive_rate)),
            roc_of_p_values(p, known.damaged).area if has_roc(diagnosis) else None,
        )
        for (phase, score), each, p in zip(diagnosis.cells, confusions, known.p.T, strict=True)
    )
    overall = Confusion.of((known.p < alpha).ravel(), np.repeat(known.damaged, len(rows)))
    means = [
        f"mean {name} {100 * rate:.1f} %"
        for name, rate in (
            ("sensitivity", overall.sensitivity),
            ("specificity", overall.specificity),
        )
        if rate is not None
    ]
    return Table(
        "Rates of the Welch test on known states",
        (
            *_CELL_COLUMNS,
            Column("Healthy\nkept", tip="Healthy samples that the test kept (true negatives)."),
            Column("False\nalarms", tip="Healthy samples that it rejected (false positives)."),
            Column("Missed", tip="Damaged samples that it kept (false negatives)."),
            Column("Found", tip="Damaged samples that it rejected (true positives)."),
            Column("Sensitivity\n(%)", ".0f", "The share of damaged samples that were found."),
            Column("Specificity\n(%)", ".0f", "The share of healthy samples that were kept."),
            Column("True FN\nrate (%)", ".0f", "The share of kept samples that were damaged."),
            Column("True FP\nrate (%)", ".0f", "The share of rejected samples that were healthy."),
            Column("ROC\narea", ".2f", "1 is perfect, and 0.5 is no better than chance."),
        ),
        rows,
        note=(
            f"{np.sum(~known.damaged)} healthy and {np.sum(known.damaged)} damaged samples at "
            f"α = {alpha:g}: {', '.join(means)}. {verdict_views.rates(diagnosis)}"
        ),
    )


def roc_figure(diagnosis: Diagnosis, phase: int) -> Figure:
    """One phase's curves. It needs both healthy and damaged samples."""
    ends = np.array([0.0, 1.0])
    series = [
        Series("Chance", ends, ends, "dashed", Tone.MUTED),
        *verdict_views.roc_series(diagnosis),
    ]
    for (own_phase, score), p in zip(diagnosis.cells, diagnosis.known.p.T, strict=True):
        if own_phase == phase:
            roc = roc_of_p_values(p, diagnosis.known.damaged)
            series.append(
                Series(
                    f"Score {score + 1} (area {roc.area:.2f})",
                    roc.false_positive_rate,
                    roc.sensitivity,
                    "line and points",
                    score,
                    _SYMBOLS[score % len(_SYMBOLS)],
                )
            )
    return Figure(
        f"ROC of phase {phase + 1}, α from 0.02 to 0.98",
        "False positive rate (share)",
        "Sensitivity (share)",
        tuple(series),
        x_range=(-0.03, 1.03),
        y_range=(-0.03, 1.03),
    )
