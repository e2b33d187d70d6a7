"""The import dialog: the proposal, a preview, and the user's corrections."""

import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeVar

import msgspec
from PySide6.QtCore import QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QLineEdit, QProgressBar, QWidget
from shiboken6 import isValid

from shm_gui.model.errors import InputError, NotReady
from shm_gui.model.presentation import Answer, Figure, Table, Tone
from shm_gui.model.progress import Progress, part
from shm_gui.storage.campaign import Campaign
from shm_gui.ui.actions import suited_workspace
from shm_gui.ui.dialogs.prompts import tie_to_document
from shm_gui.ui.document import Document
from shm_gui.ui.guide import Guide
from shm_gui.ui.importing.editable_table import EditableTable
from shm_gui.ui.jobs import Job
from shm_gui.ui.plots.detail import prepare
from shm_gui.ui.plots.figure_view import FigureView
from shm_gui.ui.preferences import preferences
from shm_gui.ui.theme import SPACING
from shm_gui.ui.widgets.banners import AnswerView, MessageBar
from shm_gui.ui.widgets.basics import button, column, label, row
from shm_gui.ui.widgets.panel import Panel
from shm_gui.ui.widgets.settings_form import SettingsForm
from shm_gui.workflows import import_views as views
from shm_gui.workflows.import_edits import choose_files, edit_channels, edit_files
from shm_gui.workflows.import_plan import MAPPINGS, ImportSettings, Mapping, Plan
from shm_gui.workflows.import_proposal import propose, with_new_settings
from shm_gui.workflows.import_sources import survey
from shm_gui.workflows.importing import Imported, carry_out

T = TypeVar("T")
_MAPPINGS_REMEMBERED = 20
_PROGRESS_MS = 50


def show_imported(document: Document, trial_ids: Sequence[int]) -> None:
    trials = [document.contents.trial_by_id[each] for each in trial_ids]
    document.requested.emit(suited_workspace(trials))


def _remembered() -> dict[str, Mapping]:
    """The mappings last used in any campaign."""
    with suppress(msgspec.DecodeError, InputError):
        stored = str(preferences().value(MAPPINGS.name, "{}"))
        return msgspec.json.decode(stored, type=dict[str, Mapping])
    return {}


def _remember(signature: str, mapping: Mapping) -> None:
    others = [pair for pair in _remembered().items() if pair[0] != signature]
    newest = dict([*others, (signature, mapping)][-_MAPPINGS_REMEMBERED:])
    preferences().setValue(MAPPINGS.name, msgspec.json.encode(newest).decode())


def _read(
    paths: Sequence[Path], campaign: Campaign, remembered: dict[str, Mapping], progress: Progress
) -> Plan:
    found = survey(paths, progress=part(progress, 0, 0.95))
    return propose(found, campaign, remembered, part(progress, 0.95, 1))


@dataclass(frozen=True)
class _Review:
    files: Table
    channels: Table
    answer: Answer
    missing: str = ""


def _review(plan: Plan, progress: Progress) -> _Review:
    tables = views.files_table(plan), views.channels_table(plan)
    try:
        return _Review(*tables, views.plan_answer(plan, progress))
    except NotReady as error:
        answer = Answer("One thing is missing", _short(str(error), plan), Tone.DOUBT)
        return _Review(*tables, answer, error.action)
    except InputError as error:
        return _Review(*tables, Answer("Not ready to import", _short(str(error), plan), Tone.BAD))


def _short(message: str, plan: Plan) -> str:
    """With its file named as in the table."""
    return message.removeprefix(f"{plan.root}{os.sep}")


def _preview(plan: Plan, place: int, progress: Progress) -> Figure:
    figure = views.preview(plan, plan.files[place], progress)
    prepare(figure)
    return figure


