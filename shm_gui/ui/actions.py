"""Every action of the window, declared once: its text, shortcut, icon and enabling condition."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from enum import Flag, auto

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from shm_gui.model.contents import Trial
from shm_gui.model.layout import Kind
from shm_gui.ui.theme import icon


class Needs(Flag):
    NOTHING = 0
    CAMPAIGN = auto()
    WRITABLE = auto()
    TRIALS = auto()
    """Some are selected."""
    ONE_STATE = auto()
    BASELINE = auto()
    """One is selected in the tree, or is active."""
    UNDO = auto()
    REDO = auto()


@dataclass(frozen=True)
class Action:
    text: str
    shortcut: str = ""
    icon: str = ""
    needs: Needs = Needs.NOTHING
    tip: str = ""


_OPEN = Needs.CAMPAIGN
_TRIALS = Needs.WRITABLE | Needs.TRIALS
_BASELINE = Needs.WRITABLE | Needs.BASELINE

WORKSPACES = {
    "capture": Action("Capture", "Ctrl+1", "record-circle-outline", _OPEN, "Record on the bench"),
    "signals": Action("Signals", "Ctrl+2", "sine-wave", _OPEN, "Waveforms, quality and the plate"),
    "diagnose": Action("Diagnose", "Ctrl+3", "stethoscope", _OPEN, "Is it damaged?"),
    "locate": Action("Locate", "Ctrl+4", "crosshairs-gps", _OPEN, "Where is the damage?"),
    "bogie": Action("Bogie", "Ctrl+5", "train-car", _OPEN, "Natural frequencies and faults"),
    "classifier": Action("Classifier", "Ctrl+6", "scatter-plot", _OPEN, "RBF classifiers"),
}

ACTIONS = {
    **WORKSPACES,
    "new": Action("&New campaign…", "Ctrl+N", "file-plus-outline", tip="Start an empty campaign"),
    "open": Action("&Open…", "Ctrl+O", "folder-open-outline", tip="Open a saved campaign"),
    "import": Action("&Import files…", "Ctrl+I", "import", tip="Add oscilloscope or lab files"),
    "import-folder": Action(
        "Import a &folder…",
        "Ctrl+Shift+I",
        "folder-download-outline",
        tip="With all its subfolders",
    ),
    "demo-plate": Action("&Plate with added masses", icon="weight", tip="Is it damaged?"),
    "demo-hole": Action("Plate with a &hole", icon="crosshairs-gps", tip="Where is the damage?"),
    "demo-bogie": Action("Train &bogie", icon="train-car", tip="Which fault is it?"),
    "save-copy": Action("Save a &copy…", "Ctrl+Shift+S", "content-save-outline", _OPEN),
    "export": Action("&Export trials…", "Ctrl+E", "export", _OPEN),
    "report": Action("&Report", "Ctrl+P", "file-document-outline", _OPEN, "Write a PDF report"),
    "close": Action("C&lose campaign", "Ctrl+W", needs=_OPEN),
    "quit": Action("&Quit", "Ctrl+Q"),
    "undo": Action("&Undo", "Ctrl+Z", "undo", Needs.UNDO),
    "redo": Action("&Redo", "Ctrl+Shift+Z", "redo", Needs.REDO),
    "exclude": Action("E&xclude from analyses", "Ctrl+K", "cancel", _TRIALS),
    "include": Action("&Include again", "Ctrl+Shift+K", needs=_TRIALS),
    "move": Action("&Move to state…", "Ctrl+M", needs=_TRIALS),
    "rename-state": Action("Re&name state…", "F2", needs=Needs.WRITABLE | Needs.ONE_STATE),
    "delete": Action("&Delete trials", "Del", "delete-outline", _TRIALS),
    "mark-healthy": Action("Known &healthy", needs=_TRIALS),
    "mark-damaged": Action("Known d&amaged", needs=_TRIALS),
    "mark-unknown": Action("N&ot known", needs=_TRIALS),
    "mark-known": Action("Mark &known states…", needs=Needs.WRITABLE),
    "new-baseline": Action("&New baseline…", "Ctrl+B", "anchor", Needs.WRITABLE),
    "activate-baseline": Action("Make &active", needs=Needs.BASELINE),
    "rename-baseline": Action("&Rename…", needs=_BASELINE),
    "retire-baseline": Action("Re&tire", needs=_BASELINE),
    "reuse-baseline": Action("Reuse from another &campaign…", needs=Needs.WRITABLE),
    "reset-layout": Action("&Reset layout"),
    "theme-system": Action("As the &system"),
    "theme-light": Action("&Light"),
    "theme-dark": Action("&Dark"),
    "guide": Action("&Guide", "F1", "help-circle-outline", tip="The guide to this workspace"),
    "log": Action("Open the &log"),
    "about": Action("&About shm-gui"),
}

TRIAL_MENU = (
    *("exclude", "include", "move", "rename-state", "delete", ""),
    *("mark-healthy", "mark-damaged", "mark-unknown"),
)
BASELINE_MENU = ("activate-baseline", "rename-baseline", "retire-baseline")
_PANEL_LABELS = {"signals/plate": "Edit the plate", "signals/wiring": "Describe the wiring"}
DEMOS = ("demo-plate", "demo-hole", "demo-bogie")


def suited_workspace(trials: Sequence[Trial]) -> str:
    """Where to look first at these trials."""
    by_kind = {Kind.GUIDED: "diagnose", Kind.VIBRATION: "bogie", Kind.FEATURES: "classifier"}
    return by_kind[trials[-1].layout.kind] if trials else "capture"


def action_label(name: str) -> str:
    """The text of a button that requests an action, a workspace or "workspace/panel"."""
    if name in _PANEL_LABELS:
        return _PANEL_LABELS[name]
    name = name.partition("/")[0]
    if name in WORKSPACES:
        return f"Open {WORKSPACES[name].text}"
    return ACTIONS[name].text.replace("&", "") if name else ""


def create_actions(parent: QObject) -> dict[str, QAction]:
    actions = {}
    for name, declared in ACTIONS.items():
        action = actions[name] = QAction(declared.text, parent)
        action.setObjectName(name)
        action.setShortcut(QKeySequence(declared.shortcut))
        action.setStatusTip(declared.tip)
        action.setIconText(action.iconText().rstrip("…"))
        action.setToolTip(f"{declared.tip or action.iconText()}  {declared.shortcut}".strip())
        if declared.icon:
            action.setIcon(icon(declared.icon))
    return actions


def fill_menu(menu: QMenu, names: Iterable[str], actions: Mapping[str, QAction]) -> QMenu:
    """An empty name is a separator."""
    for name in names:
        if name:
            menu.addAction(actions[name])
        else:
            menu.addSeparator()
    return menu
