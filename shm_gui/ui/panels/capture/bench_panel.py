"""Choosing, connecting and testing a bench."""

from functools import partial

from shm_gui.instruments.checkup import Check
from shm_gui.instruments.profile import BenchProfile
from shm_gui.instruments.virtual.bench import VirtualModels
from shm_gui.model.errors import InputError
from shm_gui.ui.panels.capture.profile_dialog import ProfileDialog
from shm_gui.ui.panels.capture.session import Activity, Session
from shm_gui.ui.widgets.basics import Chooser, button, label, row
from shm_gui.ui.widgets.exporting import export
from shm_gui.ui.widgets.panel import Panel
from shm_gui.ui.widgets.table_view import TableView
from shm_gui.workflows.bench import VIRTUAL_BENCH, save_log
from shm_gui.workflows.bench_profiles import load_profiles
from shm_gui.workflows.capture_plan import RunPlan
from shm_gui.workflows.capture_views import cables_table, checks_message

_UNTESTED = (
    "No driver has been tried on real hardware yet. Run Test connection first, "
    "and send in the traffic log if it finds a problem."
)


class BenchPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__("bench", "Bench")
        self._session = session
        self._virtual = session.document.contents.get(VIRTUAL_BENCH)
        self.dialog: ProfileDialog | None = None
        self.chooser = Chooser("Bench")
        self.chooser.activated.connect(self._chosen)
        self.edit_button = button("Edit…", self._edit, tip="Addresses, wiring and limits")
        self.new_button = button("New…", self._new, tip="Describe a real bench")
        self.connect_button = button("Connect", self._toggle_connection, "power-plug-outline")
        self.test_button = button(
            "Test connection", self._test, tip="Fires the burst and checks every command"
        )
        self.log_button = button("Save traffic log…", self._save_log)
        self.status = label(wrap=True)
        self.table = TableView()
        self.set_content(
            row((self.chooser, 1), self.edit_button, self.new_button),
            row(self.connect_button, self.test_button),
            self.status,
            (self.table, 1),
            label(_UNTESTED, wrap=True, muted=True),
            row(self.log_button, None),
        )
        session.changed.connect(self._update)
        session.failed.connect(self._failed)
        session.tested.connect(self._show_checks)
        profiles = self._load_profiles()
        simulated = session.document.contents.simulated
        self._choose(None if simulated else next(iter(profiles), None))

    def _new(self) -> None:
        self._open_dialog(BenchProfile(), False)

    def _load_profiles(self) -> dict[str, BenchProfile]:
        try:
            return load_profiles()
        except InputError as error:
            self.message.say(str(error))
            return {}

    def _choose(self, name: str | None) -> None:
        """A saved profile, or with None the virtual bench."""
        profiles = self._load_profiles()
        self.chooser.set_choices([(None, "Virtual bench"), *((each, each) for each in profiles)])
        if name in profiles:
            self.chooser.choose(name)
            self._session.choose_bench(profiles[name], None)
        else:
            self.chooser.choose(None)
            self._session.choose_bench(*self._virtual)
        self.table.show_table(cables_table(self._session.profile.wiring))

    def _chosen(self) -> None:
        self._choose(self.chooser.value)

    def _edit(self) -> None:
        self._open_dialog(self._session.profile, self._session.models is not None)

    def _open_dialog(self, profile: BenchProfile, virtual: bool) -> None:
        models = self._session.models if virtual else None
        self.dialog = ProfileDialog(self, self._session.document, profile, models)
        self.dialog.saved.connect(self._edited)
        self.dialog.open()

    def _edited(self, profile: BenchProfile, models: VirtualModels | None) -> None:
        if models:
            self._virtual = (profile, models)
            self._session.document.put(VIRTUAL_BENCH, self._virtual)
        self._choose(None if models else profile.name)

    def _toggle_connection(self) -> None:
        if self._session.activity == Activity.DISCONNECTED:
            self._session.connect_bench()
        else:
            self._session.disconnect_bench()

    def _test(self) -> None:
        try:
            self._session.test(self._session.plan(RunPlan()))
        except InputError as error:
            self.message.say(str(error))

    def _show_checks(self, checks: list[Check]) -> None:
        self.message.say(*checks_message(checks))

    def _save_log(self) -> None:
        export(self, "traffic log", "Text", "txt", partial(save_log, self._session.log))

    def _failed(self, activity: Activity, message: str) -> None:
        if activity in (Activity.CONNECTING, Activity.TESTING):
            self.message.say(message)

    def _update(self) -> None:
        session = self._session
        disconnected = session.activity == Activity.DISCONNECTED
        for widget in (self.chooser, self.edit_button, self.new_button, self.connect_button):
            widget.setEnabled(disconnected or session.ready)
        self.test_button.setEnabled(session.ready)
        self.connect_button.setText("Connect" if disconnected else "Disconnect")
        if session.activity == Activity.CONNECTING:
            self.message.hide()
            self.status.setText("Connecting…")
        elif (connection := session.connection) and not disconnected:
            self.status.setText(f"{connection.origin}.")
        else:
            self.status.setText("Not connected.")
