"""The label of each segment, the densities behind it, and a replay."""

import numpy as np
from PySide6.QtCore import QSignalBlocker, Qt, QTimer, Signal
from PySide6.QtWidgets import QSlider

from shm_gui.model.arrays import IntArray
from shm_gui.model.presentation import Figure
from shm_gui.ui.plots.figure_view import FigureView
from shm_gui.ui.theme import icon
from shm_gui.ui.widgets.basics import Chooser, button, label, row, tooltip
from shm_gui.ui.widgets.panel import Panel
from shm_gui.workflows import bogie_figures as figures
from shm_gui.workflows import bogie_views as views
from shm_gui.workflows.bogie import BogieResult

_REPLAY_STEP_MS = 700


class SegmentsPanel(Panel):
    replayed = Signal()
    """The segments that have `arrived` changed."""

    def __init__(self) -> None:
        self.timeline, self.line, self.plane = FigureView(), FigureView(), FigureView()
        self.replay = button(
            "Replay", self._toggle_replay, "play", "Show the segments as they would arrive."
        )
        self.position = QSlider(Qt.Orientation.Horizontal)
        self.position.setPageStep(1)
        self.position.setAccessibleName("Segment")
        self.position.setFixedWidth(110)
        self.text = label()
        self.text.setMinimumWidth(60)
        self.compared = Chooser("Densities of")
        super().__init__(
            "classification",
            "Classification",
            (self.timeline, 4),
            row(self.replay, self.position, (self.text, 1), "Compare", self.compared),
            (row((self.line, 1), (self.plane, 1)), 5),
        )
        self._result: BogieResult | None = None
        self._subject = ""
        self._segments: IntArray = np.zeros(0, int)
        self._densities: list[tuple[FigureView, Figure]] = []
        self.clock = QTimer(self, interval=_REPLAY_STEP_MS)
        self.clock.timeout.connect(self._advance)
        self.position.valueChanged.connect(self._draw_segment)
        self.compared.activated.connect(self._draw_densities)
        self.timeline.clicked.connect(self._time_clicked)
        self.timeline.point_clicked.connect(self._point_clicked)

    @property
    def replaying(self) -> bool:
        return self.clock.isActive()

    @property
    def arrived(self) -> IntArray:
        """All the segments, or during a replay those up to the current one."""
        return self._segments[: self.position.value() + 1 if self.replaying else None]

    def show_segments(self, result: BogieResult, subject: str, segments: IntArray) -> None:
        self._set_replaying(False)
        self._result, self._subject, self._segments = result, subject, segments
        names = list(enumerate(result.trained))
        self.compared.set_choices([*(names[1:] or names), (None, "All states")])
        self.compared.choose(views.rival_state(result, segments))
        self.plane.setVisible(len(result.found.densities) > 1)
        if len(result.found.densities) > 1:
            self.plane.setToolTip(tooltip(figures.magnitude_text(result)))
        self.replay.setEnabled(len(segments) > 1)
        with QSignalBlocker(self.position):
            self.position.setRange(0, max(len(segments) - 1, 0))
            self.position.setValue(self.position.maximum())
        if self.timeline.figure:
            self.timeline.canvas.zoomed = False
        self._draw_densities()

    def _draw_densities(self) -> None:
        if result := self._result:
            state = self.compared.value
            states = range(len(result.trained)) if state is None else sorted({0, state})
            self._densities = [(self.line, figures.line_figure(result, states))]
            if len(result.found.densities) > 1:
                self._densities.append((self.plane, figures.plane_figure(result, state or 0)))
            self._draw_segment()

    def _draw_segment(self) -> None:
        if not (result := self._result):
            return
        at = self.position.value()
        self.timeline.show_figure(
            figures.timeline_figure(
                result, self._subject, self._segments, current=at, arrived=len(self.arrived)
            )
        )
        current = self._segments[at : at + 1].tolist()
        self.text.setText(" ".join(views.segment_text(result, each) for each in current))
        for view, figure in self._densities:
            view.show_figure(figures.with_segment(figure, result, *current) if current else figure)
        self.replayed.emit()

    def _time_clicked(self, time_s: float, _label: float = 0) -> None:
        if self._result:
            self.position.setValue(int(time_s // self._result.found.recipe.segment_s))

    def _point_clicked(self, series: int, point: int) -> None:
        if figure := self.timeline.figure:
            self._time_clicked(float(figure.series[series].x[point]))

    def _toggle_replay(self) -> None:
        self._set_replaying(not self.replaying)
        if self.replaying and self.position.value() == self.position.maximum():
            self.position.setValue(0)
        else:
            self._draw_segment()

    def _advance(self) -> None:
        if self.position.value() < self.position.maximum():
            self.position.setValue(self.position.value() + 1)
        else:
            self._toggle_replay()

    def _set_replaying(self, replaying: bool) -> None:
        if replaying:
            self.clock.start()
        else:
            self.clock.stop()
        self.replay.setText("Pause" if replaying else "Replay")
        self.replay.setIcon(icon("pause" if replaying else "play"))
