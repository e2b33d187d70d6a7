"""Tinted strips of text: the answer at the head of a workspace, and passing messages."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QToolButton, QWidget

from shm_gui.model.presentation import Answer, Tone
from shm_gui.ui.theme import SPACING, TONE_ICONS, current_theme, icon
from shm_gui.ui.widgets.basics import Aside, column, label, row


class ToneIcon(QWidget):
    """The tone as a shape, so that colour is never the only signal."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.tone = Tone.PLAIN
        self.setFixedSize(QSize(size, size))

    def paintEvent(self, _event: QPaintEvent) -> None:
        shade = Tone.MUTED if self.tone == Tone.PLAIN else self.tone
        with QPainter(self) as painter:
            icon(TONE_ICONS[self.tone], shade).paint(painter, self.rect())


class _Banner(QWidget):
    def __init__(self, icon_size: int) -> None:
        super().__init__()
        self._icon = ToneIcon(icon_size)
        self.detail = label(wrap=True)
        self.detail.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        # A long path or name must not widen the window.
        self.detail.setMinimumWidth(60)

    def _say(self, text: str, tone: Tone) -> None:
        self._icon.tone = tone
        self.detail.setText(text)
        self.update()

    def paintEvent(self, _event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(current_theme().tint(self._icon.tone))
            painter.drawRoundedRect(self.rect(), 4, 4)


class MessageBar(_Banner):
    """Hidden until it has something to say."""

    def __init__(self) -> None:
        super().__init__(18)
        dismiss = QToolButton(autoRaise=True)
        dismiss.setIcon(icon("close"))
        dismiss.setToolTip("Dismiss")
        dismiss.clicked.connect(self.hide)
        self.setLayout(row(self._icon, (self.detail, 1), dismiss, margin=SPACING // 2))
        self.hide()

    def say(self, text: str, tone: Tone = Tone.BAD) -> None:
        """No text hides the bar."""
        self._say(text, tone)
        self.setVisible(bool(text))


class AnswerView(_Banner):
    """The answer in words, with a footnote on where it came from."""

    def __init__(self) -> None:
        super().__init__(36)
        self.headline = label(scale=1.5)
        self.headline.setMinimumWidth(60)
        self.footnote = Aside()
        text = column(row(self.headline, (self.footnote, 1)), self.detail)
        text.setSpacing(0)
        self.setLayout(row(self._icon, (text, 1), margin=SPACING))

    def show_answer(self, answer: Answer, footnote: str = "") -> None:
        self.headline.setText(answer.headline)
        self.footnote.setText(footnote)
        self._say(answer.detail, answer.tone)
