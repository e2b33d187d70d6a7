"""The Capture workspace."""

from shm_gui.ui.document import Document
from shm_gui.ui.panels.capture.bench_panel import BenchPanel
from shm_gui.ui.panels.capture.burst_panel import BurstPanel
from shm_gui.ui.panels.capture.header import Header
from shm_gui.ui.panels.capture.live_panel import LivePanel
from shm_gui.ui.panels.capture.plate_panel import PlatePanel
from shm_gui.ui.panels.capture.run_panel import RunPanel
from shm_gui.ui.panels.capture.session import Session
from shm_gui.ui.workspace import Workspace, side_by_side


class CaptureWorkspace(Workspace):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.session = Session(document, self)
        self.bench = BenchPanel(self.session)
        self.burst = BurstPanel(self.session)
        self.plate = PlatePanel(self.session)
        self.live = LivePanel(self.session)
        self.run = RunPanel(self.session)
        self.header = Header(self.session, self._add_damage)
        self.arrange(
            side_by_side(
                (29, [self.bench, self.burst, self.plate]), (44, self.live), (27, self.run)
            ),
            self.header,
        )

    def _add_damage(self) -> None:
        self.show_panel("plate")
        self.plate.add_damage()
