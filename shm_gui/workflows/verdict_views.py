"""The verdict's answers, tables and figures."""

import numpy as np

from shm_gui.analysis.rates import Roc
from shm_gui.analysis.verdict.decision import Verdict
from shm_gui.model.contents import Known
from shm_gui.model.presentation import (
    Answer,
    Cell,
    Column,
    Figure,
    Guide,
    Image,
    Series,
    Symbol,
    Table,
    Tone,
)
from shm_gui.model.wording import counted
from shm_gui.workflows.diagnosis import Diagnosis, StateDiagnosis
from shm_gui.workflows.verdict_wording import Report
from shm_gui.workflows.verdicts import PathFigures

TONES = {Verdict.HEALTHY: Tone.GOOD, Verdict.DAMAGED: Tone.BAD, Verdict.INCONCLUSIVE: Tone.DOUBT}
CHANGE = Column(
    "Change\n(× limit)",
    ".2f",
    "The size of what differs from the baseline after compensation. Above 1 is over the limit.",
)
_SYMBOLS: dict[Verdict, Symbol] = {
    Verdict.HEALTHY: "square",
    Verdict.DAMAGED: "triangle",
    Verdict.INCONCLUSIVE: "diamond",
}
_LEAST_PLOTTED = 0.01
_MOST_PATH_TICKS = 14


def answer(state: StateDiagnosis) -> Answer:
    found = state.verdict
    return Answer(f"{state.name}: {found.verdict}", found.reason, TONES[found.verdict])


def ranked_paths(paths: PathFigures) -> list[int]:
    """Those that could not be judged, then the others from the most changed."""
    return sorted(range(len(paths.change)), key=lambda at: (paths.judged[at], -paths.change[at]))


def compensated(state: StateDiagnosis) -> str:
    paths = state.verdict.paths
    if paths is None or not paths.judged.any():
        return ""
    gain, delay_s, stretch = (
        np.median(each[paths.judged]) for each in (paths.gain, paths.delay_s, paths.stretch)
    )
    return (
        f"Compensated: gain {100 * (gain - 1):+z.1f} %, trigger delay {1e6 * delay_s:+z.3f} µs, "
        f"temperature stretch {100 * stretch:+z.3f} %."
    )


def path_table(diagnosis: Diagnosis, state: StateDiagnosis) -> Table:
    """A row for each of `ranked_paths`."""
    columns = (
        Column("Path"),
        CHANGE,
        Column("Strongest\nat (µs)", ",.0f", "When the change peaks, or why the path is unused."),
        Column("Gain\n(%)", "+z.1f", "The change of amplitude that was compensated."),
        Column("Delay\n(µs)", "+z.3f", "The trigger delay that was compensated."),
        Column(
            "Stretch\n(%)",
            "+z.3f",
            "How much longer the waves took; this was compensated. "
            "10 °C gives 0.1 to 0.25 % in aluminium.",
        ),
    )
    found, rows, tones = state.verdict, list[tuple[Cell, ...]](), []
    if paths := found.paths:
        shown = np.stack(
            [
                paths.change,
                1e6 * paths.peak_s,
                100 * (paths.gain - 1),
                1e6 * paths.delay_s,
                100 * paths.stretch,
            ],
            axis=1,
        )
        for path in ranked_paths(paths):
            name = diagnosis.verdicts.path_names[path]
            if paths.judged[path]:
                rows.append((name, *shown[path].tolist()))
                over = paths.change[path] > 1 and found.verdict == Verdict.DAMAGED
                tones.append(Tone.BAD if over else Tone.PLAIN)
            else:
                rows.append((name, None, paths.conditions[path], None, None, None))
                tones.append(Tone.DOUBT)
    notes = [compensated(state)]
    if found.change is not None:
        notes.append(
            f"Residual Q is {found.change:.2f} and Hotelling's T² {found.t2_change:.2f} times its "
            f"limit, set for {100 * diagnosis.verdicts.settings.false_alarm_rate:g} % false alarms."
        )
    note = " ".join(filter(None, notes)) or found.reason
    return Table(f"Paths: {state.name}", columns, tuple(rows), tuple(tones), note)


