"""The manual, read offline from the pages that ship with the program."""

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QDesktopServices, QImage, QTextCursor, QTextDocument
from PySide6.QtWidgets import QDialog, QTextBrowser, QWidget

from shm_gui.model.paths import DOCS
from shm_gui.ui.theme import SPACING
from shm_gui.ui.widgets.basics import button, column, row

_PICTURE_WIDTH = 820


class _Browser(QTextBrowser):
    def space_out(self) -> None:
        """Qt's Markdown leaves no room above a heading."""
        block = self.document().begin().next()
        while block.isValid():
            style, cursor = block.blockFormat(), QTextCursor(block)
            if style.headingLevel():
                style.setTopMargin(3 * SPACING)
                style.setBottomMargin(SPACING)
                cursor.setBlockFormat(style)
            block = block.next()

    def loadResource(self, kind: int, name: QUrl | str) -> object:
        if kind != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(kind, name)
        picture = QImage(self.source().resolved(name).toLocalFile())
        picture.setDevicePixelRatio(max(1, picture.width() / _PICTURE_WIDTH))
        return picture


class Guide(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("shm-gui guide")
        self.browser = _Browser(openLinks=False)
        self.browser.document().setDocumentMargin(3 * SPACING)
        self.browser.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAsNeeded)
        self.browser.anchorClicked.connect(self._follow)
        self.browser.sourceChanged.connect(self.browser.space_out)
        buttons = row(
            button("Back", self.browser.backward, "arrow-left"),
            button("Contents", self._show_contents, "format-list-bulleted"),
            None,
        )
        self.setLayout(column(buttons, self.browser, margin=SPACING))
        self.resize(_PICTURE_WIDTH + 80, 660)

    def show_page(self, name: str) -> None:
        self.browser.setSource(QUrl.fromLocalFile(DOCS / f"{name}.md"))
        self.show()
        self.raise_()

    def _show_contents(self) -> None:
        self.show_page("index")

    def _follow(self, link: QUrl) -> None:
        address = self.browser.source().resolved(link)
        if address.isLocalFile():
            self.browser.setSource(address)
        else:
            QDesktopServices.openUrl(address)
