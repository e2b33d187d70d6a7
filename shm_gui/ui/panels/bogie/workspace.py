"""The Bogie workspace: which state is the vehicle in, and what are its modes?"""

from PySide6.QtWidgets import QWidget

from shm_gui.model.contents import Contents, Trial, by_state
from shm_gui.model.layout import Kind
from shm_gui.model.presentation import Tone
from shm_gui.ui.actions import action_label
from shm_gui.ui.document import Document
from shm_gui.ui.panels.bogie.accuracy import AccuracyPanel
from shm_gui.ui.panels.bogie.modes import ModesPanel
from shm_gui.ui.panels.bogie.records import RecordsPanel
from shm_gui.ui.panels.bogie.segments import SegmentsPanel
from shm_gui.ui.panels.bogie.training import TrainingPanel
from shm_gui.ui.runner import Runner, Task, saved
from shm_gui.ui.widgets.basics import column
from shm_gui.ui.widgets.panel import AnswerPanel, Panel
from shm_gui.ui.widgets.settings_form import SettingsButton
from shm_gui.ui.widgets.table_view import TableView
from shm_gui.ui.workspace import Workspace, side_by_side, stacked
from shm_gui.workflows import bogie_views, modes_views
from shm_gui.workflows.analyses import Outcome, provenance
from shm_gui.workflows.bogie import BOGIE_SETTINGS, BogieResult, plan_bogie, selected_records
from shm_gui.workflows.modes import MODAL_SETTINGS, StateModes, plan_modes


def _plan_classification(contents: Contents) -> Task[Outcome[BogieResult]]:
    return saved(plan_bogie(contents))


class BogieWorkspace(Workspace):
    """The header gives the answer that belongs to the tab in view."""

    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.header = AnswerPanel(SettingsButton(document, BOGIE_SETTINGS))
        self.modes_header = AnswerPanel(SettingsButton(document, MODAL_SETTINGS))
        self.training = TrainingPanel(document)
        self.states, self.labels = TableView(), TableView()
        self.segments, self.accuracy = SegmentsPanel(), AccuracyPanel()
        self.modes, self.records = ModesPanel(document), RecordsPanel(document)
        states = Panel("states", "New states", self.states)
        labels = Panel("labels", "Records", self.labels)
        headers = QWidget()
        headers.setLayout(column(self.header, self.modes_header))
        self.modes_header.hide()
        self.arrange(
            side_by_side(
                (1, stacked((1, [states, labels]), (1, self.training))),
                (3, [self.segments, self.accuracy, self.modes, self.records]),
            ),
            headers,
        )
        classified = [self.header, states, labels, self.segments, self.accuracy]
        self.runner = Runner(
            self, document, "Classifying", _plan_classification, self._show, classified
        )
        self.modes_runner = Runner(
            self.modes_header,
            document,
            "Identifying modes",
            self._plan_modes,
            self._show_modes,
            [self.modes_header, self.modes],
        )
        self._states_panel = states
        self._subject = ""
        self._state_ids: tuple[int, ...] = ()
        self._in_view = ""
        for panel in (self.segments, self.accuracy, self.modes, self.records):
            self.docks[panel.objectName()].visibilityChanged.connect(self._tab_changed)
        self.states.row_chosen.connect(self._state_chosen)
        self.labels.row_chosen.connect(self._record_chosen)
        self.segments.replayed.connect(self._show_answer)
        self.training.states.itemChanged.connect(self._training_changed)
        document.selection_changed.connect(self._show_selection)
        document.selection_changed.connect(self.modes_runner.update)
        if len(by_state(document.contents.usable(Kind.VIBRATION))) == 1:
            self.show_panel("modes")

    def _selected(self) -> tuple[Trial, ...]:
        return selected_records(self.document.contents, self.document.selection)

    def _tab_changed(self, visible: bool) -> None:
        name = self.sender().objectName()
        if visible:
            self._in_view = name
            self.header.setVisible(name not in ("modes", "records"))
            self.modes_header.setVisible(name in ("modes", "records"))
            self._show_answer()

    def _training_changed(self) -> None:
        if self.header.isHidden():
            self.show_panel("classification")

    def _plan_modes(self, contents: Contents) -> Task[Outcome[StateModes]]:
        return saved(plan_modes(contents, self._selected()[0].state))

    def _show_modes(self, outcome: Outcome[StateModes]) -> None:
        result = outcome.result
        self.modes_header.show_answer(modes_views.answer(result), provenance(outcome.record))
        self.modes.show_modes(result)
        self.records.spectra.show_figure(modes_views.spectrum_figure(result))

    def _show(self, outcome: Outcome[BogieResult]) -> None:
        result = outcome.result
        self.states.show_table(bogie_views.state_table(result))
        if not result.new_states:
            self._states_panel.show_hint(
                "Import a new run to classify it.", action_label("import"), self._import
            )
        self.segments.message.say(" ".join(result.notes), Tone.DOUBT)
        self.accuracy.show_result(result)
        self._show_selection()

    def _import(self) -> None:
        self.document.requested.emit("import")

    def _show_selection(self) -> None:
        if not (outcome := self.runner.result):
            return
        result, trials = outcome.result, self._selected()
        state = next((each for each in result.states if each.name == trials[0].state), None)
        if state is None:
            return  # The result is out of date, and its successor is on its way.
        ids = [trial.id for trial in trials]
        self._state_ids = state.trial_ids
        self._subject = bogie_views.subject_name(state, ids)
        self.states.select_rows(at for at, each in enumerate(result.new_states) if each is state)
        self.labels.show_table(bogie_views.record_table(result, state))
        self.labels.select_rows([at for at, each in enumerate(state.trial_ids) if [each] == ids])
        self.segments.show_segments(result, self._subject, result.segments_of(ids))

    def _show_answer(self) -> None:
        if (outcome := self.runner.result) and self._subject:
            result = outcome.result
            if self._in_view == "accuracy" or not result.new_states:
                answer = bogie_views.answer(result)
            else:
                subject = self._subject + (" so far" if self.segments.replaying else "")
                answer = bogie_views.segments_answer(result, subject, self.segments.arrived)
            self.header.show_answer(answer, provenance(outcome.record))

    def _state_chosen(self, index: int) -> None:
        if outcome := self.runner.result:
            self.document.select_state(outcome.result.new_states[index].name)

    def _record_chosen(self, index: int) -> None:
        self.document.select([self._state_ids[index]])
