"""The evidence behind the verdict: where and when signals changed, history, reported trials."""

from PySide6.QtCore import Signal

from shm_gui.ui.document import Document
from shm_gui.ui.plots.figure_view import FigureView
from shm_gui.ui.widgets.basics import button, column, row
from shm_gui.ui.widgets.panel import Panel
from shm_gui.ui.widgets.table_view import TableView
from shm_gui.workflows import verdict_views
from shm_gui.workflows.diagnosis import Diagnosis, StateDiagnosis


class PathsPanel(Panel):
    """The table of paths. It drives `changes`, the panel that plots them."""

    path_opened = Signal()

    def __init__(self) -> None:
        self.table, self.map, self.trace = TableView(), FigureView(), FigureView()
        super().__init__("paths", "Paths", self.table)
        self.changes = Panel("changes", "Where and when", row((self.map, 3), (self.trace, 2)))
        self._shown: tuple[Diagnosis, StateDiagnosis] | None = None
        self._order: list[int] = []
        self.table.row_chosen.connect(self._show_row)
        self.table.row_activated.connect(self.path_opened)
        self.map.clicked.connect(self._map_clicked)

    def show_state(self, diagnosis: Diagnosis, state: StateDiagnosis) -> None:
        paths = state.verdict.paths
        if paths is None:
            for panel in (self, self.changes):
                panel.show_hint(state.verdict.reason)
            return
        self._shown, self._order = (diagnosis, state), verdict_views.ranked_paths(paths)
        self.table.show_table(verdict_views.path_table(diagnosis, state))
        self.show_content()
        if paths.judged.any():
            self.map.show_figure(verdict_views.contribution_figure(diagnosis, state))
            self.changes.show_content()
        else:
            self.changes.show_hint(state.verdict.reason)
        self._show_row(0)

    def _show_row(self, index: int) -> None:
        if self._shown:
            self.table.select_rows([index])
            self.trace.show_figure(verdict_views.path_figure(*self._shown, self._order[index]))

    def _map_clicked(self, _time_us: float, height: float) -> None:
        if (path := round(-height)) in self._order:
            self._show_row(self._order.index(path))


class HistoryPanel(Panel):
    def __init__(self, document: Document) -> None:
        self.figure = FigureView()
        super().__init__("history", "History", self.figure)
        self._document = document
        self.figure.point_clicked.connect(self._select_trial)

    def show_diagnosis(self, diagnosis: Diagnosis) -> None:
        if len(diagnosis.verdicts.trial_ids):
            self.figure.show_figure(verdict_views.history_figure(diagnosis))
        else:
            self.show_hint(diagnosis.states[0].verdict.reason)

    def _select_trial(self, series: int, point: int) -> None:
        if figure := self.figure.figure:
            self._document.select([int(figure.series[series].x[point])])


class ReportsPanel(Panel):
    def __init__(self, document: Document) -> None:
        self.table = TableView(many=True)
        self.open = button("Show signals", self._open, tip="Look at the selected trial's traces")
        self.exclude = button(
            "Exclude", self._exclude, "cancel", "Leave the selected trials out of every analysis"
        )
        self.exclude.setEnabled(not document.campaign.read_only)
        buttons = column(self.open, self.exclude, None)
        super().__init__("reports", "Reported trials", row((self.table, 1), buttons))
        self._document = document
        self._trial_ids: list[int] = []

    def show_diagnosis(self, diagnosis: Diagnosis) -> None:
        table = verdict_views.report_table(diagnosis)
        self._trial_ids = [each.trial_id for _, each in verdict_views.all_reports(diagnosis)]
        self.table.show_table(table)
        if not table.rows:
            self.show_hint(table.note)
        elif not self.table.selected_rows:
            self.table.select_rows([0])

    def _open(self) -> None:
        self._request("signals/waveforms")

    def _exclude(self) -> None:
        self._request("exclude")

    def _request(self, action: str) -> None:
        if rows := self.table.selected_rows:
            self._document.select(self._trial_ids[index] for index in rows)
            self._document.requested.emit(action)
