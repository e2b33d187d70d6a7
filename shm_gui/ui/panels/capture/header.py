"""The head of the workspace: what to do next, or the verdict on the state just recorded."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from shm_gui.analysis.verdict.settings import LEAST_TRIALS
from shm_gui.model.presentation import Tone
from shm_gui.ui.actions import action_label
from shm_gui.ui.panels.capture.findings import Findings
from shm_gui.ui.panels.capture.session import Activity, Session
from shm_gui.ui.widgets.basics import column
from shm_gui.ui.widgets.panel import AnswerPanel
from shm_gui.workflows.capture_plan import OPEN_RUN, Run

_PLATE = "signals/plate"


class Header(QWidget):
    def __init__(self, session: Session, add_damage: Callable[[], object]) -> None:
        super().__init__()
        self._session = session
        self._add_damage = add_damage
        self.advice = AnswerPanel()
        self.findings = Findings(session.document)
        self.setLayout(column(self.advice, self.findings))
        session.changed.connect(self._update)
        session.recorded.connect(self._recorded)
        self._update()

    def _recorded(self, run: Run) -> None:
        self.findings.judge("" if run.plan.as_baseline else run.plan.state)
        self._update()

    def _edit_plate(self) -> None:
        self._session.document.requested.emit(_PLATE)

    def _update(self) -> None:
        session = self._session
        if session.activity == Activity.RECORDING:
            self.findings.judge("")
        judged = self.findings.state in session.document.contents.states
        self.advice.setVisible(not judged)
        self.findings.setVisible(judged)
        self._advise()

    def _advise(self) -> None:
        session, say = self._session, self.advice.show_hint
        virtual, contents = session.models is not None, session.document.contents
        if session.activity == Activity.DISCONNECTED and virtual:
            text = "Try the virtual bench, or describe your own instruments with New… under Bench."
            say(text, "Start the virtual bench", session.connect_bench)
        elif session.activity == Activity.DISCONNECTED:
            text = f"Switch on the instruments of “{session.profile.name}”, then connect."
            say(text, "Connect", session.connect_bench)
        elif session.document.campaign.read_only:
            say("This campaign is read-only. Use File ▸ Save a copy to record into it.")
        elif not session.ready and session.job:
            say(f"{session.job.title}{' (simulated)' if virtual else ''}…", tone=Tone.MUTED)
        elif contents.get(OPEN_RUN):
            say("A run stopped early. Resume it under Run plan, or record a new one.")
        elif contents.active_baseline is None:
            text = "First record the baseline: press Record while the structure is healthy."
            if contents.setup.transducer_xy_m:
                say(text)
            else:
                why = "To use a plate of your own" if virtual else "To get locations too"
                say(f"{text} {why}, describe it.", action_label(_PLATE), self._edit_plate)
        elif (count := len(contents.baseline_trials(contents.active_baseline))) < LEAST_TRIALS:
            text = f"A verdict needs {LEAST_TRIALS} baseline trials, and there are {count}."
            say(f"{text} Record more in that state, with Use as the baseline.", tone=Tone.DOUBT)
        elif virtual and not session.conditions.damage:
            text = "The baseline is ready. Damage the virtual plate, or leave it, and record again."
            say(text, "Add a damage", self._add_damage, Tone.GOOD)
        else:
            say("Press Record to compare the structure, as it is now, with the baseline.")
