"""Choosing the trials of a new baseline."""

from functools import partial

from PySide6.QtWidgets import QDialog, QDialogButtonBox, QLineEdit, QListWidget, QWidget
from shiboken6 import isValid

from shm_gui.analysis.verdict.settings import LEAST_TRIALS
from shm_gui.model.contents import Trial, by_state
from shm_gui.model.layout import Kind
from shm_gui.model.wording import counted, unused_name
from shm_gui.ui.dialogs.prompts import tie_to_document
from shm_gui.ui.document import Document
from shm_gui.ui.theme import SPACING
from shm_gui.ui.widgets.banners import MessageBar
from shm_gui.ui.widgets.basics import column, label, row
from shm_gui.workflows.baselines import create_baseline


class NewBaselineDialog(QDialog):
    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        tie_to_document(self, document, "New baseline")
        self._document = document
        guided = document.contents.usable(Kind.GUIDED)
        self._groups: list[tuple[str, tuple[Trial, ...]]] = list(by_state(guided).items())
        chosen = by_state(
            each for each in document.selection if each.usable and each.layout.kind == Kind.GUIDED
        )
        rows = [at for at, (name, trials) in enumerate(self._groups) if chosen.get(name) == trials]
        if len(rows) < len(chosen):
            trials = tuple(trial for group in chosen.values() for trial in group)
            self._groups.insert(0, ("Selected trials", trials))
            rows = [0]
        elif not rows and self._groups:
            ample = (at for at, (_, each) in enumerate(self._groups) if len(each) >= LEAST_TRIALS)
            rows = [next(ample, 0)]
        self.choices = QListWidget()
        self.choices.setSelectionMode(QListWidget.SelectionMode.ExtendedSelection)
        self.choices.addItems(
            [f"{name}  ({counted(len(each), 'trial')})" for name, each in self._groups]
        )
        self.name = QLineEdit()
        self.name.setAccessibleName("Name")
        self.message = MessageBar()
        self.buttons = QDialogButtonBox()
        self.buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
        self.create_button = self.buttons.addButton(
            "Use as baseline", QDialogButtonBox.ButtonRole.AcceptRole
        )
        self.buttons.accepted.connect(self._create)
        self.buttons.rejected.connect(self.reject)
        guidance = label(
            "Which trials show the structure in its healthy state? Ctrl-click chooses several "
            "states, such as one for each temperature. To use single trials, select them in the "
            "campaign tree first.",
            wrap=True,
        )
        self.setLayout(
            column(
                guidance,
                self.choices,
                row("Name", self.name),
                self.message,
                self.buttons,
                margin=2 * SPACING,
            )
        )
        self.resize(440, 420)
        self.choices.itemSelectionChanged.connect(self._chosen)
        self.choices.itemDoubleClicked.connect(self._create)
        for at in rows:
            self.choices.item(at).setSelected(True)
        self._chosen()

    def _selected(self) -> list[tuple[str, tuple[Trial, ...]]]:
        return [self._groups[index.row()] for index in self.choices.selectedIndexes()]

    def _chosen(self) -> None:
        selected = self._selected()
        self.create_button.setEnabled(bool(selected))
        if not self.name.isModified():
            taken = {each.name for each in self._document.contents.baselines}
            self.name.setText(
                unused_name(selected[0][0] if len(selected) == 1 else "Baseline", taken)
            )

    def _create(self) -> None:
        ids = {trial.id for _, trials in self._selected() for trial in trials}
        change = partial(create_baseline, name=self.name.text().strip(), trial_ids=ids)
        self.setEnabled(False)
        self._document.edit("creating a baseline", change, self._created, self._refused)

    def _created(self, _baseline_id: int) -> None:
        if isValid(self):
            self.accept()

    def _refused(self, message: str) -> None:
        if isValid(self):
            self.setEnabled(True)
            self.message.say(message)
