"""The stabilisation diagram with its modes, and picking them by hand."""

from collections.abc import Callable
from functools import partial

from shm_gui.analysis.modal.picking import Picks
from shm_gui.storage.campaign import Campaign
from shm_gui.ui.document import Document
from shm_gui.ui.plots.figure_view import FigureView
from shm_gui.ui.widgets.basics import Chooser, button, label, row
from shm_gui.ui.widgets.panel import Panel
from shm_gui.ui.widgets.table_view import TableView
from shm_gui.workflows import modes_views as views
from shm_gui.workflows.modes import StateModes, clear_picks, toggle_pole

_ADVICE = "Click a pole to see why it was kept or rejected, and to pick it by hand."


class ModesPanel(Panel):
    def __init__(self, document: Document) -> None:
        self.band = Chooser("Band")
        self.diagram, self.shape, self.table = FigureView(), FigureView(), TableView()
        self.reason = label(_ADVICE, wrap=True)
        self.reason.setMinimumSize(60, 2 * self.reason.fontMetrics().lineSpacing())
        self.pick = button("Add as a mode", self._toggle)
        self.reset = button("Clear picks", self._clear, tip="Return to the automatic modes.")
        super().__init__(
            "modes",
            "Modes",
            (self.diagram, 5),
            row(self.band, (self.reason, 1), self.pick, self.reset),
            (row((self.table, 3), (self.shape, 2)), 3),
        )
        self._document = document
        self._result: StateModes | None = None
        self._pole: int | None = None
        self.band.activated.connect(self._band_chosen)
        self.diagram.point_clicked.connect(self._pole_clicked)
        self.table.row_chosen.connect(self._mode_chosen)

    def show_modes(self, result: StateModes) -> None:
        if not self._result or self._result.found_digest != result.found_digest:
            self._pole = None
        self._result = result
        bands = [(band, views.band_text(band)) for band in reversed(result.found.bands)]
        self.band.set_choices([(None, "All bands"), *bands])
        self.table.show_table(views.mode_table(result))
        self.reset.setEnabled(result.picks != Picks())
        self._draw()

    def _draw(self) -> None:
        if not (result := self._result):
            return
        pole = self._pole
        mode = None if pole is None else views.mode_of_pole(result, pole)
        self.diagram.show_figure(views.stabilisation_figure(result, self.band.value, pole))
        self.reason.setText(_ADVICE if pole is None else views.pole_text(result, pole))
        self.pick.setEnabled(pole is not None)
        self.pick.setText("Add as a mode" if mode is None else "Remove this mode")
        self.table.select_rows([] if mode is None else [mode])
        self.shape.setVisible(bool(result.modes) and len(result.channels) > 1)
        if result.modes:
            self.shape.show_figure(views.shape_figure(result, result.modes[mode or 0]))

    def _band_chosen(self) -> None:
        self.diagram.canvas.zoomed = False
        self._draw()

    def _pole_clicked(self, series: int, point: int) -> None:
        if self._result and series < len(plotted := views.plotted_poles(self._result)):
            self._pole = int(plotted[series][point])
            self._draw()

    def _mode_chosen(self, index: int) -> None:
        if result := self._result:
            poles = result.modes[index].poles
            self._pole = int(poles[len(poles) // 2])
            if self.band.value:
                self.band.choose(views.band_of_pole(result, self._pole))
            self._draw()

    def _toggle(self) -> None:
        if self._result and self._pole is not None:
            self._edit("picking a mode", partial(toggle_pole, result=self._result, pole=self._pole))

    def _clear(self) -> None:
        if self._result:
            self._edit("clearing the picks", partial(clear_picks, state=self._result.state))

    def _edit(self, text: str, change: Callable[[Campaign], None]) -> None:
        self._document.edit(text, change, on_error=self.message.say)
