"""Writes the report without holding up the window, and asks for what only a person can say."""

import time
from collections.abc import Generator
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QFormLayout,
    QLineEdit,
    QPlainTextEdit,
    QProgressBar,
    QWidget,
)

from shm_gui.model.contents import DETAILS, Details
from shm_gui.model.presentation import Tone
from shm_gui.model.wording import counted
from shm_gui.storage.files import write_bytes
from shm_gui.ui.dialogs.prompts import tie_to_document
from shm_gui.ui.document import Document
from shm_gui.ui.jobs import WRITER, Job, explain
from shm_gui.ui.preferences import ask_save_path, unused_path
from shm_gui.ui.report.pdf import Printer
from shm_gui.ui.theme import SPACING
from shm_gui.ui.widgets.banners import MessageBar
from shm_gui.ui.widgets.basics import column, label
from shm_gui.workflows.report import Report, gather_report

_SLICE_S = 0.005
_LONGEST_LINE = 200


def open_report_dialog(parent: QWidget, document: Document) -> None:
    """One click gives a report: beside the campaign if it can be, and never over an earlier one."""
    campaign = document.campaign
    assert campaign.path
    folder = None if campaign.read_only else campaign.path.parent
    path = unused_path(f"{campaign.path.stem} report", "pdf", folder)
    dialog = ReportDialog(parent, document)
    dialog.open()
    dialog.write(path)


class ReportDialog(QDialog):
    def __init__(self, parent: QWidget, document: Document) -> None:
        super().__init__(parent)
        tie_to_document(self, document, "Report")
        self._document = document
        self._path = Path()
        self._printed: Details | None = None
        """What the file holds, or is about to."""
        self._job: Job | None = None
        self._printing: tuple[Printer, Generator[float, None, None]] | None = None
        self._next_slice = QTimer(self, singleShot=True, interval=0)
        self._next_slice.timeout.connect(self._print_slice)

        details = document.contents.get(DETAILS)
        self.structure = QLineEdit(details.structure, placeholderText="What was inspected")
        self.operator = QLineEdit(details.operator, placeholderText="Who measured it")
        self.notes = QPlainTextEdit(details.notes, tabChangesFocus=True)
        self.notes.setPlaceholderText("What the reader should know or do")
        for line in (self.structure, self.operator):
            line.setMaxLength(_LONGEST_LINE)
        form = QFormLayout()
        form.addRow("&Structure", self.structure)
        form.addRow("&Operator", self.operator)
        form.addRow("Reviewer’s &notes", self.notes)
        self.bar = QProgressBar()
        self.bar.hide()
        self.message = MessageBar()
        buttons, role = QDialogButtonBox(), QDialogButtonBox.ButtonRole
        self.open_button = buttons.addButton("Open the report", role.AcceptRole)
        self.save_button = buttons.addButton("Save as…", role.ActionRole)
        self.save_button.clicked.connect(self._ask_path)
        self.close_button = buttons.addButton("Close", role.RejectRole)
        buttons.accepted.connect(self._open_or_update)
        buttons.rejected.connect(self.reject)
        self.finished.connect(self._leave)
        guidance = label(
            "These go on page one, with the verdict, and are kept in the campaign. "
            "All are optional.",
            wrap=True,
        )
        self.setLayout(
            column(guidance, (form, 1), self.bar, self.message, buttons, margin=2 * SPACING)
        )
        self.resize(560, 340)
        for edited in (
            self.structure.textChanged,
            self.operator.textChanged,
            self.notes.textChanged,
        ):
            edited.connect(self._label_button)

    @property
    def details(self) -> Details:
        texts = (self.structure.text(), self.operator.text(), self.notes.toPlainText())
        return Details(*(text.strip() for text in texts))

    def write(self, path: Path) -> None:
        self._path, self._printed = path, self.details
        self._keep_details()
        self._set_busy(True)
        self._job = self._document.jobs.submit(
            "Preparing the report",
            partial(gather_report, self._document.campaign, details=self.details),
            self._gathered,
            self._failed,
            partial(self._failed, "Cancelled.", Tone.PLAIN),
        )

    def _ask_path(self) -> None:
        file = self._document.campaign.path
        name = self.details.structure or (file.stem if file else "")
        if path := ask_save_path(self, "Save the report", f"{name} report", "PDF", "pdf"):
            self.write(path)

    def _set_busy(self, busy: bool) -> None:
        self.save_button.setEnabled(not busy)
        self.close_button.setText("Cancel" if busy else "Close")
        self.open_button.setEnabled(not busy)
        self._label_button()
        self.message.hide()
        self.bar.setRange(0, 0)
        self.bar.setVisible(busy)

    def _gathered(self, report: Report) -> None:
        printer = Printer(report)
        self._printing = printer, printer.steps()
        self.bar.setRange(0, 100)
        self._next_slice.start()

    def _print_slice(self) -> None:
        assert self._printing
        (printer, steps), deadline = self._printing, time.monotonic() + _SLICE_S
        try:
            for fraction in steps:
                if time.monotonic() > deadline:
                    self.bar.setValue(round(100 * fraction))
                    self._next_slice.start()
                    return
        except Exception as error:
            self._failed(explain(error))
            return
        content, path = printer.content, self._path
        self._job = self._document.jobs.submit(
            f"Writing {path.name}",
            lambda _: write_bytes(content, path),
            partial(self._written, printer.page_count),
            self._failed,
            lane=WRITER,
            cancellable=False,
        )

    def _written(self, page_count: int, _nothing: None) -> None:
        self._set_busy(False)
        self.message.say(f"Wrote {counted(page_count, 'page')} to {self._path}", Tone.GOOD)

    def _failed(self, message: str, tone: Tone = Tone.BAD) -> None:
        self._printed = None
        self._set_busy(False)
        self.message.say(message, tone)

    def _label_button(self) -> None:
        current = self._printed == self.details
        self.open_button.setText("Open the report" if current else "Update the report")

    def _open_or_update(self) -> None:
        if self._printed == self.details:
            QDesktopServices.openUrl(QUrl.fromLocalFile(self._path))
        else:
            self.write(self._path)

    def _keep_details(self) -> None:
        if self.details != self._document.contents.get(DETAILS):
            self._document.put(DETAILS, self.details)

    def _leave(self) -> None:
        self._keep_details()
        self._next_slice.stop()
        if self._job:
            self._job.drop()
        if self._printing:
            self._printing[1].close()
