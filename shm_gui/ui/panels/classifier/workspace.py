"""The answer, the boundary and the map of errors of an RBF classifier."""

from dataclasses import dataclass
from functools import partial

from shm_gui.model.contents import Contents
from shm_gui.model.presentation import Figure, Table
from shm_gui.model.progress import Progress, part
from shm_gui.ui.document import Document
from shm_gui.ui.jobs import Job
from shm_gui.ui.panels.classifier.training_panel import TrainingPanel
from shm_gui.ui.plots.figure_view import FigureView
from shm_gui.ui.runner import Runner, Task, saved
from shm_gui.ui.widgets.basics import Chooser, button, label, row
from shm_gui.ui.widgets.panel import AnswerPanel, Panel
from shm_gui.ui.widgets.settings_form import SettingsButton
from shm_gui.ui.widgets.table_view import TableView
from shm_gui.ui.workspace import Workspace, side_by_side, stacked
from shm_gui.workflows import classifier_figures as figures
from shm_gui.workflows import classifier_views as views
from shm_gui.workflows.analyses import Outcome, provenance
from shm_gui.workflows.classifier import RBF_SETTINGS, Classification, plan_classification, preview


@dataclass(frozen=True, eq=False)
class _Drawing:
    """The views that take too long to make on the GUI thread."""

    result: Classification
    boundary: Figure
    outputs: Figure
    rows: Table


def _draw(
    result: Classification,
    cell: tuple[float, float] | None,
    pair: figures.Pair,
    state: str | None,
    progress: Progress,
) -> _Drawing:
    if cell:
        result = preview(result, *cell, part(progress, 0, 0.7))
    listed = state or (result.states[0].name if result.states else result.choice.train[0])
    return _Drawing(
        result,
        figures.boundary_figure(result, pair, state, part(progress, 0.7, 1)),
        figures.output_figure(result, state),
        views.row_table(result, listed),
    )


class ClassifierWorkspace(Workspace):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.shown: Classification | None = None
        """The saved result, or a preview of it."""
        self._cell: tuple[float, float] | None = None
        """The σ and λ of a preview that is still to be made."""
        self._job: Job | None = None
        self.header = AnswerPanel(SettingsButton(document, RBF_SETTINGS))
        self.training = TrainingPanel(document)
        self.states, self.rows = TableView(), TableView()
        self.model, self.confusion = TableView(), TableView()
        self.boundary, self.outputs, self.error_map = FigureView(), FigureView(), FigureView()
        self.across, self.up = Chooser("Feature across"), Chooser("Feature up")
        self.state = Chooser("State shown")
        self.map_hint = label(muted=True, wrap=True)
        self.keep = button("Use this", self._keep_preview, tip="Keep this σ and λ")
        self.back = button("Automatic", self._use_selected, tip="Let the rules select σ and λ")

        choosers = row(self.up, "against", self.across, None, "Show", self.state)
        map_controls = row((self.map_hint, 1), self.keep, self.back)
        self._boundary_panel = Panel("boundary", "Boundary", choosers, (self.boundary, 1))
        plots = [self._boundary_panel, Panel("outputs", "Outputs", self.outputs)]
        tables = [
            Panel("states", "States", self.states),
            Panel("labels", "Labels", self.rows),
            Panel("model", "Model", self.model),
            Panel("confusion", "Confusion", self.confusion),
        ]
        errors = Panel("errors", "σ–λ error map", (self.error_map, 1), map_controls)
        self.arrange(
            side_by_side(
                (11, stacked((7, plots), (4, tables))),
                (8, stacked((7, errors), (4, self.training))),
            ),
            self.header,
        )
        panels = [self.header, *plots, *tables, errors]
        self.runner = Runner(self, document, "Training", self._plan, self._show, panels)
        for chooser in (self.across, self.up, self.state):
            chooser.activated.connect(self._redraw)
        self.states.row_chosen.connect(self._state_chosen)
        self.error_map.clicked.connect(self._preview)
        self.error_map.point_clicked.connect(self._marker_clicked)
        document.selection_changed.connect(self._follow_selection)

    def _plan(self, contents: Contents) -> Task[Outcome[Classification]]:
        return saved(plan_classification(contents))

    def _show(self, outcome: Outcome[Classification]) -> None:
        result, before = outcome.result, self.shown
        self.shown, self._cell = result, None
        self.training.show_features(result.features.names)
        names = [result.features.names[column] for column in result.columns]
        for chooser, best in zip((self.across, self.up), figures.telling_pair(result), strict=True):
            chooser.set_choices(list(enumerate(names)))
            if before is None or before.search.digest != result.search.digest:
                chooser.choose(best)
        others = [(state.name, state.name) for state in result.states]
        self.state.set_choices([(None, "All states"), *others])
        self._show_summary()
        self._redraw()

    def _show_summary(self) -> None:
        assert self.shown and self.runner.result
        result, previewing = self.shown, self.shown is not self.runner.result.result
        footnote = provenance(self.runner.result.record)
        if previewing:
            footnote = (
                f"Preview, not saved{' · Simulated data' * self.runner.result.record.simulated}"
            )
        self.header.show_answer(views.answer(result), footnote)
        self.states.show_table(views.state_table(result))
        self.model.show_table(views.model_table(result))
        self.confusion.show_table(views.confusion_table(result))
        self.error_map.show_figure(figures.error_map_figure(result))
        self.map_hint.setText(views.choice_summary(result))
        self.keep.setVisible(previewing)
        self.back.setVisible(result.settings.fixed)

    def _redraw(self) -> None:
        if self._job:
            self._job.drop()
        if self.shown and self.runner.result:
            pair = (self.across.value, self.up.value)
            self._job = self.document.jobs.submit(
                "Previewing" if self._cell else "",
                partial(_draw, self.shown, self._cell, pair, self.state.value),
                self._drawn,
                self._boundary_panel.message.say,
                self._forget_preview,
            )

    def _forget_preview(self) -> None:
        self._cell = None

    def _drawn(self, drawing: _Drawing) -> None:
        self._forget_preview()
        if self.runner.result:
            self._boundary_panel.message.hide()
            self.boundary.show_figure(drawing.boundary)
            self.outputs.show_figure(drawing.outputs)
            self.rows.show_table(drawing.rows)
            if drawing.result is not self.shown:
                self.shown = drawing.result
                self._show_summary()

    def _state_chosen(self, index: int) -> None:
        if self.shown:
            self._show_state(self.shown.states[index].name)

    def _follow_selection(self) -> None:
        if len(names := self.document.selected_states) == 1:
            self._show_state(names[0])

    def _show_state(self, name: str) -> None:
        self.state.choose(name)
        self._redraw()

    def _preview(self, x: float, y: float) -> None:
        if self.shown:
            self._cell = figures.map_cell(self.shown.search.errors, x, y)
            self._redraw()

    def _marker_clicked(self, series: int, _point: int) -> None:
        if series == 0 and self.error_map.figure:
            selected = self.error_map.figure.series[0]
            self._preview(selected.x[0], selected.y[0])

    def _keep_preview(self) -> None:
        if self.shown:
            self.document.put(RBF_SETTINGS, self.shown.settings)

    def _use_selected(self) -> None:
        if outcome := self.runner.result:
            self._show(outcome)
            self.document.put(RBF_SETTINGS, outcome.result.settings.automatic)
