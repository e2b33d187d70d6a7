import threading

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QLineEdit

from shm_gui.model.geometry import Burst
from shm_gui.model.layout import Kind
from shm_gui.ui.dialogs.new_baseline import NewBaselineDialog
from shm_gui.ui.importing.dialog import ImportDialog
from shm_gui.workflows import importing

TIME_S = np.arange(400) * 5e-7 - 1e-5


def scope_folder(root, counts):
    """As a Keysight oscilloscope saves: the drive on channel 1, and two sensors."""
    rng, burst = np.random.default_rng(0), Burst(2e5).waveform
    for state, count in counts.items():
        (root / state).mkdir(parents=True)
        echo = 0.03 * burst(TIME_S - 1e-4) * (state == "cracked")
        clean = [5 * burst(TIME_S), 0.1 * burst(TIME_S - 4e-5) + echo, 0.1 * burst(TIME_S - 7e-5)]
        for number in range(1, count + 1):
            np.savetxt(
                root / state / f"scope_{number}.csv",
                np.column_stack([TIME_S, *(clean + rng.normal(0, 1e-3, (3, 400)))]),
                fmt="%+.6E",
                delimiter=",",
                header="x-axis,1,2,3\nsecond,Volt,Volt,Volt",
                comments="",
            )
    return root


def cell(table, row, heading):
    column = [each.title for each in table.table.columns].index(heading)
    return table.view.model().index(row, column)


def tick(user, table, row, heading):
    box = table.view.visualRect(cell(table, row, heading))
    user.click(table.view.viewport(), QPoint(box.left() + 10, box.center().y()))


def type_in(user, table, row, heading, text):
    centre = table.view.visualRect(cell(table, row, heading)).center()
    user.click(table.view.viewport(), centre)
    user.qtbot.mouseDClick(table.view.viewport(), Qt.MouseButton.LeftButton, pos=centre)
    editor = [each for each in table.view.findChildren(QLineEdit) if each.isVisible()][-1]
    editor.setText(text)
    user.qtbot.keyClick(editor, Qt.Key.Key_Return)
    user.settle()


def test_the_proposal_is_corrected_imported_and_undone(user, tmp_path):
    user.drop(scope_folder(tmp_path / "plate", {"intact": 11}))
    dialog = user.dialog(ImportDialog)
    assert dialog.answer.headline.text() == "Ready to import 11 trials in 1 state"
    assert dialog.files.table.rows[9][1:5] == ("intact/scope_10.csv", "intact", 10, 1)
    assert [row[2] for row in dialog.channels.table.rows] == ["yes", "no", "no"]
    assert user.coloured_pixels(dialog.preview) > 200

    user.click_row(dialog.files, 8)
    assert dialog.preview.figure.title == "intact/scope_9.csv"
    user.click_row(dialog.files, 10, Qt.KeyboardModifier.ShiftModifier)
    type_in(user, dialog.files, 9, "State", "<b>bolted</b>")
    tick(user, dialog.files, 0, "Import")
    tick(user, dialog.channels, 2, "Import")
    type_in(user, dialog.channels, 1, "PZT", "four")
    assert "whole number" in dialog.message.detail.text()
    type_in(user, dialog.channels, 1, "PZT", "4")
    user.click(dialog.import_button)

    document = user.window.files.document
    states = document.contents.states
    assert {name: len(each.trials) for name, each in states.items()} == {
        "intact": 7,
        "<b>bolted</b>": 3,
    }
    assert [each.transducer for each in document.contents.trials[0].layout.phases[0].sensors] == [3]
    user.do("undo")
    assert not document.contents.trials


