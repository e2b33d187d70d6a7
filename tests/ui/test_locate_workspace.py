import math
import shutil
from dataclasses import replace

import pytest
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtWidgets import QLineEdit

from shm_gui.model.contents import SETUP
from shm_gui.storage.campaign import Campaign
from shm_gui.workflows.analyses import run
from shm_gui.workflows.locate import Location, plan_location
from shm_gui.workflows.locate_views import sections
from shm_gui.workflows.plate_demos import write_hole_demo

BOX = QPoint(8, 10)


@pytest.fixture(scope="module")
def hole_demo(tmp_path_factory):
    path = tmp_path_factory.mktemp("locate") / "hole.shm"
    with Campaign.open(path, create=True) as campaign:
        write_hole_demo(campaign)
        run(campaign, plan_location(campaign.contents(), "Hole at 20 dB"))
    return path


@pytest.fixture
def workspace(user, hole_demo, tmp_path):
    user.drop(shutil.copy(hole_demo, tmp_path))
    user.do("locate")
    return user.workspace


def location(workspace):
    return workspace.runner.result.result


def names(view):
    return [series.name for series in view.figure.series]


def test_the_demo_shows_its_hole_with_all_the_evidence(user, workspace):
    (finding,) = location(workspace).findings
    assert math.dist((finding.x_m, finding.y_m), (0.2, 0.2)) < 0.003
    assert {"Transducers", "Peak", "95 % region"} <= set(names(workspace.image.view))
    assert workspace.image.view.figure.to_scale
    user.click(workspace.image.loci, BOX)
    assert {"Loci", "Crossings"} <= set(names(workspace.image.view))
    for tab, views in (
        ("Image", [workspace.image.view, workspace.trace]),
        ("Density", [workspace.density.view]),
        ("Calibration", [workspace.fit]),
        ("Compare", workspace.comparison.views),
    ):
        user.click_tab(tab)
        assert all(user.coloured_pixels(view) > 100 for view in views)
    assert workspace.comparison.views[-1].figure.title.startswith("Delay-and-sum")
    user.click_tab("Density")
    assert "(30 times)" in workspace.density.test.text()
    user.click(workspace.density.refined, BOX)
    assert "left out" in workspace.density.test.text()


def test_a_path_is_chosen_on_the_plate_and_switched_off(user, workspace):
    canvas = workspace.image.view.canvas
    between = canvas.mapFromScene(canvas.view_box.mapViewToScene(QPointF(200, 400)))
    user.click(canvas.viewport(), between)
    name = workspace.trace.figure.title
    assert name in ("PZT3 to PZT7", "PZT7 to PZT3", "PZT6 to PZT8", "PZT8 to PZT6")
    assert workspace.density.view.figure.title == name

    user.qtbot.keyClick(workspace.image.source, Qt.Key.Key_Down)
    user.settle()
    assert workspace.image.view.figure.title == "One path's map"
    user.click(workspace.paths.used, BOX)
    assert len(location(workspace).used_paths) == 55
    assert name not in location(workspace).findings[0].paths
    assert [row[0] for row in workspace.paths.table.table.rows if "Switched off" in row] == [name]
    user.click(workspace.paths.use_all)
    assert len(location(workspace).used_paths) == 56


def test_a_healthy_state_has_no_finding_and_a_speed_can_be_set_by_hand(user, workspace):
    user.qtbot.keyClick(workspace.state, Qt.Key.Key_Home)
    user.settle()
    assert (location(workspace).state, location(workspace).findings) == ("Healthy", ())
    assert not workspace.image.view.figure.image.values.any()
    assert "hears no echo" in workspace.density.hint.text()

    user.click_tab("Calibration")
    user.click(workspace.override)
    speed = workspace.settings.sheet.findChild(QLineEdit, "speed_m_s")
    user.qtbot.keyClicks(speed, "5159.5")
    user.qtbot.keyClick(speed, Qt.Key.Key_Return)
    user.settle()
    assert "5,160 m/s (set by hand)" in workspace.fit_text.text()


def test_without_positions_the_panels_lead_to_the_plate_editor(user, workspace):
    document = workspace.document
    document.put(SETUP, replace(document.contents.setup, transducer_xy_m=()))
    user.settle()
    user.click(workspace.header.hint_button)
    assert user.window.workspace_name == "signals"


def test_the_saved_result_gives_the_chapter_of_the_report(hole_demo):
    with Campaign.open(hole_demo, read_only=True) as campaign:
        _, saved = campaign.load_result("location", "Hole at 20 dB", Location)
    (section,) = sections(saved)
    assert section.answers[0].headline == "Damage at (200, 200) mm"
    assert "Hole at 20 dB" in section.answers[0].detail
    assert sum(getattr(part, "image", None) is not None for part in section.parts) == 1
