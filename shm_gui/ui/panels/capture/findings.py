"""The verdict on the state just recorded and, if it is damaged, the location."""

from functools import partial

from PySide6.QtWidgets import QWidget

from shm_gui.analysis.verdict.decision import Verdict
from shm_gui.model.contents import Contents
from shm_gui.ui.document import Document
from shm_gui.ui.runner import Runner, Task, saved
from shm_gui.ui.widgets.basics import button, row
from shm_gui.ui.widgets.panel import AnswerPanel
from shm_gui.workflows import locate_views, verdict_views
from shm_gui.workflows.analyses import Outcome
from shm_gui.workflows.diagnosis import Diagnosis, plan_diagnosis
from shm_gui.workflows.locate import Location, plan_location


class Findings(QWidget):
    """It runs the analyses of the Diagnose and Locate workspaces, which then find them saved."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.state = ""
        self._document = document
        self.evidence_button = button("Evidence", partial(self._open, "diagnose"), "stethoscope")
        self.map_button = button("Map", partial(self._open, "locate"), "crosshairs-gps")
        self.verdict = AnswerPanel(self.evidence_button)
        self.location = AnswerPanel(self.map_button)
        self.setLayout(row((self.verdict, 6), (self.location, 5)))
        self._judging = Runner(
            self, document, "Judging", self._plan_verdict, self._show_verdict, [self.verdict]
        )
        self._locating = Runner(
            self.location, document, "Locating", self._plan_place, self._show_place, [self.location]
        )

    def judge(self, state: str) -> None:
        """No state withdraws the answers."""
        if state != self.state:
            self.state = state
            self.verdict.show_hint("Judging…")
            self.location.show_hint("Locating…")
            self.location.hide()

    def _plan_verdict(self, contents: Contents) -> Task[Outcome[Diagnosis]]:
        return saved(plan_diagnosis(contents))

    def _plan_place(self, contents: Contents) -> Task[Outcome[Location]]:
        return saved(plan_location(contents, self.state))

    def _show_verdict(self, outcome: Outcome[Diagnosis]) -> None:
        state = next((each for each in outcome.result.states if each.name == self.state), None)
        if state:
            footnote = "Simulated" if outcome.record.simulated else ""
            self.verdict.show_answer(verdict_views.answer(state), footnote)
        else:
            self.verdict.show_hint(f"“{self.state}” is the baseline, so there is nothing to judge.")
        self.location.setVisible(state is not None and state.verdict.verdict == Verdict.DAMAGED)

    def _show_place(self, outcome: Outcome[Location]) -> None:
        self.location.show_answer(locate_views.answer(outcome.result))

    def _open(self, workspace: str) -> None:
        self._document.select_state(self.state)
        self._document.requested.emit(workspace)