class ImportDialog(QDialog):
    def __init__(self, parent: QWidget, document: Document, paths: Sequence[Path]) -> None:
        super().__init__(parent)
        tie_to_document(self, document, f"Import into {Path(document.campaign.path or '').stem}")
        self._document = document
        self.plan: Plan | None = None
        self._previewed = 0
        self._jobs: dict[str, Job] = {}
        self._saving: Job | None = None

        self.answer = AnswerView()
        self.message = MessageBar()
        self.files = EditableTable()
        self.channels = EditableTable()
        self.match = QLineEdit(placeholderText="Any name", clearButtonEnabled=True)
        self.match.setAccessibleName("Only names with")
        self.form = SettingsForm(ImportSettings())
        self.preview = FigureView()
        self.preview_panel = Panel("preview", "Preview", self.preview)
        self.progress = QProgressBar(maximum=100)
        self.import_button = button("&Import", self._import, "import")
        self.cancel_button = button("Cancel", self.reject)
        self._body = QWidget()
        self._lay_out()

        self.files.edited.connect(self._files_edited)
        self.files.row_chosen.connect(self._show_preview)
        self.channels.edited.connect(self._channels_edited)
        self.match.textChanged.connect(self._match_edited)
        self.form.changed.connect(self._settings_edited)
        self.finished.connect(self._stop_jobs)
        self.addAction("Guide", QKeySequence("F1"), self._open_guide)
        self._ticker = QTimer(self, interval=_PROGRESS_MS)
        self._ticker.timeout.connect(self._show_progress)

        self._set_busy("Reading the files…")
        work = partial(_read, paths, document.campaign, _remembered())
        self._jobs["read"] = document.jobs.submit("Reading", work, self._proposed, self._unread)

    def _lay_out(self) -> None:
        hint = "Double-click a cell to correct it. Select several rows to change them together."
        left = column(
            row(label("Files", scale=1.1), None, "Only names with", self.match),
            (self.files, 1),
            label(hint, muted=True, wrap=True),
        )
        channels = column(label("Channels", scale=1.1), (self.channels, 1))
        right = column((self.preview_panel, 1), row((channels, 1), column(self.form, None)))
        self._body.setLayout(row((left, 6), (right, 7)))
        buttons = row(
            button("Guide", self._open_guide, "help-circle-outline"),
            (self.progress, 2),
            None,
            self.import_button,
            self.cancel_button,
        )
        self.setLayout(
            column(self.answer, self.message, (self._body, 1), buttons, margin=2 * SPACING)
        )
        self.resize(1260, 660)

    def _set_busy(self, headline: str = "") -> None:
        """No headline means that the work has ended."""
        self._body.setEnabled(not headline)
        self.import_button.setEnabled(not headline)
        self.progress.setValue(0)
        self.progress.setVisible(bool(headline))
        if headline:
            self.answer.show_answer(Answer(headline, tone=Tone.MUTED))
            self._ticker.start()
        else:
            self._ticker.stop()

    def _show_progress(self) -> None:
        self.progress.setValue(round(100 * (self._saving or self._jobs["read"]).status.fraction))

    def _unread(self, message: str) -> None:
        self._ticker.stop()
        self.progress.hide()
        self.answer.show_answer(Answer("Nothing to import", message, Tone.BAD))

    def _proposed(self, plan: Plan) -> None:
        self._set_busy()
        self._previewed = next((at for at, file in enumerate(plan.files) if file.included), 0)
        self.files.view.setFocus()
        self._adopt(plan)

    def _adopt(self, plan: Plan) -> None:
        self.plan = plan
        self.form.show_settings(plan.mapping.settings)
        self._submit("review", partial(_review, plan), self._reviewed, self.message.say)
        self._show_preview(self._previewed)

    def _submit(
        self,
        name: str,
        work: Callable[[Progress], T],
        on_done: Callable[[T], object],
        on_error: Callable[[str], object],
    ) -> None:
        if name in self._jobs:
            self._jobs[name].drop()
        self._jobs[name] = self._document.jobs.submit("", work, on_done, on_error)

    def _reviewed(self, review: _Review) -> None:
        first = not self.files.table.rows
        self.files.show_table(review.files)
        self.channels.show_table(review.channels)
        for each in (self.channels, self.form):
            each.setEnabled(bool(review.channels.rows))
        self.answer.show_answer(review.answer)
        if first and review.missing:
            editor = self.form.findChild(QWidget, review.missing.replace("-", "_")) or self.match
            editor.setFocus()

    def _show_preview(self, place: int) -> None:
        assert self.plan
        self._previewed = place
        work = partial(_preview, self.plan, place)
        self._submit("preview", work, self._draw_preview, self._no_preview)

    def _draw_preview(self, figure: Figure) -> None:
        self.preview_panel.show_content()
        self.preview.show_figure(figure)

    def _no_preview(self, message: str) -> None:
        assert self.plan
        self.preview_panel.show_hint(_short(message, self.plan), tone=Tone.DOUBT)

    def _change(self, change: Callable[[Plan], Plan]) -> None:
        assert self.plan
        try:
            plan = change(self.plan)
        except InputError as error:
            self.message.say(str(error))
        else:
            self.message.hide()
            self._adopt(plan)

    def _files_edited(self, rows: list[int], heading: str, text: str) -> None:
        self._change(partial(edit_files, rows=rows, heading=heading, text=text))

    def _channels_edited(self, rows: list[int], heading: str, text: str) -> None:
        self._change(partial(edit_channels, rows=rows, heading=heading, text=text))

    def _match_edited(self, pattern: str) -> None:
        self._change(partial(choose_files, pattern=pattern.strip()))

    def _settings_edited(self, settings: ImportSettings) -> None:
        self._change(partial(with_new_settings, settings=settings))

    def _import(self) -> None:
        # Taking the focus ends an edit that is still being typed.
        self.cancel_button.setFocus()
        plan = self.plan
        assert plan
        self._stop_jobs()
        self.message.hide()
        self._set_busy("Importing…")
        self._saving = self._document.long_edit(
            "importing",
            lambda campaign, progress: carry_out(campaign, plan, progress),
            self._imported,
            self._refused,
        )

    def _imported(self, imported: Imported) -> None:
        assert self.plan
        _remember(self.plan.signature, self.plan.mapping)
        if isValid(self):
            self.accept()
        show_imported(self._document, imported.trial_ids)

    def _refused(self, message: str) -> None:
        if isValid(self) and self.plan:
            self._saving = None
            self._set_busy()
            self._adopt(self.plan)
            self.message.say(f"Nothing was imported. {_short(message, self.plan)}")

    def _stop_jobs(self) -> None:
        for job in self._jobs.values():
            job.drop()
        if self._saving:
            # Not dropped: if it is too late to stop, the window must still learn of the trials.
            self._saving.cancel()

    def _open_guide(self) -> None:
        (self.findChild(Guide) or Guide(self)).show_page("import")
