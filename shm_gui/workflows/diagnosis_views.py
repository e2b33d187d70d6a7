"""The diagnosis as a whole: its list of states and its chapters of the report."""

from shm_gui.analysis.verdict.decision import GRAVEST_FIRST
from shm_gui.model.contents import Known
from shm_gui.model.presentation import Answer, Column, Figure, Section, Table
from shm_gui.model.wording import counted, listed
from shm_gui.workflows import verdict_views, welch_views
from shm_gui.workflows.analyses import Method
from shm_gui.workflows.diagnosis import KIND, Diagnosis, plan_diagnosis

_INTRODUCTION = (
    "Each state's signals are compared with those of the healthy baseline, after differences of "
    "gain, timing and temperature are taken out. What remains is the change. It is given as a "
    "multiple of the healthy limit, which comes from the baseline's own variation: above 1 means "
    "damage, unless a faulty measurement or an unfamiliar temperature makes the verdict "
    "inconclusive."
)


def state_table(diagnosis: Diagnosis) -> Table:
    """A row for each of the diagnosis's states."""
    return Table(
        "States",
        (
            Column("State"),
            Column("Verdict"),
            verdict_views.CHANGE,
            Column("Trials"),
            Column("Known as", tip="What you marked the state as. It never changes a result."),
            Column("Welch tests\nrejecting", tip="Evidence only: some reject by chance."),
        ),
        tuple(
            (
                state.name,
                state.verdict.verdict.value,
                state.verdict.change,
                len(state.rows),
                None if state.known == Known.UNKNOWN else state.known.value,
                welch_views.rejections(diagnosis, state),
            )
            for state in diagnosis.states
        ),
        tuple(verdict_views.TONES[state.verdict.verdict] for state in diagnosis.states),
    )


def summary(diagnosis: Diagnosis) -> Answer:
    """All states in one answer, which takes the tone of the gravest verdict."""
    if len(diagnosis.states) == 1:
        return verdict_views.answer(diagnosis.states[0])
    groups = {
        verdict: names
        for verdict in GRAVEST_FIRST
        if (names := [each.name for each in diagnosis.states if each.verdict.verdict == verdict])
    }
    gravest = next(iter(groups))
    return Answer(
        f"{len(groups[gravest])} of {counted(len(diagnosis.states), 'state')} {gravest}",
        " ".join(f"{each.capitalize()}: {listed(names, 10)}." for each, names in groups.items()),
        verdict_views.TONES[gravest],
    )


def _verdict_section(diagnosis: Diagnosis) -> Section:
    parts: list[str | Table | Figure] = [_INTRODUCTION, state_table(diagnosis)]
    if len(diagnosis.verdicts.trial_ids):
        parts.append(verdict_views.history_figure(diagnosis))
    for state in diagnosis.states:
        answer = verdict_views.answer(state)
        parts.append(
            f"{answer.headline}. {answer.detail} {verdict_views.compensated(state)}".strip()
        )
    measured = [state for state in diagnosis.states if state.verdict.change is not None]
    if measured:
        largest = max(measured, key=lambda state: state.verdict.change or 0.0)
        parts.append(verdict_views.contribution_figure(diagnosis, largest))
        parts.append(verdict_views.path_table(diagnosis, largest))
    if verdict_views.all_reports(diagnosis):
        parts.append(verdict_views.report_table(diagnosis))
    return Section("Diagnosis", (summary(diagnosis),), tuple(parts))


def sections(diagnosis: Diagnosis) -> list[Section]:
    parts: list[str | Table | Figure] = [
        welch_views.welch_table(diagnosis, state) for state in diagnosis.states
    ]
    if len(diagnosis.known.damaged):
        parts.append(welch_views.rate_table(diagnosis))
    if welch_views.has_roc(diagnosis):
        phases = dict.fromkeys(phase for phase, _ in diagnosis.cells)
        parts += [welch_views.roc_figure(diagnosis, phase) for phase in phases]
    return [
        _verdict_section(diagnosis),
        Section("The published Welch tests", parts=tuple(parts)),
    ]


METHODS = (
    Method(KIND, "Diagnosis", Diagnosis, lambda contents: [plan_diagnosis(contents)], sections),
)
