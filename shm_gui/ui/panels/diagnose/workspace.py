"""The Diagnose workspace: is it damaged, and how good is the test?"""

from collections.abc import Sequence

from shm_gui.analysis.verdict.decision import GRAVEST_FIRST, Verdict
from shm_gui.model.contents import Contents
from shm_gui.ui.document import Document
from shm_gui.ui.panels.diagnose.baselines import BaselinesPanel
from shm_gui.ui.panels.diagnose.rates import RatesPanel, RocPanel
from shm_gui.ui.panels.diagnose.verdict import HistoryPanel, PathsPanel, ReportsPanel
from shm_gui.ui.plots.figure_view import FigureView
from shm_gui.ui.runner import Runner, Task, saved
from shm_gui.ui.widgets.basics import button, row
from shm_gui.ui.widgets.panel import AnswerPanel, Panel
from shm_gui.ui.widgets.settings_form import SettingsButton
from shm_gui.ui.widgets.table_view import TableView
from shm_gui.ui.workspace import Workspace, side_by_side, stacked
from shm_gui.workflows import diagnosis_views, verdict_views, welch_views
from shm_gui.workflows.analyses import Outcome, provenance
from shm_gui.workflows.diagnosis import (
    CONDITIONING,
    VERDICT_SETTINGS,
    WELCH_SETTINGS,
    Diagnosis,
    StateDiagnosis,
    plan_diagnosis,
)


def _plan(contents: Contents) -> Task[Outcome[Diagnosis]]:
    return saved(plan_diagnosis(contents))


def _gravest(states: Sequence[StateDiagnosis]) -> StateDiagnosis:
    """Of equally grave states, the newest."""
    return min(reversed(states), key=lambda state: GRAVEST_FIRST.index(state.verdict.verdict))


class DiagnoseWorkspace(Workspace):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.settings = SettingsButton(
            document,
            *("Verdict", VERDICT_SETTINGS, "Welch tests and rates", WELCH_SETTINGS),
            *("Signals", CONDITIONING),
        )
        self.map_button = button("Map", self._open_map, "crosshairs-gps", "Where is the damage?")
        self.map_button.hide()
        self.header = AnswerPanel(self.map_button, self.settings)
        self.states, self.tests = TableView(), TableView()
        self.scores, self.densities, self.normality = FigureView(), FigureView(), FigureView()
        self.rates, self.roc = RatesPanel(document), RocPanel(document)
        self.paths = PathsPanel()
        self.history, self.reports = HistoryPanel(document), ReportsPanel(document)
        self.baselines = BaselinesPanel(document)
        states = Panel("states", "States", self.states)
        tests = Panel("tests", "Welch tests", self.tests)
        self._scores = Panel("scores", "Scores", row(self.scores, self.densities))
        self._normality = Panel("normality", "Normality", self.normality)
        evidence = [self.history, self.paths.changes, self.reports, self._scores, self._normality]
        evidence += [self.rates, self.roc]
        self.arrange(
            stacked(
                (4, side_by_side((1, states), (1, [self.paths, tests]))),
                (5, [*evidence, self.baselines]),
            ),
            self.header,
        )
        panels = [self.header, states, self.paths, tests, *evidence]
        self.runner = Runner(self, document, "Diagnosing", _plan, self._show, panels)
        self._state_name = ""
        self._seen: set[str] = set()
        self.states.row_chosen.connect(self._state_chosen)
        self.tests.row_chosen.connect(self._show_cell)
        self.tests.row_activated.connect(self._open_cell)
        self.paths.path_opened.connect(self._open_path)
        self.rates.table.row_activated.connect(self._open_roc)
        document.selection_changed.connect(self._show_state)

    def _show(self, outcome: Outcome[Diagnosis]) -> None:
        # Unless the user has chosen, a healthy state must not head a list that has gained damage.
        if new := [each for each in outcome.result.states if each.name not in self._seen]:
            self._state_name = _gravest(new).name
        self._seen = {each.name for each in outcome.result.states}
        self.states.show_table(diagnosis_views.state_table(outcome.result))
        self.rates.show_diagnosis(outcome.result)
        self.roc.show_diagnosis(outcome.result)
        self.history.show_diagnosis(outcome.result)
        self.reports.show_diagnosis(outcome.result)
        self._show_state()

    def _state_chosen(self, index: int) -> None:
        if outcome := self.runner.result:
            self.document.select_state(outcome.result.states[index].name)

    def _show_state(self) -> None:
        """The state selected in the campaign, or else the last one shown, or the gravest."""
        if not (outcome := self.runner.result):
            return
        diagnosis = outcome.result
        names = [state.name for state in diagnosis.states]
        wanted = [*self.document.selected_states, self._state_name, _gravest(diagnosis.states).name]
        self._state_name = next(name for name in wanted if name in names)
        index = names.index(self._state_name)
        state = diagnosis.states[index]
        self.header.show_answer(verdict_views.answer(state), provenance(outcome.record))
        placed = bool(self.document.contents.setup.transducer_xy_m)
        self.map_button.setVisible(placed and state.verdict.verdict == Verdict.DAMAGED)
        self.states.select_rows([index])
        self.paths.show_state(diagnosis, state)
        self.tests.show_table(welch_views.welch_table(diagnosis, state))
        self._show_cell(next(iter(self.tests.selected_rows), 0))

    def _show_cell(self, cell: int) -> None:
        if not (outcome := self.runner.result):
            return
        diagnosis = outcome.result
        if not diagnosis.cells:
            for panel in (self._scores, self._normality):
                panel.show_hint(" ".join(diagnosis.notes))
            return
        state = diagnosis.states[self.states.selected_rows[0]]
        self.tests.select_rows([cell] if state.tests else [])
        self.scores.show_figure(welch_views.score_figure(diagnosis, state, cell))
        self.densities.show_figure(welch_views.density_figure(diagnosis, state, cell))
        self.normality.show_figure(welch_views.normality_figure(diagnosis, cell))

    def _open_map(self) -> None:
        self.document.select_state(self._state_name)
        self.document.requested.emit("locate")

    def _open_path(self) -> None:
        self.show_panel("changes")

    def _open_roc(self, cell: int) -> None:
        if outcome := self.runner.result:
            self.roc.show_phase(outcome.result.cells[cell][0])
            self.show_panel("roc")

    def _open_cell(self) -> None:
        if self._normality.visibleRegion().isEmpty():
            self.show_panel("scores")
