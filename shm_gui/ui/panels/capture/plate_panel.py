"""The virtual plate: its damage, temperature and noise."""

from dataclasses import replace

from shm_gui.instruments.virtual.rig import Conditions
from shm_gui.model.errors import InputError
from shm_gui.ui.panels.capture.session import Session
from shm_gui.ui.plots.figure_view import FigureView
from shm_gui.ui.widgets.basics import button, row
from shm_gui.ui.widgets.panel import Panel
from shm_gui.ui.widgets.settings_form import SettingsForm
from shm_gui.workflows.bench import check_conditions
from shm_gui.workflows.capture_views import virtual_plate_figure


class PlatePanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__("plate", "Virtual plate")
        self._session = session
        self.form = SettingsForm(session.conditions)
        self.view = FigureView()
        edit = button("Edit the plate", self._edit_plate, tip="Size, material and transducers")
        self.set_content((self.view, 1), self.form, row(edit, None))
        self.form.changed.connect(self._change)
        self.view.clicked.connect(self._place_damage)
        session.changed.connect(self._update)
        self._update()

    def add_damage(self) -> None:
        self._change(replace(self._session.conditions, damage="hole"))

    def _edit_plate(self) -> None:
        self._session.document.requested.emit("signals/plate")

    def _place_damage(self, x_mm: float, y_mm: float) -> None:
        if min(x_mm, y_mm) >= 0:
            now = self._session.conditions
            place = {"x_m": round(x_mm) / 1e3, "y_m": round(y_mm) / 1e3}
            self._change(replace(now, damage=now.damage or "hole", **place))

    def _change(self, conditions: Conditions) -> None:
        try:
            check_conditions(self._session.virtual_setup, conditions)
        except InputError as error:
            self.message.say(str(error))
            self.form.show_settings(self._session.conditions)
        else:
            self.message.hide()
            self._session.set_conditions(conditions)

    def _update(self) -> None:
        session = self._session
        if session.models is None:
            self.show_hint("This plate exists only on the virtual bench. Choose that under Bench.")
            return
        self.show_content()
        self.form.show_settings(session.conditions)
        self.view.show_figure(virtual_plate_figure(session.virtual_setup, session.conditions))
