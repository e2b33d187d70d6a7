"""How good the tests are on the known states: rates and ROC curves."""

from shm_gui.ui.actions import action_label
from shm_gui.ui.document import Document
from shm_gui.ui.plots.figure_view import FigureView
from shm_gui.ui.widgets.basics import Item, PhaseChooser, column, row
from shm_gui.ui.widgets.panel import Panel
from shm_gui.ui.widgets.table_view import TableView
from shm_gui.workflows import welch_views
from shm_gui.workflows.diagnosis import Diagnosis


class _KnownStatesPanel(Panel):
    def __init__(self, document: Document, name: str, title: str, content: Item) -> None:
        super().__init__(name, title, content)
        self._document = document

    def _ask_for_known_states(self, what: str) -> None:
        text = f"Mark states as known healthy or damaged to see {what}."
        self.show_hint(text, action_label("mark-known"), self._mark_known)

    def _mark_known(self) -> None:
        self._document.requested.emit("mark-known")


class RatesPanel(_KnownStatesPanel):
    def __init__(self, document: Document) -> None:
        self.table = TableView()
        super().__init__(document, "rates", "Rates", self.table)

    def show_diagnosis(self, diagnosis: Diagnosis) -> None:
        if len(diagnosis.known.damaged):
            self.table.show_table(welch_views.rate_table(diagnosis))
        else:
            self._ask_for_known_states("the sensitivity and specificity of each test")


class RocPanel(_KnownStatesPanel):
    def __init__(self, document: Document) -> None:
        self.figure, self.phase = FigureView(), PhaseChooser()
        super().__init__(document, "roc", "ROC", row((self.figure, 1), column(self.phase, None)))
        self._diagnosis: Diagnosis | None = None
        self.phase.activated.connect(self._draw)

    def show_diagnosis(self, diagnosis: Diagnosis) -> None:
        if not welch_views.has_roc(diagnosis):
            self._ask_for_known_states("ROC curves, which need at least one of each")
            return
        self._diagnosis = diagnosis
        self.phase.set_phases(diagnosis.phase_names)
        self._draw()

    def show_phase(self, phase: int) -> None:
        self.phase.choose(phase)
        self._draw()

    def _draw(self) -> None:
        if self._diagnosis:
            self.figure.show_figure(welch_views.roc_figure(self._diagnosis, self.phase.value))
