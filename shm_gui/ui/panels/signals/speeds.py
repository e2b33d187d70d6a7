"""The dispersion curves of the campaign's plate."""

from shm_gui.model.contents import Contents
from shm_gui.model.errors import NotReady
from shm_gui.model.presentation import Figure, Table
from shm_gui.ui.document import Document
from shm_gui.ui.plots.figure_view import FigureView
from shm_gui.ui.runner import Runner, Task
from shm_gui.ui.widgets.panel import Panel
from shm_gui.ui.widgets.table_view import TableView
from shm_gui.workflows.plate_setup import burst_speeds_table, dispersion_figure

Speeds = tuple[Figure | None, Table | None]


class SpeedsPanel(Panel):
    def __init__(self, document: Document) -> None:
        self.plot = FigureView()
        self.table = TableView()
        self.table.setFixedHeight(7 * self.table.fontMetrics().height())
        super().__init__("speeds", "Wave speeds", (self.plot, 1), self.table)
        self.runner = Runner(self, document, "Computing wave speeds", _plan, self._show, [self])

    def _show(self, speeds: Speeds) -> None:
        figure, table = speeds
        if figure:
            self.plot.show_figure(figure)
        if table:
            self.table.show_table(table)
        self.table.setVisible(table is not None)


def _plan(contents: Contents) -> Task[Speeds]:
    setup = contents.setup
    if setup.material is None or setup.thickness_m is None:
        raise NotReady("Wave speeds need the plate's thickness and material.", "signals/plate")
    return Task(setup, lambda *_: (dispersion_figure(setup), burst_speeds_table(setup)))
