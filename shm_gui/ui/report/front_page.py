"""Page one: the structure, the findings and the reviewer's notes."""

from collections.abc import Iterator

from PySide6.QtGui import QPainter

from shm_gui.model.presentation import Tone
from shm_gui.model.wording import counted
from shm_gui.ui.report import blocks
from shm_gui.ui.report.blocks import BODY, CAPTION, CHAPTER, GAP, HEADING, SMALL, Block, Style, Text
from shm_gui.ui.report.figures import Plotter
from shm_gui.workflows.report import Findings, Report

TITLE = "Structural health report"
_LABEL_WIDTH = 150
_MOST_ANSWERS = 12
_PICTURE_HEIGHTS = (230, 400)


def front_page(report: Report, plotter: Plotter, width: int, height: float) -> list[Block]:
    """Each method lists as many of its findings as leave room for the notes. The picture
    takes what room remains, if that is enough."""
    top = [
        *blocks.paragraph(TITLE, Style(14, tone=Tone.MUTED), width),
        *blocks.paragraph(report.structure, blocks.TITLE, width, 0),
        *(_fact(*fact, width) for fact in report.facts),
        *(blocks.answer_block(caveat, width) for caveat in report.caveats),
    ]
    notes = [
        blocks.heading("Reviewer’s notes", HEADING, width),
        *blocks.paragraph(report.notes.strip() or "None.", BODY, width, GAP / 2),
    ]
    for count in range(_MOST_ANSWERS, 0, -1):
        found = [
            block
            for number, findings in enumerate(report.findings)
            for block in _findings(findings, count, width, CAPTION if number else CHAPTER)
        ]
        if blocks.total_height([*top, *found, *notes]) <= height:
            break
    room = int(height - blocks.total_height([*top, *found, *notes])) - 3 * GAP
    if report.picture and room >= _PICTURE_HEIGHTS[0]:
        found.append(plotter.block([report.picture], width, min(room, _PICTURE_HEIGHTS[1])))
    return [*top, *found, *notes]


def _fact(name: str, value: str, width: float) -> Block:
    label = Text(name, Style(BODY.size, tone=Tone.MUTED), _LABEL_WIDTH)
    text = Text(value, BODY, width - _LABEL_WIDTH)

    def paint(painter: QPainter) -> None:
        label.draw(painter)
        text.draw(painter, _LABEL_WIDTH)

    return Block(text.height, paint, 2)


def _findings(findings: Findings, count: int, width: float, first: Style) -> Iterator[Block]:
    yield blocks.heading(findings.title, HEADING, width)
    for number, answer in enumerate(findings.answers[:count]):
        yield blocks.answer_block(answer, width, CAPTION if number else first)
    if rest := findings.answers[count:]:
        grave = sum(answer.tone in (Tone.BAD, Tone.DOUBT) for answer in rest)
        more = f"The chapters give {counted(len(rest), 'more finding')}"
        attention = f", of which {grave} call for attention" if grave else ""
        yield from blocks.paragraph(f"{more}{attention}.", SMALL, width, GAP / 2)