def contribution_figure(diagnosis: Diagnosis, state: StateDiagnosis) -> Figure:
    """Path i lies at y = -i, so that the first is on top."""
    names, paths = diagnosis.verdicts.path_names, state.verdict.paths
    start_s, stop_s = diagnosis.verdicts.span_s
    profile = np.zeros((len(names), 1)) if paths is None else paths.profile
    step = -(-len(names) // _MOST_PATH_TICKS)
    return Figure(
        f"Where and when the signals changed: {state.name}",
        "Time (µs)",
        "Path",
        image=Image(
            "Change (× limit)",
            profile[::-1],
            (1e6 * start_s, 1e6 * stop_s),
            (0.5 - len(names), 0.5),
            # A healthy state must look quiet, not show its noise at full scale.
            (0.0, max(3.0, float(profile.max()))),
        ),
        y_ticks=tuple((-float(path), names[path]) for path in range(0, len(names), step)),
    )


def path_figure(diagnosis: Diagnosis, state: StateDiagnosis, path: int) -> Figure:
    """It needs a state whose paths were measured."""
    assert state.verdict.paths is not None
    profile = state.verdict.paths.profile[path]
    edges_us = 1e6 * np.linspace(*diagnosis.verdicts.span_s, len(profile) + 1)
    return Figure(
        f"{diagnosis.verdicts.path_names[path]}: {state.name}",
        "Time (µs)",
        "Change (× limit)",
        (Series("", (edges_us[1:] + edges_us[:-1]) / 2, profile),),
        (Guide("Healthy limit", "y", 1.0, colour=Tone.BAD),),
        y_range=(0.0, 1.1 * max(2.0, float(profile.max()))),
    )


def all_reports(diagnosis: Diagnosis) -> list[tuple[str, Report]]:
    """With the name of the baseline or state that each trial belongs to."""
    found = [(diagnosis.baseline, each) for each in diagnosis.verdicts.baseline_reports]
    return found + [
        (state.name, each) for state in diagnosis.states for each in state.verdict.reports
    ]


def report_table(diagnosis: Diagnosis) -> Table:
    """A row for each of `all_reports`."""
    rows = tuple(
        (each.trial_id, name, each.problem, each.where, "left out" if each.left_out else "kept")
        for name, each in all_reports(diagnosis)
    )
    return Table(
        "Reported trials",
        (
            *map(Column, ("Trial", "State", "Problem", "Where")),
            Column("Action", tip="Only the traces named are left out, and only of the verdict."),
        ),
        rows,
        note="" if rows else "No single trial is faulty, duplicated or unlike its neighbours.",
    )


def history_figure(diagnosis: Diagnosis) -> Figure:
    """Each trial alone, and each state as a whole, in order of acquisition."""
    ids = diagnosis.verdicts.trial_ids.astype(float)
    values = np.maximum(diagnosis.verdicts.trial_changes, _LEAST_PLOTTED)
    inside = np.isin(ids, diagnosis.baseline_ids)
    series = [
        Series("Baseline, held out", ids[inside], values[inside], "points", Tone.MUTED, "plus", 6),
        Series("One trial", ids[~inside], values[~inside], "points", 0, "circle", 4),
    ]
    for verdict, tone in TONES.items():
        middles, sizes = np.reshape(
            [
                (
                    state.trial_ids[len(state.trial_ids) // 2],
                    max(state.verdict.change, _LEAST_PLOTTED),
                )
                for state in diagnosis.states
                if state.verdict.verdict == verdict and state.verdict.change is not None
            ],
            (-1, 2),
        ).T
        name = f"State, {verdict}"
        series.append(Series(name, middles, sizes, "points", tone, _SYMBOLS[verdict], 11))
    plotted = np.concatenate([[0.5, 1.5], *(each.y for each in series)])
    trials, degrees = np.reshape(diagnosis.temperatures_c, (-1, 2)).T
    series.append(Series("Temperature", trials, degrees, "line", 3, right_axis=True))
    return Figure(
        "History of the change",
        "Trial",
        "Change (× limit)",
        tuple(each for each in series if len(each.x)),
        (Guide("Healthy limit", "y", 1.0, colour=Tone.BAD),),
        right_label="Temperature (°C)" if len(trials) else "",
        log_y=True,
        y_range=(0.7 * plotted.min(), 1.5 * plotted.max()),
    )


def _known_samples(diagnosis: Diagnosis) -> list[tuple[bool, Verdict, float | None]]:
    return [
        (state.known == Known.DAMAGED, *sample)
        for state in diagnosis.states
        if state.known != Known.UNKNOWN
        for sample in state.verdict.samples
    ]


def roc_series(diagnosis: Diagnosis) -> list[Series]:
    """The curve of the change, over every limit; none unless both kinds of sample have one."""
    pairs = [(kind, change) for kind, _, change in _known_samples(diagnosis) if change is not None]
    damaged = np.array([kind for kind, _ in pairs], bool)
    if damaged.all() or not damaged.any():
        return []
    changes = np.array([change for _, change in pairs])
    roc = Roc.of(changes >= np.r_[np.inf, np.unique(changes)[::-1]][:, None], damaged)
    name = f"Verdict (area {roc.area:.2f})"
    return [Series(name, roc.false_positive_rate, roc.sensitivity, "line", Tone.PLAIN)]


def rates(diagnosis: Diagnosis) -> str:
    """How the verdict does on the known samples, to stand beside the Welch test's rates."""
    samples = _known_samples(diagnosis)
    healthy = [verdict for damaged, verdict, _ in samples if not damaged]
    damaged = [verdict for damaged, verdict, _ in samples if damaged]
    unsure = (healthy + damaged).count(Verdict.INCONCLUSIVE)
    return (
        f"The verdict finds {damaged.count(Verdict.DAMAGED)} of {len(damaged)} damaged, with "
        f"{counted(healthy.count(Verdict.DAMAGED), 'false alarm')} in {len(healthy)} healthy"
        + (f" and {unsure} inconclusive." if unsure else ".")
    )
