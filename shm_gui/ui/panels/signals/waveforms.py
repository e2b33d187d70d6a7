"""The waveform browser. It shows whatever is selected in the campaign tree."""

from functools import partial

from PySide6.QtWidgets import QWidget

from shm_gui.model.contents import Contents
from shm_gui.model.errors import NotReady
from shm_gui.model.layout import Kind, Layout, Role
from shm_gui.model.progress import Progress
from shm_gui.storage.campaign import Campaign
from shm_gui.ui.document import Document
from shm_gui.ui.plots.detail import prepare
from shm_gui.ui.plots.figure_view import FigureView
from shm_gui.ui.runner import Runner, Task
from shm_gui.ui.widgets.basics import Chooser, PhaseChooser, label, row, tooltip
from shm_gui.ui.widgets.panel import Panel
from shm_gui.workflows.baselines import active_baseline
from shm_gui.workflows.signals import Against, Browse, Browsed, browse
from shm_gui.workflows.signals_figure import View

_STACKED, _OVERLAID = "stacked", "overlaid"


def _browse(contents: Contents, request: Browse, campaign: Campaign, progress: Progress) -> Browsed:
    browsed = browse(campaign, contents, request, progress)
    prepare(browsed.figure)
    return browsed


class WaveformPanel(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__("waveforms", "Waveforms")
        self._document = document
        self._wanted: tuple[int, int] | None = None
        self.phase = PhaseChooser()
        self.channel = Chooser("Channel")
        self.view = Chooser("View", [(each, each.value) for each in View])
        self.against = Chooser("Baseline", [(each, each.value) for each in Against])
        self.against.setToolTip(
            tooltip(
                "Compare with the mean of the active baseline. Compensation first takes out "
                "gain, trigger delay and temperature, which leaves what a damage scatters."
            )
        )
        self.plot = FigureView()
        self.note = label(wrap=True, muted=True)
        self.note.setMinimumWidth(60)
        self.set_content((self.plot, 1), self.note)
        choosers = (self.phase, self.channel, self.view, self.against)
        self._controls = QWidget()
        self._controls.setLayout(row(*choosers, None))
        self.set_controls(self._controls)
        self.runner = Runner(self, document, "Reading signals", self._plan, self._show, [self])
        for chooser in choosers:
            chooser.activated.connect(self.runner.update)
        document.selection_changed.connect(self.runner.update)

    def show_channel(self, phase: int, channel: int) -> None:
        self._wanted = (phase, channel)
        self.runner.update()

    def _plan(self, contents: Contents) -> Task[Browsed]:
        selection = self._document.selection
        trials = tuple(trial for trial in selection or contents.trials if trial.whole)
        self._controls.setVisible(bool(trials))
        if not trials and selection:
            raise NotReady("This trial was not recorded to its end.", "capture")
        if not trials:
            raise NotReady("There are no signals yet. Import or record some.", "import")
        trials = trials if selection else trials[-1:]  # The newest, as in the other workspaces.
        layout = trials[0].layout
        self._offer(layout)
        channel = self.channel.value
        request = Browse(
            trials,
            self.phase.value,
            channel if isinstance(channel, int) else None,
            self.view.value if layout.kind != Kind.FEATURES else View.WAVEFORM,
            self.against.value if layout.kind == Kind.GUIDED else Against.NOTHING,
            stacked=channel == _STACKED,
        )
        alone = request.against == Against.NOTHING
        members = () if alone else contents.baseline_trials(active_baseline(contents))
        return Task((request, members), partial(_browse, contents, request))

    def _offer(self, layout: Layout) -> None:
        """Make the choices those that these trials have."""
        self.phase.set_phases(map(layout.phase_name, range(len(layout.phases))))
        if self._wanted:
            self.phase.choose(self._wanted[0])
        channels = layout.phases[self.phase.value].channels
        choices: list[tuple[object, str]] = [
            (
                at,
                each.name
                if each.role == Role.SENSOR or each.name == "Drive"
                else f"Drive ({each.name})",
            )
            for at, each in enumerate(channels)
        ]
        if len(layout.phases[self.phase.value].sensors) > 1:
            choices[:0] = [(_STACKED, "All, stacked"), (_OVERLAID, "All, overlaid")]
        self.channel.set_choices(choices)
        if self._wanted:
            self.channel.choose(self._wanted[1])
        self._wanted = None
        self.phase.setVisible(len(layout.phases) > 1)
        self.view.setVisible(layout.kind != Kind.FEATURES)
        self.against.setVisible(layout.kind == Kind.GUIDED)

    def _show(self, browsed: Browsed) -> None:
        self.plot.show_figure(browsed.figure)
        advice = "" if self._document.selection else " Select others in the campaign tree."
        self.note.setText(browsed.note + advice)
