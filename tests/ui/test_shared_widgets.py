import csv
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QGuiApplication, QImage

from shm_gui.model.presentation import Column, Figure, Guide, Image, Series, Table
from shm_gui.ui.plots.detail import Detail
from shm_gui.ui.plots.figure_view import FigureView
from shm_gui.ui.widgets import exporting
from shm_gui.ui.widgets.table_view import TableView

X = np.arange(5.0)
FIGURE = Figure(
    "<b>Title</b>",
    "Time (µs)",
    "Signal (V)",
    (Series("line", X, X**2), Series("=points", X, 16 - X**2, "points", 1)),
    (Guide("Limit", "y", 8.0),),
)


@pytest.fixture
def view(user):
    view = FigureView()
    view.setParent(user.window)
    view.setGeometry(0, 0, 600, 400)
    view.show()
    return view


def show(user, view, figure):
    view.show_figure(figure)
    user.settle()


def pixel(view, x, y):
    return view.canvas.mapFromScene(view.canvas.view_box.mapViewToScene(QPointF(x, y)))


@given(st.integers(0, 299_999), st.integers(1, 300_000), st.integers(1, 300_000))
def test_a_one_sample_spike_survives_any_zoom(place, before, after):
    y = np.zeros(300_000, np.float32)
    y[place] = 1
    detail = Detail(Series("", np.arange(300_000.0), y), log_y=False)
    shown_x, shown_y = detail.visible((place - before, place + after), 500)
    assert shown_y.max() == 1 and len(shown_y) <= 2100
    assert abs(shown_x[shown_y.argmax()] - place) <= (before + after) / 500 + 1


def test_points_are_drawn_where_they_belong_and_can_be_clicked(qtbot, user, view):
    show(user, view, FIGURE)
    at = pixel(view, 1, 15)
    assert view.canvas.grab().toImage().pixelColor(at).name() == "#d55e00"
    with qtbot.waitSignal(view.point_clicked) as signal:
        user.click(view.canvas.viewport(), at)
    assert signal.args == [1, 1]
    assert FIGURE.read_out(1.5, 2.25) == "1.5 µs, 2.25 V"


def test_a_map_has_its_first_row_at_the_bottom(user, view):
    image = Image("Level", np.array([[0.0, 0.0], [0.0, 1.0]]), (0, 20), (0, 10))
    figure = Figure("Map", "x (mm)", "y (mm)", image=image, to_scale=True)
    show(user, view, figure)
    picture = view.canvas.grab().toImage()
    assert picture.pixelColor(pixel(view, 15, 8)).name() == "#fde725"
    assert picture.pixelColor(pixel(view, 15, 2)).name() == "#440154"
    side = pixel(view, 10, 0) - pixel(view, 0, 10)
    assert side.x() == pytest.approx(side.y(), abs=2)
    assert figure.read_out(15, 8).endswith("Level: 1")


def test_a_figure_exports_as_png_svg_and_csv(user, view, tmp_path, monkeypatch):
    monkeypatch.setattr(exporting, "ask_save_path", lambda *asked: tmp_path / f"f.{asked[-1]}")
    show(user, view, FIGURE)
    for action in view.menu.actions():
        if "Export" in action.text():
            action.trigger()
    user.settle()
    assert QImage(tmp_path / "f.png").pixelColor(pixel(view, 1, 15) * 2).name() == "#d55e00"
    assert "<b>Title</b>" in "".join(ElementTree.parse(tmp_path / "f.svg").getroot().itertext())
    rows = list(csv.reader((tmp_path / "f.csv").read_text("utf-8-sig").splitlines()))
    assert rows[0] == ["Series", "Time (µs)", "Signal (V)"] and ["'=points", "1.0", "15.0"] in rows


def test_hundreds_of_redraws_reuse_their_items(user, view):
    show(user, view, FIGURE)
    count = len(view.canvas.scene().items())
    for _ in range(700):
        view.show_figure(FIGURE)
        view.draw_now()
        view.canvas.viewport().repaint()
    assert len(view.canvas.scene().items()) == count
    assert user.coloured_pixels(view) > 300


def test_a_sorted_table_still_names_rows_as_given_and_copies_as_shown(qtbot, user):
    table = TableView()
    qtbot.addWidget(table)
    table.show()
    rows = (("run 10", 9.5), ("run 2", None), ("Run 1", 10.0))
    table.show_table(Table("T", (Column("Name"), Column("Value")), rows))
    table.view.sortByColumn(0, Qt.SortOrder.AscendingOrder)
    user.click_row(table, 0)
    assert table.selected_rows == [2]
    table.view.sortByColumn(1, Qt.SortOrder.AscendingOrder)
    assert [index.row() for index in table.view.selectionModel().selectedRows()] == [1]
    table.copy()
    assert QGuiApplication.clipboard().text() == "Name\tValue\nrun 10\t9.5\nRun 1\t10.0\nrun 2\t\n"
