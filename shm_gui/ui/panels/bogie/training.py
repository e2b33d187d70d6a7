"""The states to train on."""

from shm_gui.model.errors import NotReady
from shm_gui.ui.document import Document
from shm_gui.ui.widgets.panel import Panel
from shm_gui.ui.widgets.tick_list import TickList
from shm_gui.workflows.bogie import TRAINING_STATES, training_states
from shm_gui.workflows.bogie_records import vibration_states


class TrainingPanel(Panel):
    """It stays in reach when training fails, so that the choice at fault can be changed."""

    def __init__(self, document: Document) -> None:
        self.states = TickList(
            "Train on",
            "Tick the states whose condition you know. With only one, every other record is "
            "either like it or novel.",
        )
        super().__init__("training", "Train on", self.states)
        self._document = document
        self._shown: object = None
        self.states.itemChanged.connect(self._ticked)
        document.changed.connect(self._load)
        self._load()

    def _load(self) -> None:
        contents = self._document.contents
        try:
            shown = list(vibration_states(contents)), training_states(contents)
        except NotReady:
            self.show_hint("The states to train on will be listed here.")
            return
        # Some other change must not undo a tick that is still on its way to the file.
        if shown != self._shown:
            self._shown = shown
            self.states.show_names(*shown)
        self.show_content()

    def _ticked(self) -> None:
        self._document.put(TRAINING_STATES, self.states.with_tick(True))
