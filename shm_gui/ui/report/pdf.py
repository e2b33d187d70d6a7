"""Draws a report as a PDF, on the GUI thread, in steps short enough to keep a window alive."""

from collections.abc import Generator, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import groupby

from PySide6.QtCore import QBuffer, QMarginsF
from PySide6.QtGui import QPageLayout, QPageSize, QPainter, QPdfWriter

from shm_gui import __version__
from shm_gui.model.presentation import Figure, Section, Table, Tone
from shm_gui.ui.report import blocks
from shm_gui.ui.report.blocks import BODY, CHAPTER, SMALL, Block, Page, Style, Text
from shm_gui.ui.report.figures import Plotter
from shm_gui.ui.report.front_page import TITLE, front_page
from shm_gui.ui.report.tables import table_blocks
from shm_gui.workflows.report import Report

_MARGINS_MM = QMarginsF(18, 16, 18, 10)
_FOOTER_HEIGHT = 30
_LAYOUT_SHARE = 0.1


def _axes(part: str | Table | Figure) -> tuple[str, str] | None:
    return (part.x_label, part.y_label) if isinstance(part, Figure) else None


class Printer:
    """Run `steps` to its end, then read `content`."""

    def __init__(self, report: Report) -> None:
        self.page_count = 0
        self._report = report
        self._chapter_pages: dict[str, int] = {}
        self._plotter = Plotter()
        self._buffer = QBuffer()
        self._buffer.open(QBuffer.OpenModeFlag.WriteOnly)
        self._writer = QPdfWriter(self._buffer)
        self._writer.setTitle(f"{TITLE}: {report.structure}")
        self._writer.setCreator(f"shm-gui {__version__}")
        self._writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
        self._writer.setPageMargins(_MARGINS_MM, QPageLayout.Unit.Millimeter)
        # Plots size their text for the screen, so a pixel of the page must be one of the screen.
        self._writer.setResolution(self._plotter.dots_per_inch)
        self._width, self._height = self._writer.width(), self._writer.height() - _FOOTER_HEIGHT

    @property
    def content(self) -> bytes:
        return bytes(self._buffer.data().data())

    def steps(self) -> Generator[float, None, None]:
        """Yields the fraction done."""
        try:
            pages = yield from self._lay_out()
            self.page_count = len(pages)
            with QPainter(self._writer) as painter:
                painter.setRenderHint(QPainter.RenderHint.LosslessImageRendering)
                for done, page in enumerate(pages):
                    if done:
                        self._writer.newPage()
                    for _ in self._paint(painter, page, done + 1):
                        yield _LAYOUT_SHARE + (1 - _LAYOUT_SHARE) * done / len(pages)
        finally:
            self._plotter.close()

    def _lay_out(self) -> Generator[float, None, list[Page]]:
        front = front_page(self._report, self._plotter, self._width, self._height)
        chapters = {
            f"{number}  {chapter.title}": chapter
            for number, chapter in enumerate(self._report.chapters, 1)
        }
        body = [blocks.heading("Contents", CHAPTER, self._width)]
        body += [Block(1.5 * BODY.size, partial(self._paint_entry, title)) for title in chapters]
        for done, (title, chapter) in enumerate(chapters.items()):
            for block in self._chapter(title, chapter):
                body.append(block)
                yield _LAYOUT_SHARE * done / len(chapters)
        pages = blocks.paginate(front, self._height) + blocks.paginate(body, self._height)
        self._chapter_pages = {
            block.chapter: number for number, page in enumerate(pages, 1) for _, block in page
        }
        return pages

    def _chapter(self, title: str, chapter: Section) -> Iterator[Block]:
        yield replace(blocks.heading(title, CHAPTER, self._width), chapter=title)
        yield from (blocks.answer_block(answer, self._width) for answer in chapter.answers)
        for _, run in groupby(chapter.parts, _axes):
            yield from self._parts(list(run))

    def _parts(self, parts: Sequence[str | Table | Figure]) -> Iterator[Block]:
        if figures := [part for part in parts if isinstance(part, Figure)]:
            yield from self._plotter.blocks(figures, self._width)
        for part in parts:
            if isinstance(part, str):
                yield from blocks.paragraph(part, BODY, self._width)
            elif isinstance(part, Table):
                yield from table_blocks(part, self._width)

    def _paint_entry(self, title: str, painter: QPainter) -> None:
        Text(title, BODY, 0.9 * self._width, most_lines=1).draw(painter, 0, 4)
        Text(str(self._chapter_pages[title]), BODY, self._width, right=True).draw(painter, 0, 4)

    def _paint(self, painter: QPainter, page: Page, number: int) -> Iterator[None]:
        for y, block in page:
            for step in block.preparation:
                step()
                yield
            painter.save()
            painter.translate(0, y)
            block.paint(painter)
            painter.restore()
            yield
        y, width = self._height + _FOOTER_HEIGHT / 2, self._width
        Text(self._report.structure, SMALL, width / 2, most_lines=1).draw(painter, 0, y)
        if self._report.simulated:
            mark = Style(SMALL.size, bold=True, tone=Tone.DOUBT)
            Text("Simulated data", mark, 0.75 * width, right=True).draw(painter, 0, y)
        Text(f"Page {number} of {self.page_count}", SMALL, width, right=True).draw(painter, 0, y)
