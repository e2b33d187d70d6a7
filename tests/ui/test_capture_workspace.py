import math
import re

import pytest
from pypdf import PdfReader
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QWidget

from shm_gui.instruments.profile import BenchProfile
from shm_gui.instruments.virtual.bench import VirtualBench, VirtualModels
from shm_gui.instruments.virtual.instrument import Fault
from shm_gui.instruments.wiring import Wiring
from shm_gui.simulation.plate_examples import BENCH_DAMAGE, BENCH_PLATE
from shm_gui.storage.campaign import Campaign
from shm_gui.ui.panels.capture import profile_dialog
from shm_gui.ui.panels.capture.session import Activity
from shm_gui.ui.report import dialog as report_dialog
from shm_gui.ui.widgets import exporting
from shm_gui.workflows import bench_profiles

PATIENCE_MS = 30_000


@pytest.fixture
def capture(user, tmp_path, monkeypatch):
    monkeypatch.setattr(bench_profiles, "profiles_path", lambda: tmp_path / "benches.json")
    monkeypatch.setattr(profile_dialog, "discover", lambda backend: ("GPIB0::9::INSTR",))
    Campaign.open(tmp_path / "plate.shm", create=True).close()
    user.drop(tmp_path / "plate.shm")
    user.do("capture")
    return user.workspace


@pytest.fixture
def lab(user, capture):
    """Servers of the test's own, which the window takes for real instruments."""
    virtual = VirtualBench(BENCH_PLATE, BenchProfile("Lab", timeout_s=0.5), VirtualModels())
    capture.session.choose_bench(virtual.profile, None)
    user.click(capture.bench.connect_button)
    yield virtual
    user.window.close()
    virtual.close()
    assert not virtual.rig.output_on and not virtual.rig.hazards


def press(user, button):
    """Click without waiting for the job that it starts."""
    assert button.isVisible() and button.isEnabled()
    user.qtbot.mouseClick(button, Qt.MouseButton.LeftButton)


def wait_for(user, condition):
    user.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE_MS)


def enter(user, form, name, text):
    editor = form.findChild(QWidget, name)
    editor.selectAll()
    user.qtbot.keyClicks(editor, str(text))
    user.qtbot.keyClick(editor, Qt.Key.Key_Return)


def counts(capture):
    return {name: state.record_count for name, state in capture.document.contents.states.items()}


def found_mm(capture):
    headline = capture.header.findings.location.answer.headline
    assert headline.isVisible()
    return [float(number) for number in re.findall(r"\d+", headline.text())]


def test_four_clicks_record_a_baseline_and_find_a_damage(user, capture):
    header, findings = capture.header, capture.header.findings
    user.click(header.advice.hint_button)
    user.click(capture.run.record_button)
    assert user.coloured_pixels(capture.live.view) > 500
    assert [row[-1] for row in capture.live.levels.table.rows] == ["Good"] * 4
    user.click(header.advice.hint_button)
    assert user.coloured_pixels(capture.plate.view) > 50
    user.click(capture.run.record_button)

    assert user.clicks == 4
    assert counts(capture) == {"Baseline": 50, "Test": 10}
    assert findings.verdict.answer.headline.text() == "Test: damaged"
    assert math.dist(found_mm(capture), (BENCH_DAMAGE.x_m * 1e3, BENCH_DAMAGE.y_m * 1e3)) < 12

    # Without the damage, a warmer plate is healthy.
    capture.plate.form.findChild(QWidget, "damage").setCurrentIndex(0)
    capture.plate.form.findChild(QWidget, "damage").activated.emit(0)
    enter(user, capture.plate.form, "plate_temperature_c", 25)
    user.click(capture.run.record_button)
    assert findings.verdict.answer.headline.text() == "Test 2: healthy"
    assert not findings.location.isVisible()
    user.click(findings.evidence_button)
    assert (user.window.workspace_name, capture.document.selected_states) == (
        "diagnose",
        ["Test 2"],
    )


def test_pause_stop_and_resume(user, capture, lab):
    run = capture.run
    enter(user, run.form, "trials", 6)
    enter(user, run.form, "interval_s", 0.2)
    press(user, run.record_button)
    wait_for(user, lambda: "left" in run.status.text())
    press(user, run.pause_button)
    wait_for(user, lambda: run.status.text().startswith("Paused") and not lab.rig.output_on)
    user.click(run.stop_button)
    saved = counts(capture).get("Baseline", 0)
    assert saved < 6 and f"stopped with {saved} of 6" in run.status.text()
    user.click(run.resume_button)
    assert counts(capture) == {"Baseline": 6} and not run.resume_button.isVisible()
    assert not capture.document.contents.simulated
    assert "needs 10 baseline trials, and there are 6" in capture.header.advice.hint.text()


def test_a_lasting_fault_is_named_in_the_run_panel(user, capture, lab):
    lab.scope.faults[Fault.MISSED_TRIGGER] = 3
    user.click(capture.run.record_button)
    assert "(DSO-X 3024T) missed the trigger. Check" in capture.run.message.detail.text()
    assert counts(capture) == {} and capture.run.record_button.isEnabled()


