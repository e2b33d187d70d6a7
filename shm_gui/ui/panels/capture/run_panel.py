"""The run plan, with Record, Pause, Stop and Resume."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QCheckBox, QComboBox, QMenu, QProgressBar, QPushButton, QWidget

from shm_gui.model.errors import InputError
from shm_gui.model.geometry import transducer_name
from shm_gui.model.presentation import Tone
from shm_gui.model.wording import listed
from shm_gui.ui.panels.capture.session import Activity, Session
from shm_gui.ui.widgets.basics import button, column, label, row, tooltip
from shm_gui.ui.widgets.panel import Panel
from shm_gui.ui.widgets.settings_form import SettingsButton, SettingsForm
from shm_gui.workflows.capture import stopped_run
from shm_gui.workflows.capture_plan import (
    OPEN_RUN,
    RECORD_SETTINGS,
    Run,
    RunPlan,
    check_run,
    next_plan,
    transducer_count,
)
from shm_gui.workflows.capture_views import run_summary, stopped_summary

_BAR_STEPS = 1000


class RunPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__("run", "Run plan")
        self._session = session
        self._document = session.document
        self.form = SettingsForm(RunPlan())
        self.state = QComboBox(editable=True, insertPolicy=QComboBox.InsertPolicy.NoInsert)
        self.state.setToolTip(tooltip("A name for the structure's present condition."))
        self.state.setSizeAdjustPolicy(
            QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon
        )
        self.phases = QPushButton()
        self.phases.setToolTip(tooltip("The transducers that take a turn at driving."))
        self.phase_menu = QMenu(self.phases)
        self.phases.setMenu(self.phase_menu)
        self.as_baseline = QCheckBox("Use as the baseline")
        self.as_baseline.setToolTip(tooltip("The healthy state, against which others are judged."))
        self.form.form.insertRow(0, "State", self.state)
        self.form.form.insertRow(1, self.as_baseline)
        self.form.form.insertRow(4, "Phases", self.phases)
        self.settings_button = SettingsButton(self._document, RECORD_SETTINGS)
        self.summary = label(wrap=True, muted=True)
        self._plan_page = QWidget()
        self._plan_page.setLayout(column(self.form, row((self.summary, 1), self.settings_button)))
        self.record_button = button("Record", self._record, "record-circle-outline")
        self.pause_button = button("Pause", session.toggle_pause, "pause")
        self.stop_button = button("Stop", session.stop, "stop", "Esc. Saved trials are kept.")
        self.stop_button.setShortcut("Esc")
        self.resume_button = button("Resume the stopped run", self._resume, "play")
        self.bar = QProgressBar(maximum=_BAR_STEPS, textVisible=False)
        self.status = label(wrap=True)
        self.set_content(
            self._plan_page,
            row(self.record_button, self.pause_button, self.stop_button),
            *(self.bar, self.status, self.resume_button, None),
        )
        self._update_choices()
        self._show_plan(next_plan(self._document.contents, RunPlan(as_baseline=True)))
        for edited in (self.form.changed, self.state.editTextChanged, self.phase_menu.triggered):
            edited.connect(self._update)
        self.as_baseline.clicked.connect(self._update)
        session.changed.connect(self._update)
        session.ticked.connect(self._show_progress)
        session.failed.connect(self._failed)
        session.recorded.connect(self._suggest_next)
        self._update()

    @property
    def plan(self) -> RunPlan:
        actions = self.phase_menu.actions()
        actuators = tuple(index for index, action in enumerate(actions) if action.isChecked())
        state, as_baseline = self.state.currentText().strip(), self.as_baseline.isChecked()
        plan: RunPlan = self.form.settings
        return replace(plan, state=state, actuators=actuators, as_baseline=as_baseline)

    def _show_plan(self, plan: RunPlan) -> None:
        self.form.show_settings(plan)
        self.as_baseline.setChecked(plan.as_baseline)
        for index, action in enumerate(self.phase_menu.actions()):
            action.setChecked(index in plan.actuators or not plan.actuators)
        self.state.setEditText(plan.state)

    def _suggest_next(self, _: Run) -> None:
        self._show_plan(next_plan(self._document.contents, self.plan))

    def _update_choices(self) -> None:
        contents = self._document.contents
        if list(contents.states) != list(map(self.state.itemText, range(self.state.count()))):
            with QSignalBlocker(self.state):
                typed = self.state.currentText()
                self.state.clear()
                self.state.addItems(list(contents.states))
                self.state.setEditText(typed)
        count = transducer_count(contents, self._session.profile.wiring)
        if count != len(self.phase_menu.actions()):
            self.phase_menu.clear()
            for index in range(count):
                self.phase_menu.addAction(transducer_name(index)).setCheckable(True)
        actions = self.phase_menu.actions()
        chosen = [action.text() for action in actions if action.isChecked()]
        if not chosen:
            for action in actions:
                action.setChecked(True)
        self.phases.setText(listed(chosen, 2) if 0 < len(chosen) < count else f"All {count}")

    def _update(self) -> None:
        session, contents = self._session, self._document.contents
        recording = session.activity == Activity.RECORDING
        self._update_choices()
        self._plan_page.setEnabled(not recording)
        self.pause_button.setEnabled(recording)
        self.pause_button.setText("Go on" if recording and session.paused else "Pause")
        self.stop_button.setEnabled(session.job is not None)
        self.bar.setVisible(recording)
        can_record = session.ready and not self._document.campaign.read_only
        self.record_button.setEnabled(can_record)
        stopped = None if recording else contents.get(OPEN_RUN)
        self.resume_button.setVisible(stopped is not None)
        self.resume_button.setEnabled(can_record)
        if not recording:
            self.status.setText(stopped_summary(contents, stopped) if stopped else "")
            try:
                run = session.plan(self.plan)
                self.summary.setText(run_summary(run))
                self.form.message.say(check_run(contents, run), Tone.DOUBT)
            except InputError as error:
                self.form.message.say(str(error))

    def _show_progress(self) -> None:
        session = self._session
        if session.activity == Activity.RECORDING and session.job:
            status = session.job.status
            self.bar.setValue(round(status.fraction * _BAR_STEPS))
            self.status.setText(f"Paused. {status.step}" if session.paused else status.step)

    def _record(self) -> None:
        self.message.hide()
        try:
            self._session.record(self._session.plan(self.plan))
        except InputError as error:
            self.form.message.say(str(error))

    def _resume(self) -> None:
        self.message.hide()
        self._session.record(stopped_run(self._document.contents), resume=True)

    def _failed(self, activity: Activity, message: str) -> None:
        if activity == Activity.RECORDING:
            self.message.say(message)
