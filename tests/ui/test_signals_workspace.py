import numpy as np
import pytest
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QGuiApplication
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QLineEdit

from shm_gui.model.contents import ACTIVE_BASELINE, SETUP
from shm_gui.model.layout import Channel, Kind, Layout, Phase, Role
from shm_gui.simulation.plate import plate_response
from shm_gui.simulation.plate_examples import BENCH_DAMAGE, BENCH_PLATE, BENCH_TIME_BASE
from shm_gui.storage.campaign import Campaign, Shot

SCOPE = Phase(tuple(Channel(f"CH{number}") for number in (1, 2, 3, 4)))
LAYOUT = Layout(Kind.GUIDED, 5e6, 1000, (SCOPE, SCOPE))


def record(campaign):
    """As an oscilloscope saves them: the drive on CH1, and no word of the wiring."""
    random, drive = np.random.default_rng(0), BENCH_PLATE.burst.waveform(LAYOUT.time_s)
    for state, count, damages in (("intact", 12, []), ("drilled", 3, [BENCH_DAMAGE])):
        clean = [
            np.vstack([drive, plate_response(BENCH_PLATE, *path, BENCH_TIME_BASE, damages=damages)])
            for path in ((0, [1, 2, 3]), (1, [0, 2, 3]))
        ]
        for number in range(count):
            phases = clean + random.normal(0, 1e-5, (2, 4, 1000))
            if number == 6:
                phases[1, 2, 400] = np.inf
            campaign.add_trial(state, LAYOUT, [Shot(*each, "scope") for each in enumerate(phases)])
    campaign.put(ACTIVE_BASELINE, campaign.add_baseline("intact", range(1, 13)))


@pytest.fixture
def open_signals(user, tmp_path):
    def open_with(fill, read_only=False):
        with Campaign.open(tmp_path / "plate.shm", create=True) as campaign:
            fill(campaign)
        if read_only:
            (tmp_path / "plate.shm").chmod(0o444)
        user.drop(tmp_path / "plate.shm")
        user.do("signals")
        return user.workspace

    return open_with


def pick(user, chooser, text):
    assert chooser.isVisible() and chooser.isEnabled()
    chooser.setCurrentIndex(chooser.findText(text))
    assert chooser.currentText() == text
    chooser.activated.emit(chooser.currentIndex())
    user.settle()


def type_into(user, editor, text):
    editor.selectAll()
    QTest.keyClicks(editor, text)
    QTest.keyClick(editor, Qt.Key.Key_Return)
    user.settle()


def fill_in(user, form, **texts):
    for name, text in texts.items():
        type_into(user, form.findChild(QLineEdit, name), text)


def stored_setup(user):
    return user.window.document.campaign.contents().setup


def test_the_browser_follows_the_selection_in_every_view(user, open_signals):
    browser = open_signals(record).waveforms
    assert "Trial 15 of “drilled”" in browser.note.text()
    user.window.document.select_state("drilled")
    user.settle()
    assert {each.name for each in browser.plot.figure.series} == {
        f"Trial {n}" for n in (13, 14, 15)
    }
    pick(user, browser.phase, "Phase 2")
    pick(user, browser.channel, "CH3")
    pick(user, browser.against, "Minus baseline")
    for view, label in (
        ("Waveform", "Difference (V)"),
        ("Envelope", "Envelope of difference (V)"),
        ("Spectrum", "Spectrum of difference (V)"),
    ):
        pick(user, browser.view, view)
        assert (browser.plot.figure.title, browser.plot.figure.y_label) == ("CH3 in phase 2", label)
        assert user.coloured_pixels(browser.plot) > 500


def test_a_flagged_trial_is_shown_excluded_and_restored(user, open_signals):
    signals = open_signals(record)
    quality = signals.quality
    assert quality.answer.headline.text() == "1 of 15 trials to look at"
    user.click_row(quality.table, 6)
    assert quality.findings.text() == "Over range: CH3 in phase 2"
    assert signals.waveforms.plot.figure.title == "CH3 in phase 2"
    assert signals.waveforms.plot.figure.series[-1].name == "Over range"
    user.click_row(quality.table, 0)
    user.click(quality.select_flagged)
    user.click(quality.exclude)
    assert [each.id for each in user.window.document.contents.trials if each.excluded] == [7]
    assert quality.answer.headline.text() == "14 trials recorded well"
    user.click(quality.include)
    assert quality.answer.headline.text() == "1 of 15 trials to look at"


def test_imported_channels_are_given_their_transducers(user, open_signals):
    signals = open_signals(record)
    user.click_tab("Wiring")
    panel = signals.wiring
    user.click_row(panel.table, 0)
    assert signals.waveforms.plot.figure.title == "CH1 in phase 1"
    user.click_row(panel.table, 4, Qt.KeyboardModifier.ControlModifier)
    pick(user, panel.connection, "Drive")
    user.click(panel.in_turn)
    for trial in user.window.document.campaign.contents().trials:
        second = trial.layout.phases[1]
        assert (second.actuator, second.channels[0].role) == (1, Role.DRIVE)
        assert [sensor.transducer for sensor in second.sensors] == [0, 2, 3]
    assert signals.waveforms.plot.figure.title == "Drive of PZT1"
    user.do("undo")
    user.do("undo")
    assert user.window.document.contents.trials[0].layout == LAYOUT


