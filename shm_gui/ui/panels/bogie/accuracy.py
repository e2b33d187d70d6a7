"""How well the training states are told apart: confusion, methods and the error curve."""

from shm_gui.model.presentation import Tone
from shm_gui.ui.plots.figure_view import FigureView
from shm_gui.ui.widgets.basics import row
from shm_gui.ui.widgets.panel import Panel
from shm_gui.ui.widgets.table_view import TableView
from shm_gui.workflows import bogie_figures, bogie_views
from shm_gui.workflows.bogie import BogieResult


class AccuracyPanel(Panel):
    def __init__(self) -> None:
        self.confusion, self.methods = TableView(), TableView()
        self.errors = FigureView(), FigureView()
        super().__init__(
            "accuracy",
            "Accuracy",
            (row((self.confusion, 1), (self.methods, 1)), 1),
            (row(*self.errors), 1),
        )

    def show_result(self, result: BogieResult) -> None:
        found = result.found
        if not found.accuracy:
            self.show_hint(
                "Tick a second state to see how well the two are told apart.", tone=Tone.MUTED
            )
            return
        self.confusion.show_table(bogie_views.confusion_table(result, found.accuracy))
        self.methods.show_table(bogie_views.method_table(result))
        for dimension, view in enumerate(self.errors):
            view.setVisible(dimension < len(found.densities))
            if dimension < len(found.densities):
                view.show_figure(bogie_figures.error_figure(result, dimension))
