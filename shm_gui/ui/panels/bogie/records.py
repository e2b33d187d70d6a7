"""One record's accelerations, above the mean spectra of its state."""

from functools import partial

from shm_gui.model.contents import Contents, Trial
from shm_gui.model.presentation import Figure
from shm_gui.model.progress import Progress
from shm_gui.storage.campaign import Campaign
from shm_gui.ui.document import Document
from shm_gui.ui.plots.detail import prepare
from shm_gui.ui.plots.figure_view import FigureView
from shm_gui.ui.runner import Runner, Task
from shm_gui.ui.widgets.panel import Panel
from shm_gui.workflows.bogie import selected_records
from shm_gui.workflows.signals import Browse, browse


def _traces(contents: Contents, trial: Trial, campaign: Campaign, progress: Progress) -> Figure:
    figure = browse(campaign, contents, Browse((trial,)), progress).figure
    prepare(figure)
    return figure


class RecordsPanel(Panel):
    def __init__(self, document: Document) -> None:
        self.traces, self.spectra = FigureView(), FigureView()
        super().__init__("records", "Records and spectra", (self.traces, 1), (self.spectra, 1))
        self._document = document
        show = self.traces.show_figure
        self.runner = Runner(self, document, "Reading the record", self._plan, show, [self])
        document.selection_changed.connect(self.runner.update)

    def _plan(self, contents: Contents) -> Task[Figure]:
        trial = selected_records(contents, self._document.selection)[0]
        return Task(trial, partial(_traces, contents, trial))
