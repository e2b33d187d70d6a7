"""The choice of what a classifier learns from."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtWidgets import QListWidgetItem

from shm_gui.model.contents import by_state
from shm_gui.model.errors import NotReady
from shm_gui.model.presentation import Tone
from shm_gui.ui.document import Document
from shm_gui.ui.widgets.basics import Chooser, column, label, row
from shm_gui.ui.widgets.panel import Panel
from shm_gui.ui.widgets.tick_list import TickList
from shm_gui.workflows.classifier import CHOICE, Choice, current_choice, kinds_at_hand
from shm_gui.workflows.features import SOURCES


class TrainingPanel(Panel):
    """It stays in reach when training fails, so that the choice at fault can be changed."""

    def __init__(self, document: Document) -> None:
        self.source = Chooser("Features from")
        self.states = TickList(
            "Train on",
            "Tick one state to find what is unlike it, or several to tell them apart.",
        )
        self.features = TickList("Features", "Untick a feature that says nothing of the structure.")
        lists = row(
            (column(label("Train on"), (self.states, 1)), 1),
            (column(label("Features"), (self.features, 1)), 1),
        )
        super().__init__("features", "Features", row("Data", self.source, None), (lists, 1))
        self._document = document
        self._choice = Choice()
        self._feature_names: Sequence[str] = ()
        self.source.activated.connect(self._source_chosen)
        self.states.itemChanged.connect(self._state_ticked)
        self.features.itemChanged.connect(self._feature_ticked)
        document.changed.connect(self._load)
        self._load()

    def show_features(self, names: Sequence[str]) -> None:
        self._feature_names = names
        ignored = self._choice.ignored
        self.features.show_names(
            list(dict.fromkeys([*names, *ignored])), set(names).difference(ignored)
        )

    def _load(self) -> None:
        contents = self._document.contents
        try:
            choice = current_choice(contents)
        except NotReady:
            self.show_hint("The states and features to train on will be listed here.")
            return
        names = self._feature_names if choice.kind == self._choice.kind else ()
        self._choice = choice
        self.source.set_choices([(kind, SOURCES[kind]) for kind in kinds_at_hand(contents)])
        self.source.choose(choice.kind)
        self.states.show_names(list(by_state(contents.usable(choice.kind))), choice.train)
        self.show_features(names)
        self.show_content()

    def _store(self, choice: Choice) -> None:
        self.message.hide()
        self._document.put(CHOICE, choice)

    def _source_chosen(self) -> None:
        if self.source.value != self._choice.kind:
            self._store(Choice(self.source.value))

    def _state_ticked(self, _item: QListWidgetItem) -> None:
        if train := self.states.with_tick(True):
            self._store(replace(self._choice, train=train))
        else:
            self.message.say("Tick at least one state to train on.", Tone.DOUBT)

    def _feature_ticked(self, _item: QListWidgetItem) -> None:
        self._store(replace(self._choice, ignored=self.features.with_tick(False)))
