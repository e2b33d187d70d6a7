"""Marking the states whose condition is known, several at once."""

from functools import partial

from PySide6.QtWidgets import QDialog, QWidget

from shm_gui.model.contents import Known
from shm_gui.model.presentation import Column, Table, Tone
from shm_gui.ui.dialogs.prompts import tie_to_document
from shm_gui.ui.document import Document
from shm_gui.ui.theme import SPACING
from shm_gui.ui.widgets.basics import button, column, label, row
from shm_gui.ui.widgets.table_view import TableView
from shm_gui.workflows.states import mark_states

_TONES = {Known.HEALTHY: Tone.GOOD, Known.DAMAGED: Tone.BAD, Known.UNKNOWN: Tone.PLAIN}


class KnownStatesDialog(QDialog):
    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        tie_to_document(self, document, "Known states")
        self._document = document
        self.states = TableView(many=True)
        self.buttons = {
            known: button(known.capitalize(), partial(self._mark, known))
            for known in (Known.HEALTHY, Known.DAMAGED, Known.UNKNOWN)
        }
        guidance = label(
            "Select the states whose condition you know (Shift-click for a range), then mark them. "
            "Marks measure how good the tests are; they never change a verdict.",
            wrap=True,
        )
        self.done_button = button("Done", self.accept)
        marks = row("Mark as", *self.buttons.values(), None, self.done_button)
        self.setLayout(column(guidance, (self.states, 1), marks, margin=2 * SPACING))
        self.resize(480, 560)
        document.changed.connect(self._update)
        self.states.selection_changed.connect(self._update)
        self._update()

    def _update(self) -> None:
        states = self._document.contents.states.values()
        self.states.show_table(
            Table(
                "Known states",
                (Column("State"), Column("Known as"), Column("Trials")),
                tuple((each.name, each.known.value, each.record_count) for each in states),
                tuple(_TONES[each.known] for each in states),
            )
        )
        for each in self.buttons.values():
            each.setEnabled(bool(self.states.selected_rows))

    def _mark(self, known: Known) -> None:
        names = [str(self.states.table.rows[at][0]) for at in self.states.selected_rows]
        self._document.edit(
            f"marking states as {known}", partial(mark_states, names=names, known=known)
        )
