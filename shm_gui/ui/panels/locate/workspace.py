"""The Locate workspace: where is the damage, and how sure are we?"""

from shm_gui.model.contents import Contents
from shm_gui.ui.document import Document
from shm_gui.ui.panels.locate.images import ComparisonPanel, ImagePanel
from shm_gui.ui.panels.locate.paths import DensityPanel, PathsPanel
from shm_gui.ui.plots.figure_view import FigureView
from shm_gui.ui.runner import Runner, Task, saved
from shm_gui.ui.widgets.basics import Chooser, button, label, row
from shm_gui.ui.widgets.panel import AnswerPanel, Panel
from shm_gui.ui.widgets.settings_form import SettingsButton
from shm_gui.ui.widgets.table_view import TableView
from shm_gui.ui.workspace import Workspace, side_by_side, stacked
from shm_gui.workflows import locate_path_views, locate_views
from shm_gui.workflows.analyses import Outcome, provenance
from shm_gui.workflows.locate import LOCATE_SETTINGS, Location, locatable_states, plan_location


class LocateWorkspace(Workspace):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.state = Chooser("State")
        self.settings = SettingsButton(document, LOCATE_SETTINGS)
        self.header = AnswerPanel("State", self.state, self.settings)
        self.image, self.comparison = ImagePanel(), ComparisonPanel()
        self.paths, self.density = PathsPanel(document), DensityPanel()
        self.findings, self.peaks = TableView(), TableView()
        self.trace, self.fit, self.fit_text = FigureView(), FigureView(), label(wrap=True)
        self.override = button("Set by hand…", self.settings.click, tip="Enter a speed or a delay")
        findings = Panel("findings", "Findings", self.findings)
        peaks = Panel("peaks", "Each method's peak", self.peaks)
        trace = Panel("trace", "Trace", self.trace)
        fit = Panel("calibration", "Calibration", self.fit, row((self.fit_text, 1), self.override))
        plates: list[Panel] = [self.image, self.comparison]
        lists, plots = [self.paths, findings, peaks], [trace, self.density, fit]
        self.arrange(side_by_side((6, plates), (5, stacked((4, lists), (6, plots)))), self.header)
        panels = [self.header, *plates, *lists, *plots]
        self.runner = Runner(self, document, "Locating", self._plan, self._show, panels)
        self._wanted_states = document.selected_states
        self.state.activated.connect(self._state_chosen)
        document.selection_changed.connect(self._follow_selection)
        self.paths.table.row_chosen.connect(self._show_path)
        self.image.path_clicked.connect(self._show_path)

    def _plan(self, contents: Contents) -> Task[Outcome[Location]]:
        """For the state selected in the campaign, or else the one shown, or else the newest."""
        names = locatable_states(contents)
        wanted = [*self._wanted_states, self.state.value, names[-1]]
        self.state.set_choices([(name, name) for name in names])
        self.state.choose(next(name for name in wanted if name in names))
        return saved(plan_location(contents, self.state.value))

    def _state_chosen(self) -> None:
        self.document.select_state(self.state.value)

    def _follow_selection(self) -> None:
        self._wanted_states = self.document.selected_states
        self.runner.update()

    def _show(self, outcome: Outcome[Location]) -> None:
        location = outcome.result
        self.header.show_answer(locate_views.answer(location), provenance(outcome.record))
        self.comparison.show_location(location)
        self.paths.show_location(location)
        self.findings.show_table(locate_views.findings_table(location))
        self.peaks.show_table(locate_views.comparison_table(location))
        self.fit.show_figure(locate_path_views.calibration_figure(location))
        self.fit_text.setText(locate_path_views.calibration_text(location))
        chosen = self.paths.table.selected_rows
        self._show_path(chosen[0] if chosen else locate_path_views.clearest_path(location))

    def _show_path(self, index: int) -> None:
        if outcome := self.runner.result:
            location, survey = outcome.result, outcome.result.paths[index]
            self.paths.select(index)
            self.image.show_location(location, survey)
            self.trace.show_figure(locate_path_views.trace_figure(survey, location.settings))
            self.density.show_path(survey)
