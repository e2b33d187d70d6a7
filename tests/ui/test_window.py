import os
import subprocess
import sys

import pytest
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QInputDialog, QLineEdit

from shm_gui.model.paths import DOCS
from shm_gui.ui import edit_actions, launch
from shm_gui.ui.actions import ACTIONS, WORKSPACES
from shm_gui.ui.dialogs.new_baseline import NewBaselineDialog
from shm_gui.ui.dialogs.saved_result import SavedResultDialog
from shm_gui.ui.guide import Guide
from shm_gui.ui.window import MainWindow


@pytest.fixture
def diagnosed(user, exchange_file):
    """A campaign with the baseline "before", whose trial 8 is odd."""
    user.drop(exchange_file(edit=lambda signals: signals[7].__imul__(1.5)))
    user.do("new-baseline")
    user.click(user.dialog(NewBaselineDialog).create_button)
    return user.window.document


def click_item(user, item):
    tree = user.window.tree
    user.click(tree.viewport(), tree.visualItemRect(item).center())


def answer(user, text):
    dialog = user.dialog(QInputDialog)
    dialog.setTextValue(text)
    dialog.accept()
    user.settle()


def test_no_two_actions_share_a_shortcut():
    shortcuts = [action.shortcut for action in ACTIONS.values() if action.shortcut]
    assert len(shortcuts) == len(set(shortcuts))


def test_deleting_and_relabelling_are_undone(user, diagnosed):
    before = diagnosed.contents.trials
    click_item(user, user.window.tree.states.child(2))
    user.do("rename-state")
    answer(user, "<b>R&D</b>")
    assert user.workspace.states.table.rows[1][0] == "<b>R&D</b>"
    click_item(user, user.window.tree.states.child(1))
    user.do("delete")
    assert list(diagnosed.contents.states) == ["before", "<b>R&D</b>"]
    assert user.window.named_actions["undo"].text() == "&Undo deleting 10 trials"
    user.do("undo")
    user.do("undo")
    assert diagnosed.contents.trials == before
    user.do("redo")
    assert user.window.tree.states.child(2).text(0) == "<b>R&D</b>"


def test_baselines_are_inspected_cleaned_compared_and_retired(user, diagnosed):
    user.do("diagnose/baselines")
    panel = user.workspace.baselines
    assert "Outlying: trial 8." in panel.summary.text()
    user.click(panel.exclude)
    assert panel.summary.text() == "29 trials. None is outlying."

    diagnosed.select(range(11, 31))
    user.do("new-baseline")
    user.click(user.dialog(NewBaselineDialog).create_button)
    user.do("rename-baseline")
    answer(user, "Late")
    assert panel.summary.text().startswith("20 trials")
    user.qtbot.keyClick(panel.other, Qt.Key.Key_Down)
    user.settle()
    assert panel.comparison.table.title == "“before” against “Late”"
    assert [series.name for series in panel.scree.figure.series] == ["Late", "before"]

    user.do("retire-baseline")
    assert "Choose the baseline" in user.workspace.header.hint.text()
    click_item(user, user.window.tree.baselines.child(0))
    user.do("activate-baseline")
    assert user.workspace.runner.result.record.baseline == "before"


def test_a_baseline_is_reused_from_another_campaign(user, diagnosed, exchange_file, monkeypatch):
    source = diagnosed.campaign.path
    user.do("close")
    user.drop(exchange_file("later.npz"))
    monkeypatch.setattr(edit_actions, "ask_files", lambda *_: [source])
    user.do("reuse-baseline")
    assert user.workspace.runner.result.record.baseline == "before from data"


