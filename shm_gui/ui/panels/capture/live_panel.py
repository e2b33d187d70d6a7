"""Live traces with their levels, and the steps for moving cables by hand."""

from shm_gui.instruments.bench import Reading
from shm_gui.instruments.wiring import Shot
from shm_gui.model.errors import InputError
from shm_gui.model.geometry import transducer_name
from shm_gui.model.presentation import Tone
from shm_gui.ui.panels.capture.session import Activity, Session
from shm_gui.ui.plots.figure_view import FigureView
from shm_gui.ui.widgets.basics import Chooser, button, row
from shm_gui.ui.widgets.panel import Panel
from shm_gui.ui.widgets.table_view import TableView
from shm_gui.workflows.capture_plan import Run, RunPlan
from shm_gui.workflows.capture_views import levels_table, live_figure


class LivePanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__("live", "Live traces")
        self._session = session
        self._shown: object = None
        self._watched: object = None
        self.chooser = Chooser("Shot to watch")
        self.chooser.activated.connect(self._follow_settings)
        self.watch_button = button(
            "Watch", self._toggle_watch, "eye-outline", "Fires bursts without storing them"
        )
        self.view = FigureView()
        self.levels = TableView()
        self.set_content(
            row(self.watch_button, self.chooser, None), (self.view, 2), (self.levels, 1)
        )
        session.changed.connect(self._follow_settings)
        session.ticked.connect(self._show)
        session.failed.connect(self._failed)
        self._show()

    def _plan(self) -> Run:
        run = self._session.plan(RunPlan())
        self.chooser.set_choices([(shot, _shot_name(shot)) for shot in run.shots])
        return run

    def _toggle_watch(self) -> None:
        if self._session.activity == Activity.WATCHING:
            self._session.stop()
        else:
            self._watched = None
            self._watch()

    def _watch(self) -> None:
        """Start, or start again if the shot or the settings have changed."""
        try:
            run = self._plan()
        except InputError as error:
            self.message.say(str(error))
            self._session.stop()
            return
        if (wanted := (self.chooser.value, run.recording)) != self._watched:
            self._watched = wanted
            self.message.hide()
            self._session.watch(*wanted)

    def _follow_settings(self) -> None:
        session = self._session
        watching = session.activity == Activity.WATCHING
        self.watch_button.setText("Stop watching" if watching else "Watch")
        self.watch_button.setEnabled(session.ready)
        self.chooser.setVisible(watching)
        if watching:
            self._watch()

    def _failed(self, activity: Activity, message: str) -> None:
        if activity == Activity.WATCHING:
            self.message.say(message)

    def _show(self) -> None:
        session = self._session
        steps, reading = session.cable_steps, session.reading
        if (shown := steps or reading or session.activity) == self._shown:
            return
        self._shown = shown
        if steps:
            lines = "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))
            text = f"The output is off. Move the cables:\n\n{lines}\n"
            self.show_hint(text, "Done, go on", session.confirm_cables, Tone.DOUBT)
            session.document.requested.emit("capture/live")
            self.hint_button.setFocus()
        elif reading:
            self._draw(reading)
        elif session.ready:
            text = "See what the transducers hear before you record. Nothing is stored."
            self.show_hint(text, "Watch live traces", self._toggle_watch)
        else:
            waiting = session.activity == Activity.DISCONNECTED
            self.show_hint("The traces appear here." if waiting else "Waiting for the bench…")

    def _draw(self, reading: Reading) -> None:
        self.show_content()
        self.view.show_figure(live_figure(reading, simulated=self._session.models is not None))
        self.levels.show_table(levels_table(reading))


def _shot_name(shot: Shot) -> str:
    return f"{transducer_name(shot.actuator)} to {', '.join(map(transducer_name, shot.receivers))}"
