"""Trial quality: what is wrong with each recording, and the buttons to leave it out."""

from functools import partial

from PySide6.QtCore import Signal

from shm_gui.model.contents import Contents
from shm_gui.model.errors import NotReady
from shm_gui.model.layout import Kind
from shm_gui.ui.document import Document
from shm_gui.ui.runner import Runner, Task
from shm_gui.ui.widgets.banners import AnswerView
from shm_gui.ui.widgets.basics import button, label, row
from shm_gui.ui.widgets.panel import Panel
from shm_gui.ui.widgets.table_view import TableView
from shm_gui.workflows.signals_quality import Quality, check_quality, quality_answer, quality_table


class QualityPanel(Panel):
    trace_chosen = Signal(int, int)
    """The phase and channel of the chosen trial's first fault."""

    def __init__(self, document: Document) -> None:
        super().__init__("quality", "Trial quality")
        self._document = document
        self._quality = Quality()
        self.answer = AnswerView()
        self.table = TableView(many=True)
        self.findings = label(wrap=True)
        self.findings.setMinimumWidth(60)
        self.select_flagged = button(
            "Select flagged", self._select_flagged, tip="Every trial in use that has a finding"
        )
        self.exclude = button(
            "Exclude",
            partial(document.requested.emit, "exclude"),
            "cancel",
            "Leave the selected trials out of every analysis. Their samples are kept.",
        )
        self.include = button("Include", partial(document.requested.emit, "include"))
        buttons = row(self.select_flagged, None, self.exclude, self.include)
        self.set_content(self.answer, (self.table, 1), self.findings, buttons)
        self.runner = Runner(self, document, "Checking trials", self._plan, self._show, [self])
        self.table.selection_changed.connect(self._rows_selected)
        self.table.row_chosen.connect(self._row_chosen)
        document.selection_changed.connect(self._follow_selection)

    def _plan(self, contents: Contents) -> Task[Quality]:
        if all(trial.layout.kind == Kind.FEATURES for trial in contents.trials):
            raise NotReady("Recorded and imported signals are checked here for faults.")
        before = self._quality
        return Task(
            contents.trials,
            lambda campaign, progress: check_quality(campaign, contents, before, progress),
        )

    def _show(self, quality: Quality) -> None:
        self._quality = quality
        self.answer.show_answer(quality_answer(quality))
        self.table.show_table(quality_table(quality))
        self.select_flagged.setEnabled(bool(quality.flagged))
        self._follow_selection()

    def _follow_selection(self) -> None:
        selection, writable = self._document.selection, not self._document.campaign.read_only
        chosen = {trial.id for trial in selection}
        rows = [at for at, each in enumerate(self._quality.trials) if each.trial.id in chosen]
        self.table.select_rows(rows)
        # In full, since the table's last column is too narrow for a list of paths.
        self.findings.setText(self._quality.trials[rows[0]].summary if len(rows) == 1 else "")
        self.exclude.setEnabled(writable and any(not trial.excluded for trial in selection))
        self.include.setEnabled(writable and any(trial.excluded for trial in selection))

    def _rows_selected(self) -> None:
        self._document.select(self._quality.trials[at].trial.id for at in self.table.selected_rows)

    def _row_chosen(self, at: int) -> None:
        if trace := self._quality.trials[at].faulty_channel:
            self.trace_chosen.emit(*trace)

    def _select_flagged(self) -> None:
        self._document.select(self._quality.flagged)