def test_a_colleagues_read_only_campaign_shows_why_without_changing(user, diagnosed, monkeypatch):
    path = diagnosed.campaign.path
    user.do("close")
    path.chmod(0o444)
    before = path.read_bytes()
    monkeypatch.setattr(
        type(diagnosed.campaign), "read", lambda *_, **__: pytest.fail("recomputed")
    )
    recent = user.window.start_page.recent
    user.click(recent.viewport(), recent.visualItemRect(recent.item(0)).center())
    assert user.window.badge.text() == "Read-only"
    shown = user.workspace.header.answer
    assert "damaged" in shown.headline.text() and "healthy limit" in shown.detail.text()
    user.click(user.workspace.settings)
    editor = user.workspace.settings.sheet.findChild(QLineEdit, "alpha")
    editor.selectAll()
    user.qtbot.keyClicks(editor, "0,05\r")
    user.settle()
    user.workspace.settings.sheet.hide()
    assert "α = 0.05" in user.workspace.tests.table.note
    assert not user.window.named_actions["new-baseline"].isEnabled()

    user.window.tree.itemActivated.emit(user.window.tree.results.child(0), 0)
    user.settle()
    assert "Baseline “before”" in user.dialog(SavedResultDialog).answer.footnote.text()
    user.do("close")
    assert path.read_bytes() == before


def test_a_file_that_cannot_be_opened_leaves_the_open_campaign(user, diagnosed, tmp_path):
    (tmp_path / "other.shm").write_text("not a database")
    user.drop(tmp_path / "other.shm")
    assert "other.shm: not a campaign" in user.window.message.detail.text()
    assert user.window.document is diagnosed and user.sees_a_result()


def test_a_file_removed_while_open_is_reported(user, diagnosed):
    diagnosed.campaign.path.unlink()
    diagnosed.select([1])
    user.do("exclude")
    assert "moved or removed" in user.window.message.detail.text()
    assert not diagnosed.contents.trials[0].excluded


def test_two_windows_on_one_campaign_see_each_others_changes(qtbot, user, diagnosed):
    second = MainWindow()
    second.show()
    second.files.open_path(diagnosed.campaign.path)
    qtbot.waitUntil(lambda: second.document is not None)
    second.document.edit("moving", lambda campaign: campaign.relabel([50], "Ωμέγα"))
    qtbot.waitUntil(lambda: "Ωμέγα" in diagnosed.contents.states)
    second.close()
    second.deleteLater()


def test_the_layout_is_remembered_and_can_be_reset(user, diagnosed):
    user.workspace.docks["roc"].close()
    user.drop(diagnosed.campaign.path)
    assert user.window.document is not diagnosed
    assert user.workspace.docks["roc"].isHidden()
    user.do("reset-layout")
    assert not user.workspace.docks["roc"].isHidden()


def test_f1_opens_the_guide_of_each_workspace(user, diagnosed):
    for name in WORKSPACES:
        user.do(name)
        user.do("guide")
        title = (DOCS / f"{name}.md").read_text(encoding="utf-8").splitlines()[0].lstrip("# ")
        assert user.dialog(Guide).browser.toPlainText().startswith(title)


def run_python(script, **environment):
    kept = {key: value for key, value in os.environ.items() if "DISPLAY" not in key}
    command = [sys.executable, "-c", script]
    return subprocess.run(
        command, env=kept | environment, capture_output=True, text=True, timeout=60
    )


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux can lack a display")
@pytest.mark.parametrize(
    ("platform", "advice"), [("", "no display"), ("no-such-plug-in", "Qt cannot start")]
)
def test_a_start_that_cannot_work_explains_itself(platform, advice):
    done = run_python("from shm_gui.cli import main; exit(main([]))", QT_QPA_PLATFORM=platform)
    assert done.returncode == 2
    assert advice in done.stderr and len(done.stderr.splitlines()) == 1


def test_missing_system_libraries_are_named(monkeypatch):
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setattr(
        launch, "_loads", lambda name: "icccm" not in name and "keysyms" not in name
    )
    assert launch.diagnose_start("").endswith("apt install libxcb-icccm4 libxcb-keysyms1")


def test_an_unexpected_exception_is_logged_and_shown_and_the_window_lives_on():
    script = """
from PySide6.QtCore import QTimer
from shm_gui.ui.launch import start_qt
application = start_qt()
from shm_gui.ui.application import show_window
from shm_gui.ui.preferences import log_path
window = show_window(application)
QTimer.singleShot(0, lambda: 1 / 0)
QTimer.singleShot(20, lambda: (print(window.message.detail.text()), window.close()))
application.exec()
print(log_path().read_text())
"""
    done = run_python(script, PYTHONIOENCODING="utf-8")
    assert done.returncode == 0
    assert "Unexpected error: ZeroDivisionError" in done.stdout and "Traceback" in done.stdout
