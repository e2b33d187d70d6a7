"""Colours and icons, in light and dark."""

from dataclasses import dataclass
from functools import cache
from typing import cast

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPalette
from PySide6.QtWidgets import QApplication

from shm_gui.model.presentation import Colour, Tone

SPACING = 6
TONE_ICONS = {
    Tone.GOOD: "check-circle",
    Tone.BAD: "alert-octagon",
    Tone.DOUBT: "alert",
    Tone.PLAIN: "information-outline",
    Tone.MUTED: "timer-sand",
}


@dataclass(frozen=True)
class Theme:
    window: str
    paper: str
    stripe: str
    line: str
    outline: str
    chosen: str
    text: str
    muted: str
    accent: str
    good: str
    bad: str
    doubt: str
    series: tuple[str, ...]

    def colour(self, colour: Colour) -> QColor:
        if isinstance(colour, Tone):
            return QColor(self.text if colour == Tone.PLAIN else getattr(self, colour.value))
        return QColor(self.series[colour % len(self.series)])

    def tint(self, tone: Tone) -> QColor:
        """A background that hints at the tone and leaves text readable."""
        colour = QColor(self.accent) if tone == Tone.PLAIN else self.colour(tone)
        colour.setAlpha(34)
        return colour


# The series follow Okabe and Ito's palette, which colour-blind readers can tell apart.
LIGHT = Theme(
    window="#f1f2f4",
    paper="#ffffff",
    stripe="#f7f8fa",
    line="#d0d4da",
    outline="#c8cdd4",
    chosen="#a9cdf5",
    text="#1c2127",
    muted="#6b7480",
    accent="#1565b0",
    good="#16794a",
    bad="#c22a2a",
    doubt="#a86400",
    series=("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#6f4c9b", "#55504a"),
)
DARK = Theme(
    window="#262a30",
    paper="#1a1d21",
    stripe="#202429",
    line="#414852",
    outline="#78828f",
    chosen="#1b4f88",
    text="#e6e9ed",
    muted="#9aa3ae",
    accent="#3b82cf",
    good="#52c48a",
    bad="#ff7b72",
    doubt="#efb44a",
    series=("#56b4e9", "#f08a3c", "#2fc79b", "#e194c1", "#f0e442", "#7f9cf5", "#b79ae0", "#c9c4bd"),
)

# Icons hold on to these objects, so changing one recolours every icon that is drawn with it.
_ICON_COLOURS = {tone: LIGHT.colour(tone) for tone in Tone}
_DISABLED_ICON = QColor(140, 146, 155, 150)


def current_theme() -> Theme:
    return DARK if QGuiApplication.palette().base().color().lightness() < 128 else LIGHT


def apply_theme(choice: str) -> None:
    """Use "light", "dark", or for anything else what the system uses."""
    application = cast(QApplication, QApplication.instance())
    dark_system = application.styleHints().colorScheme() == Qt.ColorScheme.Dark
    theme = {"light": LIGHT, "dark": DARK}.get(choice, DARK if dark_system else LIGHT)
    palette = QPalette(QColor(theme.window), QColor(theme.window))
    role = QPalette.ColorRole
    texts = (role.Text, role.WindowText, role.ButtonText)
    for roles, colour in (
        ((*texts, role.ToolTipText), theme.text),
        ((role.Base, role.ToolTipBase), theme.paper),
        ((role.AlternateBase,), theme.stripe),
        ((role.Mid,), theme.line),
        ((role.PlaceholderText,), theme.muted),
        ((role.Highlight, role.Accent), theme.accent),
        ((role.Link,), theme.series[0]),
        ((role.HighlightedText,), "#ffffff"),
    ):
        for each in roles:
            palette.setColor(each, QColor(colour))
    faded = QColor(theme.muted)
    faded.setAlpha(170)
    for each in texts:
        palette.setColor(QPalette.ColorGroup.Disabled, each, faded)
    if application.style().objectName() != "fusion":
        application.setStyle("Fusion")
    for tone, shared in _ICON_COLOURS.items():
        shared.setRgba(theme.colour(tone).rgba())
    application.setPalette(palette)
    # Fusion draws an outline as a darker Window, which hides an unticked box in the dark, and the
    # current workspace as a darker Button. Headings and scroll bars must not inherit the remedy.
    for classes, changed, colour in (
        (("QCheckBox", "QListWidget", "QTableView"), role.Window, theme.outline),
        (("QHeaderView", "QScrollBar"), role.Window, theme.window),
        (("QToolBar",), role.Button, theme.chosen),
    ):
        special = QPalette(palette)
        special.setColor(changed, QColor(colour))
        for name in classes:
            application.setPalette(special, name)  # type: ignore[arg-type]


@cache
def icon(name: str, tone: Tone = Tone.PLAIN) -> QIcon:
    """A Material Design icon, which follows the theme."""
    import qtawesome

    colours = {"color": _ICON_COLOURS[tone], "color_disabled": _DISABLED_ICON}
    return cast(QIcon, qtawesome.icon(f"mdi6.{name}", **colours))
