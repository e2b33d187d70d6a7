"""The panels that show the plate."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QCheckBox

from shm_gui.analysis.density.estimators import Estimator
from shm_gui.analysis.location.survey import PathSurvey
from shm_gui.ui.plots.figure_view import FigureView
from shm_gui.ui.widgets.basics import Chooser, label, row, tooltip
from shm_gui.ui.widgets.panel import Panel
from shm_gui.workflows import locate_path_views, locate_views
from shm_gui.workflows.locate import Location


class ImagePanel(Panel):
    path_clicked = Signal(int)

    def __init__(self) -> None:
        self.view = FigureView()
        self.source = Chooser("Image", [(False, "All paths"), (True, "Selected path")])
        self.loci = QCheckBox("Loci")
        self.loci.setToolTip(tooltip("The curve that each echo's time allows, and the crossings"))
        advice = label("Click between two transducers to see that path", muted=True)
        advice.setMinimumWidth(1)
        super().__init__("image", "Image", row(self.source, self.loci, None, advice), self.view)
        self._shown: tuple[Location, PathSurvey] | None = None
        self.source.activated.connect(self._draw)
        self.loci.toggled.connect(self._draw)
        self.view.clicked.connect(self._clicked)

    def show_location(self, location: Location, selected: PathSurvey) -> None:
        self._shown = location, selected
        self._draw()

    def _draw(self) -> None:
        if self._shown:
            draw = locate_views.path_figure if self.source.value else locate_views.plate_figure
            self.view.show_figure(draw(*self._shown, loci=self.loci.isChecked()))

    def _clicked(self, x_mm: float, y_mm: float) -> None:
        if self._shown:
            self.path_clicked.emit(locate_path_views.path_at(*self._shown, x_mm / 1e3, y_mm / 1e3))


class ComparisonPanel(Panel):
    """The three estimators, beside one of the reference methods."""

    def __init__(self) -> None:
        self.views = [FigureView() for _ in range(len(Estimator) + 1)]
        self.reference = Chooser("Reference")
        rows = row(*self.views[:2]), row(*self.views[2:])
        super().__init__("compare", "Compare", *rows, row(None, "Reference", self.reference))
        self._location: Location | None = None
        self.reference.activated.connect(self._draw)

    def show_location(self, location: Location) -> None:
        self._location = location
        references = list(enumerate(location.comparisons))[len(Estimator) :]
        self.reference.set_choices([(index, image.method) for index, image in references])
        self._draw()

    def _draw(self) -> None:
        if location := self._location:
            indices = [*range(len(Estimator)), self.reference.value]
            for view, index in zip(self.views, indices, strict=True):
                view.show_figure(locate_views.comparison_figure(location, index))