def test_only_the_missing_rate_is_asked_for_and_another_campaign_remembers_it(user, tmp_path):
    for name in ("first", "second"):
        np.savetxt(tmp_path / f"{name}.txt", np.random.default_rng(len(name)).normal(size=(500, 2)))
    user.drop(tmp_path / "first.txt")
    dialog = user.dialog(ImportDialog)
    rate = dialog.form.findChild(QLineEdit, "sample_rate_hz")
    assert "Give the sample rate" in dialog.answer.detail.text()
    assert dialog.focusWidget() is rate
    user.qtbot.keyClicks(rate, "200")
    user.qtbot.keyClick(rate, Qt.Key.Key_Return)
    user.settle()
    user.click(dialog.import_button)
    layout = user.window.files.document.contents.trials[0].layout
    assert (layout.kind, layout.sample_rate_hz) == (Kind.VIBRATION, 200)

    user.window.files.close()
    user.drop(tmp_path / "second.txt")
    assert "at 200 Hz" in user.dialog(ImportDialog).answer.detail.text()


def test_a_cut_file_is_named_and_can_be_left_out(user, tmp_path):
    folder = scope_folder(tmp_path / "plate", {"intact": 3})
    spoilt = folder / "intact" / "scope_2.csv"
    spoilt.write_text(spoilt.read_text()[:-20])
    user.drop(folder)
    dialog = user.dialog(ImportDialog)
    assert "scope_2.csv: line 402 is cut short" in dialog.answer.detail.text()
    user.click(dialog.import_button)
    assert not user.window.files.document.contents.trials
    tick(user, dialog.files, 1, "Import")
    user.click(dialog.import_button)
    assert len(user.window.files.document.contents.trials) == 2

    user.drop(folder)
    dialog = user.dialog(ImportDialog)
    assert [row[0] for row in dialog.files.table.rows] == ["no", "yes", "no"]
    assert dialog.files.table.rows[0][-1] == "imported before, as “intact”"


def test_cancel_during_the_import_leaves_nothing(user, tmp_path, monkeypatch):
    user.drop(scope_folder(tmp_path / "plate", {"intact": 3}))
    dialog, shots, saved = user.dialog(ImportDialog), importing._shots, []
    may_go_on = threading.Event()

    def slow_shots(*arguments):
        saved.append(1)
        assert len(saved) == 1 or may_go_on.wait(10)
        return shots(*arguments)

    monkeypatch.setattr(importing, "_shots", slow_shots)
    dialog.import_button.click()
    user.qtbot.waitUntil(lambda: len(saved) == 2)
    dialog.cancel_button.click()
    may_go_on.set()
    user.settle()
    assert not user.window.files.document.campaign.contents().trials


def test_an_exchange_file_needs_no_dialog(user, tmp_path):
    np.savez(tmp_path / "a", signals=np.ones((2, 1, 1, 9)), state=["a", "b"], sample_rate_hz=1e6)
    user.drop(tmp_path / "a.npz")
    assert not user.window.findChildren(ImportDialog)
    assert list(user.window.files.document.contents.states) == ["a", "b"]


def test_first_hour_import_exclude_rebuild_the_baseline_and_diagnose(user, tmp_path):
    folder = scope_folder(tmp_path / "plate", {"before": 16, "cracked": 6, "later": 6})
    spoilt = folder / "before" / "scope_5.csv"
    signals = np.loadtxt(spoilt, delimiter=",", skiprows=2)
    signals[:, 2] += 0.05 * np.roll(signals[:, 1], 200)
    np.savetxt(spoilt, signals, delimiter=",", header="x-axis,1,2,3\ns,V,V,V", comments="")
    user.drop(folder)
    user.click(user.dialog(ImportDialog).import_button)
    assert user.window.workspace_name == "diagnose"
    user.click(user.workspace.header.hint_button)
    user.click(user.dialog(NewBaselineDialog).create_button)

    document = user.window.files.document
    assert document.contents.trials[4].origin == "scope_5.csv"
    document.select([5])
    user.do("exclude")
    assert len(document.contents.baseline_trials(document.contents.active_baseline)) == 15
    headlines = set()
    for row in range(2):
        user.click_row(user.workspace.states, row)
        headlines.add(user.workspace.header.answer.headline.text())
    assert headlines == {"cracked: damaged", "later: healthy"}
