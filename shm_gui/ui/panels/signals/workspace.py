"""The Signals workspace: what was recorded, how well, and on which plate."""

from shm_gui.ui.document import Document
from shm_gui.ui.panels.signals.plate_editor import PlateEditor
from shm_gui.ui.panels.signals.quality import QualityPanel
from shm_gui.ui.panels.signals.speeds import SpeedsPanel
from shm_gui.ui.panels.signals.waveforms import WaveformPanel
from shm_gui.ui.panels.signals.wiring import WiringPanel
from shm_gui.ui.workspace import Workspace, side_by_side


class SignalsWorkspace(Workspace):
    def __init__(self, document: Document) -> None:
        super().__init__(document)
        self.waveforms = WaveformPanel(document)
        self.plate = PlateEditor(document)
        self.quality = QualityPanel(document)
        self.speeds = SpeedsPanel(document)
        self.wiring = WiringPanel(document)
        self.arrange(
            side_by_side(
                (62, [self.waveforms, self.plate]), (38, [self.quality, self.speeds, self.wiring])
            )
        )
        self.quality.trace_chosen.connect(self._show_trace)
        self.wiring.channel_chosen.connect(self.waveforms.show_channel)
        if not document.contents.trials:
            self.show_panel("plate")
            self.show_panel("speeds")

    def _show_trace(self, phase: int, channel: int) -> None:
        self.waveforms.show_channel(phase, channel)
        self.show_panel("waveforms")
