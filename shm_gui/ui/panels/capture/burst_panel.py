"""The burst designer."""

from shm_gui.ui.panels.capture.session import Activity, Session
from shm_gui.ui.plots.figure_view import FigureView
from shm_gui.ui.widgets.panel import Panel
from shm_gui.ui.widgets.settings_form import SettingsForm
from shm_gui.workflows.capture_views import burst_figures


class BurstPanel(Panel):
    def __init__(self, session: Session) -> None:
        super().__init__("burst", "Burst")
        self._session = session
        self.form = SettingsForm(session.design)
        self.waveform, self.spectrum = FigureView(), FigureView()
        self.set_content(self.form, (self.waveform, 1), (self.spectrum, 1))
        self.form.changed.connect(session.set_design)
        session.changed.connect(self._update)
        self._update()

    def _update(self) -> None:
        self.form.setEnabled(self._session.activity != Activity.RECORDING)
        self.form.show_settings(self._session.design)
        figures = burst_figures(self._session.design)
        for view, figure in zip((self.waveform, self.spectrum), figures, strict=True):
            view.show_figure(figure)
