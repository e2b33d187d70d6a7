import numpy as np
import pytest
from PySide6.QtCore import QPoint, QPointF

from shm_gui.simulation.rail_vehicle import Fault
from shm_gui.storage.campaign import Campaign
from shm_gui.workflows.exchange import import_exchange
from tests.coach_records import coach_records, write_records
from tests.modal_structures import modal_response


def open_campaign(user, tmp_path, *files):
    with Campaign.open(tmp_path / "bogie.shm", create=True) as campaign:
        for path in files:
            import_exchange(campaign, path)
    user.drop(tmp_path / "bogie.shm")
    user.do("bogie")
    return user.workspace


def tick(user, index):
    states = user.workspace.training.states
    box = states.visualItemRect(states.item(index))
    user.click(states.viewport(), QPoint(box.left() + 8, box.center().y()))


def click_plot(user, view, x, y):
    canvas = view.canvas
    point = canvas.mapFromScene(canvas.view_box.mapViewToScene(QPointF(x, y)))
    user.qtbot.mouseMove(canvas.viewport(), point)
    user.click(canvas.viewport(), point)


def test_import_runs_train_and_classify_a_new_run(user, tmp_path):
    nominal, weak = coach_records(Fault(), 22, 0), coach_records(Fault(0, 0.3), 24, 1)
    known = write_records(tmp_path / "known.npz", {"Sound": nominal[:20], "Weak": weak[:20]})
    run = write_records(
        tmp_path / "run.npz", {"Monday": np.hstack([*nominal[20:], *weak[20:]])[None]}
    )
    workspace = open_campaign(user, tmp_path)
    assert "Import" in workspace.header.hint_button.text()

    user.drop(known)
    user.do("bogie")
    assert "Tick the states" in workspace.header.hint.text()
    tick(user, 0)
    tick(user, 1)
    headline, segments = workspace.header.answer.headline, workspace.segments
    assert headline.text() == "The training states are told apart"

    user.drop(run)
    user.do("bogie")
    assert headline.text() == "“Monday” looks like “Weak”"
    assert workspace.states.table.rows[0][:2] == ("Monday", "Weak")
    for view in (segments.timeline, segments.line, segments.plane):
        assert user.coloured_pixels(view) > 200
    assert [each.symbol for each in segments.line.figure.series if each.name] == [
        *("circle", "triangle", "square")
    ]

    squares = segments.line.figure.series[-1].x
    click_plot(user, segments.timeline, 30, 0)
    assert segments.text.text().endswith("20 to 40 s: Sound.")
    assert not np.array_equal(segments.line.figure.series[-1].x, squares)

    click_plot(user, segments.timeline, 110, 0.5)
    segments.clock.setInterval(10_000)
    user.click(segments.replay)
    assert headline.text() == "“Monday” so far looks like “Sound”"
    assert sum(len(each.x) for each in segments.timeline.figure.series) == 1
    segments.clock.setInterval(1)
    user.qtbot.waitUntil(lambda: segments.replay.text() == "Replay")
    assert headline.text() == "“Monday” looks like “Weak”"

    user.click_tab("Accuracy")
    assert workspace.accuracy.confusion.table.rows[1][1:] == (0, 100)
    assert all(user.coloured_pixels(view) > 200 for view in workspace.accuracy.errors)
    user.click_tab("Records and spectra")
    assert user.coloured_pixels(workspace.records.traces) > 200
    assert user.coloured_pixels(workspace.records.spectra) > 200


def test_the_run_to_be_classified_heads_the_workspace_though_it_was_imported_first(user, tmp_path):
    nominal, weak = coach_records(Fault(), 10, 0), coach_records(Fault(0, 0.3), 11, 1)
    states = {"Monday": weak[10:], "Sound": nominal, "Weak": weak[:10]}
    user.drop(write_records(tmp_path / "runs.npz", states))
    tick(user, 1)
    tick(user, 2)
    assert user.workspace.header.answer.headline.text() == "“Monday” looks like “Weak”"


def test_a_pole_says_why_and_can_be_picked_and_unpicked(user, tmp_path):
    signals = modal_response([3, 8], 0.02, [[1, 1], [0.5, -1]], 100, 9000, np.random.default_rng(0))
    signals += np.sin(2 * np.pi * 5.5 * np.arange(9000) / 100)
    workspace = open_campaign(
        user, tmp_path, write_records(tmp_path / "a.npz", {"Floor": [signals]})
    )
    panel, headline = workspace.modes, workspace.modes_header.answer.headline
    assert headline.isVisible() and headline.text() == "2 modes in “Floor”"
    assert user.coloured_pixels(panel.diagram) > 200 and user.coloured_pixels(panel.shape) > 200

    click_plot(user, panel.diagram, 5.5, 12)
    assert "next to no damping" in panel.reason.text()
    user.click(panel.pick)
    assert [row[0] for row in panel.table.table.rows] == pytest.approx([3, 5.5, 8], rel=0.02)
    assert panel.table.table.rows[1][-1] == "picked by hand"

    user.click_row(panel.table, 0)
    assert panel.pick.text() == "Remove this mode"
    user.click(panel.pick)
    assert [row[0] for row in panel.table.table.rows] == pytest.approx([5.5, 8], rel=0.02)
    user.do("undo")
    assert headline.text() == "3 modes in “Floor”"
    user.click(panel.reset)
    assert headline.text() == "2 modes in “Floor”"
