import pytest
from PySide6.QtCore import QPoint, QPointF

from shm_gui.storage.campaign import Campaign
from shm_gui.workflows.classifier import RBF_SETTINGS
from tests.feature_tables import add_rows, cloud


@pytest.fixture
def workspace(user, tmp_path):
    with Campaign.open(tmp_path / "a.shm", create=True) as campaign:
        for seed, (name, shift) in enumerate({"old": 0, "worn": 7, "<b>new": 7}.items()):
            add_rows(campaign, name, cloud(80, shift, seed=seed))
    user.drop(tmp_path / "a.shm")
    user.do("classifier")
    return user.workspace


def tick(user, names, row):
    box = names.visualItemRect(names.item(row))
    user.click(names.viewport(), QPoint(box.left() + 8, box.center().y()))


def test_ticks_choose_what_is_learnt(user, workspace):
    answer = workspace.header.answer
    assert answer.headline.text() == "Novel rows in 2 of 2 states"
    assert user.coloured_pixels(workspace.boundary) > 1000
    assert user.coloured_pixels(workspace.error_map) > 1000

    tick(user, workspace.training.states, 1)
    assert answer.headline.text() == "“<b>new” is closest to “worn”"
    user.click_tab("Outputs")
    assert user.coloured_pixels(workspace.outputs) > 1000
    assert {row[1] for row in workspace.rows.table.rows} == {"worn"}

    tick(user, workspace.training.features, 0)
    assert answer.headline.text() == "These states cannot be told apart"
    for row in (1, 2):
        tick(user, workspace.training.features, row)
    assert "unticked" in workspace.header.hint.text()
    tick(user, workspace.training.features, 0)
    assert answer.headline.text() == "“<b>new” is closest to “worn”"


def test_a_click_on_the_map_previews_and_can_be_kept_or_left(user, workspace):
    selected, document = workspace.shown.fit.classifier.sigma, user.window.document
    figure, canvas = workspace.error_map.figure, workspace.error_map.canvas
    corner = canvas.view_box.mapViewToScene(QPointF(figure.x_ticks[0][0], figure.y_ticks[-1][0]))
    inside = (workspace.boundary.figure.image.values == 0).sum()

    user.click(canvas.viewport(), canvas.mapFromScene(corner))
    assert workspace.shown.fit.classifier.sigma == workspace.shown.search.errors.sigmas[0]
    assert (workspace.boundary.figure.image.values == 0).sum() < inside / 2
    assert "Preview" in workspace.header.answer.footnote.text()
    assert not document.contents.get(RBF_SETTINGS).fixed

    user.click(workspace.keep)
    assert document.contents.get(RBF_SETTINGS).sigma == workspace.shown.fit.classifier.sigma
    assert "Preview" not in workspace.header.answer.footnote.text()
    user.click(workspace.back)
    assert workspace.shown.fit.classifier.sigma == selected
    assert (workspace.boundary.figure.image.values == 0).sum() == inside


def test_choosing_a_state_shows_its_rows(user, workspace):
    user.click_row(workspace.states, 1)
    assert workspace.rows.table.title == "Labels of <b>new"
    assert "worn" not in [series.name for series in workspace.boundary.figure.series]
