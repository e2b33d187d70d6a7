"""What the report says: page one, then a chapter for each result that the campaign can give."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from typing import Any

from shm_gui import __version__
from shm_gui.model.contents import (
    ACTIVE_BASELINE,
    DETAILS,
    Contents,
    Details,
    ResultRecord,
)
from shm_gui.model.errors import InputError, NotReady
from shm_gui.model.layout import Kind
from shm_gui.model.presentation import Answer, Column, Figure, Section, Table, Tone
from shm_gui.model.progress import Progress, no_progress, part
from shm_gui.model.wording import listed, minute, now
from shm_gui.storage import codec
from shm_gui.storage.campaign import Campaign
from shm_gui.workflows.analyses import Analysis, Method, run
from shm_gui.workflows.baselines import named_baseline
from shm_gui.workflows.catalogue import methods
from shm_gui.workflows.report_chapters import baseline_chapter, excluded_chapter, setup_chapter

_URGENCY = (Tone.BAD, Tone.DOUBT, Tone.GOOD, Tone.PLAIN, Tone.MUTED)


@dataclass(frozen=True)
class Findings:
    """What one method found, the gravest first."""

    title: str
    answers: tuple[Answer, ...]


@dataclass(frozen=True, eq=False)
class Report:
    structure: str
    facts: tuple[tuple[str, str], ...]
    caveats: tuple[Answer, ...]
    """What the reader must know before trusting the findings."""
    findings: tuple[Findings, ...]
    picture: Figure | None
    """For page one: the one figure that says most."""
    notes: str
    chapters: tuple[Section, ...]
    simulated: bool


def gather_report(
    campaign: Campaign,
    progress: Progress = no_progress,
    *,
    baseline: str | None = None,
    details: Details | None = None,
) -> Report:
    """Saved results are used while they are current; the others are computed first.

    An analysis that cannot be done is reported as such, and does not stop the rest. The baseline
    and the details, if not given, are the campaign's.
    """
    stored = campaign.contents()
    if not any(trial.whole for trial in stored.trials):
        raise NotReady("There is nothing to report yet. Import or record some data.", "import")
    contents, caveats = _with_baseline(stored, baseline)
    if contents.simulated:
        caveats.insert(0, _simulation_caveat(contents))

    answers: dict[str, list[Answer]] = {}
    planned: list[tuple[Method[Any], Analysis[Any]]] = []
    for method in methods():
        found = answers.setdefault(method.title, [])
        try:
            planned += [(method, analysis) for analysis in method.defaults(contents)]
        except InputError as error:
            # A campaign is not expected to have every kind of data.
            if not (isinstance(error, NotReady) and error.action == "import"):
                found.append(Answer("Not done", str(error), Tone.MUTED))

    chapters: list[Section] = []
    records = []
    for done, (method, analysis) in enumerate(planned):
        step = part(progress, done / (len(planned) + 1), (done + 1) / (len(planned) + 1))
        step(0, method.title)
        try:
            outcome = run(campaign, analysis, step)
        except InputError as error:
            failure = Answer(f"Not done for “{analysis.subject}”", str(error), Tone.DOUBT)
            answers[method.title].append(failure)
            continue
        sections = method.sections(outcome.result)
        chapters += sections
        records.append((method.title, outcome.record))
        answers[method.title] += [answer for section in sections for answer in section.answers]

    last_step = part(progress, len(planned) / (len(planned) + 1), 1)
    details = details or contents.get(DETAILS)
    findings = [
        Findings(title, tuple(sorted(found, key=lambda answer: _URGENCY.index(answer.tone))))
        for title, found in answers.items()
        if found
    ]
    findings.sort(key=lambda each: not _judges(each.answers))
    nothing = Answer("Nothing was judged", "The campaign has nothing to compare.", Tone.MUTED)
    return Report(
        structure=details.structure or "Unnamed structure",
        facts=tuple(_facts(campaign, contents, details)),
        caveats=tuple(caveats),
        findings=tuple(findings) or (Findings("Findings", (nothing,)),),
        picture=_picture(chapters),
        notes=details.notes,
        chapters=(
            setup_chapter(contents),
            *baseline_chapter(campaign, contents, last_step),
            *chapters,
            excluded_chapter(contents),
            _settings_chapter(records),
        ),
        simulated=contents.simulated,
    )


def _judges(answers: Sequence[Answer]) -> bool:
    """Whether they give a verdict, which goes before what only describes."""
    return any(answer.tone in (Tone.BAD, Tone.DOUBT, Tone.GOOD) for answer in answers)


def _picture(chapters: Sequence[Section]) -> Figure | None:
    """Of the chapters that have a finding, the first map to scale, or else the first figure
    that is not one of a set, which would show one state as if it stood for all.
    """
    figures = [
        each
        for chapter in sorted(chapters, key=lambda chapter: not _judges(chapter.answers))
        for each in chapter.parts
        if chapter.answers and isinstance(each, Figure)
    ]
    alike = Counter((each.x_label, each.y_label) for each in figures)
    maps = (each for each in figures if each.to_scale)
    single = (each for each in figures if alike[each.x_label, each.y_label] == 1)
    return next(chain(maps, single), None)


def _with_baseline(contents: Contents, name: str | None) -> tuple[Contents, list[Answer]]:
    """The contents as if this baseline were active. With none at all, the first state serves."""
    guided, caveats = contents.usable(Kind.GUIDED), []
    if name is None:
        if contents.active_baseline or not guided:
            return contents, []
        name = guided[0].state
        assumption = f"None was chosen, so the first state recorded, “{name}”, is taken as healthy."
        caveats.append(Answer("Assumed baseline", assumption, Tone.DOUBT))
    baseline = named_baseline(contents, name)
    values = {**contents.values, ACTIVE_BASELINE.name: codec.to_json(baseline.id)}
    return replace(contents, baselines=(baseline,), values=values), caveats


def _simulation_caveat(contents: Contents) -> Answer:
    if all(trial.simulated for trial in contents.trials):
        return Answer("Simulated data", "Nothing in this report was measured.", Tone.DOUBT)
    names = [f"“{state.name}”" for state in contents.states.values() if state.simulated]
    return Answer("Partly simulated data", f"Not all measured: {listed(names)}.", Tone.DOUBT)


def _facts(campaign: Campaign, contents: Contents, details: Details) -> Iterator[tuple[str, str]]:
    yield "Operator", details.operator or "Not stated"
    if times := sorted(minute(trial.recorded_at) for trial in contents.trials if trial.recorded_at):
        yield "Recorded or imported", " to ".join(dict.fromkeys([times[0], times[-1]]))
    yield "Reported", f"{minute(now())}, by shm-gui {__version__}"
    if campaign.path:
        yield "Campaign file", campaign.path.name


def _settings_chapter(records: Sequence[tuple[str, ResultRecord]]) -> Section:
    alike = dict.fromkeys((title, record.settings) for title, record in records if record.settings)
    results = Table(
        "Results in this report",
        tuple(map(Column, ("Analysis", "Of", "Baseline", "Computed", "Version"))),
        tuple(
            (
                title,
                each.subject,
                each.baseline or None,
                minute(each.created_at),
                each.software_version,
            )
            for title, each in records
        ),
        note=f"This report was written by shm-gui {__version__}.",
    )
    return Section(
        "Settings and version",
        parts=(
            results,
            *(
                Table(f"Settings: {title}", (Column("Setting"), Column("Value")), settings)
                for title, settings in alike
            ),
        ),
    )