@pytest.mark.parametrize("ending", ["close", "quit"])
def test_closing_in_the_middle_of_a_run_switches_the_output_off(user, capture, lab, ending):
    enter(user, capture.run.form, "averages", 4000)
    press(user, capture.run.record_button)
    wait_for(user, lambda: lab.rig.output_on)
    user.do(ending)
    assert not lab.rig.output_on and not lab.matrix.closed


def test_watching_follows_the_burst_and_stores_nothing(user, capture, lab):
    live = capture.live
    press(user, live.hint_button)
    wait_for(user, lambda: live.has_content)
    capture.show_panel("burst")
    enter(user, capture.burst.form, "frequency_hz", 200)
    wait_for(user, lambda: live.view.figure.series[0].x[-1] > 290)
    assert lab.rig.drive.duration_s == pytest.approx(25e-6)
    (spectrum,) = capture.burst.spectrum.figure.series
    assert spectrum.x[spectrum.y.argmax()] == pytest.approx(200, rel=0.02)
    enter(user, capture.burst.form, "amplitude_vpp", 15)
    user.settle()
    assert "limit of 10 Vpp" in live.message.detail.text()
    assert capture.session.activity == Activity.IDLE and not lab.rig.output_on
    assert user.coloured_pixels(capture.burst.waveform) > 100 and counts(capture) == {}


def test_by_hand_the_operator_is_asked_once_a_phase(user, capture):
    capture.session.choose_bench(BenchProfile(wiring=Wiring("hand")), VirtualModels())
    user.click(capture.bench.connect_button)
    enter(user, capture.run.form, "trials", 2)
    press(user, capture.run.record_button)
    for number in range(1, 5):
        wanted = f"Plug the generator into PZT{number}."
        wait_for(user, lambda wanted=wanted: wanted in capture.live.hint.text())
        press(user, capture.live.hint_button)
    user.settle()
    assert counts(capture) == {"Baseline": 2}


def test_a_profile_is_described_saved_tested_and_its_log_saved(
    user, capture, lab, tmp_path, monkeypatch
):
    bench = capture.bench
    user.click(bench.new_button)
    dialog = bench.dialog
    dialog.name.setText("<b>Shed</b>")
    for field, box in dialog.addresses.items():
        box.setEditText(getattr(lab.profile, field))
    assert dialog.addresses["switch_address"].count() == 0, "no search before the click"
    user.click(dialog.search_button)
    assert dialog.addresses["switch_address"].itemText(0) == "GPIB0::9::INSTR"
    user.click(dialog.save_button)
    assert bench_profiles.load_profiles()["<b>Shed</b>"].scope_address == lab.profile.scope_address

    user.click(bench.connect_button)
    assert bench.status.text() == "<b>Shed</b>: DSO-X 3024T, 33512B, DAQ970A."
    user.click(bench.test_button)
    assert bench.message.detail.text().startswith("The test passed")
    monkeypatch.setattr(exporting, "ask_save_path", lambda *_: tmp_path / "log.txt")
    user.click(bench.log_button)
    assert "> :WAV:DATA?" in (tmp_path / "log.txt").read_text("utf-8")

    user.click(bench.edit_button)
    user.click(bench.dialog.delete_button)
    assert bench_profiles.load_profiles() == {} and bench.chooser.currentText() == "Virtual bench"


def test_a_bench_that_cannot_connect_says_why(user, capture):
    capture.session.choose_bench(BenchProfile(), None)
    user.click(capture.bench.connect_button)
    assert "The generator has no address" in capture.bench.message.detail.text()
    assert not capture.run.record_button.isEnabled()


def test_a_click_on_the_plate_places_the_damage(user, capture):
    user.click_tab("Virtual plate")
    canvas = capture.plate.view.canvas
    user.click(
        canvas.viewport(), canvas.mapFromScene(canvas.view_box.mapViewToScene(QPointF(200, 350)))
    )
    conditions = capture.session.conditions
    assert conditions.damage == "hole"
    assert (conditions.x_m, conditions.y_m) == pytest.approx((0.2, 0.35), abs=0.005)
    enter(user, capture.plate.form, "x_m", 900)
    assert "off the plate" in capture.plate.message.detail.text()
    assert capture.session.conditions == conditions


def test_a_new_plate_is_set_up_recorded_located_and_reported(user, capture):
    user.do("signals/plate")
    editor = user.workspace.plate
    for name, value in {"width_m": 350, "height_m": 450, "frequency_hz": 350}.items():
        enter(user, editor.form, name, value)
    user.settle()
    user.click(editor.transducers.spread)
    user.do("capture")
    user.click(capture.header.advice.hint_button)
    enter(user, capture.run.form, "trials", 20)
    user.click(capture.run.record_button)
    user.click(capture.header.advice.hint_button)
    user.click(capture.run.record_button)
    assert capture.document.contents.setup.burst.frequency_hz == pytest.approx(350e3)
    assert math.dist(found_mm(capture), (0.6 * 350, 0.45 * 450)) < 12

    user.click(capture.header.findings.map_button)
    assert user.window.workspace_name == "locate" and user.sees_a_result()
    user.do("report")
    dialog = user.dialog(report_dialog.ReportDialog)
    wait_for(user, dialog.open_button.isEnabled)
    (report,) = capture.document.campaign.path.parent.glob("* report.pdf")
    assert "Damage at" in " ".join(PdfReader(report).pages[0].extract_text().split())
