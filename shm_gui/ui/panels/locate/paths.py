"""The list of paths, and the densities of the selected one."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox

from shm_gui.analysis.location.survey import PathSurvey
from shm_gui.ui.document import Document
from shm_gui.ui.plots.figure_view import FigureView
from shm_gui.ui.widgets.basics import button, label, row, tooltip
from shm_gui.ui.widgets.panel import Panel
from shm_gui.ui.widgets.table_view import TableView
from shm_gui.workflows import locate_path_views
from shm_gui.workflows.locate import LOCATE_SETTINGS, Location


class PathsPanel(Panel):
    def __init__(self, document: Document) -> None:
        self.table = TableView()
        self.used = QCheckBox()
        self.used.setToolTip(tooltip("Clear this to leave the path out of every state's image"))
        self.use_all = button("Use all paths", self._use_all)
        super().__init__("paths", "Paths", (self.table, 1), row(self.used, None, self.use_all))
        self._document = document
        self._names: list[str] = []
        self._name = ""
        self.used.clicked.connect(self._switch)

    def show_location(self, location: Location) -> None:
        self._names = [each.path.name for each in location.paths]
        self.table.show_table(locate_path_views.path_table(location))
        self.use_all.setEnabled(bool(location.settings.paths_off))

    def select(self, index: int) -> None:
        self._name = self._names[index]
        self.table.select_rows([index])
        self.used.setText(f"Use {self._name}")
        self.used.setChecked(self._name not in self._paths_off())

    def _paths_off(self) -> set[str]:
        return set(self._document.contents.get(LOCATE_SETTINGS).paths_off)

    def _switch(self, used: bool) -> None:
        off = self._paths_off()
        self._store(off - {self._name} if used else off | {self._name})

    def _use_all(self) -> None:
        self._store(set())

    def _store(self, paths_off: set[str]) -> None:
        settings = self._document.contents.get(LOCATE_SETTINGS)
        self._document.put(LOCATE_SETTINGS, replace(settings, paths_off=tuple(sorted(paths_off))))


class DensityPanel(Panel):
    def __init__(self) -> None:
        self.view, self.test = FigureView(), label(wrap=True)
        self.refined = QCheckBox("Leave out outliers")
        self.refined.setToolTip(
            tooltip(
                "Repeat the estimates and the test without the times that lie more than three "
                "robust standard deviations from the median. The image does not change."
            )
        )
        super().__init__("density", "Density", self.view, row((self.test, 1), self.refined))
        self._survey: PathSurvey | None = None
        self.refined.toggled.connect(self._draw)

    def show_path(self, survey: PathSurvey) -> None:
        self._survey = survey
        self._draw()

    def _draw(self) -> None:
        if not (survey := self._survey):
            return
        if not survey.echoes:
            self.show_hint(f"{survey.path.name} hears no echo. Choose another path or state.")
            return
        refined = self.refined.isChecked()
        self.show_content()
        self.view.show_figure(locate_path_views.density_figure(survey, without_outliers=refined))
        self.test.setText(locate_path_views.normality_text(survey, without_outliers=refined))
