"""Which transducer drove each phase, and which one each channel recorded."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal

from shm_gui.model.contents import Trial, by_state
from shm_gui.model.layout import Role
from shm_gui.model.wording import counted, listed
from shm_gui.ui.document import Document
from shm_gui.ui.widgets.basics import Chooser, button, label, row
from shm_gui.ui.widgets.panel import Panel
from shm_gui.ui.widgets.table_view import TableView
from shm_gui.workflows import signals_wiring as wirings
from shm_gui.workflows.signals_wiring import Connection, Wiring


class WiringPanel(Panel):
    channel_chosen = Signal(int, int)
    """A phase and a channel in it, so that the user can see what the channel holds."""

    def __init__(self, document: Document) -> None:
        super().__init__("wiring", "Wiring")
        self._document = document
        self._groups: list[list[Trial]] = []
        self.group = Chooser("Trials")
        self.scope = label(wrap=True, muted=True)
        self.table = TableView(many=True)
        self.actuator = Chooser("Driven by")
        self.connection = Chooser("Recorded")
        self.in_turn = button(
            "Fill in the usual order",
            self._wire_in_turn,
            tip="Phase 1 is driven by PZT1 and records the others in order; phase 2 by PZT2, "
            "and so on. Mark any drive channels first.",
        )
        choosers = row("Driven by", (self.actuator, 1), "Recorded", (self.connection, 1))
        self.set_content(self.group, self.scope, (self.table, 1), choosers, row(self.in_turn, None))
        self.group.activated.connect(self._show)
        self.actuator.activated.connect(self._set_actuator)
        self.connection.activated.connect(self._set_connection)
        self.table.selection_changed.connect(self._show_selected)
        self.table.row_chosen.connect(self._row_chosen)
        document.changed.connect(self._load)
        self._load()

    @property
    def _trials(self) -> list[Trial]:
        return self._groups[self.group.value]

    @property
    def _wiring(self) -> Wiring:
        return self._trials[0].layout.phases

    @property
    def _selected(self) -> list[tuple[int, int]]:
        rows = wirings.wiring_rows(self._wiring)
        return [rows[at] for at in self.table.selected_rows]

    def _load(self) -> None:
        self._groups = list(wirings.trials_by_wiring(self._document.contents).values())
        if not self._groups:
            self.show_hint("Once guided-wave trials are imported, name their transducers here.")
            return
        self.group.set_choices(
            [(at, listed(by_state(trials), 2)) for at, trials in enumerate(self._groups)]
        )
        self.group.setVisible(len(self._groups) > 1)
        self.show_content()
        self._show()

    def _show(self) -> None:
        self.scope.setText(
            f"This describes {counted(len(self._trials), 'trial')}. To change it, select rows "
            "and choose below."
        )
        self.table.show_table(wirings.wiring_table(self._wiring))
        placed = len(self._document.contents.setup.transducer_xy_m)
        # One to spare, so that any number can be reached before the transducers are placed.
        count = max(placed, wirings.transducers_needed(self._wiring) + (not placed))
        choices: list[Connection] = [None, *range(count), Role.DRIVE]
        named = [(each, wirings.connection_name(each)) for each in choices]
        self.actuator.set_choices(named[:-1])
        self.connection.set_choices(named)
        self._show_selected()

    def _show_selected(self) -> None:
        selected, writable = self._selected, not self._document.campaign.read_only
        self.in_turn.setEnabled(writable)
        for chooser in (self.actuator, self.connection):
            chooser.setEnabled(writable and bool(selected))
        if selected:
            phase = self._wiring[selected[0][0]]
            self.actuator.choose(phase.actuator)
            self.connection.choose(wirings.connection_of(phase.channels[selected[0][1]]))

    def _row_chosen(self, at: int) -> None:
        selection = self._document.selection
        if not selection or selection[0].layout.phases != self._wiring:
            self._document.select([self._trials[0].id])
        self.channel_chosen.emit(*wirings.wiring_rows(self._wiring)[at])

    def _set_actuator(self) -> None:
        phases = {phase for phase, _ in self._selected}
        self._change(partial(wirings.with_actuator, phases=phases, actuator=self.actuator.value))

    def _set_connection(self) -> None:
        connection = self.connection.value
        self._change(partial(wirings.with_connection, rows=self._selected, connection=connection))

    def _wire_in_turn(self) -> None:
        placed = len(self._document.contents.setup.transducer_xy_m)
        self._change(partial(wirings.wired_in_turn, transducer_count=placed))

    def _change(self, change: Callable[[Wiring], Wiring]) -> None:
        self.message.hide()
        rewire = partial(
            wirings.rewire, trial_ids={each.id for each in self._trials}, change=change
        )
        self._document.edit("change the wiring", rewire, on_error=self._refused)

    def _refused(self, message: str) -> None:
        self.message.say(message)
        self._show_selected()
