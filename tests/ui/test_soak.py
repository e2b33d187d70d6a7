"""Seeded random use of the whole window. `--long` takes 5,000 actions."""

import gc
import logging
import random
import shutil
import sys
from pathlib import Path

import psutil
from PySide6.QtCore import QEvent, QPoint, Qt
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QComboBox,
    QDialog,
    QLineEdit,
    QSpinBox,
    QTabBar,
    QWidget,
)

from shm_gui.ui import preferences
from shm_gui.ui.actions import ACTIONS, DEMOS, WORKSPACES
from shm_gui.ui.panels.capture.profile_dialog import ProfileDialog
from shm_gui.ui.plots.canvas import Canvas
from shm_gui.ui.runner import Runner
from shm_gui.ui.widgets.settings_form import SettingsForm
from shm_gui.workflows.analyses import Outcome

FIXTURE = Path(__file__).parents[1] / "fixtures" / "format-1.shm"
MENU = [name for name in ACTIONS if name not in (*DEMOS, *WORKSPACES, "quit", "new", "close")]
TYPED = ["", "0", "1", "2", "3", "7", "0,2", "40", "250", "-1", "x", "<b>", "Прогон 1"]


class RandomUser:
    def __init__(self, qtbot, window, sources, folder, seed):
        self.qtbot, self.window, self.sources, self.folder = qtbot, window, sources, folder
        self.random = random.Random(seed)
        self.opened = 0

    def act(self):
        modal = QApplication.activeModalWidget()
        if isinstance(modal, ProfileDialog):
            # Typing into it could aim the bench at an address that is not ours.
            return modal.reject()
        if modal:
            return modal.reject() if self.random.random() < 0.25 else self.poke(modal)
        if self.window.document is None:
            return self.open()
        choices = {self.open: 2, self.close: 0.5, self.switch: 12, self.menu: 14, self.select: 10}
        choices |= {self.cancel: 4, self.set: 12, self.poke: 40, self.tidy: 3}
        return self.random.choices(list(choices), list(choices.values()))[0]()

    def fresh_file(self):
        """A copy, so that the campaign does not wear away to nothing."""
        self.opened += 1
        source = self.random.choice(self.sources)
        path = Path(shutil.copy(source, self.folder / f"{self.opened} ü{source.suffix}"))
        path.chmod(0o444 if self.random.random() < 0.15 else 0o644)
        return path

    def open(self):
        self.window.files.open_path(self.fresh_file())

    def close(self):
        self.window.request("close")

    def switch(self):
        self.window.request(self.random.choice(list(WORKSPACES)))

    def menu(self):
        self.window.named_actions[self.random.choice([*MENU, "undo", "undo", "redo"])].trigger()

    def select(self):
        document = self.window.document
        if trials := document.contents.trials:
            if self.random.random() < 0.6:
                document.select_state(self.random.choice(trials).state)
            else:
                document.select(each.id for each in self.random.choices(trials, k=3))

    def cancel(self):
        for job in self.window.jobs.running:
            if job.title:
                job.cancel()

    def tidy(self):
        for dialog in self.window.findChildren(QDialog):
            dialog.close()

    def set(self):
        forms = self.window.stack.currentWidget().findChildren(SettingsForm)
        if forms:
            self.poke(self.random.choice(forms), hidden_too=True)

    def poke(self, parent=None, hidden_too=False):
        kinds = (
            QAbstractButton,
            QComboBox,
            QSpinBox,
            QLineEdit,
            QTabBar,
            QAbstractItemView,
            Canvas,
        )
        widgets = [
            each
            for each in (parent or self.window.stack.currentWidget()).findChildren(QWidget)
            if isinstance(each, kinds)
            and each.isEnabled()
            and (hidden_too or not each.visibleRegion().isEmpty())
            and not each.objectName().startswith("qt_")
        ]
        if not widgets or self.window.document is None:
            return
        widget, pick = self.random.choice(widgets), self.random.randrange
        if isinstance(widget, QAbstractButton):
            if not getattr(widget, "menu", lambda: None)():
                widget.click()
        elif isinstance(widget, QComboBox):
            self.qtbot.keyClick(widget, self.random.choice([Qt.Key.Key_Up, Qt.Key.Key_Down]))
        elif isinstance(widget, QSpinBox):
            widget.stepBy(pick(-3, 4))
        elif isinstance(widget, QLineEdit):
            widget.setText(self.random.choice(TYPED))
            widget.editingFinished.emit()
        else:
            target = widget if isinstance(widget, QTabBar) else widget.viewport()
            point = QPoint(pick(target.width() + 1), pick(target.height() + 1))
            self.qtbot.mouseClick(target, Qt.MouseButton.LeftButton, pos=point)
        if popup := QApplication.activePopupWidget():
            popup.close()

    def answer_file_dialog(self, dialog):
        suffix = dialog.defaultSuffix()
        dialog.deleteLater()
        if suffix:
            return [self.folder / f"out {self.random.randrange(3)}.{suffix}"]
        return [self.fresh_file()]


def assert_results_are_the_open_campaigns(window):
    """A result on show is the one that planning afresh from the file would ask for."""
    document = window.document
    if document is None or window.workspace_name not in window.workspaces:
        return
    assert document.contents == document.campaign.contents()
    for runner in window.workspaces[window.workspace_name].findChildren(Runner):
        if isinstance(runner.result, Outcome) and not runner._postponed:
            assert runner._plan(document.contents).key[-1] == runner.result.record.digest


def memory_when_closed(user):
    """Python's live blocks, the widgets, and the resident MB."""
    user.window.files.close()
    user.settle()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    gc.collect()
    resident_mb = psutil.Process().memory_info().rss // 1_000_000
    return sys.getallocatedblocks(), len(QApplication.allWidgets()), resident_mb


def test_random_use_breaks_nothing(
    qtbot, user, exchange_file, tmp_path, monkeypatch, caplog, long_run
):
    window = user.window
    sources = [FIXTURE, FIXTURE, FIXTURE, exchange_file()]
    actor = RandomUser(qtbot, window, sources, tmp_path, seed=1)
    monkeypatch.setattr(preferences, "_ask", actor.answer_file_dialog)
    monkeypatch.setattr(QDesktopServices, "openUrl", lambda _: True)
    memory = []
    for _ in range(20 if long_run else 1):
        for step in range(250):
            actor.act()
            qtbot.wait(actor.random.choice([0, 1, 1, 5, 20]))
            if step % 25 == 24:
                if window.workspace_name != "capture":
                    actor.tidy()
                if capture := window.workspaces.get("capture"):
                    capture.session.stop()
                user.settle()
                assert_results_are_the_open_campaigns(window)
                gc.collect(1)
        actor.tidy()
        memory.append(memory_when_closed(user))
        assert not [each.exc_text for each in caplog.records if each.levelno >= logging.ERROR]
    assert not window.findChildren(Canvas)
    if long_run:
        blocks, widgets, resident_mb = zip(*memory, strict=True)
        assert blocks[-1] < 1.02 * max(blocks[:10])
        assert widgets[-1] <= max(widgets[:10])
        # The allocator keeps each thread's highest use, so this rises in steps before it levels.
        assert max(resident_mb) < 900
