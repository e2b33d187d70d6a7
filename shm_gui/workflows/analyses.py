"""Running an analysis, and keeping its result with what stands behind it."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Generic, TypeVar

from shm_gui import __version__
from shm_gui.model.contents import Contents, ResultRecord, Trial
from shm_gui.model.presentation import Section
from shm_gui.model.progress import Progress, no_progress
from shm_gui.model.settings import described
from shm_gui.model.wording import minute, now
from shm_gui.storage import codec
from shm_gui.storage.campaign import Campaign

R = TypeVar("R")
_VALUES_PER_BATCH = 1 << 22


def digest_of(trials: Sequence[Trial], *others: object) -> str:
    """A fingerprint of trials, whose samples never change, and of any other encodable values."""
    layouts = {id(trial.layout): trial.layout for trial in trials}
    order = {key: number for number, key in enumerate(layouts)}
    members = [(trial.id, order[id(trial.layout)]) for trial in trials]
    return hashlib.sha256(codec.encode((members, list(layouts.values()), others))).hexdigest()


@dataclass(frozen=True, eq=False)
class Analysis(Generic[R]):
    """An analysis that is ready to run. Planning one is quick and reads no samples."""

    kind: str
    """Names the type of result in the file, so it never changes."""
    subject: str
    """Tells results of one kind apart, such as the state that was judged."""
    result_type: type[R]
    compute: Callable[[Campaign, Progress], R]
    trials: Sequence[Trial]
    """Every trial that it reads."""
    settings: tuple[Any, ...] = ()
    """Settings dataclasses."""
    baseline: str = ""
    depends_on: object = ()
    """Anything else that the result depends on, such as the set-up or the baseline's members."""

    @cached_property
    def digest(self) -> str:
        states = [trial.state for trial in self.trials]
        return digest_of(self.trials, states, self.settings, self.baseline, self.depends_on)


@dataclass(frozen=True, eq=False)
class Outcome(Generic[R]):
    record: ResultRecord
    result: R


@dataclass(frozen=True, eq=False)
class Method(Generic[R]):
    """What the campaign tree, the demos and the report need to know of a kind of result."""

    kind: str
    title: str
    result_type: type[R]
    defaults: Callable[[Contents], Sequence[Analysis[R]]]
    """The analyses that a campaign should have; may raise `NotReady`."""
    sections: Callable[[R], Sequence[Section]]


def run(campaign: Campaign, analysis: Analysis[R], progress: Progress = no_progress) -> Outcome[R]:
    """The saved result if it is still current; otherwise a new one, which is then saved."""
    saved = campaign.load_result(analysis.kind, analysis.subject, analysis.result_type)
    if saved and saved[0].digest == analysis.digest:
        return Outcome(*saved)
    result = analysis.compute(campaign, progress)
    record = ResultRecord(
        kind=analysis.kind,
        subject=analysis.subject,
        digest=analysis.digest,
        baseline=analysis.baseline,
        settings=tuple(
            (info.label, info.text(getattr(settings, name)))
            for settings in analysis.settings
            for name, info in described(settings).items()
        ),
        simulated=any(trial.simulated for trial in analysis.trials),
        software_version=__version__,
        created_at=now(),
    )
    # Under the campaign's lock, so that a superseded run cannot overwrite its successor's result.
    with campaign.database.reading():
        progress(1.0)
        campaign.save_result(record, result)
    return Outcome(record, result)


def provenance(record: ResultRecord) -> str:
    """One line on where a result came from."""
    parts = [
        "Simulated data" if record.simulated else "",
        f"Baseline “{record.baseline}”" if record.baseline else "",
        f"{minute(record.created_at)}, shm-gui {record.software_version}",
    ]
    return " · ".join(filter(None, parts))


def batches(trials: Sequence[Trial]) -> Iterator[Sequence[Trial]]:
    """Runs of like trials that are small enough to hold in memory, with all their phases."""
    if trials:
        layout = trials[0].layout
        values = layout.sample_count * sum(len(phase.channels) for phase in layout.phases)
        size = max(1, _VALUES_PER_BATCH // values)
        for start in range(0, len(trials), size):
            yield trials[start : start + size]
