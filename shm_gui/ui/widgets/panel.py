"""The frame of every dock: its content, or else what to do next."""

from collections.abc import Callable

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QBoxLayout, QSizePolicy, QWidget

from shm_gui.model.presentation import Answer, Tone
from shm_gui.ui.theme import SPACING
from shm_gui.ui.widgets.banners import AnswerView, MessageBar, ToneIcon
from shm_gui.ui.widgets.basics import Item, button, column, label, row

_OUT_OF_DATE = "Out of date: recomputing…"


class Panel(QWidget):
    """`name` identifies the dock in remembered layouts. `items` are its content, from the top."""

    def __init__(self, name: str, title: str, *items: Item) -> None:
        super().__init__()
        self.setObjectName(name)
        self.setWindowTitle(title)
        self.message = MessageBar()
        """For an error or a notice that leaves the content in place."""
        self.hint = label(wrap=True)
        self.hint.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.hint.setMinimumWidth(60)
        self.hint_button = button("", self._act)
        self._action: Callable[[], object] | None = None
        self._hint_icon = ToneIcon(28)
        self._hint_page = QWidget()
        self._hint_page.setLayout(self._hint_layout())
        self._content = QWidget()
        self._content.setLayout(column(*items))
        self._pages = row((self._hint_page, 1), (self._content, 1))
        self.setLayout(column(self.message, (self._pages, 1), margin=SPACING // 2))
        self._hint_page.hide()
        # It floats above the content, so that the plots do not jump when it comes and goes.
        self._out_of_date = label(f"  {_OUT_OF_DATE}  ")
        self._out_of_date.setParent(self)
        self._out_of_date.setAutoFillBackground(True)
        self._out_of_date.setFrameShape(self._out_of_date.Shape.StyledPanel)
        self._out_of_date.hide()

    @property
    def has_content(self) -> bool:
        return not self._content.isHidden()

    def set_content(self, *items: Item) -> None:
        """For a subclass, whose widgets exist only after this class is set up."""
        layout = self._content.layout()
        assert isinstance(layout, QBoxLayout)
        layout.addLayout(column(*items), 1)

    def set_controls(self, *items: Item) -> None:
        """A row on top that stays in reach under a hint, for choices that can cause an error."""
        layout = self.layout()
        assert isinstance(layout, QBoxLayout)
        layout.insertLayout(0, row(*items))

    def show_content(self) -> None:
        self._show_page(self._content)

    def show_hint(
        self,
        text: str,
        button_text: str = "",
        action: Callable[[], object] | None = None,
        tone: Tone = Tone.PLAIN,
    ) -> None:
        self._action = action
        self._hint_icon.tone = tone
        self._hint_icon.update()
        self.hint.setText(text)
        self.hint_button.setText(button_text)
        self.hint_button.setVisible(bool(button_text))
        self._show_page(self._hint_page)

    def show_out_of_date(self) -> None:
        self._out_of_date.show()
        self._out_of_date.raise_()
        self._place_notice()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._place_notice()

    def sizeHint(self) -> QSize:
        return QSize(400, 260)

    def _hint_layout(self) -> QBoxLayout:
        centred = [row(None, each, None) for each in (self._hint_icon, self.hint_button)]
        return column(None, centred[0], self.hint, centred[1], None, margin=SPACING)

    def _show_page(self, page: QWidget) -> None:
        self._out_of_date.hide()
        (self._content if page is self._hint_page else self._hint_page).hide()
        page.show()

    def _place_notice(self) -> None:
        self._out_of_date.adjustSize()
        self._out_of_date.move((self.width() - self._out_of_date.width()) // 2, SPACING)

    def _act(self) -> None:
        if self._action:
            self._action()


class AnswerPanel(Panel):
    """A workspace's header: the answer, beside `controls` such as the choice of state.

    The controls stay in reach under a hint, so that a choice which gave an error can be changed.
    """

    def __init__(self, *controls: Item) -> None:
        self.answer = AnswerView()
        super().__init__("answer", "Answer", self.answer)
        self._pages.addLayout(row(*controls))
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Maximum)

    def show_answer(self, answer: Answer, footnote: str = "") -> None:
        self.answer.show_answer(answer, footnote)
        self.show_content()

    def sizeHint(self) -> QSize:
        return QWidget.sizeHint(self)

    def _hint_layout(self) -> QBoxLayout:
        self.hint.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        return row(self._hint_icon, (self.hint, 1), self.hint_button, margin=2 * SPACING)
