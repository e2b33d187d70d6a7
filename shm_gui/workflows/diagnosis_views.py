"""The diagnosis as a whole: its list of states and its chapters of the report."""

from shm_gui.model.contents import Known
from shm_gui.model.presentation import Column, Figure, Section, Table
from shm_gui.workflows import welch_views
from shm_gui.workflows.analyses import Method
from shm_gui.workflows.diagnosis import KIND, Diagnosis, plan_diagnosis


def state_table(diagnosis: Diagnosis) -> Table:
    """A row for each of the diagnosis's states."""
    return Table(
        "States",
        (
            Column("State"),
            Column("Trials"),
            Column("Known as", tip="What you marked the state as. It never changes a result."),
            Column("Welch tests rejecting", tip="Evidence only: some reject by chance."),
        ),
        tuple(
            (
                state.name,
                len(state.rows),
                None if state.known == Known.UNKNOWN else state.known.value,
                welch_views.rejections(diagnosis, state),
            )
            for state in diagnosis.states
        ),
    )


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
        Section("Diagnosis", parts=(state_table(diagnosis),)),
        Section("The published Welch tests", parts=tuple(parts)),
    ]


METHODS = (
    Method(KIND, "Diagnosis", Diagnosis, lambda contents: [plan_diagnosis(contents)], sections),
)
