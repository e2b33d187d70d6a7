"""A saved result as it was made, with what stands behind it."""

from collections.abc import Sequence

from PySide6.QtWidgets import QDialog, QListWidget, QStackedWidget, QWidget

from shm_gui.model.contents import ResultRecord
from shm_gui.model.presentation import Answer, Column, Figure, Section, Table
from shm_gui.ui.dialogs.prompts import tie_to_document
from shm_gui.ui.document import Document
from shm_gui.ui.plots.figure_view import FigureView
from shm_gui.ui.theme import SPACING
from shm_gui.ui.widgets.banners import AnswerView
from shm_gui.ui.widgets.basics import column, row
from shm_gui.ui.widgets.table_view import TableView
from shm_gui.workflows.analyses import provenance


class SavedResultDialog(QDialog):
    def __init__(
        self, parent: QWidget, document: Document, record: ResultRecord, sections: Sequence[Section]
    ) -> None:
        super().__init__(parent)
        tie_to_document(self, document, f"Saved result: {record.subject}")
        settings = Table("Settings", (Column("Setting"), Column("Value")), record.settings)
        self._parts = [
            part for each in sections for part in each.parts if not isinstance(part, str)
        ]
        self._parts.append(settings)
        answers = [answer for each in sections for answer in each.answers]
        self.answer = AnswerView()
        self.answer.show_answer(
            answers[0] if answers else Answer(record.subject), provenance(record)
        )
        self.titles = QListWidget()
        self.titles.addItems([part.title for part in self._parts])
        self.table, self.figure = TableView(), FigureView()
        self._pages = QStackedWidget()
        self._pages.addWidget(self.table)
        self._pages.addWidget(self.figure)
        self.setLayout(
            column(self.answer, (row((self.titles, 1), (self._pages, 3)), 1), margin=2 * SPACING)
        )
        self.resize(1040, 600)
        self.titles.currentRowChanged.connect(self._show_part)
        self.titles.setCurrentRow(0)

    def _show_part(self, index: int) -> None:
        part = self._parts[index]
        if isinstance(part, Figure):
            self._pages.setCurrentWidget(self.figure)
            self.figure.show_figure(part)
        else:
            self._pages.setCurrentWidget(self.table)
            self.table.show_table(part)
