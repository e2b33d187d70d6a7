"""The active baseline: its scree plot, loadings and outlying trials, and another beside it."""

from functools import partial

from shm_gui.model.contents import Contents
from shm_gui.model.presentation import Table
from shm_gui.model.progress import Progress, part
from shm_gui.model.wording import counted
from shm_gui.storage.campaign import Campaign
from shm_gui.ui.document import Document
from shm_gui.ui.plots.figure_view import FigureView
from shm_gui.ui.runner import Runner, Task
from shm_gui.ui.widgets.basics import Chooser, PhaseChooser, button, label, row
from shm_gui.ui.widgets.panel import Panel
from shm_gui.ui.widgets.table_view import TableView
from shm_gui.workflows import baseline_review as views
from shm_gui.workflows.baseline_review import BaselineReview, review_baseline
from shm_gui.workflows.baselines import active_baseline
from shm_gui.workflows.diagnosis import CONDITIONING

Reviews = tuple[BaselineReview, BaselineReview | None, Table | None]


class BaselinesPanel(Panel):
    def __init__(self, document: Document) -> None:
        super().__init__("baselines", "Baselines")
        self._document = document
        self.active, self.other = Chooser("Active baseline"), Chooser("Compare with")
        self.phase, self.component = PhaseChooser(), Chooser("Component")
        self.summary = label(wrap=True)
        self.exclude = button("Exclude outlying trials", self._exclude_outlying)
        self.scree, self.loading, self.distances = FigureView(), FigureView(), FigureView()
        self.comparison = TableView()
        self.set_content(
            row(self.phase, self.component, (self.summary, 1), self.exclude),
            (row(self.scree, self.loading, self.distances, self.comparison), 1),
        )
        self.set_controls(
            *("Active", self.active, "Compare with", self.other, None),
            *(
                button(text, partial(document.requested.emit, action))
                for text, action in (("New…", "new-baseline"), ("Reuse…", "reuse-baseline"))
            ),
        )
        document.changed.connect(self._list_baselines)
        self._list_baselines()
        self.runner = Runner(
            self, document, "Modelling the baseline", self._plan, self._draw, [self]
        )
        self.active.activated.connect(self._activate)
        self.other.activated.connect(self.runner.update)
        self.phase.activated.connect(self._draw)
        self.component.activated.connect(self._draw)
        self.distances.point_clicked.connect(self._trial_clicked)

    def _list_baselines(self) -> None:
        contents = self._document.contents
        active = contents.active_baseline
        offered = [
            (each, each.name) for each in contents.baselines if not each.retired or each == active
        ]
        self.active.set_choices(offered if active else [(None, "None"), *offered])
        self.active.choose(active)
        others = [(each, each.name) for each in contents.baselines if each != active]
        self.other.set_choices([(None, "Nothing"), *others])

    def _activate(self) -> None:
        if self.active.value:
            self._document.activate(self.active.value)

    def _plan(self, contents: Contents) -> Task[Reviews]:
        baseline, other = active_baseline(contents), self.other.value
        conditioning = contents.get(CONDITIONING)

        def work(campaign: Campaign, progress: Progress) -> Reviews:
            look = partial(review_baseline, campaign, contents, conditioning=conditioning)
            review = look(baseline, progress=part(progress, 0, 0.5 if other else 1))
            if other is None:
                return review, None, None
            second = look(other, progress=part(progress, 0.5, 1))
            return review, second, views.comparison_table(review, second)

        members = [(each, contents.baseline_trials(each)) for each in (baseline, other) if each]
        return Task((members, conditioning), work)

    def _draw(self, *_: object) -> None:
        if not self.runner.result:
            return
        review, other, comparison = self.runner.result
        models = review.fitted.models
        self.phase.set_phases(map(review.layout.phase_name, range(len(models))))
        count = max(1, len(models[self.phase.value].loadings))
        self.component.set_choices([(each, f"Component {each + 1}") for each in range(count)])
        self.summary.setText(views.summary(review))
        self.exclude.setVisible(
            bool(len(review.outlying_ids)) and not self._document.campaign.read_only
        )
        self.scree.show_figure(views.scree_figure(review, self.phase.value, other))
        self.loading.show_figure(
            views.loading_figure(review, self.phase.value, self.component.value)
        )
        self.distances.show_figure(views.distance_figure(review))
        self.comparison.setVisible(comparison is not None)
        self.loading.setVisible(comparison is None)
        if comparison:
            self.comparison.show_table(comparison)

    def _trial_clicked(self, series: int, point: int) -> None:
        if self.distances.figure:
            self._document.select([int(self.distances.figure.series[series].x[point])])

    def _exclude_outlying(self) -> None:
        if self.runner.result:
            ids = self.runner.result[0].outlying_ids.tolist()
            text = f"excluding {counted(len(ids), 'outlying trial')}"
            self._document.edit(text, lambda campaign: campaign.exclude(ids))