def test_a_new_plate_is_described_queried_and_undone(user, open_signals):
    signals = open_signals(lambda campaign: None)
    editor = signals.plate
    assert not signals.speeds.has_content
    fill_in(user, editor.form, width_m="500", height_m="400", thickness_m="2")
    fill_in(user, editor.form, frequency_hz="100", cycles="5")
    pick(user, editor.material, "Aluminium")
    user.click(editor.transducers.spread)
    setup = stored_setup(user)
    assert (setup.plate_size_m, setup.thickness_m) == ((0.5, 0.4), 0.002)
    assert setup.transducer_xy_m == ((0.1, 0.08), (0.4, 0.08), (0.4, 0.32), (0.1, 0.32))
    assert signals.speeds.table.table.rows[1][:2] == ("A0", pytest.approx(2304, rel=0.01))
    assert user.coloured_pixels(signals.speeds.plot) > 1000
    assert editor.queries.isHidden()

    fill_in(user, editor.form, density_kg_m3="2.7")
    assert editor.material.currentText() == "Custom"
    assert "shear speed" in editor.queries.detail.text()
    user.do("undo")
    assert (stored_setup(user), editor.material.currentText()) == (setup, "Aluminium")
    assert editor.form.settings.density_kg_m3 == 2700
    assert editor.queries.isHidden()

    fill_in(user, editor.form, thickness_m="-1")
    assert "Thickness must lie between" in editor.message.detail.text()
    assert stored_setup(user) == setup


def test_transducers_are_dragged_typed_and_pasted(user, open_signals):
    editor = open_signals(lambda campaign: campaign.put(SETUP, BENCH_PLATE)).plate
    canvas = editor.drawing.canvas
    start, middle, end = (
        canvas.mapFromScene(canvas.view_box.mapViewToScene(QPointF(*place_mm)))
        for place_mm in ((150, 150), (100, 200), (-20, 300))
    )
    QTest.mouseMove(canvas.viewport(), start, 20)
    QTest.mousePress(canvas.viewport(), Qt.MouseButton.LeftButton, pos=start)
    for place in (middle, end):
        user.qtbot.wait(20)
        QTest.mouseMove(canvas.viewport(), place)
    QTest.mouseRelease(canvas.viewport(), Qt.MouseButton.LeftButton, pos=end)
    user.settle()
    assert stored_setup(user).transducer_xy_m[0] == (0, pytest.approx(0.3, abs=0.004))
    user.do("undo")
    assert tuple(editor.drawing.handles[0].pos()) == (150, 150)

    view = editor.transducers.table.view
    cell = view.model().index(1, 2)
    view.edit(cell)
    type_into(user, view.indexWidget(cell), "712,5")
    assert stored_setup(user).transducer_xy_m[1] == (0.45, 0.7125)
    assert "Off the plate: PZT2" in editor.queries.detail.text()

    QGuiApplication.clipboard().setText("Name\tx (mm)\ty (mm)\nA\t10\t20\nB\t300\t40\n")
    user.click(editor.transducers.paste)
    assert stored_setup(user).transducer_xy_m == ((0.01, 0.02), (0.3, 0.04))
    QGuiApplication.clipboard().setText("nonsense")
    user.click(editor.transducers.paste)
    assert "two columns" in editor.message.detail.text()
    user.click(editor.transducers.add)
    user.click(editor.transducers.add)
    user.click(editor.transducers.remove)
    assert [handle.isVisible() for handle in editor.drawing.handles] == [True] * 3 + [False]


def test_a_read_only_campaign_is_shown_and_cannot_be_changed(user, open_signals):
    def fill(campaign):
        record(campaign)
        campaign.put(SETUP, BENCH_PLATE)

    signals = open_signals(fill, read_only=True)
    user.click_row(signals.quality.table, 6)
    user.click_tab("Plate")
    assert user.coloured_pixels(signals.plate.drawing) > 50
    assert not signals.plate.drawing.handles
    editors = signals.quality.exclude, signals.wiring.in_turn, signals.plate.transducers.add
    assert not any(each.isEnabled() for each in (*editors, signals.plate.form))


def test_a_one_sample_spike_shows_in_a_long_vibration_record(user, open_signals):
    samples = np.random.default_rng(0).normal(0, 0.01, (1, 1_000_000)).astype(np.float32)
    samples[0, 654_321] = 1
    layout = Layout(Kind.VIBRATION, 1e3, 1_000_000, (Phase((Channel("Axle", "g"),)),))
    signals = open_signals(
        lambda campaign: campaign.add_trial("run", layout, [Shot(0, samples, "")])
    )
    assert signals.waveforms.against.isHidden()
    canvas = signals.waveforms.plot.canvas
    tip = canvas.mapFromScene(canvas.view_box.mapViewToScene(QPointF(654.321, 0.95)))
    picture = canvas.grab().toImage()
    assert max(picture.pixelColor(tip.x() + x, tip.y()).saturation() for x in range(-3, 4)) > 100
